"""A form over letters: each name, however it is written, becomes one letter that a renaming may move."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form, construct
from derive.forms.names import name, names
from derive.forms.queries import bound_by, find, head_symbol, is_plain, names_in, operands, rewrite

PROBABILITY = f.symbol("p")
_SAME_AS_PROBABILITY = conventions.PROBABILITIES - names("q")
_BUILT_IN_MATRICES = conventions.IDENTITIES | conventions.ONES | conventions.ZEROS
_TIME = name("t")
_HOLE = f.symbol(r"\square")
_DEVIATIONS = frozenset({r"\sigma", r"\tau", r"\ell", "s", "S"})
_ARITHMETIC = (f.Add, f.Neg, f.Mul, f.Div, f.Pow)
_COMPLEMENT_OF_PI = f.less(f.ONE, f.Symbol(conventions.PI))


@construct
class Letter(Form):
    """`key` is the name as written, with a hole for each of its `indices`, so that x_i and x_j are one letter."""

    key: Form
    indices: tuple[Form, ...] = ()


@construct
class Bound(Form):
    variable: Form


class Style(NamedTuple):
    """One way to tell a formula's letters."""

    closed: frozenset[Form] = frozenset()  # parts that stand for one letter, such as k(x, X) or ∇f(θ)
    squares: bool = False  # the letter is σ², and σ is its root


class Lettering:
    """The letters of some forms that belong together, such as the two sides of a relation."""

    def __init__(self, forms: Sequence[Form], style: Style) -> None:
        self.style = style
        parts = list(operands(*forms))
        self._pi_is_free = _COMPLEMENT_OF_PI in parts
        self._functions = {part.function for part in parts if isinstance(part, f.Call)}
        self._families: set[Form] = set()
        self._seen: dict[Form, None] = {}
        for form in forms:
            self._note(form, ())
        squared = (part.base for part in parts if isinstance(part, f.Pow) and _is_even(part.exponent))
        deviations = (base for base in squared if isinstance(base, f.Symbol) and is_deviation(base))
        self.rooted = (
            frozenset(filter(None, (self.key_of(base) for base in deviations))) if style.squares else frozenset()
        )

    def key_of(self, form: Form) -> Form | None:
        found = self.lettered(form)
        return found.key if isinstance(found, Letter) else None

    def lettered(self, form: Form, bound: tuple[Form, ...] = ()) -> Form:
        if isinstance(form, _ARITHMETIC) and form not in self.style.closed:  # most parts, and `map` is slow
            parts = [self.lettered(child, bound) for child in form.children]
            return type(form)(tuple(parts)) if isinstance(form, f.Add | f.Mul) else type(form)(*parts)
        if form in bound:
            return Bound(form)
        if self._is_letter(form):
            mirrored = _mirrored(form)
            if (
                mirrored is not form and mirrored in self._seen and repr(mirrored) < repr(form)
            ):  # Σ_21 is the transpose of Σ_12
                return f.Transpose(self._letter(mirrored, bound))
            return self._letter(form, bound)
        if isinstance(form, f.Symbol):
            return form
        if isinstance(form, f.Call):
            arguments = tuple(self.lettered(argument, bound) for argument in form.arguments)
            return Applied(self._letter(self._function(form.function), bound), arguments, form.separators)
        inner = (*bound, *bound_by(form))
        return form.map(lambda child: self.lettered(child, inner))

    def _is_letter(self, form: Form) -> bool:
        if not isinstance(form, f.Symbol):
            return form in self.style.closed
        if form.name not in conventions.CONSTANTS:
            return True
        if form.name in _BUILT_IN_MATRICES:  # I_n is the identity, but I_t is not
            return any(script.letter == _TIME for script in form.scripts)
        return bool(form.scripts) or (form.name == conventions.PI and self._pi_is_free)

    def _note(self, form: Form, bound: tuple[Form, ...]) -> None:
        if form in bound:
            return
        named = form if self._is_letter(form) else form.function if isinstance(form, f.Call) else None
        if named:
            self._seen[named] = None
            if indices := _indices(named, bound):
                self._families.add(_template(named, indices))
        if named is not form:
            inner = bound if isinstance(form, _ARITHMETIC) else (*bound, *bound_by(form))
            for child in form.arguments if isinstance(form, f.Call) else form.children:
                self._note(child, inner)

    def _letter(self, form: Form, bound: tuple[Form, ...]) -> Letter:
        """The k of π_k is an index too, if a sum nearby runs over π_j."""
        if not bound and not self._families:
            return Letter(form)
        indices = _indices(form, bound)
        for free in _free_indices(form, bound) if self._families else ():
            wider = _indices(form, (*bound, free))
            if _template(form, wider) in self._families:
                indices = wider
                break
        values = tuple(Bound(index) if index in bound else Letter(index) for index in indices)
        return Letter(_template(form, indices), values)

    def _function(self, function: f.Symbol) -> f.Symbol:
        """P, p_θ and p_X are all p, and f_X is f, unless the script tells two densities apart."""
        if function.name in _SAME_AS_PROBABILITY:
            bare = PROBABILITY
        elif function.name in conventions.DENSITIES | conventions.PROBABILITIES:
            bare = f.Symbol(function.name)
        else:
            return function
        rivals = {other for other in self._functions if other.name == function.name and not _names_variables(other)}
        is_alone = len({other.scripts for other in rivals} - {()}) < 2 and names_in(function).isdisjoint(
            conventions.INDICES
        )
        return bare if _names_variables(function) or is_alone else function


