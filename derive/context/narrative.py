"""The second pass over a document: each relation becomes a link, with its role and the facts that it can reach."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from derive.context import facts
from derive.context.chains import Fault, JoinedChain, Order, Reader
from derive.context.clauses import Cue, Mood
from derive.context.equations import EQUALS
from derive.context.facts import Fact, FactSource, Force
from derive.context.glosses import facts_in_glosses
from derive.context.inline import outcome_words
from derive.context.instances import member_of
from derive.context.lagrangians import motions_of
from derive.context.links import Link, Role
from derive.context.matching import Definition, by_moments, defining, marginals, members_in
from derive.context.own_densities import moments_of
from derive.context.posterior_rows import model_facts
from derive.context.premises import is_starred, premises_of
from derive.context.quotations import is_quoted
from derive.context.recurrences import at_plain_index, families_in, is_confined, is_recurrence, unrolled
from derive.context.roles import COMPARED, named_by, opens_chain, redefines, role_of
from derive.context.scope import Scope
from derive.context.solutions import conditions_of
from derive.context.statements import Outline, Side, Statement, Unreadable
from derive.context.systems import systems_of
from derive.context.twins import keeps_name
from derive.documents import Directive, Document, Notice, Source, tokenize
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import Reason
from derive.forms.names import name
from derive.forms.queries import find
from derive.results import Result
from derive.syntax import Word
from derive.syntax import vocabulary as v

_REFERENCE = re.compile(r"ref\s*\{([^{}]*)\}")
_NEXT_WORD = re.compile(r"@\d+ ?(%|[A-Za-z]+)")
_EARLIER = 8  # chains that a relation may solve
_SOLVED = frozenset({facts.Bearing.EVOLUTION, facts.Bearing.JOINT, facts.Bearing.ANSATZ, facts.Bearing.MOTION})
_LATER = 4  # chains that may give the other parameters of a posterior, or the other unknowns


@dataclass
class Entry:
    """One relation of the document. It has a `link` to judge, or else a `reason` why it is unchecked."""

    left: Side
    sign: Word
    right: Side
    opens_row: bool
    chain: int  # links of one chain share it, across displays too
    link: Link | None = None
    reason: Reason | None = None
    detail: str | None = None


@dataclass
class Narrative:
    entries: list[Entry]
    unreadable: list[Unreadable | Fault]
    mistyped: list[Notice]  # directives
    places: dict[int, tuple[Source, int]]  # of each statement


class _Around(NamedTuple):
    earlier: Sequence[JoinedChain]  # those of its section that no directive skips, the latest last
    later: Sequence[JoinedChain]


def narrate(
    document: Document, strict: bool = False, given: Sequence[str] = (), results: tuple[Result, ...] = ()
) -> Narrative:
    """`results` are a course's own, beside the library."""
    standing = [Directive(Source(document.path, ""), text, tokenize(text), 0) for text in given]
    reader, entries = (
        Reader(Outline(replace(document, items=[*standing, *document.items])), strict, results),
        list[Entry](),
    )
    for count, chain in enumerate(reader.chains):
        try:
            entries += list(_entries(reader, chain, _around(reader.chains, count)))
        except Exception as error:  # even a fault of ours must cost only this formula
            reader.unreadable.append(Fault(chain.statement.formula, error))
    return Narrative(entries, reader.unreadable, reader.mistyped, reader.places)


def _around(chains: Sequence[JoinedChain], place: int) -> _Around:
    section, before = chains[place].statement.sentence.section, chains[max(0, place - _EARLIER) : place]
    earlier = [
        other for other in before if other.statement.sentence.section is section and other.order is not Order.SKIP
    ]
    return _Around(earlier, chains[place + 1 : place + _LATER])


def _entries(reader: Reader, chain: JoinedChain, around: _Around) -> Iterator[Entry]:
    for place in range(chain.inherited, len(chain.signs)):
        sign, (left, right) = chain.signs[place], chain.sides[place : place + 2]
        restates_law = sign.text == r"\sim" and all(isinstance(side, f.Law) for side in chain.forms[place : place + 2])
        model = model_facts(reader, chain, *around) if place == 0 else []
        complete = right.words and (left.words or chain.statement.formula.display)
        if not complete or not (sign.text in COMPARED or restates_law or model or _derives_law(chain, place)):
            continue
        opens_row = chain.statement.chain.opens_row[place - chain.inherited]
        entry = Entry(left, sign, right, opens_row, chain.view.chain_start)
        if chain.order is Order.SKIP:
            yield replace(entry, reason=Reason.SKIPPED)
        elif right.texts == ("?",):
            yield replace(entry, reason=Reason.QUESTION)
        elif not left.words:
            yield replace(entry, reason=Reason.UNREADABLE, detail="nothing stands before it that it could continue")
        else:
            link = _link(reader, chain, place, around, model)
            # A name with no formula is given its law here.
            is_assumed = sign.text == r"\sim" and not model and isinstance(subject := chain.forms[place], f.Symbol)
            if not is_assumed or any(found.subject == subject for found in link.scope.definitions):
                yield replace(entry, link=link)


