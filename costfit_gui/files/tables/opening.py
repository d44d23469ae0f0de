"""Opens a file or pasted text, as a workbook or as text, and names it in whatever goes wrong."""

import io
import stat
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from costfit_gui.core.data.table import MAX_CELLS, MAX_ROWS
from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.files.causes import reading_cause
from costfit_gui.files.tables.assembly import Progress, assemble, check_size
from costfit_gui.files.tables.layout import Layout, find_layout
from costfit_gui.files.tables.monitors import Monitor
from costfit_gui.files.tables.options import DETECT, Note, Reading, ReadOptions
from costfit_gui.files.tables.separators import find_separator
from costfit_gui.files.tables.source import Source
from costfit_gui.files.tables.text import TextSource, encoding_of
from costfit_gui.files.tables.turning import turned, years_across
from costfit_gui.words.language import UserError, _, ngettext

MAX_BYTES = 2_000_000_000
A_TABLE, MOST_SHEETS_SEEN = (2, 3), 12
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_table(
    path: Path,
    options: ReadOptions = DETECT,
    checkpoint: Checkpoint = carry_on,
    progress: Progress | None = None,
) -> Reading:
    with _blamed_on(_("“{file}” cannot be read. {cause}"), path.name):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UserError(_("It is a folder or a device, not a file."))
        if status.st_size > MAX_BYTES:
            raise UserError(_("It is larger than 2 GB, which is the limit."))
        with path.open("rb") as file:
            return _read_file(file, options, checkpoint, progress or _ignore)


def read_bytes(content: bytes, name: str) -> Reading:
    """A file that is kept inside another."""
    with _blamed_on(_("“{file}” cannot be read. {cause}"), name):
        return _read_file(io.BytesIO(content), DETECT, carry_on, _ignore)


def _read_file(file: BinaryIO, options: ReadOptions, checkpoint: Checkpoint, progress: Progress) -> Reading:
    signature = file.read(len(_ZIP))
    if signature in (_ZIP, _OLE):
        return _read_workbook(file, signature == _ZIP, options, checkpoint, progress)
    options = replace(options, encoding=options.encoding or encoding_of(file, checkpoint))
    return _read_lines(file, options, checkpoint, progress)


def read_text(
    text: str,
    options: ReadOptions = DETECT,
    checkpoint: Checkpoint = carry_on,
    progress: Progress | None = None,
) -> Reading:
    with _blamed_on(_("The pasted text cannot be read. {cause}")):
        file = io.BytesIO(text.encode(errors="replace"))
        return _read_lines(file, replace(options, encoding="utf-8"), checkpoint, progress or _ignore)


def _ignore(share: float) -> None:
    """The progress of a read that nobody watches."""


@contextmanager
def _blamed_on(sentence: str, file: str = "") -> Iterator[None]:
    try:
        yield
    except (UserError, OSError, UnicodeError, MemoryError) as error:
        raise UserError(" ".join(sentence.format(file=file, cause=_cause(error)).splitlines())) from error


def _cause(error: Exception) -> str:
    match error:
        case OSError() | MemoryError():
            return reading_cause(error)
        case UnicodeError():
            return _(
                "Part of it is damaged or in another encoding. Choose the encoding, or save it as UTF-8."
            )
    return str(error)


def _found(layout: Layout | None, options: ReadOptions) -> Layout:
    if options.header_row and not (layout and layout.header and layout.header.line == options.header_row):
        raise UserError(
            _("It has nothing on line {line} to use as a header.").format(line=options.header_row)
        )
    if layout is None:
        raise UserError(_("It is empty."))
    return layout


