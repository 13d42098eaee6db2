"""How a directive is written into a file: in its own kind of comment, and so that it is typeset as before."""

from __future__ import annotations

import re
from typing import NamedTuple

from derive.documents.files import Format, format_of
from derive.documents.model import Formula, Setting

_QUOTE_MARKS = re.compile(r"[ \t>]*")
_ITEM_MARKS = re.compile(r"[ \t>]*(?:(?:[-*+•]|\(?[\w#]{1,5}[.)])[ \t]+)*")
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]]*\]:[ \t]+")
# A line of plain text. What follows the group is a hard line break, which must stay at the end.
_RUNNING_TEXT = re.compile(r"(?![ \t>]*[<\\%{]|.*(?:\$\$|\\\]))(.*[\w.,:;!?)*$`\"])[ \t]*\\?")
_TABLE_RULE = re.compile(r"[ \t>:-]*\|[ \t|:-]*")
_LATEX_CELL = re.compile(r"\s*%%latex")


class Insertion(NamedTuple):
    offset: int  # in the formula's source
    text: str


def directive_before(formula: Formula, words: str = "skip") -> Insertion | None:
    """What to insert to give a formula a directive. None where no comment can stand, as in the title of a fence."""
    if formula.anchor is None:
        return None
    source, (offset, setting) = formula.source, formula.anchor
    text, form = source.text, format_of(source.path)
    line_start = text.rfind("\n", 0, offset) + 1
    before = text[line_start:offset].removeprefix("\ufeff")
    newline = "\r\n" if "\r\n" in text else "\n"
    if source.cell and _LATEX_CELL.match(text):  # outside its formulas, any comment would be shown
        return Insertion(formula.start, f"% derive: {words}" + newline)
    if setting is Setting.LATEX:
        margin = _start(_QUOTE_MARKS, before.partition(">")[0] if form is Format.LATEX else before)
        return Insertion(offset, f"% derive: {words}" + newline + margin)
    if setting is Setting.RST_BLOCK:  # within a list item, lest the list be cut in two, but before `.. note::`
        marks = _start(_ITEM_MARKS, before)
        margin = _blanked(marks)
        comment = f".. derive: {words}" + newline + margin.rstrip() + newline + margin
        return Insertion(offset - len(before) + len(marks), comment)
    comment = f"{{/* derive: {words} */}}" if form is Format.MDX else f"<!-- derive: {words} -->"
    if setting is Setting.MARKDOWN_TEXT:
        if before.strip(" \t>"):
            return Insertion(offset, comment)
        above = text.rfind("\n", 0, max(line_start - 1, 0)) + 1
        line = text[above:line_start].rstrip("\r\n")
        if _TABLE_RULE.fullmatch(line):
            return None
        if not formula.display and (running := _RUNNING_TEXT.fullmatch(line)):
            return Insertion(above + running.end(1), " " + comment)  # on a line of its own it would end the paragraph
    # A line that opens with a comment is HTML to its end, so the formula must not share it.
    return Insertion(offset, comment + newline + _blanked(_FOOTNOTE_MARK.sub("    ", before)))


def _start(pattern: re.Pattern[str], line: str) -> str:
    found = pattern.match(line)
    return found[0] if found else ""


def _blanked(marks: str) -> str:
    """The margin of a line that goes on within the lists and quotations that these marks open."""
    return re.sub(r"[^>\t]", " ", marks)
