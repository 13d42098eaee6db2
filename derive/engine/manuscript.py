"""The formulas as they stand in the files, which say whether a fix is safe and where a directive can go."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from derive.documents import Document, DocumentError, Formula, directive_before, harm_of_edit
from derive.engine.findings import Edit, Finding, Fix


def documents(readers: Iterable[Callable[[], Document]]) -> Iterator[Document]:
    for read in readers:
        with suppress(DocumentError):  # the check has told of it
            yield read()


class Manuscript:
    def __init__(self, readers: Iterable[Callable[[], Document]]) -> None:
        self._formulas: dict[tuple[str, int | None], list[Formula]] = {}  # by path and cell
        for document in documents(readers):
            self._add(document)

    def _add(self, document: Document) -> None:
        found: dict[tuple[str, int | None], list[Formula]] = {}
        for item in document.items:
            if isinstance(item, Formula):
                found.setdefault((item.source.path, item.source.cell), []).append(item)
        self._formulas = found | self._formulas  # a chapter may be read both alone and with its root

    def harm(self, path: str, finding: Finding) -> str | None:
        """Why a finding's fix must be made by hand."""
        for edit in finding.fix.edits if finding.fix else ():
            if formulas := self._formulas.get((path, edit.cell)):
                source = formulas[0].source
                start, end = source.offset(edit.line, edit.column), source.offset(edit.end_line, edit.end_column)
                if harm := harm_of_edit(formulas, start, end, edit.replacement):
                    return harm
        return None

    def skip(self, path: str, finding: Finding) -> Fix | None:
        return self.directive(path, finding, "skip")

    def directive(self, path: str, finding: Finding, words: str) -> Fix | None:
        """A directive before the formula in which the relation ends."""
        end, formulas = (finding.end_line, finding.end_column), self._formulas.get((path, finding.cell), [])
        around = next((f for f in formulas if f.source.position(f.start) < end <= f.source.position(f.end)), None)
        if not around or not (insertion := directive_before(around, words)):
            return None
        place = around.source.position(insertion.offset)
        return Fix("", f"add a {words} directive", (Edit(*place, *place, insertion.text, finding.cell),))
