"""The editable table of the data."""
