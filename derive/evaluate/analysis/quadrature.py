"""Integrals of one variable, by the double-exponential rules of Takahasi and Mori.

The range is cut at the integrand's landmarks, and each piece is halved in step until two rules agree. Each end of a
piece is followed outwards on its own, until it is negligible or plainly diverges. Balls neither overflow nor
underflow, so the far slope of a peak that no landmark announced still leads to it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from math import inf, sinh

from flint import arb, ctx, fmpq

from derive.evaluate.analysis.landmarks import Landmarks
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Imprecise, Inconclusive, Undefined
from derive.evaluate.arithmetic.values import (
    Q0,
    Q1,
    Value,
    ball,
    central_size,
    magnitude,
    primal,
    rational_near,
    scalars,
    times,
    total_of,
    widened,
)

Integrand = Callable[[Value], Value]
SAFETY = 32  # an estimated error counts this many times over
_UNIT = 256  # nodes stand at multiples of 1 / _UNIT
_COARSEST, _TRUSTED, _FINEST = _UNIT // 2, _UNIT // 8, _UNIT // 64
_NEAREST_END, _DIVERGED_BY, _FARTHEST_END = 2 * _UNIT, 14 * _UNIT, 60 * _UNIT
_MOST_EXTRA_BITS = 3000
_MOST_SPLITS = 40


@lru_cache(maxsize=1 << 14)
def _node(place: int, finite: bool) -> tuple[arb, arb, int]:
    """The distance from the end, the weight, and the extra bits needed to tell the node from the end."""
    with ctx.workprec(320):
        t = arb(fmpq(place, _UNIT))
        if finite:
            distance = 1 / (1 + (arb.pi() * abs(t).sinh()).exp())
            weight = arb.pi() * t.cosh() * distance * (1 - distance)
        else:
            distance = (arb.pi() / 2 * t.sinh()).exp()
            weight = arb.pi() / 2 * t.cosh() * distance
    bits = min(int(sinh(abs(place) / _UNIT) * (4.6 if finite else 2.3)), _MOST_EXTRA_BITS)
    return distance, weight, bits if bits > 48 else 0


class _Piece:
    """From `start` to `stop`; or, if `stop` is a float, out to that infinity at the pace `scale`."""

    def __init__(self, function: Integrand, start: Value, stop: Value, scale: Value = Q1) -> None:
        self.function, self.start, self.stop = function, start, stop
        self.finite = type(stop) is not float
        self.length = stop - start if self.finite else scale if stop > 0 else -scale
        self.terms: dict[int, Value] = {}
        self.sizes: dict[int, arb] = {}
        self.step = _COARSEST
        self._add(0)
        self.tail = arb(0)
        self.last, self.first = self._march(1), self._march(-1)
        self.value = self._estimate()
        self.error = self.mass

    def _position(self, place: int) -> Value:
        offset = self.length * _node(place, self.finite)[0]
        return self.stop - offset if self.finite and place > 0 else self.start + offset

    def _add(self, place: int) -> None:
        _, weight, extra = _node(place, self.finite)
        meter.spend(12 + extra // 16)
        base = ctx.prec
        ctx.prec = min(base + extra, 2 * _MOST_EXTRA_BITS) if extra else base
        try:
            term = times(weight, self.function(self._position(place)))
        finally:
            ctx.prec = base
        self.sizes[place] = magnitude(term)
        self.terms[place] = term

    def _march(self, direction: int) -> int:
        """Go towards one end until the rest is negligible, and return the last place that matters."""
        places, largest = [0], max(self.sizes.values())
        small = arb(2) ** -(meter.accuracy + 14)
        for distance in range(_COARSEST, _FARTHEST_END, _COARSEST):
            place = direction * distance
            try:
                self._add(place)
            except Imprecise:
                self._reject_growth(places)
                if len(places) < 5 or not self.sizes[places[-1]] <= self.sizes[places[-2]] / 4:
                    raise
                self.tail += self.sizes[places[-1]]
                return places[-1]
            size, previous = self.sizes[place], self.sizes[places[-1]]
            places.append(place)
            largest = max(largest, size)
            if distance >= _NEAREST_END and size <= previous * 0.75 and size <= largest * small:
                self.tail += size
                return place
            if distance >= _DIVERGED_BY and size > previous * 0.9:
                self._reject_growth(places)
                if size >= previous:
                    break
        raise Inconclusive("an integral neither settles nor plainly diverges")

    def _reject_growth(self, places: list[int]) -> None:
        """Raise if the last terms keep one sign and don't fall. The very last may be too large to have a sign."""
        known = [place for place in places if central_size(self.terms[place]) > self.sizes[place] / 2]
        recent = [scalars(primal(self.terms[place])) for place in known[-6:]]
        for column in zip(*recent, strict=True):
            sign = 1 if column[-1] > 0 else -1
            rises = [sign * a > 0 and sign * b > sign * a * 0.9999 for a, b in pairwise(column)]
            soars = len(rises) > 1 and all(rises[-2:]) and abs(column[-1]) > abs(column[-2]) * arb(10) ** 10000
            if soars or (len(rises) == 5 and all(rises) and known[-6:] == places[-6:]):
                if self._falls_in_the_end(places[-1]):
                    raise Inconclusive("an integrand has its peak out of reach")
                raise Diverges("an integral diverges", sign if len(recent[0]) == 1 else 0)

    def _falls_in_the_end(self, place: int) -> bool:
        """exp(-(log x)² / 10⁷) adds more and more up to log x = 5·10⁶, and converges all the same."""
        if self.finite:
            return False
        farthest = _FARTHEST_END if place > 0 else -_FARTHEST_END
        try:
            self._add(farthest)
        except (Imprecise, Inconclusive, Undefined):
            return False
        return self.sizes[farthest] < self.sizes[place] / 1000

    def _estimate(self) -> Value:
        factor = (self.length if self.finite or self.stop > 0 else -self.length) * fmpq(self.step, _UNIT)
        self._factor = magnitude(factor)
        self.mass = (sum(self.sizes.values()) * self._factor).mid()
        return times(factor, total_of(list(self.terms.values())))

    def refine(self) -> None:
        top = max(self.sizes, key=self.sizes.__getitem__)
        if self.sizes[top] > 1 and central_size(self.terms[top]) < self.sizes[top] / 2:
            raise Imprecise  # the shape of the integrand is lost in the width of the balls
        self.step //= 2
        for place in range(self.first + self.step, self.last, 2 * self.step):
            self._add(place)
        before, self.value = self.value, self._estimate()
        self.error = central_size(self.value - before)
        if self.step > _TRUSTED:
            self.error = max(self.error, self.mass)

    @property
    def truncation(self) -> arb:
        return self.tail * magnitude(self.length)

    def hidden_peak(self) -> int | None:
        """A node that towers over both its neighbours."""
        place = max(self.sizes, key=self.sizes.__getitem__)
        around = [self.sizes.get(place + side * self.step) for side in (-1, 1)]
        return place if all(size is not None and size * 50 < self.sizes[place] for size in around) else None

    def hides_more_than(self, mass: arb) -> bool:
        """Beside a peak that was found, the foot of a second one between the nodes looks negligible."""
        place = self.hidden_peak()
        if place is None:
            return False
        top, width = self._summit(place)
        return magnitude(self.function(arb(top))) * width > mass

    def _summit(self, place: int) -> tuple[fmpq, fmpq]:
        return self._climb(*[primal(self._position(place + side * self.step)) for side in (-1, 0, 1)])

    def split(self) -> list[_Piece]:
        place = self.hidden_peak()
        if place is None:
            place = max(range(self.first + self.step, self.last, self.step), key=self._roughness)
            cut = rational_near(primal(self._position(place)), 100)
            width = abs(cut - rational_near(primal(self.start), 100))
        else:
            cut, width = self._summit(place)
        if width == 0:
            raise Inconclusive("an integral does not settle at an end of its range")
        if self.finite:
            return _pieces(self.function, self.start, self.stop, Landmarks(bumps=[(cut, width)]), force=True)
        low, high = (self.start, inf) if self.stop > 0 else (-inf, self.start)
        return _pieces(self.function, low, high, Landmarks(bumps=[(cut, width)]), force=True)

    def _roughness(self, place: int) -> arb:
        def curvature(at: int) -> Value:
            return self.terms[at - self.step] + self.terms[at + self.step] - self.terms[at] - self.terms[at]

        inner = self.first + self.step < place < self.last - self.step
        near = curvature(place - self.step) + curvature(place + self.step) if inner else None
        return central_size(near - curvature(place) - curvature(place)) if inner else arb(0)

    def _climb(self, *bracket: Value) -> tuple[fmpq, fmpq]:
        """The top of the peak between three points, and about its width."""
        points = [(x, magnitude(self.function(arb(x)))) for x in sorted(rational_near(x, 100) for x in bracket)]
        for _ in range(100):
            left, top, right = points
            if top[1] < 3 * min(left[1], right[1]):
                break
            halves = [(top[0] + side[0]) / 2 for side in (left, right)]
            below, above = ((x, magnitude(self.function(arb(x)))) for x in halves)
            row = [left, below, top, above, right]
            best = max((2, 1, 3), key=lambda k: row[k][1])
            points = row[best - 1 : best + 2]
        return points[1][0], points[2][0] - points[0][0]


