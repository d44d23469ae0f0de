"""A lesson on the whole screen, for a lecture."""
