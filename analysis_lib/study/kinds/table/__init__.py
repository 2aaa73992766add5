"""Tables of numbers and answers in a study."""
