"""From a keystroke to its diagnostic in a document of 100 relations, and the server's memory as edits go on.

python benchmarks/server_speed.py [EDITS]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

PAGE = "".join(f"Next, $(x + {n})^2 = x^2 + {2 * n}x + {n * n}$.\n\n" for n in range(2, 101))


def send(server, method, params, **more):
    data = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
    server.stdin.flush()


def await_alarm(server, version):
    while True:
        length = int(server.stdout.readline().split(b":")[1])
        while server.stdout.readline().strip():
            pass
        params = json.loads(server.stdout.read(length)).get("params", {})
        if params.get("version") == version and params["diagnostics"]:
            return


def text(version):
    """Each version has a mistake that was not seen before. For every fifth, all edits are tried in vain."""
    k = version + 2
    middle = f"- {2 * k}ab" if version % 5 else f"+ {7 * k + 1000}ab"
    return PAGE + f"Last, $(a + {k}b)^2 = a^2 {middle} + {k * k}b^2$.\n"


def unit():
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import sympy"], check=True)
    return time.perf_counter() - start


def main(edits):
    command, times = [sys.executable, "-m", "derive", "server"], []
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        uri, process = Path(folder, "notes.md").as_uri(), psutil.Process(server.pid)
        send(server, "initialize", {"capabilities": {}}, id=1)
        item = {"uri": uri, "languageId": "markdown", "version": 0, "text": text(0)}
        send(server, "textDocument/didOpen", {"textDocument": item})
        await_alarm(server, 0)
        for version in range(1, edits + 1):
            change = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text(version)}]}
            start = time.perf_counter()
            send(server, "textDocument/didChange", change)
            await_alarm(server, version)
            times.append(time.perf_counter() - start)
            if version % max(1, edits // 5) == 0:
                sizes = [f"{each.memory_info().rss / 2**20:.0f} MB" for each in (process, *process.children())]
                print(f"after {version} edits, the server and its worker hold {' and '.join(sizes)}", flush=True)
    one_unit = min(unit() for _ in range(5))
    for name, sample in (("all edits", times), ("those with no fix", times[4::5])):
        median = statistics.median(sample)
        print(f"median of {name}: {median * 1000:.0f} ms, {median / one_unit:.2f} units")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
