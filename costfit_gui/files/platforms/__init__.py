"""Reads what a learning platform gives an instructor: the students' files, and the gradebook."""
