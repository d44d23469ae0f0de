"""Reads what a student's own program recorded."""
