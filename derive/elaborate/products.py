"""Products: of numbers, of matrices, and of vectors with a dot or a cross between them."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from derive.context import facts
from derive.elaborate import cross_products, lags
from derive.elaborate.elaborator import Again, Elaborator, elaborates
from derive.elaborate.shapes import promote, promote_all, sets_vectors_in_bold
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Accent, Name
from derive.forms.queries import all_names, find, free_names, has, is_identity, is_matrix_like, is_plain, variables_of
from derive.terms import ONE, Block, Shape, Term, is_vector, mul, rows_and_columns, transpose


class _Factor(NamedTuple):
    form: Form
    shape: Shape


@elaborates(f.Mul)
def multiplied(elaborate: Elaborator, form: f.Mul) -> Term:
    if elaborate.scope.settles(Choice.EINSTEIN) and (summed := _repeated_index(elaborate, form)):
        return elaborate(f.Sum(f.Symbol(summed), form))
    if lagged := lags.applied(elaborate, form):
        return elaborate(lagged)
    if dotted := _dot_product_of_images(elaborate, form):
        return dotted
    factors: list[Term] = []
    times, previous = None, form.factors[0]
    for child in form.factors:
        if isinstance(child, f.Times):
            times = child
            continue
        is_per_cent = isinstance(previous, f.InUnit) and previous.unit == f.PER_CENT
        if is_per_cent and isinstance(child, f.Number) and not times:
            raise ReadingError("a per cent sign between two numbers may be a remainder")
        factor, left = elaborate(child), factors[-1].shape if factors else ()
        if times and times.cross and left and not factor.shape and cross_products.is_scale_of_vector(form, child):
            factors.insert(0, factor)
            continue
        _infer_vector(elaborate, form, _Factor(previous, left), _Factor(child, factor.shape))
        if times:
            _infer_from_sign(elaborate, _Factor(previous, left), times, _Factor(child, factor.shape))
        if not times and left[1:] == factor.shape[1:] == (ONE,) and _has_squared_vector(elaborate):
            times = f.Times()  # whoever writes a² for a · a may write ab for a · b
        if times and left and is_vector(factors[-1]) and factor.shape and is_vector(factor):
            if times.cross and (left[1] == ONE) == (factor.shape[1] == ONE):
                factor = cross_products.of(factors.pop(), factor)
            elif left[1] == factor.shape[1] == ONE:
                factors[-1] = transpose(factors[-1])
            elif left[0] == factor.shape[0] == ONE:
                factor = transpose(factor)
        if factors and isinstance(factors[-1], Block) and isinstance(factor, Block):
            _match_blocks(elaborate, factors[-1], factor)
        factors.append(factor)
        times, previous = None, child
    return mul(*factors)


def squares_by_dot(elaborate: Elaborator, base: Form) -> bool:
    """As in mechanics. In bold, and most of all beside a transpose or a norm, the square may be that of each entry."""
    vectors = [symbol.name for symbol in find(f.Symbol, base) if symbol.name.is_bold]
    has_arrow = any(Accent.ARROW in vector.accents for vector in vectors)
    is_algebra = any(has(side, f.Transpose, f.Norm) for side in elaborate.sides)
    if not elaborate.infers or not vectors or (is_algebra and not has_arrow):
        return False
    elaborate.record.notes["the square of a vector is its dot product with itself"] = None
    elaborate.record.tentative |= not has_arrow
    return True


def _has_squared_vector(elaborate: Elaborator) -> bool:
    squared = (power.base for power in find(f.Pow, *elaborate.sides) if power.exponent == f.TWO)
    return any(isinstance(base, f.Symbol) and squares_by_dot(elaborate, base) for base in squared)


def _infer_vector(elaborate: Elaborator, product: f.Mul, left: _Factor, right: _Factor) -> None:
    """Raises `Again` where a factor that was taken for a number is a vector, by its neighbour."""
    if not left.shape and right.shape and _is_outer_product(elaborate, left.form, right.form):
        if promote(elaborate, left.form):
            raise Again
    elif left.shape and left.shape[1] != ONE and not right.shape:
        # What follows a matrix is a vector, unless the author would have set it in bold.
        closes_row = left.shape[0] == ONE and right.form is product.factors[-1]
        may_be_vector = isinstance(right.form, f.Symbol | f.Add | f.Call | f.Expect) and not _is_square(
            elaborate, product
        )
        if may_be_vector and (closes_row or not sets_vectors_in_bold(elaborate)) and promote(elaborate, right.form):
            raise Again


def _is_square(elaborate: Elaborator, product: f.Mul) -> bool:
    """As the Ah of I + Ah is."""
    sums = (total.terms for total in find(f.Add, *elaborate.sides) if product in total.terms)
    return any(is_identity(term) for terms in sums for term in terms)


def _infer_from_sign(elaborate: Elaborator, left: _Factor, times: f.Times, right: _Factor) -> None:
    """Raises `Again` where the dot or the cross shows that both are vectors."""
    forms, numbers = (left.form, right.form), [factor.form for factor in (left, right) if not factor.shape]
    elaborate.record.tentative |= times.cross and bool(numbers) and cross_products.is_swapped(elaborate, *forms)
    if times.cross and left.shape[1:] == (ONE,) and cross_products.shows_vector(elaborate, right.form):
        raise Again
    if len(numbers) == 2 and all(map(variables_of, forms)):
        are_vectors = (times.cross and cross_products.is_suggested(elaborate, *forms)) or _are_dotted(elaborate, *forms)
        if are_vectors and promote_all(elaborate, forms):
            raise Again
    elif len(numbers) == 1 and times.cross and cross_products.needs_two_vectors(elaborate, *forms):
        if promote(elaborate, numbers[0]):
            raise Again
        raise ReadingError("it is not clear whether × is a cross product", Reason.AMBIGUOUS)


def _are_dotted(elaborate: Elaborator, left: Form, right: Form) -> bool:
    """By the topic. A Greek letter or a capital before a dot is more likely a scale or a matrix."""
    letters = [part.name.letter for part in (left, right) if is_plain(part)]
    are_small = len(letters) == 2 and all(letter.islower() and letter.isalpha() for letter in letters)
    return are_small and elaborate.scope.speaks_of(facts.Topic.VECTORS) and not sets_vectors_in_bold(elaborate)


def _dot_product_of_images(elaborate: Elaborator, form: f.Mul) -> Term | None:
    """In `Ax · By` the matrices act first."""
    dots = [place for place, factor in enumerate(form.factors) if isinstance(factor, f.Times)]
    if len(dots) != 1 or len(form.factors) < 4 or form.factors[dots[0]] != f.Times():
        return None
    halves = form.factors[: dots[0]], form.factors[dots[0] + 1 :]
    leading = [symbol.name.is_capital for half in halves for symbol in find(f.Symbol, *half[:-1])]
    if not leading or not all(leading) or any(s.name.is_capital for half in halves for s in find(f.Symbol, half[-1])):
        return None
    left, right = (elaborate(f.product(half)) for half in halves)
    return mul(transpose(left), right) if left.shape[1:] == right.shape[1:] == (ONE,) else None


def _repeated_index(elaborate: Elaborator, form: f.Mul) -> Name | None:
    """One that just two factors have, and that no sum binds. Only where the text says so: it may be a lost sum."""
    letters = list(map(free_names, form.factors))
    unbound = sorted(conventions.SURE_INDICES - elaborate.indices)
    found = next((index for index in unbound if sum(index in own for own in letters) == 2), None)
    in_scripts = all_names(script for symbol in find(f.Symbol, form) for script in symbol.scripts)
    return found if found in in_scripts and elaborate.chooses(Choice.EINSTEIN) else None


def _is_outer_product(elaborate: Elaborator, left: Form, right: Form) -> bool:
    """The u of `u v^T` is no number if it follows a matrix elsewhere, as in `A^{-1} u`."""
    if not (is_plain(left) and isinstance(right, f.Transpose)) or sets_vectors_in_bold(elaborate):
        return False
    pairs = (pair for product in find(f.Mul, *elaborate.sides) for pair in pairwise(product.factors))
    return any(second == left and is_matrix_like(first) for first, second in pairs)


def _match_blocks(elaborate: Elaborator, left: Block, right: Block) -> None:
    """Blocks that are multiplied are cut alike."""
    for cell, row in zip(left.rows[0], right.rows, strict=False) if len(left.rows[0]) == len(right.rows) else ():
        width, height = rows_and_columns(cell)[1], rows_and_columns(row[0])[0]
        if width != height and elaborate.infers and elaborate.inference.unify(width, height):
            raise Again
