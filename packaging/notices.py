"""The licences of all that a bundle carries, as one text."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement

QT_NOTICE = """\
costfit uses Qt and Qt for Python (PySide6 and Shiboken) {version}, copyright The Qt Company Ltd and other
contributors, unchanged and under the GNU LGPL version 3, which follows with the GPL that it builds on.
They are separate libraries in this bundle, and you may replace them with your own builds.

To get their source, download qt-everywhere-src and pyside-setup-everywhere-src of that version from
https://download.qt.io/official_releases/, or from https://download.qt.io/archive/ once it is older.

Qt's libraries embed the works below, whose licences follow. Qt's source, and
https://doc.qt.io/qt-6/licenses-used-in-qt.html, give the copyright notice of each. This software is based in
part on the work of the Independent JPEG Group, and of the FreeType Team.

{works}
"""
MICROSOFT_NOTICE = """\
The files vcruntime140*.dll and msvcp140*.dll are copyright Microsoft Corporation. They are its Visual C++
runtime, which it allows programs to carry unchanged as Distributable Code.
"""
INSIDE_QT = {
    "BSD-3-Clause": "PCRE2, double-conversion, libjpeg-turbo, easing equations, SHA-2",
    "BSD-2-Clause": "the PCRE2 JIT compiler, smooth scaling",
    "MIT": "HarfBuzz, MD4C, TinyCBOR, forkfd, Pixman, the OpenGL and Vulkan headers, Wayland's protocols",
    "FTL": "FreeType",
    "IJG": "libjpeg-turbo",
    "Libpng": "libpng",
    "Zlib": "zlib",
    "CC0-1.0": "BLAKE2, SHA-3, SipHash",
    "Apache-2.0": "Apache Tika's MIME types, the emoji segmenter",
}
LICENCE_FILE = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)
LICENCES = Path(__file__).with_name("licences")
"""Word-for-word copies of the licences that no installed package carries."""


def third_party_notices(sources: list[Path]) -> str:
    """`sources` are the compiled files and fonts that ship. The build stops if one of them has no notice."""
    left = {path.resolve() for path in sources}
    # Each step takes out of `left` the files that it has a notice for.
    sections = [*_qt(), *_microsoft(left), *_scipy(left), *_wheels(left), *_calamine()]
    sections += [*_debian_packages(left), *_python(left)]
    if left:
        sys.exit(f"There is no licence notice for {', '.join(map(str, sorted(left)))}.")
    rule = "=" * 100
    return "\n".join(f"{rule}\n{title}\n{rule}\n\n{text.strip()}\n" for title, text in sections)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _standard_text(licence: str) -> str:
    return (resources.files("spdx") / "data" / f"{licence}.txt").read_text(encoding="utf-8")


def _qt() -> Iterator[tuple[str, str]]:
    works = "\n".join(f"{licence}: {names}" for licence, names in INSIDE_QT.items())
    yield (
        "Qt and Qt for Python",
        QT_NOTICE.format(version=metadata.version("PySide6-Essentials"), works=works),
    )
    for licence in ("LGPL-3.0", "GPL-3.0", *INSIDE_QT):
        yield licence, _standard_text(licence)
    if sys.platform == "linux":
        yield "ICU, which comes with Qt", _read(LICENCES / "ICU.txt")
    yield "Unicode's data, in Qt, Python and calamine", _read(LICENCES / "Unicode-3.0.txt")


def _microsoft(left: set[Path]) -> Iterator[tuple[str, str]]:
    if runtime := {path for path in left if path.name.lower().startswith(("vcruntime140", "msvcp140"))}:
        left -= runtime
        yield "Microsoft Visual C++ runtime", MICROSOFT_NOTICE


def _python(left: set[Path]) -> Iterator[tuple[str, str]]:
    left -= {path for path in left if path.is_relative_to(Path(sys.base_prefix).resolve())}
    places = [*Path(sys.base_prefix).glob("LICENSE*.txt"), Path(sysconfig.get_path("stdlib"), "LICENSE.txt")]
    yield f"Python {sys.version.split()[0]}", _read(places[0])
    yield "The works inside Python", _read(LICENCES / "inside-Python.txt")


def _scipy(left: set[Path]) -> Iterator[tuple[str, str]]:
    """The works inside SciPy, which its wheel's licence leaves out."""
    works = tomllib.loads(_read(LICENCES / "scipy.toml"))
    site = Path(metadata.distribution("scipy").locate_file("")).resolve()
    modules = {path.name.partition(".")[0] for path in left if path.is_relative_to(site / "scipy")}
    if unknown := modules - works["compiled"].keys():
        sys.exit(f"packaging/licences/scipy.toml does not list {', '.join(sorted(unknown))}.")
    for name in sorted({*works["python"], *(name for each in modules for name in works["compiled"][each])}):
        text = _read(site / name if name.startswith("scipy/") else LICENCES / name)
        yield f"Inside SciPy: {name.removesuffix('.txt')}", text


