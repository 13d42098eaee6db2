"""Products and functions that act on each entry of a vector or a matrix."""

from __future__ import annotations

from collections.abc import Callable

from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.shapes import fit
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.queries import has
from derive.terms import ONE, Diag, Entry, Stack, Term, fresh, index, is_vector, length, mul, transpose
from derive.terms.shapes import require_same


def applies(elaborate: Elaborator, *operands: Term) -> bool:
    """An author who writes ⊙ means it. Otherwise a vector under a function is more likely a wrong guess of ours."""
    if not elaborate.infers or not any(operand.shape for operand in operands):
        return False
    written = (*elaborate.sides, *(found.property.value for found in elaborate.unfolded))
    if any(has(form, f.Hadamard) for form in written):
        return True
    return all(not operand.shape or is_vector(operand) for operand in operands) and elaborate.chooses(Choice.ENTRYWISE)


def each(function: Callable[..., Term], *operands: Term) -> Term:
    """A scalar among the operands serves for every entry."""
    whole, *others = (operand for operand in operands if operand.shape)
    for other in others:
        require_same(whole.shape, other.shape, "pair the entries of")
    taken = frozenset().union(*(operand.free for operand in operands))
    row = fresh(index("i"), taken)
    column = fresh(index("j"), {row, *taken})
    places = (row,) if is_vector(whole) else (row, column)
    cell = function(*(Entry(operand, places) if operand.shape else operand for operand in operands))
    if not is_vector(whole):
        return Stack(row, transpose(Stack(column, cell, whole.shape[1])), whole.shape[0])
    stacked = Stack(row, cell, length(whole))
    return stacked if whole.shape[1] == ONE else transpose(stacked)


@elaborates(f.Hadamard)
def product(elaborate: Elaborator, form: f.Hadamard) -> Term:
    left, right = fit(elaborate, (form.left, form.right))
    require_same(left.shape, right.shape, "multiply the entries of")
    if not left.shape:
        return mul(left, right)
    if is_vector(left):
        return mul(Diag(left), right) if left.shape[1] == ONE else mul(left, Diag(right))
    return each(mul, left, right)
