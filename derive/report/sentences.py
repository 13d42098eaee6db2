"""The checker's reasons mix English with LaTeX that has no dollar signs. This tells the two apart, for HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markupsafe import Markup, escape

from derive.report.mathml import typeset
from derive.report.plain import visible

_MATRIX = re.compile(r"\[\[([-\d/., ]+(?:\], \[[-\d/., ]+)*)\]\]")
_LATEX = re.compile(r"[\\_^]")
_ENGLISH = re.compile(r"[^\W\d_]{2}|[“”]")
_SOURCE_FILE = re.compile(r"\w\.py\b")
_FIGURE = re.compile(r"[-\d./() ]*")
_AFTER_A_NAME = frozenset({"is", "are", "and", "to", "too", "with", "for", "by", "in", ""})
_BEFORE_AN_ARTICLE = frozenset({"is", "as", "be", "not", "compare", "and"})
_PUNCTUATION = re.compile(r"(?<!\\)[,;:.]$")  # and not the thin space `\,`
_DIFFERENTIAL = re.compile("d[r-z]")


def typeset_within(sentence: str) -> Markup:
    """The sentence with its formulas typeset, and each list of rows as a matrix."""
    pieces = _MATRIX.split(visible(sentence))
    return Markup().join(_matrix(piece) if place % 2 else _text(piece) for place, piece in enumerate(pieces))


def _matrix(rows: str) -> Markup:
    cells = rows.replace("], [", r"\\").replace(",", "&")
    return typeset(rf"\begin{{pmatrix}}{cells}\end{{pmatrix}}", display=False)


def _text(text: str) -> Markup:
    words = list(_words(text))
    pieces, formula = list[Markup](), list[str]()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_english = _is_english(before, word, after)
        if not is_english:
            formula.append(word)
        if formula and (is_english or not after or _PUNCTUATION.search(word)):
            pieces.append(_formula(" ".join(formula)))
            formula = []
        if is_english:
            pieces.append(escape(word))
    return Markup(" ").join(pieces)


def _words(text: str) -> Iterator[str]:
    """A space parts no words inside braces or quotation marks, nor inside the brackets of `p(a, b)`."""
    held: list[str] = []
    depth = 0
    for piece in text.split(" "):
        held.append(piece)
        depth += sum(map(piece.count, "{“")) - sum(map(piece.count, "}”"))
        if len(held) > 1 or _LATEX.search(piece) or not _ENGLISH.search(piece):
            depth += sum(map(piece.count, "([")) - sum(map(piece.count, ")]"))
        if depth <= 0:
            yield " ".join(held)
            held, depth = [], 0
    yield from held


def _is_english(before: str, word: str, after: str) -> bool:
    if word == "a":  # the article in "is a 2 × 2 matrix" and "a sum", but a name in "a is real" and "2 a b"
        is_word_next = bool(_ENGLISH.search(after)) and not _LATEX.search(after)
        return after not in _AFTER_A_NAME and (is_word_next or before in _BEFORE_AN_ARTICLE)
    if not word or word.startswith("“") or _SOURCE_FILE.search(word):
        return True
    return bool(_ENGLISH.search(word)) and not _LATEX.search(word) and not _DIFFERENTIAL.fullmatch(word)


def _formula(written: str) -> Markup:
    latex = _PUNCTUATION.sub("", written)
    is_text = _FIGURE.fullmatch(latex) or not re.search(r"[^\W_]", latex)  # a number, or a sign that is spoken of
    return escape(written) if is_text else typeset(latex, display=False) + written[len(latex) :]
