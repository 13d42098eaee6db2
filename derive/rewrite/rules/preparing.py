"""Rules that make the body of an operator ready, and the prover as the last resort."""

from __future__ import annotations

from dataclasses import replace

from derive import prove
from derive import terms as t
from derive.rewrite import algebra, matrices
from derive.rewrite.arranging import Rewrite, bulk, everywhere, neat, visible_parts
from derive.rewrite.asking import NoValue
from derive.rewrite.operators import is_normalised, is_unfinished
from derive.rewrite.rule import Applied, Context, Made, rule
from derive.rewrite.rules.cases import one_table
from derive.rewrite.rules.moments import law_of, random_atoms

_WITH_BODY = t.Derivative | t.Integral | t.Sum | t.Product | t.Expect | t.Limit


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
def definition(term: t.Term, context: Context) -> Made:
    if isinstance(term, t.Named):
        return Applied(term.value, {"names": term})
    if isinstance(term, t.Derivative):
        return _opened(term, [term.body]) if isinstance(term.body, t.Named) else None
    return inner_definitions.action(term, context) if isinstance(term, t.Binder) else None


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
def square_put_back(term: t.Term, context: Context) -> Made:
    """Once the derivative by σ² is taken, σ² is a square again. That makes no step of its own."""
    is_square = isinstance(term, t.At) and term.variable.name == t.to_latex(term.value).replace("{2}", "2")
    return value_put_in.action(term, context) if is_square else None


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
    if isinstance(term, t.Covariance) and all(isinstance(x, t.Var) and not law_of(x) for x in term.children):
        return None
    worked = None if is_normalised(term) else prove.closed_form(term, context.assumptions)
    if not worked or is_unfinished(worked.term) or t.alpha_equal(neat(worked.term), neat(term)):
        return None
    if isinstance(term, t.Sum | t.Product) and any(isinstance(part, type(term)) for part in worked.term.walk()):
        raise NoValue
    value = context.value(term)
    table = one_table.apply(value, context)
    return Applied(table[0] if table else value, {"rules": worked.reason})
