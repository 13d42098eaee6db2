"""The first pass over a document: each statement joins its chain, and what it establishes goes into the table."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from derive.context import facts
from derive.context.abbreviations import abbreviations_in
from derive.context.changes import changes_in
from derive.context.clauses import Cue, Mood, cues_of, mood_of
from derive.context.directives import read_directive, source_of
from derive.context.equations import facts_in_chain
from derive.context.facts import Fact, FactSource, Reach
from derive.context.inline import facts_in_formula
from derive.context.laws_in_words import laws_in_words, white_noise
from derive.context.pieces import with_range
from derive.context.posteriors import Model, Posterior
from derive.context.prose import facts_in_words
from derive.context.quotations import is_quoted
from derive.context.settings import settings_in
from derive.context.statements import Outline, Sentence, Side, Statement, Unreadable
from derive.context.table import SymbolTable, Viewpoint
from derive.context.variation import variation_in
from derive.documents import Directive, Formula, Notice, Source
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import MistypedDirective, ReadingError
from derive.forms.names import Name, name
from derive.forms.notation import Notation, bare_names, resolve
from derive.forms.notation.primes import shown_choices
from derive.forms.queries import find, head_symbol, is_plain
from derive.results import Result
from derive.syntax import Word
from derive.syntax import vocabulary as v

_LINKS_CARRIED = 20  # from the displays that a chain continues


class Order(StrEnum):
    """A directive of one word."""

    SKIP = "skip"
    CHECK = "check"
    STRICT = "strict"
    RESET = "reset"


@dataclass(eq=False)
class JoinedChain:
    """A statement, joined to the display that it continues."""

    view: Viewpoint
    mood: Mood
    sides: list[Side]
    signs: list[Word]
    forms: list[Form | None]  # None for a side that can't be read
    inherited: int  # how many of the links belong to earlier displays
    order: Order | None  # `skip` or `check`, if one stood before its formula
    previous: JoinedChain | None  # the main chain before it
    following: JoinedChain | None = None

    @property
    def statement(self) -> Statement:
        return self.view.statement

    @cached_property
    def cues(self) -> tuple[Cue, ...]:
        return cues_of(self.statement) if self.view.weakest <= FactSource.TEXT else ()


@dataclass(frozen=True)
class Fault:
    """A formula on which derive's own code failed."""

    formula: Formula
    error: Exception


