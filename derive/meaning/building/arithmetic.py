"""Numbers, sums, products, powers, built-in functions and matrices."""

from __future__ import annotations

from fractions import Fraction

from derive.meaning import forms
from derive.meaning.building.builder import Again, Builder, builds
from derive.meaning.building.names import call_arguments, unknown_function
from derive.meaning.building.shapes import fit, promote, shape_key
from derive.meaning.building.variables import learn_positive, whole_number
from derive.meaning.errors import ReadingError
from derive.meaning.forms import form, is_capital, key_of, operands
from derive.syntax import Node
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Apply,
    Block,
    Cases,
    Det,
    Diag,
    Div,
    E,
    Entry,
    Filled,
    Named,
    Norm,
    Num,
    Pow,
    Relation,
    Rounded,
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
    power,
    rows_and_columns,
    sub,
    substitute,
    transpose,
)
from derive.terms.shapes import require_same, require_square


@builds("number")
def number(build: Builder, node: Node) -> Term:
    digits = node.text.removesuffix("...")
    value, last_place = Fraction(digits), Fraction(1, 10 ** len(digits.partition(".")[2]))
    if digits != node.text:
        slack = 0 if build.strict else last_place / 2  # notes may round the last digit before the dots
        return Rounded(value + (last_place - slack) / 2, (last_place + slack) / 2, digits + r"\ldots")
    measured = node in build.sides or len(digits.strip("0.")) > 1  # an input such as 0.5 or 0.001 is exact
    if "." in digits and measured and not build.strict and build.option("rounded"):
        build.notes["decimals are rounded"] = None
        cut_off = last_place / 4 * (node in build.sides)  # a result may also be cut off after its last digit
        return Rounded(value + cut_off, last_place / 2 + cut_off, digits)
    return Num(value)


@builds("add")
def added(build: Builder, node: Node) -> Term:
    return add(*fit(build, node.children))


@builds("neg")
def negated(build: Builder, node: Node) -> Term:
    return neg(build(node.children[0]))


@builds("div")
def divided(build: Builder, node: Node) -> Term:
    return div(*map(build, node.children))


@builds("mul")
def multiplied(build: Builder, node: Node) -> Term:
    factors: list[Term] = []
    dotted = False
    for child in node.children:
        if child.kind == "dot":
            dotted = True
            continue
        factor, left = build(child), factors[-1].shape if factors else ()
        # What follows a matrix is a vector, unless the author would have set it in bold.
        after_matrix = left and left[1] != ONE and child.kind in ("symbol", "add", "call", "expect")
        may_be_plain = not build.scope.bold_vectors or (left[:1] == (ONE,) and child is node.children[-1])
        if after_matrix and may_be_plain and not factor.shape and promote(build, child):
            raise Again
        if dotted and left and factor.shape and left[1] == factor.shape[1] == ONE:
            factors[-1] = transpose(factors[-1])
        factors.append(factor)
        dotted = False
    return mul(*factors)


@builds("pow")
def raised(build: Builder, node: Node) -> Term:
    if node.children[1] == forms.MINUS_ONE and is_capital(node.children[0].text) and not build.strict:
        build.guesses.learn("matrices")
    base, exponent = map(build, node.children)
    if base == E:
        return apply("exp", exponent)
    if isinstance(base, Named) and exponent == Num(Fraction(2)) and _is(base.value, "sqrt"):
        return Named(f"{base.name}^2", base.value.children[0])
    whole = exponent.value.denominator == 1 if isinstance(exponent, Num) else _is_integer(exponent)
    if not whole:
        learn_positive(build, node.children[0])
    return power(base, exponent)


def _is(term: Term, function: str) -> bool:
    return isinstance(term, Apply) and term.function == function


def _is_integer(term: Term) -> bool:
    return all(variable.domain.integer for variable in term.free) and not any(
        isinstance(part, Div) for part in term.walk()
    )


