"""`derive check --watch`: check again whenever a file that the check may read has changed."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from derive.cli.console import complain, say, takes_escapes
from derive.cli.inputs import Gatherer
from derive.documents import SUFFIXES
from derive.documents.files import ending
from derive.settings import FILE_NAME, SettingsError, SettingsFinder

SECONDS_BETWEEN_LOOKS = 0.3
_ENDINGS = SUFFIXES | {".sty", ".cls", ".yml", ".yaml"}  # the others may hold macros

Stamps = dict[str, tuple[int, int]]


def watch(paths: Sequence[str], preambles: Sequence[str], check: Callable[[], Iterable[str]]) -> NoReturn:
    """`check` prints its report, and returns the files that it read."""
    read = set(preambles)
    while True:
        before = _stamps(paths, read)  # taken first, so that a save during the check is not missed
        if takes_escapes():
            click.clear()
        known = set(read)
        try:
            read.update(check())
        except SettingsError as error:
            complain(str(error))
        before = _stamps((), read - known) | before
        say("Watching for changes. Ctrl-C ends it.")
        while _stamps(paths, read) == before:
            time.sleep(SECONDS_BETWEEN_LOOKS)


def _stamps(paths: Sequence[str], read: set[str]) -> Stamps:
    """Of the documents, their settings and the files beside them. The last include those that are yet to be made."""
    files, gatherer, settings = {*paths, *read}, Gatherer((), ()), SettingsFinder()
    with suppress(SettingsError):  # the check tells of it
        for path in paths:
            gatherer.add_path(path)
            files.update(settings.for_file(path).preamble)
    files.update(given.name for given in gatherer.inputs)
    watched = set[Path]()
    for folder in {file if file.is_dir() else file.parent for file in (Path(name).absolute() for name in files)}:
        watched.update(above / FILE_NAME for above in (folder, *folder.parents))
        with suppress(OSError):
            watched.update(file for file in folder.iterdir() if ending(file.name) in _ENDINGS and file.name[0] != ".")
    stamps = {}
    for name in {*map(str, watched), *(os.path.abspath(file) for file in files if not os.path.isdir(file))}:
        with suppress(OSError):
            status = os.stat(name)
            stamps[name] = status.st_mtime_ns, status.st_size
    return stamps