class Reader:
    def __init__(self, outline: Outline, strict: bool, results: tuple[Result, ...] = ()) -> None:
        self.table = SymbolTable(results)
        self.model = Model()
        self.posteriors: dict[int, Posterior] = {}  # by the numbers of their statements
        self.chains: list[JoinedChain] = []
        self.labelled: dict[str, JoinedChain] = {}
        self.places: dict[int, tuple[Source, int]] = {}
        self.unreadable: list[Unreadable | Fault] = []
        self.mistyped: list[Notice] = []
        self._notation, self._floor = Notation(conventional=not strict), 0
        self._last_main: JoinedChain | None = None
        self._pending: Order | None = None
        self._orders: dict[int, Order] = {}  # by the identity of their formulas
        self._sentence: Sentence | None = outline.sentences[0] if outline.sentences else None
        for number, event in enumerate(outline.events):
            if isinstance(event, Directive):
                self._obey(number, event)
                continue
            # A lone name in the sentence that leads up to the formula is not what `check` means.
            is_mention = isinstance(event, Statement) and not event.chain.signs and not event.formula.display
            if self._pending and not (is_mention and self._pending is Order.CHECK):
                self._orders[id(event.formula)], self._pending = self._pending, None
            if isinstance(event, Statement):
                try:
                    self._absorb(event)
                except Exception as error:  # even a fault of ours must cost only this formula
                    self.unreadable.append(Fault(event.formula, error))
            elif self._orders.get(id(event.formula)) is not Order.SKIP:
                self.unreadable.append(event)

    def _obey(self, number: int, directive: Directive) -> None:
        self.places[number] = (directive.source, directive.start)
        match source_of(directive.tokens):
            case Order.SKIP | Order.CHECK as order:
                self._pending = Order(order)
            case Order.STRICT:
                self._notation = replace(self._notation, conventional=False)
            case Order.RESET:
                self._notation, self._floor = Notation(conventional=self._notation.conventional), number
                self._last_main = None
                self.model.forget_before(number)
            case text:
                try:
                    for fact in read_directive(text, replace(self._notation, conventional=False)):
                        self._remember(replace(fact, reach=Reach(number, sys.maxsize, sys.maxsize), origin=number))
                except MistypedDirective as error:
                    message = f"cannot read the directive “{directive.text.strip()}”: {error}"
                    self.mistyped.append(Notice(directive.source, message, directive.start))

    def _remember(self, fact: Fact) -> None:
        self.table.add(fact)
        if fact.source is FactSource.TEXT:
            self.model.add(fact)
        known, head = self._notation, head_symbol(fact.subject) if fact.subject else None
        if head and fact.source is FactSource.DIRECTIVE:
            known = replace(known, functions=known.functions - {head.name}, declared=known.declared | {head.name})
        if head and isinstance(fact.subject, f.Call) and isinstance(fact.property, facts.Equals):
            known = replace(known, functions=known.functions | {head.name})
        self._notation = known

    def _read_words_up_to(self, own: Sentence) -> None:
        while (sentence := self._sentence) and sentence is not own.following:
            self._sentence = sentence.following
            if self._notation.conventional:
                said = (*facts_in_words(sentence, self._notation), *laws_in_words(sentence, self._notation))
                named = (*white_noise(sentence, self._notation), *abbreviations_in(sentence, self._notation))
                changing = (*changes_in(sentence, self._notation), *variation_in(sentence, self._notation))
                for fact in (*said, *named, *changing, *settings_in(sentence)):
                    self._remember(fact)

    def _absorb(self, statement: Statement) -> None:
        start = next((side.start for side in statement.sides if side.words), statement.formula.start)
        self.places[statement.number] = (statement.formula.source, start)
        self._read_words_up_to(statement.sentence)
        chain = self._joined(statement)
        if self._notation.conventional:
            self.table.observe(statement, list(filter(None, chain.forms[chain.inherited :])))
            quoted = is_quoted(statement.sentence) and chain.mood not in (Mood.GIVEN, Mood.CASE)
            if chain.order is not Order.SKIP and not quoted:
                signs = [sign.text for sign in chain.signs]
                stated = facts_in_chain(statement, chain.mood, chain.forms, signs) if signs else ()
                stated = (with_range(fact, statement, self._notation) for fact in stated)
                stated = map(_as_guess, stated) if self._has_unclear_slash(statement) else stated
                for fact in (*facts_in_formula(statement, chain.mood, self._notation), *stated):
                    self._remember(fact)
                if posterior := self.model.posterior_in(statement, chain.forms):
                    self.posteriors[statement.number] = posterior
        if chain.signs:
            self.chains.append(chain)
            self.labelled |= dict.fromkeys(statement.chain.labels, chain)
            if chain.previous and not chain.previous.following and not chain.inherited:
                chain.previous.following = chain
        if _is_main(chain):
            self._last_main = chain

    def _has_unclear_slash(self, statement: Statement) -> bool:
        with suppress(ReadingError, RecursionError):
            slashed = (resolve(side.texts, self._notation) for side in statement.sides if "/" in side.texts)
            return any(found.open_choices & {Choice.LONG_DENOMINATOR, Choice.SHORT_DENOMINATOR} for found in slashed)
        return False

    def _joined(self, statement: Statement) -> JoinedChain:
        sides, signs, start, earlier = statement.sides, statement.chain.signs, statement.number, self._last_main
        opens_with_sign = signs and not sides[0].words and not statement.after_boundary
        if opens_with_sign and earlier and (statement.formula.display or not earlier.statement.formula.display):
            sides = [*earlier.sides[-_LINKS_CARRIED - 1 :], *sides[1:]]
            signs = [*earlier.signs[-_LINKS_CARRIED:], *signs]
            start, earlier = earlier.view.chain_start, earlier.previous
        conventional = self._notation.conventional
        bare = frozenset().union(*(bare_names(side.texts) for side in sides)) if conventional else frozenset()
        notation = replace(self._notation, bare=bare, choices=shown_choices(*(side.texts for side in sides)))
        if conventional and (own := _own_function(sides)):
            notation = replace(notation, functions=notation.functions | {own})
        head = _form(sides[0], notation) if conventional else None
        if isinstance(head, f.Call) and all(map(is_plain, head.arguments)):
            notation = replace(notation, functions=notation.functions | {head.function.name})  # T(n) = T(n - 1) + c
        forms = [_form(side, notation) for side in sides]
        if conventional and (called := _called_later(forms)):
            notation = replace(notation, functions=notation.functions | {called})
            forms = [_form(side, notation) for side in sides]
        view = Viewpoint(statement, start, self._floor, FactSource.CONVENTION if conventional else FactSource.DIRECTIVE)
        inherited, order = len(signs) - len(statement.chain.signs), self._orders.get(id(statement.formula))
        mood = mood_of(statement) if signs and not inherited else Mood.ASSERTED
        return JoinedChain(view, mood, sides, signs, forms, inherited, order, earlier)


def _own_function(sides: Sequence[Side]) -> Name | None:
    """The Φ of `Φ(t) = 3t²`, which is no distribution function."""
    match sides[0].texts, {word for side in sides[1:] for word in side.texts}:
        case (letter, "(", variable, ")"), words if v.is_name(letter) and v.is_name(variable) and variable in words:
            usual = conventions.SPECIAL_FUNCTIONS.get(name(letter))
            return name(letter) if usual and words.isdisjoint((letter, *usual)) else None
    return None


def _called_later(forms: Sequence[Form | None]) -> Name | None:
    """The x of `x[k + 1] = A x[k]`, which alone would pass for a factor."""
    match forms[0]:
        case f.Mul((f.Symbol() as first, f.Add())):
            calls = find(f.Call, *filter(None, forms[1:]))
            is_called = any(call.function == first and all(map(is_plain, call.arguments)) for call in calls)
            return first.name if is_called else None
    return None


def _as_guess(fact: Fact) -> Fact:
    """A fact keeps one reading of its formula, though `β = 1/kT` has two."""
    said = fact.property
    return replace(fact, property=replace(said, implied=True)) if isinstance(said, facts.Equals) else fact


def _form(side: Side, notation: Notation) -> Form | None:
    with suppress(ReadingError, RecursionError):
        return resolve(side.texts, notation).form if side.words else None
    return None


def _is_main(chain: JoinedChain) -> bool:
    """Whether later rows continue it or follow from it. A remark in the prose does not take a display's place."""
    statement, earlier = chain.statement, chain.previous
    if not chain.signs and statement.chain.lead and earlier and earlier.statement.formula is statement.formula:
        return False  # the 2 of "dividing by 2", beside a row
    if statement.chain.aside or statement.formula.display:
        return not statement.chain.aside
    after_display = earlier is not None and earlier.statement.formula.display
    return bool(chain.signs) and (not after_display or statement.chain.lead in v.IMPLICATIONS or len(chain.signs) > 1)
