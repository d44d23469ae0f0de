"""The .costfit file: a zip of one JSON manifest and the table's raw arrays. docs/lab-file.md describes it."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from costfit_gui.core.arrays import blocks
from costfit_gui.core.data.formulas import recomputed, sources_of
from costfit_gui.core.data.table import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Column, Table
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.files.atomic import atomic_write
from costfit_gui.files.causes import reading_cause
from costfit_gui.files.lab.checks import Damaged, check_column, check_settings, require
from costfit_gui.files.lab.migrations import from_version_1, from_version_2, with_factors_marked
from costfit_gui.words.language import UserError, _

Fingerprint = tuple[tuple[str, int], ...]

SUFFIX = ".costfit"
FORMAT, VERSION = "costfit-lab", 3
MANIFEST, ATTACHMENT = "lab.json", "$attachment"
MAX_MANIFEST_BYTES = 64_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_LINE_BYTES = 200_000_000
BYTES_AT_A_TIME, WORDS_AT_A_TIME = 262_144, 200


_BAD_CONTENT = (Damaged, ValueError, KeyError, OverflowError)
# zipfile raises RuntimeError for a password, and OSError for an offset that points before the file.
BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


@dataclass(frozen=True)
class _Stamp:
    """The fields of the manifest that every version of the format has."""

    format: str
    version: int


@dataclass(frozen=True)
class _Heading:
    name: str
    unit: str
    is_date: bool
    unclear_dates: bool
    word_count: int
    has_edits: bool = False
    formula: str = ""
    is_time: bool = False
    is_filled_down: bool = False


@dataclass(frozen=True)
class _Manifest(_Stamp):
    row_count: int
    columns: tuple[_Heading, ...]
    settings: dict[str, Any]
    """This holds every field of the lab but its table. One that an older file lacks takes its default."""
    deleted_count: int = 0


@cache
def setting_types() -> dict[str, Any]:
    return {name: kind for name, kind in get_type_hints(Lab).items() if name not in ("table", "dataset")}


def is_lab_file(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_lab(path: Path, lab: Lab, checkpoint: Checkpoint = no_checkpoint) -> None:
    with atomic_write(path) as file:
        _write_lab(file, lab, checkpoint)


def load_lab(path: Path, checkpoint: Checkpoint = no_checkpoint) -> Lab:
    with _blamed_on(path.name):
        if path.exists() and not path.is_file():
            raise UserError(_("It is a folder or a device, not a file."))
        with path.open("rb") as file:
            return _read_lab(file, checkpoint)


def fingerprint(path: Path) -> Fingerprint:
    """Returns checksums that change with a lab file's content, or () if it cannot be read.

    The file's dates play no part, because sync programs rewrite them.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            return tuple((member.filename, member.CRC) for member in archive.infolist())
    except (*_BAD_CONTENT, *BAD_ZIP):
        return ()


def lab_to_bytes(lab: Lab, checkpoint: Checkpoint = no_checkpoint) -> bytes:
    """Returns the bytes of the lab's file, for keeping inside another lab."""
    file = io.BytesIO()
    _write_lab(file, lab, checkpoint)
    return file.getvalue()


def lab_from_bytes(data: bytes, name: str = SUFFIX, checkpoint: Checkpoint = no_checkpoint) -> Lab:
    with _blamed_on(name):
        return _read_lab(io.BytesIO(data), checkpoint)


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
        return
    except UserError as error:
        cause = str(error)
    except (FileNotFoundError, PermissionError, MemoryError) as error:
        cause = reading_cause(error)
    except (*_BAD_CONTENT, *BAD_ZIP):
        cause = _("It is damaged, or it is not a costfit lab.")
    raise UserError(_("“{file}” cannot be read. {cause}").format(file=name, cause=cause))


def _write_lab(file: IO[bytes], lab: Lab, checkpoint: Checkpoint) -> None:
    """Writes the lab as a zip.

    Its settings are first checked as on reading, so that a file that opens is never replaced by one that does
    not.
    """
    attachments: dict[str, bytes] = {}
    try:
        manifest = _manifest_of(lab, attachments)
        _settings_of(_read_manifest(manifest), attachments)
    except _BAD_CONTENT as error:
        sentence = _("The lab was not saved, because one of its settings is not valid ({detail}).")
        raise UserError(sentence.format(detail=error)) from error
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _write_array(archive, MANIFEST, np.frombuffer(manifest, np.uint8), "u1", checkpoint)
        for name, data in attachments.items():
            _write_array(archive, name, np.frombuffer(data, np.uint8), "u1", checkpoint)
        _write_table(archive, lab.table, checkpoint)
        _check_size(archive)