def _pieces(function: Integrand, low: Value, high: Value, marks: Landmarks, force: bool = False) -> list[_Piece]:
    def inside(x: Value) -> bool:
        return (type(low) is float or primal(x) > primal(low)) and (type(high) is float or primal(x) < primal(high))

    def distance(x: Value, y: Value) -> arb:
        return abs(ball(primal(x) - primal(y))).mid()

    cuts = [end for end in (low, high) if type(end) is not float]
    for x in marks.breaks:
        if inside(x) and not any(ball(primal(x) - primal(cut)).contains(0) for cut in cuts):
            cuts.append(x)
    bumps = sorted(set(marks.bumps), key=lambda bump: bump[1])
    for x, width in bumps:
        if inside(x) and (force or all(distance(x, cut) > width for cut in cuts)):
            cuts.append(x)
    cuts = cuts or [Q0]
    # A narrow peak at the end of a long piece gets a piece of its own.
    for x, width in bumps + [(rational_near(primal(cut), 200), 5 * min(marks.decays)) for cut in cuts if marks.decays]:
        for side in (-1, 1):
            beyond = [distance(x, cut) for cut in cuts if side * (primal(cut) - x) > width]
            if beyond and min(beyond) > 40 * width and inside(x + 8 * side * width):
                cuts.append(x + 8 * side * width)
    cuts.sort(key=lambda x: ball(primal(x)).mid())

    def pace(start: Value) -> fmpq:
        """The length over which the integrand falls off beyond the last cut."""
        paces = [w / max(Q1, rational_near(distance(x, start), 4) / w / 4) for x, w in bumps[-1:]]
        return max(paces + marks.decays, default=max(Q1, rational_near(distance(start, Q0), 4) / 4))

    pieces = [_Piece(function, start, stop) for start, stop in pairwise(cuts)]
    ends = ((cuts[0], low), (cuts[-1], high))
    return pieces + [_Piece(function, start, end, pace(start)) for start, end in ends if type(end) is float]


