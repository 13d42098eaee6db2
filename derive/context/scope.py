"""The facts that one relation can reach. They are part of the key of its cached verdict."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from derive.context import facts
from derive.context.facts import Fact, FactSource, Force, Property
from derive.context.matching import Definition, bind, index_places
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.conventions import FUNCTIONS
from derive.forms.names import Name
from derive.forms.queries import all_names, find, has, head_symbol

P = TypeVar("P", bound=Property)


@dataclass(frozen=True)
class Scope:
    known: tuple[Fact, ...] = ()  # the weightiest and latest first
    weakest: FactSource = FactSource.CONVENTION  # the least source that is admitted

    def admits(self, source: FactSource) -> bool:
        return source >= self.weakest

    def of_kind(self, kind: type[P]) -> list[Fact[P]]:
        return self._by_kind.get(kind, [])

    def about(self, symbol: f.Symbol, kind: type[P]) -> list[Fact[P]]:
        """The facts of this kind about a symbol. One that a directive declares has no others."""
        if symbol.name not in self._by_name:
            return []
        if (known := self._by_symbol.get(symbol)) is None:
            found = [fact for fact in self._by_name[symbol.name] if index_places(fact, symbol) is not None]
            directives = [fact for fact in found if fact.source is FactSource.DIRECTIVE]
            subject = min(directives, key=lambda fact: len(fact.indices)).subject if directives else None
            known = self._by_symbol[symbol] = _by_kind(
                [fact for fact in directives if fact.subject == subject] or found
            )
        return known.get(kind, [])

    def declaration(self, symbol: f.Symbol) -> Fact[facts.Shaped] | None:
        found = self.about(symbol, facts.Shaped) if self.declared else []  # if any is a directive, all are
        return found[0] if found and found[0].source is FactSource.DIRECTIVE else None

    def is_used_as(self, symbol: f.Symbol, use: facts.Use) -> bool:
        return any(fact.property.use is use for fact in self.about(symbol, facts.UsedAs))

    def speaks_of(self, topic: facts.Topic) -> bool:
        return any(fact.property.topic is topic for fact in self.of_kind(facts.SpeaksOf))

    def definitions_of(self, symbol: f.Symbol) -> list[Definition]:
        """The latest first."""
        return [found for found in self._defined.get(symbol.name, ()) if bind(found, symbol) is not None]

    def definitions_headed_by(self, *heads: f.Symbol) -> list[Definition]:
        """Of these names, or of their values or slopes anywhere."""
        return [found for found in self.definitions if found.subject and head_symbol(found.subject) in heads]

    def has_premise(self, bearing: facts.Bearing) -> bool:
        return any(fact.property.bearing is bearing for fact in self.of_kind(facts.Premise))

    def settles(self, choice: Choice) -> bool:
        """The text says that the choice is taken."""
        return any(fact.property == facts.Settles(choice, True) for fact in self.of_kind(facts.Settles))

    @cached_property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(fact for fact in self.of_kind(facts.Equals) if fact.force is not Force.LAPSED)

    @cached_property
    def declared(self) -> frozenset[Name]:
        """The names that directives declare or define."""
        given = (fact for fact in self.known if fact.source is FactSource.DIRECTIVE and fact.subject)
        return self.sizes | {head.name for fact in given if fact.subject and (head := head_symbol(fact.subject))}

    @cached_property
    def sizes(self) -> frozenset[Name]:
        """The names that directives use as sizes, and so declare."""
        return frozenset().union(*map(sizes_in, self.known))

    @cached_property
    def functions(self) -> frozenset[Name]:
        heads = [(fact.source, fact.subject) for fact in self.of_kind(facts.Equals)]
        defined = {(source, head.function.name) for source, head in heads if isinstance(head, f.Call)}
        uses = (fact.subject for fact in self.of_kind(facts.UsedAs) if fact.property.use is facts.Use.FUNCTION)
        used = {name for _, name in defined} | {symbol.name for symbol in uses if isinstance(symbol, f.Symbol)}
        return frozenset(used - self.declared | {name for source, name in defined if source is FactSource.DIRECTIVE})

    @cached_property
    def factors(self) -> frozenset[Name]:
        """Letters such as F and h that usually name functions, but multiply in a formula that the text has given."""
        current = [found for found in self.definitions if found.force >= Force.CURRENT]
        products = find(f.Mul, *(found.property.value for found in current))
        leading = [part for product in products for part in product.factors[:-1]]
        numbers = (*leading, *(found.subject for found in current if _is_ratio_of_steps(found.property.value)))
        return (FUNCTIONS - self.functions).intersection(part.name for part in numbers if isinstance(part, f.Symbol))

    @cached_property
    def _by_kind(self) -> dict[type, list[Any]]:
        return _by_kind(self.known)

    @cached_property
    def _defined(self) -> dict[Name, list[Definition]]:
        return _by_name(self.definitions)

    @cached_property
    def _by_symbol(self) -> dict[f.Symbol, dict[type, list[Any]]]:
        """Filled by `about`, which is asked of each symbol in every pass of every reading."""
        return {}

    @cached_property
    def _by_name(self) -> dict[Name, list[Fact]]:
        return _by_name(self.known)


def _is_ratio_of_steps(value: Form) -> bool:
    """A mesh number, such as αΔt/Δx², is no function."""
    return has(value, f.Div) and any(name.letter.startswith(r"\Delta ") for name in all_names([value]))


def _by_name(known: tuple[Fact[P], ...]) -> dict[Name, list[Fact[P]]]:
    table: dict[Name, list[Fact[P]]] = {}
    for fact in known:
        if isinstance(fact.subject, f.Symbol):
            table.setdefault(fact.subject.name, []).append(fact)
    return table


def _by_kind(known: Iterable[Fact]) -> dict[type, list[Any]]:
    table: dict[type, list[Fact]] = {}
    for fact in known:
        table.setdefault(type(fact.property), []).append(fact)
    return table


def sizes_in(fact: Fact) -> frozenset[Name]:
    match fact.property if fact.source is FactSource.DIRECTIVE else None:
        case facts.Shaped() as shaped:
            return all_names(shaped.forms)
        case facts.Numbered(ranges):
            return all_names(found.high for found in ranges)
        case facts.Bounded(integer=True, high=high) if high:
            return all_names([high])
    return frozenset()
