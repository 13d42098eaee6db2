"""Where a formula in Markdown ends."""

from __future__ import annotations

import re

from derive.documents.dollars import opens_another, opens_another_display
from derive.documents.markdown.pieces import Markup, Maths, Piece, Unclosed
from derive.documents.vocabulary import TEXT_COMMANDS

GAP = re.compile(r"\n[ \t>]*+(?:\n|```|~~~)")  # no inline construct goes past it
INLINE_CODE = r"(?:`(?:r|\{[a-z]+\})[ ]|\{eval\}`)[^`]{1,2000}+`"  # it is run, and its value printed
LONGEST_INLINE = 5_000  # characters

_TEXT_COMMANDS = "|".join(map(re.escape, sorted(TEXT_COMMANDS)))
_IN_DOLLARS = re.compile(
    rf"(?P<text>(?:{_TEXT_COMMANDS})\s*\{{)|(?P<code>{INLINE_CODE})|\\[^\n]|[${{}}`]|{GAP.pattern}"
)
_IN_DISPLAY = re.compile(rf"{INLINE_CODE}|\\[\\$]|(?P<closer>\$\$)|(?P<fence>\n[ \t>]*+```)")
_LABEL = re.compile(
    r"[ \t]*\{ ?#([\w:.-]+)[^{}\n]{0,200}\}|[ \t]*\n[ \t]*:eqlabel:`([\w:-]+)`|[ \t]*\(([\w:.-]+)\)[ \t]*(?=\n|\Z)"
)
_PRICE = re.compile(r"\$\d[\d,.]*+[kKMB]?(?:[\s)/;:!?*–-]|\Z)|(?<=\d)\$|\$(?![^\s).,]|[^\n]{0,80}(?:=|\\[a-zA-Z]))")
_WORD = re.compile(r"[ \t][a-zA-Z]{2,}[ \t]")
_MATHEMATICAL = re.compile(r"[\\=^_<>+]")


def display_dollars(text: str, start: int, limit: int) -> Piece:
    inside = start + 2
    mark = next((mark for mark in _IN_DISPLAY.finditer(text, inside, limit) if mark.lastgroup), None)
    if mark is None or mark["fence"] or opens_another_display(text, inside, mark.start()):
        return Unclosed(start, inside)
    label = _LABEL.match(text, mark.end(), limit)
    return Maths(
        start, (label or mark).end(), (inside, mark.start()), True, label[label.lastindex or 0] if label else None
    )


def inline_dollars(text: str, start: int, limit: int) -> Piece:
    if text.startswith("$`", start) and not re.compile(INLINE_CODE).match(text, start + 1):
        end = text.find("`$", start + 2, min(start + LONGEST_INLINE, limit))
        if end >= 0:
            return Maths(start, end + 2, (start + 2, end), False)
    closer = _closing_dollar(text, start, limit)
    price = _PRICE.match(text, start)
    if closer is None or (price and _is_price(text, start, closer)) or opens_another(text, start, closer):
        return Markup(start, start + 1, "$") if price else Unclosed(start, start + 1)
    return Maths(start, closer + 1, (start + 1, closer), False)


def _is_price(text: str, opener: int, closer: int) -> bool:
    """Whether a sign that could mark a price does, although another sign follows in its paragraph."""
    plain = not _MATHEMATICAL.search(text, opener, closer)
    if text[opener + 1].isdigit():
        worded = text[closer - 1] in " \t\n(" or _WORD.search(text, opener, closer) is not None
        return (worded and plain) or text[closer + 1 : closer + 2].isdigit()
    return plain and text[opener - 1 : opener].isdigit()


def _closing_dollar(text: str, start: int, limit: int) -> int | None:
    """The next `$` of the paragraph outside `\\text{...}`; failing that, the first inside."""
    depth, hidden = 0, None
    for mark in _IN_DOLLARS.finditer(text, start + 1, limit):
        found = mark[0]
        if found == "$":
            if not depth:
                return mark.start()
            hidden = hidden or mark.start()
        elif found[0] == "\n" or (found == "`" and not depth) or (hidden and mark.start() > hidden + 500):
            break
        elif mark["text"] or (depth and found == "{"):
            depth += 1
        elif depth and found == "}":
            depth -= 1
            hidden = hidden if depth else None
    return hidden


def brackets(text: str, start: int, inside: int, limit: int) -> Piece:
    """`\\(...\\)` or `\\[...\\]`, which is also how Markdown escapes a plain bracket."""
    opener = text[start:inside]
    display = opener.endswith("[")
    closer = opener[:-1] + ("]" if display else ")")
    end = before_next(text, opener, closer, inside, limit)
    written = text[inside : inside + 80 if end is None else end]
    if end is not None:
        alone = (
            text[start - 1 : start] in "\n"
            and text[end + len(closer) : end + len(closer) + 1] in " \n"
            and "\n" in written
        )
        if (alone or _MATHEMATICAL.search(written)) if display else not GAP.search(written):
            return Maths(start, end + len(closer), (inside, end), display)
    elif len(opener) == 2 and _MATHEMATICAL.search(GAP.split(written)[0]):
        return Unclosed(start, inside)
    return Markup(start, inside, opener[-1])


def before_next(text: str, opener: str, closer: str, start: int, limit: int) -> int | None:
    """Where `closer` stands, unless `opener` comes again before it."""
    either = re.compile(rf"(?<!\\){re.escape(opener)}(?!-?[\d.]+[a-z]{{2}}\])|{re.escape(closer)}")
    found = either.search(text, start, limit)
    return found.start() if found and found[0] == closer else None
