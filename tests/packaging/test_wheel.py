import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = {"costfit_gui": "costfit_gui", "resources": "costfit_gui/resources"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project, with a package and a resource that pyproject.toml has never heard of."""
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    for name in ("costfit_gui/ui/new/deeper/__init__.py", "resources/new/deeper/picture.png"):
        (source / name).parent.mkdir(parents=True)
        (source / name).touch()
    return source


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True)


def test_the_wheel_is_whole_and_works_outside_the_checkout(source, tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, source)  # By way of the source archive.
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == {
        f"{package}/{path.relative_to(source / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }

    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", site, wheel)
    assert shutil.which("costfit-gui", path=site / "bin")

    def output_of(*command):
        environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONUTF8": "1"}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    where = "from costfit_gui.words.language import RESOURCES; print(RESOURCES)"
    resources = Path(output_of(sys.executable, "-c", where).strip())
    assert resources == site / "costfit_gui" / "resources"
    (tmp_path / "line.csv").write_text("x,y\n1,3\n2,5\n3,7\n")
    result = json.loads(output_of(shutil.which("costfit", path=site / "bin"), "fit", "line.csv", "--json"))
    assert (*result["w"], result["b"]) == pytest.approx((2, 1), rel=1e-4)
