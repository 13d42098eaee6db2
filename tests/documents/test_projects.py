from pathlib import Path

import pytest

from derive.documents import Directive, DocumentError, Formula, read_file
from tests.documents.helpers import formulas, notices, only


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True, parents=True)
            Path(name).write_text(text, encoding="utf-8")

    return write


BOOK = {
    "main.tex": r"\documentclass{book}\usepackage{amsmath,local}\input defs \begin{document}$m$"
    r"\include{parts/one}\input{parts/two.tex}\renewcommand{\a}{late}\end{document}",
    "local.sty": r"\newcommand{\a}{A} $junk$",
    "defs.tex": r"\newcommand{\b}{B}",
    "parts/one.tex": "Text % \\def\\b{no}\n \\newcommand{\\c}{C}$\\a$ \\begin{verbatim}\\def\\b{no}\\end{verbatim}",
    "parts/two.tex": r"$\b\c$\input{parts/três e}",
    "parts/três e.tex": r"$\a$",
}


def test_inputs_are_read_in_place(write):
    write(BOOK)
    document = read_file("main.tex")
    assert formulas(document) == [["m"], ["A"], ["B", "C"], ["A"]]
    assert document.included == ["defs.tex", "parts/one.tex", "parts/two.tex", "parts/três e.tex"]
    assert [formula.source.path for formula in only(Formula, document)] == ["main.tex", *document.included[1:]]


def test_a_chapter_alone_has_the_macros_in_force_where_its_root_includes_it(write):
    write(BOOK)
    assert formulas(read_file("parts/two.tex")) == [["B", "C"], ["A"]]
    assert formulas(read_file("parts/três e.tex")) == [["A"]]


def test_a_root_that_does_not_include_the_file_gives_nothing(write):
    write(BOOK | {"parts/other.tex": r"$\b$"})
    assert formulas(read_file("parts/other.tex")) == [[r"\b"]]


@pytest.mark.parametrize("head", ["% !TEX root = ../far/main.tex\n", r"\documentclass[../far/main]{subfiles}"])
def test_a_named_root(write, head):
    write({"far/main.tex": r"\documentclass{book}\def\a{A}", "near/one.tex": head + r"$\a$"})
    assert formulas(read_file("near/one.tex")) == [["A"]]


def test_a_preamble_gives_macros_and_directives_and_is_read_again_when_it_changes(write):
    write({"p.tex": "\\input{q}\n% derive: strict\n$x$", "q.tex": r"\def\a{A}", "n.md": r"$\a \def\a{Z}$"})
    for _ in range(2):
        document = read_file("n.md", ["p.tex"])
        assert formulas(document) == [["A"]]
        assert [directive.text for directive in only(Directive, document)] == ["strict"]
    write({"q.tex": r"\def\a{BB}"})
    assert formulas(read_file("n.md", ["p.tex"])) == [["B", "B"]]


def test_a_missing_preamble_is_an_error(write):
    write({"n.md": "$x$"})
    with pytest.raises(DocumentError, match="gone.tex: no such file"):
        read_file("n.md", ["gone.tex"])


def test_faulty_inputs_are_reported_and_the_rest_is_read(write):
    write(
        {
            "a.tex": "\\input{gone}\n\\input{b}\n\\input{c}\\IfFileExists{d}{\\input{d}}{}$a$",
            "b.tex": r"\input{a}$b$",
            "c.tex": "\0",
        }
    )
    document = read_file("a.tex")
    assert formulas(document) == [["b"], ["a"]]
    gone, cycle, binary = notices(document)
    assert gone == (1, 1, "the input file gone was not found")
    assert cycle == (1, 1, "the input file a includes itself")
    assert binary[0] == 3 and "NUL" in binary[2]


def test_a_long_chain_of_inputs_stops_at_the_limit(write):
    write({f"f{n}.tex": f"\\input{{f{n + 1}}}\\input{{f{n + 1}}}" for n in range(400)})
    assert "deeper than the limit" in notices(read_file("f0.tex"))[0][2]
