"""What the monkey types: anything at all, or what a field is meant for."""

import re

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox

from costfit_gui.core.tokens import written_name
from costfit_gui.words.language import _

TYPED = [
    *["0", "1", "2", "3", "5", "12", "40", "300", "0.5", "0.1", "0.01", "0,25", "-1", "3/7", "1e-9", "1e3"],
    *["1e300", "1e-300", "1e25", "", " ", "1, 2", "-3, 3", "0, 0, 0", "abc", "<b>x</b>", "=1+1", "김하늘"],
    *[
        "yes",
        "2024-03-01",
        "w^2",
        "sin(3w) + b^2",
        "1/w",
        "f - y",
        "abs(f - y)^1.5",
        "k = 2",
        "A*exp(k*x)",
        "a*size^n + c",
        "sqrt(w)",
        "exp(w^4)",
        "-w^2",
        "x^3",
        "ln(x)",
        "1/x",
        *["x > 1", "size < 2 or price > 300", "ln(size)", "Q = 1/w", 'species == "Gentoo"', "[y]^2"],
    ],
]
CONDITIONS = ["{x} > {a value of x}", "{y} < {a value of y}", "{x} == {a value of x}", "{x} < median({x})"]
FITTING = {
    "Derived quantity": ["Q (J) = -8.314*w", "r = 1/b", "e = exp({parameter})", "half = ln(2)/{parameter}"],
    "Equation": ["a*{x}^n + c", "A*exp(k*{x})", "a*b*{x}", "max(a, b*{x})", "a*x + b; a*sin(k*x)", "a*x", ""],
    "Formula": ["ln({x})", "{x}^2", "1/({y} - 2)", "({x} - mean({x}))/sd({x})", "{y}/{x}", "elapsed({x})"],
    "Unit": ["m/s", "K", "-", "kg·m²"],
    "Units": ["{parameter} = s", "{parameter} = J/mol", "{parameter} = -"],
    "Guess": ["{parameter} = 1", "{parameter} = -300"],
    "Hold": ["{parameter} = 2", "{parameter} = 0"],
    "Levels": ["{a value of y}", "{a value of y}, {a value of y}", "0.5"],
    "Readings": ["{a value of y}", "{a value of y}, {a value of y}; {a value of y}"],
    "J =": ["(u - 1)^2 + u*v + v^2", "abs(t)"],
    **dict.fromkeys(["Use rows where", "Test rows", "Validation rows"], CONDITIONS),
    **dict.fromkeys(["Test share", "Validation share"], ("0.3", "0.85")),
    **dict.fromkeys(["L1 penalty λ₁", "L2 penalty λ", "Late penalty (%)"], ("0.5", "3", "100")),
    **dict.fromkeys(["Points", "Points given", "Out of"], ("1", "0.5", "4")),
    "Hidden units": ["1", "2", "3, 2", "2, 2, 2, 2", "65"],
    "Student ID": ["270", "271", "202701"],
    "Cells": ["A2:B4", "A1:B"],
}
"""What a field is meant for, which a random text would seldom be. The braces are filled from the open lab."""
LONG = ["J\n2.333\n0.4704\n0.1", "0,1,2\n1,1e400,x", "A long discussion, 긴 토의. " * 150]


def text_for(field, lab, chance):
    if isinstance(field.parent(), QSpinBox):
        return str(chance.randint(0, 15))
    if column := next((each for each in lab.table.columns if each.label == field.accessibleName()), None):
        return _a_value(column, chance) if chance.random() < 0.85 else chance.choice(TYPED)
    fitting = {_(title): texts for title, texts in FITTING.items()}.get(field.accessibleName())
    fitting = LONG if isinstance(field, QPlainTextEdit) else fitting
    text = chance.choice(fitting if fitting and chance.random() < 0.75 else TYPED)
    return re.sub(r"{(.+?)}", lambda blank: _filling(blank[1], lab, chance), text)


def _filling(blank, lab, chance):
    if blank == "parameter":
        return chance.choice(re.findall(r"\b[^\W\d]\w*\b(?!\()", lab.model.equation) or ["w"])
    index = lab.model.y if blank.endswith("y") else next(iter(lab.model.x), None)
    column = lab.table.columns[index or 0]
    return written_name(column.name) if blank in ("x", "y") else _a_value(column, chance)


def _a_value(column, chance):
    return f"{chance.choice(column.values[np.isfinite(column.values)].tolist() or [0]):.6g}"
