"""Beamer's overlays. Text is read if any slide shows it; a formula is read as it stands once it is complete."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from derive.documents.macros import split
from derive.documents.model import Token
from derive.documents.stream import Stream
from derive.documents.vocabulary import RELATION, commands

_ARGUMENTS = dict.fromkeys(commands("only uncover visible invisible onslide"), 1) | {"\\alt": 2, "\\temporal": 3}
COMMANDS = frozenset(_ARGUMENTS)

_LAST = 10_000  # stands for the end of a range such as `2-`
_MOST_SLIDES = 30
_RELATIVE = re.compile(r"([+.])(?:\((-?\d{1,4})\))?")
_RANGE = re.compile(r"(\d{0,4})(-?)(\d{0,4})")


class Slides(NamedTuple):
    """Those that a specification such as `<1,3-5>` names."""

    ranges: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, specification: str | None, step: int = 1) -> Slides:
        """`step` is the number that `+` stands for. What is meant for a handout, or for an action, names no slides."""
        written = _RELATIVE.sub(
            lambda mark: str(max(1, step - (mark[1] == ".") + int(mark[2] or 0))),
            (specification or "").replace(" ", ""),
        )
        parts = (re.sub("^(beamer|presentation|all):", "", part) for part in written.split("|"))
        found = [match for part in parts for piece in part.split(",") if piece and (match := _RANGE.fullmatch(piece))]
        ranges = (
            (int(match[1] or 1), int(match[3] or _LAST) if match[2] else int(match[1] + match[3])) for match in found
        )
        return cls(tuple(ranges) or ((1, _LAST),))

    def has(self, slide: int) -> bool:
        return any(first <= slide <= last for first, last in self.ranges)

    @property
    def none(self) -> bool:
        return all(last == 0 for _, last in self.ranges)

    @property
    def every(self) -> bool:
        return self.has(1) and all(self.has(min(last + 1, _LAST)) for _, last in self.ranges)


def shown_in_prose(command: str, stream: Stream) -> list[Token]:
    """Take the arguments of an overlay command, and give those that some slide shows."""
    slides, arguments = _call(command, stream, 1)
    shown = [not slides.every] if command == "\\invisible" else [not slides.none, not slides.every]
    if command != "\\temporal":
        arguments = [argument for argument, visible in zip(arguments, shown, strict=False) if visible]
    return [token for argument in arguments for token in argument]


def is_never_shown(environment: str, specification: str | None) -> bool:
    slides = Slides.of(specification)
    return slides.every if environment == "invisibleenv" else slides.none


class Views(NamedTuple):
    """How the slides show one formula. To mix them would join a `?` to its answer."""

    last: list[Token]  # on the slide where it last changes
    earlier: list[list[Token]]  # whole statements that are gone by then
    unread: list[Token]  # the signs of the other relations that are gone


def views(tokens: Sequence[Token]) -> Views:
    *before, final = sorted(_on_slide(tokens, None)[1])
    last = _on_slide(tokens, final)[0]
    read, earlier, unread = set(last), [], []
    for slide in before[:_MOST_SLIDES]:
        for statement in _statements(_on_slide(tokens, slide)[0]):
            signs = _signs(statement)
            if signs and read.isdisjoint(statement) and not (last and _goes_on(last)):
                earlier.append(statement)
                read.update(statement)
            else:
                unread += [sign for sign in signs if sign not in read]
    return Views(last, earlier, unread)


def _signs(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if RELATION.fullmatch(token.text)]


def _goes_on(row: Sequence[Token]) -> bool:
    """Whether a row has no left side of its own, and so belongs to what stands before it."""
    signs = _signs(row)
    return not signs or row[0] is signs[0] or row[0].text in ("&", "+", "-")


def _statements(tokens: Sequence[Token]) -> list[list[Token]]:
    """The runs of rows of which only the first has a left side. Rows within an environment stay together."""
    statements: list[list[Token]] = []
    if any(token.text.startswith("\\begin{") for token in tokens) and any(token.text == "\\\\" for token in tokens):
        return [list(tokens)]
    for row in filter(None, split(tokens, "\\\\")):
        if statements and _goes_on(row):
            statements[-1] += [row[0]._replace(text="\\\\", end=row[0].start, expanded=True), *row]
        else:
            statements.append(row)
    return statements


def _on_slide(tokens: Sequence[Token], slide: int | None) -> tuple[list[Token], set[int]]:
    """The tokens on one slide, or on all at once, and the slides on which something new comes."""
    stream, shown = Stream.of(tokens), list[Token]()
    step, changes = 1, {1}
    covered = False  # by an `\onslide` with no argument
    while token := stream.next():
        if token.text not in COMMANDS:
            shown += [token] * (not covered)
            continue
        relative = any(ahead.text == "+" for ahead in stream.pending[-3:]) and stream.peek() == "<"
        slides, arguments = _call(token.text, stream, step)
        step += relative
        first, end = max(slides.ranges)
        gives_way = token.text in ("\\invisible", "\\alt") and first == 1 and end < _LAST
        changes.add(end + 1 if gives_way else max(first, 1))
        if slide is None:
            chosen = [token for argument in arguments for token in argument]
        elif not arguments:
            chosen, covered = [], token.text == "\\onslide" and not slides.has(slide)
        elif token.text == "\\temporal":
            chosen = arguments[min(1 if slides.has(slide) else 0 if slide < first else 2, len(arguments) - 1)]
        else:
            chosen = [*arguments, []][slides.has(slide) == (token.text == "\\invisible")]
        stream.push(chosen)
    return shown, changes


def _call(command: str, stream: Stream, step: int) -> tuple[Slides, list[list[Token]]]:
    if command == "\\onslide":
        stream.take("*") or stream.take("+")
    specification = stream.overlay()
    groups = (stream.between("{", "}") for _ in range(_ARGUMENTS[command]))
    arguments = [group for group in groups if group is not None]
    if specification is None and command in ("\\only", "\\alt"):  # these may have it after their arguments
        specification = stream.overlay()
    return Slides.of(specification, step), arguments
