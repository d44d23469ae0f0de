"""The pictures and tables that lie beside a lesson's file, and then travel with it."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.classroom import LessonFile
from costfit_gui.files.tables import read_bytes
from costfit_gui.words.language import UserError, _

Fetch = Callable[[str], bytes]

LARGEST_FILE, LARGEST_IN_ALL = 5_000_000, 30_000_000
PICTURES = {".png": b"\x89PNG", ".jpg": b"\xff\xd8\xff", ".jpeg": b"\xff\xd8\xff"}
TABLES = (".csv", ".tsv", ".txt")
PLAIN_NAME = re.compile(r'[^./\\:*?"<>|\0-\x1f][^/\\:*?"<>|\0-\x1f]{0,120}')


def no_file(name: str) -> bytes:
    raise UserError(_("There is no file “{file}” beside the lesson.").format(file=name))


def from_files(files: Iterable[LessonFile]) -> Fetch:
    contents = {each.name: each.content for each in files}
    return lambda name: contents.get(name) or no_file(name)


def from_folder(folder: Path) -> Fetch:
    """Returns a function that reads the files of a folder by name.

    It refuses paths and links, which could take a private file into a handout.
    """

    def fetch(name: str) -> bytes:
        path = folder / name
        if not PLAIN_NAME.fullmatch(name) or path.is_symlink() or not path.is_file():
            return no_file(name)
        return content_of(path)

    return fetch


def content_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            require_small(len(content := file.read(LARGEST_FILE + 1)))
            return content
    except OSError as error:
        raise UserError(_("It cannot be opened: {reason}.").format(reason=error.strerror)) from None


def content_tag(content: bytes) -> str:
    """Returns the ending, such as "-0ede8e", that tells a saved file from others with the same title."""
    return "-" + hashlib.sha256(content).hexdigest()[:6]


def require_small(size: int) -> None:
    if size > LARGEST_FILE:
        cause = _("A lesson’s picture or table can be at most {limit} MB.")
        raise UserError(cause.format(limit=LARGEST_FILE // 1_000_000))


def require_picture(name: str, fetch: Fetch) -> None:
    signature = PICTURES.get(Path(name).suffix.lower())
    if not (signature and fetch(name).startswith(signature)):
        raise UserError(_("“{file}” is not a PNG or JPEG picture.").format(file=name))


def is_table(name: str) -> bool:
    return name.lower().endswith(TABLES)


@lru_cache(maxsize=16)
def table_in(content: bytes, name: str) -> Table:
    return read_bytes(content, name).table
