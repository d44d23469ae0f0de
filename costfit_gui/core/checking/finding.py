"""What Check my numbers finds."""

from dataclasses import dataclass, field
from typing import Any, Literal

from costfit_gui.core.checking.candidates import COST_CONVENTION, CandidateProgram
from costfit_gui.core.checking.history import Alignment, History
from costfit_gui.core.checking.row_tests import PartVerdicts
from costfit_gui.core.checking.scalings import Scaling
from costfit_gui.core.descent.diagnosis import Verdict
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.models.problem import Fit

Outcome = Literal["match", "fault", "ambiguous", "unknown"]


@dataclass(frozen=True)
class Cell:
    name: str
    step: int
    """The number of updates made so far."""
    label: int
    """The student's own number for the row, or the step if the rows have none."""
    yours: float
    right: float
    wrong: float | None
    """What the fault that was found gives."""
    differs: bool


@dataclass(frozen=True)
class Inferred:
    alpha: float | None = None
    start: tuple[float, ...] | None = None
    scaling: Scaling | None = None
    model: dict[str, Any] = field(default_factory=dict)
    """`half` and `intercept`, where they differ from those of the model that was chosen."""


@dataclass(frozen=True, eq=False)
class Finding:
    outcome: Outcome
    problem: Fit
    run: RunSpec
    """With the problem: what the history was compared with, inferred settings included."""
    history: History
    alignment: Alignment
    first_step: int
    """The step that the first row shows."""
    rows_agreeing: int
    """How many rows, from the first, follow the right run."""
    cells: tuple[Cell, ...]
    """The first row that differs, or else the last row."""
    candidates: tuple[CandidateProgram, ...] = ()
    """The programs that give these numbers, each with other causes. Beside a match: those not ruled out."""
    is_rough: bool = False
    """The agreement is that of rounded intermediate results, not that of every printed digit."""
    right_stride: int | None = None
    """If ambiguous: the right run would also fit, had only every so many steps been recorded."""
    right_alpha: float | None = None
    """If ambiguous: the right run would also fit with this α."""
    columns_agreeing: tuple[str, ...] = ()
    """If unknown: the names of the quantities that follow the right run in every row."""
    has_untried_mistakes: bool = False
    """The rows are so few and so far apart that replaying every mistake would take minutes."""
    part_verdicts: PartVerdicts = field(default_factory=PartVerdicts)
    inferred: Inferred = field(default_factory=Inferred)
    ending: tuple[Trace, Verdict] | None = None
    """Of the right run."""

    @property
    def first_difference(self) -> int | None:
        return min((cell.step for cell in self.cells if cell.differs), default=None)

    @property
    def faulty_program(self) -> CandidateProgram | None:
        return self.candidates[0] if self.outcome == "fault" else None

    @property
    def mistake(self) -> str | None:
        return self.faulty_program.mistake if self.faulty_program else None

    @property
    def may_have_no_b(self) -> bool:
        """A b that is never updated, and never printed, may be left out of the model on purpose."""
        is_frozen = any(set(each.causes) - {COST_CONVENTION} == {"frozen-b"} for each in self.candidates)
        return is_frozen and len(self.problem.names) - 1 not in self.alignment.layout

    @property
    def unused(self) -> list[str]:
        """The labels of the columns that change, and were compared with nothing."""
        return [each.label for each in self.history.others if each not in self.alignment.layout.values()]
