"""Sums, products, powers, built-in functions and cases."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from itertools import pairwise

from derive.context import facts
from derive.elaborate import clues, complex_numbers, entrywise, exponentials, operations
from derive.elaborate.bases import unit_vectors
from derive.elaborate.domains import learn_positive, whole_number
from derive.elaborate.elaborator import Again, Elaborator, elaborates
from derive.elaborate.shapes import fit, promote, promote_all, sets_vectors_in_bold
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Accent, Name
from derive.forms.queries import (
    all_names,
    find,
    free_names,
    has,
    is_matrix_like,
    is_plain,
    key_of,
    names_in,
    operands,
    variables_of,
)
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import (
    COUNTS,
    ONE,
    PI,
    TWO,
    ZERO,
    Apply,
    Block,
    Cases,
    Div,
    Domain,
    E,
    Entry,
    Named,
    Num,
    Pow,
    Relation,
    Term,
    Var,
    add,
    apply,
    div,
    is_vector,
    length,
    mul,
    neg,
    number,
    power,
    rows_and_columns,
    sub,
    transpose,
)
from derive.terms.shapes import require_same

_SPECIAL = ("gamma", "beta", "digamma")
_CIRCULAR, _INVERSE_CIRCULAR = ("sin", "cos", "tan"), ("arcsin", "arccos", "arctan")
_SPACE = (number(3), ONE)


@elaborates(f.Add)
def added(elaborate: Elaborator, form: f.Add) -> Term:
    if _is_about_identity(elaborate, form):
        elaborate.inference.note(clues.MATRICES)
    if _is_commutator(form):
        operations.note_matrices(elaborate, f.COMMUTATOR, form.terms)
    terms = fit(elaborate, form.terms)
    has_number = any(isinstance(term, Num) for term in terms)
    return entrywise.each(add, *terms) if has_number and entrywise.applies(elaborate, *terms) else add(*terms)


def _is_commutator(form: f.Add) -> bool:
    """Nobody writes `AB - BA` of numbers."""
    match form.terms:
        case (f.Mul((f.Symbol() as left, f.Symbol() as right)), f.Neg(f.Mul(turned))) if turned == (right, left):
            return all(one.name.is_capital or Accent.HAT in one.name.accents for one in (left, right))
    return False


def _is_about_identity(elaborate: Elaborator, form: f.Add) -> bool:
    """`I - KH`, `(A - λI)²`, `I + A + A²`, and an `(I - H)` that is multiplied, but not the economists' `C + I + G`."""
    if not any(map(_is_identity, form.terms)):
        is_shifted = any(map(_scales_identity, form.terms)) and all(map(is_matrix_like, form.terms))
        return is_shifted and any(power.base == form for power in find(f.Pow, *elaborate.sides))
    products = (part for part in operands(*elaborate.sides) if isinstance(part, f.Mul | f.Pow))
    is_factor = len(form.terms) == 2 and _is_identity(form.terms[0]) and any(form in p.children for p in products)
    is_series = _is_identity(form.terms[0]) and any(map(is_matrix_like, find(f.Pow, *form.terms[2:])))
    return is_series or (is_factor and is_matrix_like(form.terms[1])) or any(map(_multiplies_capitals, form.terms))


def _is_identity(term: Form) -> bool:
    return is_plain(term) and term.name in conventions.IDENTITIES


def _scales_identity(term: Form) -> bool:
    match term.operand if isinstance(term, f.Neg) else term:
        case f.Mul((scale, last)):
            return _is_identity(last) and not is_matrix_like(scale)
    return False


def _multiplies_capitals(term: Form) -> bool:
    product = term.operand if isinstance(term, f.Neg) else term
    factors = product.factors if isinstance(product, f.Mul) else ()
    return sum(isinstance(factor, f.Symbol) and factor.name.is_capital for factor in factors) > 1


@elaborates(f.Neg)
def negated(elaborate: Elaborator, form: f.Neg) -> Term:
    return neg(elaborate(form.operand))


@elaborates(f.EitherSign)
def either_sign(elaborate: Elaborator, _: f.EitherSign) -> Term:
    """Those of two definitions need not be alike, nor need two that stand for a pair of roots."""
    if not elaborate.infers:
        raise ReadingError("± gives it two values", Reason.NOT_EXACT)
    elaborate.record.tentative = True
    for definition in elaborate.here.unfolding[-1:]:
        elaborate.inference.learn(clues.SIGNED, None, definition)
        if elaborate.inference.peek(clues.SIGNED) != definition:
            raise ReadingError("two definitions have a ± each", Reason.NOT_EXACT)
    elaborate.record.notes["the upper signs go together, and so do the lower"] = None
    return sub(ONE, mul(TWO, Var(r"\pm", domain=Domain(True, ZERO, ONE))))


