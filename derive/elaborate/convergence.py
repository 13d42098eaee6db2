"""What goes without saying of a series or an integral that an author works out: it converges.

So Σ r^k = 1/(1 - r) is read for |r| < 1, and ∫ e^{-at} dt = 1/a, from 0 to ∞, for a > 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.context import facts
from derive.elaborate.arithmetic import comparison
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import base_and_exponent, bound_by, find, has, is_plain, names_in, signed_terms, variables_of
from derive.syntax.vocabulary import LESS
from derive.terms import Relation

_E = f.symbol("e")


def conditions(elaborate: Elaborator) -> list[Relation]:
    """Those that this reading takes for granted, unless the text gives their names a value or all the reals."""
    if not any(has(side, f.Sum, f.Integral) for side in elaborate.sides):
        return []
    totals = [*find(f.Sum, *elaborate.sides), *find(f.Integral, *elaborate.sides)]
    bound = {name for total in totals for variable in bound_by(total) for name in names_in(variable)}
    needs = [
        need for total in totals for need in _needs(total) if variables_of(need) and bound.isdisjoint(names_in(need))
    ]
    if not (needs := list(dict.fromkeys(needs))):
        return []
    placed = {fact.subject for fact in elaborate.scope.of_kind(facts.Bounded) if fact.property == facts.Bounded()}
    placed |= {found.subject for found in elaborate.scope.definitions if not variables_of(found.property.value)}
    may_clash = any(variables_of(one) == variables_of(other) for one, other in combinations(needs, 2))
    bounds = (fact.subject for fact in elaborate.scope.of_kind(facts.Holds) if fact.force >= facts.Force.CURRENT)
    may_clash |= any(_is_reversed(bound, need) for bound in bounds for need in needs)
    if may_clash or placed.intersection(find(f.Symbol, *needs)):
        return []
    return [comparison(elaborate, need) for need in needs] if elaborate.chooses(Choice.CONVERGENT) else []


def _is_reversed(stated: Form | None, need: f.Relation) -> bool:
    """The text has `|r| > 1`, which is stored as `1 < |r|`."""
    match stated:
        case f.Relation(sign, f.ONE, f.Bars() as size) if sign in LESS:
            return need.left == size or need.left == f.Bars(f.Pow(size.children[0], f.ONE))
    return False


def _needs(total: f.Binder) -> Iterator[f.Relation]:
    if not is_plain(total.variable) or has(total.body, f.Call, f.Density, f.Table):
        return
    powers = list(_powers(total.body))
    if isinstance(total, f.Integral):
        yield from _at_ends(total, powers)
    elif total.high == f.INFINITY and not any(part.function == "factorial" for part in find(f.Apply, total.body)):
        steps = ((base, _slope(exponent, total.variable)) for base, exponent in powers)
        if ratio := [f.Pow(base, slope) for base, slope in steps if slope]:
            yield f.Relation("<", f.Bars(f.product(ratio)), f.ONE)


def _at_ends(integral: f.Binder, powers: list[tuple[Form, Form]]) -> Iterator[f.Relation]:
    """An exponential must fall towards ∞, and a power must not blow up too fast where its base vanishes."""
    variable = integral.variable
    rates = [_slope(exponent, variable) for base, exponent in powers if base == _E]
    if integral.high == f.INFINITY and rates and all(rates):
        yield f.Relation("<", f.added(list(filter(None, rates))), f.ZERO)
    is_singular = any(base == variable and isinstance(exponent, f.Neg) for base, exponent in powers)
    if integral.high == f.INFINITY and is_singular and is_plain(integral.low):
        yield f.Relation(">", integral.low, f.ZERO)
    vanishing = (variable if integral.low == f.ZERO else None, integral.high and f.less(integral.high, variable))
    for base in filter(None, vanishing):
        if exponents := [exponent for other, exponent in powers if other == base]:
            yield f.Relation(">", f.added(exponents), f.MINUS_ONE)


def _powers(product: Form) -> Iterator[tuple[Form, Form]]:
    """Each factor as a base and an exponent."""
    match product:
        case f.Mul(factors):
            yield from (power for factor in factors if not isinstance(factor, f.Times) for power in _powers(factor))
        case f.Div(numerator, denominator):
            yield from _powers(numerator)
            yield from ((base, f.Neg(exponent)) for base, exponent in _powers(denominator))
        case f.Pow(f.Symbol(letter, ()), exponent) if letter in conventions.EULER:
            yield _E, exponent
        case f.Apply("exp", (exponent,)):
            yield _E, exponent
        case _:
            yield base_and_exponent(product)


def _slope(exponent: Form, variable: Form) -> Form | None:
    """The coefficient of the variable, if the exponent is linear in it."""
    parts = []
    for negative, term in signed_terms(exponent):
        if variable in term.walk():
            powers = list(_powers(term))
            others = [
                f.Pow(*power) if power[1] != f.ONE else power[0] for power in powers if power != (variable, f.ONE)
            ]
            if len(others) != len(powers) - 1 or any(variable in other.walk() for other in others):
                return None
            parts.append(f.product([*[f.MINUS_ONE] * negative, *others] or [f.ONE]))
    return f.added(parts) if parts else None
