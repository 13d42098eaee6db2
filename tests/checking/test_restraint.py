"""Correct notes that look wrong. None of them may raise an alarm."""

import pytest

from derive.context import narrative
from derive.forms.errors import Reason
from tests.checking.notes import alarms, displayed, last, rows

CORRECT = {
    "sides that look alike": r"$$p(z \mid w, D) = p(z \mid w)$$",
    "two families": r"$$\sum_{i=1}^d s_{ii} = \sum_{i=1}^d \lambda_i$$",
    "an even function": "$$g(-t) = g(t)$$",
    "two cases that go on with a bound": r"$$u^k = v^k - \frac{c}{M} > 0$$ Puis $$u^k = v^k + \frac{c}{M} < 0$$",
    "a layer's number": r"$$\frac{\partial C}{\partial b^2} = \frac{\partial C}{\partial z^2}$$",
    "a sign between bars": r"With $p \perp q$, $$\|p - q\|^2 = \|p\|^2 + \|q\|^2 = \|p + q\|^2$$",
    "a lag that turns": r"$$c = E[U_t U_{t+k}] = E[U_t U_{t-k}] = E[U_{t+k} U_t]$$",
    "a sum of a constant": r"Take $c_i$ too. $$\sum_{i=1}^n c = n c$$",
    "free and bound": r"$$F(t) = \int_0^t g(t) \, dt$$",
    "an update": r"$$w \leftarrow w - \eta g$$ $$t := t + 1$$",
    "an approximation": r"$$e^h \approx 1 + h$$ $$e^h = 1 + h + O(h^2)$$",
    "a letter used afresh": "$$y = a + 2b$$ Now consider $$y = a - 2b$$",
    "a letter in a new section": "$$y = a + 2b$$\n\n# Next\n\n$$y = a - 2b$$",
    "one name in two cases": r"We get $u(t) \propto 1/g(1, t)$ for the top and $u(t) \propto 1/g(0, t)$ for the rest.",
    "a chain that is a case": r"Let $$p = a/n, \quad q = b/m.$$ If $a/n = 0$ we stop; when $p = q = 1$ we go on.",
    "the next section's method": r"$$g(t) = 3 - 2 \sin(a - b(1 - t))/t$$"
    "\n\n# Another\n\n"
    r"For $b > 0$ $$g(t) = 3 - 2 \sin(a - b(1 - t^2))/t$$",
    "a law with other parameters": r"Let $u \sim \mathrm{Beta}(c, m)$. It is parametrised so that $$E[u] = m.$$",
    "a fallacy that is owned up to": "So $$3 = 4.$$ The last line is wrong, of course.",
    "a label of either sign": r"For $t \in \{-1, 1\}$ $$q = \|w + t x\|^2 = \|w\|^2 + 2t w^\top x + \|x\|^2$$",
    "a sign from an equation": r"As $v_t + c v_x = 0$, $$v + k v_t + k^2 v_{tt}/2 = v - c k v_x + c^2 k^2 v_{xx}/2$$",
    "a commutator": r"$$H = \hat q^2 + \hat p^2 + \frac{i}{2} [\hat q, \hat p] = \hat q^2 + \hat p^2 - \frac12$$",
    "a boundary term": r"$$E = c [u u_x]_0^1 - c \int_0^1 u_x^2 \, dx = -c \int_0^1 u_x^2 \, dx$$",
    "an adjoint": r"The singular value decomposition is $$M = U \Sigma V^*$$",
    "two chances": r"$$m = p(a - x) - q(b + x) = pa - qb - x(p + q) = pa - qb - x$$",
    "a real part": r"$$u = u_0 \cos k t = u_0 e^{i k t}$$",
    "a series that is summed": r"$$z = \prod_r (1 + r^{-t} + r^{-2t} + \cdots) = \prod_r (1 - r^{-t})^{-1}$$",
    "a sum with another index": r"$$S = \sum_{r \ge m} \frac{t^{r-m}}{(r-m)!} = \sum_{l \ge 0} \frac{t^l}{l!}$$",
    "a fraction of an hour": r"$$t = \frac14 + \frac16 = 5/12 \text{ hours} = 25 \text{ minutes}$$",
    "two roots": r"$$t = m - s \quad \text{and} \quad t = m + s$$",
    "an equation to solve": "$$t^2 + 2t = 3$$",
    "an affine function": "$$E[g(Y)] = g(E[Y])$$",
    "a line": "$$t_1 + t_2 = 2 t_1$$",
    "a case outside a stated range": r"Let $k \in \{a, \ldots, b\}$. $$F(k) = 0, \; \text{if} \; k < a$$",
    "a circle": "$$u^2 + v^2 = 1$$",
    "a stationary point": r"$$\frac{\partial L}{\partial w} = 2w - 2c = 0$$",
    "an abbreviation in words": r"Write $m$ for the mean of $y$. $$2 E[y] + c = 2m + c$$",
    "two names for one thing": r"Here $k$ and $n$ agree. $$\frac{a + b}{k} = \frac{a}{n} + \frac{b}{n}$$",
    "a case of the absolute value": r"If $t < 0$, $$\frac{d}{dt} |t| = -1$$",
    "a contradiction": "This would give $$1 = 0$$",
    "an inequality with a hidden condition": r"$$t^2 \le t$$",
    "a rate that must be positive": r"$$\int_0^\infty e^{-rt} dt = \frac{1}{r}$$",
    "a bracket across inline formulas": "We have $a = (b + c$ plus a rest$)$.",
    "a plus that leads to the next display": "$$y = a + b +$$\n\n$$c + d$$",
    "an index from the left side": r"$$t_j = \sum_{i=1}^n m_j$$",
    "a chain rule": r"$$\frac{\partial f}{\partial b} = \frac{\partial f}{\partial u} \frac{\partial u}{\partial b}$$",
    "a vector given new values": r"$$\mathbf{w} = [1, 2]^\top$$ Later, $$\mathbf{w} = [1, 2, 3]^\top$$",
    "two acronyms": "Under random assignment the two effects coincide. $$ATE = ATET$$",
    "the absolute loss after the squared one": "$$L(y, t) = (y - t)^2$$ The absolute loss: $$L(y, t) = |y - t|$$",
    "a square orthogonal matrix": r"$$Q^\top Q = I$$ so $$Q Q^\top = I$$",
    "the value in another state": r"$$W(A; g) = \frac{1}{1 + g}$$ $$W(A) = \lim_{g \to 1} W(A; g)$$ so $$W(B) = -1/2$$",
    "a parameter that only labels": r"$$H(u) = -r_u \log r_u$$ so $$H(v) + c = c - r_v \log r_v$$",
    "the other case of a sign": "1) $w > 0$: $\\frac{\\partial R}{\\partial w} = h w - h m + c = 0$\n\n"
    "2) $w < 0$: $\\frac{\\partial R}{\\partial w} = h w - h m - c = 0$",
    "a bound found in a similar way": r"$$V = \frac{n (n + 1)}{n^2} - \frac{n (n + 1) (2n + 1)}{6 n^3}$$"
    r" Again, a similar count gives $$V = \frac{n (n - 1)}{(n - 1)^2} - \frac{n (n - 1) (2n - 1)}{6 (n - 1)^3}$$",
    "the next rule, begun as before": "$$f(x + t) = g(x + t) + h(x + t) = s$$ We proceed as before:"
    r" $$f(x + t) = g(x + t) \cdot h(x + t) = r$$",
    "a first term outside the run": r"$$q = x_1^3 + x_2^2 + \dots + x_n^2$$",
    "powers that count": r"$$q = x + x^2 + \dots + x^n$$",
    "a flat prior": r"Let $w \sim N(0, A^{-1})$. We may also take $$p(w) \propto 1$$",
    "faces of a box": rows(r"x + 0 y = h &\iff x = h", r"-x + 0 y = h &\iff -x = h"),
    "the form for another case": r"$$w(x) = e^{-(x - c)^2 / s}$$ The form for the tent is $$w(x) = 1 - (x - c) / s$$",
    "an autoregression near a residual": r"The residual is small. Take $$z_t = \phi z_{t-1} + v_t$$",
    "an observer's sign, taken out": r"The observer is $$\dot{\hat z} = A \hat z + B u - L (C \hat z - y)$$",
    "the chance of the other class": r"In logistic regression, $$P(Y = 0 \mid x) = \frac{1}{1 + \exp(w^T x)}$$",
    "names in a solved equation": "The solution obeys $$a k^2 - u w = 0$$ where $$u = a + k$$ $$w = a - k$$",
    "a map named Phi": r"$$\Phi(v) = \sum_{i=1}^r u_i \cdot s_i \cdot (v_i, v)$$",
    "a constant absorbed": rows(r"g(t) &= -\log s - t^2/s + \text{const}", r"&= -t^2/s + \text{const}"),
}


