"""The words that every format shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from derive.typesetting.characters import visible
from derive.verdicts import CONFIRMED, Verdict

if TYPE_CHECKING:
    from derive.engine.findings import FileReport, FileWarning, Finding, Fix, Place

_UNVERIFIED = {Verdict.DEFINITION: "a definition", Verdict.UNCHECKED: "an unchecked relation"}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def location(path: str, at: Finding | FileWarning) -> str:
    cell = f"cell {at.cell}:" if at.cell else ""
    return f"{path}:{cell}{at.line}:{at.column}"


def mistyped_directives(reports: Iterable[FileReport]) -> list[str]:
    return [
        f"{location(r.path, warning)}: {warning.message}" for r in reports for warning in r.warnings if warning.fatal
    ]


def tally(reports: Iterable[FileReport]) -> Counter[str]:
    """How many relations have each verdict, with the three alarms counted as "alarm"."""
    return Counter("alarm" if f.alarm else f.verdict for report in reports for f in report.relations)


def summary(reports: list[FileReport]) -> str:
    counts = tally(reports)
    words = {
        "proved": "proved",
        "tested": "tested",
        "definition": "definition" if counts["definition"] == 1 else "definitions",
        "unchecked": "unchecked",
        "alarm": "to look at",
    }
    total = counted(counts.total(), "relation") + (f" in {len(reports)} files" if len(reports) > 1 else "")
    parts = ", ".join(f"{counts[kind]} {word}" for kind, word in words.items() if counts[kind])
    matches = count_matches(reports)
    standard = f"; {matches} {'agrees' if matches == 1 else 'agree'} with a standard result" if matches else ""
    return (f"{total}: {parts}" if parts else total) + standard + _what_waits(reports)


def count_matches(reports: Iterable[FileReport]) -> int:
    return sum(bool(finding.matches) for report in reports for finding in report.relations)


def coverage(reports: Iterable[FileReport]) -> str | None:
    """How little a lack of alarms means. None if every relation was either verified or raised one."""
    counts = tally(reports)
    unseen = [words for kind, words in _UNVERIFIED.items() if counts[kind]]
    if not unseen:
        return None
    verified, total = sum(counts[verdict] for verdict in CONFIRMED), counts.total()
    share = (
        f"Only {verified} of {total} relations {'is' if verified == 1 else 'are'} verified ({100 * verified // total}%)"
    )
    return f"{share if verified else 'Nothing is verified'}. A mistake in {' or '.join(unseen)} can go unseen."


def reasons_unchecked(reports: Iterable[FileReport]) -> list[tuple[str, int]]:
    """The commonest first."""
    unchecked = (f for report in reports for f in report.relations if f.verdict == Verdict.UNCHECKED)
    return Counter(finding.reason for finding in unchecked if finding.reason).most_common()


def _what_waits(reports: list[FileReport]) -> str:
    fixes = [found.fix for report in reports for found in report.relations if found.fix and found.has_suggestion]
    certain = sum(fix.certain for fix in fixes)
    others = len(fixes) - certain
    waiting = f"{counted(others, 'suggestion')} {'waits' if others == 1 else 'wait'} for --review"
    parts = [text for count, text in ((certain, f"--fix mends {certain}"), (others, waiting)) if count]
    return f" ({'; '.join(parts)})" if parts else ""


def headline(finding: Finding) -> str:
    return f"{finding.verdict}: {finding.reason}" if finding.reason else finding.verdict


def notes(finding: Finding) -> list[str]:
    """Everything known of a relation beyond its headline and its steps, a sentence each."""
    lines = []
    point = ", ".join(f"{name}={value}" for name, value in (finding.counterexample or {}).items())
    if evidence := " ".join(filter(None, [point and f"at {point}", finding.detail])):
        lines.append(evidence)
    if finding.fix:
        lines.append(f"fix: {describe_fix(finding.fix)}")
    if finding.matches:
        lines.append(f"agrees with: {finding.matches}")
    if finding.assumes:
        lines.append(f"assumes: {'; '.join(finding.assumes)}")
    if finding.uses:
        lines.append(f"uses: {', '.join(map(describe_place, finding.uses))}")
    if finding.hint:
        lines.append(f"hint: {finding.hint}")
    return lines


def describe_fix(fix: Fix) -> str:
    return f"{fix.message}, giving {visible(fix.text).strip()}{' (proved)' if fix.proved else ''}"


def describe_place(place: Place) -> str:
    return " ".join(filter(None, [place.path, f"cell {place.cell}" if place.cell else None, f"line {place.line}"]))
