"""Transposes, traces, norms, and matrices that are written out."""

from __future__ import annotations

from derive.context import facts
from derive.context.facts import Use
from derive.elaborate import clues, complex_numbers, events
from derive.elaborate.bases import by_first_row
from derive.elaborate.clues import Rank
from derive.elaborate.domains import whole_number
from derive.elaborate.elaborator import Again, Elaborator, elaborates
from derive.elaborate.shapes import promote
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import find, has, is_matrix_like, is_plain, key_of, label_of, operands, variables_of
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Block,
    Call,
    Cases,
    Det,
    Diag,
    Entry,
    Filled,
    Norm,
    Num,
    Relation,
    Stack,
    Term,
    Trace,
    Transpose,
    add,
    apply,
    div,
    fresh,
    index,
    is_vector,
    mul,
    neg,
    rows_and_columns,
    sub,
    substitute,
    transpose,
)
from derive.terms.shapes import require_same, require_square

_T = f.symbol("T")
_FROBENIUS = ("F", r"\mathrm{F}", r"\operatorname{Fro}", r"\mathcal{F}")
_VECTOR_NORMS = {"": "2", "2": "2", "1": "1", r"\infty": "inf"}


@elaborates(f.Transpose)
def transposed(elaborate: Elaborator, form: f.Transpose) -> Term:
    operand, inference = form.operand, elaborate.inference
    is_power = form.may_be_power and _is_power(elaborate, operand)
    if elaborate.infers and not is_power:
        inference.note(clues.MATRICES)
        if isinstance(operand, f.Symbol):
            inference.note(clues.TRANSPOSED, key_of(operand))
    term = elaborate(operand)
    if not term.shape and is_power:
        return elaborate(f.Pow(operand, _T))
    if not term.shape and promote(elaborate, operand):
        raise Again
    return transpose(term)


def _is_power(elaborate: Elaborator, base: Form) -> bool:
    """Whether a plain T on this base, should it be a scalar, is an exponent: `(1 + r)^T`, but not `(x^T y)^T`."""
    if _T.name in elaborate.scope.declared or elaborate.inference.shows(clues.INTEGER, key_of(_T)):
        return True
    if is_matrix_like(base) or has(base, f.Transpose):
        return False
    adds_number = isinstance(base, f.Add) and any(isinstance(term, f.Number) for term in base.terms)
    names_value = elaborate.scope.is_used_as(_T, Use.VALUE) and not any(map(_has_factor_after, elaborate.sides))
    return not elaborate.infers or adds_number or isinstance(base, f.Number) or names_value


def _has_factor_after(side: Form) -> bool:
    return any(isinstance(factor, f.Transpose) for product in find(f.Mul, side) for factor in product.factors[:-1])


def _matrix_operand(elaborate: Elaborator, form: Form, rank: Rank) -> Term:
    elaborate.inference.note(clues.MATRICES)
    term = elaborate(form)
    if not term.shape and elaborate.inference.settled and promote(elaborate, form, rank):
        raise Again
    if term.shape:
        elaborate.inference.proper.add(term.shape)  # nobody takes the trace or the norm of a number
    return term


@elaborates(f.Trace, f.Det)
def trace_or_determinant(elaborate: Elaborator, form: f.Trace | f.Det) -> Term:
    if isinstance(form, f.Det) and (expanded := by_first_row(form.operand)):
        return elaborate(expanded)
    matrix = _matrix_operand(elaborate, form.operand, Rank.MATRIX)
    return matrix if not matrix.shape else Trace(matrix) if isinstance(form, f.Trace) else Det(matrix)


@elaborates(f.Bars)
def bars(elaborate: Elaborator, form: f.Bars) -> Term:
    if count := events.size(elaborate, form):
        return count
    if expanded := by_first_row(form.operand):
        return elaborate(expanded)
    inside = elaborate(form.operand)
    if inside.shape and not is_vector(inside):
        return Det(inside)
    return Norm(inside) if inside.shape else complex_numbers.modulus(inside)


