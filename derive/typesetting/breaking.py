"""Long formulas broken into rows: before a sign if that will do, else inside brackets or between factors.

Widths are estimates. The page's macros measure each formula, and shrink one that is still too wide.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.typesetting.formulas import Atom, Kind, spell, width_of

# What a row costs, by what it starts with; then the cost of each open bracket, and of each em that sticks out.
_COSTS = {Kind.RELATION: 4, Kind.SIGN: 10, Kind.OPERATION: 25}
_AFTER_COMMA, _BETWEEN_FACTORS, _A_BRACKET, _AN_EM_OVER = 35, 40, 25, 30
_OPENED_FROM = 0.7  # the share of a row that brackets must span before it may break inside them
_INDENT = 2.0  # ems before a continued row
_SHORT_LEFT = 7.0  # ems; a left side as short as this always has its signs beside it


class Link(NamedTuple):
    """A relation's sign and right side."""

    sign: str
    right: list[Atom]


class _Piece(NamedTuple):
    atom: Atom
    depth: int


def rows(atoms: Sequence[Atom], width: float) -> list[str]:
    """The cheapest way to set the atoms in rows of that width, of which all but the first are indented."""
    if width_of(atoms) <= width:
        return [spell(atoms)]
    pieces = list(_opened(atoms, width * _OPENED_FROM, 0))
    flat = [piece.atom for piece in pieces]
    cuts = {place: cost for place in range(1, len(flat)) if (cost := _cost(flat[place - 1], pieces[place]))}
    best: dict[int, tuple[float, list[int]]] = {0: (0, [0])}
    for end, cost in (*cuts.items(), (len(flat), 0)):
        options = []
        for start, (before, path) in best.items():
            slack = width - _INDENT * bool(start) - width_of(flat[start:end])
            badness = -slack * _AN_EM_OVER if slack < 0 else 8 * (slack / width) ** 2
            options.append((round(before + cost + badness, 6), [*path, end]))
        best[end] = min(options)
    path = best[len(flat)][1]
    times = {start for start in path[1:-1] if _between_factors(flat[start - 1], flat[start])}
    return [r"\times " * (start in times) + spell(flat[start:end]) for start, end in zip(path, path[1:], strict=False)]


def chain(left: list[Atom], links: Sequence[Link], width: float) -> list[str]:
    """A formula for each link of `left = a = b`, with the signs under one another."""
    widest = max(width_of(link.right) for link in links) + 1.4
    beside = width_of(left) <= _SHORT_LEFT or width_of(left) + widest <= width
    room = width - 1.4 - (width_of(left) if beside else _INDENT)
    formulas = []
    for place, link in enumerate(links):
        first, *rest = rows(link.right, room)
        if not beside:
            lines = [f"&{row}" for row in _indented(rows(left, width))] if place == 0 else []
            lines += [rf"&\qquad {link.sign} {first}", *(rf"&\qquad\qquad {row}" for row in rest)]
        else:
            head = spell(left) if place == 0 else rf"\hphantom{{{spell(left)}}}"
            lines = [f"{head} {'&' * bool(rest)}{link.sign} {first}", *(rf"&\qquad {row}" for row in rest)]
        formulas.append(_stacked(lines))
    return formulas


def formula(atoms: Sequence[Atom], width: float) -> str:
    """Any formula, in as many rows as it needs."""
    signs = [place for place, atom in enumerate(atoms) if atom.kind is Kind.RELATION]
    if len(signs) == 1 and signs[0]:
        place = signs[0]
        return chain(list(atoms[:place]), [Link(spell([atoms[place]]), list(atoms[place + 1 :]))], width)[0]
    lines = rows(atoms, width)
    return _stacked([f"&{line}" for line in _indented(lines)]) if len(lines) > 1 else lines[0]


def _indented(lines: list[str]) -> list[str]:
    unary = r"\mathopen{}" * lines[0].startswith("-")  # after &, a minus is spaced as binary
    return [unary + lines[0], *(rf"\qquad {line}" for line in lines[1:])]


def _stacked(lines: list[str]) -> str:
    if len(lines) == 1:
        return lines[0].removeprefix("&")
    return "\\begin{aligned}[t]\n  " + " \\\\\n  ".join(lines) + "\n\\end{aligned}"


def _opened(atoms: Sequence[Atom], widest: float, depth: int) -> Iterator[_Piece]:
    """The atoms, with wide brackets taken apart. These get a fixed size, as \\left cannot reach across rows."""
    for atom in atoms:
        if atom.kind is not Kind.BRACKETS or atom.width <= widest:
            yield _Piece(atom, depth)
            continue
        size = r"\bigg" if atom.tall else r"\big"
        opening, closing = atom.brackets
        yield _Piece(replace(atom, text=f"{size}l{opening}", width=0.7, scripts="", kind=Kind.PREFIX), depth)
        yield from _opened(atom.inner, widest, depth + 1)
        yield _Piece(Atom(f"{size}r{closing}", 0.7, scripts=atom.scripts, brackets=atom.brackets), depth)


def _cost(before: Atom, piece: _Piece) -> float | None:
    """Of starting a row with this piece, if one may start there."""
    nested = _A_BRACKET * piece.depth
    if before.kind is Kind.COMMA:
        return _AFTER_COMMA + nested
    if piece.atom.kind in _COSTS and before.kind not in (*_COSTS, Kind.PREFIX):
        return _COSTS[piece.atom.kind] + nested
    return _BETWEEN_FACTORS + nested if _between_factors(before, piece.atom) else None


def _between_factors(before: Atom, after: Atom) -> bool:
    """Only where a product is certain: a letter before a bracket may be a function."""
    if before.kind not in (Kind.ORDINARY, Kind.FRACTION, Kind.BRACKETS):
        return False
    if after.inner and any(after.brackets):
        return any(before.brackets) or before.kind is Kind.FRACTION
    return after.kind in (Kind.FRACTION, Kind.PREFIX) and before.text not in ("/", "|", r"\|")
