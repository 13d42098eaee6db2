"""A fix that is mathematically certain may still be unsafe to write. Every report must agree with `--fix` on that."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from derive.engine.findings import Edit, FileReport, Finding
from derive.engine.manuscript import Manuscript


class Harm(NamedTuple):
    path: str
    finding: Finding
    cause: str


def has_certain_fix(finding: Finding) -> bool:
    return finding.has_suggestion and finding.fix is not None and finding.fix.certain


def withheld(finding: Finding) -> Finding:
    """With its fix as a mere suggestion."""
    return replace(finding, fix=replace(finding.fix, certain=False)) if finding.fix else finding


def withhold_unsafe(reports: list[FileReport], manuscript: Manuscript) -> tuple[list[FileReport], list[Harm]]:
    """The reports with just those fixes certain that can be written together, and the harm that others would do.

    Of two that share any text, as neighbouring links of a chain do, only the first stays certain: each fix was judged
    without the other.
    """
    vetted, harms = [], []
    for report in reports:
        relations, taken = list(report.relations), list[Finding]()
        for place, finding in enumerate(report.relations):
            if not has_certain_fix(finding):
                continue
            if cause := manuscript.harm(report.path, finding):
                harms.append(Harm(report.path, finding, cause))
            if cause or any(overlap(finding, other) for other in taken):
                relations[place] = withheld(finding)
            else:
                taken.append(finding)
        vetted.append(replace(report, relations=relations))
    return vetted, harms


def overlap(first: Finding, second: Finding) -> bool:
    return any(
        one.cell == other.cell
        and (one.line, one.column) <= (other.end_line, other.end_column)
        and (other.line, other.column) <= (one.end_line, one.end_column)
        for one in _spans(first)
        for other in _spans(second)
    )


def _spans(finding: Finding) -> list[Finding | Edit]:
    return [finding, *(finding.fix.edits if finding.fix else ())]
