import subprocess
import sys
import threading
from dataclasses import replace

import openpyxl
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMenu

from costfit_gui.core.lab import edits
from costfit_gui.core.lab.classroom import Classroom
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.files.tables.origin import Origin
from costfit_gui.state.document import LabFile
from costfit_gui.state.remembered.recovery import RecoveryFolder
from costfit_gui.ui.dialogs.import_preview import ImportPreview
from tests.files.sample_lab import contents, sample_lab
from tests.ui.answering import answering, click_notice
from tests.ui.student import LEFT, wait_until

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def data(tmp_path):
    (tmp_path / "집 값.csv").write_bytes("측정 결과\n\n크기;가격\n1,5;3\n2,5;5\n4;8,5\n".encode("cp949"))
    return tmp_path / "집 값.csv"


def open_path(student, path, **options):
    student.services.opener.open_path(path, **options)
    student.settle()


def columns(student):
    return {column.name: column.values.tolist() for column in student.session.lab.table.columns}


def edit_a_cell(student):
    assert student.session.edit("edit", lambda lab: edits.set_cells(lab, [0], 0, [[9.0]]))
    student.settle()


def test_a_file_opens_through_the_dialog_and_needs_no_saving(student, data):
    with answering(data):
        student.press(Qt.Key.Key_O, CTRL)
    assert columns(student) == {"크기": [1.5, 2.5, 4], "가격": [3, 5, 8.5]}
    assert "3 rows, header on line 3" in student.notices
    assert student.runner.frame.problem.data.labels == ("크기",)
    assert not student.window.isWindowModified()
    student.menu("undo")
    assert student.session.lab.title == "47 houses (42 synthetic)"
    assert "header on line" not in student.notices


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # What replaces it is missing from older Qt.
def test_a_file_dropped_on_a_plot_opens_and_is_remembered(student, data):
    content, window = QMimeData(), student.window
    content.setUrls([QUrl.fromLocalFile(data)])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(550, 250), actions, content, LEFT, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(window.windowHandle(), event)
    student.settle()
    assert (student.session.lab.title, event.dropAction()) == (data.name, Qt.DropAction.CopyAction)
    student.menu("new")
    window.menuBar().findChild(QMenu, "recent").aboutToShow.emit()
    student.menu("recent:1")
    assert student.session.lab.title == data.name


def test_a_paste_outside_the_table_opens_a_table(student):
    QApplication.clipboard().setText("a\tb\n1\t2\n3\t5\n")
    student.press(Qt.Key.Key_V, CTRL, student.transport.run)
    assert columns(student) == {"a": [1, 3], "b": [2, 5]}


def test_the_other_reading_is_one_click_away(student, tmp_path):
    (tmp_path / "a.tsv").write_text("x\ty\n1,395\t1\n2,120\t2\n3,005\t4\n")
    open_path(student, tmp_path / "a.tsv")
    assert columns(student)["x"] == [1395, 2120, 3005]
    student.click(student.contents.notices.banners["data"].buttons[0])
    assert columns(student)["x"] == [1.395, 2.12, 3.005]


def test_the_preview_overrides_the_reading(student, data):
    open_path(student, data)
    click_notice(student, "Preview")
    preview = student.window.findChild(ImportPreview)
    assert preview.raw.model().index(0, 0).data() == "측정 결과"
    assert preview.fields["separator"].currentText() == "Auto: Semicolon"
    preview.activateWindow()
    wait_until(preview.isActiveWindow)
    student.type(preview.fields["header_row"], "99")
    assert "line 99" in preview.status.message.text()
    assert not preview.use.isEnabled()
    student.type(preview.fields["header_row"], "4")
    assert student.session.lab.table.row_count == 3
    student.click(preview.use)
    assert list(columns(student).values()) == [[2.5, 4], [5, 8.5]]


def test_the_preview_chooses_a_sheet(student, tmp_path):
    book = openpyxl.Workbook()
    for sheet, name in [(book.active, "first"), (book.create_sheet("Other"), "second")]:
        for line in (["x", name], [1, 2], [2, 3], [4, 4]):
            sheet.append(line)
    book.save(tmp_path / "a.xlsx")
    open_path(student, tmp_path / "a.xlsx")
    click_notice(student, "Preview")
    preview = student.window.findChild(ImportPreview)
    student.choose(preview.fields["sheet"], "Other")
    student.click(preview.use)
    assert list(columns(student)) == ["x", "second"]


@pytest.mark.parametrize(("name", "cause"), [("a.csv", "empty"), ("a.costfit", "damaged")])
def test_a_failed_load_leaves_the_lab_untouched(student, tmp_path, name, cause):
    edit_a_cell(student)
    before = student.session.lab
    (tmp_path / name).touch()
    with answering():
        open_path(student, tmp_path / name)
    assert student.session.lab is before
    assert cause in student.notices


def test_a_slow_load_shows_progress_and_can_be_cancelled(student, data, monkeypatch):
    def endless(_origin, checkpoint, progress):
        while not threading.Event().wait(0.002):
            checkpoint()
            progress(0.5)

    monkeypatch.setattr(Origin, "read", endless)
    before, notices = student.session.lab, student.session.notices
    student.services.opener.open_path(data)
    wait_until(lambda: "opening" in notices and notices["opening"].progress == 0.5)
    click_notice(student, "Cancel")
    assert student.session.lab is before
    assert "opening" not in notices


def test_a_refused_option_still_opens_the_data(student, data):
    def adjust(_lab):
        raise Refusal("unknown_column", column="z", known=["a"])

    open_path(student, data, adjust=adjust)
    assert student.session.lab.title == data.name
    assert "no column “z”" in student.notices