def _json(value: object) -> bytes:
    # A file's name can hold half a character, which no encoding can write.
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="replace")


def _manifest_of(lab: Lab, attachments: dict[str, bytes]) -> bytes:
    """Returns the lab's JSON manifest.

    Settings that are bytes can be large, so they move to `attachments` and leave a name behind.
    """
    import msgspec  # Only here, to keep start-up light.

    def detached(value: Any) -> Any:
        if isinstance(value, bytes):
            name = f"attachments/{len(attachments)}"
            attachments[name] = value
            return {ATTACHMENT: name}
        return _each(value, detached)

    headings = tuple(
        _Heading(
            each.name,
            each.typed_unit,
            each.is_date,
            each.unclear_dates,
            len(each.words),
            each.edited is not None,
            each.formula,
            each.is_time,
            each.is_filled_down,
        )
        for each in lab.table.columns
    )
    settings = {name: getattr(lab, name) for name in setting_types()}
    manifest = _Manifest(FORMAT, VERSION, lab.table.row_count, headings, settings, lab.table.deleted_count)
    plain = msgspec.to_builtins(manifest, builtin_types=[bytes], enc_hook=lambda scalar: scalar.item())
    return _json(detached(plain))


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {name: change(part) for name, part in value.items()}
    return list(map(change, value)) if isinstance(value, list | tuple) else value


