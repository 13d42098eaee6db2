"""Converting the questions about a model: conditionals, marginals and information."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from derive import terms as t
from derive.prove import conditioning
from derive.prove.convert import domains
from derive.prove.normal import rebuild
from derive.prove.normal.chains import Matrix
from derive.prove.normal.form import Atom, Poly, descendants
from derive.prove.normal.grids import Grid
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire
from derive.terms.models import Definition, Intractable, definition, law_given, sources, tells_only_of_parameters

if TYPE_CHECKING:
    from derive.prove.convert.converter import Converter


def convert(outer: Converter, term: t.Term) -> Grid:
    meaning = _with_members_freed(outer, term) or _meaning(term)
    inner, substitutions = outer, []
    for stand_in, value in meaning.values.items():
        substitutions.append(domains.Substitution(stand_in, _putting(outer, stand_in, value)))
        inner = inner.under(stand_in, stand_in, substitutions[-1])
    result = inner.grid(meaning.term)
    left_open = [atom for cell in result.cells() for atom in descendants(cell) if atom.kind in ("mean", "moment")]
    if any(not atom.free.isdisjoint(meaning.values) for atom in left_open):
        raise Stuck  # it would average over the value that is put in
    for substitution in substitutions:
        result = result.map(substitution.put_value)
    return result


def _with_members_freed(outer: Converter, term: t.Term) -> Definition | None:
    """A law cannot use the index of a sum around it. So in Σ_j H(N(0, v_j)), the entropy is found for any one v."""
    if not isinstance(term, t.Entropy | t.Divergence) or sources(term):
        return None
    stand_ins: dict[t.Term, t.Var] = {}

    def freed(part: t.Term) -> t.Term:
        match part:
            case t.Binder():  # whose own index may hide the outer one
                return part
            case t.Member(family) | t.Entry(t.Var() as family) if not part.free.isdisjoint(outer.meanings):
                if family.domain.free or any(size.free & {axis.index for axis in family.over} for size in part.shape):
                    return part
                like = t.Var("v", part.shape, family.domain, family.traits if part.shape else ())
                return stand_ins.setdefault(part, t.fresh(like, [*t.variables(term), *stand_ins.values()]))
        return part.map(freed)

    general = freed(term)
    return Definition(general, {new: old for old, new in stand_ins.items()}) if stand_ins else None


def _meaning(term: t.Term) -> Definition:
    if isinstance(term, t.Conditional | t.Marginal) and not _needs_no_inference(term):
        if found := conditioning.by_normality(term):
            fire(Rule.JOINTLY_NORMAL)
            return Definition(found)
        if conjugate := conditioning.by_conjugacy(term):
            fire(Rule.DIRICHLET)
            return conjugate
    try:
        return definition(term)
    except Intractable:
        raise Stuck from None


def _needs_no_inference(term: t.Conditional | t.Marginal) -> bool:
    quantity, given = (term.quantity, term.given) if isinstance(term, t.Conditional) else (term, ())
    if isinstance(quantity, t.Marginal):
        subject = quantity.observations[0].subject
        return len(quantity.observations) == 1 and isinstance(subject, t.Var) and bool(law_given(subject, given))
    return tells_only_of_parameters(quantity, given)


def _putting(outer: Converter, stand_in: t.Var, value: t.Term) -> partial[Poly]:
    if stand_in.over:
        if not isinstance(value, t.Var) or value in outer.meanings:
            raise Stuck
        return partial(rebuild.with_variable, stand_in, value)
    grid = outer.grid(value)

    def change(atom: Atom) -> Poly | Matrix | None:
        if atom.kind not in ("symbol", "matrix") or atom.data != stand_in:
            return None
        return grid.whole if stand_in.dims else grid.whole.cell

    return partial(lambda p: rebuild.rewrite(p, stand_in, change))
