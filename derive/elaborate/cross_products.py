"""When `×` is the cross product, and its value."""

from __future__ import annotations

from derive.context import facts
from derive.elaborate import clues
from derive.elaborate.bases import unit_vectors
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.names import Accent
from derive.forms.queries import all_names, find, key_of, names_in
from derive.terms import ONE, Block, Entry, Term, length, mul, number, sub, transpose
from derive.terms.shapes import require_same

_SPACE = (number(3), ONE)


def of(left: Term, right: Term) -> Term:
    for vector in (left, right):
        require_same((length(vector), ONE), _SPACE, "take the cross product of")
    a, b = ([Entry(vector, (number(place),)) for place in (1, 2, 3)] for vector in (left, right))
    column = Block(tuple((sub(mul(a[i], b[j]), mul(a[j], b[i])),) for i, j in ((1, 2), (2, 0), (0, 1))))
    return column if left.shape[1] == ONE else transpose(column)


def is_suggested(elaborate: Elaborator, *factors: Form) -> bool:
    """By the topic, or by î and ĵ."""
    if elaborate.scope.speaks_of(facts.Topic.CROSS_PRODUCTS):
        return True
    axes = {axis.subject for axis in unit_vectors(elaborate.sides)}
    return all(axes.intersection(find(f.Symbol, factor)) for factor in factors)


def needs_two_vectors(elaborate: Elaborator, left: Form, right: Form) -> bool:
    """Beside a vector, `η × g` only scales it. Not so a unit vector ŷ, or a factor of a triple product."""
    if not names_in(left) or not names_in(right):
        return False
    is_unit = any(isinstance(part, f.Symbol) and Accent.HAT in part.name.accents for part in (left, right))
    products = find(f.Mul, *elaborate.sides)
    is_nested = any(f.Times(cross=True) in inner.children for product in products for inner in product.factors)
    is_triple = is_nested and any(f.Times() in product.factors for product in products)
    is_latin = all(name.letter.isalpha() for name in all_names((left, right)))  # `η × (λ × w)` scales twice
    return is_unit or is_triple or (is_latin and any(f.Times(cross=True) in part.children for part in (left, right)))


def shows_vector(elaborate: Elaborator, factor: Form) -> bool:
    """Whether this learns that the bold capital of `v × B` is no matrix."""
    if not isinstance(factor, f.Symbol) or not (factor.name.is_bold and factor.name.is_capital and elaborate.infers):
        return False
    is_new = not elaborate.inference.peek(clues.RANK, key_of(factor))
    elaborate.inference.learn(clues.RANK, key_of(factor), clues.Rank.VECTOR)
    return is_new


def is_swapped(elaborate: Elaborator, left: Form, right: Form) -> bool:
    """Nobody turns `a × b` round, unless it is a cross product."""
    rows = (product.factors for product in find(f.Mul, *elaborate.sides))
    triples = (row[place : place + 3] for row in rows for place in range(len(row)))
    return bool(names_in(left) and names_in(right)) and (right, f.Times(cross=True), left) in triples


def is_scale_of_vector(product: f.Mul, factor: Form) -> bool:
    """As the m of `r × m v` is."""
    later = product.factors[product.factors.index(factor) + 1 :]
    return not any(isinstance(part, f.Times) for part in later) and any(name.is_bold for name in all_names(later))
