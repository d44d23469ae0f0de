"""Whatever surrounds a known table, the reader gives that table or asks, and never other numbers."""

import csv
import random

import numpy as np
import openpyxl
import pytest

from costfit_gui.core.data.default_columns import is_clear_choice
from costfit_gui.core.lab.lab import default_model
from costfit_gui.files.tables import read_table

SHEETS = 150
NAMES = [("load", "stretch"), ("Time (s)", "Distance (cm)"), ("전압", "전류"), ("mass", "period")]
TITLES = [["Lab 3: springs"], ["Operator:", "Kim"], ["Rate", 4], ["실험 결과"], ["Date", "2024-03-05"], []]
NOTES = ["cart:", "210 g", 60, "check again", "length: 24 cm", 0.4, None, None]


def numbers(rng, count, width):
    size = 10 ** rng.randint(0, 3)
    return [[round(rng.uniform(0, size), 3) for _column in range(width)] for _row in range(count)]


def footer(rng, rows):
    x, y = np.transpose(rows)
    slope, intercept = np.polyfit(x, y, 1).round(4).tolist()
    linest = [[slope, intercept], [0.031, 0.057], [0.9998, 0.093], [66930.2, len(rows) - 2], [575.1, 0.086]]
    gap = [[]] * rng.randint(1, 6)
    return rng.choice(
        [
            [],
            gap + linest,
            [*gap, ["Fit of run 1"], *linest],
            [*gap[1:], ["slope", slope], ["offset of the line", intercept]],
            [*gap[1:], ["Source: our own readings"]],
            [*gap[1:], ["Average", round(y.mean(), 3)]],
            [*gap[1:], ["Standard", "Expected", "Found"], ["Indium", 156.6, 158.1], ["Tin", 231.9, 233]],
            [*gap[1:], ["frequency", "phase"], *numbers(rng, rng.randint(2, 30), 2)],
            [*gap, [], *numbers(rng, rng.randint(1, 8), rng.randint(2, 3))],
        ]
    )


def surrounded(seed):
    """The table's names and rows, and a sheet that holds it."""
    rng = random.Random(seed)
    names, count = rng.choice(NAMES), rng.randint(6, 25)
    rows = [[x / 2, round(3 + 1.7 * x + rng.gauss(0, 0.6), 2)] for x in range(1, count + 1)]
    if rng.random() < 0.3:
        rng.shuffle(rows)
    body, middle = list(rows), rng.randint(1, count - 1)
    body[middle:middle] = rng.choice([[], [], [[]], [list(names)], [[], list(names)]])
    titles = rng.sample(TITLES, rng.randint(0, 3))
    if rng.random() < 0.2:
        titles = [["gain", "offset"], *numbers(rng, 2, 2), [], *titles]
    table = [*titles, list(names), *[["s", "mm"]] * rng.randint(0, 1), *body, *footer(rng, rows)]
    left, cells = rng.choice([0, 0, 1, 5]), {}

    def put(block, top, first):
        cells.update(
            {(top + r, first + c): cell for r, row in enumerate(block) for c, cell in enumerate(row)}
        )

    put(table, 0, left)
    for first in [0] * (left == 5) + [left + rng.randint(4, 5)]:
        notes = [[rng.choice(NOTES)] for _row in range(rng.randint(1, 20))]
        other = [["angle", "count"], *numbers(rng, rng.randint(2, 30), 2)]
        put(rng.choice([[], notes, notes, other]), rng.randint(0, 6), first)
    height, width = (1 + max(place[axis] for place in cells) for axis in (0, 1))
    return names, rows, [[cells.get((r, c)) for c in range(width)] for r in range(height)]


def save_text(path, sheet, seed):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=",;\t"[seed % 3]).writerows(sheet)


def save_workbook(path, sheet, _seed):
    book = openpyxl.Workbook()
    for row in sheet:
        book.active.append(row)
    book.save(path)


def outcome(path, rows):
    reading = read_table(path)
    table, model = reading.table, default_model(reading.table)
    pairs = np.transpose([table.columns[index].values for index in model.columns])
    if pairs[~np.isnan(pairs).any(axis=1)].tolist() == rows:
        return "clean"
    asks = any(note.alternative and note.column is None for note in reading.notes)
    return "question" if asks or not is_clear_choice(table, model.x, model.y) else "wrong"


@pytest.mark.parametrize("save", [save_text, save_workbook])
def test_a_surrounded_table_gives_its_own_numbers_or_a_question(tmp_path, save):
    seeds = {"clean": [], "question": [], "wrong": []}
    for seed in range(SHEETS):
        _names, rows, sheet = surrounded(seed)
        save(tmp_path / "sheet", sheet, seed)
        seeds[outcome(tmp_path / "sheet", rows)].append(seed)
    assert not seeds["wrong"]
    # Asking is right where another table is the longer one, but it is no way out for the rest.
    assert len(seeds["clean"]) > 0.75 * SHEETS
