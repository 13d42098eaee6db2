"""Rules on a whole term that has no operator left: definitions, brackets, matrices and finite sums."""

from __future__ import annotations

from collections.abc import Iterator

from derive import terms as t
from derive.rewrite import algebra, matrices
from derive.rewrite.arranging import Monomial, Rewrite, everywhere, neat, signs_tidied, summands, visible_parts
from derive.rewrite.rule import Applied, Context, Made, Rule, rule


def _everywhere(name: str, words: str, rewrite: Rewrite, condition: str = "") -> Rule:
    def action(term: t.Term, context: Context) -> Made:
        after = rewrite(term)
        return None if neat(after) == neat(term) else signs_tidied(after)

    return Rule(name, words, condition, action)


densities = _everywhere("densities", "write out the density", algebra.densities_written, "the point is in the support")
logarithms = _everywhere("logarithms", "the laws of logarithms", algebra.logs_split, "each factor is positive")
norms = _everywhere("norms", "a squared norm is an inner product", matrices.norms_written)
brackets = _everywhere("brackets", "multiply out", algebra.multiplied_out)
into_bracket = _everywhere("into_bracket", "take the factor into the bracket", algebra.spread_once)
term_by_term = _everywhere("term_by_term", "sum term by term", algebra.by_linearity)
exchange = _everywhere("exchange", "exchange the sums", algebra.sums_exchanged, "the ranges are finite")
delta = _everywhere("delta", "the delta picks one term of the sum", algebra.deltas_summed, "its index is in the range")
reversal = _everywhere(
    "reversal", "the transpose or inverse of a product reverses its order", matrices.products_reversed
)
common_factors = _everywhere("common_factors", "take out the common factor", matrices.common_factors_out)
cyclic_trace = _everywhere("cyclic_trace", "the trace is cyclic", matrices.trace_cycled)
linear_trace = _everywhere("linear_trace", "the trace is linear", algebra.traces_spread)
determinant = _everywhere(
    "determinant", "the determinant of a product", matrices.determinants_of_factors, "the factors are square"
)
diagonal = _everywhere("diagonal", "a diagonal matrix acts entry by entry", matrices.diagonals_read)
entries = _everywhere("entries", "an entry of a product is a row times a column", matrices.entries_written)
squares = _everywhere("squares", "a number times its own transpose is a square", matrices.squares_paired)


def why_it_cancels(before: t.Term, after: t.Term) -> Applied:
    def count_units(term: t.Term) -> int:
        return sum(isinstance(part, t.Var) and part.has("unit") for part in visible_parts(term))

    is_unit = count_units(after) < count_units(before)
    return Applied(after, {"why": "a unit vector has the length $1$" if is_unit else "a matrix cancels its inverse"})


@rule("<why>", "it is invertible, or orthogonal")
def cancel(term: t.Term, context: Context) -> Made:
    after = matrices.cancelled(term)
    return None if neat(after) == neat(term) else why_it_cancels(term, signs_tidied(after))


def _names(term: t.Term) -> list[t.Named]:
    return list(dict.fromkeys(part for part in visible_parts(term) if isinstance(part, t.Named)))


@rule("the definition of $<names>$")
def definitions(term: t.Term, context: Context) -> Made:
    """The outermost names: those that no other of them is defined by."""
    names = _names(term)
    outer = [name for name in names if not any(name in other.value.walk() for other in names)]
    return Applied(algebra.definition_of(*outer)(term), {"names": ", ".join(map(t.to_latex, outer))}) if outer else None


@rule("the definition of $<name>$")
def own_definition(term: t.Term, context: Context) -> Made:
    return Applied(term.value, {"name": term}) if isinstance(term, t.Named) else None


@rule("the definition of $<name>$")
def entry_of_name(term: t.Term, context: Context) -> Made:
    entries_ = (part for part in visible_parts(term) if isinstance(part, t.Entry) and len(part.indices) == 2)
    name = next((entry.matrix for entry in entries_ if isinstance(entry.matrix, t.Named)), None)
    return name and Applied(algebra.definition_of(name)(term), {"name": name})


@rule("recognise $<name>$")
def recognise(term: t.Term, context: Context) -> Made:
    asked = (context.question, *context.lemmas)
    for name in dict.fromkeys(part for term_ in asked for part in term_.walk() if isinstance(part, t.Named)):
        if name != context.question and not isinstance(name.value, t.Add):
            after = algebra.recognised(name)(term)
            if name.shape and t.same_size(*name.shape) and isinstance(name.value, t.Mul):
                after = algebra.using(matrices.products_reversed(t.inverse(name.value)), t.inverse(name))(after)
            if after != neat(term):
                return Applied(after, {"name": name})
    return None


def _equations(context: Context) -> Iterator[t.Relation]:
    return (relation for relation in context.assumptions if relation.op == "=")


@rule("use $<equation>$")
def assumption(term: t.Term, context: Context) -> Made:
    for equation in _equations(context):
        if (after := algebra.using(neat(equation.left), equation.right)(term)) != neat(term):
            return Applied(after, {"equation": equation})
    return None


@rule("take the constant vectors into the sum")
def into_sum(term: t.Term, context: Context) -> Made:
    def moved(part: t.Term) -> t.Term:
        run = list(part.factors) if isinstance(part, t.Mul) and all(x.shape for x in part.factors) else []
        is_form = len(run) == 3 and not part.shape and isinstance(run[1], t.Sum)
        return algebra.under_one_sum(part) if is_form else part

    after = everywhere(moved)(neat(term))
    return after if after != neat(term) else None


@rule("an orthogonal matrix has the determinant $\\pm 1$")
def orthogonal_determinant(term: t.Term, context: Context) -> Made:
    parts = Monomial.of(term)
    for base, power in parts.powers.items():
        if isinstance(base, t.Det) and isinstance(base.matrix, t.Var) and base.matrix.has("orthogonal") and power == 2:
            del parts.powers[base]
            return parts.term()
    return None


@rule("collect the terms with $<inverse>$, whose factor is a multiple of $<matrix>$")
def beside_inverse(term: t.Term, context: Context) -> Made:
    """U K V + U C S' K V, with K the inverse of C⁻¹ + S', is U C (C⁻¹ + S') K V."""
    parts = [Monomial.of(part) for part in summands(term)]
    for inverse in (m for part in parts for m in part.matrices if isinstance(m, t.Pow) and isinstance(m.base, t.Add)):
        cuts = [(part, part.matrices.index(inverse)) for part in parts if inverse in part.matrices]
        if len(cuts) < 2 or len({tuple(part.matrices[cut:]) for part, cut in cuts}) > 1:
            continue
        heads = [t.mul(part.scalar(), *part.matrices[:cut] or [t.Identity(inverse.shape[0])]) for part, cut in cuts]
        factor = context.simplified(t.mul(t.add(*heads), inverse))
        if inverse not in factor.walk():
            rest = [part.term() for part in parts if inverse not in part.matrices]
            collected = t.mul(factor, inverse.base, *cuts[0][0].matrices[cuts[0][1] :])
            return Applied(t.add(*rest, collected), {"inverse": inverse, "matrix": inverse.base})
    return None
