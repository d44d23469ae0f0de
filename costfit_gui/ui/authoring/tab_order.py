"""The order in which Tab goes through a form whose rows come and go."""

from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def tab_stops(widget: QWidget) -> list[QWidget]:
    """Returns the controls in a widget, in the order in which they are laid out.

    A widget whose children were not made in that order lists them as `parts`.
    """
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        return [widget]
    parts = getattr(widget, "parts", None) or widget.children()
    inside = (each for each in parts if isinstance(each, QWidget) and not each.isWindow())
    return [stop for each in inside for stop in tab_stops(each)]


def follow_layout_with_tab(window: QWidget) -> None:
    """Makes Tab go through a window as it is laid out. Qt's own order puts every new row last."""
    for first, second in pairwise(tab_stops(window)):
        QWidget.setTabOrder(first, second)
