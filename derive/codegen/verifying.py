"""No function is handed over before it has agreed with the evaluator, which shares none of its code."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen.arguments import Binding
from derive.codegen.errors import Unsupported
from derive.evaluate import sample_points, value_at

_POINTS = 12
_FEWEST_POINTS = 2
_RTOL, _ATOL = 1e-6, 1e-9
_NUDGE = 1 + 2.0**-40

Point = dict[str, Any]


class Disagreement(Unsupported):
    """The code does not compute the formula: a fault of the generator, or of floats."""


def verify(function: Callable[..., Any], terms: Mapping[str, t.Term], binding: Binding) -> None:
    """`terms` are in the formula's own variables, and not in the arguments'."""
    running = {subscript.index for subscript in binding.subscripts}
    variables = [v for v in t.variables(*terms.values(), *binding.arguments.values()) if v not in running]
    assumptions = [relation for relation in binding.assumptions if running.isdisjoint(relation.free)]
    compared, obstacle = 0, None
    for seed in ("", "more", "yet more"):
        for point in sample_points(variables, assumptions, _POINTS, seed):
            try:
                wanted = {key: _expected(term, point, binding.subscripts) for key, term in terms.items()}
                values = [_passed(meaning, point) for meaning in binding.arguments.values()]
            except ValueError as error:
                obstacle = error
                continue
            compared += _compare(function, values, wanted)
        if compared >= _FEWEST_POINTS:
            return
    raise ValueError(f"no function is made that cannot be tested, and {obstacle or 'floats cannot compute this one'}")


def _expected(term: t.Term, point: Point, subscripts: Sequence[t.Range]) -> np.ndarray:
    """With NaN where it was not computed: the evaluator starts afresh for each value of the subscripts."""
    ends = [[round(value_at(end, point)) for end in (axis.low, axis.high) if end] for axis in subscripts]
    places = list(np.ndindex(*[max(high - low + 1, 0) for low, high in ends]))
    if not places:
        raise ValueError("a subscript has no values")
    found = {}
    for place in {places[0], places[len(places) // 3], places[-1]}:
        indices = {axis.index.name: low + k for axis, (low, _), k in zip(subscripts, ends, place, strict=True)}
        value = np.asarray(value_at(term, point | indices))
        found[place] = value[0] if term.shape[:1] == (t.ONE,) else value
    expected = np.full((*[k + 1 for k in places[-1]], *found[places[0]].shape), np.nan)
    for place, value in found.items():
        expected[place] = value
    return expected


def _passed(meaning: t.Term, point: Point) -> Any:
    value = point[meaning.name] if isinstance(meaning, t.Var) else value_at(meaning, point)
    if isinstance(value, int):
        return value
    array = np.array(value)
    if not array.size:
        raise ValueError("a family has no members")
    return array[..., 0, :] if meaning.shape[:1] == (t.ONE,) else array


def _compare(function: Callable[..., Any], values: list[Any], wanted: dict[str, np.ndarray]) -> bool:
    """False where rounding the input is enough to change the result, as at the jump of a floor."""
    place = ", ".join(str(np.asarray(value).tolist()) for value in values)
    try:
        got = _results(function, values)
        if all(_is_close(got[key], value) for key, value in wanted.items()):
            return True
        if not any(np.nan_to_num(value).any() for value in wanted.values()) and any(
            np.isnan(x).any() for x in got.values()
        ):
            return False  # 0/0, as in the slope of the deviation of one sample
        for nudges in ([_NUDGE] * len(values), [_NUDGE ** (-1 - k) for k in range(len(values))]):
            near = _results(function, [_nudged(value, by) for value, by in zip(values, nudges, strict=True)])
            if any(np.isfinite(x).all() and not _is_close(got[key], x) for key, x in near.items()):
                return False
    except (ValueError, ArithmeticError) as error:
        raise Disagreement(f"the code for this formula fails at ({place}), so it is withheld: {error}") from error
    raise Disagreement(f"the code for this formula gives a wrong value at ({place}), so it is withheld")


def _nudged(value: Any, factor: float) -> Any:
    return value * factor if np.asarray(value).dtype == float else value


def _results(function: Callable[..., Any], values: list[Any]) -> dict[str, np.ndarray]:
    with np.errstate(all="ignore"):
        returned = function(*values)
    return {key: np.asarray(x) for key, x in (returned if isinstance(returned, dict) else {"": returned}).items()}


def _is_close(got: np.ndarray, wanted: np.ndarray) -> bool:
    known = ~np.isnan(wanted)
    allowed = _ATOL + _RTOL * np.abs(wanted[known]).max(initial=0)
    return got.shape == wanted.shape and bool((np.abs(got - wanted)[known] <= allowed).all())
