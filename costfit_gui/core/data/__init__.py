"""The user's table, and what its columns mean."""
