"""Colours and styles. A quantity has one colour everywhere, adapted from Okabe and Ito's palette."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from costfit_gui.words.language import RESOURCES


@dataclass(frozen=True)
class Colours:
    """The colours of one theme, named by what they are used for."""

    window: str
    card: str
    border: str
    grid: str
    text: str
    muted: str
    data: str
    model: str
    """This colours the present run's fit, path and J, and is the accent of the controls."""
    best: str
    start: str
    error: str
    validation: str
    test: str
    classes: tuple[str, str]
    series: tuple[str, ...]


LIGHT = Colours(
    window="#eef1f5",
    card="#ffffff",
    border="#d3d9e2",
    grid="#edf0f4",
    text="#1b2330",
    muted="#5b6675",
    data="#46536a",
    model="#0a6cc0",
    best="#008a63",
    start="#c47f00",
    error="#cc4e00",
    validation="#7a5cd0",
    test="#b0498c",
    classes=("#3f9fd8", "#d98a00"),
    series=("#b0498c", "#c47f00", "#2b9eb3", "#7a5cd0", "#8a6a45", "#6f8f1f"),
)
DARK = Colours(
    window="#14181f",
    card="#1e242e",
    border="#38414f",
    grid="#283039",
    text="#e6eaf0",
    muted="#a0abba",
    data="#b9c4d6",
    model="#58aef5",
    best="#35cc9c",
    start="#f0b03a",
    error="#ff8a4d",
    validation="#b09af5",
    test="#e58fc4",
    classes=("#56b4e9", "#f0b03a"),
    series=("#e58fc4", "#f0b03a", "#5fd0e0", "#b09af5", "#c9a57c", "#b5d15a"),
)

_current = LIGHT


def colours() -> Colours:
    return _current


def set_colours(chosen: Colours) -> None:
    global _current
    _current = chosen


@contextmanager
def paper_colours() -> Iterator[None]:
    """Whatever is built and drawn inside is light, for printing."""
    before = colours()
    set_colours(LIGHT)
    try:
        yield
    finally:
        set_colours(before)


def small_font() -> QFont:
    """Return the font of legends and ticks. In a presentation it is as large as the rest."""
    font, app = QFont(QApplication.font()), QApplication.instance()
    font.setPointSizeF(font.pointSizeF() * (1 if app and app.property("is_presenting") else 0.9))
    return font


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def tint(colour: str, share: float) -> str:
    """Return an opaque mix of this share of a colour with the card's background."""
    front, back = QColor(colour), QColor(_current.card)
    channels = [(front.red(), back.red()), (front.green(), back.green()), (front.blue(), back.blue())]
    return "#" + "".join(f"{round(share * a + (1 - share) * b):02x}" for a, b in channels)


def palette() -> QPalette:
    c, role = _current, QPalette.ColorRole
    result = QPalette(QColor(tint(c.border, 0.15)), QColor(c.window))
    for roles, colour in [
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), c.text),
        ((role.Base, role.ToolTipBase, role.HighlightedText), c.card),
        ((role.AlternateBase,), tint(c.border, 0.2)),
        ((role.Highlight, role.Accent, role.Link), c.model),
        ((role.PlaceholderText,), c.muted),
    ]:
        for each in roles:
            result.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        result.setColor(QPalette.ColorGroup.Disabled, each, QColor(tint(c.muted, 0.65)))
    return result


