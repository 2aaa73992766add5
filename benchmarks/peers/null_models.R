# Validation in R: WeightedCluster's null models, and a bootstrap of Ward's clusters, which it lacks.
# seqnullcqi sets up a global progress bar, which R forbids inside the worker's tryCatch.
assignInNamespace("handlers", function(...) NULL, "progressr")
suppressMessages(library(WeightedCluster))

om_of <- function(sequences) {
  list(method = "OM", indel = 1, sm = 2 * (1 - diag(length(alphabet(sequences)))))
}

distances_of <- function(sequences) do.call(seqdist, c(list(sequences), om_of(sequences)))

# The answer is the ASWw of each model, draw and k from 2 to 10.
null_models <- function(path, models, draws) {
  sequences <- seqdef(read.csv(path))
  d <- distances_of(sequences)
  ward <- as.clustrange(hclust(as.dist(d), "ward.D"), d, ncluster = 10)
  run <- function(model) {
    set.seed(1)
    seqnullcqi(sequences, ward, R = draws, model = model, seqdist.args = om_of(sequences))
  }
  list(
    work = function() lapply(models, run),
    answer = function(found) unlist(lapply(found, function(each) t(each$stats$ASWw)))
  )
}

# `resamples` has the rows of one resample on each line. The answer is each cluster's best Jaccard
# index in each resample.
bootstrap <- function(tree_of, labels, resamples) {
  labels <- factor(labels)
  jaccards <- function(rows) {
    both <- table(labels[rows], cutree(tree_of(rows), nlevels(labels)))
    apply(both / (outer(rowSums(both), colSums(both), "+") - both), 1, max)
  }
  list(work = function() apply(resamples + 1, 1, jaccards), answer = identity)
}

sequence_stability <- function(path, labels, resamples) {
  sequences <- seqdef(read.csv(path))
  tree_of <- function(rows) fastcluster::hclust(as.dist(distances_of(sequences[rows, ])), "ward.D")
  bootstrap(tree_of, labels, resamples)
}

table_stability <- function(path, axes, labels, resamples) {
  numbers <- as.matrix(read.csv(path))
  tree_of <- function(rows) {
    fastcluster::hclust.vector(prcomp(numbers[rows, ], scale. = TRUE, rank. = axes)$x, "ward")
  }
  bootstrap(tree_of, labels, resamples)
}
