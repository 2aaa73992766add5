"""Vector arithmetic and threads for the kernels."""
