"""Readings under which a mark that the author took care to write makes no difference."""

from __future__ import annotations

from dataclasses import replace

from derive.context.links import Link
from derive.elaborate.recipes import Reading
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, has
from derive.terms import Call


def blurs_distinction(link: Link, reading: Reading) -> bool:
    """Its very point is lost on our reading: d against ∂, or a limit that passes under an integral."""
    left, right = link.sides(reading.recipe.choices)
    if isinstance(left, f.Derivative) and right == replace(left, partial=not left.partial):
        return not reading.definitions
    is_moved = Choice.FINITE_SUMS in reading.choices and _limits_outside(left) != _limits_outside(right)
    return is_moved and any(has(total, f.Limit) for kind in (f.Integral, f.Sum) for total in find(kind, left, right))


def assumes_continuity(link: Link, reading: Reading) -> bool:
    """`lim f(x) = f(a)` says that f is continuous, as the judges take every unknown function to be."""
    sides = link.sides(reading.recipe.choices)
    return reading.has(Call) and any(
        isinstance(limit, f.Limit) and isinstance(limit.body, f.Call) and not has(other, f.Limit)
        for limit, other in (sides, sides[::-1])
    )


def idles_prime(link: Link, reading: Reading) -> bool:
    """Nobody transposes a plain number, so the prime of `(3x + 1)'` is there for another reason."""
    if "'" not in (*link.left, *link.right) or any(part.shape for part in reading.claim.relation.walk()):
        return False
    return any(has(side, f.Transpose) for side in link.sides(reading.recipe.choices))


def _limits_outside(side: Form) -> int:
    return sum(has(limit, f.Integral, f.Sum) for limit in find(f.Limit, side))
