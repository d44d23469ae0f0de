"""Thirteen default runs on files that courses use. docs/benchmarks.md says where to get them."""

import sys
from pathlib import Path

# The file, its inputs, its target, and the settings. The first file is bundled.
PROBLEMS = {
    "houses, unscaled": ("", (0,), 1, {"scaled": False}),
    "ex1data2, x = 1, unscaled": ("ng_ex1data2.txt", (0,), 2, {"scaled": False}),
    "ex1data1, degree 5": ("ng_ex1data1.txt", (0,), 1, {"degree": 5}),
    "ex1data1, degree 9": ("ng_ex1data1.txt", (0,), 1, {"degree": 9}),
    "concrete, 8 inputs": ("concrete.csv", tuple(range(8)), 8, {}),
    "concrete, degree 2": ("concrete.csv", tuple(range(8)), 8, {"degree": 2}),
    "concrete, degree 3": ("concrete.csv", tuple(range(8)), 8, {"degree": 3}),
    "ex2data1": ("ng_ex2data1.txt", (0, 1), 2, {"model": "logistic"}),
    "ex2data1, unscaled": ("ng_ex2data1.txt", (0, 1), 2, {"model": "logistic", "scaled": False}),
    "ex2data2, degree 6, λ = 1": ("ng_ex2data2.txt", (0, 1), 2, {"model": "logistic", "degree": 6, "l2": 1}),
    "ex2data2, degree 4": ("ng_ex2data2.txt", (0, 1), 2, {"model": "logistic", "degree": 4}),
    "Default, 3 inputs": ("islr_Default.csv", (1, 2, 3), 0, {"model": "logistic"}),
    "Default, balance, unscaled": ("islr_Default.csv", (2,), 0, {"model": "logistic", "scaled": False}),
}


def course_problems():
    """Each name, path and model settings, for the folder that the command line names."""
    if len(sys.argv) < 2:
        sys.exit("Name the folder that holds the course's files.")
    houses = Path(__file__).parents[2] / "resources" / "datasets" / "houses.csv"
    for name, (file, x, y, settings) in PROBLEMS.items():
        yield name, Path(sys.argv[1]) / file if file else houses, {"x": x, "y": y, **settings}
