"""The definitions in force, and the groups that limit them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from derive.documents.macros import Macro, Origin, itself
from derive.documents.model import Genre
from derive.documents.vocabulary import (
    ENTER,
    INTERNALS,
    LEAVE,
    PROGRAMMING,
    RESTYLED,
    STANDARD,
    STRUCTURAL,
    UNREAD_ENVIRONMENTS,
    Unread,
)


@dataclass
class _Group:
    opener: str
    outside: dict[str, Macro | None] = field(default_factory=dict)  # the meanings to restore at its end


@dataclass
class Definitions:
    """All that a document has defined so far."""

    macros: dict[str, Macro] = field(default_factory=dict)
    unread: dict[str, Unread] = field(default_factory=lambda: dict(UNREAD_ENVIRONMENTS))
    genres: dict[str, Genre] = field(default_factory=dict)  # of the environments from `\newtheorem` and its kin
    packages: set[str] = field(default_factory=set)
    imports: tuple[str, ...] = ()  # the folders of the open `\import`s, the innermost first
    globally: bool = False  # the next definition outlasts every group
    in_doubt: bool = False  # the next definition stands in a branch that TeX may not take
    _groups: list[_Group] = field(default_factory=list)
    _openers: Counter[str] = field(default_factory=Counter)

    def copy(self) -> Definitions:
        return Definitions(dict(self.macros), dict(self.unread), dict(self.genres), set(self.packages), self.imports)

    def update(self, other: Definitions) -> None:
        """Take over what `other` has defined or loaded."""
        for name, macro in other.macros.items():
            if macro.origin is Origin.AUTHOR or (macro.origin is Origin.PACKAGE and not self.is_authored(name)):
                self.macros[name] = macro
        self.unread |= other.unread
        self.genres |= other.genres
        self.packages |= other.packages

    def is_authored(self, name: str) -> bool:
        return name in self.macros and self.macros[name].origin is Origin.AUTHOR

    def is_defined(self, name: str) -> bool:
        """Whether TeX would find a meaning for a command."""
        return name in STANDARD or (name in self.macros and self.macros[name].origin is not Origin.CUSTOM)

    def define(self, name: str, macro: Macro) -> None:
        """Define a macro of the author's. Where its meaning can't be known, the command is left as it is written."""
        if name in STRUCTURAL or not name.startswith("\\") or self._restyles(name, macro):
            return
        earlier = self.macros[name] if self.is_authored(name) else None
        if any(self._is_program(token.text) for token in macro.body):
            if earlier is None:
                return  # a standard command that is drawn anew means what it did
            macro = itself(name)
        elif self.in_doubt and earlier and earlier.meaning != macro.meaning:
            macro = itself(name)
        self._assign(name, macro._replace(origin=Origin.AUTHOR))

    def undefine(self, name: str) -> None:
        if self.is_authored(name):
            self._assign(name, None)

    @property
    def depth(self) -> int:
        return len(self._groups)

    def enter(self, opener: str) -> None:
        self._groups.append(_Group(opener))
        self._openers[opener] += 1

    def leave(self, opener: str) -> None:
        """End the innermost group that `opener` began, and all within it."""
        while self._openers[opener] and self._leave_one() != opener:
            pass

    def unwind(self, depth: int) -> None:
        while len(self._groups) > depth:
            self._leave_one()

    def _leave_one(self) -> str:
        group = self._groups.pop()
        self._openers[group.opener] -= 1
        for name, macro in group.outside.items():
            self._set(name, macro)
        return group.opener

    def _assign(self, name: str, macro: Macro | None) -> None:
        if self.globally:
            for group in self._groups[-255:]:  # TeX nests no deeper
                group.outside.pop(name, None)
        elif self._groups:
            self._groups[-1].outside.setdefault(name, self.macros.get(name))
        self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro:
            self.macros[name] = macro
        else:
            self.macros.pop(name, None)

    def _restyles(self, name: str, macro: Macro) -> bool:
        """Whether a definition only changes the look of a sign, as `\\def\\sum{\\textstyle\\Sigma}` does."""
        if name not in RESTYLED:
            return False
        texts = [token.text for token in macro.body]
        texts += [token.text for text in texts if text in self.macros for token in self.macros[text].body]
        return bool(re.search(RESTYLED[name], "".join(texts)))

    def _is_program(self, text: str) -> bool:
        internal = len(text) > 2 and "@" in text and not text.startswith((ENTER, LEAVE))
        return text in PROGRAMMING or (internal and text not in self.macros and text not in INTERNALS)
