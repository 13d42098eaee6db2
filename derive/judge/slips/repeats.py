"""One slip made several times over, as happens when a term is copied."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judge.answers import Slip
from derive.judge.slips import names, numbers, scripts
from derive.judge.slips.sides import Side

_MOST_REPEATS = 3


def repeated(side: Side) -> Iterator[Slip]:
    alike: dict[str, list[Slip]] = {}
    for kind in (scripts.exponent, scripts.transpose, numbers.digit, names.other_index):
        for slip in kind(side):
            if slip.message.startswith(("drop", "do not", "change")):
                alike.setdefault(slip.message, []).append(slip)
    for message, group in alike.items():
        group.sort(key=lambda slip: slip.splices[0].start)
        for count in range(2, _MOST_REPEATS + 1) if len(group) <= 2 * _MOST_REPEATS else ():
            for first in range(len(group) - count + 1):
                splices = tuple(splice for slip in group[first : first + count] for splice in slip.splices)
                if all(one.end <= other.start for one, other in zip(splices, splices[1:], strict=False)):
                    yield Slip(side.number, f"{message}, in {count} places", splices)
