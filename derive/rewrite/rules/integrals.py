"""Integrals: linearity, symmetry, the standard integrals, parts, and antiderivatives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from math import prod

from derive import terms as t
from derive.rewrite import rational
from derive.rewrite.algebra import by_linearity, multiplied_out, signs_spread
from derive.rewrite.arranging import Monomial, bulk, neat, replaced, summands, total, visible_parts
from derive.rewrite.factors import Gathered, at, is_polynomial, line, natural
from derive.rewrite.rule import Action, Applied, Context, Made, rule
from derive.terms.models import at_end

WHOLE_LINE, HALF_LINE = (t.MINUS_INFINITY, t.INFINITY), (t.ZERO, t.INFINITY)


def scalar_integral(action: Callable[[t.Integral, Gathered, Context], Made]) -> Action:
    """For a rule on the integral of a scalar by a scalar. It is handed the integrand's factors too."""

    @wraps(action)
    def on_term(term: t.Term, context: Context) -> Made:
        if not isinstance(term, t.Integral) or term.shape or term.variable.dims:
            return None
        parts = Gathered.of(term.body, term.variable)
        made = action(term, parts, context)
        made = Applied(made) if isinstance(made, t.Term) else made
        return made and replace(made, term=t.mul(parts.constant, made.term))

    return on_term


def with_body(integral: t.Integral, body: t.Term) -> t.Term:
    """The integral of another body over the same range, with its constant factors outside."""
    parts = Gathered.of(neat(body), integral.variable)
    return t.mul(parts.constant, replace(integral, body=parts.kernel()))


def bell(x: t.Term) -> t.Term:
    return neat(t.neg(t.Div(t.power(x, 2), t.TWO)))


def is_beta_kernel(integral: t.Integral, parts: Gathered) -> bool:
    x = integral.variable
    bases = {x, neat(t.sub(t.ONE, x))}
    fixed = not any(x in exponent.free for exponent in parts.powers.values())
    return (integral.low, integral.high) == (t.ZERO, t.ONE) and set(parts.powers) <= bases and fixed


@rule("constant factors come out")
def constants_out(term: t.Term, context: Context) -> t.Term | None:
    if not isinstance(term, t.Integral | t.Sum) or term.shape or term.variable not in term.body.free:
        return None
    parts = Monomial.of(term.body)
    fixed = {base: parts.powers.pop(base) for base in list(parts.powers) if term.variable not in base.free}
    if isinstance(term, t.Integral) and any(
        isinstance(base, t.Pow) and isinstance(base.base, t.Div) for base in parts.powers
    ):
        return with_body(term, term.body)
    if not fixed:
        return None
    return t.mul(Monomial(parts.coefficient, fixed).term(), replace(term, body=Monomial(powers=parts.powers).term()))


