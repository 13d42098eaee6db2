"""Where a relation stands in the author's file, and how an edit to its words becomes an edit to that file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from derive.context.narrative import Entry
from derive.context.statements import Side
from derive.diagnose.answers import Answer
from derive.documents import Source
from derive.edits.slips import LEFT, RIGHT, SIGN, Copy, Slip, Splice
from derive.engine.findings import Edit, Finding, Fix, Place, ProofStep
from derive.forms.queries import spelled

Spot = tuple[Source, int]
Change = tuple[int, int, str]  # offsets in the source, and the new text
_SPACED = frozenset({"+", "-", r"\cdot"})


@dataclass(frozen=True)
class Written:
    """A side or a sign: its words, and the offsets of each in the source."""

    source: Source
    words: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]

    @property
    def start(self) -> int:
        return min(start for start, _ in self.spans)

    @property
    def end(self) -> int:
        return max(end for _, end in self.spans)

    def is_gap(self, place: int) -> bool:
        """Whether the source can be cut before this word: it cannot inside what a macro expands to."""
        return place in (0, len(self.words)) or self.spans[place - 1][1] <= self.spans[place][0]

    def slice(self, start: int, end: int) -> tuple[int, int] | None:
        if not (self.is_gap(start) and self.is_gap(end)):
            return None
        first, last = self.spans[start][0], self.spans[end - 1][1]
        text = self.source.text[first:last]
        balanced = text.count("{") - text.count("}") == self.words[start:end].count("{") - self.words[start:end].count(
            "}"
        )
        whole_call = all(self.spans[end - 1] != span for span in self.spans[end:]) and all(
            self.spans[start] != span for span in self.spans[:start]
        )
        return (first, last) if balanced and whole_call and first < last else None


@dataclass(frozen=True)
class Site:
    parts: tuple[Written, Written, Written]  # indexed by LEFT, RIGHT and SIGN
    opens_row: bool
    display: bool
    chain: int
    facts: tuple[Spot | None, ...]  # where each fact of its scope was said
    claimed: bool

    def is_on(self, path: str, line: int) -> bool:
        left, right, sign = self.parts
        start = sign.start if self._stands_apart else left.start
        return (
            right.source.path == path and right.source.position(start)[0] <= line <= right.source.position(right.end)[0]
        )

    @property
    def _stands_apart(self) -> bool:
        """Its left side is on a row of its own, or is not there."""
        left, right, _ = self.parts
        return not left.words or self.opens_row or left.source is not right.source

    def finding(self, answer: Answer) -> tuple[str, Finding]:
        left, right, sign = self.parts
        slip = answer.fixes[0] if answer.fixes else None
        apart = self._stands_apart
        source, start, end = right.source, sign.start if apart else left.start, right.end
        used = [self.facts[place] for place in answer.uses]
        if apart and left.words:
            used.append((left.source, left.start))
            if slip and slip.side == LEFT:  # an alarm stands where its fix edits
                source, start, end, used[-1] = left.source, left.start, left.end, (right.source, sign.start)
        places = (_place(spot, source) for spot in used if spot)
        return source.path, Finding(
            *source.position(start),
            *source.position(end),
            self.display,
            self._text(),
            spelled((*left.words, " ", *sign.words, " ", *right.words)).strip(),
            answer.verdict,
            answer.reason and str(answer.reason),
            answer.detail,
            answer.hint,
            answer.assumes,
            tuple(dict.fromkeys(places)),
            answer.counterexample or None,
            self._fix(slip, len(answer.fixes) == 1) if slip else None,
            tuple(ProofStep(*step) for step in answer.steps),
            source.cell,
            answer.evidence,
            answer.matches,
        )

    def _text(self, side: int = SIGN, changes: tuple[Change, ...] = (), instead: str | None = None) -> str:
        """The relation as written, with changes to one of its parts, or with that part written anew."""
        left, right, sign = self.parts
        if left.words and not self.opens_row and left.source is right.source and instead is None:
            return _changed(right.source.text, left.start, right.end, changes)
        texts = {
            place: instead
            if place == side and instead is not None
            else _changed(part.source.text, part.start, part.end, changes * (place == side))
            for place, part in enumerate(self.parts)
            if part.words
        }
        return " ".join(texts[place] for place in (LEFT, SIGN, RIGHT) if place in texts)

    def _fix(self, slip: Slip, unique: bool) -> Fix:
        part = self.parts[slip.side]
        changes = [self._change(part, splice) for splice in slip.splices]
        if None in changes:
            words = slip.applied(tuple(written.words for written in self.parts))
            return Fix(self._text(slip.side, instead=spelled(words)), slip.message, (), slip.proved, unique)
        made = tuple(sorted(filter(None, changes)))
        source = part.source
        edits = tuple(
            Edit(*source.position(start), *source.position(end), text, source.cell) for start, end, text in made
        )
        return Fix(self._text(slip.side, made), slip.message, edits, slip.proved, unique, slip.certain)

    def _change(self, part: Written, splice: Splice) -> Change | None:
        start, end, pieces = splice
        text = spelled([self._spelling(piece) for piece in pieces])
        if start < end:
            span = part.slice(start, end)
        elif part.is_gap(start):
            trails = start == len(part.words) or (
                start and (isinstance(pieces[0], Copy) and text[0] in "^_" or pieces[0] in ("^", "_", ")", "]", "}"))
            )
            span = (part.spans[start - 1][1],) * 2 if trails else (part.spans[start][0],) * 2
            if pieces[0] in _SPACED and start and part.words[start - 1] not in "({[":
                text = f" {text[0]} {text[1:]}".rstrip() if trails else text + " "
        else:
            span = None
        if span is None:
            return None
        before, after = part.source.text[: span[0]][-30:], part.source.text[span[1] : span[1] + 1]
        if _ends_in_command(before) and (text or after)[:1].isalpha():
            text = " " + text
        if _ends_in_command(text) and after.isalpha():
            text += " "
        return (*span, text)

    def _spelling(self, piece: str | Copy) -> str:
        if isinstance(piece, str):
            return piece
        part = self.parts[piece.side]
        span = part.slice(piece.start, piece.end)
        return part.source.text[span[0] : span[1]] if span else spelled(part.words[piece.start : piece.end])


def _ends_in_command(text: str) -> bool:
    return "\\" in text and text.rpartition("\\")[2].isalpha()


def _changed(text: str, start: int, end: int, changes: tuple[Change, ...]) -> str:
    result = ""
    for first, last, new in changes:
        result, start = result + text[start:first] + new, last
    return result + text[start:end]


def _place(spot: Spot, here: Source) -> Place:
    source, offset = spot
    return Place(source.position(offset)[0], source.path if source.path != here.path else None, source.cell)


def _written(side: Side) -> Written:
    tokens = side.formula.tokens
    spans = []
    for word in side.words:
        own = tokens[word.start : word.end]
        if len(own) == 1:
            spans.append((own[0].start, own[0].end))
            continue
        point = tokens[min(word.start, len(tokens)) - 1].end  # for a word that the author did not write
        spans.append((min(token.start for token in own), max(token.end for token in own)) if own else (point, point))
    return Written(side.formula.source, side.texts, tuple(spans))


def site_of(entry: Entry, places: Mapping[int, Spot]) -> Site:
    sides = entry.left, entry.right, Side(entry.right.formula, (entry.sign,))
    left, right, sign = map(_written, sides)
    return Site(
        (left, right, sign),
        entry.opens_row,
        entry.right.formula.display,
        entry.chain,
        tuple(None if fact.origin is None else places.get(fact.origin) for fact in entry.link.scope.known)
        if entry.link
        else (),
        bool(entry.link and entry.link.claimed),
    )
