"""The JSON report, version 1. Its fields are a contract."""

from __future__ import annotations

import json
from typing import Any

from derive.engine.findings import Edit, FileReport, FileWarning, Finding, Fix, Place
from derive.typesetting.characters import encodable


def render(reports: list[FileReport], explain: bool = False) -> str:
    files = [
        {
            "path": report.path,
            "warnings": [_fields(warning, "line", "column", "message") for warning in report.warnings],
            "relations": [_relation(finding, explain) for finding in report.relations],
        }
        for report in reports
    ]
    # Strict parsers refuse the lone surrogates that stand for bytes that were not UTF-8.
    return json.dumps(_encodable({"version": 1, "files": files})) + "\n"


def _relation(finding: Finding, explain: bool) -> dict[str, Any]:
    relation = _fields(finding, "line", "column", "end_line", "display", "text", "verdict", "reason", "detail", "hint")
    relation |= _fields(finding, "evidence", "matches")
    relation["assumes"] = list(finding.assumes)
    relation["uses"] = [_fields(place, "line", *(["path"] if place.path else [])) for place in finding.uses]
    relation["counterexample"] = finding.counterexample
    relation["fix"] = finding.fix and _fix(finding.fix)
    if explain:
        relation["steps"] = [{"latex": step.latex, "rule": step.rule} for step in finding.steps]
    return relation


def _fix(fix: Fix) -> dict[str, Any]:
    edits = [_fields(edit, "line", "column", "end_line", "end_column", "replacement") for edit in fix.edits]
    return {"text": fix.text, "message": fix.message, "edits": edits, "certain": fix.certain}


def _fields(item: Finding | FileWarning | Place | Edit, *names: str) -> dict[str, Any]:
    cell = {} if item.cell is None else {"cell": item.cell}
    return cell | {name: getattr(item, name) for name in names}


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {encodable(key): _encodable(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_encodable(entry) for entry in value]
    return encodable(value) if isinstance(value, str) else value
