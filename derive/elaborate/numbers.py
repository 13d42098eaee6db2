"""Numbers, units, and how far a number may be rounded."""

from __future__ import annotations

from fractions import Fraction

from derive.elaborate.elaborator import Elaborator, elaborates
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, has, names_in
from derive.syntax.units import Measurement, measurement
from derive.terms import PI, POSITIVE, Num, Rounded, Term, Var, div, mul, number, power

UNITS = "units"  # among the guesses: that upright letters are units


@elaborates(f.Number)
def numeral(elaborate: Elaborator, form: f.Number) -> Term:
    if rounded := elaborate.local(form):
        return rounded
    if form.is_whole and not form.continues:
        return Num(Fraction(int(form.digits)))
    value, last_place = Fraction(form.digits), Fraction(1, 10 ** len(form.digits.partition(".")[2]))
    if form.continues:
        slack = last_place / 2 * elaborate.infers  # notes may round the last digit before the dots
        return Rounded(value + (last_place - slack) / 2, (last_place + slack) / 2, form.digits + r"\ldots")
    if not elaborate.infers:
        return Num(value)
    left, right = elaborate.sides
    is_result = form in (figure_of(left), figure_of(right))
    is_measured = significant_digits(form) > 1 + form.digits.endswith("5")  # 0.4, 0.001 and 0.25 are exact
    may_be_rounded = is_result or is_measured or (significant_digits(form) > 1 and form not in find(f.Number, left))
    if may_be_rounded and elaborate.chooses(Choice.ROUGHLY_ROUNDED):
        cut_off = last_place / 4 * is_result  # a result may have been cut off after its last digit
        return Rounded(value + cut_off, last_place / 2 + cut_off, form.digits)
    # Only what a step has just worked out is rounded. What it started from is taken as written.
    is_new = form is figure_of(right) or form not in find(f.Number, left)
    is_new |= form == figure_of(left) and not figure_of(right)
    is_new &= not elaborate.here.unfolding
    if is_new and (is_result or is_measured) and elaborate.chooses(Choice.ROUNDED):
        return Rounded(value, last_place / 2, form.digits)
    return Num(value)


def significant_digits(figure: f.Number) -> int:
    digits = figure.digits.replace(".", "").lstrip("0")
    return len(digits.rstrip("0") if figure.is_whole else digits)


def figure_of(side: Form) -> f.Number | None:
    """The digits of a side that is just a number, as in `-0.25`, `25\\%` and `2.5 \\times 10^{-1}`."""
    match side:
        case f.Number():
            return side
        case f.Neg(inner) | f.InUnit(inner) | f.Mul((inner, f.Times(), f.Pow(f.Number("10"), _))):
            return figure_of(inner)
        case f.Mul((inner, f.Times(), f.InUnit(f.Pow(f.Number("10"), _)))):
            return figure_of(inner)
    return None


def is_exact_arithmetic(side: Form) -> bool:
    """Sums and products of whole numbers: nobody rounds those behind an `=`."""
    counts = all(applied.function in ("binomial", "factorial") for applied in find(f.Apply, side))
    inexact = has(side, f.Div, f.Pow, f.Log, f.Binder, f.Call) or bool(names_in(side)) or not counts
    inexact |= not all(found.unit != f.PER_CENT for found in find(f.InUnit, side))
    return not inexact and all(figure.is_whole for figure in find(f.Number, side))


@elaborates(f.InUnit)
def in_unit(elaborate: Elaborator, form: f.InUnit) -> Term:
    value = elaborate(form.operand)
    if found := measurement(form.unit):
        return _measured(elaborate, value, found)
    if elaborate.chooses(Choice.UNITS_ARE_LABELS):
        return value
    return div(mul(value, PI), number(180)) if form.unit == f.DEGREE else div(value, number(100))


def _measured(elaborate: Elaborator, value: Term, unit: Measurement) -> Term:
    """Where both sides have units, each base unit is a positive number. On one side alone, a unit is a label."""
    written = (*elaborate.sides, *(found.property.value for found in elaborate.unfolded))
    if sum(any(measurement(found.unit) for found in find(f.InUnit, form)) for form in written) < 2:
        elaborate.record.tentative = True  # the other side may count in another unit
        return mul(value, number(unit.scale)) if unit.scale != 1 and elaborate.chooses(Choice.BASE_UNITS) else value
    bases = [power(Var(rf"\unit{{{base}}}", domain=POSITIVE), exponent) for base, exponent in unit.powers]
    elaborate.record.guessed.add(UNITS)
    return mul(value, number(unit.scale), *bases)


def is_closed(elaborate: Elaborator, relation: Term) -> bool:
    """It has no names, but for units."""
    return all(name.name.startswith(r"\unit") for name in relation.free) and elaborate.record.guessed <= {UNITS}
