"""What each job of the workflow does, as functions of plain settings."""
