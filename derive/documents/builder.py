"""Collects the items of one source, in order."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from derive.documents import overlays
from derive.documents.characters import BLANKS, EMPTY_LINE, INVISIBLE, printable
from derive.documents.expansion import Expander
from derive.documents.formulas import equations, expand_formula
from derive.documents.intertext import split_at_text
from derive.documents.model import Anchor, Directive, Formula, Item, Notice, Prose, Source, Token
from derive.documents.outline import Outline
from derive.documents.stream import lex
from derive.documents.vocabulary import RELATION

_GAP = re.compile(f"[{BLANKS}\n]{{2,}}|[{BLANKS[1:]}\n]")  # all white space but a single plain space
_FORMULA = re.compile(
    r"\$\$([^$]{1,2000})\$\$|(?<![\w\\])\$(?![\s({])([^$\n]{1,500})\$(?!\w)|\\[\[(]|\\begin\{(?:eq|al)"
)
_REACH_OF_A_FAULT = 1_000  # characters


def _one_gap(match: re.Match[str]) -> str:
    gap = match[0]
    return "\n\n" if EMPTY_LINE.search(gap) else " " if gap.strip(INVISIBLE) else ""


class Builder:
    """Appends to `items`, joining the scraps of prose between two other items into one."""

    def __init__(self, source: Source, items: list[Item], expander: Expander) -> None:
        self.source = source
        self.items = items
        self.expander = expander
        self.outline = Outline(source, items, self.flush)
        self.starts_paragraph = True  # nothing but white space has come since the last empty line
        self._scraps: list[str] = []
        self._prose_start = 0
        self._noticed: set[tuple[str, int]] = set()
        self._passed_over: dict[str, list[int]] = {}
        self._last_unclosed = -_REACH_OF_A_FAULT
        self._first = len(items)
        self._anchor: Anchor | None = None
        self._in_unit = False
        self._skip: Directive | None = None  # the directive that covers the open unit, or else the next
        self._skip_is_spent = False  # a formula has followed it

    def prose(self, text: str, start: int) -> None:
        if not self._scraps:
            self._prose_start = start
        self._scraps.append(text)
        words = text.rstrip()
        self.starts_paragraph = text.count("\n", len(words)) > 1 or (self.starts_paragraph and not words)

    def paragraph(self, start: int) -> None:
        """Part what follows from what came before."""
        if not self.starts_paragraph:
            self.prose("\n\n", start)

    def flush(self) -> None:
        """End the prose so far."""
        text = _GAP.sub(_one_gap, "".join(self._scraps))
        self._scraps.clear()
        if text.strip(" "):
            self.items.append(Prose(self.source, printable(text), self._prose_start))

    def finish(self) -> None:
        """End the source."""
        self.flush()
        self.outline.close_all(len(self.source.text))
        for cause, places in self._passed_over.items():
            _, *others = sorted({self.source.position(place)[0] for place in places})
            lines = ", ".join(map(str, others[:10])) + ", ..." * (len(others) > 10)
            also = f" (also at line{'s' * (len(others) > 1)} {lines})" if others else ""
            message = printable(f"mathematics is not checked here: {cause}{also}")
            self.items.append(Notice(self.source, message, min(places), passed_over=True))

    def discard_text(self) -> None:
        """Forget all that came from this source and its inputs so far, except directives and faults."""
        self._scraps.clear()
        self._passed_over.clear()
        self.items[self._first :] = filter(outlasts_text, self.items[self._first :])
        self._first = len(self.items)
        self.outline = Outline(self.source, self.items, self.flush)
        self.starts_paragraph = True

    @contextmanager
    def unit(self, anchor: Anchor | None) -> Iterator[None]:
        """The formulas between which no comment can stand, such as the parts of a display around `\\intertext`.

        They share an anchor, and a `skip` covers them all. Of units that nest, the outermost counts.
        """
        if self._in_unit:
            yield
            return
        if self._skip_is_spent:
            self._skip = None
        self._anchor, self._in_unit = anchor, True
        yield
        self._anchor, self._in_unit = None, False

    def move_anchors(self, first: int, anchor: Anchor | None) -> None:
        """Give this anchor to the first unit from an index of the items on, and none to the others."""
        found = [(index, item) for index, item in enumerate(self.items[first:], first) if isinstance(item, Formula)]
        for index, formula in found:
            self.items[index] = replace(formula, anchor=anchor if formula.anchor == found[0][1].anchor else None)

    def formula(self, formula: Formula) -> None:
        """Add a formula, unless it held nothing but definitions."""
        if not overlays.COMMANDS.isdisjoint([token.text for token in formula.tokens]):
            views = overlays.views(formula.tokens)
            for sign in views.unread:
                self.passed_over("a later slide replaces this part of the formula", sign.start)
            for statement in views.earlier:
                start, end = min(token.start for token in statement), max(token.end for token in statement)
                self.formula(replace(formula, tokens=tuple(statement), start=start, end=end))
            formula = replace(formula, tokens=tuple(views.last))
        for part in split_at_text(formula):
            if isinstance(part, Prose):
                self.prose(part.text, part.start)
            elif part.tokens or part.problem:
                if self._skip and self._skip_is_spent and self._in_unit:
                    self._add(self._skip)
                self._add(replace(part, anchor=self._anchor))
                self._skip_is_spent = True
                self.starts_paragraph = False

    def written_formula(
        self, tokens: Sequence[Token], display: bool, start: int, end: int, label: str | None = None
    ) -> None:
        """Add a formula whose extent the markup around it has settled."""
        if label and tokens:
            tokens = [*tokens, *(Token(token.text, end, end, True) for token in lex(f"\\label{{{label}}}"))]
        self.expander.start_afresh()
        self.formula(expand_formula(self.source, tokens, self.expander, display, start, end))

    def equations(self, tokens: Sequence[Token], label: str | None) -> None:
        """Add the equations of a `math` directive. Its label goes to the last."""
        found = list(equations(tokens))
        for equation in found:
            self.written_formula(
                equation, True, equation[0].start, equation[-1].end, label if equation is found[-1] else None
            )

    def notice(self, message: str, start: int) -> None:
        if (message, start) not in self._noticed:  # a macro may repeat its fault
            self._noticed.add((message, start))
            self._add(Notice(self.source, printable(message), start))

    def unclosed(self, opener: str, start: int) -> None:
        self._last_unclosed = start
        self.notice(f"{opener} is never closed", start)

    def stray(self, start: int) -> None:
        """Tell of a sign of mathematics in the prose, if its line has a relation and no other notice explains it."""
        text, first = self.source.text, max(0, start - 200)
        line = text[max(first, text.rfind("\n", first, start) + 1) : start + 200].partition("\n")[0]
        if RELATION.search(line) and not 0 <= start - self._last_unclosed < _REACH_OF_A_FAULT:
            self.passed_over("it stands outside every formula that derive knows", start)

    def passed_over(self, cause: str, start: int) -> None:
        """Tell of mathematics that is not read. A source gets one notice for each cause."""
        self._passed_over.setdefault(cause, []).append(start)

    def pass_over(self, cause: str, start: int, end: int) -> None:
        """Leave a stretch of the text unread, and tell of it if a formula there states a relation."""
        text = self.source.text
        for found in _FORMULA.finditer(text, start, end):
            if RELATION.search(found[1] or found[2] or text[found.end() : min(found.end() + 200, end)]):
                self.passed_over(cause, found.start())
                return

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
            directive = Directive(self.source, text, formula.tokens, start)
            self._add(directive)
            if text == "skip":
                self._skip, self._skip_is_spent = directive, False

    def _add(self, item: Item) -> None:
        self.flush()
        self.items.append(item)


def outlasts_text(item: Item) -> bool:
    """Whether an item still counts when the text around it is not typeset, as in a preamble."""
    return isinstance(item, Directive) or (isinstance(item, Notice) and not item.passed_over)
