"""Fewer dimensions for quadrature: variates that matter only through a sum, a linear form or a sum of squares."""

from __future__ import annotations

from collections import Counter

from flint import fmpq

from derive.evaluate.analysis.laws import Gamma, Gaussian, Poisson, random_value
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.functions import divide, sqrt, whole_power
from derive.evaluate.arithmetic.polynomials import Monomial, Poly, Variate, assign, collect, terms_of
from derive.evaluate.arithmetic.values import HALF, Q0, Q1, Value, ball, primal, scalars, times, total_of

_MERGED = "merged"


def merged(poly: Poly) -> Poly | None:
    """A polynomial with the same expectation whose functions depend on fewer variates, if we see one."""
    return _with_sum_merged(poly) or _with_squares_merged(poly) or _with_ridge_merged(poly)


def by_radius(poly: Poly) -> list[tuple[Value, Poly]] | None:
    """Factors and functions of one variate, if the images see only a sum of Gamma variates or of Gaussian squares.

    That sum is independent of the direction, so a monomial beside the images only raises the shape of its law.
    """
    first, *others = variates = sorted(poly.variates)
    kind = type(first.measure)
    if kind not in (Gaussian, Gamma) or any(type(other.measure) is not kind for other in others):
        return None
    if kind is Gamma:
        radius, shape = total_of([v.poly for v in variates]), total_of([v.measure.shape for v in variates])
    else:
        radius = total_of([divide(v.poly * v.poly, 2 * v.measure.variance) for v in variates])
        shape = fmpq(len(variates), 2)
    if not all(_is_function_of(radius, part, first) for part in poly.arguments()):
        return None
    factors: dict[tuple[int, Monomial], Value] = {}
    for monomial, part in poly.terms.items():
        bare = [atom for atom in monomial if type(atom) is Variate]
        key = len(bare), tuple(atom for atom in monomial if type(atom) is not Variate)
        for variate, order in Counter(bare).items():
            part = times(variate.measure.moment(order), part)
        factors[key] = factors[key] + part if key in factors else part
    pieces = []
    for (degree, images), factor in factors.items():
        raised = Variate(poly.tag, Gamma(shape + (degree if kind is Gamma else HALF * degree)), _MERGED).poly
        value = raised if kind is Gamma else sqrt(2 * first.measure.variance * raised)
        function = collect(poly.tag, {images: Q1})
        pieces.append((factor, assign(function, poly.tag, {first: value, **dict.fromkeys(others, Q0)})))
    return pieces


def _is_function_of(radius: Poly, part: Poly, first: Variate) -> bool:
    """Whether the terms that have bare variates are a polynomial in the radius."""
    terms = {key: value for key, value in part.terms.items() if Variate in map(type, key)}
    if any(type(atom) is not Variate for key in terms for atom in key):
        return False
    step = radius.degree() or 1
    rest = collect(part.tag, terms) if terms else Q0
    for key, value in terms.items():
        if set(key) == {first} and len(key) % step == 0:
            rest = rest - times(whole_power(divide(radius, radius.terms[(first,) * step]), len(key) // step), value)
    return all(_alike(value, 0 * value) for value in terms_of(rest, part.tag).values())


def hessian(terms: dict[Monomial, Value], variates: list[Variate]) -> Value:
    """The second derivatives of the quadratic terms."""
    rows = [[terms.get((min(a, b), max(a, b)), Q0) * (2 if a is b else 1) for b in variates] for a in variates]
    return matrices.from_rows(rows)


def _with_sum_merged(poly: Poly) -> Poly | None:
    """If it depends on its variates only through their sum, and we know the law of that."""
    first, *others = variates = sorted(poly.variates)
    kind = type(first.measure)
    if kind not in (Gaussian, Gamma, Poisson) or any(type(other.measure) is not kind for other in others):
        return None
    for part in (poly, *poly.arguments()):
        if any(len(key) > 1 and Variate in map(type, key) for key in part.terms):
            return None
        slopes = [part.terms.get((variate,)) for variate in variates]
        if any(slope is not None for slope in slopes) and not all(_alike(slope, slopes[0]) for slope in slopes):
            return None
    parameter = sum([next(iter(vars(variate.measure).values())) for variate in variates], Q0)
    merged = Variate(poly.tag, kind(parameter), _MERGED)
    return assign(poly, poly.tag, {first: merged.poly, **dict.fromkeys(others, Q0)})


def _alike(a: Value, b: Value) -> bool:
    return a is not None and b is not None and all(ball(gap).contains(0) for gap in scalars(a - b))


def _with_ridge_merged(poly: Poly) -> Poly | None:
    """Turn Gaussian variates so that one of them is a linear form that stands inside a function."""
    for part in poly.arguments():
        slopes = {
            key[0]: slope
            for key, slope in part.terms.items()
            if len(key) == 1 and type(key[0]) is Variate and type(key[0].measure) is Gaussian and key[0].key != _MERGED
        }
        exact = all(type(x) is fmpq for variate, a in slopes.items() for x in (a, variate.measure.variance))
        if len(slopes) > 1 and exact:
            return assign(poly, poly.tag, _turned(slopes, poly.tag))
    return None


def _turned(slopes: dict[Variate, Value], tag: int) -> dict[Variate, Value]:
    """Each variate as its regression on the form, plus a residual that is independent of the form."""
    spread = matrices.diagonal([variate.measure.variance for variate in slopes])
    form = matrices.assemble(len(slopes), 1, list(slopes.values()))
    covariance = spread * form
    variance = (form.transpose() * covariance)[0, 0]
    mean = Variate(tag, Gaussian(variance), _MERGED).poly * (covariance / variance)
    residual = spread - covariance * covariance.transpose() / variance
    vector = random_value("Normal", [mean, residual], lambda measure: Variate(tag, measure).poly)
    return dict(zip(slopes, matrices.entries(vector), strict=True))


def _with_squares_merged(poly: Poly) -> Poly | None:
    """If it depends on its variates only through one quadratic form, which has a chi-squared law but for a factor."""
    variates, forms = sorted(poly.variates), []
    if any(type(variate.measure) is not Gaussian for variate in variates):
        return None
    for part in (poly, *poly.arguments()):
        keys = [key for key, value in part.terms.items() if Variate in map(type, key) and not _alike(value, 0 * value)]
        if any(list(map(type, key)) != [Variate, Variate] for key in keys) or (keys and matrices.dims_of(part)):
            return None
        forms += [hessian(part.terms, variates)] if keys else []
    if not forms or not ball(primal(matrices.trace(forms[0]))).abs_lower() > 0:
        return None
    form = divide(forms[0], matrices.trace(forms[0]))
    weighted = times(form, matrices.diagonal([variate.measure.variance for variate in variates]))
    scale = divide(matrices.trace(weighted * weighted), matrices.trace(weighted))
    proportional = all(_alike(other, times(matrices.trace(other), form)) for other in forms[1:])
    if not proportional or not _alike(weighted * weighted, times(scale, weighted)):
        return None
    # One variate alone can give the form any value: it becomes the root of a Gamma variate.
    place = max(range(len(variates)), key=lambda k: ball(primal(matrices.entry(form, k, k))).mid())
    half_square = Variate(poly.tag, Gamma(HALF * divide(matrices.trace(weighted), scale)), _MERGED).poly
    root = sqrt(divide(2 * scale * half_square, matrices.entry(form, place, place)))
    return assign(poly, poly.tag, {**dict.fromkeys(variates, Q0), variates[place]: root})
