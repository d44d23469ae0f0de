"""`costfit grade` on gradebooks and zips in the layouts of Canvas and Moodle."""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from costfit_gui.cli import main
from costfit_gui.lessons.desk.grading import grade
from tests.lessons.classmates import released_class

WRONG = "mades0_510_9001_lab.costfit"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Grades the released class, and gives what the command printed."""
    released_class(tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(gradebook, *options, place="hand-ins", column="Lab 1", code=0):
        filling = ["--gradebook", gradebook, "--gradebook-out", "out.csv"] if gradebook else []
        filling += ["--column", column] if gradebook and column else []
        assert main(["grade", "handout.costfit", place, "--csv", "sheet.csv", *filling, *options]) == code
        return "".join(capsys.readouterr())

    return run


def text_of(file):
    return Path(file).read_bytes().decode()


def sheet(*headings):
    rows = csv.DictReader(Path("sheet.csv").read_text(encoding="utf-8-sig").splitlines())
    return [tuple(row[each] for each in headings) for row in rows]


def uploads(files):
    """Makes the folder `in`, from each file's name and the ID that is typed in it."""
    for file, typed in files.items():
        Path("in", file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"hand-ins/{typed}.costfit", Path("in", file))
    return "in"


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        ("canvas-prefix.csv", "19.00,,,", "19.00,,7.86,"),
        ("moodle-semicolon.csv", "s1@example.invalid;-", "s1@example.invalid;5.5"),
        ("moodle-colon.csv", "s1@example.invalid:-", "s1@example.invalid:5.5"),
        ("moodle-worksheet.csv", 's1@example.invalid,"Submitted for grading",', "{}78.57"),
    ],
)
def test_one_cell_is_filled_and_those_who_wait_are_named(run, file, before, after):
    said = run(file)
    assert text_of("out.csv") == text_of(file).replace(before, after.format(before)) != text_of(file)
    assert "until these students’ answers have points: 0270 Student 0; 0272 Student 2" in said


@pytest.mark.parametrize("options", [(), ("--replace-grades",)])
def test_excuses_and_the_grade_of_a_student_who_waits_stay(run, options):
    said = run("canvas-excused.csv", *options)
    assert text_of("out.csv") == text_of("canvas-excused.csv")
    assert "kept: 0270 Made, S0 (EX); 0271 Made, S1 (N/A); 0272 Made, S2 (9.50)" in said


def test_a_number_is_replaced_only_on_request(run):
    Path("in.csv").write_text(before := text_of("canvas-excused.csv").replace("N/A", "3.00"), newline="")
    assert "kept, though the score here differs: 0271 Made, S1 (3.00 → 7.86)" in run("in.csv")
    assert text_of("out.csv") == before
    assert "replaced: 0271 Made, S1 (3.00 → 7.86)" in run("in.csv", "--replace-grades")
    assert text_of("out.csv") == before.replace("3.00", "7.86")


def test_a_missing_column_is_added(run):
    run("canvas-none.csv")
    lines = zip(text_of("canvas-none.csv").splitlines(), ["Lab 1", "", "7", "", "5.5", "", ""], strict=True)
    assert text_of("out.csv").splitlines() == [f"{line},{cell}" for line, cell in lines]


def test_two_columns_of_one_name_are_listed_and_nothing_is_written(run):
    said = run("moodle-quiz-first.csv", code=2)
    assert "“Quiz: Lab 1 (Real)” (column 7); “Assignment: Lab 1 (Real)” (column 8)" in said
    assert not Path("out.csv").exists() and not Path("sheet.csv").exists()
    for choice in (("--column", "Assignment: Lab 1"), ("--column-number", "8")):
        run("moodle-quiz-first.csv", *choice, column=None)
        assert text_of("out.csv") == text_of("moodle-quiz-first.csv").replace("91.00,-", "91.00,5.5")
    assert "cannot take scores" in run("moodle-quiz-first.csv", "--column-number", "3", column=None, code=2)
    assert "from 1 to 10" in run("moodle-quiz-first.csv", "--column-number", "0", column=None, code=2)


def test_canvas_names_give_the_uploader_and_lateness(run):
    hand_ins = grade(Path("handout.costfit"), Path("canvas-names.zip")).hand_ins
    found = [(each.is_late, each.uploader.numbers) for each in hand_ins]
    assert found == [(True, ("510",)), (True, ()), (True, ("512",))]
    assert "typed ID was trusted: 0271 Student 1\n" in run("canvas-none.csv", place="canvas-names.zip")
    assert sheet("Status") == [("marked",)] * 3


@pytest.mark.parametrize(
    ("file", "others"), [("windows-cp949.zip", ["실습1/이몽룡 보고서.pdf"]), ("macos-nfd.zip", [])]
)
def test_korean_names_in_a_zip_are_shown_as_they_were_typed(run, file, others):
    assert "“성춘향.costfit” cannot be read" in run(None, place=file)
    assert [name for (name,) in sheet("File")] == ["실습1/홍길동.costfit", "실습1/성춘향.costfit", *others]


