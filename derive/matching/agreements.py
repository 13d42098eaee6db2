"""The renamings under which a relation has the value of one statement, and its left side is that quantity."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find
from derive.matching.patterns import Pattern
from derive.matching.quantities import Likeness, likeness
from derive.matching.relations import Relation
from derive.matching.renaming import Expression, Renaming, generic_point, renamings
from derive.matching.values import Values
from derive.matching.weights import size_of
from derive.matching.writings import expressions_of, in_one_base

_LEAST_RATIO, _GREATEST_RATIO = 0.6, 1.6  # of the size of a rearranged rule to the library's
_difference = lru_cache(maxsize=64)(f.less)


class Agreement(NamedTuple):
    entry: Expression
    written: Expression
    likeness: Likeness
    renaming: Renaming


def side_by_side(relation: Relation, pattern: Pattern) -> Iterator[Agreement]:
    for entry in pattern.expressions if pattern.value != f.ZERO else ():  # "… = 0" is compared as a whole
        for written in _writings(relation.right, entry):
            for renaming in renamings(entry, written):
                if found := likeness(relation.left, pattern, entry, written, renaming):
                    yield Agreement(entry, written, *found)


def rearranged(relation: Relation, rule: Pattern) -> Iterator[Agreement]:
    """A rule may have its terms on either side."""
    left, _, right = relation
    ratio = (size_of(left) + size_of(right)) / (size_of(rule.quantity) + size_of(rule.value))
    for entry in rule.differences if _LEAST_RATIO <= ratio <= _GREATEST_RATIO else ():
        for written in _writings(_difference(left, right), entry, closing=False):
            for renaming in renamings(entry, written):
                yield Agreement(entry, written, Likeness.SPELT_OUT, renaming)


def _writings(side: Form, entry: Expression, closing: bool = True) -> Iterator[Expression]:
    yield from expressions_of(side, closing)
    if (plain := in_one_base(side)) != side and _holds_in_any_base(entry):
        yield from expressions_of(plain, closing)


@lru_cache(maxsize=1024)
def _holds_in_any_base(entry: Expression) -> bool:
    """It is linear in its logarithms, or but for one term, which is then the quantity that they define."""
    point = generic_point(entry.letters)
    if any(part.function == "exp" for part in find(f.Apply, entry.form)):
        return False
    one, two = entry.at(point), entry.at(point, log_unit=2)
    return one is not None and two is not None and Values({}).agree(2 * one, two)
