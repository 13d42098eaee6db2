"""The quick fixes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from derive.engine.findings import Edit, Finding
from derive.engine.manuscript import Manuscript
from derive.server.buffers import Buffer
from derive.server.views import View
from derive.server.working import Splice, question_marks

WORK_OUT = "derive.workOut"


def workspace_edit(buffer: Buffer, splices: Sequence[Splice], versioned: bool) -> types.WorkspaceEdit:
    """A `versioned` edit is refused by the editor once the text has changed. Not every editor takes one."""
    changes = [types.TextEdit(buffer.range(start, end), text) for start, end, text in splices]
    if not versioned:
        return types.WorkspaceEdit(changes={buffer.uri: changes})
    document = types.OptionalVersionedTextDocumentIdentifier(uri=buffer.uri, version=buffer.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, changes)])


def quick_fixes(view: View, selection: types.Range, versioned: bool) -> Iterator[types.CodeAction]:
    buffer = view.buffer

    def action(title: str, finding: Finding, edits: Sequence[Edit], preferred: bool = False) -> types.CodeAction:
        return types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            [view.diagnostic(finding)] if finding.alarm else None,
            is_preferred=preferred,  # editors may apply a preferred fix unasked
            edit=workspace_edit(buffer, [(*buffer.span(edit), edit.replacement) for edit in edits], versioned),
        )

    start, end = buffer.offset(selection.start), buffer.offset(selection.end)
    for mark in question_marks(view, start, end):
        command = types.Command("Work out = ? with its steps", WORK_OUT, arguments=[buffer.uri, buffer.version, mark])
        yield types.CodeAction(command.title, types.CodeActionKind.QuickFix, command=command)
    manuscript = Manuscript([lambda: view.snapshot.document])
    for finding in view.touching(start, end):
        if finding.fix and finding.has_suggestion and not manuscript.harm(view.path, finding):
            yield action(f"Fix: {finding.fix.message}", finding, finding.fix.edits, finding.fix.certain)
        if finding.hint and (added := manuscript.directive(view.path, finding, finding.hint)):
            yield action(f"Add the directive: {finding.hint}", finding, added.edits)
        if finding.alarm and (skip := manuscript.skip(view.path, finding)):
            yield action("Skip this formula", finding, skip.edits)
