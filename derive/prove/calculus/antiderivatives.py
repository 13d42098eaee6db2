"""Antiderivatives. A guess, whether ours or SymPy's, counts only once its derivative is the integrand."""

from __future__ import annotations

from math import perm

from derive.prove.calculus import derivatives, kernels
from derive.prove.identities import zero
from derive.prove.normal import functions, indices, powers, rebuild, signs, singularities
from derive.prove.normal.extensions import extensions
from derive.prove.normal.factors import cancelled
from derive.prove.normal.form import ONE, ZERO, Atom, Monomial, Poly, descendants, is_natural, single, total, without
from derive.prove.normal.powers import divide, power
from derive.prove.scope import Stuck, current


def by_rules(p: Poly, x: Atom) -> Poly:
    groups = p.collect(lambda atom: x in atom.free)
    return total([_of_monomial(monomial, x) * scale for monomial, scale in groups.items()])


def of_whole(p: Poly, x: Atom) -> Poly:
    for way in (by_rules, _by_inner_derivative):
        try:
            return way(p, x)
        except Stuck:
            continue
    if guess_antiderivative := extensions().guess_antiderivative:
        guess = guess_antiderivative(p, x)
        if _holds_for_all_parameters(guess, p, x) and zero.is_zero(derivatives.by(guess, x) - p):
            return guess
    raise Stuck


def _holds_for_all_parameters(guess: Poly, integrand: Poly, x: Atom) -> bool:
    """sin(kx)/k is no antiderivative of cos(kx) at k = 0. For a real k, a claim may follow there by continuity."""
    new = [divisor for divisor in singularities.new_divisors(guess, integrand) if x not in divisor.free]
    factors = [powers.inside(atom) for divisor in new for atom in powers.factored(divisor)[1]]
    return all(signs.nonzero(p) or (current().by_continuity and _is_hyperplane(p)) for p in factors)


def _is_hyperplane(p: Poly) -> bool:
    """Whether it is linear in a real variable, a small move of which then takes it off zero."""
    reals = [atom for atom in p.atoms() if atom.kind == "symbol" and not signs.is_integer(atom.poly)]
    return all(atom.kind == "symbol" for atom in p.atoms()) and any(
        len(line := p.coefficients(atom) or []) == 2 and signs.nonzero(line[1]) for atom in reals
    )


def _of_monomial(monomial: Monomial, x: Atom) -> Poly:
    for way in (_power_and_log, _natural_power, _power_and_wave, _of_linear_base):
        try:
            return way(monomial, x)
        except Stuck:
            continue
    return _by_inner_derivative(single(monomial), x)


def _power_and_log(monomial: Monomial, x: Atom) -> Poly:
    """x^s log^m x."""
    if len(monomial) == 1 and monomial[0][0] is x and type(monomial[0][1]) is int:
        raised, logs = ONE * monomial[0][1], 0
    else:
        kernel = kernels.kernel_of(monomial, x)
        if kernel.exponent or {*kernel.bases, *kernel.logs} - {x.poly}:
            raise Stuck
        raised, logs = kernel.bases.get(x.poly, ZERO), kernel.logs.get(x.poly, 0)
    log = powers.log(x.poly)
    if raised == -ONE:
        return divide(log ** (logs + 1), ONE * (logs + 1))
    if not signs.nonzero(raised + 1):
        raise Stuck
    series = [log ** (logs - k) * power(raised + 1, -k - 1) * (perm(logs, k) * (-1) ** k) for k in range(logs + 1)]
    return without(monomial, *log.atoms()) * x.poly * total(series)


def _slope(p: Poly, x: Atom) -> Poly:
    coefficients = kernels.polynomial_in(p, x)
    if len(coefficients) > 2:
        raise Stuck
    return coefficients[1] if len(coefficients) == 2 else ZERO


