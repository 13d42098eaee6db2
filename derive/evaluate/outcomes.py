"""What a search hands back."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto


class Effort(StrEnum):
    QUICK = "quick"  # only generic points, and a counterexample is not shrunk
    LIGHT = "light"  # also a few small special points
    FULL = "full"


class Status(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    DIVERGES = "diverges"
    OUT_OF_RANGE = "out of range"
    UNDECIDED = "undecided"


class Obstacle(Enum):
    """Why a search is undecided."""

    UNDEFINED = auto()  # a side has no value at almost every point tried
    NO_POINTS = auto()  # too few points were found that meet the declarations and assumptions
    TOO_CLOSE = auto()  # the sides can't be told apart at any precision that we can afford
    TOO_COSTLY = auto()
    NO_METHOD = auto()  # there may be a value, but we know no way to it


@dataclass(frozen=True)
class Outcome:
    """`left` and `right` are the values of the sides at `counterexample`.

    `conditions` say, in LaTeX, where points were skipped as undefined. `failed_share` is the share of the generic
    points that failed. `obstacle` is set just when the status is undecided. `detail` is for people to read.
    """

    status: Status
    counterexample: dict[str, str] = field(default_factory=dict)
    left: str = ""
    right: str = ""
    conditions: tuple[str, ...] = ()
    failed_share: float = 0.0
    detail: str = ""
    obstacle: Obstacle | None = None
