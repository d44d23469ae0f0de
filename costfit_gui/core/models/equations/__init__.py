"""This package fits an equation that the user types, by searching for its best minimum."""
