"""Finding the table: separators, headers, and the lines around and between the rows."""

import pytest

from costfit_gui.files.tables import ReadOptions, read_text
from costfit_gui.words.language import UserError

XY = {"x": [1, 2, 4], "y": [2.5, 3, 9]}
UNNAMED = {"column 1": [1, 2, 4], "column 2": [2.5, 3, 9]}


def contents(reading):
    rows = range(reading.table.row_count)
    return {column.label: [column.cell(row) for row in rows] for column in reading.table.columns}


def said(reading):
    return " ".join(note.text for note in reading.notes)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2.5\n2,3\n4,9",
        "x,y\r1,2.5\r2,3\r4,9\r",
        "x,y\r\r\n1,2.5\r\r\n2,3\r\r\n4,9\r\r\n",
        "\ufeffx;y\r\n1;2,5\r\n2;3\r\n4;9\r\n\x1a",
        "sep=:\nx:y\n1:2.5\n2:3\n4:9\n",
        "x\ty\n1\t2,5\n2\t3\n4\t9\n",
        "x\t\ty\n1\t\t2.5\n2\t3\n4\t\t9\n",
        "x y\n1 2,5\n2 3\n4 9\n",
        "  x     y\n-----  ---\n  1   2.5\n  2     3\n  4     9\n",
        "# x y\n1 2.5\n2 3\n4 9\n",
        "# made by a script\n# x,y\n1,2.5\n2,3\n4,9\n",
        "Data:  x  y\n1 2.5\n2 3\n4 9\n",
        "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | 3 |\n| 4 | 9 |\n",
        "```csv\nx,y\n1,2.5\n2,3\n4,9\n```\n",
        'x, y\n1, "2.5"\n2 , 3\n4,\t9\n',
        "x,y,\n1,2.5,\n2,3,\n4,9,\n,,\n,,\n",
        "x,y\n1,2.5,\n2,3,\n4,9,\n",
        "x,y,,\n1,2.5\n2,3\n4,9\n",
        ",,\n,My data,\n,,\n,x,y\n,1,2.5\n,2,3\n,4,9\n",
        "Results, as of 3 May\nx,y\n1,2.5\n2,3\n4,9\n",
        "Operator,Kim\nRate,4\nArea,38.1\nLength,25\nWidth,6\nx,y\n1,2.5\n2,3\n4,9\n",
        "10,20\nx,y\n1,2.5\n2,3\n4,9\n",
        "rate,count\n10,20\n\nx,y\n1,2.5\n2,3\n4,9\n",
        "x,y\n\n1,2.5\n   \n2,3\n,\n4,9\n",
        "x,y\n1,2.5\n# checked twice, by Kim\n2,3\n# 3,7\n4,9\n",
        "x,y\n1,2.5\nx,y\n2,3\n\nRun 2\nx,y\n4,9\n",
        "x,y\nMorning\n1,2.5\n2,3\nAfternoon,\n4,9\n",
        "x,y\n1,2.5\n2,3\n4,9\nSource: a survey, 2020\n",
        "x,y\n1,2.5\n2,3\n4,9\n\nMeasured by Kim, Lee\n",
        "x,y\n1,2.5\n2,3\n4,9\n※ 잠정치,\n",
        "x,y\n1,2.5\n2,3,is this right?\n4,9\n",
        "x,y\n1,2.5\n2,3\n4,9\nTotal,14.5\n",
        "x,y\n1,2.5\n2,3\n4,9\n,14.5\n",
        "x,y\n1,2.5\n2,3\n4,9\n\nslope,intercept\n2.3,-0.5\n",
        "x,y\n-,-\n1,2.5\n2,3\n4,9\n",
        pytest.param("x,y\n1,2.5\n2,3\n4,9\n" + ",\n" * 30_000, id="a long tail of commas"),
        "x，y\n1，2.5\n2，3\n4，9\n",
        "x & y\n1 & 2.5\n2 & 3\n4 & 9\n",
        "Channels\t1\t\nSamples\t3\t\nStep\t0.1\t\nx\ty\t\n1\t2.5\n2\t3\n4\t9\n",
        "Input,Output\nx,y\n1,2.5\n2,3\n4,9\n",
    ],
)
def test_every_way_of_writing_gives_the_clean_table(text):
    reading = read_text(text)
    assert contents(reading) == XY
    assert contents(read_text(text, reading.options)) == XY


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5\n2,3\n4,9\n",
        "1;2,5\n2;3\n4;9\n",
        "1 2,5\n2 3\n4 9\n",
        "1, 2.5\n2, 3\n4, 9\n",
        "My data\n1,2.5\n2,3\n4,9\n",
        "My data,\n,\n1,2.5\n2,3\n4,9\n",
        "3\n1 2.5\n2 3\n4 9\n",
        "# sizes and prices\n1\t2.5\n2\t3\n4\t9\n",
    ],
)
def test_no_header(text):
    reading = read_text(text)
    assert contents(reading) == UNNAMED
    assert reading.summary == "3 rows, no header"
    assert contents(read_text(text, reading.options)) == UNNAMED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("price\n1 500\n2 250\n", {"price": [1500, 2250]}),
        ("7\n", {"column 1": [7]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("1,2\n", {"column 1": [1], "column 2": [2]}),
        ("a,b\nyes,no\nno,no\n", {"a": ["yes", "no"], "b": ["no", "no"]}),
        ("x,y\nNA,NA\n1,\n,2\n3,4\n5,6\n", {"x": ["NA", 1, None, 3, 5], "y": ["NA", None, 2, 4, 6]}),
        ("NA,1\n3,4\n5,6\n", {"column 1": ["NA", 3, 5], "column 2": [1, 4, 6]}),
        ("x,y\nabout 2,1\n3,4\n5,6\n", {"x": ["about 2", 3, 5], "y": [1, 4, 6]}),
        ("x,y\n1,2\nlost,broken\n3,4\n5,6\n", {"x": [1, "lost", 3, 5], "y": [2, "broken", 4, 6]}),
        ("x,y\nsick,pass\n3,pass\n5,fail\n", {"x": ["sick", 3, 5], "y": ["pass", "pass", "fail"]}),
        (
            "n,a,b\nAnn,ill,ill\nBo,1,2\nCy,3,5\n",
            {"n": ["Ann", "Bo", "Cy"], "a": ["ill", 1, 3], "b": ["ill", 2, 5]},
        ),
        ("n,a\nAnn,3\nBo,\n#3,5\n", {"n": ["Ann", "Bo", "#3"], "a": [3, None, 5]}),
        ("x,y,z\n1,2\n3,4,5\n6,7,8\n", {"x": [1, 3, 6], "y": [2, 4, 7], "z": [None, 5, 8]}),
        ("x,y,z\n1,2\n3,4\n6,7,8\n", {"x": [1, 3, 6], "y": [2, 4, 7], "z": [None, None, 8]}),
        ("x,y,z\n1,,3\n4,,6\n", {"x": [1, 4], "y": [None, None], "z": [3, 6]}),
        ("#,x\n1,5\n2,7\n", {"#": [1, 2], "x": [5, 7]}),
        ("x,# of rooms\n1,5\n2,7\n", {"x": [1, 2], "# of rooms": [5, 7]}),
        ("# of rooms,y\n1,5\n2,7\n", {"# of rooms": [1, 2], "y": [5, 7]}),
        ("room\tsize\nRoom 101\t5\nRoom 102\t7\n", {"room": ["Room 101", "Room 102"], "size": [5, 7]}),
        ("n;x\nLee, Ann;1,5\nKim, Bo;2,5\n", {"n": ["Lee, Ann", "Kim, Bo"], "x": [1.5, 2.5]}),
        ('"floor\narea",n\n1,"a\nb"\n2,"say ""c"""\n', {"floor area": [1, 2], "n": ["a\nb", 'say "c"']}),
        ('n,x\n5" disk,1\nb,2\n', {"n": ['5" disk', "b"], "x": [1, 2]}),
        ("Time (s) Load (N)\n1 2\n3 5\n", {"Time (s)": [1, 3], "Load (N)": [2, 5]}),
        (
            "city name  x\nNew York   1\nRome   3\nOslo  5\n",
            {"city name": ["New York", "Rome", "Oslo"], "x": [1, 3, 5]},
        ),
        (
            "city  x\nNew York   1\nSan Jose   3\nOslo  5\n",
            {"city": ["New York", "San Jose", "Oslo"], "x": [1, 3, 5]},
        ),
        ('"x" "y"\n"1" 5 6\n"2" 7 9\n', {"column 1": [1, 2], "x": [5, 7], "y": [6, 9]}),
        ("   x  y\n0  5  6\n1  7  9\n", {"column 1": [0, 1], "x": [5, 7], "y": [6, 9]}),
        ("x\ty\nAnn\t5\t6\nBo\t7\t9\n", {"column 1": ["Ann", "Bo"], "x": [5, 7], "y": [6, 9]}),
        (",y\n0,5\n1,7\n", {"column 1": [0, 1], "y": [5, 7]}),
        (",0,1\n0,5,6\n1,7,9\n", {"column 1": [0, 1], "0": [5, 7], "1": [6, 9]}),
        ("0,1\n0.548813,0.715189\n", {"0": [0.548813], "1": [0.715189]}),
        ("0,1\n0.1,1.105\n", {"column 1": [0, 0.1], "column 2": [1, 1.105]}),
        ("city,2020,2021\nA,5,6\nB,7,9\n", {"city": ["A", "B"], "2020": [5, 7], "2021": [6, 9]}),
        ("id,2020,2021\n1,5,6\n2,7,9\n", {"id": [1, 2], "2020": [5, 7], "2021": [6, 9]}),
        ("city,x,2021\nA,5,6\nB,7,9\n", {"city": ["A", "B"], "x": [5, 7], "2021": [6, 9]}),
        ("2020,2021\n2021,1999\n", {"column 1": [2020, 2021], "column 2": [2021, 1999]}),
        ("n,2024-01,2024-02\nA,5,6\n", {"n": ["A"], "2024-01": [5], "2024-02": [6]}),
        ("n,x,y\nA,NA,\nB,1,2\n", {"n": ["A", "B"], "x": ["NA", 1], "y": [None, 2]}),
        ("Operator,Kim\n,x,y\n0,5,6\n", {"column 1": [0], "x": [5], "y": [6]}),
        ("floor\xa0area,e\u0301\n1,2\n", {"floor area": [1], "é": [2]}),
        ("My data\n1,2\n3,4\n", {"column 1": [1, 3], "column 2": [2, 4]}),
        ("house price\n1,395\n2,104\n", {"house price": [1395, 2104]}),
        ("x, y\n1, 2\n2; 4\n3, 7\n", {"x": [1, "2; 4", 3], "y": [2, None, 7]}),
        ("Rate,5,\nGain,7,\nn,x,ok\nA,2,y\nB,4,n\nC,5,n\n", {"n": [*"ABC"], "x": [2, 4, 5], "ok": [*"ynn"]}),
        ("이름,1차,2차\n가,5,6\n나,7,9\n", {"이름": ["가", "나"], "1차": [5, 7], "2차": [6, 9]}),
        ("t,100,200\n1,5,6\n2,7,9\n", {"t": [1, 2], "100": [5, 7], "200": [6, 9]}),
        ("t,F\ns,kN\n1,2\n3,5\n", {"t (s)": [1, 3], "F (kN)": [2, 5]}),
        ("n,t,F\n,[s],\n1,1,2\n2,3,5\n", {"n": [1, 2], "t (s)": [1, 3], "F": [2, 5]}),
        ("Pendulum\nm,g\n1,2\n3,5\n", {"m": [1, 3], "g": [2, 5]}),
        (
            "id,Men,,Women,\n,age,pay,age,pay\n1,2,3,4,5\n",
            {"id": [1], "Men age": [2], "Men pay": [3], "Women age": [4], "Women pay": [5]},
        ),
        ("x,x,,x (2),X\n1,2,3,4,5\n", {"x": [1], "x (3)": [2], "column 3": [3], "x (2)": [4], "X": [5]}),
        (
            "x,y,,\n1,2,,\n3,5,mean,4\n6,5,,\n",
            {"x": [1, 3, 6], "y": [2, 5, 5], "column 3": [None, "mean", None], "column 4": [None, 4, None]},
        ),
    ],
)
def test_tables_of_other_shapes(text, expected):
    assert contents(read_text(text)) == expected


