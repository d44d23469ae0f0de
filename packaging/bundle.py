"""Freeze the installed wheel, self-test the result and pack it. `run.py bundle` runs this."""

import filecmp
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import PyInstaller.__main__
from packaging.version import Version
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
    shutil.move(DIST / "THIRD-PARTY-NOTICES.txt", place)
    if SYSTEM == "macos":  # The new file broke the seal that PyInstaller gave the .app.
        subprocess.run(["codesign", "--force", "--sign", "-", FOLDER / "costfit.app"], check=True)


def linux_libraries() -> list[Path]:
    return [path for path in FOLDER.rglob("*.so*") if ".so" in path.suffixes and not path.is_symlink()]


def replace_with_link(copy: Path, original: Path) -> None:
    copy.unlink()
    copy.symlink_to(os.path.relpath(original, copy.parent))


def finish_for_linux() -> None:
    # Qt ships unchanged. Stripping OpenBLAS or the Fortran runtime misaligns it, so that it cannot be loaded.
    left_whole = {"PySide6", "shiboken6", "numpy.libs", "scipy.libs"}
    stripped = [path for path in linux_libraries() if left_whole.isdisjoint(path.relative_to(FOLDER).parts)]
    subprocess.run(["strip", "--strip-unneeded", *stripped], check=True)
    for copy in FOLDER.glob("_internal/scipy.libs/*"):
        original = FOLDER / "_internal" / "numpy.libs" / copy.name
        if original.exists() and filecmp.cmp(copy, original, shallow=False):
            replace_with_link(copy, original)
    replace_with_link(FOLDER / "costfit-gui", FOLDER / "costfit")  # Here the two programs are the same.
    shutil.copy(HERE / "linux" / "add-to-menu.sh", FOLDER)
    for source in (HERE / "linux" / "costfit.desktop", HERE / "linux" / "costfit.xml", ICON):
        shutil.copy(source, FOLDER / "_internal")


def check_glibc() -> None:
    """The bundle may need no newer glibc than COSTFIT_GLIBC names, or else than this system has."""
    command = ["objdump", "--private-headers", FOLDER / "costfit", *linux_libraries()]
    headers = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    needed = max(re.findall(r"\bGLIBC_([\d.]+)", headers), key=Version)
    limit = os.environ.get("COSTFIT_GLIBC") or platform.libc_ver()[1]
    print(f"The bundle needs glibc {needed} (at most {limit}).")
    if Version(needed) > Version(limit):
        sys.exit("The bundle needs too new a glibc.")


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
    if SYSTEM == "linux":
        check_glibc()
    self_test()
    pack()
    if SYSTEM == "windows":
        make_installer()
    check_sizes()


if __name__ == "__main__":
    main()
