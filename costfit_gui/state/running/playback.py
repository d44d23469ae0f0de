"""The cursor over a trace. Playing only moves it: nothing is computed here."""

import math
from functools import lru_cache
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

FRAME_MS = 33
FIRST_STEPS_PER_SECOND = 3.0
SECONDS_PER_RUN = 5.0
LEAST_ACCELERATION, MOST_ACCELERATION = 1e-9, 10.0
"""The bisection for k stays between these: k is a divisor, and the largest plays any run in time."""


@lru_cache(maxsize=4)
def _acceleration(steps: int) -> float:
    """The k for which a pace of FIRST_STEPS_PER_SECOND + k·step plays the whole run in SECONDS_PER_RUN."""
    low, high = LEAST_ACCELERATION, MOST_ACCELERATION
    for _halving in range(30):
        k = (low + high) / 2
        low, high = (k, high) if _step_at(SECONDS_PER_RUN, k) < steps else (low, k)
    return high


def _step_at(seconds: float, k: float) -> float:
    return FIRST_STEPS_PER_SECOND * math.expm1(k * seconds) / k


def _seconds_at(step: float, k: float) -> float:
    return math.log1p(k * step / FIRST_STEPS_PER_SECOND) / k


class Playback(QObject):
    """A cursor that moves over the steps of a run on a timer, and by default speeds up as it goes."""

    changed = Signal()

    def __init__(self, parent: QObject, *, speeds_up: bool = True) -> None:
        super().__init__(parent)
        self._speeds_up = speeds_up
        self.steps = 0
        self.speed = 1.0
        self._position = 0.0
        self._is_growing = False
        self._last_tick = 0.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=FRAME_MS)
        self._timer.timeout.connect(self._tick)

    @property
    def step(self) -> int:
        return int(min(self._position, self.steps))

    @property
    def _k(self) -> float:
        return _acceleration(self.steps if self._speeds_up else 0)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    @property
    def fraction(self) -> float:
        """How far through its playing time the run is. The scrubber uses it, to give early steps room."""
        return _seconds_at(self.step, self._k) / _seconds_at(self.steps, self._k) if self.steps else 0.0

    def seek_fraction(self, fraction: float) -> None:
        self.seek(round(_step_at(fraction * _seconds_at(self.steps, self._k), self._k)))

    def set_length(self, steps: int, is_growing: bool) -> None:
        self.steps, self._is_growing = steps, is_growing

    def seek(self, step: float) -> None:
        """Pause at a step. One beyond the end is reached when it is computed, so infinity follows the end."""
        self._timer.stop()
        self._position = max(0, step)
        self.changed.emit()

    def play(self, from_step: int) -> None:
        self._position, self._last_tick = from_step, perf_counter()
        self._timer.start()
        self.changed.emit()

    @Slot()
    def _tick(self) -> None:
        now, k = perf_counter(), self._k
        seconds, self._last_tick = min(now - self._last_tick, 0.2), now
        if self._position < self.steps:
            ahead = self.steps - self._position
            # Steps arrive in leaps, so the cursor eases towards the last one, and does not jump and wait.
            reach = min(ahead, max(1, ahead / 24)) if self._is_growing else ahead
            wanted = _step_at(_seconds_at(self._position, k) + seconds * self.speed, k)
            self._position = min(wanted, self.steps if reach == ahead else self._position + reach)
        if self._position >= self.steps and not self._is_growing:
            self.seek(math.inf)
        else:
            self.changed.emit()
