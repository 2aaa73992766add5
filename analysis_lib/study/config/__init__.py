"""The config: its YAML, its model and the problems found in it."""
