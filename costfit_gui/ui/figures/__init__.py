"""Any panel as a figure: drawn afresh on white, for a file, the clipboard or the report."""
