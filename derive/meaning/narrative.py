"""Reading a document in order: which links are claims, which define, and what each may rest on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.documents import Directive, Document, Notice, Source, tokenize
from derive.meaning import errors, prose
from derive.meaning.directives import DirectiveError, defining, read_directive, source_of
from derive.meaning.errors import ReadingError
from derive.meaning.forms import form, letters_in, operands
from derive.meaning.links import Link
from derive.meaning.memory import Memory, View
from derive.meaning.notation import Notation, bare_letters, resolve
from derive.meaning.scope import Declaration, Definition
from derive.meaning.statements import Event, Side, Statement, Unreadable, statements
from derive.syntax import EMPTY, Node, Word
from derive.syntax import vocabulary as v

_REPORTED = frozenset(v.COMPARISONS) | {":=", "=:", r"\approx", r"\propto", r"\leftarrow"}
_EQUALS = ("=", ":=", "=:", r"\equiv")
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
_STATED_FORMS = ("expect", "covariance", "derivative", "sum", "prod", "integral", "opaque", "trace", "bars", "limit")


@dataclass
class Entry:
    """One relation of the document. It has a `link` to judge, or else its verdict is already plain."""

    left: Side
    sign: Word
    right: Side
    opens_row: bool
    chain: int  # links of one chain share it, across displays too
    link: Link | None = None
    verdict: str = "unchecked"
    reason: str | None = None
    detail: str | None = None
    premise: Side | None = None
    facts: tuple[int, ...] = ()  # the statements that `link.facts` come from


@dataclass
class Narrative:
    entries: list[Entry] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    mistyped: list[Notice] = field(default_factory=list)  # directives
    places: dict[int, tuple[Source, int]] = field(default_factory=dict)  # of each statement


@dataclass
class _Chain:
    """A statement, joined to the display that it continues."""

    statement: Statement
    view: View
    sides: list[Side]
    signs: list[Word]
    forms: list[Node]
    inherited: int  # how many of the links belong to earlier displays
    identity: int
    afresh: int  # the last statement before which a name may have been taken up anew
    skipped: bool
    previous: _Chain | None


def narrate(document: Document, strict: bool = False, given: Sequence[str] = ()) -> Narrative:
    source = Source(document.path, "")
    standing = [Directive(source, text, tokenize(text), 0) for text in given]
    reader = _Reader(strict)
    reader.read(statements(replace(document, items=[*standing, *document.items])))
    for chain in reader.chains:
        reader.narrative.entries += reader.entries(chain)
    return reader.narrative


class _Reader:
    def __init__(self, strict: bool) -> None:
        self.memory, self.narrative = Memory(), Narrative()
        self.view = View(0, 0, 0, 0, 0, strict)
        self.notation = Notation(strict=strict)
        self.chains: list[_Chain] = []
        self.labelled: dict[str, _Chain] = {}
        self.last_main: _Chain | None = None
        self.afresh = 0
        self.skip_next, self.skipping = False, None

    def read(self, events: list[Event]) -> None:
        run = [event for event in events if isinstance(event, Statement)]
        places = {statement.number: place for place, statement in enumerate(run)}
        for number, event in enumerate(events):
            if isinstance(event, Directive):
                self.narrative.places[number] = (event.source, event.start)
                self.obey(number, event)
                continue
            if self.skip_next:
                self.skip_next, self.skipping = False, event.formula
            if isinstance(event, Statement):
                self.absorb(run, places[number])
            elif event.formula is not self.skipping:
                self.narrative.unreadable.append(event)

    def obey(self, number: int, directive: Directive) -> None:
        text = source_of(directive.tokens)
        if text == "skip":
            self.skip_next = True
        elif text == "strict":
            self.view, self.notation = replace(self.view, strict=True), replace(self.notation, strict=True)
        elif text == "reset":
            self.view, self.notation = replace(self.view, floor=number), Notation(strict=self.view.strict)
            self.last_main = None
        else:
            try:
                found = read_directive(text, replace(self.notation, strict=True))
            except DirectiveError as error:
                message = f"cannot read the directive “{directive.text.strip()}”: {error}"
                self.narrative.mistyped.append(Notice(directive.source, message, directive.start))
                return
            for fact in found:
                self.remember(number, fact)

    def remember(self, number: int, fact: Declaration | Definition | Node) -> None:
        if isinstance(fact, Node):
            self.memory.assume(number, fact)
            return
        self.memory.declare(number, fact) if isinstance(fact, Declaration) else self.memory.define(number, fact)
        called = fact.head.kind == "call"
        letter = frozenset({(fact.head.children[0] if called else fact.head).text})
        known = self.notation
        functions = known.functions | letter if called else known.functions - letter if fact.firm else known.functions
        self.notation = replace(known, functions=functions, values=known.values | letter if fact.firm else known.values)

    def absorb(self, run: list[Statement], place: int) -> None:
        statement = run[place]
        number, chain, view = statement.number, statement.chain, self.view
        if statement.boundary == "section":
            view = replace(view, section=number, last_section=view.section, topics=())
        for topic, words in _TOPICS.items():
            if topic not in view.topics and words.search(statement.before + statement.after):
                view = replace(view, topics=(*view.topics, topic))
        if (
            statement.boundary
            or _AFRESH.search(statement.before + " " + chain.lead)
            or chain.aside
            or chain.lead == "and"
        ):
            self.afresh = number
        self.view = view = replace(view, number=number, horizon=number if view.strict else statement.horizon)
        first = next((side for side in statement.sides if side.words), None)
        self.narrative.places[number] = (statement.formula.source, first.start if first else statement.formula.start)
        sides, signs, identity, inherited = statement.sides, chain.signs, number, 0
        earlier = self.last_main
        if (
            signs
            and not sides[0].words
            and earlier
            and not statement.boundary
            and (statement.formula.display or not earlier.statement.formula.display)
        ):
            sides, signs = [*earlier.sides[-20:], *sides[1:]], [*earlier.signs[-19:], *signs]
            identity, inherited = earlier.identity, len(signs) - len(chain.signs)
            earlier = earlier.previous
        if not signs and len(sides[0].words) == 1 and not view.strict:  # a lone letter in the prose
            self.memory.observe(number, Node("symbol", sides[0].texts[0]))
            for said in prose.from_words(run, place, self.notation):
                self.remember(number, said)
            return
        bare = frozenset().union(*(bare_letters(side.texts) for side in sides))
        forms = [_form(side, replace(self.notation, bare=bare)) for side in sides]
        skipped = statement.formula is self.skipping
        found = _Chain(statement, view, sides, signs, forms, inherited, identity, self.afresh, skipped, earlier)
        if not view.strict:
            for side in forms:
                self.memory.observe(number, side)
            for said in (
                *prose.from_words(run, place, self.notation),
                *prose.from_formula(statement, self.notation),
                *prose.from_set(statement, self.notation),
            ):
                self.remember(number, prose.as_family(said))
            for definition in _definitions(found):
                self.remember(number, definition)
        if signs:
            self.chains.append(found)
            self.labelled |= dict.fromkeys(chain.labels, found)
        if not chain.aside and (
            statement.formula.display
            or (
                signs
                and (
                    not earlier
                    or not earlier.statement.formula.display
                    or chain.lead in v.IMPLICATIONS
                    or len(signs) > 1
                )
            )
        ):
            self.last_main = found

    def entries(self, chain: _Chain) -> Iterator[Entry]:
        for place in range(chain.inherited, len(chain.signs)):
            sign, (left, right) = chain.signs[place], chain.sides[place : place + 2]
            restates_law = sign.text == r"\sim" and all(side.kind == "law" for side in chain.forms[place : place + 2])
            if (
                (sign.text in _REPORTED or restates_law)
                and right.words
                and (left.words or chain.statement.formula.display)
            ):
                opens_row = chain.statement.chain.opens_row[place - chain.inherited]
                entry = Entry(left, sign, right, opens_row, chain.identity)
                if chain.skipped:
                    entry.reason = errors.SKIPPED
                elif not left.words:
                    entry.reason, entry.detail = errors.UNREADABLE, "nothing stands before it that it could continue"
                elif sign.text == r"\leftarrow":
                    entry.reason, entry.detail = errors.NOT_EXACT, "it is an update"
                else:
                    self.link(entry, chain, place)
                yield entry

    def link(self, entry: Entry, chain: _Chain, place: int) -> None:
        left, right = chain.forms[place : place + 2]
        sign, strict, statement = entry.sign.text, chain.view.strict, chain.statement
        first = place == 0 or chain.signs[place - 1].text not in _REPORTED
        defines = not strict and sign in _EQUALS and (sign != "=" or _is_name(left, right) and first)
        if sign in (":=", "=:"):
            entry.verdict = "definition"
        condition = (
            not strict
            and sign == "="
            and (
                "!" in entry.sign.note
                or (
                    right.text == "0" and any(side.kind in ("derivative", "slope") for side in chain.forms[: place + 1])
                )
            )
        )
        premise = self.premise(chain) if first and sign == "=" and not strict else None
        pointed = [
            found
            for label in re.findall(r"ref\s*\{([^{}]*)\}", entry.sign.note)
            if (found := self.labelled.get(label)) and found.identity != chain.identity
        ]
        facts = {found.statement.number: fact for found in pointed if (fact := _fact(found))}
        reach = [left, right, *(premise.forms if premise else ()), *facts.values()]
        unread = frozenset(word for side in (entry.left, entry.right) for word in side.texts if v.is_name(word))
        scope = self.memory.scope(chain.view, reach, unread)
        if not strict:
            # What the chain itself has said is not a fact that its later links may use.
            kept = [found for found in scope.definitions if not chain.identity <= found.origin <= statement.number]
            referred = {found.statement.number for found in pointed}
            head = defining(left, right)
            kept = [
                replace(found, fresh=False)
                if first
                and left.kind != "apply"
                and found.head == (head.head if head else left)
                and not chain.afresh <= found.origin < statement.number
                and found.origin not in referred
                and not found.firm
                else found
                for found in kept
            ]
            scope = replace(scope, definitions=tuple(sorted(kept, key=lambda found: found.origin not in referred)))
        above = _equation(premise) if premise else None
        entry.premise, entry.facts = above[1] if above else None, tuple(facts)
        entry.link = Link(
            entry.left.texts,
            "=" if sign in (*_EQUALS, r"\sim") and sign not in (":=", "=:") else sign,
            entry.right.texts,
            scope,
            first,
            statement.formula.display,
            defines,
            condition,
            chain.forms[0],
            (above[0].texts, above[1].texts) if above else None,
            bool(
                premise and (premise.statement.formula is statement.formula or statement.chain.lead in v.IMPLICATIONS)
            ),
            tuple(facts.values()),
        )

    def premise(self, chain: _Chain) -> _Chain | None:
        """The equation above, if this one may be a step from it."""
        above, statement = chain.previous, chain.statement
        if above is None or statement.chain.aside or statement.boundary or not _equation(above):
            return None
        if not statement.formula.display and statement.chain.lead not in v.IMPLICATIONS:
            return None
        ours, theirs = (letters_in(form("row", *found.forms)) for found in (chain, above))
        return above if len(ours & theirs) * 2 >= len(theirs) else None


def _form(side: Side, notation: Notation) -> Node:
    with suppress(ReadingError, RecursionError):
        return resolve(side.texts, notation)[0] if side.words else EMPTY
    return EMPTY


def _is_name(side: Node, other: Node) -> bool:
    return defining(side, other) is not None and side.text not in ("e", r"\pi")


def _equation(chain: _Chain) -> tuple[Side, Side] | None:
    """What a chain of equalities comes to. After `∂L/∂μ = ... = 0` that is the condition itself."""
    if not chain.signs or chain.signs[-1].text != "=" or not chain.forms[-1]:
        return None
    whole = all(sign.text == "=" for sign in chain.signs) and chain.forms[-1].text != "0" and chain.forms[0]
    return (chain.sides[0] if whole else chain.sides[-2], chain.sides[-1]) if whole or chain.forms[-2] else None


def _fact(chain: _Chain) -> Node | None:
    ends = chain.forms[0], chain.forms[-1]
    usable = all(ends) and all(sign.text == "=" for sign in chain.signs) and ends[0].kind not in ("call", "slope")
    return form("relation", *ends, text="=") if usable else None


def _definitions(chain: _Chain) -> Iterator[Definition]:
    """Each name in a run of equalities stands for the run's last side, and for the side next to it."""
    statement, start = chain.statement, 0
    if statement.chain.lead in v.QUANTIFIERS or (chain.forms[0].text in tuple("ijk") and not chain.forms[0].children):
        return  # it gives the range of an index
    supposed = not statement.formula.display or statement.chain.aside
    for end in range(len(chain.forms)):
        if end < len(chain.signs) and chain.signs[end].text in _EQUALS:
            continue
        run, start = chain.forms[start : end + 1], end + 1
        for place, head in enumerate(run):
            for value in dict.fromkeys([*run[:place][:1], *run[place + 1 :][:1], *run[place + 1 :][-1:]]):
                if not head or not value:
                    continue
                definition = defining(head, value)
                if definition is None and (head.kind in _STATED_FORMS or (place == 0 and letters_in(head))):
                    definition = Definition(head, value)
                if (
                    definition
                    and definition.head not in set(operands(value))
                    and definition.head.text not in ("e", r"\pi", r"\infty")
                ):
                    backwards = place > 0 and value == run[0]
                    if not (backwards and head.kind not in ("symbol", "call", "pow")):
                        yield replace(definition, fresh=not (backwards or (supposed and not letters_in(value))))
