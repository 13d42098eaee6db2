"""Fuzzes the readers or the formula parser with atheris (`pip install atheris`).

Usage: python benchmarks/fuzz_reading.py latex|markdown|pandoc|rst|notebook|parser [-max_total_time=SECONDS]

An input fails if it raises anything but `DocumentError`, takes over a minute, or gets a place outside its text.
The failing input is written to the current folder; name that file as an argument to run it again.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["derive"]):
    import derive.documents.markdown  # noqa: F401  (loaded on first use, which would be too late to instrument it)
    import derive.documents.notebook  # noqa: F401
    import derive.documents.rst  # noqa: F401
    from derive.documents import DocumentError, Formula, Prose, formula_document, read_text
    from derive.syntax import parse_formula

FORMULAS = [
    r"\sum_{n=1}^{N} (x_n - \bar x)^2 = \sum_n x_n^2 - N \bar{x}^2 \label{a} \quad \text{for all $N$}.",
    r"\int_{-\infty}^\infty e^{-x^2/2} \, \mathrm{d}x = \sqrt{2\pi} \le \left[ \frac12 x \right]_0^{9} + \binom nk",
    r"\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} &\overset{!}{=} |A^{-\top}| \\ &= \norm{x}_2^2 + f''(x)",
    r"\pdv{f}{x} = \nabla_\theta \E_{q}[\log p(x \mid \theta; y)] \propto \underbrace{a_1 + \dots + a_n}_{s}",
    r"f(x) := \begin{cases} 1 & \text{if } x \in [0, 1) \\ 0.5 & \text{else} \end{cases} \Rightarrow X \sim \N(0, 1)",
    r"\lim_{h \to 0} \max_i \big\langle u, v \big\rangle \operatorname{tr}(A) {n \choose k} n! \{ x : x > 0 \}",
    "∑ᵢ xᵢ² ≥ √(½ ŷ) − 𝐱ᵀ𝐱 ∈ ℝ",
]
LATEX = [
    r"{\def\a{1}\xdef\b{\a}}\ifnum\b>0 $a$\fi\ifcase1\or b\fi",
    r"\ifthenelse{\equal{a}{b}\OR1<2}{c}{d}\newtheorem{t}{Lemma}",
    r"\begin{frame}<1>{a}\begin{align}\only<+>{b=c\\}\alt<2>{d}{e}\intertext{f $g$}"
    r"\invisible<1->{h}\end{align}\end{frame}",
    r"\usepackage{physics,siunitx}$\eval[x|_0\xmat*{a}{2}{2}\dmat{a,b}$",
    r"$\SI{1.2(3)e4}{\kilo\metre\per s}\eqalignno{a&b\cr}$",
    r"\newcommand{\a}[2][n]{#2^#1}\def\b#1,{\a{#1}}\let\c\b\DeclareMathOperator*{\t}{t} $\c x, \t$ % derive: skip",
    r"\NewDocumentCommand\d{s O{1} d() e{_} m}{\IfBooleanT{#1}{#2}#5}\DeclarePairedDelimiterX\p[1](){#1}\[\d*x\p y\]",
    r"\newif\ifa\atrue\ifa\only<2->{$$a$$}\else\ifx\a\b\fi\fi\expandafter\def\csname e\endcsname{\ensuremath{e}}\e",
    r"\newenvironment{e}[1]{\begin{alignat}{2}}{\end{alignat}}\section*[a]{b}\begin{e}x\end{e}\item\verb|$|\input x",
    "\\documentclass{a}\\usepackage{physics}\\begin{document}\n<<>>=\n$\n@\n\\begin{verbatim}$\\end{verbatim}\\(x\\)",
]
RST = [
    "==\nT\n==\n\n.. math:: a\n   :label: b\n\n   c\n\n- :math:`d` ``e`` `f <g>`_::\n\n    h\n\n.. derive: skip",
    ".. default-role:: math\n.. note:: `a`\n\n   (i) b\n\n+---+--+\n|`c`|d |\n+---+--+\n",
    "== ==\ne  `f`\n== ==\n\n:g: h",
    ".. raw:: latex\n\n   $a$\n\n.. role:: m(math)\n.. [1] :m:`b`\n.. |c| replace:: d\n\n| e\n\n----\n\n>>> f",
]
MARKDOWN = [
    "---\na: b\n---\n# T\n- [a](b) `c` $5 and $6 $x\\_i$\n\n    code\n<!-- derive: let x -->\n> $$\n> \\\\{&lt;$$",
    "```math\na\n```\n$`b`$ {math}`c` \\\\(d\\\\) \\[e=f\\] <pre>$</pre> $$g$$ {#eq-a} \\eqref{a}\nT\n===\n::: x",
    '````{prf:lemma} $a$\n:label: b\n:::{math}\nc\n\nd\n:::\n````\n% e\n(f)=\n!!! tip "g"\n    a. h\n\n: i\n[^1]: j',
    "{% comment %}a{% endcomment %}{{< katex >}}b{{< /katex >}}<div class=proof><h1>c</h1></div>\n**Proof.** $`r d$e`$",
    "---\nmath: {'\\a': '#1'}\nheader-includes: \\def\\b{}\n---\n<script>MathJax={macros:{c:['#1',1,'d']}}</script>",
    "```{theorem, name='a'}\n\\begin{align}b(\\#eq:c)\\end{align}\n```\n::: {#thm-d}\n## e\n:::\n```{=tex}\n$f$\n```",
    "\\newcommand{\\a}{b}\\begin{alignat}{2}\\a\\end{alignat} $\\def\\c{\\text{$d$}}\\c$",
]
SEEDS = {
    "latex": LATEX + [f"${formula}$" for formula in FORMULAS],
    "markdown": MARKDOWN + [f"$${formula}$$" for formula in FORMULAS],
    "pandoc": MARKDOWN,
    "rst": RST + [f".. math:: {formula}" for formula in FORMULAS],
    "notebook": [json.dumps({"cells": [{"cell_type": "markdown", "source": [text]}]}) for text in MARKDOWN],
    "parser": FORMULAS,
}


def check_reader(text: str, kind: str) -> None:
    try:
        document = read_text(text, kind=kind)
    except DocumentError:
        return
    for item in document.items:
        size = len(item.source.text)
        assert 0 <= item.start <= size
        if isinstance(item, Prose):
            item.text.encode()
        if isinstance(item, Formula):
            assert item.start <= item.end <= size
            assert all(token.text.encode() and 0 <= token.start <= token.end <= size for token in item.tokens)


def check_parser(text: str) -> None:
    parse_formula(formula_document(text).items[-1].tokens)


def write_dictionary(path: Path) -> None:
    """Every command that the source names, so that mutations are made of real words."""
    source = "".join(
        file.read_text(encoding="utf-8") for file in Path(__file__).parents[1].glob("derive/[ds]*/**/*.py")
    )
    words = set(re.findall(r"\\[a-zA-Z]{2,}(?:\{[a-z]+\})?", source + "".join(LATEX + FORMULAS)))
    path.write_text("".join(f'"\\{word}"\n' for word in sorted(words)), encoding="utf-8")


def main() -> None:
    target, *options = sys.argv[1:]

    def check(data: bytes) -> None:
        text = data.decode("utf-8", errors="surrogateescape")
        if target == "parser":
            check_parser(text)
        else:
            check_reader(text, target)

    with tempfile.TemporaryDirectory() as scratch:
        corpus, dictionary = Path(scratch, "corpus"), Path(scratch, "words")
        corpus.mkdir()
        for number, seed in enumerate(SEEDS[target]):
            (corpus / str(number)).write_text(seed, encoding="utf-8")
        write_dictionary(dictionary)
        inputs = [str(corpus)] if all(option.startswith("-") for option in options) else []
        atheris.Setup(
            [sys.argv[0], f"-dict={dictionary}", "-max_len=400", "-len_control=0", "-timeout=60", *options, *inputs],
            check,
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
