"""Drawing one scalar or matrix that fits a declaration."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Rejected, Undefined
from derive.evaluate.arithmetic.functions import floor
from derive.evaluate.arithmetic.values import HALF, Q0, Q1, Value, as_integer, ball, rational_near, sign_of
from derive.evaluate.points.rng import Rng
from derive.terms import Var


class Mood(IntEnum):
    MIXED = auto()  # moderate values of both signs
    POSITIVE = auto()
    NEGATIVE = auto()
    FRACTIONS = auto()  # between 0 and 1
    ABOVE_ONE = auto()
    SIMPLE = auto()  # 0, 1, -1, 2 and so on, with many ties
    SCALED = auto()  # all near one scale
    CLUSTERED = auto()  # all within the scale of one value
    HOSTILE = auto()  # each special, huge or tiny on its own

    @property
    def generic(self) -> bool:
        return self <= Mood.ABOVE_ONE


@dataclass(frozen=True)
class Style:
    """`scale` is a power of ten; for HOSTILE it is the largest. A CLUSTERED point lies about `centre`."""

    mood: Mood
    scale: int = 0
    centre: fmpq = Q1


class Bounds(NamedTuple):
    """A domain with its bounds worked out."""

    integer: bool = False
    low: Value = None
    high: Value = None
    low_open: bool = False
    high_open: bool = False

    def admits(self, value: Value) -> bool:
        return (
            (not self.integer or as_integer(value) is not None)
            and (self.low is None or (value > self.low if self.low_open else value >= self.low))
            and (self.high is None or (value < self.high if self.high_open else value <= self.high))
        )

    def whole_ends(self) -> tuple[int | None, int | None]:
        """The least and the greatest integer inside."""
        low = high = None
        if self.low is not None:
            low = int(floor(self.low) + 1 if self.low_open else -floor(-self.low))
        if self.high is not None:
            high = int(-floor(-self.high) - 1 if self.high_open else floor(self.high))
        return low, high


_SIMPLE = [fmpq(value) for value in (0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3)] + [HALF]
_POWERS = (1, 1, 2, 3, 6, 12, 30, 60, 100, 200, 400)
_TEN = fmpq(10)
_ANYWHERE, _POSITIVE = Bounds(), Bounds(low=Q0, low_open=True)
_ATTEMPTS = 12


def _unbounded(rng: Rng, style: Style) -> fmpq:
    if style.scale and style.mood.generic:
        return _unbounded(rng, Style(style.mood)) * _TEN ** (style.scale * rng.pick((1, 1, 0)))
    match style.mood:
        case Mood.MIXED:
            return rng.sign() * rng.fraction(0.2, 3)
        case Mood.POSITIVE:
            return rng.fraction(0.3, 3)
        case Mood.NEGATIVE:
            return -rng.fraction(0.3, 3)
        case Mood.FRACTIONS:
            return rng.fraction(0.1, 0.9)
        case Mood.ABOVE_ONE:
            return rng.fraction(1.2, 6)
        case Mood.SCALED:
            return style.centre * rng.pick((1, 1, 1, -1)) * rng.fraction(1, 6) * _TEN**style.scale
        case Mood.CLUSTERED:
            return style.centre + rng.sign() * rng.fraction(0.1, 1) * _TEN**style.scale
        case Mood.HOSTILE if not rng.one_in(3):
            exponent = min(rng.pick(_POWERS), style.scale) * rng.pick((1, -1, 0))
            return rng.sign() * rng.fraction(1, 6) * _TEN**exponent
    return rng.pick(_SIMPLE)


def draw_integer(rng: Rng, style: Style, bounds: Bounds, wish: int | None = None) -> fmpq:
    """`wish` is what a size or an index should be, if the bounds allow."""
    low, high = bounds.whole_ends()
    if low is not None and high is not None:
        if low > high:
            raise Rejected("a range is empty")
        if wish is None and not style.mood.generic and rng.one_in(2):
            return fmpq(rng.pick((low, high)))
        if wish is None or not low <= wish <= high:
            wish = rng.between(low, min(high, low + 1000 if wish is None else low + 5))
    if wish is None:
        value = _unbounded(rng, style)
        wish = int((3 * value).round()) + sign_of(value) if style.mood.generic else int(value.round())
    if low is not None and wish < low:
        wish = low + abs(wish) - (wish > 0) if low > 0 else low + abs(wish - low) - 1
    if high is not None and wish > high:
        wish = high - abs(wish)
    return fmpq(wish)


def draw_scalar(rng: Rng, style: Style, bounds: Bounds) -> fmpq:
    if bounds.integer:
        return draw_integer(rng, style, bounds)
    value = _unbounded(rng, style)
    if bounds.low is None and bounds.high is None:
        return value
    low, high = (None if end is None else rational_near(end) for end in (bounds.low, bounds.high))
    if style.mood in (Mood.SIMPLE, Mood.HOSTILE) and rng.one_in(3):
        end = rng.pick((low, high))
        if end is not None and bounds.admits(end):
            return end
    if bounds.admits(value) and not (style.mood is Mood.MIXED and low is not None and high is not None):
        return value
    step = abs(value) or Q1
    if low is None or high is None:
        value = high - step if low is None else low + step
    else:
        share = rng.fraction(0.06, 0.94) if style.mood.generic else step / (1 + step)
        value = low + (high - low) * (share if rng.one_in(2) else 1 - share)
    if not bounds.admits(value):
        raise Rejected("a range is empty")
    return value


def draw_matrix(rng: Rng, style: Style, bounds: Bounds, variable: Var, dims: tuple[int, ...]) -> Value:
    for _ in range(_ATTEMPTS):
        meter.spend(6 * dims[0] * dims[1])
        matrix = _candidate(rng, style, bounds, variable, *dims)
        if admits(variable, bounds, matrix):
            return matrix
    raise Rejected(f"no value of {variable.name} fits its declaration")


def draw_shares(rng: Rng, size: int, bounds: Bounds) -> Value:
    """A column whose entries add up to the upper bound: counts, or positive fractions."""
    if bounds.integer:
        picks = [rng.below(size) for _ in range(min(as_integer(bounds.high) or 0, 1000))]
        if len(picks) != bounds.high:
            raise Rejected("there are too many trials")
        return fmpq_mat(size, 1, [picks.count(category) for category in range(size)])
    weights = [rng.between(1, 30) for _ in range(size)]
    return fmpq_mat(size, 1, [fmpq(weight, sum(weights)) for weight in weights])


def _candidate(rng: Rng, style: Style, bounds: Bounds, variable: Var, rows: int, columns: int) -> Value:
    def filled(height: int, width: int, manner: Style = style) -> Value:
        return fmpq_mat(height, width, [draw_scalar(rng, manner, bounds) for _ in range(height * width)])

    def spectrum(size: int) -> Value:
        values = [draw_scalar(rng, style, _POSITIVE) for _ in range(size)]
        if not variable.has("invertible") and not style.mood.generic:
            values = [Q0 if rng.one_in(2) else value for value in values]
        return matrices.diagonal(values)

    tame = style if style.mood is Mood.SIMPLE else Style(Mood.MIXED)
    square = rows == columns
    if variable.has("unit"):
        direction = _reflections(rng, tame, rows * columns, 1).entries()[: rows * columns]
        return fmpq_mat(rows, columns, [abs(x) if bounds.low is not None and bounds.low >= 0 else x for x in direction])
    if variable.has("orthogonal"):
        if variable.has("diagonal"):
            return matrices.diagonal([fmpq(rng.sign()) for _ in range(rows)])
        size = max(rows, columns)
        whole = _reflections(rng, tame, size, 1 if variable.has("symmetric") else size + rng.below(2))
        return fmpq_mat([row[:columns] for row in whole.tolist()[:rows]])
    if variable.has("diagonal"):
        if variable.has("positive semidefinite"):
            return spectrum(rows)
        return _masked(filled(rows, columns), lambda i, j: i == j)
    if variable.has("positive semidefinite") and square:
        lower = _masked(filled(rows, rows, tame), lambda i, j: i > j) * (Q1 if tame is style else fmpq(1, 3))
        lower += matrices.identity(rows)
        return lower * spectrum(rows) * lower.transpose()
    matrix = filled(rows, columns)
    if style.mood is Mood.SIMPLE and rng.one_in(5):
        matrix = fmpq_mat(rows, columns)
    if style.mood is Mood.HOSTILE and rng.one_in(2):
        nudge = rng.pick((Q0, _TEN ** -min(style.scale, 12)))
        matrix = filled(rows, 1, tame) * filled(1, columns, tame) + nudge * filled(rows, columns, tame)
    if variable.has("symmetric") and square:
        return _masked(matrix, lambda i, j: i >= j) + _masked(matrix, lambda i, j: i > j).transpose()
    return matrix


def _masked(matrix: Value, keep: Callable[[int, int], bool]) -> Value:
    return fmpq_mat([[x if keep(i, j) else 0 for j, x in enumerate(row)] for i, row in enumerate(matrix.tolist())])


def _reflections(rng: Rng, style: Style, size: int, count: int) -> Value:
    """A product of Householder reflections: exactly orthogonal, with a determinant of either sign."""
    result = rng.sign() * matrices.identity(size)
    choices = (0, 0, 1, -1) if style.mood is Mood.SIMPLE else (-7, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 8, 9)
    for _ in range(count):
        normal = fmpq_mat(size, 1, [rng.pick(choices) for _ in range(size)])
        if normal:
            result -= normal * (normal.transpose() * result) * (2 / matrices.squared_norm(normal))
    return result


def structured_matrices(rng: Rng, rows: int, columns: int) -> list[Value]:
    """Solutions of the usual quadratic equations: Q^T Q = I, A A = I, and P P = P with or without symmetry."""
    style, size = Style(Mood.MIXED), max(rows, columns)
    turn = _reflections(rng, style, size, size + rng.below(2))
    found = [fmpq_mat([row[:columns] for row in turn.tolist()[:rows]])]
    if rows == columns:
        shear = _masked(_reflections(rng, style, size, 1), lambda i, j: i > j) + matrices.identity(size)
        rank = rng.between(1, max(size - 1, 1))
        kept = matrices.diagonal([fmpq(k < rank) for k in range(size)])
        for basis in (turn * shear, turn):
            projection = basis * kept * basis.inv()
            found += [projection, 2 * projection - matrices.identity(size)]
    return rng.shuffled(found)


def admits(variable: Var, bounds: Bounds, value: Value) -> bool:
    """Whether the value has the domain and the traits that are declared."""
    dims = matrices.dims_of(value)
    if not dims:
        return bounds.admits(value)
    if not variable.traits:
        return bounds == _ANYWHERE or all(map(bounds.admits, value.entries()))
    cells = [(i == j, x) for i, row in enumerate(value.tolist()) for j, x in enumerate(row)]
    if variable.has("diagonal"):
        if not all(bounds.admits(x) if on_diagonal else x == 0 for on_diagonal, x in cells):
            return False
    elif not all(bounds.admits(x) for _, x in cells):
        return False
    if variable.has("unit") and not ball(matrices.squared_norm(value) - 1).contains(0):
        return False
    if variable.has("orthogonal"):
        gram = value.transpose() * value if dims[0] >= dims[1] else value * value.transpose()
        return gram == matrices.identity(min(dims)) and (not variable.has("symmetric") or value == value.transpose())
    return dims[0] != dims[1] or _has_square_traits(variable, value)


def _has_square_traits(variable: Var, value: Value) -> bool:
    if variable.has("symmetric") and not matrices.is_symmetric(value):
        return False
    if variable.has("positive semidefinite"):
        try:
            rank = len(matrices.factor_semidefinite(value))
        except Undefined:
            return False
        return rank == value.nrows() or not variable.has("invertible")
    return not variable.has("invertible") or bool(sign_of(value.det()))
