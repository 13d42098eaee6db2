"""The expectation of a polynomial in independent variates: by moments, in closed form, or by quadrature."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from math import prod

from flint import arb

from derive.evaluate.analysis.landmarks import Landmarks, find_landmarks
from derive.evaluate.analysis.laws import Failures, Gamma, Gaussian, Measure, Poisson, Table, random_value
from derive.evaluate.analysis.merging import by_radius, hessian, merged
from derive.evaluate.analysis.quadrature import integrate
from derive.evaluate.analysis.series import Series, horizon_of
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Exhausted, Inconclusive, Undefined
from derive.evaluate.arithmetic.functions import divide, exp, reciprocal, sqrt
from derive.evaluate.arithmetic.polynomials import (
    Monomial,
    Poly,
    Variate,
    assign,
    collect,
    exponent_of,
    is_exponential,
    terms_of,
)
from derive.evaluate.arithmetic.values import (
    HALF,
    Q0,
    Q1,
    Value,
    is_zero,
    new_tag,
    primal,
    rational_near,
    tag_of,
    times,
    total_of,
)

_MOST_DIMENSIONS = 2


def average(value: Value, tag: int) -> Value:
    """Each monomial is a product of independent groups of factors. Hard groups of the same variates go together."""
    if tag_of(value) != tag:
        return value
    total = matrices.zeros(matrices.dims_of(value))
    pooled: dict[frozenset[Variate], Value] = {}
    in_doubt = False
    for monomial, part in value.terms.items():
        meter.spend(4 + 2 * len(monomial))
        factor, hard = _average_monomial(monomial, tag)
        if len(hard) == 1 and not is_zero(factor):
            variates, piece = hard[0].variates, hard[0] * times(factor, part)
            pooled[variates] = pooled[variates] + piece if variates in pooled else piece
        else:  # even beside a factor of 0, since E[X / Y] does not exist where E[1 / Y] doesn't
            try:
                total = total + times(prod([_numerically(group) for group in hard], start=factor), part)
            except Diverges:
                if len(value.terms) == 1:
                    raise
                in_doubt = True
    for poly in pooled.values():
        total = total + (_numerically(poly) if tag_of(poly) == tag else poly)
    if in_doubt:
        raise Inconclusive("parts of an expectation diverge, and may cancel")
    return total


def _moments(monomial: Sequence[Variate]) -> Value:
    return prod([variate.measure.moment(order) for variate, order in Counter(monomial).items()], start=Q1)


def _average_monomial(monomial: Monomial, tag: int) -> tuple[Value, list[Poly]]:
    """What is known in closed form, and the independent factors that are not."""
    if all(type(atom) is Variate for atom in monomial):
        return _moments(monomial), []
    exponent = dict(terms_of(exponent_of(monomial), tag))
    factor, hard = exp(exponent.pop((), Q0)), []
    others = [atom for atom in monomial if not is_exponential(atom)]
    for group in _connected([_variates(key) for key in exponent] + [atom.variates for atom in others]):
        atoms = tuple(atom for atom in others if atom.variates <= group)
        powers = {key: part for key, part in exponent.items() if _variates(key) <= group}
        bare = all(type(atom) is Variate for atom in atoms)
        rest = collect(tag, {atoms: Q1})
        if bare and not powers:
            factor = factor * _moments(atoms)
        elif bare and is_quadratic(Poly(tag, powers)) and all(type(v.measure) is Gaussian for v in group):
            factor = factor * _gaussian_average(sorted(group), Poly(tag, powers), rest)
        else:
            hard.append(rest * exp(Poly(tag, powers)) if powers else rest)
    return factor, hard


def _variates(monomial: Monomial) -> frozenset[Variate]:
    return frozenset().union(*[atom.variates for atom in monomial])


def _connected(sets: list[frozenset[Variate]]) -> list[frozenset[Variate]]:
    groups: list[frozenset[Variate]] = []
    for members in sets:
        touched = [group for group in groups if group & members]
        groups = [group for group in groups if not group & members] + [members.union(*touched)]
    return groups


def is_quadratic(value: Value) -> bool:
    return type(value) is Poly and value.degree() in (1, 2)


def _gaussian_average(variates: list[Variate], exponent: Poly, rest: Value) -> Value:
    scale = Q1
    for variate in variates:
        exponent = exponent - divide(HALF * variate.poly * variate.poly, variate.measure.variance)
        scale = scale * 2 * arb.pi() * variate.measure.variance
    return divide(gaussian_integral(variates, exponent, rest), sqrt(scale))


def gaussian_integral(variates: list[Variate], exponent: Value, rest: Value) -> Value:
    """The integral of rest * exp(exponent) over all of space, by completing the square in a quadratic exponent."""
    tag, size = variates[0].tag, len(variates)
    parts = terms_of(exponent, tag)
    precision = -hessian(parts, variates)
    slope = matrices.assemble(size, 1, [parts.get((variate,), Q0) for variate in variates])
    try:
        matrices.require_definite(precision)
    except Undefined:
        if tag_of(rest) == tag and rest.degree() is None:
            raise Inconclusive("an integral has no Gaussian factor") from None
        raise Diverges("an integral diverges") from None
    covariance = matrices.inverse(precision)
    centre = times(covariance, slope)
    height = parts.get((), Q0) + HALF * matrices.entry(times(matrices.transpose(slope), centre), 0, 0)
    mass = exp(height) * sqrt((2 * arb.pi()) ** size * reciprocal(matrices.det(precision)))
    if tag_of(rest) != tag:
        return times(mass, rest)
    return times(mass, _average_at_normal(rest, variates, [centre, covariance]))


def _average_at_normal(poly: Poly, variates: list[Variate], parameters: list[Value]) -> Value:
    tag = new_tag()
    vector = random_value("Normal", parameters, lambda measure: Variate(tag, measure).poly)
    return average(assign(poly, poly.tag, dict(zip(variates, matrices.entries(vector), strict=True))), tag)


def _numerically(poly: Poly) -> Value:
    simpler = merged(poly) if len(poly.variates) > 1 else None
    if simpler is not None:
        return average(simpler, poly.tag)
    if len(poly.variates) > 1 and (pieces := by_radius(poly)):
        try:
            return total_of([times(average(function, poly.tag), factor) for factor, function in pieces])
        except Diverges:
            if len(pieces) > 1:
                raise Inconclusive("parts of an expectation diverge, and may cancel") from None
            raise Diverges("an expectation does not exist") from None
    variates = sorted(poly.variates, key=lambda variate: (type(variate.measure) is not Table, variate))
    if sum(type(variate.measure) is not Table for variate in variates) > _MOST_DIMENSIONS:
        raise Exhausted("an expectation has too many dimensions for quadrature")
    first = variates[0]
    return average_over(first.measure, lambda x: average(assign(poly, poly.tag, {first: x}), poly.tag), (poly, first))


def average_over(measure: Measure, function: Callable[[Value], Value], form: tuple[Poly, Variate] | None) -> Value:
    """The mean of a function of one variate. `form` is the function in symbols, if that is known."""
    if isinstance(measure, Table):
        rows = [times(w, function(x)) for x, w in zip(measure.values, measure.weights, strict=True) if not is_zero(w)]
        return reduce(lambda a, b: a + b, rows)

    def weighted(x: Value) -> Value:
        meter.spend(12)
        return times(measure.density(x), function(x))

    discrete = isinstance(measure, Poisson | Failures)
    marks = find_landmarks([form[0]], form[1], measure.low, measure.high, discrete) if form else Landmarks()
    mean = rational_near(primal(measure.moment(1)))
    width = rational_near(sqrt(2 * abs(rational_near(primal(measure.moment(2)), 200) - mean * mean)), 4)
    if isinstance(measure, Gaussian) or 4 * width < mean or discrete:
        marks.bumps.append((mean, width))
    elif isinstance(measure, Gamma):
        marks.decays.append(max(Q1, mean))
    if discrete:
        return Series(weighted, horizon_of(marks, 0, 1)).sum()
    return integrate(weighted, measure.low, measure.high, marks)
