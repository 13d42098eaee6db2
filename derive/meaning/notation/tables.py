"""Matrices that are written out, and definitions by cases."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.meaning.errors import ReadingError
from derive.meaning.forms import DOTS, form, number
from derive.meaning.notation.conditions import comparisons, parity
from derive.meaning.notation.ellipsis import contract
from derive.meaning.notation.resolver import Resolver, reads, separators_of
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v

_ZERO = number(0)
_FILLER = re.compile(r"(if|for|when|where|and|otherwise|else|elsewhere|o\.?/?w|is)?")
_PARITY = re.compile(r"(?:is )?(even|odd)")
_GAPS = ("&", ",", ":", ";", ".")


@reads("table")
def table(resolve: Resolver, node: Node) -> Node:
    if node.text.endswith("cases") and node.children:
        return form("cases", *(case for row in node.children for case in _cases(resolve, row)))
    grid = [_cells(resolve, row) for row in node.children]
    if not grid:
        raise ReadingError("a matrix is empty")
    matrix = _diagonal(grid) or form("table", *contract(_rows(grid), "stack"))
    return form("det" if node.text[0] == "v" else "norm", matrix) if node.text[0] in "vV" else matrix


def _cells(resolve: Resolver, row: Node) -> list[Node]:
    """Commas may part the cells too, or stand beside `&`."""
    cells = []
    for cell in row.children:
        parts = [part for part in cell.children if part] if set(separators_of(cell)) == {","} else [cell]
        cells += [resolve(part) if part else EMPTY for part in parts]
    return cells


def _rows(grid: list[list[Node]]) -> list[Node]:
    """A blank is a zero, unless its whole column is blank and only makes room."""
    filled = {place for cells in grid for place, cell in enumerate(cells) if cell}
    rows = []
    for cells in grid:
        entries = [cell or _ZERO for place, cell in enumerate(cells) if place in filled]
        rows.append(DOTS if set(cells) <= {DOTS, EMPTY} else form("row", *contract(entries, "stack")))
    return rows


def _diagonal(grid: list[list[Node]]) -> Node:
    """The matrix, if dots run down its diagonal and nothing but zeros and dots stand off it. Else `EMPTY`."""
    if len(grid) < 3 or any(not place < len(cells) <= len(grid) for place, cells in enumerate(grid)):
        return EMPTY
    diagonal = [cells[place] for place, cells in enumerate(grid)]
    others = {cell for place, cells in enumerate(grid) for cell in (*cells[:place], *cells[place + 1 :])}
    if DOTS not in diagonal or not others <= {DOTS, EMPTY, _ZERO} or not all(diagonal):
        return EMPTY
    return form("diag", form("table", form("row", *contract(diagonal, "stack"))))


def _cases(resolve: Resolver, row: Node) -> list[Node]:
    """A row of `cases`: the value, then its conditions. With "or" between those, it is several rows."""
    cells = [cell for cell in row.children if cell]
    pieces = list(_pieces(resolve.words, cells[0].start, cells[-1].end))
    spans = [piece for piece in pieces if isinstance(piece, range)]
    if not spans or pieces[0] is not spans[0]:
        raise ReadingError("a case has no value")
    value, subject = resolve(resolve.tree_of(spans[0])), EMPTY
    alternatives: list[list[Node]] = [[]]
    for piece in pieces[1:]:
        if isinstance(piece, range):
            tree = resolve.tree_of(piece)
            found = comparisons(resolve, tree)
            if subject or not (found or tree.kind in ("name", "sum", "scripted")):
                raise ReadingError("a case has a condition that is not a comparison")
            alternatives[-1] += found
            subject = EMPTY if found else resolve(tree)
        elif subject and (match := _PARITY.fullmatch(piece)):
            alternatives[-1].append(parity(subject, odd=match[1] == "odd"))
            subject = EMPTY
        elif piece == "or":
            alternatives.append([])
        elif not _FILLER.fullmatch(piece):
            raise ReadingError(f"the words “{piece}” stand inside it")
    if subject:
        raise ReadingError("a case has a condition that is not a comparison")
    return [form("row", value, *tests) for tests in alternatives]


def _pieces(words: tuple[str, ...], start: int, end: int) -> Iterator[range | str]:
    """The places of each stretch of mathematics, and the words of the text between them."""
    depth, place = 0, start
    while place < end:
        text, count = _text_at(words, place, first=place == start) if depth == 0 else (None, 1)
        depth += v.nesting(words[place]) + words[place].startswith(r"\begin") - words[place].startswith(r"\end")
        if text is not None:
            yield from [range(start, place)] * (place > start) + [text]
            start = place + count
        place += count
    yield from [range(start, end)] * (end > start)


def _text_at(words: tuple[str, ...], place: int, first: bool) -> tuple[str | None, int]:
    word = words[place]
    if word in _GAPS and not (word == "." and "".join(words[place + 1 : place + 2]).isdigit()):
        return "", 1
    if v.is_prose(word):
        return v.prose_of(word).lower().strip(" .,;:"), 1
    name = word.removeprefix(r"\operatorname{")[:-1].lower()
    if word.startswith(r"\operatorname") and (_FILLER.fullmatch(name) or _PARITY.fullmatch(name)):
        return name, 1
    for italic in ("if", "for", "otherwise", "else") if first and words[place - 1] == "&" else ():
        if "".join(words[place : place + len(italic)]) == italic:
            return italic, len(italic)
    return None, 1