def test_a_choice_that_was_saved_under_a_garbled_name_still_holds(run):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name in ("aaaaaa.costfit", "bbbbbb.costfit"):
            archive.write("hand-ins/0271.costfit", name)
    raw = "홍길동".encode("cp949")
    Path("in.zip").write_bytes(Path("in.zip").read_bytes().replace(b"bbbbbb", raw))
    marking = json.loads(text_of("handout.marking.json"))
    next(iter(marking.values()))["counted"] = {"0271": raw.decode("cp437") + ".costfit"}
    Path("handout.marking.json").write_text(json.dumps(marking))
    run(None, place="in.zip")
    assert [file for file, note in sheet("File", "Note") if "This one counts" in note] == ["홍길동.costfit"]


def test_a_mismatch_credits_nobody_until_the_instructor_decides(run):
    def scores(*options, place="canvas-wrong-uploader.zip"):
        run("canvas-none.csv", *options, place=place)
        return [line.rpartition(",")[2] for line in text_of("out.csv").splitlines()[3:6]]

    assert scores("--feedback", "feedback") == ["", "", ""] and not list(Path("feedback").iterdir())
    ((student_id, status, note),) = sheet("Student ID", "Status", "Note")
    assert (student_id, status) == ("", "ID mismatch") and "is 0271, but “0270 Made, S0” uploaded" in note
    assert scores("--credit", WRONG, "0270", "--feedback", "feedback") == ["5.5", "", ""]
    assert [path.name for path in Path("feedback").iterdir()] == ["0270-Student-1-feedback.pdf"]
    shutil.unpack_archive("canvas-wrong-uploader.zip", "unpacked/submissions")
    assert scores() == scores(place="unpacked") == ["5.5", "", ""]
    assert scores("--credit", WRONG, "0271") == ["", "5.5", ""]
    assert scores("--credit-nobody", WRONG) == ["", "", ""] and sheet("Status") == [("not credited",)]
    assert "Choose from: 0270.costfit" in run(None, "--credit", "nothing.costfit", "1", code=2)
    assert "needs a student ID" in run(None, "--credit", "0270.costfit", "-", code=2)


@pytest.mark.parametrize(
    ("gradebook", "file", "status"),
    [
        ("moodle-worksheet.csv", "Participant_810_assignsubmission_file/a.costfit", "ID mismatch"),
        ("moodle-worksheet.csv", "Participant_811_assignsubmission_file/a.costfit", "marked"),
        ("moodle-colon.csv", "S0 Made_810_assignsubmission_file_/a.costfit", "ID mismatch"),
        ("moodle-colon.csv", "Made S1_811_assignsubmission_file_a.costfit", "marked"),
        ("canvas-none.csv", "otherclass_777_9001_a.costfit", "ID mismatch"),
        ("canvas-none.csv", "team_1_511_9001_a.costfit", "marked"),
        (None, "김하늘0270_510_9001_a.costfit", "ID mismatch"),
        (None, "0271 김하늘_811_assignsubmission_file/a.costfit", "marked"),
    ],
)
def test_the_typed_id_is_compared_with_the_uploader(run, gradebook, file, status):
    run(gradebook, place=uploads({file: "0271"}))
    assert sheet("Status") == [(status,)]
    assert not gradebook or (
        ("5.5" in text_of("out.csv") or "78.57" in text_of("out.csv")) == (status == "marked")
    )


def test_names_that_only_look_like_a_platforms_hold_nobody_back(run):
    said = run(
        "canvas-prefix.csv", place=uploads({f"lab_1_{each}_a.costfit": each for each in ("0270", "0271")})
    )
    assert "typed ID was trusted: 0270 Student 0; 0271 Student 1" in said and "7.86" in text_of("out.csv")


@pytest.mark.parametrize(
    ("text", "file"),
    [
        (
            "Identifier,Full name,Email address,Grade,Maximum grade\n"
            "Participant 1,A Kim,a@u.kr,@@,7.00\nParticipant 2,B Lee,b@u.kr,##,7.00\n",
            "A Kim_1_assignsubmission_file/a.costfit",
        ),
        (
            "Student,ID,SIS Login ID,Section,Lab 1 (1)\nA Kim,1,kim2,S,@@\nB Lee,2,lee,S,##\n",
            "kim_1_9_a.costfit",
        ),
    ],
)
def test_a_gradebook_without_student_ids_is_filled_by_the_uploader(run, text, file):
    Path("in.csv").write_text(text.replace("@@", "").replace("##", ""), newline="")
    run("in.csv", place=uploads({file: "0271"}))
    assert text_of("out.csv") == text.replace("@@", "5.5").replace("##", "")
    run("in.csv", "--credit", file, "B Lee", place="in")
    assert text_of("out.csv") == text.replace("@@", "").replace("##", "5.5")


@pytest.mark.parametrize(
    ("rows", "options"), [("A,0271,\nB,0271,\n", ()), ("A,0271,\n", ("--credit", "0270.costfit", "271"))]
)
def test_an_id_that_could_be_two_students_fills_nothing(run, rows, options):
    Path("in.csv").write_text(text := f"name,id,Lab 1\n{rows}", newline="")
    assert "does not identify exactly one student: 0271 Student 1" in run("in.csv", *options).replace(
        "271 Student 0; ", ""
    )
    assert text_of("out.csv") == text


def test_a_gradebook_of_another_class_is_refused(run):
    Path("in.csv").write_text("name,id\nA,7\n")
    assert "No column of the gradebook" in run("in.csv", code=2)