@builds("transpose")
def transposed(build: Builder, node: Node) -> Term:
    inner = node.children[0]
    if not build.strict and not (node.text == "T" and build.guesses.get("integer", "T")):
        build.guesses.learn("matrices")
        if inner.kind == "symbol":
            build.guesses.learn("transposed", shape_key(inner))
    term = build(inner)
    if not term.shape and node.text == "T" and ("T" in build.scope.firm_letters or build.guesses.get("integer", "T")):
        return build(form("pow", inner, forms.symbol("T")))
    if not term.shape and promote(build, inner):
        raise Again
    return transpose(term)


@builds("apply")
def applied(build: Builder, node: Node) -> Term:
    if node.text in ("log", "sqrt", "gamma", "beta", "digamma"):
        for child in node.children:
            learn_positive(build, child)
    if node.text in ("factorial", "binomial"):
        for part in operands(form("row", *node.children)):
            if part.kind == "symbol":
                build.guesses.learn("count", key_of(part))
    if node.text in ("gamma", "beta", "digamma"):
        build.notes[f"{node.text} is the special function of that name"] = None
    arguments = tuple(map(build, node.children))
    if node.text == "log" and isinstance(arguments[0], Named) and _is(arguments[0].value, "exp"):
        return arguments[0].value.children[0]
    if node.text == "sqrt" and arguments[0].shape and not is_vector(arguments[0]):
        return Pow(arguments[0], Num(Fraction(1, 2)))
    return apply(node.text, *arguments)


def _matrix_operand(build: Builder, node: Node, kind: str) -> Term:
    if not build.strict:
        build.guesses.learn("matrices")
    term = build(node)
    if not term.shape and build.guesses.settled and promote(build, node, kind):
        raise Again
    if term.shape:
        build.guesses.proper.add(term.shape)  # nobody takes the trace or the norm of a number
    return term


@builds("trace", "det")
def trace_or_determinant(build: Builder, node: Node) -> Term:
    matrix = _matrix_operand(build, node.children[0], "matrix")
    return matrix if not matrix.shape else Trace(matrix) if node.kind == "trace" else Det(matrix)


@builds("bars")
def bars(build: Builder, node: Node) -> Term:
    inside = build(node.children[0])
    return apply("abs", inside) if not inside.shape else Norm(inside) if is_vector(inside) else Det(inside)


@builds("norm")
def norm(build: Builder, node: Node) -> Term:
    inside = _matrix_operand(build, node.children[0], "vector")
    if not inside.shape:
        return apply("abs", inside)
    frobenius = node.text in ("F", r"\mathrm{F}", r"\operatorname{Fro}", r"\mathcal{F}")
    if frobenius or (is_vector(inside) and node.text in ("", "1", "2", r"\infty")):
        return Norm(inside, {"1": "1", r"\infty": "inf"}.get(node.text, "2"))
    if build.strict:
        raise ReadingError("of the norms of a matrix, only Frobenius's is known")
    return unknown_function(build, node, rf"\|#\|_{{{node.text}}}", (inside,), positive=True)


@builds("inner")
def inner_product(build: Builder, node: Node) -> Term:
    left, right = (_matrix_operand(build, child, "vector") for child in node.children)
    product = mul(transpose(left), right)
    return Trace(product) if product.shape else product


@builds("diag")
def diagonal(build: Builder, node: Node) -> Term:
    vector = _matrix_operand(build, node.children[0], "vector")
    if vector.shape and not is_vector(vector):
        require_square(vector, "a diagonal")
        place = fresh(index("i"), vector.free)
        return Stack(place, Entry(vector, (place, place)), vector.shape[0])
    return Diag(vector.children[0] if isinstance(vector, Transpose) else vector) if vector.shape else vector


@builds("table")
def table(build: Builder, node: Node) -> Term:
    if any(part.kind == "symbol" and part.text == "e" for row in node.children for part in row.children):
        build.guesses.learn("in a table", "e")
    rows = [[_stacked(build, row)] if row.kind == "stack" else _cells(build, row) for row in node.children]
    matrix = _blocks(rows)
    # A list in brackets is a row, unless the relation fits only if it is a column.
    return transpose(matrix) if node.text == "tuple" and build.option("lists are columns") else matrix


