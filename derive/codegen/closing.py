"""Working out the integrals, expectations and optima of a formula, and leaving the rest as its author wrote it."""

from __future__ import annotations

from collections.abc import Sequence

from derive import terms as t
from derive.codegen.pushing import pushed_through
from derive.codegen.tensors.matrices import LONGEST_CHAIN
from derive.derivation import NoClosedForm
from derive.derivation.closed_forms import derived_value
from derive.evaluate import screen
from derive.prove import closed_form

_OPEN = (
    *(t.Integral, t.Limit, t.Between, t.Optimum),
    *(t.Expect, t.Covariance, t.Conditional, t.Marginal, t.Entropy, t.Information, t.Divergence),
)


def closed(term: t.Term, assumptions: Sequence[t.Relation], conditions: list[str]) -> t.Term:
    """Adds to `conditions` what the working takes for granted. Derivatives are left for the chain rule."""
    if not _is_open(term):
        return term.map(lambda child: closed(child, assumptions, conditions))
    result, granted = _derived(term, assumptions)
    if any(map(_is_open, result.walk())):
        raise NoClosedForm(f"no closed form was found for {t.to_latex(term)}")
    if screen(t.Claim(t.Relation("=", term, result), tuple(assumptions))) is False:
        raise NoClosedForm(f"the closed form that was found for {t.to_latex(term)} does not always hold")
    conditions += filter(None, [granted])
    return pushed_through(result)


def _derived(term: t.Term, assumptions: Sequence[t.Relation]) -> tuple[t.Term, str]:
    """The result, and a sentence on what it takes for granted. The prover alone is quicker, where it is enough."""
    worked = None if isinstance(term, t.Optimum) else closed_form(term, assumptions)
    if worked and not any(map(_is_open, worked.term.walk())):
        return worked.term, f"This takes for granted that {'; '.join(worked.conditions)}." * bool(worked.conditions)
    return derived_value(term, assumptions)


def _is_open(term: t.Term) -> bool:
    if isinstance(term, t.Sum | t.Product):
        return any(t.INFINITY in limit.walk() for limit in (term.low, term.high))
    if isinstance(term, t.Derivative):  # the chain rule in index notation has no rule for these powers
        powers = [part for part in term.body.walk() if isinstance(part, t.Pow) and part.shape]
        return any(t.root_variable(term.by) in power.free and not _is_short(power.exponent) for power in powers)
    return isinstance(term, _OPEN)


def _is_short(exponent: t.Term) -> bool:
    return isinstance(exponent, t.Num) and exponent.value in range(-LONGEST_CHAIN, LONGEST_CHAIN + 1)