def integrate(function: Integrand, low: Value, high: Value, marks: Landmarks) -> Value:
    """For `low` < `high`. An infinite limit is a float."""
    meter.approximations += 1
    try:
        pieces = _pieces(function, low, high, marks)
    except Diverges as divergence:
        divergence.sign *= _keeps_sign(function, low, high, marks, divergence.sign)
        raise
    tolerance, splits = arb(2) ** -meter.accuracy, 0
    for piece in pieces:
        piece.refine()
    while True:
        error = sum(piece.error for piece in pieces)
        negligible = tolerance * sum(piece.mass for piece in pieces)
        if error <= negligible:
            worst = next((piece for piece in pieces if piece.hides_more_than(negligible)), None)
            if worst is None:
                break
        else:
            worst = max(pieces, key=lambda piece: piece.error)
            finest = _FINEST if meter.accuracy < 60 else _FINEST // 2
            if worst.step > finest and (worst.step > _TRUSTED or worst.hidden_peak() is None):
                worst.refine()
                continue
        splits += 1
        if splits > _MOST_SPLITS:
            raise Inconclusive("an integral does not settle")
        pieces.remove(worst)
        for piece in worst.split():
            piece.refine()
            pieces.append(piece)
    if not marks.complete and all(piece.mass == 0 for piece in pieces):
        raise Inconclusive("an integrand is 0 at every node, but may not be between them")
    return widened(
        total_of([piece.value for piece in pieces]), SAFETY * (error + sum(piece.truncation for piece in pieces))
    )


def _keeps_sign(function: Integrand, low: Value, high: Value, marks: Landmarks, sign: int) -> bool:
    """Whether the part of the integrand with the other sign has a finite integral, so that the whole is infinite."""

    def other_part(x: Value) -> Value:
        value = primal(function(x))
        return Q0 if sign * value >= 0 else value

    try:
        return bool(sign and _pieces(other_part, low, high, marks))
    except (Diverges, Imprecise):
        return False
