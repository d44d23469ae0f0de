"""Measures the sheets of an xls file, as calamine allocates all cells at once and aborts if it cannot."""

import struct
from collections.abc import Iterator, Sequence

COLUMNS = 256
_HEADER_BYTES = 512
_ENTRY = struct.Struct("<64s52xII4x")
_SMALL_STREAM, _SMALL_SECTOR = 4096, 64
_FIRST_MARKER = 0xFFFFFFFA
"""From here on, a sector's number marks a free sector or the end of a chain."""
_SHEET_STARTS, _ENCRYPTED = 0x0809, 0x002F
_CELLS = frozenset({0x0006, 0x00BD, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E})


def sheet_spans(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Yields, at each record of cells, its sheet's counts so far of rows, columns and such records."""
    stream = _workbook_stream(data)
    offset = rows = columns = filled = 0
    while offset + 8 <= len(stream):
        kind, size, row, column = struct.unpack_from("<4H", stream, offset)
        offset += 4 + size
        if kind == _ENCRYPTED:
            return
        if kind == _SHEET_STARTS:
            rows = columns = filled = 0
        elif kind in _CELLS:
            if column >= COLUMNS:
                raise ValueError(column)
            rows = max(rows, row + 1)
            columns = max(columns, column + 1)
            filled = filled + 1
            yield rows, columns, filled


def _workbook_stream(data: bytes) -> bytes:
    """Extracts the workbook's records.

    An xls file is a small file system, in which a table links each sector to the next.
    """
    size = 4096 if data[30] == 12 else _HEADER_BYTES
    sectors = _cut(data, size)[1:]
    directory, small_table, more = struct.unpack_from("<I8xI4xI", data, 48)
    places = list(_numbers(data[76:_HEADER_BYTES]))
    while more < len(sectors) and len(places) < len(sectors):
        *others, more = _numbers(sectors[more])
        places += others
    links = _numbers(b"".join(sectors[place] for place in places[: len(sectors)] if place < len(sectors)))
    entries = list(_ENTRY.iter_unpack(_chain(sectors, links, directory)))
    for name, first, length in entries:
        if name.decode("utf-16-le", "replace").partition("\0")[0].lower() in ("workbook", "book"):
            if length < _SMALL_STREAM and small_table < _FIRST_MARKER:
                small_sectors = _cut(_chain(sectors, links, entries[0][1]), _SMALL_SECTOR)
                return _chain(small_sectors, _numbers(_chain(sectors, links, small_table)), first)[:length]
            return _chain(sectors, links, first)[:length]
    return b""


def _chain(sectors: Sequence[bytes], links: Sequence[int], number: int) -> bytes:
    found: dict[int, bytes] = {}
    while number < len(sectors) and number not in found:
        found[number], number = sectors[number], links[number]
    return b"".join(found.values())


def _cut(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size].ljust(size, b"\0") for start in range(0, len(data), size)]


def _numbers(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 4}I", data)
