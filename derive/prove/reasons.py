"""What the prover says of its own work: the names of the rules that fired. A teacher's steps come from `rewrite`."""

from __future__ import annotations

from collections.abc import Iterable

from derive import terms as t
from derive.prove.rules import Rule
from derive.prove.scope import current

_METHODS = (
    *(Rule.GAUSSIAN, Rule.GAMMA_INTEGRAL, Rule.BETA_INTEGRAL, Rule.ANTIDERIVATIVE),
    *(Rule.INDEPENDENCE, Rule.ISSERLIS, Rule.MOMENTS, Rule.TOWER, Rule.SERIES, Rule.BINOMIAL, Rule.POWER_SUM),
)
_OPERATIONS = (Rule.DERIVATIVE, Rule.EXPECTATION, Rule.LIMIT, Rule.LINEAR_INTEGRAL)


def reason(fired: Iterable[Rule]) -> str:
    """The rules that say most of how an operator was worked out."""
    rules = list(fired)
    named = [rule for rule in rules if rule in _METHODS] or [rule for rule in rules if rule in _OPERATIONS] or rules
    return "; ".join(rule.words for rule in named or [Rule.EXPAND])


def proof(relation: t.Relation) -> tuple[t.Step, ...]:
    """The whole claim as one step, with every rule that it took."""
    rules = list(current().fired) or [Rule.EXPAND]
    conditions = tuple(f"{rule.words}: {rule.condition}" for rule in rules if rule.condition)
    return (t.Step("; ".join(rule.words for rule in rules), relation.left, relation.right, conditions, relation.op),)
