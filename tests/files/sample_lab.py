"""A lab that uses every part of the format, and a way to compare labs."""

from dataclasses import fields, replace

import numpy as np

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.spec import EarlierAlpha, RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.classroom import Answer, Classroom, Handout
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab, Runs
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.files.lab.lab_file import setting_types


def sample_lab():
    columns = (
        Column.of_cells("크기", [1, 2, 3, None, 4.5, 0.1], "m²"),
        Column.of_cells("passed", ["no", "yes", "no", 7, "yes", "yes"]),
        replace(Column.of_cells("day", [0, 1, 2, 3, 4, 19_000.5]), is_date=True),
    )
    table = Table(columns, np.arange(6) == 5)
    model = ModelSpec(x=(0,), y=1, model="logistic", degree=2, l2=0.5)
    run = RunSpec(
        alpha=0.3, steps=5, stop_early=False, optimizer="momentum", earlier_alphas=(EarlierAlpha(2, 0.1),)
    )
    function, function_run = PRESETS["saddle"]
    function_trace = run_to_end(prepare_function(function), replace(function_run, steps=2))
    return Lab(
        table,
        title="시험.csv",
        model=model,
        threshold=0.4,
        fit_runs=Runs(run, (KeptRun.of("first", run_to_end(prepare(table, model), run), "unfinished"),)),
        function=function,
        function_runs=Runs(function_run, (KeptRun.of("saddle", function_trace, "unfinished"),)),
        classroom=Classroom(
            student_name="김민준",
            handout=Handout("abc", "Week 1", (), data=b"\0\xff"),
            answers=(Answer("cost", "one", "0.58"),),
        ),
    )


def contents(lab):
    """Equal for labs that hold the same."""
    columns = [
        (each.name, each.unit, each.is_date, each.unclear_dates, each.digest) for each in lab.table.columns
    ]
    edits = [each.edited is not None and each.edited.tolist() for each in lab.table.columns]
    settings = {
        field.name: getattr(lab, field.name) for field in fields(lab) if field.name in setting_types()
    }
    return columns, lab.table.excluded.tolist(), settings, edits, lab.table.deleted_count
