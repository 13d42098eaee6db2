"""A rule: its name in a teacher's words, its condition, and what it does to one term."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.rewrite import asking


@dataclass(frozen=True)
class Context:
    """What is known at the place where a rule is tried."""

    question: t.Term  # where the route began. A rule must not quote the very result that is asked for
    assumptions: tuple[t.Relation, ...] = ()
    taken: frozenset[str] = frozenset()  # the names that any new variable must avoid
    lemmas: Mapping[t.Term, t.Term] = field(default_factory=dict)  # what earlier routes arrived at
    nearby: frozenset[str] = frozenset()  # the letters of the text around, which only a bound variable may reuse

    def holds(self, left: t.Term, op: str, right: t.Term) -> bool:
        return asking.provable(op, left, right, self.assumptions)

    def simplified(self, term: t.Term) -> t.Term:
        return asking.simplest(term, self.assumptions)

    def value(self, term: t.Term) -> t.Term:
        """The closed form. Raises `asking.NoValue`."""
        return asking.value_of(term, self.assumptions)

    def inside(self, binder: t.Binder) -> Context:
        """With the binder's variable between its limits."""
        variable, bounds = binder.variable, []
        if isinstance(binder, t.Sum | t.Product | t.Integral) and not variable.dims:
            below, above = (">", "<") if isinstance(binder, t.Integral) else (">=", "<=")
            ends = ((below, binder.low), (above, binder.high))
            bounds = [t.Relation(op, variable, end) for op, end in ends if t.INFINITY not in end.walk()]
        return replace(self, assumptions=(*self.assumptions, *bounds), taken=self.taken | {variable.name})

    def unused(self, names: Iterable[str], *near: t.Term) -> str:
        """For a name that is introduced to the reader."""
        return replace(self, taken=self.taken | self.nearby).dummy(names, *near)

    def dummy(self, names: Iterable[str], *near: t.Term) -> str:
        """For the variable of an integral or a sum."""
        bound = [part.variable for term in near for part in term.walk() if isinstance(part, t.Integral)]
        used = self.taken | {variable.name for variable in (*t.variables(self.question, *near), *bound)}
        first, *_ = names = list(names)
        spare = (f"{first}_{{{number}}}" for number in range(len(used) + 1))
        return next(name for name in (*names, *spare) if name not in used)


@dataclass(frozen=True)
class Applied:
    """What a rule made, with the terms that its words mention."""

    term: t.Term
    mentions: Mapping[str, t.Term | str] = field(default_factory=dict)


Made = t.Term | Applied | None
Action = Callable[[t.Term, Context], Made]


@dataclass(frozen=True, eq=False)
class Rule:
    """`words` is text with LaTeX between dollars, in which `<u>` stands for the term that the rule calls u.

    No rule is trusted: a step is taken only where the prover confirms it, and that is how `condition` is checked.
    """

    name: str
    words: str
    condition: str
    action: Action
    as_written: bool = False  # what it makes is laid out on purpose, and is not to be tidied
    shows_each_use: bool = False  # other rules make one step where they are used twice in a row

    def apply(self, term: t.Term, context: Context) -> tuple[t.Term, str] | None:
        """The new term and the reason, if the rule has anything to do here."""
        try:
            made = self.action(term, context)
        except (asking.NoValue, t.ShapeError):  # the second where a rule for numbers has met matrices
            return None
        made = Applied(made) if isinstance(made, t.Term) else made
        if made is None or made.term == term:
            return None
        reason = self.words
        for key, value in made.mentions.items():
            reason = reason.replace(f"<{key}>", value if isinstance(value, str) else t.to_latex(value))
        return made.term, reason


def rule(words: str, condition: str = "", **manner: bool) -> Callable[[Action], Rule]:
    return lambda action: Rule(action.__name__, words, condition, action, **manner)
