"""The sheet of a user's own document, from what the checker found in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.engine.findings import FileReport, Finding
from derive.report.plain import describe_place, headline, summary
from derive.report.sheets import page
from derive.report.sheets.values import checker_words, evidence
from derive.typesetting.escaping import code, escape
from derive.verdicts import CONFIRMED

# Every formula here is skipped by directive: it means what it does only in the author's own file.


def notes_sheet(name: str, reports: Sequence[FileReport], exercise: bool) -> str:
    blocks = [r"\setcounter{secnumdepth}{0}"]
    if exercise:
        blocks.append("Fill in the steps of each proof. Where a relation is wrong, show that it is, and correct it.")
    for report in reports:
        if len(reports) > 1 and (report.relations or report.warnings):
            blocks.append(rf"\section{{{escape(report.path)}}}")
        for finding in report.relations:
            if finding.verdict == "definition":
                label = f"{_place(finding.line, finding.cell)}: definition"
                blocks.append(page.labelled(label, _as_written(finding)))
            elif finding.verdict != "unchecked":
                blocks += _relation(finding, exercise)
        blocks += _unchecked(report)
    return page.document(f"Notes on {escape(name)}", escape(summary(list(reports))), blocks)


def _place(line: int, cell: int | None) -> str:
    return f"Cell {cell}, line {line}" if cell else f"Line {line}"


def _relation(finding: Finding, exercise: bool) -> Iterator[str]:
    verdict = rf"\textcolor{{rust}}{{{escape(finding.verdict)}}}" if finding.alarm else escape(finding.verdict)
    yield rf"\subsection{{{_place(finding.line, finding.cell)}: {verdict}}}\setcounter{{step}}{{0}}"
    context = [f"Assumptions: {'; '.join(map(checker_words, finding.assumes))}."] if finding.assumes else []
    context += [escape(f"It rests on {', '.join(map(describe_place, finding.uses))}.")] if finding.uses else []
    context += ["It held at every point tried, but no proof was found."] if finding.verdict == "tested" else []
    if context:
        yield " ".join(context) + r"\par\nobreak"
    if finding.verdict in CONFIRMED:
        yield page.steps(list(_rows(finding)), exercise, skip=True)
        yield page.results([finding.latex], skip=True)
    else:
        yield page.table(dict(_alarm(finding, exercise)))


def _as_written(finding: Finding) -> str:
    return page.display(finding.latex, skip=True) if finding.latex else page.source(finding.text)


def _rows(finding: Finding) -> Iterator[page.Row]:
    before = None
    for step in finding.steps:
        left, sign, right = page.split_relation(step.latex) or (step.latex, "", "")
        if left != right:
            yield page.Row(left, sign, right, checker_words(step.rule), left == before)
            before = right


def _alarm(finding: Finding, exercise: bool) -> Iterator[tuple[str, str]]:
    yield "As written", _as_written(finding)
    if exercise:
        yield from (("What is wrong", page.BLANK), ("Correction", page.BLANK))
        return
    if finding.counterexample:
        yield "Counterexample", evidence(finding.counterexample, finding.detail)
    else:
        yield "What is wrong", page.sentence(checker_words(": ".join(filter(None, [finding.reason, finding.detail]))))
    if fix := finding.fix:
        yield "Suggestion", page.sentence(checker_words(fix.message) + (" (proved)" if fix.proved else " (not proved)"))
        yield "Correction", page.display(fix.text, boxed=fix.proved, skip=True)


def _unchecked(report: FileReport) -> Iterator[str]:
    unchecked = [finding for finding in report.relations if finding.verdict == "unchecked"]
    if unchecked or report.warnings:
        yield r"\subsection{Not checked}"
    for finding in unchecked:
        why = checker_words(headline(finding).removeprefix("unchecked: "))
        hint = f"; try {code(finding.hint)}" if finding.hint else ""
        content = rf"{_as_written(finding)}\par\aside{{{why}{hint}}}"
        yield page.labelled(_place(finding.line, finding.cell), content)
    for warning in report.warnings:
        yield page.labelled(_place(warning.line, warning.cell), escape(page.sentence(warning.message)))
