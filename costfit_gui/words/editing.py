"""Words for editing and generating data."""

from costfit_gui.core.generate import Kind
from costfit_gui.words.language import N_

KIND_NAMES: dict[Kind, str] = {"line": N_("A line"), "curve": N_("A curve"), "classes": N_("Two classes")}
REFUSALS: dict[str, str] = {
    "table_full": N_("A table can hold at most {rows} rows, {columns} columns and {cells} cells."),
    "column_name_length": N_("A column needs a name of 1 to {limit} characters."),
    "column_name_taken": N_("Another column is already called “{column}”."),
    "last_column": N_("A table needs at least one column."),
    "number_too_large": N_("That number is too large for a cell."),
}
