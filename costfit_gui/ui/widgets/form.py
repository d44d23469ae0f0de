"""A form whose fields show the lab, and edit it through the session, with undo and locks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from costfit_gui.core.lab import Lab
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import describe, label


@dataclass(frozen=True)
class Setting:
    name: str
    """What a lesson locks it by, and its field's object name."""
    title: str
    tip: str
    field: Any
    """A widget with `show_value` and `edited`, and perhaps `gesture` and `refused`."""
    read: Callable[[Lab], Any]
    write: Callable[[Lab, Any], Lab]
    applies: Callable[[Lab], bool] = lambda _lab: True


class Form(QWidget):
    def __init__(self, session: Session, *settings: Setting) -> None:
        super().__init__()
        self._session = session
        self._settings: list[Setting] = []
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setVerticalSpacing(5)
        self.rows.setHorizontalSpacing(8)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.rows.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for setting in settings:
            self.add(setting)
        session.document.changed.connect(self.refresh)
        session.restrictions_changed.connect(self.refresh)

    def add(self, setting: Setting, *, wide: bool = False) -> None:
        """A wide field has no label beside it."""
        field = setting.field
        field.setObjectName(setting.name.removeprefix("function."))
        for widget in (
            field,
            *field.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly),
        ):
            if not widget.accessibleName():
                describe(widget, setting.title, setting.tip)
        if wide or isinstance(field, QCheckBox):
            self.rows.addRow(field)
        else:
            title = label(setting.title)
            title.setToolTip(field.toolTip())
            self.rows.addRow(title, field)
        field.edited.connect(lambda value: self._edit(setting, value))
        if hasattr(field, "gesture"):
            field.gesture.connect(self._session.document.set_gesture)
        if hasattr(field, "refused"):
            field.refused.connect(self._session.refuse)
        self._settings.append(setting)
        self._show(setting)

    @Slot()
    def refresh(self) -> None:
        for setting in self._settings:
            self._show(setting)

    def _show(self, setting: Setting) -> None:
        lab = self._session.lab
        if self.rows.isRowVisible(setting.field) != (applies := setting.applies(lab)):
            self.rows.setRowVisible(setting.field, applies)
        setting.field.setEnabled(setting.name not in self._session.locked)
        if applies:
            setting.field.show_value(setting.read(lab))

    def _edit(self, setting: Setting, value: Any) -> None:
        self._session.edit(setting.title, lambda lab: setting.write(lab, value))
        self._show(setting)
