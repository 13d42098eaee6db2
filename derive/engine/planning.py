"""A document to the questions that must be answered, and their answers back to findings in its files."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby

from derive.context.chains import Fault
from derive.context.facts import Fact
from derive.context.links import Link
from derive.context.narrative import narrate
from derive.context.statements import Unreadable
from derive.diagnose.answers import Answer
from derive.diagnose.blame import conclude
from derive.documents import Document, Notice, Source
from derive.engine.findings import FileReport, FileWarning, Finding
from derive.engine.sites import Site, site_of
from derive.engine.worker import describe_bug
from derive.forms.errors import Reason
from derive.repair.certainty import with_certainty
from derive.results import Result
from derive.verdicts import Verdict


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
        located: list[tuple[str, Finding]] = []
        for _, group in groupby(sorted(zip(self.sites, every, strict=True), key=_chain), _chain):
            located += findings_of(*zip(*group, strict=True))
        for path, finding in (*located, *self.unreadable):
            reports.setdefault(path, FileReport(path)).relations.append(finding)
        for path, warning in self.warnings:
            reports.setdefault(path, FileReport(path)).warnings.append(warning)
        for report in reports.values():
            report.relations.sort(key=lambda found: (found.cell or 0, found.line, found.column))
            report.warnings.sort(key=lambda found: (found.cell or 0, found.line, found.column))
        return list(reports.values())


def findings_of(sites: Sequence[Site], chain: Sequence[Answer]) -> list[tuple[str, Finding]]:
    """For the links of one chain, each with its file."""
    return list(map(Site.finding, sites, conclude(with_certainty(chain, sites[-1].claimed))))


def _chain(answered: tuple[Site, Answer]) -> int:
    return answered[0].chain


def plan(
    document: Document,
    strict: bool = False,
    given: Sequence[str] = (),
    explained: bool = False,
    results: tuple[Result, ...] = (),
) -> Plan:
    narrative = narrate(document, strict, given, results)
    made = Plan([document.path, *document.included])
    digest_of = cache(_digest)
    for entry in narrative.entries:
        if entry.link:
            link = replace(entry.link, explained=True) if explained else entry.link
            made.questions.append(Question(link, _key_of(link, digest_of)))
        else:
            made.settled[len(made.sites)] = Answer(Verdict.UNCHECKED, entry.reason, entry.detail)
        made.sites.append(site_of(entry, narrative.places))
    made.unreadable = [(found.formula.source.path, _unreadable(found)) for found in narrative.unreadable]
    notices = [(item, False) for item in document.items if isinstance(item, Notice)]
    for notice, fatal in (*notices, *((notice, True) for notice in narrative.mistyped)):
        source: Source = notice.source
        warning = FileWarning(*source.position(notice.start), notice.message, source.cell, fatal)
        made.warnings.append((source.path, warning))
    return made


def _key_of(link: Link, digest_of: Callable[[Fact], str]) -> str:
    """Most facts are in many scopes, and are long to spell out."""
    bare = replace(link, scope=replace(link.scope, known=()))
    return _digest((bare, *map(digest_of, link.scope.known)))


def _digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _unreadable(found: Unreadable | Fault) -> Finding:
    formula, source = found.formula, found.formula.source
    text = source.text[formula.start : formula.end]
    places = (*source.position(formula.start), *source.position(formula.end))
    reason, cause = (
        (Reason.OUR_BUG, describe_bug(found.error)) if isinstance(found, Fault) else (Reason.UNREADABLE, found.cause)
    )
    return Finding(*places, formula.display, text[:2000], "", Verdict.UNCHECKED, str(reason), cause, cell=source.cell)
