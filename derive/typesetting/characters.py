"""A document's text, made harmless for a terminal or a page."""

import re

# Control characters, and those that break a line or turn the direction of writing.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_BREAK = re.compile(r"[ \t\r\n]+")


def encodable(text: str) -> str:
    """The text with a character for each byte that was not UTF-8."""
    if text.isascii():
        return text
    from derive.documents.characters import printable  # late, since every command's start loads this module

    return printable(text)


def visible(text: str) -> str:
    """The text on one line, with whatever a terminal would act on spelled out."""
    return _ACTIVE.sub(lambda match: ascii(match.group())[1:-1], encodable(_BREAK.sub(" ", text)))
