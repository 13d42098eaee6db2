"""The unit vectors of space, as physics and vector calculus write them: î, ĵ, k̂ and their kin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.context import facts
from derive.context.facts import Fact, FactSource
from derive.context.matching import Definition
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find, spell

_FONTS = (r"\hat{%s}", r"\vec{%s}", r"\mathbf{%s}", r"\hat{\mathbf{%s}}")
_AXES = tuple(f.Script(letter, f.symbol(letter)) for letter in "xyz")
_BASES = (
    *(tuple(f.symbol(font % letter) for letter in "ijk") for font in _FONTS),
    tuple(f.symbol(rf"\hat{{{letter}}}") for letter in (r"\imath", r"\jmath", "k")),
    tuple(f.symbol(rf"\hat{{\mathbf{{{letter}}}}}") for letter in "xyz"),
    *(tuple(f.Symbol(f.symbol(font % "e").name, (axis,)) for axis in _AXES) for font in _FONTS),
)
_ESTIMATES = tuple(f.symbol(rf"\hat{{{letter}}}") for letter in "xyz")  # unit vectors only beside a cross product


def unit_vectors(sides: Sequence[Form]) -> Iterator[Definition]:
    """Their columns, where a basis is in use."""
    symbols = set(find(f.Symbol, *sides))
    is_crossed = f.Times(cross=True) in find(f.Times, *sides)
    basis = max((*_BASES, *[_ESTIMATES] * is_crossed), key=lambda letters: len(symbols.intersection(letters)))
    # Two of them may as well be estimates or errors, or a wave vector and a current. Not so i and j.
    if not symbols.issuperset(basis[:2] if basis[0].name.letter in ("i", r"\imath") else basis):
        return
    axes = basis if is_crossed or basis[2] in symbols else basis[:2]
    meaning = f"{', '.join(map(spell, axes))} are the unit vectors of the axes"
    for axis in axes:
        column = f.Table(tuple(f.Row((f.ONE if other == axis else f.ZERO,)) for other in axes))
        yield Fact(axis, facts.Equals(column, in_words=meaning), FactSource.CONVENTION)


def by_first_row(table: Form) -> Form | None:
    """The determinant that stands for a cross product, whose first row is a basis, as the sum that it abbreviates."""
    rows = [row.children for row in table.rows] if isinstance(table, f.Table) else []
    if [len(row) for row in rows] != [3, 3, 3] or rows[0] not in (*_BASES, _ESTIMATES):
        return None
    basis, upper, lower = rows
    minors = (f.less(f.Mul((upper[i], lower[j])), f.Mul((upper[j], lower[i]))) for i, j in ((1, 2), (2, 0), (0, 1)))
    return f.Add(tuple(f.Mul(pair) for pair in zip(minors, basis, strict=True)))
