"""Which points to try, in which order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from flint import fmpq

from derive import terms as t
from derive.evaluate.points.draws import Mood, Style
from derive.evaluate.points.point import Point
from derive.evaluate.points.rng import Rng
from derive.evaluate.trials.survey import Survey

_GENERIC_MOODS = (
    *(Mood.POSITIVE, Mood.NEGATIVE, Mood.MIXED, Mood.FRACTIONS),
    *(Mood.MIXED, Mood.MIXED, Mood.ABOVE_ONE, Mood.MIXED),
)
_GENERIC_SIZES = (2, 2, 3, 2, 4, 2, 2, 3)
_SCALES = (1, -2, 100, -30, 2, 9, -6, 30, 4, -100, 300, -1)
_WIDER_SCALES = (1, -1, 2, 0, 3)
_GENTLE_SCALES = (1, -1, 2, -2, 3)


def staircase(sizes: list[t.Var], least: int) -> dict[t.Var, tuple[int, int]]:
    """Rising sizes on at most four levels. The last is the only one on its level."""
    levels = [rank % 3 for rank in range(len(sizes) - 1)] + [min(len(sizes) - 1, 3)]
    return {size: (least + level, least + level) for size, level in zip(sizes, levels, strict=False)}


class Plan:
    def __init__(self, survey: Survey, seed: str) -> None:
        self.survey, self.seed = survey, seed

    def point(self, label: object, style: Style, least: int, spread: int | None = None, turn: int = 0) -> Point:
        """Sizes start at `least`. They are all different, unless `spread` says how far each may stray."""
        seed, sizes, indices = f"{self.seed} {label}", self.survey.sizes, self.survey.indices
        if spread is None:
            # Reversing the order on odd turns makes each size exceed each other one at some point.
            order = self.survey.tall_order if turn // 2 % 2 == 0 else Rng(f"{self.seed} {turn // 2}").shuffled(sizes)
            wishes = staircase(order[:: -1 if turn % 2 else 1], least)
        else:
            wishes = dict.fromkeys(sizes, (least, least + spread))
        # A size that is itself a member of a family, such as n_i, differs from member to member.
        wishes |= {size: (least, least + (2 if spread is None else spread)) for size in sizes if size.over}
        if style.mood.generic or style.mood is Mood.SIMPLE or turn % 2:
            wishes |= dict.fromkeys(indices, (1, least + (not style.mood.generic or not sizes)))
        return Point(seed, style, wishes)

    def generic(self, turn: int) -> Point:
        """Moderate values, with sizes from 2 up."""
        least = _GENERIC_SIZES[turn % 8] + (max(self.survey.offset - 1, 0) if turn % 3 != 2 else 0)
        if self.survey.dimensions:
            least = min(least, 8)
        spread = 0 if turn % 8 == 7 or (turn >= 8 and turn % 3 == 0) else None
        scale = _WIDER_SCALES[turn % 5] if turn >= 16 else 0  # so far, most points must have been undefined
        return self.point(turn, Style(_GENERIC_MOODS[turn % 8], scale), least, spread, turn)

    def simple(self, turn: int, least: int, spread: int) -> Point:
        return self.point(f"simple {turn}", Style(Mood.SIMPLE), least, spread)

    def special(self, gentle: bool, large: bool) -> Iterator[Point]:
        """Rounds without end of large and small sizes, ties, zeros and extreme scales: gentle ones for quadrature."""
        scales = _GENTLE_SCALES if gentle else _SCALES
        for turn in count():
            rng = Rng(f"{self.seed} round {turn}")
            if self.survey.sizes and turn < 3:
                yield from [self._large(turn)] if large else []
                yield self.point(f"one {turn}", Style(Mood.MIXED), 1, turn)
            yield self.simple(2 * turn, 1, 2)
            for step in (2 * turn, 2 * turn + 1):
                style = Style(Mood.SCALED, scales[step % len(scales)], fmpq(-1 if step % 5 == 3 else 1))
                yield self.point(f"scaled {step}", style, 1 + step % 2, 1, step)
            yield self.simple(2 * turn + 1, 1 + turn % 2, 1)
            yield self.point(f"hostile {turn}", Style(Mood.HOSTILE, 2 if gentle else 400), 1, 2, turn)
            if turn % 2:
                centre = rng.pick((fmpq(1), rng.fraction(0.1, 0.9), rng.fraction(1, 4)))
                style = Style(Mood.CLUSTERED, rng.pick((-1, -2) if gentle else (-1, -2, -8)), centre)
                yield self.point(f"clustered {turn}", style, 2, 2)

    def outsize(self) -> Iterator[Point]:
        """For a bound whose constant should have grown with the size."""
        if self.survey.dimensions:
            if all(t.ONE in variable.dims for variable in self.survey.variables if variable.dims):
                yield from (self.point("wide", Style(Mood.POSITIVE), length, 0) for length in (60, 400))
        elif len(self.survey.sizes) == 1:
            has_family = any(variable.over for variable in self.survey.variables)
            for length in (120,) if has_family else (300, 2000, 10**6, 10**50, 10**500):
                yield self.point("long", Style(Mood.POSITIVE), length, 0)
            for scale in (-3, -4, -5):
                yield self.point(f"long {scale}", Style(Mood.SCALED, scale), 120, 0)

    def _large(self, turn: int) -> Point:
        point = self.point(f"large {turn}", Style(Mood.POSITIVE if turn == 1 else Mood.MIXED), 6, 1)
        counts = [size for size in self.survey.sizes if size not in self.survey.dimensions]
        if turn and counts:
            length = self.survey.offset + (8, 12, 45)[turn] // len(counts)
            point.wishes = {**point.wishes, **dict.fromkeys(self.survey.dimensions, (2, 3))}
            point.wishes = {**point.wishes, **dict.fromkeys(counts, (length, length + 4))}
        return point
