"""Notation that we do not implement is some function of what stands inside it. A few have a usual meaning too."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.elaborate import clues
from derive.elaborate.elaborator import Again, Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import Accent
from derive.forms.queries import find, key_of
from derive.terms import (
    ONE,
    Entry,
    Shape,
    Stack,
    Term,
    add,
    apply,
    div,
    fresh,
    index,
    is_vector,
    matrix_shape,
    mul,
    rows_and_columns,
    size,
    sub,
    transpose,
)

_ALGEBRAIC = re.compile(r"\(# (?:\*|\\(?:o[a-z]+|box[a-z]+|circ|circledast|wedge|diamond)\b).* #\)")
_KEEP_SHAPE = ("[#]", r"\overline{#}", r"\Delta #")
_KRONECKER, _REMAINDER = r"(# \otimes #)", r"(# \bmod #)"


def note_matrices(elaborate: Elaborator, template: str, parts: Sequence[Form]) -> None:
    if template == _KRONECKER and any(symbol.name.is_capital for symbol in find(f.Symbol, *parts)):
        elaborate.inference.note(clues.MATRICES)
    if template == f.COMMUTATOR:
        elaborate.inference.note(clues.MATRICES)
        for operator in (symbol for symbol in find(f.Symbol, *parts) if Accent.HAT in symbol.name.accents):
            elaborate.inference.learn(clues.RANK, key_of(operator), clues.Rank.MATRIX)


def shape_of(elaborate: Elaborator, template: str, operands: Sequence[Term]) -> Shape:
    """An operation on matrices gives a matrix, so that it commutes with nothing."""
    shapes = tuple(operand.shape for operand in operands)
    if template in _KEEP_SHAPE:
        return shapes[0]
    if not any(shapes) or not _ALGEBRAIC.fullmatch(template):
        return ()
    owner = (template, tuple(map(bool, shapes)), tuple(map(is_vector, operands)))
    rows, columns = (elaborate.inference.size((owner, axis), f"n_{axis}") for axis in "rc")
    keeps_vectors = template != _KRONECKER and all(not shape or shape[1] == ONE for shape in shapes)
    return matrix_shape(rows, ONE if keeps_vectors else columns)


def usual_meaning(elaborate: Elaborator, template: str, operands: Sequence[Term]) -> Term | None:
    if template == _REMAINDER and not any(operand.free for operand in operands):
        elaborate.record.tentative = True  # it may belong to the whole line, as a congruence's does
        value, modulus = operands
        return sub(value, mul(modulus, apply("floor", div(value, modulus))))
    if template == f.COMMUTATOR:
        left, right = operands
        if any(not operand.shape or is_vector(operand) for operand in operands):
            raise ReadingError("a commutator is of two matrices")
        elaborate.record.tentative = True  # the text may have given it a value, as that of x and p has
        return sub(mul(left, right), mul(right, left))
    if template == _KRONECKER and all(operand.shape for operand in operands) and elaborate.chooses(Choice.KRONECKER):
        elaborate.record.tentative = True
        return _kronecker(elaborate, *operands)
    return None


def _kronecker(elaborate: Elaborator, left: Term, right: Term) -> Term:
    """Sizes that nobody named are made one, since no product of two unknown sizes can be matched with another."""
    common = size("n_K")
    for extent in (*left.shape, *right.shape):
        if elaborate.inference.is_unnamed(extent) and elaborate.inference.unify(extent, common):
            raise Again
    row = fresh(index("r"), left.free | right.free)
    column = fresh(index("c"), left.free | right.free)
    (rows, columns), (height, width) = rows_and_columns(left), rows_and_columns(right)
    (block_row, inner_row), (block_column, inner_column) = _block_of(row, height), _block_of(column, width)
    entry = mul(_entry(left, block_row, block_column), _entry(right, inner_row, inner_column))
    return Stack(row, transpose(Stack(column, entry, mul(columns, width))), mul(rows, height))


def _block_of(place: Term, length: Term) -> tuple[Term, Term]:
    """The number of the block that has this place, and the place within it."""
    earlier = apply("floor", div(sub(place, ONE), length))
    return add(earlier, ONE), sub(place, mul(earlier, length))


def _entry(matrix: Term, row: Term, column: Term) -> Term:
    return Entry(matrix, (row if matrix.shape[1] == ONE else column,) if is_vector(matrix) else (row, column))
