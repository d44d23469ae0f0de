"""Set costfit up in its own environment, then start, test, lint or bundle it. Needs only Python.

python packaging/run.py [ARGUMENTS OF costfit]
python packaging/run.py test [ARGUMENTS OF pytest]
python packaging/run.py lint
python packaging/run.py bundle
"""

from __future__ import annotations  # So that an old Python gets as far as being told that it is too old.

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"

# What Qt's wheels expect of the system, and fonts for Latin, Greek and Hangul.
DEBIAN_PACKAGES = [
    "fonts-dejavu-core",
    "fonts-nanum",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-sync1",
    "libxcb-xfixes0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
]
DEBIAN_PACKAGES_TO_BUNDLE = ["binutils", "libwayland-client0", "libwayland-cursor0"]


def missing_debian_packages(task: str) -> list[str]:
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return []
    # A renamed package, such as libglib2.0-0t64, provides its old name.
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    installed = {word.strip(",") for line in lines if line.startswith("installed") for word in line.split()}
    wanted = DEBIAN_PACKAGES + (DEBIAN_PACKAGES_TO_BUNDLE if task == "bundle" else [])
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        wanted.append(f"python3.{sys.version_info.minor}-venv")
    return [package for package in wanted if package not in installed]


def install_system_packages(task: str) -> None:
    missing = missing_debian_packages(task)
    if not missing:
        return
    command = f"apt-get update -q && apt-get install -qy --no-install-recommends {' '.join(missing)}"
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if sudo and not (
        shutil.which("sudo") and not subprocess.run([*sudo, "true"], capture_output=True).returncode
    ):
        advice = f"Some system packages are missing. Install them with:\n\n    sudo sh -c '{command}'\n"
        if any(not package.startswith("fonts-") for package in missing):
            sys.exit(advice)
        print(advice, file=sys.stderr)
        return
    subprocess.run([*sudo, "sh", "-c", command], check=True, stdout=sys.stderr)


def pip(environment: Path, *arguments: str | Path) -> None:
    command = [environment / PROGRAMS / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*command, *arguments], cwd=ROOT, check=True, stdout=sys.stderr)


def install_project(extra: str) -> None:
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    print("Installing into .venv. This happens once, and takes a minute.", file=sys.stderr)
    if not shutil.which("pip", path=ENVIRONMENT / PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True)
    pip(ENVIRONMENT, "install", "--editable", f".[{extra}]" if extra else ".")
    stamp.write_text(recipe)


def install_wheel() -> Path:
    """A fresh environment with the wheel in it, so that a bundle holds just what the wheel installs."""
    build, environment = ROOT / "build", ROOT / "build" / "environment"
    print("Building the wheel, and installing it into build/environment.", file=sys.stderr)
    if build.exists():
        shutil.rmtree(build)  # setuptools would ship deleted files that are still in it.
    venv.create(environment, with_pip=True)
    pip(environment, "wheel", "--no-deps", "--wheel-dir", build, ".")
    (wheel,) = build.glob("*.whl")
    pip(environment, "install", f"{wheel}[bundle]")
    return environment


def run(program: str, *arguments: str, folder: Path | None = ROOT, environment: Path = ENVIRONMENT) -> int:
    return subprocess.run([environment / PROGRAMS / program, *arguments], cwd=folder).returncode


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what tells an older Python)
        sys.exit("costfit needs Python 3.11 or newer.")
    task = arguments[0] if arguments[:1] in (["test"], ["lint"], ["bundle"]) else ""
    try:
        install_system_packages(task)
        if task == "bundle":
            return run("python", "packaging/bundle.py", environment=install_wheel())
        install_project(task)
    except subprocess.CalledProcessError:
        sys.exit("The set-up stopped at the error above.")
    if task == "test":
        if os.name == "nt":  # Without a display, Qt finds no font on Windows.
            os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
        return run("python", "-m", "pytest", "--numprocesses=auto", *arguments[1:])
    if task == "lint":
        checks = [("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",)]
        return max(run(*check) for check in checks)
    return run("costfit", *arguments, folder=None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
