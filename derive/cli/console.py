"""What a command says beside its report: messages and a progress bar, both on standard error."""

from __future__ import annotations

import os
import sys
import time
from typing import TYPE_CHECKING

from derive.report.plain import visible

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5  # a run that is over by then shows no bar
SECONDS_A_FRAME = 0.1


def say(message: str) -> None:
    print(f"derive: {visible(message)}", file=sys.stderr)


def complain(message: str) -> None:
    say(f"error: {message}")


def takes_escapes() -> bool:
    """Whether standard output is a terminal that obeys escape sequences. Windows' older console prints them."""
    if sys.platform == "win32":
        from rich.console import detect_legacy_windows

        return sys.stdout.isatty() and not detect_legacy_windows()
    return sys.stdout.isatty()


def wants_colour() -> bool:
    return takes_escapes() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class ProgressBar:
    """Drawn only on a terminal, and from the caller's thread, since a second thread would make forking unsafe."""

    def __init__(self) -> None:
        self._next_frame = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: Progress | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._next_frame:
            return
        bar = self._bar or self._start()
        bar.update(bar.task_ids[0], description=stage, completed=done, total=total, refresh=True)
        self._next_frame = time.monotonic() + SECONDS_A_FRAME

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _start(self) -> Progress:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        self._bar = Progress(
            "{task.description}",
            BarColumn(),
            MofNCompleteColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._bar.add_task("")
        self._bar.start()
        return self._bar
