"""The sections on sequences."""