def _natural_power(monomial: Monomial, x: Atom) -> Poly:
    """(a x + b)^n for a symbolic n from 0 up, whatever the sign of the base."""
    match monomial:
        case [(atom, int(count))] if powers.is_power(atom) and count > 0:
            base, exponent = atom.args[0], atom.args[1] * count
            if signs.is_integer(exponent) and signs.nonnegative(exponent) and signs.nonzero(slope := _slope(base, x)):
                return divide(powers.general_power(base, exponent + 1), slope * (exponent + 1))
    raise Stuck


def _power_and_wave(monomial: Monomial, x: Atom) -> Poly:
    """x^n e^(ax), perhaps times sin bx or cos bx: by parts."""
    degree = dict(monomial).get(x, 0)
    waves = [(atom, e) for atom, e in monomial if atom is not x and atom.kind != "exp"]
    if degree and not is_natural(degree):
        raise Stuck
    growth, frequency = _slope(powers.exponent_of(monomial), x), ZERO
    if waves:
        if len(waves) > 1 or waves[0][1] != 1 or waves[0][0].data not in ("sin", "cos"):
            return _with_waves_added(monomial, x)
        frequency = _slope(waves[0][0].args[0], x)
    size = growth * growth + frequency * frequency
    if not signs.nonzero(size):
        raise Stuck
    # Without its power of x, the integrand f satisfies f'' = 2a f' - (a² + b²) f.
    parts, f = [], without(monomial, x)
    for k in range(int(degree) + 1):
        f = divide(f * growth * 2 - derivatives.by(f, x), size)
        parts.append(f * x.poly ** int(degree - k) * (perm(int(degree), k) * (-1) ** k))
    return total(parts)


def _with_waves_added(monomial: Monomial, x: Atom) -> Poly:
    """A product of two sines or cosines is a sum of two."""
    waves = [a for a, e in monomial if a.data in ("sin", "cos") and is_natural(e) for _ in range(int(e))]
    if len(waves) < 2:
        raise Stuck
    first, second = sorted(waves[:2], key=lambda atom: atom.data, reverse=True)
    a, b = first.args[0], second.args[0]
    wave = functions.cos if first.data == second.data else functions.sin
    pair = (wave(a - b) + wave(a + b) * (-1 if second.data == "sin" else 1)) * powers.HALF
    exponents = dict(monomial)
    for atom in (first, second):
        exponents[atom] -= 1
    return by_rules(single(tuple(factor for factor in exponents.items() if factor[1])) * pair, x)


def _of_linear_base(monomial: Monomial, x: Atom) -> Poly:
    """With u = a x + b, where that is the only sum under a power or a logarithm."""
    p = single(monomial)
    bases = {atom.args[0] for atom in descendants(p) if atom.kind in ("base", "log") and x in atom.free}
    if len(bases) != 1 or (base := bases.pop()) == x.poly or not signs.nonzero(slope := _slope(base, x)):
        raise Stuck
    u = indices.fresh_real(ZERO if signs.positive(base) else None)
    moved = rebuild.substitute(p, {x: x.poly + divide(u.poly - base, slope)})
    parts = [_power_and_log(m, u) * c for m, c in moved.collect(lambda atom: u in atom.free).items()]
    return divide(rebuild.substitute(total(parts), {u: base}), slope)


def _by_inner_derivative(p: Poly, x: Atom) -> Poly:
    """Guess that the integrand is u' f(u), for a power or an exponential f."""
    inner = [powers.inside(atom) for atom in descendants(p) if x in atom.free and atom.kind != "exp"]
    inner += [atom.args[0] for atom in descendants(p) if atom.kind == "log" and x in atom.free]
    exponent = powers.exponent_of(next(iter(p.terms), ()))
    for u in dict.fromkeys([powers.exp(exponent), *inner[:5]]):
        slope = derivatives.by(u, x)
        if not slope:
            continue
        guess = cancelled(divide(p * u, slope))
        if x not in guess.free:
            guess *= powers.log(u)
        elif x not in (ratio := cancelled(divide(derivatives.by(guess, x), p))).free and signs.nonzero(ratio):
            guess = divide(guess, ratio)
        else:
            continue
        if _holds_for_all_parameters(guess, p, x):
            return guess
    raise Stuck
