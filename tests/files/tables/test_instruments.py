import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from costfit_gui.files.tables import ReadOptions, read_block, read_table, read_text
from costfit_gui.words.language import UserError

X, Y = [1.5, 2.5, 4.0], [3.2, 4.9, 7.3]
MARCH_5 = 19787


def cells(reading):
    return {
        each.label: [each.cell(row) for row in range(reading.table.row_count)]
        for each in reading.table.columns
    }


def rows(pattern):
    return "\n".join(pattern.format(x=x, y=y, n=n) for n, (x, y) in enumerate(zip(X, Y, strict=True)))


def notes(reading):
    return " ".join(note.text for note in reading.notes)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Detector: AB1\nGain = 4\n" + rows("{x}\t{y}"), ["column 1", "column 2"]),
        ("% measured with a ruler\n% by someone\n" + rows("{x} {y}"), ["column 1", "column 2"]),
        ("XUNITS\tnm\nNPOINTS\t3\nXYDATA\n" + rows("{x}\t{y}"), ["column 1", "column 2"]),
        ("##TITLE=first scan\n" + rows("{x} {y}"), ["column 1", "column 2"]),
        ("14:00:00 -> a,b\n" + rows("14:00:0{n} -> {x},{y}"), ["time (s)", "a", "b"]),
        (rows('"a:{x}","b:{y}"\n,'), ["a", "b"]),
        ("mix,a,b\n" + rows("1:{n}0,{x},{y}").replace("1:00", "1:2"), ["mix", "a", "b"]),
        ("Operator:,Kim\n" + rows("{x},{y}"), ["column 1", "column 2"]),
        ("Scans: 3\n>>>>>Begin Data<<<<<\n" + rows("{x} {y}"), ["column 1", "column 2"]),
        ("Operator,Kim\nx,y\n" + rows("{x},{y}"), ["x", "y"]),
        ("Time\tForce\nt\tF\ns\tN\n\n" + rows("{x}\t{y}"), ["Time (s)", "Force (N)"]),
        ("Strain,Stress\nε,σ\n" + rows("{x},{y}"), ["Strain", "Stress"]),
        ("a,b\nfloat,float\nmm,kN\n" + rows("{x},{y}"), ["a (mm)", "b (kN)"]),
        (
            "   No    Ts   Mass\n        [K]   [mg]\n" + rows("    {n}   {x}    {y}"),
            ["No", "Ts (K)", "Mass (mg)"],
        ),
        ("No Ts Mass\n[K] [mg]\n" + rows("{n} {x} {y}"), ["No", "Ts", "Mass"]),
        (rows("load:{x},stretch:{y}"), ["load", "stretch"]),
        ("Ready!\n" + rows("Wet bulb: {x} *C\tHumidity = {y} %"), ["Wet bulb (°C)", "Humidity (%)"]),
        (rows("14:00:0{n}.000 -> a:{x} b:{y}"), ["time (s)", "a", "b"]),
        (rows("14:00:0{n}.000 -> {x},{y}"), ["column 1 (s)", "column 2", "column 3"]),
        (rows("14:00:0{n} -> {x}\t{y}"), ["column 1 (s)", "column 2", "column 3"]),
        (rows("2024-03-05 14:00:0{n} {x};{y}"), ["column 1", "column 2", "column 3"]),
        (rows("2024-03-05 14:00:0{n} {x} {y}"), ["column 1", "column 2", "column 3"]),
        ("date time a b\n" + rows("2024-03-05 14:00:0{n} {x} {y}"), ["date", "time (s)", "a", "b"]),
        ("item,2018,2019,2020\na,1.5,2.5,4\nb,3.2,4.9,7.3", ["year", "a", "b"]),
        ("land;code;2018년;2019년;2020년\na;A;1,5;2,5;4\nb;B;3,2;4,9;7,3", ["year", "a", "b"]),
    ],
)
def test_the_table_is_found_and_keeps_its_names(text, labels):
    for spelling in (text, text.replace("\n", "\r\n") + "\r\n\r\n"):
        found = cells(read_text(spelling))
        assert (list(found), list(found.values())[-2:]) == (labels, [X, Y])


@pytest.mark.parametrize("with_x", [False, True])
def test_a_long_table_is_not_taken_for_its_settings(with_x):
    top = "Channels\t2\t\nSamples\t6\t6\nX_Dimension\tTime\tTime\nX0\t0\t0\n"
    top += "Delta_X\t1\t1\n***End_of_Header***\n"
    body = "".join(f"{number if with_x else ''}\t{number}.5\t2\n" for number in range(3000))
    table = read_text(f"{top}X_Value\tdrive\tforce\tComment\n{body}").table
    assert (table.row_count, [each.name for each in table.columns][1:3]) == (3000, ["drive", "force"])


@pytest.mark.parametrize(
    ("name", "written", "seconds"),
    [
        ("t", ["14:00:00", "14:00:01.5", "36:00:00"], [50400, 50401.5, 129600]),
        ("t", ["11:30 AM", "12:30 PM", "오후 1:30"], [41400, 45000, 48600]),
        ("t", ["23:50", "00:10", "00:30"], [85800, 87000, 88200]),
        ("t (mm:ss)", ["00:30", "01:30", "12:00"], [30, 90, 720]),
        ("t", ["59:30", "1:00:30", "0 days 02:00:00"], [3570, 3630, 7200]),
    ],
)
def test_times_count_in_seconds(name, written, seconds):
    reading = read_text("\n".join([f"{name},y", *(f"{each},1" for each in written)]))
    assert reading.table.columns[0].values.tolist() == seconds and "seconds" in notes(reading)