def _write_array(
    archive: zipfile.ZipFile, name: str, array: NDArray[Any], dtype: str, checkpoint: Checkpoint
) -> None:
    with archive.open(name, "w") as member:
        for part in blocks(len(array), BYTES_AT_A_TIME // np.dtype(dtype).itemsize):
            checkpoint()
            member.write(array[part].astype(dtype).tobytes())


def _write_table(archive: zipfile.ZipFile, table: Table, checkpoint: Checkpoint) -> None:
    _write_array(archive, "excluded", table.excluded, "u1", checkpoint)
    for index, column in enumerate(table.columns):
        if column.formula:
            continue
        _write_array(archive, f"columns/{index}.values", column.values, "<f8", checkpoint)
        if column.edited is not None:
            _write_array(archive, f"columns/{index}.edited", column.edited, "u1", checkpoint)
        if column.codes is not None and column.words:
            _write_array(archive, f"columns/{index}.codes", column.codes, "<i4", checkpoint)
            with archive.open(f"columns/{index}.words", "w", force_zip64=True) as member:
                for part in blocks(len(column.words), WORDS_AT_A_TIME):
                    checkpoint()
                    member.write(_json(column.words[part]) + b"\n")


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuses a zip whose members claim to be too large.

    zipfile unpacks no more than a member claims to hold, so the claims bound the work.
    """
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES or archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise UserError(_("A lab file can hold at most 2 GB of data and 64 MB of settings."))


def _read_lab(file: IO[bytes], checkpoint: Checkpoint) -> Lab:
    with zipfile.ZipFile(file) as archive:
        methods = {member.compress_type for member in archive.infolist()}
        require(methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}, "compression")
        _check_size(archive)
        with archive.open(MANIFEST) as member:
            manifest = _read_manifest(member.read(MAX_MANIFEST_BYTES))
        attachments = {
            each.filename: _read_array(archive, each.filename, "u1", each.file_size, checkpoint).tobytes()
            for each in archive.infolist()
            if each.filename.startswith("attachments/")
        }
        settings = _settings_of(manifest, attachments)
        excluded = _read_array(archive, "excluded", "u1", manifest.row_count, checkpoint) != 0
        columns = tuple(
            _read_column(archive, f"columns/{index}", heading, manifest.row_count, checkpoint)
            for index, heading in enumerate(manifest.columns)
        )
    lab = Lab(recomputed(Table(columns, excluded, manifest.deleted_count)), **settings)
    for condition in lab.model.conditions.values():
        sources_of(lab.table, condition)  # It refuses a condition that cannot be read.
    return lab


def _read_manifest(text: bytes) -> _Manifest:
    import msgspec

    stamp = msgspec.json.decode(text, type=_Stamp)
    require(stamp.format == FORMAT and stamp.version >= 1, "format")
    if stamp.version > VERSION:
        raise UserError(_("It was saved by a newer version of costfit: update costfit to open it."))
    manifest = msgspec.json.decode(text, type=_Manifest)
    rows, columns = manifest.row_count, len(manifest.columns)
    words = [heading.word_count for heading in manifest.columns]
    require(min(rows, manifest.deleted_count, *words) >= 0 and columns > 0, "table")
    if rows > MAX_ROWS or columns > MAX_COLUMNS or max(rows * columns, sum(words)) > MAX_CELLS:
        sentence = _("Its table is past the limit of {rows:,} rows, {columns:,} columns or {cells:,} cells.")
        raise UserError(sentence.format(rows=MAX_ROWS, columns=MAX_COLUMNS, cells=MAX_CELLS))
    if manifest.version <= 2:
        names = [each.name for each in manifest.columns]
        headings = (
            replace(each, formula=with_factors_marked(each.formula, names)) for each in manifest.columns
        )
        return replace(manifest, columns=tuple(headings))
    return manifest


def _settings_of(manifest: _Manifest, attachments: dict[str, bytes]) -> dict[str, Any]:
    import msgspec

    def attached(value: Any) -> Any:
        if isinstance(value, dict) and ATTACHMENT in value:
            return attachments[str(value[ATTACHMENT])]
        if isinstance(value, int):
            require(abs(value) < 2**63, "number")
        return _each(value, attached) if isinstance(value, (dict, list, tuple)) else value

    stored = from_version_1(manifest.settings) if manifest.version == 1 else manifest.settings
    if manifest.version <= 2:
        times = [place for place, each in enumerate(manifest.columns) if each.is_date or each.is_time]
        stored = from_version_2(stored, [each.name for each in manifest.columns], times)
    settings = {
        name: msgspec.convert(attached(value), setting_types()[name]) for name, value in stored.items()
    }
    check_settings(Lab(Table.of([Column("", np.empty(0))] * len(manifest.columns)), **settings))
    return settings


def _read_array(
    archive: zipfile.ZipFile, name: str, dtype: str, count: int, checkpoint: Checkpoint
) -> NDArray[Any]:
    require(archive.getinfo(name).file_size == count * np.dtype(dtype).itemsize, name)
    array = np.empty(count, dtype)
    raw = array.view(np.uint8)
    with archive.open(name) as member:
        for part in blocks(len(raw), BYTES_AT_A_TIME):
            checkpoint()
            data = member.read(len(raw[part]))
            require(len(data) == len(raw[part]), name)
            raw[part] = np.frombuffer(data, np.uint8)
    return array


def _read_column(
    archive: zipfile.ZipFile, stem: str, heading: _Heading, row_count: int, checkpoint: Checkpoint
) -> Column:
    import msgspec

    if heading.formula:
        return Column(heading.name, np.empty(0), unit=heading.unit, formula=heading.formula)
    values, codes = _read_array(archive, f"{stem}.values", "<f8", row_count, checkpoint), None
    words: list[str] = []
    if heading.word_count:
        codes = _read_array(archive, f"{stem}.codes", "<i4", row_count, checkpoint)
        with io.BufferedReader(archive.open(f"{stem}.words"), BYTES_AT_A_TIME) as member:  # type: ignore[type-var]
            while len(words) <= heading.word_count and (line := member.readline(MAX_LINE_BYTES)):
                checkpoint()
                some = msgspec.json.decode(line, type=list[str])
                require(bool(some), stem)
                words += some
        require(len(words) == heading.word_count, stem)
    edited = (
        _read_array(archive, f"{stem}.edited", "u1", row_count, checkpoint) != 0
        if heading.has_edits
        else None
    )
    column = Column(
        heading.name,
        values,
        codes,
        tuple(words),
        heading.unit,
        heading.is_date,
        heading.unclear_dates,
        edited,
        is_time=heading.is_time,
        is_filled_down=heading.is_filled_down,
    )
    check_column(column)
    return column
