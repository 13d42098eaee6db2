"""The signs that a normal form can have, from declarations, assumptions and the ranges of indices."""

from __future__ import annotations

from fractions import Fraction
from math import comb, floor, gcd
from typing import NamedTuple

from derive.prove.normal import declarations, definite, enclosures, facts, indices, rebuild
from derive.prove.normal.factors import split
from derive.prove.normal.form import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    constant,
    infinite_side,
    pi,
    quotient,
    total,
)
from derive.prove.scope import Stuck, current, remembered, spend

# A set of signs is a mask of these bits.
NEGATIVE, NIL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
_DEPTH, _MOST_TERMS = 4, 16


class Bound(NamedTuple):
    """The atom lies above `value` (side 1) or below it (side -1)."""

    value: Poly
    side: int
    strict: bool = False


def positive(p: Poly) -> bool:
    return sign(p) == POSITIVE


def negative(p: Poly) -> bool:
    return sign(p) == NEGATIVE


def nonnegative(p: Poly) -> bool:
    return not sign(p) & NEGATIVE


def nonpositive(p: Poly) -> bool:
    return not sign(p) & POSITIVE


def nonzero(p: Poly) -> bool:
    return not sign(p) & NIL


def flipped(mask: int) -> int:
    return mask & NIL | (mask & NEGATIVE) << 2 | (mask & POSITIVE) >> 2


def times(a: int, b: int) -> int:
    return (a | b) & NIL | (b if a & POSITIVE else 0) | (flipped(b) if a & NEGATIVE else 0)


def plus(a: int, b: int) -> int:
    opposed = a & NONZERO and b & NONZERO and (a | b) & NONZERO == NONZERO
    return ANY if opposed else (a | b) & NONZERO | a & b & NIL


def raised(mask: int, exponent: Rational) -> int:
    odd = type(exponent) is int and exponent % 2
    return mask if odd else mask & NIL | (POSITIVE if mask & NONZERO else 0)


def of_number(value: Rational) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value else NIL


def sign(p: Poly, depth: int = _DEPTH) -> int:
    if (value := p.number) is not None:
        return of_number(value)
    memo = current().memo
    known = memo.get(p)
    if known is not None and (known[1] >= depth or known[0] in (POSITIVE, NEGATIVE)):
        return known[0]
    spend(len(p.terms))
    memo[p] = ANY, _DEPTH  # stops a circle of bounds
    mask = NIL
    for monomial, coefficient in p.terms.items():
        mask = plus(mask, times(of_number(coefficient), _of_monomial(monomial)))
    if mask not in (POSITIVE, NEGATIVE) and p.atom is None:
        mask &= facts.recorded(p)
        if len(p.terms) > 1:
            mask &= _by_remainder(p)
            mask = _searched(p, mask, depth)
    memo[p] = (mask := mask or ANY), depth
    return mask


def _by_remainder(p: Poly) -> int:
    """2k - 1 is never 0 for a whole k."""
    if p.offset and all(type(c) is int for c in p.terms.values()):
        step = gcd(*[int(c) for monomial, c in p.terms.items() if monomial])
        if p.offset % step and is_integer(p):
            return NONZERO
    return ANY


def _searched(p: Poly, mask: int, depth: int) -> int:
    if not p.free and (enclosed := enclosures.sign(p)) != ANY:
        return enclosed
    if _is_plainly_open(p):
        return mask
    for way in (_near_zero, _by_bounds, _by_facts, _by_factors, _by_discriminant):
        if depth and mask not in (POSITIVE, NEGATIVE) and len(p.terms) <= _MOST_TERMS:
            mask &= way(p, depth - 1)
    return mask


def _is_plainly_open(p: Poly) -> bool:
    """A quick way out for the commonest questions: i - j over one range, and x + ... for an x that is free to move."""
    lone = [monomial[0][0] for monomial in p.terms if len(monomial) == 1 and monomial[0][1] == 1]
    known = current().facts
    if len(lone) == len(p.terms) == 2 and lone[0].kind == lone[1].kind == "bound" and lone[0].args == lone[1].args:
        return not sum(p.terms.values()) and all(p.free.isdisjoint(fact.free) for fact in known)
    for atom in lone:
        if atom.kind == "symbol" and not bounds(atom) and not any(atom.data in fact.free for fact in known):
            uses = sum(atom.data in other.free for monomial in p.terms for other, _ in monomial)
            if uses == 1 and not any(bounds(other) for other in lone if other.kind == "bound"):
                return True
    return False


def _of_monomial(monomial: Monomial) -> int:
    mask = POSITIVE
    for atom, exponent in monomial:
        mask = times(mask, raised(_of_atom(atom), exponent))
    return mask


