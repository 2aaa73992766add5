# The tasks of the suite `mixtures` for poLCA and mclust.

source("table_peers.R", local = TRUE)

classes <- function(table, ks, starts) {
  frame <- read_table(table)
  frame[] <- lapply(frame, as.integer)
  formula <- as.formula(sprintf("cbind(%s) ~ 1", toString(names(frame))))
  fit <- function(k) poLCA::poLCA(formula, frame, k, nrep = starts, verbose = FALSE, calc.se = FALSE)
  list(
    work = function() {
      set.seed(1)
      lapply(ks, fit)
    },
    answer = function(fits) sapply(fits, function(each) -2 * each$llik)
  )
}

# mclust has a single start, from a tree.
gaussians <- function(table, ks, starts) {
  library(mclust)
  frame <- read_table(table)
  list(
    work = function() {
      set.seed(1)
      mclustBIC(frame, ks, c("VII", "EEI", "VVI", "EEE", "VVV"), verbose = FALSE)
    },
    answer = function(bics) -apply(bics, 1, max, na.rm = TRUE)
  )
}
