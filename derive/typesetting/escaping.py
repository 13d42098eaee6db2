"""Any text as ASCII LaTeX that only ever prints it."""

from __future__ import annotations

import re
import unicodedata

from derive.syntax.vocabulary import GREEK
from derive.typesetting.characters import visible

LONGEST_WORD = 24  # characters; a longer one may break anywhere

# Only glyphs of TeX's first fonts are used, since a small installation has no outlines for any other.
_SPELLINGS = {character: "\\" + character for character in "#%&"}
_SPELLINGS |= {character: rf"\ascii{{{ord(character)}}}" for character in '\\{}$^_~"`<>|'}
_SPELLINGS |= {"‘": "`", "’": "'", "“": "``", "”": "''", "–": "--", "—": "---", "−": "--", "…": r"\dots{}"}
_LETTERS = zip("ßæÆœŒøØłŁı", ("ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"), strict=True)
_SPELLINGS |= {letter: rf"\{name}{{}}" for letter, name in _LETTERS}
_SIGNS = zip("×∞≤≥≠≈∈→±·", ("times", "infty", "le", "ge", "ne", "approx", "in", "to", "pm", "cdot"), strict=True)
_SPELLINGS |= {sign: rf"\ensuremath{{\{name}}}" for sign, name in _SIGNS}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))


def escape(text: str) -> str:
    return " ".join(map(_word, unicodedata.normalize("NFC", visible(text)).split(" ")))


def escape_anywhere(text: str) -> str:
    """For an author's document, which lacks the macros of our sheets."""
    return re.sub(r"\\ascii\{(\d+)\}", r"{\\normalfont\\ttfamily\\char\1\\relax}", escape(text))


def code(text: str) -> str:
    return rf"\texttt{{{escape(text)}}}"


def comment(text: str) -> str:
    """One line of comment. TeX reads no further on it, whatever it holds."""
    return "% " + visible(text)


def _word(word: str) -> str:
    return (r"\allowbreak{}" if len(word) > LONGEST_WORD else "").join(map(_character, word))


def _character(character: str) -> str:
    if character in _SPELLINGS or character.isascii():
        return _SPELLINGS.get(character, character)
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, "")):
        name = greek[2].lower().replace("lamda", "lambda")
        if (command := "\\" + (name if greek[1] == "SMALL" else name.capitalize())) in GREEK:
            return rf"\ensuremath{{{command}}}"
    return " " if character.isspace() else f"{{[U+{ord(character):04X}]}}"
