"""A study: its config, its jobs and the command line."""
