"""From files and frames to datasets, as the settings describe them."""