@elaborates(f.Norm)
def norm(elaborate: Elaborator, form: f.Norm) -> Term:
    inside = _matrix_operand(elaborate, form.operand, Rank.VECTOR)
    if not inside.shape:
        return complex_numbers.modulus(inside)
    is_unsaid = not form.order and elaborate.infers and elaborate.scope.speaks_of(facts.Topic.OTHER_NORMS)
    is_unsaid &= not find(f.Inner, *elaborate.sides)
    if form.order in _FROBENIUS or (is_vector(inside) and form.order in _VECTOR_NORMS and not is_unsaid):
        return Norm(inside, _VECTOR_NORMS.get(form.order, "2"))
    if not elaborate.infers:
        raise ReadingError("of the norms of a matrix, only Frobenius's is known")
    if not is_vector(inside) and _may_be_frobenius(elaborate, form) and elaborate.chooses(Choice.FROBENIUS):
        elaborate.record.tentative = True
        return Norm(inside, "2")
    if is_vector(inside) and (weight := _weight(elaborate, form.order)):
        return apply("sqrt", mul(transpose(inside), weight, inside))
    elaborate.record.guessed.add(label := rf"\|#\|_{{{form.order}}}")
    elaborate.record.tentative = True
    if form.order == "0" or not elaborate.chooses(Choice.SCALING_NORMS):
        return Call(label, (inside,), positive=True)
    length = Norm(inside, "2")
    both_ways = (Call(label, (div(way, length),), positive=True) for way in (inside, neg(inside)))
    return mul(length, add(*both_ways))


def _may_be_frobenius(elaborate: Elaborator, form: f.Norm) -> bool:
    """Elsewhere it is as often the spectral norm, but notes seldom differentiate that."""
    return form.order in ("", "2") and form in operands(*find(f.Derivative, *elaborate.sides))


@elaborates(f.Inner)
def inner_product(elaborate: Elaborator, form: f.Inner) -> Term:
    weight = _weight(elaborate, form.space)
    if form.space and not weight:
        return elaborate(f.Opaque(rf"\langle #, # \rangle_{{{form.space}}}", (form.left, form.right)))
    left, right = (_matrix_operand(elaborate, side, Rank.VECTOR) for side in (form.left, form.right))
    elaborate.record.tentative |= any(unit.name in conventions.IMAGINARY_UNITS for unit in find(f.Symbol, form))
    if complex_numbers.is_complex(left) or complex_numbers.is_complex(right):
        raise ReadingError("either side of a complex inner product may be the conjugated one")
    if left.shape and right.shape:
        require_same(left.shape, right.shape, "take the inner product of")
    product = mul(transpose(left), weight, right) if weight else mul(transpose(left), right)
    return Trace(product) if product.shape else product


def _weight(elaborate: Elaborator, subscript: str) -> Term | None:
    """The positive definite matrix of `‖x‖_A` or `‖x‖_{Σ^{-1}}`, or one that stands for a Hilbert space."""
    letter = f.symbol(subscript.removesuffix("^{-1}"))
    if letter.name.bare not in conventions.WEIGHTS or not elaborate.chooses(Choice.WEIGHTED_NORMS):
        return None
    elaborate.record.tentative = True  # some write the covariance there, and mean its inverse
    elaborate.inference.learn(clues.RANK, key_of(letter), Rank.MATRIX)
    elaborate.inference.note(clues.COVARIANCE, key_of(letter))
    return elaborate(f.Pow(letter, f.MINUS_ONE) if subscript.endswith("^{-1}") else letter)


@elaborates(f.Diag)
def diagonal(elaborate: Elaborator, form: f.Diag) -> Term:
    vector = _matrix_operand(elaborate, form.operand, Rank.VECTOR)
    if vector.shape and not is_vector(vector):
        require_square(vector, "a diagonal")
        place = fresh(index("i"), vector.free)
        return Stack(place, Entry(vector, (place, place)), vector.shape[0])
    return Diag(vector.children[0] if isinstance(vector, Transpose) else vector) if vector.shape else vector