@pytest.mark.parametrize(
    "stamp",
    [
        "20240305_060000",
        "20240305T060000Z",
        "20240305060000",
        "2024-03-05_06-00-00",
        "2024-03-05T06:00:00.000Z",
        "2024/03/05 오후 3:00:00 GMT+9",
        "2024. 3. 5 오전 6:00:00",
        "2024-03-05 15:00 KST",
        "05. Mar 2024 06:00",
    ],
)
def test_a_loggers_stamp_is_a_date(stamp):
    column = read_text(f"stamp\ty\n{stamp}\t1\n{stamp}\t2").table.columns[0]
    assert column.is_date and column.values.tolist() == [MARCH_5 + 0.25] * 2


@pytest.mark.parametrize(
    ("pattern", "unit"), [("{x},{y} ± 0.2", ""), ("{x} {y} +/- 0.2", ""), ("{x};{y}±0.2 mm", " (mm)")]
)
def test_a_number_after_plus_minus_gets_its_own_column(pattern, unit):
    found = cells(read_text(f"a{pattern[3]}b\n{rows(pattern)}"))
    assert found == {"a": X, f"b{unit}": Y, f"b uncertainty{unit}": [0.2] * 3}


def test_any_table_can_be_turned_and_years_can_be_left():
    assert cells(read_text("a,1.5,2.5,4\nb,3.2,4.9,7.3", ReadOptions(turn=True))) == {"a": X, "b": Y}
    text = "item,2018,2019,2020\na,1.5,2.5,4"
    assert list(cells(read_text(text, read_text(text).notes[0].alternative))) == [
        "item",
        "2018",
        "2019",
        "2020",
    ]


def test_a_header_of_three_levels_keeps_them_all():
    top = "인구,인구,인구,65세이상\n내국인,내국인,외국인,65세이상\n남자,여자,남자,65세이상\n"
    found = cells(read_text(top + rows("{x},{y},{n},{n}")))
    assert list(found) == ["인구 내국인 남자", "여자", "인구 외국인 남자", "65세이상"]


def test_subtotals_that_stay_are_pointed_out():
    text = "구,동,인구\n" + "".join(
        f"{ward},소계,{20 * n}\n{ward},가,{n}\n{ward},나,{2 * n}\n" for n, ward in enumerate("abc", 1)
    )
    assert "3 rows are labelled “소계”" in notes(read_text(text))


def test_an_encoding_other_than_utf8_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("Temp (°C),Area (m²)\n1,2\n2,3".encode("cp1252"))
    reading = read_table(path)
    assert list(cells(reading)) == ["Temp (°C)", "Area (m²)"] and "cp1252" in reading.summary


def test_a_lone_quote_can_be_pasted():
    assert read_block('"') == [['"']] and read_block('1\t"\n2\t3\n') == [[1, '"'], [2, 3]]


def book_of(path, *lines):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    book.save(path)
    return book


@pytest.mark.parametrize(
    ("written", "hours"),
    [
        ([time(4), datetime(1900, 1, 1, 2), datetime(1900, 1, 2)], [4, 26, 48]),
        ([timedelta(hours=each) for each in (4, 26, 2000)], [4, 26, 2000]),
    ],
)
def test_durations_in_a_workbook_are_seconds(tmp_path, written, hours):
    book_of(tmp_path / "a.xlsx", ("t", "y"), *zip(written, Y, strict=True))
    assert cells(read_table(tmp_path / "a.xlsx"))["t (s)"] == [3600 * each for each in hours]


def test_what_a_sheet_shows_otherwise_gets_a_note(tmp_path):
    book = book_of(path := tmp_path / "a.xlsx", ("x", "y", "z"), *zip(X + Y, Y + X, X + X, strict=True))
    assert not read_table(path).notes
    sheet = book.copy_worksheet(book.active)
    sheet.row_dimensions[3].hidden, sheet["B4"] = True, "=A4*2"
    sheet.merge_cells("C2:C3")
    book.save(path)
    assert notes(read_table(path)) == "Other sheets hold tables too: Sheet Copy."
    said = notes(read_table(path, ReadOptions(sheet="2")))
    assert all(words in said for words in ("hidden rows", "merged cells", "no stored value"))


def test_an_ods_file_is_read_unless_its_repeats_would_fill_the_memory(tmp_path):
    def saved(repeats):
        cell = '<table:table-cell office:value-type="float" office:value="{}" '
        cell += 'table:number-columns-repeated="2"/>'
        lines = "".join(
            f'<table:table-row table:number-rows-repeated="{repeats}">{cell.format(x)}</table:table-row>'
            for x in X
        )
        with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr(
                "content.xml", f'<office:body><table:table table:name="A">{lines}</table:table></office:body>'
            )
        return tmp_path / "a.ods"

    assert list(cells(read_table(saved(1))).values()) == [X, X]
    with pytest.raises(UserError, match="too many"):
        read_table(saved(10**8))


def test_a_comma_between_whole_numbers_after_a_stamp_parts_them():
    table = read_text("14:00:00 -> t,v\n14:00:01 -> 1,2\n14:00:02 -> 2,3\n14:00:03 -> 3,5\n").table
    assert [(column.label, column.cell(2)) for column in table.columns[1:]] == [("t", 3), ("v", 5)]


def test_a_turned_table_names_its_encoding_too(tmp_path):
    (path := tmp_path / "years.csv").write_text(
        "지역,2020,2021,2022\n서울특별시,1,2,3\n부산광역시,4,5,7\n", encoding="cp949"
    )
    assert read_table(path).summary == "3 rows, turned, encoding cp949"
