"""Two theorems on conditioning, which spare the prover an integral. The evaluator uses neither."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive import terms as t
from derive.terms.models import Definition, as_value, parents, sources


def are_jointly_normal(*terms: t.Term) -> bool:
    """Whether each is affine in normal variables, whose means are affine too, and whose variances are constants."""
    laws = [variable.law for variable in sources(*terms) if variable.law]
    if not laws or any(law.name != "Normal" or sources(law.parameters[1]) for law in laws):
        return False
    return all(map(_is_affine, (*terms, *[law.parameters[0] for law in laws])))


def _is_affine(term: t.Term) -> bool:
    if not sources(term):
        return True
    match term:
        case t.Var():
            return not term.over
        case t.Member(_, indices):
            return not sources(*indices)
        case t.Add() | t.Named() | t.Transpose() | t.Block():
            return all(map(_is_affine, term.children))
        case t.Mul(factors):
            return sum(bool(sources(factor)) for factor in factors) == 1 and all(map(_is_affine, factors))
        case t.Div(inner, _) | t.Entry(inner, _):
            return _is_affine(inner) and not sources(*term.children[1:])
        case t.Sum(_, body, low, high):
            return _is_affine(body) and not sources(low, high) and high != t.INFINITY
    return False


def by_normality(term: t.Term) -> t.Term | None:
    """A conditional mean, covariance or density in plain moments, with the last observation taken into account."""
    quantity, given = (term.quantity, term.given) if isinstance(term, t.Conditional) else (term, ())
    subjects = [o.subject for o in quantity.observations] if isinstance(quantity, t.Marginal) else quantity.children
    everything = [*subjects, *[observation.subject for observation in given]]
    if not are_jointly_normal(*everything) or any(part.shape[1:] not in ((), (t.ONE,)) for part in everything):
        return None

    def under(inner: t.Term, observations: Sequence[t.Observed]) -> t.Term:
        return t.Conditional(inner, tuple(observations)) if observations else inner

    if isinstance(quantity, t.Marginal):
        first, *others = quantity.observations
        moments = (t.Expect(first.subject), t.Covariance(first.subject, first.subject))
        density = t.Density(t.Law("Normal", tuple(under(moment, given) for moment in moments)), first.value)
        return t.mul(density, under(t.Marginal(tuple(others)), (*given, first))) if others else density
    *earlier, last = given
    y, x = last.subject, subjects[0]
    across, spread = (under(t.Covariance(one, y), earlier) for one in (x, y))
    gain = t.mul(across, t.inverse(spread)) if spread.shape else t.Div(across, spread)
    if isinstance(quantity, t.Expect):
        return t.add(under(quantity, earlier), t.mul(gain, t.sub(last.value, under(t.Expect(y), earlier))))
    return t.sub(under(quantity, earlier), t.mul(gain, under(t.Covariance(y, subjects[1]), earlier)))


def dirichlet_posterior(given: Sequence[t.Observed]) -> tuple[t.Var, t.Law] | None:
    """Shares with a Dirichlet law, and their law once the counts that were drawn from them are added to its weights."""
    counts: list[t.Term] = []
    shares = set()
    for subject, value in [(observation.subject, observation.value) for observation in given]:
        if not (isinstance(subject, t.Var) and subject.law and subject.law.name in ("Categorical", "Multinomial")):
            return None
        if parents(subject) != [subject.law.parameters[-1]] or (subject.over and not isinstance(value, t.Var)):
            return None
        shares.add(subject.law.parameters[-1])
        counts.append(_counts(subject, value))
    theta = shares.pop()
    if shares or not isinstance(theta, t.Var) or not theta.law or theta.law.name != "Dirichlet":
        return None
    return (
        None if parents(theta) or theta.over else (theta, t.Law("Dirichlet", (t.add(*theta.law.parameters, *counts),)))
    )


def _counts(subject: t.Var, value: t.Term) -> t.Term:
    assert subject.law is not None
    if isinstance(value, t.Var) and subject.over:
        value = t.Member(value, tuple(axis.index for axis in subject.over))
    category = t.fresh(t.index("k"), t.variables(subject, value))
    count = t.apply("delta", value, category) if subject.law.name == "Categorical" else value
    for axis in reversed(subject.over):
        count = t.Sum(axis.index, count, axis.low or t.ONE, axis.high or t.INFINITY)
    return count if count.shape else t.Stack(category, count, subject.law.parameters[-1].shape[0])


def by_conjugacy(term: t.Term) -> Definition | None:
    """The question, asked of the posterior where the prior is a Dirichlet law."""
    if not isinstance(term, t.Conditional) or not dirichlet_posterior(term.given):
        return None
    observed = [o.subject for o in term.given if isinstance(o.subject, t.Var)]
    stand_ins = [replace(as_value(variable), name=f"{{{variable.name}}}^{{\\circ}}") for variable in observed]
    found = dirichlet_posterior([t.Observed(*pair) for pair in zip(observed, stand_ins, strict=True)])
    if not found or not set(observed).isdisjoint(sources(term.quantity)):
        return None
    theta, posterior = found
    values = {stand_in: observation.value for stand_in, observation in zip(stand_ins, term.given, strict=True)}
    match term.quantity:
        case t.Expect() | t.Covariance():
            return Definition(t.instantiate(term.quantity, {theta: replace(theta, law=posterior)}), values)
        case t.Marginal((t.Observed(subject, value),)) if subject == theta:
            return Definition(t.Density(posterior, value), values)
        case t.Marginal((t.Observed(t.Var(over=(), law=law), value),)) if law == t.Law("Categorical", (theta,)):
            return Definition(t.Entry(t.DISTRIBUTIONS["Dirichlet"].mean(*posterior.parameters), (value,)), values)
    return None
