"""The parts of a document and its prose, which every format must give alike."""

import json

import pytest

from derive.documents import Boundary, Genre, Notice, read_text
from derive.documents.genres import genre_of_title
from tests.documents.helpers import latex, markdown, maths, only, pandoc, parts, passed_over, prose, rst


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (latex, r"\begin{lemma}[Key]$a$\end{lemma}$b$"),
        (latex, r"\newtheorem{k}[x]{Lemma}\begin{k}[Key]$a$\end{k}$b$"),
        (latex, r"\declaretheorem[name=Corollary]{k}\begin{k}[name=Key, label=l]$a$\end{k}$b$"),
        (latex, r"\newenvironment{mythm}[1][]{\begin{box}}{\end{box}}\begin{mythm}[Key]$a$\end{mythm}$b$"),
        (latex, r"\def\bt{\begin{theorem}}\def\et{\end{theorem}}\bt[Key]$a$\et$b$"),
        (markdown, "```{prf:theorem} Key\n:label: l\n$a$\n```\n$b$"),
        (markdown, ":::{admonition} Key\n:class: theorem\n$a$\n:::\n$b$"),
        (markdown, '!!! theorem "Key"\n    $a$\n\n$b$'),
        (markdown, ":::lemma[Key]\n$a$\n:::\n$b$"),
        (markdown, '<div class="theorem" title="Key">$a$</div>$b$'),
        (markdown, '{{% theorem title="Key" %}}\n$a$\n{{% /theorem %}}\n$b$'),
        (pandoc, '```{lemma, l, name="Key"}\n$a$\n```\n$b$'),
        (pandoc, '::: {.theorem #l name="Key"}\n$a$\n:::\n$b$'),
        (pandoc, "::: {#thm-l}\n\n## Key\n\n$a$\n:::\n$b$"),
        (pandoc, "\\begin{theorem}[Key]\n$a$\n\\end{theorem}\n$b$"),
        (rst, ".. prf:theorem:: Key\n   :label: l\n\n   :math:`a`\n\n:math:`b`"),
    ],
)
def test_a_theorem_has_its_genre_its_title_and_its_end(read, text):
    assert parts(read(text)) == "THEOREM:Key( a ) b"


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (latex, r"\section[s]{On \emph{the} $x$}\subsection*{Example 2}"),
        (markdown, "# On *the* $x$ {#s}\n## Example 2 ##"),
        (markdown, "On *the* $x$\n===\n\nExample 2\n---"),
        (markdown, "<h1>On <i>the</i> $x$</h1>\n<h2>Example 2</h2>"),
        (rst, "==================\nOn *the* :math:`x`\n==================\n\nExample 2\n========="),
    ],
)
def test_headings(read, text):
    document = read(text)
    assert parts(document) == "SECTION:On the $x$ x SECTION/EXAMPLE:Example 2"
    assert [boundary.level for boundary in only(Boundary, document)] == [1, 2]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (latex, r"\begin{enumerate}\item $a$\begin{itemize}\item $b$\end{itemize}\item $c$\end{enumerate}$d$"),
        (markdown, "1. $a$\n   - $b$\n2. $c$\n\n$d$"),
        (pandoc, "a) $a$\n\n   i. $b$\nb) $c$\n\n$d$"),
        (markdown, "<ol><li>$a$<ul><li>$b$</li></ul><li>$c$</ol>$d$"),
        (rst, "(a) :math:`a`\n\n    * :math:`b`\n\n(b) :math:`c`\n\n:math:`d`"),
    ],
)
def test_items(read, text):
    document = read(text)
    assert parts(document) == "ITEM( a ITEM( b ) ) ITEM( c ) d"
    assert [boundary.level for boundary in only(Boundary, document)] == [1, 2, 1]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (latex, "\\textbf{Exercise 1.} $a$\n\n\\noindent{\\it Solution:} $b$ \\section{}"),
        (markdown, "**Exercise 1.** $a$\n\n*Solution*: $b$\n#"),
        (markdown, "Exercise 1. $a$\n\nSolution: $b$\n#"),
        (rst, "**Exercise 1.** :math:`a`\n\n*Solution.* :math:`b`\n\n.\\ \n===="),
    ],
)
def test_blocks_that_are_set_by_hand(read, text):
    assert parts(read(text)).startswith("EXERCISE:Exercise 1( a ) SOLUTION:Solution( b ) SECTION")


