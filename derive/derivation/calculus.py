"""Rewrites that ask the prover for a value, and changes of variable. The checker judges each step that they make."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from derive import prove
from derive import terms as t
from derive.derivation.model import NoClosedForm
from derive.rewrite.algebra import by_linearity, is_random, log_of, multiplied_out, signs_spread
from derive.rewrite.arranging import (
    Monomial,
    Rewrite,
    everywhere,
    neat,
    oriented,
    replaced,
    summands,
    total,
    under_one_root,
    visible_parts,
)

Assumptions = Sequence[t.Relation]


def provable(
    op: str,
    left: t.Term,
    right: t.Term,
    assumptions: Assumptions = (),
) -> bool:
    """A question asked in passing. Most have the answer no, which a long search would only delay."""
    return prove.prove(t.Claim(t.Relation(op, left, right), tuple(assumptions)), "quick").proved


def _with_names_closed(
    term: t.Term, work: Callable[[t.Term], t.Term | None], *varying: t.Var, sums: bool = False
) -> t.Term | None:
    """The prover opens every definition. So each name that is a constant here goes to it as a plain variable.

    With `sums`, so does each constant sum, which the prover would multiply out.
    """
    moving = {*varying, *_bound(term)}
    stand_ins: dict[t.Term, t.Var] = {}

    def close(part: t.Term) -> t.Term:
        constant = part.free.isdisjoint(moving) and not is_random(part)
        if constant and (isinstance(part, t.Named) or (sums and isinstance(part, t.Sum))):
            if part not in stand_ins:
                name = part.name if isinstance(part, t.Named) else rf"\mathsf{{S}}_{{{len(stand_ins)}}}"
                stand_ins[part] = t.Var(name, part.shape, _sign_of(part))
            return stand_ins[part]
        return close(part.value) if isinstance(part, t.Named) else part.map(close)

    found = work(close(term))
    return found and oriented(t.substitute(found, {stand_in: part for part, stand_in in stand_ins.items()}))


def _bound(term: t.Term) -> Iterator[t.Var]:
    """The variables that the term sums, integrates or differentiates by, outside its defined names."""
    for part in visible_parts(term):
        if isinstance(part, t.Binder):
            yield part.variable
        elif isinstance(part, t.Derivative) and (root := t.root_variable(part.by)):
            yield root


@lru_cache(maxsize=256)
def _sign_of(term: t.Term) -> t.Domain:
    if term.shape or not provable(">=", term, t.ZERO):
        return t.REALS
    return t.POSITIVE if provable(">", term, t.ZERO) else t.NONNEGATIVE


def simplified(term: t.Term, assumptions: Assumptions = ()) -> t.Term:
    """Collected and factored, with defined names kept."""
    return _with_names_closed(term, lambda closed: prove.simplify(closed, assumptions)) or term


def value_of(term: t.Term, assumptions: Assumptions = ()) -> t.Term:
    """The closed form, with defined names kept."""

    def work(closed: t.Term) -> t.Term | None:
        worked = prove.closed_form(closed, assumptions)
        return worked.term if worked else None

    found = _with_names_closed(term, work, sums=isinstance(term, t.Derivative))
    if found is None:
        raise NoClosedForm(f"no closed form was found for {t.to_latex(term)}")
    return found


def solved(zero: t.Term, unknown: t.Var, assumptions: Assumptions = ()) -> t.Term | None:
    """The one value of the unknown that makes the term zero."""

    def work(closed: t.Term) -> t.Term | None:
        return prove.solve(t.Relation("=", closed, t.zeros(closed.shape)), unknown, assumptions)

    found = [_with_names_closed(zero, work, unknown, sums=sums) for sums in (True, False)]
    return min(map(under_one_root, filter(None, found)), key=lambda term: len(t.to_latex(term)), default=None)


def positive_root(zero: t.Term, unknown: t.Var, assumptions: Assumptions = ()) -> t.Term | None:
    """The one positive root of a quadratic over a power of the unknown, where the other root is not positive."""
    parts = [Monomial.of(part) for part in summands(multiplied_out(by_linearity(multiplied_out(zero))))]
    degrees = [part.powers.pop(unknown, Fraction(0)) for part in parts]
    if any(unknown in part.term().free for part in parts) or not provable(">", unknown, t.ZERO, assumptions):
        return None
    degrees = [degree - min(degrees) for degree in degrees]
    if not {0, 2} <= set(degrees) <= {0, 1, 2}:
        return None
    c, b, a = (total(part.term() for part, own in zip(parts, degrees, strict=True) if own == k) for k in range(3))
    half, product = simplified(t.Div(b, t.mul(t.TWO, a))), simplified(t.Div(c, a))
    if not provable("<=", product, t.ZERO, assumptions):
        return None
    return signs_spread(t.sub(t.apply("sqrt", t.sub(t.power(half, 2), product)), half))


def each(kind: type[t.Term], rewrite: Rewrite = value_of) -> Rewrite:
    """Work out each innermost part of this kind, and leave the rest as it stands."""

    def walk(term: t.Term) -> t.Term:
        if isinstance(term, t.Named):
            return term
        inner = term.map(walk)
        return rewrite(term) if inner == term and isinstance(term, kind) else inner

    return lambda term: neat(walk(term))


def differentiated(term: t.Term, by: t.Var, assumptions: Assumptions = ()) -> t.Term:
    """Term by term."""
    slopes = [value_of(t.Derivative(part, by), assumptions) for part in summands(term) if by in part.free]
    return total(slopes, t.Derivative(term, by).shape)


def antiderivative(integral: t.Integral, assumptions: Assumptions = ()) -> t.Term:
    """Of the integrand, on the integral's range, and without a constant term."""
    variable, low, high = integral.variable, integral.low, integral.high
    least, most = (None if t.INFINITY in end.walk() else end for end in (low, high))
    end = t.fresh(t.Var("t", domain=t.Domain(False, least, most, True, True)), {variable, *integral.free})
    area = value_of(t.Integral(variable, integral.body, low, end), assumptions)
    varying = total(part for part in map(simplified, summands(multiplied_out(area))) if end in part.free)
    return t.substitute(simplified(varying), {end: variable})


