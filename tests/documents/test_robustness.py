import random

import pytest

from derive.documents import Boundary, DocumentError, End, Formula, Part, limits, read_file, read_text
from tests.documents.helpers import formulas, latex, markdown, notices, only, outline, pandoc, rst

CLEAN = {
    "notes.tex": "Let $x \\in \\R$ be déjà vu. % derive: assume x > 0\n\n\\section{Next}\n<<>>=\nd$x\n@\n"
    "\\begin{align}\n  x² &= x\\ x \\\\\n  &= x×x\n\\end{align}\n",
    "notes.md": "---\ntitle: $t$\n---\n# Déjà vu\nLet $x \\in \\R$ cost $5 or $6.\n\n<!-- derive: assume x > 0 -->\n"
    "```\n$c$\n```\n\n- so\n\n> $$\n> x² = x\\\n> x\n> $$ {#eq-a}\n",
    "notes.rst": "Déjà vu\n=======\n\nLet :math:`x \\in \\R`::\n\n  :math:`c`\n\n.. note:: So\n\n"
    "  .. math::\n    :label: a\n\n    x² = x\n",
}
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "latin-1 no-break spaces": lambda text: text.replace(" ", "\u00a0").encode("latin-1"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, way):
    path = tmp_path / name
    path.write_bytes(SAVED[way](CLEAN[name]))
    saved, clean = read_file(path), read_text(CLEAN[name], name)
    assert len(formulas(clean)) == 2 and not notices(clean)
    assert outline(saved) == outline(clean)
    first, expected = only(Formula, saved)[0], only(Formula, clean)[0]
    assert first.source.position(first.start) == expected.source.position(expected.start)
    assert first.source.text.encode("utf-8", "surrogateescape") == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "language"), [("a.typ", "Typst"), ("a.ORG", "Org"), ("a.docx", "Word"), ("a.py", "Python")]
)
def test_another_language_is_refused_by_name(tmp_path, name, language):
    (tmp_path / name).write_text("$ 2^10 = 1024 $\0")
    for read in (lambda: read_file(tmp_path / name), lambda: read_text("$x$", name)):
        with pytest.raises(DocumentError, match=f"{name}: {language} files are not read"):
            read()


def test_files_that_cannot_be_read_name_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    (tmp_path / "wide.md").write_text("$x$", encoding="utf-16")
    (tmp_path / "mac.md").write_bytes(b"a\r$x$\r")
    (tmp_path / "big.md").write_text("x" * 101, encoding="utf-8")
    for name, cause in [
        ("wide.md", "UTF-16"),
        ("big.md", "larger than"),
        ("mac.md", "carriage return"),
        ("gone.md", "no such file"),
        ("*.md", "no such file"),
        ("", "is a directory"),
    ]:
        with pytest.raises(DocumentError, match=cause):
            read_file(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("\\section{A} % $x$\n$y$", "y"),
        ("Title\n=====\n\n$x$ is :math:`y`", "y"),
        ("5% of `$x$` is $y$", "y"),
        ('{"cells": [{"cell_type": "markdown", "source": "$y$"}]}', "y"),
    ],
)
def test_the_format_of_standard_input_is_told_from_the_text(text, found):
    assert formulas(read_text(text)) == [[found]]


@pytest.mark.parametrize("read", [latex, markdown])
@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        (r"\def\a{\a}\a", r"\a never ends"),
        (r"\def\a{x\b}\def\b{\a y}\a", r"\a never ends"),
        (r"\def\a#1{\a{#1#1}}\a{x}", r"\a never ends"),
        pytest.param("{" * 10_000 + "}" * 10_000, "nested deeper", id="braces"),
        pytest.param("x+" * 20_000, "longer than", id="length"),
    ],
)
def test_a_formula_beyond_a_limit_says_so_and_costs_no_other(read, inside, cause):
    first, second = only(Formula, read(f"$${inside}$$\n\n$y$"))
    assert cause in first.problem and not first.tokens
    assert second.problem is None and second.tokens[0].text == "y"


@pytest.mark.parametrize(
    "recursion",
    [
        r"\def\a{\a\a} \a",
        r"\def\a{$x\a} \a",
        r"\def\a{\ensuremath{x}\a} \a",
        r"\def\a#1{#1\a{#1}} \a{x}",
        r"\def\b#1{\b{#1}#1\b{#1}} \def\a{\b{x}} \a",
        r"\def\a#1{#1#1} \a\a",
    ],
)
def test_a_recursive_macro_in_prose(recursion):
    document = latex(recursion + "\n\n$y$")
    assert formulas(document)[-1] == ["y"]
    causes = [message for *_, message in notices(document)] + [f.problem or "" for f in only(Formula, document)]
    assert any(r"\a never ends" in cause for cause in causes)


def test_a_long_document_of_long_arguments_stays_within_the_budget():
    slide = "\\slide{" + "word " * 400 + "$x$}"
    document = latex(r"\newcommand{\slide}[1]{#1}" + slide * 100)
    assert len(formulas(document)) == 100 and not notices(document)


PIECES = r"""
$ $$ \[ \] \( \) { } [ ] \def \let \newcommand \a \b #1 # \begin{align} \end{align} \text{ \iffalse \else \fi \ifx
\only < > % ` ``` <!-- --> derive: \\ \ x = ² √ ( ) \norm \dv \csname \endcsname \begin \section \input \verb
\edef \expandafter \ifnum \ifcase \or \intertext{ \item \begin{frame} \end{frame} \num \invisible 1 - a. ::: {note}
{math} .. math:: :math:` :: | +--+ === --- <div> </div> <h1> </h1> {% %} !!! **Proof.**
"""


@pytest.mark.parametrize("read", [latex, markdown, pandoc, rst])
def test_any_text_is_read_with_places_inside_it(read):
    generator = random.Random(7)
    for _ in range(500):
        text = "".join(generator.choices([*PIECES.split(), " ", "\n", "\n\n"], k=25))
        document, opened = read(text), []
        for item in only(Boundary | End, document):
            if isinstance(item, End):
                assert item.opening == opened.pop(), text
            elif item.kind is not Part.SECTION:
                opened.append(item)
        assert not opened, text
        for formula in only(Formula, document):
            assert 0 <= formula.start <= formula.end <= len(text), text
            assert all(0 <= token.start <= token.end <= len(text) for token in formula.tokens), text
