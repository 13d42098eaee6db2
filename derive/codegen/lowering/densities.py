"""The logarithm of a named law's density, and where the density is not 0."""

from __future__ import annotations

from derive import terms as t

_SLACK = t.number("1e-9")  # shares that were rounded still add up to 1


def log_density(law: t.Law, point: t.Term) -> t.Term:
    """On the support."""
    return _logarithm(t.density_formula(law, point))


def _logarithm(term: t.Term) -> t.Term:
    """The factors of a density are positive, whatever is declared of its parameters."""
    match term:
        case t.Mul(factors):
            return t.add(*map(_logarithm, factors))
        case t.Div(numerator, denominator):
            return t.sub(_logarithm(numerator), _logarithm(denominator))
        case t.Pow(base, exponent) if not isinstance(exponent, t.Num):
            return t.apply("xlogy", exponent, base)
        case t.Apply("exp", (exponent,)):
            return exponent
        case t.Apply("sqrt", (square,)):
            return t.mul(t.HALF, t.apply("log", square))
        case t.Product(variable, body, low, high):
            return t.Sum(variable, _logarithm(body), low, high)
    return t.apply("log", term)


def support(law: t.Law, point: t.Term) -> tuple[t.Relation, ...]:
    domain = t.support_of(law)
    if not point.shape or domain == t.REALS:
        return _within(domain, point)
    place = t.fresh(t.index("k"), point.free | law.free)
    strays = t.Cases((_within(domain, t.Entry(point, (place,))), ()), (t.ZERO, t.ONE))
    conditions = [t.Relation("=", t.Sum(place, strays, t.ONE, t.length(point)), t.ZERO)]
    if total := t.DISTRIBUTIONS[law.name].total:
        gap = t.sub(t.Sum(place, t.Entry(point, (place,)), t.ONE, t.length(point)), total(*law.parameters))
        conditions.append(t.Relation("<=", t.apply("abs", gap), _SLACK))
    return tuple(conditions)


def _within(domain: t.Domain, point: t.Term) -> tuple[t.Relation, ...]:
    conditions = [t.Relation("<" if domain.low_open else "<=", domain.low, point)] if domain.low else []
    if domain.high:
        conditions.append(t.Relation("<" if domain.high_open else "<=", point, domain.high))
    if domain.integer:
        conditions.append(t.Relation("=", t.apply("floor", point), point))
    return tuple(conditions)
