"""Characters that depend on how a file was saved, not on what it says."""

import re

# Decoding keeps each byte that is not UTF-8 as a lone surrogate; U+DCA0 is Latin-1's no-break space.
INVISIBLE = "\ufeff\u200b\u200c\u200d\u2060\u2061\u2062\u2063\u00ad"
BLANKS = " \t\r\f\v\u00a0\udca0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000" + INVISIBLE
BLANK = f"[{BLANKS}]"  # a pattern for white space within a line
EMPTY_LINE = re.compile(f"\n{BLANK}*\n")

_ODD_BLANK = re.compile(f"[{BLANKS[2:].removesuffix(INVISIBLE)}]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def with_plain_blanks(text: str) -> str:
    """`text` with the same offsets, in which only spaces and tabs are blank. A byte-order mark becomes a line end."""
    text = _ODD_BLANK.sub(" ", text)
    return "\n" + text[1:] if text.startswith("\ufeff") else text


def printable(text: str) -> str:
    """`text` with each undecoded byte as the Western character that it stands for."""
    return text if text.isascii() else _SURROGATE.sub(_western, text)


def _western(match: re.Match[str]) -> str:
    byte = ord(match[0]) - 0xDC00
    return bytes([byte]).decode("cp1252", "replace") if 0x80 <= byte <= 0xFF else "\ufffd"
