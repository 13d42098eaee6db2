"""What the directives of a statement say of its letters: their shapes, laws and definitions."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from random import Random

from derive.context import facts
from derive.context.directives import read_directive
from derive.context.facts import Fact
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.errors import MistypedDirective
from derive.forms.names import Name, name
from derive.forms.notation import Notation
from derive.forms.queries import head_symbol
from derive.matching.letters import Lettering, Style
from derive.matching.matrices import MatrixValues, Shape, sample, shape_of
from derive.matching.renaming import Expression
from derive.matching.values import UNDEFINED, Value

_SYMMETRIC = frozenset({"symmetric", "positive definite", "positive semidefinite", "diagonal"})
_DEFINES = re.compile(r"let (\\[a-zA-Z]+|.)(?:(?!\\in\b|\\sim\b).)*?=(.*)")
_DECLARES = re.compile(r"let (.*?) \\in\b")
_DEFINES_FUNCTION = re.compile(r"let (\\[a-zA-Z]+(?:\{\w+\})?|[a-zA-Z])(?:_\S+?)?\([^=]*\) :?=")


@lru_cache(maxsize=4096)
def _directive(text: str, functions: frozenset[Name]) -> tuple[Fact, ...]:
    with suppress(MistypedDirective):
        return tuple(read_directive(text, Notation(functions, functions, conventional=False)))
    return ()


def definitions_for(value: str, given: tuple[str, ...]) -> str:
    """The LaTeX that the value's names stand for, and the names in that."""
    found = ""
    for head, body in reversed(_definitions_in(given)):
        if head in value or head in found:
            found += " " + body
    return found


@lru_cache(maxsize=2048)
def _definitions_in(given: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(found[1], found[2]) for text in given if (found := _DEFINES.match(text))]


@lru_cache(maxsize=2048)
def functions_in(given: tuple[str, ...]) -> frozenset[Name]:
    return frozenset(name(found[1]) for text in given if (found := _DEFINES_FUNCTION.match(text)))


@lru_cache(maxsize=2048)
def factors_in(given: tuple[str, ...]) -> frozenset[Name]:
    """Letters such as L that usually name functions, but are declared as numbers or matrices."""
    declared = (word for text in given if (found := _DECLARES.match(text)) for word in found[1].split(", "))
    return conventions.FUNCTIONS.intersection(map(name, declared))


class Model:
    def __init__(self, given: tuple[str, ...]) -> None:
        functions = functions_in(given)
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


model_of = lru_cache(maxsize=2048)(Model)
