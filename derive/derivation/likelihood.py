"""`derive.maximum_likelihood`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from derive import terms as t
from derive.derivation.counts import with_counts_named
from derive.derivation.model import Derivation, NoClosedForm
from derive.derivation.optima import best_point
from derive.derivation.premises import Assumption, Premises, summed
from derive.derivation.reading import declaration, directives, read, with_reals_declared
from derive.derivation.unknowns import accented
from derive.derivation.values import named, root_of
from derive.derivation.working import Working
from derive.rewrite.algebra import by_linearity, densities_written, logs_split
from derive.rewrite.arranging import neat

_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def maximum_likelihood(
    density: str,
    data: str | Sequence[str],
    parameters: Sequence[str],
    given: Iterable[str] = (),
    prior: str | None = None,
) -> Derivation:
    r"""Derive the maximum-likelihood estimates of a density's parameters, from N independent samples.

    `density` is that of one sample, in LaTeX, and `data` names the sample, or lists the names that it is made of.
    A parameter is a name, or the square of one, as in `\sigma^2`. With `prior`, a density of the parameters, they are
    the MAP estimates. The result's `is_maximum` says whether the stationary point was shown to be the maximum.
    Raises `NoClosedForm` where none is found, and `ValueError` for bad input.
    """
    observed, parameters = directives(data), directives(parameters)
    if not observed or not parameters:
        raise ValueError("name the data, and at least one parameter")
    known = with_reals_declared(prior or density, with_reals_declared(density, directives(given)))
    work = Working("Maximum a posteriori" if prior else "Maximum likelihood", known)
    (term, assumptions), (belief, more) = (_density(latex, work.given) for latex in (density, prior or "1"))
    assumptions += more
    samples = [_find(name, term, "the data", work.given) for name in observed]
    assumptions += tuple(found for sample in samples for found in read(sample.name, work.given)[1])
    declared, unknowns = [], []
    for name in parameters:
        variable, unknown = _parameter(name, term)
        if unknown != variable:
            term, belief = (neat(t.substitute(x, {variable: t.apply("sqrt", unknown)})) for x in (term, belief))
        declared.append(variable)
        unknowns.append(unknown)
    if len({*samples, *unknowns}) < len(samples) + len(unknowns):
        raise ValueError("a name is given twice among the data and the parameters")
    work.assumptions = tuple(relation for relation in assumptions if relation.free.isdisjoint(samples))
    ranges = {sample: _bounded(sample, term, assumptions) for sample in samples}
    _require_fixed_range(ranges.values(), unknowns)
    if not belief.free.isdisjoint(samples):
        raise ValueError("a prior is a density of the parameters, but this one has the data in it")
    members = _log_likelihood(work, term, belief, ranges)
    constraints = _constraints(term, unknowns)
    work.assumptions = tuple(relation for relation in work.assumptions if relation not in constraints)
    objective, counted = with_counts_named(work)
    point = best_point(work, t.Optimum("max", tuple(unknowns), objective, constraints))
    shown = point.is_optimum
    estimates = [
        t.Named(accented(t.to_latex(unknown.variable)), unknown.whole(counted(value.value))) if unknown.index else value
        for unknown, value in point.values.items()
    ]
    for key, estimate in zip(parameters, estimates, strict=True):
        work.keep_definition(estimate, key)
    values = [e if v == u else t.apply("sqrt", e) for v, u, e in zip(declared, unknowns, estimates, strict=True)]
    # Sample by sample, since two negative densities have a positive product.
    samples_range = next(iter(members.values())).family.over[0]
    each_log = t.apply("log", t.substitute(term, {**members, **dict(zip(unknowns, estimates, strict=True))}))
    work.premises = Premises(
        tuple(_for_each_sample(relation, members) for relation in dict.fromkeys(assumptions)),
        (summed(each_log, samples_range),),
        tuple(zip(declared, values, strict=True)),
    )
    return work.done(
        _conclusion("posterior" if prior else "likelihood", unknowns, shown, bool(work.assumptions)), shown
    )


def _density(latex: str, given: Sequence[str]) -> tuple[t.Term, tuple[t.Relation, ...]]:
    term, assumptions = read(latex, given)
    if term.shape:
        raise ValueError(f"a density is a scalar, but this is {t.describe(term.shape)}")
    return t.unfold(term), assumptions


def _constraints(density: t.Term, unknowns: Sequence[t.Var]) -> tuple[t.Relation, ...]:
    """The equations that its laws ask of the unknowns: the shares of categories add up to 1."""
    laws = [part.law for part in density.walk() if isinstance(part, t.Density)]
    needs = [need for law in laws for need in t.DISTRIBUTIONS[law.name].requires(*law.parameters)]
    return tuple(need for need in needs if need.op == "=" and not need.free.isdisjoint(unknowns))


def _for_each_sample(relation: t.Relation, members: dict[t.Var, t.Member]) -> Assumption:
    if relation.free.isdisjoint(members):
        return Assumption(relation)
    sides = (t.substitute(side, members) for side in (relation.left, relation.right))
    return Assumption(t.Relation(relation.op, *sides), next(iter(members.values())).family.over[0])


def _find(name: str, density: t.Term, role: str, given: Sequence[str] = ()) -> t.Var:
    variables = [variable for variable in t.variables(density) if variable in density.free]
    found: t.Term | None = named(name, variables)
    if found is None and given:  # a uniform density does not mention its sample
        with suppress(ValueError):
            found = read(name, given)[0]
    if not isinstance(found, t.Var) or found.over or found.law:
        names = ", ".join(t.to_latex(variable) for variable in variables if not variable.over and not variable.law)
        raise ValueError(f"{role} “{name}” is not a plain variable of the density, which has: {names or 'none'}")
    return found


def _parameter(name: str, density: t.Term) -> tuple[t.Var, t.Var]:
    """The variable, and the unknown that it is or is the root of."""
    root = root_of(name)
    variable = _find(root or name, density, "the parameter")
    if variable.domain.integer:
        raise NoClosedForm(f"no closed form was found for {name}: it is an integer, so it has no stationary point")
    for trait in {"unit", "orthogonal"}.intersection(variable.traits):
        raise NoClosedForm(f"no closed form was found for {name}: a constraint such as “{trait}” is not handled")
    if not root:
        return variable, variable
    if variable.dims:
        raise ValueError(f"the parameter “{name}” is the square of a matrix: name the matrix itself")
    return variable, t.Var(variable.name + "^2", domain=t.POSITIVE)


def _bounded(sample: t.Var, density: t.Term, assumptions: Sequence[t.Relation]) -> t.Domain:
    """The sample's range, with the bounds that are assumed of it, and the support of a named law."""
    domain = sample.domain
    for part in density.walk():
        if isinstance(part, t.Density) and part.point == sample and domain in (t.REALS, t.INTEGERS):
            domain = support if (support := t.support_of(part.law)) != t.REALS else domain
    for relation in assumptions:
        left, right = relation.left, relation.right
        for op, side, bound in ((relation.op, left, right), (_FLIPPED.get(relation.op, ""), right, left)):
            if side == sample and sample not in bound.free and op in _FLIPPED:
                strict = op in "<>"
                if strict and domain.integer and isinstance(bound, t.Num) and bound.value.denominator == 1:
                    bound, strict = t.number(bound.value + (1 if op == ">" else -1)), False
                if op.startswith(">"):
                    domain = replace(domain, low=bound, low_open=strict)
                else:
                    domain = replace(domain, high=bound, high_open=strict)
    return domain


