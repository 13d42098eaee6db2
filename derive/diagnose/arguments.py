"""A variable that is named in one place and used under another letter: by a function, an integral, a limit."""

from __future__ import annotations

from collections.abc import Iterator

from derive.context.premises import unknown_of
from derive.diagnose.complaints import Complaint, Proofread
from derive.edits.slips import RIGHT
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Name
from derive.forms.queries import all_names, bound_by, find, has, is_plain, names_in, operands, spell, variables_of

_ARGUMENTS = frozenset(conventions.VARIABLES[:2])


def complaints(side: Proofread) -> Iterator[Complaint]:
    if side.opposite == f.DOTS or has(side.form, f.Opaque):
        return
    if side.number == RIGHT and side.link.opens and side.link.sign in ("=", ":="):
        yield from _unused_parameter(side)
        yield from _value_for_point(side)
    binders = [part for part in operands(side.form) if isinstance(part, f.Integral | f.Limit)]
    bound = all_names(variable for part in operands(side.form) for variable in bound_by(part))
    for part in binders:
        is_double = bool(find(f.Integral, part.body))
        if is_plain(part.variable) and part.variable.span and not is_double and not _is_along_something(part):
            outside = all_names((*side.others, *(child for child in part.children if child is not part.body)))
            if used := _used_instead(side, part.variable, part.body, outside | bound):
                noun = "integral" if isinstance(part, f.Integral) else "limit"
                yield Complaint(f"the {noun} is over {spell(part.variable)}, but its body has {used.latex}")


def _is_along_something(binder: f.Integral | f.Limit) -> bool:
    """Against a measure, over a region, or up to a time T, the x of the body moves with the variable."""
    if not isinstance(binder, f.Integral):
        return False
    is_region = binder.low is not None and binder.high is None
    return is_region or binder.high == f.symbol("T") or variables_of(binder.variable).isdisjoint(conventions.VARIABLES)


def _used_instead(side: Proofread, variable: f.Symbol, body: Form, known: frozenset[Name]) -> Name | None:
    """The one letter of the body that looks like its variable, where nothing says that it depends on the right one."""
    letters = {name.letter.lower() for name in names_in(body)}
    strays = {symbol.name for symbol in find(f.Symbol, body) if not symbol.scripts} & variables_of(body)
    strays = (strays & _ARGUMENTS) - known - all_names(by for rate in find(f.Derivative, body) for by in rate.by if by)
    defined = all_names(filter(None, (found.subject for found in side.link.scope.definitions)))
    others = variables_of(body) & frozenset(conventions.VARIABLES) - strays
    if variable.name.letter.lower() in letters or len(strays) != 1 or strays & defined or others:
        return None
    # As physicists write it, a bare x may be a function of time.
    is_argument = any(call.arguments == (f.Symbol(min(strays)),) for call in find(f.Call, body))
    return min(strays) if is_argument or variable.name == conventions.VARIABLES[0] else None


def _unused_parameter(side: Proofread) -> Iterator[Complaint]:
    match side.opposite:
        case f.Call(function, (f.Symbol(parameter, ()) as variable,)) if parameter in _ARGUMENTS:
            is_formula = not isinstance(side.form, f.Symbol | f.Call) and function.name not in conventions.PROBABILITIES
            if is_formula and (used := _used_instead(side, variable, side.form, frozenset())):
                yield Complaint(f"{spell(function)} is a function of {parameter.latex}, but its value has {used.latex}")


def _value_for_point(side: Proofread) -> Iterator[Complaint]:
    """`w^* = \\min_w L(w)` gives the least value the name of the point that attains it."""
    point, optimum = side.opposite, side.form
    if isinstance(point, f.Symbol) and isinstance(optimum, f.Optimum) and optimum.operator in (r"\min", r"\max"):
        is_marked = unknown_of(point) != point and optimum.variables == (unknown_of(point),)
        if is_marked and optimum.body != unknown_of(point) and side.words[0] == optimum.operator:
            slip = side.edit(0, 0, rf"write \arg{optimum.operator}", r"\arg")
            yield Complaint(f"{spell(point)} names the point, but {optimum.operator} gives the value there", slip)
