"""A formula as a caller hands it over: typed, pasted with its left side, or named by its label."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derive import terms as t
from derive.forms.choices import Choice

Reading = tuple[t.Term, tuple[t.Relation, ...]]  # an expression, and the assumptions that bear on it
# Whoever asks for a value means what the text says of its random variables, and means its optimisers.
AS_MEANT = frozenset({Choice.LAWS, Choice.INDEPENDENCE, Choice.OPTIMA})
_EQUALS = ("=", ":=", "=:", r"\equiv")


@dataclass(frozen=True)
class Quotation:
    term: t.Term
    assumptions: tuple[t.Relation, ...]
    read: Callable[[str], Reading]  # reads other LaTeX, such as an argument, in the same notation
    left: str = ""
    label: str = ""
    guessed: tuple[str, ...] = ()  # capitals that were taken for numbers, since nothing gives them a shape


def value_side(sides: Sequence[Sequence[str]], signs: Sequence[str]) -> int | None:
    """Which side of a chain is its value: the last, but for a closing `= 0`, `= ?` or `=: name`."""
    if any(sign not in _EQUALS for sign in signs):
        return None
    if not signs:
        return 0
    if tuple(sides[-1]) == ("0",):
        return len(signs) - 1 or None
    return len(signs) - (signs[-1] == "=:" or tuple(sides[-1]) in ((), ("?",)))
