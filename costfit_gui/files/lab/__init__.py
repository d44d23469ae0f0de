"""Saves, loads, checks and migrates the .costfit file."""
