"""Builds the table of fitted parameters, with an explanation of each number, and the cautions above it."""

from costfit_gui.core.digits import shown, shown_to
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.terms.centring import CENTRED_CONSTANT
from costfit_gui.core.results.decades import is_led_by_largest_rows
from costfit_gui.core.results.estimates import Obstacle, loose_parameters
from costfit_gui.core.results.results import FitRecord, Group, Quantity, Results
from costfit_gui.core.results.wild_rows import WildRows
from costfit_gui.words.cells import date_text
from costfit_gui.words.language import N_, _, ngettext
from costfit_gui.words.refusals import listed, refusal_sentence
from costfit_gui.words.results.groups import group_parameter_sheet, groups_title, said_of_groups
from costfit_gui.words.sheets import Entry, Sheet, headings
from costfit_gui.words.typesetting import plain_symbol

OBSTACLES: dict[Obstacle, str] = {
    "separable": N_(
        "A boundary separates the classes, so there is no minimum, and no results. "
        "Add a penalty λ to get a minimum."
    ),
    "not_convex": N_(
        "This cost can have several minima, so there are no results. "
        "Use log loss, which has only one minimum."
    ),
    "endless": N_(
        "With this loss J falls without end, so there is no minimum, and no results. Use another loss."
    ),
    "no_bottom": N_(
        "There are no standard errors, because the best fit found is not in a smooth valley of J. "
        "It lies on a plateau, at a sharp corner, or at the edge of where J is defined."
    ),
    "unfixed": N_(
        "There are no standard errors, because J has no true minimum. "
        "The data cannot determine {names}: hold a parameter, or fit a simpler law."
    ),
    "indistinct": N_(
        "The data cannot determine these parameters separately, so they have no standard error: {names}. "
        "Hold one of them."
    ),
    "trained": N_(
        "A network has no exact minimum and no standard errors. These weights are in the data’s own units."
    ),
    "penalty": N_("There are no standard errors, because the penalty pulls each w towards 0."),
    "many_classes": N_(
        "Softmax has no standard errors here. Only the differences between the classes matter. "
        "A larger w means that a rise in that term favours that class."
    ),
    "collinear": N_(
        "There are no standard errors, because some terms are collinear. "
        "Other values fit just as well, and may predict new rows differently. Use fewer terms."
    ),
    "too_few_rows": N_(
        "There are more parameters than rows, so many other values fit just as well, and may predict new "
        "rows quite differently. There are no standard errors. Add rows, or use a simpler model."
    ),
    "no_spare_rows": N_("There are no standard errors, because they need more rows than parameters."),
    "other_loss": N_(
        "There are no standard errors, because only squared error, relative error and log loss have them."
    ),
}
SMALLEST_P = 1e-4
MOST_NAMED_ROWS = 8
CONSTANTS = "b", CENTRED_CONSTANT
LOPSIDED = 1e-3
"""An interval whose halves differ by more than this share of its width is not value ± margin."""
SAME_COST = 1e-6
"""Two minima whose costs differ by less than this share count as equally good."""


def obstacle_sentence(record: FitRecord) -> str:
    if record.each:
        said = ((each.value, [obstacle_sentence(each.record)]) for each in record.groups if each.record)
        return " ".join(said_of_groups(record.each, said))
    if not record.obstacle:
        return ""
    sentence = _(OBSTACLES[record.obstacle]).format(names=listed(record.indistinct))
    if not record.parameters:
        sentence += " " + _(
            "This network has too many parameters to list. To see them, export the step history or the "
            "script."
        )
    if record.has_named_parameters and "e" in record.indistinct:
        sentence += " " + _("Here e is a parameter. For Euler’s number, write exp(1).")
    return sentence


def cautions(results: Results) -> list[str]:
    """Returns a sentence for each reason not to trust the results.

    They are shown above the standard errors.
    """
    if results.each:
        return _cautions_of_groups(results)
    problem, doubts = results.problem, results.problem.data.doubts
    pattern = _(
        "The residuals follow a pattern, so the standard errors may be too small. The equation may not suit "
        "the data, or the search may have missed the best minimum. Try another law, or give a guess."
    )
    luck = _(
        "Only one start of the search reached this minimum, so a lower minimum may exist. "
        "To check, give a guess for the parameters."
    )
    spread = _(
        "y spans several powers of ten, so the rows with the largest y decide this fit. "
        "If the scatter grows with y, use relative error, or give each row an uncertainty σ."
    )
    loose = loose_parameters(results.fit) if results.fit else []
    looseness = _(
        "The data determines only a combination of {names}, and not each value. "
        "Hold one of them, or add rows."
    )
    sentences = (
        refusal_sentence(results.no_groups.code, results.no_groups.details) if results.no_groups else "",
        wild_rows_sentence(problem, results.wild),
        pattern if doubts.has_pattern else "",
        _rival_sentence(problem),
        luck if doubts.is_lucky else "",
        looseness.format(names=listed(loose)) if loose else "",
        spread if is_led_by_largest_rows(problem) else "",
    )
    return [each for each in sentences if each]


