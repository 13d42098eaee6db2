import json

import pytest

from derive.documents import COMPUTED, DocumentError, Formula, read_text
from tests.documents.helpers import formulas, markdown, maths, notices, only, outline, pandoc, parts, split, texts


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
        ("```{math}\na=b\n```", True),
        ("```{math} a=b\n```", True),
        (":::{math}\n:nowrap:\n\na=b\n:::", True),
        ("```{math}\n---\nclass: x\n---\na=b\n```", True),
        ("> - ```math\n>   a\n>   =b\n>   ```", True),
        ("```{note}\n$$a=b$$\n```", True),
        ("````{tab-set}\n```{tab-item} One\n:sync: one\n$$a=b$$\n```\n````", True),
        ("```{unheard-of}\n$$a=b$$\n```", True),
        ("```{figure} a.png\n:width: 50%\n\nSo $a=b$.\n```", False),
        ("```{eval-rst}\n.. math::\n\n   a=b\n```", True),
        ("```{=latex}\n\\[a=b\\] % $c$\n```", True),
        ("`$a=b$`{=tex}", False),
        ("\\begin{itemize}\n\n    \\item $a=b$ % $c$\n\\end{itemize}", False),
        (r"\newcommand{\eq}[1]{\[#1\]}" "\n\n" r"\eq{a=b}", True),
        (r"\def\be{\begin{equation}} \def\ee{\end{equation}}" "\n\n" r"\be a=b \ee", True),
        ("(a) item\n\n    $$a=b$$", True),
        ("iv. item\n\n    $$a=b$$", True),
        ("A.  item\n\n    $$a=b$$", True),
        ("(@) item\n\n    $$a=b$$", True),
        ("Term\n:   meaning\n\n    $$a=b$$", True),
        ("[^1]: A note.\n\n    $$a=b$$", True),
        ('=== "Tab"\n\n    ??? tip\n\n        $$a=b$$', True),
        ("<center>\n\n    $$a=b$$\n\n</center>", True),
        ("\u00a0\u00a0\u00a0\u00a0So $a=b$", False),
        ("{% raw %}$$a=b$${% endraw %}", True),
        ("$${% raw %}a=b{% endraw %}$$", True),
        ("{% katex display %}a=b{% endkatex %}", True),
        ("{{< katex >}}a=b{{< /katex >}}", False),
        ("{{< math >}}\n$$a=b$$\n{{< /math >}}", True),
        ('<script type="math/tex; mode=display">a=b</script>', True),
        ("---\n## Title\n\n$$a=b$$\n\n---", True),
        ("- a `tick\n- so $a=b$ and `code`", False),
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
        "    $x$\n    $y$",
        "\t$x$",
        "- Type this:\n\n      $x$",
        "```{code-cell} ipython3\nprint('$x=1$')\n```",
        ":::{code-block} latex\n$$x=1$$\n:::",
        "```{r, echo=FALSE}\n# $x=1$\n```",
        "```latex\n$$x=1$$\n```",
        "```{raw} rtf\n$x=1$\n```",
        "(target)=\n% $x=1$\ntext\n% $$y=1$$",
        "{% highlight latex %}\n$$x=1$$\n\n```\n{% endhighlight %}",
        "{%- comment -%} $x=1$ {%- endcomment -%}",
        "{{< highlight tex >}}\n$$x=1$$\n{{< /highlight >}}",
        "{::comment}\n$x=1$\n{:/comment}",
        "{/* $x=1$ */}",
        "[//]: # ($x=1$)",
        "::: {.content-hidden}\n::: {.note}\n$x=1$\n:::\n$y=1$\n:::",
        "\\begin{comment}\n$x=1$\n\n$y$\n\\end{comment}",
        "\\iffalse\n$x=1$\n\\fi",
        "It is `r d$x` or `{python} d['$']`.",
        "<script>$('a').x = $('b')</script>",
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
    document = markdown(text)
    assert formulas(document) == [["w"]] and not notices(document)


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
    assert [part.strip() for part in outline(markdown(text)) if part.strip()] == [
        "<Boundary section>",
        "Title",
        "Let the matrix",
        "$X$",
        "be tall, by (a_1) and (eq-b).",
        "<Boundary block>",
        "<Boundary item>",
        "$y$",
    ]


@pytest.mark.parametrize("label", [" {#eq-a}", "\n:eqlabel:`eq-a`", " (eq-a)"])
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


