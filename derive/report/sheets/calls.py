r"""The author's macros that take arguments, as `\E{X}` does, and their differential. Each is learnt from a call."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from derive.documents import Formula, tokenize
from derive.syntax import ParseError, texts, to_words

Words = tuple[str, ...]
_HOLE = "x"
_COMMAND = re.compile(r"\\[A-Za-z]+\*?")
_PIECE = re.compile(r"\\(?:left|right)(?![a-z])(?:\\[A-Za-z]+|\\?.)|\\[A-Za-z]+|\\?.")
_OPENS = re.compile(r"[(\[{]|\\(?:\{|left(?![a-z]).+|begin)")
_CLOSES = re.compile(r"[)\]}]|\\(?:\}|right(?![a-z]).+|end)")
_START = re.compile(
    r"(?:\\(?:math[a-z]+|operatorname)\{[A-Za-z]+\}|\\(?:exp|log|det)|(?<![A-Za-z\\])P)(?=(?:\\left)?[(\[])"
    r"|(?=\\left\\?\|)"
)
_DIFFERENTIAL = re.compile(
    r"\\, d ?((?:\\(?:math[a-z]+|boldsymbol)\{\\?[A-Za-z]+\}|\\[A-Za-z]+(?![A-Za-z{])|[A-Za-z]))"
)
_ALIKE = {"[": "(", "]": ")", r"\lVert": r"\|", r"\rVert": r"\|", r"\lvert": "|", r"\rvert": "|"}


def words_of(latex: str) -> Words:
    with suppress(ParseError):
        return tuple(word for word in texts(to_words(tokenize(latex))) if word not in "{}")
    return ()


def _pattern(latex: str) -> Words:
    """Var(x) and Var[x] are one."""
    return tuple(_ALIKE.get(word, word) for word in words_of(latex))


def _groups(latex: str, start: int) -> Iterator[tuple[re.Match[str], list[re.Match[str]], re.Match[str]]]:
    """The brackets that follow each other from here: what opens each, its own commas, and what closes it."""
    depth, commas, opening = 0, list[re.Match[str]](), None
    for piece in _PIECE.finditer(latex, start):
        if _OPENS.fullmatch(piece[0]):
            if not depth:
                opening, commas = piece, []
            depth += 1
        elif not depth or not opening:
            return
        elif _CLOSES.fullmatch(piece[0]):
            if not (depth := depth - 1):
                yield opening, commas, piece
        elif depth == 1 and piece[0] == ",":
            commas.append(piece)


@dataclass(frozen=True)
class Call:
    command: str
    count: int  # of its arguments
    body: str  # what it stands for, with a hole for each argument


def calls_in(formula: Formula) -> Iterator[Call]:
    """Those whose arguments are in braces, and are each used once and in order."""
    text = formula.source.text
    for start, end in dict.fromkeys((token.start, token.end) for token in formula.tokens if token.expanded):
        if not (command := _COMMAND.match(text, start, end)):
            continue
        spans = [(a.end(), b.start()) for a, _, b in _groups(text[:end], command.end()) if a[0] == "{"]
        if text[spans[-1][1] + 1 if spans else command.end() : end].strip():
            continue
        inside = [token for token in formula.tokens if start <= token.start and token.end <= end]
        places = [next((k for k, (a, b) in enumerate(spans) if a <= token.start < b), None) for token in inside]
        runs = [(k, [x.text for _, x in run]) for k, run in groupby(zip(places, inside, strict=True), lambda p: p[0])]
        if [k for k, _ in runs if k is not None] == list(range(len(spans))):
            yield Call(command[0], len(spans), " ".join(" ".join(run) if k is None else _HOLE for k, run in runs))


@dataclass(frozen=True)
class Calls:
    known: Mapping[tuple[Words, int], Call]

    @classmethod
    def of(cls, calls: list[Call]) -> Calls:
        return cls({(words, call.count): call for call in reversed(calls) if (words := _pattern(call.body))})

    def __call__(self, latex: str) -> str:
        return _DIFFERENTIAL.sub(self._differential, self._called(latex))

    def _differential(self, found: re.Match[str]) -> str:
        for d in (r"\mathrm{d}", "d"):
            if call := self.known.get((_pattern(d), 0)) or self.known.get((_pattern(f"{d} {_HOLE}"), 1)):
                space = "" if re.search(r"\\[,;:]|\\mathop", call.body) else r"\, "
                return space + call.command + (f"{{{found[1]}}}" if call.count else f" {found[1]}")
        return found[0]

    def _called(self, latex: str) -> str:
        for start in _START.finditer(latex):
            if not (group := next(_groups(latex, start.end()), None)):
                continue  # it closes in a later row
            opening, commas, closing = group
            for cuts in (commas, []):
                shape = start[0] + " ".join((opening[0], ", ".join(_HOLE * (len(cuts) + 1)), closing[0]))
                if call := self.known.get((_pattern(shape), len(cuts) + 1)):
                    ends = zip((opening, *cuts), (*cuts, closing), strict=True)
                    arguments = "".join(f"{{{self._called(latex[a.end() : b.start()].strip())}}}" for a, b in ends)
                    return latex[: start.start()] + call.command + arguments + self._called(latex[closing.end() :])
        return latex
