"""What is said of the relation and the name under the pointer."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from lsprotocol import types

from derive.context.facts import Carries, Fact, Holds
from derive.engine.describing import described, provenance
from derive.engine.findings import Finding, ProofStep
from derive.engine.sites import Written
from derive.engine.workspace import Stale, Workspace
from derive.forms.names import Name
from derive.forms.queries import free_names, head_symbol
from derive.report.plain import headline, notes
from derive.server.views import View
from derive.verdicts import Verdict

SECONDS_FOR_STEPS = 3.0
_WORDS_OF_A_NAME = 8  # `\hat{\mathbf{x}}` has seven


class Explainer:
    """Finds the steps of a proof when they are asked for. Its worker is its own, so a hover interrupts no check."""

    def __init__(self) -> None:
        self._deadline = 0.0
        self._workspace = Workspace(lambda: time.monotonic() > self._deadline)

    def steps(self, view: View, finding: Finding) -> Sequence[ProofStep]:
        """The prover's own, if a teacher's are not found in time."""
        if finding.verdict is Verdict.PROVED and (question := view.snapshot.question_of(finding)):
            self._deadline = time.monotonic() + SECONDS_FOR_STEPS
            with suppress(Stale):
                return [ProofStep(*step) for step in self._workspace.explain(question).steps] or finding.steps
        return finding.steps

    def close(self) -> None:
        self._workspace.close()


def hover(view: View, position: types.Position, explainer: Explainer) -> types.Hover | None:
    offset = view.buffer.offset(position)
    if not (findings := view.touching(offset, offset)):
        return None
    finding = findings[0]
    steps = [f"  {step.latex}    ({step.rule})" for step in explainer.steps(view, finding)]
    paragraphs = [[headline(finding), *notes(finding)], steps and ["steps:", *steps], [*_facts_of_name(view, offset)]]
    text = "\n\n".join("\n".join(dict.fromkeys(lines)) for lines in paragraphs if lines)
    # As plain text, so that nothing in the author's formula is taken for markup.
    content = types.MarkupContent(types.MarkupKind.PlainText, text)
    return types.Hover(content, view.buffer.range(*view.buffer.span(finding)))


def _facts_of_name(view: View, offset: int) -> Iterator[str]:
    for place, question in view.snapshot.questions.items():
        site = view.snapshot.plan.sites[place]
        names = {name for part in site.parts if part.source.path == view.path for name in _spellings(part, offset)}
        for fact, spot in zip(question.link.scope.known, site.facts, strict=True) if names else ():
            if any(_bare(name.latex) in names for name in _subjects(fact)):
                yield f"{described(fact)} ({provenance(fact, spot)})"


def _subjects(fact: Fact) -> Iterable[Name]:
    """An assumption such as `a < b` is about each of its names."""
    if not fact.subject or isinstance(fact.property, Carries):
        return ()
    if isinstance(fact.property, Holds):
        return free_names(fact.subject)
    return [head.name] if (head := head_symbol(fact.subject)) else ()


def _spellings(side: Written, offset: int) -> Iterator[str]:
    """Each short run of words around an offset."""
    for place, (start, end) in enumerate(side.spans):
        if start <= offset < end:
            for first in range(max(0, place - _WORDS_OF_A_NAME), place + 1):
                for last in range(place + 1, first + _WORDS_OF_A_NAME + 1):
                    yield _bare("".join(side.words[first:last]))


def _bare(latex: str) -> str:
    return re.sub(r"[{}\s]", "", latex)
