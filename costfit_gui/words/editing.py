"""Words for editing and generating data."""

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.generate import Kind
from costfit_gui.words.language import N_, _, ngettext

KIND_NAMES: dict[Kind, str] = {"line": N_("A line"), "curve": N_("A curve"), "classes": N_("Two classes")}
REFUSALS: dict[str, str] = {
    "table_full": N_("A table can hold at most {rows} rows, {columns} columns and {cells} cells."),
    "column_name_length": N_("A column needs a name of 1 to {limit} characters."),
    "column_name_taken": N_("Another column is already called “{column}”."),
    "last_column": N_("A table needs at least one column."),
    "number_too_large": N_("That number is too large for a cell."),
}


def changes_sentence(table: Table) -> str:
    """How the table differs from its source. Empty if it does not."""
    edited, excluded, deleted = table.edited_count, int(table.excluded.sum()), table.deleted_count
    counts = [
        (ngettext("{count:,} cell edited", "{count:,} cells edited", edited), edited),
        (ngettext("{count:,} row excluded", "{count:,} rows excluded", excluded), excluded),
        (ngettext("{count:,} row deleted", "{count:,} rows deleted", deleted), deleted),
    ]
    changes = ", ".join(text.format(count=count) for text, count in counts if count)
    return _("The data was changed in costfit: {changes}.").format(changes=changes) if changes else ""
