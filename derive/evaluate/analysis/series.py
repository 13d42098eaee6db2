"""Infinite series: summed directly if they fall fast, by Euler's transform if they alternate, else by Gregory's."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, pairwise
from math import inf, remainder, tau
from operator import add

from flint import arb, ctx, fmpq

from derive.evaluate.analysis.landmarks import Landmarks
from derive.evaluate.analysis.long_sums import WINDOW_REACH, end_corrections, windowed_sum
from derive.evaluate.analysis.quadrature import SAFETY, integrate
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Imprecise, Inconclusive, Undefined
from derive.evaluate.arithmetic.values import (
    HALF,
    Q1,
    Value,
    bounded,
    central_size,
    magnitude,
    primal,
    scalars,
    times,
    total_of,
    widened,
)

Summand = Callable[[Value], Value]
_WINDOW = 8
_LONG_RUN = 48
_ORDER = 24
_ROUNDS = (1, 4, 16, 64)
_PROBE_STEPS = 4000
_SLOWEST_WAVE = 0.02


class Series:
    """The sum of `summand(k)` for k = 0, 1, ... Up to `horizon` it may still have surprises.

    Unless it is `regular`, a formula in k, nothing can be told from its terms far out. `wave` is its least frequency.
    """

    def __init__(self, summand: Summand, horizon: int = 0, regular: bool = True, wave: float = 0) -> None:
        self.summand, self.horizon, self.regular, self.wave = summand, horizon, regular, wave
        self.terms: list[Value] = []
        self.sizes: list[arb] = []
        self.mass = arb(0)

    def sum(self) -> Value:
        meter.approximations += 1
        meter.expect(8 * self.horizon)
        first_round = max(96, ctx.prec // 4)
        for factor in _ROUNDS:
            bits = ctx.prec - 24 if factor == 1 else meter.accuracy + 20
            while len(self.terms) < self.horizon + factor * first_round:
                self._extend(_WINDOW)
                if (error := self._negligible_rest(bits)) is not None:
                    return widened(total_of(self.terms), error)
            if (error := self._negligible_rest(meter.accuracy + 20)) is not None:
                return widened(total_of(self.terms), error)
            if self.regular and not self._falls_fast() and (value := self._accelerated()) is not None:
                return value
            if not self.regular and (factor > 4 or not max(self.sizes[-_LONG_RUN:]) < self.mass / 100):
                break
        raise Inconclusive("a series neither settles nor plainly diverges")

    def _extend(self, count: int) -> None:
        for _ in range(count):
            meter.spend(8)
            term = times(arb(1), bounded(self.summand(fmpq(len(self.terms)))))
            self.terms.append(term)
            self.sizes.append(magnitude(term))
            self.mass += self.sizes[-1]

    def _recent(self) -> tuple[arb, arb]:
        return max(self.sizes[-2 * _WINDOW : -_WINDOW]), max(self.sizes[-_WINDOW:])

    def _falls_fast(self) -> bool:
        before, now = self._recent()
        return now < before / 2

    def _negligible_rest(self, bits: int) -> arb | None:
        count = len(self.terms)
        if count < self.horizon + 2 * _WINDOW:
            return None
        before, now = self._recent()
        small = self.mass * arb(2) ** -bits
        if not (now <= before * 0.875 and now <= small):
            return None
        if not self.regular and (count < _LONG_RUN * 1.5 or (now == 0 and max(self.sizes[-_LONG_RUN:]) > 0)):
            return None  # a few zeros in an arbitrary sequence are chance
        far = [count * 3**step + odd for step in (1, 2, 4, 8, 16) for odd in (0, 1)] if self.regular else []
        for k in far:
            term = self._probe(k)
            if term is not None and not magnitude(term) <= small:
                return None
        return now * count * SAFETY

    def _probe(self, k: int) -> Value:
        """A term far out, or None if it is out of reach."""
        with suppress(Inconclusive), meter.at_most(_PROBE_STEPS), ctx.workprec(ctx.prec + k.bit_length()):
            term = times(arb(1), self.summand(fmpq(k)))
            magnitude(term)
            return term
        return None

    def _accelerated(self) -> Value:
        far = [[self._probe(3**step + shift) for shift in range(4)] for step in (25, 100, 600)]
        reached = all(term is not None for row in far for term in row)
        signs = [_sign(term) for term in self.terms[-_ORDER:]]
        if reached:
            heights = [max(abs(arb(x)).abs_lower() for term in row for x in scalars(primal(term))) for row in far]
            # The terms of exp(10^600) still grow out there, but by a ratio that falls without end.
            ratios = [magnitude(row[2]) / magnitude(row[0]) for row in far]
            if ratios[-1] < ratios[-2] / 1000:
                return None
            if heights[0] > 0 and all(later > earlier * 0.3 for earlier, later in pairwise(heights)):
                lasting = {_sign(term) for row in far for term in row}
                raise Diverges("a series diverges", lasting.pop() if len(lasting) == 1 else 0)
        vanishes = reached and all(magnitude(term) < self.mass * 1e-3 for term in far[-1])
        if vanishes and self.wave > _SLOWEST_WAVE and (value := self._by_windows()) is not None:
            return value
        if all(a * b == -1 for a, b in pairwise(signs)):
            return self._by_euler() if vanishes or self._falls_steadily() else None
        try:
            return self._by_gregory()
        except (Undefined, Imprecise):
            return None

    def _falls_steadily(self) -> bool:
        count = len(self.sizes)
        return self.sizes[-1] < self.sizes[count // 2] * 0.8 < self.sizes[count // 4] * 0.64

    def _accept(self, value: Value, error: arb) -> Value:
        return widened(value, SAFETY * error) if error <= self.mass * arb(2) ** -meter.accuracy else None

    def _by_windows(self) -> Value:
        closing = 64 * (int(1.5 / self.wave + self.horizon / 8) + 2)
        for count in (WINDOW_REACH * closing, 4 * WINDOW_REACH * closing):
            self._extend(count - len(self.terms))
            if (value := self._accept(*windowed_sum(self.terms))) is not None:
                return value
        return None

    def _by_euler(self) -> Value:
        """Average neighbouring partial sums, again and again."""
        sums = list(accumulate(self.terms, add))[-2 * _ORDER :]
        meter.spend(2 * _ORDER**2)
        while len(sums) > 3:
            sums = [times(HALF, a + b) for a, b in pairwise(sums)]
        return self._accept(sums[1], central_size(sums[0] - sums[1]) + central_size(sums[1] - sums[2]))

    def _by_gregory(self) -> Value:
        """The rest is the integral of the summand, corrected by its differences where the rest begins."""
        start = len(self.terms) - _ORDER
        differences, corrections = end_corrections(self.terms[start:])
        # The summand must also be smooth between the integers: Newton's series has to find it half way.
        choices = accumulate(range(_ORDER - 1), lambda c, j: c * (HALF - j) / (j + 1), initial=Q1)
        halfway = total_of([times(c, difference) for c, difference in zip(choices, differences, strict=True)])
        error = central_size(halfway - self.summand(start + HALF)) + sum(map(central_size, corrections[-2:]))
        if self._accept(halfway, error) is None or not error <= max(self.sizes[start:]) / 1000:
            return None
        try:
            rest = integrate(self.summand, fmpq(start), inf, Landmarks(decays=[fmpq(start)]))
        except Diverges as divergence:
            raise Diverges("a series diverges", divergence.sign) from None
        return self._accept(total_of(self.terms[:start] + corrections) + rest, error)


def _sign(value: Value) -> int:
    """0 unless it is a scalar of known sign."""
    plain = scalars(primal(value))
    return 0 if len(plain) > 1 else 1 if plain[0] > 0 else -1 if plain[0] < 0 else 0


def slowest_wave(marks: Landmarks) -> float:
    """The least frequency, as the integers see it; 0 unless there are waves and all are steady."""
    if not marks.frequencies or any(type(f) not in (fmpq, arb) for f in marks.frequencies):
        return 0
    return min(abs(remainder(float(f), tau)) if abs(f) < 10**6 else 0 for f in marks.frequencies)


def horizon_of(marks: Landmarks, start: int, direction: int) -> int:
    """How many terms it takes to pass the last landmark."""
    places = [primal(x) for x in marks.breaks] + [centre for centre, _ in marks.bumps]
    farthest = max([arb(direction * (x - start)).upper() for x in places], default=arb(0))
    if not farthest < 10**9:
        raise Inconclusive("a series takes too long to reach its largest terms")
    return max(0, int(float(farthest)) + 1) if farthest > 0 else 0
