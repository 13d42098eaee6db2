"""A file's relations, arranged under the headings that they have in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from derive.documents import Boundary, Document, Formula, Genre, Item, Part
from derive.documents.stream import spelling

if TYPE_CHECKING:
    from derive.engine.findings import Finding

_SLIDE = 100  # its level, below that of any section
_ITEMS_OF_A_TITLE = 40


class Heading(NamedTuple):
    place: tuple[int, int, int]  # cell, line and column
    level: int
    title: list[str]  # words and formulas in turn, the formulas with macros expanded


@dataclass
class Section:
    title: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # those before its first subsection
    sections: list[Section] = field(default_factory=list)


def headings_by_path(documents: Iterable[Document]) -> dict[str, list[Heading]]:
    """The titles of sections and slides."""
    found: dict[str, dict[tuple[int, int, int], Heading]] = {}  # by place, as a chapter may be read twice
    for document in documents:
        for index, item in enumerate(document.items):
            if isinstance(item, Boundary) and item.title and (item.kind is Part.SECTION or item.genre is Genre.FRAME):
                place = (item.source.cell or 0, *item.source.position(item.start))
                title = list(_title(item.title, document.items[index + 1 : index + _ITEMS_OF_A_TITLE]))
                level = item.level if item.kind is Part.SECTION else _SLIDE
                found.setdefault(item.source.path, {}).setdefault(place, Heading(place, level, title))
    return {path: sorted(headings.values()) for path, headings in found.items()}


def _title(title: str, following: Sequence[Item]) -> Iterator[str]:
    for formula in (item for item in following if isinstance(item, Formula)):
        words, written, title = title.partition(
            f"${' '.join(formula.source.text[formula.start : formula.end].split())}$"
        )
        if not written:
            title = words
            break
        yield from (words, spelling(token._replace(spaced=True) for token in formula.tokens))
    yield title


def arranged(findings: Iterable[Finding], headings: Sequence[Heading]) -> Section:
    """The whole file as one section. A heading with no relation below it is left out."""
    whole = Section()
    trail: list[tuple[int, Section]] = []  # the open sections, with their levels
    waiting = list(reversed(headings))
    for finding in findings:
        while waiting and waiting[-1].place <= (finding.cell or 0, finding.line, finding.column):
            heading = waiting.pop()
            trail = [*(entry for entry in trail if entry[0] < heading.level), (heading.level, Section(heading.title))]
        parent = whole
        for _, section in trail:
            if not parent.sections or parent.sections[-1] is not section:
                parent.sections.append(section)
            parent = section
        parent.findings.append(finding)
    return whole
