"""General widgets that know nothing of descent."""
