"""`typologia init`: a first study, guessed from a data file."""
