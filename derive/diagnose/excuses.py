"""Whether a failing relation would hold under something that the text gives no ground for."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, islice

from derive.diagnose.trials import MOST_EXCUSED, Result, Trials
from derive.elaborate.readings import excused, readings
from derive.elaborate.recipes import Reading, Unread
from derive.judgement import seems_to_hold

_MOST_LAPSED = 4  # readings


def seek_likeliest(trials: Trials) -> None:
    """This also finds the condition or the convention that an unchecked relation is shown to need."""
    for failed in _nearest(trials)[:1]:
        _seek(trials, excused(trials.link, failed) if len(failed.lonely_names) <= 1 else ())


def seek_any(trials: Trials) -> bool:
    """Whether this finds the first excuse."""
    link, nearest = trials.link, _nearest(trials)
    # At some value that a name once had, many a slip in plain algebra would hold.
    needs_values = nearest and (nearest[0].lonely_names or link.stands_alone)
    lapsed = islice(readings(link, lapsed=True), _MOST_LAPSED if needs_values else 0)
    return _seek(trials, chain(*(excused(link, failed) for failed in nearest), lapsed))


def _nearest(trials: Trials) -> list[Reading]:
    return sorted(trials.failed, key=lambda reading: len(reading.lonely_names))[:MOST_EXCUSED]


def _seek(trials: Trials, candidates: Iterable[Reading | Unread]) -> bool:
    for reading in () if trials.first(Result.EXCUSES) else candidates:
        if isinstance(reading, Reading) and seems_to_hold(reading.claim):
            trials.add_excuse(reading)
            return True
    return False
