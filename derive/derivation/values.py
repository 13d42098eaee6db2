"""Values that a user gives by name, matched to the variables of a term."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from derive import terms as t
from derive.evaluate import value_at

_FONTS = re.compile(r"\\(mathbf|boldsymbol|bm|vec|mathrm|mathit)(?![A-Za-z])")
_INDICES = re.compile(r"\^\{\([#,]+\)\}|_\{[#,]+\}|_#")


def _spelling(name: str) -> str:
    return re.sub(r"[{}\s]", "", name)


def _bare(name: str) -> str:
    return _spelling(_FONTS.sub("", name)).replace("\\", "")


def _spellings(variable: t.Var) -> list[str]:
    """A family such as x_n goes by x, and by x_n."""
    written = variable.name
    for axis in variable.over:
        written = written.replace("#", axis.index.name, 1)
    return [variable.name, written, _INDICES.sub("", variable.name)]


def named(name: str, variables: Sequence[t.Var]) -> t.Var | None:
    """The variable of this name. Braces never matter; fonts and backslashes do only where they tell two apart."""
    for simplified in (_spelling, _bare):
        for place in range(3):
            found = [v for v in variables if simplified(_spellings(v)[place]) == simplified(name)]
            if len(found) == 1:
                return found[0]
    return None


def root_of(name: str) -> str | None:
    """The name of which this is the square."""
    square = re.fullmatch(r"(.+)\^\s*(?:2|\{\s*2\s*\})\s*", name)
    return square[1] if square else None


def as_data(term: t.Term) -> t.Term:
    """Outside an expectation, a random variable is just the value that it took."""
    if any(isinstance(part, t.Expect | t.Covariance) for part in term.walk()):
        return term
    return t.instantiate(
        term, {variable: replace(variable, law=None) for variable in t.variables(term) if variable.law}
    )


def matched(values: Mapping[str, Any], variables: Sequence[t.Var]) -> dict[str, Any]:
    """By the variables' own names. σ² may stand for σ. Values for other names are left out."""
    found = {}
    for name, value in values.items():
        if variable := named(name, variables):
            found[variable.name] = value
        elif (root := root_of(name)) and (variable := named(root, variables)) and not variable.dims:
            if not np.all(np.greater_equal(value, 0)):
                raise ValueError(f"{name} cannot be negative")
            found.setdefault(variable.name, np.sqrt(value))
    return found


def evaluate(term: t.Term, values: Mapping[str, Any]) -> Any:
    """A float or an array."""
    term = as_data(term)
    value = value_at(term, matched(values, t.variables(term)))
    return np.array(value) if term.shape else value
