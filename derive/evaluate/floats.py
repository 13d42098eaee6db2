"""Evaluation and sampling in plain numbers and lists.

A scalar is a number, a vector a list, and a matrix a list of rows. A family goes by its name with `#`, and is a list
over its range; with two indices, a list of lists.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import isfinite
from typing import Any

from flint import arb, fmpq

from derive import terms as t
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import Care, meter
from derive.evaluate.arithmetic.failures import (
    Diverges,
    Imprecise,
    Inconclusive,
    NoValue,
    OutOfRange,
    Rejected,
    Undefined,
)
from derive.evaluate.arithmetic.values import HALF, Value, as_integer, ball
from derive.evaluate.compiler.algebra import exact
from derive.evaluate.points.draws import Bounds, Mood, Style, admits
from derive.evaluate.points.environment import Environment, compiled, compiled_integer, infinite_sign, slot_of
from derive.evaluate.points.point import Place, Point
from derive.evaluate.trials.constraints import satisfy
from derive.evaluate.trials.plans import Plan
from derive.evaluate.trials.survey import Survey

_LADDER = (Care(256, 50), Care(1500, 64), Care(6000, 64))
_STEPS = 20_000_000
_ROUGH, _ROUGH_STEPS, _STEPS_A_NUMBER = Care(128, 16), 100_000, 500
_ROUNDING = fmpq(1, 10**6)  # how far a given matrix may be from a trait that rounding breaks
_WORST_CONDITION = 300
_ATTEMPTS = 60


class MissingValue(ValueError):
    """The term needs a value, a law or a function that was not given."""


def value_at(term: t.Term, values: Mapping[str, Any]) -> Any:
    """The term's value, rounded to floats. Sizes that are not given are read from the values."""
    _require_known_functions(term)
    given = _with_sizes(values, t.variables(term))
    for care in _LADDER:
        try:
            with meter.allow(_STEPS, care):
                value = compiled(term)(Environment(_Given(given)))
                if _is_sharp(value, care is _LADDER[-1]):
                    return _plain(value, term.shape)
        except Imprecise:
            continue
        except Undefined as error:
            raise _undefined(error) from None
        except NoValue as error:
            raise ValueError(f"the formula has no value that can be found: {error}") from None
    raise ValueError(f"the formula has no value that can be found: {Imprecise()}")


def require_allowed(variables: Sequence[t.Var], values: Mapping[str, Any]) -> None:
    """Raise `ValueError` if a value that is given for one of the variables breaks its declaration."""
    point = _Given(_with_sizes(values, t.variables(*variables)))
    for variable in variables:
        if variable.name in values and all(map(_is_finite, variable.over)):
            try:
                with suppress(MissingValue), meter.allow(_STEPS, _LADDER[0]):
                    _listed(point, Place(slot_of(variable)))
            except Undefined as error:
                raise _undefined(error) from None
            except NoValue as error:
                raise ValueError(f"the value of {variable.name} cannot be checked: {error}") from None


def require_defined(term: t.Term, values: Mapping[str, Any]) -> None:
    """Raise `ValueError` if a rough evaluation finds that the term has no value. Missing values are no fault."""
    given = _with_sizes(values, t.variables(term))
    steps = _ROUGH_STEPS + _STEPS_A_NUMBER * sum(map(_count, given.values()))
    try:
        with suppress(MissingValue, Inconclusive), meter.allow(steps, _ROUGH):
            _require_known_functions(term)
            compiled(term)(Environment(_Given(given)))
    except Undefined as error:
        raise _undefined(error) from None
    except (Diverges, OutOfRange, Rejected) as error:
        raise ValueError(f"the formula has no value here: {error}") from None


def _undefined(error: Undefined) -> ValueError:
    need = f": it needs {error.condition}" if error.condition else ""
    return ValueError(f"the formula is undefined at these values{need}")


def _require_known_functions(term: t.Term) -> None:
    for part in term.walk():
        if isinstance(part, t.Call):
            raise MissingValue(f"{t.to_latex(part)} is an unknown function, and has no value")


def _with_sizes(values: Mapping[str, Any], variables: Sequence[t.Var]) -> dict[str, Any]:
    given = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in values.items()}
    for variable in variables:
        if variable.name in given:
            _infer_sizes(variable, given[variable.name], given)
    return given


