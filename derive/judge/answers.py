"""The verdict on one link, free of any place in a file, so that it can be cached and sent between processes."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from derive.meaning.errors import OUR_BUG, STOPPED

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
        return self.message, *(splice[:2] for splice in self.splices)

    def applied(self, sides: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
        words = list(sides[self.side])
        for start, end, pieces in sorted(self.splices, key=lambda splice: -splice.start):
            words[start:end] = [
                word
                for piece in pieces
                for word in ((piece,) if isinstance(piece, str) else sides[piece.side][piece.start : piece.end])
            ]
        return tuple(words)


@dataclass(frozen=True)
class Answer:
    verdict: str
    reason: str | None = None
    detail: str | None = None
    hint: str | None = None
    assumes: tuple[str, ...] = ()
    definitions: tuple[int, ...] = ()  # the places, among the scope's definitions, of those that it used
    mode: str = "direct"
    counterexample: dict[str, str] = field(default_factory=dict)
    fixes: tuple[Slip, ...] = ()  # the likeliest first
    steps: tuple[tuple[str, str], ...] = ()  # LaTeX, and the rule in words
    instead: Answer | None = None  # stands in for this alarm if a link beside it holds as written
    cut_short: bool = False

    @staticmethod
    def stopped(cause: str) -> Answer:
        return Answer("unchecked", OUR_BUG if "bug" in cause else STOPPED, cause, cut_short=True)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> Answer:
        return _restored(json.loads(text))


def _restored(fields: dict) -> Answer:
    def splice(start: int, end: int, pieces: list) -> Splice:
        return Splice(start, end, tuple(piece if isinstance(piece, str) else Copy(*piece) for piece in pieces))

    fixes = (Slip(**{**fix, "splices": tuple(splice(*part) for part in fix["splices"])}) for fix in fields["fixes"])
    tuples = {name: tuple(fields[name]) for name in ("assumes", "definitions")}
    tuples |= {"fixes": tuple(fixes), "steps": tuple(map(tuple, fields["steps"]))}
    return Answer(**{**fields, **tuples, "instead": fields["instead"] and _restored(fields["instead"])})
