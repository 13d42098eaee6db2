"""The translation of sums, products and integrals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf

from flint import fmpq

from derive import terms as t
from derive.evaluate.analysis import kernels
from derive.evaluate.analysis.landmarks import find_landmarks
from derive.evaluate.analysis.laws import Lebesgue
from derive.evaluate.analysis.long_sums import smooth_sum
from derive.evaluate.analysis.oscillation import integrate_waves
from derive.evaluate.analysis.series import Series, horizon_of, slowest_wave
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Exhausted, Inconclusive, NoValue, OutOfRange, Undefined
from derive.evaluate.arithmetic.functions import exp, floor, log
from derive.evaluate.arithmetic.polynomials import Variate
from derive.evaluate.arithmetic.values import (
    Q0,
    Q1,
    Dual,
    Value,
    as_integer,
    bounded,
    constant,
    is_zero,
    new_tag,
    primal,
    sign_of,
)
from derive.evaluate.points.environment import (
    Code,
    Environment,
    compiled,
    compiled_dims,
    dependencies,
    infinite_sign,
    memoised,
    slot_of,
    translate,
    weight,
)

_ARITHMETIC = (t.Add, t.Mul, t.Div, t.Pow, t.Apply)
_ROUGH = ("abs", "sign", "floor", "ceil", "min", "max", "delta")
_SURVEY_STEPS = 60_000
LONG_SUM = 100_000  # terms
_SMALL_INTEGERS = {k: fmpq(k) for k in range(-2, 200)}  # shared, so that memos recognise them


def is_rough(term: t.Term) -> bool:
    """Whether it may have kinks or jumps."""
    return any(
        isinstance(part, t.Cases)
        or (isinstance(part, t.Apply) and part.function in _ROUGH)
        or (isinstance(part, t.Norm) and part.order != "2")
        or (isinstance(part, t.Density) and part.law.name != "Normal")
        for part in term.walk()
    )


def is_arbitrary(binder: t.Binder, kinds: tuple[type, ...] = (t.Call, t.Member)) -> bool:
    """Whether the body varies through an unknown function or family, of whose far values nothing is known."""
    return any(isinstance(part, kinds) and binder.variable in part.free for part in binder.body.walk())


def _hoisted(term: t.Term, variable: t.Var) -> t.Term:
    """The term with each part that does not vary put under a name, so that it is worked out once."""
    if not isinstance(term, _ARITHMETIC):
        return term
    if variable not in term.free:
        return t.Named("", term) if weight(term) > 3 else term
    return term.map(lambda child: _hoisted(child, variable))


def _require_defined(term: t.Term, variable: t.Var, env: Environment) -> None:
    """Even over an empty range, a reader sees that a factor such as 1 / (b - a) divides by zero."""
    if variable not in term.free:
        with suppress(Inconclusive, OutOfRange, Diverges):
            compiled(term)(env)
    elif isinstance(term, (*_ARITHMETIC, t.Named)):
        for child in term.children:
            _require_defined(child, variable, env)
        if isinstance(term, t.Div):
            below = term.denominator
            for factor in below.factors if isinstance(below, t.Mul) else (below,):
                if variable not in factor.free and not factor.shape:
                    _require_defined(t.Div(t.ONE, factor), variable, env)


def body_as_function(binder: t.Binder) -> Callable[[Environment], Callable[[Value], Value]]:
    slot, body, cost = slot_of(binder.variable), compiled(_hoisted(binder.body, binder.variable)), weight(binder.body)

    def bind(env: Environment) -> Callable[[Value], Value]:
        inner = env.child()

        def function(x: Value) -> Value:
            meter.spend(cost)
            inner[slot] = x
            return body(inner)

        return function

    return bind


def compiled_limit(term: t.Term) -> Code:
    """An infinite limit is a float."""
    if term.shape:
        raise Inconclusive("a limit is not a number")
    sign = infinite_sign(term)
    return (lambda _: sign * inf) if sign else compiled(term)


def owning_divergence(term: t.Term, code: Code) -> Code:
    """The memoised code. A divergence that starts here is marked as this term's."""

    def run(env: Environment) -> Value:
        try:
            return code(env)
        except Diverges as error:
            error.term = error.term or term
            raise

    return memoised(run, dependencies(term))


def _whole_limits(term: t.Sum | t.Product) -> Callable[[Environment], tuple[Value, Value]]:
    low, high = compiled_limit(term.low), compiled_limit(term.high)

    def inward(value: Value, direction: int) -> Value:
        if type(value) is float:
            return value
        whole = as_integer(value)
        return -direction * int(floor(-direction * constant(value))) if whole is None else whole

    return lambda env: (inward(low(env), 1), inward(high(env), -1))


