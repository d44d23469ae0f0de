"""Runs gradient descent on a problem, and diagnoses how the run ended."""
