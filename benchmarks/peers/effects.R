# Tasks of benchmarks/suites/effects.py. `file` holds one row per person.
library(WeightedCluster)
library(marginaleffects)
library(nnet)

people_in <- function(file) read.csv(file, stringsAsFactors = TRUE)

slopes <- function(people, predictors, weights, errors) {
  people$.weight <- weights
  model <- multinom(reformulate(predictors, "cluster"), people, weights = .weight, trace = FALSE)
  avg_slopes(model, newdata = people, wts = ".weight", vcov = errors)
}
in_order <- function(found, predictors) found[order(match(found$term, predictors), found$contrast, found$group), ]

effects <- function(file, predictors) {
  people <- people_in(file)
  people$cluster <- factor(people$cluster)
  list(
    work = function() slopes(people, predictors, people$weight, TRUE),
    answer = function(found) in_order(found, predictors)$estimate
  )
}

# Halve, measure, cluster, match and fit. With `measure = FALSE`, one matrix serves every half.
refits <- function(file, predictors, first, last, count, measure) {
  people <- people_in(file)
  months <- people[, match(make.names(first), names(people)):match(make.names(last), names(people))]
  sequences <- seqdef(months)
  om <- function(some) seqdist(some, "OM", sm = "CONSTANT", indel = 1)
  k <- max(people$cluster) + 1
  orders <- as.matrix(expand.grid(rep(list(seq_len(k)), k)))
  orders <- orders[apply(orders, 1, anyDuplicated) == 0, ]
  work <- function() {
    whole <- if (!measure) om(sequences)
    refit <- function(rows) {
      some <- people[rows, ]
      weights <- some$weight
      d <- if (measure) om(sequences[rows, ]) else whole[rows, rows]
      found <- factor(wcKMedoids(d, k, weights = weights, cluster.only = TRUE))
      shared <- xtabs(weights ~ found + some$cluster)
      jaccards <- shared / (outer(rowSums(shared), colSums(shared), "+") - shared)
      best <- which.max(apply(orders, 1, function(order) sum(jaccards[cbind(seq_len(k), order)])))
      some$cluster <- factor(orders[best, ][as.integer(found)])
      in_order(slopes(some, predictors, weights, FALSE), predictors)$estimate
    }
    replicate(count / 2, {
      rows <- sample(nrow(people), nrow(people) / 2)
      refit(rows) - refit(-rows)
    })
  }
  list(work = function() { set.seed(1); work() }, answer = function(gaps) sqrt(rowMeans(gaps^2) / 4))
}
