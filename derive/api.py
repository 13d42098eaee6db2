"""The checker in Python: `derive.check` and `derive.check_file`."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir
from functools import partial
from typing import overload

from derive.documents import formula_document, read_file
from derive.documents.model import Document
from derive.engine.cache import Cache
from derive.engine.course import course_results
from derive.engine.findings import FileReport, FileWarning, Finding, Fix
from derive.engine.pool import Pool
from derive.engine.run import Input, Outcome, run
from derive.report import terminal
from derive.report.plain import mistyped_directives, visible
from derive.settings import SettingsFinder
from derive.verdicts import ALARMS

WORST_FIRST = (*ALARMS, "unchecked", "tested", "proved", "definition")


class Result(Sequence[Finding]):
    """The relations that were checked, in order. `verdict`, `fix` and the like speak of the worst of them."""

    def __init__(self, outcome: Outcome, verbose: bool) -> None:
        self._outcome, self._verbose = outcome, verbose
        self._relations = [finding for report in outcome.reports for finding in report.relations]
        self._worst = min(self._relations, key=lambda finding: WORST_FIRST.index(finding.verdict), default=None)

    @property
    def verdict(self) -> str:
        return self._worst.verdict if self._worst else "unchecked"

    @property
    def reason(self) -> str | None:
        return self._worst.reason if self._worst else "no relation was found"

    @property
    def counterexample(self) -> dict[str, str] | None:
        return self._worst.counterexample if self._worst else None

    @property
    def fix(self) -> Fix | None:
        return self._worst.fix if self._worst else None

    @property
    def assumes(self) -> tuple[str, ...]:
        """What any of the verdicts assumed."""
        return tuple(dict.fromkeys(assumption for finding in self for assumption in finding.assumes))

    @property
    def alarms(self) -> list[Finding]:
        return [finding for finding in self if finding.alarm]

    @property
    def warnings(self) -> list[FileWarning]:
        return [warning for report in self.files for warning in report.warnings]

    @property
    def files(self) -> list[FileReport]:
        """The file, and then each that it includes, with its `path`, `relations` and `warnings`."""
        return self._outcome.reports

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> list[Finding]: ...
    def __getitem__(self, index: int | slice) -> Finding | list[Finding]:
        return self._relations[index]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._relations)

    def __len__(self) -> int:
        return len(self._relations)

    def __bool__(self) -> bool:
        # As a sequence it would be true of any formula, and `assert derive.check(...)` would pass on a false one.
        raise TypeError("a result is neither true nor false: look at its verdict or its alarms")

    def __repr__(self) -> str:
        errors = "".join(f"error: {visible(message)}\n" for message in mistyped_directives(self.files))
        return errors + terminal.render(self.files, self._outcome.sources, self._verbose).rstrip("\n")

    def _repr_html_(self) -> str:
        from derive.report import html

        return html.render_fragment(self.files, self._verbose)


def check(latex: str, given: Iterable[str] = (), strict: bool = False) -> Result:
    r"""Check a LaTeX formula, such as `check(r"\sqrt{x^2} = x", given=["assume x > 0"])`.

    `given` holds directives, and one that is mistyped raises ValueError. With `strict`, nothing is guessed and every
    relation is a claim.
    """
    directives = _directives(given)
    if not isinstance(latex, str):
        raise TypeError(f"latex must be a string, not {type(latex).__name__}; check_file checks a file")
    for text in (latex, *directives):
        if lost := [character for character in "\a\b\f\v" if character in text]:
            raise ValueError(f"{text!r} holds the control character {lost[0]!r}: write LaTeX as a raw string, r'...'")
    result = Result(_run(Input("the formula", partial(formula_document, latex, directives)), strict), verbose=True)
    if errors := mistyped_directives(result.files):
        raise ValueError(errors[0])
    return result


def check_file(path: str | os.PathLike[str], given: Iterable[str] = (), strict: bool = False) -> Result:
    """Check a document as `derive check` does, with the preamble and directives of the nearest `derive.toml`.

    A file that cannot be read raises OSError if it cannot be opened, and ValueError otherwise.
    """
    name = os.fspath(path)
    with open(name, "rb"):  # for the usual FileNotFoundError and its kin
        pass
    settings = SettingsFinder().for_file(name)
    read = partial(_read_from, os.getcwd(), name, settings.preamble)
    document = Input(name, read, settings.directives + _directives(given), results=course_results(settings))
    return Result(_run(document, strict), verbose=False)


def _read_from(folder: str, name: str, preambles: tuple[str, ...]) -> Document:
    with chdir(folder):  # the worker outlives the caller's changes of folder
        return read_file(name, preambles=preambles)


def _directives(given: Iterable[str]) -> tuple[str, ...]:
    directives = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(directive, str) for directive in directives):
        raise TypeError("given must hold strings, such as 'assume x > 0'")
    return directives


class _SharedWorkers:
    """Workers that stay between calls, so that only the first pays for their start.

    They are never forks: the caller may have threads, open files and much memory of its own. They wait outside the
    caller's folders, since Windows will not remove or rename one that a process is in.
    """

    def __init__(self) -> None:
        self.forget()
        atexit.register(lambda: self.pool.close())
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.forget)

    def forget(self) -> None:
        self.pool, self.lock = Pool(fork=False, folder=sys.prefix), threading.Lock()


_workers = _SharedWorkers()


def _run(given: Input, strict: bool) -> Outcome:
    with _workers.lock:
        outcome = run([given], _workers.pool, Cache(), strict)
    if outcome.errors:
        raise ValueError(outcome.errors[0])
    return outcome
