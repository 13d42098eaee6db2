"""The degree of a term in some of its variables."""

from __future__ import annotations

import math

from derive.terms.algebra import Add, Div, Mul, Pow, Transpose
from derive.terms.analysis import At, Derivative, Sum
from derive.terms.atoms import Member, Named, Num, Var
from derive.terms.base import Term


def degree(term: Term, unknowns: frozenset[Var]) -> float:
    """At most this, and infinite if it may be no polynomial."""
    if unknowns.isdisjoint(term.free):
        return 0
    degrees = [degree(child, unknowns) for child in term.children]
    match term:
        case Var() | Member():
            return 1
        case Add() | Sum() | Named() | Transpose():
            return max(degrees)
        case Mul():
            return sum(degrees)
        case Div() if not degrees[1]:
            return degrees[0]
        case Pow(_, Num(value)) if value.denominator == 1 and value > 0:
            return degrees[0] * int(value)
        case Derivative() if degrees[1]:
            return degrees[0] - 1
        case At() if unknowns.isdisjoint(term.value.free):
            return degree(term.body, unknowns)
        case Derivative():
            return degrees[0]
    return math.inf
