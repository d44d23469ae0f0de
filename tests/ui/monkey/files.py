"""The monkey's own folder: tables, labs, a class's hand-ins, a lesson and histories."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path

from PIL import Image

from costfit_gui.core.lab.equations import with_equation, with_law
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.lab.held_out import with_held_out
from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.words.cells import cell_text
from tests.lessons.classmates import LESSON, finished, tried
from tests.lessons.open_class import write_class

FILES = {
    "plain.csv": "x,y\n1,2\n2,4.5\n3,5\n4,9\n",
    "commas.csv": "Title\n\na;b;c\n1,5;2,5;yes\n2,5;;no\n3,5;7,5;yes\n4;1;no\n5;3;no\n",
    "ambiguous.csv": 'n,v\n1,"1,395"\n2,"2,100"\n3,"2,950"\n',
    "dates.csv": "date,t\n2024-01-01,3\n2024-02-01,5\n2024-03-05,11\n",
    "huge.csv": "x,y\n1e50,1e-50\n2e50,3e-50\n-4e50,0\n",
    "separable.csv": "<i>x</i>,=y\n1,0\n2,0\n3,1\n4,1\n",
    "one.csv": "x,y\n1,1\n",
    "empty.csv": "",
    "binary.csv": "\0\1\2\3" * 40,
    "groups.csv": "x,kind,y,sigma\n"
    + "".join(f"{row},{'abc'[row % 3]},{2 ** (row / 3):.2f},0.{row % 4 + 1}\n" for row in range(1, 25)),
    "classes.csv": "x,size,class\n"
    + "".join(f"{row},{row * 7 % 5},{'abc'[(row // 8 + (row % 5 == 0)) % 3]}\n" for row in range(24)),
    "history.txt": "step, J, w, b\n0, 2.333, 0, 0\n1, 0.4704, 0.4667, 0.2\n2, 0.1, 0.67, 0.29\n",
    "gradebook.csv": "Student,ID,SIS User ID,Week 3 (1),Week 3 (2)\nA,0,270,,3\nB,1,271,EX,\nC,2,279,,\n",
    "week.toml": LESSON.replace('data = "handout"', 'data = "houses"'),
    "broken.toml": "[[page]",
    "broken.costfit": "PK",
}


def prepared_labs():
    """Each is several steps into a feature. Their runs are short, so that the monkey need not wait."""
    penguins, diffusion = example_lab("penguins"), example_lab("diffusion")
    species, _island, bill, depth, flipper, mass, sex, year = range(8)
    line = penguins.with_model(x=(flipper,), y=mass, model="linear")
    softmax = penguins.with_model(x=(bill, depth), y=species, model="softmax")
    network = {"model": "network", "hidden": (3, 2)}
    labs = {
        "softmax": softmax.with_model(test_fraction=0.3, l1=0.5),
        "softmax-on-one-input": softmax.with_model(x=(bill,), l2=1.0),
        "l1": with_held_out(
            line.with_model(x=(bill, depth, sex), l1=3.0), "validation", where="year == 2009"
        ),
        "two-classes": example_lab("study-hours").with_model(test_fraction=0.3).with_results(levels=(0.5,)),
        "network": example_lab("houses").with_model(**network, validation_fraction=0.2),
        "network-of-two-classes": example_lab("curved-classes").with_model(**network, predicts="two-classes"),
        "network-of-many-classes": softmax.with_model(**network, predicts="many-classes"),
        "groups": line.with_results(each=species, levels=(4000.0,), readings=((3500.0, 3600.0),)),
        "groups-of-two-inputs": line.with_model(x=(bill, depth)).with_results(each=year),
        "law": with_law(diffusion.with_model(x=(0,), y=1, sigma=None), "arrhenius").with_results(
            levels=(1e-12,)
        ),
        "units": with_equation(example_lab("avrami"), "1 - exp(-(t/tau)^n)").with_model(units="tau = h"),
        "study-of-equations": line.with_study(equation="a*x + b; a*sin(k*x)", repeats=30),
        "study-by-step": line.with_study(against="step", degree=6, repeats=30),
    }
    written = ReportText("My fit", "It fits well.", model=line.model)
    return {name: replace(lab.with_run(steps=60), report=written) for name, lab in labs.items()}


def fill(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    Image.new("RGB", (40, 30), "teal").save(folder / "picture.png")
    for lab in sorted((Path(__file__).parents[2] / "released").glob("*/*.costfit"))[:3]:
        shutil.copy(lab, folder)
    handout = make_handout(example_lab("houses"), "Week 3", [parse_lesson(LESSON)], recipe=Recipe(size=12))
    save_lab(folder / "handout.costfit", handout)
    (hand_ins := folder / "hand-ins").mkdir()
    for number, student_id in enumerate(("270", "271", "271", "")):
        lab = Course(handout).signed(f"<b>Student</b> {number}", student_id)
        save_lab(hand_ins / f"student_{number}_9_lab.costfit", finished(tried(lab, "cost", *"123"[:number])))
    shutil.make_archive(str(hand_ins), "zip", hand_ins)
    write_class(folder)
    for name in ("labs", "written"):
        (folder / name).mkdir()
    for name, lab in prepared_labs().items():
        save_lab(folder / "labs" / f"{name}.costfit", lab)


def write_more_rows(folder, table, chance):
    """Some of the table's rows, with the columns reversed, in one file or side by side in two."""
    rows = range(table.row_count)[:12:2]
    columns = [[each.name, *(cell_text(each, row) for row in rows)] for each in table.columns[::-1]]
    parts = chance.choice([[columns], [columns[:1], columns[1:]]])
    return [_write(folder, part) for part in parts]


def write_more_columns(folder, table, chance):
    """A number, a group and perhaps a name that is taken, for each of the table's rows."""
    rows, name = range(table.row_count), chance.choice(["depth (mm)", table.columns[0].name])
    numbers, groups = [round(chance.uniform(1, 9), 2) for _row in rows], chance.choices("abc", k=len(rows))
    return [_write(folder, [[name, *numbers], ["batch", *groups]])]


def _write(folder, columns):
    path = folder / f"table{len(list(folder.iterdir()))}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip(*columns, strict=True))
    return path
