"""Where a table ends, what stands beside it, and choosing its cells."""

from datetime import datetime, time

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from costfit_gui.core.models.selection import select_rows
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.tables import ReadOptions, read_table, read_text
from costfit_gui.files.tables.addresses import Rectangle
from costfit_gui.files.tables.options import UnreadableTable
from costfit_gui.words.language import UserError
from tests.files.tables.test_layout import contents, said

LINEST = "8.02,0.97\n0.031,0.057\n0.9998,0.093\n66930.2,10\n575.1,0.086\n"
FOOTERS = [
    "\n" + LINEST,
    "\n\n\nFit of run 1\n" + LINEST,
    "Fit\n" + LINEST,
    "\n\nCALIBRATION:\nStandard,Expected,Found\nIndium,156.6,158.1\nTin,231.9,233\n",
    "freq,phase\n100000,3\n10000,4\n1000,9\n",
    "\nslope,8.02\nintercept,0.97\n",
    "\n\n0.5,7\n1,6\n1.5,5\n",
    "\n600LP,\n600LP\n",
]


def lines(first, last):
    return "".join(f"{n / 4},{2 * n + n % 3 / 8}\n" for n in range(first, last + 1))


def assert_is_the_table(reading, count):
    n = np.arange(1, count + 1)
    assert [column.name for column in reading.table.columns] == ["t", "d"]
    np.testing.assert_array_equal([each.values for each in reading.table.columns], [n / 4, 2 * n + n % 3 / 8])


@pytest.mark.parametrize("separator", ",\t ")
@pytest.mark.parametrize("count", [12, 999, 20_000])
@pytest.mark.parametrize("footer", FOOTERS)
def test_what_stands_under_the_table_is_not_data(footer, count, separator):
    reading = read_text(f"t,d\n{lines(1, count)}{footer}".replace(",", separator))
    assert_is_the_table(reading, count)
    assert "skipped" in said(reading)


@pytest.mark.parametrize("count", [12, 20_000])
def test_results_straight_under_the_table_are_asked_about(count):
    text = f"t,d\n{lines(1, count)}{LINEST}"
    assert_is_the_table(read_text(text, read_text(text).notes[0].alternative), count)


@pytest.mark.parametrize("seam", ["\n", "\n\n\n", "t,d\n", "\n\nRun 2\nGain,4\nt,d\n", "# paused\n"])
@pytest.mark.parametrize(("before", "count"), [(5, 12), (10, 12), (15_000, 20_000)])
def test_the_table_goes_on_over_a_seam(seam, before, count):
    reading = read_text(f"t,d\n{lines(1, before)}{seam}{lines(before + 1, count)}")
    assert_is_the_table(reading, count)
    assert not any(note.alternative for note in reading.notes)


def test_a_table_far_under_a_long_one_is_offered_and_shown():
    text = f"t,d\n{lines(1, 20_000)}\nfreq,phase\n100,3\n10,4\n"
    reading = read_text(text)
    assert reading.summary == "20,000 rows, header on line 1, cells A1:B20001, one of 2 tables"
    assert contents(read_text(text, reading.notes[0].alternative)) == {"freq": [100, 10], "phase": [3, 4]}
    assert reading.sheet.rows[-1] == (20_005, ["10", "4"])


def test_a_header_row_does_not_carry_into_the_next_curve():
    text = f"t,d\n{lines(1, 4)}SWEEP\nfreq,phase\n" + "100,3\n" * 20
    assert_is_the_table(read_text(text, ReadOptions(header_row=1)), 4)


def test_a_header_row_with_more_rows_further_down_and_notes_beside():
    text = f"t,d,,a note\n{lines(1, 4)}\n\n{lines(5, 7)}"
    assert_is_the_table(read_text("1,2\n" * 20 + text, ReadOptions(header_row=21)), 7)


def test_settings_straight_under_an_indented_table_are_not_data():
    text = (
        "".join(f",{line}\n" for line in ["t,d", *lines(1, 9).split()]) + "EOC,QUANT,-0.29\nMODEL,IQUANT,5\n"
    )
    assert_is_the_table(read_text(text), 9)


