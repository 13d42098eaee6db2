"""Where and how a `skip` directive is written, so that it covers one formula and changes nothing that is typeset."""

from __future__ import annotations

import re

from derive.documents import Source
from derive.documents.files import kind_of
from derive.engine.findings import Edit

# What opens a formula, at the end of the text before its inside. The last is an author's own macro, such as \be.
_OPENER = re.compile(
    r"(?:(?:`{3,}|~{3,}|:{3,})\s*\{?math\}?[^\n]*(?:\n[ \t>]*:\w+:[^\n]*)*|\{math\}`|\$`|\${1,2}|\\{1,2}[\[(]"
    r"|\\begin\{[^{}]*\}(?:\{\d+\})?|\\[A-Za-z]+)[\s>]*\Z"
)
_LOOK_BACK = 300  # characters


def skip_edit(source: Source, inside: int) -> Edit | None:
    """The edit that skips the formula whose inside starts at this offset, if there is a safe place for it."""
    opener = _OPENER.search(source.text, max(0, inside - _LOOK_BACK), inside)
    kind = "markdown" if source.cell else kind_of(source.path)
    if not opener or kind not in ("latex", "markdown"):
        return None
    start = opener.start()
    margin = source.text[source.text.rfind("\n", 0, start) + 1 : start].lstrip("\ufeff")
    newline = "\r\n" if "\r\n" in source.text else "\n"
    opens_line = not margin.strip(" \t>")
    if kind == "latex":
        text = f"% derive: skip{newline}{margin if opens_line else ''}"
    else:  # a line that opens with a comment is HTML to its end, so the formula must not share it
        text = "<!-- derive: skip -->" + (newline + margin if opens_line else "")
    return Edit(*source.position(start), *source.position(start), text, source.cell)
