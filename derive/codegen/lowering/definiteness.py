"""Which matrices are positive semidefinite by their construction, and so have a Cholesky factor if an inverse."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive import terms as t


@dataclass
class Definiteness:
    is_nonnegative: Callable[[t.Term], bool]  # of a scalar, or of each entry
    covariances: frozenset[t.Term]  # matrices that a normal density needs to be definite

    def holds(self, term: t.Term) -> bool:
        if not term.shape:
            return self.is_nonnegative(term)
        if term in self.covariances:
            return True
        match term:
            case t.Var() as variable:
                return variable.has("positive semidefinite") or (variable.has("diagonal") and self.is_nonnegative(term))
            case t.Member(family, _):
                return family.has("positive semidefinite")
            case t.Named(_, inner) | t.Transpose(inner) | t.Pow(inner, _) | t.Sum(_, inner):
                return self.holds(inner)
            case t.Identity():
                return True
            case t.Diag(vector):
                return self.is_nonnegative(vector)
            case t.Add(parts) | t.Div(children=parts):
                return all(map(self.holds, parts))
            case t.Mul():
                scalars, matrices = _factors(term)
                return self.is_nonnegative(t.mul(*scalars)) and self._is_congruence(matrices)
        return False

    def _is_congruence(self, matrices: list[t.Term]) -> bool:
        """Whether the product is Bᵀ M B with M semidefinite."""
        if len(matrices) < 2:
            return all(map(self.holds, matrices))
        first, *middle, last = matrices
        mirrored = _transposed(first) == t.unfold(last) or (first == last and self.holds(first))
        return mirrored and self._is_congruence(middle)


def _factors(term: t.Term) -> tuple[list[t.Term], list[t.Term]]:
    if not term.shape:
        return [term], []
    if isinstance(term, t.Mul):
        parts = [_factors(factor) for factor in term.factors]
        return [x for scalars, _ in parts for x in scalars], [x for _, matrices in parts for x in matrices]
    return [], [term]


def _transposed(term: t.Term) -> t.Term:
    term = t.unfold(term)
    return term.matrix if isinstance(term, t.Transpose) else t.Transpose(term)
