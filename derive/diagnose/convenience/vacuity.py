"""Readings under which there is nothing left to be wrong: both sides vanish, or a part of them plays no part."""

from __future__ import annotations

from dataclasses import replace

from derive.context.facts import FactSource, Force
from derive.context.links import Link
from derive.diagnose.grounds import is_expansion
from derive.elaborate.recipes import Mode, Reading
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.queries import is_zero, signed_terms, variables_of
from derive.judgement import seems_to_hold
from derive.terms import Cases, Claim, Density, Derivative, Integral, Relation, Term, mul, zeros


def swallows_factor(_: Link, reading: Reading) -> bool:
    """If the logarithm of `∇ log p(x) f(x)` takes the f(x) too, the derivative kills whatever stands there."""
    return Choice.WIDE_FUNCTIONS in reading.choices and reading.has(Derivative) and bool(reading.lonely_names)


def vanishes_by_harmonics(link: Link, reading: Reading) -> bool:
    """Over whole turns many an integral is 0, whatever factor stands in it. An author who knew would write the 0."""
    if Choice.HARMONICS not in reading.choices or f.ZERO in link.sides() or not reading.has(Integral):
        return False
    return _vanishes(reading.claim.relation.left, reading)


def is_vacuous(link: Link, reading: Reading, is_proved: bool) -> bool:
    """Both sides are 0, and the author wrote no 0: by a value from another passage, or at each point that we tried."""
    mode, by_text = reading.recipe.mode, (fact for fact in reading.definitions if fact.source is FactSource.TEXT)
    is_lucky = mode is Mode.GIVEN or any(fact.force < Force.CURRENT for fact in by_text)
    is_lucky |= not is_proved and reading.has(Cases, Density)
    is_plain_equation = mode in (Mode.IDENTITY, Mode.GIVEN) and link.sign == "=" and not reading.is_up_to_constant
    if not is_lucky or not is_plain_equation or is_expansion(link, reading):
        return False
    sides = link.sides(reading.recipe.choices)
    terms = (term for side in sides for _, term in signed_terms(side))
    factors = (factor for term in terms for factor in (term.factors if isinstance(term, f.Mul) else (term,)))
    shows_zero = any(map(is_zero, factors)) or not all(map(variables_of, sides))
    return not shows_zero and _vanishes(reading.claim.relation.left, reading)


def misses_case(reading: Reading) -> bool:
    """No point that we tried had x = s and y = t at once, so it would hold without its `1(x = s, y = t)` too."""

    def without(term: Term) -> Term:
        match term:
            case Cases((tests, ()), (_, otherwise)) if any(test.op == "=" for test in tests):
                return otherwise
        return term.map(without)

    relation = reading.claim.relation
    if not reading.has(Cases) or relation.op != "=":
        return False
    others = (Relation("=", without(side), side) for side in relation.children)
    return any(one.left != one.right and seems_to_hold(replace(reading.claim, relation=one)) for one in others)


def joins_cases(link: Link, reading: Reading) -> bool:
    """`x = a + d` and `x = a - d` are two cases. Taken together they make d zero, and so much else true."""
    if reading.recipe.mode is not Mode.GIVEN or any(map(is_zero, link.sides())):
        return False
    equations = [given for given in reading.claim.assumptions if given.op == "="]
    shared = (name for name in reading.claim.variables if sum(name in given.free for given in equations) > 1)
    numbers = [name for name in shared if not (name.dims or name.over or name.law or name.domain.integer)]
    sides = [side for given in equations for side in given.children if side.free]
    return bool(numbers) and len({*sides}) < len(sides) and _vanishes(mul(*numbers), reading)


def _vanishes(term: Term, reading: Reading) -> bool:
    return seems_to_hold(Claim(Relation("=", term, zeros(term.shape)), reading.claim.assumptions))
