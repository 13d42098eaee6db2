"""Values and points as short text."""

from __future__ import annotations

from flint import arb, ctx, fmpq

from derive import terms as t
from derive.evaluate.arithmetic.failures import Diverges
from derive.evaluate.arithmetic.matrices import dims_of, rows_of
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
    return _as_matrix([[show_scalar(x, digits) for x in row] for row in rows_of(value)])


def _as_matrix(cells: list[list[str]]) -> str:
    return "[" + ", ".join(row[0] if len(row) == 1 else f"[{', '.join(row)}]" for row in cells) + "]"


def _show_complex(real: Value, imaginary: Value, digits: int) -> str:
    first, second = show_scalar(real, digits), show_scalar(imaginary, digits)
    if second == "0":
        return first
    size = second.removeprefix("-")
    term = "i" if size == "1" else f"{size}i" if size.replace(".", "").isdigit() else f"({size})i"
    if first == "0":
        return term if size == second else f"-{term}"
    return f"{first} {'+' if size == second else '-'} {term}"


def _cells(value: Value, digits: int, is_complex: bool) -> list[list[str]]:
    rows = rows_of(value) if dims_of(value) else [[value]]
    if not is_complex:
        return [[show_scalar(x, digits) for x in row] for row in rows]
    half = len(rows[0]) // 2
    return [[_show_complex(*pair, digits) for pair in zip(row[:half], row[half:], strict=True)] for row in rows]


def show_sides(trial: Trial, is_complex: bool = False) -> tuple[str, str]:
    """With enough digits to differ. Of large matrices, just an entry in which they do."""
    if isinstance(trial.left, Infinity | Diverges) or isinstance(trial.right, Infinity | Diverges):
        return show(trial.left), show(trial.right)
    for digits in (*_DIGITS, _DIGITS[0]):
        left, right = (_cells(side, digits, is_complex) for side in (trial.left, trial.right))
        if left != right:
            break
    if len(left) == len(left[0]) == 1:
        return left[0][0], right[0][0]
    if max(len(_as_matrix(left)), len(_as_matrix(right))) <= _LONGEST_MATRIX:
        return _as_matrix(left), _as_matrix(right)
    i, j = next(((i, j) for i, row in enumerate(left) for j, cell in enumerate(row) if cell != right[i][j]), (0, 0))
    where = f" at entry ({i + 1}, {j + 1})"
    return left[i][j] + where, right[i][j] + where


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
