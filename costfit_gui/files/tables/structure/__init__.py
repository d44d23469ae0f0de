"""Finds where a sheet's table lies, and which of its rows hold the names, the units and the data."""
