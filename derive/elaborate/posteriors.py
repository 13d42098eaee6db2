"""The claim that a stated likelihood or posterior, or a parameter of that, follows from the model."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.context.matching import defining
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, rewrite


def relation(elaborate: Elaborator, model: f.Relation, left: Form, right: Form) -> t.Relation:
    """`model` says that the unknown, or a density of it with a name for each parameter, goes as their product."""
    unknown = model.left.point if isinstance(model.left, f.Density) else model.left
    joint, point = elaborate(model.right), elaborate(unknown)
    if not isinstance(point, t.Var) or point not in joint.free or joint.shape:
        raise ReadingError("it is not clear what the posterior is of", Reason.NEEDS_CONTEXT)
    if not isinstance(model.left, f.Density):
        stated = f.Density(right, unknown) if isinstance(right, f.Law) else right
        return _proportional(joint, elaborate(f.apply("exp", stated) if isinstance(left, f.Log) else stated), point)
    if not (row := defining(left, right)):
        raise ReadingError("it gives no parameter a value", Reason.NEEDS_CONTEXT)
    density = rewrite(model.left, dict([row]).get)
    assert isinstance(density, f.Density)
    if density.law.name != "Normal":
        return _proportional(joint, elaborate(density), point)
    mean, spread = density.law.parameters
    if row[0] in find(f.Symbol, model.left.law.parameters[0]):
        return _is_centre(joint, elaborate(mean), point)
    return _is_spread(joint, elaborate(f.Density(f.Law("Normal", (f.ZERO, spread)), unknown)), point)


def likelihood(elaborate: Elaborator, model: f.Relation, _: Form, right: Form) -> t.Relation:
    joint, stated = elaborate(model.right), elaborate(right)
    points = [
        point for point in map(elaborate, model.left.children) if isinstance(point, t.Var) and point in joint.free
    ]
    if not points or joint.shape or stated.shape:
        raise ReadingError("it is not clear what the likelihood is of", Reason.NEEDS_CONTEXT)
    others: dict[t.Var, t.Term] = {point: replace(point, name=rf"\check{{{point.name}}}") for point in points}
    return t.Relation("=", *(t.div(side, t.substitute(side, others)) for side in map(_written_out, (joint, stated))))


def log_likelihood(elaborate: Elaborator, model: f.Relation, left: Form, right: Form) -> t.Relation:
    return likelihood(elaborate, model, left, f.apply("exp", right))


def _at(term: t.Term, point: t.Var, value: t.Term) -> t.Term:
    return t.substitute(term, {point: value})


def _is_centre(joint: t.Term, mean: t.Term, point: t.Var) -> t.Relation:
    """A normal density is symmetric about its mean, whatever its spread. So each row is judged by itself."""
    return t.Relation("=", _at(joint, point, t.add(mean, point)), _at(joint, point, t.sub(mean, point)))


def _is_spread(joint: t.Term, centred: t.Term, point: t.Var) -> t.Relation:
    """For a normal density k, whatever its mean, k(θ) k(-θ) / k(0)² is exp(-θᵀΣ⁻¹θ)."""
    origin = t.zeros(point.shape)

    def curvature(density: t.Term) -> t.Term:
        return t.div(t.mul(density, _at(density, point, t.neg(point))), t.power(_at(density, point, origin), 2))

    return t.Relation("=", curvature(joint), curvature(centred))


def _proportional(joint: t.Term, stated: t.Term, point: t.Var) -> t.Relation:
    """Their ratio is the same at two points of the support."""
    parts = (part for side in (stated, joint) for part in side.walk() if isinstance(part, t.Density))
    support = next((t.support_of(part.law) for part in parts if part.point == point), point.domain)
    if support.integer or stated.shape:
        raise ReadingError("it is not clear what the posterior is of", Reason.NEEDS_CONTEXT)
    here = replace(point, domain=support)
    there = replace(here, name=rf"\check{{{point.name}}}")
    ratios = (t.div(_at(side, point, here), _at(side, point, there)) for side in map(_written_out, (joint, stated)))
    return t.Relation("=", *ratios)


def _written_out(term: t.Term) -> t.Term:
    """Off its support a density is 0, and nothing here says that a count is whole."""
    term = term.map(_written_out)
    is_bounded = isinstance(term, t.Density) and term.law.name != "Normal"
    return t.density_formula(term.law, term.point) if isinstance(term, t.Density) and is_bounded else term
