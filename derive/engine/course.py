"""A course's own results, from its `derive.toml`. None is used before it has been judged."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from derive.engine.cache import Cache
from derive.forms.errors import ReadingError
from derive.results import Result, Standing, Statement, library
from derive.settings import FILE_NAME, Settings, SettingsError
from derive.verdicts import ALARMS, Verdict

_STANDINGS = {Verdict.PROVED: Standing.PROVED, Verdict.TESTED: Standing.TESTED, Verdict.DEFINITION: Standing.CONVENTION}


@lru_cache(maxsize=16)
def course_results(settings: Settings, cached: bool = True) -> tuple[Result, ...]:
    """Each with the standing that was found for it. Raises `SettingsError` for one that was not confirmed."""
    if not settings.results or not settings.folder:
        return ()
    cache = Cache() if cached else None
    try:
        return tuple(_judged(result, cache) for result in settings.results)
    except SettingsError as error:
        raise SettingsError(f"{settings.folder / FILE_NAME}: {error}") from None
    finally:
        if cache:
            cache.save()


def results_under(settings: Settings) -> Mapping[str, Result]:
    """The library and the course's results, by name. The course's wins where both have a name."""
    return {**library(), **{result.name: result for result in course_results(settings)}}


def _judged(result: Result, cache: Cache | None) -> Result:
    places = [f"results.{result.name}" + f", variant {count}" * bool(count) for count in range(len(result.statements))]
    first, *others = (_with_standing(*pair, cache) for pair in zip(result.statements, places, strict=True))
    return replace(result, statement=first, variants=tuple(others))


def _with_standing(statement: Statement, place: str, cache: Cache | None) -> Statement:
    key = repr(statement)
    standing = (cache and cache.load([key]).get(key)) or _standing(statement, place)
    if cache:
        cache.store(key, standing)
    return replace(statement, standing=Standing(standing))


def _standing(statement: Statement, place: str) -> Standing:
    from derive.derivation.entries import verdict_on  # the judges take long to import, and most runs need none

    try:
        judgement = verdict_on(statement)
    except ReadingError as error:
        raise SettingsError(f"{place} cannot be read: {error}") from None
    if judgement.verdict in _STANDINGS:
        return _STANDINGS[judgement.verdict]
    cause = "; ".join(filter(None, (judgement.reason, judgement.detail)))
    if judgement.verdict not in ALARMS:
        raise SettingsError(
            f'{place} could not be confirmed: {cause}. To quote it unproved, add standing = "convention"'
        )
    point = ", ".join(f"{name} = {value}" for name, value in judgement.counterexample.items())
    raise SettingsError(f"{place} does not hold: {cause}" + (f", at {point}" if point else ""))
