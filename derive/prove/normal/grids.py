"""Matrices in blocks. A matrix of fixed size is a grid of scalars, and one that is not written out a single block."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, reduce

from derive.prove.normal import chains, indices, matrices, powers, signs
from derive.prove.normal.chains import Matrix, Slot
from derive.prove.normal.form import ONE, ZERO, Poly, Rational, total
from derive.prove.normal.functions import delta, step
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, current, fire

Sizes = tuple[Slot, ...]
_LARGEST = 12


def _length(size: Slot) -> Poly:
    return ONE if size is None else size


def _starts(sizes: Sizes) -> list[Poly]:
    return [total(map(_length, sizes[:place])) for place in range(len(sizes) + 1)]


def singles(sizes: Sizes) -> Sizes:
    """Each size that is a small number, cut into ones."""
    cut: list[Slot] = []
    for size in sizes:
        count = _length(size).number
        cut += [None] * int(count) if count is not None and 0 < count <= _LARGEST else [size]
    return tuple(cut)


def _common(a: Sizes, b: Sizes) -> Sizes:
    if a == b or len(b) == 1:
        return a
    if len(a) == 1:
        return b
    if singles(a) == singles(b):
        return singles(a)
    raise Stuck


class Grid:
    def __init__(self, blocks: list[list[Matrix]]) -> None:
        self.blocks = blocks
        self.heights: Sizes = tuple([row[0].rows for row in blocks])
        self.widths: Sizes = tuple([block.columns for block in blocks[0]])

    @staticmethod
    def of(matrix: Matrix) -> Grid:
        grid = Grid([[matrix]])
        return grid.cut(singles(grid.heights), singles(grid.widths)) if current().by_entries else grid

    @property
    def whole(self) -> Matrix:
        """The one block. Several are joined with deltas, if they are scalars or rows or columns."""
        if len(self.heights) == len(self.widths) == 1:
            return self.blocks[0][0]
        row, column = (indices.axis(None if s == (None,) else _starts(s)[-1]) for s in (self.heights, self.widths))
        return Matrix(self.entry(indices.slot(row), indices.slot(column)), row, column)

    def cells(self) -> list[Poly]:
        return [block.cell for row in self.blocks for block in row]

    def map(self, change: Callable[[Poly], Poly]) -> Grid:
        return Grid([[block.holding(change(block.cell)) for block in row] for row in self.blocks])

    def transposed(self) -> Grid:
        return Grid([[block.transposed() for block in column] for column in zip(*self.blocks, strict=True)])

    def cut(self, heights: Sizes, widths: Sizes) -> Grid:
        """The same matrix in finer blocks."""
        grid = self if heights == self.heights else self._cut_rows(heights)
        return grid if widths == self.widths else grid.transposed()._cut_rows(widths).transposed()

    def _cut_rows(self, heights: Sizes) -> Grid:
        rows, place, offset = [], 0, ZERO
        for height in heights:
            index = indices.axis(height)
            position = offset + (ONE if index is None else index.poly)
            rows.append([Matrix(b.at(position, None), index, b.column) for b in self.blocks[place]])
            offset += _length(height)
            if offset == _length(self.heights[place]):
                place, offset = place + 1, ZERO
        if place != len(self.heights):
            raise Stuck
        return Grid(rows)

    def entry(self, row: Slot, column: Slot) -> Poly:
        parts = []
        for blocks, (down, i) in zip(self.blocks, _places(self.heights, row), strict=True):
            for block, (across, j) in zip(blocks, _places(self.widths, column), strict=True):
                if down and across:
                    parts.append(block.at(i, j) * down * across)
        return total(parts)

    def plus(self, other: Grid, scale: int = 1) -> Grid:
        sizes = _common(self.heights, other.heights), _common(self.widths, other.widths)
        pairs = zip(self.cut(*sizes).blocks, other.cut(*sizes).blocks, strict=True)
        return Grid([[a.plus(b, scale) for a, b in zip(*rows, strict=True)] for rows in pairs])

    def times(self, other: Grid) -> Grid:
        inner = _common(self.widths, other.heights)
        left, right = self.cut(self.heights, inner), other.cut(inner, other.widths)
        columns = list(zip(*right.blocks, strict=True))
        return Grid([[reduce(Matrix.plus, map(Matrix.times, row, c)) for c in columns] for row in left.blocks])

    def _square(self) -> Grid:
        sizes = _common(self.heights, self.widths)
        if len(sizes) > 1 and not any(singles(sizes)):
            sizes = singles(sizes)
        return self.cut(sizes, sizes)

    def trace(self) -> Poly:
        return total([row[place].trace() for place, row in enumerate(self._square().blocks)])

    def _quarters(self, last: bool) -> list[Grid]:
        """The pivot block, its row, its column and the rest."""
        pivot, rest = (slice(-1, None), slice(None, -1)) if last else (slice(None, 1), slice(1, None))
        return [Grid([row[b] for row in self.blocks[a]]) for a in (pivot, rest) for b in (pivot, rest)]

    def _pivot(self) -> tuple[bool, list[Grid]]:
        fire(Rule.SCHUR)
        for last in (False, True):
            quarters = self._quarters(last)
            if matrices.is_invertible(quarters[0].whole):
                return last, quarters
        raise Stuck

    def determinant(self) -> Poly:
        grid = self._square()
        if len(grid.heights) == 1:
            return matrices.determinant(grid.whole)
        if not any(grid.heights):
            places = tuple(range(len(grid.heights)))
            return _minors(grid)(places, places)
        a, b, c, d = grid._quarters(False)
        if any(b.cells()) and any(c.cells()):
            _, (a, b, c, d) = grid._pivot()
            d = d.plus(c.times(a.inverse()).times(b), -1)
        return a.determinant() * d.determinant()

    def inverse(self) -> Grid:
        grid = self._square()
        if len(grid.heights) == 1:
            return Grid([[matrices.inverse(grid.whole)]])
        if not any(grid.heights):
            return _adjugate_over_determinant(grid)
        a, b, c, d = grid._quarters(False)
        last, (a, b, c, d) = grid._pivot() if any(b.cells()) and any(c.cells()) else (False, [a, b, c, d])
        a = a.inverse()
        schur = d.plus(c.times(a).times(b), -1).inverse()
        right, below = a.times(b).times(schur).map(Poly.__neg__), schur.times(c).times(a).map(Poly.__neg__)
        corner = a.plus(right.times(c).times(a), -1)
        return assembled([[schur, below], [right, corner]] if last else [[corner, right], [below, schur]])

    def power(self, exponent: Poly) -> Grid:
        value: Rational | None = exponent.number
        grid = self._square()
        if value is None:
            return Grid.of(matrices.symbolic_power(grid.whole, exponent))
        if len(grid.heights) == 1 or type(value) is not int:
            return Grid.of(matrices.matrix_power(grid.whole, value))
        if abs(value) > 64:
            raise Stuck
        base = grid.inverse() if value < 0 else grid
        return reduce(Grid.times, [base] * abs(value)) if value else Grid.of(chains.identity(_starts(grid.heights)[-1]))


def _places(sizes: Sizes, position: Slot) -> list[tuple[Poly, Slot]]:
    """For each block, the indicator that the position lies in it, and the position within it."""
    if len(sizes) == 1 or position is None:
        return [(ONE, position)]
    starts = _starts(sizes)
    found: list[tuple[Poly, Slot]] = []
    for size, start, end in zip(sizes, starts, starts[1:], strict=False):
        inside = delta(position - end) if size is None else step(position - start) * step(end - position + 1)
        if size is not None and inside and not signs.positive(inside):
            raise Stuck
        found.append((inside, position - start))
    return found


def assembled(rows: list[list[Grid]]) -> Grid:
    heights = [reduce(_common, [grid.heights for grid in row]) for row in rows]
    widths = [reduce(_common, [grid.widths for grid in column]) for column in zip(*rows, strict=True)]
    blocks = []
    for row, height in zip(rows, heights, strict=True):
        parts = [grid.cut(height, width) for grid, width in zip(row, widths, strict=True)]
        blocks += [[block for part in parts for block in part.blocks[k]] for k in range(len(height))]
    return Grid(blocks)


def _minors(grid: Grid) -> Callable[[tuple[int, ...], tuple[int, ...]], Poly]:
    fire(Rule.COFACTORS)

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Poly:
        if not rows:
            return ONE
        entries = [(k, grid.blocks[rows[0]][column].cell) for k, column in enumerate(columns)]
        return total([e * minor(rows[1:], columns[:k] + columns[k + 1 :]) * (-1) ** k for k, e in entries if e])

    return minor


def _adjugate_over_determinant(grid: Grid) -> Grid:
    minor, places = _minors(grid), tuple(range(len(grid.heights)))
    scale = powers.power(minor(places, places), -1)
    rest = [places[:k] + places[k + 1 :] for k in places]
    return Grid([[Matrix(minor(rest[j], rest[i]) * scale * (-1) ** (i + j)) for j in places] for i in places])
