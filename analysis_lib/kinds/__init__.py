"""What sets the kinds of data apart. All else is shared."""
