"""The verdict, and the evidence for it."""
