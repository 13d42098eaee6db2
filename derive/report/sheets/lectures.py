"""The sheet of a lecture or of one topic: derivations, figures and a worked example."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from derive.derivation import Derivation, Step
from derive.lectures import LECTURES, TOPICS, Example, Topic
from derive.report.sheets import page
from derive.report.sheets.figures import FIGURES
from derive.report.sheets.values import decimals
from derive.typesetting.escaping import code, comment, escape

_SHOWN_DIGITS, _MATRIX_DIGITS, _COMPARED_DIGITS = 10, 6, 10
_READING = (
    r"Each result is computed from its starting point by \texttt{derive}. Its checker has proved every step, for all "
    r"the values and sizes that the assumptions allow, unless a step is marked otherwise. The figures and the "
    r"floating-point values come from the \texttt{numeric} package."
)
EXERCISE = "Fill in each step from the reason beside it, so as to reach the result in the box."


def lecture_sheet(lecture: str, exercise: bool) -> str:
    topics = [topic for topic in TOPICS.values() if topic.lecture == lecture]
    author, title, occasion = LECTURES[lecture].split(", ", 2)
    blocks = [EXERCISE if exercise else _READING]
    for topic in topics:
        blocks += [rf"\section{{{page.prose(topic.title)}}}", *_topic(topic, exercise)]
    subtitle = f"{'Exercises' if exercise else 'Derivations'} after the lecture by {author}, {occasion}"
    return _document(escape(title), escape(subtitle), blocks)


def topic_sheet(topic: Topic, exercise: bool) -> str:
    blocks = [r"\renewcommand{\thesubsection}{\arabic{subsection}}", EXERCISE if exercise else _READING]
    subtitle = escape(f"After {LECTURES[topic.lecture]}")
    return _document(page.prose(topic.title), subtitle, [*blocks, *_topic(topic, exercise)])


def derivation_blocks(derivation: Derivation, exercise: bool, quoted: str = "") -> Iterator[str]:
    """`quoted` is boxed in the place of a result, where nothing was derived that the checker could read again."""
    yield rf"\subsection{{{page.prose(derivation.title)}}}"
    if citation := derivation.citation:
        yield rf"\aside{{{page.prose(f'After {citation.lecture}, on {citation.section}.')}}}"
    assumptions = page.prose(" ".join(derivation.assumptions))
    yield "\n".join(filter(None, ["% derive: reset", assumptions, r"\par\nobreak"]))
    directives = [comment(f"derive: {directive}") for directive in derivation.given]
    yield "\n".join([*directives, page.steps([_row(step) for step in derivation.steps], exercise, bool(quoted))])
    yield page.results([quoted] if quoted else [result.latex for result in derivation.results], skip=bool(quoted))
    if derivation.conclusion:
        yield r"\nobreak\smallskip " + page.prose(derivation.conclusion)


def _document(title: str, subtitle: str, blocks: list[str]) -> str:
    return page.document(title, subtitle, ["% derive: strict", *blocks], page.resource("plots.tex"))


def _topic(topic: Topic, exercise: bool) -> Iterator[str]:
    for derivation in topic.derivations:
        yield from derivation_blocks(derivation, exercise)
    yield from _example(topic.example)
    yield from (figure() for figure in FIGURES.get(topic.name, ()))


def _row(step: Step) -> page.Row:
    reason = page.prose(step.reason) + page.unproved(step.verdict)
    return page.Row(step.left, step.sign, step.right, reason, step.continues)


def _example(example: Example) -> Iterator[str]:
    exact, computed = np.asarray(example.exact, dtype=float), np.asarray(example.numeric, dtype=float)
    digits = _MATRIX_DIGITS if exact.ndim > 1 else _SHOWN_DIGITS
    rounded = decimals(exact, digits)
    is_decimal = "".join(rounded.split()) == "".join(example.exact_latex.split())
    sign = "=" if rounded == decimals(exact, 15) else r"\approx"
    formula = f"{example.quantity} = {example.exact_latex}" + ("" if is_decimal else f" {sign} {rounded}")
    agree = np.allclose(computed, exact, rtol=0, atol=10.0**-_COMPARED_DIGITS * abs(exact).max())
    verdict = f"which {'agrees' if agree else 'does not agree'} to {_COMPARED_DIGITS}~digits"
    value = page.inline(decimals(computed, digits))
    rows = {
        "Given": ", \\quad ".join(page.inline(f"{name} = {value}") for name, value in example.inputs),
        "By the formula": page.display(formula, skip=True),
        rf"By {code('numeric')}": rf"{{\footnotesize{code(example.call)}}}\newline gives {value}, {verdict}.",
    }
    yield r"\subsection{Worked example}"
    yield page.prose(example.words) + r"\par\nobreak"
    yield page.table(rows)
