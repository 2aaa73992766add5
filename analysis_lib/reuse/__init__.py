"""A typology apart from its data: stored as JSON, and applied to new cases."""
