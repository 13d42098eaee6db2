"""Readings that lean on the values of an example, or on a case from another passage."""

from __future__ import annotations

from collections.abc import Sequence

from derive.context import facts
from derive.context.facts import Bearing, FactSource, Force
from derive.context.links import Link
from derive.diagnose import near
from derive.diagnose.trials import Trials
from derive.elaborate.numbers import figure_of
from derive.elaborate.readings import EVIDENCED
from derive.elaborate.recipes import Mode, Reading
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import all_names, find, is_zero, names_in, variables_of
from derive.syntax.vocabulary import ORDERS


def needs_example(link: Link, reading: Reading) -> bool:
    left, right = (find(f.Symbol, side) for side in link.sides(reading.recipe.choices))
    in_laws = find(
        f.Symbol,
        *(law for fact in reading.facts if isinstance(fact.property, facts.Random) for law in fact.property.forms),
    )
    if any(name in right and (name in left or name in in_laws) for name in map(_pinned, reading.facts)):
        return True  # an example's value, in a line that is about any value
    if link.names_value and reading.lonely_names and link.sides()[0] in map(_pinned, reading.facts):
        return True  # a formula for a name that was 0 in one case, where its other names drop out
    # A new definition comes to the old one, and a bound is met, only with the values of another passage.
    old = sum(found.force < Force.CURRENT for found in reading.definitions)
    return not link.role.can_be_false and old > (link.sign not in ORDERS)


def needs_old_case(link: Link, reading: Reading) -> bool:
    """What another passage said was a case: "suppose v = 0", "about x = a", "given X = x", or another formula for f."""
    sides = [{*find(f.Symbol, side)} for side in link.sides(reading.recipe.choices)]
    by_text = [found for found in reading.definitions if found.source is FactSource.TEXT]
    for found in (found for found in by_text if found.force < Force.CURRENT):
        name, value = found.subject, found.property.value
        is_replaced = any(other.subject == name and other.force >= Force.CURRENT for other in by_text)
        if is_replaced and not isinstance(value, f.Symbol):
            return True
        if isinstance(name, f.Symbol) and is_zero(value) and not found.property.special and name != link.sides()[0]:
            return True
        if isinstance(name, f.Symbol) and _levels_members(name, value, link.sides(reading.recipe.choices)):
            return True
        if isinstance(name, f.Symbol) and isinstance(value, f.Symbol):
            is_outcome = name.name.is_capital and name.name.letter.lower() == value.name.letter
            if is_outcome or any({name, value} <= side for side in sides):
                return True
    return False


def _levels_members(member: f.Symbol, value: Form, sides: Sequence[Form]) -> bool:
    """By `y_i = Ce^x`, all that a sum runs over would be equal, and any mean of them would be each."""
    counted = all_names(total.variable for total in find(f.Sum, *sides)) & all_names(member.scripts)
    return bool(counted) and counted.isdisjoint(names_in(value))


def hides_slip(trials: Trials, reading: Reading) -> bool:
    leans = any(fact.source is FactSource.TEXT for fact in reading.definitions) or reading.recipe.mode is Mode.GIVEN
    rereads = bool(reading.choices - EVIDENCED - {Choice.FINITE_SUMS, Choice.IMAGINARY, Choice.HARMONICS})
    governed = all(
        fact.force is Force.GOVERNS for fact in reading.facts if isinstance(fact.property, facts.Equals | facts.Holds)
    )
    follows = reading.recipe.mode is Mode.FORWARD and not trials.link.scope.has_premise(Bearing.ROW_ABOVE)
    return ((leans and not governed) or rereads or follows) and near.is_one_keystroke_away(trials, reading)


def _pinned(fact: facts.Fact) -> Form | None:
    """The name to which a fact gives a special value."""
    match fact.property, fact.subject:
        case facts.Equals(value), _ if fact.force is Force.GOVERNS and variables_of(value):
            return None  # "for a gas with V = nRT/P"
        case facts.Equals(value, special), name if special or (_is_figure(value) and fact.source is FactSource.TEXT):
            return name
        case facts.Premise() | facts.Holds(), f.Relation("=", name, value) if not variables_of(value):
            return name
    return None


def _is_figure(value: Form) -> bool:
    return bool(figure_of(value)) or is_zero(value)
