"""The limits of floating-point numbers that several parts of the app share."""

TINY = 1e-300
"""This is added to a divisor, or stands in for 0 under a logarithm, so that the result stays finite."""
HUGE = 1e300
"""Numbers are clipped to this size, so that their sums and differences do not overflow."""
LARGEST_SQUARABLE = 1e100
"""A value beyond this has run off. Below it, squares and products of three values are still finite."""
SMALLEST_SQUARABLE = 1e-100
"""A value below this counts as 0 where it is squared or divided by."""
SUM_ROUNDING = 1e-12
"""A sum over many rows can be wrong by this share of its size through rounding alone."""
ARITHMETIC_ROUNDING = 1e-14
"""A few operations on floats can be wrong by this share of the result through rounding alone."""
LARGEST_CURVATURE = 1e200
"""A larger estimate of a curvature has all but overflowed, and is ignored."""
SINGULAR_VALUE_ROUNDING = 1e-13
"""A singular value below this share of the largest is rounding, and counts as 0."""
