"""Conditioning, marginals and information."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.prove import conditioning
from derive.rewrite.algebra import is_random
from derive.rewrite.arranging import Monomial, neat, visible_parts
from derive.rewrite.rule import Applied, Context, Made, rule
from derive.rewrite.rules.moments import law_of
from derive.terms import models
from derive.terms.models import Intractable, Joint, as_observed, given_that, law_given, sources


def _parts(term: t.Term) -> tuple[t.Term, tuple[t.Observed, ...]]:
    return (term.quantity, term.given) if isinstance(term, t.Conditional) else (term, ())


def _own_law(subject: t.Term, given: tuple[t.Observed, ...]) -> t.Law | None:
    root = t.root_variable(subject)
    if (
        not root
        or isinstance(subject, t.Entry)
        or (subject == root and root.over)
        or not (law := law_given(root, given))
    ):
        return None
    return law_of(t.Member(replace(root, law=law), subject.indices)) if isinstance(subject, t.Member) else law


@rule("the <moment> of the <law> law")
def moment_given_parameters(term: t.Term, context: Context) -> Made:
    quantity, given = _parts(term)
    if not given or not isinstance(quantity, t.Expect | t.Covariance) or len(set(quantity.children)) > 1:
        return None
    if not (law := _own_law(quantity.children[0], given)):
        return None
    distribution = t.DISTRIBUTIONS[law.name]
    moment = "mean" if isinstance(quantity, t.Expect) else "variance"
    return Applied(getattr(distribution, moment)(*law.parameters), {"moment": moment, "law": distribution.words})


@rule("what is given acts as a constant")
def known_factors_out(term: t.Term, context: Context) -> Made:
    quantity, given = _parts(term)
    if not given or not isinstance(quantity, t.Expect):
        return None
    values = {o.subject: o.value for o in given if isinstance(o.subject, t.Var)}

    def is_known(part: t.Term) -> bool:
        return {variable for variable in part.free if variable.law} <= set(values)

    def mean(body: t.Term) -> t.Term:
        if is_known(body):
            return t.substitute(body, values)
        if isinstance(body, t.Add | t.Sum | t.Transpose):
            return (
                body.map(lambda part: mean(part) if part.shape == body.shape or isinstance(body, t.Transpose) else part)
                if not isinstance(body, t.Sum)
                else replace(body, body=mean(body.body))
            )
        parts = Monomial.of(body)
        known = {base: parts.powers.pop(base) for base in list(parts.powers) if is_known(base)}
        cut = next((place for place, matrix in enumerate(parts.matrices) if not is_known(matrix)), 0)
        front = t.mul(Monomial(parts.coefficient, known).term(), *parts.matrices[:cut])
        rest = t.mul(Monomial(powers=parts.powers).term(), *parts.matrices[cut:])
        return t.Conditional(t.Expect(body), given) if front == t.ONE else t.mul(mean(front), mean(rest))

    return mean(neat(quantity.body))


@rule("average over the conditional law")
def given_parameters(term: t.Term, context: Context) -> Made:
    quantity, given = _parts(term)
    if not given or isinstance(quantity, t.Marginal) or not models.tells_only_of_parameters(quantity, given):
        return None
    return context.value(term)


@rule("the law of $<subject>$")
def own_density(term: t.Term, context: Context) -> Made:
    match _parts(term):
        case t.Marginal((t.Observed(subject, value),)), given if law := _own_law(subject, given):
            return Applied(t.Density(law, value), {"subject": subject})
    return None


def is_normal_update(term: t.Term) -> bool:
    """Whether the formulas for jointly normal variables answer it. Several observations are left to Bayes' rule."""
    quantity, given = _parts(term)
    several = len(given) > 1 and not any(o.subject.shape or not law_of(o.subject) for o in given)
    return isinstance(term, t.Conditional | t.Marginal) and not several and bool(conditioning.by_normality(term))


@rule("the conditional <moment> of jointly normal variables", "what is given has an invertible covariance")
def normal_conditioning(term: t.Term, context: Context) -> Made:
    quantity, given = _parts(term)
    if not given or isinstance(quantity, t.Marginal) or not is_normal_update(term):
        return None
    after = conditioning.by_normality(term)
    if after and isinstance(quantity, t.Covariance) and len(given) == 1 and not given[0].subject.shape:
        (x, other), y = quantity.children, given[0].subject
        after = t.sub(
            quantity, t.Div(t.mul(t.Covariance(x, y), t.transpose(t.Covariance(other, y))), t.Covariance(y, y))
        )
    return after and Applied(after, {"moment": "mean" if isinstance(quantity, t.Expect) else "covariance"})


