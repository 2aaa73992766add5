"""What a study may ask for, typed and checked, with each default once."""
