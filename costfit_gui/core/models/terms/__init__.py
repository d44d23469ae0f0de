"""This package fits linear and logistic regression, whose z is a weighted sum of polynomial terms."""
