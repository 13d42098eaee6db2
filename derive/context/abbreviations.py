"""Definitions that are made in words: "write $q$ for $1 - p$"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.context.equations import stipulation
from derive.context.facts import Fact
from derive.context.inline import IS_OPERATOR, as_operators
from derive.context.statements import Sentence
from derive.forms import constructs as f
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.forms.queries import operands

_NAME, _VALUE = r"@(?P<name>\d+)", r"(?:the (?:[a-z]+ ){1,2})?@(?P<value>\d+)(?=[.,;:)]| and\b| (?:so|then|we)\b|\s*$)"
_PHRASES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:writ(?:e|ing)|us(?:e|ing)) {_NAME} (?:for|to denote|as (?:a )?shorthand for) {_VALUE}",
        rf"{_NAME} (?:stands? for|is (?:a )?short(?:hand)? for|abbreviates|denotes?(?= @)) {_VALUE}",
        rf"\b(?:denot(?:e|ing)|abbreviat(?:e|ing)) @(?P<value>\d+) (?:by|as) {_NAME}",
    )
)


def abbreviations_in(sentence: Sentence, notation: Notation) -> Iterator[Fact]:
    statements = {statement.number: statement for statement in sentence.statements if not statement.signs}
    for match in (match for pattern in _PHRASES for match in pattern.finditer(sentence.text)) if statements else ():
        named, spelt = statements.get(int(match["name"])), statements.get(int(match["value"]))
        with suppress(ReadingError):
            if named and spelt and IS_OPERATOR.fullmatch("".join(spelt.sides[0].texts)):
                yield from as_operators(named, notation)
            elif named and spelt:
                name, value = (resolve(found.sides[0].texts, notation).form for found in (named, spelt))
                # "We use α for x" says what α serves for.
                is_longer = not isinstance(value, f.Symbol) and name not in operands(value)
                if isinstance(name, f.Symbol | f.Call) and is_longer:
                    yield stipulation(named, name, value)