def _derives_law(chain: JoinedChain, place: int) -> bool:
    """A display that concludes a normal law for a formula, or for a name that may have one."""
    left, law = chain.forms[place : place + 2]
    is_normal = chain.signs[place].text == r"\sim" and isinstance(law, f.Law) and law.name == "Normal"
    if not is_normal or not left or not chain.statement.is_displayed or chain.mood is not Mood.ASSERTED:
        return False
    return Cue.RESULT in chain.cues and Cue.ROUGHLY not in chain.cues and not chain.signs[place].note


def _cues(chain: JoinedChain, named: Form | None, around: _Around) -> tuple[Cue, ...]:
    """A starred name just after a derivative is where that vanishes, whatever the words."""
    is_optimum = is_starred(named) and any(map(_differentiates, around.earlier[-2:]))
    return (*chain.cues, Cue.SOLUTION) if is_optimum and Cue.SOLUTION not in chain.cues else chain.cues


def _background(chain: JoinedChain, place: int, cues: Sequence[Cue], around: _Around) -> Iterator[Fact]:
    """What the chains around a link offer it, beside the facts that are filed under its names."""
    sign, named, left = chain.signs[place].text, named_by(chain, place), chain.forms[place]
    if opens_chain(chain, place) and sign in ("=", *v.ORDERS):
        yield from premises_of(chain, named, cues, around.earlier)
        yield from systems_of(chain, named, cues, around.earlier)
        yield from conditions_of(chain, named, cues, *around)
        yield from motions_of(chain, around.earlier)
    elif chain.forms[0] == f.ZERO and left and all(before.text == "=" for before in chain.signs[: place + 1]):
        yield Fact(f.Relation("=", left, f.ZERO), facts.Premise(facts.Bearing.ROW_ABOVE))  # 0 = 2x = x
    sides = list(filter(None, chain.forms[place : place + 2]))
    yield from () if opens_chain(chain, place) else _first_row_again(chain, sides)
    yield from moments_of(sides, chain, around.earlier)


def _first_row_again(chain: JoinedChain, sides: Sequence[Form]) -> Iterator[Fact]:
    """A chain may go on to apply its first row: at another index, or to its own name, as with v = r + γPv."""
    first, second = chain.forms[:2]
    if not first or not second or chain.signs[0].text not in EQUALS:
        return
    head, value = defining(first, second) or (first, second)
    first_row = Fact(head, facts.Equals(value), origin=chain.view.chain_start)
    yield from at_plain_index(first_row)
    if is_recurrence(head, value) and not is_confined(chain.statement):
        yield from (fact for members in families_in(sides) for fact in unrolled(first_row, members))
    elif (
        isinstance(head, f.Symbol) and not is_confined(chain.statement) and (others := _other_members(first_row, sides))
    ):
        yield from others
    elif isinstance(head, f.Symbol) and head in find(f.Symbol, value) and head in find(f.Symbol, *sides[-1:]):
        yield Fact(f.Relation("=", head, value), facts.Holds(), origin=chain.view.chain_start)


def _other_members(family: Definition, sides: Sequence[Form]) -> list[Fact]:
    """G_{t+1}, in a chain that opens by defining G_t."""
    assert (head := family.subject)
    uses = (use for side in sides for use in members_in(side, head))
    return list(filter(None, (member_of(family, use) for use in dict.fromkeys(uses))))


