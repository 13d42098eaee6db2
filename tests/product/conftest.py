import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from derive.engine.findings import Edit, FileReport, FileWarning, Finding, Fix, Place, ProofStep

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def own_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    for name in ("NO_COLOR", "GITHUB_WORKSPACE", "GITHUB_STEP_SUMMARY", "PYTHONIOENCODING"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write():
    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def derive():
    """Runs the command as a user does, and fails on a traceback."""

    def derive(*arguments, stdin=b"", env=None):
        command = [sys.executable, "-m", "derive", *map(str, arguments)]
        run = subprocess.run(command, input=stdin, capture_output=True, timeout=100, env=os.environ | (env or {}))
        run.raw = run.stdout
        run.stdout, run.stderr = (text.decode().replace(os.linesep, "\n") for text in (run.stdout, run.stderr))
        assert "Traceback" not in run.stderr, run.stderr
        return run

    return derive


@pytest.fixture
def checked(derive):
    """The JSON entry of each file, by path."""

    def checked(*arguments, **options):
        run = derive("check", "--format", "json", *arguments, **options)
        assert run.returncode in (0, 1), run.stderr
        files = json.loads(run.stdout)["files"]
        assert len({file["path"] for file in files}) == len(files)
        return {file["path"]: file for file in files}

    return checked


@pytest.fixture
def finding():
    def finding(text, verdict="suspect", line=1, column=1, **fields):
        place = {"line": line, "column": column, "end_line": line, "end_column": column + len(text)}
        return Finding(**place | {"display": True, "text": text, "latex": text, "verdict": verdict} | fields)

    return finding


@pytest.fixture
def sample(finding):
    """A report with every kind of verdict, and the text that it speaks of."""
    lines = [r"(a + b)^2 = a^2 + ab + b^2", r"\frac{x}{2} + \frac{x}{2} = x", "u = v", "m := 2", r"\int f = 1", "$"]
    relations = [
        finding(
            lines[0],
            reason="the two sides differ",
            detail="the left is 4 and the right is 3",
            counterexample={"a": "1", "b": "1"},
            assumes=("a, b are real",),
            fix=Fix("(a + b)^2 = a^2 + 2ab + b^2", "double a term", (Edit(1, 19, 1, 21, "2ab"),), True, True),
        ),
        finding(lines[1], "proved", 2, steps=(ProofStep(r"\frac{2x}{2}", "collect terms"),)),
        finding(lines[2], "tested", 3, uses=(Place(1), Place(7, "other.tex"))),
        finding(lines[3], "definition", 4),
        finding(lines[4], "unchecked", 5, reason="unknown function", hint="let f be a density"),
    ]
    report = FileReport("notes.tex", relations, [FileWarning(6, 1, "this $ is never closed")])
    return [report], {("notes.tex", None): "\n".join(lines)}


@pytest.fixture
def hostile(finding):
    """A report with markup, commands, escapes and an undecodable byte in every field."""
    text = (
        "</title></script><script>document.title='owned'</script><img src=x onerror=alert(1)>\"'"
        "\n::error::owned\r::warning::owned \x1b[2J\x9b31m\x07\u202e caf\udce9 %0A"
    )
    latex = rf"\text{{{text}}} \href{{javascript:alert(1)}}{{x}} \style{{position:fixed}}{{y}} \mbox{{&lt;script&gt;}}"
    fix = Fix(text + "!", text, (Edit(1, 1, 1, 2, text),))
    fields = {"reason": text, "detail": text, "hint": text, "matches": text, "assumes": (text,)}
    fields |= {
        "uses": (Place(1, text),),
        "counterexample": {text: text},
        "fix": fix,
        "steps": (ProofStep(latex, text),),
    }
    path = "::error::" + text
    relations = [finding(text, latex=latex, end_line=2, end_column=50, **fields), finding(text + "}^^", "unchecked")]
    return [FileReport(path, relations, [FileWarning(1, 1, text)])], {(path, None): text}
