"""Guided lessons, handouts and marking, without Qt.

`reading` turns a TOML file into the parts in `format`. A task names one of the `checks`, which `marking` runs
on the page's setup. `course` moves a lab into, through and out of its lessons. `handouts` and `grading` are
the instructor's two ends of a class.
"""
