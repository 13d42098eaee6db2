"""An edit to the words of a link, free of any place in a file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

LEFT, RIGHT, SIGN = range(3)


class Copy(NamedTuple):
    """Words of a side, to be copied in the author's own spelling."""

    side: int
    start: int
    end: int


class Splice(NamedTuple):
    start: int
    end: int
    pieces: tuple[str | Copy, ...]


@dataclass(frozen=True)
class Slip:
    """An edit to the words of one side, or to the sign between them."""

    side: int
    message: str
    splices: tuple[Splice, ...]
    proved: bool = False
    certain: bool = False

    @property
    def applied_to_itself(self) -> tuple[object, ...]:
        """The same for one edit of a side, whether that is the right of a link or the left of the next."""
        return tuple(
            (start, end, tuple(piece for piece in pieces if isinstance(piece, str)))
            for start, end, pieces in self.splices
        )

    def applied(self, sides: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
        words = list(sides[self.side])
        for start, end, pieces in sorted(self.splices, key=lambda splice: -splice.start):
            words[start:end] = [
                word
                for piece in pieces
                for word in ((piece,) if isinstance(piece, str) else sides[piece.side][piece.start : piece.end])
            ]
        return tuple(words)
