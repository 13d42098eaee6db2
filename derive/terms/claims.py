"""What the two judges are asked, and the steps in which a proof is told."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from derive.terms.algebra import Relation
from derive.terms.atoms import Var
from derive.terms.base import Term
from derive.terms.substitution import variables


@dataclass(frozen=True)
class Claim:
    """`relation` holds for all values and sizes that the declarations and `assumptions` allow.

    It says nothing of points where a side divides by zero, inverts a singular matrix, or takes a logarithm or root
    that is not real. That includes one term of a sum, a stretch of an integrand, and a factor such as 1 / (b - a) under
    an empty range. A divergent integral or series is not such a point: it equals no number.
    """

    relation: Relation
    assumptions: tuple[Relation, ...] = ()
    is_complex: bool = False  # each side is a real part with an imaginary part beside it, and is shown as one value

    @property
    def variables(self) -> list[Var]:
        return variables(self.relation, *self.assumptions)

    @property
    def digest(self) -> str:
        """The same in every process, so it can seed the choice of points."""
        memo: dict[Term, str] = {}
        return _digest((self.relation, self.assumptions), memo)


def _digest(value: object, memo: dict[Term, str]) -> str:
    if isinstance(value, Term):
        if value not in memo:
            memo[value] = _digest((type(value).__name__, *value._fields), memo)
        return memo[value]
    if isinstance(value, tuple):
        text = ",".join([_digest(item, memo) for item in value])
        return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
    return repr(value)


@dataclass(frozen=True)
class Step:
    """`before` equals `after` (or stands in the relation `op` to it) by the named rule, given its conditions."""

    rule: str  # in words: "the trace is cyclic"
    before: Term
    after: Term
    conditions: tuple[str, ...] = ()
    op: str = "="
