"""The state of one attempt: its budget, its atoms, what is known, and the rules that fired."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

from derive.prove.rules import Rule

F = TypeVar("F", bound=Callable[..., Any])


class Stuck(Exception):
    """No rule applies. Another way may still succeed."""


class Undefined(Stuck):
    """A division by zero, or the like, turned up."""


class Exhausted(Exception):
    """The budget of steps is spent."""


class Scope:
    """Arithmetic operators cannot take a context as an argument, so the current scope is a context variable."""

    def __init__(self, budget: int, extensions: Any, by_entries: bool = False) -> None:
        self.budget = budget
        self.by_entries = by_entries  # write out matrices of fixed size, and diagonal ones
        self.extensions = extensions  # see `normal.extensions`
        self.by_continuity = False  # the claim extends from a dense set of points: see `closure`
        self.cut_short = False
        self.atoms: dict[Any, Any] = {}
        self.labels: dict[Any, int] = {}
        self.serial = 0
        self.facts: dict[Any, int] = {}  # a normal form, and the signs that it may have
        self.powers: dict[Any, None] = {}  # bases and exponents of the claim: where one is 0, the other is not negative
        self.memo: dict[Any, Any] = {}  # results that depend on the facts
        self.lasting: dict[Any, Any] = {}
        self.fired: dict[Rule, None] = {}
        self.conditions: dict[str, None] = {}

    @contextmanager
    def entered(self) -> Iterator[Scope]:
        token = _CURRENT.set(self)
        try:
            yield self
        finally:
            _CURRENT.reset(token)

    @contextmanager
    def branch(self) -> Iterator[None]:
        """Facts that are added inside are forgotten afterwards."""
        saved = self.facts, self.memo
        self.facts, self.memo = dict(self.facts), {}
        try:
            yield
        finally:
            self.facts, self.memo = saved


_CURRENT: ContextVar[Scope] = ContextVar("scope")
current = _CURRENT.get


def spend(steps: int = 1) -> None:
    scope = current()
    scope.budget -= steps
    if scope.budget < 0:
        raise Exhausted


def fire(rule: Rule) -> None:
    current().fired[rule] = None


def take_for_granted(condition: str) -> None:
    current().conditions[condition] = None


def succeeds(way: Callable[..., Any], *arguments: Any) -> bool:
    """Try one way. If it fails, the rules that it fired are struck from the record."""
    scope = current()
    fired = dict(scope.fired)
    try:
        if way(*arguments):
            return True
    except Stuck:
        pass
    scope.fired = fired
    return False


def remembered(function: F) -> F:
    """Keep results until the facts change."""

    @wraps(function)
    def wrapper(*arguments: Any) -> Any:
        memo, key = current().memo, (function, arguments)
        if key not in memo:
            memo[key] = function(*arguments)
        return memo[key]

    return cast(F, wrapper)
