"""The sentences of Check my numbers."""
