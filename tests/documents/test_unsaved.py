"""Texts laid over the files, and files that change between two readings."""

import os

import pytest

from derive.documents import read_file
from tests.documents.helpers import maths, notices

BOOK = r"\documentclass{book}\usepackage{notation}\begin{document}\input{parts/one}\end{document}"
PROJECT = {"book.tex": BOOK, "notation.sty": r"\def\k{1}", "parts/one.tex": r"$\k$"}


@pytest.mark.parametrize("opened", ["book.tex", "parts/one.tex"])
@pytest.mark.parametrize(
    ("unsaved", "expected"),
    [
        ({"parts/one.tex": r"$\k é$"}, "1é"),
        ({"./parts/../notation.sty": r"\def\k{2}"}, "2"),
        ({"book.tex": BOOK.replace("notation", "new"), "new.sty": r"\def\k{3}"}, "3"),
    ],
)
def test_unsaved_texts_stand_for_their_files_in_one_reading(write, opened, unsaved, expected):
    write(PROJECT)
    assert maths(read_file(opened)) == ["1"]
    assert maths(read_file(opened, unsaved=unsaved)) == [expected]
    assert maths(read_file(opened)) == ["1"]


def test_no_file_need_ever_have_been_saved(write):
    document = read_file("parts/one.tex", unsaved=PROJECT)
    assert (maths(document), notices(document)) == (["1"], [])


def test_a_site_s_configuration_may_be_unsaved(write):
    write({"myst.yml": "math: {'\\k': '1'}", "page.md": r"$\k$"})
    assert maths(read_file("page.md")) == ["1"]
    assert maths(read_file("page.md", unsaved={os.path.abspath("myst.yml"): "math: {'\\k': '2'}"})) == ["2"]


@pytest.mark.parametrize(
    ("opened", "before", "change"),
    [
        ("parts/one.tex", {"book.tex": BOOK, "parts/one.tex": r"$\k$"}, {"notation.sty": r"\def\k{2}"}),
        (
            "parts/one.tex",
            PROJECT | {"book.tex": r"\documentclass{book}"},
            {"book.tex": r"\documentclass{book}\def\k{2}\input{parts/one}"},
        ),
        (
            "page.md",
            {"page.md": r"$\k$", "_includes/head/a.html": ""},
            {"_includes/head/a.html": "<script>MathJax = {tex: {macros: {k: '2'}}}</script>"},
        ),
        (
            "page.qmd",
            {"page.qmd": r"$\k$", "_quarto.yml": "include-in-header: tex/k.tex", "tex/other.tex": ""},
            {"tex/k.tex": r"\def\k{2}"},
        ),
    ],
)
def test_a_file_that_comes_to_define_a_macro_is_seen(write, opened, before, change):
    write(before)
    assert maths(read_file(opened)) == [r"\k"]
    write(change)
    assert maths(read_file(opened)) == ["2"]


def test_a_change_within_one_tick_of_the_clock_is_seen(write):
    write(PROJECT)
    then = os.stat("notation.sty")
    assert maths(read_file("parts/one.tex")) == ["1"]
    write({"notation.sty": r"\def\k{2}"})
    os.utime("notation.sty", ns=(then.st_atime_ns, then.st_mtime_ns))
    assert maths(read_file("parts/one.tex")) == ["2"]
