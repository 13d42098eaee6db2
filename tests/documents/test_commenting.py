"""Where a `skip` directive is written, and what it covers."""

import json
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from derive.documents import Directive, Formula, directive_before, read_text
from tests.documents.helpers import maths, only, texts

TEX, HTML, RST = "% derive: skip", "<!-- derive: skip -->", ".. derive: skip"

# Each text as it is with the directive for the formula `a=b`, which stands between the marks.
WRITTEN = [
    ("a.tex", f"So\n  «{TEX}\n  »\\begin{{equation}}a=b\\end{{equation}}"),
    ("a.tex", f"\ufeff«{TEX}\r\n»$a=b$\r\n"),
    ("a.tex", f"\\item $c$ and «{TEX}\n»$a=b$"),
    ("a.tex", f"\\newcommand\\eq[1]{{\\[#1\\]}} «{TEX}\n»\\eq{{a=b}}"),
    ("a.md", f"With $c$, «{HTML}»$a=b$."),
    ("a.md", f"With $c$,« {HTML}»  \n$a=b$ holds."),
    ("a.md", f"> 10. «{HTML}\n>     »$a=b$ holds."),
    ("a.md", f"So\n«{HTML}\n»$$\na=b\n$$"),
    ("a.md", f"## «{HTML}»$a=b$"),
    ("a.md", f"| c | d |\n|---|---|\n| $c$ | «{HTML}»$a=b$ |"),
    ("a.md", f"- «{HTML}\n  »```{{math}}\n  :label: e\n  a=b\n  ```"),
    ("a.md", f"So «{HTML}»\\textbf{{$a=b$}}"),
    ("a.qmd", f"[^a-long-name]: «{HTML}\n    »$a=b$"),
    ("a.qmd", f"> ```{{=latex}}\n> So «{TEX}\n> »$a=b$\n> ```"),
    ("a.mdx", "So «{/* derive: skip */}»$a=b$"),
    ("a.rst", f"So\n\n«{RST}\n\n».. math:: a=b"),
    ("a.rst", f"#. one\n#. «{RST}\n\n   »So :math:`a=b`\n   holds."),
    ("a.rst", f"«{RST}\n\n».. note:: So :math:`a=b`\n   holds."),
    ("a.rst", f"«{RST}\n\n»== ===========\nc  :math:`a=b`\n== ==========="),
    ("a.md", f"> ```{{eval-rst}}\n> «{RST}\n>\n> ».. math:: a=b\n> ```"),
]


def skipped(document):
    pairs = pairwise(only(Directive | Formula, document))
    return ["".join(texts(after.tokens)) for before, after in pairs if isinstance(before, Directive)]


def formula(document):
    return only(Formula, document)[maths(document).index("a=b") if "a=b" in maths(document) else -1]


@pytest.mark.parametrize(("name", "marked"), WRITTEN)
def test_the_directive_is_a_comment_of_the_place_where_it_stands(name, marked):
    before, added, after = marked.replace("»", "«").split("«")
    document, edited = read_text(before + after, name), read_text(before + added + after, name)
    assert directive_before(formula(document)) == (len(before), added)
    assert maths(edited) == maths(document)
    assert [text[:3] for text in skipped(edited)] == ["a=b"]


@pytest.mark.parametrize("text", ["- $a=b$ *so*", "We get\n$a=b$ *so*", "> $a=b$ *so*", "1. c\\\n   $a=b$ *so*"])
def test_commonmark_still_sees_one_paragraph(text):
    offset, added = directive_before(formula(read_text(text, "a.md")))
    tokens = MarkdownIt().parse(text[:offset] + added + text[offset:])
    (paragraph,) = (token for token in tokens if token.type == "inline")
    assert "$a=b$" in paragraph.content


def test_a_latex_cell_gets_the_comment_within_the_formula():
    def notebook(text):
        return read_text(json.dumps({"cells": [{"cell_type": "code", "source": text}]}), "a.ipynb")

    assert directive_before(formula(notebook("%%latex\n$$a=b$$"))) == (10, TEX + "\n")
    assert skipped(notebook(f"%%latex\n$${TEX}\na=b$$")) == ["a=b"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.qmd", '::: {.theorem name="$a=b$"}\n:::'),
        ("a.md", "c | d\n--|--\n$a=b$ | e"),
        ("a.md", r"\textbf{$c$ and $a=b$}"),
        ("a.tex", r"\newcommand\two[2]{$#1$ and $#2$}\two{c}{a=b}"),
    ],
)
def test_there_is_none_where_a_comment_would_break_the_page_or_cover_another_formula(name, text):
    assert directive_before(formula(read_text(text, name))) is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", TEX + "\n\\begin{align}a=b\\\\\\intertext{so}c=d\\end{align} $e$"),
        ("a.md", HTML + "\n```{math}\na=b\n\nc=d\n```\n$e$"),
        ("a.rst", RST + "\n\n.. math::\n\n   a=b\n\n   c=d\n\n:math:`e`"),
        ("a.rst", RST + "\n\nSo :math:`a=b` and :math:`c=d`.\n\n:math:`e`"),
    ],
)
def test_a_skip_covers_all_up_to_the_next_place_for_a_comment(name, text):
    assert skipped(read_text(text, name)) == ["a=b", "c=d"]
