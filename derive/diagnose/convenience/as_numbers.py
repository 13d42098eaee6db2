"""Readings that take a vector or a matrix for something smaller, so that no lost transpose or swap shows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.context import facts
from derive.context.facts import Force
from derive.context.links import Link
from derive.elaborate.recipes import Reading
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.queries import find, is_plain, operands, spell
from derive.terms import ONE


def commutes_capitals(link: Link, reading: Reading) -> bool:
    """Nobody turns round a product of numbers for nothing, so the capitals of `BKx = KBx` may well be matrices."""
    sides = link.sides(reading.recipe.choices)
    parts = operands(*sides)
    if not all(isinstance(part, f.Add | f.Neg | f.Mul | f.Symbol) for part in parts):
        return False
    if not _are_numbers_by_default(link, reading):
        return False
    left, right = ({pair for product in find(f.Mul, side) for pair in _in_order(product)} for side in sides)
    return any((second, first) in right - left for first, second in left)


def reorders_cross_product(link: Link, reading: Reading) -> bool:
    """Nor does anybody turn round `r × F`, or move the brackets of `a × (b × c)`, just to multiply numbers."""
    parts = operands(*link.sides(reading.recipe.choices))
    is_bare = all(isinstance(part, f.Mul | f.Symbol | f.Neg) or part == f.Times(cross=True) for part in parts)
    is_crossed = all(f.Times(cross=True) in side.walk() for side in link.sides(reading.recipe.choices))
    return is_bare and is_crossed and not reading.definitions and _are_numbers_by_default(link, reading)


def _are_numbers_by_default(link: Link, reading: Reading) -> bool:
    is_described = any(link.scope.of_kind(kind) for kind in (facts.Shaped, facts.Bounded, facts.Numbered))
    is_assumed = any(fact not in reading.definitions for fact in reading.facts)
    return not (is_described or is_assumed or any(name.dims for name in reading.claim.variables))


def takes_matrix_for_number(link: Link, reading: Reading) -> bool:
    """The text's shapes do not fit, and may be meant for other letters. But among numbers no lost transpose shows."""
    shapes = link.scope.of_kind(facts.Shaped) if Choice.OTHER_SHAPES in reading.choices else ()
    stated = (fact.subject for fact in shapes if fact.force >= Force.CURRENT and fact.property.dims)
    matrices = {symbol.name.latex for symbol in stated if is_plain(symbol) and symbol.name.is_capital}
    return any(name.name in matrices and not name.dims for name in reading.claim.variables)


def unfolds_matrix_to_number(link: Link, reading: Reading) -> bool:
    """After "the matrix A = M - N", M and N are no numbers."""
    stated = {fact.subject for fact in link.scope.of_kind(facts.Shaped) if len(fact.property.dims) == 2}
    sums = (found for found in reading.definitions if isinstance(found.property.value, f.Add))
    capitals = (found.subject for found in sums if is_plain(found.subject) and found.subject.name.is_capital)
    return not stated.isdisjoint(capitals) and not any(part.shape for part in reading.claim.relation.walk())


def takes_matrix_for_square(link: Link, reading: Reading) -> bool:
    """The text gives it two sizes, and so it has no inverse."""
    shapes = link.scope.of_kind(facts.Shaped) if Choice.OTHER_SHAPES in reading.choices else ()
    oblong = {fact.subject for fact in shapes if fact.force >= Force.CURRENT and len({*fact.property.forms}) == 2}
    return any(power.base in oblong for power in find(f.Pow, *link.sides(reading.recipe.choices)))


def takes_vector_for_number(link: Link, reading: Reading) -> bool:
    """A name is transposed, or bold and said to be a vector, and yet the shapes fit only if it is a number."""
    sides = link.sides(reading.recipe.choices)
    turned = (part.operand for part in find(f.Transpose, *sides))
    symbols = [operand for operand in turned if isinstance(operand, f.Symbol)]
    if Choice.OTHER_SHAPES in reading.choices:
        symbols += [symbol for symbol in find(f.Symbol, *sides) if symbol.name.is_bold]
    numbers = {name.name for name in reading.claim.variables if not name.dims and name.name in reading.guessed}
    unsaid = (symbol for symbol in symbols if not _is_said_scalar(link, symbol))
    return any({spell(symbol), spell(symbol, range(len(symbol.scripts)))} & numbers for symbol in unsaid)


def takes_matrix_for_row(link: Link, reading: Reading) -> bool:
    """`x A x` has lost a transpose, though its shapes fit if A is a row."""
    rows = {name.name for name in reading.claim.variables if name.dims and name.dims[0] == ONE != name.dims[1]}
    columns = {name.name for name in reading.claim.variables if name.dims and name.dims[1] == ONE}
    known_rows = {fact.subject for fact in link.scope.of_kind(facts.Shaped) if fact.property.dims[:1] == (f.ONE,)}
    products = find(f.Mul, *link.sides(reading.recipe.choices)) if rows else ()
    return any(
        spell(first) in columns and spell(second) in rows and second.name.is_capital and second not in known_rows
        for product in products
        for first, second, _ in zip(product.factors, product.factors[1:], product.factors[2:], strict=False)
        if is_plain(first) and is_plain(second) and not first.name.is_capital
    )


def _is_said_scalar(link: Link, symbol: f.Symbol) -> bool:
    return any(not fact.property.dims for fact in link.scope.about(symbol, facts.Shaped))


def _in_order(product: f.Mul) -> Iterator[tuple[f.Symbol, f.Symbol]]:
    for first, second in pairwise(product.factors):
        pairs = ((one, other) for one in find(f.Symbol, first) for other in find(f.Symbol, second))
        yield from (pair for pair in pairs if all(letter.name.is_capital for letter in pair))
