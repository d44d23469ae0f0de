"""The file formats that give rows of cells: text, serial monitors and workbooks."""
