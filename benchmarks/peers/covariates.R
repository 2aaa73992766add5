# Tasks of benchmarks/suites/covariates.py. `file` holds careers, and `path` their distances.
library(WeightedCluster)
source("matrices.R", local = TRUE)

people_in <- function(file) read.csv(file, stringsAsFactors = TRUE)
months_of <- function(people) people[, match("m1", names(people)):ncol(people)]
sequences_of <- function(people) seqdef(months_of(people), weights = people$weight)

groups <- function(path, weights, labels) {
  d <- square(path)
  list(
    work = function() dissassoc(d, factor(labels), weights = weights, weight.permutation = "diss", R = 1000),
    answer = function(test) c(test$stat$t0[1:3], head(test$groups$discrepancy, -1))
  )
}

tree <- function(file, path) {
  people <- people_in(file)
  sequences <- sequences_of(people)
  d <- square(path)
  list(
    work = function() {
      seqtree(sequences ~ sex + good_grades + parent_jobless + region,
        data = people, diss = d, weight.permutation = "diss", R = 1000, pval = 0.01
      )
    },
    answer = function(tree) tree$root$split$info$R2
  )
}

factors <- function(file, path, permutations) {
  people <- people_in(file)
  d <- square(path)
  list(
    work = function() dissmfacw(d ~ sex + good_grades + parent_jobless + region, people, R = permutations),
    answer = function(test) t(test$mfac[, c("PseudoF", "PseudoR2")])
  )
}

# vegan squares the distances, and does not test the whole model in the same call.
margins <- function(file, path, permutations) {
  people <- people_in(file)
  d <- as.dist(sqrt(square(path)))
  model <- d ~ sex + good_grades + parent_jobless + region
  list(
    work = function() vegan::adonis2(model, people, permutations = permutations - 1, by = "margin"),
    answer = function(test) {
      whole <- vegan::adonis2(model, people, permutations = 0, by = NULL)
      t(rbind(as.matrix(test)[1:4, c("F", "R2")], as.matrix(whole)[1, c("F", "R2")]))
    }
  )
}

positions <- function(file) {
  people <- people_in(file)
  sequences <- sequences_of(people)
  list(work = function() seqdiff(sequences, people$region), answer = function(x) x$stat[, "Pseudo R2"])
}

diversity <- function(file) {
  people <- people_in(file)
  states <- lapply(months_of(people), as.integer)
  gini <- function(counts) sum(rowSums(counts) - rowSums(counts^2) / rowSums(counts))
  r2 <- function(state) {
    counts <- rowsum(diag(max(state))[state, ] * people$weight, as.integer(people$region))
    1 - gini(counts) / gini(t(colSums(counts)))
  }
  list(work = function() sapply(states, r2), answer = identity)
}

link <- function(file, path, labels) {
  grades <- people_in(file)$good_grades
  d <- square(path)
  range <- as.clustrange(as.data.frame(t(labels) + 1), d)
  list(work = function() clustassoc(range, d, grades), answer = function(x) x$Remaining)
}

independence <- function(path) {
  both <- matrix(as.integer(doubles(path)), ncol = 2)
  clusters <- both[, 1]
  levels <- both[, 2]
  list(
    work = function() chisq.test(table(clusters, levels)),
    answer = function(test) c(test$statistic, test$p.value, t(test$stdres))
  )
}
