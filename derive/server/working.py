"""Fills in a `= ?` with its answer and its steps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from derive.documents import Document, Formula
from derive.documents.files import Format, format_of
from derive.engine.worker import Stopped
from derive.engine.workspace import Workspace
from derive.server.views import View
from derive.settings import SettingsFinder

SECONDS_A_QUESTION = 60

Splice = tuple[int, int, str]


class NotWorkedOut(Exception):
    """The message says why."""


def question_marks(view: View, start: int, end: int) -> Iterator[int]:
    """The offset of each in the formulas that a selection touches."""
    if format_of(view.path) in (Format.RST, Format.MDX, Format.NOTEBOOK, None):  # no steps are written for these
        return
    for item in view.snapshot.document.items:
        if isinstance(item, Formula) and item.source.path == view.path and item.start <= end and start <= item.end:
            before = ""
            for token in item.tokens:
                if token.text == "?" and not token.expanded and re.search(r"=(?:\\[,;: ]|[~&{])*$", before):
                    yield token.start
                before = before[-20:] + token.text


def worked_out(workspace: Workspace, view: View, mark: int) -> list[Splice]:
    directives = SettingsFinder().for_file(view.path).directives
    result = workspace.run(partial(_splices, view.snapshot.document, view.path, mark, directives), SECONDS_A_QUESTION)
    if isinstance(result, Stopped | str):
        raise NotWorkedOut(result.cause if isinstance(result, Stopped) else result)
    return result


def _splices(document: Document, path: str, mark: int, directives: tuple[str, ...]) -> list[Splice] | str:
    from derive.derivation.questions import questions_in
    from derive.report.sheets.solutions import SIGNATURE, worked_copy

    asked = [q for q in questions_in(document, directives) if (q.formula.source.path, q.mark.start) == (path, mark)]
    if not asked:
        return "there is no question here"
    copy = worked_copy(document, asked[:1], format_of(path) is Format.LATEX, exercise=False)
    if copy.failures:
        return copy.failures[0]
    # The signature would tell `derive report` that it may overwrite the author's file.
    signature = re.compile(rf"\r?\n[^\n]*{re.escape(SIGNATURE)}[^\r\n]*")
    splices = copy.splices[asked[0].formula.source]
    return [(start, end, signature.sub("", text)) for start, end, text in splices]
