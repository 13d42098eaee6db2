"""One worker process: the two ways to start it, and what it does."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Client, Connection, Listener, Pipe, wait
from typing import Any, NamedTuple

Task = Callable[[], Any]

MEGABYTES = 640  # that a worker may take beyond what it starts with
RETIRING_MEGABYTES = 160  # one that keeps this much between tasks is replaced, so each task has nearly the whole limit
ORPHAN_GRACE = 5  # seconds past a task's limit, after which a worker whose parent was killed ends itself
RECURSION_LIMIT = 5000
STACK_MEGABYTES = 32  # for that many calls by way of C. The main thread has 2 on Windows, and 8 on Linux
# Forms and terms are many, and have few cycles. What outlives one collection is left until the worker retires.
COLLECTOR_THRESHOLDS = (1_000_000, 1_000_000)


class Stopped(NamedTuple):
    """Stands for the result of a task that did not finish."""

    cause: str
    is_our_fault: bool = False


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


class Worker(ABC):
    """The parent's handle on a worker."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.batch: deque[int] = deque()  # the indices of the tasks it has yet to answer
        self.since = 0.0  # when it began the first of them
        self.spent = False  # it has grown, or whatever stopped a task may have left it unsound
        self.has_died = False

    def assign(self, indices: list[int], tasks: Sequence[Task], seconds: float) -> None:
        self.batch.extend(indices)
        with suppress(OSError):  # `receive` reports a dead worker
            self.connection.send((seconds, [self._reference(index, tasks[index]) for index in indices]))
        self.since = time.monotonic()

    def receive(self) -> Any:
        try:
            pickled, grown = self.connection.recv()
            result = pickle.loads(pickled)
        except (EOFError, OSError):
            self.has_died = True
            result, grown = Stopped(f"its process died, perhaps for needing more than {MEGABYTES} MB of memory"), False
        self.spent = grown or isinstance(result, Stopped)
        self.since = time.monotonic()
        return result

    def has_news(self, seconds: float) -> bool:
        """Whether it answers or dies within this time. On Windows, `poll` would raise for a dead one."""
        return bool(wait([self.connection], seconds))

    @abstractmethod
    def _reference(self, index: int, task: Task) -> Any:
        """What to send so that the worker has the task."""

    @abstractmethod
    def kill(self) -> None: ...


class Forked(Worker):
    """A copy of this process. It has the tasks already, so only their indices are sent."""

    def __init__(self, tasks: Sequence[Task], siblings: Sequence[Worker]) -> None:
        ours, theirs = Pipe()
        super().__init__(ours)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            self._pid = os.fork()
            if self._pid == 0:
                try:
                    gc.freeze()  # or the collector would touch, and so copy, every page of the parent's
                    for worker in (self, *siblings):
                        worker.connection.close()
                    _detach()
                    _serve(theirs, tasks.__getitem__)
                finally:
                    os._exit(0)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        theirs.close()

    def _reference(self, index: int, task: Task) -> int:
        return index

    def kill(self) -> None:
        with suppress(ProcessLookupError, ChildProcessError):  # where the caller ignores SIGCHLD
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        self.connection.close()


class Spawned(Worker):
    """A fresh interpreter that imports what the tasks need, and never the caller's `__main__`."""

    def __init__(self, folder: str = os.curdir) -> None:
        import subprocess

        start = "import sys; sys.path[:] = sys.argv[2:]; from derive.engine.worker import _listen; _listen(sys.argv[1])"
        self._process = subprocess.Popen(
            [sys.executable, "-c", start, folder, *map(os.fspath, sys.path)],
            stdout=subprocess.PIPE,
            stdin=subprocess.DEVNULL,
            # Ctrl-C is for the parent to handle. POSIX heeds the first of these, and Windows the second.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdout
        try:
            with self._process.stdout as greeting:
                address, key = pickle.load(greeting)
            super().__init__(Client(address, authkey=key))
        except BaseException:
            self._process.kill()
            self._process.wait()
            raise

    def _reference(self, index: int, task: Task) -> bytes:
        try:
            return pickle.dumps(task)
        except RecursionError:
            return pickle.dumps(_too_deep)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self.connection.close()


def _too_deep() -> Stopped:
    return Stopped("it is nested too deeply")


def _listen(folder: str) -> None:
    """The start of a spawned worker: tell the parent where to connect, by a local socket or a named pipe."""
    from multiprocessing.util import get_temp_dir

    os.chdir(folder)  # only now, since `sys.path` may lead to this package by way of the working folder
    key = os.urandom(32)
    faulthandler.dump_traceback_later(60, exit=True)
    with Listener(authkey=key) as listener:
        pickle.dump((listener.address, key), sys.stdout.buffer)
        sys.stdout.flush()
        connection = listener.accept()
    faulthandler.cancel_dump_traceback_later()
    os.rmdir(get_temp_dir())  # a worker is killed, so it cannot leave this to its exit
    _detach()
    threading.stack_size(STACK_MEGABYTES * 2**20)
    serving = threading.Thread(target=_serve, args=(connection, pickle.loads))
    serving.start()
    serving.join()
    os._exit(0)


def _detach() -> None:
    """Leave interruptions and the standard streams to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
    # A C library prints its last words, which would spoil the report.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)


def _serve(connection: Connection, resolve: Callable[[Any], Task]) -> None:
    """Answer batches of tasks, until the parent's end of the connection closes and `recv` raises."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or NumPy reserves 40 MB for each core, out of our limit
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.set_threshold(*COLLECTOR_THRESHOLDS)
    gc.enable()
    start = _bytes_taken()
    _limit_memory(start)
    while True:
        seconds, references = connection.recv()
        for reference in references:
            # This watchdog needs no interpreter lock, so it also ends a worker that is stuck inside FLINT.
            faulthandler.dump_traceback_later(seconds + ORPHAN_GRACE, exit=True, file=2)
            result = _attempt(resolve, reference)
            faulthandler.cancel_dump_traceback_later()
            connection.send((result, _bytes_taken() > start + RETIRING_MEGABYTES * 2**20))


def _attempt(resolve: Callable[[Any], Task], reference: Any) -> bytes:
    try:
        return pickle.dumps(resolve(reference)(), pickle.HIGHEST_PROTOCOL)
    except MemoryError:
        stopped = Stopped(f"it needed more than {MEGABYTES} MB of memory")
    except RecursionError:
        stopped = _too_deep()
    except Exception as error:
        stopped = Stopped(describe_bug(error), is_our_fault=True)
    return pickle.dumps(stopped)


def describe_bug(error: Exception) -> str:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"a bug in derive ({type(error).__name__} at {place}: {str(error)[:120]})"


def _bytes_taken() -> int:
    """The size of this process's data, or 0 where the system does not tell."""
    if sys.platform != "linux":
        return 0
    try:
        with open("/proc/self/statm") as status:
            return int(status.read().split()[5]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0


def _limit_memory(taken: int) -> None:
    if sys.platform != "linux" or not taken:  # no other system enforces such a limit
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    limit = taken + MEGABYTES * 2**20
    with suppress(ValueError):  # the user's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
