# Tasks of benchmarks/suites/clustering.py.
library(WeightedCluster)
source("matrices.R", local = TRUE)

tree <- function(path, method) {
  values <- doubles(path)
  d <- structure(values, Size = ceiling(sqrt(2 * length(values))), class = "dist")
  work <- switch(method,
    diana = function() cluster::diana(d, keep.diss = FALSE),
    flexible = function() cluster::agnes(d, method = "flexible", par.method = 0.625, keep.diss = FALSE),
    flexible_upgma = function() cluster::agnes(d, method = "gaverage", par.method = -0.1, keep.diss = FALSE)
  )
  list(work = work, answer = function(fit) sort(fit$height))
}

medoid_range <- function(path, weights, ks) {
  d <- square(path)
  objective <- function(medoids) sum(weights * d[cbind(seq_along(medoids), medoids)])
  list(
    work = function() wcKMedRange(d, ks, weights = weights),
    answer = function(range) sapply(range$clustering, objective)
  )
}

indices <- function(path, weights, labels) {
  d <- square(path)
  partitions <- as.data.frame(t(labels) + 1)
  list(
    work = function() as.clustrange(partitions, d, weights = weights),
    answer = function(range) t(range$stats)
  )
}

coordinates <- function(path) {
  d <- square(path)
  list(work = function() cmdscale(d, 2), answer = function(points) t(abs(points)))
}

large_medoids <- function(path, n, k, samples, size) {
  rows <- matrix(doubles(path), n, byrow = TRUE)
  list(
    work = function() cluster::clara(rows, k, samples = samples, sampsize = size, pamLike = TRUE),
    answer = function(fit) fit$objective
  )
}
