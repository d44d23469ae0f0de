import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.core.data.table import MAX_COLUMNS, MAX_ROWS, Column, Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab import edits
from costfit_gui.core.lab.columns import delete_column, insert_column, rename_column
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.examples import example_lab
from costfit_gui.settings.catalogue import explain


def cells(lab):
    return [[column.cell(row) for column in lab.table.columns] for row in range(lab.table.row_count)]


def three_columns():
    table = Table.of_numbers(a=[1, 2, 4], b=[3, 1, 2], c=[5, 6, 9])
    lab = Lab(table, model=ModelSpec(x=(1,), y=2))
    trace = run_to_end(prepare(table, lab.model), RunSpec(steps=3))
    return lab.with_kept("fit", (KeptRun.of("first", trace, "unfinished"),))


CELLS = st.sampled_from([None, 1.0, -2.5, "a", "b", "가"])


@given(st.data())
def test_edits_agree_with_a_list_of_lists(data):
    lab, expected = edits.blank_lab(), []
    for _ in range(12):
        before, untouched = lab, cells(lab)
        row, width = data.draw(st.integers(0, len(expected))), len(lab.table.columns)
        column = data.draw(st.integers(0, width - 1))
        match data.draw(st.integers(0, 6)):
            case 0 | 1:
                block = data.draw(st.lists(st.lists(CELLS, min_size=1, max_size=3), min_size=1, max_size=3))
                lab = edits.set_cells(lab, range(row, row + len(block)), column, block)
                width = max(width, column + max(map(len, block)))
                expected += [[] for _ in range(row + len(block) - len(expected))]
                expected = [line + [None] * (width - len(line)) for line in expected]
                for line, new in zip(expected[row:], block, strict=False):
                    line[column : column + len(new)] = new
            case 2:
                lab = edits.insert_rows(lab, row, 1)
                expected.insert(row, [None] * width)
            case 3 if row < len(expected):
                lab = edits.delete_rows(lab, [row])
                del expected[row]
            case 4:
                lab = insert_column(lab, column)
                expected = [[*line[:column], None, *line[column:]] for line in expected]
            case 5 if width > 1:
                lab = delete_column(lab, column)
                expected = [line[:column] + line[column + 1 :] for line in expected]
            case 6 if row < len(expected):
                lab = edits.clear_cells(lab, [([row], range(column, width))])
                expected[row][column:] = [None] * (width - column)
        assert cells(lab) == expected
        assert cells(before) == untouched
        assert len({each.name for each in lab.table.columns}) == len(lab.table.columns)
        for index, each in enumerate(lab.table.columns):
            assert sorted(each.words) == sorted({line[index] for line in expected} - {None, 1.0, -2.5})


def test_untouched_columns_are_shared():
    lab = three_columns()
    edited = edits.set_cells(lab, [0], 1, [[7.0]])
    assert [a is b for a, b in zip(lab.table.columns, edited.table.columns, strict=True)] == [
        True,
        False,
        True,
    ]


def test_a_point_after_the_last_row_is_appended():
    lab = edits.set_point(three_columns(), 3, {1: 8.0, 2: "yes"})
    assert cells(lab)[3] == [None, 8.0, "yes"]


def test_exclusion_follows_its_row():
    lab = edits.set_excluded(three_columns(), [1], True)
    lab = edits.delete_rows(edits.insert_rows(lab, 0, 2), [0])
    assert lab.table.excluded.tolist() == [False, False, True, False]


def test_the_model_and_kept_runs_follow_their_columns():
    for lab in (insert_column(three_columns(), 0), delete_column(three_columns(), 0)):
        assert [lab.table.columns[index].name for index in lab.model.columns] == ["b", "c"]
        problem = prepare(lab.table, lab.model)
        assert lab.fit_runs.kept[0].shares_axes_with(problem)
        assert not lab.fit_runs.kept[0].is_stale(problem)


def test_deleting_x_chooses_another_and_a_kept_run_does_not_adopt_it():
    lab = delete_column(three_columns().with_run(start=(1.0, 2.0)), 1)
    assert [lab.table.columns[index].name for index in lab.model.columns] == ["a", "c"]
    assert lab.fit_runs.current.start is None
    problem = prepare(lab.table, lab.model)
    assert lab.fit_runs.kept[0].is_stale(problem)
    assert not lab.fit_runs.kept[0].shares_axes_with(problem)


def test_a_model_without_columns_takes_them_once_there_are_numbers():
    lab = Lab(Table.of([Column.of_cells("a", [None]), Column.of_cells("b", [None])]))
    assert edits.set_cells(lab, [0], 0, [[1.0, 2.0]]).model.columns == (0, 1)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda lab: edits.insert_rows(lab, 0, MAX_ROWS), "5,000,000 rows"),
        (lambda lab: edits.set_cells(lab, [0], 1, [[1.0] * MAX_COLUMNS]), "1,000 columns"),
        (lambda lab: edits.set_cells(lab, [0], 0, [[np.inf]]), "too large"),
        (lambda lab: rename_column(lab, 0, " b "), "already called"),
        (lambda lab: rename_column(lab, 0, " "), "needs a name"),
        (lambda lab: delete_column(delete_column(edits.blank_lab(lab), 0), 0), "one column"),
    ],
)
def test_refusals_name_their_cause(edit, words):
    with pytest.raises(Refusal) as caught:
        edit(three_columns())
    assert words in explain(caught.value)


def test_uncertainties_do_not_pass_to_another_y():
    lab = example_lab("diffusion")
    assert [lab.with_model(y=y).model.sigma for y in (1, 0)] == [2, None]
