"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

from derive.judge.findings import FileReport, FileWarning, Finding
from derive.report.plain import headline, notes, summary, visible

_IN_MESSAGE = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_IN_PROPERTY = _IN_MESSAGE | {ord(character): f"%{ord(character):02X}" for character in ":,"}


def render(reports: list[FileReport]) -> str:
    lines = []
    for report in reports:
        for warning in report.warnings:
            lines.append(_command("error" if warning.fatal else "warning", report.path, warning, [warning.message]))
        for finding in report.relations:
            if finding.alarm:
                lines.append(_command("error", report.path, finding, [headline(finding), *notes(finding)]))
    return "\n".join([*lines, summary(reports)]) + "\n"


def _command(level: str, path: str, at: Finding | FileWarning, message: list[str]) -> str:
    properties: dict[str, object] = {"file": path}
    if at.cell:  # GitHub knows only the lines of the notebook's JSON
        message = [f"cell {at.cell}, line {at.line}: {message[0]}", *message[1:]]
    elif isinstance(at, FileWarning):
        properties |= {"line": at.line, "col": at.column}
    elif at.line == at.end_line:
        properties |= {"line": at.line, "endLine": at.line, "col": at.column, "endColumn": at.end_column}
    else:  # it refuses columns on a range of lines
        properties |= {"line": at.line, "endLine": at.end_line}
    properties["title"] = "derive"
    head = ",".join(f"{name}={visible(str(value)).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {head}::" + "\n".join(map(visible, message)).translate(_IN_MESSAGE)
