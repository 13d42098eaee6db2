"""A row of a chain as a string of words, which can be compared with another whether or not either can be read."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from derive.forms.notation.resolver import Words
from derive.syntax.vocabulary import BARS, is_name

SIGNS = ("+", "-")
ALTERNATING = frozenset({r"\wedge", r"\times"})  # products that turn their sign when their factors are swapped
_OPENING, _CLOSING = ("(", "{", r"\{"), (")", "}", r"\}")
_SPELLINGS = {"[": "(", "]": ")", r"\top": "T", r"\mid": "|"}
_BINDERS = (r"\sum", r"\prod", r"\int")
_SILENT = (r"\cdot", "*", r"\times")


class Term(NamedTuple):
    start: int  # after its sign
    end: int
    sign: str
    words: Words


class Row:
    """A side without what is only a matter of spelling: `x^{2} \\cdot [a]` is `x^2 (a)`."""

    def __init__(self, written: Words) -> None:
        lone = {place for place in range(len(written)) if written[place : place + 3 : 2] == ("{", "}")}
        idle = lone | {place + 2 for place in lone}
        self.written = written
        self.places = [place for place, word in enumerate(written) if place not in idle and word not in _SILENT]
        self.words = tuple(_SPELLINGS.get(written[place], written[place]) for place in self.places)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Of the written words."""
        first = self.places[start] if start < len(self.places) else len(self.written)
        if start == end:
            return first, first
        last = self.places[end - 1] + 1
        return first, last + self.written[first:last].count("{") - self.written[first:last].count("}")

    @cached_property
    def ends_of_pairs(self) -> dict[Words, list[int]]:
        found: dict[Words, list[int]] = {}
        for end in range(2, len(self.words) + 1):
            found.setdefault(self.words[end - 2 : end], []).append(end)
        return found

    def count(self, part: Words) -> int:
        return sum(self.words[start : start + len(part)] == part for start in range(len(self.words)))

    def weight(self, start: int, end: int) -> int:
        """How much these words tell of where they came from. Braces and limits are alike in any two formulas."""
        telling = (place for place in range(start, end) if self.words[place] not in ("{", "}", "^", "_"))
        return sum(not self.is_in_limit(place) for place in telling)

    def is_in_limit(self, place: int) -> bool:
        return self.script_base(place) in _BINDERS

    def names_in(self, term: Term) -> set[str]:
        """But for those in subscripts and limits."""
        places = (place for place in range(term.start, term.end) if not self.script_base(place))
        return {self.words[place] for place in places if is_name(self.words[place])}

    def term_after(self, sign: int) -> Words:
        start, end = self.bracket_at(sign)
        return next((term.words for term in self._terms(start, end) if term.start == sign + 1), ())

    def bracket_at(self, place: int) -> tuple[int, int]:
        """The inside of the innermost bracket around this word, or else the whole row."""
        return self._bound(place, -1), self._bound(place, 1)

    def depth_at(self, place: int) -> int:
        return sum((word in _OPENING) - (word in _CLOSING) for word in self.words[:place])

    def is_in_short_argument(self, place: int) -> bool:
        """As the 1 of `T(n - 1)`, which counts on when a recurrence is unrolled."""
        start, end = self.bracket_at(place)
        return self.is_in_argument(place) and end - start <= 3

    def is_in_argument(self, place: int) -> bool:
        start, _ = self.bracket_at(place)
        return start > 1 and self.words[start - 1] == "(" and is_name(self.words[start - 2])

    def _bound(self, place: int, step: int) -> int:
        depth, at = 0, place - (step < 0)
        while 0 <= at < len(self.words):
            depth += step * ((self.words[at] in _OPENING) - (self.words[at] in _CLOSING))
            if depth < 0:
                break
            at += step
        return at + (step < 0)

    def script_base(self, place: int) -> str | None:
        """For a word in a subscript or a limit, the word that carries that."""
        start = place if self.words[place - 1 : place] in (("_",), ("^",)) else self._bound(place, -1) - 1
        if start < 1 or self.words[start - 1] not in ("_", "^"):
            return self.script_base(start) if start > 0 else None
        below = self._bound(start - 2, -1) - 1 if self.words[start - 2] == "}" else start - 2
        base = self.words[below - 2] if below > 1 and self.words[below - 1] == "_" else self.words[start - 2]
        return base if self.words[start - 1] == "_" or base in _BINDERS else None

    @cached_property
    def sums(self) -> list[list[Term]]:
        """The terms of the whole row, and of each bracket that has several."""
        starts = (place + 1 for place, word in enumerate(self.words) if word in _OPENING and word != "{")
        inner = (self._terms(start, self._bound(start, 1)) for start in starts if not self.script_base(start))
        return [self._terms(0, len(self.words)), *(terms for terms in inner if len(terms) > 1)]

    def _terms(self, start: int, end: int) -> list[Term]:
        signs, bars, depth = list[int](), list[int](), 0
        for at in range(start, end):
            depth += (self.words[at] in _OPENING) - (self.words[at] in _CLOSING)
            signs += [at] * (at > start and not depth and self.words[at] in SIGNS and self.words[at - 1] not in "^_")
            bars += [at] * (not depth and self.words[at] in BARS)
        # A bar without a partner conditions.
        between_bars = [range(*pair) for pair in zip(bars[::2], bars[1::2], strict=False)]
        cuts = [start, *(at for at in signs if not any(at in stretch for stretch in between_bars))]
        found = []
        for first, last in zip(cuts, [*cuts[1:], end], strict=True):
            is_signed = first < last and self.words[first] in SIGNS
            sign = self.words[first] if is_signed else "+"
            found.append(Term(first + is_signed, last, sign, self.words[first + is_signed : last]))
        return found
