"""The bias-variance workspace."""
