import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import nbformat
import pytest

from derive import __version__
from derive.cli import expanded
from derive.documents import SUFFIXES

TRUE = r"(a + b)^2 = a^2 + 2ab + b^2"
FALSE = r"(a + b)^2 = a^2 + 3ab + b^2"
MENDED = TRUE + " = (b + a)^2"
WRONG_IN_THE_MIDDLE = FALSE + " = (b + a)^2"
NEEDS_MACRO = r"\[ \sq{a + b} = a^2 + 2ab + b^2 \]"
MACRO = r"\newcommand{\sq}[1]{(#1)^2}"


def verdicts(file):
    return [relation["verdict"] for relation in file["relations"]]


def test_status_tells_whether_there_is_an_alarm(derive, write):
    clean = derive("check", write("true.md", f"$${TRUE}$$"))
    assert (clean.returncode, clean.stdout, clean.stderr) == (0, "1 relation: 1 proved\n", "")
    alarm = derive("check", write("false.md", f"Text.\n\n$${FALSE}$$"))
    assert alarm.returncode == 1
    assert alarm.stdout.startswith("false.md:3:")
    assert f"    3 | $${FALSE}$$\n" in alarm.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check"], "name a file"),
        (["chek", "a.md"], "chek"),
        (["check", "--strikt", "a.md"], "--strikt"),
        (["check", "--format", "xml", "a.md"], "xml"),
        (["check", "--jobs", "0", "a.md"], "--jobs"),
        (["check", "--preamble", "gone.tex", "a.md"], "gone.tex"),
        (["check", "gone.md"], "gone.md"),
        (["check", "gone\x1b[2J.md"], r"gone\x1b[2J.md"),
        (["check", "empty"], "no file to check"),
        (["check", "--fix", "-"], "--diff"),
        (["check", "--diff", "--format", "json", "a.md"], "--diff"),
        (["check", "-e", "1 = 1", "-e", "2 = 2"], "once"),
        (["check", "-e", "x + 1"], "no relation"),
        (["check", "--given", "asume x > 0", "a.md", "b.md"], "--given: "),
        (["check", "mistyped/a.md", "mistyped/b.md"], "derive.toml: "),
        (["check", "broken/a.md"], "unknown setting"),
    ],
)
def test_a_wrong_call_gets_one_line(derive, write, arguments, cause):
    write("broken/derive.toml", "colour = 1")
    write("mistyped/derive.toml", "directives = ['asume x > 0']")
    os.mkdir("empty")
    run = derive(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.count("\n") == 1 and cause in run.stderr


def test_on_windows_only_wildcards_and_the_home_folder_are_expanded(write, monkeypatch):
    monkeypatch.setenv("n", "2")
    names = [str(write(f"week [1]/{name}", "")) for name in ("a1.md", "a[1].md")]
    assert expanded(os.path.join("week [1]", "*.md")) == names
    assert expanded(os.path.join("week [1]", "a?.md")) == names[:1]
    assert Path(*expanded("~/a.md")) == Path.home() / "a.md"
    for argument in (names[1], "*.tex", "$n$ is even", "$$a * b = ?$$", "~x = x"):
        assert expanded(argument) == [argument]


def test_help_and_version(derive):
    assert derive("--version").stdout == f"derive {__version__}\n"
    assert "Examples:" in derive("check", "--help").stdout


def test_an_unreadable_file_does_not_stop_the_others(derive, write):
    run = derive("check", "--format", "json", "gone.md", write("a.md", f"$${TRUE}$$"))
    assert run.returncode == 2 and "gone.md" in run.stderr
    assert [verdicts(file) for file in json.loads(run.stdout)["files"]] == [["proved"]]


def test_a_mistyped_directive_is_an_error_and_the_rest_is_checked(derive, write):
    run = derive("check", write("a.tex", f"\n% derive: asume x > 0\n\\[ {TRUE} \\]"))
    assert run.returncode == 2
    assert run.stderr.startswith("derive: error: a.tex:2:") and run.stderr.count("\n") == 1
    assert run.stdout == "1 relation: 1 proved\n"


def test_a_formula_on_the_command_line(derive):
    call = ["check", "--strict", "-e", r"\sqrt{x^2} = x", "--given", r"let x \in \mathbb{R}"]
    assert "refuted" in derive(*call).stdout
    run = derive(*call, "--given", "assume x > 0")
    assert run.returncode == 0 and "unchecked" not in run.stdout


def test_standard_input(checked):
    assert verdicts(checked("-", stdin=f"$${TRUE}$$".encode())["<stdin>"]) == ["proved"]
    commented = f"% $1 = 2$\n\\[ {TRUE} \\]".encode()
    assert verdicts(checked("-", "--stdin-filename", "a.tex", stdin=commented)["a.tex"]) == ["proved"]


def test_a_folder_is_walked_in_order_under_its_settings(checked, write):
    write("derive.toml", "preamble = 'style/macros.sty'\nexclude = ['drafts']\ndirectives = ['let x = 2']")
    write("style/macros.sty", MACRO)
    for name in ("week/b.tex", "week/a.tex", "drafts/c.tex", ".hidden/d.tex", "week/e.py"):
        write(name, NEEDS_MACRO + r"\[ x^3 + x = 5x \]")
    files = checked(".", "week/a.tex", "drafts/c.tex")
    assert list(files) == [os.path.join("week", name) for name in ("a.tex", "b.tex")]
    assert all(len(verdicts(file)) == 2 and set(verdicts(file)) <= {"proved", "tested"} for file in files.values())


def test_an_included_file_is_listed_once_and_read_with_its_macros(checked, write):
    write("chapter.tex", NEEDS_MACRO)
    write("main.tex", MACRO + r"\input{chapter}")
    files = checked(".")
    assert list(files) == ["main.tex", "chapter.tex"]
    assert verdicts(files["chapter.tex"]) == ["proved"]
    assert verdicts(checked("--preamble", write("m.sty", MACRO), "chapter.tex")["chapter.tex"]) == ["proved"]


def test_output_is_the_same_whatever_the_workers_and_the_cache(derive, write):
    for n in range(2, 9):
        write(f"{n}.md", f"$$(x + {n})^2 = x^2 + {2 * n}x + {n * n}$$\n\n$$(y - {n})^2 = y^2 + {2 * n}y + {n * n}$$")
    call = ["check", "--format", "json", "--explain", "."]
    first = derive(*call, "--no-cache", "--jobs", "1", env={"PYTHONHASHSEED": "1"})
    assert first.returncode == 1 and not os.path.exists(".cache")
    assert derive(*call, "--jobs", "3", env={"PYTHONHASHSEED": "2"}).stdout == first.stdout
    assert derive(*call).stdout == first.stdout
    Path(".cache/derive/answers.sqlite").write_bytes(b"rubbish" * 999)
    assert derive(*call).stdout == first.stdout


def run_script(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100)


def test_a_recheck_asks_no_judge(derive, write):
    derive("check", write("a.md", f"$${TRUE}$$"))
    write("a.md", f"Moved down.\n\n$${TRUE}$$")
    script = "import derive.engine.answering as a; a.answer = None; from derive.cli import main; main(['check', '.'])"
    assert run_script(script).stdout == "1 relation: 1 proved\n"


def test_the_keys_of_the_cache_are_the_same_in_every_run(write, monkeypatch):
    notes = (Path(__file__).parents[2] / "examples/notes.md").read_text(encoding="utf-8")
    write("a.md", notes + "\n\nWith $a$, $b$, $c$ and $d$ as before, the Kalman gain is $$K = P H^T S^{-1}$$")
    script = (
        "from derive.documents import read_file; from derive.engine.planning import plan;"
        " print([question.key for question in plan(read_file('a.md')).questions])"
    )
    printed = set()
    for seed in "123":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        printed.add(run_script(script).stdout)
    assert len(printed) == 1 and printed.pop().count(",") > 5


def test_spawned_workers_check_and_fix_as_forked_ones_do(derive, write):
    """They are what Windows and macOS have."""
    path = write("a.md", f"$${WRONG_IN_THE_MIDDLE}$$\n\n$\\int_1^2 \\frac{{1}}{{x^2 + x}} dx = \\log \\frac{{4}}{{3}}$")
    call = ["check", "--no-cache", "--format", "json", str(path)]
    script = f"import derive.engine.pool as p, derive.cli as c; p.can_fork = lambda: False; c.main({call})"
    spawned = run_script(script).stdout
    assert spawned == derive(*call).stdout and '"certain": true' in spawned and '"tested"' not in spawned


@pytest.mark.skipif(sys.platform != "linux", reason="the worker must be a fork to inherit the fault")
def test_a_dead_worker_costs_one_relation_and_is_not_remembered(checked, write):
    write("a.md", f"$${TRUE}$$\n\n$$1 + 1 = 2$$\n\n$$2 + 2 = 4$$")
    script = """
import os
from derive.cli import main
from derive.engine import answering
def dies_twice(link, answer=answering.answer):
    for death in ("first", "second"):
        if not os.path.exists(death):
            os.mkdir(death)
            os.abort()
    return answer(link)
answering.answer = dies_twice
main(["check", "--jobs", "1", "--format", "json", "a.md"])
"""
    (file,) = json.loads(run_script(script).stdout)["files"]
    assert verdicts(file) == ["unchecked", "proved", "proved"]
    assert "died" in file["relations"][0]["detail"]
    with closing(sqlite3.connect(".cache/derive/answers.sqlite")) as database:
        assert database.execute("select count(*) from answers").fetchone() == (2,)
    assert verdicts(checked("a.md")["a.md"]) == ["proved"] * 3


def test_diff_shows_what_fix_then_does(derive, write):
    def notes(formula):
        return b"\xef\xbb\xbf$$" + formula.encode() + b"$$\r\n\r\nCaf\xc3\xa9.\r\n"

    path = write("a.md", notes(WRONG_IN_THE_MIDDLE))
    shown = derive("check", "--diff", path)
    assert shown.returncode == 1 and f"$${MENDED}$$\r\n".encode() in shown.raw
    assert path.read_bytes() == notes(WRONG_IN_THE_MIDDLE)
    fixed = derive("check", "--fix", path)
    assert (fixed.returncode, fixed.stdout) == (0, "2 relations: 2 proved\n")
    assert path.read_bytes() == notes(MENDED)


def test_fix_in_a_notebook(derive, write):
    cells = [
        nbformat.v4.new_code_cell("x = '$1 = 2$'"),
        nbformat.v4.new_markdown_cell(f"Été\n\n$${WRONG_IN_THE_MIDDLE}$$"),
    ]
    before = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
    path = write("a.ipynb", before)
    assert derive("check", path).stdout.startswith("a.ipynb:cell 2:3:")
    assert derive("check", "--fix", path).returncode == 0
    assert path.read_bytes() == before.replace(WRONG_IN_THE_MIDDLE, MENDED).encode()


def test_fix_leaves_a_macros_definition(derive, write):
    definition = r"\newcommand{\expansion}{a^2 + 3ab + b^2}"
    path = write("a.tex", definition + r"\[ (a + b)^2 = \expansion \]")
    assert derive("check", "--fix", path).returncode == 1
    assert path.read_text(encoding="utf-8").startswith(definition)


def on_a_terminal(script, **env):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"} | env
    subprocess.run([sys.executable, "-c", script], stdout=theirs, stderr=theirs, env=env, timeout=100)
    os.write(theirs, b"END")
    output = b""
    while not output.endswith(b"END"):
        output += os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    return output.decode()


def test_a_terminal_gets_colour_and_a_progress_bar(write):
    write("a.md", f"$${FALSE}$$")
    script = "from derive.cli import console, main; console.QUIET_SECONDS = {}; main(['check', 'a.md'])"
    busy = on_a_terminal(script.format(0))
    assert "1/1" in busy and "\x1b[1;31m" in busy
    assert "\x1b" not in on_a_terminal(script.format(999), NO_COLOR="1")


def test_every_format_survives_an_ascii_terminal(derive, write):
    path = write("é.md", f"Été: $${FALSE}$$")
    for form in ("text", "json", "html", "github"):
        run = derive("check", "--format", form, path, env={"PYTHONIOENCODING": "ascii"})
        assert run.returncode == 1 and "suspect" in run.stdout


def test_a_pipe_gets_utf_8_whatever_the_locale(derive, write):
    narrow = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "α + α" in derive("check", "-v", write("a.md", "$α + α = 2α$"), env=narrow).stdout


def test_the_pre_commit_hook_takes_every_kind_of_document():
    hook = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    pattern = re.search("files: (.*)", hook)[1]
    assert all(re.search(pattern, "notes" + suffix.title()) for suffix in SUFFIXES)
    assert not re.search(pattern, "notes.tex.py")
