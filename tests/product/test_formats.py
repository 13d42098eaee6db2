import json
import ntpath
import posixpath
import re
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from derive.engine.findings import Edit, FileReport, FileWarning, Fix, Place
from derive.report import github, html, terminal
from derive.report import json as json_report


def test_terminal_shows_an_alarm_as_a_compiler_would(sample):
    assert terminal.render(*sample).splitlines() == [
        "notes.tex:1:1: suspect: the two sides differ",
        "    1 | (a + b)^2 = a^2 + ab + b^2",
        "      |                   ^^",
        "      = at a=1, b=1 the left is 4 and the right is 3",
        "      = fix: double a term, giving (a + b)^2 = a^2 + 2ab + b^2 (proved)",
        "      = assumes: a, b are real",
        "notes.tex:6:1: warning: this $ is never closed",
        "Only 2 of 5 relations are verified (40%). A mistake in a definition or an unchecked relation can go unseen.",
        "5 relations: 1 proved, 1 tested, 1 definition, 1 unchecked, 1 to look at (1 suggestion waits for --review)",
    ]


@pytest.mark.parametrize(
    ("verdicts", "caution"),
    [
        (["proved", "tested"], []),
        (["definition"], ["Nothing is verified. A mistake in a definition can go unseen."]),
        (
            ["proved"] * 999 + ["unchecked"],
            ["Only 999 of 1000 relations are verified (99%). A mistake in an unchecked relation can go unseen."],
        ),
    ],
)
def test_no_alarm_is_not_taken_for_all_correct(finding, verdicts, caution):
    report = FileReport("a.md", [finding("a = b", verdict) for verdict in verdicts])
    assert terminal.render([report], {}).splitlines()[:-1] == caution
    assert ('id="coverage"' in html.render([report])) == bool(caution)


def test_verbose_counts_the_reasons(finding):
    report = FileReport("a.md", [finding("a = b", "unchecked", reason=reason) for reason in ("rare", "usual", "usual")])
    assert "    2 unchecked: usual\n    1 unchecked: rare\n" in terminal.render([report], {}, verbose=True)


def test_a_match_is_counted_and_named_but_is_not_called_verified(finding):
    reports = [FileReport("a.md", [finding("a = b", "definition", matches="the softmax")])]
    assert terminal.render(reports, {}, verbose=True).splitlines()[-3:] == [
        "      = agrees with: the softmax",
        "Nothing is verified. A mistake in a definition can go unseen.",
        "1 relation: 1 definition; 1 agrees with a standard result",
    ]
    assert "<dd>the softmax</dd>" in html.render(reports)


def test_verbose_lists_every_relation_and_explain_adds_steps(sample):
    verbose = terminal.render(*sample, verbose=True)
    assert re.findall(r"(?m)^notes.tex:(\d)", verbose) == list("123456")
    assert "uses: line 1, other.tex line 7" in verbose
    assert "hint: let f be a density" in verbose
    assert "collect terms" not in verbose
    assert r"step 1, collect terms: \frac{2x}{2}" in terminal.render(*sample, verbose=True, explain=True)


def test_colour_changes_no_word(sample):
    coloured = terminal.render(*sample, colour=True)
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == terminal.render(*sample)


@pytest.mark.parametrize(
    ("before", "width"), [("\t", 4), ("漢字 ", 5), ("e\u0301 ", 2), ("\x1b", 4), ("caf\udce9 ", 5), ("", 0)]
)
def test_carets_stand_under_the_relation(finding, before, width):
    report = FileReport("a.md", [finding("1 = 2", column=len(before) + 1)])
    lines = terminal.render([report], {("a.md", None): f"\ufeff{before}1 = 2\r\n"}).split("\n")
    assert lines[1].endswith("1 = 2")
    assert lines[2] == "      | " + " " * width + "^^^^^"


def test_a_long_line_is_cut_round_the_fix(finding):
    text = "a + " * 200 + "Q" + " + b" * 200 + " = 0"
    report = FileReport("a.md", [finding(text, fix=Fix("", "use R", (Edit(1, 801, 1, 802, "R"),)))])
    _, source, carets, *_ = terminal.render([report], {("a.md", None): text}).split("\n")
    assert len(source) < 140
    assert carets.index("^") == source.index("Q")


def test_a_tall_relation_shows_the_line_of_its_fix(finding):
    tall = finding("", end_line=40, end_column=3, fix=Fix("", "use y", (Edit(30, 1, 30, 2, "y"),)))
    text = terminal.render([FileReport("a.md", [tall])], {("a.md", None): "x +\n" * 40})
    assert "   30 | x +\n      | ^\n" in text
    assert text.count("\n") < 15


