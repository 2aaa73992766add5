# A study as an R user would script it: read, analyse, draw, and write the memberships.
# The argument is JSON. The last line printed holds the numbers that stand for the answer.
study <- jsonlite::fromJSON(commandArgs(TRUE)[1], simplifyDataFrame = FALSE)
cases <- read.csv(study$path, na.strings = "", stringsAsFactors = TRUE)
pdf(tempfile())

sweep_of <- function(d, w) {
  ks <- 2:study$most
  trees <- lapply(study$linkages, function(x) fastcluster::hclust(as.dist(d), x, members = w))
  cuts <- lapply(trees, as.clustrange, d, weights = w, ncluster = study$most)
  pam <- wcKMedRange(d, ks, weights = w)
  to_medoids <- function(medoids) weighted.mean(d[cbind(seq_along(w), medoids)], w)
  list(tree = trees[[1]], pam = pam, answer = sapply(pam$clustering, to_medoids))
}

draw_and_write <- function(found, rows) {
  plot(found$pam)
  plot(found$tree, labels = FALSE)
  write.csv(found$pam$clustering[rows, ], tempfile())
}

sequences <- function() {
  library(WeightedCluster)
  states <- cases[, match("p1", names(cases)):ncol(cases)]
  distinct <- wcAggregateCases(states, weights = cases$weight)
  w <- distinct$aggWeights
  defined <- seqdef(states[distinct$aggIndex, ], weights = w, cpal = rainbow(study$states))
  found <- lapply(study$distances, function(options) {
    options <- lapply(options, function(x) if (is.numeric(x)) x + 0 else x)
    sweep_of(do.call(seqdist, c(list(defined), options)), w)
  })
  draw_and_write(found[[1]], distinct$disaggIndex)
  seqdplot(defined, group = found[[1]]$pam$clustering$cluster4, border = NA, with.legend = FALSE)
  seqIplot(defined, group = found[[1]]$pam$clustering$cluster4, with.legend = FALSE)
  unlist(lapply(found, `[[`, "answer"))
}

gower <- function() {
  library(WeightedCluster)
  found <- sweep_of(as.matrix(cluster::daisy(cases, "gower")), rep(1, nrow(cases)))
  draw_and_write(found, seq_len(nrow(cases)))
  found$answer
}

factorial <- function() {
  library(FactoMineR)
  axes <- get(study$method)(cases, ncp = study$axes, graph = FALSE)
  classes <- HCPC(axes, nb.clust = -1, min = 2, max = study$most, graph = FALSE)
  print(plot(axes, label = "none"))
  plot(classes, choice = "tree")
  write.csv(classes$data.clust$clust, tempfile())
  axes$eig[seq_len(study$axes), 1]
}

answer <- suppressWarnings(suppressMessages(get(study$task)()))
cat("\n", format(answer, digits = 15), "\n")
