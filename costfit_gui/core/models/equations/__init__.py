"""A model that the user types, and the search for its best minimum."""
