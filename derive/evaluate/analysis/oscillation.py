"""Integrals whose tails oscillate and fall only slowly, such as that of sin(x) / x."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import add

from flint import arb, fmpq

from derive.evaluate.analysis.landmarks import Landmarks
from derive.evaluate.analysis.long_sums import WINDOW_REACH, windowed_sum
from derive.evaluate.analysis.quadrature import SAFETY, Integrand, integrate
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Imprecise, Inconclusive
from derive.evaluate.arithmetic.values import (
    HALF,
    Q0,
    Value,
    ball,
    central_size,
    magnitude,
    primal,
    rational_near,
    times,
    total_of,
    widened,
)

_ARCHES = 40
_PHASE_A_PIECE = 40
_RULE, _CELL_RULE = 14, 9


def integrate_waves(function: Integrand, low: Value, high: Value, marks: Landmarks) -> Value:
    """As `integrate`, but a slow tail that holds sines is summed half a period at a time."""
    infinite = [end for end in (low, high) if type(end) is float]
    if not marks.frequencies or any(type(f) not in (fmpq, arb) for f in marks.frequencies):
        return integrate(function, low, high, marks)
    if not infinite:
        return integrate(function, low, high, _with_cuts(marks, low, high))
    places = [rational_near(primal(x)) for x in (*marks.breaks, low, high) if type(x) is not float]
    places += [centre + side * min(3 * width, 30) for centre, width in marks.bumps for side in (-1, 1)]
    edges = [(min if end < 0 else max)(places, default=Q0) for end in infinite]
    if all(_dies_quickly(function, edge, end, marks) for edge, end in zip(edges, infinite, strict=True)):
        return integrate(function, low, high, marks)
    half_period = arb.pi() / min(abs(ball(primal(frequency))).mid() for frequency in marks.frequencies)
    tails = []
    for edge, end in zip(edges, infinite, strict=True):
        step = half_period if end > 0 else -half_period
        start = rational_near(edge + 6 * step)
        low, high = (low, start) if end > 0 else (start, high)
        tails.append(_tail(function, start, step, marks))
    return sum(tails, integrate(function, low, high, marks))


def _with_cuts(marks: Landmarks, low: Value, high: Value) -> Landmarks:
    """No piece may hold more waves than one rule can follow."""
    start, stop = rational_near(primal(low)), rational_near(primal(high))
    count = int(rational_near(sum(abs(ball(f)) for f in marks.frequencies) * (stop - start) / _PHASE_A_PIECE).floor())
    meter.expect(count * 2000)
    return replace(marks, breaks=marks.breaks + [start + (stop - start) * k / count for k in range(1, count)])


def _dies_quickly(function: Integrand, edge: fmpq, end: float, marks: Landmarks) -> bool:
    """Whether the tail falls faster than any power."""
    pace = max([*marks.decays, *(width for _, width in marks.bumps)], default=1) * (1 if end > 0 else -1)
    with suppress(Imprecise):
        near, far = (magnitude(function(arb(edge + pace * distance))) for distance in (fmpq(7, 5), 10**4))
        return far <= near * 1e-200
    return False


def _tail(function: Integrand, start: fmpq, step: arb, marks: Landmarks) -> Value:
    """Gauss-Legendre on each arch, by two rules, and then the partial sums are averaged again and again."""
    far = [max(central_size(function(start + step * (3**k + fmpq(j, 5)))) for j in range(5)) for k in (10, 30, 60)]
    if far[0] > 0 and all(later > earlier / 2 for earlier, later in pairwise(far)):
        if all(later < earlier * 2 for earlier, later in pairwise(far)):
            raise Diverges("an integral oscillates without settling")
        raise Inconclusive("an integrand oscillates without end")
    estimates = []
    for order in (_RULE, _RULE + 6):
        arches = _cells(function, start, step, order, _ARCHES)
        sums = list(accumulate(arches, add))
        while len(sums) > 2:
            sums = [times(HALF, a + b) for a, b in pairwise(sums)]
        estimates += sums
    error = total_of([central_size(estimate - estimates[-1]) for estimate in estimates])
    if not error <= magnitude(arches[0]) * arb(2) ** -min(meter.accuracy, 40):
        return _uneven_tail(function, start, step / abs(step), marks)
    return widened(estimates[-1], SAFETY * error)


def _cells(function: Integrand, start: fmpq, step: arb, order: int, count: int) -> list[Value]:
    rule = [arb.legendre_p_root(order, k, weight=True) for k in range(order)]
    return [
        times(abs(step) / 2, total_of([times(w, function(start + step * (k + (x + 1) / 2))) for x, w in rule]))
        for k in range(count)
    ]


def _uneven_tail(function: Integrand, start: fmpq, direction: arb, marks: Landmarks) -> Value:
    """For arches that don't alternate, as in sin(x)^2 / x^2 or a product of two waves."""
    frequencies = [abs(ball(frequency)).mid() for frequency in marks.frequencies]
    step = (direction * 2 / sum(frequencies)).mid()
    closing = 64 * (1 + int(float(sum(frequencies) / min(frequencies))))
    meter.expect(WINDOW_REACH * closing * _CELL_RULE * 4)
    cells = _cells(function, start, step, _CELL_RULE, WINDOW_REACH * closing)
    value, error = windowed_sum(cells)
    finer = _cells(function, start, step, _RULE, _ARCHES)
    error += SAFETY * total_of([central_size(a - b) for a, b in zip(cells, finer, strict=False)])
    if not error <= total_of([magnitude(cell) for cell in cells]) * arb(2) ** -24:
        raise Inconclusive("an integrand oscillates without end")
    return widened(value, SAFETY * error)
