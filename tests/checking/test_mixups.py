"""A name that is miswritten or lost in a long step, and steps that only look so."""

import pytest

from tests.checking.notes import alarms, displayed

SQUARES = r"J = \sum_{i=1}^n w_i (y_i - a x_i)^2"
OPENED = r"\sum_{i=1}^n w_i y_i^2 - 2a \sum_{i=1}^n w_i x_i y_i + a^2 \sum_{i=1}^n w_i x_i^2"
POLES = r"H = \frac{a}{s - p_0} + \frac{a}{s + p_0}"
FORM = r"q = (\mathbf{u} - \mathbf{B} \mathbf{v})^T \mathbf{W} (\mathbf{u} - \mathbf{B} \mathbf{v})"
TERMS = (
    r"\mathbf{u}^T \mathbf{W} \mathbf{u} - \mathbf{u}^T \mathbf{W} \mathbf{B} \mathbf{v}"
    r" - \mathbf{v}^T \mathbf{B}^T \mathbf{W} \mathbf{u} + \mathbf{v}^T \mathbf{B}^T \mathbf{W} \mathbf{B} \mathbf{v}"
)
DIVERGENCE = r"D = \sum_x p(x) \log p(x) - \sum_x p(x) \log q(x)"
SLIPS = {
    "a weight is lost": (SQUARES, OPENED, "w_i x_i y_i", "x_i y_i"),
    "one family stands for another": (SQUARES, OPENED, "w_i x_i y_i", "w_i y_i y_i"),
    "a subscript is lost": (POLES, r"\frac{2 a s}{(s - p_0)(s + p_0)}", "+ p_0", "+ p"),
    "a subscript is wrong": (POLES, r"\frac{2 a s}{(s - p_0)(s + p_0)}", "+ p_0", "+ p_1"),
    "a matrix is lost": (FORM, TERMS, r"\mathbf{u}^T \mathbf{W} \mathbf{B}", r"\mathbf{u}^T \mathbf{B}"),
    "a fraction is upside down": (DIVERGENCE, r"\sum_x p(x) \log \frac{p(x)}{q(x)}", "{p(x)}{q(x)}", "{q(x)}{p(x)}"),
}


def chain(first, last):
    return rf"$${first} \\ = {last}$$"


@pytest.mark.parametrize("kind", SLIPS)
def test_the_slip_is_found_and_the_step_without_it_holds(kind):
    first, last, right, wrong = SLIPS[kind]
    assert displayed(chain(first, last))[-1].verdict in ("proved", "tested")
    found = displayed(chain(first, last.replace(right, wrong)))[-1]
    assert found.alarm and found.fix


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(chain(r"r = |\operatorname{tr}(A B C M)|", r"|\operatorname{tr}(A B C S U)|"), id="a polar form"),
        pytest.param(chain(r"v = a E[X_i^2] + b E[X_i^2] + c", r"(a + b) E[X_1^2] + c"), id="members alike in law"),
        pytest.param(
            chain(r"T = \sum_i \frac{m_i u_i^2 + m_i v_i^2}{2}", r"\frac{m}{2} \sum_i (u_i^2 + v_i^2)"), id="one mass"
        ),
        pytest.param(chain(r"T = \frac{c p^2}{2m} + \frac{c q^2}{2m}", r"\frac{p^2 + q^2}{2m}"), id="natural units"),
        pytest.param(chain(r"Q = x (a x + S_{xy} y) + y S_{yx} x", r"a x^2 + 2 S_{xy} x y"), id="a symmetric array"),
        pytest.param("At resonance $p = p_0$. " + chain(POLES, r"\frac{2 a s}{s^2 - p^2}"), id="two names are equal"),
    ],
)
def test_a_step_that_brings_in_a_name_rightly_is_left_alone(text):
    assert alarms(text) == []


def test_an_old_formula_that_lacks_its_index_confirms_no_sum():
    old = "# Growth\n\n$$u_i = B e^{r t}$$\n\n# Spread\n\n"
    step = chain(r"S = \frac1n \sum_{i=1}^n (u_i - c)^2", r"\frac1n \sum_{i=1}^n ((u_i - \bar u) + (u_i - c))^2")
    assert displayed(old + step)[-1].verdict not in ("proved", "tested")
