"""What is to become a function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from derive import terms as t

Reading = tuple[t.Term, tuple[t.Relation, ...]]  # an expression, and the assumptions that bear on it


@dataclass(frozen=True)
class Formula:
    """`terms` has the key "" if it is one unnamed result. `read` reads other LaTeX, such as an argument, alike."""

    terms: Mapping[str, t.Term]
    assumptions: tuple[t.Relation, ...]
    read: Callable[[str], Reading]
    text: str = ""  # as it is to stand in the docstring
    name: str = ""  # its left side or its label
