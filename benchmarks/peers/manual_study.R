# Run the script of the WeightedCluster manual's analysis, then print PAM's mean distances to the
# medoids. Arguments: that script's six, then its path.
source(commandArgs(TRUE)[7])
to_medoids <- function(medoids) weighted.mean(d[cbind(seq_along(w), medoids)], w)
cat("\n", sapply(pam$clustering, to_medoids), "\n")
