"""The slips that only a known result can show: the text around a formula supplies what the formula lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.documents import tokenize
from derive.edits import factors, names
from derive.edits.sides import Side, unsigned
from derive.edits.slips import Copy, Slip, Splice
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent, Name, name
from derive.forms.queries import find, spell
from derive.matching.heads import name_on
from derive.matching.kinship import age, stem
from derive.matching.letters import base_of
from derive.matching.prospects import Prospect
from derive.matching.relations import sides_of
from derive.matching.search import Search
from derive.syntax import texts, to_words

_DIVISORS = frozenset(found.latex for found in conventions.SCALES | conventions.COUNTS)


def stray_number(side: Side) -> Iterator[Slip]:
    """A letter too many is more likely an author's weight than a slip."""
    for slip in factors.stray(side):
        start, end, _ = slip.splices[0]
        if not any(word[-1].isalpha() and word not in (r"\frac", r"\cdot") for word in side.words[start:end]):
            yield slip


def other_name(side: Side) -> Iterator[Slip]:
    return (slip for slip, old, new in _renamed(side) if not _are_similar(old, new))


def similar_name(side: Side) -> Iterator[Slip]:
    return (slip for slip, old, new in _renamed(side) if _are_similar(old, new))


def _renamed(side: Side) -> Iterator[tuple[Slip, list[Name], list[Name]]]:
    """One of its values for another. Not a function's name, nor what differs only in its font or its words."""
    for slip in names.other_name(side):
        (start, end, (copy,)), *_ = slip.splices
        assert isinstance(copy, Copy)
        words = side.both[copy.side]
        old, new = (
            [name(word).unbolded for word in own] for own in (side.words[start:end], words[copy.start : copy.end])
        )
        is_function = "(" in (*side.words[end : end + 1], *words[copy.end : copy.end + 1])
        is_value = copy.side == side.number or len(side.other.names) > 1  # a lone name on the left is none
        if is_value and old != new and not is_function and not old[0].is_word:
            yield slip, old, new


def _are_similar(old: list[Name], new: list[Name]) -> bool:
    """They have one letter, or one accent or script."""
    marks = (old[0].accents, old[1:]), (new[0].accents, new[1:])
    return old[0].letter == new[0].letter or (marks[0] == marks[1] and any(marks[0]))


def root(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "sqrt" and side.words[node.start + 1] == "{":
            yield Slip(side.number, "drop the root", (Splice(node.start, node.start + 1, ()),))
    parts = [part for fraction in side.values if fraction.kind == "frac" for part in fraction.children]
    for node in (side.tree, *parts):
        splices = (Splice(node.start, node.start, (r"\sqrt", "{")), Splice(node.end, node.end, ("}",)))
        yield Slip(side.number, f"take the root of {side.text(node)}", splices)


def halved_exponent(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "scripted" and (above := node.children[2]) and above.kind == "name":
            yield side.replace(above, f"halve the exponent {side.text(above)}", side.copy(above), "/", "2")


def moved_exponent(side: Side) -> Iterator[Slip]:
    raised = [item for item in side.factors if item.kind == "scripted" and item.children[2].kind == "number"]
    for item in raised:
        start, end = side.script(item.children[2])
        for other in (other for other in side.factors if other.kind in ("name", "group")):
            splices = (Splice(start, end, ()), Splice(other.end, other.end, (Copy(side.number, start, end),)))
            yield Slip(side.number, f"move the exponent to {side.text(other)}", splices)


def other_mean(side: Side) -> Iterator[Slip]:
    data = dict.fromkeys(side.words[node.start] for node in side.names if node.kind == "scripted")
    for node in side.names:
        if name(old := side.words[node.start]).accents == (Accent.BAR,):
            for new in (rf"\bar{{{word}}}" for word in data):
                yield side.edit(node.start, node.start + 1, f"change {old} to {new}", new)


def negated_exponent(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "scripted" and (above := node.children[2]).kind == "sum":
            splices = (Splice(above.start, above.start, ("-", "(")), Splice(above.end, above.end, (")",)))
            yield Slip(side.number, "negate the exponent", splices)


def lost_division(side: Side) -> Iterator[Slip]:
    for items in side.products:
        if len(items) == 2 and (items[1].kind == "sqrt" or items[1].text in _DIVISORS):
            yield side.edit(items[1].start, items[1].start, f"divide by {side.text(items[1])}", "/")


def other_function(side: Side) -> Iterator[Slip]:
    for place, word in enumerate(side.words):
        if other := {r"\max": r"\min", r"\min": r"\max", r"\sin": r"\cos", r"\cos": r"\sin"}.get(word):
            yield side.edit(place, place + 1, f"change {word} to {other}", other)


def lost_one(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "sum" or (node.kind == "name" and side.words[node.start - 1 : node.end + 1 : 2] == ("{", "}")):
            yield side.edit(node.end, node.end, "add 1", "+", "1")
            yield side.edit(node.end, node.end, "subtract 1", "-", "1")


def _name_and_value(search: Search) -> tuple[f.Symbol | None, Form]:
    sides = sides_of(search.link)
    return (name_on(sides.left), sides.right) if sides else (None, f.ZERO)


def _words(symbol: f.Symbol) -> tuple[str, ...]:
    return texts(to_words(tokenize(spell(symbol))))


def confused_letters(search: Search, side: Side) -> Iterator[Slip]:
    """One of two letters that the text has set up side by side, for the other; or the wrong letter in a recurrence."""
    mentions, (own, right) = search.mentions, _name_and_value(search)
    spreads = [symbol for _, law in mentions.laws for symbol in find(f.Symbol, law.parameters[-1])]
    described = [subject for subject, _ in mentions.roles if isinstance(subject, f.Symbol)]
    on_left = {*search.link.left, *(part.name.latex for part in find(f.Symbol, search.link.head or f.ZERO))}
    for symbol in dict.fromkeys(found for found in find(f.Symbol, right) if found.name.latex not in on_left):
        places = [node for node in side.names if side.words[node.start] == _words(symbol)[0]]
        groups = (group for group in (spreads, described) if stem(symbol) in map(stem, group))
        rivals = [other for group in groups for other in group if other.name.unbolded != symbol.name.unbolded]
        rivals += (
            [own]
            if own and own.scripts and base_of(own) != base_of(symbol) and None not in (age(own), age(symbol))
            else []
        )
        for word in dict.fromkeys(_words(other)[0] for other in rivals) if places else ():
            splices = tuple(Splice(node.start, node.start + 1, (word,)) for node in places)
            yield Slip(side.number, f"change {_words(symbol)[0]} to {word}", splices)


def lost_letter(search: Search, prospects: Sequence[Prospect], side: Side) -> Iterator[Slip]:
    """A letter of the result that the formula lacks, though its sentence has it and gives it no value."""
    needed = {base_of(letter) for _, pattern, _ in prospects for letter in pattern.expressions[0].letters}
    own, right = _name_and_value(search)
    present = {base_of(symbol) for symbol in find(f.Symbol, right)}
    for symbol in search.mentions.nearby:
        if base_of(symbol) in needed - present and symbol != own and len(symbol.scripts) < 2:
            words, text = _words(symbol), spell(symbol)
            for term in map(unsigned, side.terms):
                if side.text(term) == "1":
                    yield side.replace(term, f"change 1 to {text}", *words)
                elif term:
                    yield side.before(
                        term, f"multiply by {text}", *words, *(r"\cdot",) * side.words[term.start].isdigit()
                    )
