"""This package computes what a student hands in: the best parameters, their errors and the fit's scores."""
