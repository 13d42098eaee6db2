from os.path import normpath
from pathlib import Path

import pytest

from derive.documents import Directive, DocumentError, Formula, read_file
from tests.documents.helpers import formulas, maths, notices, only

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
    assert document.included == [*map(normpath, ["defs.tex", "parts/one.tex", "parts/two.tex", "parts/três e.tex"])]
    assert [formula.source.path for formula in only(Formula, document)] == ["main.tex", *document.included[1:]]


def test_a_chapter_alone_has_the_macros_in_force_where_its_root_includes_it(write):
    write(BOOK)
    assert formulas(read_file("parts/two.tex")) == [["B", "C"], ["A"]]
    assert formulas(read_file("parts/três e.tex")) == [["A"]]


@pytest.mark.parametrize(
    ("name", "value"), [("ch/one (copy).tex", "a"), ("ch/one2.tex", "b"), ("other/one.tex", r"\v")]
)
def test_a_file_that_no_root_includes_takes_the_root_of_its_siblings(write, name, value):
    root = r"\documentclass{book}\def\v{a}\begin{document}\input{ch/one}\gdef\v{b}\input{ch/two}\end{document}"
    write({"main.tex": root, "ch/one.tex": "", "ch/two.tex": "", name: r"$\v$"})
    assert maths(read_file(name)) == [value]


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


@pytest.mark.parametrize(
    ("main", "found"),
    [
        (r"\import{a/}{one}\input{k}", ["a", "top"]),
        (r"\import*{a}{deep}", ["ab"]),
        (r"\subimport{a/}{anew}", ["b"]),
        (r"\subfile{a/one}", ["a"]),
        (r"\makeatletter\def\input@path{{none/}{a/}}\makeatother\input{one}", ["top"]),
        (r"\def\d{b}\input{\d/k}", ["b"]),
        (r"\IfFileExists{k}{$y$}{$n$}\IfFileExists{gone}{$y$}{$n$}\InputIfFileExists{k}{}{}", ["y", "n", "top"]),
    ],
)
def test_where_an_input_is_sought(write, main, found):
    write({"main.tex": main, "k.tex": "$top$", "a/k.tex": "$a$", "a/b/k.tex": "$ab$", "b/k.tex": "$b$"})
    write({"a/one.tex": r"\input{k}", "a/deep.tex": r"\subimport{b/}{k}", "a/anew.tex": r"\import{b/}{k}"})
    document = read_file("main.tex")
    assert maths(document) == found and not notices(document)


def test_an_imported_chapter_alone_seeks_files_as_it_does_in_its_book(write):
    write({"main.tex": r"\documentclass{book}\begin{document}\import{a/}{one}\end{document}"})
    write({"a/one.tex": r"\input{k}", "a/k.tex": "$a$", "k.tex": "$top$"})
    assert maths(read_file("a/one.tex")) == ["a"]


def test_a_file_that_is_included_again_defines_again_and_is_checked_once(write):
    write({"main.tex": r"{\input{d}$\n$}\def\n{2}$\n$\input{d}$\n$", "d.tex": r"\def\n{1}$d$"})
    assert maths(read_file("main.tex")) == ["d", "1", "2", "1"]


def test_a_definition_in_a_group_of_an_earlier_chapter_does_not_reach_a_later_one(write):
    write({"main.tex": r"\documentclass{book}\def\n{1}\begin{document}\input{a}\input{b}\end{document}"})
    write({"a.tex": r"\begin{proof}\def\n{2} text \end{proof} {\def\n{3} more}", "b.tex": r"$\n$"})
    assert maths(read_file("b.tex")) == ["1"]


@pytest.mark.parametrize(
    ("name", "text", "part"),
    [
        ("a.qmd", "{{< include sub/_p.qmd >}}", "sub/_p.qmd"),
        ("a.qmd", '{{< include "/sub/_p q.qmd" >}}', "sub/_p q.qmd"),
        ("a.Rmd", "```{r, child = c('p.Rmd')}\n```", "p.Rmd"),
        ("a.Rmd", r"\input{p}", "p.tex"),
        ("a.md", "```{include} sub/p.md\n```", "sub/p.md"),
        ("a.md", "{% include p.md who='x' %}", "_includes/p.md"),
        ("a.md", "{% include_relative p.md %}", "p.md"),
    ],
)
def test_markdown_includes(write, name, text, part):
    write({name: f"$a$\n\n{text}\n\n$\\v$", part: r"\newcommand{\v}{w} $p$"})
    document = read_file(name)
    assert maths(document) == ["a", "p", "w"] and document.included == [normpath(part)]
    Path(part).unlink()
    assert "was not found" in notices(read_file(name))[0][2]


def test_an_include_within_code_is_only_code(write):
    write({"a.qmd": "```python\n{{< include p.py >}}\n```\n`{{< include p.qmd >}}`", "p.qmd": "$p$"})
    assert read_file("a.qmd").included == []


def test_part_of_a_file_is_included_and_the_file_is_still_its_own(write):
    write({"p.rst": ":math:`a`\n\n.. from\n\n:math:`b`\n\n.. to\n\n:math:`c`\n", "q.txt": ":math:`q`"})
    write({"a.rst": ".. include:: p.rst\n   :start-after: .. from\n   :end-before: .. to\n\n.. include:: q.txt\n"})
    document = read_file("a.rst")
    assert maths(document) == ["b", "q"] and document.included == ["q.txt"]
