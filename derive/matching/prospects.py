"""The statements that the text around a relation calls up and admits."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from derive.context.facts import Mentions, Nearness, Recalled
from derive.context.phrases import Words, words_of
from derive.matching.patterns import Pattern
from derive.matching.weights import weight_of_naming
from derive.results import Result, Statement
from derive.results.built_in import result_in


class Prospect(NamedTuple):
    recalled: Recalled
    pattern: Pattern
    naming: int  # the weight of how the text calls it up


@lru_cache(maxsize=8)
def prospects_of(mentions: Mentions) -> tuple[Prospect, ...]:
    said = dict(mentions.hypotheses)
    every = (prospect for recalled in mentions.results for prospect in _prospects(recalled))
    return tuple(own for own in every if not own.pattern.has_hypothesis or _is_admitted(own.pattern.statement, said))


@lru_cache(maxsize=4096)
def _prospects(recalled: Recalled) -> tuple[Prospect, ...]:
    patterns = _patterns(recalled.name, recalled.home)
    return tuple(Prospect(recalled, pattern, weight_of_naming(recalled, pattern)) for pattern in patterns)


@cache
def _patterns(name: str, home: str | Result) -> tuple[Pattern, ...]:
    result = result_in(home, name) if isinstance(home, str) else home
    return tuple(Pattern(result, statement) for statement in result.statements)


def _is_admitted(statement: Statement, said: Mapping[Words, Nearness]) -> bool:
    """A variant that holds only for a concave function, say, needs the text to speak of one."""
    if statement.only and not any(words_of(phrase) in said for phrase in statement.only):
        return False
    return all(said.get(words_of(own)) is not Nearness.SENTENCE for own in statement.unless)
