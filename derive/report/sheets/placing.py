"""Where a question's working goes: at the end of its paragraph, and never inside code, a comment or a table."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.documents import Formula

# A display cannot stand in these.
_BOXED = r"tabular[x*]?|tabulary|longtable|tblr|tikzpicture|picture"
_LATEX = re.compile(
    r"(?P<directive>%\s*derive:)|%[^\r\n]*|\\[%\\]|\\verb(?P<fence>\W).*?(?P=fence)"
    rf"|(?P<opens>\\begin\{{(?:{_BOXED})\}})|(?P<closes>\\end\{{(?:{_BOXED})\}})"
    r"|(?P<stop>\r?\n[ \t]*\r?\n|\\(?:item|question|(?:sub)*part|(?:sub)*section|chapter|paragraph|par)\b"
    r"|\\(?:input|include|endinput)\b|\\(?:begin|end)\{(?!equation|align|gather|multline|eqnarray|displaymath|center))"
)
_MARKDOWN_BREAK = re.compile(r"\r?\n[ \t>]*(?:\r?\n|[-*+] |\d+[.)] |#+ |:::|<!--|\{\{<|```|~~~)")
_CLOSING_FENCE = re.compile(r"\s*(?:```+|~~~+)[ \t]*(?=\r?\n|$)")


def end_of_paragraph(formula: Formula, formulas: Sequence[Formula], is_latex: bool) -> int:
    text = formula.source.text
    spans = [(other.start, other.end) for other in formulas if other.source is formula.source]
    breaks = _latex_breaks(text, formula.end) if is_latex else _markdown_breaks(text, formula)
    place = next((found for found in breaks if not any(start <= found < end for start, end in spans)), len(text))
    return len(text[:place].rstrip())


def _latex_breaks(text: str, start: int) -> list[int]:
    found, depth = [], 0
    for mark in _LATEX.finditer(text):
        depth += bool(mark["opens"]) - bool(mark["closes"])
        if (mark["stop"] or mark["directive"]) and depth <= 0 and mark.start() >= start:
            found.append(mark.start())
    return found


def _markdown_breaks(text: str, formula: Formula) -> list[int]:
    is_fenced = re.search(r"(?:```|~~~)[^\n`$]*math[^$]*$", text[: formula.start][-200:])
    fence = _CLOSING_FENCE.match(text, formula.end) if is_fenced else None
    return [mark.start() for mark in _MARKDOWN_BREAK.finditer(text, fence.end() if fence else formula.end)]
