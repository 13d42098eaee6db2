"""Changes of variable in an integral, and the completed square that leads to one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive import terms as t
from derive.rewrite.algebra import raised, signs_spread
from derive.rewrite.arranging import Monomial, is_negative, neat, replaced, visible_parts
from derive.rewrite.asking import NoValue, provable
from derive.rewrite.factors import Gathered, at, coefficients, line, natural
from derive.rewrite.rule import Applied, Context, Made, rule
from derive.rewrite.rules.integrals import HALF_LINE, WHOLE_LINE, bell, is_for_parts, scalar_integral, with_body

_SUBSTITUTE = "substitute $<new> = <value>$"


def as_square(exponent: t.Term, x: t.Var) -> tuple[t.Term, t.Term] | None:
    """The centre m and the rate a, if the exponent is written as -a (x - m)²."""
    parts = Monomial.of(exponent)
    varying = [base for base in parts.powers if x in base.free]
    if len(varying) != 1 or parts.powers.pop(varying[0]) != 2 or not (found := line(varying[0], x)):
        return None
    return neat(t.Div(t.neg(found[1]), found[0])), neat(t.mul(t.neg(parts.term()), t.power(found[0], 2)))


def is_square(exponent: t.Term, x: t.Var) -> bool:
    return bool(as_square_in_vector(exponent, x) if x.dims else as_square(exponent, x))


def completed(exponent: t.Term, x: t.Var, context: Context) -> tuple[t.Term, t.Term] | None:
    """A quadratic as a multiple of one square, and what is left over."""
    if x.dims:
        return _completed_in_vector(exponent, x, context)
    weights = coefficients(exponent, x)
    if not weights or not {2} <= set(weights) <= {0, 1, 2}:
        return None
    c, b, a = (weights.get(Fraction(degree), t.ZERO) for degree in range(3))
    centre = context.simplified(t.Div(b, t.mul(t.number(-2), a)))
    rest = context.simplified(t.sub(c, t.Div(t.power(b, 2), t.mul(t.number(4), a))))
    precision = context.simplified(t.mul(t.number(-2), a))
    return neat(t.mul(t.neg(t.HALF), precision, t.power(t.sub(x, centre), 2))), rest


def as_square_in_vector(exponent: t.Term, x: t.Var) -> tuple[t.Term, t.Term] | None:
    """The centre m and the precision P, if the exponent is written as -(x - m)ᵀ P (x - m) / 2."""
    parts = Monomial.of(exponent)
    varying = [base for base in parts.powers if x in base.free]
    match varying:
        case [t.Mul((t.Transpose(gap), *middle, other)) as form] if gap == other and parts.powers.pop(form) == 1:
            centre = signs_spread(t.sub(x, gap))
            precision = neat(t.mul(t.number(-2), parts.term(), *middle or [t.Identity(x.dims[0])]))
            if x not in centre.free | precision.free and provable("=", precision, t.Transpose(precision)):
                return centre, precision
    return None


def centre_and_precision(exponent: t.Term, x: t.Var, context: Context) -> tuple[t.Term, t.Term] | None:
    if written := as_square_in_vector(exponent, x):
        return written
    slope = context.value(t.Derivative(exponent, x))
    precision = context.simplified(t.neg(context.value(t.Derivative(slope, x))))
    if x in precision.free:
        return None
    return neat(t.mul(t.inverse(precision), context.simplified(at(slope, x, t.zeros(x.dims))))), precision


def _completed_in_vector(exponent: t.Term, x: t.Var, context: Context) -> tuple[t.Term, t.Term] | None:
    if not (found := centre_and_precision(exponent, x, context)):
        return None
    centre, precision = found
    gap = neat(t.sub(x, centre))
    square = neat(t.mul(t.neg(t.HALF), t.transpose(gap), precision, gap))
    return square, context.simplified(at(exponent, x, centre))


@rule("complete the square")
def complete_square(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Integral) or term.shape:
        return None
    x, parts = term.variable, Gathered.of(term.body, term.variable)
    if parts.exponent == t.ZERO or is_square(parts.exponent, x):
        return None
    found = completed(parts.exponent, x, context)
    if not found or (x.dims and found[1] == t.ZERO):
        return None
    kernel = replace(parts, exponent=found[0]).kernel()
    front = Monomial.of(parts.constant)
    exponentials = [
        base for base, power in front.powers.items() if isinstance(base, t.Apply) and base.function == "exp"
    ]
    height = t.add(found[1], *[t.mul(t.Num(front.powers.pop(base)), base.arguments[0]) for base in exponentials])
    return t.mul(front.term(), raised(t.E, height), replace(term, body=kernel))


@rule(_SUBSTITUTE, "the rate is positive")
@scalar_integral
def standardise(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    x = integral.variable
    if parts.exponent == bell(x) or not (found := as_square(parts.exponent, x)):
        return None
    centre, rate = context.simplified(found[0]), found[1]
    if centre == t.ZERO and (parts.powers == {x: t.ONE} or any(power.free for power in parts.powers.values())):
        return None
    scale = context.simplified(t.Div(t.ONE, t.apply("sqrt", t.mul(t.TWO, rate))))
    z = t.Var(context.dummy("zuvw", integral))
    value = neat(t.Div(t.sub(x, centre), scale))
    low, high = (
        end if t.INFINITY in end.walk() else context.simplified(at(value, x, end))
        for end in (integral.low, integral.high)
    )
    weight = at(replace(parts, exponent=t.ZERO).kernel(), x, t.add(centre, t.mul(scale, z)))
    body = t.mul(scale, weight, t.apply("exp", bell(z)))
    return Applied(with_body(t.Integral(z, body, low, high), body), {"new": z, "value": value})


def _one_power(term: t.Term, x: t.Var) -> tuple[t.Term, t.Term] | None:
    """The c and the q for which the term is c x^q."""
    if slope := line(term, x):
        return (slope[0], t.ONE) if slope[1] == t.ZERO else None
    parts = Gathered.of(term, x)
    return (parts.constant, parts.powers[x]) if set(parts.powers) == {x} and parts.exponent == t.ZERO else None


@rule(_SUBSTITUTE, "the rate is positive")
@scalar_integral
def to_gamma(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    x = integral.variable
    power = parts.powers.get(x, t.ZERO)
    if (integral.low, integral.high) != HALF_LINE or set(parts.powers) - {x} or parts.exponent == t.neg(x):
        return None
    if x in power.free or not (found := _one_power(neat(t.neg(parts.exponent)), x)):
        return None
    rate, degree = context.simplified(found[0]), found[1]
    if (degree == t.ONE and is_for_parts(power, context)) or (parts.exponent == bell(x) and not power.free):
        return None
    order = context.simplified(t.Div(t.add(power, t.ONE), degree))
    stretch = degree if context.holds(degree, ">", t.ZERO) else t.neg(degree)
    u = t.Var(context.dummy("uvws", integral))
    kernel = t.mul(t.power(u, neat(t.sub(order, t.ONE))), t.apply("exp", t.neg(u)))
    after = t.mul(t.Div(raised(rate, t.neg(order)), stretch), t.Integral(u, kernel, *HALF_LINE))
    if degree == t.ONE and integral == context.question:
        body = t.mul(t.Pow(t.Div(u, rate), power), t.apply("exp", t.neg(u)), t.Div(t.ONE, rate))
        after = t.Integral(u, body, *HALF_LINE)
    return Applied(after, {"new": u, "value": neat(t.mul(rate, t.power(x, degree)))})


@rule(_SUBSTITUTE, "both constants of the bracket are positive")
@scalar_integral
def to_beta(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    """x^p (d + c x^q)^(-m) on the half line."""
    x, others = integral.variable, parts.without(integral.variable).powers
    if (integral.low, integral.high) != HALF_LINE or len(others) != 1 or parts.exponent != t.ZERO:
        return None
    ((base, exponent),) = others.items()
    power, level = parts.powers.get(x, t.ZERO), at(base, x, t.ZERO)
    found = _one_power(neat(t.sub(base, level)), x)
    if not found or level == t.ZERO or x in exponent.free or (power == t.ZERO and found[1] == t.ONE):
        return None
    if power == t.ZERO and exponent == t.MINUS_ONE and found[1] == t.TWO:
        return None  # an arctangent
    order = context.simplified(t.Div(t.add(power, t.ONE), found[1]))
    u = t.Var(context.dummy("uvws", integral))
    first = context.simplified(t.sub(t.neg(exponent), order))
    kernel = t.mul(t.Pow(u, t.sub(first, t.ONE)), t.Pow(t.sub(t.ONE, u), t.sub(order, t.ONE)))
    front = t.Div(t.mul(raised(level, exponent), raised(neat(t.Div(level, found[0])), order)), found[1])
    after = t.mul(context.simplified(front), t.Integral(u, kernel, t.ZERO, t.ONE))
    return Applied(after, {"new": u, "value": neat(t.Div(level, base))})


@rule(_SUBSTITUTE, "the upper limit is positive")
@scalar_integral
def to_unit_interval(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    """x^p (d - c x^q)^m, from 0 to where the bracket is 0."""
    x, high, others = integral.variable, integral.high, parts.without(integral.variable).powers
    if integral.low != t.ZERO or t.INFINITY in high.walk() or len(others) != 1 or parts.exponent != t.ZERO:
        return None
    ((base, exponent),) = others.items()
    level = at(base, x, t.ZERO)
    found = _one_power(neat(t.sub(base, level)), x)
    if not found or natural(exponent) or x in exponent.free or (high, found[1]) == (t.ONE, t.ONE):
        return None
    if not context.holds(at(base, x, high), "=", t.ZERO):
        return None
    u, degree, higher = t.Var(context.dummy("uvws", integral)), found[1], t.add(parts.powers.get(x, t.ZERO), t.ONE)
    order = context.simplified(t.Div(higher, degree))
    kernel = t.mul(t.Pow(u, neat(t.sub(order, t.ONE))), t.Pow(t.sub(t.ONE, u), exponent))
    front = context.simplified(t.Div(t.mul(raised(level, exponent), raised(high, higher)), degree))
    value = neat(t.power(t.div(x, high), degree))
    return Applied(t.mul(front, t.Integral(u, kernel, t.ZERO, t.ONE)), {"new": u, "value": value})


@rule(_SUBSTITUTE)
def centred(term: t.Term, context: Context) -> Made:
    """Where x stands only as x - m, and the range is the whole line or begins at m."""
    if not isinstance(term, t.Integral):
        return None
    x = term.variable
    gaps = [part for part in visible_parts(term.body) if isinstance(part, t.Add) and x in part.terms]
    names = [rf"\mathbf{{{letter}}}" for letter in "zuv"] if x.dims else "uvws"
    z = t.Var(context.dummy(names, term), x.dims)
    if len(set(gaps)) != 1 or x in (body := replaced(term.body, gaps[0], z)).free:
        return None
    ends = [end if t.INFINITY in end.walk() else at(gaps[0], x, end) for end in (term.low, term.high)]
    if not x.dims:
        exponent = Gathered.of(term.body, x).exponent
        if tuple(ends) not in (WHOLE_LINE, HALF_LINE) or as_square(exponent, x):
            return None
    return Applied(t.Integral(z, body, *ends), {"new": z, "value": gaps[0]})


def _inner_functions(integral: t.Integral) -> Iterator[t.Term]:
    x, seen = integral.variable, set()
    for part in visible_parts(neat(integral.body)):
        inner = part.children[isinstance(part, t.Div) :] if isinstance(part, t.Apply | t.Pow | t.Div) else ()
        for candidate in (*inner, *[part] * isinstance(part, t.Apply)):
            candidate = neat(t.neg(candidate)) if is_negative(candidate) else candidate
            if x in candidate.free and candidate != x and candidate not in seen:
                seen.add(candidate)
                yield candidate


def _rate_of(term: t.Term, x: t.Var) -> t.Term | None:
    """The c of e^(c x)."""
    found = line(term.arguments[0], x) if isinstance(term, t.Apply) and term.function == "exp" else None
    return found[0] if found and found[1] == t.ZERO else None


def _end_value(function: t.Term, x: t.Var, end: t.Term, side: str, context: Context) -> t.Term:
    limit = t.Limit(x, function, end, "" if t.INFINITY in end.walk() else side)
    for infinity in (t.INFINITY, t.MINUS_INFINITY):
        if context.holds(limit, "=", infinity):
            return infinity
    return context.value(limit)


@rule(_SUBSTITUTE, "the new variable is a smooth function of the old")
@scalar_integral
def inner_function(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    """The integrand is a function of g(x), times the derivative of g."""
    x, inside, u = integral.variable, context.inside(integral), t.Var(context.dummy("uvws", integral))
    if parts.exponent == bell(x):
        return None
    for inner in _inner_functions(integral):
        slope = line(inner, x)
        if slope and (parts.count < 2 or parts.exponent != t.ZERO or parts.powers.get(inner, t.ONE) in (t.ONE, t.TWO)):
            continue
        try:
            body = replaced(replaced(parts.kernel(), neat(t.neg(inner)), t.neg(u)), inner, u)
            if slope:
                body = t.Div(at(body, x, t.Div(t.sub(u, slope[1]), slope[0])), slope[0])
            else:
                derivative = replaced(inside.value(t.Derivative(inner, x)), inner, u)
                body = replaced(inside.simplified(t.Div(body, derivative)), inner, u)
            if inner == t.apply("log", x) and parts.exponent != t.ZERO:
                body = at(body, x, t.apply("exp", u))
            if x in body.free and not parts.powers and (rate := _rate_of(inner, x)):  # x e^x is left to parts
                size = replace(u, domain=t.POSITIVE)
                body = t.substitute(body, {x: t.Div(t.apply("log", size), rate), u: size})
                body = t.substitute(context.simplified(body), {size: u})
            if x in body.free or u not in body.free:
                continue
            low, high = (_end_value(inner, x, *end, context) for end in ((integral.low, "+"), (integral.high, "-")))
        except NoValue:
            continue
        if (
            high == t.MINUS_INFINITY
            or low == t.INFINITY
            or (t.INFINITY not in (*low.walk(), *high.walk()) and context.holds(high, "<", low))
        ):
            low, high, body = high, low, t.neg(body)
        return Applied(with_body(t.Integral(u, body, low, high), body), {"new": u, "value": inner})
    return None


@rule("the Gaussian integral in several dimensions", "the matrix is positive definite")
def gaussian_in_space(term: t.Term, context: Context) -> Made:
    if not (isinstance(term, t.Integral) and term.variable.dims) or term.shape:
        return None
    x, parts = term.variable, Gathered.of(term.body, term.variable)
    found = None if parts.powers else centre_and_precision(parts.exponent, x, context)
    if not found or not context.holds(at(parts.exponent, x, found[0]), "=", t.ZERO):
        return None
    turns = t.Pow(t.mul(t.TWO, t.PI), t.Div(x.dims[0], t.TWO))
    return t.mul(parts.constant, turns, t.Pow(context.simplified(t.Det(found[1])), t.neg(t.HALF)))