def _scope(reader: Reader, chain: JoinedChain, place: int, background: Sequence[Fact]) -> Scope:
    labels = _REFERENCE.findall(chain.signs[place].note) if chain.view.weakest <= FactSource.TEXT else ()
    referred = [reader.labelled[label] for label in labels if label in reader.labelled]
    referred = [found for found in referred if found.view.chain_start != chain.view.chain_start]
    given = [*filter(None, map(_as_hypothesis, referred)), *background]
    left, right = (set(find(f.Symbol, side)) if side else set() for side in chain.forms[place : place + 2])
    view = replace(
        chain.view,
        referred=frozenset(found.statement.number for found in referred),
        replaced=frozenset(() if opens_chain(chain, place) else left - right),
    )
    written = {name(word) for side in chain.sides[place : place + 2] for word in side.texts if v.is_name(word)}
    sides = [*filter(None, chain.forms[place : place + 2]), *(form for fact in given for form in fact.property.forms)]
    parts = [
        *map(by_moments, find(f.Covariance, *sides)),
        *(one for call in find(f.Call, *sides) for one in marginals(call)),
    ]
    return reader.table.scope(view, [*sides, *parts], written, given)


def _that_matter(cues: tuple[Cue, ...], link: Link) -> tuple[Cue, ...]:
    """Any word can undo `BARE`. It stays out of the cache key of a link that has nothing to be a result of."""
    is_result = link.sign != "=" or bool(link.scope.of_kind(facts.Premise)) or bool(link.scope.of_kind(facts.Equals))
    return cues if is_result else tuple(cue for cue in cues if cue is not Cue.BARE)


def _link(reader: Reader, chain: JoinedChain, place: int, around: _Around, model: Sequence[Fact]) -> Link:
    sign, (left, right) = chain.signs[place], (side.texts for side in chain.sides[place : place + 2])
    reads_text, opens, named = chain.view.weakest <= FactSource.TEXT, opens_chain(chain, place), named_by(chain, place)
    cues = _cues(chain, named, around) if reads_text else ()
    background = (_background(chain, place, cues, around), facts_in_glosses(chain, place, reader.table), model)
    scope = _scope(reader, chain, place, [fact for some in background for fact in some] if reads_text else [])
    claimed = chain.order is Order.CHECK or not reads_text
    plain = sign.text in (r"\equiv", r"\sim") or (claimed and sign.text in EQUALS)
    bearings = (fact.property.bearing for fact in scope.of_kind(facts.Premise))
    is_worked_out = not _SOLVED.isdisjoint(bearings) or (model and chain.mood is not Mood.CASE)
    role = (
        Role.ASSERTION
        if is_worked_out and not is_quoted(chain.statement.sentence)
        else role_of(chain, place, scope, cues)
    )
    link = Link(left, "=" if plain else sign.text, right, scope, role)
    if model and sign.text == r"\sim":  # `θ | y ~ law` says what the density of θ is proportional to
        link = replace(link, left=outcome_words(left), sign=r"\propto")
    closes = place + 1 == len(chain.signs)
    return replace(
        link,
        display=chain.statement.formula.display,
        claimed=claimed,
        names_value=named is not None and reads_text,
        redefines=link.role is Role.DEFINITION and redefines(chain, named, scope, cues),
        keeps_name=reads_text and opens and keeps_name(chain, cues),
        cues=_that_matter(cues, link),
        spoken=_spoken_around(chain.statement) if reads_text else (),
        has_unit=closes and _has_unit(chain),
        annotated=bool(sign.note),
        head=None if opens else chain.forms[0],
        before=None if opens or chain.signs[place - 1].text not in EQUALS else chain.forms[place - 1],
        after=None if closes or chain.signs[place + 1].text not in EQUALS else chain.forms[place + 2],
        beside=(() if opens else chain.sides[place - 1].texts, () if closes else chain.sides[place + 2].texts),
        opens=opens,
        closes=closes,
    )


def _has_unit(chain: JoinedChain) -> bool:
    statement, last = chain.statement, chain.forms[-1]
    following = _NEXT_WORD.match(statement.sentence.text, statement.place) if isinstance(last, f.Number) else None
    return bool(statement.chain.trail or (following and not v.CONNECTIVES.fullmatch(following[1])))


def _differentiates(chain: JoinedChain) -> bool:
    return isinstance(chain.forms[0], f.Derivative | f.Slope)


def _spoken_around(statement: Statement) -> tuple[str, ...]:
    inline = (other for other in statement.sentence.statements if statement.is_displayed and not other.is_displayed)
    return tuple(sorted({word for other in inline for side in other.sides for word in side.texts}))


def _as_hypothesis(chain: JoinedChain) -> Fact | None:
    """Its first side equals its last. One that defines a function serves as a definition instead."""
    first, last = chain.forms[0], chain.forms[-1]
    if not first or not last or isinstance(first, f.Call | f.Slope) or any(sign.text != "=" for sign in chain.signs):
        return None
    return Fact(f.Relation("=", first, last), facts.Holds(), force=Force.GOVERNS, origin=chain.statement.number)
