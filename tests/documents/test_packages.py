"""Each expected text is what the package prints, in plain LaTeX."""

import pytest

from tests.documents.helpers import formulas, latex, markdown, maths, split

PHYSICS = [
    (r"\eval[x^2|_0^1 \eval(x|_0 \eval*{y}_1", r"\left.x^2\right|_0^1 \left.x\right|_0 \left.y\right|_1"),
    (r"\flatfrac{a}{b+c}", "a/b+c"),
    (r"\ln[ab] \ln[2](a) \sin(x) \cos x \arctan[2](x)", r"\ln[ab] \ln^{2}(a) \sin(x) \cos x \arctan^{2}(x)"),
    (
        r"\exp{a+b} \tr{A} \Re{z} \exp[x]",
        r"\exp\left(a+b\right) \operatorname{tr}\left(A\right) \Re\left(z\right) \exp[x]",
    ),
    (
        r"\abs\Big{a} \norm*{b} \pqty\big{c} \qty\Bigg|d|",
        r"\left|a\right| \left\|b\right\| \left(c\right) \left|d\right|",
    ),
    (r"\order{x} \acomm{a}{b}", r"\mathcal{O}\left(x\right) \left\{a,b\right\}"),
    (r"\braket{a} \bra{a}\ket{b}", r"\left\langle a\middle|a\right\rangle \left\langle a\middle|b\right\rangle"),
    (r"\op{a}{b}", r"\left|a\right\rangle\left\langle b\right|"),
    (r"\var{F} \dd[3]{x} \dv*{f}{x}", r"\delta F \mathrm{d}^{3}x \frac{\mathrm{d}f}{\mathrm{d}x}"),
    (r"a \qotherwise* b", r"a \quad\text{otherwise}\quad b"),
    (
        r"\mqty(\imat{2}) \smqty[\pmat{y}]",
        r"\begin{pmatrix}1&0\\0&1\end{pmatrix} \begin{bmatrix}0&-i\\i&0\end{bmatrix}",
    ),
    (r"\xmat*{a}{2}{2}, \xmat*{a}{1}{2}, \zmat{1}{2}", r"a_{11}&a_{12}\\a_{21}&a_{22}, a_{1}&a_{2}, 0&0"),
    (r"\dmat{a,b}, \admat{a,b}", r"a&0\\0&b, 0&a\\b&0"),
]
COMMATH = [
    (r"\od[2]{f}{x} \dpd{f}{y}", r"\frac{\mathrm{d}^{2}f}{\mathrm{d}x^{2}} \frac{\partial f}{\partial y}"),
    (r"\md{f}{3}{x}{2}{y}{}", r"\frac{\partial^{3}f}{\partial x^{2}\partial y}"),
    (r"\del[1]{a} \cbr{b} \intco{0,1}", r"\left(a\right) \left\{b\right\} \left[0,1\right)"),
    (r"\abs[2]{a} \enVert[0]{b} \eval[3]{c}_0", r"\left|a\right| \left\|b\right\| \left.c\right|_0"),
]
SIUNITX = [
    (r"\num{12 345,6} \num[round-mode=places]{-.5}", "12345.6 -.5"),
    (r"\num{2.5e-3} \num{e4} \num{1d2}", r"{2.5\times10^{-3}} {10^{4}} {1\times10^{2}}"),
    (r"\num{1.23(4)} \num{5+-1}", r"(1.23\pm4\times10^{-2}) (5\pm1)"),
    (r"\qty{3}{\kilo\metre\per\second\squared}", r"3\,\mathrm{km}\,\mathrm{s}^{-2}"),
    (r"\SI{2}{kg.m/s^2} \si{\square\centi\meter}", r"2\,\mathrm{kg}\,\mathrm{m}/\,\mathrm{s}^2 \,\mathrm{cm}^{2}"),
    (r"\qty{50}{\percent} \ang{30} \ang{1;2;}", r"50\% 30^\circ 1^\circ2'"),
    (r"\numlist{1;2} \numproduct{2 x 3}", r"1,2 2\times3"),
]


@pytest.mark.parametrize(
    ("package", "written", "meant"),
    [
        *(("{physics}", *case) for case in PHYSICS),
        *(("{commath}", *case) for case in COMMATH),
        *(("{siunitx}", *case) for case in SIUNITX),
        ("[notrig]{physics}", r"\sin[2](x)", r"\sin[2](x)"),
        ("{physics,siunitx}", r"\qty{a}{b}", r"\left\{a\right\}{b}"),
        ("{braket}", r"\braket{a|b}{c}", r"\left\langle a|b\right\rangle{c}"),
        ("{amsmath}", r"\del \div \si \qty{1}{m}", r"\del \div \si 1\,\mathrm{m}"),
    ],
)
def test_commands(package, written, meant):
    assert formulas(latex(rf"\usepackage{package} ${written}$")) == [split(meant)]


def test_the_authors_own_definition_wins():
    assert maths(latex(r"\newcommand{\var}{V}\usepackage{physics}$\var$")) == ["V"]


def test_a_quantity_in_the_text_is_a_formula():
    assert maths(latex(r"a rod of \SI{2}{\metre}")) == [r"2\,\mathrm{m}"]


def test_numbered_cases_are_a_display():
    assert maths(latex(r"\usepackage{cases}\begin{numcases}{f=}a&b\end{numcases}")) == [
        r"f=\begin{cases}a&b\end{cases}"
    ]


def test_mathjax_loads_a_package_with_require():
    assert maths(markdown(r"$\require{physics}$ $\div F$")) == [r"\nabla\cdotF"]
