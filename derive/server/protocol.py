"""The messages of the Language Server Protocol, on standard input and output."""

from __future__ import annotations

import hashlib
import os
import sys
import threading
from contextlib import closing, suppress
from dataclasses import replace

from lsprotocol import types
from pygls import io_, uris
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, PyglsError
from pygls.lsp.server import LanguageServer

from derive.engine.worker import RECURSION_LIMIT
from derive.engine.workspace import Workspace
from derive.server.actions import WORK_OUT, quick_fixes, workspace_edit
from derive.server.buffers import Buffer, end_of_change
from derive.server.checker import Checker
from derive.server.hovers import Explainer, hover
from derive.server.working import NotWorkedOut, worked_out
from derive.settings import SettingsError
from derive.version import __version__

_ENDINGS = {"latex": ".tex", "tex": ".tex", "quarto": ".qmd", "rst": ".rst", "restructuredtext": ".rst"}


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: type[PyglsError | JsonRpcException]) -> None:
        # A failure to send is logged. To tell the client of it would fail in turn, without end.
        if source is not JsonRpcInternalError:
            super().report_server_error(error, source)


def serve() -> None:
    sys.setrecursionlimit(RECURSION_LIMIT)  # what the worker could read must travel back to it
    # Whole texts are sent, since pygls counts a form feed as the end of a line when it applies a change.
    server = _Server("derive", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)

    def publish(buffer: Buffer, diagnostics: list[types.Diagnostic]) -> None:
        server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(buffer.uri, diagnostics, buffer.version)
        )

    with closing(Checker(publish)) as checker, closing(Explainer()) as explainer, suppress(BrokenPipeError):
        _follow_buffers(server, checker)
        _answer_requests(server, checker, explainer)
        # Not `start_io`: it reads in a thread, which would keep the process from ending on a signal.
        server.protocol.set_writer(io_.StdoutWriter(sys.stdout.buffer))
        io_.run(threading.Event(), sys.stdin.buffer, server.protocol, error_handler=server.report_server_error)


def _follow_buffers(server: LanguageServer, checker: Checker) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        units = server.workspace.position_codec.client_num_units
        checker.update(Buffer(item.uri, _path_of(item), item.text, item.version, units))

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if old := checker.buffer(params.text_document.uri):
            text = server.workspace.get_text_document(old.uri).source
            cursor = old.cursor if text == old.text else end_of_change(old.text, text)
            checker.update(replace(old, text=text, version=params.text_document.version, cursor=cursor))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if old := checker.buffer(params.text_document.uri):
            checker.update(replace(old, cursor=None))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        checker.remove(params.text_document.uri)

    @server.feature(types.SHUTDOWN)
    def shut_down(params: None) -> None:
        checker.close()  # before the output is


def _answer_requests(server: LanguageServer, checker: Checker, explainer: Explainer) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        view = checker.view(params.text_document.uri)
        return list(quick_fixes(view, params.range, _takes_versions(server))) if view else []

    @server.command(WORK_OUT)
    def work_out(uri: str, version: int, mark: int) -> None:
        def errand(workspace: Workspace) -> None:
            if not (view := checker.view(uri)) or view.buffer.version != version:
                return
            try:
                splices = worked_out(workspace, view, mark)
            except (NotWorkedOut, SettingsError, OSError) as error:
                server.window_show_message(types.ShowMessageParams(types.MessageType.Info, f"Not worked out: {error}"))
                return
            if (now := checker.buffer(uri)) and now.version == version:
                edit = workspace_edit(view.buffer, splices, _takes_versions(server))
                server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))

        checker.run_next(errand)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hovered(params: types.HoverParams) -> types.Hover | None:
        view = checker.view(params.text_document.uri)
        return hover(view, params.position, explainer) if view else None


def _takes_versions(server: LanguageServer) -> bool:
    able = server.client_capabilities.workspace
    return bool(able and able.workspace_edit and able.workspace_edit.document_changes)


def _path_of(item: types.TextDocumentItem) -> str:
    """A buffer that is no file gets a name in the working folder, with the ending of its language."""
    if item.uri.startswith("file:") and (path := uris.to_fs_path(item.uri)) and not os.path.isdir(path):
        return path
    name = hashlib.sha256(item.uri.encode(errors="replace")).hexdigest()[:8]
    return os.path.abspath(f"untitled-{name}{_ENDINGS.get(item.language_id, '.md')}")
