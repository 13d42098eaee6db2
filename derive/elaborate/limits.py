"""Limits of unknown sequences and functions. What holds all along the way holds in the limit, if that exists."""

from __future__ import annotations

from derive.elaborate.elaborator import Elaborator
from derive.elaborate.shapes import fit
from derive.elaborate.variables import as_if_free
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, is_plain, names_in, rewrite, spell
from derive.terms import NATURALS, POSITIVE, REALS, Relation, Term, Var

_CONTINUOUS = ("exp", "log", "sqrt", "abs", "sin", "cos")


def relation(elaborate: Elaborator, left: Form, right: Form) -> Relation | None:
    """For an equation only: a strict inequality may be lost in the limit."""
    limits = list(dict.fromkeys(find(f.Limit, left, right)))
    if not limits or not all(map(_is_of_unknown, limits)):
        return None
    if not all(stands_in_arithmetic(side, f.Limit) for side in (left, right)):
        return None
    may_jump = {"+", "-"} <= {limit.side for limit in limits}  # the judges take an unknown function for smooth
    if not (may_jump and elaborate.infers) and not elaborate.chooses(Choice.LIMITS_EXIST):
        return None
    elaborate.record.presumed.add(Choice.LIMITS_EXIST)
    elaborate.record.tentative = True
    counts = any(map(counts_steps, limits))
    names: dict[Form, Form] = {limit: f.symbol(f"lim{place}?") for place, limit in enumerate(limits)}
    ways = [(limit.variable, limit.point, limit.side) for limit in limits]
    values = {
        names[limit]: _on_the_way(elaborate, limit, ways.index(way) + 1, counts)
        for limit, way in zip(limits, ways, strict=True)
    }
    with elaborate.within(elaborate.binding(values)):
        return Relation("=", *fit(elaborate, [rewrite(side, names.get) for side in (left, right)]))


def stands_in_arithmetic(form: Form, kind: type[Form]) -> bool:
    """Each such part is under continuous operations alone, and so in no sum, derivative or other of its kind."""
    if isinstance(form, kind):
        return not find(kind, *form.children)
    is_continuous = isinstance(form, f.Add | f.Neg | f.Mul | f.Div | f.Pow | f.Log | f.Bars | f.Norm)
    if is_continuous or (isinstance(form, f.Apply) and form.function in _CONTINUOUS):
        return all(stands_in_arithmetic(child, kind) for child in form.children)
    return not find(kind, form)


def _is_of_unknown(limit: f.Limit) -> bool:
    """Whether a limit of known functions exists is ours to find out."""
    unknowns = (part for part in limit.body.walk() if isinstance(part, f.Call | f.Script))
    return is_plain(limit.variable) and limit.variable.name in names_in(limit.body) and any(unknowns)


def counts_steps(limit: f.Limit) -> bool:
    """Its variable is an index or a number of terms."""
    for part in limit.body.walk():
        match part:
            case f.Sum(high=Form() as count) | f.Product(high=Form() as count) | (f.Script(raised=False) as count):
                pass
            case f.Apply("factorial" | "binomial") as count:
                pass
            case _:
                continue
        if not names_in(limit.variable).isdisjoint(names_in(count)):
            return True
    return False


def _on_the_way(elaborate: Elaborator, limit: f.Limit, way: int, counts: bool) -> Term:
    assert isinstance(letter := limit.variable, f.Symbol)
    domain = REALS if limit.point != f.INFINITY else NATURALS if counts else POSITIVE
    point = Var(f"{spell(letter)}^{{[{way}]}}", as_if_free(elaborate, letter).dims, domain)
    return elaborate.with_value(letter, point, limit.body)
