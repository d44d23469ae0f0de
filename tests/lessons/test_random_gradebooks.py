"""On random gradebooks, only empty cells of the chosen column change, and each to its own student's score."""

import csv
import io
import random
from dataclasses import dataclass, replace

import pytest

from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.desk.gradebook_report import fill_gradebook
from costfit_gui.lessons.desk.grading import grade
from costfit_gui.lessons.desk.reviews import Reviews, WrittenAnswerKey
from costfit_gui.lessons.desk.sheet import MarkSheet
from tests.lessons.classmates import TESTS

OUT_OF = 7
DECOYS = ["Pre-lab quiz: Lab 1", "Lab 1 (makeup)", "Lab 10", "Lab 1: report", "실습 1", "Old Lab 1"]
FAMILY_NAMES = ["Kim", "O'Neil", "Lee, Jr.", 'Park "PJ"', "김", "de;Vries", "a:b"]


@dataclass
class Student:
    first: str
    last: str
    id: str
    number: str
    """The platform's own. It is drawn from the same range as the IDs, and so are the grades."""


@pytest.fixture(scope="module")
def graded():
    folder = TESTS / "released/format-2/class"
    return grade(folder / "handout.costfit", folder / "hand-ins")


def table_of(layout, students, cell, draw):
    """The rows above the students, the students' rows, the place of Lab 1, and its maximum."""
    titles = draw.sample(DECOYS, draw.randrange(4))
    titles.insert(place := draw.randint(0, len(titles)), "Lab 1")
    maximum = draw.choice([7, 10, 100])
    if layout == "worksheet":
        top = [["Identifier", "Full name", "ID number", "Grade", "Maximum grade", "Last modified (grade)"]]
        rows = [
            [f"Participant {each.number}", f"{each.first} {each.last}", each.id, cell(), maximum, "9:00, Fri"]
            for each in students
        ]
        return top, rows, 3, maximum
    if layout == "canvas":
        top = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section"], ["  Points Possible", *[""] * 4]]
        top[0] += [f"{title} ({100 + number})" for number, title in enumerate(titles)]
        top[1] += [maximum if title == "Lab 1" else 33 for title in titles]
        rows = [[f"{each.last}, {each.first}", each.number, each.id, each.first, "1"] for each in students]
    else:
        top = [["First name", "Last name", "ID number", *(f"Assignment: {title} (Real)" for title in titles)]]
        rows, maximum = [[each.first, each.last, each.id] for each in students], OUT_OF
    return top, [row + [cell() for _title in titles] for row in rows], len(rows[0]) + place, maximum


@pytest.mark.parametrize("layout", ["canvas", "moodle", "worksheet"])
def test_only_empty_cells_change_and_no_score_lands_in_another_row(graded, tmp_path, layout):
    filled_count = mistyped_count = 0
    for seed in range(100):
        draw = random.Random(f"{layout} {seed}")
        count, mark, separator = draw.randint(1, 12), draw.choice(".,"), draw.choice(",;:\t")
        ids, numbers = draw.sample(range(1, 30), count), draw.sample(range(1, 30), count)
        students = [
            Student(f"S{chr(97 + each)}", draw.choice(FAMILY_NAMES), f"{ids[each]:03}", str(numbers[each]))
            for each in range(count)
        ]

        def cell(draw=draw, mark=mark):
            number = draw.randrange(30)
            return draw.choice(["", "", "", "-", "-", "EX", "N/A", "B+", str(number), f"{number}{mark}00"])

        top, rows, place, maximum = table_of(layout, students, cell, draw)
        text = io.StringIO()
        quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        ending, encoding = draw.choice(["\n", "\r\n"]), draw.choice(["utf-8", "utf-8-sig", "utf-16"])
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(top + rows)
        (tmp_path / "in.csv").write_bytes(text.getvalue().encode(encoding))

        # Each hand-in has 5 points from its checked tasks, and points of its own for its written answer.
        hand_ins, entries, wanted, model = [], {}, {}, graded.hand_ins[0]
        (why,) = (each for each in graded.questions if not each.task.is_checked)
        for number, each in enumerate(students):
            if number and draw.random() < 0.2:
                continue
            typed = draw.choice([each.id] * 4 + [each.id.lstrip("0"), draw.choice(students).id, "999"])
            file = (
                f"{each.first.lower()}_{each.number}_{draw.randrange(30)}_lab.costfit"
                if layout == "canvas"
                else f"{each.first} {each.last}_{each.number}_assignsubmission_file/lab.costfit"
            )
            record = model.records[why.key]
            answer = replace(record.answer, text=each.first)
            records = model.records | {why.key: replace(record, tries=((answer, record.mark),))}
            hand_ins.append(replace(model, file=file, student_id=typed, records=records))
            mistyped_count += int(typed) != int(each.id)
            if draw.random() < 0.8:
                entries["points", WrittenAnswerKey(typed, *why.key, each.first)] = number / 8
                if int(typed) == int(each.id):
                    wanted[len(top) + number] = (5 + number / 8) * maximum / OUT_OF

        gradebook, is_replacing = Gradebook(tmp_path / "in.csv"), draw.random() < 0.25
        sheet = MarkSheet.of(
            replace(graded, hand_ins=tuple(hand_ins)), Reviews().with_entries(entries), gradebook
        )
        report = fill_gradebook(sheet, gradebook.column_for("Lab 1"), replace_numbers=is_replacing)
        before, after = (
            list(csv.reader(io.StringIO(each, newline=""), delimiter=separator))
            for each in (text.getvalue(), report.filled.content.decode(encoding))
        )
        for number, (old, new) in enumerate(zip(before, after, strict=True)):
            if number in wanted and (old[place] in ("", "-") or (is_replacing and old[place][0].isdigit())):
                assert float(new[place].replace(",", ".")) == pytest.approx(wanted[number], abs=0.0051), seed
                old[place] = new[place]
                filled_count += 1
            assert new == old, seed
    assert filled_count > 100 and mistyped_count > 50
