"""Whether a claim that holds at almost every point holds at every point.

Some derivatives and antiderivatives divide by what the claim never does: ∂ det A = det A tr(A⁻¹ ∂A), ∫ e^(ax) dx =
e^(ax) / a. A proof with them leaves out a thin set of points. It reaches those only if both sides are continuous, the
relation is =, ≤ or ≥, and nothing confines the variables to a thin set. The tests here err on the side of no.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive import terms as t
from derive.prove.normal import powers, signs
from derive.prove.normal.form import Poly

_STRICT = ("<", ">", "!=")
_JUMPS = ("sign", "floor", "ceil", "delta")


def extends_by_continuity(term: t.Term, assumptions: Sequence[t.Relation]) -> bool:
    """For a relation, or for a term that is to be equated with its closed form. False if no rule could ask."""
    parts = [part for whole in (term, *assumptions) for part in whole.walk()]
    return (
        any(isinstance(part, t.Derivative | t.Integral | t.Expect | t.Covariance) for part in parts)
        and not (isinstance(term, t.Relation) and term.op in _STRICT)
        and all(map(_leaves_room, assumptions))
        and not any(map(_is_confined, t.variables(term, *assumptions)))
        and not any(map(_may_jump, parts))
    )


def may_isolate(p: Poly) -> bool:
    """Whether p ≥ 0 may hold at points with no others around them, as -x² ≥ 0 and x² (x - 1) ≥ 0 do at 0."""
    if signs.nonnegative(p):
        return False
    doubled = (atom for atom, e in powers.factored(p)[1].items() if e > 0 and e != 1)
    return signs.nonpositive(p) or not all(signs.nonzero(powers.inside(atom)) for atom in doubled)


def _has_reals(term: t.Term) -> bool:
    return any(not variable.domain.integer for variable in term.free)


def _leaves_room(assumption: t.Relation) -> bool:
    is_bound = assumption.op != "=" and all(isinstance(side, t.Var | t.Num) for side in assumption.children)
    return is_bound or assumption.op in _STRICT or not _has_reals(assumption)


def _is_confined(variable: t.Var) -> bool:
    """x in [0, k] is held at 0 when k is."""
    moving_ends = bool(variable.domain.free) and not variable.domain.integer
    return moving_ends or variable.has("unit") or variable.has("orthogonal")


def _may_jump(term: t.Term) -> bool:
    match term:
        case t.Limit() | t.At():
            return True
        case t.Apply(name, _):
            return name in _JUMPS and _has_reals(term)
        case t.Pow(base, exponent):
            return _has_reals(exponent) and not _is_positive(base)  # 0^a jumps at a = 0
        case t.Density(law, point):
            return law.name != "Normal" and (_has_reals(point) or law.name == "Uniform")
        case t.Cases(conditions, _):
            return any(_has_reals(test) for tests in conditions for test in tests)
    return False


def _is_positive(term: t.Term) -> bool:
    match term:
        case t.Num(value):
            return value > 0
        case t.Var(domain=domain) | t.Member(t.Var(domain=domain)) if not term.shape:
            low = domain.low
            return isinstance(low, t.Num) and (low.value > 0 or (low.value == 0 and domain.low_open))
        case t.Add() | t.Mul() | t.Div() | t.Named():
            return all(map(_is_positive, term.children))
        case t.Pow(base, _):
            return _is_positive(base)
    return isinstance(term, t.Const) or (isinstance(term, t.Apply) and term.function == "exp")
