"""Reads the lines of serial monitors and loggers, which have a time stamp or a label on each value."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from costfit_gui.core.numerals import shape_of
from costfit_gui.files.tables.dates import looks_like_date
from costfit_gui.files.tables.options import SPACES

_STAMP = re.compile(
    r"(?m)^[ \t]*(\[?(?:\d{2,4}[-/.]\d\d?[-/.]\d{2,4}[ T])?\d\d?:\d\d?:\d\d?(?:\.\d+)?(?: [AP]M)?\]?)"
    r"(?P<joint> *(?:->|→|>)[ \t]*|:? +(?=[-+.\w]))(?P<rest>.*)"
)
_LABELLED = re.compile(
    r"([^\W\d][\w ]{0,30}?(?: ?\([^()]{1,12}\))?) ?[:=][ \t]*"
    r"([-+]?[\d.]+(?:[eE][-+]?\d+)?(?:,\d+(?=[;\t ]|$))?|nan|inf|ovf)"
    r"((?: ?[*°]?[^\W\d]{1,4}| ?%)(?= *[,;|\t]|  |$))?"
)
_NUMBER = re.compile(r"(?<![\w.])\d")
_BETWEEN = re.compile(r"[\s,;|]*")


@dataclass(frozen=True)
class Monitor:
    """The format of a logger's lines: whether they have time stamps, and the labels of their values."""

    has_stamps: bool = False
    labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Monitor":
        """Detects the format from a file's first lines."""
        lines = [line.replace('"', "") for line in lines if not _BETWEEN.fullmatch(line)]
        stamps = [
            stamp
            for stamp in map(_STAMP.match, lines)
            if stamp and looks_like_date(shape_of(stamp[1])) and not _is_all_stamp(stamp)
        ]
        kinds = Counter(tuple(label for label, *_value in _labelled(line)) for line in lines)
        ((labels, count),) = kinds.most_common(1) or [((), 0)]
        # Many settings above a table may have one name too, but then other lines come last.
        is_labelled = 2 * count > len(lines) > 1 and labels == tuple(
            each[0] for each in _labelled(lines[-1]) or _labelled(lines[-2])
        )
        has_stamps = 2 * len(stamps) > len(lines)
        if has_stamps and not stamps[0]["joint"].strip() and not _STAMP.match(lines[0]):
            # Or a header names its date and its time.
            has_stamps = len(lines[0].split()) != len(lines[-1].split()) or len(lines[0].split()) == 1
        return cls(has_stamps, labels if is_labelled else ())

    @property
    def names(self) -> list[str]:
        return ["time", *self.labels] if self.has_stamps and self.labels else list(self.labels)

    def as_cells(self, text: str, separator: str) -> str:
        """Rewrites the lines with nothing but the separator between their values."""
        if self.labels:
            return "\n".join(self._values(line, separator) for line in text.replace('"', "").split("\n"))

        def own_cell(stamp: re.Match[str]) -> str:
            is_header = not _NUMBER.search(stamp["rest"])  # The monitor stamps that line too.
            return (
                ("time" if is_header else f'"{stamp[1]}"' if separator == SPACES else stamp[1])
                + separator
                + stamp["rest"]
            )

        return _STAMP.sub(own_cell, text.replace('"', "")) if self.has_stamps else text

    def _values(self, line: str, separator: str) -> str:
        found, stamp = _labelled(line), _STAMP.match(line)
        if [label.lower() for label, _number, _unit in found] != list(map(str.lower, self.labels)):
            return "" if _BETWEEN.fullmatch(line) else f"# {line}"
        values = (number + unit.replace("*", "°") for _label, number, unit in found)
        time = stamp[1] if stamp else ""
        return separator.join([time, *values] if self.has_stamps else values)


def _is_all_stamp(stamp: re.Match[str]) -> bool:
    """Returns whether the rest of the first cell is only the end of the stamp, such as its time zone."""
    cell = re.split(r"[,;\t|]", stamp[0])[0]
    return stamp["rest"][:1].isalpha() and looks_like_date(shape_of(cell.strip()))


def _labelled(line: str) -> list[tuple[str, str, str]]:
    """Returns the label, number and unit of each value, or [] if the line holds anything else."""
    rest = _STAMP.sub(r"\g<rest>", line[:1000].rstrip(), count=1)
    return _LABELLED.findall(rest) if _BETWEEN.fullmatch(_LABELLED.sub("", rest)) else []
