"""Numbers on a sheet: arrays from `numeric`, and the checker's counterexamples."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from derive.report.sheets import page
from derive.typesetting.escaping import escape

_SIDES = re.compile(r"the left is (.+) and the right is (.+)")
_NUMBER = r"-?(?:∞|\d+(?:/\d+|(?:\.\d+)?(?:e-?\d+)?))"
_ROW = rf"\[{_NUMBER}(?:, {_NUMBER})*\]"


def decimals(values: ArrayLike, digits: int) -> str:
    """LaTeX for a number, a column or a matrix. What is mere rounding error beside the largest entry prints as 0."""
    array = np.asarray(values, dtype=float)
    array = np.where(abs(array) <= 1e-13 * abs(array).max(), 0.0, array)
    cells = [[f"{entry:.{digits}g}" for entry in row] for row in array.reshape(len(np.atleast_1d(array)), -1)]
    return _matrix(cells) if array.ndim else _number(cells[0][0])


def evidence(point: Mapping[str, str], detail: str | None) -> str:
    """A sentence: where a relation fails, and how."""
    values = [
        page.inline(f"{name} = {latex}") if (latex := _value(value)) else f"{page.inline(name)} being {escape(value)}"
        for name, value in point.items()
    ]
    if sides := _SIDES.fullmatch(detail or ""):
        left, right = (page.inline(latex) if (latex := _value(side)) else escape(side) for side in sides.groups())
        how = f"the left side is {left} and the right side is {right}"
    else:
        how = checker_words(detail or "it fails")
    return page.sentence(f"at {', '.join(values)}, {how}" if values else how)


def checker_words(text: str) -> str:
    """A phrase of the checker's. It marks no maths, so a word is taken for maths by its look."""
    words: list[str] = []
    for word in text.split(" "):
        if words and words[-1].count("{") > words[-1].count("}"):
            words[-1] += " " + word
        else:
            words.append(word)
    runs = [(is_maths, " ".join(run)) for is_maths, run in groupby(words, key=_is_maths)]
    return " ".join(_formula(run) if is_maths else escape(run) for is_maths, run in runs)


def _is_maths(word: str) -> bool:
    latex = word.strip(",;:.()")
    return bool(re.search(r"[\\_^]", latex) or (word != "a" and re.fullmatch(r"[A-Za-z+=<>-]", latex)))


def _formula(run: str) -> str:
    latex = run.rstrip(",;:.")
    return page.inline(latex) + run[len(latex) :]


def _value(text: str) -> str | None:
    """LaTeX for a value as the checker writes it, unless it is told in words."""
    if re.fullmatch(_NUMBER, text):
        return _number(text)
    if re.fullmatch(_ROW, text):
        return _matrix([[entry] for entry in re.findall(_NUMBER, text)])
    if re.fullmatch(rf"\[{_ROW}(?:, {_ROW})*\]", text):
        return _matrix([re.findall(_NUMBER, row) for row in re.findall(_ROW, text)])
    return None


def _number(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else text.replace("∞", r"\infty")


def _matrix(cells: list[list[str]]) -> str:
    if len(cells) == len(cells[0]) == 1:
        return _number(cells[0][0])
    body = r" \\ ".join(" & ".join(map(_number, row)) for row in cells)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"
