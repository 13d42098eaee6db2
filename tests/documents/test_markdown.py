import json

import pytest

from derive.documents import DocumentError, Formula, read_text
from tests.documents.helpers import formulas, markdown, notices, only, outline, split, texts


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("$a=b$", False),
        ("$ a=b $", False),
        ("$`a=b`$", False),
        ("{math}`a=b`", False),
        (r"\(a=b\)", False),
        (r"\\(a=b\\)", False),
        ("$$a=b$$", True),
        ("so\n$$\na\n=\nb\n$$", True),
        ("$$\na\n\n=b\n\n$$", True),
        (r"\[a=b\]", True),
        (r"\\[a=b\\]", True),
        (r"\begin{align*}a=b\end{align*}", True),
        (r"\begin{alignat}{2}a=b\end{alignat}", True),
        ("```math\na=b\n```", True),
        ("```{math}\n:label: e\na=b\n```", True),
        ("> $$\n> a\n> =b\n> $$", True),
        ("1. item\n\n    $$a=b$$", True),
        ("!!! note\n\n    $$a=b$$", True),
        ("<div>\n$$a=b$$\n</div>", True),
        ("| x | $a=b$ |", False),
    ],
)
def test_delimiters(text, display):
    document = markdown(text)
    (formula,) = only(Formula, document)
    assert (texts(formula.tokens), formula.display) == (["a", "=", "b"], display)
    assert [text[token.start : token.end] for token in formula.tokens] == ["a", "=", "b"]
    assert not notices(document)


@pytest.mark.parametrize(
    "hidden",
    [
        "`$x=1$` and ``a ` $y$``",
        "```python\nx = '$a$'\n\n$$b$$\n```",
        "````\n```\n$x$\n```\n````",
        "~~~\n$x$\n~~~",
        "```{r}\nd$x + d$y\n```",
        "> ```\n> $x$\n> ```",
        "    $x=1$\n    $y$",
        "\t$x=1$",
        "<!-- $x=1$\n\n$y$ -->",
        "<pre>$x$</pre> <code>$y$</code>",
        "It costs $5 and $6.",
        "From $1,000-$2,000, or 5$ and 6$ each.",
        "- $5\n- $6",
        r"A \$ sign, a lone $ sign, and \[1\].",
        "[link](a.org/$x$)",
    ],
)
def test_what_is_left_alone(hidden):
    document = markdown(f"$a$\n\n{hidden}\n\n$b$")
    assert formulas(document) == [["a"], ["b"]]
    assert not notices(document)


def test_a_price_before_a_formula():
    assert formulas(markdown("Pay $5 for $x$ and $2 + 2 = 4$.")) == [["x"], split("2+2=4")]


def test_front_matter_gives_only_macros():
    text = '---\ntitle: "$x$"\nheader-includes:\n  - \\newcommand{\\v}{w}\n---\n$\\v$'
    assert formulas(markdown(text)) == [["w"]]


@pytest.mark.parametrize(
    "definition", [r"$\newcommand{\v}[1]{#1^2}$", r"$$\def\v#1{#1^2}$$", r"\newcommand{\v}[1]{#1^2}"]
)
def test_macros(definition):
    assert formulas(markdown(definition + "\n\n$\\v{x}$")) == [split("x^2")]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"x\_i \* y", "x_i * y"),
        (r"\text{a\_b}", r"\text{a\_b}"),
        (r"\left\\{ a \right\\}", r"\left\{ a \right\}"),
        (r"a &= b \\\\ &= c\\,d", r"a &= b \\ &= c\,d"),
        (r"a &= b \\{c} &= d", r"a &= b \\{c} &= d"),
        ("a &lt; b", "a < b"),
        (r"x \text{ if $y$}", r"x \text{ if $y$}"),
        ("a\n> b", "a > b"),
    ],
)
def test_escapes(written, meant):
    assert formulas(markdown(f"$${written}$$")) == [split(meant)]


def test_maths_nested_in_inline_maths():
    assert formulas(markdown(r"$x \text{ if $y$}$")) == [split(r"x \text{ if $y$}")]


def test_a_quoted_display_keeps_its_own_greater_than():
    assert formulas(markdown("> $$ a\n> > b $$")) == [split("a > b")]


def test_prose_and_boundaries():
    text = "# Title\nLet **the** [matrix](/D/m_(x)) $X$ be _tall_, by \\eqref{a_1} and @eq-b.\n\n---\n\n- $y$"
    assert [part.strip() for part in outline(markdown(text))] == [
        "<Boundary section>",
        "Title\n\nLet the matrix",
        "$X$",
        "be tall, by (a_1) and (eq-b).",
        "<Boundary block>",
        "",
        "<Boundary item>",
        "$y$",
    ]


@pytest.mark.parametrize("label", [" {#eq-a}", "\n:eqlabel:`eq-a`"])
def test_labels_after_a_display(label):
    assert formulas(markdown("$$x$$" + label)) == [split(r"x\label{eq-a}")]


def test_directives():
    text = "<!-- derive: assume x > 0 -->\n<!--\nderive: strict\nderive: skip\n-->$x$ <!-- we derive: nothing -->"
    assert outline(markdown(text)) == ["<Directive assume x > 0>", "<Directive strict>", "<Directive skip>", "$x$"]


@pytest.mark.parametrize(
    ("opener", "rest"),
    [
        ("$", "a = b\n\nThen $c=d$."),
        ("$", " a = b\n\nThen $c=d$."),
        ("$", "a = b and then $c=d$."),
        ("$", "a = b, so\n$$c=d$$"),
        ("$$", "a = b\n\nIt follows that\n\n$$c=d$$"),
        ("$$", "a = b\nand it follows that\n$$c=d$$"),
        ("$$", "\na = b\n\n$$\nc=d\n$$"),
        (r"\[", r"a = b so \[c=d\]"),
        (r"\begin{align}", r"a = b \begin{align}c=d\end{align}"),
        ("<!--", " $c=d$"),
    ],
)
def test_an_unclosed_opener_is_reported_and_the_rest_is_read(opener, rest):
    document = markdown(f"$x$\n\nSee {opener}{rest}")
    assert notices(document) == [(3, 5, f"{opener} is never closed")]
    assert formulas(document) == [["x"], ["c", "=", "d"]]


def test_a_notebook_has_a_source_for_each_cell_and_shares_macros():
    cells = [
        {"cell_type": "markdown", "source": r"$\def\v{w}$"},
        {"cell_type": "code", "source": ["print('$x$')"]},
        {"cell_type": "markdown", "source": ["Text\n", "so $\\v$"]},
    ]
    (formula,) = only(Formula, read_text(json.dumps({"cells": cells}), "a.ipynb"))
    assert (texts(formula.tokens), formula.source.cell, formula.source.position(formula.start)) == (["w"], 3, (2, 5))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"cells": [', "a.ipynb:1:12: not a valid notebook"),
        ("[]", "no list of cells"),
        ('{"cells": [3]}', "cell 1"),
        ('{"cells": [{"source": [1]}]}', "cell 1"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_broken_notebook_names_the_cause(text, cause):
    with pytest.raises(DocumentError, match=cause):
        read_text(text, "a.ipynb")
