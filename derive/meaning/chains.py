"""The first pass over a document: each statement joins its chain, and what it establishes goes into the memory."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.documents import Directive, Formula, Notice, Source
from derive.meaning import prose
from derive.meaning.directives import DirectiveError, defining, read_directive, source_of
from derive.meaning.errors import ReadingError
from derive.meaning.forms import is_plain, letters_in, operands
from derive.meaning.memory import Memory, View
from derive.meaning.notation import Notation, bare_letters, resolve
from derive.meaning.scope import Declaration, Definition
from derive.meaning.statements import Event, Side, Statement, Unreadable
from derive.syntax import EMPTY, Node, Word
from derive.syntax import vocabulary as v

EQUALS = ("=", ":=", "=:", r"\equiv")
CONSTANTS = ("e", r"\pi", r"\infty")
# After these words a name may be used afresh, so a second definition is no restatement of the first.
_AFRESH = re.compile(
    r"\b(let|consider|if|now|suppose|assume|for|when|case|instead|define|example|choose|set|setting|take|another|"
    r"similarly|alternatively|new|or|while|whereas|otherwise|but|update|replace|replacing)\b",
    re.IGNORECASE,
)
_TOPICS = {
    "independence": re.compile(r"\bindependen|\bi\.?i\.?d\b", re.IGNORECASE),
    "symmetry": re.compile(r"symmetr|definite|hessian", re.IGNORECASE),
}
# Forms that are remembered as standing for the other side, wherever in a chain they occur.
_STATED_FORMS = ("expect", "covariance", "derivative", "sum", "prod", "integral", "opaque", "trace", "bars", "limit")
_LINKS_CARRIED = 20  # from the displays that a chain continues


@dataclass
class Chain:
    """A statement, joined to the display that it continues."""

    statement: Statement
    view: View
    sides: list[Side]
    signs: list[Word]
    forms: list[Node]  # EMPTY for a side that can't be read
    inherited: int  # how many of the links belong to earlier displays
    identity: int  # the number of its first statement
    afresh: int  # the last statement before which a name may have been taken up anew
    skipped: bool
    previous: Chain | None


class Reader:
    def __init__(self, events: list[Event], strict: bool) -> None:
        self.memory = Memory()
        self.chains: list[Chain] = []
        self.labelled: dict[str, Chain] = {}
        self.places: dict[int, tuple[Source, int]] = {}
        self.unreadable: list[Unreadable] = []
        self.mistyped: list[Notice] = []
        self._view = View(0, 0, 0, 0, 0, strict)
        self._notation = Notation(strict=strict)
        self._last_main: Chain | None = None
        self._afresh = 0
        self._skip_next = False
        self._skipped: Formula | None = None
        self._read(events)

    def _read(self, events: list[Event]) -> None:
        run = [event for event in events if isinstance(event, Statement)]
        places = {statement.number: place for place, statement in enumerate(run)}
        for number, event in enumerate(events):
            if isinstance(event, Directive):
                self._obey(number, event)
                continue
            if self._skip_next:
                self._skip_next, self._skipped = False, event.formula
            if isinstance(event, Statement):
                try:
                    self._absorb(run, places[number])
                except Exception as error:  # even a fault of ours must cost only this formula
                    self.unreadable.append(Unreadable(event.formula, f"a bug in derive ({error!r})"))
            elif event.formula is not self._skipped:
                self.unreadable.append(event)

    def _obey(self, number: int, directive: Directive) -> None:
        self.places[number] = (directive.source, directive.start)
        text = source_of(directive.tokens)
        if text == "skip":
            self._skip_next = True
        elif text == "strict":
            self._view, self._notation = replace(self._view, strict=True), replace(self._notation, strict=True)
        elif text == "reset":
            self._view, self._notation = replace(self._view, floor=number), Notation(strict=self._view.strict)
            self._last_main = None
        else:
            try:
                for fact in read_directive(text, replace(self._notation, strict=True)):
                    self._remember(number, fact)
            except DirectiveError as error:
                message = f"cannot read the directive “{directive.text.strip()}”: {error}"
                self.mistyped.append(Notice(directive.source, message, directive.start))

    def _remember(self, number: int, fact: Declaration | Definition | Node) -> None:
        self.memory.add(number, fact)
        if isinstance(fact, Node):
            return
        known, called = self._notation, fact.head.kind == "call"
        letter = {(fact.head.children[0] if called else fact.head).text}
        if fact.firm:
            known = replace(known, functions=known.functions - letter, values=known.values | letter)
        self._notation = replace(known, functions=known.functions | letter) if called else known

    def _absorb(self, run: list[Statement], place: int) -> None:
        statement = run[place]
        self._move_to(statement)
        words = statement.sides[0].texts
        if not statement.chain.signs and len(words) == 1 and not statement.formula.display:  # a letter in the prose
            self._learn(run, place, [Node("symbol", words[0])])
            return
        chain = self._joined(statement)
        self._learn(run, place, chain.forms)
        for definition in () if self._view.strict or chain.skipped else _definitions(chain):
            self._remember(statement.number, definition)
        if chain.signs:
            self.chains.append(chain)
            self.labelled |= dict.fromkeys(statement.chain.labels, chain)
        if _is_main(chain):
            self._last_main = chain

    def _move_to(self, statement: Statement) -> None:
        number, lead, view = statement.number, statement.chain.lead, self._view
        if statement.boundary == "section":
            view = replace(view, section=number, last_section=view.section, topics=())
        nearby = statement.before + statement.after
        topics = [topic for topic, words in _TOPICS.items() if topic in view.topics or words.search(nearby)]
        topics += ["matrices"] * ("matri" in (statement.before[-200:] + statement.after[:200]).lower())
        horizon = number if view.strict else statement.horizon
        self._view = replace(view, number=number, horizon=horizon, topics=tuple(topics))
        if statement.boundary or statement.chain.aside or lead == "and" or _AFRESH.search(f"{statement.before} {lead}"):
            self._afresh = number
        start = next((side.start for side in statement.sides if side.words), statement.formula.start)
        self.places[number] = (statement.formula.source, start)

    def _joined(self, statement: Statement) -> Chain:
        sides, signs, identity, earlier = statement.sides, statement.chain.signs, statement.number, self._last_main
        opens_with_sign = signs and not sides[0].words and not statement.boundary
        if opens_with_sign and earlier and (statement.formula.display or not earlier.statement.formula.display):
            sides = [*earlier.sides[-_LINKS_CARRIED - 1 :], *sides[1:]]
            signs = [*earlier.signs[-_LINKS_CARRIED:], *signs]
            identity, earlier = earlier.identity, earlier.previous
        notation = replace(self._notation, bare=frozenset().union(*(bare_letters(side.texts) for side in sides)))
        forms = [_form(side, notation) for side in sides]
        inherited, skipped = len(signs) - len(statement.chain.signs), statement.formula is self._skipped
        return Chain(statement, self._view, sides, signs, forms, inherited, identity, self._afresh, skipped, earlier)

    def _learn(self, run: list[Statement], place: int, forms: list[Node]) -> None:
        if not self._view.strict:
            for side in forms:
                self.memory.observe(run[place].number, side)
            for said in prose.declarations(run, place, self._notation):
                self._remember(run[place].number, said)


def _form(side: Side, notation: Notation) -> Node:
    with suppress(ReadingError, RecursionError):
        return resolve(side.texts, notation)[0] if side.words else EMPTY
    return EMPTY


def _is_main(chain: Chain) -> bool:
    """Whether later rows continue it or follow from it. A remark in the prose does not take a display's place."""
    statement, earlier = chain.statement, chain.previous
    if statement.chain.aside or statement.formula.display:
        return not statement.chain.aside
    after_display = earlier is not None and earlier.statement.formula.display
    return bool(chain.signs) and (not after_display or statement.chain.lead in v.IMPLICATIONS or len(chain.signs) > 1)


