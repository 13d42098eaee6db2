"""Random choices that are a pure function of a label, and cheap to start."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

from flint import fmpq

T = TypeVar("T")


class Rng:
    def __init__(self, label: str) -> None:
        self._state = label.encode()
        self._pool = 0

    def below(self, bound: int) -> int:
        if self._pool < bound << 32:
            self._state = blake2b(self._state).digest()
            self._pool = int.from_bytes(self._state)
        self._pool, result = divmod(self._pool, bound)
        return result

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def one_in(self, chances: int) -> bool:
        return not self.below(chances)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.below(1 << 16))

    def fraction(self, low: float, high: float) -> fmpq:
        """A rational between the bounds that is no simple fraction."""
        return fmpq(self.between(int(low * 2048), int(high * 2048) - 1) * 2 + 1, 4096)

    def sign(self) -> int:
        return self.pick((1, -1))