def _cautions_of_groups(results: Results) -> list[str]:
    """Says first which groups and rows are left out, and then what is doubtful in the others."""

    def sentences(group: Group) -> list[str]:
        if group.refusal:
            return [f"{_('Not fitted.')} {refusal_sentence(group.refusal.code, group.refusal.details)}"]
        return cautions(group.results) if group.results else []

    assert results.each
    groups = sorted(results.groups, key=lambda each: each.refusal is None)
    count = results.problem.data.selection.row_count - sum(each.selection.row_count for each in groups)
    left_out = ngettext(
        "{count:,} row has no value of {column}, and is left out.",
        "{count:,} rows have no value of {column}, and are left out.",
        count,
    ).format(count=count, column=isolated(results.each.name))
    said = said_of_groups(results.each, ((each.value, sentences(each)) for each in groups))
    return [left_out, *said] if count else said


def _rival_sentence(problem: Fit) -> str:
    rival, best = problem.data.doubts.rival, problem.optimum
    if rival is None or best is None:
        return ""
    text = (
        _("Another minimum is lower, with J = {cost} against {least}: {values}.")
        if rival.cost < best.cost * (1 - SAME_COST)
        else _("Another minimum is about as good, with J = {cost} against {least}: {values}.")
    )
    values = (f"{name} = {shown(value)}" for name, value in zip(problem.names, rival.theta, strict=True))
    return text.format(cost=shown(rival.cost), least=shown(best.cost), values=", ".join(values))


def wild_rows_sentence(problem: Fit, wild: WildRows | None) -> str:
    if wild is None:
        return ""
    count, columns = len(wild.rows), [problem.data.table.columns[index] for index in wild.columns]
    cells = ", ".join(
        f"{isolated(each.name)} = {(date_text if each.is_date else shown)(float(each.values[wild.rows[0]]))}"
        for each in columns
    )
    text = ngettext(
        "Row {rows} ({cells}) lies far from all the others, and can change the result a lot.",
        "Rows {rows} ({cells}, …) lie far from all the others, and can change the result a lot.",
        count,
    )
    rows = ", ".join(str(row + 1) for row in wild.rows[:MOST_NAMED_ROWS].tolist())
    if count > MOST_NAMED_ROWS:
        rows = _("{rows} and {count:,} more").format(rows=rows, count=count - MOST_NAMED_ROWS)
    return text.format(rows=rows, cells=cells)


def leave_out_label(wild: WildRows) -> str:
    return ngettext("Exclude this row", "Exclude these rows", len(wild.rows))


def results_title(record: FitRecord) -> str:
    if record.groups:
        return groups_title(record)
    if record.step is not None:
        return _("Results at step {step}").format(step=f"{record.step:,}")
    return _("Results of the best minimum found") if record.is_searched else _("Results of the exact minimum")


def parameter_sheet(record: FitRecord) -> Sheet:
    if record.groups:
        return group_parameter_sheet(record).without_empty_columns()
    if not record.parameters:
        return Sheet()
    largest = max((abs(each.weight or 0) for each in record.parameters), default=0)
    has_bars = sum(each.weight is not None for each in record.parameters) > 1 and largest > 0
    titles = headings("", _("Term"), _("Value"), _("Error"), _("Unit"), _("95% interval"), "p", _("Weight"))
    rows = [
        (*_row(record, each, is_derived=False), _weight(record, each, largest) if has_bars else Entry(""))
        for each in record.shown_parameters
    ]
    rows += [(*_row(record, each, is_derived=True), Entry("")) for each in record.derived]
    return Sheet((titles, *rows)).without_empty_columns()


