"""Words for runs: their names, and how they ended."""
