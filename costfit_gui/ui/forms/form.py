"""A form whose fields show the lab, and edit it through the session, with undo and locks."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFormLayout, QLabel, QWidget

from costfit_gui.settings.descent import EQUATION_TEXT
from costfit_gui.settings.setting import (
    Columns,
    HeldOutRows,
    Number,
    Numbers,
    Options,
    Setting,
    SettingValues,
    Toggle,
    Typed,
)
from costfit_gui.state.session import Session
from costfit_gui.ui.forms.alpha import AlphaField
from costfit_gui.ui.forms.columns import ColumnChoice, InputsChoice
from costfit_gui.ui.forms.formula import ConditionField, EquationField
from costfit_gui.ui.forms.held_out import HeldOutField
from costfit_gui.ui.widgets.basic import describe, label
from costfit_gui.ui.widgets.fields import (
    CheckBox,
    Counter,
    DropDown,
    FormulaField,
    NumberField,
    NumbersField,
    TextField,
)
from costfit_gui.ui.widgets.sliders import Slider, SliderField
from costfit_gui.words.language import _


def field_for(setting: Setting, session: Session | None = None) -> Any:
    """Make a setting's widget, which has `show_value` and `edited`, and perhaps `gesture` and `refused`."""
    field: Any
    match kind := setting.kind:
        case Number(slider=(low, high, notches)):
            is_log = 0 < low <= 1
            slider = Slider(low, high, notches, log=is_log, has_zero=is_log)
            field = SliderField(slider, NumberField(max(6, len(f"{high:.0f}")), whole=kind.is_whole))
        case Number(widget="counter"):
            field = Counter(*setting.bounds)
        case Number():
            field = NumberField(whole=kind.is_whole, optional=bool(kind.empty or kind.may_be_automatic))
        case Numbers():
            field = NumbersField()
        case Toggle():
            field = CheckBox(_(setting.title))
        case Options():
            field = DropDown([(value, _(title)) for value, title in kind.titles.items()])
        case Columns() if session:
            field = InputsChoice(session) if kind.is_several else ColumnChoice(session, kind.empty)
        case HeldOutRows() if session:
            field = HeldOutField(session, setting, kind.name, partial(field_for, session=session))
        case Typed(is_condition=True) if session:
            field = ConditionField(session)
        case Typed() if session and setting is EQUATION_TEXT:
            field = EquationField(session)
        case _:
            field = FormulaField() if isinstance(kind, Typed) and kind.is_formula else TextField()
    if placeholder := getattr(kind, "empty", "") or getattr(kind, "other", ""):
        field.setPlaceholderText(_(placeholder))
    for widget in (field, *field.children()):
        if isinstance(widget, QWidget) and not widget.accessibleName():
            describe(widget, _(setting.title), _(setting.tip))
    return field


class Form(QWidget):
    """Shows a row for each setting that applies, and keeps it in step with the lab."""

    def __init__(
        self,
        session: Session,
        settings: Iterable[Setting],
        applies: Callable[[Setting, SettingValues], bool] | None = None,
    ) -> None:
        """If `applies` is given, it decides which settings are shown in place of their own rule."""
        super().__init__()
        self._session, self._applies = session, applies
        self.fields: dict[Setting, Any] = {}
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setVerticalSpacing(5)
        self.rows.setHorizontalSpacing(8)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.rows.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for setting in settings:
            self._add(setting)
        self._refresh()
        session.document.changed.connect(self._refresh)
        session.restrictions_changed.connect(self._refresh)

    def _add(self, setting: Setting) -> None:
        is_alpha = isinstance(setting.kind, Number) and setting.kind.widget == "learning rate"
        field = self.fields[setting] = (
            AlphaField(self._session.runners[setting.workspace])
            if is_alpha
            else field_for(setting, self._session)
        )
        field.setObjectName(setting.name)
        if is_alpha or isinstance(field, CheckBox | EquationField):
            self.rows.addRow(field)
        else:
            title = label(setting.symbol or _(setting.title))
            title.setToolTip(field.toolTip())
            self.rows.addRow(title, field)
        field.edited.connect(partial(self._edit, setting))
        if hasattr(field, "gesture"):
            field.gesture.connect(self._session.document.set_gesture)
        if hasattr(field, "refused"):
            field.refused.connect(self._session.refuse)

    @Slot()
    def _refresh(self) -> None:
        for setting, field in self.fields.items():
            chosen = SettingValues.of(self._session.lab, setting.workspace)
            applies = self._applies(setting, chosen) if self._applies else setting.applies(chosen)
            if self.rows.isRowVisible(field) != applies:
                self.rows.setRowVisible(field, applies)
            # The held-out field locks each of its own parts, because the folds are never locked.
            field.setEnabled(isinstance(field, HeldOutField) or not self._session.is_locked(setting))
            if applies:
                self._show(setting, field, chosen)

    def _show(self, setting: Setting, field: Any, chosen: SettingValues) -> None:
        value = setting.value_in(chosen)
        if setting.title_for and isinstance(title := self.rows.labelForField(field), QLabel):
            title.setText(setting.title_for(chosen))
        match setting.kind:
            case Options(offered=offered) if offered:
                field.set_options([(each, _(title)) for each, title in offered(chosen).items()])
            case Toggle(is_inverted):
                value = value != is_inverted
            case Number(may_be_automatic=may_be_automatic) if may_be_automatic:
                field.setPlaceholderText(_("Auto") if may_be_automatic(chosen) else "")
            case Number(empty=empty) if empty and value == setting.default:
                value = None
        field.show_value(value)

    def _edit(self, setting: Setting, value: Any) -> None:
        match setting.kind:
            case Toggle(is_inverted):
                value = value != is_inverted
            case Number(is_whole, may_be_automatic=None):
                value = setting.default if value is None else round(value) if is_whole else value
        if self._session.choose(setting, value) or not isinstance(setting.kind, Typed):
            self._refresh()  # A formula that was refused stays in its field, to be mended.
