import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest

from derive.engine.pool import Pool
from derive.engine.worker import Stopped

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and limits on memory")
SQUARES = [partial(pow, n, 2) for n in range(100)]


@pytest.fixture(params=[pytest.param(True, id="forked", marks=linux_only), pytest.param(False, id="spawned")])
def pool(request):
    with closing(Pool(2)) as pool:
        pool.forks = request.param  # the test runner's threads would rule forking out
        yield pool


def test_every_task_is_answered_once_by_several_workers(pool):
    assert sorted(pool.run(SQUARES, 60)) == [(n, n * n) for n in range(100)]
    assert len({pid for _, pid in pool.run([os.getpid] * 20, 60)} - {os.getpid()}) == 2
    assert list(pool.run([], 60)) == []


@pytest.mark.parametrize(
    ("task", "seconds", "cause"),
    [
        (partial(time.sleep, 600), 1.5, "more than 1.5 seconds"),
        (partial(os._exit, 3), 60, "died"),
        (partial(divmod, 1, 0), 60, "ZeroDivisionError"),
        pytest.param(partial(bytearray, 2**30), 60, "memory", marks=linux_only),
    ],
)
def test_a_failure_costs_one_task_of_its_batch(pool, task, seconds, cause):
    results = dict(pool.run([*SQUARES[:3], task, *SQUARES[4:]], seconds))
    stopped = results.pop(3)
    assert isinstance(stopped, Stopped) and cause in stopped.cause
    assert results == {n: n * n for n in range(100) if n != 3}


def test_a_spawned_worker_meets_the_recursion_limit_before_the_end_of_its_stack():
    endless = partial(exec, "def deeper(n): sorted([n], key=deeper)\ndeeper(0)", {})
    with closing(Pool(1, fork=False)) as pool:
        assert list(pool.run([endless], 60)) == [(0, Stopped("it is nested too deeply"))]


@linux_only
def test_a_worker_that_hoards_memory_is_replaced_before_a_task_fails():
    hoard = []
    with closing(Pool(1)) as pool:
        pool.forks = True
        results = dict(pool.run([lambda: hoard.append(bytes(100 * 2**20))] * 12, 60))
    assert results == dict.fromkeys(range(12))


def test_what_a_worker_prints_stays_out_of_the_report(pool, capfd):
    assert list(pool.run([partial(os.write, 1, b"noise")], 60)) == [(0, 5)]
    assert capfd.readouterr().out == ""


def test_abandoned_tasks_do_not_answer_the_next_call(pool):
    with closing(pool.run([partial(str, "old")] * 50, 60)) as results:
        next(results)
    assert dict(pool.run(SQUARES[:9], 60)) == {n: n * n for n in range(9)}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_worker_that_died_while_idle_costs_nothing():
    with closing(Pool(1, fork=False)) as pool:
        ((_, pid),) = pool.run([os.getpid], 60)
        psutil.Process(pid).kill()
        assert list(pool.run(SQUARES[3:4], 60)) == [(0, 9)]


def test_a_task_has_a_second_try_when_its_worker_dies(pool, tmp_path):
    dies_once = "import os\nif not os.path.exists(mark): os.mkdir(mark); os._exit(1)"
    assert list(pool.run([partial(exec, dies_once, {"mark": str(tmp_path / "died")})], 60)) == [(0, None)]


@linux_only
def test_a_stuck_worker_ends_itself_when_its_parent_is_killed():
    script = """
import os
from derive.engine import pool, worker
worker.ORPHAN_GRACE = 0
def stuck():
    os.write(out, b"%d\\n" % os.getpid())
    os.kill(os.getppid(), 9)
    return sum(range(10**18))
out = os.dup(1)
list(pool.Pool(1).run([stuck], 1))
"""
    run = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=60)
    assert run.returncode == -signal.SIGKILL
    wait_until(lambda: ended(int(run.stdout)))


@linux_only
@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_no_process(write, tmp_path, interruption):
    write("a.md", "\n\n".join(f"$${n} + 1 = {n + 1}$$" for n in range(9)))
    script = """
import os, signal, time
from derive.cli import main
from derive.engine import answering
signal.signal(signal.SIGINT, signal.default_int_handler)
answering.answer = lambda link: (open(f"{os.getpid()}.pid", "w"), time.sleep(600))
main(["check", "--jobs", "2", "a.md"])
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as command:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        finally:
            command.send_signal(interruption)
        assert command.stderr.read().strip() == ""
    assert command.returncode == 128 + interruption
    assert not any(psutil.pid_exists(int(path.stem)) for path in tmp_path.glob("*.pid"))
