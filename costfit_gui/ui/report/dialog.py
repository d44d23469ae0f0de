"""The dialog in which the user ticks, orders and writes under the report's sections, beside its preview."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer, Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.lessons.course import reopened_by
from costfit_gui.state.fitting.report_contents import ReportUpdater
from costfit_gui.state.session import Session
from costfit_gui.ui.report.preview import Preview
from costfit_gui.ui.report.report import request_contents, usual_title
from costfit_gui.ui.report.section import Section
from costfit_gui.ui.report.sections import (
    OWN_TEXT,
    offered_sections,
    shown_sections,
    text_under,
    with_every_choice,
)
from costfit_gui.ui.widgets.basic import (
    LiveLabel,
    add_field,
    column,
    describe,
    label,
    push_button,
    row,
    tool_button,
)
from costfit_gui.ui.widgets.dialogs import Dialog, room_for_dialog
from costfit_gui.ui.widgets.fields import CheckBox
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.results.typeset import printed_parameters
from costfit_gui.words.runs.names import earlier_data_name

TYPING_PAUSE_MS = 250
SIZE = QSize(1080, 680)
PREVIEW_SHARE = 0.62


class ReportDialog(Dialog):
    """Edits a draft of the report. However the dialog closes, the draft is kept, as one step to undo."""

    manual_page = "results"

    def __init__(self, session: Session, updater: ReportUpdater, parent: QWidget) -> None:
        super().__init__(parent, _("Export a PDF report"), is_kept=True)
        self._session, self._updater, lab = session, updater, session.lab
        self._report = lab.report
        self._offered: list[Section] = []
        size = SIZE.boundedTo(room_for_dialog(parent))
        self.preview, self.status = Preview(session, round(PREVIEW_SHARE * size.width())), LiveLabel("muted")
        self.save = push_button(_("&Save…"), clicked=self.accept, role="primary", autoDefault=False)
        close = push_button(_("Close"), clicked=self.reject, autoDefault=False)
        buttons = row(self.status, self.save, close, grow=self.status)
        question, form, chooser = self._question_of_origin(), self._form(lab), self._chooser()
        side = column(question, form, chooser, buttons, grow=chooser, spacing=8)
        self.set_contents(row(side, self.preview, grow=side, spacing=12))
        self.resize(size)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._request)
        self.preview.drawn.connect(self._count_pages)
        updater.changed.connect(self._draw)
        self.finished.connect(self._store)
        self._list_sections(OWN_TEXT)
        self._follow_origin()

    def _question_of_origin(self) -> QWidget:
        sentence = _("The title and text were written for {data}, so the report leaves them out.")
        if self._report.data_title is None:
            sentence = _("The model has changed since you wrote the text. Check that it is still true.")
        data = earlier_data_name(self._report.data_title or "")
        self.origin = label(sentence.format(data=data), "problem", wrap=True)
        self.adopt = tool_button(
            _("Use them here"), _("Use this title and text with the present data"), self._adopt
        )
        self.start_afresh = tool_button(
            _("Clear them"), _("Empty the title and the text"), self._start_afresh
        )
        self._question = QWidget()
        self._question.setLayout(column(self.origin, row(self.adopt, self.start_afresh, None), spacing=0))
        return self._question

    def _form(self, lab: Lab) -> QFormLayout:
        self.title = QLineEdit(lab.report.title, maxLength=200, placeholderText=usual_title(lab))
        self.name = QLineEdit(lab.classroom.student_name, maxLength=200)
        self.student_id = QLineEdit(lab.classroom.student_id, maxLength=200)
        # A lesson's numbers may depend on the ID, so once they are in use it is changed beside the lesson.
        classroom, other_id = lab.classroom, f"{lab.classroom.student_id}0"
        is_in_use = classroom.handout or classroom.lesson or reopened_by(other_id, classroom)
        self.student_id.setEnabled(not is_in_use)
        if is_in_use:
            self.student_id.setToolTip(
                _("Your answers depend on the ID. Change it under Lessons > Name, ID and progress.")
            )
        form = QFormLayout()
        for title, field in {
            _("Title"): self.title,
            _("Name"): self.name,
            _("Student ID"): self.student_id,
        }.items():
            add_field(form, title, field)
            field.textEdited.connect(self._wait_for_pause)
            field.returnPressed.connect(self.focusNextChild)
        return form

    def _chooser(self) -> QWidget:
        self.sections = QListWidget()
        describe(self.sections, _("Sections"), _("Tick the sections that the report should have"))
        self.sections.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.up = tool_button(_("Move up"), _("Print the chosen section earlier"), lambda: self._move(-1))
        self.down = tool_button(_("Move down"), _("Print the chosen section later"), lambda: self._move(1))
        self.whole_table = CheckBox(_("List every parameter"))
        self.whole_table.setChecked(self._report.lists_every_parameter)
        self.text_title, self.text = LiveLabel(), QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName(_("Your text"))
        self.sections.currentRowChanged.connect(self._show_chosen)
        self.sections.itemChanged.connect(self._tick)
        self.whole_table.toggled.connect(self._list_every_parameter)
        self.text.textChanged.connect(self._keep_text)
        head = row(label(_("Sections")), None, self.up, self.down)
        layout = column(head, self.sections, self.whole_table, self.text_title, self.text)
        layout.setStretchFactor(self.sections, 3)
        layout.setStretchFactor(self.text, 2)
        chooser = QWidget()
        chooser.setLayout(layout)
        self.whole_table.hide()
        return chooser

    @property
    def _chosen(self) -> Section:
        return self._offered[max(self.sections.currentRow(), 0)]

    @property
    def _draft(self) -> Lab:
        lab = self._session.lab
        classroom = replace(
            lab.classroom, student_name=self.name.text().strip(), student_id=self.student_id.text().strip()
        )
        report = replace(self._report, title=self.title.text().strip())
        if report != lab.report and report.has_writing and report.model is None:
            report = replace(report, model=lab.model)
        return replace(lab, report=report, classroom=classroom)

    def _list_sections(self, chosen: str) -> None:
        self._offered = offered_sections(self._session, self._report)
        shown = {each.name for each in shown_sections(self._session, self._report)}
        with QSignalBlocker(self.sections):
            self.sections.clear()
            for each in self._offered:
                item = QListWidgetItem(each.title, self.sections)
                item.setCheckState(Qt.CheckState.Checked if each.name in shown else Qt.CheckState.Unchecked)
                if each.name == chosen:
                    self.sections.setCurrentItem(item)
        self._mark_unprinted_text()
        self._show_chosen()

    def _mark_unprinted_text(self) -> None:
        with QSignalBlocker(self.sections):
            for place, section in enumerate(self._offered):
                item, title = self.sections.item(place), section.title
                if item.checkState() != Qt.CheckState.Checked and text_under(section, self._report).strip():
                    title = _("{section} (your text is left out)").format(section=title)
                item.setText(title)

    @Slot()
    def _show_chosen(self) -> None:
        section, place = self._chosen, self.sections.currentRow()
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < len(self._offered) - 1)
        self.text_title.show_text(_("Your text under “{section}”").format(section=section.title))
        with QSignalBlocker(self.text):
            self.text.setPlainText(text_under(section, self._report))
        is_own = section.name == OWN_TEXT
        self.text.setPlaceholderText(
            _("Your method, discussion and conclusion") if is_own else _("A caption, or a paragraph")
        )

    def _with_choice(self, name: str, **changes: Any) -> ReportText:
        report = with_every_choice(self._session, self._report)
        choices = (replace(each, **changes) if each.name == name else each for each in report.sections)
        return replace(report, sections=tuple(choices))

    @Slot(QListWidgetItem)
    def _tick(self, item: QListWidgetItem) -> None:
        name = self._offered[self.sections.row(item)].name
        self._report = self._with_choice(name, is_shown=item.checkState() == Qt.CheckState.Checked)
        self._mark_unprinted_text()
        self._request()

    def _move(self, by: int) -> None:
        report, name = with_every_choice(self._session, self._report), self._chosen.name
        choices, names = list(report.sections), [each.name for each in report.sections]
        neighbour = names.index(self._offered[self.sections.currentRow() + by].name)
        choices.insert(neighbour, choices.pop(names.index(name)))
        self._report = replace(report, sections=tuple(choices))
        self._list_sections(name)
        self._request()

    @Slot(bool)
    def _list_every_parameter(self, is_on: bool) -> None:
        self._report = replace(self._report, lists_every_parameter=is_on)
        self._request()

    @Slot()
    def _keep_text(self) -> None:
        name, text = self._chosen.name, self.text.toPlainText()
        self._report = (
            replace(self._report, text=text) if name == OWN_TEXT else self._with_choice(name, text=text)
        )
        if text.strip():
            self.sections.currentItem().setCheckState(Qt.CheckState.Checked)
        self._mark_unprinted_text()
        self._wait_for_pause()

    def _follow_origin(self) -> None:
        is_of_other_data = self._report.data_title is not None
        lab = self._session.lab
        is_of_other_model = self._report.model not in (None, lab.model) and self._report.has_writing
        self._question.setVisible(
            is_of_other_data or (is_of_other_model and self._session.workspace == "fit")
        )
        for field in (self.title, self.text):
            field.setEnabled(not is_of_other_data)
        self._request()

    def _adopt(self) -> None:
        self._report = replace(self._report, data_title=None, model=None)
        self._follow_origin()

    def _start_afresh(self) -> None:
        self._report = self._report.without_writing()
        self.title.clear()
        self._list_sections(self._chosen.name)
        self._follow_origin()

    @Slot()
    def _wait_for_pause(self) -> None:
        self._pause.start()

    @Slot()
    def _request(self) -> None:
        request_contents(self._updater, self._session, self._report)

    @Slot()
    def _draw(self) -> None:
        self.preview.stop()
        self.status.show_text(_("Preparing the preview…"))
        if (contents := self._updater.contents) is None:
            return
        offered = offered_sections(self._session, self._report)
        if [each.name for each in offered] != [each.name for each in self._offered]:
            self._list_sections(self._chosen.name)
        fits = filter(None, [contents.present, *contents.kept.values()])
        self.whole_table.setVisible(any(printed_parameters(each.record, is_whole=False)[1] for each in fits))
        self.preview.draw(self._draft, contents)

    @Slot(int)
    def _count_pages(self, count: int) -> None:
        self.status.show_text(ngettext("{count:,} page", "{count:,} pages", count).format(count=count))

    @Slot()
    def _store(self) -> None:
        QGuiApplication.inputMethod().commit()
        self._updater.changed.disconnect(self._draw)
        self._pause.stop()
        self.preview.stop()
        self._session.document.apply(_("Report"), self._draft)
