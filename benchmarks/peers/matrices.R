# Read the files of benchmarks/matrices.py.
doubles <- function(path) readBin(path, "double", file.size(path) / 8)

square <- function(path) {
  values <- doubles(path)
  matrix(values, sqrt(length(values)))
}