def _definitions(chain: Chain) -> Iterator[Definition]:
    statement, first = chain.statement, chain.forms[0]
    if statement.chain.lead in v.QUANTIFIERS or (is_plain(first) and first.text in ("i", "j", "k")):
        return  # it gives the range of an index
    in_passing = not statement.formula.display or statement.chain.aside
    start = 0
    for end in range(len(chain.forms)):
        if end == len(chain.signs) or chain.signs[end].text not in EQUALS:
            yield from _definitions_in(chain.forms[start : end + 1], in_passing)
            start = end + 1


def _definitions_in(equal: list[Node], in_passing: bool) -> Iterator[Definition]:
    """Each name in a run of equalities stands for the side next to it and for the last; a later name for the first."""
    for place, head in enumerate(equal):
        later = equal[place + 1 :]
        backwards = equal[:1] if place and head.kind in ("symbol", "call", "pow") else []
        for value in filter(None, dict.fromkeys((*backwards, *later[:1], *later[-1:]))):
            stated = head.kind in _STATED_FORMS or (place == 0 and letters_in(head))
            definition = defining(head, value) or (Definition(head, value) if stated else None)
            if definition and definition.head not in set(operands(value)) and definition.head.text not in CONSTANTS:
                example = in_passing and not letters_in(value)  # as in "for n = 3"
                yield replace(definition, fresh=value not in backwards and not example)
