"""Files on disk: encodings, workbooks, limits and faults."""

import struct
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from costfit_gui.files.tables import ReadOptions, assembly, opening, read_table
from costfit_gui.words.language import UserError


def rows_of(reading):
    columns = reading.table.columns
    rows = [[column.cell(row) for column in columns] for row in range(reading.table.row_count)]
    return [[column.name for column in columns], *rows]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.any"


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def rewrite_sheet(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if name.endswith("sheet1.xml") else data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize("count", [2, 9_000])
def test_korean_text(path, encoding, count):
    path.write_bytes(("면적,결과\r\n" + "84,합격\r\n" * count).encode(encoding))
    assert rows_of(read_table(path)) == [["면적", "결과"], *[[84, "합격"]] * count]


@pytest.mark.parametrize("cell", ["Δ", "Zoë Brontë-Müller", "測定", "✅"])
def test_a_few_unusual_characters_in_a_short_utf_8_file(path, cell):
    path.write_text(f"x,y\n−1,{cell}\n13.4,{cell}\n25.5,b\n", "utf-8")
    assert rows_of(read_table(path))[1] == [-1, cell]


def test_the_first_korean_word_comes_late(path):
    path.write_bytes(("x,y\n" + "1,2\n" * 30_000 + "3,측정 안 함\n").encode("cp949"))
    assert rows_of(read_table(path))[-1] == [3, "측정 안 함"]


def test_the_encoding_can_be_chosen(path):
    path.write_bytes("Größe;Preis\n1;2\n".encode("cp850"))
    reading = read_table(path, ReadOptions(encoding="cp850"))
    assert rows_of(reading) == [["Größe", "Preis"], [1, 2]]
    assert reading.sheet.rows == ((1, ["Größe", "Preis"]), (2, ["1", "2"]))
    with pytest.raises(UserError, match="another encoding"):
        read_table(path, ReadOptions(encoding="utf-8"))


def test_the_cells_of_a_workbook(path):
    rows = [
        [],
        [None, "Readings"],
        [None, "day", "x", "ok", 2024],
        [None, date(1970, 1, 2), 1.234, True, "1,5"],
        [None, datetime(1970, 1, 3, 12), "#DIV/0!", False, "2,25"],
        [None, date(1970, 1, 4), 2.345, None, 3],
    ]
    save_workbook(path, Data=rows)
    reading = read_table(path)
    assert rows_of(reading) == [
        ["day", "x", "ok", "2024"],
        [1, 1.234, "TRUE", 1.5],
        [2.5, "#DIV/0!", "FALSE", 2.25],
        [3, 2.345, None, 3],
    ]
    assert reading.table.columns[0].is_date
    assert reading.options.header_row == 3
    assert rows_of(read_table(path, reading.options)) == rows_of(reading)


def test_the_sheet_with_data_is_found_and_another_can_be_chosen(path):
    notes = [["item", "value"], ["version", 2], ["rows", 3]]
    save_workbook(path, Blank=[], Notes=notes, Data=[["x", "y"], [1, 2], [3, 5]])
    reading = read_table(path)
    assert (reading.sheet.sheet_names, reading.options.sheet) == (("Blank", "Notes", "Data"), "Data")
    assert "Data" in reading.summary
    for sheet in ("Notes", "notes", "2"):
        assert rows_of(read_table(path, ReadOptions(sheet=sheet))) == notes
    with pytest.raises(UserError, match="Blank, Notes, Data"):
        read_table(path, ReadOptions(sheet="4"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'r="B2"', b'r="XFD1048576"', "spans 1,048,576 rows"),
        (b'<row r="2"><c r="A2"', b'<row r="4000000000"><c', "damaged"),
        (b"</sheetData>", b" " * 30_000_000 + b"</sheetData>", "unpacks"),
        (b"<v>2</v>", b"<v>2</c>", "damaged"),
    ],
    ids=["stray cell", "stray row", "bomb", "broken"],
)
def test_a_faulty_sheet_is_refused(path, old, new, cause):
    save_workbook(path, Data=[["x", "y"], [1, 2]])
    rewrite_sheet(path, lambda data: data.replace(old, new))
    with pytest.raises(UserError, match=cause):
        read_table(path)


def test_a_sheet_that_only_claims_to_be_huge_is_read(path):
    save_workbook(path, Data=[["x", "y"], [1, 2]])
    far = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    rewrite_sheet(path, lambda data: data.replace(b"A1:B2", b"A1:XFD1048576").replace(b"</sheetData>", far))
    assert rows_of(read_table(path)) == [["x", "y"], [1, 2]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 9, "not a text file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10\0\0\0\x10\x08\x06\0\0\0", "not a text file"),
        (b"PK\x03\x04" + b"\x14" * 90, "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(90), "cut short"),
    ],
    ids=["empty", "binary", "picture", "xlsx", "xls"],
)
def test_a_faulty_file_is_refused_by_name(path, data, cause):
    path.write_bytes(data)
    with pytest.raises(UserError, match=f"data.any.*{cause}"):
        read_table(path)


