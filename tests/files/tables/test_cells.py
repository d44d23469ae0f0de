"""Numbers, dates and words, decided from the whole column."""

from datetime import datetime, timedelta

import pytest

from costfit_gui.files.tables import ReadOptions, parse_cell, read_block, read_table, read_text
from costfit_gui.words.language import UserError


def read(cells, separator="\t", **options):
    rows = "".join(f'{row}{separator}"{cell}"\n' for row, cell in enumerate(cells))
    return read_text(f"n{separator}v\n{rows}", ReadOptions(**options))


def cells_of(reading, column=1):
    return [reading.table.columns[column].cell(row) for row in range(reading.table.row_count)]


def day(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)) / timedelta(days=1)


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["1e3", "-.5E-1", "+2.", "1.0D+02"], [1000, -0.05, 2, 100], ""),
        (["1,395", "2,5"], [1.395, 2.5], ""),
        (["1,395", "0,125"], [1.395, 0.125], ""),
        (["1,395", "-0,125"], [1.395, -0.125], ""),
        (["1,395", "1234,567"], [1.395, 1234.567], ""),
        (["1,395", "1,234,567"], [1395, 1234567], ""),
        (["1,395", "10,000.5"], [1395, 10000.5], ""),
        (["1.395", "1.000.000"], [1395, 1e6], ""),
        (["1.395", "1.234,5"], [1395, 1234.5], ""),
        (["1,395E+03", "2"], [1395, 2], ""),
        (["1 234,5", "1\u00a0000", "2\u202f000\u202f000"], [1234.5, 1000, 2e6], ""),
        (["1'234.5", "1’000"], [1234.5, 1000], ""),
        (["12,34,567", "1,000"], [1234567, 1000], ""),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25], ""),
        (["−3", "–4", "１２．５", "(7)", "8-"], [-3, -4, 12.5, -7, -8], ""),
        (["$1,200.50", "-$5", "$-6", "($7)", "$ (8)", "9"], [1200.5, -5, -6, -7, -8, 9], "$"),
        (["1.200,50 €", "-3,00 €"], [1200.5, -3], "€"),
        (["₩1,000", "₩2,500,000"], [1000, 2500000], "₩"),
        (["1,000원", "1,500,000원"], [1000, 1500000], "원"),
        (["12%", "7.5 %", "3%", "0.3", "0"], [12, 7.5, 3, "0.3", 0], "%"),
        (["12 kg", "7kg", "3"], [12, 7, 3], "kg"),
        (["84 m²", "59m2"], [84, 59], "m²"),
        (["5k", "6k", "4000"], [5, 6, "4000"], "k"),
        (["5k", "3000", "4000"], ["5k", 3000, 4000], ""),
        (["1 kg", "500 g", "2 kg"], ["1 kg", "500 g", "2 kg"], ""),
        (
            ["1", "nan", "inf", "1e999", "#DIV/0!", " ? ", "", "2"],
            [1, "nan", "inf", "1e999", "#DIV/0!", "?", None, 2],
            "",
        ),
        (
            ["1", "2", "10²", "1_0", "1,2,3", "<5", "3-4", "12:30"],
            [1, 2, "10²", "1_0", "1,2,3", "<5", "3-4", "12:30"],
            "",
        ),
    ],
)
def test_numbers(cells, expected, unit):
    reading = read(cells)
    assert cells_of(reading) == expected
    assert reading.table.columns[1].unit == unit
    assert not any(note.alternative for note in reading.notes)


@pytest.mark.parametrize(
    ("cells", "separator", "taken", "other"),
    [
        (["1,395", "852"], ",", [1395, 852], [1.395, 852]),
        (["1,395", "2,100"], "\t", [1395, 2100], [1.395, 2.1]),
        (["1,395", "2,100"], ";", [1.395, 2.1], [1395, 2100]),
        (["1.395", "852"], ";", [1395, 852], [1.395, 852]),
        (["1.395", "2.100"], "\t", [1.395, 2.1], [1395, 2100]),
    ],
)
def test_an_ambiguous_column_offers_the_other_reading(cells, separator, taken, other):
    reading = read(cells, separator)
    (note,) = reading.notes
    assert cells_of(reading) == taken
    assert note.column == 1
    assert cells[0] in note.text
    assert cells_of(read(cells, separator, decimal=note.alternative.decimal)) == other


def test_another_column_settles_the_mark():
    reading = read_text("a\tb\n2,5\t1,395\n3,5\t2,100\n")
    assert cells_of(reading) == [1.395, 2.1]
    assert not reading.notes


def test_the_other_reading_leaves_settled_columns_alone():
    text = 'a,b\n"27,3",25.461\n"24,82",30.814\n'
    first = read_text(text)
    second = read_text(text, first.notes[0].alternative)
    assert (cells_of(first), cells_of(second)) == ([25461, 30814], [25.461, 30.814])
    assert cells_of(first, 0) == cells_of(second, 0) == [27.3, 24.82]


@pytest.mark.parametrize(
    ("cell", "last", "expected"), [("1,395", "2,5", 1.395), ("1.395", "1.000.000", 1395)]
)
def test_the_last_of_many_rows_settles_the_column(cell, last, expected):
    values = read_text("n\tv\n" + f"1\t{cell}\n" * 20_000 + f"1\t{last}\n").table.columns[1].values
    assert set(values[:-1]) == {expected}


def test_odd_lines_deep_in_a_long_file():
    clean = "1.5,2\n" * 12_000
    reading = read_text(f'x,y\n{clean}nan,"a\nb"\n{clean}\n# pause\n{clean}1,2,3\n{clean}')
    x, y = reading.table.columns
    assert (reading.table.row_count, x.cell(12_000), y.cell(12_000)) == (48_001, "nan", "a\nb")
    assert [note.text.split()[1] for note in reading.notes] == ["24005", "36006"]