@elaborates(f.Table)
def table(elaborate: Elaborator, form: f.Table) -> Term:
    match form:
        case f.Table((f.Row((low, high)),), True) if _is_interval(elaborate, form):
            elaborate.record.notes["± gives the ends of the interval"] = None
            is_lower = Relation("<", elaborate(f.EitherSign()), ZERO)
            return Cases(((is_lower,), ()), (elaborate(low), elaborate(high)))
        case f.Table((f.Row((left, right)),), True) if _may_be_products(elaborate):
            return elaborate(f.Inner(left, right))
    for cell in (cell for row in form.rows for cell in row.children):
        if is_plain(cell) and cell.name in conventions.EULER:
            elaborate.inference.note(clues.NOT_CONSTANT, cell.name)
        if is_plain(cell) and cell.name in conventions.IDENTITIES and form.rows[1:] and form.rows[0].children[1:]:
            elaborate.inference.note(clues.MATRICES)
    rows = [[_stacked(elaborate, row)] if isinstance(row, f.Stack) else _cells(elaborate, row) for row in form.rows]
    on_diagonal = [row[place] for place, row in enumerate(rows)] if all(len(row) == len(rows) for row in rows) else []
    for block in on_diagonal:
        if block.shape and all(map(elaborate.inference.is_unnamed, block.shape)) and _must_be_square(elaborate, form):
            require_square(block, "a block on the diagonal")
    matrix = _blocks(rows)
    # A list in brackets is a row, unless the relation fits only if it is a column.
    return transpose(matrix) if form.listed and elaborate.chooses(Choice.LISTS_ARE_COLUMNS) else matrix


def _must_be_square(elaborate: Elaborator, table: f.Table) -> bool:
    wholes = (f.Det(table), f.Bars(table), f.Trace(table), f.Pow(table, f.MINUS_ONE))
    return any(part in wholes for part in operands(*elaborate.sides))


def _is_interval(elaborate: Elaborator, pair: f.Table) -> bool:
    """As in `10 ± 3 = (7, 13)`."""
    others = [side for side in elaborate.sides if side != pair]
    return len(others) == 1 and len(find(f.EitherSign, *others)) == 1 and not has(others[0], f.Table)


def _may_be_products(elaborate: Elaborator) -> bool:
    pairs = find(f.Table, *elaborate.sides)
    are_pairs = len(pairs) > 1 and all(pair.listed and len(pair.rows[0].children) == 2 for pair in pairs)
    return are_pairs and all(map(variables_of, pairs)) and elaborate.chooses(Choice.PAIRS_ARE_PRODUCTS)


def _cells(elaborate: Elaborator, row: Form) -> list[Term]:
    return [
        transpose(listed(elaborate, cell)) if isinstance(cell, f.Stack) else elaborate(cell) for cell in row.children
    ]


def _blocks(rows: list[list[Term]]) -> Term:
    if len(rows) == 1 and len(rows[0]) == 1:
        return rows[0][0]
    if len({len(row) for row in rows}) != 1:
        raise ReadingError("the rows of a matrix differ in length")
    if any(cell.shape for row in rows for cell in row):  # a 0 among blocks takes the size that fits
        heights = [next((rows_and_columns(cell)[0] for cell in row if cell != ZERO), ONE) for row in rows]
        columns = zip(*rows, strict=True)
        widths = [next((rows_and_columns(cell)[1] for cell in column if cell != ZERO), ONE) for column in columns]
        rows = [
            [
                Filled(ZERO, (height, width)) if cell == ZERO and (height, width) != (ONE, ONE) else cell
                for width, cell in zip(widths, row, strict=True)
            ]
            for height, row in zip(heights, rows, strict=True)
        ]
    return Block(tuple(map(tuple, rows)))


@elaborates(f.Stack)
def listed(elaborate: Elaborator, form: f.Stack) -> Term:
    return _stacked(elaborate, form, across=True)


def _stacked(elaborate: Elaborator, form: f.Stack, across: bool = False) -> Term:
    """The members of a run with dots, one below the other. Those written side by side are transposed first."""
    assert form.low and form.high
    variable = elaborate.new_variable(index(label_of(form.variable)))
    low, high = whole_number(elaborate, form.low), whole_number(elaborate, form.high)
    elaborate.limits[variable] = (low, high)
    with elaborate.within(elaborate.binding({form.variable: variable})):
        member = _blocks([_cells(elaborate, form.body)]) if isinstance(form.body, f.Row) else elaborate(form.body)
    if high == INFINITY:
        raise ReadingError("a vector has no end")
    if low != ONE:
        offset = Num(low.value - 1) if isinstance(low, Num) else sub(low, ONE)
        member, high = substitute(member, {variable: add(variable, offset)}), sub(high, offset)
    return Stack(variable, transpose(member) if across else member, high)
