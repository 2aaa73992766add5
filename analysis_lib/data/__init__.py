"""Cases: how they are read, weighted and aggregated."""
