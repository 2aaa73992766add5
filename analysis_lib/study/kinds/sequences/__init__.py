"""State sequences in a study."""
