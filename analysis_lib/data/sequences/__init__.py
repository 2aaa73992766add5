"""State sequences, from any layout."""
