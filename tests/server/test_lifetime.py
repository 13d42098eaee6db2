"""The server as a process: bad messages do not end it, and nothing is left when it does end."""

import json
import subprocess
import sys

import psutil
import pytest


def send(server, body):
    data = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
    server.stdin.flush()


def messages(server):
    while header := server.stdout.readline():
        while server.stdout.readline().strip():
            pass
        yield json.loads(server.stdout.read(int(header.split(b":")[1])))


@pytest.mark.parametrize("ending", ["exit", "end of input", "terminate", "kill"])
def test_bad_messages_are_passed_over_and_no_process_is_left(ending, tmp_path):
    command = [sys.executable, "-m", "derive", "server"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path) as server:
        send(server, {"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        for bad in (b"{not json", b"\xff\xfe\xfd", b"[1]", {"method": "textDocument/didOpen", "params": {"a": 1}}):
            send(server, bad)
        item = {"uri": "untitled:1", "languageId": "latex", "version": 1, "text": "$1 + 1 = 3$"}
        send(server, {"method": "textDocument/didOpen", "params": {"textDocument": item}})
        (alarm,) = next(found for m in messages(server) if (found := m.get("params", {}).get("diagnostics")))
        assert alarm["code"] == "refuted"
        workers = psutil.Process(server.pid).children()
        if ending == "exit":
            send(server, {"id": 2, "method": "shutdown"})
            send(server, {"method": "exit"})
        else:
            {"end of input": server.stdin.close, "terminate": server.terminate, "kill": server.kill}[ending]()
        status = server.wait(30)
    assert status == 0 or ending in ("terminate", "kill")
    _, left = psutil.wait_procs(workers, 10)
    assert workers and all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_the_server_ends_although_its_output_fails(tmp_path):
    """As on Windows, where a pipe that the editor has closed gives no `BrokenPipeError`."""
    script = """
from pygls.io_ import StdoutWriter
from derive.server.protocol import serve
def fails(self, data):
    raise OSError(22, "Invalid argument")
StdoutWriter.write = fails
serve()
"""
    with (
        open(tmp_path / "log", "wb") as log,
        subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stderr=log) as server,
    ):
        send(server, {"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        server.stdin.close()
        try:
            assert server.wait(30) == 0
        finally:
            server.kill()
    assert (tmp_path / "log").read_bytes().count(b"Error sending data") == 1
