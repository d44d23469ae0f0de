"""Leaps compute a long stretch of a run's steps at once. docs/architecture.md gives the method."""
