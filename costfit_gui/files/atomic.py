"""Writes a file so that it is always either the whole old one or the whole new one."""

import errno
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from costfit_gui.files.causes import writing_cause
from costfit_gui.words.language import UserError, _

RETRY_PAUSES = 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8
ABANDONED_SECONDS = 3600

_sources: set[Path] = set()


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yields a temporary file beside `path`, which replaces `path` once all its bytes are on the disk."""
    _require_no_source(path)
    target = Path(os.path.realpath(path))  # A link stays a link.
    prefix = f".costfit-{zlib.crc32(os.fsencode(target.name)):08x}"
    draft = target.parent / f"{prefix}{os.urandom(4).hex()}.tmp"
    try:
        _require_writable(target)
        with draft.open("xb") as file:
            with suppress(OSError):  # There may be no old file, and a USB stick keeps no permissions.
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)
        _remove_abandoned_drafts(target, prefix)
    except OSError as error:
        sentence = _("“{file}” was not written, and nothing was changed. {cause}")
        raise UserError(sentence.format(file=path.name, cause=writing_cause(error))) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Renames the draft to the target, with retries.

    On Windows, a virus scanner or OneDrive holds a new file for a moment.
    """
    for seconds in RETRY_PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def _remove_abandoned_drafts(target: Path, own_prefix: str) -> None:
    """Deletes the drafts that killed saves left behind.

    The draft of another file may still be in use, so it is deleted only if it is old.
    """
    with suppress(OSError):
        now = target.stat().st_mtime  # The clock of a network drive need not be this computer's.
        for draft in target.parent.glob(".costfit-*.tmp"):
            with suppress(OSError):
                if draft.name.startswith(own_prefix) or now - draft.stat().st_mtime > ABANDONED_SECONDS:
                    draft.unlink()


def is_same_file(path: Path, other: Path) -> bool:
    """Returns whether both paths lead to one existing file.

    Some network drives give every file the inode number 0, and then the resolved paths are compared.
    """
    try:
        ours, theirs = path.stat(), other.stat()
    except OSError:
        return False
    return (
        os.path.samestat(ours, theirs) if ours.st_ino and theirs.st_ino else path.resolve() == other.resolve()
    )


def protect_source(path: Path) -> None:
    """Makes `atomic_write` refuse this file from now on, under whatever name or link."""
    _sources.add(path.absolute())


def _require_no_source(path: Path) -> None:
    if any(is_same_file(path, source) for source in list(_sources)):
        sentence = _("“{file}” is the file that the data came from, so choose another name.")
        raise UserError(sentence.format(file=path.name))


def _require_writable(target: Path) -> None:
    """Raises OSError for a read-only file, a folder or a device.

    Renaming would get round the protection of a read-only file, and would replace a device.
    """
    if target.exists() and not target.is_file():
        raise IsADirectoryError(errno.EISDIR, "")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "")
