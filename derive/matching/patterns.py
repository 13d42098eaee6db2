"""A statement of the library, read once into what matching needs of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from random import Random

from derive.context.phrases import JOINING, Words, words_of
from derive.documents import tokenize
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.names import Name
from derive.forms.notation import Notation, bare_names, resolve
from derive.forms.queries import find, has, operands
from derive.matching.letters import Lettering, Style, has_squared_deviation
from derive.matching.matrices import Shape, sample
from derive.matching.models import Model, definitions_for, factors_in, functions_in, model_of
from derive.matching.renaming import Expression, generic_point
from derive.matching.sketches import Sketch
from derive.matching.values import Value
from derive.matching.writings import predictor_in, substituted, tidied
from derive.results import Result, Statement
from derive.results.index import listing_of
from derive.syntax import ParseError, texts, to_words

_STUMP = 3  # letters, as in Ent
_MOST_UNFOLDED = 3  # definitions within definitions


@lru_cache(maxsize=4096)
def _form(latex: str, functions: frozenset[Name], factors: frozenset[Name]) -> Form:
    """What can't be read matches nothing. The library's tests, or the check of a course's entry, report it."""
    try:
        words = texts(to_words(tokenize(latex)))
        return tidied(resolve(words, Notation(functions, bare=bare_names(words) | factors)).form)
    except (ReadingError, ParseError):
        return f.Opaque(latex, ())


class Pattern:
    """Each part is read only when it is needed, and most never are."""

    def __init__(self, result: Result, statement: Statement) -> None:
        self.result, self.statement, self.sign = result, statement, statement.sign.removesuffix("q")
        self.is_convention = not statement.standing.is_judged
        self.has_hypothesis = bool(statement.only or statement.unless)
        self._functions, self._defined = (
            functions_in(statement.given),
            definitions_for(statement.value, statement.given),
        )
        self.sketch = Sketch(statement, self._defined)

    @cached_property
    def laws(self) -> frozenset[str]:
        return frozenset(listing_of(self.result).laws)

    @cached_property
    def abbreviations(self) -> frozenset[str]:
        """What notes may write for its quantity, by its title: CE or CrossEntropy for "The cross-entropy"."""
        words = [word for word in re.findall(r"[a-z]+", self.result.title.lower()) if word not in JOINING]
        is_of_main = self.statement.quantity == self.result.statement.quantity
        found = (
            "".join(words),
            "".join(word[0] for word in words),
            *(word[:_STUMP] for word in words[: len(words) == 1]),
        )
        return frozenset(own for own in found if len(own) > 1 and is_of_main)

    def form(self, latex: str) -> Form:
        return _form(latex, self._functions, factors_in(self.statement.given))

    @cached_property
    def model(self) -> Model:
        return model_of(self.statement.given)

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
        definitions = self.model.definitions if self._defined else {}
        names: dict[Form, Form] = {head: value for head, value in definitions.items() if isinstance(head, f.Symbol)}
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
            for squares in (False, True)[: 1 + has_squared_deviation(form)]:
                expression = Expression(form, Lettering((form,), Style(closed, squares)))
                found.setdefault((expression.lettered, expression.lettering.rooted), expression)
    return tuple(found.values())


def _is_gradient(form: Form) -> bool:
    """Of a named function at a named point, for which notes also write one letter."""
    body = form.call if isinstance(form, f.Slope) else form.body if isinstance(form, f.Derivative) else None
    return isinstance(body, f.Symbol) or (
        isinstance(body, f.Call) and all(isinstance(argument, f.Symbol) for argument in body.arguments)
    )
