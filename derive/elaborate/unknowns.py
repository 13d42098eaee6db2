"""An equation that has an unknown function or a mean in it is solved as if each such term were a variable."""

from __future__ import annotations

from derive.terms import (
    POSITIVE,
    REALS,
    At,
    Binder,
    Call,
    Covariance,
    Derivative,
    Expect,
    Integral,
    Limit,
    Member,
    Range,
    Relation,
    Term,
    Var,
    canonical,
    index,
    substitute,
    to_latex,
)

_UNKNOWN = (Call, Expect, Covariance)


def has_unknowns(term: Term) -> bool:
    return any(isinstance(part, _UNKNOWN) for part in term.walk())


def as_variables(relation: Relation) -> Relation:
    """What follows for any values of these terms follows for the true ones. The judges cannot choose a function."""
    return Relation(relation.op, _replaced(relation.left, ()), _replaced(relation.right, ()))


def _replaced(term: Term, bound: tuple[Var, ...]) -> Term:
    if not has_unknowns(term):
        return term
    if not isinstance(term, (*_UNKNOWN, Derivative, At, Integral, Limit)):
        inner = (*bound, term.variable) if isinstance(term, Binder) else bound
        return term.map(lambda child: _replaced(child, inner))
    indices = tuple(dict.fromkeys(name for name in bound if name in term.free))
    axes = tuple(Range(index(f"i_{place}")) for place in range(1, len(indices) + 1))
    general = canonical(substitute(term, {name: axis.index for name, axis in zip(indices, axes, strict=True)}))
    label = to_latex(general).replace("#", "") + f"_{{{'#' * len(axes)}}}" * bool(axes)
    variable = Var(label, term.shape, POSITIVE if isinstance(term, Call) and term.positive else REALS, over=axes)
    return Member(variable, indices) if indices else variable
