"""Bayes' rule with densities, and the kernel that is left when the constants have cancelled."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from derive import terms as t
from derive.prove import conditioning
from derive.rewrite.algebra import densities_written, factors_before_sums, signs_spread
from derive.rewrite.arranging import Monomial, neat, summands
from derive.rewrite.factors import Gathered
from derive.rewrite.operators import normalised_point
from derive.rewrite.rule import Action, Applied, Context, Made, rule
from derive.rewrite.rules.models import mixed_normal
from derive.rewrite.rules.series import Summand
from derive.rewrite.rules.substitutions import as_square, centre_and_precision, completed, is_square
from derive.terms.models import Intractable, Joint

Total = t.Integral | t.Sum


def _normalised(total: Total, body: t.Term, point: t.Term) -> t.Term:
    return t.Div(t.substitute(body, {total.variable: point}), replace(total, body=body))


def of_ratio(action: Callable[[Total, t.Term, Context], Made]) -> Action:
    """For a rule on a function divided by its own total. It is handed that total, and the point."""

    @wraps(action)
    def on_term(term: t.Term, context: Context) -> Made:
        point, total = normalised_point(term), term.children[-1]
        return action(total, point, context) if point and isinstance(total, t.Integral | t.Sum) else None

    return on_term


@rule("Bayes' rule: the likelihood times the prior, divided by its total", as_written=True)
def bayes(term: t.Term, context: Context) -> Made:
    match term:
        case t.Conditional(t.Marginal((t.Observed(subject, point),)), given):
            try:
                joint = Joint.of(given)
            except Intractable:
                return None
            if joint.hidden_variables == [subject] and isinstance(total := joint.integral(t.ONE), t.Integral | t.Sum):
                return _normalised(total, total.body, point)
    return None


@rule("write out the densities", "each point lies in its support", as_written=True)
@of_ratio
def densities(total: Total, point: t.Term, context: Context) -> Made:
    if not any(isinstance(part, t.Density) for part in total.walk()):
        return None
    factors = total.body.factors if isinstance(total.body, t.Mul) else (total.body,)
    return _normalised(total, t.Mul(tuple(map(densities_written, factors))), point)


@rule("the factors without $<x>$ cancel; collect the others", as_written=True)
@of_ratio
def kernel(total: Total, point: t.Term, context: Context) -> Made:
    x, parts = total.variable, Gathered.of(total.body, total.variable)
    for power in () if x.dims or parts.exponent == t.ZERO else (x, t.inverse(x)):
        # Sums of squares stay as they are, since that is how a rate is remembered.
        rate = neat(t.add(*[t.Div(t.neg(part), power) for part in summands(parts.exponent)]))
        rate = factors_before_sums(rate)
        if x not in rate.free:
            parts.exponent = t.neg(t.mul(rate, power))
    after = parts.kernel()
    if isinstance(total, t.Sum) and (summand := Summand.of(total)):
        ratio = context.simplified(t.Div(summand.ratio, summand.tail))
        after = neat(t.mul(*[t.power(base, e) for base, e in summand.others.items()], t.Pow(ratio, x)))
    return None if after == neat(total.body) else Applied(_normalised(total, after, point), {"x": x})


@rule("complete the square", as_written=True)
@of_ratio
def complete_square(total: Total, point: t.Term, context: Context) -> Made:
    x, parts = total.variable, Gathered.of(total.body, total.variable)
    if parts.powers or parts.exponent == t.ZERO or is_square(parts.exponent, x):
        return None
    found = completed(parts.exponent, x, context)
    if not found or context.holds(found[0], "=", parts.exponent):
        return None
    return _normalised(total, t.apply("exp", found[0]), point)


def _continuous_law(total: t.Integral, context: Context) -> t.Law | None:
    x, parts = total.variable, Gathered.of(total.body, total.variable)
    orders = {base: signs_spread(t.add(power, t.ONE)) for base, power in parts.powers.items()}
    rest = neat(t.sub(t.ONE, x)) if not x.dims else x
    if total.low == t.MINUS_INFINITY and not orders:
        if x.dims and (vector := centre_and_precision(parts.exponent, x, context)):
            return t.Law("Normal", (vector[0], t.inverse(vector[1])))
        if found := as_square(parts.exponent, x):
            return t.Law("Normal", (context.simplified(found[0]), context.simplified(t.Div(t.HALF, found[1]))))
    if (total.low, total.high) == (t.ZERO, t.ONE) and set(orders) <= {x, rest} and parts.exponent == t.ZERO:
        return t.Law("Beta", (orders.get(x, t.ONE), orders.get(rest, t.ONE)))
    if (total.low, total.high) == (t.ZERO, t.INFINITY) and set(orders) <= {x}:
        order, exponent = orders.get(x, t.ONE), Gathered.of(neat(t.neg(parts.exponent)), x)
        if exponent.powers == {x: t.ONE}:
            return t.Law("Gamma", (order, signs_spread(exponent.constant)))
        if exponent.powers == {x: t.MINUS_ONE}:
            return t.Law("InverseGamma", (signs_spread(t.neg(order)), signs_spread(exponent.constant)))
    return None


def _discrete_law(total: t.Sum, context: Context) -> t.Law | None:
    k, parts = total.variable, Summand.of(total)
    if not parts or total.low != t.ZERO:
        return None
    if total.high == t.INFINITY:
        return t.Law("Poisson", (parts.ratio,)) if parts.others == {t.apply("factorial", k): -1} else None
    below = {t.apply("factorial", count): -1 for count in (k, neat(t.sub(total.high, k)))}
    if parts.others not in (below, {t.apply("binomial", total.high, k): 1}):
        return None
    return t.Law("Binomial", (total.high, context.simplified(t.Div(parts.ratio, t.add(parts.ratio, parts.tail)))))


@rule("recognise the kernel of the <law> law")
@of_ratio
def recognise(total: Total, point: t.Term, context: Context) -> Made:
    law = _continuous_law(total, context) if isinstance(total, t.Integral) else _discrete_law(total, context)
    return law and Applied(t.Density(law, point), {"law": t.DISTRIBUTIONS[law.name].words})


@rule("the counts add to the exponents of the Dirichlet prior")
def dirichlet(term: t.Term, context: Context) -> Made:
    match term:
        case t.Conditional(t.Marginal((t.Observed(subject, point),)), given):
            found = conditioning.dirichlet_posterior(given)
            return t.Density(found[1], point) if found and found[0] == subject else None
    return None


@rule("recognise a normal density in $<x>$")
def normal_form(term: t.Term, context: Context) -> Made:
    """Where normal densities were integrated against one another."""
    if (mixed := mixed_normal(context.question, context)) and mixed.point.shape:
        return Applied(mixed, {"x": mixed.point})
    factors = Monomial.of(context.question.body).powers if isinstance(context.question, t.Integral) else {}
    points = [factor.point for factor in factors if isinstance(factor, t.Density) and factor.law.name == "Normal"]
    for x in sorted({x for point in points for x in point.free & term.free if not x.dims}, key=lambda x: x.name):
        if len(points) > 1 and (found := as_square(Gathered.of(term, x).exponent, x)):
            law = t.Law("Normal", (context.simplified(found[0]), context.simplified(t.Div(t.HALF, found[1]))))
            return Applied(t.Density(law, x), {"x": x})
    return None
