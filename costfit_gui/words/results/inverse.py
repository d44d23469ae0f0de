"""The table of x from y, and the sentences that go with it."""

from costfit_gui.core.data.heading import Heading
from costfit_gui.core.data.times import DAY
from costfit_gui.core.digits import shown, shown_to
from costfit_gui.core.results.inverse import Crossing
from costfit_gui.core.results.results import FitRecord
from costfit_gui.words.cells import clock_text, date_text
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.results.groups import group_heading, group_names, said_of_groups, with_unit
from costfit_gui.words.sheets import Entry, Sheet, headings

Y_DIGITS = 7
"""A typed y keeps its digits, and a mean of readings does not run on."""


def x_text(heading: Heading, x: float, crossing: Crossing) -> str:
    """Writes an x or an end of its interval. A moment is rounded to a day or a second, by its error."""
    if heading.is_date:
        return date_text(round(x) if (crossing.se or 0) >= 1 else round(x * DAY) / DAY)
    return clock_text(round(x)) if heading.is_clock else shown_to(x, crossing.se, crossing.x)


def _error_text(heading: Heading, se: float, x: float) -> str:
    if heading.is_date and se >= 1:
        return _("{count} days").format(count=shown(se, 2))
    if heading.is_date or heading.is_clock:
        return f"{shown(se * (DAY if heading.is_date else 1), 2)} s"
    return shown_to(se, se, x)


def inverse_sheet(record: FitRecord) -> Sheet:
    """Builds a row for each crossing, of each group if there are groups. With no crossing it is empty."""
    fits = list(zip(group_names(record), (each.record for each in record.groups), strict=True))
    rows = [
        (Entry(name), *_row(record.x_heading, crossing))
        for name, fit in fits or [("", record)]
        if fit and record.x_heading
        for crossing in fit.inverse
    ]
    if not (rows and (x := record.x_heading)):
        return Sheet()
    titles = headings(
        group_heading(record) if fits else "",
        f"P({record.target} = {record.classes[1]})"
        if record.has_classes
        else with_unit(record.target, record.unit),
        _("Kind"),
        with_unit(x.name, "" if x.is_clock else x.unit),
        _("Error"),
        _("95% interval"),
    )
    return Sheet((titles, *rows)).without_empty_columns()


def _row(heading: Heading, crossing: Crossing) -> tuple[Entry, ...]:
    count, x, se, low, high = crossing.readings, crossing.x, crossing.se, crossing.low, crossing.high
    kind = ngettext("{count} reading", "{count} readings", count).format(count=count) if count else _("level")
    why = (
        _(
            "This error combines the error of the curve with the scatter of the readings. "
            "More readings make it smaller."
        )
        if count
        else _(
            "A level is exact, so the error of x is only the error of the curve, divided by the curve’s "
            "slope."
        )
    )
    head = Entry(shown(crossing.y, Y_DIGITS), why, True), Entry(kind, why)
    value = Entry("—" if x is None else x_text(heading, x, crossing), _doubt(crossing) or why, True)
    if x is None or se is None or low is None or high is None:
        return (*head, value, Entry(""), Entry(""))
    interval = " … ".join(x_text(heading, end, crossing) for end in (low, high))
    return (*head, value, Entry(f"± {_error_text(heading, se, x)}", why, True), Entry(interval, why, True))


def _doubt(crossing: Crossing) -> str:
    y, sentences = shown(crossing.y, Y_DIGITS), []
    if crossing.x is None:
        return _("The curve does not cross {y}, within the data or near them.").format(y=y)
    if crossing.is_outside:
        sentences.append(_("The curve crosses {y} only outside the data, where the model may not hold."))
    if crossing.is_rough:
        sentences.append(_("At {y} the curve is too flat or too bent for the error of x to be trusted."))
    elif crossing.se is None:
        sentences.append(_("The fit has no standard errors there, so the x at {y} has no standard error."))
    return " ".join(sentences).format(y=y)


def inverse_notes(record: FitRecord) -> list[str]:
    """Returns a sentence for each y whose x is missing or in doubt."""
    if record.each:
        said = ((each.value, inverse_notes(each.record)) for each in record.groups if each.record)
        return said_of_groups(record.each, said)
    return list(dict.fromkeys(filter(None, map(_doubt, record.inverse))))
