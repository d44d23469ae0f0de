"""The table of every group's parameters, and the sentences about groups."""

import statistics
from collections.abc import Iterable

from costfit_gui.core.data.heading import Heading
from costfit_gui.core.data.unit_names import unit_in_name
from costfit_gui.core.digits import shown_to
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.groups import GroupValue
from costfit_gui.core.results.results import FitRecord, Quantity
from costfit_gui.words.cells import clock_text, date_text
from costfit_gui.words.language import _
from costfit_gui.words.refusals import listed
from costfit_gui.words.sheets import Entry, Sheet, headings

LONGEST_NAME = 40


def with_unit(name: str, unit: str) -> str:
    return f"{isolated(name)} ({isolated(unit)})" if unit and not unit_in_name(name) else isolated(name)


def group_name(heading: Heading, value: GroupValue) -> str:
    if value.word or value.number is None:
        return value.word
    if heading.is_date or heading.is_clock:
        return (date_text if heading.is_date else clock_text)(value.number)
    return f"{value.number + 0.0:.15g}"


def group_names(record: FitRecord) -> list[str]:
    """Returns the groups' names, cut short for a table or a legend."""
    heading = record.each
    return [isolated(group_name(heading, each.value)[:LONGEST_NAME]) for each in record.groups if heading]


def group_heading(record: FitRecord) -> str:
    assert record.each
    has_unit = not (record.each.is_clock or record.groups[0].value.word)
    return with_unit(record.each.name, record.each.unit if has_unit else "")


def groups_title(record: FitRecord) -> str:
    assert record.each
    return _("One fit for each value of {column}").format(column=isolated(record.each.name))


def groups_equation(record: FitRecord, model: ModelSpec) -> str:
    """Returns the title, with the equation that the groups share if one was typed."""
    if not model.kind.takes("equation"):
        return groups_title(record)
    return f"{groups_title(record)}:  {isolated(record.target)} = {model.equation}"


def said_of_groups(heading: Heading, said: Iterable[tuple[GroupValue, Iterable[str]]]) -> list[str]:
    """Puts each sentence after the groups that it is about, so that none is repeated."""
    names: dict[str, dict[str, None]] = {}
    for value, sentences in said:
        for sentence in filter(None, sentences):
            names.setdefault(sentence, {})[isolated(group_name(heading, value)[:LONGEST_NAME])] = None
    return [f"{isolated(heading.name)} = {listed(list(who))}: {sentence}" for sentence, who in names.items()]


def group_parameter_sheet(record: FitRecord, which: slice = slice(None)) -> Sheet:
    """Builds a row for each group, and then the mean and the SD of the groups that were fitted.

    Each parameter and derived quantity that `which` picks has a column of values, and one of errors.
    """
    summary = (
        Entry(_("Mean"), _("The plain mean of the groups’ values. Each fitted group counts once.")),
        Entry(
            _("SD"),
            _("The standard deviation of the groups’ values. It divides by the number of groups − 1."),
        ),
    )
    columns = [[*headings(group_heading(record), *group_names(record)), *summary]]
    names_terms = any(len(each.record.parameters) > 2 for each in record.groups if each.record)
    for quantities in record.quantities_by_group[which]:
        fitted = iter(quantities)
        cells = [_cells(next(fitted) if each.record else None) for each in record.groups]
        first, values = quantities[0], [q.estimate.value for q in quantities if q.estimate.value is not None]
        sd = statistics.stdev(values) if len(values) > 1 else None
        texts = (
            shown_to(statistics.mean(values), sd) if values else "—",
            "—" if sd is None else shown_to(sd, sd, statistics.mean(values)),
        )
        term = first.formula or ("" if first.estimate.name == first.symbol else first.estimate.name)
        title = f"{first.symbol}: {term}" if term and names_terms and not first.formula else first.symbol
        foot = (Entry(text, each.why, True) for text, each in zip(texts, summary, strict=True))
        columns.append(
            [Entry(with_unit(title, first.unit), term), *(value for value, _error in cells), *foot]
        )
        columns.append([Entry(_("Error")), *(error for _value, error in cells), *headings("", "")])
    counts = (Entry(f"{each.row_count:,}", is_number=True) for each in record.groups)
    columns.append([Entry(_("Rows")), *counts, *headings("", "")])
    return Sheet(tuple(zip(*columns, strict=True)))


def _cells(quantity: Quantity | None) -> tuple[Entry, Entry]:
    if quantity is None:
        return Entry("—", _("This group could not be fitted."), True), Entry("")
    value, se, low, high = (getattr(quantity.estimate, name) for name in ("value", "se", "low", "high"))
    if value is None or se is None:
        return Entry("—" if value is None else shown_to(value, None), is_number=True), Entry("")
    why = _("This comes from the group’s own rows. Its 95% interval is {low} … {high}.").format(
        low=shown_to(low, se, value), high=shown_to(high, se, value)
    )
    return Entry(shown_to(value, se), why, True), Entry(f"± {shown_to(se, se, value)}", why, True)
