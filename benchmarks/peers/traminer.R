# Time one of TraMineR's functions on a file of distinct careers.
# Arguments: the file; seqdist, dissassoc or seqtree; then seqdist's options as name=value,
# with a matrix as its values between commas.
suppressMessages(library(TraMineR))
args <- commandArgs(TRUE)
cases <- read.csv(args[1], stringsAsFactors = TRUE)
states <- c("employment", "FE", "HE", "joblessness", "school", "training")
months <- match("m1", names(cases)):ncol(cases)
sequences <- suppressMessages(seqdef(cases[, months], alphabet = states, weights = cases$weight))

pairs <- strsplit(args[-(1:2)], "=")
options <- lapply(pairs, function(pair) {
  values <- type.convert(strsplit(pair[2], ",")[[1]], as.is = TRUE)
  if (is.numeric(values)) values <- as.double(values)
  if (length(values) > 1) matrix(values, length(states)) else values
})
names(options) <- sapply(pairs, `[`, 1)
distances <- function() do.call(seqdist, c(list(sequences), options))

timed <- function(work, answer) {
  invisible(gc())
  cat("\nstarted\n")
  flush(stdout())
  seconds <- system.time(result <- suppressMessages(work), gcFirst = FALSE)[["elapsed"]]
  cat("\nfinished\n")
  flush(stdout())
  cat(sprintf('{"seconds": %.3f, "sum": %.17g}\n', seconds, answer(result)))
}

if (args[2] != "seqdist") d <- suppressMessages(distances())
switch(args[2],
  seqdist = timed(distances(), sum),
  dissassoc = timed(
    dissassoc(d, cases$good_grades, weights = cases$weight, weight.permutation = "diss", R = 1000),
    function(test) test$stat["Pseudo R2", "t0"]
  ),
  # Deeper splits depend on the random permutations, so only the first is compared.
  seqtree = timed(
    seqtree(sequences ~ sex + good_grades + parent_jobless + region,
      data = cases, diss = d, weight.permutation = "diss", R = 1000, pval = 0.01
    ),
    function(tree) tree$root$split$info$R2
  )
)
