"""The matrices and alignments that a package builds by counting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from derive.documents.choices import Choice, Chooser
from derive.documents.conditionals import Engine, number
from derive.documents.macros import TRUE, placeless, split
from derive.documents.model import Token
from derive.documents.stream import Stream, lex, spelling

_LARGEST = 30
_PAULI = {("0",): r"1&0\\0&1", ("1", "x"): r"0&1\\1&0", ("2", "y"): r"0&-i\\i&0", ("3", "z"): r"1&0\\0&-1"}
_UNREAD = Choice([Token("\\blockmatrix", 0, 0, True)])  # no command that is known, so its relation is unchecked


def _table(rows: Sequence[Sequence[Sequence[Token]]]) -> Choice:
    tokens: list[Token] = []
    for row in rows:
        for place, entry in enumerate(row):
            tokens += [Token("&" if place else "\\\\", 0, 0, True), *entry]
    return Choice(tokens[1:])


def _sizes(stream: Stream, engine: Engine, count: int) -> list[range] | None:
    sizes = [number(Stream.of(stream.argument() or ()), engine) or 0 for _ in range(count)]
    return [range(1, size + 1) for size in sizes] if all(0 < size <= _LARGEST for size in sizes) else None


def _identity(stream: Stream, engine: Engine) -> Choice:
    if not (sizes := _sizes(stream, engine, 1)):
        return _UNREAD
    return _table([[[Token(str(int(row == column)), 0, 0, True)] for column in sizes[0]] for row in sizes[0]])


def _filled(stream: Stream, engine: Engine) -> Choice:
    """`\\xmat*{a}{2}{3}`. With the star, an entry has an index for each size above 1."""
    indexed, entry = (stream.argument() or [TRUE])[0].text == TRUE.text, stream.argument() or []
    if not (sizes := _sizes(stream, engine, 2)):
        return _UNREAD

    def index(*numbers: int) -> tuple[Token, ...]:
        digits = "".join(str(number) for number, size in zip(numbers, sizes, strict=True) if len(size) > 1)
        return placeless(lex(f"_{{{digits}}}")) if indexed and digits else ()

    return _table([[[*entry, *index(row, column)] for column in sizes[1]] for row in sizes[0]])


def _diagonal(reverse: bool, stream: Stream, engine: Engine) -> Choice:
    filler, entries = stream.argument() or [], split(stream.argument() or (), ",")
    if len(entries) > _LARGEST or any(token.text in ("&", "\\\\") for entry in entries for token in entry):
        return _UNREAD
    rows = [[entry if row == column else filler for column in range(len(entries))] for row, entry in enumerate(entries)]
    return _table([row[::-1] for row in rows] if reverse else rows)


def _pauli(stream: Stream, engine: Engine) -> Choice:
    name = spelling(stream.argument() or ())
    return next((Choice(placeless(lex(entries))) for names, entries in _PAULI.items() if name in names), _UNREAD)


def _unnumbered(stream: Stream, engine: Engine) -> Choice:
    """The rows of `\\eqalignno`, without the third column, which holds the number."""
    return _table([split(row, "&")[:2] for row in split(stream.argument() or (), "\\cr")])


MACROS: dict[str, Chooser] = {
    "\\@identity": _identity,
    "\\@filled": _filled,
    "\\@diagonal": partial(_diagonal, False),
    "\\@antidiagonal": partial(_diagonal, True),
    "\\@pauli": _pauli,
    "\\@unnumbered": _unnumbered,
}
