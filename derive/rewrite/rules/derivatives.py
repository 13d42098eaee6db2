"""The rules of differentiation, by scalars, vectors and matrices."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derive import terms as t
from derive.rewrite.algebra import by_linearity, factors_before_sums, multiplied_out, traces_spread
from derive.rewrite.arranging import Monomial, neat, summands, total, transposed, visible_parts
from derive.rewrite.rule import Action, Context, Rule, rule

_ARGUMENT = t.Var("argument")


def _varies(term: t.Term, by: t.Term) -> bool:
    """A random variable is held fixed, but its mean moves with the parameters of its law."""
    averages = any(isinstance(part, t.Expect | t.Covariance) for part in term.walk())
    return t.root_variable(by) in (t.variables(term) if averages else term.free)


def slope(body: t.Term, by: t.Term) -> t.Term:
    """The derivative, term by term and with its constant factors outside."""
    whole = t.Derivative(body, by)
    if not _varies(body, by):
        return t.zeros(whole.shape)
    if body == by and by.shape[1:] in ((), (t.ONE,)):
        return t.Identity(by.shape[0]) if by.shape else t.ONE
    match body:
        case t.Add(parts):
            return total([slope(part, by) for part in parts], whole.shape)
        case t.Sum(index, inner, low, high) if high != t.INFINITY and index not in by.free and not _picks(body, by):
            return t.Sum(index, slope(inner, by), low, high)
        case t.Trace(inner) | t.Transpose(inner) if not by.shape:
            return type(body)(slope(inner, by))
    parts_ = Monomial.of(body)
    if (
        not by.shape
        and len(run := [part for part in body.children if _varies(part, by)]) == 1
        and isinstance(body, t.Mul)
    ):
        return neat(t.mul(*[slope(part, by) if part is run[0] else part for part in body.factors]))
    fixed = {base: power for base, power in parts_.powers.items() if not _varies(base, by)}
    moving = Monomial(Fraction(1), {base: power for base, power in parts_.powers.items() if base not in fixed})
    places = [place for place, matrix in enumerate(parts_.matrices) if _varies(matrix, by)]
    first, last = (places[0], places[-1] + 1) if places and not moving.powers else (0, len(parts_.matrices))
    last = len(parts_.matrices) if by.shape else last
    inner = t.mul(moving.term(), *parts_.matrices[first:last])
    if not fixed and parts_.coefficient == 1 and (first, last) == (0, len(parts_.matrices)):
        return whole
    front = t.mul(Monomial(parts_.coefficient, fixed).term(), *parts_.matrices[:first])
    return neat(t.mul(front, slope(inner, by), *parts_.matrices[last:]))


def _picks(total_: t.Sum, by: t.Term) -> bool:
    """Whether each term of the sum has its own entry or member of the variable."""
    places = [part for part in total_.body.walk() if isinstance(part, t.Member | t.Entry)]
    return any(t.root_variable(p) == t.root_variable(by) and total_.variable in p.free for p in places)


def of_derivative(words: str, condition: str = "") -> Callable[[Callable[..., t.Term | None]], Rule]:
    """A rule that takes the body of a derivative, its variable and the context."""

    def decorate(action: Callable[..., t.Term | None]) -> Rule:
        def on_term(term: t.Term, context: Context) -> t.Term | None:
            return action(neat(term.body), term.by, context) if isinstance(term, t.Derivative) else None

        wrapped: Action = on_term
        wrapped.__name__ = action.__name__
        return rule(words, condition, shows_each_use=True)(wrapped)

    return decorate


@of_derivative("differentiate term by term")
def term_by_term(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    found = slope(body, by)
    return None if found == t.Derivative(body, by) else found


def _times(factor: t.Term, derivative: t.Term, by: t.Term) -> t.Term:
    """A factor that is held fixed, times the derivative of a scalar."""
    return t.mul(factor, t.transpose(derivative)) if factor.shape and by.shape else t.mul(factor, derivative)


def _scalar_factors(body: t.Term) -> tuple[list[t.Term], list[t.Term], list[t.Term]]:
    parts = Monomial.of(body)
    above, below = (
        [Monomial(Fraction(1), {base: abs(e)}).term() for base, e in parts.powers.items() if e * sign > 0]
        for sign in (1, -1)
    )
    return above, below, parts.matrices


@of_derivative("the quotient rule", "the denominator is not zero")
def quotient(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    above, below, matrices = _scalar_factors(body)
    if not below or not (above or any(_varies(matrix, by) for matrix in matrices)):
        return None
    top, bottom = t.mul(*above, *matrices), t.mul(*below)
    if matrices and not any(_varies(matrix, by) for matrix in matrices):
        return None
    return t.Div(t.sub(t.mul(bottom, slope(top, by)), _times(top, slope(bottom, by), by)), t.power(bottom, 2))


@of_derivative("the product rule")
def product(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    parts = Monomial.of(body)
    factors = [Monomial(Fraction(1), {base: power}).term() for base, power in parts.powers.items()]
    matrix = t.mul(*parts.matrices)
    if len(factors) + bool(parts.matrices) < 2:
        return _matrix_product(factors[0] if factors else matrix, by)
    terms = [t.mul(*factors, slope(matrix, by))] if parts.matrices else []
    for place, factor in enumerate(factors):
        others = t.mul(*factors[:place], *factors[place + 1 :])
        terms.append(t.mul(others, _times(matrix, slope(factor, by), by)))
    return t.add(*terms)


def _matrix_product(body: t.Term, by: t.Term) -> t.Term | None:
    if by.shape or not isinstance(body, t.Mul):
        return None
    run = body.factors
    places = [place for place, factor in enumerate(run) if _varies(factor, by)]
    return t.add(*[t.mul(*run[:place], slope(run[place], by), *run[place + 1 :]) for place in places])


@of_derivative("a constant vector comes out")
def constant_vector(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    parts = Monomial.of(body)
    if not parts.matrices or any(_varies(matrix, by) for matrix in parts.matrices):
        return None
    return _times(t.mul(*parts.matrices), slope(parts.scalar(), by), by)


def _outer_function(body: t.Term, by: t.Term) -> tuple[t.Term, t.Term] | None:
    """A function of one scalar, and the scalar."""
    parts = Monomial.of(body)
    if body.shape or len(parts.powers) != 1:
        return None
    ((base, power),) = parts.powers.items()
    if power != 1:
        return t.Pow(_ARGUMENT, t.Num(power)), base
    moving = [part for part in base.children if _varies(part, by)]
    if isinstance(base, t.Apply | t.Pow) and len(moving) == 1:
        return base.map(lambda part: _ARGUMENT if part is moving[0] else part), moving[0]
    return None


def _outer_slope(function: t.Term, inner: t.Term, context: Context) -> t.Term:
    match function:
        case t.Pow(t.Var("argument"), exponent):
            return t.mul(exponent, t.Pow(inner, neat(t.sub(exponent, t.ONE))))
        case t.Apply("tanh", _):
            return t.sub(t.ONE, t.power(t.apply("tanh", inner), 2))
    return t.substitute(context.value(t.Derivative(function, _ARGUMENT)), {_ARGUMENT: inner})


@of_derivative("the power rule")
def power(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    match _outer_function(body, by):
        case (t.Pow(t.Var("argument")) as function, inner) if inner == by:
            return _outer_slope(function, by, context)
    return None


@of_derivative("a standard derivative")
def standard(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    found = _outer_function(body, by)
    return _outer_slope(*found, context) if found and found[1] == by else None


@of_derivative("the chain rule", "the outer function is differentiable there")
def chain(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    found = _outer_function(body, by)
    return t.mul(_outer_slope(*found, context), slope(found[1], by)) if found else None


@of_derivative("write the power as an exponential, and use the chain rule", "the base is positive")
def varying_power(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not isinstance(body, t.Pow) or body.shape or not all(_varies(part, by) for part in body.children):
        return None
    return t.mul(body, slope(t.mul(body.exponent, t.apply("log", body.base)), by))


@of_derivative(r"the derivative of an inverse: $\partial (M^{-1}) = -M^{-1} (\partial M) M^{-1}$", "it is invertible")
def inverse(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if by.shape or not (isinstance(body, t.Pow) and body.shape and body.exponent == t.MINUS_ONE):
        return None
    return t.neg(t.mul(body, slope(body.base, by), body))


def _through(outer: t.Term, matrix: t.Term, by: t.Term) -> t.Term | None:
    """The gradient of f(M), where df = tr(G dM). Each place L X R of X in M gives (R G L)ᵀ, and L Xᵀ R gives R G L."""
    terms = []
    for parts in map(Monomial.of, summands(multiplied_out(matrix))):
        if _varies(parts.scalar(), by):
            return None
        for place, factor in enumerate(parts.matrices):
            around = [*parts.matrices[place + 1 :], outer, *parts.matrices[:place]]
            if factor == by:
                terms.append(t.mul(parts.scalar(), t.Transpose(t.mul(*around))))
            elif factor == t.Transpose(by):
                terms.append(t.mul(parts.scalar(), *around))
            elif _varies(factor, by):
                return None
    return t.add(*terms) if len(terms) > 1 else None


@of_derivative(
    r"$d \log \det M = \operatorname{tr}(M^{-1} \, dM)$, and the product rule gives a term for each varying factor",
    "the matrix is invertible",
)
def log_determinant_of_product(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    match body:
        case t.Apply("log", (t.Det(matrix),)) if by.shape:
            return _through(t.inverse(matrix), matrix, by)
    return None


@of_derivative(
    r"$d \operatorname{tr}(M^{-1}) = -\operatorname{tr}(M^{-2} \, dM)$, and the product rule gives a term for each "
    "varying factor",
    "the matrix is invertible",
)
def trace_of_inverse(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    match body:
        case t.Trace(t.Pow(matrix, t.MINUS_ONE)) if by.shape:
            found = _through(t.power(matrix, -2), matrix, by)
            return found and t.neg(found)
    return None


@of_derivative("Jacobi's formula for the derivative of a determinant", "the matrix is invertible")
def determinant(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    match body:
        case t.Apply("log", (t.Det(matrix),)) | t.Det(matrix) if matrix.shape:
            front = body if isinstance(body, t.Det) else t.ONE
            if matrix == by:
                return t.mul(front, transposed(t.inverse(matrix)))
            if not by.shape:
                return t.mul(front, t.Trace(t.mul(t.inverse(matrix), slope(matrix, by))))
            return context.value(t.Derivative(body, by))
    return None


def _is_bracketed(body: t.Term, by: t.Term) -> bool:
    return any(isinstance(part, t.Add) and _varies(part, by) for part in visible_parts(body))


def _is_form(body: t.Term, by: t.Term) -> bool:
    return bool(by.shape) and not body.shape and isinstance(body, t.Mul) and all(f.shape for f in body.factors)


@of_derivative("the chain rule for a quadratic form")
def quadratic_of_vector(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not (_is_form(body, by) and t.is_vector(by) and _is_bracketed(body, by)):
        return None
    first, *middle, gap = body.children
    if first != t.Transpose(gap) or any(_varies(matrix, by) for matrix in middle):
        return None
    if not all(isinstance(part, t.Identity) for part in Monomial.of(slope(gap, by)).matrices):
        return None  # (y - Xw)ᵀ(y - Xw) is multiplied out
    matrix = t.mul(*middle)
    twice = t.mul(t.TWO, matrix)
    if middle and not context.holds(matrix, "=", t.Transpose(matrix)):
        twice = t.add(matrix, t.Transpose(matrix))
    return t.mul(t.Transpose(slope(gap, by)), twice, gap)


@of_derivative("multiply out")
def brackets(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not (by.shape and (_is_form(body, by) or isinstance(body, t.Trace)) and _is_bracketed(body, by)):
        return None
    if _is_form(body, by) and sum(_varies(part, by) for part in body.children) == 1 and t.is_vector(by):
        return None
    opened = traces_spread(multiplied_out(body))
    return t.Derivative(opened, by) if len(summands(opened)) > 1 else None


@of_derivative("the gradient of a linear form")
def linear_form(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not _is_form(body, by) or sum(_varies(part, by) for part in body.children) > 1:
        return None
    gradient = context.value(t.Derivative(body, by))
    return None if _varies(gradient, by) else gradient


@of_derivative(r"the gradient of $a^\top M^{-1} b$ by $M$ is $-M^{-\top} a b^\top M^{-\top}$", "it is invertible")
def form_of_inverse(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    inverts = any(isinstance(part, t.Pow) and part.children == (by, t.MINUS_ONE) for part in body.children)
    return context.value(t.Derivative(body, by)) if _is_form(body, by) and inverts else None


@of_derivative("the gradient of a quadratic form")
def quadratic_form(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    return context.value(t.Derivative(body, by)) if _is_form(body, by) else None


@of_derivative("the derivative of a trace")
def trace(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    return context.value(t.Derivative(body, by)) if isinstance(body, t.Trace) else None


def _own_slope(body: t.Term, place: t.Term, context: Context) -> t.Term | None:
    """By one entry or member, if the body has no other."""
    root = t.root_variable(place)
    assert root is not None
    stand_in = t.Var("entry", place.shape, root.domain)

    def swap(part: t.Term) -> t.Term:
        return stand_in if part == place else part.map(swap)

    if root in (plain := swap(t.unfold(body))).free:
        return None
    return t.substitute(context.value(t.Derivative(plain, stand_in)), {stand_in: place})


@of_derivative("differentiate entry by entry")
def by_entries(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not (isinstance(body, t.Sum | t.Stack) and by.shape[1:] == (t.ONE,) and not body.body.shape):
        return None
    index = body.variable
    whole = (body.low, body.high) == (t.ONE, by.shape[0]) if isinstance(body, t.Sum) else body.size == by.shape[0]
    own = _own_slope(body.body, t.Entry(by, (index,)), context) if whole else None
    if own is None:
        return None
    column = own.matrix if isinstance(own, t.Entry) and own.indices == (index,) else t.Stack(index, own, by.shape[0])
    return column if isinstance(body, t.Sum) else t.Diag(column)


@of_derivative("the fundamental theorem of calculus, with the chain rule", "the integrand is continuous")
def upper_limit(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not isinstance(body, t.Integral) or by.shape or _varies(body.body, by) or _varies(body.low, by):
        return None
    return t.mul(t.substitute(body.body, {body.variable: body.high}), slope(body.high, by))


@of_derivative("split the sum")
def split_sum(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not (isinstance(body, t.Sum) and _picks(body, by)):
        return None
    parts = by_linearity(multiplied_out(body))
    return slope(parts, by) if isinstance(parts, t.Add) else None


@of_derivative("a factor that all the terms share comes out of the sum")
def shared_factor(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not (isinstance(body, t.Sum) and _picks(body, by)):
        return None
    outside = factors_before_sums(body)
    return None if isinstance(outside, t.Sum) else slope(outside, by)


@of_derivative("only one term of the sum has this variable", "its index lies in the range")
def one_term(body: t.Term, by: t.Term, context: Context) -> t.Term | None:
    if not (isinstance(body, t.Sum) and isinstance(by, t.Member | t.Entry) and _picks(body, by)):
        return None
    root = t.root_variable(by)
    places = {p for p in body.body.walk() if isinstance(p, t.Member | t.Entry) and t.root_variable(p) == root}
    if len(by.indices) != 1 or {place.indices for place in places} != {(body.variable,)}:
        return None
    return slope(t.substitute(body.body, {body.variable: by.indices[0]}), by)
