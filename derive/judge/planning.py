"""A document to the questions that must be answered, and their answers back to findings in its files."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.documents import Document, Notice, Source
from derive.judge.answers import Answer
from derive.judge.blame import assign_blame
from derive.judge.findings import FileReport, FileWarning, Finding
from derive.judge.sites import Site, site_of
from derive.meaning.errors import UNREADABLE
from derive.meaning.links import Link
from derive.meaning.narrative import narrate
from derive.meaning.statements import Unreadable


@dataclass(frozen=True)
class Question:
    link: Link
    key: str


@dataclass
class Plan:
    paths: list[str]
    questions: list[Question] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    settled: dict[int, Answer] = field(default_factory=dict)  # by site: those that need no question
    unreadable: list[tuple[str, Finding]] = field(default_factory=list)
    warnings: list[tuple[str, FileWarning]] = field(default_factory=list)

    def reports(self, answers: Sequence[Answer]) -> list[FileReport]:
        remaining = iter(answers)
        every = [self.settled.get(place) or next(remaining) for place in range(len(self.sites))]
        reports = {path: FileReport(path) for path in self.paths}
        blamed = assign_blame([site.chain for site in self.sites], [site.claimed for site in self.sites], every)
        located = [site.finding(found) for site, found in zip(self.sites, blamed, strict=True)]
        for path, finding in (*located, *self.unreadable):
            reports.setdefault(path, FileReport(path)).relations.append(finding)
        for path, warning in self.warnings:
            reports.setdefault(path, FileReport(path)).warnings.append(warning)
        for report in reports.values():
            report.relations.sort(key=lambda found: (found.cell or 0, found.line, found.column))
            report.warnings.sort(key=lambda found: (found.cell or 0, found.line, found.column))
        return list(reports.values())


def plan(document: Document, strict: bool = False, given: Sequence[str] = ()) -> Plan:
    narrative = narrate(document, strict, given)
    made = Plan([document.path, *document.included])
    for entry in narrative.entries:
        if entry.link:
            key = hashlib.blake2b(repr(entry.link).encode(errors="surrogatepass"), digest_size=16).hexdigest()
            made.questions.append(Question(entry.link, key))
        else:
            made.settled[len(made.sites)] = Answer("unchecked", entry.reason, entry.detail)
        made.sites.append(site_of(entry, narrative.places))
    made.unreadable = [(found.formula.source.path, _unreadable(found)) for found in narrative.unreadable]
    notices = [(item, False) for item in document.items if isinstance(item, Notice)]
    for notice, fatal in (*notices, *((notice, True) for notice in narrative.mistyped)):
        source: Source = notice.source
        warning = FileWarning(*source.position(notice.start), notice.message, source.cell, fatal)
        made.warnings.append((source.path, warning))
    return made


def _unreadable(found: Unreadable) -> Finding:
    formula, source = found.formula, found.formula.source
    text = source.text[formula.start : formula.end]
    places = (*source.position(formula.start), *source.position(formula.end))
    return Finding(*places, formula.display, text[:2000], "", "unchecked", UNREADABLE, found.cause, cell=source.cell)