def test_json_has_the_fields_of_the_contract(sample):
    report = json.loads(json_report.render(sample[0]))
    assert report["version"] == 1
    (file,) = report["files"]
    assert file["warnings"] == [{"line": 6, "column": 1, "message": "this $ is never closed"}]
    assert file["relations"][0] == {
        "line": 1,
        "column": 1,
        "end_line": 1,
        "display": True,
        "text": "(a + b)^2 = a^2 + ab + b^2",
        "verdict": "suspect",
        "evidence": None,
        "matches": None,
        "reason": "the two sides differ",
        "detail": "the left is 4 and the right is 3",
        "hint": None,
        "assumes": ["a, b are real"],
        "uses": [],
        "counterexample": {"a": "1", "b": "1"},
        "fix": {
            "text": "(a + b)^2 = a^2 + 2ab + b^2",
            "message": "double a term",
            "edits": [{"line": 1, "column": 19, "end_line": 1, "end_column": 21, "replacement": "2ab"}],
            "certain": False,
        },
    }
    assert file["relations"][2]["uses"] == [{"line": 1}, {"line": 7, "path": "other.tex"}]
    explained = json.loads(json_report.render(sample[0], explain=True))["files"][0]["relations"]
    assert explained[1]["steps"] == [{"latex": r"\frac{2x}{2}", "rule": "collect terms"}]


def test_every_place_in_a_notebook_has_its_cell(finding):
    alarm = finding("1 = 2", cell=3, uses=(Place(1, cell=2),), fix=Fix("1 = 1", "use 1", (Edit(1, 5, 1, 6, "1", 3),)))
    reports = [FileReport("a.ipynb", [alarm], [FileWarning(1, 1, "unclosed", cell=4)])]
    (file,) = json.loads(json_report.render(reports))["files"]
    (relation,) = file["relations"]
    places = [relation["uses"][0], relation, relation["fix"]["edits"][0], file["warnings"][0]]
    assert [place["cell"] for place in places] == [2, 3, 3, 4]
    assert terminal.render(reports, {}).startswith("a.ipynb:cell 3:1:1: suspect")
    assert "::error file=a.ipynb,title=derive::cell 3, line 1: suspect" in github.render(reports)


def test_github_annotates_alarms_and_warnings(sample):
    warning, error, coverage, summary = github.render(sample[0]).splitlines()
    assert warning == "::warning file=notes.tex,line=6,col=1,title=derive::this $ is never closed"
    assert error.startswith("::error file=notes.tex,line=1,endLine=1,col=1,endColumn=27,title=derive::suspect: the two")
    assert unquote(error).split("\n")[1] == "at a=1, b=1 the left is 4 and the right is 3"
    assert coverage.startswith("Only 2 of 5") and summary.startswith("5 relations")


@pytest.mark.parametrize(
    ("paths", "root", "path"),
    [
        (posixpath, None, "./week/a.tex"),
        (posixpath, None, "week/figures/../a.tex"),
        (posixpath, "/course", "/course/week/a.tex"),
        (ntpath, "D:\\course", "D:\\course\\.\\week\\a.tex"),
    ],
)
def test_an_annotation_s_path_starts_at_the_repository(finding, monkeypatch, paths, root, path):
    system = SimpleNamespace(path=paths, sep=paths.sep, curdir=".", environ={"GITHUB_WORKSPACE": root})
    monkeypatch.setattr(github, "os", system)
    assert github.render([FileReport(path, [finding("a = b")])]).startswith("::error file=week/a.tex,")


@pytest.mark.parametrize("count", [10, 12])
def test_errors_beyond_the_tenth_go_to_the_job_summary(finding, write, monkeypatch, count):
    page = write("summary.md", "earlier\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(page))
    detail = "</pre>\n\n*α* [x](y) <img>"
    github.add_to_job_summary([FileReport("a.md", [finding("a", line=n + 1, detail=detail) for n in range(count)])])
    shown = MarkdownIt().render(page.read_text(encoding="utf-8"))
    assert re.findall(r"a\.md:(\d+)", shown) == [str(line) for line in range(11, count + 1)]
    assert shown.startswith("<p>earlier") and not re.search("<(em|a|img)", shown)


def test_a_document_cannot_steer_a_terminal_or_a_runner(hostile):
    text = terminal.render(*hostile, verbose=True, explain=True)
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in text.split("\n"))
    assert r"\x1b[2J" in text


def test_a_document_cannot_forge_an_annotation(hostile):
    *commands, _, _ = github.render(hostile[0]).splitlines()
    assert len(commands) == 2
    for command in commands:
        assert re.fullmatch(r"::(warning|error) file=[^:,]*(,\w+=\w+)*::.*%250A", command)
        assert command.isprintable()


def test_json_of_a_hostile_document_is_strictly_valid(hostile):
    text = json_report.render(hostile[0], explain=True)
    assert text.rstrip("\n").isprintable()
    assert "café".encode() in json.dumps(json.loads(text), ensure_ascii=False).encode()


def test_a_fix_shows_the_whole_mended_formula(finding):
    text = "a + " * 30 + "{}" + " + b" * 30 + " = 0"
    report = FileReport("a.md", [finding(text.format("Q"), fix=Fix(text.format("R"), "rename it", ()))])
    assert f"giving {text.format('R')}\n" in terminal.render([report], {})
