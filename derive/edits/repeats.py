"""One slip made several times over, as happens when a term is copied."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.edits import names, numbers, scripts
from derive.edits.sides import Side
from derive.edits.slips import Slip

_MOST_REPEATS = 3


def repeated(side: Side) -> Iterator[Slip]:
    alike: dict[str, list[Slip]] = {}
    for kind in (scripts.exponent, scripts.transpose, numbers.digit, names.other_index):
        for slip in kind(side):
            start, end, _ = slip.splices[0]
            if start < end:  # it changes or drops what was written
                alike.setdefault(slip.message, []).append(slip)
    for group in alike.values():
        group.sort(key=lambda slip: slip.splices[0].start)
        for count in range(2, _MOST_REPEATS + 1) if len(group) <= 2 * _MOST_REPEATS else ():
            for first in range(len(group) - count + 1):
                run = group[first : first + count]
                splices = tuple(splice for slip in run for splice in slip.splices)
                if all(one.end <= other.start for one, other in pairwise(splices)):
                    yield Slip(side.number, f"{run[0].message}, in {count} places", splices)
