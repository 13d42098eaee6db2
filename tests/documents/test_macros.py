import pytest

from derive.documents import Directive, Formula, formula_document, tokenize
from tests.documents.helpers import formulas, latex, only, split, texts


@pytest.mark.parametrize(
    ("definitions", "call", "meant"),
    [
        (r"\newcommand\f[2]{#2-#1}", r"\f a{b c}", "bc - a"),
        (r"\newcommand*{\f}[2][n]{#2_#1}", r"\f{x} \f[{[m]}]{y}", "x_n y_{[m]}"),
        (r"\newcommand{\f}{a}\providecommand{\f}{b}", r"\f", "a"),
        (r"\providecommand{\R}{R}", r"\R", "R"),
        (r"\def\f(#1,#2){#1+#2}", r"\f(a,bc)", "a + bc"),
        (r"\def\g#1{\def\f##1{#1##1}}\g{a}", r"\f b", "ab"),
        (r"\def\a{x}\let\b=\a\def\a{y}", r"\a\b", "yx"),
        (r"\let\t\phi\let\phi\varphi\let\varphi\t", r"\phi\varphi", r"\varphi\phi"),
        (r"\let\old\vec\renewcommand{\vec}[1]{\old{\mathbf{#1}}}", r"\vec x", r"\vec{\mathbf{x}}"),
        (r"\let\nc\newcommand\nc{\f}{a}", r"\f", "a"),
        (r"\let\mathbb\mathds", r"\R", r"\mathbb{R}"),
        (r"\DeclareMathOperator*{\f}{arg\,min}", r"\f", r"\operatorname{arg\,min}"),
        (
            r"\DeclarePairedDelimiter\f\lvert\rvert",
            r"\f*{a}\f[\big]{b}",
            r"\left\lvert a\right\rvert\left\lvert b\right\rvert",
        ),
        (r"\DeclarePairedDelimiterX\f[2]{(}{)}{#1\delimsize\|#2}", r"\f{p}{q}", r"\left(p\|q\right)"),
        (r"\DeclarePairedDelimiterXPP\f[1]{E}[]{_2}{#1}", r"\f*{x}", r"E\left[x\right]_2"),
        (r"\NewDocumentCommand\f{s O{2} m}{\IfBooleanT{#1}{-}#3^#2}", r"\f{a}\f*[3]{b}", "a^2 - b^3"),
        (r"\NewDocumentCommand\f{o m}{E\IfNoValueF{#1}{_#1}[#2]}", r"\f{x}\f[q]{y}", "E[x] E_q[y]"),
        (r"\NewDocumentCommand\f{e{_} r()}{#1+#2}", r"\f_a(g(b))", "a + g(b)"),
        (r"\newcommand{\f}{\ensuremath{x}\xspace}", r"\f", "x"),
        (r"\newcommand{\f}{\mathchoice{a}{b}{c}{d}}", r"\f", "a"),
        (r"\newcommand{\f}[1]{\ifthenelse{\equal{#1}{}}{a}{b}}", r"\f{}\f{x}", "ab"),
        (r"\newcommand{\f}[1]{\ifx\relax#1\relax a\else b\fi}", r"\f{}\f{x}", "ab"),
        (r"\newcommand{\f}{\ifmmode a\else $a$\fi}", r"\f", "a"),
        (r"\def\f{a}\ifdefined\f\else\def\f{b}\fi", r"\f", "a"),
        (r"\newif\ifx@\newif\iflong\longtrue\iflong\def\f{a}\else\def\f{b}\fi", r"\f", "a"),
        (r"\def\m#1{\expandafter\def\csname v#1\endcsname{\vec#1}}\m{x}", r"\vx", r"\vec x"),
        (r"\let\old\abs\def\abs{\@ifstar{\old}{\old*}}", r"\abs{x}", r"\left|x\right|"),
        (
            r"\newenvironment{m}{\left[\begin{matrix}}{\end{matrix}\right]}",
            r"\begin{m}a\end{m}",
            r"\left[\begin{matrix}a\end{matrix}\right]",
        ),
        (r"\def\s{a+b}", r"\frac\s\s \frac{\s}\s\s", r"\frac{a+b}{a+b} \frac{a+b}{a+b}a+b"),
        (r"\def\f#1#2{#1#2}", r"\f{a}", r"\f{a}"),
        (r"\let\ol\left\renewcommand{\left}{\mathopen{}\mathclose\bgroup\ol}", r"\left(", r"\left("),
        (r"\renewcommand{\sum}{\textstyle\Sigma}", r"\sum", r"\sum"),
        (r"\renewcommand{\bar}[1]{\setbox0\hbox{#1}\@bar}", r"\bar x", r"\bar x"),
        ("", r"a \uncover<2->{= b} \pause \only<1>{?}\only<2>{+c} \alt<2>{d}{e}", "a = b + c d"),
        ("", r"\color<2>{red} a < b, c > d", r"\color{red} a < b, c > d"),
        (r"\usepackage{amsmath, physics}", r"\sin[2](x) \div F", r"\sin^{2}(x) \nabla\cdot F"),
    ],
)
def test_definitions(definitions, call, meant):
    assert formulas(latex(f"{definitions} ${call}$")) == [split(meant)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\R \E \Var \bm{x}", r"\mathbb{R} \mathbb{E} \operatorname{Var} \boldsymbol{x}"),
        (r"n \in \N, \N(0,1)", r"n \in \mathbb{N}, \mathcal{N}(0,1)"),
        (r"\dv{f}{x}", r"\frac{\mathrm{d}f}{\mathrm{d}x}"),
        (r"\dv[2]{x} f", r"\frac{\mathrm{d}^{2}}{\mathrm{d}x^{2}} f"),
        (r"\pdv{f}{x}{y}", r"\frac{\partial^2 f}{\partial x \partial y}"),
        (r"\norm{x}", r"\left\|x\right\|"),
        (r"\qty(a(b)) \qty[c] \qty{d}", r"\left(a(b)\right) \left[c\right] \left\{d\right\}"),
        (r"\dd{x} \dd y \vb{v}", r"\mathrm{d}x \mathrm{d}y \mathbf{v}"),
        (r"\expval{A}", r"\left\langle A\right\rangle"),
        (r"\mqty[a & b \\ c & d]", r"\begin{bmatrix}a & b \\ c & d\end{bmatrix}"),
        (r"a \coloneqq b \div c", r"a := b \div c"),
        ("$a$", "a"),
        (r"\[a\]", "a"),
        ("α ≤ −∑ β", r"\alpha \leq -\sum \beta"),
        ("xₙ² + Aᵀ + B⁻¹ + yᵢⱼ", "x_{n}^{2} + A^{T} + B^{-1} + y_{ij}"),
        ("ℝ 𝐱 𝜽 𝒩 𝑦", r"\mathbb{R} \mathbf{x} \boldsymbol{\theta} \mathcal{N} y"),
        ("x\u0304 ŷ θ\u0302 ½", r"\bar{x} \hat{y} \hat{\theta} \frac{1}{2}"),
        ("√(a+(b))c + √12x + √y", r"\sqrt{(a+(b))}c + \sqrt{12}x + \sqrt y"),
        (r"\text{côté $α$}", r"\text{côté $\alpha$}"),
    ],
)
def test_built_in_spellings(written, meant):
    assert texts(tokenize(written)) == split(meant)


def places(text):
    (formula,) = only(Formula, latex(text))
    return [(token.text, text[token.start : token.end], token.expanded) for token in formula.tokens]


def test_a_body_has_the_place_of_the_call_and_an_argument_its_own():
    assert places(r"\def\two{2}\newcommand{\p}[2][n]{#2^\two#1} $\p{x}+$") == [
        ("x", "x", False),
        ("^", r"\p{x}", True),
        ("2", r"\p{x}", True),
        ("n", r"\p{x}", True),
        ("+", "+", False),
    ]


def test_unicode_keeps_its_place():
    assert places("$𝑥²≤$") == [("x", "𝑥", False), *((text, "²", True) for text in "^{2}"), ("\\leq", "≤", False)]


def test_one_formula_with_directives():
    document = formula_document(r" x \in \R", given=["assume x > 0"])
    directive, formula = document.items
    assert isinstance(directive, Directive) and directive.text == "assume x > 0"
    assert formula.source.text == r" x \in \R" and formula.display
    assert texts(formula.tokens) == split(r"x \in \mathbb{R}")
