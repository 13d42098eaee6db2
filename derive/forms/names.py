"""A letter with its font, accents and labels."""

from __future__ import annotations

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple


class Font(StrEnum):
    PLAIN = ""
    BOLD = "mathbf"
    UPRIGHT = "mathrm"
    WORD = "operatorname"
    CALLIGRAPHIC = "mathcal"
    BLACKBOARD = "mathbb"
    FRAKTUR = "mathfrak"
    TEXT = "text"


class Accent(StrEnum):
    HAT = "hat"
    BAR = "bar"
    TILDE = "tilde"
    ARROW = "vec"
    DOT = "dot"
    TWO_DOTS = "ddot"
    CHECK = "check"
    BREVE = "breve"
    UNDERLINE = "underline"


PRIME, INVERSE = "'", "-1"
_WRAPPED = re.compile(r"\\([a-z]+)\{(.*)\}")
_FONTS = {font.value: font for font in Font} | {"boldsymbol": Font.BOLD}
_ACCENTS = {accent.value: accent for accent in Accent}


class Name(NamedTuple):
    """`\\hat{\\mathbf{x}}^*` has the letter x, a bold font, a hat and the label `*`. Make one with `name`."""

    latex: str
    letter: str
    font: Font
    accents: tuple[Accent, ...]  # the outermost first
    labels: tuple[str, ...]  # primes, and superscripts that are no powers

    def __repr__(self) -> str:
        return self.latex

    @property
    def is_bold(self) -> bool:
        return self.font is Font.BOLD or Accent.ARROW in self.accents

    @property
    def is_capital(self) -> bool:
        return self.font in (Font.PLAIN, Font.BOLD) and self.letter.lstrip("\\")[:1].isupper()

    @property
    def is_word(self) -> bool:
        return self.font in (Font.WORD, Font.TEXT)

    @property
    def bare(self) -> Name:
        return name(self.letter) if self.font in (Font.PLAIN, Font.BOLD) else _made(self.letter, self.font, (), ())

    @property
    def unbolded(self) -> Name:
        if not self.is_bold:
            return self
        font = Font.PLAIN if self.font is Font.BOLD else self.font
        return _made(self.letter, font, self.without(Accent.ARROW).accents, self.labels)

    @property
    def undifferentiated(self) -> Name:
        """Without the dots or primes that may mark a derivative."""
        plain = self.without(Accent.DOT).without(Accent.TWO_DOTS)
        return plain.with_labels(*(label for label in self.labels if label != PRIME))

    @property
    def order(self) -> int:
        """Of the derivative that its dots or primes may mark."""
        return self.labels.count(PRIME) + self.accents.count(Accent.DOT) + 2 * self.accents.count(Accent.TWO_DOTS)

    def without(self, accent: Accent) -> Name:
        return _made(self.letter, self.font, tuple(own for own in self.accents if own is not accent), self.labels)

    def with_labels(self, *labels: str) -> Name:
        return _made(self.letter, self.font, self.accents, labels)

    def with_letter(self, letter: str) -> Name:
        return _made(letter, self.font, self.accents, self.labels)

    def labelled(self, label: str) -> Name:
        return self.with_labels(*self.labels, label)


@lru_cache(maxsize=4096)
def name(word: str) -> Name:
    """The name that one word of a formula spells."""
    font, accents = Font.PLAIN, list[Accent]()
    while (match := _WRAPPED.fullmatch(word)) and _is_one_group(match[2]):
        if match[1] in _ACCENTS:
            accents.append(_ACCENTS[match[1]])
        elif match[1] in _FONTS and font is Font.PLAIN:
            font = _FONTS[match[1]]
        else:
            break
        word = match[2]
    return _made(word, font, tuple(accents), ())


def names(words: str) -> frozenset[Name]:
    return frozenset(map(name, words.split()))


def _is_one_group(inside: str) -> bool:
    depth = 0
    return all((depth := depth + (mark == "{") - (mark == "}")) >= 0 for mark in inside)


@lru_cache(maxsize=4096)
def _made(letter: str, font: Font, accents: tuple[Accent, ...], labels: tuple[str, ...]) -> Name:
    command = "boldsymbol" if font is Font.BOLD and letter.startswith("\\") else font.value
    latex = rf"\{command}{{{letter}}}" if command else letter
    for accent in reversed(accents):
        latex = rf"\{accent}{{{latex}}}"
    latex += "".join(label if label == PRIME else f"^{{{label}}}" for label in labels)
    return Name(latex, letter, font, accents, labels)
