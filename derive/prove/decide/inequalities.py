"""Inequalities. The claim is tried as written, with its sums as averages, and with functions set against tangents."""

from __future__ import annotations

from derive import terms as t
from derive.prove.convert import Converter
from derive.prove.decide import averages, equations, evident, tangents
from derive.prove.decide.positivity import Search
from derive.prove.normal import signs
from derive.prove.normal.chains import Matrix
from derive.prove.normal.form import Poly
from derive.prove.rules import Rule
from derive.prove.scope import current, fire, succeeds


def holds(relation: t.Relation, gap: list[Poly], known: list[Matrix], converter: Converter) -> bool:
    """`gap` holds the cells of the left side less the right."""
    if relation.op == "!=":
        return any(signs.nonzero(cell) for cell in gap if not relation.left.shape)
    strict = relation.op in ("<", ">")
    larger, smaller = (relation.left, relation.right)[:: 1 if ">" in relation.op else -1]
    difference = t.sub(larger, smaller)
    goal = gap[0] if ">" in relation.op else -gap[0]
    wanted = signs.POSITIVE if strict else signs.NONNEGATIVE
    if not signs.sign(goal) & ~wanted or not evident.sign(difference, converter) & ~wanted:
        fire(Rule.SIGNS)
        return True

    def shows(p: Poly, means: averages.Averages | None = None, strictly: bool = strict) -> bool:
        with current().branch():
            (p,), relations = equations.used([p], known)
            return Search(relations, means or {}).shows(p, strictly)

    def as_averages() -> bool:
        return any(shows(p, means) for p, means in averages.of_term(difference))

    def by_tangents() -> bool:
        return any(succeeds(shows, p) for p in tangents.lower_bounds(difference))

    evident.record(difference, converter)
    return succeeds(shows, goal) or succeeds(as_averages) or succeeds(by_tangents)
