"""The licences of all that a bundle carries, as one text."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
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

Qt and calamine also hold data of Unicode, Inc., under the licence at https://www.unicode.org/license.txt.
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


def third_party_notices(bundle: Path) -> str:
    sections = [*_qt(), *_python(), *_wheels(), *_calamine(), *_debian_packages(bundle)]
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
        yield "ICU, which comes with Qt", _standard_text("ICU")


def _python() -> Iterator[tuple[str, str]]:
    places = [*Path(sys.base_prefix).glob("LICENSE*.txt"), Path(sysconfig.get_path("stdlib"), "LICENSE.txt")]
    yield f"Python {sys.version.split()[0]}", _read(places[0])
    yield "Apache-2.0, for OpenSSL, which comes with Python", _standard_text("Apache-2.0")


def _needed_by(name: str) -> Iterator[str]:
    for requirement in map(Requirement, metadata.requires(name) or []):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            yield metadata.distribution(requirement.name).name
            yield from _needed_by(requirement.name)


def _wheels() -> Iterator[tuple[str, str]]:
    """PyInstaller is among them because its loader starts the programs."""
    for name in sorted({*_needed_by("costfit-gui"), "pyinstaller"}):
        if name.lower().startswith(("pyside6", "shiboken6")):
            continue
        wheel = metadata.distribution(name)
        texts = [
            _read(Path(file.locate()))
            for file in wheel.files or []
            if file.parts[0].endswith(".dist-info") and LICENCE_FILE.search(str(file))
        ]
        if not texts:
            sys.exit(f"{name} has no licence file to ship with the bundle.")
        yield f"{name} {wheel.version}", "\n\n".join(texts)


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


def _debian_packages(bundle: Path) -> Iterator[tuple[str, str]]:
    """The libraries and fonts that a Linux bundle takes from the system that builds it."""
    if not shutil.which("dpkg-query"):
        return
    taken = [*bundle.glob("_internal/*.so*"), *bundle.glob("_internal/fonts/*")]
    # Links lead to the libraries of wheels. A name that no package owns makes dpkg-query exit 1.
    query = ["dpkg-query", "--search", *(f"*/{path.name}" for path in taken if not path.is_symlink())]
    owners = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    cited = set()
    for package in sorted({line.partition(":")[0] for line in owners}):
        text = _read(Path("/usr/share/doc", package, "copyright"))
        cited.update(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text))
        yield package, text
    for path in map(Path, sorted(cited)):
        yield str(path), _read(path)
