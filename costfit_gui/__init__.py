"""Watch cost functions, gradient descent and the bias-variance trade-off run on your own data."""

import os

__version__ = "0.3.0"

# Our matrices are too thin to gain from BLAS threads, and idle ones spin on the core that the window needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
