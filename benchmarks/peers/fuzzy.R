# Tasks of benchmarks/suites/fuzzy.py. `file` holds careers, and `path` a matrix of distances.
library(WeightedCluster)
source("matrices.R", local = TRUE)

fanny_fit <- function(path, k, squared) {
  d <- as.dist(square(path)^(1 + squared))
  list(
    work = function() cluster::fanny(d, k, diss = TRUE, memb.exp = 1.5, cluster.only = TRUE),
    answer = function(fit) fit$objective[["objective"]]
  )
}

rules_fit <- function(file, path, k) {
  people <- read.csv(file)
  sequences <- seqdef(people[, match("m1", names(people)):ncol(people)], weights = people$weight)
  d <- square(path)
  list(
    work = function() {
      tree <- seqpropclust(sequences, diss = d, properties = c("duration", "state"), R = 1, min.size = 0.01, max.depth = 4)
      dtcut(tree, k)
    },
    answer = function(labels) sort(tapply(people$weight, labels, sum), decreasing = TRUE)
  )
}
