"""Matrices by their entries. An entry of a product of matrices is one atom, a chain, which holds a word of letters.

letter      data    args after the two sizes (None for the 1 of a vector)
matrix      Var     the indices of a family's member
ones                the column of ones
function    name    the arguments of an unknown function, or the base and exponent of a symbolic power
compound            a cell with its row and column indices: a sum of matrices, held whole to be inverted
folded              likewise: a sum over a family, held whole so that word rules can see it
moment              likewise: the expectation of that cell
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from derive.prove.normal import functions, indices, rebuild, sums
from derive.prove.normal.form import ONE, Atom, Poly, Rational, exact, make
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, current, fire, remembered, spend

Slot = Poly | None
SYMBOLIC_POWER = "^"


class Link(NamedTuple):
    letter: Atom
    transposed: bool = False
    power: Rational = 1  # 1, -1 or a fraction

    @property
    def rows(self) -> Slot:
        return self.letter.args[self.transposed]

    @property
    def columns(self) -> Slot:
        return self.letter.args[not self.transposed]


Word = tuple[Link, ...]


class Matrix(NamedTuple):
    """The entry `cell` at the indices `row` and `column`, which belong to this matrix alone."""

    cell: Poly
    row: Atom | None = None
    column: Atom | None = None

    @property
    def rows(self) -> Slot:
        return None if self.row is None else self.row.args[1]

    @property
    def columns(self) -> Slot:
        return None if self.column is None else self.column.args[1]

    def at(self, row: Slot, column: Slot) -> Poly:
        pairs = ((self.row, row), (self.column, column))
        values = {old: new for old, new in pairs if old is not None and new is not None and new.atom is not old}
        return rebuild.substitute(self.cell, values) if values else self.cell

    def like(self, other: Matrix) -> Poly:
        """The cell in the other's indices."""
        return self.at(indices.slot(other.row), indices.slot(other.column))

    def holding(self, cell: Poly) -> Matrix:
        return Matrix(cell, self.row, self.column)

    def transposed(self) -> Matrix:
        return Matrix(self.cell, self.column, self.row)

    def varies(self, atom: Atom) -> bool:
        return self.row in atom.free or self.column in atom.free

    def plus(self, other: Matrix, scale: int = 1) -> Matrix:
        return self.holding(self.cell + other.like(self) * scale)

    def times(self, other: Matrix) -> Matrix:
        column = other.column
        if column is not None and column in (self.row, self.column):
            column = indices.fresh_like(column)
        cell = self.cell * other.at(indices.slot(self.column), indices.slot(column))
        return Matrix(cell if self.column is None else sums.sum_over([self.column], cell), self.row, column)

    def summed(self, cell: Poly) -> Poly:
        """The sum of a cell in these indices over all rows and columns."""
        return sums.sum_over([index for index in (self.row, self.column) if index is not None], cell)

    def trace(self) -> Poly:
        if self.row is None:
            return self.cell
        return sums.sum_over([self.row], self.at(self.row.poly, self.row.poly))


def identity(size: Slot) -> Matrix:
    row, column = indices.axis(size), indices.axis(size)
    return Matrix(chain((), indices.slot(row), indices.slot(column)), row, column)


def of_word(word: Word) -> Matrix:
    row, column = indices.axis(word[0].rows), indices.axis(word[-1].columns)
    return Matrix(chain(word, indices.slot(row), indices.slot(column)), row, column)


def has_trait(letter: Atom, trait: str) -> bool:
    if letter.kind == "matrix":
        return letter.data.has(trait)
    if letter.data == SYMBOLIC_POWER:
        return trait == "symmetric" and has_trait(letter.args[2], trait)
    return trait == "symmetric" and letter.data is True


def packed(matrix: Matrix, kind: str = "compound", hides: Sequence[Any] = ()) -> Atom:
    """The matrix as one letter."""
    word = as_word(matrix) if kind == "compound" else None
    if word and word == (Link(word[0].letter),):
        return word[0].letter
    old = [index for index in (matrix.row, matrix.column) if index is not None]
    new = indices.closing_names(matrix.cell, old)
    row, column = (None if index is None else new[old.index(index)] for index in (matrix.row, matrix.column))
    cell = matrix.at(indices.slot(row), indices.slot(column))
    square = row is not None and column is not None and matrix.rows == matrix.columns
    symmetric = square and matrix.at(indices.slot(column), indices.slot(row)) == cell
    return make(kind, symmetric, (matrix.rows, matrix.columns, cell, row, column), [*new, *hides])


