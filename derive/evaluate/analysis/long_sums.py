"""Sums with too many terms to add one by one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from flint import arb, ctx, fmpq

from derive.evaluate.analysis.landmarks import Landmarks
from derive.evaluate.analysis.quadrature import SAFETY, integrate
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Inconclusive, Undefined
from derive.evaluate.arithmetic.values import Q1, Value, central_size, magnitude, times, total_of, widened

_HEAD, _ORDER = 64, 14
_WINDOWS = range(8, 17)  # where each window closes, in eighths of the first
_STEEPNESS = 7
WINDOW_REACH = 4  # how many times as far as the first window closes the terms must go


@cache
def _gregory(n: int) -> fmpq:
    """The coefficients of x / log(1 + x)."""
    return sum([(-1) ** (k + 1) * _gregory(n - k) / (k + 1) for k in range(1, n + 1)]) if n else Q1


def end_corrections(terms: Sequence[Value]) -> tuple[list[Value], list[Value]]:
    """The leading differences of the terms, and what each adds to the integral from the first to give the sum."""
    row, differences = list(terms), []
    meter.spend(len(row) ** 2)
    while row:
        differences.append(row[0])
        row = [b - a for a, b in pairwise(row)]
    return differences, [times(_gregory(j + 1), difference) for j, difference in enumerate(differences)]


def smooth_sum(summand: Callable[[Value], Value], low: int, high: int) -> Value:
    """By Gregory's formula at both ends, for a summand with no peak, pole or kink between them."""
    head = [summand(arb(low + k)) for k in range(_HEAD + _ORDER)]
    ends = [end_corrections(terms)[1] for terms in (head[_HEAD:], [summand(arb(high - k)) for k in range(_ORDER)])]
    error = total_of([central_size(correction) for end in ends for correction in end[-2:]])
    if not error <= total_of([magnitude(term) for term in head + ends[1]]) * arb(2) ** -40:
        raise Inconclusive("a long sum is not smooth at its ends")

    def stretched(u: Value) -> Value:
        distance = arb(u).exp()
        return times(distance, summand(low + distance))

    try:
        middle = integrate(stretched, arb(_HEAD).log(), arb(high - low).log(), Landmarks())
    except (Diverges, Undefined):
        raise Inconclusive("a long sum has a pole between its terms") from None
    return widened(total_of(head[:_HEAD] + ends[0] + ends[1]) + middle, SAFETY * error)


def windowed_sum(terms: Sequence[Value]) -> tuple[Value, arb]:
    """The sum of a series of waves that fade like powers, and its error.

    A window that closes smoothly leaves next to nothing of a wave. What does not oscillate leaves a tail in powers of
    1 / n, which Richardson's extrapolation removes.
    """
    meter.spend(len(terms) * len(_WINDOWS) * 2)
    closings = [len(terms) * eighths // (8 * WINDOW_REACH) for eighths in _WINDOWS]
    row = [total_of([times(w, term) for w, term in zip(_window(n), terms, strict=False)]) for n in closings]
    plain = row[-1], central_size(row[-1] - row[-2]) + central_size(row[-1] - row[0])
    for gap in range(1, len(closings) - 1):
        shares = [fmpq(near, far - near) for near, far in zip(closings, closings[gap:], strict=False)]
        row = [b + times(share, b - a) for share, (a, b) in zip(shares, pairwise(row), strict=True)]
    return min(plain, (row[1], SAFETY * central_size(row[1] - row[0])), key=lambda estimate: estimate[1])


@lru_cache(maxsize=32)
def _window(closing: int) -> list[arb]:
    with ctx.workprec(96):
        return [(arb(_STEEPNESS * (k - closing)) / closing).erfc() / 2 + arb(0, 1e-22) for k in range(2 * closing)]