def _cells(build: Builder, row: Node) -> list[Term]:
    return [
        transpose(_stacked(build, cell, across=True)) if cell.kind == "stack" else build(cell) for cell in row.children
    ]


def _blocks(rows: list[list[Term]]) -> Term:
    if len(rows) == 1 and len(rows[0]) == 1:
        return rows[0][0]
    if len({len(row) for row in rows}) != 1:
        raise ReadingError("the rows of a matrix differ in length")
    if any(cell.shape for row in rows for cell in row):  # a 0 among blocks takes the size that fits
        heights = [next((rows_and_columns(cell)[0] for cell in row if cell != ZERO), ONE) for row in rows]
        widths = [
            next((rows_and_columns(cell)[1] for cell in column if cell != ZERO), ONE)
            for column in zip(*rows, strict=True)
        ]
        rows = [
            [
                Filled(ZERO, (height, width)) if cell == ZERO and (height, width) != (ONE, ONE) else cell
                for width, cell in zip(widths, row, strict=True)
            ]
            for height, row in zip(heights, rows, strict=True)
        ]
    return Block(tuple(map(tuple, rows)))


@builds("stack")
def listed(build: Builder, node: Node) -> Term:
    return _stacked(build, node, across=True)


def _stacked(build: Builder, node: Node, across: bool = False) -> Term:
    """The members of a run with dots, one below the other. Those written side by side are transposed first."""
    letter, first, last, body = node.children
    variable = build.new_variable(index(letter.text))
    low, high = whole_number(build, first), whole_number(build, last)
    build.limits[variable] = (low, high)
    with build.binding({letter: variable}):
        member = _blocks([_cells(build, body)]) if body.kind == "row" else build(body)
    if high == INFINITY:
        raise ReadingError("a vector has no end")
    if low != ONE:
        offset = Num(low.value - 1) if isinstance(low, Num) else sub(low, ONE)
        member, high = substitute(member, {variable: add(variable, offset)}), sub(high, offset)
    return Stack(variable, transpose(member) if across else member, high)


def comparison(build: Builder, node: Node) -> Relation:
    if node.kind != "relation" or node.text not in COMPARISONS:
        raise ReadingError("a condition is not a comparison")
    return Relation(COMPARISONS[node.text], *fit(build, node.children))


@builds("cases")
def cases(build: Builder, node: Node) -> Term:
    conditions = tuple(tuple(comparison(build, test) for test in row.children[1:]) for row in node.children)
    return Cases(conditions, tuple(fit(build, [row.children[0] for row in node.children])))


def _entrywise_product(left: Term, right: Term) -> Term:
    require_same(left.shape, right.shape, "multiply the entries of")
    if not left.shape:
        return mul(left, right)
    if is_vector(left):
        return mul(Diag(left), right) if left.shape[1] == ONE else mul(left, Diag(right))
    row = fresh(index("i"), left.free | right.free)
    column = fresh(index("j"), {row, *left.free, *right.free})
    cell = mul(Entry(left, (row, column)), Entry(right, (row, column)))
    return Stack(row, transpose(Stack(column, cell, left.shape[1])), left.shape[0])


@builds("opaque", "relation", "law")
def opaque(build: Builder, node: Node) -> Term:
    """Notation that we do not know is some function of what stands inside it."""
    if node.text == r"(# \odot #)":
        return _entrywise_product(*fit(build, node.children))
    if build.strict:
        raise ReadingError(f"the meaning of {node.text.replace('#', '·')} is not known")
    name = f"[# {node.text} #]" if node.kind == "relation" else node.text
    bound = [
        term
        for letter, term in (*build.bound.items(), *build.parameters.items())
        if letter.text in name.replace("{", " ").replace("}", " ").split()
    ]
    arguments = call_arguments(build, node.children)
    return unknown_function(build, node, name.replace("#", r"\cdot") if bound else name, (*arguments, *bound))
