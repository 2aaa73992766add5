"""The way from data to results, which the command, Snakemake and Python all take."""
