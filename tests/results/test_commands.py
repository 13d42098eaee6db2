"""`derive show` on the library, and a course's own entries."""

import re
import shlex
from pathlib import Path

import pytest

import derive
from derive.cli import main
from derive.results import library

PAGE = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")
COURSE = re.search(r"```toml\n(.*?)```", PAGE, re.S)[1]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, *capsys.readouterr()

    return run


def settle(text):
    Path("derive.toml").write_text(text, encoding="utf-8")


@pytest.mark.parametrize(("command", "shown"), re.findall(r"^\$ derive (.*)\n((?:[^$`].*\n|\n)*)", PAGE, re.M))
def test_the_sessions_of_the_manual(run, command, shown):
    settle(COURSE)
    status, out, _ = run(*shlex.split(command))
    assert status == 0
    assert re.fullmatch(".*".join(map(re.escape, shown.strip().split("…"))), out.strip(), re.S), out


def test_the_manual_quotes_the_refusal(run):
    settle(COURSE.replace(r"= \frac{1}{2} k x^2", "= k x^2"))
    status, out, err = run("show", "spring-energy")
    assert (status, out) == (2, "")
    assert err.partition("derive.toml: ")[2] in PAGE
    assert "does not hold" in err


def test_the_manual_counts_the_statements():
    statements = [statement for result in library().values() for statement in result.statements]
    for standing in ("proved", "tested", "convention"):
        entries = sum(result.statement.standing == standing for result in library().values())
        assert f"| `{standing}` | {entries} | {sum(found.standing == standing for found in statements)} |" in PAGE


def test_the_listing_has_every_result(run):
    assert [line.split()[0] for line in run("show", "--results")[1].splitlines()] == list(library())


def test_a_misspelt_name_gets_the_nearest(run):
    status, _, err = run("show", "kalmn", "gain")
    assert status == 2
    assert "did you mean kalman-gain" in err


def test_an_entry_of_a_topic_is_derived_as_there(run):
    assert "polar" in run("show", "gaussian-integral")[1]


@pytest.mark.parametrize("name", ["poisson-variance", "least-squares", "softmax"])
def test_the_latex_has_the_result_and_raises_no_alarm(run, name):
    Path("shown.tex").write_text(out := run("show", name, "--format", "latex")[1], encoding="utf-8")
    assert library()[name].statement.quantity in out
    assert derive.check_file("shown.tex").alarms == []


def test_a_course_entry_gets_the_standing_that_is_found(run):
    settle("[results.tail]\ngiven = 'let t \\in \\mathbb{R}_{>0}'\nstatement = '1 - \\Phi(t) \\le e^{-t^2 / 2}'")
    assert run("show", "tail")[1].startswith("Tail (tail, tested)")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("statement = 'x = x'", "results.a cannot be read: x is not declared"),
        ("statement = 'y = x'\nstanding = 'convention'", "results.a cannot be read"),
        ("statement = '1 = 1'\ngiven = 'let x'", "results.a cannot be read"),
        ("statement = '1 + 1 = 2'\nvariants = ['= 3']", "results.a, variant 1 does not hold"),
        ("statement = '\\arg\\min_x x^3 = 0'\ngiven = 'let x \\in \\mathbb{R}'", "could not be confirmed"),
        ("statement = '\\arg\\min_x (x - 1)^2 = 0'\ngiven = 'let x \\in \\mathbb{R}'", "does not hold"),
        ("title = 'A'", "results.a: it needs a statement"),
    ],
)
def test_a_faulty_course_entry_is_refused(run, entry, message):
    settle(f"[results.a]\n{entry}")
    status, out, err = run("show", "a")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "derive.toml" in err
    assert message in err


def test_a_course_entry_takes_the_place_of_a_built_in_one(run):
    settle("[results.softmax]\ntitle = 'Ours'\nstatement = '1 + 1 = 2'")
    assert run("show", "softmax")[1].startswith("Ours (softmax, proved)")


@pytest.mark.parametrize(
    ("value", "matches", "alarms"), [(r"\frac{c u^2}{2}", "spring-energy", 0), (r"\frac{k x^3}{2}", None, 1)]
)
def test_the_checker_uses_a_course_entry(run, value, matches, alarms):
    settle(COURSE)
    Path("notes.tex").write_text(rf"The elastic energy of the spring is \[ U = {value} \]", encoding="utf-8")
    (finding,) = result = derive.check_file("notes.tex")
    assert (finding.matches, len(result.alarms)) == (matches, alarms)
    assert run("check", "notes.tex")[0] == alarms


def test_a_false_course_entry_stops_the_checker(run):
    settle("results.a.statement = '1 + 1 = 3'")
    status, _, err = run("check", "-e", "1 = 1")
    assert status == 2
    assert "results.a does not hold" in err
