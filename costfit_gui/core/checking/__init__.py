"""Check my numbers: a student's own history against the right run and the known wrong ones."""
