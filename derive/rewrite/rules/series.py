"""Sums and series: the moves that bring one to a standard form, and the standard forms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import wraps
from math import factorial

from derive import terms as t
from derive.rewrite import rational
from derive.rewrite.algebra import by_linearity, multiplied_out, raised, signs_spread
from derive.rewrite.arranging import neat, summands, total
from derive.rewrite.factors import at, coefficients, factors_of, is_polynomial, line, natural
from derive.rewrite.rule import Action, Applied, Context, Made, rule

_HIGHEST_ORDER = 4


def _plus(term: t.Term, step: int) -> t.Term:
    return signs_spread(t.add(term, t.number(step)))


@dataclass
class Summand:
    """`constant` × `ratio`^k × `tail`^(high - k) × the other factors, each to a whole power."""

    constant: t.Term
    ratio: t.Term
    tail: t.Term
    others: dict[t.Term, int]
    exponentials: int  # how many factors made up the ratio

    @classmethod
    def of(cls, series: t.Sum) -> Summand | None:
        k, constants, ratios, others = series.variable, [], [], dict[t.Term, int]()
        tail: t.Term = t.ONE
        for base, exponent in factors_of(neat(series.body), k):
            exponent = signs_spread(exponent)
            if k not in base.free | exponent.free:
                constants.append(raised(base, exponent))
            elif k in base.free and isinstance(exponent, t.Num) and exponent.value.denominator == 1:
                others[base] = others.get(base, 0) + int(exponent.value)
            elif k in base.free or not (found := line(exponent, k)):
                return None
            elif found[0] == t.MINUS_ONE and tail == t.ONE and signs_spread(t.sub(found[1], series.high)) == t.ZERO:
                tail = base
            else:
                ratios.append(raised(base, found[0]))
                constants.append(raised(base, found[1]))
        return cls(neat(t.mul(*constants)), neat(t.mul(*ratios)), tail, others, len(ratios))

    def over(self, series: t.Sum) -> t.Term:
        k = series.variable
        tail = raised(self.tail, t.sub(series.high, k)) if self.tail != t.ONE else t.ONE
        factors = [t.power(base, power) for base, power in self.others.items() if power]
        return t.mul(self.constant, replace(series, body=t.mul(*factors, raised(self.ratio, k), tail)))

    def weight(self, k: t.Var) -> t.Term:
        """The factors that are polynomials."""
        return t.mul(*[t.power(base, e) for base, e in self.others.items() if e > 0 and is_polynomial(base, k)])

    def core(self, k: t.Var) -> dict[t.Term, int]:
        return {base: e for base, e in self.others.items() if not (e > 0 and is_polynomial(base, k))}


def scalar_sum(action: Callable[[t.Sum, Summand, Context], Made]) -> Action:
    @wraps(action)
    def on_term(term: t.Term, context: Context) -> Made:
        parts = Summand.of(term) if isinstance(term, t.Sum) and not term.shape else None
        return action(term, parts, context) if isinstance(term, t.Sum) and parts else None

    return on_term


@rule("the terms are all equal")
def equal_terms(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Sum | t.Product) or term.variable in term.body.free or term.high == t.INFINITY:
        return None
    count = _plus(t.sub(term.high, term.low), 1)
    return t.mul(count, term.body) if isinstance(term, t.Sum) else raised(term.body, count)


@rule("write out the terms")
def written_out(term: t.Term, context: Context) -> Made:
    count = natural(_plus(t.sub(term.high, term.low), 1)) if isinstance(term, t.Sum) else None
    if not isinstance(term, t.Sum) or count is None or not 0 < count <= 4:
        return None
    return t.add(*[at(term.body, term.variable, _plus(term.low, step)) for step in range(count)])


def _falling(k: t.Term, order: int) -> t.Term:
    return t.mul(*[_plus(k, -step) for step in range(order)])


def _in_falling_factorials(polynomial: t.Term, k: t.Var) -> dict[int, t.Term]:
    weights, rest = {}, polynomial
    while found := coefficients(rest, k):
        order = int(max(found))
        weights[order] = found[Fraction(order)]
        rest = multiplied_out(t.sub(rest, t.mul(weights[order], _falling(k, order))))
    return weights


@rule("<how>split the sum", "each part converges")
@scalar_sum
def falling_factorials(series: t.Sum, parts: Summand, context: Context) -> Made:
    k, weight = series.variable, parts.weight(series.variable)
    is_plain = parts.ratio == t.ONE and not parts.core(k)
    if is_plain or (series.high != t.INFINITY and not parts.core(k)):
        return None
    weights = _in_falling_factorials(weight, k)
    if len(weights) < 2 or max(weights) > _HIGHEST_ORDER:
        return None
    rest = neat(t.Div(series.body, weight))
    sums = [t.mul(scale, replace(series, body=t.mul(_falling(k, order), rest))) for order, scale in weights.items()]
    falling = total(neat(t.mul(scale, _falling(k, order))) for order, scale in weights.items())
    return Applied(
        t.add(*sums), {"how": f"write ${t.to_latex(t.Relation('=', weight, falling))}$, and " * (max(weights) > 1)}
    )


@rule("write the binomial coefficient with factorials, and cancel")
@scalar_sum
def binomial_as_factorials(series: t.Sum, parts: Summand, context: Context) -> Made:
    for base, power in parts.others.items():
        if isinstance(base, t.Apply) and base.function == "binomial" and power == 1:
            n, k = base.arguments
            above, *below = (t.apply("factorial", signs_spread(part)) for part in (n, k, t.sub(n, k)))
            if parts.others.get(above) == -1 or any(parts.others.get(part) == 1 for part in below):
                body = neat(t.Div(t.mul(series.body, above), t.mul(base, *below)))
                return by_linearity(replace(series, body=body))
    return None


@rule("multiply and divide by $<total>$, to make a binomial coefficient")
@scalar_sum
def factorials_as_binomial(series: t.Sum, parts: Summand, context: Context) -> Made:
    k, n = series.variable, neat(series.high)
    below = [t.apply("factorial", count) for count in (k, signs_spread(t.sub(n, k)))]
    if any(parts.others.get(part) != -1 for part in below):
        return None
    others = {t.apply("binomial", n, k): 1} | {base: e for base, e in parts.others.items() if base not in below}
    total_ = t.apply("factorial", n)
    return Applied(t.Div(replace(parts, others=others).over(series), total_), {"total": total_})


def _absorbed(series: t.Sum, parts: Summand) -> tuple[t.Sum, Summand] | None:
    """k / k! is 1 / (k - 1)!, and k C(n, k) is n C(n - 1, k - 1). The term for k = 0 goes."""
    for base, power in parts.others.items():
        name = base.function if isinstance(base, t.Apply) else ""
        if (name, power) not in (("factorial", -1), ("binomial", 1)):
            continue
        *top, count = base.children
        for step, factor in ((-1, neat(count)), (1, _plus(count, 1))):
            if parts.others.get(factor, 0) * step < 0:
                new = t.apply(name, *[_plus(part, step) for part in base.children])
                others = {**parts.others, base: 0, factor: parts.others[factor] + step, new: power}
                scale = t.ONE if not top else top[0] if step < 0 else t.Div(t.ONE, _plus(top[0], 1))
                low = _plus(series.low, 1) if at(factor, series.variable, series.low) == t.ZERO else series.low
                others = {other: e for other, e in others.items() if e}
                return replace(series, low=low), replace(parts, others=others, constant=t.mul(parts.constant, scale))
    return None


@rule("cancel against the factorial", "a term that is dropped is zero")
@scalar_sum
def absorb(series: t.Sum, parts: Summand, context: Context) -> Made:
    after = None
    while found := _absorbed(series, parts):
        series, parts = found
        after = parts.over(series)
    return after


@rule("shift the index: $<new> = <value>$")
@scalar_sum
def shift(series: t.Sum, parts: Summand, context: Context) -> Made:
    k, core = series.variable, parts.core(series.variable)
    counts = [
        base.children[-1] for base in core if isinstance(base, t.Apply) and base.function in ("factorial", "binomial")
    ]
    lines = [found for count in counts if (found := line(count, k)) and found[0] == t.ONE]
    offset = lines[0][1] if len(lines) == 1 else t.ZERO
    if not parts.others and parts.ratio != t.ONE:
        offset = neat(t.neg(series.low))
    if offset == t.ZERO:
        return None
    j = t.index(context.dummy("jmilr", series))
    low, high = (end if end == t.INFINITY else signs_spread(t.add(end, offset)) for end in (series.low, series.high))
    shifted = t.Sum(j, at(series.body, k, t.sub(j, offset)), low, high)
    after = Summand.of(shifted)
    return Applied(after.over(shifted) if after else shifted, {"new": j, "value": signs_spread(t.add(k, offset))})


@rule("collect the powers", "each base is positive")
@scalar_sum
def gather(series: t.Sum, parts: Summand, context: Context) -> Made:
    return parts.over(series) if parts.exponentials > 1 else None


@rule("the geometric series", "the ratio lies between -1 and 1")
@scalar_sum
def geometric_series(series: t.Sum, parts: Summand, context: Context) -> Made:
    if parts.others or parts.ratio == t.ONE or series.high != t.INFINITY:
        return None
    return t.Div(at(series.body, series.variable, series.low), t.Add((t.ONE, t.neg(parts.ratio))))


@rule("the geometric sum", "the ratio is not 1")
@scalar_sum
def geometric_sum(series: t.Sum, parts: Summand, context: Context) -> Made:
    if parts.others or parts.ratio == t.ONE or parts.tail != t.ONE or series.high == t.INFINITY:
        return None
    share = t.sub(t.ONE, raised(parts.ratio, _plus(t.sub(series.high, series.low), 1)))
    return t.mul(at(series.body, series.variable, series.low), t.Div(share, t.sub(t.ONE, parts.ratio)))


@rule("each term is a derivative of $<power>$", "the series may be differentiated term by term")
@scalar_sum
def as_derivative(series: t.Sum, parts: Summand, context: Context) -> Made:
    k, ratio = series.variable, parts.ratio
    if parts.others != {k: 1} or not isinstance(ratio, t.Var) or natural(series.low) not in (0, 1):
        return None
    slope = t.Derivative(t.Sum(k, t.Pow(ratio, k), t.ZERO, series.high), ratio)
    return Applied(t.mul(parts.constant, ratio, slope), {"power": t.Pow(ratio, k)})


@rule("the geometric series, differentiated <times>", "the ratio lies between -1 and 1")
@scalar_sum
def geometric_differentiated(series: t.Sum, parts: Summand, context: Context) -> Made:
    k, first = series.variable, natural(series.low)
    if parts.core(k) or series.high != t.INFINITY or first is None:
        return None
    weights = _in_falling_factorials(parts.weight(k), k)
    if len(weights) != 1 or not max(first, 1) <= (order := max(weights)) <= _HIGHEST_ORDER:
        return None
    value = t.Div(t.power(parts.ratio, order), t.power(signs_spread(t.sub(t.ONE, parts.ratio)), order + 1))
    times = ("once", "twice", "three times", "four times")[order - 1]
    return Applied(t.mul(parts.constant, weights[order], t.number(factorial(order)), value), {"times": times})


def _missing(series: t.Sum) -> t.Term | None:
    """The first terms of a standard series, which this one leaves out."""
    first = natural(series.low)
    if first is None or first > _HIGHEST_ORDER:
        return None
    return t.add(*[at(series.body, series.variable, t.number(place)) for place in range(first)])


@rule("the exponential series")
@scalar_sum
def exponential_series(series: t.Sum, parts: Summand, context: Context) -> Made:
    if parts.others != {t.apply("factorial", series.variable): -1} or series.high != t.INFINITY:
        return None
    missing = _missing(series)
    return missing and t.sub(t.mul(parts.constant, t.apply("exp", parts.ratio)), missing)


@rule("the binomial theorem", "the exponent is a whole number from 0 up")
@scalar_sum
def binomial_theorem(series: t.Sum, parts: Summand, context: Context) -> Made:
    if parts.others != {t.apply("binomial", neat(series.high), series.variable): 1}:
        return None
    missing = _missing(series)
    return missing and t.sub(t.mul(parts.constant, t.Pow(t.add(parts.ratio, parts.tail), series.high)), missing)


@rule("the binomial series", "the ratio lies between -1 and 1")
@scalar_sum
def binomial_series(series: t.Sum, parts: Summand, context: Context) -> Made:
    match list(parts.others.items()):
        case [(t.Apply("binomial", (top, count)), 1)] if (series.low, series.high) == (t.ZERO, t.INFINITY):
            order = _plus(t.sub(top, series.variable), 1)
            if count == series.variable and series.variable not in order.free:
                return t.mul(parts.constant, raised(t.sub(t.ONE, parts.ratio), t.neg(order)))
    return None


@rule("the series of the logarithm", "the ratio lies between -1 and 1")
@scalar_sum
def logarithmic_series(series: t.Sum, parts: Summand, context: Context) -> Made:
    if parts.others != {series.variable: -1} or (series.low, series.high) != (t.ONE, t.INFINITY):
        return None
    return t.neg(t.mul(parts.constant, t.apply("log", t.sub(t.ONE, parts.ratio))))


@rule("the sum of the first <powers>")
@scalar_sum
def power_sum(series: t.Sum, parts: Summand, context: Context) -> Made:
    order = parts.others.get(series.variable, 0)
    if len(parts.others) != 1 or not 0 < order < 4 or parts.ratio != t.ONE or series.high == t.INFINITY:
        return None
    value = context.value(series)
    (value,) = rational.factored(value, lambda _: False) or [value]
    return Applied(value, {"powers": ("integers", "squares", "cubes")[order - 1]})


@rule("partial fractions")
@scalar_sum
def partial_fractions(series: t.Sum, parts: Summand, context: Context) -> Made:
    fractions = None if isinstance(series.body, t.Add) else rational.partial_fractions(series.body, series.variable)
    return fractions and replace(series, body=fractions)


@rule("the sum telescopes")
def telescope(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Sum) or len(pair := summands(neat(term.body))) != 2:
        return None
    k = term.variable
    for one, other in (pair, pair[::-1]):
        if context.holds(t.neg(other), "=", at(one, k, _plus(k, 1))):
            last = context.value(t.Limit(k, other, t.INFINITY)) if term.high == t.INFINITY else at(other, k, term.high)
            return t.add(at(one, k, term.low), last)
    return None


@rule("sum term by term", "each part converges")
def term_by_term(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Sum) or not isinstance(opened := multiplied_out(term.body), t.Add):
        return None
    if term.high != t.INFINITY:
        return by_linearity(replace(term, body=opened))
    return t.add(*[replace(term, body=part) for part in opened.terms])