@rule("in a linear model with normal noise, $<subject>$ is normal")
def normal_density(term: t.Term, context: Context) -> Made:
    quantity, given = _parts(term)
    if not isinstance(quantity, t.Marginal) or not is_normal_update(term) or _posterior_for(term, context):
        return None
    after = conditioning.by_normality(term)
    subject = t.to_latex(quantity.observations[0].subject) + r" \mid " * bool(given) + ", ".join(map(t.to_latex, given))
    return after and Applied(after, {"subject": subject})


@rule("integrate out $<hidden>$")
def marginalise(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Marginal):
        return None
    try:
        joint = Joint.of(term.observations)
    except Intractable:
        return None
    hidden = ", ".join(variable.name for variable, _, _ in joint.hidden)
    return Applied(joint.integral(t.ONE), {"hidden": hidden}) if hidden else None


@rule("the joint density is the product of the conditional ones")
def joint_density(term: t.Term, context: Context) -> Made:
    try:
        joint = Joint.of(term.observations) if isinstance(term, t.Marginal) else None
    except Intractable:
        return None
    return joint.integral(t.ONE) if joint and not joint.hidden else None


def posterior_needed(term: t.Term) -> t.Conditional | None:
    """The density of the one hidden variable, where that is the way to answer this question."""
    quantity, given = _parts(term)
    subjects = [o.subject for o in quantity.observations] if isinstance(quantity, t.Marginal) else quantity.children
    if not given or models.tells_only_of_parameters(t.add(*map(t.Norm, subjects)), given):
        return None
    if is_normal_update(term) and not (isinstance(quantity, t.Marginal) and subjects[0] not in sources(*given)):
        return None
    found = conditioning.dirichlet_posterior(given)
    try:
        hidden = [found[0]] if found else Joint.of(given).hidden_variables
    except Intractable:
        return None
    if len(hidden) != 1 or (isinstance(quantity, t.Marginal) and subjects == hidden):
        return None
    return t.Conditional(t.Marginal(as_observed(hidden)), given)


def _posterior_for(term: t.Term, context: Context) -> tuple[t.Var, t.Law] | None:
    needed = posterior_needed(term)
    found = context.lemmas.get(needed) if needed else None
    return (found.point, found.law) if isinstance(found, t.Density) and isinstance(found.point, t.Var) else None


@rule("the <moment> of the <law> law, which is the posterior")
def posterior_moment(term: t.Term, context: Context) -> Made:
    found, quantity = _posterior_for(term, context), _parts(term)[0]
    if not found or isinstance(quantity, t.Marginal) or set(quantity.children) != {found[0]}:
        return None
    distribution = t.DISTRIBUTIONS[found[1].name]
    moment = "mean" if isinstance(quantity, t.Expect) else "variance"
    return Applied(getattr(distribution, moment)(*found[1].parameters), {"moment": moment, "law": distribution.words})


@rule("the law of total <what>: condition on $<hidden>$ too")
def through_parameter(term: t.Term, context: Context) -> Made:
    """The mean or variance of the next observation."""
    found, (quantity, given) = _posterior_for(term, context), _parts(term)
    if not found or isinstance(quantity, t.Marginal) or len(set(quantity.children)) > 1:
        return None
    if not (law := _own_law(quantity.children[0], as_observed([found[0]]))):
        return None
    mean, spread = (getattr(t.DISTRIBUTIONS[law.name], name)(*law.parameters) for name in ("mean", "variance"))
    if isinstance(quantity, t.Expect):
        return Applied(t.Conditional(t.Expect(mean), given), {"what": "expectation", "hidden": found[0]})
    within = t.Conditional(t.Expect(spread), given) if is_random(spread) else spread
    between = t.Conditional(t.Covariance(mean, mean), given)
    return Applied(t.add(within, between), {"what": "variance", "hidden": found[0]})


@rule("average over the posterior of $<hidden>$")
def over_posterior(term: t.Term, context: Context) -> Made:
    found, quantity = _posterior_for(term, context), _parts(term)[0]
    if not found or isinstance(quantity, t.Covariance):
        return None
    hidden, posterior = found
    weight = quantity.body if isinstance(quantity, t.Expect) else t.ONE
    if isinstance(quantity, t.Marginal):
        laws = [_own_law(observation.subject, as_observed([hidden])) for observation in quantity.observations]
        if not all(laws):
            return None
        weight = t.mul(*[t.Density(law, o.value) for law, o in zip(laws, quantity.observations, strict=True) if law])
    if t.DISTRIBUTIONS[posterior.name].total:
        return Applied(context.value(term), {"hidden": hidden})
    support = t.support_of(posterior)
    point = t.Var(models.value_name(hidden), hidden.dims, t.INTEGERS if support.integer else t.REALS)
    point = t.fresh(point, [variable for variable in t.variables(term) if variable != hidden])
    body = t.mul(t.substitute(weight, {hidden: point}), t.Density(posterior, point))
    binder = t.Sum if support.integer else t.Integral
    return Applied(binder(point, body, support.low or t.MINUS_INFINITY, support.high or t.INFINITY), {"hidden": hidden})


