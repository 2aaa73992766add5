"""Planning a sample, drawing it, and estimating with the error that its design implies."""