def test_a_saved_lab_reopens_to_the_same_run_and_holds_no_path(student, data, tmp_path):
    open_path(student, data)
    student.set("alpha", 0.3)
    student.run_to_end()
    costs = student.runner.frame.trace.costs.tolist()
    with answering(tmp_path / "week 1.2"):
        student.press(Qt.Key.Key_S, CTRL)
    saved = tmp_path / "week 1.2.costfit"
    assert not student.window.isWindowModified()
    assert tmp_path.name not in repr(load_lab(saved))
    student.menu("new")
    assert student.session.document.file is None
    open_path(student, saved)
    student.run_to_end()
    assert student.runner.frame.trace.costs.tolist() == costs
    edit_a_cell(student)
    with answering():
        student.menu("save")
    assert load_lab(saved).table.columns[0].cell(0) == 9


@pytest.mark.parametrize("way", ["close", "new", "example:three-points", "table", "lab"])
def test_every_way_to_lose_an_edit_asks_first(student, data, tmp_path, way):
    save_lab(tmp_path / "other.costfit", sample_lab())
    edit_a_cell(student)
    edited = student.session.lab

    def leave():
        if way == "close":
            student.window.close()
        elif way in ("table", "lab"):
            open_path(student, data if way == "table" else tmp_path / "other.costfit")
        else:
            student.menu(way)
        return student.session.lab is not edited or not student.window.isVisible()

    with answering("Cancel", "Save", None):
        assert not leave()
        assert not leave()
    with answering("Save", tmp_path / "mine.costfit"):
        assert leave()
    assert contents(load_lab(tmp_path / "mine.costfit")) == contents(edited)


def test_unsaved_answers_stay_unsaved_under_other_data(student):
    student.session.edit("", lambda lab: replace(lab, classroom=Classroom(student_name="Kim")))
    student.menu("example:three-points")
    assert student.window.isWindowModified()


def test_a_failed_save_keeps_the_window_open(student, tmp_path):
    student.session.document.mark_saved(
        student.session.lab, LabFile(tmp_path / "unplugged" / "a.costfit", ())
    )
    edit_a_cell(student)
    with answering("Save"):
        assert not student.window.close()
    assert "no such folder" in student.notices
    with answering(tmp_path / "a.costfit"):
        click_notice(student, "Save elsewhere")
    assert not student.window.isWindowModified()


def test_exports_need_a_run_and_never_touch_the_source(student, data, tmp_path):
    before = data.read_bytes()
    open_path(student, data)
    student.menu("export_history")
    click_notice(student, "Run")
    with answering(tmp_path / "h", tmp_path / "p", tmp_path / "s", data):
        for name in ("history", "predictions", "script", "predictions"):
            student.menu(f"export_{name}")
    assert "came from" in student.notices
    assert data.read_bytes() == before
    assert len((tmp_path / "h.csv").read_text("utf-8").splitlines()) == student.runner.frame.trace.steps + 2
    assert "predicted 가격" in (tmp_path / "p.csv").read_text("utf-8")
    assert "def gradient" in (tmp_path / "s.py").read_text("utf-8")


EDIT_AND_WAIT = """
import sys
from PySide6.QtCore import QCoreApplication
from costfit_gui.core.lab.edits import blank_lab
from costfit_gui.state.document import Document
from costfit_gui.state.remembered import recovery

recovery.SHORTEST_DELAY_MS = 1
app = QCoreApplication()
document = Document(blank_lab())
keeper = recovery.Recovery(document, app)
document.apply("edit", blank_lab(title="unsaved"))
while not keeper.own.path.exists():
    app.processEvents()
print("kept", flush=True)
sys.stdin.read()
"""


def test_work_is_offered_after_a_crash_but_not_while_its_owner_lives(student, private_home):
    offer = student.services.recovery_offer
    command = [sys.executable, "-c", EDIT_AND_WAIT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        assert other.stdout.readline() == "kept\n"
        offer.start()
        other.kill()
    assert "recovery" not in student.session.notices
    offer.start()
    student.settle()
    click_notice(student, "Recover")
    assert student.session.lab.title == "unsaved"
    assert [load_lab(path).title for path in private_home.rglob("*.costfit")] == ["unsaved"]
    with answering("Don’t save"):
        assert student.window.close()
    assert not list((private_home / "recovery").iterdir())


def test_saving_removes_the_copy(student, private_home, tmp_path):
    edit_a_cell(student)
    student.services.recovery_offer.recovery.write()
    student.settle()
    assert list(private_home.rglob("*.costfit"))
    with answering(tmp_path / "a"):
        student.menu("save")
    assert not list((private_home / "recovery").iterdir())


def test_a_damaged_copy_can_be_discarded(student, private_home):
    copy = RecoveryFolder(private_home / "recovery" / "old")
    assert copy.claim()
    copy.path.write_text("half")
    copy.release()
    student.services.recovery_offer.start()
    student.settle()
    click_notice(student, "Recover")
    assert "damaged" in student.notices
    with answering("Discard it"):
        click_notice(student, "Discard")
    assert not {"recovery", "recovering"} & student.session.notices.keys()
    assert not list((private_home / "recovery").iterdir())


def test_a_folder_that_cannot_hold_a_copy_gives_a_warning(student, private_home):
    (private_home / "recovery").touch()
    edit_a_cell(student)
    student.services.recovery_offer.recovery.write()
    assert "save often" in student.notices