def _count(value: Any) -> int:
    return sum(map(_count, value)) if _is_list(value) else 1


def _is_finite(axis: t.Range) -> bool:
    return all(end is not None and not infinite_sign(end) for end in (axis.low, axis.high))


def _is_sharp(value: Value, lenient: bool) -> bool:
    balls = [ball(x) for x in matrices.entries(value)]
    scale = max(x.abs_lower() for x in balls)
    allowed = scale * 2.0 ** (-30 if lenient else -44) if scale > 0 else arb(2) ** (-40 if lenient else -1100)
    return all(x.is_finite() and x.rad() <= allowed for x in balls)


def _float(value: Value) -> float:
    result = 0.0 if ball(value).contains(0) else float(ball(value).mid())
    if not isfinite(result):
        raise ValueError("the value is too large for a float")
    return result


def _plain(value: Value, shape: t.Shape) -> Any:
    if not shape:
        return _float(value)
    rows = [[_float(x) for x in row] for row in matrices.rows_of(value)]
    return [row[0] for row in rows] if shape[1] == t.ONE else rows


def _is_list(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _infer_sizes(variable: t.Var, value: Any, given: dict[str, Any]) -> None:
    def learn(size: t.Term | None, length: int) -> None:
        parts = t.size_parts(size) if size is not None else {}
        unknown = [part for part in parts if part != t.ONE]
        if len(unknown) == 1 and isinstance(unknown[0], t.Var):
            given.setdefault(unknown[0].name, (length - parts.get(t.ONE, 0)) / parts[unknown[0]])

    for axis in variable.over:
        if not _is_list(value):
            return
        if isinstance(axis.low, t.Num):
            learn(axis.high, len(value) + int(axis.low.value) - 1)
        value = value[0] if len(value) else None
    for size in variable.dims:
        if _is_list(value) and len(value) and (size != t.ONE or _is_list(value[0])):
            learn(size, len(value))
            value = value[0]


class _Given(Point):
    """A point that looks its values up, and draws none."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__("", Style(Mood.MIXED))
        self.given = given

    def _fresh(self, place: Place, bounds: Bounds, dims: tuple[int, ...]) -> Value:
        variable = place.slot.variable
        if place.outcome is not None:
            raise MissingValue(f"the law of {variable.name} is unknown")
        if variable.name not in self.given:
            raise MissingValue(f"no value is given for {variable.name}")
        value = _exact(self._member_of(place), dims, place.name)
        if dims and variable.has("symmetric") and dims[0] == dims[1]:
            lopsided = matrices.squared_norm(value - value.transpose())
            if lopsided * 10**20 <= matrices.squared_norm(value):  # as rounding leaves it
                value = (value + value.transpose()) * HALF
        roughly = t.Var(variable.name, traits=tuple(trait for trait in variable.traits if trait in _EXACT_TRAITS))
        if not admits(roughly, bounds, value) or (dims and not _nearly_has_traits(variable, value)):
            raise ValueError(f"the value of {place.name} is not one that its declaration allows")
        return value

    def _member_of(self, place: Place) -> Any:
        variable = place.slot.variable
        value = self.given[variable.name]
        for depth, (axis, index) in enumerate(zip(variable.over, place.indices, strict=True)):
            env = self.declaration_env(Place(place.slot, place.indices[:depth]))
            low = 1 if axis.low is None else compiled_integer(axis.low)(env)
            if not _is_list(value) or not 0 <= index - low < len(value):
                raise ValueError(f"no value is given for {place.name}")
            if axis.high is not None and not infinite_sign(axis.high):
                count = compiled_integer(axis.high)(env) - low + 1
                if len(value) != count:
                    raise ValueError(f"{variable.name} has {len(value)} members, where {count} are needed")
            value = value[index - low]
        return value


_EXACT_TRAITS = ("symmetric", "positive definite", "invertible", "diagonal")  # those that survive rounding


def _nearly_has_traits(variable: t.Var, matrix: Value) -> bool:
    """Those traits that do not survive rounding."""
    rows, columns = matrices.dims_of(matrix)
    if variable.has("unit") and abs(matrices.squared_norm(matrix) - 1) > _ROUNDING:
        return False
    if variable.has("orthogonal"):
        gram = matrix.transpose() * matrix if rows >= columns else matrix * matrix.transpose()
        if matrices.squared_norm(gram - matrices.identity(min(rows, columns))) > _ROUNDING**2:
            return False
    if variable.has("positive semidefinite") and not variable.has("positive definite"):
        lifted = matrix + matrices.identity(rows) * (_ROUNDING * max(map(abs, matrix.entries())))
        return admits(t.Var(variable.name, traits=("positive semidefinite",)), Bounds(), lifted)
    return True


def _exact(value: Any, dims: tuple[int, ...], name: str) -> Value:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not dims:
        try:
            return exact(Fraction(value))
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"{name} needs a finite number, not {value!r}") from None
    rows = [list(row) if _is_list(row) else [row] for row in value] if _is_list(value) else [[value]]
    if dims[0] == 1 and all(len(row) == 1 for row in rows):
        rows = [[row[0] for row in rows]]
    if len(rows) != dims[0] or any(len(row) != dims[1] for row in rows):
        wanted = f"a vector of length {dims[0]}" if dims[1] == 1 else f"a {dims[0]} × {dims[1]} matrix"
        raise ValueError(f"{name} needs {wanted}")
    return matrices.from_rows([[_exact(x, (), name) for x in row] for row in rows])


def sample_points(
    variables: Sequence[t.Var], assumptions: Sequence[t.Relation] = (), count: int = 12, seed: str = ""
) -> Iterator[dict[str, Any]]:
    """Well-conditioned values for the variables and for the sizes that they use, as `value_at` takes them.

    Sizes rise from 1 to about 6, and are unequal. Integers are `int`.
    """
    survey = Survey(*variables, *assumptions)
    plan, everything = Plan(survey, seed), t.variables(*variables, *assumptions)
    found, obstacle = 0, None
    for turn in range(count):
        for attempt in range(_ATTEMPTS):
            mood = (Mood.MIXED, Mood.POSITIVE, Mood.MIXED, Mood.FRACTIONS)[(turn + attempt // 8) % 4]
            least = 1 + turn * 5 // count + attempt // 12
            point = plan.point((turn, attempt), Style(mood), least, None if turn else attempt % 3, turn + attempt)
            try:
                with meter.allow(_STEPS // 100, _LADDER[0]):
                    point = satisfy(point, assumptions, survey.sizes)
                    values = {variable.name: _listed(point, Place(slot_of(variable))) for variable in everything}
                    if not all(map(_is_well_conditioned, point.values.items())):
                        continue
            except NoValue as error:
                obstacle = error
                continue
            found += 1
            yield values
            break
    if count and not found:
        raise ValueError(f"no point meets the declarations and assumptions: {obstacle or 'none is well conditioned'}")


def _listed(point: Point, place: Place) -> Any:
    variable = place.slot.variable
    if len(place.indices) == len(variable.over):
        value = point.value(place)
        whole = not variable.dims and (variable.domain.integer or _counts(variable.law))
        return as_integer(value) if whole else _plain(value, variable.dims)
    axis, env = variable.over[len(place.indices)], point.declaration_env(place)
    if axis.low is None or axis.high is None or not _is_finite(axis):
        raise ValueError(f"{variable.name} needs a finite range for {axis.index.name}")
    low, high = (compiled_integer(end)(env) for end in (axis.low, axis.high))
    return [_listed(point, place._replace(indices=(*place.indices, index))) for index in range(low, high + 1)]


def _counts(law: t.Law | None) -> bool:
    return law is not None and law.name in t.LAWS and t.support_of(law).integer


def _is_well_conditioned(item: tuple[Place, Value]) -> bool:
    value = item[1]
    dims = matrices.dims_of(value)
    if not dims or min(dims) == 1:
        return True
    gram = value.transpose() * value if dims[0] >= dims[1] else value * value.transpose()
    with suppress(Undefined):
        return not matrices.trace(gram) * matrices.trace(matrices.inverse(gram)) > fmpq(_WORST_CONDITION**2)
    return True  # exactly singular, which only a declaration or an assumption brings about
