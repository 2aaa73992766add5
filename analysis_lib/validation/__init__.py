"""Whether a typology is real, and how much it owes to the sample and to our choices."""
