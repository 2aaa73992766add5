"""A ready-made matrix of distances in a study."""
