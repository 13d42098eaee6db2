"""The text of a paragraph: roles, literals, emphasis and references."""

from __future__ import annotations

import re
from collections.abc import Collection

from derive.documents.builder import Builder
from derive.documents.rst.lines import Passage
from derive.documents.sphinx import role_words
from derive.documents.vocabulary import MATHS_COMMANDS, RELATION

_ROLE = r"[\w.+-]{1,30}(?::[\w.+-]{1,30})?"
_MARK = re.compile(
    rf"""``(?P<literal>.{{1,2000}}?)``(?!`)
      | (?::(?P<before>{_ROLE}):|(?<!\w)_)?`(?P<inside>(?:[^`\\]|\\.){{1,5000}}+)`
        (?::(?P<after>{_ROLE}):|(?P<link>__?))?
      | \$\$(?P<display>[^$]{{1,5000}}+)\$\$ | \$(?P<dollars>[^$\s](?:[^$`]{{0,2000}}[^$`\s])?)\$(?!\d)
      | \\\[(?P<brackets>.{{1,2000}}?)\\\] | \\\((?P<parentheses>.{{1,2000}}?)\\\)
      | (?P<command>\\[a-zA-Z]+) | \\(?P<escaped>.)
      | (?<![\w*])\*{{1,2}}(?=[^\s*]) | (?<=[^\s*])\*{{1,2}}(?![\w*]) | \ ?\[[\w\#*-]{{1,50}}\]_ | (?<=[^\W_])__?(?!\w)
    """,
    re.VERBOSE | re.DOTALL,
)


def read_passage(passage: Passage, builder: Builder, maths_roles: Collection[str], default: str, dollars: bool) -> None:
    """`dollars` says whether the site reads `$...$` as mathematics."""
    text, done = passage.text, 0
    for mark in _MARK.finditer(text):
        builder.prose(text[done : mark.start()], passage.offset(done))
        done, start = mark.end(), passage.offset(mark.start())
        role = mark["before"] or mark["after"] or ("link" if mark["link"] else default)
        delimited = next((name for name in ("display", "dollars", "brackets", "parentheses") if mark[name]), None)
        group = "inside" if mark["inside"] and role in maths_roles else delimited if dollars else None
        if group:
            first, last = mark.span(group)
            display = group in ("display", "brackets")
            builder.written_formula(passage.tokens(first, last), display, passage.offset(first), passage.offset(last))
        elif delimited:
            builder.prose(mark[0], start)
            if RELATION.search(mark[0]):
                builder.passed_over("reStructuredText needs the math role or directive for it", start)
        elif mark["inside"]:
            builder.prose(role_words(role or "title", mark["inside"]), start)
            if not role and RELATION.search(mark["inside"]) and re.search(r"[\\^]", mark["inside"]):
                builder.passed_over("it has no role, and the default role is not math", start)
        elif mark["command"] in MATHS_COMMANDS:
            builder.stray(start)
        else:
            builder.prose(mark["literal"] or (mark["escaped"] or "").strip() or (mark["command"] or "")[1:], start)
    builder.prose(text[done:], passage.offset(done))
