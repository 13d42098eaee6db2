"""Which of a document's definitions a quoted formula is to be read with.

A name that is left as it is becomes an argument, which is never wrong unless something varies underneath it.
Unfolding can be: after "y = X w + ε", the y of `(XᵀX)⁻¹ Xᵀ y` is still the data.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derive import terms as t
from derive.context.facts import FactSource, Random
from derive.context.matching import Definition, bind, filed_under
from derive.context.scope import Scope
from derive.derivation.values import named
from derive.elaborate.customs import customary_definitions
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.names import Accent, Name
from derive.forms.queries import all_names, find, has, operands, spell, variables_of

_NOISE = (r"\epsilon", r"\varepsilon")


def definitions_for(form: Form, scope: Scope, args: Sequence[str] | None) -> tuple[Definition, ...]:
    stated = [found for found in scope.definitions if not found.property.special]
    known = [*stated, *customary_definitions(scope, (form, *[found.property.value for found in stated]))]
    chosen = [found for found in known if found.source is FactSource.DIRECTIVE]
    forms, seen = [form], set[Form]()
    for current in forms:  # it grows as we go
        for use in operands(current):
            if use in seen or not (definition := _definition_of(use, known)):
                continue
            seen.add(use)
            if definition in chosen or _is_wanted(definition, forms, known, scope, args):
                chosen += [definition] * (definition not in chosen)
                forms.append(definition.property.value)
    return tuple(chosen)


def _definition_of(use: Form, known: Iterable[Definition]) -> Definition | None:
    """An update such as w = w - η g defines nothing."""
    for found in known:
        head = found.subject
        if not isinstance(head, f.Symbol | f.Call) or filed_under(head) != filed_under(use):
            continue
        if bind(found, use) is not None and head not in operands(found.property.value):
            return found
    return None


def _is_wanted(
    definition: Definition, forms: Sequence[Form], known: Sequence[Definition], scope: Scope, args: Sequence[str] | None
) -> bool:
    """`forms` are the formula, and the values that have been unfolded into it so far."""
    head, form = definition.subject, forms[0]
    if not isinstance(head, f.Symbol):
        return True  # a function can't be an argument
    if args is not None:
        return not any(_names(argument, head, definition) for argument in args)
    is_derived = bool(set(head.name.accents) - {Accent.ARROW})  # as x̄ and ŷ are
    reached, varying = _reached(definition, known), _varying(f.Row(tuple(forms)))
    if any(has(part, f.Expect, f.Covariance) for part in forms):
        return True
    if reached.isdisjoint(varying):
        return is_derived and reached <= variables_of(form)
    if is_derived or (reached & varying).isdisjoint(_shown(forms, known)):
        return True
    is_observed = any(name.letter in _NOISE or scope.about(f.Symbol(name), Random) for name in reached)
    if is_observed or scope.declaration(head):
        return False
    name = spell(head)
    raise ValueError(
        f"the text gives {name} a value that depends on {min(reached & varying).latex}, so it is not clear whether "
        f"{name} is held fixed: if it is, name it in `args` or declare it with `let`; if not, define it with `let`"
    )


def _names(argument: str, head: f.Symbol, definition: Definition) -> bool:
    places = [place for place, script in enumerate(head.scripts) if script.letter in definition.indices]
    spellings = dict.fromkeys([spell(head), re.sub(r"_\{?[#,]+\}?|\^\{\([#,]+\)\}", "", spell(head, places))])
    return any(named(argument, [t.Var(spelling)]) for spelling in spellings)


def _reached(definition: Definition, known: Sequence[Definition]) -> frozenset[Name]:
    """The variables of its value, and those of their values."""
    found = [definition]
    for current in found:
        more = (_definition_of(use, known) for use in operands(current.property.value))
        found += [other for other in dict.fromkeys(more) if other and other not in found]
    return frozenset().union(*[variables_of(other.property.value) - set(other.indices) for other in found])


def _varying(form: Form) -> frozenset[Name]:
    variables = [by for derivative in find(f.Derivative, form) for by in derivative.by if by]
    variables += [variable for optimum in find(f.Optimum, form) for variable in optimum.variables]
    variables += [found.variable for found in operands(form) if isinstance(found, f.Integral | f.Limit)]
    return all_names(variables)


def _shown(forms: Sequence[Form], known: Sequence[Definition]) -> frozenset[Name]:
    """The names that stand in the forms, other than as an operator's variable or as the w of a defined L(w)."""

    def visit(form: Form) -> frozenset[Name]:
        if isinstance(form, f.Derivative | f.Optimum | f.Integral | f.Limit):
            return visit(form.body)
        if isinstance(form, f.Call) and (found := _definition_of(form, known)) and found.subject == form:
            return frozenset()
        return all_names([form]) if isinstance(form, f.Symbol) else frozenset().union(*map(visit, form.children))

    return frozenset().union(*map(visit, forms))