@pytest.mark.parametrize("text", CORRECT.values(), ids=CORRECT)
def test_no_alarm(text):
    assert alarms(text) == []


def test_a_missing_condition_comes_with_the_directive_that_states_it():
    found = last(r"$$\sqrt{c^2 d} = c \sqrt{d}$$")
    assert (found.verdict, found.reason) == ("unchecked", Reason.NEEDS_CONDITION)
    assert last(f"<!-- derive: {found.hint} -->\n" + r"$$\sqrt{c^2 d} = c \sqrt{d}$$").verdict == "proved"


def test_skip_covers_the_next_formula_only():
    wrong = "$$(a + b)^2 = a^2 - 2ab + b^2$$\n\n"
    assert [found.line for found in alarms("<!-- derive: skip -->\n" + wrong + wrong)] == [4]


def test_an_unreadable_formula_does_not_stop_the_next():
    text = r"$$a \frobnicate b = c + 1$$" + "\n\n$$(a + 1)^2 = a^2 + 3a + 1$$"
    assert [found.line for found in alarms(text)] == [3]


def test_a_fault_of_ours_costs_one_formula(monkeypatch):
    real = narrative.role_of
    monkeypatch.setattr(
        narrative, "role_of", lambda chain, *rest: 1 / 0 if chain.previous is None else real(chain, *rest)
    )
    first, second = displayed("$$a = b$$\n\n$$t + t = 2t$$")
    assert (first.reason, second.verdict) == (Reason.OUR_BUG, "proved")


