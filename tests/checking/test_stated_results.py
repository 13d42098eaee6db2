"""A result that is stated without its steps is checked against the document's own model or equations."""

import re
from pathlib import Path

import pytest

from derive.verdicts import CONFIRMED
from tests.checking.notes import alarms, last, rows

COUNTS = "The arrivals $k_1, \\dots, k_m$ are Poisson with rate $r$, and the prior is $r \\sim \\mathrm{Gamma}(s, c)$. "
TRIALS = "Let $h \\mid q \\sim \\mathrm{Binomial}(m, q)$ and $q \\sim \\mathrm{Beta}(u, v)$. "
LEVEL = "Suppose $z_j \\sim N(\\theta, v^2)$ for $j = 1, \\dots, m$, with the prior $\\theta \\sim N(c, s^2)$. "
WEIGHTS = (
    "The model is $\\mathbf{z} = \\mathbf{A}\\mathbf{u} + \\mathbf{e}$ with"
    " $\\mathbf{e} \\sim \\mathcal{N}(\\mathbf{0}, \\sigma^2 \\mathbf{I})$ and"
    " $\\mathbf{u} \\sim \\mathcal{N}(\\mathbf{0}, \\tau^2 \\mathbf{I})$."
    " Then $p(\\mathbf{u} \\mid \\mathbf{z}) = \\mathcal{N}(\\mathbf{u} \\mid \\mathbf{c}, \\mathbf{V})$, where\n"
)
COVARIANCE = "\\mathbf{V}^{-1} &= \\sigma^{-2} \\mathbf{A}^\\top \\mathbf{A} + \\tau^{-2} \\mathbf{I}"
MARKET = "Demand and supply are\n" + rows("q &= a - bp", "q &= c + dp")
LINE = "The loss is $$S(a, b) = \\sum_{i=1}^n (y_i - a - b x_i)^2.$$ Minimising it gives "

# Each has the text up to the result, the result, and the result with a mistake.
RESULTS = {
    "a Gamma posterior": (
        COUNTS + "Therefore $$r \\mid k \\sim \\mathrm{Gamma}(s + \\sum_{i=1}^m k_i, ",
        "c + m)$$",
        "c + s)$$",
    ),
    "a Beta posterior": (TRIALS + "So $$p(q \\mid h) = \\mathrm{Beta}(q \\mid u + h, ", "v + m - h)$$", "v + m)$$"),
    "a kernel": (TRIALS + "So $$p(q \\mid h) \\propto ", "q^{u+h-1}(1-q)^{v+m-h-1}$$", "q^{u+h-1}(1-q)^{v+m+h-1}$$"),
    "a Beta parameter": (
        TRIALS + "So $q \\mid h \\sim \\mathrm{Beta}(u_1, v_1)$, with $u_1 = u + h$ and $$v_1 = ",
        "v + m - h$$",
        "v + m + h$$",
    ),
    "a posterior precision": (
        LEVEL + "The posterior is $N(c_1, s_1^2)$, where $$\\frac{1}{s_1^2} = ",
        "\\frac{1}{s^2} + \\frac{m}{v^2}$$",
        "\\frac{m}{s^2} + \\frac{1}{v^2}$$",
    ),
    "a posterior mean": (
        LEVEL + "The posterior is $N(c_1, s_1^2)$, where $$c_1 = ",
        "\\frac{v^2 c + m s^2 \\bar{z}}{v^2 + m s^2}$$",
        "\\frac{s^2 c + m v^2 \\bar{z}}{v^2 + m s^2}$$",
    ),
    "a posterior mean of weights": (
        WEIGHTS + "$$" + COVARIANCE.replace("&", "") + "$$ and $$\\mathbf{c} = ",
        "\\sigma^{-2} \\mathbf{V} \\mathbf{A}^\\top \\mathbf{z}$$",
        "\\mathbf{V} \\mathbf{A}^\\top \\mathbf{z}$$",
    ),
    "an equilibrium": (MARKET + "\nSolving them, $$p^* = ", "\\frac{a - c}{b + d}$$", "\\frac{ad - c}{b + d}$$"),
    "three equations": (
        "We have\n" + rows("x + y + z &= 6", "x - y &= 1", "y + 2z &= 4") + "\nThe solution has $$z = ",
        "1$$",
        "7$$",
    ),
    "normal equations": (
        "With $$R(\\mathbf{b}) = \\|\\mathbf{y} - \\mathbf{X}\\mathbf{b}\\|^2,$$ the minimiser satisfies $$",
        "\\mathbf{X}^\\top \\mathbf{X} \\hat{\\mathbf{b}} = \\mathbf{X}^\\top \\mathbf{y}$$",
        "\\mathbf{X}^\\top \\mathbf{X} \\hat{\\mathbf{b}} = 2 \\mathbf{X}^\\top \\mathbf{y}$$",
    ),
    "one normal equation": (
        LINE + "$$",
        "n a + b \\sum_{i=1}^n x_i = \\sum_{i=1}^n y_i$$",
        "a + b \\sum_{i=1}^n x_i = \\sum_{i=1}^n y_i$$",
    ),
    "a row of a chain that is zero": (
        "$$0 = -\\frac{2}{n} \\sum_{i=1}^n (y_i - c) = ",
        "\\sum_{i=1}^n y_i - nc$$",
        "\\sum_{i=1}^n y_i + nc$$",
    ),
    "the log of a stated density": (
        "Let $z \\sim N(m, s^2)$. Then $$\\log p(z) = -\\frac{1}{2} \\log(2 \\pi s^2) ",
        "- \\frac{(z - m)^2}{2 s^2}$$",
        "+ \\frac{(z - m)^2}{2 s^2}$$",
    ),
    "a mean under a law in words": (
        "The wait $T$ is exponential with mean $b$. Therefore $$E[T^2] = ",
        "2 b^2$$",
        "3 b^2$$",
    ),
    "a slope": (
        LINE + "$$\\hat{b} = ",
        "\\frac{\\sum_{i=1}^n (x_i - \\bar{x}) y_i}{\\sum_{i=1}^n (x_i - \\bar{x})^2}$$",
        "\\frac{\\sum_{i=1}^n x_i y_i}{\\sum_{i=1}^n (x_i - \\bar{x})^2}$$",
    ),
    "an intercept": (LINE + "$$\\hat{a} = ", "\\bar{y} - \\hat{b} \\bar{x}$$", "\\bar{y} + \\hat{b} \\bar{x}$$"),
}


