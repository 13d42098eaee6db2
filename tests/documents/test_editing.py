"""Edits that would damage more than their formula. Each text has the part to be replaced between marks."""

import pytest

from derive.documents import Formula, harm_of_edit, read_text
from tests.documents.helpers import maths, only, passed_over

GRID = "+-------------+\n| {} |\n+-------------+"


def harm(name, marked, replacement):
    before, old, after = marked.replace("»", "«").split("«")
    formulas = only(Formula, read_text(before + old + after, name))
    return harm_of_edit(formulas, len(before), len(before + old), replacement)


@pytest.mark.parametrize(
    ("name", "marked", "replacement", "cause"),
    [
        ("a.tex", "$a = b «+ % why\n c»$", "", "comment"),
        ("a.tex", r"$a = b «+ \iffalse d \fi c»$", "", "not typeset"),
        ("a.tex", r"\newcommand\todo[1]{} $a = b «+ \todo{check} c»$", "", "not typeset"),
        ("a.md", "$a = b «+ {% raw %}c»{% endraw %}$", "", "not typeset"),
        ("a.tex", r"\[a = b «+ \label{e} c»\]", "", r"\label"),
        ("a.tex", r"\begin{align}a &= b «+ \\ & c»\end{align}", "", "\\\\"),
        ("a.tex", r"\newcommand\both[1]{\[a = #1\] \[b = #1\]}\both{«3»c}", "2", "twice"),
        ("a.tex", r"\newcommand\sq[1]{#1 #1} $a = \sq{«»c}$", "2", "twice"),
        ("a.tex", r"$a = \phantom{2}«»b$", "2", "gap"),
        ("a.tex", r"$a = b «»+ c + \hphantom{\frac{d}{2}}$", "+ d", "gap"),
        ("a.tex", r"\def\gap#1{\phantom{#1}} $a = b + \gap\alpha «»c$", "2", "gap"),
        ("a.md", r"$a = \phantom{-} «»b$", "-", "gap"),
        ("a.rst", GRID.format(":math:`a=«»b`"), "2", "width"),
        ("a.qmd", GRID.format("$a = b + «»c$"), "2", "width"),
        ("a.Rmd", "c        d\n-------- --\n$a = «»b$  e", "2", "width"),
        ("a.rst", "=========== ==\nc           d\n\n:math:`a=«»b` e\n\nf           g\n=========== ==", "2", "width"),
        ("a.rst", ":math:`a=«»b`\n===========", "2", "width"),
    ],
)
def test_harm_is_named(name, marked, replacement, cause):
    assert cause in harm(name, marked, replacement)


@pytest.mark.parametrize(
    ("name", "marked", "replacement"),
    [
        ("a.tex", "$a = b «+ \\frac{c}{2}» % why\n$", ""),
        ("a.tex", r"\newcommand\half[1]{\frac{#1}{2}} $a = \half{«3»c} \label{e}$", "2"),
        ("a.tex", r"$a \phantom{{}\le{}} = \phantom{-}b + «»c \vphantom{d}$", "2"),
        ("a.md", "> $$a = b «+\n> c»$$", ""),
        ("a.md", "$a = b «+ c²»$", ""),
        ("a.md", "| c | d |\n|---|---|\n| $a = «»b$ | e |", "2"),
        ("a.rst", GRID.format(":math:`a=«3»`"), "2"),
        ("a.rst", ":math:`a=«»b`\n============", "2"),
    ],
)
def test_an_ordinary_edit_does_none(name, marked, replacement):
    assert harm(name, marked, replacement) is None


@pytest.mark.parametrize(
    ("name", "text"), [("a.md", "~~$a=b$~~ $c$"), ("a.md", "<del>$a=b$</del> $c$"), ("a.tex", r"\sout{$a=b$} $c$")]
)
def test_what_is_struck_out_is_no_claim(name, text):
    document = read_text(text, name)
    assert (maths(document), passed_over(document)) == (["c"], [1])
