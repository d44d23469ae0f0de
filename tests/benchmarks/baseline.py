"""Runs a benchmark's script on the code of commit f3bae58, or on today's, in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

BASELINE, ROOT = "f3bae58", Path(__file__).parents[2]


@contextmanager
def baseline_code():
    """Yields a folder that holds the baseline's package, which is taken from git."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", BASELINE, "costfit_gui", "resources"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        Path(folder, "resources").rename(Path(folder, "costfit_gui", "resources"))
        yield folder


def output_of(script, code, *arguments):
    """Returns the JSON that a script prints, when it imports costfit from the folder `code`."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (code, ROOT)))}
    return json.loads(subprocess.check_output([sys.executable, "-P", script, *arguments], env=environment))
