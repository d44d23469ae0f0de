"""This package finds a minimum without gradient descent, or shows that there is none."""
