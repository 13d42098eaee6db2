"""Sums, quotients, powers, built-in functions and cases."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from derive.context import facts
from derive.elaborate import clues, complex_numbers, entrywise, exponentials, operations
from derive.elaborate.domains import learn_harmonics, learn_positive, whole_number
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.products import squares_by_dot
from derive.elaborate.shapes import fit
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Accent
from derive.forms.queries import (
    find,
    has,
    is_identity,
    is_matrix_like,
    is_plain,
    is_whole,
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
    Cases,
    Div,
    Domain,
    E,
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
    mul,
    neg,
    number,
    power,
    sub,
    transpose,
)

_SPECIAL = ("gamma", "beta", "digamma")
_CIRCULAR, _INVERSE_CIRCULAR = ("sin", "cos", "tan"), ("arcsin", "arccos", "arctan")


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
    if not any(map(is_identity, form.terms)):
        is_shifted = any(map(_scales_identity, form.terms)) and all(map(is_matrix_like, form.terms))
        return is_shifted and any(power.base == form for power in find(f.Pow, *elaborate.sides))
    products = (part for part in operands(*elaborate.sides) if isinstance(part, f.Mul | f.Pow))
    is_factor = len(form.terms) == 2 and is_identity(form.terms[0]) and any(form in p.children for p in products)
    is_series = is_identity(form.terms[0]) and any(map(is_matrix_like, find(f.Pow, *form.terms[2:])))
    return is_series or (is_factor and is_matrix_like(form.terms[1])) or any(map(_multiplies_capitals, form.terms))


def _scales_identity(term: Form) -> bool:
    match term.operand if isinstance(term, f.Neg) else term:
        case f.Mul((scale, last)):
            return is_identity(last) and not is_matrix_like(scale)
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
    elaborate.record.tentative |= is_whole(form.numerator) and isinstance(form.denominator, f.InUnit)  # 5/12 hours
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


@elaborates(f.Pow)
def raised(elaborate: Elaborator, form: f.Pow) -> Term:
    if form.exponent == f.MINUS_ONE and isinstance(form.base, f.Symbol) and form.base.name.is_capital:
        elaborate.inference.note(clues.MATRICES)
    if form.exponent in (f.ZERO, f.ONE) and elaborate.infers:  # x^0 beside x^1 may be an iterate
        idle = {
            part for part in find(f.Pow, *elaborate.sides) if part.exponent in (f.ZERO, f.ONE) and is_plain(part.base)
        }
        elaborate.record.tentative |= len(idle) > 1
    base = elaborate(form.base)
    if base == E and not has(form.exponent, f.Transpose):  # the t of e^{At} is no vector
        for time in (symbol for symbol in find(f.Symbol, form.exponent) if symbol.name in conventions.TIMES):
            elaborate.inference.learn(clues.RANK, key_of(time), clues.Rank.SCALAR)
    if base == E and _is_imaginary(form.exponent):
        learn_harmonics(elaborate, form.exponent)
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
    if exponent == TWO and is_vector(base) and squares_by_dot(elaborate, form.base):
        return mul(transpose(base), base)
    if base == E:
        return _applied(elaborate, "exp", exponent)
    if isinstance(base, Named) and exponent == TWO and _is(base.value, "sqrt"):
        return Named(f"{base.name}^2", base.value.children[0])
    if not _is_integer(exponent):
        learn_positive(elaborate, form.base)
    return power(base, exponent)


def _is_imaginary(exponent: Form) -> bool:
    return not conventions.IMAGINARY_UNITS.isdisjoint(symbol.name for symbol in find(f.Symbol, exponent))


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
    for halved in find(f.Div, *form.arguments) if function in ("floor", "ceil") else ():
        for symbol in find(f.Symbol, halved.numerator):
            if symbol.name in conventions.COUNTS and not elaborate.scope.about(symbol, facts.Bounded):
                elaborate.inference.note(clues.COUNT, key_of(symbol))
    if function in _CIRCULAR or (function == "exp" and _is_imaginary(form)):
        learn_harmonics(elaborate, form)
    if function == "beta":  # with no Γ or integral beside it, B(3, 2) may be anything, unless it normalises
        is_gamma = any(other.function == "gamma" for other in find(f.Apply, *elaborate.sides))
        normalises = any(quotient.denominator == form for quotient in find(f.Div, *elaborate.sides))
        is_sure = is_gamma or normalises or find(f.Integral, *elaborate.sides)
        elaborate.record.tentative |= elaborate.infers and not is_sure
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
    if not all(case.tests for case in form.cases[:-1]):
        raise ReadingError("a case has no condition")
    conditions = tuple(tuple(comparison(elaborate, test) for test in case.tests) for case in form.cases)
    return Cases(conditions, tuple(fit(elaborate, [case.value for case in form.cases])))