SLIDE = {"cell_type": "markdown", "metadata": {"slideshow": {"slide_type": "slide"}}, "source": "$a$"}


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("a.tex", r"\begin{frame}<2>[fragile]{One}$a$\end{frame}", "FRAME:One( a )"),
        ("a.tex", r"\frame{\frametitle{One}\begin{block}{Proof}$a$\end{block}}$b$", "FRAME:One( PROOF:Proof( a ) ) b"),
        ("a.md", "---\nmarp: true\n---\n$a$\n\n---\n# One\n$b$\n\n---", "a FRAME( SECTION:One b ) FRAME( )"),
        ("a.qmd", "---\nformat: revealjs\n---\n## One\n### Part", "SECTION/FRAME:One SECTION:Part"),
        ("a.ipynb", json.dumps({"cells": [SLIDE]}), "SECTION/FRAME a"),
        ("a.md", "<details><summary>Answer</summary>\n\n$a$\n</details>", "SOLUTION:Answer( a )"),
        ("a.md", "::: {tip} Proof\n::: {.columns}\n$a$\n:::\n$b$\n:::", "PROOF:Proof( a b )"),
        ("a.md", "```{solution} label\n$a$\n```", "SOLUTION( a )"),
        ("a.tex", r"\question\begin{parts}\part $a$\end{parts}\question", "EXERCISE( ITEM( a ) ) EXERCISE( )"),
    ],
)
def test_frames_and_boxes(name, text, found):
    assert parts(read_text(text, name)) == found


@pytest.mark.parametrize(
    ("title", "genre"),
    [
        ("3.1 Worked example", Genre.EXAMPLE),
        ("Proof of the bound", Genre.PROOF),
        ("Solution to Exercise 2", Genre.SOLUTION),
        ("Problems", Genre.EXERCISE),
        ("Common mistakes", Genre.WARNING),
        ("Lemma A.2 (Jensen)", Genre.THEOREM),
        ("Problem setup", None),
        ("Solution of linear systems", None),
        ("Note that", None),
    ],
)
def test_what_a_title_says(title, genre):
    assert genre_of_title(title) is genre


SAID = "If $ isn't Poincaré's (see (e)), then 2 * 3 [sic] & beta hold, as here: $ | Next."


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (
            latex,
            "If $x$ isn't Poincar\\'{e}'s\\footnote{see~\\eqref{e}}, then 2 * 3 [sic] \\& \\texttt{beta} % no\n"
            "\\emph{hold}\\cite{k}, as \\href{u}{here}: \\[y\\]\n\n\\vskip 2mm Next.",
        ),
        (
            markdown,
            "If $x$ isn't Poincar&eacute;'s (see {eq}`e`), then 2 * 3 [sic] &amp; `beta`\n"
            "__hold__[^1], as [here](u): \n```{math}\ny\n```\n\n> Next.",
        ),
        (
            rst,
            "If :math:`x` isn't Poincaré's (see :eq:`e`), then 2 * 3 [sic] & ``beta``\n"
            "**hold** [1]_, as `here <u>`_:\n\n.. math:: y\n\nNext.",
        ),
    ],
)
def test_prose_keeps_its_words_and_punctuation(read, text):
    assert prose(read(text)) == SAID


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (latex, r"\begin{eqn} \frac12 = x^2 \end{eqn}", "outside every formula"),
        (latex, r"\begin{tikzpicture}\node{$y=x$};\end{tikzpicture}", "picture"),
        (latex, r"\newif\ifanswers \ifanswers $x=1$ \fi", "conditional"),
        (latex, r"\newtoggle{a}\iftoggle{a}{\[x=1\]}{}", "conditional"),
        (latex, r"\excludecomment{answer}\begin{answer}$x=1$\end{answer}", "answer is switched off"),
        (latex, r"\[ x \only<1>{\le 2}\only<2>{= 1} \]", "later slide"),
        (markdown, "    $$x=1$$", "indentation"),
        (markdown, "% $x=1$", "comment"),
        (markdown, r"so \frac12 = x", "outside every formula"),
        (markdown, "<math><mi>x</mi></math>", "MathML"),
        (markdown, "![](https://latex.codecogs.com/svg.image?x=1)", "image"),
        (rst, "so $x=1$", "math role"),
        (rst, "so `x^2=1`", "default role"),
        (rst, ".. math: x=1", "comment"),
    ],
)
def test_mathematics_that_is_passed_over_is_reported(read, text, cause):
    document = read(f"Text.\n\n{text}\n\nMore.")
    assert passed_over(document) == [3] and cause in only(Notice, document)[0].message
    assert maths(document) in ([], ["x=1"]) and ("x=1" in maths(document)) == ("only" in text)


def test_one_notice_lists_the_places_of_one_cause():
    (notice,) = only(Notice, markdown("    $x=1$\n\nText.\n\n" * 3))
    assert notice.message.endswith("(also at lines 5, 9)")
