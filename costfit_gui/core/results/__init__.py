"""What a student hands in: the exact minimum's parameters with their errors, and its scores."""
