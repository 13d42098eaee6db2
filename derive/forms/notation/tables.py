"""Matrices that are written out, and definitions by cases."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.notation.conditions import comparisons
from derive.forms.notation.ellipsis import contract
from derive.forms.notation.items import separators_of
from derive.forms.notation.resolver import Resolver, Words, reads
from derive.syntax import Node
from derive.syntax import vocabulary as v

Cells = list[Form | None]  # None for a blank
_FILLER = re.compile(r"(if|for|when|where|and|otherwise|else|elsewhere|o\.?/?w|is)?")
_PARITY = re.compile(r"(?:is |for )?(even|odd)")
_ONES = f.symbol(r"\mathbf{1}")
_GAPS = ("&", ",", ":", ";", ".")


@reads("table")
def table(resolve: Resolver, node: Node) -> Form:
    if node.text.endswith("cases") and node.children:
        return f.Cases(tuple(case for row in node.children for case in _cases(resolve, row)))
    grid = [_cells(resolve, row) for row in node.children]
    if not grid:
        raise ReadingError("a matrix is empty")
    matrix = _constant(grid) or _diagonal(grid) or f.Table(tuple(contract(_rows(grid), f.Stack)))
    return f.Det(matrix) if node.text[0] == "v" else f.Norm(matrix) if node.text[0] == "V" else matrix


def _cells(resolve: Resolver, row: Node) -> Cells:
    """Commas may part the cells too, or stand beside `&`."""
    cells: Cells = []
    for cell in row.children:
        parts = [part for part in cell.children if part] if set(separators_of(cell)) == {","} else [cell]
        cells += [f.DOTS if part.text == r"\cdot" else resolve.optional(part) for part in parts]
    return cells


def _rows(grid: list[Cells]) -> list[Form]:
    """A blank is a zero, unless its whole column is blank and only makes room."""
    filled = {place for cells in grid for place, cell in enumerate(cells) if cell}
    rows: list[Form] = []
    for cells in grid:
        entries = [cell or f.ZERO for place, cell in enumerate(cells) if place in filled]
        rows.append(f.DOTS if set(cells) <= {f.DOTS, None} else f.Row(tuple(contract(entries, f.Stack))))
    return rows


def _constant(grid: list[Cells]) -> Form | None:
    """A row or a column of ones with dots, or the identity."""
    cells = [cell for row in grid for cell in row]
    if set(cells) == {f.ONE, f.DOTS} and len(grid) in (1, len(cells)):
        return _ONES if len(grid) > 1 else f.Transpose(_ONES)
    diagonal = [row[place] for place, row in enumerate(grid) if len(row) == len(grid)]
    is_unit = len(diagonal) == len(grid) and set(diagonal) == {f.ONE, f.DOTS} and set(cells) <= {f.ONE, f.ZERO, f.DOTS}
    return f.symbol(r"\mathbb{I}") if is_unit and cells.count(f.ONE) == diagonal.count(f.ONE) else None


def _diagonal(grid: list[Cells]) -> Form | None:
    """The matrix, if dots run down its diagonal and nothing but zeros and dots stand off it."""
    if len(grid) < 3 or any(not place < len(cells) <= len(grid) for place, cells in enumerate(grid)):
        return None
    diagonal = [cell for place, cells in enumerate(grid) if (cell := cells[place])]
    others = {cell for place, cells in enumerate(grid) for cell in (*cells[:place], *cells[place + 1 :])}
    if f.DOTS not in diagonal or not others <= {f.DOTS, None, f.ZERO} or len(diagonal) < len(grid):
        return None
    return f.Diag(f.Table((f.Row(tuple(contract(diagonal, f.Stack))),)))


def _cases(resolve: Resolver, row: Node) -> list[f.Case]:
    """A row of `cases`: the value, then its conditions. With "or" between those, it is several cases."""
    cells = [cell for cell in row.children if cell]
    pieces = list(_pieces(resolve.words, cells[0].start, cells[-1].end))
    if not pieces or not isinstance(pieces[0], range):
        raise ReadingError("a case has no value")
    value, subject = resolve(resolve.tree_of(pieces[0])), None
    alternatives: list[list[Form]] = [[]]
    for place in range(1, len(pieces) - 1):  # "for even k" says what "k even" does
        if pieces[place] in ("for even", "for odd") and isinstance(pieces[place + 1], range):
            pieces[place : place + 2] = pieces[place + 1], pieces[place]
    for piece in pieces[1:]:
        if isinstance(piece, range):
            tree = resolve.tree_of(piece)
            found = comparisons(resolve, tree)
            if subject or not (found or tree.kind in ("name", "sum", "scripted")):
                raise ReadingError("a case has a condition that is not a comparison")
            alternatives[-1] += found
            subject = None if found else resolve(tree)
        elif subject and (match := _PARITY.fullmatch(piece)):
            half = f.Div(subject, f.TWO)
            alternatives[-1].append(f.Relation(r"\ne" if match[1] == "odd" else "=", f.apply("floor", half), half))
            subject = None
        elif piece == "or":
            alternatives.append([])
        elif not _FILLER.fullmatch(piece):
            raise ReadingError(f"the words “{piece}” stand inside it")
    if subject:
        raise ReadingError("a case has a condition that is not a comparison")
    return [f.Case(value, tuple(tests)) for tests in alternatives]


def _pieces(words: Words, start: int, end: int) -> Iterator[range | str]:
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


def _text_at(words: Words, place: int, first: bool) -> tuple[str | None, int]:
    word = words[place]
    if word in _GAPS and not (word == "." and "".join(words[place + 1 : place + 2]).isdigit()):
        return "", 1
    if v.is_prose(word):
        return v.prose_of(word).lower().strip(" .,;:"), 1
    upright = word.removeprefix(r"\operatorname{")[:-1].lower()
    if word.startswith(r"\operatorname") and (_FILLER.fullmatch(upright) or _PARITY.fullmatch(upright)):
        return upright, 1
    for italic in ("if", "for", "otherwise", "else") if first and words[place - 1] == "&" else ():
        if "".join(words[place : place + len(italic)]) == italic:
            return italic, len(italic)
    return None, 1
