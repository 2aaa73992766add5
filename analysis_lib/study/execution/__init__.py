"""How the jobs of a plan are run."""