def _read_lines(file: BinaryIO, options: ReadOptions, checkpoint: Checkpoint, progress: Progress) -> Reading:
    is_guessed = options.separator is None
    with closing(TextSource(file, options.encoding or "utf-8", checkpoint)) as source:
        source.check_start()
        preview = source.preview()
        source.monitor = monitor = Monitor.of(preview)
        options = replace(options, separator="\t", header_row=0) if monitor.labels else options
        source.separator = options.separator or find_separator(source, options.header_row, checkpoint)
        options = replace(options, separator=source.separator, sheet=None)
        layout = find_layout(source, options.header_row, checkpoint)
        source.check_quotes()
        if layout and layout.data:
            most = min(MAX_ROWS, MAX_CELLS // max(layout.width, 1))
            if source.has_more_rows_than(most, layout.data[0].line):
                check_size(most + 1, layout.width)
        reading = _read_rows(source, _found(layout, options), options, checkpoint, progress, monitor.names)
        source.check_quotes()
    notes = reading.notes
    if is_guessed and layout and layout.width == 1 and any("," in row.cells[0] for row in layout.data):
        other = replace(options, separator=",", header_row=None)
        notes += (Note(_("Each line was read as one cell."), None, other, _("Split at the commas")),)
    if source.joined_line:
        text = _("A quoted cell on line {line} runs over several lines. If those are rows, remove the quote.")
        notes += (Note(text.format(line=source.joined_line)),)
    summary = reading.summary
    if options.encoding not in (None, "utf-8"):
        summary += ", " + _("encoding {name}").format(name=options.encoding)
    return replace(reading, summary=summary, notes=notes, preview=preview)


def _read_rows(
    source: Source,
    layout: Layout,
    options: ReadOptions,
    checkpoint: Checkpoint,
    progress: Progress,
    labels: Sequence[str] = (),
) -> Reading:
    text = None if options.turn is False else turned(source, layout, bool(options.turn), checkpoint)
    if text is None:
        reading = assemble(source, layout, options, checkpoint, progress, labels)
        return replace(reading, options=replace(reading.options, turn=False))
    inner = ReadOptions(
        separator="\t",
        decimal=options.decimal or ("," if options.separator == ";" else None),
        header_row=1 if years_across(layout) else None,
        encoding="utf-8",
        date_order=options.date_order,
        turn=False,
    )
    reading = _read_lines(io.BytesIO(text.encode()), inner, checkpoint, progress)
    # Its notes' other readings are those of the turned text, so they are given for the file.
    notes = [
        replace(
            each,
            alternative=(other := each.alternative)
            and replace(options, decimal=other.decimal, date_order=other.date_order),
        )
        for each in reading.notes
        if each.column is not None or not each.alternative
    ]
    if not options.turn:
        why = _("The years ran across the top, so the table was turned: each year is now a row.")
        notes.insert(0, Note(why, None, replace(options, turn=False), _("Turn it back")))
    count = reading.table.row_count
    summary = ngettext("{count:,} row", "{count:,} rows", count).format(count=count) + ", " + _("turned")
    used = replace(
        options,
        decimal=reading.options.decimal,
        header_row=layout.header.line if layout.header else 0,
        turn=True,
    )
    return Reading(reading.table, used, (), summary, tuple(notes), ())


def _read_workbook(
    file: BinaryIO, is_zip: bool, options: ReadOptions, checkpoint: Checkpoint, progress: Progress
) -> Reading:
    from costfit_gui.files.tables.workbook import Workbook  # Only here, to keep start-up light.

    book = Workbook(file, is_zip, checkpoint)
    names = [options.sheet] if options.sheet else book.visible or book.names
    sheets = ((each, find_layout(each, options.header_row, checkpoint)) for each in map(book.sheet, names))
    seen = []
    for sheet in sheets:
        seen.append(sheet)
        if _promise(sheet[1]) >= A_TABLE:
            break
    if not seen:
        raise UserError(_("It is empty."))
    source, layout = max(seen, key=lambda each: _promise(each[1]))
    used = replace(options, sheet=source.name, separator=None, encoding=None)
    reading = _read_rows(source, layout := _found(layout, options), used, checkpoint, progress)
    notes = source.notes(layout.data[0].line if layout.data else 1)
    if others := [
        each.name for each, found in islice(sheets, MOST_SHEETS_SEEN) if _promise(found) >= A_TABLE
    ]:
        notes.append(Note(_("Other sheets hold tables too: {sheets}.").format(sheets=", ".join(others))))
    reading = replace(reading, notes=(*reading.notes, *notes))
    if len(book.names) > 1:
        summary = _("sheet “{sheet}”: {summary}").format(sheet=source.name, summary=reading.summary)
        reading = replace(reading, summary=summary)
    return replace(reading, sheets=book.names, preview=source.preview())


def _promise(layout: Layout | None) -> tuple[int, int]:
    """How much a sheet looks like data rather than notes: its columns of numbers, up to two, and its rows."""
    if layout is None:
        return -1, 0
    return min(len(layout.pattern.numeric), 2), sum(map(layout.pattern.fits, layout.data))
