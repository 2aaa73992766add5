"""The section on Molliere's strategy."""
