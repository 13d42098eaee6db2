"""Values and points as short text."""

from __future__ import annotations

from flint import arb, ctx, fmpq

from derive import terms as t
from derive.evaluate.arithmetic.failures import Diverges
from derive.evaluate.arithmetic.matrices import dims_of, entries, rows_of
from derive.evaluate.arithmetic.values import Value, ball
from derive.evaluate.points.point import Place
from derive.evaluate.trials.comparison import Infinity, Trial
from derive.evaluate.trials.survey import Survey

_DIGITS = (6, 12, 24, 48, 130)
_LONGEST_MATRIX = 160


def show_scalar(value: Value, digits: int = _DIGITS[0]) -> str:
    if type(value) is fmpq and value.height_bits() <= 20 and (value.q < 1000 or 10**6 % value.q):
        return str(value)
    with ctx.workprec(4 * digits + 30):
        value = ball(value)
        if value.contains(0):
            return "0"
        if not arb(2) ** -(10**9) < abs(value) < arb(2) ** 10**9:
            return f"{'-' if value < 0 else ''}exp({show_scalar(abs(value).log(), digits)})"
        known = max(1, min(digits, value.rel_accuracy_bits() * 3 // 10))
        mantissa, mark, exponent = value.mid().str(known, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent.lstrip("+")


def show(value: Value, digits: int = _DIGITS[0]) -> str:
    if isinstance(value, Infinity | Diverges):
        return {1: "∞", -1: "-∞", 0: "divergent"}[value.sign]
    dims = dims_of(value)
    if not dims:
        return show_scalar(value, digits)
    rows = [", ".join(show_scalar(x, digits) for x in row) for row in rows_of(value)]
    return "[" + ", ".join(rows if dims[1] == 1 else [f"[{row}]" for row in rows]) + "]"


def show_sides(trial: Trial) -> tuple[str, str]:
    """With enough digits to differ. Of large matrices, just an entry in which they do."""
    left, right, where = trial.left, trial.right, ""
    if not isinstance(left, Infinity | Diverges) and not isinstance(right, Infinity | Diverges):
        dims = dims_of(left)
        if dims and max(len(show(left)), len(show(right))) > _LONGEST_MATRIX:
            pairs = list(zip(entries(left), entries(right), strict=True))
            place = next((k for k, (a, b) in enumerate(pairs) if a > b or a < b), 0)
            (left, right), where = pairs[place], f" at entry ({place // dims[1] + 1}, {place % dims[1] + 1})"
    for digits in _DIGITS:
        texts = show(left, digits) + where, show(right, digits) + where
        if texts[0] != texts[1]:
            return texts
    return show(left) + where, show(right) + where


def show_point(trial: Trial, survey: Survey) -> dict[str, str]:
    """Sizes come first, and then the names in order."""
    point, shown = trial.point, {}
    tables: dict[Place, list[str]] = {}
    for place in sorted(
        point.values, key=lambda p: (p.slot.variable not in survey.sizes, p.slot.variable.name, p.indices)
    ):
        if place.outcome is None:
            shown[place.name] = show(point.values[place], 12)
        else:
            tables.setdefault(place._replace(outcome=None), []).append(show(point.values[place]))
    for place, values in tables.items():
        weights = point.weights.get(place) or point.weights.get(None, [])
        name = place.name.replace("#", place.slot.variable.over[0].index.name) if "#" in place.name else place.name
        text = f"{' or '.join(values)} with probabilities {', '.join(map(str, weights))}"
        shown[name] = f"{shown[name]}, drawn from {text}" if name in shown else text
    for call in (part for term in survey.terms for part in term.walk() if isinstance(part, t.Call)):
        shown.setdefault(call.name.replace("#", r"\cdot "), "a random smooth function")
    return shown
