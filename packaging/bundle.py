"""Freeze the installed wheel, self-test the result and pack it. `run.py bundle` runs this."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import PyInstaller.__main__
from notices import third_party_notices
from PIL import Image

from costfit_gui import __version__
from costfit_gui.words.language import RESOURCES

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
FOLDER = DIST / "costfit"
ICON = RESOURCES / "icons" / "costfit.png"
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
RELEASE = f"costfit-{__version__}-{SYSTEM}-{platform.machine().lower()}"
MOST_MB_UNPACKED, MOST_MB_TO_DOWNLOAD = 280, 90


def freeze() -> None:
    if DIST.exists():
        shutil.rmtree(DIST)
    places = [f"--workpath={BUILD / 'pyinstaller'}", f"--distpath={DIST}"]
    PyInstaller.__main__.run([str(HERE / "costfit.spec"), *places, "--log-level=WARN"])
    if SYSTEM == "macos":  # The .app holds all that the folder does.
        shutil.rmtree(FOLDER)
        FOLDER.mkdir()
        shutil.move(DIST / "costfit.app", FOLDER)
    if SYSTEM == "linux":
        finish_for_linux()
    place = FOLDER / "costfit.app" / "Contents" / "Resources" if SYSTEM == "macos" else FOLDER
    (place / "THIRD-PARTY-NOTICES.txt").write_text(third_party_notices(FOLDER), encoding="utf-8")
    if SYSTEM == "macos":  # The new file broke the seal that PyInstaller gave the .app.
        subprocess.run(["codesign", "--force", "--sign", "-", FOLDER / "costfit.app"], check=True)


def finish_for_linux() -> None:
    # Python's own debugging symbols are up to 30 MB. Stripping the wheels' libraries can break them.
    python = [*FOLDER.glob("_internal/libpython*"), *FOLDER.glob("_internal/**/lib-dynload/*.so")]
    subprocess.run(["strip", "--strip-debug", *python], check=True)
    (FOLDER / "costfit-gui").unlink()  # Here the two programs are the same 7 MB.
    (FOLDER / "costfit-gui").symlink_to("costfit")
    shutil.copy(HERE / "linux" / "add-to-menu.sh", FOLDER)
    for source in (HERE / "linux" / "costfit.desktop", HERE / "linux" / "costfit.xml", ICON):
        shutil.copy(source, FOLDER / "_internal")


def self_test() -> None:
    """Both programs, from an awkward path, and with nothing of the build on the PATH."""
    environment = {**os.environ, "PATH": ""}
    if SYSTEM == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(environment):
        environment["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(FOLDER, Path(scratch, "실습실 PC", "costfit"), symlinks=True)
        programs = copy / "costfit.app/Contents/MacOS" if SYSTEM == "macos" else copy
        for name in ("costfit", "costfit-gui"):
            command = [programs / name, "self-test", "--log", BUILD / f"{name}-self-test.txt"]
            if subprocess.run(command, cwd=scratch, env=environment, timeout=900).returncode:
                sys.exit(f"{name} failed its self-test. Its log is {command[-1]}.")


def pack() -> None:
    if SYSTEM == "macos":  # zipfile would turn the links inside the .app into copies.
        subprocess.run(["ditto", "-c", "-k", "--keepParent", FOLDER, DIST / f"{RELEASE}.zip"], check=True)
    else:
        shutil.make_archive(str(DIST / RELEASE), "zip" if SYSTEM == "windows" else "xztar", DIST, FOLDER.name)


def make_installer() -> None:
    Image.open(ICON).save(BUILD / "costfit.ico")
    usual_place = Path(os.environ["PROGRAMFILES(X86)"], "NSIS")
    if makensis := shutil.which("makensis") or shutil.which("makensis", path=usual_place):
        script = HERE / "windows" / "installer.nsi"
        subprocess.run([makensis, "-V2", f"-DVERSION={__version__}", script], check=True)
    else:
        print("There is no installer, because NSIS is not installed.")


def check_sizes() -> None:
    unpacked = sum(path.lstat().st_size for path in FOLDER.rglob("*"))
    sizes = [(FOLDER, unpacked, MOST_MB_UNPACKED)]
    sizes += [(path, path.stat().st_size, MOST_MB_TO_DOWNLOAD) for path in DIST.glob("costfit-*")]
    for path, size, limit in sizes:
        print(f"dist/{path.name}: {size / 1e6:.1f} MB (at most {limit})")
    if any(size > limit * 1e6 for _path, size, limit in sizes):
        sys.exit("The bundle is too large.")


def main() -> None:
    freeze()
    self_test()
    pack()
    if SYSTEM == "windows":
        make_installer()
    check_sizes()


if __name__ == "__main__":
    main()
