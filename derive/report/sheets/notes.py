"""The sheet of a document without questions: its derivations, and its mistakes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePath

from derive.engine.findings import FileReport, Finding
from derive.report.headings import Heading, Section, arranged
from derive.report.plain import counted
from derive.report.sheets import page
from derive.report.sheets.values import checker_words, evidence
from derive.typesetting.escaping import escape
from derive.verdicts import CONFIRMED

# Every formula here is skipped by directive: it means what it does only in the author's own file.

Chain = Sequence[Finding]  # the links of a = b = c, in order
_TASK = "Fill in each step from the reason beside it. Where there is a mistake, show that it is one, and correct it."
_ARITHMETIC = re.compile(r"\\(?:[dt]?frac|cdot|times|div|sqrt|left|right|approx|[lg]eq?|neq?)\b|[^A-Za-z]")
_DERIVATION, _MISTAKE = r"\subsection{Derivation}", r"\subsection{Mistake}"
_GOES_WITHOUT_SAYING = re.compile(r" (is|are) real$|that it uses hold$")
_MOST_REASONS = 2  # beside a step of the author's


def notes_sheet(
    name: str, reports: Sequence[FileReport], headings: Mapping[str, Sequence[Heading]], exercise: bool
) -> str:
    blocks = []
    for report in reports:
        blocks += _section(arranged(report.relations, headings.get(report.path, ())), report, exercise)
    derivations, mistakes = (blocks.count(heading) for heading in (_DERIVATION, _MISTAKE))
    opening = [r"\renewcommand{\thesubsection}{\arabic{subsection}.}", _TASK * exercise]
    if not blocks:
        opening = ["No derivation of several steps was confirmed in it, and no mistake was found."]
    subtitle = f"{counted(derivations, 'derivation')} and {counted(mistakes, 'mistake')}"
    return page.document(
        f"{'Exercises' if exercise else 'Derivations'} from {escape(name)}", subtitle, opening + blocks
    )


def _section(section: Section, report: FileReport, exercise: bool) -> list[str]:
    blocks = [block for chain in _chains(section.findings) for block in _chain(chain, report, exercise)]
    if blocks and section.title:
        title = "".join(page.inline(part) if place % 2 else escape(part) for place, part in enumerate(section.title))
        blocks.insert(0, rf"\section*{{{title.rstrip('.')}}}")
    return blocks + [block for inner in section.sections for block in _section(inner, report, exercise)]


def _sides(latex: str) -> tuple[str, str, str]:
    return page.split_relation(latex) or (latex, "", "")


def _chains(findings: Sequence[Finding]) -> list[Chain]:
    chains: list[list[Finding]] = []
    for finding in findings:
        if not chains or _sides(chains[-1][-1].latex)[2] != _sides(finding.latex)[0]:
            chains.append([])
        chains[-1].append(finding)
    return list(chains)


def _chain(chain: Chain, report: FileReport, exercise: bool) -> Iterator[str]:
    if any(link.alarm for link in chain):
        yield from _mistake(chain, report, exercise)
        return
    for is_confirmed, links in groupby(chain, key=lambda link: link.verdict in CONFIRMED):
        rows = _rows(run := list(links)) if is_confirmed else []
        if len(rows) > 1 and any(_ARITHMETIC.sub("", row.right) for row in rows):
            yield from (_DERIVATION, *_setting(run, report))
            yield page.steps(rows, exercise, skip=True)
            yield page.results(_conclusion(run), skip=True)


def _rows(chain: Chain) -> list[page.Row]:
    """The author's own steps, each with its reason. A result that is only stated gets a teacher's steps."""
    if len(chain) > 1:
        return [page.Row(*_sides(link.latex), _reason(link), link is not chain[0]) for link in chain]
    rows: list[page.Row] = []
    for step in chain[0].steps:
        left, sign, right = _sides(step.latex)
        if left != right:
            rows.append(page.Row(left, sign, right, checker_words(step.rule), bool(rows) and left == rows[-1].right))
    return rows


def _reason(link: Finding) -> str:
    rules = list(dict.fromkeys(rule for step in link.steps for rule in step.rule.split("; ")))
    return checker_words("; ".join(rules[:_MOST_REASONS])) + page.unproved(link.verdict)


def _conclusion(chain: Chain) -> list[str]:
    """The two ends, where the signs between them leave no doubt of how those compare."""
    signs = {_sides(link.latex)[1] for link in chain} - {"="}
    if len(chain) == 1:
        return [chain[0].latex]
    is_plain = len(signs) < 2 and signs.isdisjoint((r"\ne", r"\neq"))
    return [f"{_sides(chain[0].latex)[0]} {min(signs, default='=')} {_sides(chain[-1].latex)[2]}"] * is_plain


def _setting(chain: Chain, report: FileReport) -> Iterator[str]:
    """Where it stands in the notes, the statements that it uses, and what else it assumes."""
    first = chain[0]
    place = f"cell {first.cell}, " * bool(first.cell) + f"line {first.line}"
    yield rf"\aside{{From {place} of {escape(PurePath(report.path).name)}.}}"
    used = {(place.cell, place.line) for link in chain for place in link.uses if not place.path}
    earlier = [found for found in report.relations[: report.relations.index(first)] if found.latex]
    given = [found.latex for found in earlier if (found.cell, found.line) in used]
    assumed = dict.fromkeys(words for link in chain for words in link.assumes if not _GOES_WITHOUT_SAYING.search(words))
    rows = {
        "Given": r"\newline ".join(page.display(latex, skip=True) for latex in given),
        "Assuming": "; ".join(map(checker_words, assumed)),
    }
    yield page.table(rows) + r"\par\nobreak"


def _mistake(chain: Chain, report: FileReport, exercise: bool) -> Iterator[str]:
    yield from (_MISTAKE, *_setting(chain, report))
    if len(chain) > 1:
        yield page.steps([page.Row(*_sides(link.latex), "", link is not chain[0]) for link in chain], False, skip=True)
    else:
        link = chain[0]
        yield page.labelled("As written", page.display(link.latex, skip=True) if link.latex else page.source(link.text))
    if exercise:
        yield page.table({"What is wrong": page.BLANK, "Correction": page.BLANK})
        return
    for number, link in enumerate(chain, 1):
        if link.alarm:
            yield page.table(_diagnosis(link, f"Step ({number})" if len(chain) > 1 else "What is wrong"))


def _diagnosis(link: Finding, label: str) -> dict[str, str]:
    cause = page.sentence(checker_words(": ".join(filter(None, [link.reason, link.detail]))))
    rows = {label: evidence(link.counterexample, link.detail) if link.counterexample else cause}
    if fix := link.fix:
        advice = page.sentence(checker_words(fix.message) + " (not proved)" * (not fix.proved))
        rows["Correction"] = rf"{advice}\newline {page.display(fix.text, boxed=fix.proved, skip=True)}"
    return rows
