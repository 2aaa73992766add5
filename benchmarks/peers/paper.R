# A paper's analysis of mvad: typology, null draws, stability, effects and refits.
# The argument is JSON. Only `done` of each kind of repeat are made, and their time is scaled up to
# `wanted`. The last line holds the seconds that the others would add, then PAM's mean distances.
paper <- jsonlite::fromJSON(commandArgs(TRUE)[1])
suppressMessages(source("effects.R"))
set.seed(1)
spared <- 0
quietly <- function(work) suppressWarnings(suppressMessages(work))
# Each call of `work` makes `each` repeats. The first call loads code, and is not scaled up.
scaled <- function(step, work, each = 1) {
  quietly(work())
  calls <- paper$done[[step]] / each - 1
  seconds <- system.time(for (call in seq_len(calls)) quietly(work()))[["elapsed"]]
  spared <<- spared + seconds / calls * (paper$wanted[[step]] - paper$done[[step]]) / each
}

people <- people_in(paper$path)
w <- people$weight
columns <- match(paper$first, names(people)):match(paper$last, names(people))
sequences <- quietly(seqdef(people[, columns], weights = w))
om <- function(some) quietly(seqdist(some, "OM", sm = "CONSTANT", indel = 1))
sweep_of <- function(d, w) {
  tree <- fastcluster::hclust(as.dist(d), "ward.D", members = w)
  list(ward = as.clustrange(tree, d, weights = w, ncluster = 10), pam = wcKMedRange(d, 2:10, weights = w))
}

d <- om(sequences)
found <- sweep_of(d, w)
labels <- factor(found$pam$clustering[[paper$k - 1]])
pdf(tempfile())
plot(found$pam)
seqdplot(sequences, group = labels, border = NA)
seqIplot(sequences, group = labels)

scaled("draws", function() {
  rows <- sample(nrow(people), paper$sample)
  sweep_of(om(seqnull(sequences[rows, ], model = "Markov")), w[rows])$pam$stats$ASWw
})

# These costs are not estimated, so a resample can read its distances from the matrix.
scaled("resamples", function() {
  rows <- sample(nrow(people), replace = TRUE)
  again <- wcKMedoids(d[rows, rows], paper$k, weights = w[rows], cluster.only = TRUE)
  both <- xtabs(w[rows] ~ labels[rows] + again)
  apply(both / (outer(rowSums(both), colSums(both), "+") - both), 1, max)
})

people$cluster <- labels
invisible(quietly(slopes(people, paper$predictors, w, TRUE)))
people$cluster <- as.integer(labels) - 1
write.csv(people, file <- tempfile(), row.names = FALSE)
halves <- quietly(refits(file, paper$predictors, paper$first, paper$last, 2, TRUE))
scaled("refits", halves$work, 2)

to_medoids <- function(medoids) weighted.mean(d[cbind(seq_along(w), medoids)], w)
cat("\n", spared, sapply(found$pam$clustering, to_medoids), "\n")
