"""Plots and formulas."""