@elaborates(f.Div)
def divided(elaborate: Elaborator, form: f.Div) -> Term:
    match form:
        case f.Div(f.Mul((f.Symbol(above), *_)), f.Mul((f.Symbol(below), *_))) if above == below:
            elaborate.record.tentative |= above in conventions.DIFFERENTIALS
    _note_numbers(elaborate, form)
    top, bottom = elaborate(form.numerator), elaborate(form.denominator)
    return entrywise.each(div, top, bottom) if entrywise.applies(elaborate, bottom) else div(top, bottom)


def _note_numbers(elaborate: Elaborator, form: f.Div) -> None:
    """The L of `\\frac{1}{2L}` and of `\\frac{L}{2}` is a number, though it stands among matrices."""
    halved = [form.numerator] if isinstance(form.denominator, f.Number) else []
    factors = form.denominator.factors if isinstance(form.denominator, f.Mul) else (form.denominator,)
    for factor in (*halved, *factors):
        if is_plain(factor) and factor.name in conventions.CAPITAL_NUMBERS and not _is_operated_on(elaborate, factor):
            elaborate.inference.learn(clues.RANK, key_of(factor), clues.Rank.SCALAR)


def _is_operated_on(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """It is transposed, or has a trace or a determinant."""
    operations = (part for part in operands(*elaborate.sides) if isinstance(part, f.Transpose | f.Trace | f.Det))
    return any(part.operand == symbol for part in operations) or elaborate.scope.is_used_as(symbol, facts.Use.MATRIX)


@elaborates(f.Mul)
def multiplied(elaborate: Elaborator, form: f.Mul) -> Term:
    if elaborate.scope.settles(Choice.EINSTEIN) and (summed := _repeated_index(elaborate, form)):
        return elaborate(f.Sum(f.Symbol(summed), form))
    if dotted := _dot_product_of_images(elaborate, form):
        return dotted
    factors: list[Term] = []
    times, previous = None, form.factors[0]
    for child in form.factors:
        if isinstance(child, f.Times):
            times = child
            continue
        if (
            isinstance(previous, f.InUnit)
            and previous.unit == f.PER_CENT
            and previous is not child
            and isinstance(child, f.Number)
            and not times
        ):
            raise ReadingError("a per cent sign between two numbers may be a remainder")
        factor, left = elaborate(child), factors[-1].shape if factors else ()
        if times and times.cross and left and not factor.shape and _has_vector_after(form, child):  # r × m v
            factors.insert(0, factor)
            continue
        # What follows a matrix is a vector, unless the author would have set it in bold.
        after_matrix = left and left[1] != ONE and isinstance(child, f.Symbol | f.Add | f.Call | f.Expect)
        if not left and factor.shape and _is_outer_product(elaborate, previous, child) and promote(elaborate, previous):
            raise Again
        if after_matrix and not factor.shape:
            closes_row = left[0] == ONE and child is form.factors[-1]
            if (closes_row or not sets_vectors_in_bold(elaborate)) and promote(elaborate, child):
                raise Again
        joins_vectors = times and _joins_vectors(elaborate, previous, times, child)
        elaborate.record.tentative |= bool(times and times.cross and not (left and factor.shape)) and _swaps(
            elaborate, previous, child
        )
        if joins_vectors and not left and not factor.shape and _promotes_both(elaborate, previous, child):
            raise Again
        if times and times.cross and bool(left) != bool(factor.shape) and _crosses_vectors(elaborate, previous, child):
            if promote(elaborate, child if left else previous):
                raise Again
            raise ReadingError("it is not clear whether × is a cross product", Reason.AMBIGUOUS)
        if times and left and is_vector(factors[-1]) and factor.shape and is_vector(factor):
            if times.cross and (left[1] == ONE) == (factor.shape[1] == ONE):
                factor = _cross_product(factors.pop(), factor)
            elif left[1] == factor.shape[1] == ONE:
                factors[-1] = transpose(factors[-1])
            elif left[0] == factor.shape[0] == ONE:
                factor = transpose(factor)
        if factors and isinstance(factors[-1], Block) and isinstance(factor, Block):
            _match_blocks(elaborate, factors[-1], factor)
        factors.append(factor)
        times, previous = None, child
    return mul(*factors)


def _joins_vectors(elaborate: Elaborator, left: Form, times: f.Times, right: Form) -> bool:
    """By the topic, or by î and ĵ. A Greek letter or a capital before a dot is more likely a scale or a matrix."""
    if times.cross and (elaborate.scope.speaks_of(facts.Topic.CROSS_PRODUCTS) or _have_axes(elaborate, left, right)):
        return True
    letters = [part.name.letter for part in (left, right) if is_plain(part)]
    are_small = len(letters) == 2 and all(letter.islower() and letter.isalpha() for letter in letters)
    return are_small and elaborate.scope.speaks_of(facts.Topic.VECTORS) and not sets_vectors_in_bold(elaborate)


def _have_axes(elaborate: Elaborator, *factors: Form) -> bool:
    axes = {axis.subject for axis in unit_vectors(elaborate.sides)}
    return all(axes.intersection(find(f.Symbol, factor)) for factor in factors)


def _crosses_vectors(elaborate: Elaborator, left: Form, right: Form) -> bool:
    """Beside a vector, `η × g` only scales it. Not so a unit vector ŷ, or a factor of a triple product."""
    if not names_in(left) or not names_in(right):
        return False
    is_unit = any(isinstance(part, f.Symbol) and Accent.HAT in part.name.accents for part in (left, right))
    products = find(f.Mul, *elaborate.sides)
    is_nested = any(f.Times(cross=True) in inner.children for product in products for inner in product.factors)
    is_triple = is_nested and any(f.Times() in product.factors for product in products)
    return is_unit or is_triple


def _has_vector_after(product: f.Mul, factor: Form) -> bool:
    later = product.factors[product.factors.index(factor) + 1 :]
    return not any(isinstance(part, f.Times) for part in later) and any(name.is_bold for name in all_names(later))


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


def _swaps(elaborate: Elaborator, left: Form, right: Form) -> bool:
    """Nobody turns `a × b` round, unless it is a cross product."""
    rows = (product.factors for product in find(f.Mul, *elaborate.sides))
    triples = (row[place : place + 3] for row in rows for place in range(len(row)))
    return bool(names_in(left) and names_in(right)) and (right, f.Times(cross=True), left) in triples


def _match_blocks(elaborate: Elaborator, left: Block, right: Block) -> None:
    """Blocks that are multiplied are cut alike."""
    for cell, row in zip(left.rows[0], right.rows, strict=False) if len(left.rows[0]) == len(right.rows) else ():
        width, height = rows_and_columns(cell)[1], rows_and_columns(row[0])[0]
        if width != height and elaborate.infers and elaborate.inference.unify(width, height):
            raise Again


def _promotes_both(elaborate: Elaborator, *forms: Form) -> bool:
    return all(map(variables_of, forms)) and promote_all(elaborate, forms)


def _cross_product(left: Term, right: Term) -> Term:
    for vector in (left, right):
        require_same((length(vector), ONE), _SPACE, "take the cross product of")
    a, b = ([Entry(vector, (number(place),)) for place in (1, 2, 3)] for vector in (left, right))
    column = Block(tuple((sub(mul(a[i], b[j]), mul(a[j], b[i])),) for i, j in ((1, 2), (2, 0), (0, 1))))
    return column if left.shape[1] == ONE else transpose(column)


@elaborates(f.Pow)
def raised(elaborate: Elaborator, form: f.Pow) -> Term:
    if form.exponent == f.MINUS_ONE and isinstance(form.base, f.Symbol) and form.base.name.is_capital:
        elaborate.inference.note(clues.MATRICES)
    base = elaborate(form.base)
    if base == E and not has(form.exponent, f.Transpose):  # the t of e^{At} is no vector
        for time in (symbol for symbol in find(f.Symbol, form.exponent) if symbol.name in conventions.TIMES):
            elaborate.inference.learn(clues.RANK, key_of(time), clues.Rank.SCALAR)
    is_matrix = bool(base.shape) and is_plain(form.exponent) and form.exponent.name in conventions.COUNTS
    is_counted = elaborate.infers and (is_matrix or (isinstance(base, Num) and base.value < 0))
    turns = complex_numbers.is_complex(base) and names_in(form.exponent) <= conventions.INDICES | conventions.SCALARS
    exponent = (
        whole_number(elaborate, form.exponent, COUNTS)
        if is_counted or (turns and elaborate.infers)
        else elaborate(form.exponent)
    )
    if base == E and exponent.shape and not is_vector(exponent) and elaborate.infers:
        return exponentials.of_matrix(elaborate, exponent)
    if base.shape and is_vector(base) and not exponent.shape and entrywise.applies(elaborate, base):
        return entrywise.each(power, base, exponent)
    if base == E:
        return _applied(elaborate, "exp", exponent)
    if isinstance(base, Named) and exponent == TWO and _is(base.value, "sqrt"):
        return Named(f"{base.name}^2", base.value.children[0])
    if not _is_integer(exponent):
        learn_positive(elaborate, form.base)
    return power(base, exponent)


def _is(term: Term, function: str) -> bool:
    return isinstance(term, Apply) and term.function == function


def _is_integer(term: Term) -> bool:
    if isinstance(term, Num):
        return term.value.denominator == 1
    return all(variable.domain.integer for variable in term.free) and not any(isinstance(p, Div) for p in term.walk())


@elaborates(f.Apply)
def applied(elaborate: Elaborator, form: f.Apply) -> Term:
    function = form.function
    for argument in form.arguments if function in ("log", "sqrt", *_SPECIAL) else ():
        learn_positive(elaborate, argument)
    for symbol in find(f.Symbol, *form.arguments) if function in ("factorial", "binomial") else ():
        elaborate.inference.note(clues.COUNT, key_of(symbol))
    if function in _SPECIAL:
        elaborate.record.notes[f"{function} is the special function of that name"] = None
    first, *others = map(elaborate, form.arguments)
    if function in (*_CIRCULAR, *_INVERSE_CIRCULAR) and _is_in_degrees(elaborate, form):
        degree = div(PI, number(180))
        return apply(function, mul(first, degree)) if function in _CIRCULAR else div(apply(function, first), degree)
    return _applied(elaborate, function, first, *others)


def _is_in_degrees(elaborate: Elaborator, form: f.Apply) -> bool:
    unit_shows = any(has(side, f.InUnit) or conventions.PI in names_in(side) for side in elaborate.sides)
    if variables_of(form) and not elaborate.scope.settles(Choice.DEGREES):
        return False
    elaborate.record.tentative |= bool(variables_of(form))  # such notes may still do their calculus in radians
    return not unit_shows and elaborate.chooses(Choice.DEGREES)


def _applied(elaborate: Elaborator, function: str, first: Term, *others: Term) -> Term:
    if function == "log" and isinstance(first, Named) and _is(first.value, "exp"):
        return first.value.children[0]
    if entrywise.applies(elaborate, first, *others):
        return entrywise.each(partial(apply, function), first, *others)
    if first.shape and not is_vector(first):
        if function == "sqrt":
            return Pow(first, Num(Fraction(1, 2)))
        if function in ("exp", "log") and elaborate.infers:
            raise ReadingError(f"{function} of a matrix may or may not be taken entry by entry")
    return apply(function, first, *others)


@elaborates(f.Log)
def logarithm(elaborate: Elaborator, form: f.Log) -> Term:
    learn_positive(elaborate, form.operand)
    natural = _applied(elaborate, "log", elaborate(form.operand))
    bases = {Choice.BASE_TWO: 2, Choice.BASE_TEN: 10}
    is_stated = any(map(elaborate.scope.settles, bases))
    # Notes that count in bits still differentiate their logarithms as if they were natural.
    if is_stated and variables_of(form) and elaborate.chooses(Choice.NATURAL_LOG):
        return natural
    in_bits = any(found.unit in ("bit", "bits") for found in find(f.InUnit, *elaborate.sides))
    if form.lg and not is_stated:
        return div(natural, apply("log", TWO if in_bits or elaborate.chooses(Choice.BINARY_LG) else number(10)))
    base = next((base for choice, base in bases.items() if elaborate.chooses(choice)), None)
    base = 2 if in_bits else base
    return div(natural, apply("log", number(base))) if base else natural


def comparison(elaborate: Elaborator, form: Form) -> Relation:
    if not isinstance(form, f.Relation) or form.sign not in COMPARISONS:
        raise ReadingError("a condition is not a comparison")
    return Relation(COMPARISONS[form.sign], *fit(elaborate, (form.left, form.right)))


@elaborates(f.Cases)
def cases(elaborate: Elaborator, form: f.Cases) -> Term:
    conditions = tuple(tuple(comparison(elaborate, test) for test in case.tests) for case in form.cases)
    return Cases(conditions, tuple(fit(elaborate, [case.value for case in form.cases])))
