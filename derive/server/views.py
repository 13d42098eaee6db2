"""What is known of one buffer, and which of it is underlined."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types

from derive.documents import Formula
from derive.engine.findings import Finding
from derive.engine.workspace import Snapshot
from derive.report.plain import headline, notes
from derive.server.buffers import Buffer
from derive.verdicts import Evidence, Verdict

_CLOSERS = re.compile(r"(?:[\s)\]}|]|\\right|\\\})*")  # which editors type ahead of the cursor


@dataclass(frozen=True)
class View:
    buffer: Buffer
    snapshot: Snapshot
    path: str  # the buffer's, as the snapshot spells it

    @cached_property
    def findings(self) -> list[Finding]:
        found = (finding for path, finding, _ in self.snapshot.findings if path == self.path and not finding.cell)
        return sorted(found, key=self.buffer.span)

    def touching(self, start: int, end: int) -> list[Finding]:
        spans = map(self.buffer.span, self.findings)
        return [f for f, (first, last) in zip(self.findings, spans, strict=True) if first <= end and start <= last]

    def diagnostics(self, paused: bool) -> list[types.Diagnostic]:
        alarms = [f for f in self.findings if f.alarm and not self._is_half_typed(f, paused)]
        return [*map(self.diagnostic, alarms), *self._warnings(paused)]

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        is_sure = finding.verdict is not Verdict.SUSPECT
        return types.Diagnostic(
            self.buffer.range(*self.buffer.span(finding)),
            "\n".join([": ".join([headline(finding), *notes(finding)[:1]]), *notes(finding)[1:]]),
            types.DiagnosticSeverity.Error if is_sure else types.DiagnosticSeverity.Warning,
            code=str(finding.verdict),
            source="derive",
        )

    @cached_property
    def _formula_in_hand(self) -> Formula | None:
        if (cursor := self.buffer.cursor) is None:
            return None
        formulas = (item for item in self.snapshot.document.items if isinstance(item, Formula))
        return next((f for f in formulas if f.source.path == self.path and f.start <= cursor <= f.end), None)

    def _is_half_typed(self, finding: Finding, paused: bool) -> bool:
        """`(a+b)^2 = a^2 + 2ab` is false, but with the cursor at its end the `+ b^2` is likely on its way."""
        formula, cursor = self._formula_in_hand, self.buffer.cursor
        start, end = self.buffer.span(finding)
        if not formula or cursor is None or not formula.start <= start <= formula.end:
            return False
        if finding.evidence is Evidence.MALFORMED:
            return True
        is_last = not any(end < self.buffer.span(other)[1] <= cursor for other in self.findings)
        return not paused and is_last and bool(_CLOSERS.fullmatch(self.buffer.text[cursor:end]))

    def _warnings(self, paused: bool) -> Iterator[types.Diagnostic]:
        buffer, plan = self.buffer, self.snapshot.plan
        if buffer.cursor is not None and not paused:  # half a directive, or a `$` whose partner is yet to come
            return
        for path, warning in plan.warnings:
            if path == self.path and not warning.cell:
                start = buffer.source.offset(warning.line, warning.column)
                yield notice(buffer, warning.message, start, warning.fatal)
            elif warning.fatal and path not in plan.paths:
                yield notice(buffer, f"in the settings or a preamble: {warning.message}", 0, fatal=True)


def notice(buffer: Buffer, message: str, start: int, fatal: bool) -> types.Diagnostic:
    """About the document itself. It runs to the end of its line."""
    rest = buffer.text[start:].partition("\n")[0].rstrip()
    severity = types.DiagnosticSeverity.Error if fatal else types.DiagnosticSeverity.Information
    return types.Diagnostic(buffer.range(start, start + len(rest)), message, severity, source="derive")
