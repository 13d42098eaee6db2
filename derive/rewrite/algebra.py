"""Rewrites of sums, products and logarithms. None is trusted: the checker judges each step that they make."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import product

from derive import terms as t
from derive.rewrite.arranging import (
    Monomial,
    Rewrite,
    everywhere,
    is_negative,
    neat,
    replaced,
    summands,
    total,
    transposed,
    visible_parts,
)


def then(*rewrites: Rewrite) -> Rewrite:
    """One after another, as a single step."""

    def rewrite(term: t.Term) -> t.Term:
        for each in rewrites:
            term = each(term)
        return term

    return rewrite


def definition_of(*names: t.Term) -> Rewrite:
    """Write out these defined names, or with none given, each that shows."""

    def rule(term: t.Term) -> t.Term:
        return term.value if isinstance(term, t.Named) and (not names or term in names) else term

    return everywhere(rule)


def recognised(name: t.Term) -> Rewrite:
    """Put a defined name in the place of its value. With m = S / N, the sum S becomes N m."""
    assert isinstance(name, t.Named)
    value = neat(name.value)
    parts = Monomial.of(value)
    cores = parts.matrices or [base for base, exponent in parts.powers.items() if exponent == 1][-1:]
    core = t.mul(*cores)
    scale = parts.scalar() if parts.matrices else neat(t.Div(value, core))
    return using(core, neat(t.div(name, scale)))


def using(old: t.Term, new: t.Term) -> Rewrite:
    """Replace a term, or a run of factors in a product of matrices."""
    run = Monomial.of(old).matrices if old.shape else list(old.children) if isinstance(old, t.Mul) else []

    def in_product(term: t.Term) -> t.Term:
        if isinstance(term, t.Mul) and len(run) > 1:
            for start in range(len(term.factors)):
                if list(term.factors[start : start + len(run)]) == run:
                    return t.mul(*term.factors[:start], new, *term.factors[start + len(run) :])
        return term

    return lambda term: everywhere(in_product)(replaced(neat(term), old, new))


def multiplied_out(term: t.Term) -> t.Term:
    """Brackets opened, also under sums, integrals and expectations, but not inside functions or denominators."""
    return total(map(neat, _opened(term)), term.shape)


def _opened(term: t.Term) -> list[t.Term]:
    match term:
        case t.Add(parts):
            return [piece for part in parts for piece in _opened(part)]
        case t.Mul(factors):
            return [t.Mul(choice) for choice in product(*map(_opened, factors))]
        case t.Div(numerator, denominator):
            return [t.Div(part, denominator) for part in _opened(numerator)]
        case t.Pow(t.Add() as base, t.Num(count)) if count in (2, 3, 4):
            return _opened(t.Mul((base,) * int(count)))
        case t.Transpose(t.Add() as matrix):
            parts_ = map(Monomial.of, _opened(matrix))
            return [t.mul(part.scalar(), *map(transposed, reversed(part.matrices))) for part in parts_]
        case t.Sum(variable, body, low, high) | t.Integral(variable, body, low, high):
            return [type(term)(variable, multiplied_out(body), low, high)]
        case t.Expect(body):
            return [t.Expect(multiplied_out(body))]
    return [term]


def _number_inside(term: t.Term) -> t.Term:
    if isinstance(term, t.Mul) and len(term.factors) == 2 and isinstance(term.factors[0], t.Num):
        return t.add(*[t.mul(term.factors[0], part) for part in summands(term.factors[1])])
    return term


# A bracket that has only a sign or a number before it, opened.
signs_spread = everywhere(_number_inside)


def is_random(term: t.Term) -> bool:
    if isinstance(term, t.Var):
        return term.law is not None
    if isinstance(term, t.Conditional):
        values = term.quantity.observations if isinstance(term.quantity, t.Marginal) else ()
        return any(map(is_random, (*term.given, *values)))
    if isinstance(term, t.Observed):
        return is_random(term.value)
    return not isinstance(term, t.Expect | t.Covariance | t.Entropy | t.Information) and any(
        map(is_random, term.children)
    )


def _linear(term: t.Term) -> t.Term:
    match term:
        case t.Expect(body):
            return _spread(body, is_random, _expected)
        case t.Sum(variable, body, low, high) if high != t.INFINITY:
            return _spread(body, _uses(variable), lambda part: _summed(t.Sum(variable, part, low, high)))
        case t.Integral(variable, body, low, high):
            return _spread(body, _uses(variable), lambda part: t.Integral(variable, part, low, high))
    return term


def _summed(term: t.Sum) -> t.Term:
    if term.body == t.ONE:
        return neat(t.add(term.high, t.neg(term.low), t.ONE))
    if isinstance(term.body, t.Transpose):
        return t.Transpose(t.Sum(term.variable, term.body.matrix, term.low, term.high))
    return term


def _uses(variable: t.Var) -> Callable[[t.Term], bool]:
    return lambda term: variable in term.free


def _expected(term: t.Term) -> t.Term:
    if isinstance(term, t.Sum):
        return t.Sum(term.variable, _expected(term.body), term.low, term.high)
    if isinstance(term, t.Transpose | t.Trace) and is_random(term):
        return type(term)(_expected(term.matrix))
    return t.Expect(term) if is_random(term) else term


def _spread(body: t.Term, varies: Callable[[t.Term], bool], operator: Rewrite) -> t.Term:
    """The operator on each term of the body, with the constant factors outside."""
    parts = []
    for summand in summands(neat(body)):
        monomial = Monomial.of(summand)
        inside = {base: exponent for base, exponent in monomial.powers.items() if varies(base)}
        outside = Monomial(monomial.coefficient, {b: e for b, e in monomial.powers.items() if b not in inside})
        scalars, matrices = Monomial(Fraction(1), inside).term(), monomial.matrices
        if not matrices and list(inside.values()) == [1] and isinstance(scalars, t.Mul):
            scalars, matrices = t.ONE, list(scalars.children)
        places = [place for place, matrix in enumerate(matrices) if varies(matrix)]
        first, last = (places[0], places[-1] + 1) if places else (0, 0)
        middle = operator(t.mul(scalars, *matrices[first:last]))
        parts.append(t.mul(outside.term(), *matrices[:first], middle, *matrices[last:]))
    return t.add(*parts)


# Sums, integrals and expectations taken term by term, with constant factors outside.
by_linearity = everywhere(_linear)


def _factors_before(term: t.Term) -> t.Term:
    is_product = isinstance(term, t.Sum) and isinstance(term.body, t.Mul | t.Div) and not term.shape
    return _linear(term) if is_product else term


# The factors that all the terms of a finite sum share, taken before it. Its brackets stay closed.
factors_before_sums = everywhere(_factors_before)


def _exponents_added(term: t.Term) -> t.Term:
    if not isinstance(term, t.Mul | t.Div):
        return term
    parts, exponents = Monomial.of(term), dict[t.Term, list[t.Term]]()
    for factor, power in parts.powers.items():
        match factor:
            case t.Apply("exp", (exponent,)):
                base: t.Term = t.E
            case t.Pow(base, exponent):
                pass
            case _:
                base, exponent = factor, t.ONE
        exponents.setdefault(base, []).append(t.mul(t.Num(power), exponent))
    if len(exponents) == len(parts.powers):
        return term
    powers = [raised(base, t.add(*own)) for base, own in exponents.items()]
    return t.mul(t.Num(parts.coefficient), *powers, *parts.matrices)


# Powers of one base in a product, as one power.
exponents_added = everywhere(_exponents_added)


def _exponents_multiplied(term: t.Term) -> t.Term:
    match term:
        case t.Pow(t.Apply("exp", (inner,)), outer):
            return t.apply("exp", t.mul(outer, inner))
    return term


# A power of an exponential, as an exponential.
exponents_multiplied = everywhere(_exponents_multiplied)


def raised(base: t.Term, exponent: t.Term) -> t.Term:
    """A tidy power. One whose exponent is plainly negative goes below a bar."""
    exponent = signs_spread(exponent)
    if exponent == t.ZERO or base == t.ONE:
        return t.ONE
    if base == t.E:
        return t.apply("exp", exponent)
    if isinstance(base, t.Num) and base.value.numerator == 1 and exponent.free:
        return raised(t.Num(1 / base.value), t.neg(exponent))
    if all(map(is_negative, summands(exponent))):
        return t.Div(t.ONE, raised(base, t.neg(exponent)))
    return t.power(base, t.add(*sorted(summands(exponent), key=is_negative)))


def under_one_sum(term: t.Term) -> t.Term:
    """Sums over one range, with their factors, as a single sum."""
    first = next(part for part in visible_parts(term) if isinstance(part, t.Sum))

    def summand(part: t.Term) -> t.Term:
        return t.substitute(part.body, {part.variable: first.variable}) if isinstance(part, t.Sum) else part

    return t.Sum(first.variable, everywhere(summand)(term), first.low, first.high)


def _exchanged(term: t.Term) -> t.Term:
    sums = (
        [part for part in visible_parts(term.children[1]) if isinstance(part, t.Sum)] if isinstance(term, t.Sum) else []
    )
    if not isinstance(term, t.Sum) or len(sums) != 1 or Monomial.of(term.body).powers.get(sums[0]) != 1:
        return term
    if term.variable in sums[0].low.free | sums[0].high.free:
        return term
    inner = under_one_sum(term.body)
    assert isinstance(inner, t.Sum)
    return t.Sum(inner.variable, t.Sum(term.variable, inner.body, term.low, term.high), inner.low, inner.high)


def _picked(term: t.Term) -> t.Term:
    if isinstance(term, t.Sum):
        for base in Monomial.of(term.body).powers:
            if isinstance(base, t.Apply) and base.function == "delta" and term.variable in base.arguments:
                (other,) = set(base.arguments) - {term.variable}
                return t.substitute(replaced(term.body, base, t.ONE), {term.variable: other})
    return term


sums_exchanged = everywhere(_exchanged)
deltas_summed = everywhere(_picked)


def _logs_of(term: t.Term) -> list[t.Term]:
    """The terms whose sum is the logarithm of this one."""
    match term:
        case t.ONE:
            return []
        case t.Apply("exp", (exponent,)) | t.Pow(t.E, exponent):
            return list(summands(exponent))
        case t.Product(variable, body, low, high):
            return [t.Sum(variable, t.apply("log", body), low, high)]
        case t.Mul(factors) if term.free and not any(factor.shape for factor in factors):
            constants = t.mul(*[factor for factor in factors if not factor.free])
            return [log for factor in (constants, *[f for f in factors if f.free]) for log in _logs_of(factor)]
        case t.Div(numerator, denominator):
            return [*_logs_of(numerator), *map(t.neg, _logs_of(denominator))]
        case t.Det(t.Pow(matrix, exponent)):
            return [t.mul(exponent, t.apply("log", t.Det(matrix)))]
        case t.Det(t.Mul() | t.Div() as matrix) if (parts := Monomial.of(matrix)).scalar() != t.ONE:
            rest = [t.Det(t.mul(*parts.matrices))] if not isinstance(parts.matrices[0], t.Identity) else []
            return [*[t.mul(matrix.shape[0], log) for log in _logs_of(parts.scalar())], *map(_log, rest)]
        case t.Apply("sqrt", (base,)):
            return [t.mul(t.HALF, log) for log in _logs_of(base)]
        case t.Pow(base, exponent) if not (exponent == t.TWO and isinstance(base, t.Var | t.Member)):
            return [t.mul(exponent, log) for log in _logs_of(base)]
    return [t.apply("log", term)]


def logs_split(term: t.Term) -> t.Term:
    """The logarithm of a product as a sum. A square such as σ² stays whole, as σ might be negative."""

    def rule(part: t.Term) -> t.Term:
        if isinstance(part, t.Apply) and part.function == "log":
            return t.add(*_logs_of(part.arguments[0]))
        return part

    return then(everywhere(rule), signs_spread)(term)


def _written_out(term: t.Term) -> t.Term:
    return t.density_formula(term.law, term.point) if isinstance(term, t.Density) else term


# Each named density by its formula, which holds on its support.
densities_written = everywhere(_written_out)


def _log(term: t.Term) -> t.Term:
    return t.apply("log", term)


def over_one_denominator(term: t.Add) -> t.Term | None:
    """1 - 1/(1 + u) as u/(1 + u), where just one term is a fraction."""
    fractions = [part for part in map(Monomial.of, term.terms) if any(e < 0 for e in part.powers.values())]
    if len(fractions) != 1:
        return None
    below = Monomial(Fraction(1), {base: -e for base, e in fractions[0].powers.items() if e < 0}).term()
    return t.Div(multiplied_out(t.add(*[neat(t.mul(part, below)) for part in term.terms])), below)


def _trace_spread(term: t.Term) -> t.Term:
    if not isinstance(term, t.Trace):
        return term
    parts = map(Monomial.of, summands(multiplied_out(term.matrix)))
    return t.add(*[t.mul(part.scalar(), t.Trace(t.mul(*part.matrices))) for part in parts])


# The trace of a product of sums, as a sum of traces.
traces_spread = everywhere(_trace_spread)


def _spread_once(term: t.Term) -> t.Term:
    parts = Monomial.of(term) if isinstance(term, t.Mul) else Monomial()
    bracket = next((base for base, power in parts.powers.items() if isinstance(base, t.Add) and power == 1), None)
    if not isinstance(bracket, t.Add):
        return term
    del parts.powers[bracket]
    return t.add(*[t.mul(parts.term(), part) for part in bracket.terms])


# A factor taken into a bracket of numbers. Squares and vectors such as x - μ stay whole.
spread_once = everywhere(_spread_once)