def test_a_declared_missing_code_is_no_number():
    reading = read_text("# Missing: -999\nx,y\n1,-999.0\n2,-99\n3,NA\n4,5\n")
    assert cells_of(reading) == ["-999", -99, "NA", 5]
    assert "marks a missing value" in reading.notes[-1].text


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *[
            (cell, (2024, 1, 31))
            for cell in (
                *("2024-01-31", "2024/1/31", "2024.01.31", "2024. 1. 31.", "2024년 1월 31일 수요일"),
                *("31 Jan 2024", "31-Jan-24", "January 31, 2024", "Wed, 31 Jan 2024", "31. Januar 2024"),
                *("31/01/2024", "1/31/2024", "31.01.2024", "1/31/24", "2024-01-31(수)"),
            )
        ],
        ("2024-03", (2024, 3, 1)),
        ("Mar 2024", (2024, 3, 1)),
        ("2024-01-31T18:30:15.5Z", (2024, 1, 31, 18, 30, 15, 500_000)),
        ("2024-01-31 18:30+09:00", (2024, 1, 31, 9, 30)),
        ("1/31/2024 12:30 AM", (2024, 1, 31, 0, 30)),
        ("2024-01-31 오후 6:30:00", (2024, 1, 31, 18, 30)),
    ],
)
def test_dates(cell, moment):
    reading = read([cell, "", "NA"])
    assert reading.table.columns[1].is_date
    assert cells_of(reading) == [pytest.approx(day(*moment), abs=1e-9), None, "NA"]


def test_one_date_settles_the_order_for_its_column():
    assert cells_of(read(["01/02/2024", "13/02/2024"], date_order="mdy")) == [
        day(2024, 2, 1),
        day(2024, 2, 13),
    ]
    assert cells_of(read(["01/02/2024", "02/13/2024"])) == [day(2024, 1, 2), day(2024, 2, 13)]


@pytest.mark.parametrize(
    ("cells", "offers"),
    [
        (["01/02/2024", "03/02/2024"], {"dmy": (2024, 2, 1), "mdy": (2024, 1, 2)}),
        (["24.01.30", "24.02.15"], {"dmy": (2030, 1, 24), "ymd": (2024, 1, 30)}),
    ],
)
def test_unclear_dates_stay_words_until_the_order_is_given(cells, offers):
    reading = read(cells)
    assert cells_of(reading) == cells
    assert reading.table.columns[1].unclear_dates
    orders = [note.alternative.date_order for note in reading.notes]
    assert {order: cells_of(read(cells, date_order=order))[0] for order in orders} == {
        order: day(*moment) for order, moment in offers.items()
    }


def test_eight_digits_are_a_date_only_under_a_date_name():
    reading = read_text("일자,price,date\n20240131,20240131,20240131\n20240201,20240201,20240231\n")
    assert cells_of(reading, 0) == [day(2024, 1, 31), day(2024, 2, 1)]
    assert [column.is_date for column in reading.table.columns] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 1,5 ", 1.5),
        ("1,500", 1500),
        ("1.500", 1.5),
        ("−2e3", -2000),
        ("$5", 5),
        ("5 g", "5 g"),
        ("inf", "inf"),
        (" ", None),
    ],
)
def test_a_typed_cell(text, expected):
    assert parse_cell(text) == expected


def test_a_typed_date():
    assert parse_cell("31/1/2024", is_date=True) == parse_cell("2024-01-31", is_date=True) == day(2024, 1, 31)
    assert parse_cell("1/2/2024", is_date=True) == "1/2/2024"
    assert parse_cell("5", is_date=True) == "5"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("x\ty\r\n1,395\t\r\n2,5\tyes\r\n", [["x", "y"], [1.395, None], [2.5, "yes"]]),
        ("1,5\n\n2,25\n", [[1.5], [None], [2.25]]),
        ("1.5,2\n3,4.5\n", [[1.5, 2], [3, 4.5]]),
        ("1 2\n3 4\n", [[1, 2], [3, 4]]),
        ("2024-01-31\t1\n", [["2024-01-31", 1]]),
        ("New York\nSan Jose\n", [["New York"], ["San Jose"]]),
        ("1\t2\n3\n", [[1, 2], [3, None]]),
    ],
)
def test_a_pasted_block(text, expected):
    assert read_block(text) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"separator": ";;"},
        {"separator": '"'},
        {"decimal": ";"},
        {"header_row": -1},
        {"encoding": "zlib"},
        {"date_order": "dym"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UserError):
        ReadOptions(**options)


def test_thousands_in_a_file_from_korean_excel_raise_no_doubt(tmp_path):
    rows = "".join(f'{month}월,{month},"1,4{month}5"\n' for month in range(1, 9))
    (path := tmp_path / "전기.csv").write_text("이름,순서,전기 사용량\n" + rows, encoding="cp949")
    reading = read_table(path)
    assert reading.table.columns[2].values[0] == 1415 and not any(each.alternative for each in reading.notes)


def test_a_date_without_a_year_among_full_dates_is_not_given_another_year():
    reading = read(["12/30/2023", "12/31", "1/1/2024", "1/2/2024"])
    assert cells_of(reading) == [day(2023, 12, 30), "12/31", day(2024, 1, 1), day(2024, 1, 2)]
    assert "Some dates in “v” have no year" in reading.notes[0].text


def test_a_time_may_have_a_full_width_colon():
    assert cells_of(read(["12：30", "12：45", "13：00"])) == [45_000, 45_900, 46_800]