def _of_atom(atom: Atom) -> int:
    memo = current().memo
    if atom not in memo:
        memo[atom] = ANY
        mask = _of_kind(atom)
        if mask != POSITIVE:
            mask &= facts.recorded(atom.poly)
            for value, side, strict in bounds(atom):
                gap = POSITIVE if strict else NONNEGATIVE
                mask &= plus(sign(value, 2), gap if side > 0 else flipped(gap))
        memo[atom] = mask or ANY
    return memo[atom]


def _of_kind(atom: Atom) -> int:
    match atom.kind:
        case "exp" | "pi":
            return POSITIVE
        case "base":
            return sign(atom.args[0])
        case "abs":
            return raised(sign(atom.args[0]), 2)
        case "log":
            return sign(atom.args[0] - 1) if nonnegative(atom.args[0]) else ANY
        case "power" | "product":
            base = sign(atom.args[0])
            return base | POSITIVE
        case "sum":
            filled = all(nonnegative(high - low) for low, high in (bound.args for bound in atom.args[1:]))
            body = sign(atom.args[0])
            return ANY if body & NONZERO == NONZERO else body if filled else body | NIL
        case "mean":
            body = sign(atom.args[0])
            return ANY if body & NONZERO == NONZERO else body
        case "integral":
            ordered = atom.data != "interval" or atom.args[1].args == tuple(
                None if infinite_side(e) else e for e in atom.args[2:]
            )
            body = sign(atom.args[0])
            return body | NIL if ordered and body & NONZERO != NONZERO else ANY
        case "call":
            return POSITIVE if atom.data.positive else ANY
        case "chain" | "trace" | "det":
            return definite.sign(atom)
        case "apply":
            return _of_function(atom.data, atom.args[0]) if atom.free else enclosures.sign(atom.poly)
    return ANY


def _of_function(name: str, argument: Poly) -> int:
    if name in ("erf", "arctan", "arcsin"):
        return sign(argument)
    if name == "power" and nonnegative(argument):
        return sign(argument) | POSITIVE
    if name in ("gamma", "trigamma"):
        return POSITIVE if positive(argument) else ANY
    if name in ("sin", "cos"):
        start = argument if name == "sin" else argument + pi() * Fraction(1, 2)
        turns = _half_turns_below(start)
        ends = sign(start - pi() * turns) | sign(pi() * (turns + 1) - start)
        return ANY if ends & NEGATIVE else (flipped(ends | POSITIVE) if turns % 2 else ends | POSITIVE)
    return NONNEGATIVE if name in ("norm", "arccos") else ANY


def _half_turns_below(angle: Poly) -> int:
    """A guess at the arch of the sine on which it lies, from the middle of the range of each variable."""
    middles = {}
    for atom in angle.atoms():
        ends = {bound.side: bound.value for bound in bounds(atom) if not bound.value.free}
        if atom.kind in ("symbol", "bound") and len(ends) == 2:
            middles[atom] = (ends[1] + ends[-1]) * Fraction(1, 2)
    if not angle.free <= frozenset().union(*[atom.free for atom in middles]):
        return 0
    try:
        return floor(enclosures.estimate(rebuild.substitute(angle, middles)) / enclosures.estimate(pi()))
    except Stuck:
        return 0


@remembered
def bounds(atom: Atom) -> list[Bound]:
    found = _own_bounds(atom)
    for fact, mask in current().facts.items():
        slope = fact.terms.get(((atom, 1),))
        if slope and mask & NONZERO != NONZERO:
            value = atom.poly - fact * quotient(1, slope)
            if atom not in value.atoms():
                found.insert(0, Bound(value, 1 if (slope > 0) == bool(mask & POSITIVE) else -1, not mask & NIL))
    if is_integer(atom.poly):
        found = [Bound(b.value + b.side, b.side) if b.strict and is_integer(b.value) else b for b in found]
    return found


def _own_bounds(atom: Atom) -> list[Bound]:
    match atom.kind:
        case "bound":
            ends = zip(atom.args, (1, -1), strict=True)
            return [Bound(end, side, not atom.data[1]) for end, side in ends if end is not None]
        case "symbol" | "chain":
            return declarations.bounds(atom)
        case "delta" | "step":
            return [Bound(ZERO, 1), Bound(ONE, -1)]
        case "pi":
            return [Bound(constant(Fraction(314, 100)), 1, True), Bound(constant(Fraction(315, 100)), -1, True)]
        case "exp" if (mask := sign(atom.args[0])) & NONZERO != NONZERO:
            return [Bound(ONE, 1 if mask & POSITIVE else -1, not mask & NIL), Bound(ZERO, 1, True)]
        case "apply" if atom.data in ("sin", "cos", "erf"):
            return [Bound(-ONE, 1, atom.data == "erf"), Bound(ONE, -1, atom.data == "erf")]
        case "apply" if atom.data in ("arcsin", "arctan"):
            return [Bound(pi() * Fraction(-side, 2), side, atom.data == "arctan") for side in (1, -1)]
        case "apply" if atom.data == "floor":
            return [Bound(atom.args[0] - 1, 1, True), Bound(atom.args[0], -1)]
    return []


