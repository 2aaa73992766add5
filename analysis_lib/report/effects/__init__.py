"""The sections that turn a typology into findings."""
