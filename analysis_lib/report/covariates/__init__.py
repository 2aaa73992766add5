"""The sections on covariates."""