def test_a_path_that_is_no_file(path, tmp_path):
    with pytest.raises(UserError, match="no such file"):
        read_table(path)
    with pytest.raises(UserError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(("limit", "count"), [("MAX_ROWS", 20_000), ("MAX_CELLS", 40_000)])
def test_reading_stops_at_a_limit(path, monkeypatch, limit, count):
    monkeypatch.setattr(assembly, limit, count)
    path.write_text("x,y\n" + "1,2\n" * 20_000)
    assert read_table(path).table.row_count == 20_000
    path.write_text("x,y\n" + "1,2\n" * 200_000)
    shares = []
    with pytest.raises(UserError, match=f"more than {count:,}"):
        read_table(path, progress=shares.append)
    assert max(shares) < 0.2


def test_progress_and_cancelling(path):
    path.write_text("x,y\n" + "1,2\n" * 50_000)
    shares = []
    read_table(path, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < 0.5 < shares[-1] == 1

    class Cancelled(Exception):
        pass

    def checkpoint():
        if len(shares) > 1:
            raise Cancelled

    shares.clear()
    with pytest.raises(Cancelled):
        read_table(path, checkpoint=checkpoint, progress=shares.append)
    assert shares[-1] < 0.5


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("utf-8", text) for text in ("é", "été", "±a", "℃", "㎡", "○")),
        *(("cp949", text) for text in ("℃", "㎡", "μΩ", "○", "합격")),
    ],
)
@pytest.mark.parametrize("count", [2, 200])
def test_signs_in_every_row_do_not_hide_the_encoding(path, encoding, text, count):
    path.write_bytes((f"{text},x,y\n" + f"{text},1,2\n" * count).encode(encoding))
    assert read_table(path).options.encoding == encoding


def save_xls(path, cells, is_small):
    """One sheet of (row, column, number), in the file's large sectors or in its small ones."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def entry(name, kind, child, first, length):
        name = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiI4x", name, len(name), kind, 1, -1, -1, child, first, length)

    def links(*numbers):
        return struct.pack(f"<{len(numbers)}i", *numbers).ljust(512, b"\xff")

    book, sheet = (record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (5, 16))
    book += record(0x85, struct.pack("<I2xBB1s", 37, 1, 0, b"A")) + record(0xA)
    sheet += b"".join(record(0x203, struct.pack("<HH2xd", *cell)) for cell in cells) + record(0xA)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10xIi4xIiIiI", 62, 3, 0xFFFE, 9, 6, 1, 1, 4096, 2, 1, -2, 0
    )
    directory = entry("Root Entry", 5, 1, 3, 4096)
    directory += entry("Workbook", 2, -1, *((0, 512) if is_small else (3, 4096)))
    sectors = [links(-3, -2, -2, *range(4, 11), -2), directory.ljust(512, b"\0"), links(*range(1, 8), -2)]
    path.write_bytes(header + links(0)[:436] + b"".join(sectors) + (book + sheet).ljust(4096, b"\0"))


@pytest.mark.parametrize("is_small", [False, True])
def test_an_xls_cell_far_from_the_table_is_refused_before_room_is_made_for_it(path, is_small):
    cells = [(0, 0, 1.5), (0, 1, 2), (1, 0, 3), (1, 1, 5)]
    save_xls(path, cells, is_small)
    assert rows_of(read_table(path))[1:] == [[1.5, 2], [3, 5]]
    for stray, cause in [((9, 9_000, 1), "damaged"), ((65_535, 255, 1), "65,536 rows and 256 columns")]:
        save_xls(path, [*cells, stray], is_small)
        with pytest.raises(UserError, match=cause):
            read_table(path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_too_many_cells_are_refused_before_they_are_read(tmp_path, monkeypatch, end):
    monkeypatch.setattr(opening, "MAX_CELLS", 300)
    monkeypatch.setattr(assembly, "MAX_CELLS", 300)
    lines = ["a,b,c", *(f"{n},2,3" for n in range(100)), *[",,"] * 50]
    (tmp_path / "a.csv").write_bytes(end.join(lines).encode())
    assert read_table(tmp_path / "a.csv").table.row_count == 100
    monkeypatch.delattr(opening, "assemble")
    (tmp_path / "a.csv").write_bytes(end.join([*lines, "1,2,3"]).encode())
    with pytest.raises(UserError, match="more than 300 cells"):
        read_table(tmp_path / "a.csv")
