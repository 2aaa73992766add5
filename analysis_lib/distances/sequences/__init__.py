"""The distances between sequences."""