SIDE_BY_SIDE = "cart:,,t,d,,a,b\n210 g,,0.25,2.125,,7,1\n60,,0.5,4.25,,8,2\n,,0.75,6,,,\n,,1,8.125,,,\n"


@pytest.mark.parametrize("separator", ",\t")
def test_notes_and_tables_beside_it_are_other_blocks(separator):
    reading = read_text(SIDE_BY_SIDE.replace(",", separator))
    assert_is_the_table(reading, 4)
    assert list(map(str, [reading.cells, *reading.other_tables])) == ["C1:D5", "F1:G3"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("F1:G3", {"a": [7, 8], "b": [1, 2]}),
        ("$g$3:$f$1", {"a": [7, 8], "b": [1, 2]}),
        ("F1:G", {"a": [7, 8], "b": [1, 2]}),
        ("C3:D4", {"column 1": [0.5, 0.75], "column 2": [4.25, 6]}),
        ("D1:D3", {"d": [2.125, 4.25]}),
    ],
)
def test_the_cells_can_be_chosen(cells, expected):
    assert contents(read_text(SIDE_BY_SIDE, ReadOptions(cells=cells))) == expected


def test_chosen_cells_are_read_to_their_last_line():
    reading = read_text(f"t,d\n{lines(1, 12)}\n\n{LINEST}", ReadOptions(cells="A1:B19"))
    assert (reading.table.row_count, str(reading.excerpt)) == (16, "A1:B19")


def test_cells_that_hold_nothing_are_refused_with_the_sheet_in_hand():
    with pytest.raises(UnreadableTable, match="nothing in those cells") as refusal:
        read_text(SIDE_BY_SIDE, ReadOptions(cells="X1:Y9"))
    assert len(refusal.value.sheet.rows) == 5
    with pytest.raises(UserError, match="like B3:D20"):
        ReadOptions(cells="3-20")
    assert Rectangle.of("Z2:AB7").columns == range(25, 28) and str(Rectangle.of("ZZ1:AAA")) == "ZZ1:AAA"


@pytest.mark.parametrize(
    "text",
    [
        "gap (mm),5,,,\nf (Hz),5.1,5.6,6.3,7\nU (V),0.31,0.52,0.8,1.1\n",
        "quantity,first,second,third,fourth\nf (Hz),5.1,5.6,6.3,7\nU (V),0.31,0.52,0.8,1.1\n",
    ],
)
def test_labelled_variables_in_rows_are_turned(text):
    reading = read_text(text)
    found = contents(reading)
    assert (found["f (Hz)"], found["U (V)"]) == ([5.1, 5.6, 6.3, 7], [0.31, 0.52, 0.8, 1.1])
    assert "f (Hz)" not in contents(read_text(text, reading.notes[0].alternative))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("steel,a,b,c\nC45 (hard),1,2,3\nC45 (soft),4,5,7\n", ["steel", "a", "b", "c"]),
        ("force\tgap\nc\tc\n\tclass\n1\t2\n3\t5\n", ["force", "gap"]),
        ("/* scan 12\n# wavelength = 0.41\n# */\n1 2 3\n4 5 7\n", ["column 1", "column 2", "column 3"]),
        ("# one two\n#depth in mm, echo time\n#\n1 2\n3 5\n", ["depth in mm", "echo time"]),
        (",0.4,0.5,0.6,0.7\n1,9,3,5,2\n2,8,4,6,1\n", ["column 1", "0.4", "0.5", "0.6", "0.7"]),
        ("f=1kHz,U,I\n1,2,3\n4,5,7\n", ["f=1kHz", "U", "I"]),
        ("a,b\nEND\nMORE\nBLOCK\n1.5 , 2\n3.5 , 5\n", ["column 1", "column 2"]),
    ],
)
def test_the_names_of_a_block(text, names):
    reading = read_text(text)
    assert (list(contents(reading)), reading.table.row_count) == (names, 2)


