"use strict";
// Shows the clusters of any solution. Users' text only ever goes in through textContent.
(() => {
  const root = document.getElementById("explorer");
  if (!root) return;
  const study = JSON.parse(root.querySelector("script").textContent);
  const menus = [...root.querySelectorAll("select")];

  function element(tag, className, ...children) {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  }

  // `tops` holds, for each period and state, the top of that state's band, out of 255.
  function distribution(encoded, channel) {
    const tops = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const colours = study.colours[channel];
    const states = colours.length;
    const canvas = element("canvas", "");
    Object.assign(canvas, { width: tops.length / states, height: 255, role: "img" });
    canvas.ariaLabel = "State distribution";
    const pen = canvas.getContext("2d");
    for (let place = tops.length - 1; place >= 0; place--) {
      pen.fillStyle = colours[place % states];
      pen.fillRect(Math.floor(place / states), 255 - tops[place], 1, tops[place]);
    }
    return [canvas, element("div", "ends", ...study.ends.map((end) => element("span", "", end)))];
  }

  // A length runs from -1 to 1, on either side of the mean of all rows.
  function bar([name, length, value, overall]) {
    const fill = element("i", length > 0 ? "above" : "below");
    fill.style.width = `${50 * Math.abs(length)}%`;
    const track = element("span", "track", fill);
    return [element("span", "", name), track, element("b", "", value), element("small", "", `vs ${overall}`)];
  }

  function panel(cluster, place) {
    return element(
      "div",
      "panel",
      element("h4", "", `${place + 1}. ${cluster.name}`),
      element("p", "subtitle", cluster.facts),
      ...(cluster.tops ?? []).flatMap(distribution),
      ...(cluster.bars ? [element("div", "bars", ...cluster.bars.flatMap(bar))] : []),
      ...(cluster.text ? [element("p", "", cluster.text)] : []),
    );
  }

  // Each menu offers what exists given the menus before it.
  function show(wanted) {
    let open = study.solutions;
    menus.forEach((menu, level) => {
      const values = [...new Set(open.map((solution) => String(solution.key[level])))];
      const leadsToChosen = (value) => open.some((x) => x.is_chosen && String(x.key[level]) === value);
      menu.replaceChildren(...values.map((value) => new Option(leadsToChosen(value) ? `${value} (chosen)` : value, value)));
      menu.value = values.includes(String(wanted[level])) ? wanted[level] : values[0];
      open = open.filter((solution) => String(solution.key[level]) === menu.value);
    });
    const [{ key, indices, clusters, standing, is_chosen }] = open;
    root.querySelector(".standing").textContent = standing;
    root.querySelector(".back").hidden = is_chosen;
    const term = (name) => Object.assign(element("dt", "", name), { title: study.titles[name] ?? "" });
    const fact = ([name, value]) => element("div", "", term(name), element("dd", "", value));
    root.querySelector(".indices").replaceChildren(...indices.map(fact));
    root.querySelector(".panels").replaceChildren(...clusters.map(panel));
    const [distance, algorithm, k] = key.map((part) => JSON.stringify(part));
    root.querySelector("code").textContent = `choose: {distance: ${distance}, algorithm: ${algorithm}, k: ${k}}`;
  }

  root.addEventListener("change", () => show(menus.map((menu) => menu.value)));
  root.querySelector(".back").addEventListener("click", () => show(study.chosen));
  root.querySelector(".copy").addEventListener("click", () => {
    getSelection().selectAllChildren(root.querySelector("code"));
    document.execCommand("copy"); // a page that is opened as a file may not use navigator.clipboard
  });
  show(study.chosen);
})();
