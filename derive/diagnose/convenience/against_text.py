"""Readings that take a name for what the text says it is not."""

from __future__ import annotations

from derive.context import facts
from derive.context.facts import Force
from derive.context.links import Link
from derive.diagnose.grounds import under_stated_bounds
from derive.elaborate.recipes import Reading
from derive.evaluate import Effort, Status, search
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import names
from derive.forms.queries import find, has, is_plain, names_in, signed_terms, spell
from derive.terms import POSITIVE

_IMAGINARY_PARTS = names(r"\omega \Omega y")


def takes_negative_for_positive(link: Link, reading: Reading) -> bool:
    """`√a √b = √(ab)` holds wherever it is defined, but not after `a = -4`."""
    positive = {name.name for name in reading.claim.variables if name.domain == POSITIVE}
    values = (found for found in link.scope.definitions if isinstance(found.property.value, f.Neg))
    negative = (found.subject for found in values if isinstance(found.property.value.children[0], f.Number))
    return any(is_plain(symbol) and symbol.name.latex in positive for symbol in negative)


def takes_complex_for_real(link: Link, reading: Reading) -> bool:
    """`|s|² = s²` after `s = σ + jω`."""
    measured = find(f.Symbol, *find(f.Bars, *link.sides(reading.recipe.choices)))
    if not measured or reading.claim.is_complex:
        return False
    given = (found for found in link.scope.definitions if found.force >= Force.CURRENT and found.subject in measured)
    return any(_has_imaginary_part(found.property.value) for found in given)


def takes_amplitude_for_real(link: Link, reading: Reading) -> bool:
    """`|ψ₁ + ψ₂|²` has the cross term 2ψ₁ψ₂ only if both are real."""
    sides = link.sides(reading.recipe.choices)
    measured = [symbol for symbol in find(f.Symbol, *find(f.Bars, *sides)) if symbol.name in conventions.AMPLITUDES]
    unsaid = {symbol for symbol in measured if not link.scope.about(symbol, facts.Bounded)}
    is_bare_too = any(find(f.Symbol, *sides).count(symbol) > measured.count(symbol) for symbol in unsaid)
    return is_bare_too and not {name.name for name in reading.claim.variables}.isdisjoint(map(spell, unsaid))


def takes_random_for_count(link: Link, reading: Reading) -> bool:
    """Where N is random, the mean of a sum of N terms has no N in it."""
    sides = link.sides(reading.recipe.choices)
    return not any(mean.given for mean in find(f.Expect, *sides)) and any(
        is_plain(total.high) and total.high in result.walk() and link.scope.about(total.high, facts.Random)
        for mean, result in (sides, sides[::-1])
        for total in find(f.Sum, *find(f.Expect, mean))
        if not has(result, f.Sum)
    )


def takes_divergent_for_convergent(link: Link, reading: Reading) -> bool:
    """After "let g > r > 0", the powers of (1 + g)/(1 + r) have no sum."""
    claim = under_stated_bounds(link, reading) if Choice.CONVERGENT in reading.choices else reading.claim
    return claim != reading.claim and search(claim, Effort.LIGHT).status is not Status.HOLDS


def _has_imaginary_part(value: Form) -> bool:
    """The i of a grid's `a + ih` is no unit, so ω or y must stand beside it."""
    products = (term for _, term in signed_terms(value)[1:] if not _IMAGINARY_PARTS.isdisjoint(names_in(term)))
    return any(
        is_plain(part) and part.name in conventions.IMAGINARY_UNITS for term in products for part in term.children
    )
