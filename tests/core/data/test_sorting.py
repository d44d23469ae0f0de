from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.core.data.sorting import sorted_rows
from costfit_gui.core.data.table import Column


@given(st.lists(st.sampled_from([None, -1.0, 2.0, 10.0, "a", "B", "c"])), st.booleans())
def test_numbers_come_before_words_and_empty_cells(cells, descending):
    def rows_of(kind, key):
        rows = [row for row, cell in enumerate(cells) if isinstance(cell, kind)]
        return sorted(rows, key=lambda row: key(cells[row]), reverse=descending)

    expected = rows_of(float, float) + rows_of(str, str.lower) + rows_of(type(None), bool)
    assert sorted_rows(Column.of_cells("a", cells), descending).tolist() == expected


def test_many_different_words():
    words = [str(n * 7919 % 10_000) + "x" for n in range(10_000)]
    assert [words[row] for row in sorted_rows(Column.of_cells("a", words), False)] == sorted(words)
