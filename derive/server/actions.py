"""The quick fixes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from derive.engine.findings import Edit, Finding
from derive.engine.written import Written
from derive.server.views import View


def quick_fixes(view: View, selection: types.Range, versioned: bool) -> Iterator[types.CodeAction]:
    """`versioned` edits are refused by the editor once the text has changed. Not every editor takes them."""
    buffer = view.buffer

    def action(title: str, finding: Finding, edits: Sequence[Edit], preferred: bool = False) -> types.CodeAction:
        changes = [types.TextEdit(buffer.range(*buffer.span(edit)), edit.replacement) for edit in edits]
        document = types.OptionalVersionedTextDocumentIdentifier(uri=buffer.uri, version=buffer.version)
        return types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            [view.diagnostic(finding)] if finding.alarm else None,
            is_preferred=preferred,  # editors may apply a preferred fix unasked
            edit=types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, changes)])
            if versioned
            else types.WorkspaceEdit(changes={buffer.uri: changes}),
        )

    written = Written([lambda: view.snapshot.document])
    for finding in view.touching(buffer.offset(selection.start), buffer.offset(selection.end)):
        if finding.fix and finding.has_suggestion and not written.harm(view.path, finding):
            yield action(f"Fix: {finding.fix.message}", finding, finding.fix.edits, finding.fix.certain)
        if finding.hint and (added := written.directive(view.path, finding, finding.hint)):
            yield action(f"Add the directive: {finding.hint}", finding, added.edits)
        if finding.alarm and (skip := written.skip(view.path, finding)):
            yield action("Skip this formula", finding, skip.edits)
