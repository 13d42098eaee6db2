"""The `\\foreach` of TikZ, with which authors define a macro for each letter."""

from __future__ import annotations

from collections.abc import Sequence

from derive.documents.macros import split
from derive.documents.model import COMPUTED, Token
from derive.documents.stream import Stream, spelling
from derive.documents.vocabulary import commands

_LASTING = commands("xdef gdef global csgdef")  # any other definition ends with its turn
_LONGEST_HEAD = 40  # tokens


def unrolled(stream: Stream) -> list[Token]:
    """The turns of a loop that defines macros. Of any other, one turn, in which its variables have no known value."""
    head: list[Token] = []
    while len(head) < _LONGEST_HEAD and [t.text for t in head[-2:]] != ["i", "n"] and (token := stream.next()):
        head.append(token)
    if [token.text for token in head[-2:]] != ["i", "n"]:
        return head
    variables = {token.text for token in head if token.text.startswith("\\")}
    listed, body = stream.argument() or (), stream.between("{", "}") or ()
    texts = {token.text for token in body}
    defines = len(head) == 3 and texts & _LASTING and "\\foreach" not in texts  # nested turns would multiply
    values = _values(listed) if defines else [COMPUTED]
    return [
        token._replace(text=value, expanded=True) if token.text in variables else token
        for value in values
        for token in body
    ]


def _values(listed: Sequence[Token]) -> list[str]:
    """Those of `a,b,c` or `A,...,Z`. There are none unless each is one letter."""
    match [spelling(piece) for piece in split(listed, ",")]:
        case [first, "...", last] if len(first) == len(last) == 1:
            values = [chr(code) for code in range(ord(first), ord(last) + 1)]
        case values:
            pass
    return values if all(len(value) == 1 and value.isascii() and value.isalpha() for value in values) else []
