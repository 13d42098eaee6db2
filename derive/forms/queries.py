"""Questions about forms: their names, their parts and their spelling."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeGuard, TypeVar

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Name

F = TypeVar("F", bound=Form)
Key = tuple[Name, tuple[tuple[bool, str], ...]]  # a name and its scripts, with `#` for each that may be an index
_MARKS = {f.Separator.BAR: r" \mid ", f.Separator.DOUBLE_BAR: r" \| "}


def is_plain(form: Form | None) -> TypeGuard[f.Symbol]:
    return isinstance(form, f.Symbol) and not form.scripts


def is_whole(form: Form | None) -> TypeGuard[f.Number]:
    return isinstance(form, f.Number) and form.is_whole


def is_zero(form: Form) -> bool:
    """As a number or as a vector."""
    return form == f.ZERO or (is_plain(form) and form.name in conventions.ZEROS)


def is_identity(form: Form) -> bool:
    return is_plain(form) and form.name in conventions.IDENTITIES


def operands(*forms: Form) -> list[Form]:
    """These forms and all below them, but not the scripts of symbols nor the symbols of called functions."""
    found, stack = [], list(forms[::-1])
    while stack:
        found.append(part := stack.pop())
        if part.children and type(part) is not f.Symbol:
            stack += (part.arguments if type(part) is f.Call else part.children)[::-1]
    return found


def find(kind: type[F], *forms: Form) -> list[F]:
    """Among their `operands`."""
    found: list[F] = []
    for form in forms:
        if isinstance(form, kind):
            found.append(form)
        if form.children and kind in form.kinds:
            # Each pass of each reading asks again. Equal forms may differ in their spans, so each keeps its own answer.
            known = form.__dict__.setdefault("_found_below", {})
            if kind not in known:
                known[kind] = [part for part in operands(form)[1:] if isinstance(part, kind)]
            found += known[kind]
    return found


def has(form: Form, *kinds: type[Form]) -> bool:
    return not form.kinds.isdisjoint(kinds) and any(find(kind, form) for kind in kinds)


@lru_cache(maxsize=4096)
def names_in(form: Form) -> frozenset[Name]:
    """The names of all symbols, those in scripts too."""
    own = (form.name,) if isinstance(form, f.Symbol) else ()
    return frozenset(own).union(*map(names_in, form.children))


def all_names(forms: Iterable[Form]) -> frozenset[Name]:
    return frozenset().union(*map(names_in, forms))


def bound_by(form: Form) -> tuple[Form, ...]:
    if isinstance(form, f.Binder | f.Limit):
        return form.variable.rows[0].children if isinstance(form.variable, f.Table) else (form.variable,)
    return form.variables if isinstance(form, f.Optimum) else ()


@lru_cache(maxsize=2048)
def free_names(form: Form) -> frozenset[Name]:
    """The names that no sum, product, integral or limit inside the form binds."""
    if isinstance(form, f.Binder | f.Limit | f.Optimum):
        variables = bound_by(form)
        own = variables if isinstance(form, f.Optimum) else (form.variable,)
        outside = (child for child in form.children if child is not form.body and child not in own)
        bound = {variable.name for variable in variables if isinstance(variable, f.Symbol)}
        return (free_names(form.body) - bound).union(*map(free_names, outside))
    return names_in(form) if isinstance(form, f.Symbol) else frozenset().union(*map(free_names, form.children))


def variables_of(form: Form) -> frozenset[Name]:
    """Its free names, but for constants such as e."""
    return free_names(form) - conventions.CONSTANTS


@lru_cache(maxsize=8192)
def key_of(symbol: f.Symbol) -> Key:
    """What x_i and x_j share, and x_1 does not."""
    varies = (not names_in(script).isdisjoint(conventions.INDICES) for script in symbol.scripts)
    return symbol.name, tuple((s.raised, "#" if v else s.text) for s, v in zip(symbol.scripts, varies, strict=True))


def head_symbol(form: Form) -> f.Symbol | None:
    """The x of `x_n`, and the f of `f(x)` and `f'(x)`."""
    form = form.call if isinstance(form, f.Slope) else form
    return form.function if isinstance(form, f.Call) else form if isinstance(form, f.Symbol) else None


def subject_of(argument: Form) -> f.Symbol | None:
    """The symbol that an argument of a density is about: x in `x_n`, `\\sigma` in `\\sigma^2`, X in `X = 0`."""
    argument = argument.body if isinstance(argument, f.Stack) else argument
    match argument:
        case f.Symbol():
            return argument
        case f.Pow(f.Symbol() as subject) | f.Relation("=", f.Symbol() as subject):
            return subject
    return None


def rewrite(form: Form, change: Callable[[Form], Form | None]) -> Form:
    return change(form) or form.map(lambda child: rewrite(child, change))


def end_in_one_constant(left: Form, right: Form) -> bool:
    """As both do that end in `+ C`."""
    if not isinstance(left, f.Add) or not isinstance(right, f.Add):
        return False
    return is_plain(last := left.terms[-1]) and last == right.terms[-1] and last.name in conventions.ABSORBING


def difference(before: Form, after: Form) -> tuple[tuple[Form, ...], tuple[Form, ...]]:
    """The least part in which they differ, as each has it: one form, or a run of terms or factors, perhaps empty."""
    if isinstance(before, f.Add | f.Mul):
        old, new = (_flattened(form, type(before)) for form in (before, after))
        for end in (0, -1):
            while old and new and old[end] == new[end]:
                del old[end], new[end]
        return difference(old[0], new[0]) if len(old) == len(new) == 1 else (tuple(old), tuple(new))
    changed = _only_changed_child(before, after)
    return difference(*changed) if changed else ((before,), (after,))


def differing_parts(before: Form, after: Form) -> Iterator[tuple[Form, Form]]:
    """These two, then ever smaller parts of them, for as long as one part holds all that differs."""
    yield before, after
    if changed := _only_changed_child(before, after):
        yield from differing_parts(*changed)


def _only_changed_child(before: Form, after: Form) -> tuple[Form, Form] | None:
    if before.construct != after.construct or isinstance(before, f.Symbol):
        return None
    changed = [pair for pair in zip(before.children, after.children, strict=True) if pair[0] != pair[1]]
    return changed[0] if len(changed) == 1 else None


def _flattened(form: Form, kind: type[Form]) -> list[Form]:
    if isinstance(form, kind):
        return [part for child in form.children for part in _flattened(child, kind)]
    return [] if form == f.Times() else [form]


def is_matrix_like(form: Form) -> bool:
    """It has a capital or a bold letter, a transpose, or a table."""
    return has(form, f.Transpose, f.Table) or any(s.name.is_bold or s.name.is_capital for s in find(f.Symbol, form))


def has_exponential(form: Form) -> bool:
    is_power = any(is_plain(power.base) and power.base.name in conventions.EULER for power in find(f.Pow, form))
    return is_power or any(part.function == "exp" for part in find(f.Apply, form))


def base_and_exponent(form: Form) -> tuple[Form, Form]:
    return (form.base, form.exponent) if isinstance(form, f.Pow) else (form, f.ONE)


def signed_terms(form: Form) -> list[tuple[bool, Form]]:
    """The terms of a sum, each with whether it is subtracted."""
    if isinstance(form, f.Neg):
        return [(not negative, term) for negative, term in signed_terms(form.operand)]
    if isinstance(form, f.Add):
        return [signed for term in form.terms for signed in signed_terms(term)]
    return [(False, form)]


def spell(symbol: f.Symbol, blank: Collection[int] = ()) -> str:
    """A symbol as LaTeX, with a `#` for each script whose place is in `blank`."""
    latex = symbol.name.latex
    for raised, template in ((False, "_{%s}"), (True, "^{(%s)}")):
        parts = ["#" if place in blank else s.text for place, s in enumerate(symbol.scripts) if s.raised == raised]
        if parts:
            text = ("" if all(len(part) == 1 for part in parts) else " ").join(parts)
            latex += "_" + text if not raised and len(text) == 1 and text != "#" else template % text
    return latex


@lru_cache(maxsize=1024)
def label_of(form: Form) -> str:
    """A symbol or a call as LaTeX; any other form as a text that at least tells it apart."""
    match form:
        case f.Symbol():
            return spell(form)
        case f.Number(digits):
            return digits
        case f.Call(function, arguments, separators):
            return f"{spell(function)}({joined([label_of(argument) for argument in arguments], separators)})"
        case f.Pow(base, f.Number(digits)):
            return f"{label_of(base)}^{{{digits}}}"
        case f.Relation(sign, left, right):
            return f"{label_of(left)} {sign} {label_of(right)}"
    return rf"\operatorname{{{type(form).__name__.lower()}}}({', '.join(map(label_of, form.children))})"


def joined(parts: Sequence[str], separators: Sequence[f.Separator]) -> str:
    marks = [*(_MARKS.get(mark, mark + " ") for mark in separators), ""]
    marks = [", "] * (len(parts) - len(marks)) + marks[max(0, len(marks) - len(parts)) :]
    return "".join(part + mark for part, mark in zip(parts, marks, strict=False))


def spelled(words: Sequence[str]) -> str:
    """Words as LaTeX, with a space only where a command needs one."""
    text = ""
    for previous, word in zip(("", *words), words, strict=False):
        text += " " + word if previous[1:].isalpha() and word[:1].isalpha() else word
    return text


def positions_of(member: Form) -> Sequence[Form | None]:
    """The arguments of a call, or the indices of a symbol."""
    if isinstance(member, f.Call):
        return member.arguments
    return [script.value for script in member.children if isinstance(script, f.Script)]
