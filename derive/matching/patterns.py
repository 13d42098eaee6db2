"""A statement of the library, read once into what matching needs of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from random import Random

from derive.context import facts
from derive.context.catalogue import Words, words_of
from derive.context.directives import read_directive
from derive.context.facts import Fact
from derive.documents import tokenize
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import MistypedDirective, ReadingError
from derive.forms.names import Name, name
from derive.forms.notation import Notation, bare_names, resolve
from derive.forms.queries import find, has, head_symbol, operands
from derive.matching.letters import Lettering, Style
from derive.matching.marks import Mark, marks_in, marks_of
from derive.matching.matrices import MatrixValues, Shape, sample, shape_of
from derive.matching.renaming import Expression, generic_point
from derive.matching.values import UNDEFINED, Value
from derive.matching.writings import predictor_in, substituted, tidied
from derive.results import Result, Standing, Statement
from derive.syntax import ParseError, texts, to_words

_SYMMETRIC = frozenset({"symmetric", "positive definite", "positive semidefinite", "diagonal"})
_DEFINES = re.compile(r"let (?:(?!\\in\b|\\sim\b).)*=")
_DEFINES_FUNCTION = re.compile(r"let (\\[a-zA-Z]+(?:\{\w+\})?|[a-zA-Z])(?:_\S+?)?\([^=]*\) :?=")
_MOST_UNFOLDED = 3  # definitions within definitions


@lru_cache(maxsize=4096)
def _directive(text: str, functions: frozenset[Name]) -> tuple[Fact, ...]:
    with suppress(MistypedDirective):
        return tuple(read_directive(text, Notation(functions, functions, conventional=False)))
    return ()


@lru_cache(maxsize=2048)
def _definitions_in(given: tuple[str, ...]) -> str:
    return " ".join(text for text in given if _DEFINES.match(text))


@lru_cache(maxsize=2048)
def _functions_in(given: tuple[str, ...]) -> frozenset[Name]:
    return frozenset(name(found[1]) for text in given if (found := _DEFINES_FUNCTION.match(text)))


class Model:
    """What a statement's directives say of its letters."""

    def __init__(self, given: tuple[str, ...]) -> None:
        functions = _functions_in(given)
        by_symbol: dict[f.Symbol, list[Fact]] = {}
        for text in given:
            said: dict[f.Symbol, list[Fact]] = {}
            for fact in _directive(text, functions):
                if fact.subject and (symbol := head_symbol(fact.subject)):
                    said.setdefault(symbol, []).append(fact)
            by_symbol |= said
        self._by_symbol = by_symbol
        known = [fact for own in by_symbol.values() for fact in own if fact.subject]
        self.definitions = {
            fact.subject: fact.property.value for fact in known if isinstance(fact.property, facts.Equals)
        }
        self.laws = {
            fact.subject: fact.property.law
            for fact in known
            if isinstance(fact.property, facts.Random) and fact.property.law
        }
        self._sizes: dict[Form | None, int] = {f.ONE: 1}

    def facts_about(self, symbol: f.Symbol) -> list[Fact]:
        """Those of x_n serve for x_m."""
        family = (own for other, own in self._by_symbol.items() if other.name == symbol.name and own[0].indices)
        return self._by_symbol.get(symbol) or (next(family, []) if symbol.scripts else [])

    def sample(self, letter: Form, rng: Random) -> Value:
        """A value of the letter's shape. Sizes with different names differ."""
        return sample(*self._kind(letter), rng)

    @property
    def is_empty(self) -> bool:
        return not self._by_symbol

    def _kind(self, letter: Form) -> tuple[Shape, bool]:
        match letter:
            case f.Slope(f.Call(_, (variable, *_)), 1) | f.Derivative(_, (f.Symbol() as variable,)):
                return self._kind(variable)[0], False
            case f.Slope(f.Call(_, (variable, *_))) | f.Derivative(_, (f.Symbol() as variable, _)):
                return self._kind(variable)[0][:1] * 2, True
        shape: Shape = ()
        symmetric = False
        for fact in self.facts_about(letter) if isinstance(letter, f.Symbol) else ():
            match fact.property:
                case facts.Shaped(dims):
                    shape = tuple(self._sizes.setdefault(size, len(self._sizes) + 1) for size in dims)
                case facts.HasTraits(traits):
                    symmetric = not _SYMMETRIC.isdisjoint(traits)
                case facts.Random(f.Law("Normal", parameters)):
                    shape = (*max(self._kind_of_value(part)[0] for part in parameters)[:1], 1)
                case facts.Equals(value) if isinstance(fact.subject, f.Symbol):
                    shape, symmetric = self._kind_of_value(value)
        return (shape if len(shape) == 2 else ()), symmetric

    def _kind_of_value(self, form: Form) -> tuple[Shape, bool]:
        expression, rng = Expression(form, Lettering((form,), Style())), Random(0)
        with suppress(*UNDEFINED):
            values = MatrixValues({letter: self.sample(letter, rng) for letter in expression.letters})
            value = values(expression.lettered)
            return shape_of(value), bool(shape_of(value)) and values.agree(value, value.transpose())
        return (), False


_model = lru_cache(maxsize=2048)(Model)


@lru_cache(maxsize=4096)
def _form(latex: str, functions: frozenset[Name]) -> Form:
    """What can't be read matches nothing. The library's tests, or the check of a course's entry, report it."""
    try:
        words = texts(to_words(tokenize(latex)))
        return tidied(resolve(words, Notation(functions, bare=bare_names(words))).form)
    except (ReadingError, ParseError):
        return f.Opaque(latex, ())


