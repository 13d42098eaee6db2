"""Work that hangs, dies or is no longer wanted."""

import os
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from derive.engine.worker import Stopped
from derive.engine.workspace import Stale, Workspace


def test_stale_work_is_ended_with_its_worker():
    deadline = float("inf")
    with closing(Workspace(lambda: time.monotonic() > deadline)) as workspace:
        worker = workspace.run(os.getpid, 60)
        deadline = time.monotonic() + 0.5
        with pytest.raises(Stale):
            workspace.run(partial(time.sleep, 600), 600)
        assert not psutil.pid_exists(worker)


def test_a_task_that_hangs_or_kills_its_worker_costs_only_itself():
    with closing(Workspace()) as workspace:
        assert "more than 0.1 seconds" in workspace.run(partial(time.sleep, 600), 0.1).cause
        assert isinstance(workspace.run(partial(os._exit, 1), 60), Stopped)
        assert workspace.run(partial(pow, 2, 5), 60) == 32
