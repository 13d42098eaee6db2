"""Rules that make the body of an operator ready, and those that tidy a result."""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations

from derive import prove
from derive import terms as t
from derive.rewrite import algebra, matrices
from derive.rewrite.arranging import Monomial, Rewrite, bulk, everywhere, neat, replaced, under_one_root, visible_parts
from derive.rewrite.asking import NoValue
from derive.rewrite.factors import natural
from derive.rewrite.operators import is_normalised, is_unfinished
from derive.rewrite.rule import Applied, Context, rule
from derive.rewrite.rules.moments import law_of, random_atoms

_WITH_BODY = t.Derivative | t.Integral | t.Sum | t.Product | t.Expect | t.Limit
_GAMMAS = ("gamma", "beta", "factorial", "binomial")
_ROOT_OF_PI = t.apply("gamma", t.HALF)
_MOST_LOWERED = 4


def varies_in(operator: t.Term, part: t.Term) -> bool:
    """Whether the part changes as the operator's variable does."""
    if isinstance(operator, t.Derivative):
        return t.root_variable(operator.by) in part.free
    return operator.variable in part.free if isinstance(operator, t.Binder) else algebra.is_random(part)


def in_body(operator: t.Term, rewrite: Rewrite) -> t.Term | None:
    """The operator with its body rewritten, if that does more than to tidy it."""
    if isinstance(operator, t.Covariance):
        after: t.Term = t.Covariance(rewrite(operator.left), rewrite(operator.right))
    elif isinstance(operator, _WITH_BODY):
        after = replace(operator, body=rewrite(operator.body))
    else:
        return None
    return after if neat(after) != neat(operator) else None


def _opened(operator: t.Term, names: list[t.Term]) -> Applied | None:
    after = names and in_body(operator, algebra.definition_of(*names))
    return Applied(after, {"names": ", ".join(dict.fromkeys(map(t.to_latex, names)))}) if after else None


@rule("the definition of $<names>$")
def definition(term: t.Term, context: Context) -> Applied | None:
    if isinstance(term, t.Named):
        return Applied(term.value, {"names": term})
    if isinstance(term, t.Derivative):
        return _opened(term, [term.body]) if isinstance(term.body, t.Named) else None
    return inner_definitions.action(term, context) if isinstance(term, t.Binder) else None  # type: ignore[return-value]


@rule("the definition of $<names>$")
def inner_definitions(term: t.Term, context: Context) -> Applied | None:
    return _opened(term, [part for part in visible_parts(term) if isinstance(part, t.Named) and varies_in(term, part)])


@rule("write out the density", "the point lies in the support")
def density(term: t.Term, context: Context) -> t.Term | None:
    return in_body(term, algebra.densities_written)


@rule("the laws of logarithms", "each factor is positive")
def logarithms(term: t.Term, context: Context) -> t.Term | None:
    def split(part: t.Term) -> t.Term:
        if not (isinstance(part, t.Apply) and part.function == "log" and varies_in(term, part)):
            return part
        inside = part.arguments[0]
        if isinstance(inside, t.Add) and any(isinstance(piece, t.Div) for piece in inside.walk()):
            inside = algebra.over_one_denominator(inside) or inside
        return algebra.logs_split(t.apply("log", inside))

    logs = [part for part in visible_parts(term) if split(part) != part and split(part) != neat(part)]
    return in_body(term, lambda body: algebra.signs_spread(everywhere(split)(body))) if logs else None


@rule("a squared norm is an inner product")
def norm_as_product(term: t.Term, context: Context) -> t.Term | None:
    return in_body(term, matrices.norms_written)


@rule("simplify")
def shorter_body(term: t.Term, context: Context) -> t.Term | None:
    """Between two operators, as between the two derivatives of a Hessian."""
    if isinstance(term, t.Derivative) and isinstance(term.by, t.Entry | t.Member):
        return None
    if isinstance(term, t.Expect) and not isinstance(term.body, t.Pow):
        return None  # it would undo what has been multiplied out
    if not isinstance(term, t.Derivative | t.Expect | t.Integral) or term in context.question.walk():
        return None
    after = in_body(term, (context.inside(term) if isinstance(term, t.Integral) else context).simplified)
    return after if after and bulk(after) < 0.7 * bulk(term) else None


@rule("as found above")
def found_above(term: t.Term, context: Context) -> t.Term | None:
    if isinstance(term, t.Derivative) and term.body in context.lemmas:
        return t.Derivative(context.lemmas[term.body], term.by)
    return None if term == context.question else context.lemmas.get(term)


@rule("")
def square_put_back(term: t.Term, context: Context) -> t.Term | None:
    """Once the derivative by σ² is taken, σ² is a square again. That makes no step of its own."""
    is_square = isinstance(term, t.At) and term.variable.name == t.to_latex(term.value).replace("{2}", "2")
    return value_put_in.action(term, context) if is_square else None  # type: ignore[return-value]


@rule("put in the value")
def value_put_in(term: t.Term, context: Context) -> t.Term | None:
    return t.substitute(term.body, {term.variable: term.value}) if isinstance(term, t.At) else None


@rule("expand by cofactors along the first row")
def cofactors(term: t.Term, context: Context) -> t.Term | None:
    if isinstance(term, t.Det) and isinstance(term.matrix, t.Block) and len(term.matrix.rows) > 2:
        return None if any(cell.shape for cell in term.matrix.children) else matrices.by_first_row(term)
    return None


@rule("a $2 \\times 2$ determinant is the difference of the products along its diagonals")
def small_determinant(term: t.Term, context: Context) -> t.Term | None:
    if isinstance(term, t.Det) and isinstance(term.matrix, t.Block) and len(term.matrix.rows) == 2:
        return None if any(cell.shape for cell in term.matrix.children) else matrices.by_first_row(term)
    return None


@rule("<rules>")
def by_the_prover(term: t.Term, context: Context) -> Applied | None:
    """Where no rule of ours leads on. The reason names the prover's own rules."""
    if isinstance(term, t.Expect) and len(atoms := random_atoms(term.body)) == 1 and not law_of(atoms[0]):
        return None  # one moment of an unknown law is as good as another
    worked = None if is_normalised(term) else prove.closed_form(term, context.assumptions)
    if not worked or is_unfinished(worked.term) or t.alpha_equal(neat(worked.term), neat(term)):
        return None
    if isinstance(term, t.Sum | t.Product) and any(isinstance(part, type(term)) for part in worked.term.walk()):
        raise NoValue
    return Applied(context.value(term), {"rules": worked.reason})


def _if_shorter(term: t.Term, after: t.Term) -> t.Term | None:
    before = bulk(neat(term))
    return after if bulk(after) < before - max(1.1, before / 20) else None


@rule("a matrix cancels its inverse", "it is invertible")
def inverse_cancels(term: t.Term, context: Context) -> t.Term | None:
    return _if_shorter(term, matrices.cancelled(term))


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
