"""The integrands that are known by their shape: Gaussian, Gamma and Beta kernels."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import comb
from typing import NamedTuple

from derive.prove.calculus import derivatives
from derive.prove.normal import facts, functions, indices, powers, rebuild, signs
from derive.prove.normal.extensions import extensions
from derive.prove.normal.form import ONE, ZERO, Atom, Poly, Rational, infinite_side, is_natural, pi, total, without
from derive.prove.normal.powers import HALF, divide, general_power, power
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire


class Kernel(NamedTuple):
    """exp(exponent) times each base to its power, times the logarithm of each base to a natural power."""

    exponent: Poly
    bases: dict[Poly, Poly]
    logs: dict[Poly, int]


def kernel_of(factors: Iterable[tuple[Atom, Rational]], x: Atom) -> Kernel:
    """Every factor depends on x."""
    exponent = ZERO
    bases: dict[Poly, Poly] = {}
    logs = {}
    for atom, own in factors:
        base, raised = powers.inside(atom), ONE * own
        if atom.kind == "exp":
            (monomial,) = atom.args[0].terms
            varying = [factor for factor in monomial if x in factor[0].free]
            if len(varying) > 1 or varying[0][0].kind != "log" or varying[0][1] != 1:
                exponent += atom.args[0] * own
                continue
            base, raised = varying[0][0].args[0], without(monomial, varying[0][0]) * own
        elif atom.kind == "power" and x not in atom.args[1].free:
            base, raised = atom.args[0], atom.args[1] * own
        elif atom.kind == "log" and is_natural(own):
            logs[atom.args[0]] = int(own)
            continue
        elif atom.kind not in ("bound", "base"):
            raise Stuck
        if not signs.positive(base) and not (atom is x and is_natural(own)):
            raise Stuck
        bases[base] = bases.get(base, ZERO) + raised
    return Kernel(exponent, bases, logs)


def polynomial_in(p: Poly, x: Atom) -> list[Poly]:
    coefficients = p.coefficients(x)
    if coefficients is None or any(x in c.free for c in coefficients):
        raise Stuck
    return coefficients


def completed_square(exponent: Poly, x: Atom) -> tuple[Poly, Poly, Poly]:
    """a, m and c with exponent = -a (x - m)² + c, and a positive."""
    match polynomial_in(exponent, x):
        case [c, b, a] if signs.negative(a):
            centre = divide(b, a) * -HALF
            return -a, centre, c + b * centre * HALF
    raise Stuck


def gaussian(exponent: Poly, factor: Poly, x: Atom, low: Poly, high: Poly) -> Poly:
    """The integral of a polynomial times the exponential of a quadratic, between any limits."""
    rate, centre, height = completed_square(exponent, x)
    coefficients = polynomial_in(factor, x)
    fire(Rule.GAUSSIAN)
    root, variance = powers.sqrt(rate), power(rate, -1) * HALF
    # Each finite end, measured from the centre, with the kernel's value there and its sign in the bracket.
    ends = [(end - centre, side) for end, side in ((high, 1), (low, -1)) if not infinite_side(end)]
    edges = [(gap, powers.exp(-rate * gap * gap) * side) for gap, side in ends]
    area = total([functions.apply("erf", (root * gap,)) * side for gap, side in ends])
    moments = [(area + infinite_side(high) - infinite_side(low)) * divide(powers.sqrt(pi()), root) * HALF]
    for k in range(1, len(coefficients)):
        lower = moments[k - 2] * (k - 1) if k > 1 else ZERO
        moments.append(variance * (lower - total([gap ** (k - 1) * value for gap, value in edges])))
    parts = [c * centre ** (n - k) * moments[k] * comb(n, k) for n, c in enumerate(coefficients) for k in range(n + 1)]
    return total(parts) * powers.exp(height)


def gaussian_wave(exponent: Poly, wave: Atom, factor: Poly, x: Atom) -> Poly:
    """The same over the whole line, times a sine or cosine. Each power of x is a derivative by the frequency."""
    rate, centre, height = completed_square(exponent, x)
    match polynomial_in(wave.args[0], x):
        case [phase, frequency]:
            w = indices.fresh_real()
        case _:
            raise Stuck
    fire(Rule.GAUSSIAN)
    size = powers.sqrt(divide(pi(), rate)) * powers.exp(height - divide(w.poly**2, rate * 4))
    parts = []
    for order, coefficient in enumerate(polynomial_in(factor, x)):
        value = size * functions.apply(wave.data, (w.poly * centre + phase - pi() * HALF * order,))
        for _ in range(order):
            value = derivatives.by(value, w)
        parts.append(coefficient * rebuild.substitute(value, {w: frequency}))
    return total(parts)


def gaussian_erf(exponent: Poly, argument: Poly, factor: Poly, x: Atom) -> Poly:
    """The same times erf(a x + b). Each power of x is a derivative by a tilt of the exponent."""
    tilt = indices.fresh_real()
    rate, centre, height = completed_square(exponent + tilt.poly * x.poly, x)
    line = polynomial_in(argument, x)
    if len(line) != 2:
        raise Stuck
    fire(Rule.GAUSSIAN)
    mean = functions.apply("erf", (divide(line[1] * centre + line[0], powers.sqrt(divide(line[1] ** 2, rate) + 1)),))
    value, parts = powers.sqrt(divide(pi(), rate)) * powers.exp(height) * mean, []
    for coefficient in polynomial_in(factor, x):
        parts.append(coefficient * rebuild.substitute(value, {tilt: ZERO}))
        value = derivatives.by(value, tilt)
    return total(parts)


def _binomial(p: Poly, x: Atom) -> tuple[Poly, Poly, Poly]:
    """c, d and k with p = c + d x^k, where k is not zero."""
    groups = p.collect(lambda atom: x in atom.free)
    fixed = groups.pop((), ZERO)
    if len(groups) != 1:
        raise Stuck
    ((monomial, slope),) = groups.items()
    inner = kernel_of(monomial, x)
    if inner.exponent or inner.logs or list(inner.bases) != [x.poly] or not signs.nonzero(inner.bases[x.poly]):
        raise Stuck
    return fixed, slope, inner.bases[x.poly]


def _require_positive(*values: Poly) -> None:
    for value in values:
        if not signs.positive(value):
            if not any(atom.kind in ("sum", "chain") for atom in value.atoms()) or not extensions().is_positive(value):
                raise Stuck
            facts.suppose(value, signs.POSITIVE)


def _with_logs(kernel: Kernel, x: Atom, formula: Callable[[dict[Poly, Poly]], Poly]) -> Poly:
    """A logarithm in the integrand is a derivative by the exponent of its base."""
    bases = {x.poly: ZERO, **dict.fromkeys(kernel.logs, ZERO), **kernel.bases}
    value = formula(bases)
    if not kernel.logs:
        return value
    # The formula has just shown that it converges at these exponents, and so it does at slightly larger ones.
    shifts = {base: indices.fresh_small() for base in kernel.logs}
    value = formula({base: raised + shifts[base].poly if base in shifts else raised for base, raised in bases.items()})
    for base, count in kernel.logs.items():
        for _ in range(count):
            value = derivatives.by(value, shifts[base])
    return rebuild.substitute(value, dict.fromkeys(shifts.values(), ZERO))


def from_zero_up(kernel: Kernel, x: Atom) -> Poly:
    """The integral over the positive numbers."""

    def formula(bases: dict[Poly, Poly]) -> Poly:
        others = [(base, raised) for base, raised in bases.items() if base != x.poly]
        if len(others) + bool(kernel.exponent) != 1:
            raise Stuck
        fixed, slope, degree = _binomial(others[0][0] if others else -kernel.exponent, x)
        shape = divide(bases[x.poly] + 1, degree)
        _require_positive(slope, shape)
        front = divide(general_power(slope, -shape), powers.absolute(degree))
        if not others:
            fire(Rule.GAMMA_INTEGRAL)
            return front * functions.gamma(shape) * powers.exp(-fixed)
        rest = -others[0][1] - shape
        _require_positive(fixed, rest)
        fire(Rule.BETA_INTEGRAL)
        return front * general_power(fixed, -rest) * functions.beta(shape, rest)

    return _with_logs(kernel, x, formula)


def from_zero_to_one(kernel: Kernel, x: Atom) -> Poly:
    def formula(bases: dict[Poly, Poly]) -> Poly:
        others = {base: raised for base, raised in bases.items() if base != x.poly} or {ONE - x.poly: ZERO}
        if others.keys() == {ONE - x.poly, ONE + x.poly} and len(set(others.values())) == 1:
            others = {ONE - x.poly**2: others[ONE + x.poly]}
        if kernel.exponent or len(others) != 1:
            raise Stuck
        ((base, raised),) = others.items()
        fixed, slope, degree = _binomial(base, x)
        shape = divide(bases[x.poly] + 1, degree)
        if fixed != ONE or slope != -ONE:
            raise Stuck
        _require_positive(degree, shape, raised + 1)
        fire(Rule.BETA_INTEGRAL)
        return divide(functions.beta(shape, raised + 1), degree)

    return _with_logs(kernel, x, formula)
