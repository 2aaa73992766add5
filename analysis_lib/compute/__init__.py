"""What the kernels run on: their cache, vector arithmetic and threads."""