def _finite(function: Callable[[Value], Value], low: int, high: int, cost: int, multiply: bool) -> Value:
    meter.expect((high - low) * cost)
    total = function(_SMALL_INTEGERS.get(low) or fmpq(low))
    for k in range(low + 1, high + 1):
        value = function(_SMALL_INTEGERS.get(k) or fmpq(k))
        total = bounded(total * value if multiply else total + value)
        if k & 31 == 0 and type(total) is fmpq:
            meter.spend(total.height_bits() // 64)
    return total


def _symbolic_parts(term: t.Term, env: Environment) -> tuple[list[Value], bool]:
    """The term's value where a variable is symbolic; failing that, the values of its parts, and False."""
    try:
        with meter.at_most(_SURVEY_STEPS):
            return [compiled(term)(env)], True
    except NoValue:
        return [part for child, at in _inner_terms(term, env) for part in _symbolic_parts(child, at)[0]], False


def _inner_terms(term: t.Term, env: Environment) -> Iterator[tuple[t.Term, Environment]]:
    """An inner integral is rough where a kink of its body passes one of its limits."""
    if isinstance(term, t.Integral | t.Sum) and not term.variable.dims:
        for end in [end for end in (term.low, term.high) if not infinite_sign(end)] or [t.ZERO]:
            with suppress(NoValue):
                inner = env.child()
                inner[slot_of(term.variable)] = compiled(end)(env)
                yield term.body, inner
    elif not isinstance(term, t.Binder | t.Member | t.Expect | t.Covariance):
        yield from ((child, env) for child in term.children)


def _survey(binder: t.Binder, env: Environment) -> tuple[Variate, list[Value], bool]:
    variate, inner = Variate(new_tag(), Lebesgue()), env.child()
    inner[slot_of(binder.variable)] = variate.poly
    return variate, *_symbolic_parts(binder.body, inner)


def _infinite(term: t.Binder, env: Environment, function: Callable[[Value], Value], low: Value, high: Value) -> Value:
    if low == high:
        raise Undefined  # both ends are at the same infinity
    variate, parts, _ = _survey(term, env)
    marks = find_landmarks(parts, variate, -inf, inf, whole=True)
    regular = not is_arbitrary(term)

    def tail(start: int, direction: int) -> Value:
        horizon = horizon_of(marks, start, direction)
        return Series(lambda k: function(start + direction * k), horizon, regular, slowest_wave(marks)).sum()

    if low != -inf or high != inf:
        return tail(low, 1) if high == inf else tail(high, -1)
    try:
        return tail(0, 1) + tail(-1, -1)
    except Diverges as error:
        error.sign = 0
        raise


def _is_power_like(term: t.Term, variable: t.Var) -> bool:
    """Whether it is made of the variable by arithmetic, fixed powers and logarithms."""
    match term:
        case _ if variable not in term.free or term == variable:
            return True
        case t.Pow(base, exponent):
            return variable not in exponent.free and _is_power_like(base, variable)
        case t.Add() | t.Mul() | t.Div() | t.Named() | t.Apply("log" | "sqrt"):
            return not term.shape and all(_is_power_like(child, variable) for child in term.children)
    return False


def _is_featureless(term: t.Sum, env: Environment, low: int) -> bool:
    if not _is_power_like(term.body, term.variable):
        return False
    variate, parts, complete = _survey(term, env)
    marks = find_landmarks(parts, variate, -inf, inf, whole=True)
    return complete and all(primal(x) < low + 8 for x in marks.breaks + [centre for centre, _ in marks.bumps])


@translate.register
def _sum(term: t.Sum) -> Code:
    limits, body, dims, cost = _whole_limits(term), body_as_function(term), compiled_dims(term.shape), weight(term.body)

    def run(env: Environment) -> Value:
        low, high = limits(env)
        if high < low:
            _require_defined(term.body, term.variable, env)
            return matrices.zeros(dims(env))
        if float in (type(low), type(high)):
            return _infinite(term, env, body(env), low, high)
        if high - low > LONG_SUM and not meter.affords((high - low) * cost) and _is_featureless(term, env, low):
            return smooth_sum(body(env), low, high)
        return _finite(body(env), low, high, cost, multiply=False)

    return owning_divergence(term, run)


@translate.register
def _product(term: t.Product) -> Code:
    limits, body, cost = _whole_limits(term), body_as_function(term), weight(term.body)

    def run(env: Environment) -> Value:
        (low, high), function = limits(env), body(env)
        if high < low:
            _require_defined(term.body, term.variable, env)
            return Q1
        if float not in (type(low), type(high)):
            return _finite(function, low, high, cost, multiply=True)
        try:
            if type(low) is float:
                return exp(_infinite(term, env, lambda k: log(function(k)), low, high))
            head = _finite(function, low, low + 31, cost, multiply=True)  # where a factor may be negative
            return head * exp(_infinite(term, env, lambda k: log(function(k)), low + 32, high))
        except Diverges as error:
            if error.sign < 0 and error.term is None:
                return Q0
            raise Inconclusive("an infinite product does not settle") from None

    return memoised(run, dependencies(term))


def _over_space(term: t.Integral) -> Code:
    slot, body, dims = slot_of(term.variable), compiled(term.body), compiled_dims(term.variable.dims)
    function = body_as_function(term)

    def iterated(env: Environment, shape: tuple[int, ...], known: list[Value]) -> Value:
        """One coordinate at a time."""
        if len(known) == shape[0] * shape[1]:
            return function(env)(matrices.assemble(shape[0], shape[1], known))
        variate, parts = Variate(new_tag(), Lebesgue()), []
        if len(known) + 1 == shape[0] * shape[1]:
            parts = [iterated(env, shape, [*known, variate.poly])]
        marks = find_landmarks(parts, variate, -inf, inf)
        return integrate_waves(lambda x: iterated(env, shape, [*known, x]), -inf, inf, marks)

    def run(env: Environment) -> Value:
        shape, tag, inner = dims(env), new_tag(), env.child()
        variates = [Variate(tag, Lebesgue()) for _ in range(shape[0] * shape[1])]
        inner[slot] = matrices.assemble(shape[0], shape[1], [variate.poly for variate in variates])
        integrand = body(inner)
        value = integrand if is_zero(integrand) else kernels.over_space(integrand, variates)
        if value is None and len(variates) > 2:
            raise Exhausted("an integral has too many dimensions for quadrature")
        return iterated(env, shape, []) if value is None else value

    return run


def _direction(low: Value, high: Value) -> int:
    if type(low) is float or type(high) is float:
        ends = [end if type(end) is float else 0 for end in (low, high)]
        return (ends[1] > ends[0]) - (ends[1] < ends[0])
    return sign_of(primal(high) - primal(low))


def _over_interval(term: t.Integral) -> Code:
    lower, upper, body = compiled_limit(term.low), compiled_limit(term.high), body_as_function(term)
    rough, needs = is_rough(term.body), [slot_of(variable) for variable in dependencies(term)]
    dims = compiled_dims(term.shape)

    def run(env: Environment) -> Value:
        low, high = lower(env), upper(env)
        variate, parts, complete = _survey(term, env)
        if complete and (value := kernels.over_interval(parts[0], variate, low, high)) is not None:
            return value
        direction = _direction(low, high)
        if direction == 0:
            if Dual in (type(low), type(high)):
                raise Inconclusive("it differentiates an integral over an empty range")
            _require_defined(term.body, term.variable, env)
            return matrices.zeros(dims(env))
        if direction < 0:
            low, high = high, low
        if rough and not complete and any(type(env[slot]) is Dual for slot in needs):
            raise Inconclusive("it differentiates across a moving kink or jump")
        marks = find_landmarks(parts, variate, low, high)
        marks.complete &= complete or not rough
        try:
            value = integrate_waves(body(env), low, high, marks)
        except Diverges as error:
            error.sign *= direction
            raise
        return value if direction > 0 else -value

    return run


def _is_damped(term: t.Integral) -> bool:
    """An exponential may outweigh the rational function that stands for an unknown one."""
    parts = [part for part in term.body.walk() if term.variable in part.free]
    is_simple = not term.variable.dims and not any(isinstance(part, t.Binder | t.Expect) for part in parts)
    return is_simple and any(isinstance(part, t.Apply) and part.function == "exp" for part in parts)


def _of_unknown_function(term: t.Integral) -> Code:
    """Another function may well make it converge, so a divergence decides nothing."""
    beyond_us = "it integrates an unknown function over an infinite range"
    if not _is_damped(term):
        raise Inconclusive(beyond_us)
    integral = _over_interval(term)

    def run(env: Environment) -> Value:
        try:
            return integral(env)
        except Diverges:
            raise Inconclusive(beyond_us) from None

    return memoised(run, dependencies(term))


@translate.register
def _integral(term: t.Integral) -> Code:
    if (infinite_sign(term.low) or infinite_sign(term.high)) and is_arbitrary(term, (t.Call,)):
        return _of_unknown_function(term)
    return owning_divergence(term, _over_space(term) if term.variable.dims else _over_interval(term))