def _needed_by(name: str) -> Iterator[str]:
    for requirement in map(Requirement, metadata.requires(name) or []):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            yield metadata.distribution(requirement.name).name
            yield from _needed_by(requirement.name)


def _wheels(left: set[Path]) -> Iterator[tuple[str, str]]:
    """PyInstaller is among them because its loader starts the programs."""
    for name in sorted({*_needed_by("costfit-gui"), "pyinstaller"}):
        wheel = metadata.distribution(name)
        shipped = left & {Path(file.locate()).resolve() for file in wheel.files or []}
        left -= shipped
        if name.lower().startswith(("pyside6", "shiboken6")):
            continue
        texts = [
            _read(Path(file.locate()))
            for file in wheel.files or []
            if file.parts[0].endswith(".dist-info") and LICENCE_FILE.search(str(file))
        ]
        if not texts:
            sys.exit(f"{name} has no licence file to ship with the bundle.")
        text = "\n\n".join(texts)
        # A wheel keeps other projects' libraries in a folder apart, with names such as libzstd-40ad5e7e.so.
        for path in (path for path in shipped if path.parent.name.endswith((".libs", ".dylibs"))):
            if re.sub("^lib(scipy_)?|[^a-z].*", "", path.name.lower()) not in text.lower():
                sys.exit(f"The licence of {name} does not mention {path.name}.")
        yield f"{name} {wheel.version}", text
    yield "mypyc, which compiled chardet", _read(LICENCES / "mypyc.txt")


def _calamine() -> Iterator[tuple[str, str]]:
    """The Rust libraries that are compiled into it, from the list in its wheel."""
    (listing,) = (file for file in metadata.files("python-calamine") or [] if "sboms" in file.parts)
    parts = json.loads(_read(Path(listing.locate())))["components"]
    terms = [" ".join(each["expression"] for each in part["licenses"]) for part in parts]
    lines = (
        f"{part['name']} {part['version']}: {term}. {part.get('author', '')}"
        for part, term in zip(parts, terms, strict=True)
    )
    yield "The components of calamine", "\n".join(lines)
    for licence in sorted(
        set(re.findall(r"[\w.-]+", " ".join(terms))) - {"OR", "AND", "WITH", "LLVM-exception", "Unicode-3.0"}
    ):
        yield f"{licence}, for calamine", _standard_text(licence)


def _debian_packages(left: set[Path]) -> Iterator[tuple[str, str]]:
    """The libraries and fonts that a Linux bundle takes from the system that builds it."""
    if not shutil.which("dpkg-query"):
        return
    # A package may know a file of /usr/lib as one of /lib. A name that none owns makes dpkg-query exit 1.
    query = ["dpkg-query", "--search", *(f"*{str(path).removeprefix('/usr')}" for path in left)]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    owners = {Path(line.partition(": ")[2]).resolve(): line.partition(":")[0] for line in lines}
    packages = {owners[path] for path in left & owners.keys()}
    left -= set(owners)
    cited = set()
    for package in sorted(packages):
        text = _read(Path("/usr/share/doc", package, "copyright"))
        cited.update(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text))
        yield package, text
    for path in map(Path, sorted(cited)):
        yield str(path), _read(path)
