"""Sweep, against the first release, which is taken from git and run in a process of its own.

Run it with `python -m tests.benchmarks.sweep FOLDER`.
"""

import io
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import geometric_mean

from tests.benchmarks.course import course_problems

ROOT, RELEASE, TARGET = Path(__file__).parents[2], "fa7292f", 15
IMPORTS = """
from costfit_gui.core.descent.experiments import sweep_alphas
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.tables import read_table
"""
RELEASED_IMPORTS = """
from costfit_gui.core.experiments import sweep_alphas
from costfit_gui.core.regression import prepare
from costfit_gui.core.spec import ModelSpec, RunSpec
from costfit_gui.files.reading import read_table
"""
TIMING = """
import json, pathlib, sys, time
path, settings = json.loads(sys.argv[1])
problem = prepare(read_table(pathlib.Path(path)).table, ModelSpec(**settings | {"x": tuple(settings["x"])}))
began = time.process_time()
points = list(sweep_alphas(problem, RunSpec()))
print(json.dumps([time.process_time() - began, [point.status for point in points]]))
"""


def timed(folder, imports, path, settings):
    command = [sys.executable, "-c", imports + TIMING, json.dumps([str(path.resolve()), settings])]
    return json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)


def main():
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True
        ).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder)
        for name, *problem in course_problems():
            (then, before), (now, after) = (
                timed(folder, RELEASED_IMPORTS, *problem),
                timed(ROOT, IMPORTS, *problem),
            )
            ratios.append(then / now)
            print(
                f"{name:28}{then * 1e3:9,.0f} ms{now * 1e3:7,.0f} ms{then / now:7.1f}×",
                "" if before == after else "(other statuses)",
            )
    print(f"Geometric mean: {geometric_mean(ratios):.1f}× (target {TARGET}×)")
    return int(geometric_mean(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
