"""Each suite is a module with a function `run(bench)`."""
