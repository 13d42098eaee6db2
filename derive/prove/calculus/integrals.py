"""Integrals in one variable. An integral is split into parts only when each part is shown to converge."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

from derive.prove.calculus import antiderivatives, closed_sums, continuity, derivatives, gaussian, kernels, limits
from derive.prove.identities import trigonometry
from derive.prove.normal import chains, enclosures, facts, functions, indices, powers, rebuild, signs, sums
from derive.prove.normal.form import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    descendants,
    from_factors,
    infinite_side,
    infinity,
    make,
    pi,
    single,
    total,
    without,
)
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, current, fire, take_for_granted

_MOST_ARCHES = 12


def _is_below(low: Poly, high: Poly) -> bool:
    if infinite_side(low) or infinite_side(high):
        return infinite_side(low) < infinite_side(high)
    return signs.nonnegative(high - low)


def variable_between(low: Poly, high: Poly) -> Atom:
    """A variable whose range covers what lies between the limits, whichever is larger."""
    for ends in ((low, high), (high, low)):
        if _is_below(*ends):
            return indices.fresh_real(*[None if infinite_side(end) else end for end in ends])
    return indices.fresh_real(ZERO if _is_below(ZERO, low) and _is_below(ZERO, high) else None)


def integrate(p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    if low == high and not infinite_side(low):
        return ZERO
    if not _is_below(low, high) and _is_below(high, low):
        return -integrate(p, x, high, low)
    new = variable_between(low, high)
    if new.args != x.args:
        p, x = rebuild.renamed(p, x, new), new
    corners = [corner for corner in _corners(p, x) if corner not in (low, high)] if _is_below(low, high) else []
    for corner in corners:
        if _is_below(low, corner) and _is_below(corner, high):
            return integrate(p, x, low, corner) + integrate(p, x, corner, high)
    for gap in [corner - end for corner in corners for end in (low, high) if not infinite_side(end)]:
        if signs.sign(gap) & signs.NONZERO == signs.NONZERO:
            return _in_both_cases(gap, lambda: integrate(rebuild.refreshed(p), x, low, high))
    ways: list[Callable[[Poly, Atom, Poly, Poly], Poly]] = [_by_parts_known, _as_one_kernel, _by_antiderivative]
    for way in ways:
        try:
            return way(p, x, low, high)
        except Stuck:
            continue
    return _by_parts_known(p, x, low, high, True)


def _corners(p: Poly, x: Atom) -> Iterator[Poly]:
    """The points at which an absolute value or a case changes."""
    for atom in descendants(p):
        if atom.kind in ("abs", "step", "delta") and x in atom.free and atom.free <= p.free:
            match atom.args[0].coefficients(x):
                case [fixed, slope] if x not in fixed.free | slope.free and signs.nonzero(slope):
                    yield -powers.divide(fixed, slope)
    for wave in _signed_waves(p):
        match wave.args[0].coefficients(x):
            case [fixed, slope] if not (fixed.free or slope.free) and all(e is not None and not e.free for e in x.args):
                ends = sorted(enclosures.estimate(slope * end + fixed) / enclosures.estimate(pi()) for end in x.args)
                if ends[1] - ends[0] <= _MOST_ARCHES:
                    for quarters in range(floor(2 * ends[0]), ceil(2 * ends[1])):
                        yield powers.divide(pi() * Fraction(quarters, 2) - fixed, slope)


def _signed_waves(p: Poly) -> list[Atom]:
    """The sines and cosines whose sign matters."""
    inner = [atom.args[0].atom for atom in descendants(p) if atom.kind in ("abs", "step")]
    return [atom for atom in inner if atom is not None and trigonometry.is_wave(atom)]


def _in_both_cases(gap: Poly, value: Callable[[], Poly]) -> Poly:
    """The value where the gap is positive, and where it is not."""
    if not all(map(indices.is_visible, gap.atoms())):
        raise Stuck
    fire(Rule.CASES)
    above, parts = functions.step(gap), []
    for mask, weight in ((signs.POSITIVE, above), (signs.NONPOSITIVE, ONE - above)):
        with current().branch():
            facts.suppose(gap, mask)
            part = value()
        # A root or a quotient that is right only in one case must not be simplified against the other.
        if any(type(e) is not int and atom.free & gap.free for monomial in part.terms for atom, e in monomial):
            raise Stuck
        parts.append(part * weight)
    return total(parts)


def _by_parts_known(p: Poly, x: Atom, low: Poly, high: Poly, may_stay: bool = False) -> Poly:
    """Term by term. Terms that differ only by a natural power of x go together into the Gaussian rule."""
    parts = []
    for monomial, factor in p.collect(lambda atom: x in atom.free and atom is not x).items():
        try:
            parts.append(_gaussian(monomial, factor, x, low, high))
        except Stuck:
            for own, scale in (single(monomial) * factor).collect(lambda atom: x in atom.free).items():
                parts.append(_of_term(single(own), x, low, high, may_stay) * scale)
    return total(parts)


def _gaussian(monomial: Monomial, factor: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    exponent = powers.exponent_of(monomial)
    match [(atom, own) for atom, own in monomial if atom.kind != "exp"]:
        case []:
            return kernels.gaussian(exponent, factor, x, low, high)
        case [(wave, 1)] if wave.data in ("sin", "cos") and infinite_side(high) - infinite_side(low) == 2:
            return kernels.gaussian_wave(exponent, wave, factor, x)
        case [(curve, 1)] if curve.data == "erf" and infinite_side(high) - infinite_side(low) == 2:
            return kernels.gaussian_erf(exponent, curve.args[0], factor, x)
    raise Stuck


def _of_term(p: Poly, x: Atom, low: Poly, high: Poly, may_stay: bool) -> Poly:
    (monomial,) = p.terms
    for atom, exponent in monomial:
        if atom.kind == "sum" and exponent == 1 and not any(x in e.free for b in atom.args[1:] for e in b.args):
            body, bounds = rebuild.opened(atom)
            return sums.sum_over(bounds, integrate(body * without(monomial, atom), x, low, high))
    for way in (_by_simple_antiderivative, _as_one_kernel):
        try:
            return way(p, x, low, high)
        except Stuck:
            continue
    if not may_stay:
        raise Stuck
    return _left_standing(p, x, low, high)


def _as_one_kernel(p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    """By a change of variable, to the positive numbers or to the unit interval."""
    if not _is_below(low, high):
        raise Stuck
    if infinite_side(low) and infinite_side(high):
        if any(a.kind == "exp" and x in a.free for atom in p.atoms() for a in descendants(atom)[1:]):
            u = indices.fresh_real(ZERO)
            moved = powers.divide(rebuild.substitute(p, {x: powers.log(u.poly)}), u.poly)
            with suppress(Stuck):
                return _kernel(moved, u, True)
        centre = _centre(p, x)
        return integrate(p, x, low, centre) + integrate(p, x, centre, high)
    endless = infinite_side(low) or infinite_side(high)
    u = indices.fresh_real(ZERO, None if endless else ONE)
    if (low, high) == (ZERO, pi() * powers.HALF) and any(map(trigonometry.is_wave, descendants(p))):
        with suppress(Stuck):  # Wallis's integrals
            moved = rebuild.substitute(p, {x: functions.apply("arcsin", (u.poly,))})
            return _kernel(powers.divide(moved, powers.sqrt(ONE - u.poly**2)), u, False)
    stretch = ONE if endless else high - low
    if not signs.positive(stretch):
        raise Stuck
    moved = rebuild.substitute(p, {x: high - u.poly if infinite_side(low) else low + stretch * u.poly}) * stretch
    exponents = [atom.args[0] for atom in moved.atoms() if atom.kind == "exp"]
    if endless and any(atom.kind == "log" and e == 2 for q in exponents for m in q.terms for atom, e in m):
        y = indices.fresh_real()
        moved = rebuild.substitute(moved * u.poly, {u: powers.exp(y.poly)})
        return _by_parts_known(moved, y, -infinity(), infinity())
    try:
        return total([_kernel(part, u, bool(endless)) for part in moved.parts()])
    except Stuck:
        return _kernel(moved, u, bool(endless))


def _kernel(p: Poly, u: Atom, endless: bool) -> Poly:
    scale, factors = powers.factored(p)
    kernel = kernels.kernel_of([(atom, e) for atom, e in factors.items() if u in atom.free], u)
    front = from_factors([(atom, e) for atom, e in factors.items() if u not in atom.free]) * scale
    return front * (kernels.from_zero_up if endless else kernels.from_zero_to_one)(kernel, u)


def _centre(p: Poly, x: Atom) -> Poly:
    """The vertex of a quadratic in the integrand."""
    for atom in descendants(p):
        if atom.kind in ("base", "log") and x in atom.free:
            match atom.args[0].coefficients(x):
                case [_, b, a] if x not in a.free | b.free and signs.nonzero(a):
                    return powers.divide(b, a) * -powers.HALF
    return ZERO


def _by_simple_antiderivative(p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    return _between(p, antiderivatives.by_rules(p, x), x, low, high)


def _by_antiderivative(p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    if not continuity.is_continuous(p, x):
        raise Stuck
    return _between(p, antiderivatives.of_whole(p, x), x, low, high)


def _between(p: Poly, primitive: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    if not (continuity.is_continuous(p, x) and continuity.is_continuous(primitive, x)):
        raise Stuck
    ordered = _is_below(low, high)
    ends = [limits.limit(primitive, x, end, [side if ordered else 1]) for end, side in ((high, -1), (low, 1))]
    if any(map(infinite_side, ends)):
        raise Stuck
    fire(Rule.ANTIDERIVATIVE)
    return ends[0] - ends[1]


def is_unknown(p: Poly, root: object) -> bool:
    """Whether an unknown function of the variable occurs."""
    return any(atom.kind in ("call", "function") and root in atom.free for atom in descendants(p))


def grant_convergence(p: Poly, root: object) -> None:
    """Nothing can show that the integral of an unknown function converges, so the proof says that it assumes so."""
    if not is_unknown(p, root):
        raise Stuck
    fire(Rule.LINEAR_INTEGRAL)
    take_for_granted("each integral or series of an unknown function converges")


def _is_bounded_at_ends(p: Poly, x: Atom, low: Poly, high: Poly) -> bool:
    sides = (1, -1) if _is_below(low, high) else (1, 1)
    try:
        return not any(infinite_side(limits.limit(p, x, end, [s])) for end, s in zip((low, high), sides, strict=True))
    except Stuck:
        return False


def _left_standing(p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    proper = not infinite_side(low) and not infinite_side(high) and continuity.is_continuous(p, x)
    if not (proper and _is_bounded_at_ends(p, x, low, high)):
        grant_convergence(p, x)
        return standing("interval", p, x, low, high)
    fire(Rule.LINEAR_INTEGRAL)
    anywhere = indices.fresh_real()
    wide = rebuild.renamed(p, x, anywhere)
    if not continuity.is_continuous(wide, anywhere):
        return _reflected(p, x, low, high) if signs.nonpositive(x.poly) else standing("interval", p, x, low, high)
    ends = [(end, side) for end, side in ((high, 1), (low, -1)) if end]
    return total([_from_zero(wide, anywhere, end) * side for end, side in ends])


def _from_zero(p: Poly, x: Atom, end: Poly) -> Poly:
    """The integrals up to a and up to -a take one form, so that an odd integrand cancels."""
    if end.lead > 0:
        return standing("interval", p, x, ZERO, end)
    return -_scaled_standing(rebuild.substitute(p, {x: -x.poly}), x, ZERO, -end)


def _reflected(p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    y = variable_between(-high, -low)
    return _scaled_standing(rebuild.substitute(p, {x: -y.poly}), y, -high, -low)


def _scaled_standing(p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    """With the constant factor taken out, if there is one term. Several might not converge apart."""
    (monomial, scale), *others = p.collect(lambda atom: x in atom.free).items()
    if others:
        return standing("interval", p, x, low, high)
    return standing("interval", single(monomial), x, low, high) * scale


def standing(kind: str, p: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    (name,) = indices.closing_names(p, [x])
    return make("integral", kind, (rebuild.renamed(p, x, name), name, low, high), (name,)).poly


def rebuilt(atom: Atom, rewriter: rebuild.Rewriter) -> Poly:
    if atom.data == "space":
        body, name = atom.args
        vector = make("matrix", indices.fresh_variable(name.data), (rewriter.poly(name.args[0]), None))
        return gaussian.over_space(rewriter.poly(gaussian.at_point(body, name, chains.unpacked(vector))), vector)
    inner, (x,) = rewriter.under(atom.args[1:2])
    body = inner.poly(atom.args[0])
    if atom.data == "series":
        return closed_sums.series(x, body)
    return integrate(body, x, *map(rewriter.poly, atom.args[2:]))


def differentiated(atom: Atom, place: derivatives.Place) -> Poly:
    """Leibniz's rule."""
    body, name, *ends = atom.args
    if place.root in body.free:
        if not is_unknown(body, name.data if atom.data == "space" else name):
            raise Stuck
        take_for_granted("the derivative may be taken under the integral")
    if atom.data == "space":
        vector = make("matrix", indices.fresh_variable(name.data), name.args)
        body = gaussian.at_point(body, name, chains.unpacked(vector))
        return gaussian.over_space(derivatives.differentiate(body, place), vector)
    x = indices.fresh_like(name)
    body = rebuild.renamed(body, name, x)
    inside = derivatives.differentiate(body, place)
    moving = [(end, side) for end, side in zip(ends, (-1, 1), strict=True) if place.root in end.free]
    if atom.data == "series":
        if moving:
            raise Stuck
        return closed_sums.series(x, inside)
    edges = [rebuild.substitute(body, {x: end}) * derivatives.differentiate(end, place) * s for end, s in moving]
    return total([integrate(inside, x, *ends), *edges])
