"""Decides whom each hand-in counts for, from its typed ID and name, its uploader and the instructor."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from costfit_gui.files.platforms.roster import Roster
from costfit_gui.files.platforms.uploaders import Uploader
from costfit_gui.lessons.desk.grading import HandIn, Status
from costfit_gui.lessons.desk.names import NameIndex, scripts_of
from costfit_gui.lessons.desk.reviews import Reviews
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.words.language import _

FEWEST_ID_DIGITS = 4


@dataclass(frozen=True)
class Credit:
    """The student whom one hand-in counts for, with a note if there is doubt."""

    status: Status
    student_id: str
    """The credited student's ID, which is empty if the hand-in counts for nobody."""
    note: str = ""
    rows: tuple[int, ...] = ()
    """The credited student's rows in the gradebook."""
    uploader_id: str = ""
    """The uploader's ID, or their name if the gradebook has no ID for them. Empty if they are unknown."""
    is_unchecked: bool = False
    """Whether the hand-in came through a platform, but its uploader could not be compared with the ID."""
    possible_rows: tuple[int, ...] = ()
    """The gradebook rows that match the hand-in's ID, uploader or name."""


def credits_of(hand_ins: Sequence[HandIn], reviews: Reviews, roster: Roster | None) -> dict[HandIn, Credit]:
    uploaded = {
        each: roster.rows_of_uploader(each.uploader)
        for each in hand_ins
        if roster and each.uploader and each.uploader.name
    }
    on_roster = [each for each in uploaded if roster and roster.rows_with_id(each.who)]
    unknown = {each.who for each in on_roster if not uploaded[each]}
    # If most of its own students are unknown to it as uploaders, the gradebook is from another platform.
    knows_uploaders = len(unknown) < 2 or 2 * len(unknown) <= len({each.who for each in on_roster})
    decisions, names = _decisions(hand_ins, reviews), NameIndex(roster) if roster else None
    return {
        each: _credit(each, decisions.get(each), roster, names, uploaded.get(each, []), knows_uploaders)
        if each.lab
        else Credit(each.status, each.student_id)
        for each in hand_ins
    }


def files_named(file: str, hand_ins: Iterable[HandIn]) -> list[HandIn]:
    """Finds hand-ins by their whole path or else by its end, since unpacking a zip may add a folder."""
    hand_ins = list(hand_ins)
    return [each for each in hand_ins if file in (each.file, each.raw_file)] or [
        each for each in hand_ins if each.file.endswith(f"/{file}") or file.endswith(f"/{each.file}")
    ]


def _decisions(hand_ins: Sequence[HandIn], reviews: Reviews) -> dict[HandIn, str]:
    decisions: dict[HandIn, str] = {}
    for signed, student_id in reviews.credited:
        found = [each for each in files_named(signed.file, hand_ins) if each.who == signed.student]
        if len(found) == 1 and (found[0] not in decisions or found[0].file == signed.file):
            decisions[found[0]] = student_id
    return decisions


def _credit(
    hand_in: HandIn,
    decision: str | None,
    roster: Roster | None,
    names: NameIndex | None,
    uploaded: list[int],
    knows_uploaders: bool,
) -> Credit:
    student_id = hand_in.student_id if decision is None else decision
    who, uploader = plain_id(student_id), hand_in.uploader
    own_row, rows = uploaded[0] if len(uploaded) == 1 else None, []
    if roster and who != hand_in.who:
        rows = roster.rows_credited(student_id)
    elif roster:
        rows = roster.rows_with_id(who)
        if not rows and own_row is not None and roster.may_have_id(own_row, who):
            rows = [own_row]
    if names and uploader and rows and not uploaded:
        uploaded = names.rows_for(uploader.name)
    signed = names.rows_for(hand_in.name) if names else []
    agreeing = [row for row in rows if row in uploaded]
    id_in_name = _id_in_name(hand_in)
    uploader_id = id_in_name
    if roster and own_row is not None:
        uploader_id = roster.id_in(own_row) or roster.name_in(own_row)
    credit = partial(Credit, uploader_id=uploader_id, possible_rows=(*rows, *uploaded, *signed))
    if not who:
        if decision is None and hand_in.work and roster and len(found := uploaded or signed) == 1:
            # Only a handout asks for the ID, so open homework often has none.
            if note := _name_conflict(roster, signed, found, uploaded):
                return credit("mismatch", "", note)
            note = (
                _("The lab has no ID, so it counts for its uploader.")
                if uploaded
                else _("The lab has no ID, so it counts for the student whose name is in it.")
            )
            return credit("marked", roster.id_in(found[0]) or roster.name_in(found[0]), note, tuple(found))
        if decision is None:
            return credit("unsigned", student_id)
        return Credit("uncredited", "", _("You credited it to nobody."), uploader_id=uploader_id)
    is_decided = decision is not None and roster and roster.rows_credited(decision)
    if roster and not is_decided and (note := _name_conflict(roster, signed, rows, uploaded)):
        return credit("mismatch", "", note)
    if decision is not None or agreeing or uploader is None:
        note = _("You credited it to {student}. The ID in the lab is “{typed}”.")
        note = note.format(student=student_id, typed=hand_in.student_id) if who != hand_in.who else ""
        return credit("marked", student_id, note, tuple(agreeing or rows))
    is_same = id_in_name.lstrip("0") == _digits(who).lstrip("0")
    is_stranger = roster and rows and knows_uploaders and _would_be_found(uploader, roster, rows[0])
    if roster and uploaded:
        name = " / ".join(map(roster.label, uploaded))
    elif (id_in_name and not is_same) or (is_stranger and not id_in_name):
        name = uploader.name
    else:
        return credit("marked", student_id, "", tuple(rows), is_unchecked=not id_in_name)
    note = (
        _("The ID in the lab is {typed}, but “{uploader}” uploaded it.")
        if uploaded or id_in_name
        else _(
            "The ID in the lab is {typed}, but “{uploader}” uploaded it, and that name is not in the "
            "gradebook."
        )
    )
    return credit("mismatch", "", note.format(typed=student_id, uploader=name))


def _name_conflict(roster: Roster, signed: list[int], rows: list[int], uploaded: list[int]) -> str:
    """Returns a note if the name in the lab is that of another student on the roster, and else ""."""
    if not (signed and rows) or set(signed) & set(rows):
        return ""
    note = (
        _("The name in the lab is that of “{named}”, but “{student}” uploaded it.")
        if set(rows) & set(uploaded)
        else _("The name in the lab is that of “{named}”, but the ID is that of “{student}”.")
    )
    named, student = (" / ".join(map(roster.label, each)) for each in (signed, rows))
    return note.format(named=named, student=student)


def _would_be_found(uploader: Uploader, roster: Roster, row: int) -> bool:
    """Whether this row would have matched if it were the uploader's. A name in another script would not."""
    has_numbers = bool(uploader.name and roster.gradebook.platform_numbers(uploader.platform))
    return has_numbers or bool(scripts_of(uploader.name) & scripts_of(roster.name_in(row)))


def _id_in_name(hand_in: HandIn) -> str:
    """Returns the number in the uploader's name that is about as long as the typed ID, or else "".

    Many schools put the ID in the student's name.
    """
    typed, name = _digits(hand_in.who), hand_in.uploader.name if hand_in.uploader else ""
    numbers: list[str] = re.findall(rf"\d{{{FEWEST_ID_DIGITS},}}", name)
    numbers = [each for each in numbers if abs(len(each) - len(typed)) <= 1]
    return typed if typed in numbers else next(iter(numbers), "")


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
