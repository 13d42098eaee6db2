"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

import html
import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from derive.engine.findings import FileReport, FileWarning, Finding
from derive.report.plain import coverage, headline, location, notes, summary, visible

_IN_MESSAGE = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_IN_PROPERTY = _IN_MESSAGE | {ord(character): f"%{ord(character):02X}" for character in ":,"}
_MOST_SHOWN = 10  # of each level, in one step
_LARGEST_SUMMARY = 900_000  # bytes; GitHub drops one of a megabyte whole


class _Annotation(NamedTuple):
    level: str
    path: str
    at: Finding | FileWarning
    message: list[str]


def render(reports: list[FileReport]) -> str:
    lines = [*(_command(*annotation) for annotation in _annotations(reports)), coverage(reports), summary(reports)]
    return "".join(f"{line}\n" for line in lines if line)


def add_to_job_summary(reports: list[FileReport]) -> None:
    """List there what GitHub has no room to show as annotations."""
    path, rest = os.environ.get("GITHUB_STEP_SUMMARY"), _beyond_the_limit(reports)
    if not path or not rest:
        return
    # Within `pre`, nothing is Markdown or mathematics.
    entries = [
        "<pre>" + html.escape("\n    ".join(map(visible, [f"{location(name, at)}: {first}", *others]))) + "</pre>\n\n"
        for _, name, at, (first, *others) in rest
    ]
    count = bisect_right(list(accumulate(len(entry.encode()) for entry in entries)), _LARGEST_SUMMARY)
    with open(path, "a", encoding="utf-8") as file:
        file.write(f"\n### derive\n\n{summary(reports)}\n\nBeyond those shown as annotations:\n\n")
        file.writelines(entries[:count])
        if count < len(entries):
            file.write(f"And {len(entries) - count} more, which are in the log.\n")


def _beyond_the_limit(reports: list[FileReport]) -> list[_Annotation]:
    annotations = list(_annotations(reports))
    by_level = ([found for found in annotations if found.level == level] for level in ("error", "warning"))
    return [found for group in by_level for found in group[_MOST_SHOWN:]]


def _annotations(reports: list[FileReport]) -> Iterator[_Annotation]:
    for report in reports:
        path = _in_repository(report.path)
        for warning in report.warnings:
            yield _Annotation("error" if warning.fatal else "warning", path, warning, [warning.message])
        for finding in report.relations:
            if finding.alarm:
                yield _Annotation("error", path, finding, [headline(finding), *notes(finding)])


def _in_repository(path: str) -> str:
    """An annotation is attached only to a path from the repository's root, with forward slashes and no `./`."""
    with suppress(ValueError):  # on Windows, it may be on another drive
        path = os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE") or os.curdir)
    return path.replace(os.sep, "/")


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