def _by_bounds(p: Poly, depth: int) -> int:
    """Expand about a bound of one atom: if all the coefficients have one sign, so has the polynomial."""
    bounded = [atom for atom in p.atoms() if any(bound.value for bound in bounds(atom))]
    bounded.sort(key=lambda atom: (atom.kind != "bound", not any(b.value.free for b in bounds(atom))))
    mask = ANY
    for atom in bounded[:3]:
        coefficients = p.coefficients(atom)
        if coefficients is None or len(coefficients) > 7:
            continue
        ends: dict[int, tuple[int, bool]] = {}
        for value, side, strict in bounds(atom):
            found = sign(_taylor(coefficients, value, 0), depth)
            ends[side] = found, strict
            for order in range(1, len(coefficients)):
                if found != ANY:
                    term = sign(_taylor(coefficients, value, order) * side**order, depth)
                    found = plus(found, term if strict else term | NIL)
            mask &= found
            if mask in (POSITIVE, NEGATIVE):
                return mask
        if len(coefficients) == 2 and len(ends) == 2:
            mask &= _between(*ends[1], *ends[-1])
    return mask


def _between(low: int, low_strict: bool, high: int, high_strict: bool) -> int:
    """A linear function is a weighted mean of its values at the two ends."""
    return plus(low, high) | (0 if low_strict else low) | (0 if high_strict else high)


def _taylor(coefficients: list[Poly], point: Poly, order: int) -> Poly:
    return total([c * point ** (k - order) * comb(k, order) for k, c in enumerate(coefficients) if k >= order and c])


def _near_zero(p: Poly, depth: int) -> int:
    """In a limit, the lowest power of the vanishing variable decides."""
    small = next((atom for atom in p.atoms() if indices.is_small(atom)), None)
    if small is None or any(small in atom.free for atom in p.atoms() if atom is not small):
        return ANY
    groups = p.collect(lambda atom: atom is small)
    lowest = sign(groups[min(groups, key=lambda monomial: monomial[0][1] if monomial else 0)], depth)
    return lowest if lowest in (POSITIVE, NEGATIVE) else ANY


def _by_discriminant(p: Poly, depth: int) -> int:
    """a x² + b x + c has the sign of a, if 4ac - b² is positive."""
    for atom in p.atoms():
        match p.coefficients(atom):
            case [c, b, a] if b and c and (outer := sign(a, depth)) in (POSITIVE, NEGATIVE):
                gap = sign(a * c * 4 - b * b, depth)
                return ANY if gap & NEGATIVE else outer | gap & NIL
    return ANY


def _by_facts(p: Poly, depth: int) -> int:
    """Take away the multiple of a fact that removes one of its monomials."""
    mask = ANY
    for fact, known in list(current().facts.items()):
        if known & NONZERO != NONZERO and depth >= _DEPTH - 2:
            shared = next((m for m in fact.terms if m in p.terms and m and (len(m) > 1 or m[0][1] != 1)), None)
            if shared:
                scale = quotient(p.terms[shared], fact.terms[shared])
                mask &= plus(times(of_number(scale), known), sign(p - fact * scale, depth))
    return mask


def _by_factors(p: Poly, depth: int) -> int:
    scale, powers = split(p)
    if len(powers) == 1 and next(iter(powers.values())) == 1 and next(iter(powers)).kind == "base":
        whole = next(iter(powers)).args[0]
        if whole.terms.keys() == p.terms.keys():
            return ANY
    mask = of_number(scale)
    for atom, exponent in powers.items():
        mask = times(mask, raised(sign(atom.args[0], depth) if atom.kind == "base" else _of_atom(atom), exponent))
    return mask


def is_integer(p: Poly) -> bool:
    return all(
        type(coefficient) is int and all(type(e) is int and e > 0 and _is_whole(atom) for atom, e in monomial)
        for monomial, coefficient in p.terms.items()
    )


def _is_whole(atom: Atom) -> bool:
    match atom.kind:
        case "bound":
            return atom.data[1]
        case "symbol" | "chain":
            return declarations.is_integer(atom)
        case "sum" | "product":
            return is_integer(atom.args[0])
    return atom.kind in ("delta", "step") or (atom.kind == "apply" and atom.data == "floor")
