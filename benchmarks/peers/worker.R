# Serve the requests of benchmarks/workers.py.
state <- new.env()

serve <- function(request) {
  if (request$step == "prepare") {
    rm(list = ls(state), envir = state)
    tasks <- new.env()
    source(request$script, local = tasks, chdir = TRUE)
    state$task <- do.call(tasks[[request$task]], request$arguments)
    gc()
    return(0)
  }
  if (request$step == "work") {
    state$result <- NULL
    start <- Sys.time()
    state$result <- state$task$work()
    return(as.numeric(Sys.time() - start, units = "secs"))
  }
  as.numeric(state$task$answer(state$result))
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  reply <- tryCatch(
    list(value = suppressWarnings(suppressMessages(serve(jsonlite::fromJSON(line))))),
    error = function(error) list(error = conditionMessage(error))
  )
  cat("\n@reply ", jsonlite::toJSON(reply, auto_unbox = TRUE, digits = NA, na = "null"), "\n", sep = "")
  flush(stdout())
}
