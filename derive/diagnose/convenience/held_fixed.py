"""Readings that hold a name fixed under a derivative, a sum or an expectation, though it may vary there."""

from __future__ import annotations

from collections.abc import Iterator

from derive.context import facts
from derive.context.facts import FactSource, Force
from derive.context.links import Link
from derive.context.matching import Definition
from derive.elaborate.recipes import Reading, value_names
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import all_names, find, free_names, has, is_plain
from derive.terms import Derivative


def loses_derivative(link: Link, reading: Reading) -> bool:
    """By an earlier line, what is differentiated lacks the variable. Then any sign or factor before it would pass."""
    if f.ZERO in link.sides() or all(fact.source is not FactSource.TEXT for fact in reading.definitions):
        return False
    derivatives = (part for part in reading.claim.relation.walk() if isinstance(part, Derivative))
    return any(value_names(part.children[0]).isdisjoint(value_names(part.children[1])) for part in derivatives)


def fixes_what_varies(link: Link, reading: Reading) -> bool:
    """After "each point has its own weight w", a w that one side sums and the other does not is no common factor."""
    if not (hints := [fact for fact in link.scope.of_kind(facts.Varies) if fact.force > Force.LAPSED]):
        return False
    left, right = sides = link.sides(reading.recipe.choices)
    variables = {by for rate in find(f.Derivative, *sides) for by in rate.by}
    variables |= {point for slope in find(f.Slope, *sides) for point in slope.call.arguments}
    constants = {found.name for found in reading.claim.variables if not found.over and not found.law}
    fixed = (fact for fact in hints if is_plain(fact.subject) and fact.subject.name.latex in constants)
    return any(
        fact.subject not in variables and _is_acted_on(fact, left) != _is_acted_on(fact, right) for fact in fixed
    )


def fixes_state_variable(link: Link, reading: Reading) -> bool:
    """`dF = dU - T dS` follows from F = U - TS only at one temperature."""
    formulas = (found.property.value for found in reading.definitions if Choice.DIFFERENTIALS in reading.choices)
    pairs = (free_names(product) for product in find(f.Mul, *formulas))
    paired = {name.latex for pair in pairs if len(pair) == 2 and pair <= conventions.STATE_VARIABLES for name in pair}
    is_fixed = any(name.name in paired for name in reading.claim.variables)
    return is_fixed and not link.scope.speaks_of(facts.Topic.FIXED_STATE)


def ignores_formula(link: Link, reading: Reading) -> bool:
    """After `w = 1/x_i`, w does not pass through a sum over i. Nor is x̄ constant in x_1 after `x̄ = Σ x_j / n`."""
    sides = link.sides(reading.recipe.choices)
    if not any(has(side, f.Binder, f.Derivative) for side in sides):
        return False
    unfolded = {found.subject for found in reading.definitions}
    for formula in link.scope.of_kind(facts.Equals):
        if is_plain(head := formula.subject) and head not in unfolded and head.name.bare not in conventions.RESPONSES:
            left, right = (head in find(f.Symbol, *_bodies_along(formula, side)) for side in sides)
            if left != right:
                return True
    return False


def _bodies_along(formula: Definition, side: Form) -> Iterator[Form]:
    """What is summed, integrated or differentiated by a name of the formula's own."""
    own = free_names(formula.property.value) - all_names(filter(None, [formula.subject]))
    is_general = formula.force >= Force.CURRENT
    for total in find(f.Binder, side):
        is_own = is_plain(total.variable) and total.variable.span and total.variable.name in own
        if is_own and (is_general or isinstance(total, f.Integral)):
            yield total.body
    for rate in find(f.Derivative, side) if is_general and has(formula.property.value, f.Sum) else ():
        if rate.body != formula.subject and any(
            isinstance(by, f.Symbol) and by.scripts and by.name in own for by in rate.by
        ):
            yield rate.body


def _is_acted_on(fact: facts.Fact[facts.Varies], side: Form) -> bool:
    """The name stands under a sum, a derivative or the like that it may not pass through."""
    along = {symbol.name for symbol in fact.property.along}
    bodies = [rate.body for rate in find(f.Derivative, side) if not along or along & all_names(filter(None, rate.by))]
    if not along:
        bodies += [total.body for total in find(f.Binder, side) if total.variable != fact.subject]
        bodies += [limit.body for limit in find(f.Limit, side) if limit.variable != fact.subject]
        bodies += [mean.body for mean in find(f.Expect, side)]
    return fact.subject in find(f.Symbol, *bodies)
