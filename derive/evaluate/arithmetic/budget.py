"""How much work may be done, and how precisely. Like FLINT's precision, this is global to the process."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import NamedTuple

from flint import ctx

from derive.evaluate.arithmetic.failures import Exhausted


class Care(NamedTuple):
    precision: int  # bits of each ball
    accuracy: int  # bits to which two rules of quadrature or summation must agree


class Meter:
    """Counts steps, each about one operation on scalars."""

    def __init__(self) -> None:
        self.spent = 0
        self.limit = 1 << 62
        self.accuracy = 0
        self.approximations = 0  # how many results so far have an estimated error, and not a bounded one
        self.run = 0
        self.lock = RLock()  # threads take turns

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise Exhausted

    def affords(self, steps: int) -> bool:
        return self.spent + steps <= self.limit

    def expect(self, steps: int) -> None:
        """Give up at once on work that is known not to fit."""
        if not self.affords(steps):
            raise Exhausted

    @contextmanager
    def allow(self, steps: int, care: Care) -> Iterator[None]:
        """Start an evaluation with a budget of its own."""
        with self.lock:
            outer = self.limit, self.accuracy, ctx.prec
            self.limit, self.accuracy, ctx.prec = self.spent + steps, care.accuracy, care.precision
            self.run += 1
            try:
                yield
            finally:
                self.limit, self.accuracy, ctx.prec = outer

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Spend only a part of the budget on something that we can do without."""
        outer, self.limit = self.limit, min(self.limit, self.spent + steps)
        try:
            yield
        finally:
            self.spent, self.limit = min(self.spent, self.limit), outer


meter = Meter()
