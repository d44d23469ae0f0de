"""Fields and forms, made from the declared settings."""
