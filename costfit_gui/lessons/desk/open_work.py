"""What the desk shows of a lab that was made with no handout: its fit, its text and whose data it holds."""

import hashlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.results import FitRecord, Results, results_and_record
from costfit_gui.core.results.trained import fit_at
from costfit_gui.files.examples import EXAMPLES, example_lab
from costfit_gui.settings.catalogue import explain, model_summary
from costfit_gui.words.editing import changes_sentence
from costfit_gui.words.fits import results_equation
from costfit_gui.words.language import UserError, _
from costfit_gui.words.results.groups import groups_equation
from costfit_gui.words.results.parameters import cautions, obstacle_sentence, results_title


@dataclass(frozen=True, eq=False)
class OpenWork:
    """One student's own lab, with its fit computed again."""

    lab: Lab
    results: Results | None
    record: FitRecord | None
    equation: str
    """The fitted equation. It is empty if there is no fit."""
    remarks: tuple[str, ...]
    """Sentences that say why there is no fit, or what speaks against trusting it."""
    example: str
    """The key of the bundled example that the data is, if it is one."""
    data_digests: frozenset[bytes]
    """The digests of the table and of its fitted columns. Labs that share one hold the same data."""

    @property
    def model(self) -> str:
        """The model and its columns. A network has no minimum, so its fit also names the step."""
        return self._described(self.lab.model)

    @property
    def model_above_equation(self) -> str:
        """The same, without a typed equation that the fitted one repeats."""
        spec = self.lab.model
        return self._described(replace(spec, equation="") if spec.equation in self.equation else spec)

    def _described(self, spec: ModelSpec) -> str:
        columns, parts = self.lab.table.columns, [model_summary(spec)]
        if spec.x and spec.y is not None:
            inputs = ", ".join(columns[each].name for each in spec.x)
            parts.append(_("{y} against {x}").format(y=columns[spec.y].name, x=inputs))
        if self.record and self.record.step is not None:
            parts.append(results_title(self.record))
        return " · ".join(parts)

    @property
    def text(self) -> str:
        """All that the student wrote for their report, with its title."""
        return "\n\n".join(filter(None, (self.lab.report.title.strip(), *self.passages)))

    @property
    def passages(self) -> list[str]:
        """What the student wrote under the report's title."""
        texts = *(each.text for each in self.lab.report.sections), self.lab.report.text
        return [text.strip() for text in texts if text.strip()]


def open_work_of(lab: Lab, checkpoint: Checkpoint) -> OpenWork:
    """Fits the lab's model. The fit is the minimum or, for a network, the end of its run."""
    results, record, equation = None, None, ""
    try:
        problem = prepare(lab.table, lab.model, checkpoint)
        if problem.is_trained:
            trace = run_to_end(problem, lab.fit_runs.current, checkpoint)
            if diagnose(trace, checkpoint).status == "diverged":
                raise UserError(_("The run diverges, so this network has no fit."))
            problem = fit_at(trace, trace.steps)
        results, record = results_and_record(problem, lab.results, lab.threshold, checkpoint)
        equation = groups_equation(record, lab.model) if record.groups else results_equation(problem)
        remarks = cautions(results) if results.fits else [obstacle_sentence(record)]
    except (Refusal, UserError) as error:
        remarks = [explain(error)]
    remarks.append("" if lab.is_typed else changes_sentence(lab.table))
    if lab.report.data_title is not None:
        remarks.append(
            _("The text was written about other data, “{title}”.").format(title=lab.report.data_title)
        )
    table = lab.table
    read = [each for each in table.columns if not each.formula]
    fitted = [table.columns[each] for each in lab.model.columns]
    groups = [each for each in (read, fitted) if len(each) > 1 and table.row_count]
    example = next(filter(None, (_example_with(each, table) for each in groups)), "")
    digests = frozenset(map(_digest, groups))
    return OpenWork(lab, results, record, equation, tuple(filter(None, remarks)), example, digests)


def _example_with(columns: list[Column], table: Table) -> str:
    """Returns the key of the bundled example that has all of these columns, or else ""."""
    for key, example in _example_tables().items():
        if example.row_count == table.row_count:
            theirs = {_digest([each]): each for each in example.columns}
            twins = [theirs[digest] for each in columns if (digest := _digest([each])) in theirs]
            if len(twins) == len(columns) and _digest(twins) == _digest(columns):
                return key
    return ""


@cache
def _example_tables() -> dict[str, Table]:
    return {key: example_lab(key).table for key in EXAMPLES}


def _digest(columns: Iterable[Column]) -> bytes:
    """A digest of the rows, which the names of the columns and the order of rows and columns leave alone."""
    cells = np.array(sorted(map(_as_numbers, columns), key=lambda each: np.sort(each).tobytes()))
    return hashlib.sha256(cells[:, np.lexsort(cells)].tobytes()).digest()


def _as_numbers(column: Column) -> Floats:
    """Returns the cells with a checksum for each word, and one value for every kind of gap and of zero."""
    words = np.array([*(zlib.crc32(each.encode(errors="replace")) for each in column.words), np.inf])
    others = np.inf if column.codes is None else words[column.codes]
    return np.where(np.isnan(column.values), others, column.values + 0.0)
