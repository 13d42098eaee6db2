"""The argument specifications of `\\NewDocumentCommand` and its kin."""

from __future__ import annotations

from collections.abc import Sequence

from derive.documents.macros import NO_VALUE, REQUIRED, STAR, Parameter, Split, placeless
from derive.documents.model import Token
from derive.documents.stream import Stream, spelling

BODY = Parameter("delimited")  # of an environment, whose definition fills in the delimiters

_PLAIN = {"m": REQUIRED, "s": STAR, "b": BODY, "l": Parameter("before group"), "v": Parameter("verbatim")}
_BRACKETS = {"o": ("[", "]"), "g": ("{", "}")}


def specified_parameters(stream: Stream) -> tuple[Parameter, ...] | None:
    """Take a specification such as `{s O{2} m}`; None if it has a type or a processor that is not known here."""
    specification = Stream.of(_argument(stream))
    parameters: list[Parameter] = []
    adjacent, split = False, None
    while token := specification.next():
        if token.text == "!":
            adjacent = True
        elif token.text == "=":
            _argument(specification)
        elif token.text == ">":
            processor = Stream.of(_argument(specification))
            if processor.take("\\SplitList"):
                split = Split(spelling(_argument(processor)))
            elif processor.take("\\SplitArgument") and (count := spelling(_argument(processor))) in tuple("123456789"):
                split = Split(spelling(_argument(processor)), int(count) + 1)
            elif not processor.take("\\TrimSpaces"):
                return None
        elif token.text != "+":
            if not (found := _of_type(token.text, specification)):
                return None
            parameters += [parameter._replace(adjacent=adjacent, split=split) for parameter in found]
            adjacent, split = False, None
    return tuple(parameters)


def _of_type(letter: str, specification: Stream) -> list[Parameter]:
    if letter in _PLAIN:
        return [_PLAIN[letter]]
    if letter == "t":
        return [Parameter("flag", spelling(_argument(specification)))]
    if letter == "u":
        return [Parameter("delimited", closer=spelling(_argument(specification)))]
    if letter in ("e", "E"):
        marks = _argument(specification)
        defaults = Stream.of(_argument(specification) if letter == "E" else ())
        return [
            Parameter("script", mark.text, default=placeless(_argument(defaults)) if defaults.peek() else (NO_VALUE,))
            for mark in marks
        ]
    if letter.lower() in ("o", "g", "d", "r"):
        opener, closer = _BRACKETS.get(letter.lower()) or [spelling(_argument(specification)) for _ in range(2)]
        default = placeless(_argument(specification)) if letter.isupper() else (NO_VALUE,)
        return [Parameter("optional", opener, closer, default)]
    return []


def _argument(stream: Stream) -> Sequence[Token]:
    return stream.argument() or ()