class Pattern:
    """Each part is read only when it is needed, and most never are."""

    def __init__(self, result: Result, statement: Statement) -> None:
        self.result, self.statement, self.sign = result, statement, statement.sign.removesuffix("q")
        self.is_convention = statement.standing is Standing.CONVENTION
        self._functions, defined = _functions_in(statement.given), _definitions_in(statement.given)
        self._least = marks_in(statement.value) if "dots" not in statement.value else frozenset()
        self._most = marks_in(f"{statement.latex} {defined}")

    def may_be(self, left: Form, right: Form) -> bool:
        """By its LaTeX alone, so that it need not be read."""
        marks = marks_of(right)
        return self._least <= marks | marks_of(left) and marks - {Mark.GAMMA} <= self._most

    def form(self, latex: str) -> Form:
        return _form(latex, self._functions)

    @cached_property
    def model(self) -> Model:
        return _model(self.statement.given)

    @cached_property
    def quantity(self) -> Form:
        return self.form(self.statement.quantity)

    @cached_property
    def value(self) -> Form:
        return self.form(self.statement.value)

    @cached_property
    def written(self) -> tuple[Form, ...]:
        return tuple(map(self.form, self.statement.written))

    @cached_property
    def roles(self) -> dict[Form, frozenset[Words]]:
        named = ((self.form(letter), said) for letter, said in self.statement.roles)
        return {
            (form.base if isinstance(form, f.Pow) else form): frozenset(map(words_of, said)) for form, said in named
        }

    @cached_property
    def expressions(self) -> tuple[Expression, ...]:
        """Its value as it stands, and with the names that its model defines written out."""
        return _expressions(self._unfolded())

    @cached_property
    def differences(self) -> tuple[Expression, ...]:
        """The same for its quantity less its value, unless that is zero by algebra, as any other identity's is."""
        found = _expressions(f.less(self.quantity, value) for value in self._unfolded())
        return tuple(own for own in found if abs(own.at(generic_point(own.letters)) or 0) > 1e-9)

    def point(self, letters: Iterable[Form]) -> dict[Form, Value]:
        rng = Random(0)
        if self.model.is_empty:
            return {letter: sample(self._shapes_by_use.get(letter, ()), False, rng) for letter in letters}
        return {letter: self.model.sample(letter, rng) for letter in letters}

    @cached_property
    def _shapes_by_use(self) -> dict[Form, Shape]:
        """With no directives: what is transposed or measured is a vector, and then a capital is a square matrix."""
        sides = self.quantity, self.value
        used = [part for kind in (f.Transpose, f.Norm, f.Inner) for part in find(kind, *sides)]
        shapes: dict[Form, Shape] = dict.fromkeys(find(f.Symbol, *used), (3, 1))
        products = [product.factors for product in find(f.Mul, *sides) if has(product, f.Transpose)]
        capitals = [own for factors in products for own in find(f.Symbol, *factors) if own.name.is_capital]
        shapes |= dict.fromkeys(capitals, (3, 3))
        slopes = [slope for slope in find(f.Slope, *sides) if slope.call.arguments[0] in shapes]
        return shapes | {slope: (3, 1 if slope.order == 1 else 3) for slope in slopes}

    def _unfolded(self) -> Iterator[Form]:
        defines = _definitions_in(self.statement.given)
        names: dict[Form, Form] = (
            {head: value for head, value in self.model.definitions.items() if isinstance(head, f.Symbol)}
            if defines
            else {}
        )
        yield (value := self.value)
        used = [part for part in dict.fromkeys(operands(value)) if part in names]
        yield from (substituted(value, {head: names[head]}) for head in used)
        for _ in range(_MOST_UNFOLDED if used else 0):
            yield (value := substituted(value, names))


def _expressions(forms: Iterable[Form]) -> tuple[Expression, ...]:
    found: dict[tuple[Form, frozenset[Form]], Expression] = {}
    for form in dict.fromkeys(forms):
        gradients = frozenset(part for part in operands(form) if _is_gradient(part))
        predictors = frozenset(own for part in operands(form) if isinstance(own := predictor_in(part), f.Add))
        for closed in dict.fromkeys((frozenset[Form](), gradients, predictors)):
            for squares in (False, True):
                expression = Expression(form, Lettering((form,), Style(closed, squares)))
                found.setdefault((expression.lettered, expression.lettering.rooted), expression)
    return tuple(found.values())


def _is_gradient(form: Form) -> bool:
    """Of a named function at a named point, for which notes also write one letter."""
    body = form.call if isinstance(form, f.Slope) else form.body if isinstance(form, f.Derivative) else None
    return isinstance(body, f.Symbol) or (
        isinstance(body, f.Call) and all(isinstance(argument, f.Symbol) for argument in body.arguments)
    )


_PATTERNS: dict[tuple[str, int], tuple[Pattern, ...]] = {}


def patterns_of(recalled: facts.Recalled) -> tuple[Pattern, ...]:
    if (key := (recalled.name, recalled.digest)) not in _PATTERNS:
        _PATTERNS[key] = tuple(Pattern(recalled.result, statement) for statement in recalled.result.statements)
    return tuple(pattern for place, pattern in enumerate(_PATTERNS[key]) if place not in recalled.barred)
