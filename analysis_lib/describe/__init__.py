"""What the cases and their clusters look like."""
