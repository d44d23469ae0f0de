"""Long stretches of a run, computed together. docs/architecture.md gives the method."""
