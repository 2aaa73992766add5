"""Factorial analyses: PCA, CA, MCA and FAMD, on one weighted eigendecomposition."""
