"""Commands of packages and site generators that change what a page holds."""

import pytest

from derive.documents import read_file
from tests.documents.helpers import latex, markdown, maths, notices, passed_over

LETTERS = r"{\expandafter\xdef\csname c\x\endcsname{\noexpand\mathcal{\x}}}"
OPTIONS = "export default {markdown: {math: {tex: {macros: {k: '1'}}}}}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\def\k{1}\pgfmathsetmacro{\k}{1+1}$\k$", r"\computedvalue"),
        (r"\def\k{1}\foreach \k/\j in {2/3,4/5}{$\k$}", r"\computedvalue"),
        (r"\def\k{1}\appto\k{2}$\k$", r"\k"),
        (r"\def\k{1}\patchcmd{\k}{1}{$2$}{}{}$\k$", r"\k"),
        (r"\csdef{k}#1{#1+1}$\k a$", "a+1"),
        (r"\foreach \x in {A,...,Z}" + LETTERS + r"$\cA\cQ$", r"\mathcal{A}\mathcal{Q}"),
        (r"\foreach \x in {B, D}" + LETTERS + r"$\cC\cD$", r"\cC\mathcal{D}"),
        (r"\foreach\x in{a,...,z}{\gdef\k{1}" * 8 + "}" * 8 + r"$\k$", "1"),
        (r"\newminted{sh}{}\begin{shcode}$b$\end{shcode} \Verb!$d$! $a$", "a"),
        (r"\newcolumntype{C}{>{$}c<{$}} $a$", "a"),
        (r"\begin{dmath}[label={e}] a \end{dmath}", "a"),
        (r"\replaced[id=x]{$a$}{$b$} \DIFdel{$c$}", "a"),
    ],
)
def test_latex(text, expected):
    document = latex(text)
    assert (maths(document), notices(document)) == ([expected], [])


def test_a_dollar_sign_in_an_address_opens_nothing():
    assert maths(markdown("See https://example.org/?$top=5 for $a=b$.")) == ["a=b"]


def test_a_formula_in_a_code_span_is_reported():
    assert passed_over(markdown("`$x=$y`\n\n`$a = \\frac12$`")) == [3]


@pytest.mark.parametrize(
    "files",
    [
        {"a.Rnw": '<<part, child="b.Rnw">>=\n@\n<<child="c.Rnw", eval=FALSE>>=\n@', "b.Rnw": "$1$"},
        {"a.tex": r"\includestandalone[mode=tex]{b}", "b.tex": r"\begin{document}$1$\end{document}"},
        {"a.md": "{{#include b.md}}", "b.md": "$1$"},
        {"docs/a.md": '--8<-- "parts/b.md"', "parts/b.md": "$1$", "mkdocs.yml": ""},
        {"a.qmd": "::: {.content-hidden}\n$$\\def\\k{1}$$ $2$\n:::\n$\\k$"},
        {"a.md": r"$\k$", ".vitepress/config.mts": OPTIONS},
        {"src/a.md": r"$\k$", "astro.config.mjs": OPTIONS},
        {"notes/a.md": r"$\k$", "preamble.sty": r"\def\k{1}"},
        {"content/a.md": r"$\k$", "themes/t/layouts/m.html": "<script>MathJax = {macros: {k: '1'}}</script>"},
        {"a.rst": r":math:`\k`", "conf.py": "with open('m.sty') as file:\n    pass", "m.sty": r"\def\k{1}"},
    ],
    ids=" ".join,
)
def test_what_another_file_or_a_hidden_part_gives(write, files):
    write(files)
    document = read_file(next(iter(files)))
    assert (maths(document), notices(document)) == (["1"], [])
