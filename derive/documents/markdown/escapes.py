"""Escapes that authors write inside maths to get it past a Markdown processor."""

from __future__ import annotations

from itertools import pairwise

from derive.documents.model import Token
from derive.documents.stream import within
from derive.documents.vocabulary import TEXT_COMMANDS, commands

_NAMES = TEXT_COMMANDS | commands("mathrm mathit mathtt mathsf operatorname label")  # there, `\_` is an underscore
_ESCAPED = {"\\_": "_", "\\*": "*", "\\<": "<"}
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def unescape(tokens: list[Token], text: str, display: bool) -> list[Token]:
    """The tokens as MathJax would get them. `text` is what they were cut from."""
    doubled = _doubled_marks(tokens, display)
    result: list[Token] = []
    for token, in_name in zip(tokens, within(_NAMES, tokens), strict=True):
        last = result[-1] if result else None
        if last and token.start < last.end:
            continue
        if last and last.text == "\\\\" and last.end == token.start and token.text in doubled:
            result[-1] = last._replace(text="\\" + token.text[-1], end=token.end)
        elif token.text == "&" and (entity := next((e for e in _ENTITIES if text.startswith(e, token.start)), None)):
            result.append(token._replace(text=_ENTITIES[entity], end=token.start + len(entity)))
        elif token.text in _ESCAPED and not in_name:
            result.append(token._replace(text=_ESCAPED[token.text]))
        else:
            result.append(token)
    return result


def _doubled_marks(tokens: list[Token], display: bool) -> set[str]:
    """The tokens before which `\\\\` is one escaped backslash, and not the end of a row."""
    followers = {
        after.text for before, after in pairwise(tokens) if before.text == "\\\\" and before.end == after.start
    }
    marks = {"\\\\", ",", ";", "!", "%"}
    has_rows = any(token.text == "&" or token.text.startswith("\\begin{") for token in tokens)
    if {"{", "}"} <= followers or "\\\\" in followers or not (display or has_rows):
        marks |= {"{", "}", "|"}
    return marks
