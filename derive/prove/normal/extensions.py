"""What the normal form needs from the layers above it. `prover` supplies these, so that no layer imports upward."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from derive.prove.normal.form import Atom, Monomial, Poly
from derive.prove.scope import current
from derive.terms import Term, Var

if TYPE_CHECKING:
    from derive.prove.normal.grids import Grid
    from derive.prove.normal.rebuild import Rewriter


class Conversion(Protocol):
    def scalar(self, term: Term) -> Poly: ...

    def grid(self, term: Term) -> Grid: ...


@dataclass(frozen=True)
class Extensions:
    # A declaration holds terms, such as the bounds of x in [0, a]. This converts them, at these values of its indices.
    conversion: Callable[[Mapping[Var, Poly]], Conversion]
    # A substitution may give an atom a closed form that it lacked, as r = 2 does in Σ r^k.
    finite_sum: Callable[[Atom, Monomial], Poly | None]
    rebuilt_integral: Callable[[Atom, Rewriter], Poly]
    expectation: Callable[[Poly], Poly]
    # The rate of a posterior is positive as b + Σ (x - μ)² is, which its signs alone do not show.
    is_positive: Callable[[Poly], bool]
    # Not trusted: the caller differentiates the guess.
    guess_antiderivative: Callable[[Poly, Atom], Poly] | None = None


def extensions() -> Extensions:
    return current().extensions
