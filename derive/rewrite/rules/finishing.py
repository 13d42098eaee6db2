"""Rules that tidy a result, once its operators are worked out."""

from __future__ import annotations

from itertools import permutations
from math import factorial

from derive import terms as t
from derive.rewrite import algebra, matrices
from derive.rewrite.arranging import Monomial, bulk, everywhere, neat, replaced, under_one_root, visible_parts
from derive.rewrite.factors import natural
from derive.rewrite.rule import Context, Made, rule
from derive.rewrite.rules.algebra import why_it_cancels

_GAMMAS = ("gamma", "beta", "factorial", "binomial")
_ROOT_OF_PI = t.apply("gamma", t.HALF)
_MOST_LOWERED = 4
_LARGEST_WRITTEN_OUT = 11


def _if_shorter(term: t.Term, after: t.Term) -> t.Term | None:
    before = bulk(neat(term))
    return after if bulk(after) < before - max(1.1, before / 20) else None


@rule("<why>", "it is invertible")
def inverse_cancels(term: t.Term, context: Context) -> Made:
    after = _if_shorter(term, matrices.cancelled(term))
    return after and why_it_cancels(term, after)


@rule("the trace is linear and cyclic, so a matrix meets its inverse", "it is invertible")
def trace_cancels(term: t.Term, context: Context) -> t.Term | None:
    spread = algebra.traces_spread(term)
    after = matrices.cancelled_in_traces(spread)
    return _if_shorter(term, after) if after != spread else None


@rule("the trace is linear and cyclic, and a number is its own trace")
def trace_of_outer_product(term: t.Term, context: Context) -> t.Term | None:
    def cycled(part: t.Term) -> t.Term:
        run = Monomial.of(part.matrix).matrices if isinstance(part, t.Trace) else []
        cut = next((place for place, matrix in enumerate(run) if matrix.shape[0] == t.ONE), None)
        return part if cut is None else t.mul(Monomial.of(part.children[0]).scalar(), *run[cut:], *run[:cut])

    def split(part: t.Term) -> t.Term:
        run = Monomial.of(part.matrix).matrices if isinstance(part, t.Trace) else []
        if not run or not isinstance(run[-1], t.Add) or run[-1].shape[0] == t.ONE:
            return part
        return t.mul(
            Monomial.of(part.children[0]).scalar(), t.add(*[t.Trace(t.mul(*run[:-1], x)) for x in run[-1].terms])
        )

    spread = everywhere(split)(term)
    after = everywhere(cycled)(spread)
    return after if after != spread else None


def _count_gammas(term: t.Term) -> int:
    return sum(
        isinstance(part, t.Apply) and part.function in _GAMMAS and part != _ROOT_OF_PI for part in visible_parts(term)
    )


def _gammas_lowered(term: t.Term) -> t.Term:
    """Γ(z + 2) beside Γ(z), as z (z + 1) Γ(z)."""
    gammas = [base for base in Monomial.of(term).powers if isinstance(base, t.Apply) and base.function == "gamma"]
    for high, low in permutations(gammas, 2):
        (z,) = low.arguments
        if 0 < (gap := natural(algebra.multiplied_out(t.sub(high.arguments[0], z))) or 0) <= _MOST_LOWERED:
            return _gammas_lowered(replaced(term, high, t.mul(*[t.add(z, t.number(k)) for k in range(gap)], low)))
    return term


@rule(r"use $\Gamma(z + 1) = z \, \Gamma(z)$, and cancel", "no argument is a pole")
def gamma_recurrence(term: t.Term, context: Context) -> t.Term | None:
    def reduced(part: t.Term) -> t.Term:
        is_product = isinstance(part, t.Mul | t.Div) and _count_gammas(part)
        after = context.simplified(_gammas_lowered(context.simplified(part))) if is_product else part
        return after if _count_gammas(after) < _count_gammas(part) else part

    has_gamma = any(isinstance(part, t.Apply) and part.function in _GAMMAS[:2] for part in visible_parts(term))
    return _if_shorter(term, everywhere(reduced)(term)) if has_gamma else None


@rule(r"$\Gamma(1/2) = \sqrt{\pi}$")
def gamma_of_half(term: t.Term, context: Context) -> t.Term | None:
    has_it = _ROOT_OF_PI in visible_parts(term)
    return under_one_root(replaced(term, _ROOT_OF_PI, t.apply("sqrt", t.PI))) if has_it else None


@rule(r"$\Gamma(n + 1) = n!$")
def gamma_of_whole_number(term: t.Term, context: Context) -> t.Term | None:
    def known(part: t.Term) -> t.Term:
        count = natural(part.arguments[0]) if isinstance(part, t.Apply) and part.function == "gamma" else None
        return t.number(factorial(count - 1)) if count and count <= _LARGEST_WRITTEN_OUT else part

    after = everywhere(known)(term)
    return neat(after) if neat(after) != neat(term) else None


@rule("constant factors come out")
def factors_out(term: t.Term, context: Context) -> t.Term | None:
    after = algebra.factors_before_sums(term)
    return after if after != neat(term) else None


@rule("add the exponents")
def one_power(term: t.Term, context: Context) -> t.Term | None:
    after = algebra.exponents_added(term)
    if after == neat(term):
        return None
    return everywhere(lambda part: part.map(context.simplified) if _is_exponential(part) else part)(after)


def _is_exponential(term: t.Term) -> bool:
    return isinstance(term, t.Apply) and term.function == "exp"


@rule("simplify")
def simplify(term: t.Term, context: Context) -> t.Term | None:
    return _if_shorter(term, context.simplified(term))


@rule("simplify")
def simplify_much(term: t.Term, context: Context) -> t.Term | None:
    after = context.simplified(term)
    return after if bulk(after) < 0.6 * bulk(term) and not isinstance(term, t.Block) else None
