"""Compiled loops that compare one case with many others at once."""
