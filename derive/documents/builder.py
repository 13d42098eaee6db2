"""Collects the items of one source, in order."""

from __future__ import annotations

import re

from derive.documents.characters import BLANKS, EMPTY_LINE, INVISIBLE, printable
from derive.documents.expansion import Expander
from derive.documents.formulas import expand_formula
from derive.documents.model import Boundary, Directive, Formula, Item, Notice, Part, Prose, Source
from derive.documents.stream import lex

_GAP = re.compile(f"[{BLANKS}\n]{{2,}}|[{BLANKS[1:]}\n]")  # all white space but a single plain space


def _one_gap(match: re.Match[str]) -> str:
    gap = match[0]
    return "\n\n" if EMPTY_LINE.search(gap) else " " if gap.strip(INVISIBLE) else ""


class Builder:
    """Appends to `items`, joining the scraps of prose between two other items into one."""

    def __init__(self, source: Source, items: list[Item], expander: Expander) -> None:
        self.source = source
        self.items = items
        self.expander = expander
        self._scraps: list[str] = []
        self._prose_start = 0
        self._noticed: set[tuple[str, int]] = set()
        self._first = len(items)

    def prose(self, text: str, start: int) -> None:
        if not self._scraps:
            self._prose_start = start
        self._scraps.append(text)

    def flush(self) -> None:
        """End the prose so far."""
        text = _GAP.sub(_one_gap, "".join(self._scraps))
        self._scraps.clear()
        if text.strip(" "):
            self.items.append(Prose(self.source, printable(text), self._prose_start))

    def discard_text(self) -> None:
        """Forget all that came from this source and its inputs so far, except directives and notices."""
        self._scraps.clear()
        self.items[self._first :] = [item for item in self.items[self._first :] if isinstance(item, Directive | Notice)]
        self._first = len(self.items)

    def formula(self, formula: Formula) -> None:
        """Add a formula, unless it held nothing but definitions."""
        if formula.tokens or formula.problem:
            self._add(formula)

    def boundary(self, kind: str, start: int) -> None:
        self._add(Boundary(self.source, Part(kind), start))

    def notice(self, message: str, start: int) -> None:
        if (message, start) not in self._noticed:  # a macro may repeat its fault
            self._noticed.add((message, start))
            self._add(Notice(self.source, printable(message), start))

    def unclosed(self, opener: str, start: int) -> None:
        self.notice(f"{opener} is never closed", start)

    def directive(self, start: int, end: int) -> None:
        """Add the directive whose text, after `derive:`, lies between two offsets."""
        written = self.source.text[start:end]
        start += len(written) - len(written.lstrip(BLANKS + "\n"))
        self.expander.start_afresh()
        formula = expand_formula(self.source, lex(self.source.text, start, end), self.expander, False, start, end)
        if formula.problem:
            self.notice(f"the directive can't be read: {formula.problem}", start)
        else:
            text = printable(_GAP.sub(" ", written).strip())
            self._add(Directive(self.source, text, formula.tokens, start))

    def _add(self, item: Item) -> None:
        self.flush()
        self.items.append(item)
