"""`derive.assert_agrees`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import eq, ge, gt, le, lt, ne
from typing import Any

import numpy as np

from derive import terms as t
from derive.derivation.model import Derivation, Result
from derive.derivation.quoting import quote, quote_results, read_argument
from derive.derivation.reading import directives
from derive.derivation.values import as_data, named
from derive.evaluate import sample_points, value_at

_HOLDS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_POINTS = 24
_FEWEST_POINTS = 4  # a formula that is defined at fewer has not been put to a test


@dataclass(frozen=True)
class _Comparison:
    function: Callable[..., Any]
    formulas: dict[str, t.Term]
    arguments: dict[str, t.Term]
    rtol: float
    atol: float
    variables: list[t.Var]
    assumptions: tuple[t.Relation, ...]
    largest: dict[str, np.ndarray]  # of each formula, over all the points


def assert_agrees(
    function: Callable[..., Any],
    formula: str | Derivation,
    args: Sequence[str],
    given: Iterable[str] = (),
    *,
    file: str | os.PathLike[str] | None = None,
    result: str | None = None,
    rtol: float = 1e-8,
    atol: float = 1e-12,
) -> None:
    r"""Raise `AssertionError`, with a small counterexample, unless the function computes the formula.

    The function gets a NumPy value for each of `args`, in order. Each is a name, or LaTeX such as `\sigma^2`.
    With `file`, the formula has that document's macros and definitions, and may be a label.
    Of a derivation with several results, `result` picks one; without it, the function returns them all, in a tuple or
    a dictionary. An entry may be off by `atol`, plus `rtol` times the largest entry; one that is tiny at every point,
    by that much less. A wrong call raises `ValueError`.
    """
    __tracebackhide__ = True  # pytest then points at the caller
    if isinstance(formula, Derivation):
        quoted = quote_results(formula, _chosen(formula, result), directives(given))
    else:
        quoted = {"": quote(formula, directives(given), file, directives(args))}
    read_alike = next(iter(quoted.values())).read
    terms = {key: as_data(found.term) for key, found in quoted.items()}
    variables = t.variables(*terms.values())
    arguments, assumptions = {}, [relation for found in quoted.values() for relation in found.assumptions]
    for name in directives(args):
        argument, found = (
            (variable, ()) if (variable := named(name, variables)) else read_argument(name, read_alike, variables)
        )
        arguments[name] = argument
        assumptions += found
    _require_determined(variables, arguments)
    wanted = [variable for variable in t.variables(*terms.values(), *arguments.values()) if not variable.law]
    conditions = tuple(dict.fromkeys(assumptions))
    points = list(sample_points(wanted, conditions, _POINTS))
    largest = {key: _largest(term, points) for key, term in terms.items()}
    comparison = _Comparison(function, terms, arguments, rtol, atol, wanted, conditions, largest)

    compared = 0
    for point in points:
        try:
            compared += _compare_at(point, comparison)
        except AssertionError as failure:
            raise _simplest(failure, _rounded(point, wanted, conditions), comparison) from failure.__cause__
    if compared < _FEWEST_POINTS:
        raise ValueError(f"the two could be compared at only {compared} of the points tried: say more in `given`")


def _values(term: t.Term, points: Iterable[dict[str, Any]]) -> Iterator[np.ndarray]:
    for point in points:
        with suppress(ValueError):
            yield np.asarray(value_at(term, point))


def _largest(term: t.Term, points: list[dict[str, Any]]) -> np.ndarray:
    """How large it gets: entry by entry if its shape is fixed, but for entries that are always 0."""
    sizes = [np.abs(value) for value in _values(term, points)]
    overall = max([size.max() for size in sizes], default=0) or np.inf
    if not sizes or any(size.free for size in term.shape):
        return np.asarray(overall)
    each = np.max(sizes, axis=0).squeeze()
    return np.where(each > 0, each, overall)


def _rounded(
    point: dict[str, Any], variables: list[t.Var], assumptions: Sequence[t.Relation]
) -> Iterator[dict[str, Any]]:
    """The point with fewer digits, where that still meets the assumptions."""
    fragile = ("unit", "orthogonal", "positive semidefinite")
    loose = [v.name for v in variables if not v.domain.integer and set(v.traits).isdisjoint(fragile)]
    for digits in (0, 1, 2):
        with suppress(ValueError):
            near = point | {name: (np.round(point[name], digits) + 0.0).tolist() for name in loose}
            sides = [(found.op, *(value_at(side, near) for side in found.children)) for found in assumptions]
            if all(_HOLDS[op](left, right) for op, left, right in sides):
                yield near


def _simplest(failure: AssertionError, points: Iterable[dict[str, Any]], comparison: _Comparison) -> AssertionError:
    """The first of the points that fails in the same way."""
    for point in points:
        try:
            _compare_at(point, comparison)
        except AssertionError as simpler:
            if type(simpler.__cause__) is type(failure.__cause__):
                return simpler
    return failure


def _chosen(derivation: Derivation, key: str | None) -> list[Result]:
    chosen = [found for found in derivation.results if key in (None, found.key)]
    if not chosen:
        keys = ", ".join(found.key for found in derivation.results if found.key)
        raise ValueError(f"the derivation has no result “{key}”" + (f"; it has: {keys}" if keys else ""))
    return chosen


def _require_determined(variables: list[t.Var], arguments: dict[str, t.Term]) -> None:
    passed = set(t.variables(*arguments.values()))
    missing = [t.to_latex(v).replace("#", "n") for v in variables if v not in passed and not v.law]
    if missing:
        raise ValueError(f"the formula depends on {', '.join(missing)}, which `args` does not name")


def _compare_at(point: dict[str, Any], comparison: _Comparison) -> bool:
    """Whether the two could be compared there."""
    __tracebackhide__ = True
    try:
        expected = {key: np.asarray(value_at(term, point)) for key, term in comparison.formulas.items()}
        values = {name: _passed(term, point) for name, term in comparison.arguments.items()}
    except ValueError:
        return False
    place = ", ".join(f"{name} = {_shown(value)}" for name, value in values.items()) or "no arguments"
    name = getattr(comparison.function, "__name__", "<lambda>").replace("<lambda>", "the function")
    try:
        returned = comparison.function(*values.values())
    except Exception as error:
        if isinstance(error, ValueError) and _has_too_few_samples(point, comparison):
            return False
        raise AssertionError(f"at {place}\n  {name} raised {error!r}, where the formula has a value") from error
    for (key, wanted), got in zip(expected.items(), _parts(returned, list(expected)), strict=True):
        if not _close(got, wanted, comparison.largest[key], comparison):
            label = f" for {key}" if len(expected) > 1 else ""
            raise AssertionError(
                f"at {place}\n  {name} gives {_shown(got)}{label}\n  the formula gives {_shown(wanted)}"
            )
    return True


def _has_too_few_samples(point: dict[str, Any], comparison: _Comparison) -> bool:
    """Whether a formula is zero or singular for any values of these sizes, as the covariance of one sample is."""
    sizes = {v for variable in comparison.variables for part in (*variable.dims, *variable.over) for v in part.free}
    fixed = [t.Relation("=", size, t.number(point[size.name])) for size in comparison.variables if size in sizes]
    if not fixed:
        return False
    points = [point, *sample_points(comparison.variables, (*comparison.assumptions, *fixed), _POINTS)]
    return any(all(map(_is_degenerate, _values(term, points))) for term in comparison.formulas.values())


def _is_degenerate(value: np.ndarray) -> bool:
    square = value.ndim == 2 and value.shape[0] == value.shape[1]
    return bool(np.linalg.matrix_rank(value) < len(value)) if square else not value.any()


def _passed(term: t.Term, point: dict[str, Any]) -> Any:
    """A fresh copy, which the function may change. A whole number stays one, so that it can be a size."""
    value = point[term.name] if isinstance(term, t.Var) else value_at(term, point)
    return value if isinstance(value, int) else np.array(value)[()]


def _parts(returned: Any, keys: list[str]) -> list[Any]:
    if isinstance(returned, Mapping) and all(key in returned for key in keys):
        return [returned[key] for key in keys]
    if len(keys) == 1:
        return [returned]
    if isinstance(returned, tuple | list | np.ndarray) and np.iterable(returned) and len(returned) == len(keys):
        return list(returned)
    raise AssertionError(f"the function must return {len(keys)} results ({', '.join(keys)}), not {returned!r}")


def _close(got: Any, wanted: np.ndarray, largest: np.ndarray, comparison: _Comparison) -> bool:
    """Axes of length 1 do not count, and nothing is broadcast. No tolerance may swallow a value that is always tiny."""
    with suppress(TypeError, ValueError):
        values, wanted = np.asarray(got, dtype=complex).squeeze(), wanted.squeeze()
        allowed = comparison.atol * np.minimum(largest, 1) + comparison.rtol * np.minimum(np.abs(wanted).max(), largest)
        return values.shape == wanted.shape and bool((np.abs(values - wanted) <= allowed).all())
    return False


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return "[" + ", ".join(map(_shown, value)) + "]"
    return f"{value:.12g}" if isinstance(value, float) else repr(value)
