"""Mixture models: latent classes for answers, Gaussian mixtures for numbers, and both at once."""
