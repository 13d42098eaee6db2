"""The thread that keeps the diagnostics of every open buffer up to date."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from lsprotocol import types

from derive.documents import DocumentError, read_file
from derive.documents.disk import identity
from derive.engine.course import course_results
from derive.engine.run import Input
from derive.engine.worker import describe_bug
from derive.engine.workspace import Cursor, Snapshot, Stale, Workspace
from derive.server.buffers import Buffer
from derive.server.views import View, notice
from derive.settings import SettingsError, SettingsFinder

SECONDS_OF_A_PAUSE = 2.0  # without a keystroke, after which a relation counts as finished

Publish = Callable[[Buffer, list[types.Diagnostic]], None]


class Checker:
    def __init__(self, publish: Publish) -> None:
        self._publish = publish
        self._lock = threading.Lock()
        self._buffers: dict[str, Buffer] = {}  # by URI, the latest to change first
        self._views: dict[str, View] = {}
        self._changed = threading.Event()
        self._closed = False
        self._errand: Callable[[Workspace], None] | None = None
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def buffer(self, uri: str) -> Buffer | None:
        return self._buffers.get(uri)

    def view(self, uri: str) -> View | None:
        """None unless it is of the present text: a fix at an old position would damage the file."""
        view, buffer = self._views.get(uri), self._buffers.get(uri)
        return replace(view, buffer=buffer) if view and buffer and view.buffer.text == buffer.text else None

    def update(self, buffer: Buffer) -> None:
        with self._lock:
            others = {uri: replace(old, cursor=None) for uri, old in self._buffers.items() if uri != buffer.uri}
            self._buffers = {buffer.uri: buffer, **others}
            self._changed.set()

    def remove(self, uri: str) -> None:
        with self._lock:
            self._views.pop(uri, None)
            if buffer := self._buffers.pop(uri, None):
                self._publish(buffer, [])
            self._changed.set()

    def run_next(self, errand: Callable[[Workspace], None]) -> None:
        """Lend the worker before the next check. An edit cancels the errand."""
        with self._lock:
            self._errand = errand
            self._changed.set()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._changed.set()
        self._thread.join()

    def _work(self) -> None:
        with closing(Workspace(self._changed.is_set)) as workspace:
            while self._changed.wait():
                with self._lock:
                    if self._closed:
                        return
                    self._changed.clear()
                    buffers = list(self._buffers.values())
                    errand, self._errand = self._errand, None
                with suppress(Stale):
                    if errand:
                        errand(workspace)
                    self._check_all(workspace, buffers)
                    typing = any(buffer.cursor is not None for buffer in buffers)
                    if typing and not self._changed.wait(SECONDS_OF_A_PAUSE) and (view := self.view(buffers[0].uri)):
                        self._show(view.buffer, view, view.diagnostics(paused=True))

    def _check_all(self, workspace: Workspace, buffers: list[Buffer]) -> None:
        """A file that an open document includes is judged there, where it has its definitions."""
        settings = SettingsFinder()
        unsaved = {buffer.path: buffer.text for buffer in buffers}
        reach: dict[str, int] = {}  # by URI: how many files the document has in which it was judged
        for buffer in sorted(buffers, key=lambda buffer: not self._was_root_of(buffer, buffers[0])):
            if buffer.uri in reach:
                continue
            try:
                own = settings.for_file(buffer.path)
                if own.excludes(buffer.path):
                    self._show(buffer, None, [])
                    continue
                read = partial(read_file, buffer.path, own.preamble, unsaved)
                given = Input(buffer.path, read, own.directives, results=course_results(own))
                for snapshot in workspace.check(given, self._cursor(buffers[0])):
                    size = len(snapshot.plan.paths)
                    for view in _views_of(snapshot, buffers):
                        path = view.buffer.path
                        if size >= reach.get(view.buffer.uri, 0) and not settings.for_file(path).excludes(path):
                            reach[view.buffer.uri] = size
                            self._show(view.buffer, view, view.diagnostics(paused=False))
            except Stale:
                raise
            except Exception as error:  # a bug that one text meets must not end the checking of the next
                cause = str(error) if isinstance(error, DocumentError | SettingsError) else describe_bug(error)
                self._show(buffer, None, [notice(buffer, cause, 0, fatal=True)])

    def _was_root_of(self, root: Buffer, buffer: Buffer) -> bool:
        view = self._views.get(buffer.uri)
        return view is not None and view.snapshot.document.path == root.path

    def _cursor(self, buffer: Buffer) -> Cursor | None:
        if buffer.cursor is None:
            return None
        view = self._views.get(buffer.uri)
        return Cursor(view.path if view else buffer.path, buffer.source.position(buffer.cursor)[0])

    def _show(self, buffer: Buffer, view: View | None, diagnostics: list[types.Diagnostic]) -> None:
        with self._lock:
            if self._changed.is_set():
                raise Stale
            if view:
                self._views[buffer.uri] = view
            else:
                self._views.pop(buffer.uri, None)
            self._publish(buffer, diagnostics)


def _views_of(snapshot: Snapshot, buffers: list[Buffer]) -> list[View]:
    spellings = {identity(path): path for path in snapshot.plan.paths}
    return [View(buffer, snapshot, path) for buffer in buffers if (path := spellings.get(identity(buffer.path)))]