def test_a_report_with_figures_of_its_own_above_the_data():
    text = """Calibration 7
        Parameter   Estimate   Deviation
           B0        1.25       0.03
           B1        0.75       0.01

        Regression   1   40.7   40.7   298.6
        Residual     2   0.27   0.13

        Data:  x  y
        1 2.5
        2 3
        4 9
    """
    reading = read_text(text)
    assert contents(reading) == XY
    assert reading.summary == "3 rows, header on line 9"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Title\nBy Kim\nx,y\n1,2\n", "2 lines above the table"),
        ("x,y\n1,2\n\n3,4\n", "empty line 3"),
        ("x,y\n1,2\nx,y\n3,4\n", "Line 3 repeats the header"),
        ("x,y\n1,2\n3,4\nThe end\n", "Line 4 is text"),
        ("x,y\n1,2\n3,4\n5\n", "Line 4 ends early"),
        ("x,y\n1,2\n3,4\n5,6,7\n", "Line 4 does not have the table's 2 cells"),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", "Line 3 does not have the table's 3 cells"),
        ("name,10,20\nAnn,1,2\n", "Line 1 was read as data"),
        ("x,1,2,3,4\ny,2,4,6,8\n", "the table was turned"),
        ("Results\n1,2\n3,4\n", "Each line was read as one cell"),
        ("x,,y\n1,,2\n", "1 empty column"),
        ('n,y\na,1\n",2\n",3\nb,4\n', "line 3 runs over several lines"),
    ],
)
def test_nothing_is_passed_over_in_silence(text, words):
    assert words in said(read_text(text))


