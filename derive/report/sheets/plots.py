"""Arrays as pgfplots code. The numbers stand in the sheet itself, which therefore needs no other file."""

from __future__ import annotations

import textwrap

import numpy as np
from numpy.typing import ArrayLike

from derive.report.sheets import page

_PLACES = 3


def plot(style: str, points: ArrayLike, closed: bool = False) -> str:
    """Each row of `points` has two coordinates, or three."""
    rows = np.asarray(points, dtype=float)
    text = textwrap.fill(" ".join(map(_point, rows)), 118, initial_indent="  ", subsequent_indent="  ")
    command = r"\addplot3" if rows.shape[1] == 3 else r"\addplot"
    return f"{command}[{style}] coordinates {{\n{text}}}" + r" \closedcycle" * closed + ";"


def line(style: str, start: ArrayLike, end: ArrayLike) -> str:
    return rf"\draw[{style}] {_point(start)} -- {_point(end)};"


def label(style: str, at: ArrayLike, text: str) -> str:
    return rf"\node[{style}] at {_point(at)} {{{text}}};"


def window(x: tuple[float, float], y: tuple[float, float], width: float = 0.4) -> str:
    """The options of a plane with the same scale on both axes. `width` is a share of the line."""
    height = width * (y[1] - y[0]) / (x[1] - x[0])
    size = rf"width={width}\linewidth, height={height:.3f}\linewidth"
    return f"xmin={x[0]}, xmax={x[1]}, ymin={y[0]}, ymax={y[1]}, {size}"


def axis(options: str, *contents: str) -> str:
    lines = [r"\begin{tikzpicture}[baseline]", rf"\begin{{axis}}[{options}]", *contents]
    return "\n".join([*lines, r"\end{axis}", r"\end{tikzpicture}"])


def figure(caption: str, *axes: str) -> str:
    panels = "\\quad\n".join(axes)
    lines = [r"\begin{figure}[!ht]", r"\centering\small", rf"\fit{{{panels}}}", rf"\caption[]{{{page.prose(caption)}}}"]
    return "\n".join([*lines, r"\end{figure}"])


def _point(point: ArrayLike) -> str:
    rounded = np.round(np.asarray(point, dtype=float), _PLACES) + 0.0  # which turns -0 into 0
    return "(" + ",".join(f"{value:.{_PLACES}f}" for value in rounded) + ")"
