"use strict";
// Downloads, and folded sections that open when a link or the printer asks for them.
(() => {
  for (const link of document.querySelectorAll("figure:has(img) a[download]")) {
    link.href = link.closest("figure").querySelector("img").src;
  }

  function unfold(hash) {
    const fold = document.getElementById(hash.slice(1))?.querySelector(".fold");
    if (fold) fold.open = true;
  }
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.addEventListener("click", () => unfold(link.hash));
  }
  unfold(location.hash);

  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll(".fold:not([open])")];
    folded.forEach((fold) => (fold.open = true));
  });
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)));
})();
