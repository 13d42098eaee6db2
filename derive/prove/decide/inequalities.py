"""Inequalities. The claim is tried as written, with its sums as averages, and with functions set against tangents."""

from __future__ import annotations

from derive import terms as t
from derive.prove.convert.converter import Converter
from derive.prove.decide import averages, evident, tangents
from derive.prove.decide.positivity import Search
from derive.prove.normal import powers, signs
from derive.prove.normal.chains import Matrix
from derive.prove.normal.form import Poly
from derive.prove.readback.reader import Reader
from derive.prove.rules import Rule
from derive.prove.scope import Exhausted, current, fire, succeeds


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

    evident.record(difference, converter)
    scope = current()
    budget = scope.budget
    for way in (_at_once, _by_tangents, _as_averages, _as_written, _by_logarithms):
        # Each way gets its share of the steps, since a search that is going nowhere would use them all.
        scope.budget = budget // 4
        try:
            if succeeds(way, larger, smaller, goal, known, strict):
                return True
        except Exhausted:
            continue
    return False


def is_positive(p: Poly) -> bool:
    return succeeds(Search([], {}).begins, p, True, 2)


def _at_once(larger: t.Term, smaller: t.Term, goal: Poly, known: list[Matrix], strict: bool) -> bool:
    """A shallow search first, so that a short proof is not lost behind a long dead end."""
    return Search(known, {}).begins(goal, strict, 1)


def _as_written(larger: t.Term, smaller: t.Term, goal: Poly, known: list[Matrix], strict: bool) -> bool:
    return any(Search(known, {}).begins(goal, strict, depth) for depth in (2, 4))


def _as_averages(larger: t.Term, smaller: t.Term, goal: Poly, known: list[Matrix], strict: bool) -> bool:
    return any(Search(known, means).begins(p, strict) for p, means in averages.of_term(t.sub(larger, smaller)))


def _by_tangents(larger: t.Term, smaller: t.Term, goal: Poly, known: list[Matrix], strict: bool) -> bool:
    bounds = tangents.lower_bounds(t.sub(larger, smaller))
    return any(succeeds(Search(known, {}).begins, bound, strict, 1) for bound in bounds)


def _by_logarithms(larger: t.Term, smaller: t.Term, goal: Poly, known: list[Matrix], strict: bool) -> bool:
    """A product against a sum, as in the inequality of the means."""
    converter = Converter(sure=False)
    sides = [converter.scalar(side) for side in (larger, smaller)]
    if not all(map(signs.positive, sides)) or not any(isinstance(part, t.Product) for part in smaller.walk()):
        return False
    fire(Rule.LOGARITHM)
    return _by_tangents(t.apply("log", larger), Reader(smaller.free).scalar(powers.log(sides[1])), goal, known, strict)
