"""A document as a sequence of statements: chains of relations, each with the prose that leads up to it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive.documents import Boundary, Directive, Document, Formula, Prose
from derive.syntax import Chain, ParseError, Word, split_chains, texts
from derive.syntax import vocabulary as v

_EXPLAINS = re.compile(r"\W*(where|with|here|in which|wherein|and)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](\s|$)|\n\n")


@dataclass(frozen=True)
class Side:
    formula: Formula
    words: tuple[Word, ...]

    @property
    def texts(self) -> tuple[str, ...]:
        return texts(self.words)

    @property
    def start(self) -> int:
        return self.formula.tokens[min(self.words[0].start, len(self.formula.tokens) - 1)].start

    @property
    def end(self) -> int:
        return self.formula.tokens[max(word.end for word in self.words) - 1].end


@dataclass
class Statement:
    """One chain. `number` counts statements and directives through the document."""

    number: int
    formula: Formula
    chain: Chain
    before: str = ""  # the prose since the last formula, for the first chain of a formula
    after: str = ""  # the prose up to the next formula, for the last chain
    boundary: str = ""  # the strongest one since the last formula
    horizon: int = 0  # the last statement that explains this one, as in "..., where a = b"
    sides: list[Side] = field(init=False)

    def __post_init__(self) -> None:
        self.sides = [Side(self.formula, tuple(side)) for side in self.chain.sides]
        self.horizon = self.number


@dataclass(frozen=True)
class Unreadable:
    formula: Formula
    cause: str


Event = Statement | Directive | Unreadable


def statements(document: Document) -> list[Event]:
    events: list[Event] = []
    prose, boundary = "", ""
    last: Statement | None = None
    for item in document.items:
        if isinstance(item, Prose):
            prose += item.text
            if last:
                last.after = prose
        elif isinstance(item, Boundary):
            prose += "\n\n"
            boundary = max(boundary, item.kind, key=("", "block", "item", "section").index)
        elif isinstance(item, Directive):
            events.append(item)
        elif isinstance(item, Formula):
            try:
                if item.problem:
                    raise ParseError(item.problem)
                chains = split_chains(item.tokens)
            except ParseError as error:
                events.append(Unreadable(item, str(error)))
                continue
            for chain in chains:
                last = Statement(len(events), item, chain, prose, boundary=boundary)
                events.append(last)
                prose, boundary = "", ""
    _find_horizons([event for event in events if isinstance(event, Statement)])
    return events


def _find_horizons(found: list[Statement]) -> None:
    for place, statement in enumerate(found):
        if statement.chain.aside or not statement.chain.signs:
            continue
        explaining = False
        for later in found[place + 1 : place + 30]:
            if later.formula is statement.formula:
                explaining = (
                    later.chain.aside
                    or bool(_EXPLAINS.match(later.chain.lead))
                    or (explaining and not later.chain.lead)
                )
                if not explaining and statement.horizon == statement.number:
                    continue
                if later.chain.lead in v.IMPLICATIONS:
                    break
            elif (
                later.boundary
                or _SENTENCE_END.search(later.before.strip())
                or (explaining and "\n\n" in later.before.strip())
            ):
                break
            elif not explaining:
                explaining = bool(_EXPLAINS.match(later.before)) and not later.before.strip().startswith("and")
                if not explaining:
                    break
            if explaining:
                statement.horizon = later.number
