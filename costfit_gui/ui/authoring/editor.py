"""The editor's window: the pages and their tasks, the form of the selected one, and its preview."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt, Slot
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QMenu, QToolButton, QTreeWidget, QTreeWidgetItem, QWidget

from costfit_gui.core.lab.classroom import stem_of
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.course import Course, bundled_lessons
from costfit_gui.lessons.drafting import Draft, Tables, move, remove, save_lesson, text_in
from costfit_gui.lessons.format.lesson import Lesson
from costfit_gui.lessons.format.markup import blocks_of
from costfit_gui.lessons.reading import read_lesson
from costfit_gui.lessons.task_templates import TEMPLATES
from costfit_gui.lessons.validation import answer_key, require_steady_key
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.teaching.lesson_drafter import LessonDrafter
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.authoring.fields import KeysField
from costfit_gui.ui.authoring.tab_order import follow_layout_with_tab, tab_stops
from costfit_gui.ui.classroom.page import heading, rule
from costfit_gui.ui.classroom.prose import Passage
from costfit_gui.ui.widgets.basic import (
    column,
    describe,
    discard,
    label,
    menu_text,
    push_button,
    row,
    scrolling,
    show_message,
    tool_button,
)
from costfit_gui.ui.widgets.dialogs import Button, Dialog, ask, ask_lesson_path, ask_save_path
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.ui.widgets.flow import Flow
from costfit_gui.ui.widgets.typing import after_typing, commit_typing
from costfit_gui.words.language import LANGUAGES, UserError, _
from costfit_gui.words.refusals import listed

PLACE = Qt.ItemDataRole.UserRole
LESSON = -1, -1
"""The place in the outline of the lesson as a whole."""


class LessonEditor(Dialog):
    """The dialog in which an instructor writes, tries and saves a lesson."""

    manual_page = "presenting"

    def __init__(
        self, lesson_state: LessonState, shown_panels: Callable[[], list[str]], parent: QWidget
    ) -> None:
        super().__init__(parent, _("Write a lesson"), is_kept=True)
        self._lesson_state = lesson_state
        self._shown_panels = shown_panels
        self._job = Job(self)
        self._has_changed = ChangeTracker()
        self.author = author = LessonDrafter(lesson_state.session, self)
        self.tree, self.language = QTreeWidget(), DropDown(list(LANGUAGES.items()))
        self.tree.setHeaderHidden(True)
        self.tree.setItemsExpandable(False)
        self.tree.setRootIsDecorated(False)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        describe(
            self.tree, _("Pages and tasks"), _("Type a page’s number to go to it. Shift selects several.")
        )
        describe(self.language, _("Write in"))
        self.language.show_value(author.language)
        self.language.edited.connect(author.write_in)
        self.tree.currentItemChanged.connect(self._select)
        commands: dict[str, tuple[str, str, Callable[[], object] | None]] = {
            "view": (_("+ This view"), _("Add the main window’s view as a page"), self.add_view),
            "text": (_("+ Text page"), _("Add a page of text alone"), partial(author.add_page, ())),
            "task": (_("+ Task"), _("Add a task to this page"), None),
            "up": ("↑", _("Move the selected page or task up (Alt+↑)"), partial(self._move, -1)),
            "down": ("↓", _("Move the selected page or task down (Alt+↓)"), partial(self._move, 1)),
            "remove": (
                _("Remove"),
                _("Remove the selected page or task. Ctrl+Z brings it back."),
                self._remove,
            ),
            "retake": (_("Use the current view"), _("Give this page the main window’s view"), self._retake),
        }
        self.buttons = {name: tool_button(*command) for name, command in commands.items()}
        self.buttons["task"].setMenu(menu := QMenu(self))
        self.buttons["task"].setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        for template, title in TEMPLATES.items():
            menu.addAction(_(title), partial(after_typing, partial(author.add_task, template)))

        self.form: KeysField | None = None
        self._welcome = label(
            _("Set up any view in the main window, and add it as a page. Or press New, to copy a lesson."),
            "muted",
            wrap=True,
        )
        self._forms = column(self._welcome, None, margins=(0, 0, 4, 0))
        forms = scrolling(self._forms)
        self._preview, card = column(), QFrame()
        self.preview: QWidget | None = None
        self._items: dict[tuple[int, int], QTreeWidgetItem] = {}
        card.setProperty("role", "card")
        area = scrolling(self._preview)
        self.language.setMinimumContentsLength(7)
        head = row(label(_("Preview"), "muted"), None, label(_("Write in"), "muted"), self.language)
        card.setLayout(column(head, area, grow=area, margins=(12, 6, 8, 8)))
        line = self.fontMetrics().height()
        card.setFixedWidth(20 * line)
        self.tree.setFixedWidth(15 * line)
        outline = column(self.tree, Flow(*self.buttons.values(), gap=6), grow=self.tree)

        self.problem = label("", "problem", wrap=True)
        actions: dict[str, Callable[[], object] | None] = {
            _("New"): None,
            _("Open…"): self._open,
            _("Try it"): self._try,
            _("&Save…"): self._save,
            _("Close"): self.reject,
        }
        self.actions_by_text = {
            text: push_button(text, clicked=action, autoDefault=False) for text, action in actions.items()
        }
        self.actions_by_text[_("&Save…")].setProperty("role", "primary")
        self.actions_by_text[_("New")].setMenu(menu := QMenu(self))
        menu.addAction(_("An empty lesson"), partial(self._begin, None))
        menu.addSeparator()
        for lesson in bundled_lessons():
            text = _("A copy of “{title}”").format(title=lesson.title)
            menu.addAction(menu_text(text), partial(self._begin, lesson))
        body = row(outline, forms, card, grow=forms, spacing=12)
        bottom = row(self.problem, *self.actions_by_text.values(), grow=self.problem)
        self.set_contents(body, bottom, grow=body)
        self.resize(parent.size().boundedTo(self.screen().availableSize()) * 0.86)
        QShortcut(QKeySequence.StandardKey.Undo, self, lesson_state.session.document.undo)
        for keys in ("Ctrl+Y", "Ctrl+Shift+Z"):
            QShortcut(QKeySequence(keys), self, lesson_state.session.document.redo)
        QShortcut(
            QKeySequence.StandardKey.Delete,
            self.tree,
            self._remove,
            context=Qt.ShortcutContext.WidgetShortcut,
        )
        QShortcut(QKeySequence("Alt+Up"), self, partial(self._move, -1))
        QShortcut(QKeySequence("Alt+Down"), self, partial(self._move, 1))
        author.changed.connect(self._refresh)
        self._refresh()

    def add_view(self) -> None:
        self.author.add_page(self._shown_panels())

    def _retake(self) -> None:
        author = self.author

        def retaken() -> Draft:
            (setup, files), place = author.view(self._shown_panels()), author.page
            draft = author.draft.with_page(place, setup, files)
            return draft.changed(
                lambda top: top["page"][place].update(top["page"].pop(place + 1) | {"setup": setup})
            )

        author.keep(retaken)

    def _move(self, way: int) -> None:
        """Moves the selected task, or else the page, up (−1) or down (1)."""
        commit_typing()
        author, page, task = self.author, self.author.page, self.author.task
        if page >= 0:
            self._has_changed("form")  # The same place is about to hold something else.
            author.edit_lesson(lambda tables: move(tables, page, task, way))
            author.select(*((page, max(task + way, 0)) if task >= 0 else (max(page + way, 0), -1)))

    def _remove(self) -> None:
        chosen = [place for place, item in self._items.items() if item.isSelected() and place != LESSON]
        if chosen:
            self.author.edit_lesson(lambda tables: remove(tables, chosen))
            self.author.select(*min(chosen))

    def _begin(self, lesson: Lesson | None) -> None:
        """Starts a lesson that is empty, or a copy of this one."""
        if self._may_replace_draft():
            self.author.keep(lambda: Draft.copy_of(lesson) if lesson else Draft())
            self.author.select(0)
            # An untouched copy is nothing to lose.
            self._lesson_state.draft_on_disk = self.author.draft.source

    def _may_replace_draft(self) -> bool:
        commit_typing()
        draft = self.author.draft
        if not draft.pages or draft.source == self._lesson_state.draft_on_disk:
            return True
        question = _("The lesson that you are writing has not been saved to a lesson file. Replace it?")
        return ask(self, question, {Button.Cancel: _("Cancel"), Button.Yes: _("Replace")}) == Button.Yes

    def _open(self) -> None:
        if self._may_replace_draft() and (path := ask_lesson_path(self)):
            self.author.keep(lambda: Draft((lesson := read_lesson(path)).source, lesson.files))
            self.author.select(0)
            if not self.author.problem:
                self._lesson_state.draft_on_disk = self.author.draft.source

    def _checked(self, then: Callable[[Lesson], None]) -> None:
        """Validates the draft in the background, and calls `then` only if all of it works."""
        commit_typing()
        draft, lab = self.author.draft, self._lesson_state.session.lab

        def work(worker: Worker) -> Lesson:
            answer_key(lesson := draft.lesson(), course := Course(lab, worker.checkpoint))
            require_steady_key(lesson, course)
            return lesson

        self._job.start(work, then, failed=self.author.complain)

    def _try(self) -> None:
        page = max(self.author.page, 0)  # The draft may gain pages while it is checked.

        def play(lesson: Lesson) -> None:
            self.hide()
            self._lesson_state.try_out(lesson, page)

        self._checked(play)

    def _save(self) -> None:
        def write(lesson: Lesson) -> None:
            name = (stem_of(str(lesson.title)) or "lesson") + ".toml"
            if path := ask_save_path(self, _("Save the lesson"), name, _("Lesson")):
                try:
                    save_lesson(path, lesson)
                except UserError as error:
                    self.author.complain(explain(error))
                    return
                self._lesson_state.draft_on_disk = lesson.source
                text = (
                    _("Saved “{file}”. It also needs {files}, saved beside it. Always copy them together.")
                    if lesson.files
                    else _("Saved “{file}”.")
                )
                files = listed([f"“{each.name}”" for each in lesson.files])
                show_message(self.problem, text.format(file=path.name, files=files))

        self._checked(write)

    @Slot(QTreeWidgetItem)
    def _select(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.author.select(*item.data(0, PLACE))

    @Slot()
    def _refresh(self) -> None:
        author, draft = self.author, self.author.draft
        show_message(self.problem, author.problem, "problem")
        self._show_outline(draft)
        self._welcome.setVisible(not draft.pages)
        for name, button in self.buttons.items():
            button.setEnabled(author.page >= 0 or name in ("view", "text"))
        for text in (_("Try it"), _("&Save…")):
            self.actions_by_text[text].setEnabled(bool(draft.pages))
        self._show_form(draft)
        page = draft.page_as_read(max(author.page, 0)) if draft.pages else {}
        if self._has_changed("preview", page, author.findings, author.language):
            self._show_preview(page)

    def _show_form(self, draft: Draft) -> None:
        """Shows the selected table. Its form is made anew when the selection or its possible keys change."""
        author = self.author
        subject = author.page, author.task, author.language, author.screen, author.selected.get("check")
        if self._has_changed("form", subject, author.selected.get("kind"), len(self._items)):
            had_focus = self.form and self.form.isAncestorOf(self.focusWidget())
            if self.form:
                self.form.blockSignals(True)  # What it still holds belongs to another table.
                discard(self.form)
            self.form = KeysField(author.keys, author) if draft.pages else None
            if self.form:
                self.form.edited.connect(lambda table: author.replace_selected(table or {}))
                self.form.show_value(author.selected)
                self._forms.insertWidget(0, self.form)
                self.form.show()
                follow_layout_with_tab(self)
                if had_focus:
                    tab_stops(self.form)[0].setFocus()
        elif self.form:
            self.form.show_value(author.selected)

    def _show_outline(self, draft: Draft) -> None:
        language, pages = self.author.language, draft.pages
        entries = {LESSON: text_in(draft.tables, "title", language)} if pages else {}
        for number, page in enumerate(pages):
            entries[number, -1] = f"{number + 1}. {text_in(page, 'title', language)}"
            for place, task in enumerate(page.get("task", [])):
                entries[number, place] = text_in(task, "ask", language)
        with QSignalBlocker(self.tree):
            if self._has_changed("outline", list(entries)):
                self.tree.clear()
                self._items = {}
                for number, place in entries:
                    parent = self._items[number, -1] if place >= 0 else self.tree
                    item = self._items[number, place] = QTreeWidgetItem(parent)
                    item.setData(0, PLACE, (number, place))
                self.tree.expandAll()
            for key, text in entries.items():
                self._items[key].setText(0, " ".join(text.split())[:100])
            if pages:
                (font := self.tree.font()).setBold(True)
                self._items[LESSON].setFont(0, font)
                if self.tree.currentItem() is not (item := self._items[self.author.page, self.author.task]):
                    self.tree.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _show_preview(self, page: Tables) -> None:
        def passage(text: str) -> QWidget:
            try:
                blocks_of(text)
            except (Refusal, UserError) as error:
                return label(explain(error), "problem", wrap=True)
            return Passage(text, self.author.draft.files)

        language = self.author.language
        parts = [heading(text_in(page, "title", language)), passage(text_in(page, "text", language))]
        findings = dict(enumerate(self.author.findings))
        for place, task in enumerate(page.get("task", [])):
            answer, doubt = findings.get(place, ("", ""))
            parts += [rule(), passage(text_in(task, "ask", language))]
            if answer:
                parts.append(label(_("The answer: {answer}").format(answer=answer), "title", wrap=True))
            if doubt:
                parts.append(label(doubt, "problem", wrap=True))
        if self.preview:
            discard(self.preview)
        self.preview = QWidget()
        self.preview.setLayout(column(*parts, None, spacing=8))
        self._preview.addWidget(self.preview)