def column_of(cells, name="when", **options):
    reading = read_text(f"{name},y\n" + "".join(f'"{cell}",1\n' for cell in cells), ReadOptions(**options))
    return reading.table.columns[0], reading


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["8/30", "8/31", "9/2"], [1, 2]),
        (["28-Feb", "1-Mar", "28-Mar"], [1, 27]),
        (["28-Feb", "29-Feb", "1-Mar"], [1, 1]),
        (["30/12", "31/12", "2/1"], [1, 2]),
        (["Jan 2", "Dec 31", "Dec 30"], [-2, -1]),
        (["3월 31일", "4월 1일"], [1]),
        (["2024/11/07 9:00:00 AM GMT+9", "2024/11/07 9:00:00 PM GMT+9"], [0.5]),
        (["2024/11/07 9:00:00 오전 GMT+9", "2024/11/07 9:00:00 오후 GMT+9"], [0.5]),
    ],
)
def test_dates_without_a_year_and_quoted_stamps(cells, days):
    column, _reading = column_of(cells)
    assert column.is_date and np.diff(column.values).tolist() == days


@pytest.mark.parametrize("cells", [["1/2", "3/8", "5/16"], ["7/10", "9/10"], ["1:2:4", "1:3:6", "1:1:2"]])
def test_fractions_and_ratios_are_not_times(cells):
    assert column_of(cells, "size")[0].words == tuple(cells)


def test_a_clock_without_leading_zeros():
    column, reading = column_of(["9:5:4", "9:15:4", "9:15:10"])
    assert column.is_time and column.values.tolist() == [32704, 33304, 33310]
    assert "9:5:4 is 32704" in said(reading)


def test_hours_or_minutes_is_said_and_the_other_is_offered():
    column, reading = column_of(["0:00", "0:30", "1:00"])
    assert column.values.tolist() == [0, 1800, 3600] and "0:30 was read as hours" in reading.notes[0].text
    column, reading = column_of(["0:00", "0:30", "1:00"], clock=reading.notes[0].alternative.clock)
    assert column.is_time and column.values.tolist() == [0, 30, 60]
    assert not any(note.alternative for note in reading.notes)


def test_hours_past_a_day_in_the_1904_date_system(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    for row in [("t", "y"), (time(6), 1), (datetime(1904, 1, 2), 2), (datetime(1904, 1, 2, 6), 3)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    column = read_table(tmp_path / "a.xlsx").table.columns[0]
    assert column.is_time and (column.values / 3600).tolist() == [6, 24, 30]


def test_times_that_were_not_understood_are_no_categories():
    _column, reading = column_of(["at 10:15 sharp", "at 10:20 sharp", "at 10:45 sharp"])
    with pytest.raises(Refusal, match="no_numbers"):
        select_rows(reading.table, ModelSpec((0,), 1))


def test_a_label_at_the_head_of_its_group_belongs_to_the_rows_below():
    text = "city,ward,n\nA,north,9\n,,8\n,east,3\n,,2\nB,north,7\n,,6\n,west,1\n,,5\n"
    reading = read_text(text)
    assert contents(reading)["city"] == [*"AAAABBBB"]
    assert contents(reading)["ward"] == ["north", "north", "east", "east", "north", "north", "west", "west"]
    assert contents(read_text(text, reading.notes[0].alternative))["city"][:2] == ["A", None]
    with pytest.raises(Refusal, match="filled_target"):
        select_rows(reading.table, ModelSpec((2,), 0, "logistic"))


def test_labels_that_come_again_are_not_filled_in():
    assert contents(read_text("result,n\npass,1\n,2\nfail,3\n,4\npass,5\n,6\n"))["result"][1] is None


def test_one_odd_value_among_the_last_rows_does_not_part_them_from_the_table():
    flows = [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50, 56, 70]
    acids = [89, 88, 90, 87, 87, 87, 93, 93, 87, 80, 89, 88, 82, 93, 89, 86, 72, 79, 80, 82, 91]
    text = "flow,acid\n" + "".join(f"{flow},{acid}\n" for flow, acid in zip(flows, acids, strict=True))
    assert not read_text(text).notes
