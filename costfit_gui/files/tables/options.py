"""The options for reading a table, and the result and notes that the reader returns."""

from dataclasses import dataclass

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.lab import Excerpt
from costfit_gui.files.tables.addresses import Rectangle
from costfit_gui.files.tables.source import Record
from costfit_gui.words.language import UserError, _

SPACES = " "
"""As a separator, this stands for any run of spaces and tabs."""

ENCODINGS = ("utf-8", "utf-16", "cp949", "cp1252", "cp1250")
DATE_ORDERS = ("dmy", "mdy", "ymd")
CLOCKS = ("h:mm", "m:ss")


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices of how to read a table. The reader detects each one that is None."""

    separator: str | None = None
    decimal: str | None = None
    """This is a point or a comma. A column whose numbers make sense only with the other mark keeps that."""
    header_row: int | None = None
    """This is the line of the file that holds the column names, from 1. With 0 there is none."""
    encoding: str | None = None
    sheet: str | None = None
    """This is a sheet's name, or its number from 1."""
    date_order: str | None = None
    """This is one of DATE_ORDERS, for the columns that do not settle it themselves."""
    turn: bool | None = None
    """With True, the table is transposed. With None, it is transposed if each row is a variable."""
    cells: str | None = None
    """This is where the table is, such as B3:D20. With B3:D, the reader finds its end."""
    clock: str | None = None
    """This is one of CLOCKS, and says whether 0:30 is half an hour or half a minute."""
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
    """A remark on what the reader passed over or reinterpreted. `alternative` gives the other reading."""

    text: str
    column: int | None = None
    alternative: ReadOptions | None = None
    alternative_label: str = ""


@dataclass(frozen=True)
class RawSheet:
    """The cells as the file has them, to show to the user who points out the table."""

    rows: tuple[Record, ...] = ()
    """These are the sheet's first rows, and those around the end of a long table."""
    is_whole: bool = True
    sheet_names: tuple[str, ...] = ()


class UnreadableTable(UserError):
    """A table could not be read. `sheet` has any raw cells, among which the user can still point it out."""

    def __init__(self, sentence: str, sheet: RawSheet) -> None:
        super().__init__(sentence)
        self.sheet = sheet


@dataclass(frozen=True)
class Reading:
    """A table that was read, with where it was found and notes on how it was read."""

    table: Table
    options: ReadOptions
    """These options were in fact used. Reading again with them gives the same table."""
    summary: str
    notes: tuple[Note, ...]
    cells: Rectangle
    """These are the cells of the sheet that the table came from."""
    other_tables: tuple[Rectangle, ...] = ()
    sheet: RawSheet = RawSheet()

    @property
    def excerpt(self) -> Excerpt:
        """Returns the cells and sheet that the user chose, in the form that a lab stores."""
        cells = self.options.cells
        return Excerpt(str(Rectangle.of(cells)), self.options.sheet or "") if cells else Excerpt()
