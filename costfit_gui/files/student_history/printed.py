"""What students call the step, J, w and b, and how their programs print them. Text here is in lower case."""

import re
from collections import Counter

from costfit_gui.core.pacing import Checkpoint, paced

MAX_LINE = 20_000
WIDEST_LONE_ROW = 4
"""More numbers than a step, J, w and b are a series."""

Name = tuple[str, int]
"""A role of `_ROLES`, and for a weight its number."""
STEP: Name = ("step", 0)

_ROLES = {
    "step": r"steps?|iter(?:ation)?s?|it|epochs?|i|k|n|t|반복|단계|스텝|회차|에폭",
    "cost": r"j|cost|loss|mse|error|비용|손실",
    "bias": r"b|bias|intercept|절편|편향",
    "weight": r"w|weights?|theta|θ|slope|가중치|기울기",
}
_NAME = "(?:" + "|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items()) + ")"
_HEADER = re.compile(
    rf"(?:(?:train(?:ing)?|current|my)[ _])?{_NAME}[ _\[]*(?P<index>\d{{0,3}})\]?"
    r"(?:[ _]?(?:hist(?:ory)?|values?|list|wb|scaled|number|no|함수|횟수|값))?"
)
_NUMBER = (
    r"[-+]?(?:(?:\d{1,3}(?:,\d{3})+(?=[:.]|\s|$)|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,3})?|[-+]?(?:inf|nan)\b"
)
PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?|[-+]?(?:inf|nan)\b")
_LABELLED = re.compile(
    rf"(?<![\w/∂])(?:train(?:ing)?_)?{_NAME}(?:_?(?P<index>\d{{1,3}})(?=\s*[:=])|\[(?P<item>\d{{1,3}})\])?"
    rf"(?:\s*(?:[:=#]|is\b)\s*|\s+)(?:\[(?P<vector>[^\]]*)\]|(?P<number>{_NUMBER}))"
)
_WRAPPERS = re.compile(
    r"(?:np\.float\d+|array|tensor)\(|dtype=[\w.]+|(?<=[a-z])\s?\((?:w|θ|theta)[^()]{0,20}\)"
)
_QUOTED_KEY = re.compile(r"""["'](\w{1,20})["']:""")
_REPHRASINGS = (
    (re.compile(rf"({_ROLES['cost']}) (?:after|at|in) ((?:iteration|epoch|step) *\d+) *[:=]?"), r"\2 \1:"),
    (re.compile(rf"^\s*((?:{_ROLES['step']})[ :=]+\d+)[ :,]+({PLAIN_NUMBER.pattern})\s*$"), r"\1 cost \2"),
    (re.compile(r"\]\s?,?\s*\[(?=[-\s\d.])"), " "),  # A column vector, as [[1.2], [0.3]]
)
_LEADING_STEP = re.compile(r"\W{0,9}(\d+)(?![.\d])")
_SUMMARY = re.compile(r"final|initial|found|best|최종|초기")


def without_wrappers(text: str) -> str:
    """np.float64(2.3) becomes 2.3), J(w, b) becomes J, and each {"J": 2.3} a line with J: 2.3."""
    text = _WRAPPERS.sub("", text)
    return _QUOTED_KEY.sub(r"\1:", text).replace("}", "}\n") if "{" in text else text


def as_one_list(text: str) -> str:
    """A long row of bare numbers, or a vector that R wrapped over several lines, is a list too."""
    if text.startswith("[1] ") and not re.search(r"[a-df-z]|\n\s*\[[12]\]", text):
        return "[" + re.sub(r"\[\d+\]", "", text) + "]"
    if "\n" in text or "." not in text:
        return text
    cells = re.split(r"[ \t,]+", text.rstrip(","))
    return f"[{text}]" if len(cells) > WIDEST_LONE_ROW and all(map(PLAIN_NUMBER.fullmatch, cells)) else text


def name_of(header: str) -> Name | None:
    match = _HEADER.fullmatch(header.lower().partition("(")[0].strip())
    if match is None:
        return None
    role = _role_of(match)
    return role, int(match["index"] or 0) if role == "weight" else 0


def list_as_lines(listing: str) -> str:
    """A list of numbers gives one a line. A list of lists or tuples gives a line for each."""
    rows = re.findall(r"[\[(]([^\[\]()]*)[\])]", listing)
    if len(rows) < 2 or len(PLAIN_NUMBER.findall(listing)) > len(rows) * len(PLAIN_NUMBER.findall(rows[0])):
        return "\n".join(PLAIN_NUMBER.findall(listing))
    return "\n".join("\t".join(PLAIN_NUMBER.findall(row)) for row in rows)


def printed_records(text: str, checkpoint: Checkpoint) -> list[dict[Name, float]]:
    """Labelled numbers, a record for each step. A record may run over several lines."""
    records: list[dict[Name, float]] = []
    bare_lines = 0
    for line in paced(text.splitlines(), checkpoint):
        if len(line) > MAX_LINE or _SUMMARY.search(line):
            continue
        found = _labelled_numbers(line)
        if not found:
            bare_lines += not re.search(r"[a-df-z]{2}", line) and bool(re.search(r"\d", line))
            if bare_lines > len(records) + 100:
                return []
        elif records and not found.keys() & records[-1].keys() and STEP not in found:
            records[-1] |= found
        else:
            records.append(found)
    if len(records) <= bare_lines:
        return []
    usual = max(Counter(frozenset(record) for record in records).items(), key=lambda n: (n[1], len(n[0])))[0]
    if sum(role == "cost" for role, _index in usual) > 1:  # Such as "cost: [2.3, 0.47, …]"
        return []
    return [{name: record[name] for name in usual} for record in records if usual <= record.keys()]


def _labelled_numbers(line: str) -> dict[Name, float]:
    for pattern, plain in _REPHRASINGS:
        line = pattern.sub(plain, line)
    found: dict[Name, float] = {}
    for match in _LABELLED.finditer(line):
        role, index = _role_of(match), int(match["index"] or match["item"] or 0)
        numbers = (
            [match["number"].replace(",", "")] if match["number"] else PLAIN_NUMBER.findall(match["vector"])
        )
        for place, number in enumerate(numbers[:1] if role == "step" else numbers):
            found.setdefault((role, index + place), float(number))
    if found and (leading := _LEADING_STEP.match(line)):
        found.setdefault(STEP, float(leading[1]))
    return found


def _role_of(match: re.Match[str]) -> str:
    return next(role for role in _ROLES if match[role])
