"""Set costfit up in its own environment, then start, test or lint it. Needs only Python.

python packaging/run.py [ARGUMENTS OF costfit]
python packaging/run.py test [ARGUMENTS OF pytest]
python packaging/run.py lint
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")

# What Qt's wheels expect of the system, and fonts for Latin, Greek and Hangul.
DEBIAN_PACKAGES = [
    "fonts-dejavu-core",
    "fonts-nanum",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
]


def missing_debian_packages() -> list[str]:
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return []
    # A renamed package, such as libglib2.0-0t64, provides its old name.
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    installed = {word.strip(",") for line in lines if line.startswith("installed") for word in line.split()}
    wanted = list(DEBIAN_PACKAGES)
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        wanted.append(f"python3.{sys.version_info.minor}-venv")
    return [package for package in wanted if package not in installed]


def install_system_packages() -> None:
    missing = missing_debian_packages()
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


def install_project(extra: str) -> None:
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    print("Installing into .venv. This happens once, and takes a minute.", file=sys.stderr)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True)
    target = f".[{extra}]" if extra else "."
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", target], cwd=ROOT, check=True, stdout=sys.stderr)
    stamp.write_text(recipe)


def run(program: str, *arguments: str, folder: Path | None = ROOT) -> int:
    return subprocess.run([PROGRAMS / program, *arguments], cwd=folder).returncode


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what tells an older Python)
        sys.exit("costfit needs Python 3.11 or newer.")
    task = arguments[0] if arguments[:1] in (["test"], ["lint"]) else ""
    try:
        install_system_packages()
        install_project(task)
    except subprocess.CalledProcessError:
        sys.exit("The set-up stopped at the error above.")
    if task == "test":
        return run("python", "-m", "pytest", "--numprocesses=auto", *arguments[1:])
    if task == "lint":
        checks = [("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",)]
        return max(run(*check) for check in checks)
    return run("costfit", *arguments, folder=None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
