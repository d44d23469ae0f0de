"""How a problem is descended, and what became of the run."""
