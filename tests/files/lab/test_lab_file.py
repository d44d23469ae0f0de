import contextlib
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab import edits
from costfit_gui.core.lab.edits import blank_lab
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.lab import lab_file
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes, load_lab, save_lab
from costfit_gui.words.editing import changes_sentence
from costfit_gui.words.language import UserError
from tests.files.sample_lab import contents, sample_lab

WHOLE = lab_to_bytes(sample_lab())


def members():
    with zipfile.ZipFile(io.BytesIO(WHOLE)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def with_setting(place, value):
    manifest = node = json.loads(members()["lab.json"])
    *parents, last = (int(key) if key.isdecimal() else key for key in place.split("/"))
    for key in parents:
        node = node[key]
    node[last] = value
    return zipped(members() | {"lab.json": json.dumps(manifest)})


def places(node, prefix=""):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield f"{prefix}{key}"
        yield from places(node[key], f"{prefix}{key}/")


def many_words():
    return Lab(Table.of([Column.of_cells("name", [f"line\n{n}" for n in range(40_000)])]))


@pytest.mark.parametrize("make", [sample_lab, blank_lab, many_words])
def test_a_saved_lab_comes_back_equal(tmp_path, make):
    save_lab(tmp_path / "a.costfit", make())
    assert contents(load_lab(tmp_path / "a.costfit")) == contents(make())
    assert [path.name for path in tmp_path.iterdir()] == ["a.costfit"]


def test_a_version_1_file_opens_to_the_same_run():
    """Never write this file again: it stands for what students have saved."""
    lab = load_lab(Path(__file__).parent / "labs" / "version-1.costfit")
    assert contents(lab)[:2] == contents(sample_lab())[:2]
    assert (lab.classroom.student_name, lab.classroom.handout.data) == ("김민준", b"\0\xff")
    problem, (kept,) = prepare(lab.table, lab.model), lab.fit_runs.kept
    assert not kept.is_stale(problem)
    assert run_to_end(problem, lab.fit_runs.current).costs == pytest.approx(kept.costs, rel=1e-12)


def test_numpy_numbers_and_broken_names_are_saved():
    lab = replace(blank_lab(), title="a\udcff").with_run(alpha=np.float64(0.5), steps=np.int64(7))
    opened = lab_from_bytes(lab_to_bytes(lab))
    assert (opened.title, opened.fit_runs) == ("a?", lab.fit_runs)


def test_a_lab_that_would_not_open_again_does_not_replace_the_file(tmp_path):
    (tmp_path / "a.costfit").write_bytes(WHOLE)
    with pytest.raises(UserError, match="not saved"):
        save_lab(tmp_path / "a.costfit", blank_lab().with_run(steps=1.5))
    assert (tmp_path / "a.costfit").read_bytes() == WHOLE


def test_a_newer_file_is_called_newer_whatever_else_it_holds():
    with pytest.raises(UserError, match="newer version"):
        lab_from_bytes(zipped({"lab.json": '{"format": "costfit-lab", "version": 99, "columns": 5}'}))


def test_an_oversized_file_is_refused_before_it_is_unpacked(monkeypatch):
    with pytest.raises(UserError, match="past the limit"):
        lab_from_bytes(with_setting("row_count", 10**9))
    monkeypatch.setattr(lab_file, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(UserError, match="at most"):
        lab_from_bytes(zipped(members() | {"attachments/9": bytes(200_000)}))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.costfit.*no such file"):
        load_lab(tmp_path / "gone.costfit")
    with pytest.raises(UserError, match="folder"):
        load_lab(tmp_path)


KEPT = "settings/fit_runs/kept/0"
DAMAGED = {
    "empty": b"",
    "cut short": WHOLE[:-30],
    "another zip": zipped({"a.txt": "a"}),
    "bzip2": zipped(members(), zipfile.ZIP_BZIP2),
    "deep": zipped({"lab.json": '{"a":' + "[" * 100_000}),
    "short column": zipped(members() | {"columns/0.values": bytes(40)}),
    "infinite cell": zipped(members() | {"columns/0.values": np.full(6, np.inf).tobytes()}),
    "unknown word": zipped(members() | {"columns/1.codes": np.full(6, 2, "<i4").tobytes()}),
    "word and number": zipped(members() | {"columns/1.codes": bytes(24)}),
    "too few words": zipped(members() | {"columns/1.words": '["no"]'}),
    "no columns": with_setting("columns", []),
    "NaN": with_setting("settings/threshold", float("nan")),
    "no such column": with_setting("settings/model/y", 3),
    "no such model": with_setting("settings/model/model", "forest"),
    "no such attachment": with_setting("settings/classroom/own_work", {"$attachment": "a"}),
    "zero scale": with_setting(f"{KEPT}/features/input_scales", [0]),
    "wrong terms": with_setting(f"{KEPT}/features/terms", [[0], [5, 5]]),
    "no features": with_setting(f"{KEPT}/features", None),
    "steps out of order": with_setting(f"{KEPT}/steps/1", 4),
    "negative column": with_setting(f"{KEPT}/subject/x", [-9]),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_called_damaged(name):
    with pytest.raises(UserError, match="damaged"):
        lab_from_bytes(DAMAGED[name])


@settings(max_examples=300)
@given(st.integers(0, len(WHOLE) - 1), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(place, change):
    data = bytearray(WHOLE)
    data[place] ^= change
    with contextlib.suppress(UserError):
        assert contents(lab_from_bytes(bytes(data))) == contents(lab_from_bytes(WHOLE))


@settings(max_examples=400)
@given(
    st.sampled_from(list(places(json.loads(members()["lab.json"])))),
    st.sampled_from([None, -1, 0, 2, 10**30, 1e308, 1e-320, "", "a", [], [0], [[]], {}, True]),
)
def test_any_setting_gives_a_refusal_or_a_lab_that_works(place, value):
    with contextlib.suppress(UserError, Refusal):
        lab = lab_from_bytes(with_setting(place, value))
        problem = prepare(lab.table, lab.model)
        assert np.isfinite(run_to_end(problem, replace(lab.fit_runs.current, steps=3)).costs).all()
        for kept in lab.fit_runs.kept:
            kept.is_stale(problem)
            assert (path := kept.path_on(problem)) is None or np.isfinite(path).all()


def test_edits_are_counted_and_saved():
    lab = edits.set_cells(sample_lab(), [0, 1], 0, [[1.0, "yes"], [9.0, "yes"]])
    lab = edits.set_cells(edits.insert_rows(lab, 0), [0], 0, [[5.0]])
    assert [np.flatnonzero(each.edited).tolist() for each in lab.table.columns[:2]] == [[0, 2], [1]]
    lab = lab_from_bytes(lab_to_bytes(edits.delete_rows(lab, [0, 3])))
    assert changes_sentence(lab.table).endswith(": 2 cells edited, 1 row excluded, 1 row deleted.")
    assert not edits.set_cells(blank_lab(), [0], 0, [[1.0]]).table.edited_count
