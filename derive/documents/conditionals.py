"""TeX's own conditionals, which end with `\\fi`. A test gives None where only TeX could tell."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Protocol

from derive.documents.model import Token
from derive.documents.scope import Definitions
from derive.documents.stream import Stream, spelling

UNDECIDED = "\\if@undecided"
COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}

# The engine is taken to be pdfLaTeX.
_CONSTANTS = dict.fromkeys(("\\iftrue", "\\ifpdf", "\\ifpdftex", "\\ifPDFTeX"), True) | dict.fromkeys(
    ("\\iffalse", "\\ifxetex", "\\ifXeTeX", "\\ifluatex", "\\ifLuaTeX", "\\iftutex"), False
)
_PRIMITIVES = {*_CONSTANTS, UNDECIDED, "\\ifmmode", "\\ifinner", "\\ifvmode", "\\ifhmode"}
_NAMING = ("\\newif", "\\let", "\\ifdefined", "\\ifx")  # after these, a conditional is only mentioned


class Engine(Protocol):
    """What a test may ask of the expander."""

    definitions: Definitions

    def expand_once(self, stream: Stream) -> bool: ...

    def expand_fully(self, tokens: Sequence[Token]) -> list[Token]: ...


def opens_conditional(text: str, stream: Stream, definitions: Definitions) -> bool:
    """Whether a token just taken is a conditional. A command such as `\\iftoggle` takes braces instead."""
    if macro := definitions.macros.get(text):
        return macro.final and macro.body[0].text.startswith("\\if") and macro.body[0].text != "\\iff"
    return text.startswith("\\if") and text != "\\iff" and (text in _PRIMITIVES or stream.peek() != "{")


def decide(text: str, stream: Stream, engine: Engine, maths: bool) -> bool | None:
    """Take the test of a conditional and give its value."""
    definitions = engine.definitions
    match text:
        case "\\ifmmode":
            return maths
        case "\\ifinner" if maths:
            return False  # it chooses a size
        case "\\ifdefined":
            return definitions.is_defined(spelling(stream.argument() or ()))
        case "\\ifcsname":
            return definitions.is_defined("\\" + spelling(engine.expand_fully(stream.until("\\endcsname") or ())))
        case "\\ifx":
            return _meaning(stream.next(), definitions) == _meaning(stream.next(), definitions)
        case "\\if":
            return _character(stream, engine) == _character(stream, engine)
        case "\\ifodd":
            value = number(stream, engine)
            return None if value is None else value % 2 == 1
        case "\\ifnum":
            return compare(stream, engine)
    return _CONSTANTS.get(text)


def compare(stream: Stream, engine: Engine) -> bool | None:
    """Take a test such as `\\n > 2`."""
    left = number(stream, engine)
    if left is None or (sign := stream.peek()) not in COMPARISONS:
        return None
    stream.take(sign)
    right = number(stream, engine)
    return None if right is None else COMPARISONS[sign](left, right)


def number(stream: Stream, engine: Engine) -> int | None:
    """Take an integer that is written out, or that macros stand for."""
    digits = ""
    while len(digits) < 12 and (text := stream.peek()) and not (digits.strip("-") and stream.pending[-1].spaced):
        if text in "0123456789" or (text == "-" and not digits):
            digits += stream.pending.pop().text
        elif not (engine.definitions.is_authored(text) and engine.expand_once(stream)):
            break
    return int(digits) if digits.strip("-") else None


def _character(stream: Stream, engine: Engine) -> str | None:
    """To `\\if`, all commands that can't be expanded are alike."""
    while engine.expand_once(stream):
        pass
    token = stream.next()
    return token.text if token and len(token.text) == 1 else None


def _meaning(token: Token | None, definitions: Definitions) -> object:
    text = token.text if token else ""
    if text in ("\\empty", "\\@empty"):
        return (False,)  # as a macro with no body
    if text in definitions.macros and definitions.is_defined(text):
        return definitions.macros[text].meaning
    return (text, True) if len(text) < 2 or definitions.is_defined(text) else None


def take_branch(stream: Stream, definitions: Definitions, ends: tuple[str, ...]) -> list[Token] | None:
    """Take the tokens of a branch, the last being the one of `ends` that ends it. Without one, take nothing."""
    passed: list[Token] = []
    depth, limit = 0, stream.lookahead
    while len(passed) < limit and (token := stream.next()):
        named = bool(passed) and (passed[-1].text in _NAMING or passed[-2:][0].text == "\\let")
        passed.append(token)
        if not depth and token.text in ends:
            return passed
        depth += (not named and opens_conditional(token.text, stream, definitions)) - (token.text == "\\fi")
    stream.retreat(passed)
    return None
