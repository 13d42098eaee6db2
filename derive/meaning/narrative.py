"""The second pass over a document: which links are claims, which define, and what each may rest on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.documents import Directive, Document, Notice, Source, tokenize
from derive.meaning import errors
from derive.meaning.chains import CONSTANTS, EQUALS, Chain, Reader
from derive.meaning.directives import defining
from derive.meaning.forms import form, letters_in, operands
from derive.meaning.links import Link
from derive.meaning.scope import Scope
from derive.meaning.statements import Side, Unreadable, statements
from derive.syntax import Node, Word
from derive.syntax import vocabulary as v

_REPORTED = frozenset(v.COMPARISONS) | {":=", "=:", r"\approx", r"\propto", r"\leftarrow"}
_REFERENCE = re.compile(r"ref\s*\{([^{}]*)\}")


@dataclass
class Entry:
    """One relation of the document. It has a `link` to judge, or else a `reason` why it is unchecked."""

    left: Side
    sign: Word
    right: Side
    opens_row: bool
    chain: int  # links of one chain share it, across displays too
    link: Link | None = None
    reason: str | None = None
    detail: str | None = None
    premise: Side | None = None
    facts: tuple[int, ...] = ()  # the statements that `link.facts` come from


@dataclass
class Narrative:
    entries: list[Entry]
    unreadable: list[Unreadable]
    mistyped: list[Notice]  # directives
    places: dict[int, tuple[Source, int]]  # of each statement


def narrate(document: Document, strict: bool = False, given: Sequence[str] = ()) -> Narrative:
    standing = [Directive(Source(document.path, ""), text, tokenize(text), 0) for text in given]
    reader = Reader(statements(replace(document, items=[*standing, *document.items])), strict)
    entries = [entry for chain in reader.chains for entry in _entries(reader, chain)]
    return Narrative(entries, reader.unreadable, reader.mistyped, reader.places)


def _entries(reader: Reader, chain: Chain) -> Iterator[Entry]:
    for place in range(chain.inherited, len(chain.signs)):
        sign, (left, right) = chain.signs[place], chain.sides[place : place + 2]
        restates_law = sign.text == r"\sim" and all(side.kind == "law" for side in chain.forms[place : place + 2])
        complete = right.words and (left.words or chain.statement.formula.display)
        if not complete or not (sign.text in _REPORTED or restates_law):
            continue
        entry = Entry(left, sign, right, chain.statement.chain.opens_row[place - chain.inherited], chain.identity)
        if chain.skipped:
            yield replace(entry, reason=errors.SKIPPED)
        elif not left.words:
            yield replace(entry, reason=errors.UNREADABLE, detail="nothing stands before it that it could continue")
        elif sign.text == r"\leftarrow":
            yield replace(entry, reason=errors.NOT_EXACT, detail="it is an update")
        else:
            yield _linked(reader, chain, place, entry)


def _linked(reader: Reader, chain: Chain, place: int, entry: Entry) -> Entry:
    left, right = chain.forms[place : place + 2]
    sign, statement = entry.sign.text, chain.statement
    first = place == 0 or chain.signs[place - 1].text not in _REPORTED
    names = frozenset(word for word in (*entry.left.texts, *entry.right.texts) if v.is_name(word))
    compared = "=" if sign in (r"\equiv", r"\sim") else sign
    link = Link(entry.left.texts, compared, entry.right.texts, Scope(), first, statement.formula.display)
    if chain.view.strict:
        link = replace(link, sign="=" if sign in EQUALS else compared)
        return replace(entry, link=replace(link, scope=reader.memory.scope(chain.view, (left, right), names)))
    above = _equation_above(chain) if first and sign == "=" else None
    premise = _ends(above) if above else None
    labelled = (reader.labelled.get(label) for label in _REFERENCE.findall(entry.sign.note))
    referred = {found.statement.number: found for found in labelled if found and found.identity != chain.identity}
    facts = {number: fact for number, found in referred.items() if (fact := _as_fact(found))}
    scope = reader.memory.scope(chain.view, (left, right, *(above.forms if above else ()), *facts.values()), names)
    named = defining(left, right)
    restated = (named.head if named else left) if first and left.kind != "apply" else None
    is_name = named is not None and left.text not in CONSTANTS
    to_zero = right.text == "0" and any(side.kind in ("derivative", "slope") for side in chain.forms[: place + 1])
    near = above and (above.statement.formula is statement.formula or statement.chain.lead in v.IMPLICATIONS)
    link = replace(
        link,
        scope=_usable(scope, chain, restated, set(referred)),
        lost=_lost_letters(chain, place),
        defines=sign in EQUALS and (sign != "=" or (first and is_name)),
        condition=sign == "=" and ("!" in entry.sign.note or to_zero),
        head=chain.forms[0],
        premise=(premise[0].texts, premise[1].texts) if premise else None,
        premise_is_near=bool(near),
        facts=tuple(facts.values()),
    )
    return replace(entry, link=link, premise=premise[1] if premise else None, facts=tuple(facts))


def _lost_letters(chain: Chain, place: int) -> tuple[str, ...]:
    """The letters that a side of this link lacks, though both of its neighbours have them."""
    lost = set[str]()
    for middle in (place, place + 1):
        sides = chain.forms[middle - 1 : middle + 2] if middle else []
        if len(sides) == 3 and all(sides):
            before, own, after = ({part for part in operands(side) if part.kind == "symbol"} for side in sides)
            lost |= {name.text for name in before & after} - {name.text for name in own}
    return tuple(sorted(lost))


def _usable(scope: Scope, chain: Chain, restated: Node | None, referred: set[int]) -> Scope:
    """Without what the chain itself has said, and with the definitions that it refers to first."""
    kept = []
    for found in scope.definitions:
        if found.firm or found.origin in referred:
            kept.append(found)
        elif not chain.identity <= found.origin <= chain.statement.number:
            in_force = chain.statement.formula.display and chain.afresh <= found.origin < chain.statement.number
            anew = found.head == restated and not in_force
            kept.append(replace(found, fresh=False) if anew else found)
    return replace(scope, definitions=tuple(sorted(kept, key=lambda found: found.origin not in referred)))


def _equation_above(chain: Chain) -> Chain | None:
    """The chain before this one, if this may be a step from it."""
    above, statement = chain.previous, chain.statement
    if above is None or above.skipped or statement.chain.aside or statement.boundary or not _ends(above):
        return None
    if not statement.formula.display and statement.chain.lead not in v.IMPLICATIONS:
        return None
    ours, theirs = (letters_in(form("row", *found.forms)) for found in (chain, above))
    return above if len(ours & theirs) * 2 >= len(theirs) else None


def _ends(chain: Chain) -> tuple[Side, Side] | None:
    """What a chain of equalities comes to. After `∂L/∂μ = ... = 0` that is the condition itself."""
    if not chain.signs or chain.signs[-1].text != "=" or not chain.forms[-1]:
        return None
    if all(sign.text == "=" for sign in chain.signs) and chain.forms[-1].text != "0" and chain.forms[0]:
        return chain.sides[0], chain.sides[-1]
    return (chain.sides[-2], chain.sides[-1]) if chain.forms[-2] else None


def _as_fact(chain: Chain) -> Node | None:
    """Its first side equals its last. One that defines a function serves as a definition instead."""
    ends = chain.forms[0], chain.forms[-1]
    usable = all(ends) and all(sign.text == "=" for sign in chain.signs) and ends[0].kind not in ("call", "slope")
    return form("relation", *ends, text="=") if usable else None
