"""Xᵀ (X Xᵀ + c I)⁻¹ as (Xᵀ X + c I)⁻¹ Xᵀ, which solves for the features and not for the samples."""

from __future__ import annotations

from derive import terms as t
from derive.codegen.tensors.ordering import SAMPLE_COUNTS
from derive.rewrite.arranging import Monomial, summands


def pushed_through(term: t.Term) -> t.Term:
    """For a result of our own working, whose form nobody chose. An author's formula is computed as it is written."""
    term = term.map(pushed_through)
    for place, factor in enumerate(term.factors[1:] if isinstance(term, t.Mul) else ()):
        if smaller := _on_other_side(term.children[place], factor):
            return t.mul(*term.children[:place], smaller, term.children[place], *term.children[place + 2 :])
    return term


def _on_other_side(before: t.Term, inverse: t.Term) -> t.Term | None:
    """For B and (C B + c I)⁻¹, that is (B C + c I)⁻¹."""
    if not (before.shape and inverse.shape and isinstance(inverse, t.Pow) and inverse.exponent == t.MINUS_ONE):
        return None
    if [t.to_latex(size) in SAMPLE_COUNTS for size in before.shape] != [False, True]:
        return None
    match sorted(map(Monomial.of, summands(inverse.base)), key=lambda part: len(part.matrices)):
        case [Monomial(matrices=[t.Identity()]) as noise, Monomial(matrices=[*run, last]) as signal] if last == before:
            identity = t.Identity(before.shape[0])
            return t.inverse(t.add(t.mul(signal.scalar(), before, *run), t.mul(noise.scalar(), identity)))
    return None