def cases_in(name):
    text = Path(__file__).with_name(name).read_text("utf-8")
    return dict(case.split("\n", 1) for case in text.split("\n== ")[1:])


PLANTED = cases_in("stated_results.txt")

LEFT_ALONE = {
    **cases_in("changed_problems.txt"),
    "a sample whose size the model lacks": (
        "Let $w \\sim N(t, v^2)$ and $t \\sim N(c, s^2)$. After $m$ draws the posterior is $N(c_1, s_1^2)$, where"
        " $$s_1^2 = \\frac{s^2 v^2}{v^2 + m s^2}$$"
    ),
    "a constraint with a second unknown": "Balance, solved with $w_1 + w_2 = 1$, gives $$w_1 = \\frac{b}{a + b}$$",
    "the reply of a second player": (
        "$$u_1 = (a - q_1 - q_2) q_1$$ Then $$\\frac{\\partial u_1}{\\partial q_1} = a - 2 q_1 - q_2,$$"
        " so the best replies are $$q_1 = \\frac{a - q_2}{2}, \\qquad q_2 = \\frac{a - q_1}{2}$$"
    ),
    "a control after a root": "Let $\\dot z = az + u$ and $$p^2 - 4 = 0.$$ Its root is $$p = 2,$$ and $u = -pz$.",
    "a spread that belongs to the noise": (
        "Let $Y_t = e_t + c \\, e_{t-1}$. Then $$\\operatorname{Var}(Y_t) = (1 + c^2) \\sigma^2$$"
    ),
    "a likelihood without its constant": (
        "Let $z_i \\sim N(m, 1)$. The log-likelihood is $$\\ell(m) = -\\frac{1}{2} \\sum_{i=1}^n (z_i - m)^2$$"
    ),
    "a homogeneous solution": "Solve $$y' + 2y = 6.$$ The homogeneous solution is $$y = C e^{-2x}$$",
    "a prior that is changed in words": LEVEL
    + "With a flat prior the posterior is $N(c_1, s_1^2)$, where $$c_1 = \\bar{z}$$",
    "a second unknown": (
        LEVEL + "Also $v \\sim \\mathrm{Gamma}(a, b)$. Then $$p(\\theta \\mid z) \\propto (b + c + \\theta^2)^{-a}$$"
    ),
    "a likelihood": "Let $q \\sim \\mathrm{Beta}(u, v)$ and $$h \\mid q \\sim \\mathrm{Binomial}(m, q)$$",
    "one root of two": "We have\n" + rows("x^2 + y &= 5", "y - 1 &= 0") + "\nOne solution is $$x = 2$$",
}


