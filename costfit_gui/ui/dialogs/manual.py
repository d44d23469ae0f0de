"""The offline manual."""

import re
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl, Slot
from PySide6.QtGui import QImage, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from costfit_gui.state.session import Screen
from costfit_gui.ui.widgets.basic import describe, row
from costfit_gui.ui.widgets.dialogs import Dialog, bring_to_front, room_for_dialog
from costfit_gui.words.language import RESOURCES, _, current_language

MANUAL = RESOURCES / "manual"
JOBS = (
    "start",
    "watch-a-descent",
    "fit-a-law",
    "classify",
    "choose-a-model",
    "train-a-network",
    "hand-in-a-report",
    "give-a-lecture",
    "mark-a-class",
)
REFERENCE = (
    "window",
    "files",
    "editing",
    "data",
    "fit",
    "equations",
    "models",
    "networks",
    "results",
    "saving",
    "lessons",
    "explain",
    "check-my-numbers",
    "functions",
    "bias-variance",
    "mathematics",
    "lab-plan",
    "instructors",
    "presenting",
    "writing-lessons",
    "command-line",
    "shortcuts",
)
PAGES = JOBS + REFERENCE
INDENT = "   "
WORKSPACE_PAGES = {
    "fit": "start",
    "function": "functions",
    "bias_variance": "bias-variance",
    "data": "data",
    "results": "results",
}


def page_path(name: str) -> Path:
    """Return the page's file, in the user's language where there is a translation."""
    translated = MANUAL / current_language() / f"{name}.md"
    return translated if translated.exists() else MANUAL / translated.name


def page_title(name: str) -> str:
    with page_path(name).open(encoding="utf-8") as page:
        return page.readline().removeprefix("#").strip()


def section_name(heading: str) -> str:
    """Return what follows the # in a link to this heading. GitHub names sections in the same way."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class _Pages(QTextBrowser):
    def scroll_to_section(self, name: str) -> None:
        """Qt gives the headings of Markdown no anchors, so this first makes the heading one."""
        block, anchor = self.document().begin(), QTextCharFormat()
        anchor.setAnchor(True)
        anchor.setAnchorNames([name])
        while block.isValid():
            if block.blockFormat().headingLevel() and section_name(block.text()) == name:
                cursor = QTextCursor(block)
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(anchor)
            block = block.next()
        self.scrollToAnchor(name)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Load a resource, and shrink a picture that is wider than the page."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(str(MANUAL / "images" / QUrl(name).fileName()))
        ratio = self.devicePixelRatioF()
        width = round(ratio * min(image.width(), self.viewport().width() - 60))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(Dialog):
    """Shows the manual's pages beside their list, which has the jobs first and then the reference."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, _("costfit manual"), is_kept=True)
        self.resize(QSize(1060, 680).boundedTo(room_for_dialog(parent)))
        self.contents, self.page = QListWidget(), _Pages(openLinks=False)
        describe(self.contents, _("Contents"))
        self.contents.setSpacing(1)
        self.page.setAccessibleName(self.windowTitle())
        self.page.document().setDocumentMargin(16)
        self._entries: dict[str, QListWidgetItem] = {}
        self._add_group(_("Jobs"), JOBS)
        self._add_group(_("Reference"), REFERENCE)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.setLayout(row(self.contents, self.page, grow=self.page, spacing=0))
        self.contents.currentItemChanged.connect(self._show_entry)
        self.page.anchorClicked.connect(self._follow)

    def _add_group(self, title: str, names: tuple[str, ...]) -> None:
        heading, bold = QListWidgetItem(title, self.contents), self.contents.font()
        bold.setBold(True)
        heading.setFont(bold)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        for name in names:
            entry = self._entries[name] = QListWidgetItem(INDENT + page_title(name), self.contents)
            entry.setData(Qt.ItemDataRole.UserRole, name)

    def show_page(self, name: str) -> None:
        bring_to_front(self)
        self.contents.setCurrentItem(self._entries[name])

    @Slot(QListWidgetItem)
    def _show_entry(self, entry: QListWidgetItem) -> None:
        self.page.setSource(QUrl.fromLocalFile(page_path(entry.data(Qt.ItemDataRole.UserRole))))

    @Slot(QUrl)
    def _follow(self, link: QUrl) -> None:
        if (name := link.fileName().removesuffix(".md")) in PAGES:
            self.show_page(name)
            self.page.scroll_to_section(link.fragment())


def page_in_focus(workspace: Screen) -> str:
    """Return the manual page of the nearest widget around the focus that has one, or the workspace's."""
    widget = QApplication.focusWidget()
    while widget and not hasattr(widget, "manual_page"):
        widget = widget.parentWidget()
    page = getattr(widget, "manual_page", "")
    is_shared_panel = page in ("fit", "explain") and workspace != "fit"
    return page if page and not is_shared_panel else WORKSPACE_PAGES[workspace]