@rule("a normal law whose mean is normal too is normal, and the variances add")
def normal_mixture(term: t.Term, context: Context) -> Made:
    return None if term in context.question.walk() else mixed_normal(term, context)


def mixed_normal(term: t.Term, context: Context) -> t.Density | None:
    """The integral of a normal density against one of its mean."""
    if not isinstance(term, t.Integral) or term.low != t.MINUS_INFINITY:
        return None
    w, densities = term.variable, list(Monomial.of(term.body).powers)
    normal = [part for part in densities if isinstance(part, t.Density) and part.law.name == "Normal"]
    if len(normal) != 2 or len(densities) != 2 or sum(part.point == w for part in normal) != 1:
        return None
    outer, inner = sorted(normal, key=lambda part: part.point == w)
    (mean, noise), (centre, spread) = outer.law.parameters, inner.law.parameters
    gain = context.value(t.Derivative(mean, w))
    gain = t.transpose(gain) if w.dims and not mean.shape else gain
    if w in gain.free | noise.free:
        return None
    total = t.add(noise, t.mul(gain, spread, t.transpose(gain)))
    return t.Density(t.Law("Normal", (t.substitute(mean, {w: centre}), total)), outer.point)


@rule("the conditional variance by its moments")
def conditional_variance(term: t.Term, context: Context) -> Made:
    return models.definition(term).term if isinstance(_parts(term)[0], t.Covariance) and _parts(term)[1] else None


@rule("Bayes' rule")
def conditional_by_definition(term: t.Term, context: Context) -> Made:
    try:
        meaning = models.definition(term) if isinstance(term, t.Conditional) else None
    except Intractable:
        return None
    return meaning.term if meaning and not meaning.values else None


@rule("the definition of mutual information")
def information(term: t.Term, context: Context) -> Made:
    return models.definition(term).term if isinstance(term, t.Information) else None


@rule("the entropy of a normal law")
def normal_entropy(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Entropy) or len(term.subjects) > 1 or isinstance(x := term.subjects[0], t.Law):
        return None
    is_asked_for = term == context.question and not term.given and isinstance(x, t.Var) and not models.parents(x)
    if is_asked_for or not conditioning.are_jointly_normal(x, *term.given):
        return None
    spread = t.mul(t.TWO, t.PI, t.E, given_that(t.Covariance(x, x), as_observed(term.given)))
    return t.mul(t.HALF, t.apply("log", t.Det(spread) if x.shape else spread))


@rule("the chain rule for entropy")
def joint_entropy(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Entropy) or len(term.subjects) < 2:
        return None
    first, *others = sorted(term.subjects, key=lambda subject: len(sources(subject)))
    return t.add(t.Entropy((first,), term.given), t.Entropy(tuple(others), (*term.given, first)))


@rule("the entropy of two outcomes")
def binary_entropy(term: t.Term, context: Context) -> Made:
    match term:
        case t.Entropy((t.Var(law=t.Law("Bernoulli")) as x,), given) if (
            term != context.question or given or models.parents(x)
        ):
            chance = given_that(t.Expect(x), as_observed(given))
            entropy = t.add(*[t.neg(t.mul(p, t.apply("log", p))) for p in (chance, t.sub(t.ONE, chance))])
            return t.Expect(entropy) if given else entropy
    return None


def _drawn(law: t.Law, context: Context, *near: t.Term) -> t.Var:
    names = [rf"\mathbf{{{letter}}}" for letter in "xzuv"] if t.shape_of_law(law) else "XYZUVWT"
    return t.Var(context.unused(names, *near), t.shape_of_law(law), law=law)


@rule("the definition of entropy<drawn>")
def entropy(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Entropy):
        return None
    x, drawn = term.subjects[0], ""
    if isinstance(x, t.Law):
        x, law = _drawn(x, context, term), x
        drawn = rf", with ${t.to_latex(x)} \sim {t.to_latex(law)}$"
    own = _own_law(x, as_observed(term.given))
    return Applied(
        t.neg(t.Expect(t.apply("log", t.Density(own, x)))) if own else models.definition(term).term, {"drawn": drawn}
    )


@rule(r"the definition of the divergence, with $<x> \sim <law>$")
def divergence(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Divergence):
        return None
    x = _drawn(term.left, context, term)
    logs = [t.apply("log", t.Density(law, x)) for law in (term.left, term.right)]
    return Applied(t.Expect(t.sub(*logs)), {"x": x, "law": term.left})


def lemmas_for(term: t.Term) -> list[t.Term]:
    """The posteriors to derive before the question itself."""
    return list(dict.fromkeys(filter(None, map(posterior_needed, visible_parts(term)))))
