"""Sums and series in closed form: powers, geometric terms, the binomial theorem and the standard series."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from math import comb
from typing import NamedTuple

from derive.prove.calculus import integrals, laws, limits, rational_series
from derive.prove.normal import facts, functions, indices, powers, rebuild, signs, singularities, sums
from derive.prove.normal.factors import cancelled, numerator
from derive.prove.normal.form import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    infinite_side,
    infinity,
    is_natural,
    pi,
    product_of,
    quotient,
    single,
    total,
    without,
)
from derive.prove.normal.functions import gamma
from derive.prove.normal.powers import divide, general_power, power
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, current, fire

_ZETA = {2: Fraction(1, 6), 4: Fraction(1, 90), 6: Fraction(1, 945)}  # over the same power of π
_MOST_ENDS = 8


class Summand(NamedTuple):
    """k^degree · geometric · Π Γ(slope k + offset)^exponent."""

    degree: int
    geometric: Poly
    ratio: Poly
    gammas: list[tuple[int, int, Poly]]  # exponent, slope, offset

    def at(self, k: Atom) -> Poly:
        factors = [power(gamma(k.poly * slope + offset), exponent) for exponent, slope, offset in self.gammas]
        return product_of([power(k.poly, self.degree), self.geometric, *factors])


def _summand(k: Atom, monomial: Monomial) -> Summand | None:
    degree, geometric, gammas = 0, [], []
    for atom, exponent in monomial:
        if atom is k and type(exponent) is int:
            degree = exponent
        elif atom.kind in ("exp", "power") and _is_linear(atom, k):
            geometric.append((atom, exponent))
        elif atom.data == "gamma" and atom.kind == "apply" and exponent in (1, -1, -2):
            slope = atom.args[0].terms.get(((k, 1),), 0)
            offset = atom.args[0] - k.poly * slope
            if k in offset.free or type(slope) is not int:
                return None
            gammas += [(1 if exponent > 0 else -1, slope, offset)] * abs(int(exponent))
        else:
            return None
    if degree < 0 and (-1, 1, ZERO) in gammas:  # k Γ(k) = Γ(k + 1)
        gammas[gammas.index((-1, 1, ZERO))], degree = (-1, 1, ONE), degree + 1
    part = single(tuple(geometric))
    return Summand(degree, part, rebuild.substitute(part, {k: ONE}), sorted(gammas, key=lambda g: (*g[:2], g[2].key)))


def _is_linear(atom: Atom, k: Atom) -> bool:
    (monomial,) = atom.args[-1].terms
    fixed_base = atom.kind == "exp" or k not in atom.args[0].free
    return fixed_base and (k, 1) in monomial and k not in without(monomial, k).free


def _at(p: Poly, k: Atom, value: Poly) -> Poly:
    return rebuild.substitute(p, {k: value})


def finite(k: Atom, monomial: Monomial) -> Poly | None:
    """The sum over the range of k, of a monomial whose factors all depend on k."""
    low, high = k.args
    if any(atom.kind in ("symbol", "chain", "call") for atom, _ in monomial) or not signs.nonnegative(high - low + 1):
        return None
    try:
        if (split := _partial_fractions(k, monomial)) is not None:
            return sums.sum_over([k], split)
        (atom, exponent), *others = monomial
        if not others and atom.kind == "log" and exponent == 1:
            return _of_logarithm(k, atom.args[0])
        if (split := _split_at_corner(k, monomial)) is not None:
            return split
        if any(map(powers.is_unsplit_power, single(monomial).atoms())):
            return _by_zero_of_base(k, single(monomial), lambda body: sums.sum_over([k], body))
        term = _summand(k, monomial)
        if term is None or term.degree < 0:
            return None
        value = _with_factorials(k, term) if term.gammas else _power_sum(k, term)
        return _without_new_pole(value, k, single(monomial))
    except Stuck:
        return None


def _without_new_pole(value: Poly, k: Atom, body: Poly) -> Poly:
    """Σ x^k / (k + 1)! is (e^x - 1) / x only where x is not 0."""
    variables = frozenset().union(*[base.free for base in singularities.vanishing_bases(body, k)])
    if variables and any(not p.free.isdisjoint(variables) for p in singularities.new_divisors(value, body)):
        raise Stuck
    return value


def _by_zero_of_base(k: Atom, body: Poly, summed: Callable[[Poly], Poly]) -> Poly:
    """The closed form where a base is not zero, if it is also the sum where that base is zero."""
    for base in singularities.vanishing_bases(body, k):
        if k in base.free or (root := _root_of(base)) is None:
            continue
        with current().branch():
            facts.suppose(base, signs.NONZERO)
            value = cancelled(summed(rebuild.refreshed(body)))
        if any(atom.kind in ("sum", "integral") for atom in value.atoms()):
            raise Stuck
        doubtful = [rebuild.substitute(p, root) for p in singularities.new_divisors(value, body)]
        gap = rebuild.substitute(value, root) - summed(rebuild.substitute(body, root))
        if numerator(gap) or not all(map(signs.nonzero, doubtful)):
            raise Stuck
        return value
    raise Stuck


def _root_of(base: Poly) -> dict[Atom, Poly] | None:
    """The value of a real variable at which the base is zero."""
    for atom in base.atoms():
        if atom.kind in ("symbol", "bound") and not signs.is_integer(atom.poly):
            match base.coefficients(atom):
                case [rest, slope] if slope.number and atom.free.isdisjoint(rest.free):
                    return {atom: -divide(rest, slope)}
    return None


def _of_logarithm(k: Atom, argument: Poly) -> Poly:
    """Σ log(a k + b), by the Gamma function."""
    low, high = k.args
    slope = argument.terms.get(((k, 1),), 0)
    shift = argument * quotient(1, slope or 1) - k.poly
    if slope <= 0 or k in shift.free or not signs.positive(low + shift):
        raise Stuck
    fire(Rule.GAMMA)
    ends = powers.log(gamma(high + shift + 1)) - powers.log(gamma(low + shift))
    return ends + powers.log(ONE * slope) * (high - low + 1)


def _split_at_corner(k: Atom, monomial: Monomial) -> Poly | None:
    """On each side of the zero of its argument, an absolute value is plain."""
    low, high = k.args
    for atom, _ in monomial:
        root = sums.solved_for(k, atom.args[0]) if atom.kind in ("abs", "step") else None
        if root is not None and root not in k.args and sums.in_range(root, k):
            fire(Rule.RANGE)
            parts = [(low, root - 1), (root, root), (root + 1, high)]
            return total([sums.sum_between(k, single(monomial), *ends) for ends in parts])
    return None


def _partial_fractions(k: Atom, monomial: Monomial) -> Poly | None:
    """1/(AB) = (1/A - 1/B)/(B - A), where A and B differ by a number."""
    poles = []
    for atom, exponent in monomial:
        if is_natural(-exponent) and (slope := powers.inside(atom).terms.get(((k, 1),))):
            poles.append((atom, slope))
    if len(poles) < 2:
        return None
    (a, _), (b, _) = poles[:2]
    first, second = (powers.inside(atom) * (1 / Fraction(slope)) for atom, slope in poles[:2])
    if not (gap := (second - first).number):
        return None
    lowered = [single(tuple(f for f in ((x, e + (x is atom)) for x, e in monomial) if f[1])) for atom in (a, b)]
    fire(Rule.DENOMINATORS)
    return (lowered[1] * (1 / Fraction(poles[1][1])) - lowered[0] * (1 / Fraction(poles[0][1]))) * (1 / Fraction(gap))


def _power_sum(k: Atom, term: Summand) -> Poly:
    """Find a polynomial q for which r^k q(k) has the summand as its difference."""
    low, high = k.args
    plain = term.ratio == ONE
    if not plain and not signs.nonzero(term.ratio - 1):
        raise Stuck
    top = term.degree + plain
    q = [ZERO] * (top + 1)
    for j in range(term.degree, -1, -1):
        above = total([q[n] * comb(n, j) for n in range(j + 1 + plain, top + 1)]) * term.ratio
        rest = (ONE if j == term.degree else ZERO) - above
        q[j + plain] = rest * Fraction(1, j + 1) if plain else divide(rest, term.ratio - 1)
    fire(Rule.POWER_SUM)
    ends = [_at(term.geometric, k, end) * total([c * end**n for n, c in enumerate(q)]) for end in (high + 1, low)]
    return ends[0] - ends[1]


def _stretch(k: Atom, body: Poly, first: Poly, last: Poly) -> Poly:
    """The terms from `first` to `last`, whose number must be small."""
    length = (last - first + 1).number
    if length is None or not 0 <= length <= _MOST_ENDS:
        raise Stuck
    return total([_at(body, k, first + step) for step in range(int(length))])


def _with_factorials(k: Atom, term: Summand) -> Poly:
    """With j = k - start, so that 1/j! is a factor, each falling power of j has a known sum."""
    low, high = k.args
    for factorial in term.gammas:
        if factorial[:2] == (-1, 1) and signs.is_integer(factorial[2]) and (low + factorial[2]).number is not None:
            break
    else:
        raise Stuck
    start = ONE - factorial[2]
    others = list(term.gammas)
    others.remove(factorial)
    others = [(exponent, slope, offset + start * slope) for exponent, slope, offset in others]
    missing = _stretch(k, term.at(k), start, low - 1)
    if high is not None:
        tops = [offset - 1 for exponent, slope, offset in others if (exponent, slope) == (-1, -1)]
        top = next((n for n in tops if (n + start - high).number is not None and signs.nonnegative(n)), None)
        if top is None:
            raise Stuck
        others.remove((-1, -1, top + 1))
        missing += _stretch(k, term.at(k), high + 1, top + start)
    parts = []
    for m in range(term.degree + 1):
        weights = [
            start ** (term.degree - n) * (comb(term.degree, n) * laws.stirling(n, m)) for n in range(term.degree + 1)
        ]
        if weight := total(weights):
            value = _endless(others, term.ratio, m) if high is None else _terminating(others, term.ratio, m, top)
            parts.append(weight * value)
    return total(parts) * _at(term.geometric, k, start) - missing


def _terminating(gammas: list[tuple[int, int, Poly]], r: Poly, m: int, n: Poly | None) -> Poly:
    """Σ j(j-1)…(j-m+1) r^j / (j! (n-j)!), times the other Gamma factors."""
    assert n is not None
    front = divide(functions.rising(n - m + 1, m), gamma(n + 1))
    fire(Rule.BINOMIAL)
    match gammas:
        case []:
            if not signs.nonzero(r + 1) and m and not signs.nonnegative(n - m):
                raise Stuck
            return front * r**m * general_power(r + 1, n - m)
        case [(1, -1, upper), (1, 1, a)] if r == ONE and signs.positive(a) and signs.positive(b := upper - n):
            return divide(front * gamma(a + m) * gamma(b) * gamma(a + b + n), gamma(a + b + m))
        case [(-1, -1, a), (-1, 1, c)] if r == ONE and not m and signs.positive(a + c - 1):  # Vandermonde
            return divide(front * gamma(a + c + n - 1), gamma(a) * gamma(c + n) * gamma(a + c - 1))
    raise Stuck


def _require_small(r: Poly) -> None:
    if not (signs.positive(ONE - r) and signs.positive(ONE + r)) and not signs.positive(ONE - powers.absolute(r)):
        raise Stuck


def _endless(gammas: list[tuple[int, int, Poly]], r: Poly, m: int) -> Poly:
    """Σ j(j-1)…(j-m+1) r^j / j!, times the other Gamma factors."""
    fire(Rule.SERIES)
    match gammas:
        case []:
            return r**m * powers.exp(r)
        case [(1, 1, a)] if signs.positive(a):
            _require_small(r)
            return r**m * gamma(a + m) * general_power(ONE - r, -a - m)
    raise Stuck


def series(k: Atom, p: Poly) -> Poly:
    """The sum from the lower limit of k on. It is split only into parts that converge."""
    groups = p.collect(lambda atom: k in atom.free)
    with suppress(Stuck):
        return _without_new_pole(total([_series_of(k, monomial) * scale for monomial, scale in groups.items()]), k, p)
    with suppress(Stuck):
        return _by_zero_of_base(k, p, lambda body: series(k, body))
    with suppress(Stuck):
        return _by_partial_sums(k, p)
    with suppress(Stuck):
        return _past_corner(k, p)
    return rational_series.series(k, p)


def _by_partial_sums(k: Atom, p: Poly) -> Poly:
    last = indices.fresh_index(k.args[0] + 1000, None)
    value = limits.limit(sums.sum_between(k, p, k.args[0], last.poly), last, infinity(), [-1])
    if infinite_side(value):
        raise Stuck
    return value


def _past_corner(k: Atom, p: Poly) -> Poly:
    """With an indicator, as in P(X > n): the series of what the terms become, and a finite sum for the difference."""
    indicators = [atom for atom in p.atoms() if atom.kind in ("step", "delta") and k in atom.free]
    for last in (sums.solved_for(k, atom.args[0]) for atom in indicators):
        if last is None or not signs.nonnegative(last + 1 - k.args[0]):
            continue
        beyond = indices.fresh_index(last + 1, None).poly
        values = {atom: _at(atom.poly, k, beyond) for atom in indicators}
        if any(value.number is None for value in values.values()):
            continue
        eventual = rebuild.substitute(p, values)
        if all(_has_no_pole(k, monomial) for monomial in eventual.collect(lambda atom: k in atom.free)):
            fire(Rule.RANGE)
            return series(k, eventual) + sums.sum_between(k, p - eventual, k.args[0], last)
    raise Stuck


def _has_no_pole(k: Atom, monomial: Monomial) -> bool:
    if (term := _summand(k, monomial)) is None or term.degree < 0:
        return False
    return all(exponent < 0 or signs.positive(k.poly * slope + offset) for exponent, slope, offset in term.gammas)


def _series_of(k: Atom, monomial: Monomial) -> Poly:
    low, body = k.args[0], single(monomial)
    for atom, exponent in monomial:
        if atom.kind == "delta" and (value := sums.solved_for(k, atom.args[0])) is not None and sums.in_range(value, k):
            return _at(body, k, value)
        alone = sum(other.kind == "base" or (other is k and e < 0) for other, e in monomial) == 1
        if alone and atom.kind == "base" and exponent < 0 and type(shift := (atom.args[0] - k.poly).number) is int:
            j = indices.fresh_index(low + shift, None)
            return series(j, _at(body, k, j.poly - shift))
        if alone and exponent == -1 and powers.inside(atom) == k.poly * 2 + 1 and signs.nonnegative(low):
            others = _summand(k, tuple(factor for factor in monomial if factor[0] is not atom))
            if others is not None and not others.degree and not others.gammas:
                return _over_odd_numbers(others.ratio) - _stretch(k, body, ZERO, low - 1)
    term = _summand(k, monomial)
    if term is None:
        integrals.grant_convergence(body, k)
        return integrals.standing("series", body, k, low, infinity())
    if term.degree < 0:
        return _over_power(term) - _stretch(k, body, ONE, low - 1)
    if [g[:2] for g in term.gammas] == [(-1, 2)] and not term.degree:
        return _every_other(term) - _stretch(k, body, ZERO, low - 1)
    if term.gammas:
        return _with_factorials(k, term)
    j = indices.fresh_index(ZERO, None)
    coefficients = ((j.poly + low) ** term.degree).coefficients(j) or []
    weights = [(c * laws.stirling(n, m), m) for n, c in enumerate(coefficients) for m in range(n + 1)]
    return total([w * _endless([(1, 1, ONE)], term.ratio, m) for w, m in weights]) * _at(term.geometric, k, low)


def _over_power(term: Summand) -> Poly:
    """From 1 on."""
    fire(Rule.SERIES)
    if not term.gammas and term.degree == -1:
        if term.ratio != -ONE:
            _require_small(term.ratio)
        return -powers.log(ONE - term.ratio)
    if not term.gammas and -term.degree in _ZETA and term.ratio in (ONE, -ONE):
        whole = pi() ** -term.degree * _ZETA[-term.degree]
        return whole if term.ratio == ONE else whole * (Fraction(2) ** (1 + term.degree) - 1)
    raise Stuck


def _as_square(r: Poly) -> tuple[Poly, bool]:
    """x with r = ±x², and whether the sign is +."""
    scale, factors = powers.factored(r)
    if not all(is_natural(e) and e % 2 == 0 for e in factors.values()):
        raise Stuck
    roots = [powers.inside(atom) ** int(exponent // 2) for atom, exponent in factors.items()]
    return powers.sqrt(ONE * scale) * product_of(roots), scale > 0


def _over_odd_numbers(r: Poly) -> Poly:
    """Σ r^k / (2k + 1), from 0 on."""
    _require_small(r)
    x, is_positive = _as_square(r)
    if not signs.nonzero(x):
        raise Stuck
    fire(Rule.SERIES)
    return divide(powers.log(divide(ONE + x, ONE - x)) * HALF if is_positive else functions.apply("arctan", (x,)), x)


def _every_other(term: Summand) -> Poly:
    """Σ r^k / (2k)! and Σ r^k / (2k + 1)!, from 0 on."""
    offset, r = term.gammas[0][2].number, term.ratio
    root, is_positive = _as_square(r)
    if offset not in (1, 2) or (offset == 2 and not signs.nonzero(root)):
        raise Stuck
    fire(Rule.SERIES)
    name = ("cos" if offset == 1 else "sin") + ("h" if is_positive else "")
    return functions.apply(name, (root,)) * power(root, 1 - offset)