@rule("collect the powers and the exponentials", "each base is positive")
@scalar_integral
def gather(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    kept = len(parts.powers) + (parts.exponent != t.ZERO)
    if parts.count <= kept:
        return None
    slope = line(parts.exponent, integral.variable)
    exponent = t.mul(t.neg(context.simplified(t.neg(slope[0]))), integral.variable) if slope else parts.exponent
    return replace(integral, body=replace(parts, exponent=exponent).kernel())


def _kink(term: t.Term, x: t.Var) -> tuple[t.Term, t.Term] | None:
    """A part that changes its formula, and the gap whose sign decides which."""
    for part in visible_parts(term):
        match part:
            case t.Apply("abs" | "sign", (gap,)) if line(gap, x):
                return part, gap
            case t.Apply("max" | "min", (left, right)) | t.Cases(((t.Relation(_, left, right), *_), *_)):
                if line(t.sub(left, right), x):
                    return part, t.sub(left, right)
    return None


def _branch(part: t.Term, is_above: bool) -> t.Term:
    match part:
        case t.Apply("abs" | "sign" as name, (gap,)):
            return t.mul(t.ONE if is_above else t.MINUS_ONE, gap if name == "abs" else t.ONE)
        case t.Apply(name, (left, right)):
            return left if is_above == (name == "max") else right
    assert isinstance(part, t.Cases)
    (test, *others), *later = part.conditions
    holds = test.op == "!=" or test.op.startswith(">" if is_above else "<")
    conditions, values = ((tuple(others), *later), part.values) if holds else (tuple(later), part.values[1:])
    return t.Cases(conditions, values) if conditions and conditions[0] else values[0] if values else part


@dataclass(frozen=True)
class Kink:
    """The point at which a part of an integrand changes its formula."""

    integral: t.Integral
    part: t.Term
    point: t.Term
    rises: bool  # whether the gap that decides the formula is positive to the right

    @classmethod
    def of(cls, integral: t.Integral, context: Context) -> Kink | None:
        if integral.variable.dims or not (found := _kink(integral.body, integral.variable)):
            return None
        slope, intercept = line(found[1], integral.variable) or (t.ONE, t.ZERO)
        point = context.simplified(t.Div(t.neg(intercept), slope))
        return cls(integral, found[0], point, context.holds(slope, ">", t.ZERO))

    def left_part(self, low: t.Term, high: t.Term) -> t.Term:
        return self._piece(low, high, not self.rises)

    def right_part(self, low: t.Term, high: t.Term) -> t.Term:
        return self._piece(low, high, self.rises)

    def split(self) -> t.Term:
        pieces = self.left_part(self.integral.low, self.point), self.right_part(self.point, self.integral.high)
        return t.add(*[piece for piece in pieces if isinstance(piece, t.Integral)])

    def _piece(self, low: t.Term, high: t.Term, is_above: bool) -> t.Term:
        body = replaced(self.integral.body, self.part, _branch(self.part, is_above))
        zero = t.zeros(body.shape)
        return zero if low == high or body == zero else t.Integral(self.integral.variable, body, low, high)


@rule("split the range at $<x> = <point>$", "that point lies in the range")
def split_range(term: t.Term, context: Context) -> Made:
    kink = Kink.of(term, context) if isinstance(term, t.Integral) else None
    return Applied(kink.split(), {"x": kink.integral.variable, "point": kink.point}) if kink else None


def has_parity(integral: t.Integral, sign: t.Term, context: Context) -> bool:
    mirrored = at(integral.body, integral.variable, t.neg(integral.variable))
    return neat(t.neg(integral.low)) == neat(integral.high) and context.holds(mirrored, "=", t.mul(sign, integral.body))


@rule("an odd integrand gives $0$", "the integral converges")
@scalar_integral
def odd(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    return t.ZERO if has_parity(integral, t.MINUS_ONE, context) else None


@rule("the integrand is even")
@scalar_integral
def even(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    """Where the negative half is in the way: beside |x|, or a power that is not whole."""
    x, size = integral.variable, t.apply("abs", integral.variable)
    has_root = any(natural(neat(t.neg(e))) is None and natural(e) is None for e in parts.powers.values())
    if not (has_root or size in integral.body.walk()) or not has_parity(integral, t.ONE, context):
        return None
    return t.mul(t.TWO, t.Integral(x, replaced(parts.kernel(), size, x), t.ZERO, integral.high))


@rule("the Gaussian integral")
@scalar_integral
def gaussian(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    if parts.powers or parts.exponent != bell(integral.variable):
        return None
    whole = t.apply("sqrt", t.mul(t.TWO, t.PI))
    halves = {WHOLE_LINE: whole, HALF_LINE: t.Div(whole, t.TWO), (t.MINUS_INFINITY, t.ZERO): t.Div(whole, t.TWO)}
    return halves.get((integral.low, integral.high))


@rule("a moment of the standard normal law")
@scalar_integral
def gaussian_moment(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    """The second is left to parts."""
    x, order = integral.variable, natural(parts.powers.get(integral.variable, t.ZERO)) or 0
    if set(parts.powers) != {x} or parts.exponent != bell(x) or order < 4 or order % 2:
        return None
    moment = t.mul(t.number(prod(range(1, order, 2))), t.apply("sqrt", t.mul(t.TWO, t.PI)))
    return moment if (integral.low, integral.high) == WHOLE_LINE else None


def is_for_parts(power: t.Term, context: Context) -> bool:
    """A low power of x beside e^(-x) is an exercise on parts, where the integral itself is the question."""
    count = natural(power)
    return count == 0 or (count is not None and count <= 2 and isinstance(context.question, t.Integral | t.Expect))


@rule("the Gamma integral", "the exponent is above -1")
@scalar_integral
def gamma(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    x = integral.variable
    power = parts.powers.get(x, t.ZERO)
    if (integral.low, integral.high) != HALF_LINE or set(parts.powers) - {x} or parts.exponent != t.neg(x):
        return None
    if x in power.free or is_for_parts(power, context):
        return None
    return t.apply("gamma", context.simplified(t.add(power, t.ONE)))


@rule("the Beta integral", "both exponents are above -1")
@scalar_integral
def beta(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    x = integral.variable
    if not is_beta_kernel(integral, parts) or parts.exponent != t.ZERO or len(parts.powers) < 2:
        return None
    if all(natural(exponent) in (1, 2) for exponent in parts.powers.values()):
        return None
    a, b = (context.simplified(t.add(parts.powers[base], t.ONE)) for base in (x, neat(t.sub(t.ONE, x))))
    return t.Div(t.mul(t.apply("gamma", a), t.apply("gamma", b)), t.apply("gamma", context.simplified(t.add(a, b))))


def antiderivative(integral: t.Integral, context: Context) -> t.Term:
    """Of the integrand, on the integral's range, and without a constant term. Raises `NoValue`."""
    x, low, high = integral.variable, integral.low, integral.high
    least, most = (None if t.INFINITY in end.walk() else end for end in (low, high))
    end = t.Var("upper limit", domain=t.Domain(False, least, most, True, True))
    start = low if least else high if most else t.ZERO
    area = context.value(t.Integral(x, integral.body, start, end))
    pieces = [context.simplified(part) for part in summands(multiplied_out(area)) if end in part.free]
    varying = total(piece for piece in pieces if end in piece.free)
    return neat(t.substitute(context.simplified(varying), {end: x}))


def _choice_of_parts(integral: t.Integral, parts: Gathered) -> tuple[t.Term, t.Term] | None:
    """The factor to differentiate and the one to integrate: a logarithm before a power, a power before the rest."""
    x = integral.variable
    for base, power in parts.powers.items():
        if isinstance(base, t.Apply) and base.function in ("log", "arctan", "arcsin", "arccos") and natural(power):
            rest = parts.without(base)
            return (
                (t.power(base, power), rest.kernel()) if set(rest.powers) <= {x} and rest.exponent == t.ZERO else None
            )
    count, rest = natural(parts.powers.get(x, t.ZERO)), parts.without(x)
    if count and not rest.powers and rest.exponent == bell(x):
        return (t.power(x, count - 1), t.mul(x, rest.kernel())) if count > 1 else None
    waves = [base for base, power in rest.powers.items() if isinstance(base, t.Apply) and power == t.ONE]
    is_wave = len(rest.powers) == 1 and waves and waves[0].function in ("sin", "cos") and line(waves[0].children[0], x)
    if is_wave and x not in parts.powers and line(rest.exponent, x):  # twice over, it brings the integral back
        return waves[0], rest.without(waves[0]).kernel()
    is_simple = (is_wave and rest.exponent == t.ZERO) or (not rest.powers and line(rest.exponent, x))
    return (t.power(x, count), rest.kernel()) if count and count <= 3 and is_simple else None


@rule(
    "integrate by parts: differentiate $<u>$, and integrate $<dv>$",
    "both factors are smooth on the range",
    shows_each_use=True,
)
@scalar_integral
def by_parts(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    if not (choice := _choice_of_parts(integral, parts)):
        return None
    (u, dv), x, inside = choice, integral.variable, context.inside(integral)
    v = antiderivative(replace(integral, body=dv), context)
    rest = inside.simplified(t.mul(v, inside.value(t.Derivative(u, x))))
    boundary = t.Between(x, neat(t.mul(u, v)), integral.low, integral.high)
    return Applied(t.sub(boundary, with_body(integral, rest)), {"u": u, "dv": neat(dv)})


@rule("the integral has come back: solve for it", "it converges")
def come_back(term: t.Term, context: Context) -> Made:
    """Where the parts have led from I to a + b I, it is a / (1 - b)."""
    asked = neat(context.question)
    if not isinstance(asked, t.Integral) or asked.shape or neat(term) == asked:
        return None
    unknown = t.Var("the integral")
    found = line(replaced(neat(term), asked, unknown), unknown)
    return found and t.Div(found[1], context.simplified(t.sub(t.ONE, found[0])))


@rule("partial fractions")
@scalar_integral
def partial_fractions(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    fractions = rational.partial_fractions(parts.kernel(), integral.variable)
    return replace(integral, body=fractions) if fractions and not isinstance(parts.kernel(), t.Add) else None


@rule("lower the power with the double-angle formula")
@scalar_integral
def double_angle(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    for base, power in parts.powers.items():
        if isinstance(base, t.Apply) and base.function in ("sin", "cos") and power == t.TWO:
            doubled = t.apply("cos", t.mul(t.TWO, base.arguments[0]))
            lowered = t.add(t.ONE, doubled if base.function == "cos" else t.neg(doubled))
            return with_body(integral, t.mul(t.HALF, lowered, parts.without(base).kernel()))
    return None


@rule("multiply out, and integrate term by term", "each part converges")
def term_by_term(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Integral) or isinstance(neat(term.body), t.Add):
        return None
    opened = multiplied_out(term.body)
    if not isinstance(opened, t.Add) or (not term.variable.dims and is_polynomial(opened, term.variable)):
        return None
    return by_linearity(replace(term, body=opened))


@rule("integrate term by term", "each part converges")
def linear(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Integral) or not isinstance(neat(term.body), t.Add):
        return None
    plain = all(
        len(Monomial.of(part).powers.keys() & _varying(part, term.variable)) < 2 for part in summands(term.body)
    )
    return None if plain and t.INFINITY not in term.high.walk() else by_linearity(term)


def _varying(term: t.Term, variable: t.Var) -> set[t.Term]:
    return {base for base in Monomial.of(term).powers if variable in base.free}


@rule("multiply out")
@scalar_integral
def polynomial(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    if len(parts.powers) < 2 or not is_polynomial(parts.kernel(), integral.variable):
        return None
    return replace(integral, body=multiplied_out(parts.kernel()))


@rule("the integrand is constant")
def constant(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Integral) or term.variable in term.body.free or term.variable.dims:
        return None
    return t.mul(t.sub(term.high, term.low), term.body)


@rule("find an antiderivative", "it is continuous between the limits")
@scalar_integral
def fundamental_theorem(integral: t.Integral, parts: Gathered, context: Context) -> Made:
    x, kernel = integral.variable, parts.kernel()
    if any(isinstance(part, t.Cases) and x in part.free for part in visible_parts(kernel)):
        return None  # its antiderivative would be a product of indicators
    primitives = [antiderivative(replace(integral, body=kernel), context)]
    if isinstance(kernel, t.Add) and is_polynomial(kernel, x):
        primitives = [total(antiderivative(replace(integral, body=part), context) for part in kernel.terms)]
    if len(parts.powers) == 1 and parts.exponent == t.ZERO:
        ((base, power),) = parts.powers.items()
        if (slope := line(base, x)) and power != t.MINUS_ONE and x not in power.free and (base == x or power != t.ONE):
            higher = neat(t.add(power, t.ONE))
            primitives = [neat(t.Div(t.Pow(base, higher), t.mul(slope[0], higher)))]
    return t.Between(x, min(primitives, key=bulk), integral.low, integral.high)


@rule("put in the limits")
def limits_put_in(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Between):
        return None
    ends = [at_end(term.variable, term.body, *end) for end in ((term.high, "-"), (term.low, "+"))]
    return t.sub(*[context.value(x) if isinstance(x, t.Limit) else context.simplified(signs_spread(x)) for x in ends])
