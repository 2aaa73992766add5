"""Molliere's strategy for large data: its three algorithms, and the curves that guide them."""