@construct
class Applied(Form):
    function: Letter
    arguments: tuple[Form, ...]
    separators: tuple[f.Separator, ...]


def _names_variables(function: f.Symbol) -> bool:
    return all(not script.value or (script.letter and script.letter.is_capital) for script in function.scripts)


def _is_even(exponent: Form) -> bool:
    exponent = exponent.operand if isinstance(exponent, f.Neg) else exponent
    return isinstance(exponent, f.Number) and exponent.digits in ("2", "4")


@lru_cache(maxsize=4096)
def _indices(form: Form, bound: tuple[Form, ...]) -> tuple[Form, ...]:
    if not bound:
        return ()
    raised_first = sorted(form.scripts, key=lambda s: not s.raised) if isinstance(form, f.Symbol) else (form,)
    return tuple(dict.fromkeys(part for whole in raised_first for part in whole.walk() if part in bound))


@lru_cache(maxsize=4096)
def _free_indices(form: Form, bound: tuple[Form, ...]) -> tuple[Form, ...]:
    values: list[Form | None] = []
    for part in form.walk():
        values += (part.value,) if isinstance(part, f.Script) else part.arguments if isinstance(part, f.Call) else ()
    return tuple(value for value in values if is_plain(value) and value not in bound)


@lru_cache(maxsize=4096)
def _template(form: Form, indices: tuple[Form, ...]) -> Form:
    def emptied(part: Form) -> Form | None:
        if isinstance(part, f.Script) and part.value and any(index in indices for index in part.value.walk()):
            return f.Script("#", rewrite(part.value, emptied), part.raised)
        if isinstance(part, f.Call) and part.function.name in conventions.PROBABILITIES:  # p(x) is not p(y)
            named = {index: f.Mul((_HOLE, f.symbol(base_of(index)))) for index in indices}
            return f.Call(
                part.function, tuple(named.get(own) or rewrite(own, emptied) for own in part.arguments), part.separators
            )
        return _HOLE if part in indices else None

    return rewrite(form, emptied) if indices else form


def _mirrored(form: Form) -> Form:
    match form:
        case f.Symbol(word, (first, second)) if word.is_capital and first.raised == second.raised:
            is_entry = first.letter in conventions.INDICES and second.letter in conventions.INDICES
            return form if is_entry else f.Symbol(word, (second, first))
        case f.Call(function, (first, second), (f.Separator.COMMA,)) if function.name not in conventions.PROBABILITIES:
            return f.Call(function, (second, first), form.separators)
    return form


def keys_in(*lettered: Form) -> tuple[Form, ...]:
    """In the order in which they are written. The limits of a sum or an integral are no part of its value."""
    found: dict[Form, None] = {}
    stack = list(reversed(lettered))
    while stack:
        part = stack.pop()
        if isinstance(part, Letter):
            found[part.key] = None
            stack.extend(reversed(part.indices))
        elif isinstance(part, f.Binder):
            stack.append(part.body)
        elif not isinstance(part, Bound | f.Symbol):
            stack.extend(reversed(part.children))
    return tuple(found)


@lru_cache(maxsize=4096)
def base_of(key: Form) -> str:
    """The bare letter of a name: the x of `\\hat{\\mathbf{x}}_{k|k-1}`. Anything but a name or a call has none."""
    symbol = head_symbol(key) if not isinstance(key, f.Slope) else None
    return symbol.name.letter.replace(r"\var", "\\") if symbol else ""


def has_squared_deviation(form: Form) -> bool:
    return any(is_deviation(power.base) and _is_even(power.exponent) for power in find(f.Pow, form))


def is_deviation(key: Form) -> bool:
    """Its letter is one whose square is written for a variance."""
    return isinstance(key, f.Symbol) and key.name.letter in _DEVIATIONS and not key.name.is_bold
