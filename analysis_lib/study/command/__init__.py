"""The `typologia` command."""
