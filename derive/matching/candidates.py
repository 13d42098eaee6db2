"""A relation whose value agrees with a statement of the library under a renaming."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

from derive.context.facts import Mentions, Recalled
from derive.context.scope import Scope
from derive.forms.base import Form
from derive.forms.queries import head_symbol
from derive.matching.patterns import Pattern
from derive.matching.quantities import Likeness
from derive.matching.renaming import Expression, Renaming, generic_point, renamed
from derive.matching.values import Values


class Fit(IntEnum):
    CONTRADICTED = auto()
    DOUBTFUL = auto()  # it may be right, so it is no alarm, but nothing is vouched for
    AGREES = auto()


@dataclass(frozen=True)
class Candidate:
    recalled: Recalled
    pattern: Pattern
    left: Form
    entry: Expression
    written: Expression
    likeness: Likeness
    renaming: Renaming  # of the letters of both sides
    scope: Scope
    mentions: Mentions

    @cached_property
    def pairs(self) -> list[tuple[Form, Form]]:
        """Each letter of the value, with the author's."""
        return [(letter, self.renaming[letter]) for letter in self.entry.letters]


def same_value(candidate: Candidate, ours: Form, theirs: Form) -> bool | None:
    """None if ours has letters that the renaming does not reach."""
    point = generic_point(tuple(candidate.renaming))
    value = Expression(ours, candidate.entry.lettering).at(point)
    other = Expression(theirs, candidate.written.lettering).at(renamed(point, candidate.renaming))
    return None if value is None else other is not None and Values({}).agree(value, other)


def definitions_of(candidate: Candidate, image: Form) -> list[Form]:
    symbol = head_symbol(image)
    return [
        fact.property.value
        for fact in candidate.scope.definitions
        if symbol and fact.subject and (head := head_symbol(fact.subject)) and head.name == symbol.name
        if len(head.scripts) == len(symbol.scripts) and not fact.property.special
    ]
