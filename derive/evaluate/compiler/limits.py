"""Limits, from values ever closer to the point, or by extrapolation where those are out of reach."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from flint import arb, ctx, fmpq

from derive import terms as t
from derive.evaluate.analysis.quadrature import SAFETY
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Exhausted, Inconclusive, Undefined
from derive.evaluate.arithmetic.values import Value, ball, central_size, magnitude, primal, scalars, times, widened
from derive.evaluate.compiler.binders import body_as_function, compiled_limit, is_arbitrary, owning_divergence
from derive.evaluate.points.environment import Code, Environment, infinite_sign, translate

Sequence = Callable[[fmpq], Value]  # of a number that grows without bound
_DEPTHS = (12, 25, 50, 100, 200)  # powers of 3
_FARTHER = (400, 800, 1600)  # it must still be growing here, to be called infinite
_PROBE_STEPS = 20_000
_UNSETTLED = "a limit does not settle"


def _far(function: Sequence, depth: int, shift: int) -> Value:
    with meter.at_most(_PROBE_STEPS), ctx.workprec(ctx.prec + min(8 * depth, 4000)):
        value = times(arb(1), function(fmpq(3**depth + shift)))
        magnitude(value)
        return value


def _from_afar(function: Sequence) -> Value:
    """Odd and even steps alternate, so that (-1)^n is seen to swing."""
    values: list[Value] = []
    try:
        for step, depth in enumerate(_DEPTHS):
            values.append(_far(function, depth, step % 2))
    except Inconclusive:
        if len(values) < 3:
            raise
    gaps = [central_size(b - a) for a, b in pairwise(values)]
    noise = (magnitude(values[-1]) + 1) * arb(2) ** -(ctx.prec - 16) + sum(magnitude(v - v) for v in values[-3:])
    if all(later <= earlier / 64 or later <= noise for earlier, later in pairwise(gaps[-3:])):
        return widened(values[-1], SAFETY * gaps[-1] + noise)
    heights = [scalars(primal(value))[0] for value in values]
    with suppress(Inconclusive):
        for depth in _FARTHER:
            heights.append(scalars(primal(_far(function, depth, 0)))[0])
    sign = 1 if heights[-1] > 0 else -1
    rises = [sign * (b - a) for a, b in pairwise(heights)]
    confirmed = len(heights) == len(_DEPTHS + _FARTHER) or abs(heights[-1]) > arb(10) ** 1000
    if confirmed and all(later > earlier * 0.9 > 0 for earlier, later in pairwise(rises)):
        raise Diverges("a limit is infinite", sign)
    restless = len(values) == len(_DEPTHS) and all(gap > gaps[0] / 100 > 0 for gap in gaps)
    if restless and sum(a * b < 0 for a, b in pairwise(rises)) > 1:
        raise Diverges("a limit does not exist")
    raise Inconclusive(_UNSETTLED)


def _extrapolated(function: Sequence) -> Value:
    """Richardson's extrapolation in 1 / n, for a sequence such as partial sums that is costly far out."""
    ns = [fmpq(n) for n in range(40, 110, 5)]
    row = [times(arb(1), function(n)) for n in ns]
    if central_size(row[-1] - row[-2]) <= central_size(row[1] - row[0]) * 1e-9:
        return widened(row[-1], SAFETY * central_size(row[-1] - row[-3]))
    for gap in range(1, len(ns) - 1):
        row = [b + times(ns[k] / (ns[k + gap] - ns[k]), b - a) for k, (a, b) in enumerate(pairwise(row))]
    error = central_size(row[1] - row[0])
    if not error <= (magnitude(row[1]) + 1) * 1e-12:
        raise Inconclusive(_UNSETTLED)
    return widened(row[1], SAFETY**2 * error)


def _from_beyond(function: Sequence) -> Value:
    """At numbers whose logarithm is itself huge, since log x gives way to a small power of x only there."""
    try:
        value = _from_afar(lambda n: function(arb(n).exp()))
    except Undefined:
        raise Inconclusive(_UNSETTLED) from None
    if not magnitude(value - value) < (central_size(value) + 1) * arb(2) ** -24:
        raise Inconclusive(_UNSETTLED)
    return value


def _one_sided(function: Sequence, term: t.Limit) -> Value:
    binders = [part for part in term.body.walk() if isinstance(part, t.Binder | t.Expect)]
    if any(isinstance(part, t.Sum) and term.variable in part.high.free for part in binders):
        with suppress(Inconclusive):  # it is far more precise than a long sum
            return _extrapolated(function)
    try:
        value = _from_afar(function)
    except Exhausted:
        return _extrapolated(function)
    except (Inconclusive, Diverges):
        if not any(isinstance(part, t.Integral | t.Expect) for part in binders):
            with suppress(Inconclusive):
                return _from_beyond(function)
        raise
    if not binders:
        with suppress(Inconclusive):  # x / (x + 10^200) seems to settle long before it moves
            farther = _from_beyond(function)
            return value if all(ball(gap).contains(0) for gap in scalars(value - farther)) else farther
    return value


def _joined(sides: list[Value]) -> Value:
    """The limit from both sides, each of which is a value or a divergence."""
    first, last = sides[0], sides[-1]
    signs = {side.sign if isinstance(side, Diverges) else None for side in sides}
    if None not in signs and len(signs) == 1:
        raise first
    if signs != {None} or not all(ball(gap).contains(0) for gap in scalars(first - last)):
        raise Diverges("a limit differs from left and right")
    return widened(first, magnitude(first - last)) if len(sides) > 1 else first


def _counts(term: t.Limit) -> bool:
    """Whether it is the limit of a sequence, which a reader takes it to be if the variable is called n."""
    named = term.variable.domain.integer or term.variable.name in ("k", "m", "n", "K", "M", "N")
    return named or any(isinstance(part, t.Sum | t.Product) for part in term.body.walk())


@translate.register
def _limit(term: t.Limit) -> Code:
    if infinite_sign(term.point) and is_arbitrary(term):
        raise Inconclusive("it takes an unknown function or sequence to infinity")
    if term.variable.dims:
        raise Inconclusive("it takes a limit in a vector")
    body, target = body_as_function(term), compiled_limit(term.point)
    directions = {"+": (1,), "-": (-1,)}.get(term.side, (1, -1))
    stretch = fmpq(1) if term.variable.domain.integer else fmpq(1009, 997)  # off the integers

    def afresh(env: Environment) -> Environment:
        """What was memoised is less precise than a small step needs."""
        inner = env.child()
        inner.memo = {}
        return inner

    def approach(env: Environment, direction: int) -> Value:
        def near(n: fmpq) -> Value:
            inner = afresh(env)
            return body(inner)(target(inner) + direction / (n * stretch))

        try:
            return _one_sided(near, term)
        except Diverges as error:
            if error.term is not None:
                raise
            return error

    def run(env: Environment) -> Value:
        meter.approximations += 1
        if sign := infinite_sign(term.point):
            whole = _counts(term)
            try:
                return _one_sided(lambda n: body(afresh(env))(sign * n * (1 if whole else stretch)), term)
            except Undefined:
                return _one_sided(lambda n: body(afresh(env))(sign * n), term)
        sides = []
        for direction in directions:
            try:
                sides.append(approach(env, direction))
            except Undefined:  # x log x has a limit at 0, though only one side is defined
                if not sides and direction == directions[-1]:
                    raise
        return _joined(sides)

    return owning_divergence(term, run)
