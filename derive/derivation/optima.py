"""`\\min`, `\\max`, and where they are taken."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive import terms as t
from derive.derivation.curvature import MAXIMUM, MINIMUM, Sense, logged_parts
from derive.derivation.lagrange import constrained_point
from derive.derivation.model import NoClosedForm, Result
from derive.derivation.premises import Assumption
from derive.derivation.stationary import Point, stationary_point
from derive.derivation.unknowns import OPPOSITE, Unknown, column, put_all
from derive.derivation.working import Working
from derive.prove import Effort
from derive.rewrite.algebra import by_linearity, densities_written, logs_split, then
from derive.rewrite.arranging import visible_parts
from derive.rewrite.asking import provable, simplest
from derive.rewrite.operators import is_operator
from derive.terms.models import as_value


def best_point(work: Working, optimum: t.Optimum) -> Point:
    """The stationary point, with the steps that lead to it, and that show it to be the optimum where they can."""
    sense = MAXIMUM if optimum.sense == "max" else MINIMUM
    _require_stationary(optimum, sense)
    unknowns = [Unknown.of(work, variable, optimum.body, *optimum.constraints) for variable in optimum.variables]
    if optimum.constraints:
        return constrained_point(work, optimum.body, unknowns, optimum.constraints, sense)
    return stationary_point(work, optimum.body, unknowns, sense)


def _require_stationary(optimum: t.Optimum, sense: Sense) -> None:
    causes = [
        f"{t.to_latex(c)} is an inequality, and only equations are handled" for c in optimum.constraints if c.op != "="
    ]
    for variable in optimum.variables:
        if variable.domain.integer:
            causes.append(f"{t.to_latex(variable)} is an integer, so it has no stationary point")
        if len(variable.over) > 1:
            causes.append(f"{t.to_latex(variable)} has several indices")
        causes += [
            f"a constraint such as “{trait}” is not handled" for trait in ("unit", "orthogonal") if variable.has(trait)
        ]
    if causes:
        raise NoClosedForm(f"no closed form was found for the {sense.optimum}: {causes[0]}")


def optimise(work: Working, question: t.Optimum, keys: Sequence[str] = ()) -> str:
    """Derive the answer and keep it as the result. What is returned is the conclusion."""
    optimum, word = _prepared(work, question), "maximum" if question.sense == "max" else "minimum"
    limits = tuple(relation for relation in work.assumptions if not relation.free.isdisjoint(optimum.variables))
    point = best_point(work, optimum)
    if not point.is_optimum:
        message = f"no closed form was found for the {word}: the stationary point was not shown to be the {word}"
        raise NoClosedForm(message, work.done())
    conditions = _range_conditions(work, point, (*limits, *_needs(optimum, point)), limits, word)
    if question.wants_point:
        answers = [(unknown, unknown.whole(t.unfold(name))) for unknown, name in point.values.items()]
    else:
        work.start(put_all(optimum.body, point.values))
        opened = put_all(optimum.body, {unknown: t.unfold(name) for unknown, name in point.values.items()})
        work.step("the objective at that point", work.context(opened).simplified(opened))
        answers = [(next(iter(point.values)), work.work_out(work.term))]
    if keys and question.wants_point:
        for key, name in zip(keys, point.values.values(), strict=True):
            work.keep_definition(name, key)
    elif any(value.shape for _, value in answers) and len(answers) > 1:
        work.results += [Result(t.to_latex(point.values[u]), "=", value, u.variable.name) for u, value in answers]
    else:
        work.results.append(Result(t.to_latex(question), "=", column([value for _, value in answers])))
    kept = [one for one in work.premises.assumptions if set(optimum.variables).isdisjoint(one.relation.free)]
    given = [variable for variable in t.variables(question) if variable not in optimum.variables and not variable.over]
    work.premises = replace(work.premises, assumptions=(*kept, *map(Assumption, conditions)), sources=tuple(given))
    return f"This is the {word} provided that {' and '.join(f'${t.to_latex(c)}$' for c in conditions)}." * bool(
        conditions
    )


def _worked_out(work: Working, constraint: t.Relation) -> t.Relation:
    left = constraint.left
    if any(is_operator(part) and not isinstance(part, t.Sum | t.Product) for part in visible_parts(left)):
        left = work.lemmas.get(left) or work.work_out(left)
    return replace(constraint, left=left)


def _prepared(work: Working, optimum: t.Optimum) -> t.Optimum:
    """With any expectation or posterior in the objective worked out, and with the logarithm of a likelihood."""
    body = optimum.body
    if any(is_operator(part) and not isinstance(part, t.Sum | t.Product) for part in visible_parts(body)):
        work.derive_posteriors(body)
        body = work.work_out(body)
    optimum = replace(optimum, constraints=tuple(_worked_out(work, relation) for relation in optimum.constraints))
    factors = t.unfold(body).children if isinstance(t.unfold(body), t.Mul) else (t.unfold(body),)
    if optimum.wants_point and any(isinstance(factor, t.Density | t.Product) for factor in factors):
        work.start(t.apply("log", body))
        work.step("the logarithm has its optimum at the same point, and is a sum", then(t.unfold, logs_split))
        body = _densities_opened(work)
    elif len(optimum.variables) > 1 and any(isinstance(part, t.Density) for part in visible_parts(body)):
        work.start(body)  # once, and not for each unknown in turn
        body = _densities_opened(work)
    plain: dict[t.Var, t.Term] = {variable: as_value(variable) for variable in optimum.variables if variable.law}
    found = t.instantiate(replace(optimum, body=body), plain)
    assert isinstance(found, t.Optimum)
    return found


def _densities_opened(work: Working) -> t.Term:
    has_density = any(isinstance(part, t.Density) for part in work.term.walk())
    reason = "write out the density, and its logarithm as a sum" if has_density else "the laws of logarithms"
    return work.step(reason, then(densities_written, logs_split, by_linearity))


def _needs(optimum: t.Optimum, point: Point) -> list[t.Relation]:
    """Each logarithm in the objective must be defined at the point."""
    index = next((unknown.index for unknown in point.values if unknown.index), None)
    return [t.Relation(">", part, t.ZERO) for part in logged_parts(optimum.body, optimum.variables, index)]


def _range_conditions(
    work: Working, point: Point, needs: tuple[t.Relation, ...], limits: tuple[t.Relation, ...], word: str
) -> list[t.Relation]:
    """What must hold for the point to lie in the range of the unknowns, and could not be proved."""
    values = point.values
    others = tuple(relation for relation in work.assumptions if relation not in limits)
    conditions = []
    for unknown, value in values.items():
        if unknown.is_outside(value, others) or (value.shape and unknown.variable.domain != t.REALS):
            cause = f"the stationary point was not shown to lie in the range of {t.to_latex(unknown.place)}"
            raise NoClosedForm(f"no closed form was found for the {word}: {cause}", work.done())
        conditions += unknown.limits(value)
    conditions += [t.Relation(need.op, *[put_all(side, values) for side in need.children]) for need in needs]
    conditions = [t.Relation(c.op, simplest(c.left, others), c.right) for c in conditions]
    unproved = [c for c in dict.fromkeys(conditions) if not provable(c.op, c.left, c.right, others, Effort.FULL)]
    if any(not c.free or c.op == "=" or provable(OPPOSITE[c.op], c.left, c.right, others) for c in unproved):
        cause = (
            f"the stationary point breaks {t.to_latex(limits[0])}" if limits else "the stationary point is out of range"
        )
        raise NoClosedForm(f"no closed form was found for the {word}: {cause}", work.done())
    return unproved
