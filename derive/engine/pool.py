"""Run tasks in worker processes, each task under its own limits of time and memory.

A general pool would not do. Tasks take milliseconds, so they travel in batches, yet a hang must cost only one task:
a worker therefore reports after every task. And the Python interface must work from threads and from scripts that
have no `__main__` guard, where neither of `multiprocessing`'s ways to start a process is safe.
"""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from multiprocessing.connection import wait
from typing import Any, TypeVar

from derive.engine.worker import Forked, Spawned, Stopped, Worker, can_fork

T = TypeVar("T")

LARGEST_BATCH = 64  # neighbours share formulas, so one worker does them quicker than two
TASKS_WORTH_A_WORKER = 3
MOST_WORKERS = 60  # Windows waits for at most 63 things at once
_FINISHED = object()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Up to `jobs` workers, started as the work needs them. For one thread at a time.

    With `fork`, where that is safe, workers are copies of this process: they start at once, and end with their tasks.
    Otherwise they are fresh interpreters, which work in `folder` and stay for later calls until `close`.
    """

    def __init__(self, jobs: int | None = None, fork: bool = True, folder: str = os.curdir) -> None:
        self.jobs = min(jobs or core_count(), MOST_WORKERS)
        self.forks = fork and can_fork()
        self._folder = folder
        self._workers: list[Worker] = []

    def run(
        self, tasks: Sequence[Callable[[], T]], seconds: float, chores: Iterable[object] = ()
    ) -> Generator[tuple[int, T | Stopped], None, None]:
        """Yield the index and result of each task as it ends. Close the generator to abandon the rest.

        `chores` is stepped through while this process would only wait, and is left unfinished if the tasks end first.
        """
        steps = iter(chores)
        waiting = deque(range(len(tasks)))
        wanted = min(self.jobs, -(-len(tasks) // TASKS_WORTH_A_WORKER))
        retried: set[int] = set()
        try:
            while waiting or any(worker.batch for worker in self._workers):
                while waiting and len(self._workers) < wanted:
                    self._workers.append(Forked(tasks, self._workers) if self.forks else Spawned(self._folder))
                for worker in self._workers:
                    if waiting and not worker.batch:
                        # Batches shrink towards the end, so that the workers finish together.
                        size = max(1, min(LARGEST_BATCH, len(waiting) // (4 * wanted)))
                        worker.assign([waiting.popleft() for _ in range(size)], tasks, seconds)
                busy = [worker.connection for worker in self._workers if worker.batch]
                while not wait(busy, 0) and next(steps, _FINISHED) is not _FINISHED:
                    pass
                yield from self._collect(waiting, retried, seconds)
        finally:
            for worker in [w for w in self._workers if self.forks or w.batch]:
                self._dismiss(worker)

    def close(self) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)

    def _collect(
        self, waiting: deque[int], retried: set[int], seconds: float
    ) -> Generator[tuple[int, Any], None, None]:
        busy = [worker for worker in self._workers if worker.batch]
        deadline = min(worker.since for worker in busy) + seconds
        ready = wait([worker.connection for worker in busy], max(0.0, deadline - time.monotonic()))
        now = time.monotonic()
        for worker in busy:
            if worker.connection in ready:
                result = worker.receive()
            elif now >= worker.since + seconds:
                result, worker.spent = Stopped(f"it took more than {seconds:g} seconds"), True
            else:
                continue
            index = worker.batch.popleft()
            if worker.spent:
                waiting.extendleft(reversed(worker.batch))
                self._dismiss(worker)
            if worker.has_died and index not in retried:  # it may not be to blame: the worker may have died idle
                retried.add(index)
                waiting.appendleft(index)
            else:
                yield index, result

    def _dismiss(self, worker: Worker) -> None:
        self._workers.remove(worker)
        worker.kill()