STYLE = """
QFrame[role="card"] {{ background: {card}; border: 1px solid {border}; border-radius: 8px; }}
QScrollArea, QScrollArea > QWidget > QWidget[role="sheet"], QScrollArea > .QWidget {{
    background: transparent; border: none; }}
QSplitter::handle {{ background: transparent; }}
QLabel[role="title"] {{ font-weight: 600; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="problem"] {{ color: {error}; }}
QLineEdit {{ background: {card}; border: 1px solid {border}; border-radius: 4px; padding: 2px 3px; }}
QLineEdit:focus {{ border-color: {model}; }}
QLineEdit:disabled {{ background: {window}; }}
QLineEdit[invalid="true"] {{ border-color: {error}; background: {error_tint}; }}
QCheckBox::indicator, QListView::indicator {{ width: 0.8em; height: 0.8em;
    border: 1px solid {muted}; border-radius: 3px; }}
QListView::indicator {{ background: {card}; }}
QCheckBox::indicator:checked, QListView::indicator:checked {{
    background: {accent}; border-color: {accent}; image: url("{tick}"); }}
QListView::indicator:checked:selected {{ border-color: {card}; }}
QCheckBox::indicator:disabled, QListView::indicator:disabled {{ border-color: {border}; }}
QCheckBox::indicator:checked:disabled {{ background: {faint}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 2px 3px; }}
QToolButton:hover {{ background: {hover}; }}
QToolButton:focus {{ border-color: {model}; }}
QToolButton::menu-indicator {{ image: none; }}
QToolButton[role="tab"] {{ color: {muted}; padding: 2px 0; }}
QToolButton[role="tab"]:checked {{ color: {model}; background: {model_tint}; }}
QToolButton[role="part"] {{ color: {muted}; padding: 2px 0; border-radius: 0; }}
QToolButton[role="part"]:checked {{ color: {model}; border-bottom: 2px solid {model}; }}
QToolButton[role="link"] {{ color: {model}; }}
QToolButton[role="tab"]:disabled, QToolButton[role="link"]:disabled {{ color: {faint}; }}
QPushButton[role="primary"] {{ background: {model}; color: {card}; font-weight: 600;
    border: 2px solid transparent; border-radius: 6px; padding: 4px 18px; }}
QPushButton[role="primary"]:hover {{ background: {model_soft}; }}
QPushButton[role="primary"]:focus {{ border-color: {text}; }}
QPushButton[role="primary"]:disabled {{ background: {border}; color: {muted}; }}
QFrame[kind] {{ border-radius: 6px; border: 1px solid {border}; }}
QFrame[kind="plain"] {{ border-color: transparent; }}
Notices QFrame[kind="plain"] {{ background: {card}; border-color: {border}; }}
QFrame[kind="info"] {{ background: {model_tint}; }}
QFrame[kind="good"] {{ background: {best_tint}; border-color: {best}; }}
QFrame[kind="warning"] {{ background: {start_tint}; border-color: {start}; }}
QFrame[kind="error"] {{ background: {error_tint}; border-color: {error}; }}
QTableView {{ border: none; gridline-color: {grid}; selection-background-color: {selection};
    selection-color: {text}; }}
QHeaderView, QTableCornerButton::section {{ background: {card}; border: none; }}
QHeaderView::section {{ background: {card}; color: {muted}; border: none;
    border-bottom: 1px solid {border}; padding: 2px 5px; }}
QHeaderView::section:vertical {{ border-bottom: 1px solid {grid}; }}
QTableWidget::item {{ padding-right: 8px; }}
QScrollBar {{ background: transparent; width: 11px; height: 11px; }}
QScrollBar::handle {{ background: {border}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::handle:hover {{ background: {faint}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QAbstractScrollArea::corner {{ background: transparent; border: none; }}
QMenu {{ menu-scrollable: 1; }}
"""


def style_sheet() -> str:
    c = _current
    tints = {f"{name}_tint": tint(getattr(c, name), 0.13) for name in ("model", "best", "start", "error")}
    mixes = {
        "faint": tint(c.muted, 0.55),
        "hover": tint(c.border, 0.5),
        "model_soft": tint(c.model, 0.85),
        "selection": tint(c.model, 0.25),
    }
    tick = (RESOURCES / "icons" / "tick.png").as_posix()
    return STYLE.format(**asdict(c), **tints, **mixes, accent=LIGHT.model, tick=tick)