def substitution(new: t.Var, old_value: t.Term, *limits: t.Term) -> Rewrite:
    """Change the variable of an integral: the old one is `old_value`, an increasing affine function of the new.

    Infinite limits stay as they are. Finite ones are replaced by `limits`.
    """

    def rule(term: t.Term) -> t.Term:
        assert isinstance(term, t.Integral)
        slope = differentiated(old_value, new)
        body = t.substitute(term.body, {term.variable: old_value})
        ends = limits or (term.low, term.high)
        return t.Integral(new, t.mul(body, t.Det(slope) if slope.shape else slope), *ends)

    return each(t.Integral, rule)


def square_as_double_integral(first: t.Var, second: t.Var) -> Rewrite:
    def rule(term: t.Term) -> t.Term:
        if not (isinstance(term, t.Pow) and term.exponent == t.TWO and isinstance(one := term.base, t.Integral)):
            return term
        body = t.mul(*[t.substitute(one.body, {one.variable: variable}) for variable in (first, second)])
        return t.Integral(second, t.Integral(first, body, one.low, one.high), one.low, one.high)

    return everywhere(rule)


def in_polar_coordinates(radius: t.Var, angle: t.Var) -> Rewrite:
    """A double integral over the whole plane."""

    def rewrite(term: t.Term) -> t.Term:
        assert isinstance(term, t.Integral) and isinstance(inner := term.body, t.Integral)
        x, y = (t.mul(radius, t.apply(name, angle)) for name in ("cos", "sin"))
        body = t.mul(t.substitute(inner.body, {inner.variable: x, term.variable: y}), radius)
        return neat(t.Integral(angle, t.Integral(radius, body, t.ZERO, t.INFINITY), t.ZERO, t.mul(t.TWO, t.PI)))

    return rewrite


def integrand_simplified(term: t.Term) -> t.Term:
    def rule(integral: t.Term) -> t.Term:
        assert isinstance(integral, t.Integral)
        return t.Integral(integral.variable, simplified(integral.body), integral.low, integral.high)

    return each(t.Integral, rule)(term)


def by_coordinates(coordinate: t.Var) -> Rewrite:
    """The integral of exp(c zᵀz) over a whole space, as a power of the integral over one coordinate."""

    def rule(term: t.Term) -> t.Term:
        assert isinstance(term, t.Integral)
        vector = term.variable
        length = t.Mul((t.Transpose(vector), vector))
        factor = replaced(neat(term.body), length, t.power(coordinate, 2))
        return t.Pow(t.Integral(coordinate, factor, term.low, term.high), vector.dims[0])

    return each(t.Integral, rule)


def normal_in(term: t.Term, variable: t.Var) -> t.Density:
    """The normal density to which the term is proportional, from the slope and curvature of its logarithm."""
    slope = differentiated(log_of(term), variable)
    mean = solved(slope, variable)
    curvature = differentiated(slope, variable)
    if mean is None or variable in curvature.free:
        raise NoClosedForm(f"{t.to_latex(term)} is not a normal density in {variable.name}")
    return t.Density(t.Law("Normal", (mean, simplified(t.inverse(t.neg(curvature))))), variable)


def as_normal(variable: t.Var) -> Rewrite:
    def rewrite(term: t.Term) -> t.Term:
        density = normal_in(term, variable)
        return neat(t.mul(simplified(t.Div(term, density)), density))

    return rewrite


def square_completed(term: t.Term) -> t.Term:
    """Each Gaussian integrand as its height, which leaves the integral, times the exponential of one square."""

    def rule(integral: t.Term) -> t.Term:
        assert isinstance(integral, t.Integral)
        variable = integral.variable
        centre, spread = normal_in(integral.body, variable).law.parameters
        height = simplified(t.substitute(integral.body, {variable: centre}))
        exponent = t.mul(simplified(t.Div(t.number("-1/2"), spread)), t.power(t.sub(variable, centre), 2))
        return t.mul(height, t.Integral(variable, t.apply("exp", exponent), integral.low, integral.high))

    return each(t.Integral, rule)(term)


def gaussian_integrals(term: t.Term) -> t.Term:
    """Each integral of exp(-(x - m)² / 2v) over the line, as √(2πv)."""

    def rule(integral: t.Term) -> t.Term:
        assert isinstance(integral, t.Integral)
        return t.apply("sqrt", t.mul(t.TWO, t.PI, normal_in(integral.body, integral.variable).law.parameters[1]))

    return under_one_root(each(t.Integral, rule)(term))
