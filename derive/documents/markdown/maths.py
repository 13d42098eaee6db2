"""The tokens of a formula in Markdown, as they reach MathJax once the page has been built."""

from __future__ import annotations

import re

from derive.documents.builder import Builder
from derive.documents.markdown.delimiters import INLINE_CODE
from derive.documents.markdown.escapes import unescape
from derive.documents.markdown.inline import VARIABLE
from derive.documents.model import COMPUTED, Token
from derive.documents.stream import Stream, lex

_NOT_LATEX = re.compile(
    rf"(?P<computed>{INLINE_CODE}|{VARIABLE})|\(\\\#(?P<label>[\w:/-]+)\)|\{{%-? *(?:end)?raw *-?%\}}|<!--[^\n]*?-->"
)
_ESCAPES = re.compile(r"\\[_*<]|\\\\\S|&\w+;")


def maths_tokens(text: str, start: int, end: int, display: bool, builder: Builder) -> list[Token]:
    """The directives in the formula's comments go to `builder`."""
    tokens: list[Token] = []
    offset = start
    for mark in (*_NOT_LATEX.finditer(text, start, end), None):
        stream = Stream(text, offset, mark.start() if mark else end)
        tokens += stream.rest()
        for directive in stream.directives:
            builder.directive(*directive)
        if mark is None:
            break
        offset = mark.end()
        if mark["computed"]:
            tokens.append(Token(COMPUTED, *mark.span(), True))
        elif mark["label"]:  # bookdown's
            tokens += [Token(token.text, offset, offset, True) for token in lex(f"\\label{{{mark['label']}}}")]
    return unescape(tokens, text, display) if _ESCAPES.search(text, start, end) else tokens