def folded(matrix: Matrix, kind: str = "folded", hides: Sequence[Any] = ()) -> Matrix:
    """The matrix as a word of one letter that is never multiplied out. It shares the letter with its transpose."""
    own, turned = packed(matrix, kind, hides), packed(matrix.transposed(), kind, hides)
    keep = (own.args[0] is None, own.key) <= (turned.args[0] is None, turned.key)
    word = (Link(own),) if keep else (Link(turned, True),)
    return matrix.holding(chain(word, indices.slot(matrix.row), indices.slot(matrix.column)))


def contents(letter: Atom) -> Matrix:
    """The matrix inside a compound or a moment, in fresh indices."""
    row, column = indices.axis(letter.args[0]), indices.axis(letter.args[1])
    return Matrix(Matrix(*letter.args[2:]).at(indices.slot(row), indices.slot(column)), row, column)


def unpacked(letter: Atom) -> Matrix:
    return contents(letter) if letter.kind == "compound" else of_word((Link(letter),))


def word_of(atom: Atom) -> Word:
    return tuple([Link(letter, *marks) for letter, marks in zip(atom.args[2:], atom.data, strict=True)])


def word_between(atom: Atom, row: Atom | None, column: Atom | None) -> Word | None:
    """The word whose entry at just these indices the atom is."""
    if atom.kind != "chain" or any(row in letter.free or column in letter.free for letter in atom.args[2:]):
        return None
    ends = indices.slot(row), indices.slot(column)
    word = word_of(atom) if atom.args[:2] == ends else reverse(word_of(atom)) if atom.args[1::-1] == ends else None
    sizes = tuple(None if index is None else index.args[1] for index in (row, column))
    return word if word and (word[0].rows, word[-1].columns) == sizes else None


def as_word(matrix: Matrix) -> Word | None:
    atom = matrix.cell.atom
    return None if atom is None else word_between(atom, matrix.row, matrix.column)


def reverse(word: Word) -> Word:
    """The transpose."""
    return tuple([_transposed(link) for link in reversed(word)])


def _transposed(link: Link) -> Link:
    letter = link.letter
    if has_trait(letter, "symmetric"):
        return link
    if has_trait(letter, "orthogonal") and type(link.power) is int:
        return Link(letter, link.transposed, -link.power)
    return Link(letter, not link.transposed, link.power)


def inverted(word: Word) -> Word:
    return tuple([Link(link.letter, link.transposed, -link.power) for link in reversed(word)])


def word_key(word: Word) -> tuple[Any, ...]:
    return tuple([(link.letter.key, link.transposed, link.power) for link in word])


def _commutes(link: Link) -> bool:
    return link.letter.data == SYMBOLIC_POWER or has_trait(link.letter, "diagonal")


def _reduced(word: Word) -> Word:
    """Powers of one letter merged, and neighbouring diagonal matrices put in order."""
    runs: list[Link] = []
    for link in word:
        place = len(runs)
        if has_trait(link.letter, "diagonal"):
            while place and has_trait(runs[place - 1].letter, "diagonal"):
                if runs[place - 1].letter.key <= link.letter.key:
                    break
                place -= 1
        while place and runs[place - 1].letter.data == SYMBOLIC_POWER:  # A^n A = A A^n
            if (runs[place - 1].letter.args[2], runs[place - 1].transposed) != link[:2] or type(link.power) is not int:
                break
            place -= 1
        if place and runs[place - 1][:2] == link[:2] and link.rows == link.columns:
            power = exact(runs[place - 1].power + link.power)
            if (link.power < 0) != (runs[place - 1].power < 0):
                fire(Rule.CANCEL)
            runs[place - 1 : place] = [Link(link.letter, link.transposed, power)] if power else []
        else:
            runs.insert(place, link)
    if len(runs) == len(word):
        return tuple(runs)
    links: list[Link] = []
    for run in runs:
        whole = type(run.power) is int
        links += [run._replace(power=1 if run.power > 0 else -1)] * abs(int(run.power)) if whole else [run]
    return tuple(links)


