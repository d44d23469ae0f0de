import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from costfit_gui.core.lab.edits import blank_lab
from costfit_gui.files.atomic import atomic_write, protect_source
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.words.language import UserError

SAVE_AND_WAIT_HALFWAY = """
import itertools, pathlib, sys
from costfit_gui.core.lab.generate import Recipe, generate
from costfit_gui.core.lab.lab import Lab
from costfit_gui.files.lab.lab_file import save_lab

calls = itertools.count()
def checkpoint():
    if next(calls) == 12:
        print("halfway", flush=True)
        sys.stdin.read()
save_lab(pathlib.Path(sys.argv[1]), Lab(generate(Recipe(size=200_000))[0]), checkpoint)
"""


@pytest.fixture
def old(tmp_path):
    save_lab(tmp_path / "a.costfit", blank_lab(title="old"))
    return tmp_path / "a.costfit"


def assert_nothing_lost(old):
    assert load_lab(old).title == "old"
    assert list(old.parent.iterdir()) == [old]


def test_a_process_killed_in_mid_save_leaves_the_old_file_whole(old):
    before = old.read_bytes()
    command = [sys.executable, "-c", SAVE_AND_WAIT_HALFWAY, old]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "halfway\n"
        process.kill()
    (draft,) = set(old.parent.iterdir()) - {old}
    assert draft.stat().st_size > 10_000
    assert old.read_bytes() == before


def test_a_full_disk_loses_nothing(old, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match=r"a\.costfit.*disk is full"):
        save_lab(old, blank_lab(title="new"))
    assert_nothing_lost(old)


def test_a_disk_that_fills_in_mid_write_loses_nothing(old):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, limits[1]))
    try:
        with pytest.raises(UserError, match="disk is full"):
            save_lab(old, blank_lab(title="new"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_nothing_lost(old)


def test_a_read_only_folder_loses_nothing(old, monkeypatch):
    def denied(*_arguments):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", denied)  # Permissions bind neither an administrator nor Windows folders.
        with pytest.raises(UserError, match="read-only"):
            save_lab(old, blank_lab(title="new"))
    assert_nothing_lost(old)


def test_a_cancelled_write_loses_nothing(old):
    with pytest.raises(KeyboardInterrupt), atomic_write(old) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert_nothing_lost(old)


def test_a_folder_and_a_missing_folder_are_named(tmp_path):
    for path, words in [(tmp_path, "is a folder"), (tmp_path / "gone" / "a", "no such folder")]:
        with pytest.raises(UserError, match=words):
            save_lab(path, blank_lab())


def test_the_source_is_known_under_another_name(old):
    os.link(old, old.with_name("twin"))
    protect_source(old)
    with pytest.raises(UserError, match="came from"):
        save_lab(old.with_name("twin"), blank_lab())
    save_lab(old.with_name("new"), blank_lab())


def test_a_file_that_a_scanner_holds_for_a_moment_is_still_written(tmp_path, monkeypatch):
    failures, replace = [PermissionError(errno.EACCES, "")] * 3, Path.replace

    def held(draft, target):
        if failures:
            raise failures.pop()
        replace(draft, target)

    monkeypatch.setattr(Path, "replace", held)
    with atomic_write(tmp_path / "a") as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_on_a_drive_without_file_numbers_only_the_source_is_protected(tmp_path, monkeypatch):
    def unnumbered(path, **options):
        mode, _number, *others = os.stat(path, **options)  # noqa: PTH116
        return os.stat_result((mode, 0, *others))

    for name in ("data.csv", "lab"):
        (tmp_path / name).touch()
    protect_source(tmp_path / "data.csv")
    monkeypatch.setattr(Path, "stat", unnumbered)
    with atomic_write(tmp_path / "lab") as file:
        file.write(b"new")
    assert (tmp_path / "lab").read_bytes() == b"new"
    with pytest.raises(UserError, match="came from"), atomic_write(tmp_path / "." / "data.csv"):
        pass


def test_the_next_save_removes_the_draft_of_a_killed_one(old):
    command = [sys.executable, "-c", SAVE_AND_WAIT_HALFWAY, old]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "halfway\n"
        process.kill()
    assert len(list(old.parent.iterdir())) == 2
    save_lab(old, blank_lab(title="old"))
    assert_nothing_lost(old)


def test_a_save_removes_old_drafts_of_other_files_and_spares_one_in_use(old):
    abandoned = old.parent / ".costfit-0123456789ab.tmp"
    abandoned.touch()
    os.utime(abandoned, (1e9, 1e9))
    with atomic_write(old.parent / "b.csv") as file:
        save_lab(old, blank_lab())
        file.write(b"whole")
    assert sorted(each.name for each in old.parent.iterdir()) == ["a.costfit", "b.csv"]
