"""Algorithms that turn distances into partitions."""
