"""One link of a chain with all that its verdict may rest on, and nothing that says where it stands."""

from __future__ import annotations

from dataclasses import dataclass

from derive.meaning.notation import Notation, bare_letters
from derive.meaning.scope import Scope
from derive.syntax import Node

Words = tuple[str, ...]


@dataclass(frozen=True)
class Link:
    left: Words
    sign: str
    right: Words
    scope: Scope
    first: bool = True  # it opens its chain
    display: bool = True
    defines: bool = False  # one side is a name, so it is a definition unless it can be confirmed
    condition: bool = False  # it sets something to zero
    head: Node | None = None  # the first side of its chain
    premise: tuple[Words, Words] | None = None  # the equation above it, from which it may follow
    premise_is_near: bool = False  # in the same display, or before an arrow
    lost: tuple[str, ...] = ()  # letters that one side lacks, though the sides before and after it have them
    facts: tuple[Node, ...] = ()  # earlier equations that it points to, or that constrain its names

    def notation(self, options: frozenset[str] = frozenset()) -> Notation:
        scope = self.scope
        bare = frozenset() if scope.strict else bare_letters(self.left) | bare_letters(self.right)
        return Notation(frozenset(scope.functions), scope.firm_letters, bare, options, scope.strict)