def _require_fixed_range(ranges: Iterable[t.Domain], unknowns: list[t.Var]) -> None:
    for domain in ranges:
        for unknown in domain.free.intersection(unknowns):
            raise NoClosedForm(
                f"no closed form was found for {t.to_latex(unknown)}: it bounds the data, so the likelihood is "
                "largest on a boundary, such as the least or the greatest sample, and not at a stationary point"
            )


def _log_likelihood(
    work: Working, density: t.Term, prior: t.Term, ranges: dict[t.Var, t.Domain]
) -> dict[t.Var, t.Member]:
    """Declare the samples, and bring their log-likelihood to a sum of simple terms."""
    taken = {variable.name for part in (*density.walk(), prior) for variable in t.variables(part)}
    taken |= {variable.name for variable in t.variables(*ranges, *ranges.values(), *work.assumptions)}
    size = t.size(_unused(("N", "M", "K", "L", "T"), taken))
    index = t.index(_unused(("n", "i", "j", "m", "l"), taken))
    members: dict[t.Var, t.Member] = {}
    for sample, domain in ranges.items():
        family = replace(sample, name=sample.name + "^{(#)}", domain=domain, over=(t.Range(index, t.ONE, size),))
        work.declare(declaration(family))
        members[sample] = t.Member(family, (index,))
    names = " and ".join(f"${sample.name}$" for sample in ranges)
    work.words.append(f"These are ${size.name}$ independent samples of {names}.")
    likelihood = t.apply("log", t.mul(prior, t.Product(index, t.substitute(density, members), t.ONE, size)))
    name = work.define(_unused((r"\ell", r"\Lambda", "J"), taken), likelihood)
    work.start(name)
    work.step("the log-likelihood of independent samples" + ", with the prior" * (prior != t.ONE), likelihood)
    work.step("the logarithm of a product is a sum", logs_split)
    work.step("write out the density", densities_written)
    work.step("take the logarithm of each factor", logs_split)
    work.step("sum term by term", by_linearity)
    return members


def _unused(names: Sequence[str], taken: set[str]) -> str:
    return next((name for name in names if name not in taken), names[0] + "_{0}")


def _conclusion(function: str, unknowns: list[t.Var], shown: bool, restricted: bool) -> str:
    if not shown:
        return f"This is a stationary point of the {function}. It was not shown to be a maximum."
    bounded = restricted or any(unknown.domain != t.REALS or unknown.traits for unknown in unknowns)
    return f"This was shown to be the maximum of the {function}" + (
        ", where it lies in the allowed range." if bounded else "."
    )
