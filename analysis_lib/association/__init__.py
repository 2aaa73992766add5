"""Links between covariates and the cases, or their clusters."""
