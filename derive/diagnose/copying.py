"""Evidence from the words alone: a part that the rows of a chain carry along is miscopied in one of them.

It needs no reading, so it also serves where the rest of the step is beyond us.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import cached_property
from itertools import product

from derive.context.facts import Force, Gap, Unmodelled
from derive.context.links import Link
from derive.diagnose.answers import Answer, Support
from derive.diagnose.rows import ALTERNATING, SIGNS, Row, Term
from derive.diagnose.trials import Diagnosis, alarm
from derive.edits.slips import LEFT, RIGHT, Copy, Slip, Splice
from derive.forms.constructs import Symbol
from derive.forms.notation.resolver import Words
from derive.forms.queries import spelled
from derive.syntax import vocabulary as v
from derive.verdicts import Evidence, Verdict

# Carrying out one of these rightly changes a power, a factor or a sign, and leaves the rest as it was.
_OPERATIONS = (r"\partial", r"\nabla", r"\int", r"\sqrt", r"\mathrm{d}", "d", "'", r"\log", r"\ln", r"\lim", r"\bar")
_TURNING = (*_OPERATIONS, "-", r"\prime", r"\cos", r"\sin", r"\lvert")
# How many words around a change must be the same, for it to be a copy.
_IN_BOTH_NEIGHBOURS, _IN_ONE_NEIGHBOUR, _IN_A_TERM = 3, 8, 4
_AROUND_A_SIGN, _AROUND_AN_OFFSET, _AROUND_A_NEW_DIGIT = 6, 16, 2
_FOR_A_BRACKET = 2
_VARIANCE = r"\operatorname{Var}"
_LENGTHS = ((1, 1), (1, 0), (0, 1), (2, 0), (0, 2), (5, 0), (0, 5))  # of what was there, and of what takes its place
_LONGEST_SIDE = 600


class _Kind(Enum):
    SIGN = auto()
    DIGIT = auto()
    POWER = auto()
    FACTOR = auto()
    NAME = auto()


@dataclass(frozen=True)
class _Change:
    """The words `start:end` of `copy` stand for `source_start:source_end` of `source`."""

    source: Row
    copy: Row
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
        if self.is_in_script and not all(v.is_name(word) or word in SIGNS for word in self.old + self.new):
            return None  # rows rightly shift an index or a limit
        match self.old, self.new:
            case [old], [new] if old in SIGNS and new in SIGNS and self.copy.words[self.start - 1] != "^":
                return None if self.copy.words[self.end : self.end + 1] == (")",) else _Kind.SIGN  # x^{(+)} is a label
            case [old], [new] if old.isdigit() and new.isdigit():
                return None if self.copy.is_in_short_argument(self.start) else _Kind.DIGIT
            case [old], [new] if v.is_name(old) and v.is_name(new):
                return _Kind.NAME
            case ([], words) | (words, []) if words in (("^", "2"), ("^", "T"), ("^", "{", "-", "1", "}")):
                return _Kind.POWER
            case ([], ["2"]) | (["2"], []):
                return None if self._is_pulled_out else _Kind.FACTOR
        return None

    @property
    def is_in_script(self) -> bool:
        return bool(self.copy.script_base(self.start - (not self.new)))

    @property
    def _is_pulled_out(self) -> bool:
        """The row that lacks the factor has it just before the part that was copied: `E(2x)` is `2E(x)`."""
        row, place = (self.copy, self.start) if self.old else (self.source, self.source_start)
        first = place - len(self.flanks[0])
        return first > 0 and row.words[first - 1] == "2" and "(" in self.flanks[0]

    @cached_property
    def weight(self) -> int:
        before, after = map(len, self.flanks)
        shared = self.copy.weight(self.start - before, self.start) + self.copy.weight(self.end, self.end + after)
        return shared + _FOR_A_BRACKET * self.is_in_whole_bracket

    @property
    def is_in_whole_bracket(self) -> bool:
        (before, after), (start, end) = self.flanks, self.copy.bracket_at(self.start - (not self.new))
        return self.start - len(before) < start and end < self.end + len(after)

    @property
    def may_be_worked_out(self) -> bool:
        return any(self.source.words.count(word) != self.copy.words.count(word) for word in _OPERATIONS)

    @property
    def is_lost(self) -> bool:
        """The source has the part more often than the copy does, and never has it in the changed form."""
        was = (*self.flanks[0], *self.old, *self.flanks[1])
        return self.copy.count(was) < self.source.count(was) and not self.is_in_source

    @property
    def is_in_source(self) -> bool:
        return bool(self.source.count((*self.flanks[0], *self.new, *self.flanks[1])))

    def reversed(self) -> _Change:
        return _Change(self.copy, self.source, self.start, self.end, self.source_start, self.source_end)


def _shared(one: Words, other: Words) -> Words:
    return one[: next((n for n, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1), len(other))]


def _changes(source: Row, copy: Row) -> list[_Change]:
    """The small differences at which a run of shared words breaks off and then goes on."""
    found = []
    for start in range(2, len(copy.words) + 1):
        for source_start in source.ends_of_pairs.get(copy.words[start - 2 : start], ()):
            if copy.words[start : start + 1] != source.words[source_start : source_start + 1]:
                found += [_Change(source, copy, source_start, source_start + a, start, start + b) for a, b in _LENGTHS]
    return [change for change in found if change.kind]


def _is_odd_one_out(change: _Change, beyond: Row) -> bool:
    """The row on the other side of the copy has the part as the source does."""
    least = _IN_BOTH_NEIGHBOURS * (3 if change.kind is _Kind.NAME else 1)
    may_be_made = change.kind is _Kind.FACTOR or (change.kind is _Kind.POWER and not change.old)
    others = _changes(beyond, change.copy) if change.weight >= least else ()
    return any(
        (other.start, other.end, other.old) == (change.start, change.end, change.old)
        and other.weight >= least
        and (other.is_lost or (change.kind is _Kind.DIGIT and not other.is_in_source))
        and not (may_be_made and (change.may_be_worked_out or other.may_be_worked_out))
        for other in others
    )


def _is_in_copied_bracket(change: _Change, others: Sequence[_Change]) -> bool:
    """With no third row to tell, nothing outside a bracket can make up for a change inside it, but another change."""
    before, after = change.flanks
    is_all = len(before + change.new + after) == len(change.copy.words)  # it is the step itself, as A^T = A may be
    is_alone = all(other.start == change.start or other.weight < _IN_A_TERM for other in others)
    is_alone &= change.kind is _Kind.SIGN or _minus_signs(change.source.words) == _minus_signs(change.copy.words)
    is_copy = change.is_in_whole_bracket and change.weight >= _IN_ONE_NEIGHBOUR and not is_all
    return is_copy and is_alone and change.kind is not _Kind.NAME and not change.may_be_worked_out


def _is_lone_slip(change: _Change, others: Sequence[_Change], after: Row) -> bool:
    """Nothing else that was carried has changed, nothing was carried out, and the next row does not keep the change."""
    before, behind = change.flanks
    is_alone = all(other.start == change.start or other.weight < _IN_A_TERM for other in others)
    if not is_alone or change.may_be_worked_out or after.count((*before[-2:], *change.new, *behind[:2])):
        return False
    if change.kind is _Kind.SIGN:
        is_same_term = not all(word in (r"\frac", "{", "(") for word in behind)
        return change.weight >= _AROUND_A_SIGN and bool(before) and is_same_term and not _may_be_distributed(change)
    is_power = change.copy.words[change.start - 1] == "^"
    is_new = change.kind is _Kind.DIGIT and change.new[0] not in (*change.source.words, *after.words)
    return is_new and is_power and change.weight >= _AROUND_A_NEW_DIGIT and _same_base_count(change)


def _may_be_distributed(change: _Change) -> bool:
    """`-(a - b)` rightly becomes `-a + b`."""
    length = len(change.flanks[0])
    places = ((change.source, change.source_start), (change.copy, change.start))
    settings = {
        (row.depth_at(place), "-" in row.words[max(0, place - length - 2) : place - length]) for row, place in places
    }
    return len(settings) > 1 or abs(_minus_signs(change.source.words) - _minus_signs(change.copy.words)) > 1


def _same_base_count(change: _Change) -> bool:
    """No other factor has gone into the power, as x does into x · x² = x³."""
    base = change.copy.words[change.start - 2]
    return change.source.words.count(base) == change.copy.words.count(base)


def _minus_signs(words: Words) -> int:
    """Those outside exponents. One more of them may make up for an inverse."""
    return sum(word == "-" and words[max(0, place - 2) : place] != ("^", "{") for place, word in enumerate(words))


def _aligned(source: Row, copy: Row) -> Iterator[list[tuple[Term, Term]]]:
    """Sums whose terms go from one row to the next each in its place."""
    for theirs, ours in product(source.sums, copy.sums):
        is_level = (theirs is source.sums[0]) == (ours is copy.sums[0])
        is_level &= _is_subtracted(source, theirs) == _is_subtracted(copy, ours)
        if len(theirs) == len(ours) and is_level and theirs != ours:
            pairs = list(zip(theirs, ours, strict=True))
            likeness = [_likeness(*pair) for pair in pairs]
            is_in_place = all(
                _likeness(other, term) <= own for term, own in zip(ours, likeness, strict=True) for other in theirs
            )
            if is_in_place and 2 * sum(likeness) >= len(pairs):
                yield pairs


def _is_subtracted(row: Row, terms: Sequence[Term]) -> bool:
    start = row.bracket_at(terms[0].start)[0]
    return row.words[max(0, start - 2) : start] == ("-", "(")


def _likeness(one: Term, other: Term) -> float:
    ours, theirs = ([word for word in term.words if word not in "{}^_()"] for term in (one, other))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio()


def _in_aligned_terms(source: Row, copy: Row, changes: Sequence[_Change]) -> Iterator[_Change]:
    """One term of a sum has changed its sign, or a power or a number, and nothing in the term makes up for that."""
    for pairs in _aligned(source, copy):
        flipped = [(theirs, ours) for theirs, ours in pairs if theirs.sign != ours.sign]
        does_more = sum(theirs.words != ours.words for theirs, ours in pairs)
        for theirs, ours in flipped if len(flipped) == 1 < len(pairs) and does_more and pairs[0] != flipped[0] else ():
            may_be_swapped = theirs.words != ours.words and not ALTERNATING.isdisjoint(copy.written)
            is_copy = _share_a_name(source, theirs, copy, ours) and copy.weight(ours.start, ours.end) >= _IN_A_TERM
            # If nothing else has changed, it is the step itself: u + q/T becomes u - H/T, where q = -H.
            is_the_step = _without(source, theirs) == _without(copy, ours)
            if is_copy and _keeps_sign(theirs, ours) and not may_be_swapped and not is_the_step:
                yield _Change(source, copy, theirs.start - 1, theirs.start, ours.start - 1, ours.start)
        for (theirs, ours), change in product(pairs, changes) if not flipped and does_more > 1 else ():
            before, after = (
                source.words[theirs.start : change.source_start],
                source.words[change.source_end : theirs.end],
            )
            is_only = change.start - ours.start == len(before) > 0 and ours.words == before + change.new + after
            is_long = copy.weight(ours.start, ours.end) > _IN_A_TERM
            if is_only and is_long and change.kind in (_Kind.DIGIT, _Kind.POWER) and not change.may_be_worked_out:
                yield change


def _without(row: Row, term: Term) -> Words:
    return row.words[: term.start - 1] + row.words[term.end :]


def _keeps_sign(theirs: Term, ours: Term) -> bool:
    """Its differences are as they were, and nothing was carried out that brings a sign with it."""

    def turning(term: Term) -> list[Words]:
        return sorted(term.words[max(0, at - 2) : at + 3] for at, word in enumerate(term.words) if word in _TURNING)

    return turning(theirs) == turning(ours) and 2 * _likeness(theirs, ours) >= 1


def _share_a_name(source: Row, theirs: Term, copy: Row, ours: Term) -> bool:
    """Beside their indices: `t_{i-1}` is no copy of `h_{i-1}`."""
    return not source.names_in(theirs).isdisjoint(copy.names_in(ours))


def _rightly_changes_power(link: Link, change: _Change) -> bool:
    """An indicator loses its square, and a symmetric matrix its transpose. What stood in a variance gains a square."""
    if change.kind is not _Kind.POWER:
        return False
    special = (fact.subject for fact in link.scope.of_kind(Unmodelled) if fact.property.gap is Gap.PROPERTY)
    before = change.flanks[0][-_IN_A_TERM:]
    is_special = any(isinstance(it, Symbol) and it.name.latex in before for it in special)
    is_spread = not change.old and change.source.words.count(_VARIANCE) > change.copy.words.count(_VARIANCE)
    return is_special or is_spread


def _rightly_changes_sign(link: Link, change: _Change) -> bool:
    """Orthogonal vectors and symmetric noise may turn theirs. A recurrence or stationarity may turn an offset."""
    if change.kind is not _Kind.SIGN:
        return False
    before, after = change.flanks
    if change.is_in_script:
        is_offset = any(v.is_name(word) or word == "'" for word in before[-1:])  # unlike the sign of S_+ or of -∞
        return not is_offset or not (change.copy.is_in_limit(change.start) or change.weight >= _AROUND_AN_OFFSET)
    if before[-1:] == ("1",) and r"\dots" in link.left and r"\dots" not in link.right:
        return True  # 1 + q + … is summed to 1 / (1 - q)
    special = (fact.subject for fact in link.scope.of_kind(Unmodelled) if fact.force >= Force.CURRENT)
    return any(isinstance(subject, Symbol) and subject.name.latex in after[:2] for subject in special)


def _may_substitute(change: _Change) -> bool:
    """A name of the term has made way for another, which may bring the sign: u_t = -a u_x, or p_2 = -p_1."""
    theirs, ours = change.source.term_after(change.source_start), change.copy.term_after(change.start)
    gone, new = Counter(theirs) - Counter(ours), Counter(ours) - Counter(theirs)
    is_replaced = all(any(v.is_name(word) or word.isdigit() for word in part) for part in (gone, new))
    is_reordered = theirs != ours and {*gone, *new} <= {"^", "_"}  # as F_{ji} is -F_{ij}
    return change.kind is _Kind.SIGN and (is_replaced or is_reordered)


def evidence(link: Link, otherwise: Answer) -> Diagnosis | None:
    if link.sign != "=" or not link.display or max(len(link.left), len(link.right)) > _LONGEST_SIDE:
        return None
    least = Gap.PROPERTY if link.stands_alone else Gap.ALGEBRA
    if any(fact.property.gap >= least for fact in link.scope.of_kind(Unmodelled)):
        return None
    before, left, right, after = map(Row, (link.beside[0], link.left, link.right, link.beside[1]))
    changes = [change for change in _changes(left, right) if not _rightly_changes_power(link, change)]
    changes = [change for change in changes if not _rightly_changes_sign(link, change)]
    lost = [change for change in changes if change.is_lost]
    for change in lost:
        if _is_odd_one_out(change.reversed(), before):
            return _alarm(change.reversed(), LEFT, otherwise)
        # `v(t + h) = v(t - h) + …` opens with a function at one point, and gives it by its values at others.
        is_argument = link.opens and (left.is_in_argument(change.source_start) or change.is_in_script)
        if _is_odd_one_out(change, after) or (_is_in_copied_bracket(change, lost) and not is_argument):
            return _alarm(change, RIGHT, otherwise)
        if not link.opens and _is_lone_slip(change, lost, after) and not _may_substitute(change):
            return _alarm(change, RIGHT, otherwise)
    for change in _in_aligned_terms(left, right, changes):
        if _may_substitute(change):
            continue
        above = _in_aligned_terms(before, left, _changes(before, left))
        if any(other.start == change.source_start for other in above):
            return _alarm(change.reversed(), LEFT, otherwise)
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
