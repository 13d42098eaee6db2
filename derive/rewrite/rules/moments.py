"""Means, variances and covariances."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derive import terms as t
from derive.rewrite.algebra import (
    by_linearity,
    densities_written,
    exponents_multiplied,
    is_random,
    multiplied_out,
    signs_spread,
)
from derive.rewrite.arranging import Monomial, neat, replaced, summands, transposed, visible_parts
from derive.rewrite.factors import natural
from derive.rewrite.matrices import products_reversed
from derive.rewrite.rule import Applied, Context, Made, rule
from derive.terms.models import parents, sources


def law_of(term: t.Term) -> t.Law | None:
    """Of a variable or a member of a family, where the law is a named one."""
    root = term.family if isinstance(term, t.Member) else term
    if not isinstance(root, t.Var) or not root.law or root.law.name not in t.LAWS:
        return None
    places = dict(zip([axis.index for axis in root.over], term.children[1:], strict=False))
    return t.Law(root.law.name, tuple(t.substitute(part, places) for part in root.law.parameters))


def fixed_law(term: t.Term) -> t.Law | None:
    law = law_of(term)
    return None if not law or sources(law) else law


def are_independent(one: t.Term, other: t.Term) -> bool:
    def roots(term: t.Term) -> set[object]:
        return {"any" if source.law and source.law.name == "any" else source for source in sources(term)}

    return roots(one).isdisjoint(roots(other))


def random_atoms(term: t.Term) -> list[t.Term]:
    """The random variables and members that the term mentions."""
    if isinstance(term, t.Var | t.Member) or not is_random(term):
        return [term] * is_random(term)
    parts = [o.value for o in term.given] if isinstance(term, t.Conditional) else term.children
    return list(dict.fromkeys(atom for part in parts for atom in random_atoms(part)))


def _is_asked_for(variable: t.Term, context: Context) -> bool:
    """Whether the question is a moment of this very variable, so that no table of moments may be quoted."""
    match context.question:
        case t.Expect(t.Pow(subject, t.Num()) | subject) | t.Covariance(subject, _) if not variable.shape:
            return subject == variable and law_of(variable) is not None and len(set(context.question.children)) == 1
    return False


@rule("linearity of expectation", "each part has an expectation")
def linearity(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Expect):
        return None
    after = _mean(term.body)
    return None if after == neat(term) else after


def _mean(body: t.Term) -> t.Term:
    """Term by term, however deep the brackets."""
    after, before = by_linearity(t.Expect(body)), neat(t.Expect(body))
    while after != before:
        after, before = by_linearity(after), after
    return after


@rule("the mean of the <law> law")
def known_mean(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Expect) or not (law := fixed_law(term.body)) or _is_asked_for(term.body, context):
        return None
    distribution = t.DISTRIBUTIONS[law.name]
    return Applied(distribution.mean(*law.parameters), {"law": distribution.words})


@rule("the variance of the <law> law")
def known_variance(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Covariance) or term.left != term.right or _is_asked_for(term.left, context):
        return None
    law = fixed_law(term.left)
    return law and Applied(
        t.DISTRIBUTIONS[law.name].variance(*law.parameters), {"law": t.DISTRIBUTIONS[law.name].words}
    )


def _is_affine(term: t.Term) -> bool:
    """Whether its variance follows from those of its variables."""
    if isinstance(term, t.Var | t.Member) or not is_random(term):
        return True
    if isinstance(term, t.Add | t.Named | t.Transpose | t.Sum):
        return all(map(_is_affine, term.children))
    varying = [part for part in term.children if is_random(part)]
    is_scaled = isinstance(term, t.Mul) or (isinstance(term, t.Div) and varying == [term.numerator])
    return is_scaled and len(varying) == 1 and _is_affine(varying[0])


def _has_named_laws(term: t.Term) -> bool:
    return all(source.law and source.law.name in t.LAWS for source in sources(term))


@rule("a mean square is the variance plus the square of the mean")
def mean_square(term: t.Term, context: Context) -> Made:
    match term:
        case t.Expect(t.Pow(base, t.Num(2))) if not base.shape:
            second = t.power(_mean(base), 2)
        case t.Expect(t.Mul((base, t.Transpose(other)))) if base == other and t.is_vector(base):
            second = t.mul(_mean(base), t.Transpose(_mean(base)))
        case _:
            return None
    is_estimate = all(isinstance(part, t.Named) for part in summands(base) if is_random(part))
    if not (is_estimate or _is_affine(base)) or not _has_named_laws(base) or _is_asked_for(base, context):
        return None
    is_asked_for = context.question == t.Covariance(base, base)
    varying = t.add(*[part for part in summands(base) if is_random(part)])
    return None if is_asked_for else t.add(t.Covariance(varying, varying), second)


@rule("a number is its own trace, and the trace is cyclic")
def trace_trick(term: t.Term, context: Context) -> Made:
    match term:
        case t.Expect(t.Mul((t.Transpose(left), *middle, right))) if not term.shape and right.shape:
            if not any(map(is_random, middle)) and is_random(left) and is_random(right):
                return t.Trace(t.mul(*middle, t.Expect(t.mul(right, t.Transpose(left)))))
    return None


@rule("the means of independent factors multiply", "the factors are independent")
def independent_factors(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Expect):
        return None
    match term.body:
        case t.Apply("exp", (exponent,)) if (total := _as_one_sum(exponent)) and has_independent_terms(
            total.variable, total.body
        ):
            return t.Product(total.variable, t.Expect(t.apply("exp", total.body)), total.low, total.high)
        case t.Product(index, body, low, high) if has_independent_terms(index, body):
            return t.Product(index, t.Expect(body), low, high)
        case t.Apply("exp", (exponent,)):
            factors: list[t.Term] = [t.apply("exp", part) for part in summands(multiplied_out(exponent))]
        case _:
            parts = Monomial.of(term.body)
            factors = [Monomial(Fraction(1), {base: power}).term() for base, power in parts.powers.items()]
            factors += parts.matrices
    for cut in range(1, len(factors)):
        one, other = t.mul(*factors[:cut]), t.mul(*factors[cut:])
        if are_independent(one, other):
            return t.mul(*[t.Expect(part) if is_random(part) else part for part in (one, other)])
    return None


def _as_one_sum(term: t.Term) -> t.Sum | None:
    """A constant multiple of a sum, with the constant inside."""
    varying = [(base, power) for base, power in Monomial.of(term).powers.items() if is_random(base)]
    match varying:
        case [(t.Sum() as total, 1)]:
            return replace(total, body=neat(t.mul(t.Div(term, total), total.body)))
    return None


@rule(r"a sum of independent <words> variables is <whole>: $<name> = <total> \sim <law>$", "they have one law")
def law_of_sum(term: t.Term, context: Context) -> Made:
    """Where the sum stands inside a function, so that linearity is no help."""
    for total in visible_parts(term.body) if isinstance(term, t.Expect) else ():
        if not isinstance(total, t.Sum) or not has_independent_terms(total.variable, total.body):
            continue
        law = fixed_law(total.body)
        if not law or total.variable in law.free or not (of_sum := t.DISTRIBUTIONS[law.name].of_sum):
            continue
        whole = of_sum(neat(t.add(total.high, t.neg(total.low), t.ONE)), *law.parameters)
        name = t.Var(context.unused("STUV", term), total.shape, law=whole)
        if random_atoms((after := replaced(term, total, name)).children[0]) == [name]:
            words = {"words": t.DISTRIBUTIONS[law.name].words, "whole": t.DISTRIBUTIONS[whole.name].words}
            return Applied(after, {**words, "name": name, "law": whole, "total": total})
    return None


def has_independent_terms(index: t.Var, body: t.Term) -> bool:
    atoms = random_atoms(t.unfold(body))
    own = all(isinstance(atom, t.Member) and atom.indices == (index,) for atom in atoms)
    return own and not any(parents(source) or (source.law and source.law.name == "any") for source in sources(body))


@rule(r"write $<x> = e^{<z>}$, with $<z> \sim <law>$")
def by_logarithm(term: t.Term, context: Context) -> Made:
    atoms = random_atoms(t.unfold(term.body)) if isinstance(term, t.Expect) else []
    if len(atoms) != 1 or not isinstance(x := atoms[0], t.Var) or not (law := fixed_law(x)) or law.name != "LogNormal":
        return None
    z = t.Var(context.unused("ZYUV", term), law=t.Law("Normal", law.parameters))
    after = exponents_multiplied(replaced(replaced(t.unfold(term), t.apply("log", x), z), x, t.apply("exp", z)))
    return Applied(after, {"x": x, "z": z, "law": t.Law("Normal", law.parameters)})


@rule("weigh the two outcomes of $<x>$")
def two_outcomes(term: t.Term, context: Context) -> Made:
    atoms = random_atoms(term.body) if isinstance(term, t.Expect) else []
    if len(atoms) != 1 or not (law := fixed_law(atoms[0])) or law.name != "Bernoulli" or _is_affine(term.children[0]):
        return None
    if any(isinstance(part, t.Sum | t.Product | t.Density | t.Named) for part in term.walk()):
        return None
    yes, no = (context.simplified(replaced(term.children[0], atoms[0], value)) for value in (t.ONE, t.ZERO))
    return Applied(t.add(t.mul(law.parameters[0], yes), t.mul(t.sub(t.ONE, law.parameters[0]), no)), {"x": atoms[0]})


@rule("the terms are independent and have the mean $0$, so only the products of equal ones and of pairs are left")
def centred_sum(term: t.Term, context: Context) -> Made:
    match term:
        case t.Expect(t.Pow(t.Sum(index, body) as whole, t.Num(2 | 3 | 4 as order))) if not _has_named_laws(body):
            if has_independent_terms(index, body) and context.holds(t.Expect(body), "=", t.ZERO):
                own, square = (t.Expect(t.power(body, int(k))) for k in (order, 2))
                if order < 4:
                    return replace(whole, body=own)
                pairs = t.mul(t.number(3), t.power(replace(whole, body=square), 2))
                return t.add(replace(whole, body=t.sub(own, t.mul(t.number(3), t.power(square, 2)))), pairs)
    return None


def _is_central_moment(term: t.Expect) -> bool:
    match term.body:
        case t.Pow(t.Add((x, t.Mul((t.MINUS_ONE, t.Expect(other))))), t.Num()):
            return x == other and not _has_named_laws(x)
    return False


@rule("multiply out")
def brackets(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Expect) or (_is_central_moment(term) and term != context.question):
        return None
    opened = multiplied_out(term.body)
    return t.Expect(opened) if len(summands(opened)) > 1 else None


@rule("a moment of the <law> law")
def higher_moment(term: t.Term, context: Context) -> Made:
    match term:
        case t.Expect(t.Pow(base, order)) if natural(order) and (law := fixed_law(base)):
            if not _is_asked_for(base, context):
                return Applied(context.value(term), {"law": t.DISTRIBUTIONS[law.name].words})
    return None


@rule("the mean of an entry under the <law> law")
def mean_of_entry(term: t.Term, context: Context) -> Made:
    match term:
        case t.Expect(t.Entry(vector)) if (law := fixed_law(vector)) and t.DISTRIBUTIONS[law.name].total:
            return Applied(context.value(term), {"law": t.DISTRIBUTIONS[law.name].words})
    return None


@rule("the mean of the logarithm of a share under the Dirichlet law")
def mean_log_share(term: t.Term, context: Context) -> Made:
    match term:
        case t.Expect(t.Apply("log", (t.Entry(shares, place),))) if law := fixed_law(shares):
            if law.name == "Dirichlet":
                weights, j = law.parameters[0], t.index(context.dummy("jlm", term))
                whole = t.Sum(j, t.Entry(weights, (j,)), t.ONE, weights.shape[0])
                return t.sub(t.apply("digamma", t.Entry(weights, place)), t.apply("digamma", whole))
    return None


def _sole_law(term: t.Term) -> tuple[t.Term, t.Law] | None:
    """The one variable over which to average; of several independent ones, the last."""
    atoms = random_atoms(term.body) if isinstance(term, t.Expect) else []
    laws = [fixed_law(atom) for atom in atoms]
    if not atoms or not all(laws) or len({t.root_variable(atom) for atom in atoms}) < len(atoms):
        return None
    bound = {part.variable for part in term.walk() if isinstance(part, t.Binder)}
    law = laws[-1]
    return (
        (atoms[-1], law) if law and bound.isdisjoint(atoms[-1].free) and not t.DISTRIBUTIONS[law.name].total else None
    )


def _averaged(term: t.Term, context: Context, discrete: bool) -> Made:
    found = _sole_law(term)
    if not found or not isinstance(term, t.Expect) or t.support_of(found[1]).integer != discrete:
        return None
    (atom, law), support = found, t.support_of(found[1])
    own = [atom.name.lower()] if isinstance(atom, t.Var) and len(atom.name) == 1 else []
    names = "kjmi" if discrete else [r"\mathbf{x}", r"\mathbf{u}"] if atom.shape else [*own, *"xyuv"]
    point = t.Var(context.dummy(names, term), atom.shape, t.INTEGERS if discrete else t.REALS)

    def put(part: t.Term) -> t.Term:
        return point if part == atom else put(part.value) if isinstance(part, t.Named) else part.map(put)

    value = put(term.body)
    body = t.mul(t.Expect(value) if is_random(value) else value, densities_written(t.Density(law, point)))
    return (t.Sum if discrete else t.Integral)(point, body, support.low or t.MINUS_INFINITY, support.high or t.INFINITY)


@rule("weigh each value by its probability")
def as_sum(term: t.Term, context: Context) -> Made:
    return _averaged(term, context, discrete=True)


@rule("integrate against the density")
def as_integral(term: t.Term, context: Context) -> Made:
    return _averaged(term, context, discrete=False)


def _scaled_parts(term: t.Term) -> list[tuple[t.Term, t.Term]]:
    """The random terms of a sum, each as a constant and what it multiplies."""
    found: dict[t.Term, list[t.Term]] = {}
    for parts in [Monomial.of(part) for part in summands(signs_spread(term)) if is_random(part)]:
        varying = Monomial(Fraction(1), {base: e for base, e in parts.powers.items() if is_random(base)}).term()
        scale = Monomial(parts.coefficient, {base: e for base, e in parts.powers.items() if not is_random(base)}).term()
        run = parts.matrices
        if not run and isinstance(varying, t.Mul) and all(factor.shape for factor in varying.factors):
            run, varying = list(varying.factors), t.ONE
            run = run if is_random(run[-1]) else [transposed(factor) for factor in reversed(run)]
        cut = next((place for place, factor in enumerate(run) if is_random(factor)), len(run))
        if varying != t.ONE and cut < len(run):
            cut = 0
        front, core = t.mul(scale, *run[:cut]), t.mul(varying, *run[cut:])
        for inner_front, inner in _scaled_parts(core) if isinstance(core, t.Add) else [(t.ONE, core)]:
            found.setdefault(inner, []).append(neat(t.mul(front, inner_front)))
    return [(_front(fronts, core), core) for core, fronts in found.items()]


def _front(fronts: list[t.Term], core: t.Term) -> t.Term:
    if any(front.shape for front in fronts):
        fronts = [front if front.shape else t.mul(front, t.Identity(core.shape[0])) for front in fronts]
    return neat(t.add(*fronts))


def _covariance(one: tuple[t.Term, t.Term], other: tuple[t.Term, t.Term]) -> t.Term:
    sides = [one[1], other[1]]
    if all(isinstance(side, t.Var) and not (side.shape or law_of(side)) for side in sides):
        sides.sort(key=t.to_latex)  # so that Cov(Y, X) meets Cov(X, Y)
    return t.mul(one[0], t.Covariance(*sides), products_reversed(t.transpose(other[0])))


@rule("<how>")
def constants_out(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Covariance):
        return None
    left, right = _scaled_parts(term.left), _scaled_parts(term.right)
    if not left or not right:
        return Applied(t.zeros(term.shape), {"how": "a constant has no variance"})
    if len(left) > 1 or len(right) > 1 or neat(after := _covariance(left[0], right[0])) == neat(term):
        return None
    how = "a constant factor comes out" + " squared" * (term.left == term.right and not left[0][0].shape)
    return Applied(
        after, {"how": "adding a constant changes no variance" if left[0][0] == right[0][0] == t.ONE else how}
    )


@rule("the variances of independent terms add", "the terms are independent")
def variances_add(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Covariance) or term.left != term.right:
        return None
    if isinstance(term.left, t.Sum) and has_independent_terms(term.left.variable, term.left.body):
        return replace(term.left, body=t.Covariance(term.left.body, term.left.body))
    parts = _scaled_parts(term.left)
    pairs = [(one, other) for place, one in enumerate(parts) for other in parts[:place]]
    if pairs and all(are_independent(one[1], other[1]) for one, other in pairs):
        return t.add(*[_covariance(part, part) for part in parts])
    return None


@rule("the covariance is linear in each side")
def bilinear(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Covariance):
        return None
    left, right = _scaled_parts(term.left), _scaled_parts(term.right)
    if len(left) * len(right) < 2:
        return None
    if term.left == term.right and not any(core.shape for _, core in left):
        mixed = [t.mul(t.TWO, _covariance(one, other)) for k, other in enumerate(left) for one in left[:k]]
        return t.add(*[_covariance(part, part) for part in left], *mixed)
    return t.add(*[_covariance(one, other) for one in left for other in right])


@rule("independent variables have no covariance", "they are independent")
def uncorrelated(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Covariance):
        return None
    if are_independent(term.left, term.right):
        return t.zeros(term.shape)
    for one, other in ((term.left, term.right), (term.right, term.left)):
        if isinstance(other, t.Sum) and has_independent_terms(other.variable, other.body):
            index = one.variable if isinstance(one, t.Sum) else next(iter(random_atoms(one)[0].children[1:]), None)
            body = one.body if isinstance(one, t.Sum) else one
            if isinstance(index, t.Var) and has_independent_terms(index, body) and term.left != term.right:
                pair = (body, t.substitute(other.body, {other.variable: index}))
                inner = t.Covariance(*(pair if one is term.left else pair[::-1]))
                return replace(one, body=inner) if isinstance(one, t.Sum) else inner
    return None


def _squares_about_mean(term: t.Term, context: Context) -> tuple[t.Term, t.Law] | None:
    """For Σ (Xₙ - X̄)² of normal samples: their variance, and the law that it has once divided by that."""
    match term:
        case t.Sum(index, t.Pow(t.Add((sample, _)) as gap, t.Num(2)), t.ONE, count):
            law = fixed_law(sample)
            if not law or law.name != "Normal" or index in law.free:
                return None
            if context.holds(t.Sum(index, gap, t.ONE, count), "=", t.ZERO):
                return law.parameters[1], t.Law("ChiSquared", (neat(t.sub(count, t.ONE)),))
    return None


@rule(r"for normal samples, the squares about their mean add up to $<spread>$ times $<q> \sim <law>$")
def cochran(term: t.Term, context: Context) -> Made:
    found = isinstance(term, t.Covariance) and term.left == term.right and _squares_about_mean(term.left, context)
    if not found or not context.holds(found[1].parameters[0], ">", t.ZERO):
        return None
    q = t.Var(context.unused("QUW", term), law=found[1])
    return Applied(t.Covariance(t.mul(found[0], q), t.mul(found[0], q)), {"spread": found[0], "q": q, "law": found[1]})


@rule(r"for normal samples, the squares about their mean have the <moment> of $<spread> \, <law>$")
def moment_of_squares(term: t.Term, context: Context) -> Made:
    """It holds for one sample too, where there is no such law. The mean is left to be derived where it is asked for."""
    is_mean = isinstance(term, t.Expect)
    if not (is_mean or (isinstance(term, t.Covariance) and term.left == term.right)):
        return None
    parts = Monomial.of(term.children[0])
    varying = [base for base, power in parts.powers.items() if is_random(base) and power == 1]
    if len(varying) != 1 or not (found := _squares_about_mean(varying[0], context)):
        return None
    if is_mean and not any(isinstance(x, t.Pow) and varying[0] in x.base.walk() for x in context.question.walk()):
        return None
    scale, (count,) = neat(t.mul(t.Div(term.children[0], varying[0]), found[0])), found[1].parameters
    value = t.mul(scale, count) if is_mean else t.mul(t.TWO, t.power(scale, 2), count)
    return Applied(value, {"moment": "mean" if is_mean else "variance", "spread": found[0], "law": found[1]})


@rule("the <what> is the mean of the <product> less the <product> of the <means>")
def by_moments(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Covariance) or not (_has_named_laws(term) or term == context.question):
        return None
    left, right = term.left, term.right
    if left == right and not left.shape:
        after = t.sub(t.Expect(t.power(left, 2)), t.power(t.Expect(left), 2))
        return Applied(after, {"what": "variance", "product": "square", "means": "mean"})
    after = t.sub(t.Expect(t.mul(left, t.transpose(right))), t.mul(t.Expect(left), t.transpose(t.Expect(right))))
    return Applied(after, {"what": "covariance", "product": "product", "means": "means"})


def _conditions(term: t.Term) -> tuple[t.Observed, ...]:
    """All else that must be known for the last variable of a model to have its own law."""
    atoms = random_atoms(t.add(*[t.Norm(part) for part in term.children]))
    roots = [root for atom in atoms if (root := t.root_variable(atom))]
    known = [parent for root in roots for parent in parents(root)]
    known += [root for root in roots if root in sources(*known)]
    if any(isinstance(part, t.Named) and is_random(part) for part in visible_parts(term)):
        return ()
    return tuple(t.Observed(variable, variable) for variable in sources(*known) if variable in known)


@rule("the tower rule: condition on $<given>$", "the expectation exists")
def tower(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Expect) or not (given := _conditions(term)):
        return None
    return Applied(t.Expect(t.Conditional(term, given)), {"given": ", ".join(map(t.to_latex, given))})


@rule("the law of total <what>: condition on $<given>$", "the second moments exist")
def total_variance(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Covariance) or not (given := _conditions(term)):
        return None
    fixed = {observation.subject for observation in given}
    means = [
        side if set(sources(side)) & side.free <= fixed else t.Conditional(t.Expect(side), given)
        for side in term.children
    ]
    within = [] if set(means) & set(term.children) else [t.Expect(t.Conditional(term, given))]
    what = "variance" if term.left == term.right else "covariance"
    return Applied(t.add(*within, t.Covariance(*means)), {"what": what, "given": ", ".join(map(t.to_latex, given))})
