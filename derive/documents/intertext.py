"""Text between the rows of a display: `\\intertext`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from derive.documents.model import Formula, Prose, Token
from derive.documents.stream import Stream
from derive.documents.text import printed
from derive.documents.vocabulary import commands, environment_name

_INTERTEXT = commands("intertext shortintertext")
_DELIMITERS = ("$", "\\(", "\\)")


def split_at_text(formula: Formula) -> Iterator[Formula | Prose]:
    """The rows before each such text, the text with its own formulas, and the rows after, as a reader sees them."""
    if _INTERTEXT.isdisjoint([token.text for token in formula.tokens]):
        yield formula
        return
    stream, start = Stream.of(formula.tokens), formula.start
    rows: list[Token] = []
    around: list[Token] = []  # the open environments, which each part gets anew
    while token := stream.next():
        if token.text in _INTERTEXT and (text := stream.between("{", "}")) is not None:
            while rows and rows[-1].text == "\\\\":
                rows.pop()
            rows += [
                Token(f"\\end{{{environment_name(t.text)}}}", token.start, token.start, True) for t in around[::-1]
            ]
            yield replace(formula, tokens=tuple(rows), start=start, end=max(start, token.start))
            yield from _text(formula, text)
            start = min(stream.reached, formula.end)
            rows = [Token(opener.text, start, start, True) for opener in around]
            continue
        rows.append(token)
        if token.text.startswith("\\begin{"):
            around = [*around[-9:], token]
        elif token.text.startswith("\\end{"):
            around = around[:-1]
    yield replace(formula, tokens=tuple(rows), start=start)


def _text(formula: Formula, tokens: Sequence[Token]) -> Iterator[Formula | Prose]:
    maths = False
    for delimits, run in groupby(tokens, lambda token: token.text in _DELIMITERS):
        written = list(run)
        start, end = min(token.start for token in written), max(token.end for token in written)
        if delimits:
            yield Prose(formula.source, " " * (written[0].spaced and not maths), start)
            maths = maths != len(written) % 2
        elif maths:
            yield Formula(formula.source, tuple(written), False, start, end)
        else:
            stream, words = Stream.of(written), []
            while token := stream.next():
                words.append(" " * token.spaced + printed(token, stream))
            yield Prose(formula.source, "".join(words), start)
