"""The search for a teacher's route: the first rule in the order of teaching that applies, again and again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.prove import Effort
from derive.rewrite import asking
from derive.rewrite.arranging import neat, signs_tidied
from derive.rewrite.hints import NO_HINT, Hint
from derive.rewrite.operators import is_operator, is_unfinished, parts_to_work_out
from derive.rewrite.order import FINISHING, LAST_RESORT, ON_THE_WHOLE, WORKING, Group
from derive.rewrite.rule import Context, Rule
from derive.rewrite.search import to_shortest

_MOST_STEPS = 24  # after which the prover is asked for whatever is left
_MOST_REFUSALS = 8
_OF_ONE_LAW = re.compile(r"(the \w+) (of the [^;]+ law); (the \w+) \2(?=;|$)")


@dataclass
class Route:
    """Steps from `context.question` to `term`. The prover has confirmed each."""

    context: Context
    term: t.Term
    steps: list[t.Step] = field(default_factory=list)
    rules: set[Rule] = field(default_factory=set)  # those that made the steps
    _settled: set[t.Term] = field(default_factory=set)  # operators that no rule can take further, such as Σ 1/k
    _seen: set[t.Term] = field(default_factory=set)
    _refusals: int = 0

    @classmethod
    def of(cls, context: Context, hint: Hint = NO_HINT, finishing: Sequence[Group] = FINISHING) -> Route:
        """With no `finishing`, it ends where the last operator has been worked out."""
        route = cls(context, context.question)
        route._seen.add(neat(route.term))
        for rule in hint.opening:
            route.take((rule,))
        groups: list[Group] = [(rule,) for rule in hint.first]
        groups += [tuple(rule for rule in group if rule not in hint.avoided) for group in (*WORKING, LAST_RESORT)]
        route._work_through(groups)
        reach = len(route.steps)
        while reach and is_unfinished(t.unfold(route.term)):  # a dead end: go back, and ask the prover there
            kept = route.steps[: (reach := reach // 2)]
            route = cls(context, kept[-1].after if kept else context.question, kept, route.rules)
            route._work_through(groups[-1:])
        if hint.form:
            while len(route.steps) < _MOST_STEPS and route.take(hint.form):
                pass
            return route
        if finishing is FINISHING and (not route.steps or route._has_more_to_use()):
            route.follow(to_shortest(route.term, context, must_move=not route.steps and route._has_more_to_use()))
        for group in finishing:
            route.take(group)
        return route

    def _work_through(self, groups: Sequence[Group]) -> None:
        while innermost := set(self._innermost(self.term)):
            patient = len(self.steps) < _MOST_STEPS and self._refusals < _MOST_REFUSALS
            if not self.take(ON_THE_WHOLE) and not any(map(self._work, groups if patient else groups[-1:])):
                self._settled |= innermost

    def _has_more_to_use(self) -> bool:
        has_names = any(isinstance(part, t.Named) for part in self.term.walk())
        return has_names or any(relation.op == "=" for relation in self.context.assumptions)

    def follow(self, path: Sequence[Rule]) -> None:
        self._seen = set()
        all(self.take((rule,)) for rule in path)

    def take(self, group: Group) -> bool:
        """One step by the first of these rules that applies to the whole term."""
        for rule in group:
            if (made := rule.apply(self.term, self.context)) and self._go(made[0], {made[1]: rule}):
                return True
        return False

    def _innermost(self, term: t.Term) -> Iterator[t.Term]:
        waits = term not in self._settled and is_operator(term)
        inner = [found for part in parts_to_work_out(term, waits) for found in self._innermost(part)]
        yield from inner or [term] * waits

    def _work(self, group: Group) -> bool:
        """One step, in which each innermost operator meets the first rule of the group that applies to it."""
        reasons: dict[str, Rule] = {}

        def visit(term: t.Term, context: Context) -> t.Term:
            innermost = list(self._innermost(term))
            if innermost == [term]:
                for rule in group:
                    if made := rule.apply(term, context):
                        reasons[made[1]] = rule
                        return made[0]
            if innermost in ([], [term]):
                return term
            inner = context.inside(term) if isinstance(term, t.Binder) else context
            if isinstance(term, t.Conditional):
                return t.Conditional(term.quantity.map(lambda part: visit(part, inner)), term.given)
            return term.map(lambda part: visit(part, inner))

        after = visit(self.term, self.context)
        return bool(reasons) and self._go(
            after if any(rule.as_written for rule in group) else signs_tidied(after), reasons
        )

    def _go(self, after: t.Term, reasons: dict[str, Rule]) -> bool:
        if after in self._seen or after == self.term:
            return False
        self._seen.add(after)
        if not asking.provable("=", self.term, after, self.context.assumptions, Effort.FULL):
            self._refusals += 1
            return False
        self.rules.update(reasons.values())
        words = _joined(reasons)
        conditions = tuple(rule.condition for rule in reasons.values() if rule.condition)
        repeats = self.steps and words in ("", self.steps[-1].rule)
        if repeats and not any(rule.shows_each_use for rule in reasons.values()):
            self.steps[-1] = replace(self.steps[-1], after=after)
        else:
            self.steps.append(t.Step(words, self.term, after, conditions))
        self.term = after
        return True


def _joined(reasons: Iterable[str]) -> str:
    """Those that end alike, as in "the tower rule: condition on X", say their ending once."""
    heads: dict[str, list[str]] = {}
    for reason in filter(None, reasons):
        head, colon, ending = reason.partition(": ")
        heads.setdefault(colon + ending, []).append(head)
    joined = "; ".join((", and " if ending else "; ").join(own) + ending for ending, own in heads.items())
    return _OF_ONE_LAW.sub(r"\1 and \3 \2", joined)
