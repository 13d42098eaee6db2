"""What LaTeX's commands print in running text."""

from __future__ import annotations

import re
import unicodedata

from derive.documents.model import COMPUTED, Token
from derive.documents.stream import PARAGRAPH, Stream, spelling
from derive.documents.vocabulary import commands

REFERENCES = commands("ref eqref cref Cref autoref vref nameref")
# Commands with so many arguments that are not words of the text.
SETTINGS = dict.fromkeys(
    commands(
        "label cite citep citet citealp citeauthor parencite textcite autocite nocite pageref index vspace hspace "
        "color textcolor colorbox includegraphics bibliography bibliographystyle pagestyle thispagestyle stepcounter "
        "refstepcounter tikzset lstset hypersetup lstinputlisting verbatiminput scalebox raisebox rotatebox parbox "
        "includeonly tikz phantom hphantom vphantom hyperlink hypertarget cline cmidrule rowcolor cellcolor linespread "
        "graphicspath pgfplotsset sisetup captionsetup theoremstyle newcounter newlength"
    ),
    1,
)
SETTINGS |= dict.fromkeys(
    commands(
        "setlength addtolength setcounter addtocounter resizebox fontsize multicolumn multirow rule fcolorbox "
        "setbeamercolor setbeamerfont numberwithin"
    ),
    2,
)
SETTINGS |= dict.fromkeys(commands("definecolor addcontentsline"), 3) | {"\\hyperref": 0}

_PRINTED = {PARAGRAPH: "\n\n", "{": "", "}": "", COMPUTED: "..."}
_PRINTED |= dict.fromkeys(
    ("~", "&", *commands("\\ , ; : quad qquad newline hfill space enspace linebreak"), "\\ "), " "
)
_PRINTED |= {"\\" + character: character for character in "%&$#_{}"}
_SYMBOLS = """
ldots ... dots ... textellipsis ... textendash – textemdash — slash / S § ss ß ae æ oe œ o ø O Ø aa å AA Å l ł i i
LaTeX LaTeX TeX TeX textdegree ° pounds £ euro € textquoteright ' textless < textgreater > ie i.e. eg e.g.
""".split()  # noqa: SIM905
_PRINTED |= {"\\" + name: symbol for name, symbol in zip(_SYMBOLS[::2], _SYMBOLS[1::2], strict=True)}
_ACCENTS = dict(
    zip("`'^~=u.\"rHvc", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_LIGATURES = {"~": " ", "&": " ", "---": "—", "--": "–", "``": "“", "''": "”"}
_LIGATURE = re.compile("|".join(_LIGATURES))
_LENGTH = re.compile(r"-?[\d.]+(?:pt|mm|cm|in|em|ex)")


def plain_words(words: str) -> str:
    """A run of text that has no command in it."""
    return _LIGATURE.sub(lambda found: _LIGATURES[found[0]], words)


def printed(token: Token, stream: Stream) -> str:
    """The text for a token. Those of its arguments that print nothing, or that it changes, are taken."""
    text = token.text
    if text == "\\\\":
        stream.take("*")
        stream.between()
    if text in _PRINTED or len(text) == 1:
        return _PRINTED.get(text, text)
    if text[1:] in _ACCENTS:
        letter = spelling(stream.argument() or ()).lstrip("\\")
        return unicodedata.normalize("NFC", letter + _ACCENTS[text[1:]]) if letter else text[1:]
    if text in REFERENCES:
        stream.take("*")
        return f"({spelling(stream.argument() or ())})"
    if text in SETTINGS:
        stream.take("*")
        stream.between()
        stream.between()
        for _ in range(SETTINGS[text]):
            stream.argument()
    elif text == "\\footnote":
        stream.between()
        if note := stream.between("{", "}"):
            stream.push([*note, Token(")", stream.reached, stream.reached, True)])
            return " ("
    elif text in ("\\vskip", "\\hskip", "\\kern"):
        _drop_length(stream)
    return ""


def _drop_length(stream: Stream) -> None:
    taken: list[Token] = []
    while len(taken) < 10 and (token := stream.next()):
        taken.append(token)
        if _LENGTH.fullmatch("".join(token.text for token in taken)):
            return
    stream.push(taken)
