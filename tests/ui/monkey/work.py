"""Nothing changes or discards the user's work or files unless the user was told."""

from collections import Counter

import numpy as np

from costfit_gui.files.lab.lab_file import load_lab
from costfit_gui.words.editing import changes_sentence


class WorkWatch:
    def __init__(self, folder, faults):
        self._folder, self._faults = folder, faults
        self._files = self._on_disk()
        self.permitted = Counter()
        """Files that the user has agreed to replace, and how often."""
        self.was_asked = False
        self._source, self._numbers = None, {}

    def follow(self, shell):
        self._window, self._document = shell.window, shell.session.document
        self._document.replaced.connect(self.check_discarded)
        self._document.changed.connect(self._check_edit)
        self._lab, self._was_modified = self._document.lab, self._document.is_modified

    @property
    def lab(self):
        return self._document.lab

    def permit_saving(self):
        if self._document.file:
            self.permitted[self._document.file.path] += 1

    def check_discarded(self):
        """The lab and its history are gone."""
        if self._was_modified and not self.was_asked:
            self._faults.append("unsaved work was discarded without a question")
        self._lab = self._document.lab

    def _check_edit(self):
        document, before = self._document, self._lab
        within_reach = [document.lab, *(lab for _label, lab in document._past + document._future)]
        if not (document._edits_in_gesture or any(lab.table is before.table for lab in within_reach)):
            self._faults.append("a table was replaced, and Undo cannot bring it back")
        self._lab, self._was_modified = document.lab, document.is_modified

    def check(self):
        self.was_asked = False
        self._check_files()
        lab, saved = self._document.lab, self._document.saved
        if saved and not lab.classroom.own_work and _work_in(lab) != _work_in(saved):
            assert self._window.isWindowModified(), "the title does not say that work is unsaved"
        # A handout says that its numbers depend on the ID, and a held-out file's rows carry its name.
        student_id = lab.classroom.handout and lab.classroom.student_id
        source = lab.dataset, student_id, lab.model.test_file, lab.model.validation_file
        if source != self._source:
            self._source, self._numbers = source, {}
        if not (lab.is_typed or lab.classroom.own_work or changes_sentence(lab.table)):
            before, self._numbers = self._numbers, _numbers_in(lab.table)
            for name, values in self._numbers.items():
                assert np.array_equal(values, before.get(name, values)), (
                    f"{name} changed, and nothing says so"
                )

    def _on_disk(self):
        stats = {}
        for path in self._folder.rglob("*"):
            # A draft comes and goes, and the desk says that it saves the marking at once.
            if not path.name.endswith((".tmp", ".marking.json")) and path.is_file():
                stats[path] = path.stat().st_mtime_ns
        return stats

    def _check_files(self):
        before, self._files = self._files, self._on_disk()
        assert before.keys() <= self._files.keys(), "a file was deleted"
        for path, written in self._files.items():
            if written != before.get(path):
                assert path not in before or self.permitted[path], f"{path.name} was replaced unasked"
                self.permitted -= Counter([path])
                if path.suffix == ".costfit":
                    load_lab(path)


def _work_in(lab):
    classroom = lab.classroom
    return lab.table, lab.fit_runs.kept, lab.report, lab.results.derived, classroom.answers, classroom.draft


def _numbers_in(table):
    """Rows may be sorted, and empty ones added."""
    return {
        each.name: np.sort(each.values[~np.isnan(each.values)]) for each in table.columns if not each.formula
    }
