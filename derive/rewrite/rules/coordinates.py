"""Changes of coordinates that a hint asks for. They derive what other rules quote, such as the Gaussian integral."""

from __future__ import annotations

from derive import terms as t
from derive.rewrite.arranging import everywhere, neat, replaced
from derive.rewrite.factors import Gathered, at
from derive.rewrite.rule import Applied, Context, Made, rule
from derive.rewrite.rules.integrals import WHOLE_LINE
from derive.rewrite.rules.substitutions import centre_and_precision


@rule("the integral is positive, and its square is an integral over the plane", "the integrand is positive")
def square_over_plane(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Integral) or (term.low, term.high) != WHOLE_LINE or term.variable.dims:
        return None
    x = t.Var(context.dummy("xsu", term))
    y = t.Var(context.dummy("ytv", term, x))
    body = t.mul(*[t.substitute(term.body, {term.variable: point}) for point in (x, y)])
    return t.apply("sqrt", t.Integral(y, t.Integral(x, body, *WHOLE_LINE), *WHOLE_LINE))


@rule(r"polar coordinates, whose element of area is $<r> \, d<r> \, d<angle>$")
def polar(term: t.Term, context: Context) -> Made:
    r, angle = t.Var(context.dummy(("r", r"\rho"), term)), t.Var(context.dummy((r"\theta", r"\phi"), term))

    def turned(part: t.Term) -> t.Term:
        match part:
            case t.Integral(y, t.Integral(x, body, t.MINUS_INFINITY, t.INFINITY), t.MINUS_INFINITY, t.INFINITY):
                point = {x: t.mul(r, t.apply("cos", angle)), y: t.mul(r, t.apply("sin", angle))}
                radial = t.Integral(r, t.mul(r, t.substitute(body, point)), t.ZERO, t.INFINITY)
                return t.Integral(angle, radial, t.ZERO, t.mul(t.TWO, t.PI))
        return part

    after = everywhere(turned)(term)
    return Applied(after, {"r": r, "angle": angle}) if after != neat(term) else None


@rule("substitute $<x> = <value>$, whose Jacobian determinant is $<volume>$", "the matrix is positive definite")
def whiten(term: t.Term, context: Context) -> Made:
    if not (isinstance(term, t.Integral) and term.variable.dims):
        return None
    x, parts = term.variable, Gathered.of(term.body, term.variable)
    found = centre_and_precision(parts.exponent, x, context)
    if not found or isinstance(spread := neat(t.inverse(found[1])), t.Identity):
        return None
    z = t.Var(context.dummy([rf"\mathbf{{{letter}}}" for letter in "zuv"], term), x.dims)
    value, volume = t.add(context.simplified(found[0]), t.mul(t.Pow(spread, t.HALF), z)), t.apply("sqrt", t.Det(spread))
    body = context.simplified(at(term.body, x, value))
    return Applied(t.mul(volume, t.Integral(z, body, *WHOLE_LINE)), {"x": x, "value": value, "volume": volume})


@rule("the integrand is a product, with one factor for each coordinate")
def by_coordinates(term: t.Term, context: Context) -> Made:
    if not (isinstance(term, t.Integral) and term.variable.dims):
        return None
    z, coordinate = term.variable, t.Var(context.dummy("zuv", term))
    factor = replaced(neat(term.body), t.Mul((t.Transpose(z), z)), t.power(coordinate, 2))
    return None if z in factor.free else t.Pow(t.Integral(coordinate, factor, *WHOLE_LINE), z.dims[0])
