"""The entries of the library that a name on the command line stands for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

import click

from derive.results import Result
from derive.settings import FILE_NAME, SettingsError, SettingsFinder


def known_results() -> Mapping[str, Result]:
    """The library, with the results of the course in whose folder the command runs."""
    from derive.engine.course import results_under

    try:
        return results_under(SettingsFinder().for_file(FILE_NAME))
    except SettingsError as error:
        raise click.ClickException(str(error)) from None


def entries_named(name: str) -> list[Result]:
    """One result, or all those of a subject."""
    entries = known_results()
    if name.lower() in entries:
        return [entries[name.lower()]]
    return [entry for entry in entries.values() if entry.subject.lower() == name.lower()]


def nearest_entries(name: str, others: Iterable[str] = ()) -> str:
    """The end of a message about a name that is not known."""
    near = get_close_matches(name.lower(), [*others, *known_results()])
    return f"; did you mean {' or '.join(near)}?" if near else "; derive show lists the names"