def _row(record: FitRecord, quantity: Quantity, *, is_derived: bool) -> tuple[Entry, ...]:
    estimate, unit = quantity.estimate, quantity.unit
    value, se, low, high, p = estimate.value, estimate.se, estimate.low, estimate.high, estimate.p
    term = (
        quantity.formula if is_derived else _("intercept") if quantity.symbol in CONSTANTS else estimate.name
    )
    if not is_derived and (label := _class_of_b(record, quantity)) is not None:
        term = f"{_('intercept')} → {label}"
    if record.has_named_parameters and not is_derived:
        term = _("held") if quantity.is_held else ""
    term = "" if term == quantity.symbol and record.step is not None else term
    meaning = "" if value is None else _meaning(record, quantity, shown_to(value, se), is_derived)
    head = (
        Entry(quantity.symbol, meaning),
        Entry(term, meaning),
        Entry("—" if value is None else shown_to(value, se), meaning, True),
    )
    if value is None or se is None or low is None or high is None:
        return (*head, Entry(""), Entry(unit), Entry(""), Entry(""))
    error, ends = shown_to(se, se, value), [shown_to(end, se, value) for end in (low, high)]
    is_lopsided = abs((high - value) - (value - low)) > LOPSIDED * (high - low)
    if is_lopsided:  # An end that is far smaller than the error must not be rounded to 0.
        ends = [shown(end, 2) for end in (low, high)] if min(abs(low), abs(high)) < se else ends
    of_error = (
        _(
            "This standard error is propagated from those of the parameters, to first order. "
            "It includes their covariance."
        )
        if is_derived
        else _(
            "This is the standard error. With another sample like this one, the value would typically "
            "differ by {error}. It is computed from the residuals and the curvature of J."
        )
    )
    of_interval = _(
        "This is the value ± {reach} standard errors ({law}). "
        "In 95 of 100 repeated experiments, such an interval contains the true value."
    )
    if is_lopsided and not is_derived:
        of_interval = _(
            "This parameter multiplies the equation, so its interval is computed on a log scale, and cannot "
            "include 0."
        )
    elif is_lopsided:
        of_interval = _(
            "The ends of the parameter’s own 95% interval were put into the formula, so the value may not "
            "be in the middle."
        )
    law = (
        _("Wald")
        if record.has_classes
        else _("t, with {count:,} degrees of freedom").format(count=record.freedom)
    )
    of_p = _(
        "If the true value were 0, an estimate at least this far from 0 would have the probability {p}. "
        "A p below 0.05 is usually taken as evidence that the true value is not 0."
    )
    return (
        *head,
        Entry(f"± {error}", of_error.format(error=error), True),
        Entry(unit),
        Entry(
            " … ".join(ends),
            of_interval.format(reach=shown((high - low) / 2 / se, 3), law=law) if se else "",
            True,
        ),
        Entry("")
        if p is None or is_derived
        else Entry(
            f"< {SMALLEST_P}" if p < SMALLEST_P else shown(p, 2),
            of_p.format(p=shown(p, 2) if p else "< 1e−300"),
            True,
        ),
    )


def with_error(quantity: Quantity) -> str:
    value, se = quantity.estimate.value, quantity.estimate.se
    if value is None:
        return ""
    return shown_to(value, se) + (f" ± {shown_to(se, se, value)}" if se else "")


def parameter_title(record: FitRecord, quantity: Quantity) -> str:
    """Names a parameter so that the name means the same in another fit, where w₁ may weigh another term."""
    if record.has_named_parameters or quantity.symbol in CONSTANTS:
        return plain_symbol(quantity.symbol)
    if (label := _class_of_b(record, quantity)) is not None:
        return f"b → {label}"
    return _("w of {term}").format(term=isolated(quantity.estimate.name))


def _class_of_b(record: FitRecord, quantity: Quantity) -> str | None:
    """Returns the label of the class whose intercept this is, if the model has one for each class."""
    if (
        record.has_threshold
        or record.step is not None
        or not (record.has_classes and quantity.symbol.startswith("b"))
    ):
        return None
    return record.classes[record.parameters.index(quantity) % len(record.classes)]


def _meaning(record: FitRecord, quantity: Quantity, value: str, is_derived: bool) -> str:
    subject = _("the log-odds of {target}") if record.has_classes else _("the predicted {target}")
    if record.has_classes and not record.has_threshold:
        subject = _("that class’s z")
    if is_derived:
        text = _("{term} with these parameters is {value}.")
    elif record.step is not None:
        text = _("At this step, {term} has the value {value}. Another start would give other values.")
    elif record.has_named_parameters:
        text = (
            _("You hold {term} at {value}.")
            if quantity.is_held
            else _("Of all the values tried, J is least with {term} = {value}.")
        )
    elif quantity.symbol in CONSTANTS or _class_of_b(record, quantity) is not None:
        text = _("Where every term is 0, {subject} is {value}.")
    else:
        text = _("When {term} grows by 1 and the other terms stay the same, {subject} changes by {value}.")
    term = isolated(quantity.formula or quantity.estimate.name)
    return text.format(term=term, subject=subject.format(target=isolated(record.target)), value=value)


def _weight(record: FitRecord, quantity: Quantity, largest: float) -> Entry:
    if quantity.weight is None:
        return Entry("")
    text = (
        _(
            "When {term} grows by one standard deviation, the log-odds changes by {weight}. "
            "Unlike w, this number can be compared between inputs."
        )
        if record.has_classes
        else _(
            "When {term} grows by one standard deviation, y changes by {weight} standard deviations. "
            "Unlike w, this number can be compared between inputs."
        )
    )
    if record.has_classes and not record.has_threshold:
        text = _("When {term} grows by one standard deviation, that class’s z changes by {weight}.")
    weight = f"{quantity.weight:z.2f}".replace("-", "−")
    return Entry(
        weight,
        text.format(term=isolated(quantity.estimate.name), weight=weight),
        True,
        quantity.weight / largest,
    )