@pytest.mark.parametrize(("lead", "right", "wrong"), RESULTS.values(), ids=RESULTS)
def test_a_result_is_confirmed_and_a_wrong_one_is_an_alarm(lead, right, wrong):
    assert not alarms(lead + right)
    assert last(lead + right).verdict in CONFIRMED
    assert last(lead + wrong).alarm


@pytest.mark.parametrize("text", PLANTED.values(), ids=PLANTED)
def test_a_planted_mistake_is_the_only_alarm(text):
    right, wrong = (re.sub("⟪(.*)→(.*)⟫", lambda found, group=group: found[group], text) for group in (1, 2))
    assert not alarms(right)
    assert last(right).verdict in CONFIRMED
    assert [found.line for found in alarms(wrong)] == [text.count("\n", 0, text.index("⟪")) + 1]


@pytest.mark.parametrize("text", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_another_model_is_no_mistake(text):
    assert not alarms(text)


def test_each_parameter_of_a_normal_posterior_is_judged_by_itself():
    mean = "\\mathbf{c} &= "
    mean += "(\\mathbf{A}^\\top \\mathbf{A} + \\sigma^2 \\tau^{-2} \\mathbf{I})^{-1} \\mathbf{A}^\\top \\mathbf{z}"
    (found,) = alarms(WEIGHTS + rows(mean, COVARIANCE.replace("\\tau^{-2}", "\\tau^{2}")))
    assert "V" in found.text


def test_a_recurrence_with_no_first_value_confirms_nothing():
    assert last("$$a_{n+1} = 3 a_n$$ Its solution is $$a_n = 3^{n + 4}$$").verdict == "unchecked"


def test_a_formula_is_not_confirmed_by_a_case_in_which_its_names_drop_out():
    assert last("At rest $v = 0$ and $h = 0$, so $$v = \\sqrt{7 g h}$$").verdict not in CONFIRMED


def test_a_supposed_moment_does_not_confirm_itself():
    assert last("Suppose that $$E[U] = 3$$").verdict == "definition"


@pytest.mark.parametrize(
    "text",
    [
        "$$f(x) = x^3 - 3x$$ The minimum is at $$x = -1$$",
        r"$$A = \begin{pmatrix} 2 & 1 \\ 1 & 2\end{pmatrix}$$ Its eigenvalues are $$\mu_1 = 3, \quad \mu_2 = 3$$",
        r"Let $E[e] = 0$ and $\operatorname{Var}(e) = s^2 I$, and $u = A e$. Then $$u \sim N(0, s^2 A A^\top)$$",
    ],
    ids=["a maximum", "a root twice", "a law from two moments"],
)
def test_what_meets_only_a_necessary_condition_is_not_confirmed(text):
    assert last(text).verdict not in CONFIRMED


@pytest.mark.parametrize(
    "text",
    [
        "Solve $$u'' - 4u' + 4u = 0.$$ The general solution is $$u(t) = P e^{2t} + Q e^{2t}$$",
        "Solve $$u'' - u = 0.$$ The general solution is $$u(t) = K e^{t}$$",
        "Solve $$u'' + 9u = 0.$$ It starts from rest at $u(0) = 2$. The solution is $$u(t) = 2 \\cos 3t + \\sin 3t$$",
        "Minimise $$g(z) = (z - 5)^2$$ subject to $z \\le 2$. The minimiser is $$z^* = 5$$",
        "The profit is $$g(z) = z^2 - 6z.$$ Its maximum is at $$z^* = 3$$",
        "The width obeys $$w^2 + w - 12 = 0.$$ The positive root is $$w = -4$$",
        "The width obeys $$w^2 + w - 12 = 0.$$ Since $w > 0$, we get $$w = -4$$",
        "Let $Z_1, \\dots, Z_m$ be independent, with mean $\\bar{Z}$. Then $$\\operatorname{Cov}(Z_j, \\bar{Z}) = 0$$",
    ],
)
def test_what_meets_only_a_part_of_its_problem_is_not_confirmed(text):
    assert last(text).verdict not in CONFIRMED
