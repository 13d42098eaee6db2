"""A derived result at given numbers, exactly."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from derive import terms as t
from derive.derivation import Result
from derive.derivation.values import as_data, evaluate, named
from derive.prove import simplify
from derive.rewrite.arranging import neat


@dataclass(frozen=True)
class Example:
    """A derived result at some numbers, beside what `numeric` makes of them."""

    words: str  # text with LaTeX between dollars
    inputs: tuple[tuple[str, str], ...]  # each name and its value, in LaTeX
    quantity: str  # LaTeX
    call: str  # the call of `numeric`, as Python
    numeric: Any  # a float or an array
    exact: Any  # the derived formula's value, correctly rounded
    exact_latex: str


def worked_example(words: str, result: Result, values: Mapping[str, Any], call: str, numeric: Any) -> Example:
    """`values` are whole numbers or fractions, or lists of them. Sizes are read from the lists."""
    term = as_data(result.term)
    variables = t.variables(term)
    known = {variable: value for name, value in values.items() if (variable := named(name, variables))}
    inputs = tuple((_name(variable), _shown(variable, value)) for variable, value in known.items())
    exact = neat(simplify(_at(t.unfold(term), _with_sizes(known))))
    value = np.reshape(evaluate(term, values), np.shape(numeric))[()]
    return Example(words, inputs, result.left, call, numeric, value, t.to_latex(exact))


def _name(variable: t.Var) -> str:
    name = t.to_latex(variable)
    return name.replace("#", variable.over[0].index.name) if variable.over else name


def _shown(variable: t.Var, value: Any) -> str:
    return ", ".join(t.to_latex(_literal(member)) for member in (value if variable.over else [value]))


def _literal(value: Any) -> t.Term:
    if not np.ndim(value):
        return t.number(Fraction(value))
    return t.Block(tuple(tuple(map(_literal, row if np.ndim(row) else [row])) for row in value))


def _with_sizes(known: dict[t.Var, Any]) -> dict[t.Var, Any]:
    sizes: dict[t.Var, Any] = {}
    for variable, value in known.items():
        named_sizes = [*[axis.high for axis in variable.over], *variable.dims]
        sizes |= {size: n for size, n in zip(named_sizes, np.shape(value), strict=False) if isinstance(size, t.Var)}
    return sizes | known


def _at(term: t.Term, values: dict[t.Var, Any]) -> t.Term:
    """The term with numbers for its variables, and its sums written out."""

    def whole(part: t.Term) -> int:
        number = neat(_at(part, values))
        assert isinstance(number, t.Num)
        return int(number.value)

    match term:
        case t.Var():
            return _literal(values[term])
        case t.Member(family, (place,)):
            return _literal(values[family][whole(place) - 1])
        case t.Sum(index, body, low, high) | t.Product(index, body, low, high):
            join: Callable[..., t.Term] = t.add if isinstance(term, t.Sum) else t.mul
            return join(*[_at(body, values | {index: k}) for k in range(whole(low), whole(high) + 1)])
    return term.map(lambda child: _at(child, values))
