"""Guided lessons, handouts and marking, without Qt.

`format` reads a TOML file into the classes of `lesson`, whose pages each have a `setup`. A task names a check
in `quantities`, `outcomes` or `goals`, which `marking` runs on the page's `scene`. `course` moves a lab into,
through and out of its lessons. `handouts` and `grading` are the instructor's two ends of a class.
"""
