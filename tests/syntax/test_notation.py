"""Notation as people write it, beside the plain spelling of what it prints."""

import pytest

from derive.documents import tokenize
from derive.syntax import parse, split_chains, texts


def read(latex):
    chains = split_chains(tokenize(latex))
    return [([parse(texts(side)) for side in chain.sides], texts(chain.signs)) for chain in chains if not chain.aside]


def column(top, bottom):
    return rf"\left(\begin{{array}}{{c}} {top} \\ {bottom} \end{{array}}\right)"


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"p(y \lvert x) p(x \rvert z)", r"p(y|x) p(x|z)"),
        (r"p(y \lvert x, \lvert a \rvert)", r"p(y \mid x, \lvert a \rvert)"),
        (r"E\left[ X \left| Y \right. \right]", r"E[X|Y]"),
        (r"\lVert x \lVert^2 + \lvert y \lvert", r"\|x\|^2 + |y|"),
        (r"D(p \lVert q) + D(q \mid\mid p)", r"D(p \| q) + D(q \| p)"),
        (r"P(A \,\&\, B)", r"P(A \cap B)"),
        (r"P(+ \mid D) P(D | -)", r"P(\mathrm{+} | D) P(D | \mathrm{-})"),
        (r"P(-|X| > 1)", r"P(-\lvert X \rvert > 1)"),
        (r"x - \textcolor{red}{a + b}", "x - a + b"),
        (r"x {\color{red} - a} \textcolor{blue}{= b}", "x - a = b"),
        (r"x - {a + b} = {c + d}^2", "x - a + b = c + d^2"),
        (r"n{+}1 = m{\times}k", r"n + 1 = m \times k"),
        (r"\bbox[5px,border:2px solid red]{a = b + c}", "a = b + c"),
        (r"\colorbox{red}{$a = b$} + \raisebox{1pt}{$c$}", "a = b + c"),
        (r"\overbrace{a}^\text{first} + \underbrace{b}_\text{$n$ times}", "a + b"),
        (r"a \mkern2mu b \kern-1.5pt c \hfil", "a b c"),
        (r"\sum_{\begin{subarray}{c} i \\ j \end{subarray}} a", r"\sum_{i, j} a"),
        (r"a = b (\because c > 0)", "a = b"),
        (r"\triangle x \triangledown f", r"\Delta x \nabla f"),
        (r"\Re z \in \Re", r"\operatorname{Re} z \in \mathbb{R}"),
        (r"\gcd(a, b)", r"\operatorname{gcd}(a, b)"),
        (r"\overset{\sim}{x_1}", r"\overset{\sim}{x}_1"),
        (r"V^\perp = W", r"V^{\perp} = W"),
        (r"a = b \nleq c", r"a = b \not\leq c"),
        (column(7, 2) + " = 21", r"{7 \choose 2} = 21"),
        (column("m", "j") + r"= \frac{m!}{j!(m-j)!}", r"{m \choose j} = \frac{m!}{j!(m-j)!}"),
        (column(5, 2) + "p^2 q^3", r"{5 \choose 2} p^2 q^3"),
        (column("n-1", "{k}") + "+" + column("a", "b"), r"{n-1 \choose k} + {a \choose b}"),
        (r"\frac{1}{\begin{pmatrix} 49 \\ 6 \end{pmatrix}}", r"\frac{1}{{49 \choose 6}}"),
        (r"\left({a \atop b}\right) + {}^n C_r + {}_{10}C_{k+1}", r"{a \choose b} + {n \choose r} + {10 \choose k+1}"),
    ],
)
def test_it_is_read_as_it_is_printed(written, plain):
    assert read(written) == read(plain)


@pytest.mark.parametrize(
    "latex",
    [
        column(2, 3) + "+" + column(1, 0) + "=" + column(3, 3),
        column("x", "y") + " = 0",
        column(1, 2) + "e^{2t}",
        r"v^\top" + column(2, 1) + " = 5",
        r"\begin{pmatrix} 1 & 1 \\ 0 & 1 \end{pmatrix}" + column("n", "k"),
        column("x_1", "x_2") + " = 1",
    ],
)
def test_a_column_that_may_be_a_vector_stays_one(latex):
    assert r"\choose" not in [word.text for chain in split_chains(tokenize(latex)) for s in chain.sides for word in s]


@pytest.mark.parametrize(
    ("latex", "kind"),
    [
        (r"\frac1{\color{red} a + b}", "frac"),
        (r"\frac{a}{\color{red} b + c}", "frac"),
        (r"x^\textcolor{red}{a + b}", "scripted"),
        (r"\sqrt[3]{a + b}", "sqrt"),
        (r"-{a + b \over c}", "signed"),
    ],
)
def test_braces_that_tex_needs_still_bind(latex, kind):
    (((tree,), _),) = read(latex)
    assert tree.kind == kind


def test_the_bars_of_a_bra_and_a_ket_enclose_nothing():
    (chain,) = split_chains(tokenize(r"\langle a \rvert A \lvert b \rangle"))
    assert "|" not in texts(chain.sides[0])
