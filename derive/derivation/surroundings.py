"""The sentences around a question."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from derive.context.directives import source_of
from derive.context.statements import Outline, Sentence, Statement
from derive.derivation.working import letters_in
from derive.documents import Directive, Document, Formula, Prose
from derive.documents.model import Boundary, Item, Part

_AFTERTHOUGHT = re.compile(r"\W*(?:assume|you may assume|here|hint)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Surroundings:
    document: Document
    formula: Formula

    @cached_property
    def before(self) -> list[Item]:
        items = self.document.items
        return items[: next(place for place, item in enumerate(items) if item is self.formula)]

    @cached_property
    def after(self) -> list[Item]:
        """A question mark before a capital ends its sentence, and so the next one's "now let" comes too late."""
        items = self.document.items[len(self.before) + 1 :]
        is_ended = any(isinstance(item, Prose) and item.text.lstrip()[:1].isupper() for item in items[:1])
        return [Prose(self.formula.source, ". ", self.formula.end), *items] if is_ended else items

    @property
    def sentence(self) -> Sentence:
        return self.statements[-1].sentence

    @cached_property
    def statements(self) -> list[Statement]:
        """Up to the end of its sentence."""
        events = Outline(replace(self.document, items=[*self.before, self.formula, *self.after])).events
        found = [event for event in events if isinstance(event, Statement)]
        own = next(statement for statement in found if statement.formula is self.formula)
        return [statement for statement in found if statement.number <= own.sentence.last]

    @property
    def section(self) -> list[Statement]:
        """Those since the last heading or `reset`."""
        first = max((k for k, item in enumerate(self.before) if _starts_afresh(item)), default=0)
        earlier = {id(item) for item in self.before[first:]}
        return [s for s in self.statements if id(s.formula) in earlier or s.sentence is self.sentence]

    def passage(self, first: Statement | None) -> list[Sentence]:
        """From the paragraph of that statement up to its own sentence, and an "assume …" that follows."""
        found, start = [self.sentence], first.sentence if first else self.sentence
        while (before := found[-1].previous) and (start not in found or before.paragraph is start.paragraph):
            found.append(before)
        last = self.sentence.following
        is_added = last and last.paragraph is self.sentence.paragraph and _AFTERTHOUGHT.match(last.text)
        return [*found[::-1], *([last] if last and is_added else [])]

    @property
    def letters(self) -> frozenset[str]:
        """Those of its section, which a new name must avoid."""
        items, place = self.document.items, len(self.before)
        starts = [k for k, item in enumerate(items) if _is_heading(item)]
        first, last = (
            max((k for k in starts if k < place), default=0),
            min((k for k in starts if k > place), default=None),
        )
        formulas = [item for item in items[first:last] if isinstance(item, Formula)]
        return letters_in(" ".join(source_of(formula.tokens) for formula in formulas))


def _is_heading(item: Item) -> bool:
    return isinstance(item, Boundary) and item.kind is Part.SECTION


def _starts_afresh(item: Item) -> bool:
    return _is_heading(item) or (isinstance(item, Directive) and source_of(item.tokens) == "reset")
