"""What each kind of data supplies to the one road: its config, reader, distances and names."""