def _rewritten(word: Word) -> list[Word | Matrix] | None:
    """The word in pieces, if a compound in it can be multiplied out."""
    for place, link in enumerate(word):
        if link.letter.kind == "compound" and link.power >= 1:
            inner = contents(link.letter)
            rest = (link._replace(power=exact(link.power - 1)),) if link.power > 1 else ()
            return [word[:place], inner.transposed() if link.transposed else inner, rest + word[place + 1 :]]
    return None


def _atom(kind: str, word: Word, row: Slot, column: Slot) -> Poly:
    marks = tuple([link[1:] for link in word])
    return make(kind, marks, (row, column, *[link.letter for link in word])).poly


def chain(word: Word, row: Slot, column: Slot) -> Poly:
    """The entry of the product. The slot at a vector's end is None."""
    spend(1 + len(word))
    if len(word) > 1:
        word = _reduced(word)
    if not word:
        return ONE if row is None or column is None else functions.delta(row - column)
    if pieces := _rewritten(word):
        return joined(pieces, row, column)
    first = word[0].letter
    if first.kind == "ones" and all(link.letter is first for link in word):
        return ONE if len(word) == 1 else first.args[0]
    if len(word) == 2 and row is None and column is None and word[1].letter is first and has_trait(first, "unit"):
        return ONE
    if len(word) == 1 and current().by_entries and has_trait(first, "diagonal") and row and column and row != column:
        return functions.delta(row - column) * chain(word, row, row)
    if row is None and column is not None:
        return chain(reverse(word), column, None)
    if row is None or column is not None:
        other = _reduced(reverse(word)) if any(map(_commutes, word)) else reverse(word)
        keys = (0, 0) if row is None or column is None else (row.key, column.key)
        if (word_key(other), keys[1]) < (word_key(word), keys[0]):
            return _atom("chain", other, column, row)
    return _atom("chain", word, row, column)


@remembered
def trace(word: Word, size: Poly) -> Poly:
    fire(Rule.TRACE)
    word = _reduced(word)
    for _ in range(2 * len(word)):
        word = _reduced(word[-1:] + word[:-1])
        size = (word[0].rows if word else None) or size
    if not word:
        return size
    turns = [version[k:] + version[:k] for version in (word, reverse(word)) for k in range(len(word))]
    for turn in turns:
        if pieces := _rewritten(turn):
            return trace_of(pieces)
    return _atom("trace", min(turns, key=word_key), None, None)


def _size(piece: Word | Matrix, end: int) -> Slot:
    if isinstance(piece, Matrix):
        return piece.columns if end else piece.rows
    return piece[-1].columns if end else piece[0].rows


def joined(pieces: Sequence[Word | Matrix], row: Slot, column: Slot) -> Poly:
    """The entry of a product of words and matrices."""
    merged: list[Word | Matrix] = []
    for piece in pieces:
        if merged and not isinstance(piece, Matrix) and not isinstance(merged[-1], Matrix):
            merged[-1] += piece
        elif piece:
            merged.append(piece)
    result, before = ONE, None
    for place, piece in enumerate(merged):
        after = indices.axis(_size(piece, 1)) if place < len(merged) - 1 else None
        ends = indices.slot(before) if place else row, indices.slot(after) if place < len(merged) - 1 else column
        result = result * (piece.at(*ends) if isinstance(piece, Matrix) else chain(piece, *ends))
        if before is not None:
            result = sums.sum_over([before], result)
        before = after
    return result


def trace_of(pieces: Sequence[Word | Matrix]) -> Poly:
    index = indices.axis(_size(next(piece for piece in pieces if piece), 0))
    if index is None:
        raise Stuck
    return sums.sum_over([index], joined(pieces, index.poly, index.poly))


def exploded(atom: Atom, chosen: Any) -> tuple[list[Atom], list[Poly]]:
    """A chain or trace as a sum over new indices, of factors in which each chosen letter stands alone."""
    word = word_of(atom)
    bounds, factors = [], []
    row, column = atom.args[:2]
    if atom.kind == "trace":
        bounds.append(indices.fresh_index(ONE, word[0].rows))
        row = column = bounds[0].poly
    start = 0
    for place in range(1, len(word)):
        if chosen(word[place - 1].letter) or chosen(word[place].letter):
            bounds.append(indices.fresh_index(ONE, word[place].rows))
            factors.append(chain(word[start:place], row, bounds[-1].poly))
            row, start = bounds[-1].poly, place
    return bounds, [*factors, chain(word[start:], row, column)]
