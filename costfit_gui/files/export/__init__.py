"""Writes data and results for other programs: CSV files, the clipboard, GIFs and NumPy scripts."""
