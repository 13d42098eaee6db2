"""From the paths on the command line to the inputs of a run."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from derive.documents import SUFFIXES, Document, formula_document, read_file, read_text
from derive.documents.files import OTHER_DOCUMENTS, ending
from derive.documents.limits import NOTEBOOK_BYTES
from derive.engine.course import course_results
from derive.engine.planning import plan
from derive.engine.run import Input
from derive.settings import FILE_NAME, Settings, SettingsError, SettingsFinder

NOT_THE_AUTHORS = ("node_modules", "site-packages", "__pycache__")
DOCUMENT_ENDINGS = SUFFIXES | OTHER_DOCUMENTS.keys()
MOST_NAMED = 20


class Gatherer:
    """Collects inputs in the order given, each with the settings of its own folder."""

    def __init__(self, preambles: Sequence[str], directives: Sequence[str], cached: bool = True) -> None:
        self.inputs: list[Input] = []
        self.errors: list[str] = []
        self.notes: list[str] = []
        self._preambles, self._directives = tuple(preambles), tuple(directives)
        self._cached = cached
        self._settings = SettingsFinder()
        self._seen: set[str] = set()

    def add_relation(self, latex: str) -> None:
        settings = self._settings.for_file("-e")
        read = partial(formula_document, latex, self._directives, settings.preamble + self._preambles)
        self._add("-e", read, settings, ())

    def add_standard_input(self, name: str) -> None:
        settings = self._settings.for_file(name)
        if sys.stdin is None:
            self.errors.append("standard input is closed")
            return
        data = sys.stdin.buffer.read(NOTEBOOK_BYTES + 1)
        if len(data) > NOTEBOOK_BYTES:  # the largest file of any kind
            self.errors.append(f"{name}: larger than the limit of {NOTEBOOK_BYTES // 1_000_000} MB")
            return
        text = data.decode(errors="surrogateescape")
        read = partial(read_text, text, name, preambles=settings.preamble + self._preambles)
        self._add(name, read, settings, self._directives)

    def add_path(self, path: str) -> None:
        if self.excluded(path):
            self.notes.append(f"{path}: skipped, as {FILE_NAME} excludes it")
        elif not os.path.isdir(path):
            self._add_file(path)
        else:
            self._add_folder(path)

    def excluded(self, path: str) -> bool:
        return self._settings.for_file(path).excludes(path)

    def _add_folder(self, path: str) -> None:
        files = list(self._walk(path))
        readable = [file for file in files if ending(file) in SUFFIXES]
        for file in readable:
            self._add_file(file)
        if not readable:
            self.errors.append(f"{path}: no file to check in this folder (looked for {' '.join(sorted(SUFFIXES))})")
        self.notes += _other_languages(files, readable)

    def _add_file(self, path: str) -> None:
        if (real := os.path.realpath(path)) not in self._seen:
            self._seen.add(real)
            settings = self._settings.for_file(path)
            read = partial(read_file, path, preambles=settings.preamble + self._preambles)
            self._add(path, read, settings, self._directives)

    def _add(self, name: str, read: Callable[[], Document], settings: Settings, given: tuple[str, ...]) -> None:
        self.inputs.append(
            Input(name, read, _standing(settings, given), results=course_results(settings, self._cached))
        )

    def _walk(self, root: str) -> Iterator[str]:
        def wanted(folder: str, names: list[str]) -> list[str]:
            shown = [name for name in sorted(names) if not name.startswith(".") and name not in NOT_THE_AUTHORS]
            return [name for name in shown if not self.excluded(os.path.join(folder, name))]

        def unreadable(error: OSError) -> None:
            self.errors.append(f"{error.filename}: {error.strerror}")

        for folder, subfolders, names in os.walk(root, onerror=unreadable):
            subfolders[:] = wanted(folder, subfolders)
            for name in wanted(folder, [name for name in names if ending(name) in DOCUMENT_ENDINGS]):
                yield os.path.join(folder, name).removeprefix(os.curdir + os.sep)


def _other_languages(files: list[str], readable: list[str]) -> Iterator[str]:
    """A line for each language that is not read. `a.html` is left out if there is an `a.md` that it was built from."""
    sources = {Path(file).stem for file in readable}
    by_language: dict[str, list[str]] = {}
    for file in files:
        language = OTHER_DOCUMENTS.get(ending(file))
        if language and not (ending(file) == ".html" and Path(file).stem in sources):
            by_language.setdefault(language, []).append(file)
    for language, names in by_language.items():
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        yield f"{', '.join(names[:MOST_NAMED])}{more}: not checked, as {language} files are not read"


@cache
def _standing(settings: Settings, given: tuple[str, ...]) -> tuple[str, ...]:
    """The directives that a file starts from. A mistyped one is reported here, once, and not against every file."""
    directives: tuple[str, ...] = ()
    for origin, added in ((os.path.join(settings.folder or "", FILE_NAME), settings.directives), ("--given", given)):
        directives += added
        for report in plan(Document(origin), given=directives).reports([]) if added else ():
            if report.warnings:
                raise SettingsError(f"{origin}: {report.warnings[0].message}")
    return directives
