# Time seqnullcqi on mvad, for OM, Ward and k = 2..10. Arguments: mvad.csv, draws.
suppressMessages(library(WeightedCluster))
args <- commandArgs(TRUE)
cases <- read.csv(args[1], check.names = FALSE)
columns <- match("Sep.93", names(cases)):match("Jun.99", names(cases))
sequences <- suppressMessages(seqdef(cases[, columns]))
om <- list(method = "OM", indel = 1, sm = 2 * (1 - diag(6)))
d <- suppressMessages(do.call(seqdist, c(list(sequences), om)))
ward <- as.clustrange(hclust(as.dist(d), "ward.D"), d, ncluster = 10)
seconds <- system.time(seqnullcqi(
  sequences, ward, R = as.integer(args[2]), model = "Markov", seqdist.args = om,
  hclust.method = "ward.D"))[["elapsed"]]
cat("\nseqnullcqi", seconds, "\n")
