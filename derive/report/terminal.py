"""The report for a terminal, laid out as a compiler's."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from functools import cache

from derive.engine.findings import Edit, FileReport, FileWarning, Finding
from derive.report.plain import coverage, headline, location, notes, reasons_unchecked, summary, visible
from derive.verdicts import CONFIRMED

EXCERPT_WIDTH = 120
EXCERPT_LINES = 6
LONGEST_QUOTE = 400
BOLD, DIM, RED, GREEN, YELLOW, BLUE = "1", "2", "1;31", "1;32", "1;33", "1;34"


def render(
    reports: list[FileReport],
    sources: Mapping[tuple[str, int | None], str],
    verbose: bool = False,
    explain: bool = False,
    colour: bool = False,
) -> str:
    printer = _Printer(sources, explain, colour)
    for report in reports:
        items: list[Finding | FileWarning] = [warning for warning in report.warnings if not warning.fatal]
        items += [finding for finding in report.relations if finding.alarm or verbose]
        for item in sorted(items, key=lambda item: (item.cell or 0, item.line, item.column)):
            if isinstance(item, Finding):
                printer.finding(report.path, item)
            else:
                printer.heading(report.path, item, f"warning: {item.message}", YELLOW)
    if verbose and sum(count for _, count in reasons_unchecked(reports)) > 1:
        printer.lines += [f"{count:>5} unchecked: {visible(reason)}" for reason, count in reasons_unchecked(reports)]
    if caution := coverage(reports):
        printer.lines.append(_paint(caution, YELLOW, colour))
    return "\n".join([*printer.lines, _paint(summary(reports), BOLD, colour)]) + "\n"


def render_finding(path: str, finding: Finding, sources: Mapping[tuple[str, int | None], str], colour: bool) -> str:
    printer = _Printer(sources, False, colour)
    printer.finding(path, finding)
    return "\n".join(printer.lines) + "\n"


def show_diff(diff: str, colour: bool) -> str:
    styles = {"+": GREEN, "-": RED, "@": BLUE}
    lines = [line.rstrip("\r") for line in diff.split("\n")[:-1]]
    return "".join(_paint("".join(map(visible, line)), styles.get(line[:1], "0"), colour) + "\n" for line in lines)


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text


class _Printer:
    def __init__(self, sources: Mapping[tuple[str, int | None], str], explain: bool, colour: bool) -> None:
        self.lines: list[str] = []
        self._explain, self._colour = explain, colour
        self._source_lines = cache(
            lambda key: sources[key].removeprefix("\ufeff").split("\n") if key in sources else []
        )

    def heading(self, path: str, at: Finding | FileWarning, text: str, style: str) -> None:
        place = visible(location(path, at))
        if place.lstrip().startswith("::"):  # which a CI runner would take as a command
            place = f"./{place}"
        kind, colon, rest = visible(text).partition(":")
        self.lines.append(f"{_paint(place + ':', BOLD, self._colour)} {_paint(kind, style, self._colour)}{colon}{rest}")

    def finding(self, path: str, finding: Finding) -> None:
        quiet_style = GREEN if finding.verdict in CONFIRMED else BLUE if finding.verdict == "definition" else YELLOW
        self.heading(path, finding, headline(finding), RED if finding.alarm else quiet_style)
        source = self._source_lines((path, finding.cell))
        if finding.alarm and finding.end_line <= len(source):
            self._excerpt(source, finding)
        else:
            text = visible(finding.text).strip()
            self._row(finding.line, "|", text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")
        for note in notes(finding):
            self._row("", "=", visible(note))
        for number, step in enumerate(finding.steps if self._explain else (), 1):
            self._row("", "=", visible(f"step {number}, {step.rule}: {step.latex}"))

    def _row(self, number: int | str, sign: str, text: str) -> None:
        self.lines.append(f"{_paint(f'{number:>5} {sign}', DIM, self._colour)} {text}".rstrip())

    def _excerpt(self, source: list[str], finding: Finding) -> None:
        """The relation's lines, with carets under what the fix changes, or else under all of it."""
        edits = finding.fix.edits if finding.fix else ()
        spans: list[Edit | Finding] = [e for e in edits if e.cell == finding.cell and e.end_line <= len(source)]
        spans = spans or [finding]
        marked = {number for span in spans for number in range(span.line, span.end_line + 1)}
        others = set(range(finding.line, finding.end_line + 1)) - marked
        wanted = sorted(marked) + sorted(others, key=lambda number: (abs(number - min(marked)), number))
        shown = sorted(wanted[:EXCERPT_LINES])
        if shown[0] > min(wanted):
            self._row("", "|", "...")
        for number in shown:
            line = source[number - 1].rstrip("\r")
            text, carets = _underline(line, {column for span in spans for column in _columns(span, number, line)})
            self._row(number, "|", text)
            if carets:
                self._row("", "|", _paint(carets, RED, self._colour))
        if shown[-1] < max(wanted):
            self._row("", "|", "...")


def _columns(span: Edit | Finding, number: int, line: str) -> range:
    """The span's characters on this line, from 0. An insertion marks the character that it goes before."""
    if not span.line <= number <= span.end_line:
        return range(0)
    start = span.column - 1 if number == span.line else len(line) - len(line.lstrip())
    end = span.end_column - 1 if number == span.end_line else len(line.rstrip())
    return range(start, max(end, start + 1) if span.line == span.end_line else end)


def _underline(line: str, marked: set[int]) -> tuple[str, str]:
    """The line, cut to a window round the marks if it is long, and the carets that go under it."""
    start = 0
    if marked and max(marked) >= EXCERPT_WIDTH:
        spare = max(EXCERPT_WIDTH - (max(marked) - min(marked)), 20)
        start = max(0, min(min(marked) - spare * 2 // 3, len(line) - EXCERPT_WIDTH))
    end = start + EXCERPT_WIDTH
    cells = [("...", False)] if start else []
    for index, character in enumerate((line + " ")[start:end], start):
        cells.append(("    " if character == "\t" else visible(character), index in marked))
    if end < len(line):
        cells.append(("...", False))
    carets = "".join(("^" if mark else " ") * sum(map(_width, text)) for text, mark in cells)
    return "".join(text for text, _ in cells), carets.rstrip()


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
