"""The .costfit file."""
