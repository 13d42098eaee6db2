"""The slips for which the text around a formula, or the result itself, supplies what the formula lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.documents import tokenize
from derive.edits.sides import Side, unsigned
from derive.edits.slips import Slip, Splice
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.names import name
from derive.forms.queries import find, spell
from derive.matching.heads import name_on
from derive.matching.kinship import accented_names, age, stem, without_accents
from derive.matching.letters import base_of
from derive.matching.prospects import Prospect
from derive.matching.relations import sides_of
from derive.matching.search import Search
from derive.syntax import texts, to_words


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


def lost_accent(search: Search, side: Side) -> Iterator[Slip]:
    """A bar or a dot that the same letter has nearby: at one place, or at all."""
    for accented in sorted(accented_names(search.link.scope, search.mentions)):
        places = [place for place, word in enumerate(side.words) if name(word) == without_accents(accented)]
        for chosen in dict.fromkeys((tuple(places), *((place,) for place in places))) if places else ():
            splices = tuple(Splice(place, place + 1, (accented.latex,)) for place in chosen)
            yield Slip(side.number, f"change {side.words[places[0]]} to {accented.latex}", splices)


def other_number(prospects: Sequence[Prospect], side: Side) -> Iterator[Slip]:
    """A whole number of the result, for one that the result does not have."""
    written = [node for node in side.values if node.kind == "number"]
    for numbers in dict.fromkeys(frozenset(find(f.Number, pattern.value)) for _, pattern, _ in prospects):
        known = {number.digits for number in numbers}
        for new in sorted(known - {node.text for node in written} - {"0", "1"}):
            others = (node for node in written if node.text not in known)
            yield from (side.replace(node, f"change {node.text} to {new}", *new) for node in others)
