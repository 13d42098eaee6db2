"""`derive check --review`: the suggestions, one by one, for the author to decide."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING

import click

from derive.cli.console import wants_colour
from derive.cli.fixing import overlap
from derive.documents import Document, DocumentError, Formula, skip_directive
from derive.judge.findings import Edit, FileReport, Finding, Fix
from derive.report import terminal

if TYPE_CHECKING:
    from derive.judge.run import Sources


class Answer(StrEnum):
    APPLY = "a"
    PASS = "p"
    SKIP = "s"
    QUIT = "q"


_LABELS = {Answer.APPLY: "[a]pply", Answer.PASS: "[p]ass", Answer.SKIP: "add a [s]kip directive", Answer.QUIT: "[q]uit"}


def review(
    reports: list[FileReport], sources: Sources, readers: Sequence[Callable[[], Document]]
) -> Iterator[tuple[str, list[Finding]]]:
    """Each file with the findings whose `fix` the author accepted. Quitting keeps what was accepted until then."""
    formulas = _formulas(readers) if reports else {}
    for report in reports:
        accepted: list[Finding] = []
        for finding in report.relations:
            if not finding.has_suggestion:
                continue
            skip = _skip(finding, formulas.get((report.path, finding.cell), []))
            if any(earlier.fix == skip or overlap(earlier, finding) for earlier in accepted):
                continue
            sys.stdout.write("\n" + terminal.render_finding(report.path, finding, sources, wants_colour()))
            answer = _ask([answer for answer in Answer if answer is not Answer.SKIP or skip])
            if answer is Answer.QUIT:
                yield report.path, accepted
                return
            if answer is Answer.APPLY:
                accepted.append(finding)
            elif answer is Answer.SKIP:
                accepted.append(replace(finding, fix=skip))
        yield report.path, accepted


def _formulas(readers: Sequence[Callable[[], Document]]) -> dict[tuple[str, int | None], list[Formula]]:
    """By path and cell."""
    found: dict[tuple[str, int | None], list[Formula]] = {}
    for read in readers:
        with suppress(DocumentError):  # the check has told of it
            for item in read().items:
                if isinstance(item, Formula):
                    found.setdefault((item.source.path, item.source.cell), []).append(item)
    return found


def _skip(finding: Finding, formulas: list[Formula]) -> Fix | None:
    """The directive for the formula in which the relation ends."""
    end = finding.end_line, finding.end_column
    around = next((f for f in formulas if f.source.position(f.start) < end <= f.source.position(f.end)), None)
    if not around or not (insertion := skip_directive(around)):
        return None
    place = around.source.position(insertion.offset)
    return Fix("", "add a skip directive", (Edit(*place, *place, insertion.text, finding.cell),))


def _ask(offered: list[Answer]) -> Answer:
    question = ", ".join(_LABELS[answer] for answer in offered)
    choices = click.Choice([answer.value for answer in offered], case_sensitive=False)
    try:
        return Answer(click.prompt(question, Answer.PASS.value, type=choices, show_choices=False))
    except click.Abort:  # Ctrl-C or Ctrl-D
        return Answer.QUIT