def test_a_second_table_is_offered():
    text = "x,y\n1,2.5\n2,3\n4,9\n\na,b,c\n7,8,9\n"
    reading = read_text(text)
    assert contents(reading) == XY
    assert contents(read_text(text, reading.notes[0].alternative)) == {"a": [7], "b": [8], "c": [9]}


def test_overrides():
    text = "10;20\n1;2\n3;5\n"
    assert contents(read_text(text, ReadOptions(header_row=1))) == {"10": [1, 3], "20": [2, 5]}
    assert contents(read_text(text, ReadOptions(header_row=2))) == {"1": [3], "2": [5]}
    assert contents(read_text("x,y\n1,2\n", ReadOptions(header_row=0))) == {
        "column 1": ["x", 1],
        "column 2": ["y", 2],
    }
    assert contents(read_text("x/y\n1/2\n", ReadOptions(separator="/"))) == {"x": [1], "y": [2]}


def test_a_header_row_far_down():
    text = "setting,1\n" * 9_000 + "x,y\n1,2.5\n2,3\n4,9\n"
    assert contents(read_text(text, ReadOptions(header_row=9_001))) == XY


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \n\n", {}, "empty"),
        ("x,y\n", {}, "no rows of data"),
        ('x,y\n1,2\n3,"4\n5,6\n', {}, "quote on line 3"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", {}, "the numbers contain commas"),
        ("size,price\n2,104,400\n1,416,232\n852,178\n", {}, "the numbers contain commas"),
        ("size,price\n1,416,232\n2,104,400\n", {}, "the numbers contain commas"),
        ("size,price\n2,104,400\n1,416,232\n852,178\n900,180\n950,190\n", {}, "the numbers contain commas"),
        ("size,price\n" + "2,104,400\n" * 4 + "852,178\n" * 9, {}, "Line 2 and many others"),
        ("x,y\n1,2\n", {"header_row": 7}, "nothing on line 7"),
        ("<html><table><tr><td>1</td></tr>", {}, "web page"),
        ("1," * 1_000 + "1\n", {}, "1,001 columns"),
        ("1" * 300_000, {}, "line of more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(text, options, cause):
    with pytest.raises(UserError, match=cause):
        read_text(text, ReadOptions(**options))


HOUSES = "A,2104,400\nB,1416,232\nC,1534,315\n"


@pytest.mark.parametrize(
    "rows",
    [
        HOUSES + "Total,5054,947\n",
        HOUSES + "Total,5054,947\nTotal,10108,1894\n",
        HOUSES + ",5054,947\n,1684.67,315.67\n",
        HOUSES + "TOTAL:,,947\n",
        HOUSES + "합 계,5054,947\n",
        HOUSES + "\nSumme,5054,947\nMittelwert,1684.7,315.7\nSD,368,84\n",
        HOUSES + "Average,1685,316\n",
        HOUSES + "Max,2104,400\nMin,1416,232\n",
        HOUSES + ",5054,947\n",
        "합계,5054,947\n" + HOUSES,
        "A,2104,400\nB,1416,232\nSubtotal,3520,632\nC,1534,315\nSubtotal,1534,315\nTotal,5054,947\n",
    ],
)
def test_totals_are_passed_over(rows):
    reading = read_text("house,size,price\n" + rows)
    assert contents(reading) == {
        "house": ["A", "B", "C"],
        "size": [2104, 1416, 1534],
        "price": [400, 232, 315],
    }
    assert reading.table.columns[0].words == ("A", "B", "C")
    assert ("cells A1:C4" if "\n\n" in rows else "totals row") in reading.summary


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\n" + HOUSES + "Min,900,500\n",
        "name,x,y\nMax,900,500\n" + HOUSES,
        "firm,x,y\nTotal,900,500\n" + HOUSES,
        "grade,x,y\nAverage,1,2\nGood,3,4\nPoor,1,2\nAverage,2,3\n",
        "x,y\n1,2\n2,4\n3,6\n6,12\n",
        "x,y\n1,0\n2,0\n3,1\n6,1\n",
        "x,y\n-1,1\n0,0\n1,1\n0,2\n",
    ],
)
def test_data_that_only_looks_like_totals_is_kept(text):
    assert read_text(text).table.row_count == 4


def test_a_logger_writes_names_then_units_then_more_words():
    top = "TOA5,CR1000,1234\nRECORD,T,RH\nRN,degC,%\n,Avg,Smp\n"
    reading = read_text(top + "0,1,2.5\n1,2,3\n2,4,9\n")
    assert contents(reading) == {"RECORD (RN)": [0, 1, 2], "T (degC)": XY["x"], "RH (%)": XY["y"]}
    assert "2 lines above" in said(reading)


def test_a_header_with_extra_tabs():
    assert contents(read_text("x\t\ty\n1\t2.5\n2\t3\n4\t9\n")) == XY


@pytest.mark.parametrize("cells", [(" $2.50 ", " $-   ", " $(3.00)"), (" 2,50 € ", " -   € ", "-3,00 € ")])
def test_a_dash_with_a_currency_sign_is_zero(cells):
    text = "x;y\n1;{}\n2;{}\n3;{}\n4;-\n".format(*cells)
    assert list(contents(read_text(text)).values())[1] == [2.5, 0, -3, "-"]