def test_a_limit_of_an_integral_is_never_a_matrix():
    exponential = r"e^{\begin{bmatrix} -F & W \\ 0 & F^\top \end{bmatrix} T}"
    blocks = r"\begin{bmatrix} G & G \int_0^T e^{F t} W e^{F^\top t} dt \\ 0 & G^\top \end{bmatrix}"
    assert last(f"$$M = {exponential} = {blocks}$$").verdict == "unchecked"


def test_a_divergence_of_laws_that_do_not_fit_is_no_fault_of_ours():
    laws = r"\mathcal{N}(\mathbf{m}, \mathbf{S}) \| \mathcal{N}(\mathbf{a}, s)"
    assert last(rf"$$\mathrm{{KL}}({laws}) = \frac12 \mathrm{{tr}}(\mathbf{{S}}) - d$$").reason != Reason.OUR_BUG


def test_a_circled_digit_in_an_exponent_is_no_fault_of_ours():
    found = displayed("$$Q = S + n (x - m)^2 + u = T + n (x - m)^① + w$$")
    assert found and all(relation.reason != Reason.OUR_BUG for relation in found)


@pytest.mark.parametrize(
    "text",
    [
        r"$$S = \sum_{i=1}^n X_i^\top (I_i - X_i (X^\top X)^{-1} X_i^\top) X_i = \sum_{i=1}^n X_i^\top X_i$$",
        r"$$p(\mathbf{e}) \propto N(\mathbf{e} \mid \mathbf{0}, \sigma_{\mathbf{e}}^2 \mathbf{I})$$",
    ],
)
def test_a_subscript_that_is_no_size_or_index_is_no_fault_of_ours(text):
    assert all(relation.reason != Reason.OUR_BUG for relation in displayed(text))


@pytest.mark.parametrize(
    "formula", [r"E[3Y + 1 \mid Z > 0] = 3E[Y \mid Z > 0] + 1", r"E[2Y(1) + 1 \mid X] = 2E[Y(1) \mid X] + 1"]
)
def test_assumptions_name_the_formulas_own_letters(formula):
    assert "Y is random" in last(f"$${formula}$$").assumes


def test_the_points_of_a_stand_in_sum_are_not_named():
    assert last(r"$$\int_A f(x) \, dx + c = \int_B f(x) \, dx$$").detail == "only one side has c"
