"""The entries of the library that a name on the command line stands for."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches

from derive.results import Result, library


def entries_named(name: str) -> list[Result]:
    """One result, or all those of a subject."""
    entries = library()
    if name.lower() in entries:
        return [entries[name.lower()]]
    return [entry for entry in entries.values() if entry.subject.lower() == name.lower()]


def nearest_entries(name: str, others: Iterable[str] = ()) -> str:
    """The end of a message about a name that is not known."""
    near = get_close_matches(name.lower(), [*others, *library()])
    return f"; did you mean {' or '.join(near)}?" if near else "; derive show lists the names"
