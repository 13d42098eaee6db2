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
        ("", r"a \only<1>{?}\only<2->{b} \invisible<1>{+c} \invisible<1->{+d}\invisible{e}", "a b + c"),
        ("", r"a \alt<1>{?}{b} \only<0>{c} \only<handout:0>{d} \visible<1>{e}", "a b d"),
        ("", r"\only<+>{a}\only<+>{b} \temporal<2>{c}{d}{e} \onslide<1> f \onslide<2-> g", "b d g"),
        (r"\def\a{1}\edef\b{\a\noexpand\a}\def\a{2}", r"\b", "12"),
        (r"\def\a{1}\edef\a{\a2}\edef\a{\a\unexpanded{\c}}\def\c{3}", r"\a", "123"),
        (r"\def\a{1}\expandafter\def\expandafter\a\expandafter{\a2}", r"\a", "12"),
        (r"\providecommand{\pi}{3}\providecommand{\log}{x}\providecommand{\abs}{y}", r"\pi\log\abs", r"\pi\log y"),
        (r"\usepackage{physics}\providecommand{\abs}{y}", r"\abs x", r"\left|x\right|"),
        (r"\def\a{1}{\def\a{2}}\begingroup\def\a{3}\endgroup\begin{x}\def\a{4}\end{x}$\def\a{5}$", r"\a", "1"),
        (r"\def\a{1}", r"{\def\a{2}\a}\a", "{2}1"),
        (r"{\gdef\a{1}\global\let\b\a\def\c{2}\xdef\d{\c}\global\long\def\e{3}}", r"\a\b\c\d\e", r"11\c23"),
        (r"\def\a{1}\newenvironment{x}{\def\a{2}}{}\begin{x}\end{x}", r"\a", "1"),
        (r"\def\a{1}\AtBeginDocument{\def\a{2}}", r"\a", "2"),
        (r"\newif\ifa{\atrue}\newif\ifb{\global\btrue}", r"\ifa1\else2\fi\ifb3\fi\unless\ifa4\fi", "234"),
        (r"\def\n{12}", r"\ifnum\n>3 a\else b\fi\ifnum-1=1 c\fi\ifodd\n d\else e\fi", "ae"),
        ("", r"\ifcase2 a\or b\or c\or d\else e\fi\ifcase7 a\or b\else f\fi\ifcase0 g\or h\fi", "cfg"),
        (
            r"\def\a{x}\def\b{x}",
            r"\ifx\a\b1\fi\ifx\sin\cos2\fi\ifx\no\undefined3\fi\if\a x4\fi\ifdefined\sin5\fi",
            "1345",
        ),
        ("", r"\expandafter\ifx\csname no\endcsname\relax1\else2\fi\ifcsname sin\endcsname3\fi", "13"),
        (
            r"\newboolean{a}\setboolean{a}{true}",
            r"\ifthenelse{\boolean{a}\AND\NOT2<1}{x}{y}\ifthenelse{1>2}{x}{y}",
            "xy",
        ),
        (r"\newtoggle{a}\newbool{b}\booltrue{b}", r"\iftoggle{a}{1}{2}\ifbool{b}{3}{4}\ifnumless{1}{2}{5}{6}", "235"),
        (r"\def\a{x}", r"\ifthenelse{\equal{\a}{x}}{1}{2}", "1"),
        (r"\def\f{\@ifnextchar[{a}{b}}", r"\f[\f(", "a[b("),
        (r"\ifdim\textwidth>1cm \def\a{1}\def\b{3}\else\def\a{2}\def\b{3}\fi", r"\a\b", r"\a3"),
        (r"\def\a{1}\def\a{\setbox0\hbox{2}}", r"\a", r"\a"),
        ("", r"\ifft x", r"\ifft x"),
        (r"\renewcommand{\partial}{d}\renewcommand{\frac}{\dfrac}", r"\frac\partial x", r"\frac d x"),
        (r"\NewDocumentCommand\f{E{^_}{{n}{0}}}{#2-#1}", r"\f_a^b,\f^b_a,\f_a,\f", "a-b,a-b,a-n,0-n"),
        (r"\NewDocumentCommand\f{O{#2} m !o}{#1#2\IfValueT{#3}{#3}}", r"\f{a}[b]\f[c]{d} [e]", "aab cd[e]"),
        (
            r"\NewDocumentCommand\f{>{\SplitArgument{1}{|}}m}{\g#1}\def\g#1#2{#1\IfValueT{#2}{;#2}}",
            r"\f{a|b}\f{c}",
            "a;bc",
        ),
        (r"\NewDocumentCommand\f{>{\SplitList{,}}m}{\ProcessList{#1}{\g}}\def\g#1{+#1}", r"\f{a,bc}", "+a+bc"),
        (r"\NewDocumentCommand\f{u{;} l m}{#3#2#1}", r"\f a;b{c}", "cba"),
        (r"\NewDocumentEnvironment{e}{m}{(}{)^#1}", r"\begin{e}{2}a\end{e}", "(a)^2"),
        (r"\NewDocumentEnvironment{e}{o +b}{#2+#2}{!}", r"\begin{e}a\end{e}", "a+a!"),
        ("", r"\eqalignno{a&=b&(1)\cr&=c\cr}", r"\begin{aligned}a&=b\\&=c\\\end{aligned}"),
        ("", r"\eqalign{a&=b\cr}", r"\begin{aligned}a&=b\cr\end{aligned}"),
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


def test_a_call_that_passes_through_helpers_has_its_whole_place():
    assert {written for _, written, expanded in places(r"$\abs*{x}$") if expanded} == {r"\abs*{x}"}


def test_a_formula_with_a_test_that_only_tex_could_decide_has_no_tokens():
    (formula,) = only(Formula, latex(r"$a \ifdim\textwidth>1cm +\else -\fi b$"))
    assert "only TeX could decide" in formula.problem and not formula.tokens


def test_unicode_keeps_its_place():
    assert places("$𝑥²≤$") == [("x", "𝑥", False), *((text, "²", True) for text in "^{2}"), ("\\leq", "≤", False)]


def test_one_formula_with_directives():
    document = formula_document(r" x \in \R", given=["assume x > 0"])
    directive, formula = document.items
    assert isinstance(directive, Directive) and directive.text == "assume x > 0"
    assert formula.source.text == r" x \in \R" and formula.display
    assert texts(formula.tokens) == split(r"x \in \mathbb{R}")
