import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.core.pacing import carry_on
from costfit_gui.files.platforms import submissions
from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.words.language import UserError


def filled(folder, text, scores, title="Lab 1", encoding="utf-8"):
    (folder / "in.csv").write_bytes(text.encode(encoding))
    gradebook = Gradebook(folder / "in.csv")
    column = gradebook.column_for(title)
    return gradebook.filled(scores, 8, title if column is None else column, plain_id)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("이름,학번\r\n김하늘,007\r\n", "이름,학번,Lab 1\r\n김하늘,007,6.5\r\n"),
        ("name,id\nKim,7", "name,id,Lab 1\nKim,7,6.5"),
        ("name;id;Lab 10;LAB 1\nKim;007;1,5;-\n\n", "name;id;Lab 10;LAB 1\nKim;007;1,5;6,5\n\n"),
        (
            'Grades\nname\tmail\tnote\n"K\n""x"""\t007@u.kr\t\n',
            'Grades\nname\tmail\tnote\tLab 1\n"K\n""x"""\t007@u.kr\t\t6.5\n',
        ),
        (
            "Student,ID,SIS Login ID,Lab 1 (42)\n,,,Muted\nPoints Possible,,,16.00\nA,007,008,\nB,1,007,\n",
            "Student,ID,SIS Login ID,Lab 1 (42)\n,,,Muted\nPoints Possible,,,16.00\nA,007,008,\nB,1,007,13\n",
        ),
    ],
)
def test_only_the_scores_change(tmp_path, before, after, encoding):
    assert filled(tmp_path, before, {"007": 6.5}, encoding=encoding).content == after.encode(encoding)


@given(st.lists(st.text(',;\t"\r\n a가=', max_size=8), min_size=1, max_size=5))
def test_any_quoted_cell_comes_back_as_it_was(tmp_path_factory, names):
    cells = ['"' + name.replace('"', '""') + '"' for name in names]
    before = "name,id,Lab 1\n" + "".join(f"{cell},s{number},\n" for number, cell in enumerate(cells))
    after = filled(tmp_path_factory.mktemp("a"), before, {"s0": 3}, encoding="utf-8-sig").content
    assert after.decode("utf-8-sig") == before.replace(",s0,", ",s0,3")


def test_ids_that_differ_only_in_zeros_are_not_guessed_at(tmp_path):
    result = filled(tmp_path, "name,id\nA,7\nB,9\n", {"07": 1, "007": 2, "9": 3})
    assert (result.missing, result.strangers) == (["7 A"], ["07", "007"])
    with pytest.raises(UserError, match="No column"):
        filled(tmp_path, "name,id\nA,7\n", {"8": 1})


def test_a_zip_is_read_within_limits_and_never_unpacked(tmp_path, monkeypatch):
    path = tmp_path / "in.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("kim_LATE_1_2_a.costfit", "lee_1_2_LATE_3_4_a.costfit", "__MACOSX/a", "../up.costfit"):
            archive.writestr(name, bytes(1000))
    monkeypatch.setattr(submissions, "LARGEST_MEMBER", 999)
    with submissions.submissions_in(path, ()) as found:
        assert [each.is_late for each in found] == [False, True, False]
        with pytest.raises(UserError, match="at most"):
            found[0].load(carry_on)
    assert list(tmp_path.glob("*.costfit")) == []
    for limit, value in (("LARGEST_ZIP", 3999), ("MOST_FILES", 3)):
        monkeypatch.setattr(submissions, limit, value)
        with pytest.raises(UserError, match="at most"), submissions.submissions_in(path, ()):
            pass
