"""What the user can tell the reader, and what the reader tells the user."""

from dataclasses import dataclass

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.lab import Excerpt
from costfit_gui.files.tables.addresses import Rectangle
from costfit_gui.files.tables.source import Record
from costfit_gui.words.language import UserError, _

SPACES = " "
"""As a separator: any run of spaces and tabs."""

ENCODINGS = ("utf-8", "utf-16", "cp949", "cp1252", "cp1250")
DATE_ORDERS = ("dmy", "mdy", "ymd")
CLOCKS = ("h:mm", "m:ss")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader."""

    separator: str | None = None
    decimal: str | None = None
    """A point or a comma. A column whose numbers make sense only with the other mark keeps that one."""
    header_row: int | None = None
    """The line of the file that holds the column names, from 1. With 0 there is none."""
    encoding: str | None = None
    sheet: str | None = None
    """A sheet's name, or its number from 1."""
    date_order: str | None = None
    """One of DATE_ORDERS, for the columns that do not settle it themselves."""
    turn: bool | None = None
    """Whether rows become columns. Left to the reader, they do where each row is a variable."""
    cells: str | None = None
    """Where the table is, such as B3:D20. With B3:D, the reader finds its end."""
    clock: str | None = None
    """One of CLOCKS: whether 0:30 is half an hour or half a minute."""
    fill: bool | None = None
    """With False, the label at the head of a group is not given to the rows below it."""

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n\0'):
            raise UserError(_("The separator must be one character, such as a comma or a semicolon."))
        if self.decimal not in (None, ".", ","):
            raise UserError(_("The decimal mark must be a point or a comma."))
        if self.header_row is not None and self.header_row < 0:
            raise UserError(_("The header row must be a line number, or 0 for no header."))
        if self.date_order not in (None, *DATE_ORDERS):
            raise UserError(_("The date order must be dmy, mdy or ymd: day, month or year first."))
        if self.cells is not None:
            Rectangle.of(self.cells)
        if self.encoding is not None and not _is_encoding(self.encoding):
            raise UserError(
                _("“{encoding}” is not an encoding. Try one of these: {choices}.").format(
                    encoding=self.encoding, choices=", ".join(ENCODINGS)
                )
            )


def _is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return True


DETECT = ReadOptions()


@dataclass(frozen=True)
class Note:
    """Something that was passed over or reinterpreted. `alternative` gives the other reading, if any."""

    text: str
    column: int | None = None
    alternative: ReadOptions | None = None
    alternative_label: str = ""


@dataclass(frozen=True)
class RawSheet:
    """The cells as the file has them."""

    rows: tuple[Record, ...] = ()
    """The first ones, and those around the end of a long table."""
    is_whole: bool = True
    sheet_names: tuple[str, ...] = ()


class UnreadableTable(UserError):
    """The file has cells, among which the user can still point out the table."""

    def __init__(self, sentence: str, sheet: RawSheet) -> None:
        super().__init__(sentence)
        self.sheet = sheet


@dataclass(frozen=True)
class Reading:
    table: Table
    options: ReadOptions
    """What was in fact used. Reading again with these gives the same table."""
    summary: str
    notes: tuple[Note, ...]
    cells: Rectangle
    """Where the table is."""
    other_tables: tuple[Rectangle, ...] = ()
    sheet: RawSheet = RawSheet()

    @property
    def excerpt(self) -> Excerpt:
        """What a lab keeps of the user's choice of cells."""
        cells = self.options.cells
        return Excerpt(str(Rectangle.of(cells)), self.options.sheet or "") if cells else Excerpt()
