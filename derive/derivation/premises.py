"""What a derivation rests on. Its result may have a value where these fail, but not the one that was asked for."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from derive import terms as t
from derive.derivation.values import matched
from derive.evaluate import MissingValue, require_allowed, require_defined, value_at

_ROUNDING = t.number("1/1000000000")  # 0.1 + 0.2 + 0.7 = 1 must pass


@dataclass(frozen=True)
class Assumption:
    """With `over`, it holds for each value of that index, as it does for each sample."""

    relation: t.Relation
    over: t.Range | None = None

    @property
    def breaches(self) -> t.Term:
        """How often it fails."""
        return summed(t.Cases(((_up_to_rounding(self.relation),), ()), (t.ZERO, t.ONE)), self.over)


def summed(term: t.Term, over: t.Range | None) -> t.Term:
    if over is None or over.low is None or over.high is None:
        return term
    return t.Sum(over.index, term, over.low, over.high)


def _up_to_rounding(relation: t.Relation) -> t.Relation:
    left, right = relation.left, relation.right
    if t.INFINITY in (*left.children, left, right, *right.children):
        return t.Relation("=", t.ZERO, t.ZERO)
    sizes = [t.Norm(side) for side in (left, right)]
    slack = t.mul(_ROUNDING, t.add(*sizes))
    match relation.op:
        case "=":
            unit = [t.ONE] if t.zeros(left.shape) in (left, right) else []  # nothing else gives a scale then
            return t.Relation("<=", t.Norm(t.sub(left, right)), t.mul(_ROUNDING, t.add(*sizes, *unit)))
        case "<=":
            return t.Relation("<=", left, t.add(right, slack))
        case ">=":
            return t.Relation(">=", t.add(left, slack), right)
    return relation


@dataclass(frozen=True)
class Premises:
    """`sources` are the terms that were worked on, and `estimates` the value found for each parameter."""

    assumptions: tuple[Assumption, ...] = ()
    sources: tuple[t.Term, ...] = ()
    estimates: tuple[tuple[t.Var, t.Term], ...] = ()

    def require(self, values: Mapping[str, Any], *results: t.Term) -> None:
        """Raise `ValueError` unless they hold, as far as the values that are given can show."""
        parameters = [parameter for parameter, _ in self.estimates]
        terms = (*results, *self.sources, *[assumption.breaches for assumption in self.assumptions])
        by_name = {variable.name: variable for variable in t.variables(*terms) if variable not in parameters}
        variables = list(by_name.values())
        known = matched(values, variables)
        self._require_of(variables, known)
        estimates = {parameter.name: value_at(term, known) for parameter, term in self.estimates}
        try:
            if estimates:
                self._require_of([*variables, *parameters], known | estimates)
            for source in self.sources:
                require_defined(source, known)
        except ValueError as error:
            if not estimates:
                raise
            found = ", ".join(f"{name} = {value}" for name, value in estimates.items())
            raise ValueError(f"the formula gives {found}, which is no estimate for these data: {error}") from None

    def _require_of(self, variables: list[t.Var], known: dict[str, Any]) -> None:
        require_allowed(variables, known)
        for assumption in self.assumptions:
            with suppress(MissingValue):
                if value_at(assumption.breaches, known):
                    raise ValueError(f"the values break the assumption {t.to_latex(assumption.relation)}")
