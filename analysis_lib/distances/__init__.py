"""Dissimilarities between cases."""
