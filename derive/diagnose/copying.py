"""Evidence from the words alone: a part that the rows of a chain carry along is miscopied in one of them.

It needs no reading, so it also serves where the rest of the step is beyond us.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from derive.context.links import Link
from derive.diagnose.answers import Answer, Support
from derive.diagnose.trials import Diagnosis, alarm
from derive.edits.slips import LEFT, RIGHT, Copy, Slip, Splice
from derive.forms.notation.resolver import Words
from derive.forms.queries import spelled
from derive.syntax import vocabulary as v
from derive.verdicts import Evidence, Verdict

_SIGNS = ("+", "-")
_OPENING, _CLOSING = ("(", "{", r"\{"), (")", "}", r"\}")
_SPELLINGS = {"[": "(", "]": ")", r"\top": "T", r"\mid": "|"}
_BINDERS = (r"\sum", r"\prod", r"\int")
_SILENT = (r"\cdot", "*", r"\times")
# Carrying out one of these rightly changes a power, a factor or a sign, and leaves the rest as it was.
_OPERATIONS = (r"\partial", r"\nabla", r"\int", r"\sqrt", r"\mathrm{d}", "d", "'", r"\log", r"\ln", r"\lim", r"\bar")
# How many words around a change must be the same, for it to be a copy.
_IN_BOTH_NEIGHBOURS, _IN_ONE_NEIGHBOUR, _IN_A_TERM = 5, 8, 4
_FOR_A_BRACKET = 2
_LENGTHS = ((1, 1), (1, 0), (0, 1), (2, 0), (0, 2), (5, 0), (0, 5))  # of what was there, and of what takes its place
_LONGEST_SIDE = 600


class _Kind(Enum):
    SIGN = auto()
    DIGIT = auto()
    POWER = auto()
    FACTOR = auto()
    NAME = auto()


class _Row:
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
        return sum(self.script_base(place) not in _BINDERS for place in telling)

    def term_at(self, place: int) -> _Term:
        """The innermost term that holds this word."""
        start, end = self._bound(place, -1), self._bound(place, 1)
        signs, depth = [start], 0
        for at in range(start, end):
            depth += (self.words[at] in _OPENING) - (self.words[at] in _CLOSING)
            signs += [at] * (at > start and not depth and self.words[at] in _SIGNS)
        first = max(at for at in signs if at <= place)
        return _Term(first, min((at for at in signs if at > first), default=end), start, end, len(signs))

    def _bound(self, place: int, step: int) -> int:
        """Where the inside of the bracket around this word starts or ends."""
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


@dataclass(frozen=True)
class _Term:
    start: int
    end: int
    sum_start: int
    sum_end: int
    siblings: int


@dataclass(frozen=True)
class _Change:
    """The words `start:end` of `copy` stand for `source_start:source_end` of `source`."""

    source: _Row
    copy: _Row
    source_start: int
    source_end: int
    start: int
    end: int

    @property
    def old(self) -> Words:
        return self.source.words[self.source_start : self.source_end]

    @property
    def new(self) -> Words:
        return self.copy.words[self.start : self.end]

    @cached_property
    def flanks(self) -> tuple[Words, Words]:
        """The words before it and after it that the two rows share."""
        before = _shared(self.copy.words[: self.start][::-1], self.source.words[: self.source_start][::-1])[::-1]
        return before, _shared(self.copy.words[self.end :], self.source.words[self.source_end :])

    @cached_property
    def kind(self) -> _Kind | None:
        if (len(self.old), len(self.new)) != (self.source_end - self.source_start, self.end - self.start):
            return None  # it runs past the end
        if self.copy.script_base(self.start - (not self.new)) and not all(map(v.is_name, self.old + self.new)):
            return None  # rows rightly shift an index or a limit
        match self.old, self.new:
            case [old], [new] if old in _SIGNS and new in _SIGNS and self.copy.words[self.start - 1] != "^":
                return _Kind.SIGN
            case [old], [new] if old.isdigit() and new.isdigit():
                return _Kind.DIGIT
            case [old], [new] if v.is_name(old) and v.is_name(new):
                return _Kind.NAME
            case ([], words) | (words, []) if words in (("^", "2"), ("^", "T"), ("^", "{", "-", "1", "}")):
                return _Kind.POWER
            case ([], ["2"]) | (["2"], []):
                return _Kind.FACTOR
        return None

    @cached_property
    def weight(self) -> int:
        before, after = map(len, self.flanks)
        shared = self.copy.weight(self.start - before, self.start) + self.copy.weight(self.end, self.end + after)
        return shared + _FOR_A_BRACKET * self.is_in_whole_bracket

    @cached_property
    def term(self) -> _Term:
        return self.copy.term_at(self.start - (not self.new))

    @property
    def is_in_whole_bracket(self) -> bool:
        before, after = map(len, self.flanks)
        return self.start - before < self.term.sum_start and self.term.sum_end < self.end + after

    @property
    def may_be_worked_out(self) -> bool:
        return any(self.source.words.count(word) != self.copy.words.count(word) for word in _OPERATIONS)

    @property
    def is_lost(self) -> bool:
        """The source has the part more often than the copy does, and never has it in the changed form."""
        before, after = self.flanks
        was, became = ((*before, *middle, *after) for middle in (self.old, self.new))
        return self.copy.count(was) < self.source.count(was) and not self.source.count(became)

    def reversed(self) -> _Change:
        return _Change(self.copy, self.source, self.start, self.end, self.source_start, self.source_end)


def _shared(one: Words, other: Words) -> Words:
    return one[: next((n for n, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1), len(other))]


def _changes(source: _Row, copy: _Row) -> list[_Change]:
    """The small differences at which a run of shared words breaks off and then goes on."""
    found = []
    for start in range(2, len(copy.words) + 1):
        for source_start in source.ends_of_pairs.get(copy.words[start - 2 : start], ()):
            if copy.words[start : start + 1] != source.words[source_start : source_start + 1]:
                found += [_Change(source, copy, source_start, source_start + a, start, start + b) for a, b in _LENGTHS]
    return [change for change in found if change.kind and change.is_lost]


def _is_odd_one_out(change: _Change, beyond: _Row) -> bool:
    """The row on the other side of the copy has the part as the source does."""
    least = _IN_BOTH_NEIGHBOURS * (2 if change.kind is _Kind.NAME else 1)
    others = _changes(beyond, change.copy) if change.weight >= least else ()
    return any(
        (other.start, other.end, other.old) == (change.start, change.end, change.old)
        and other.weight >= least
        and not (change.kind is _Kind.FACTOR and (change.may_be_worked_out or other.may_be_worked_out))
        for other in others
    )


def _nothing_makes_up(change: _Change, others: Sequence[_Change]) -> bool:
    """With no third row to tell, it must lie in a bracket that is copied whole, or be in a term of a sum that is."""
    copy, (before, after) = change.copy, change.flanks
    is_all = len(before + change.new + after) == len(copy.words)  # then it is the step itself, as with a symmetric A
    is_alone = all(other.start == change.start or other.weight < _IN_A_TERM for other in others)
    is_alone &= change.kind is _Kind.SIGN or _minus_signs(change.source) == _minus_signs(copy)
    if change.kind is _Kind.NAME or change.may_be_worked_out or is_all or not is_alone:
        return False
    if change.is_in_whole_bracket:
        return change.weight >= _IN_ONE_NEIGHBOUR
    ours, theirs = change.term, change.reversed().term
    is_whole = change.start - len(before) <= ours.start and ours.end <= change.end + len(after)
    is_whole &= (change.start - ours.start, ours.end - change.end) == (
        change.source_start - theirs.start,
        theirs.end - change.source_end,
    )
    is_alike = ours.siblings == theirs.siblings > 1 and (ours.sum_start == 0) == (theirs.sum_start == 0)
    return is_whole and is_alike and copy.weight(ours.start, ours.end) >= _IN_A_TERM


def _minus_signs(row: _Row) -> int:
    """Those outside exponents. One more of them may make up for an inverse."""
    return sum(
        word == "-" and row.words[max(0, place - 2) : place] != ("^", "{") for place, word in enumerate(row.words)
    )


def evidence(link: Link, otherwise: Answer) -> Diagnosis | None:
    if link.sign != "=" or not link.display or max(len(link.left), len(link.right)) > _LONGEST_SIDE:
        return None
    before, left, right, after = map(_Row, (link.beside[0], link.left, link.right, link.beside[1]))
    changes = _changes(left, right)
    for change in changes:
        if _is_odd_one_out(change.reversed(), before):
            return _alarm(change.reversed(), LEFT, otherwise)
        if _is_odd_one_out(change, after) or _nothing_makes_up(change, changes):
            return _alarm(change, RIGHT, otherwise)
    return None


def _alarm(change: _Change, side: int, otherwise: Answer) -> Diagnosis:
    start, end = change.source.span(change.source_start, change.source_end)
    was, place = spelled(change.source.written[start:end]), change.copy.span(change.start, change.end)
    became = spelled(change.copy.written[slice(*place)])
    message = f"change {became} to {was}" if was and became else f"put back the {was}" if was else f"drop the {became}"
    slip = Slip(side, message, (Splice(*place, (Copy(1 - side, start, end),) if was else ()),))
    reason = "a part that is carried from row to row has changed"
    found = Answer(Verdict.UNCHECKED, reason, fixes=(slip,), needs=Support.UNVOUCHED, instead=otherwise)
    return Diagnosis(alarm(found, Evidence.PATTERN))