@pytest.mark.parametrize("line", ["+ b", "- b", "* b", "=", "---", "1. b", "> b", "# b", "", "    b"])
@pytest.mark.parametrize(("opener", "closer"), [("$$", "$$"), (r"\[", r"\]"), (r"\begin{align}", r"\end{align}")])
def test_no_line_of_a_display_is_taken_for_markup(opener, closer, line):
    document = markdown(f"So\n{opener}\na^2\n{line}\nc\n{closer}\n- $d$")
    assert parts(document) == f"a^2{line.replace(' ', '')}c ITEM( d )"


@pytest.mark.parametrize("fence", ["```{note}", "```{prf:lemma} A", ":::{tip}", "~~~{exercise}"])
def test_what_follows_a_directive_is_read(fence):
    assert maths(markdown(f"{fence}\n$a$\n{fence[:3]}\n\n$b$\n\n```python\n$c$\n```\n$d$")) == ["a", "b", "d"]


def test_empty_lines_part_the_equations_of_a_math_directive():
    text = "```{math}\n:label: e\n\na=b\n\n\\begin{split}c&=d\\\\\n\n&=e\\end{split}\n```"
    assert maths(markdown(text)) == ["a=b", r"\begin{split}c&=d\\&=e\end{split}\label{e}"]


def test_a_bare_matrix_is_a_display():
    assert maths(markdown(r"\begin{pmatrix}a\end{pmatrix}")) == [r"\begin{pmatrix}a\end{pmatrix}"]


def test_chunks_of_r_markdown():
    text = "```{theorem, name='A'}\n$a$\n```\n```{block2, type='rmdtip'}\n$b$\n```\n```{stan}\n$c$\n```\n"
    text += "1. x\n\n    ```{r}\nd$x\n```\n\n```{asis}\n$e$\n```\n```{newengine}\n$f$\n```"
    document = pandoc(text)
    assert maths(document) == ["a", "b", "e"] and not notices(document)


def test_bookdowns_labels():
    assert maths(pandoc(r"\begin{align} a (\#eq:one) \\ b \end{align}")) == [r"a\label{eq:one}\\b"]


@pytest.mark.parametrize("value", ["`r round(d$x, 2)`", "`{python} x`", "{eval}`x`", "{{ page.x }}", "{{< var x >}}"])
@pytest.mark.parametrize("sign", ["$", "$$"])
def test_a_computed_value_is_one_unknown_token(sign, value):
    document = pandoc(f"{sign}a = {value}{sign} and {sign}{value} + 1{sign}")
    assert formulas(document) == [["a", "=", COMPUTED], [COMPUTED, "+", "1"]] and not notices(document)


def test_a_definition_in_braces_lasts_as_it_does_in_mathjax():
    assert maths(markdown(r"${\def\v{w}}\v$ $\v$")) == ["{}w", "w"]


def test_mdx_has_no_indented_code():
    assert maths(read_text("<Tabs>\n\n      $a$\n\n      ```\n      $b$\n      ```\n</Tabs>", "a.mdx")) == ["a"]


def test_a_comment_of_myst_may_be_a_directive():
    assert outline(markdown("% derive: skip\n$x$")) == ["<Directive skip>", "$x$"]


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ({"cell_type": "markdown", "source": "---\nNote: $a$\n---"}, ["a"]),
        ({"cell_type": "code", "source": "%%latex\n\\begin{align}a\\end{align}"}, ["a"]),
        ({"cell_type": "raw", "metadata": {"raw_mimetype": "text/latex"}, "source": "$a$ % $b$"}, ["a"]),
        ({"cell_type": "raw", "metadata": {"format": "text/restructuredtext"}, "source": ":math:`a`"}, ["a"]),
        ({"cell_type": "raw", "source": "$a$"}, []),
    ],
)
def test_cells(cell, found):
    assert maths(read_text(json.dumps({"cells": [cell]}), "a.ipynb")) == found


def test_nesting_beyond_the_limit_loses_nothing():
    assert maths(markdown("> " * 1000 + "$a$\n\n" + "- " * 1000 + "$b$\n\n$c$")) == ["a", "b", "c"]


@pytest.mark.parametrize(("environment", "display"), [("align", True), ("aligned", True), ("pmatrix", False)])
def test_rows_between_single_dollars_are_a_display(environment, display):
    (formula,) = only(Formula, markdown(f"So\n\n$\n\\begin{{{environment}}}a &= b\\end{{{environment}}}\n$\n"))
    assert formula.display == display
