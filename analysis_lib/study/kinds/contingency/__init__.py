"""Tables of counts in a study."""
