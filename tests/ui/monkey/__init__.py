"""A seeded monkey that uses whatever the real window offers, and checks the window after every action.

For a long run: python -m tests.ui.monkey SEED ACTIONS
"""

import os

import costfit_gui  # noqa: F401 (it sets the BLAS threads, before NumPy loads)

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
