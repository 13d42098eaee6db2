"""Fonts and accents, put on the words that they cover."""

from __future__ import annotations

import re

from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_OPTIMISER = re.compile(r"arg[ -]?(min|max)", re.IGNORECASE)
_BOLD_ITALIC = re.compile(r"\\(?:textit|emph|textbf)\{([A-Za-z])\}")


def upright_name(text: str) -> str:
    if text in v.GREEK or text in v.SYMBOLS:
        return text
    if optimiser := _OPTIMISER.fullmatch(text):
        return r"\arg" + optimiser[1].lower()
    if v.CONNECTIVES.fullmatch(text) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*\.?", text):
        return rf"\text{{{text}}}"
    text = text.rstrip(".")
    if "\\" + text in v.FUNCTIONS | v.BIG_OPERATORS:
        return "\\" + text
    return rf"\mathrm{{{text}}}" if len(text) == 1 else rf"\operatorname{{{text}}}"


def upright(words: list[Word], start: int, end: int) -> list[Word]:
    letters = 0
    while letters < len(words) and re.fullmatch(r"[A-Za-z.]|\\(arg|max|min)", words[letters].text):
        letters += 1
    name = "".join(texts(words[:letters])).replace("\\", "")
    if len(name) == 2 and name[0] == "d" and name != "df":
        return [words[0]._replace(text=r"\mathrm{d}", start=start), *words[1:]]
    return [Word(upright_name(name), start, end), *words[letters:]] if letters else words


def bold(words: list[Word]) -> list[Word]:
    """Bold on each letter that is not in a script."""
    result, depth, previous = [], 0, ""
    for word in words:
        in_script = depth or previous in ("_", "^")
        depth += (word.text == "{" and bool(in_script)) - (word.text == "}" and depth > 0)
        accent = re.fullmatch(r"(\\(?:hat|bar|tilde)\{)([^{}]+)\}", word.text)
        previous = word.text
        if not in_script and accent:
            word = word._replace(text=f"{accent[1]}{_bold_letter(accent[2])}}}")
        elif not in_script and (v.is_letter(word.text) or (len(words) == 1 and word.text in "01")):
            word = word._replace(text=_bold_letter(word.text))
        elif not in_script and word.text.startswith(r"\mathrm{"):
            word = word._replace(text=word.text.replace("mathrm", "mathbf"))
        result.append(word)
    return result


def _bold_letter(letter: str) -> str:
    return rf"\boldsymbol{{{letter}}}" if letter in v.GREEK else rf"\mathbf{{{letter}}}"


def letter_in_bold(command: str, text: str) -> str | None:
    """Of `\\textbf{x}`, also with italics inside or around it."""
    nested = _BOLD_ITALIC.fullmatch(text)
    letter = nested[1] if nested else text
    return letter if v.is_letter(letter) and (command == r"\textbf" or text.startswith(r"\textbf")) else None


def marked(mark: str, words: list[Word], start: int, end: int) -> list[Word]:
    """An accent or a font on a letter leaves its script outside. On anything longer it makes one name of it all."""
    outside = ("_",) if mark == r"\bar" else ("_", "^")  # the mean of x^2 is a name
    if len(words) > 1 and are_scripts(texts(words[1:]), outside):
        return [words[0]._replace(text=f"{mark}{{{words[0].text}}}"), *words[1:]]
    gap = " " * any(len(word.text) > 1 for word in words)
    return [Word(f"{mark}{{{gap.join(texts(words))}}}", start, end)]


def are_scripts(words: tuple[str, ...], marks: tuple[str, ...]) -> bool:
    depth, outermost = 0, []
    for word in words:
        outermost += [word] * (depth == 0)
        depth += (word == "{") - (word == "}")
    return len(outermost) % 2 == 0 and set(outermost[::2]) <= set(marks)
