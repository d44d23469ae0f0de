"""Whatever is written reads back equal, and whatever is given is read or refused."""

import csv
import io

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from costfit_gui.files.tables import ReadOptions, parse_cell, read_block, read_table, read_text
from costfit_gui.words.language import UserError

EXAMPLES = 200
NAMES = ["size", "price", "면적", "Größe", "exam 1", "mass, dry", 'the "best"', "a;b", "y"]
STYLES = {
    "plain": lambda cents: f"{cents / 100:.2f}",
    "exponent": lambda cents: f"{cents / 100:.12e}",
    "comma": lambda cents: f"{cents / 100:.2f}".replace(".", ","),
    "English": lambda cents: f"{cents / 100:,.2f}",
    "German": lambda cents: f"{cents / 100:,.2f}".translate(str.maketrans(".,", ",.")),
    "French": lambda cents: f"{cents / 100:,.2f}".translate(str.maketrans(".,-", ",\u202f−")),
    "Swiss": lambda cents: f"{cents / 100:,.2f}".replace(",", "'"),
    "accounts": lambda cents: f"(${-cents / 100:,.2f})" if cents < 0 else f"${cents / 100:,.2f}",
}


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True))
    cents = st.integers(-(10**10), 10**10)
    rows = draw(st.lists(st.lists(cents, min_size=len(names), max_size=len(names)), min_size=1, max_size=8))
    # A last row that is the sum of the others is rightly taken for totals.
    rows[-1][0] = sum(row[0] for row in rows[:-1]) + 1_000
    return names, rows


@settings(max_examples=EXAMPLES)
@given(
    table=tables(),
    style=st.sampled_from(sorted(STYLES)),
    separator=st.sampled_from(",;\t| "),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    top=st.sampled_from([[], [["Results"]], [["# a remark"], []], [["Operator", "Kim"], ["Rate", "4"], []]]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_reads_back_equal(tmp_path, table, style, separator, line_end, quoting, top, encoding):
    names, rows = table
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([*top, names, *([STYLES[style](cents) for cents in row] for row in rows)])
    path = tmp_path / "table.csv"
    path.write_bytes(text.getvalue().encode(encoding))

    columns = read_table(path).table.columns
    assert [column.name for column in columns] == names
    np.testing.assert_array_equal(np.transpose([column.values for column in columns]), np.array(rows) / 100)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=9))
def test_every_float_reads_back_exactly(values):
    text = "x,y\n" + "".join(f"{value!r},1\n" for value in values)
    assert read_text(text).table.columns[0].values.tolist() == values
    assert [parse_cell(repr(value)) for value in values] == values


def check_read_or_refused(read):
    try:
        table = read().table
    except UserError as error:
        assert len(str(error).splitlines()) == 1
        return
    assert table.row_count > 0
    assert len({column.name.casefold() for column in table.columns}) == len(table.columns)
    for column in table.columns:
        assert column.name == column.name.strip() != ""
        assert len(column.values) == table.row_count
        assert not np.isinf(column.values).any()
        cells = [column.cell(row) for row in range(table.row_count)]
        assert sorted({cell for cell in cells if isinstance(cell, str)}) == sorted(column.words)
        assert np.isnan(column.values).tolist() == [not isinstance(cell, float) for cell in cells]


@settings(max_examples=EXAMPLES)
@given(
    st.sampled_from([b"", b"x,y\n1,2\n", b"\xff\xfe", b"\xef\xbb\xbf", b"PK\x03\x04"]), st.binary(max_size=80)
)
def test_arbitrary_bytes_give_a_table_or_a_refusal(tmp_path, start, data):
    path = tmp_path / "anything"
    path.write_bytes(start + data)
    check_read_or_refused(lambda: read_table(path))


PIECES = [
    *',,,;;\t\t  \n\n\n\n\r"#|.-()$%e²٣１\0\ud800',
    *("0", "1", "12", "999", "1e308", "2020", "1/2/2024", "2024-01-31", "31/31/31", "20240131"),
    *(
        "x",
        "kg",
        "NA",
        "Total",
        "mean",
        "date",
        "sep=",
        "# Missing: -999\n",
        "-999",
        "---",
        "1,2\n",
        "a,3,4\n",
    ),
]


@settings(max_examples=EXAMPLES * 2)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.builds(
        ReadOptions,
        separator=st.none() | st.sampled_from(", 1."),
        decimal=st.none() | st.sampled_from(".,"),
        header_row=st.none() | st.integers(0, 3),
    ),
)
def test_text_that_is_nearly_a_table_gives_one_or_a_refusal(text, options):
    check_read_or_refused(lambda: read_text(text, options))
    try:
        block = read_block(text)
    except UserError as error:
        assert "quote" in str(error)
    else:
        assert len({len(row) for row in block}) <= 1


@given(st.data())
def test_a_damaged_workbook_gives_a_table_or_a_refusal(tmp_path, data):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1, 2], [3, 5]):
        book.active.append(row)
    path = tmp_path / "book.xlsx"
    book.save(path)
    damaged = bytearray(path.read_bytes())
    damaged[data.draw(st.integers(0, 4_000))] = data.draw(st.integers(0, 255))
    path.write_bytes(damaged)
    check_read_or_refused(lambda: read_table(path))
