"""A proof or a calculation as steps in the author's notation. The normal form supplies each value and checks it."""

from __future__ import annotations

from collections.abc import Iterable

from derive import terms as t
from derive.prove.convert.converter import Converter
from derive.prove.explain.tidy import tidy
from derive.prove.identities import zero
from derive.prove.normal.extensions import extensions
from derive.prove.rules import Rule
from derive.prove.scope import Exhausted, Stuck, current

_INTEGRAL_RULES = (Rule.GAUSSIAN, Rule.GAMMA_INTEGRAL, Rule.BETA_INTEGRAL, Rule.ANTIDERIVATIVE, Rule.LINEAR_INTEGRAL)
_MOMENT_RULES = (Rule.INDEPENDENCE, Rule.ISSERLIS, Rule.MOMENTS)
_TOLD_APART = {Rule.DERIVATIVE, Rule.EXPECTATION, Rule.LIMIT, Rule.SERIES, *_INTEGRAL_RULES, *_MOMENT_RULES}
_TELLING_BUDGET = 30_000


def step(rules: Iterable[Rule], before: t.Term, after: t.Term, op: str = "=") -> t.Step:
    named = list(rules) or [Rule.EXPAND]
    conditions = tuple(f"{rule.words}: {rule.condition}" for rule in named if rule.condition)
    return t.Step("; ".join(rule.words for rule in named), before, after, conditions, op)


def reason(fired: Iterable[Rule]) -> str:
    """The rules that say most of how an operator was worked out."""
    rules = list(fired)
    telling = (*_INTEGRAL_RULES[:-1], *_MOMENT_RULES, Rule.TOWER, Rule.SERIES, Rule.BINOMIAL, Rule.POWER_SUM)
    named = [rule for rule in rules if rule in telling] or [rule for rule in rules if rule in _TOLD_APART] or rules
    return "; ".join(rule.words for rule in named or [Rule.EXPAND])


def proof(relation: t.Relation, converter: Converter) -> tuple[t.Step, ...]:
    """From the left side to its simplest form, across to that of the right side, and back up to the right side."""
    scope = current()
    fired, granted = list(scope.fired), dict(scope.conditions)
    scope.budget = _TELLING_BUDGET if extensions().guess_antiderivative else _TELLING_BUDGET // 20
    sides = [Story(side, converter) for side in (relation.left, relation.right)]
    for story in sides:
        story.tell()
    left, right = sides
    had_operators = any(map(is_operator, relation.walk()))
    if had_operators and not any(is_operator(part) for story in sides for part in story.term.walk()):
        between = _rules_between(left.term, right.term) if relation.op == "=" else None
        fired = [rule for rule in fired if rule not in _TOLD_APART] if between is None else between
    scope.conditions = granted
    steps = left.steps
    if left.term != right.term or relation.op != "=" or not (steps or right.steps):
        steps.append(step(fired, left.term, right.term, relation.op))
    return (*steps, *[t.Step(s.rule, s.after, s.before, s.conditions) for s in reversed(right.steps)])


def _rules_between(left: t.Term, right: t.Term) -> list[Rule] | None:
    """The rules that the last step needs, without those that worked out the operators."""
    scope, converter = current(), Converter(sure=False)
    scope.fired = {}
    try:
        equal = left == right or all(map(zero.is_zero, converter.grid(left).plus(converter.grid(right), -1).cells()))
    except (Stuck, Exhausted):
        return None
    return list(scope.fired) if equal else None


def is_operator(term: t.Term) -> bool:
    if isinstance(term, t.Sum):
        return term.high == t.INFINITY
    if isinstance(term, t.Between | t.Conditional | t.Marginal | t.Entropy | t.Information | t.Divergence):
        return True
    return isinstance(term, t.Integral | t.Expect | t.Covariance | t.Derivative | t.Limit | t.At)


class Story:
    """A term, and the steps that have led to it."""

    def __init__(self, term: t.Term, converter: Converter) -> None:
        self.term, self.converter = term, converter
        self.steps: list[t.Step] = []

    def go(self, rule: str, after: t.Term, conditions: tuple[str, ...] = ()) -> None:
        if after != self.term:
            self.steps.append(t.Step(rule, self.term, after, conditions))
            self.term = after

    def tell(self) -> None:
        """As far as readable steps can be found. What is left is for one last step to say."""
        source = self.term
        kinds = {type(part) for part in source.walk()}
        if t.Named in kinds:
            self.go("definitions unfolded", t.unfold(source))
        if t.Density in kinds:
            self.go("densities written out", densities_written(self.term))
        try:
            self._as_converted(source)
        except (Stuck, Exhausted, t.ShapeError):
            return

    def _as_converted(self, source: t.Term) -> None:
        """Each outermost operator by the value that the proof has already found for it."""
        stack = [source]
        while stack:
            part = stack.pop()
            if not any(map(is_operator, part.walk())):
                continue
            if not is_operator(part) and not isinstance(part, t.Binder):
                stack += reversed(part.children)
                continue
            written = densities_written(t.unfold(part))
            value = tidy(self.converter.grid(part), t.unfold(part))
            operator = next(filter(is_operator, part.walk()))
            self._worked(operator, _replaced(self.term, written, value), list(current().fired))

    def _worked(self, operator: t.Term, after: t.Term, fired: list[Rule]) -> None:
        rules = []
        if isinstance(operator, t.Integral):
            rules = [rule for rule in _INTEGRAL_RULES if rule in fired]
            words = "; ".join(rule.words for rule in rules) or "integral taken"
        elif isinstance(operator, t.Expect | t.Covariance):
            rules = [rule for rule in _MOMENT_RULES if rule in fired] or [Rule.EXPECTATION]
            words = "expectation taken: " + "; ".join(rule.words for rule in rules)
        elif isinstance(operator, t.Det):
            words = "determinant worked out"
        else:
            words = {t.Sum: "series summed", t.Limit: Rule.LIMIT.words}.get(type(operator), Rule.DERIVATIVE.words)
        self.go(words, after, tuple(rule.condition for rule in rules if rule.condition))


def _flat(term: t.Term) -> t.Term:
    return t.add(*term.terms) if isinstance(term, t.Add) else term


def _replaced(term: t.Term, old: t.Term, new: t.Term) -> t.Term:
    if term == old:
        return new
    return (
        term if isinstance(term, t.Binder) or is_operator(term) else _flat(term.map(lambda c: _replaced(c, old, new)))
    )


def densities_written(term: t.Term) -> t.Term:
    term = term.map(densities_written)
    is_normal = isinstance(term, t.Density) and term.law.name == "Normal"
    return t.density_formula(term.law, term.point) if isinstance(term, t.Density) and is_normal else term
