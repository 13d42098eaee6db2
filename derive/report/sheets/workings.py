"""The steps of one derivation, as LaTeX or Markdown that needs no macro of ours."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from derive.derivation import Step
from derive.typesetting.escaping import escape_anywhere
from derive.typesetting.rows import PAGE, rows, width
from derive.verdicts import Verdict

Respell = Callable[[str], str]
_SHORT_LEFT = 8.0
_TABLE = re.compile(r"\\begin\{(pmatrix|cases)\}.*?\\end\{\1\}")
_DOTS = r"\rule[-3ex]{0pt}{7ex}\makebox[12em]{\dotfill}"


def chains(steps: Sequence[Step]) -> list[list[Step]]:
    found: list[list[Step]] = []
    for step in steps:
        if not (step.continues and found):
            found.append([])
        found[-1].append(step)
    return found


def _reason(step: Step) -> str:
    return step.reason + ("" if step.verdict == Verdict.PROVED else f" ({step.verdict}, not proved)")


def prose(text: str, respell: Respell) -> str:
    """Text with LaTeX between dollars, for LaTeX."""
    parts = enumerate(text.split("$"))
    return "".join(rf"\({respell(part)}\)" if place % 2 else escape_anywhere(part) for place, part in parts)


def as_latex(steps: Sequence[Step], respell: Respell, exercise: bool, room: float = PAGE) -> Iterator[str]:
    """An align* for each chain. TeX sets a reason beside its step, or below it if there is no room."""
    for chain in chains(steps):
        left = chain[0].left
        widest = 12 if exercise else max(width(step.right) for step in chain)
        beside = width(left) <= 2 or width(left) + widest + 2 <= (
            room if len(chain) == 1 else min(room, widest + 2 + _SHORT_LEFT)
        )
        lines = [] if beside else ["&" + row for row in rows(left, room)]
        for step in chain:
            first, *rest = [_DOTS] if exercise else rows(step.right, room - (width(left) if beside else 1) - 2)
            head = f"{left * (step is chain[0])} &" if beside else r"&\quad "
            lines += [f"{head}{step.sign} {first}", *[rf"&\qquad {row}" for row in rest]]
            lines[-1] += f"\0{_reason(step)}"
        tagged = [(spaced(respell(line)), reason) for line, _, reason in (line.partition("\0") for line in lines)]
        body = [line + (rf" \tag*{{{_small(reason, respell, room)}}}" if reason else "") for line, reason in tagged]
        yield "\\begin{align*}\n  " + " \\\\\n  ".join(body) + "\n\\end{align*}"


def spaced(latex: str) -> str:
    """With room between the rows of a matrix, or of cases, that has fractions."""
    return _TABLE.sub(lambda found: found[0].replace(r"\\ ", r"\\[1ex] " if r"\frac" in found[0] else r"\\ "), latex)


def _small(reason: str, respell: Respell, room: float) -> str:
    text = rf"\footnotesize\itshape {prose(reason, respell)}"
    is_long = len(re.sub(r"\\[A-Za-z]+|[{}$^_]", "", reason)) > 2.2 * room
    return rf"\parbox[t]{{0.9\linewidth}}{{\raggedleft{text}}}" if is_long else text


def as_markdown(steps: Sequence[Step], respell: Respell, exercise: bool) -> Iterator[str]:
    """Each reason in a line of its own, and its step below."""
    for step in steps:
        parts = _reason(step).split("$")
        reason = "".join(f"${respell(part)}$" if place % 2 else part for place, part in enumerate(parts))
        right = r"\underline{\hspace{12em}}" if exercise else step.right
        yield f"{reason[:1].upper()}{reason[1:]}:"
        yield f"$$\n{respell(f'''{'' if step.continues else step.left} {step.sign} {right}'''.strip())}\n$$"
