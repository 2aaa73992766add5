# TraMineR's side of the suites `distances` and `descriptions`.
# `data` names a file, its columns of states and its alphabet; `options` are TraMineR's own.
suppressMessages(library(TraMineR))

read_cases <- function(data) read.csv(data$path, na.strings = "")

defined <- function(cells, data, weights = NULL) {
  seqdef(cells, alphabet = data$alphabet, weights = weights, cpal = rainbow(length(data$alphabet)))
}

read_sequences <- function(data) {
  cases <- read_cases(data)
  defined(cases[data$columns], data, cases$weight)
}

# JSON does not tell 1 from 1.0, but TraMineR does.
as_doubles <- function(options) lapply(options, function(x) if (is.numeric(x)) x + 0 else x)

calling <- function(fun, first, options) {
  arguments <- c(list(quote(first)), as_doubles(options))
  function() do.call(fun, arguments)
}

distances <- function(data, options) {
  list(work = calling(seqdist, force(read_sequences(data)), options), answer = rowSums)
}

to_references <- function(data, options, references) {
  sequences <- read_sequences(data)
  options$refseq <- list(seq_len(nrow(sequences)), references + 1L)
  list(work = calling(seqdist, sequences, options), answer = t)
}

multichannel <- function(data, other) {
  channels <- list(read_sequences(data), read_sequences(other))
  attr(channels[[2]], "weights") <- attr(channels[[1]], "weights")
  list(
    work = function() seqMD(channels, "OM", sm = c("TRATE", "TRATE"), indel = c(1, 1), what = "diss"),
    answer = rowSums
  )
}

costs <- function(data, options) {
  sequences <- read_sequences(data)
  if (!is.null(options$state.features)) options$state.features <- data.frame(options$state.features)
  list(work = calling(seqcost, sequences, options), answer = function(costs) costs$sm)
}

# Sequences are summed up by the time that each row spends in each state.
times <- function(sequences) t(seqistatd(sequences))

from_wide <- function(data) {
  cases <- read_cases(data)
  work <- function() {
    WeightedCluster::wcAggregateCases(cases[data$columns], cases$weight)
    defined(cases[data$columns], data, cases$weight)
  }
  list(work = work, answer = times)
}

from_sts <- function(data, path) {
  texts <- read.csv(path)
  list(work = function() defined(seqdecomp(texts), data), answer = times)
}

from_sps <- function(data, path) {
  texts <- read.csv(path)
  work <- function() defined(seqformat(texts, 1, from = "SPS", to = "STS"), data)
  list(work = work, answer = times)
}

from_spells <- function(data, path) {
  spells <- read.csv(path, stringsAsFactors = TRUE)
  work <- function() defined(seqformat(spells, from = "SPELL", to = "STS", process = FALSE), data)
  list(work = work, answer = times)
}

summarise <- function(data, what) {
  s <- read_sequences(data)
  task <- function(work, answer = t) list(work = work, answer = answer)
  switch(what,
    distribution = task(function() seqstatd(s), function(x) c(x$Frequencies, x$Entropy)),
    mean_times = task(function() seqmeant(s, serr = TRUE), function(x) x[, c("Mean", "Stdev", "SE")]),
    rates = task(function() seqtrate(s)),
    step_rates = task(function() seqtrate(s, time.varying = TRUE), function(x) aperm(x, c(2, 1, 3))),
    modes = task(function() seqmodst(s), function(x) attr(x, "Frequencies")),
    frequent = task(function() seqtab(s), function(x) attr(x, "freq")$Freq),
    indicators = task(function() seqindic(s, c("trans", "entr", "cplx", "turb")), function(x) {
      unlist(x[c("Trans", "Entr", "Cplx", "Turb")])
    }),
    strings = task(function() seqformat(s, from = "STS", to = "SPS", compress = TRUE), nchar)
  )
}

read_square <- function(path) {
  size <- sqrt(file.size(path) / 8)
  matrix(readBin(path, "double", size^2), size)
}

representatives <- function(data, path) {
  square <- read_square(path)
  weights <- read_cases(data)$weight
  list(work = function() dissrep(square, weights = weights), answer = function(x) attr(x, "Quality"))
}

frequency_groups <- function(data, path, scores) {
  square <- read_square(path)
  list(work = function() dissrf(square, k = 20, sortv = scores), answer = function(x) x$R2)
}
