"""`derive check --review`: the suggestions, one by one, for the author to decide."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING

import click

from derive.cli.console import wants_colour
from derive.engine.findings import FileReport, Finding
from derive.engine.manuscript import Manuscript
from derive.engine.withholding import overlap
from derive.report import terminal

if TYPE_CHECKING:
    from derive.engine.run import Sources


class Answer(StrEnum):
    APPLY = "a"
    PASS = "p"
    SKIP = "s"
    QUIT = "q"


_LABELS = {Answer.APPLY: "[a]pply", Answer.PASS: "[p]ass", Answer.SKIP: "add a [s]kip directive", Answer.QUIT: "[q]uit"}


def review(reports: list[FileReport], sources: Sources, manuscript: Manuscript) -> Iterator[tuple[str, list[Finding]]]:
    """Each file with the findings whose `fix` the author accepted. Quitting keeps what was accepted until then."""
    for report in reports:
        accepted: list[Finding] = []
        for finding in report.relations:
            if not finding.has_suggestion:
                continue
            skip = manuscript.skip(report.path, finding)
            if any(earlier.fix == skip or overlap(earlier, finding) for earlier in accepted):
                continue
            sys.stdout.write("\n" + terminal.render_finding(report.path, finding, sources, wants_colour()))
            if harm := manuscript.harm(report.path, finding):
                print(f"To be fixed by hand, as {harm}.")
            barred = {Answer.APPLY: harm, Answer.SKIP: not skip}
            answer = _ask([answer for answer in Answer if not barred.get(answer)])
            if answer is Answer.QUIT:
                yield report.path, accepted
                return
            if answer is Answer.APPLY:
                accepted.append(finding)
            elif answer is Answer.SKIP:
                accepted.append(replace(finding, fix=skip))
        yield report.path, accepted


def _ask(offered: list[Answer]) -> Answer:
    question = ", ".join(_LABELS[answer] for answer in offered)
    choices = click.Choice([answer.value for answer in offered], case_sensitive=False)
    try:
        return Answer(click.prompt(question, Answer.PASS.value, type=choices, show_choices=False))
    except click.Abort:  # Ctrl-C or Ctrl-D
        return Answer.QUIT
