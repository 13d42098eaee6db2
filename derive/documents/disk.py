"""Every look that the readers take at the files.

So an editor's unsaved texts can be laid over them, and a result can be remembered until what it looked at changes.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from types import MappingProxyType
from typing import TypeVar

from derive.documents.limits import FILE_BYTES

Value = TypeVar("Value")
Key = TypeVar("Key", bound=Hashable)
Looks = dict[tuple[Callable[[str], object], str], object]  # what each look at a path gave

_CLOCK_TICK = 2  # seconds, on the coarsest file systems
_MOST_REMEMBERED = 2_000

_unsaved: ContextVar[Mapping[str, str]] = ContextVar("unsaved", default=MappingProxyType({}))
_watchers: ContextVar[tuple[Looks, ...]] = ContextVar("watchers", default=())


def identity(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def _unsaved_text(path: str) -> str | None:
    texts = _unsaved.get()
    return texts.get(identity(path)) if texts else None


@contextmanager
def _setting(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def laid_over(texts: Mapping[str, str]) -> Iterator[None]:
    """Take these texts, by path, for the files. A file need not exist."""
    with _setting(_unsaved, {identity(path): text for path, text in texts.items()}):
        yield


@contextmanager
def as_saved(path: str) -> Iterator[None]:
    """Ignore the unsaved changes to one file. If it was never saved, it is empty."""
    texts = dict(_unsaved.get())
    if texts.pop(identity(path), None) is not None and not os.path.isfile(path):
        texts[identity(path)] = ""
    with _setting(_unsaved, texts):
        yield


def _watched(look: Callable[[str], Value]) -> Callable[[str], Value]:
    @wraps(look)
    def watched(path: str) -> Value:
        found = look(path)
        for looks in _watchers.get():
            looks.setdefault((watched, path), found)
        return found

    return watched


@_watched
def is_file(path: str) -> bool:
    return os.path.isfile(path) or _unsaved_text(path) is not None


@_watched
def exists(path: str) -> bool:
    return os.path.exists(path) or _unsaved_text(path) is not None


@_watched
def names_in(folder: str) -> list[str]:
    """In order. There are none if it is no folder."""
    here = identity(folder) if _unsaved.get() else None
    names = {name for place, name in map(os.path.split, _unsaved.get()) if place == here}
    with suppress(OSError):
        names.update(os.listdir(folder or os.curdir))
    return sorted(names)


@_watched
def _version(path: str) -> object:
    """What changes when a file does. A fresh one may change again within a tick of the clock, so its bytes count."""
    if (text := _unsaved_text(path)) is not None:
        return text
    try:
        status = os.stat(path)
        if abs(time.time() - status.st_mtime) > _CLOCK_TICK or not os.path.isfile(path) or status.st_size > FILE_BYTES:
            return status.st_mtime_ns, status.st_ctime_ns, status.st_size
        with open(path, "rb") as file:
            return hash(file.read(status.st_size))
    except OSError:
        return None


def read(path: str, most: int) -> bytes:
    """Up to so many bytes of a file. Raises OSError."""
    if _watchers.get():
        _version(path)
    if (text := _unsaved_text(path)) is not None:
        return text.encode(errors="replace")[:most]  # half of a surrogate pair keeps its place, as a `?`
    with open(path, "rb") as file:
        return file.read(most)


def remembered(compute: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Cache a function for as long as every look that it took gives the same, a search that found nothing too."""
    known: dict[tuple[str, Key], tuple[Value, Looks]] = {}

    @wraps(compute)
    def cached(argument: Key) -> Value:
        key = (os.getcwd(), argument)
        entry = known.get(key)
        if entry and all(look(path) == then for (look, path), then in entry[1].items()):
            return entry[0]
        looks: Looks = {}
        with _setting(_watchers, (*_watchers.get(), looks)):
            value = compute(argument)
        if len(known) >= _MOST_REMEMBERED:
            known.clear()
        known[key] = value, looks
        return value

    return cached
