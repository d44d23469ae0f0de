"""The bias-variance decomposition, by simulation from a known truth or by bootstrap from a table."""
