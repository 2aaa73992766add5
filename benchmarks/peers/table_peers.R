# The tasks of the suite `tables` for FactoMineR, cluster and stats.

read_table <- function(table) {
  values <- readBin(table$path, "double", file.size(table$path) / 8)
  frame <- as.data.frame(matrix(values, table$rows, byrow = TRUE))
  questions <- seq_along(frame) > table$numbers
  frame[questions] <- lapply(frame[questions], factor)
  frame
}

factorial <- function(table, method, axes) {
  frame <- read_table(table)
  analyse <- getExportedValue("FactoMineR", toupper(method))
  list(
    work = function() analyse(frame, ncp = axes, graph = FALSE),
    answer = function(fit) {
      squares <- (if (method == "ca") fit$row$coord else fit$ind$coord)^2
      runs <- ((seq_len(nrow(squares)) - 1) * 10) %/% nrow(squares)
      c(colSums(squares), rowsum(rowSums(squares), runs)) / sum(squares)
    }
  )
}

# By default varimax stops far sooner than we do, so it is asked for about our precision.
rotation <- function(table, axes) {
  fit <- eigen(cor(read_table(table)), symmetric = TRUE)
  loadings <- fit$vectors[, 1:axes] %*% diag(sqrt(fit$values[1:axes]))
  list(
    work = function() varimax(loadings, eps = 1e-14),
    answer = function(rotated) {
      squares <- unclass(rotated$loadings)^2
      sum(apply(squares / rowSums(squares), 2, var)) * (1 - 1 / nrow(squares))
    }
  )
}

gower <- function(table, method) {
  frame <- read_table(table)
  list(
    work = function() cluster::daisy(frame, "gower"),
    answer = function(distances) rowSums(as.matrix(distances))
  )
}

hcpc <- function(table, k) {
  frame <- read_table(table)
  axes <- FactoMineR::PCA(frame, scale.unit = FALSE, ncp = ncol(frame), graph = FALSE)
  list(
    work = function() FactoMineR::HCPC(axes, nb.clust = k, graph = FALSE, description = FALSE),
    answer = function(fit) {
      classes <- split(fit$data.clust[names(frame)], fit$data.clust$clust)
      sum(sapply(classes, function(rows) sum(scale(rows, scale = FALSE)^2)))
    }
  )
}
