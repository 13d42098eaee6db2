"""Which parts of a term are still to be worked out."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.rewrite.arranging import neat

_OF_MODELS = (t.Conditional, t.Marginal, t.Entropy, t.Information, t.Divergence)
_ALWAYS = (t.Integral, t.Between, t.Limit, t.At, t.Derivative, t.Expect, t.Covariance, t.Optimum, *_OF_MODELS)
_UNKNOWN = (t.Call, t.Expect, t.Covariance)


def runs_over_data(binder: t.Binder) -> bool:
    """As in Σ x_n, which is a closed form, and unlike in Σ n²."""
    kinds = t.Member | t.Entry | t.Call
    return any(isinstance(part, kinds) and binder.variable in part.free for part in binder.body.walk())


def is_normalised(term: t.Term) -> bool:
    """Whether it is a function divided by its own integral or sum, as Bayes' rule makes."""
    return normalised_point(term) is not None


def normalised_point(term: t.Term) -> t.Term | None:
    match term:
        case t.Div(numerator, t.Integral(variable, body) | t.Sum(variable, body)):
            for point in numerator.free - body.free:
                if point.shape == variable.shape and t.substitute(body, {variable: point}) == numerator:
                    return point
    return None


def is_operator(term: t.Term) -> bool:
    if isinstance(term, t.Sum | t.Product):
        return term.high == t.INFINITY or not runs_over_data(term)
    if isinstance(term, t.Named):
        return any(map(is_operator, term.value.walk()))
    written_out = isinstance(term, t.Det) and isinstance(term.matrix, t.Block)
    return isinstance(term, _ALWAYS) or written_out or is_normalised(term)


def parts_to_work_out(term: t.Term, waits: bool) -> tuple[t.Term, ...]:
    """The parts whose operators come before the term's own. `waits` says that the term is yet to be worked out."""
    if isinstance(term, t.Conditional):
        return term.quantity.children
    if waits and isinstance(term, t.Derivative) and isinstance(term.body, t.Integral):
        return () if t.root_variable(term.by) not in term.body.body.free else term.children
    return () if isinstance(term, t.Named | t.Optimum) or (waits and is_normalised(term)) else term.children


def is_unfinished(term: t.Term) -> bool:
    """Whether it holds what no closed form may. A finite sum may stay, and so may the mean of an unknown law, or
    the derivative of an unknown function."""
    for part in term.walk():
        endless = isinstance(part, t.Sum | t.Product) and part.high == t.INFINITY
        if endless or isinstance(part, (t.Integral, t.Between, t.Limit, t.Optimum, *_OF_MODELS)):
            return True
        if isinstance(part, t.Derivative) and not any(isinstance(x, _UNKNOWN) for x in part.body.walk()):
            return True
    return False


def with_squares_named(term: t.Term) -> t.Term:
    """A derivative by σ² is read as one by some v, taken at v = σ². Here v is called σ², so that it prints as one."""
    match term := term.map(with_squares_named):
        case t.At(variable, t.Derivative() as body, t.Pow(t.Var(name), t.Num(2)) as square):
            named = replace(variable, name=name + "^2")
            return t.At(named, neat(t.substitute(body, {variable: named})), square)
    return term
