"""The errata sheet. Each counterexample is found, and each correction proved, as the sheet is written."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.derivation.reading import in_words
from derive.elaborate import read_claim
from derive.judgement import judge_claim
from derive.lectures import LECTURES
from derive.report.sheets import page
from derive.report.sheets.values import evidence
from derive.typesetting.escaping import comment, escape
from derive.verdicts import ALARMS

_READING = (
    r"We have these lectures only as text converted from PDF, so any of the mistakes below may be the converter's "
    r"doing, and the line numbers are those of that text. The list is model-labelled. Each mistake is restated as a "
    r"relation in our own notation. The counterexample is the one that \texttt{derive} finds, and it has proved each "
    r"boxed correction unless that is marked otherwise. A mistake in the prose alone gets a sentence."
)


@dataclass(frozen=True)
class Mistake:
    lecture: str
    lines: Sequence[int]
    title: str
    words: str
    given: Sequence[str] = ()
    wrong: str = ""
    right: str = ""


def mistakes() -> list[Mistake]:
    return [Mistake(**fields) for fields in tomllib.loads(page.resource("mistakes.toml"))["mistake"]]


def errata_sheet(exercise: bool) -> str:
    task = " Find a counterexample to each relation, and correct it." * exercise
    blocks = ["% derive: strict", _READING + task]
    for lecture, reference in LECTURES.items():
        blocks += [rf"\section{{{escape(lecture)}}}", rf"\aside{{{escape(reference)}.}}"]
        for mistake in mistakes():
            blocks += mistake_blocks(mistake, exercise) if mistake.lecture == lecture else ()
    return page.document("Errata", "Two lectures on Gaussians, as we have them", blocks)


def mistake_blocks(mistake: Mistake, exercise: bool) -> Iterator[str]:
    lines = f"line{'s' * (len(mistake.lines) > 1)} {' and '.join(map(str, mistake.lines))}"
    yield rf"\subsection{{{page.prose(mistake.title)} \textnormal{{({lines})}}}}"
    yield "% derive: reset\n" + page.prose(mistake.words) + r"\par\nobreak" * bool(mistake.wrong)
    if not mistake.wrong:
        return
    rows = {
        "Setting": page.prose(" ".join(map(in_words, mistake.given))),
        "As we have it": page.display(mistake.wrong, skip=True),
        "Counterexample": page.BLANK if exercise else _counterexample(mistake),
        "Correction": page.BLANK if exercise else _correction(mistake),
    }
    yield "\n".join([*(comment(f"derive: {directive}") for directive in mistake.given), page.table(rows)])


def _counterexample(mistake: Mistake) -> str:
    found = judge_claim(read_claim(mistake.wrong, mistake.given), effort=None)
    return evidence(found.counterexample, found.detail) if found.verdict in ALARMS else "The checker found none."


def _correction(mistake: Mistake) -> str:
    verdict = judge_claim(read_claim(mistake.right, mistake.given)).verdict
    return page.display(mistake.right, boxed=True) + page.unproved(verdict)
