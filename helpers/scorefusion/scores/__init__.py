"""The score table and its roles, and metrics on arrays of scores."""
