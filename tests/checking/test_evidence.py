"""Each kind of evidence that needs no fix, or no values: a slip that shows it, and a correct line that looks alike."""

import pytest

from derive.verdicts import CONFIRMED
from tests.checking.notes import alarms, findings, last, rows, with_fix

# Correct notes, the words that a slip changes, what it makes of them, and the evidence.
SLIPS = {
    "a sign in a step that also rests on a fact that we were not told": (
        rows(r"Q &= c (u + v) + S", r"&= T + c v + c u"),
        "+ c v",
        "- c v",
        "pattern",
    ),
    "a cube beside an abbreviation that we were not told": (
        rows(r"Q &= \sum_k (u_k - c)^2", r"&= \sum_k (u_k - \bar u)^2 + K (\bar u - c)^2", r"&= B + K (\bar u-c)^2"),
        r"(\bar u-c)^2",
        r"(\bar u-c)^3",
        "units",
    ),
    "a square lost where a name comes in": (
        rows(r"w &= \frac{a^2 b}{c^2} \, e^{-b/c}", r"&= \frac{a^2}{c} \, h").replace("w &=", "a^2 h / c &="),
        r"\frac{a^2}{c}",
        r"\frac{a}{c}",
        "units",
    ),
    "a marginal mean under a conditional law": (
        "Let $r \\sim \\mathrm{Beta}(3, 1)$ and $k \\mid r \\sim \\mathrm{Binomial}(8, r)$. Then $$E[k] = 6$$",
        "= 6",
        "= 16",
        "near",
    ),
    "a restated model with another parameter": (
        "The law is $$u = a + b v + w$$ It settles around the level $m = a / (1 - b)$."
        " We write the same law as $$u = m + b \\cdot (v - m) + w$$",
        "m + b \\cdot (v - m)",
        "a + m \\cdot (v - a)",
        "restated",
    ),
    "a bracket miscopied between two rows that have it": (
        rows(
            r"W &= \frac{(q - \bar q)^2}{2 m} \, u(a) + R",
            r"&= \frac{(q - \bar{q})^2}{2 m} \, v(b) + S",
            r"&= \frac{(q - \bar q)^2}{2 m} \, w(c) + T",
        ),
        r"q - \bar{q}",
        r"q + \bar{q}",
        "pattern",
    ),
    "the sign of a term that is carried into the last row": (
        rows(r"F &= g(t) k(t) + \kappa (u^2 + a v)", r"&= \Omega(t) + \kappa (u^2 + a v)"),
        r"\Omega(t) +",
        r"\Omega(t) -",
        "pattern",
    ),
    "indices out of step after dots": ("$$y = c_1 z_1 + c_2 z_2 + \\dots + c_m z_m$$", "z_m", "z_{m-1}", "pattern"),
    "a factor lost after dots": ("$$y = c_1 z_1 + c_2 z_2 + \\dots + c_m z_m$$", " z_m", "", "pattern"),
    "another name after dots": ("$$v = (u_1, \\dots, u_d)$$", "u_d", "U_d", "pattern"),
    "an index that does not count on": ("$$y = c_1 z_1 + c_2 z_2 + c_3 z_3$$", "z_3", "z_2", "pattern"),
    "a term that was copied and not adapted": (
        "$$d = \\sqrt{(a_1 - b_1)^2 + (a_2 - b_2)^2}$$",
        "(a_2 - b_2)",
        "(a_1 - b_1)",
        "pattern",
    ),
    "the end of a chain rule": (
        "$$\\frac{\\partial C}{\\partial b} = \\frac{\\partial C}{\\partial z} \\frac{\\partial z}{\\partial b }$$",
        "b }",
        "w}",
        "pattern",
    ),
    "a function of the wrong letter": ("$$v(x) = 3 \\sin(2 x)$$ $$g(t) = 4 \\cos(t)$$", "2 x", "2 t", "indices"),
    "an integral over the wrong letter": ("$$M = \\int_0^L \\rho(x) \\, dx$$", "dx", "dt", "indices"),
    "a minimum for a minimiser": ("$$\\beta^* = \\arg\\min_\\beta Q(\\beta)$$", "\\arg", "", "indices"),
    "a free index on each side": ("$$a_i = 2 b_i + c$$", "b_i", "b_j", "indices"),
    "a sum that takes the index of the left side": ("$$r_i = \\sum_{j=1}^m w_j s_j$$", "r_i", "r_j", "indices"),
    "a mean by another count": ("$$m = \\frac{1}{n} \\sum_{k=1}^n u_k$$", "{1}{n}", "{1}{N}", "indices"),
    "a numerator copied below the bar": (
        "$$w_m = \\frac{L(h_m)}{\\sum_{j=1}^J L(h_j)}$$",
        "L(h_j)",
        "L(h_m)",
        "indices",
    ),
    "the order of a derivative": ("$$a = \\frac{\\partial^2 s}{\\partial t^2}$$", "t^2", "t", "malformed"),
    "an inverse without braces": ("$$w = M^{-1} b$$", "{-1}", "-1", "malformed"),
    "an exponent without its mark": ("$$g = r e^{-r s}$$", "^", "", "malformed"),
    "a limit without its mark": ("$$S = \\sum_{k=1}^m u_k$$", "sum_", "sum", "malformed"),
    "a limit in the place of the index": ("$$S = \\sum_{k=1}^m u_k$$", "u_k", "u_m", "indices"),
    "an entry out of its column": (
        r"$$C = \begin{pmatrix} c_{11} & \dots & c_{1q} \\ c_{p1} & \dots & c_{pq} \end{pmatrix}$$",
        "c_{pq}",
        "c_{pp}",
        "pattern",
    ),
    "the sign of a term that is rewritten": (
        rows(r"G &= h(s) - \frac{m(a) \, k(s, b)}{Z}", r"&= h(t) - m(a) \, k(s, b)"),
        r"- m(a) \, k",
        r"+ m(a) \, k",
        "pattern",
    ),
    "a sign among like terms": ("$$S = g(u_1) + g(u_2) + \\dots + g(u_m)$$", "+ g(u_m)", "- g(u_m)", "pattern"),
    "a doubled minus": ("$$c = f(u) - g(u)$$", "- g", "- - g", "malformed"),
    "= for +": ("$$(u + v)^2 = u^2 + 2uv + v^2$$", "2uv +", "2uv =", "malformed"),
    "+ for =": ("$$(u + v)(u - v) = u^2 - uv + vu - v^2 = u^2 - v^2$$", "v^2 = u", "v^2 + u", "malformed"),
    "stated shapes in a definition": (
        "Let $B \\in \\mathbb{R}^{m \\times k}$ and $r \\in \\mathbb{R}^m$. Define $$s = B^\\top r$$",
        "^\\top",
        "",
        "shapes",
    ),
    "the gradient of a loss defined above": (
        "$$Q(b) = (y - b)^2 + \\gamma b^4$$ so that $$Q'(b) = 2(b - y) + 4 \\gamma b^3$$",
        "2(b - y) + 4 \\gamma b^3",
        "y b + \\gamma",
        "derived",
    ),
    "a coefficient of a series": (
        "$$e^u = 1 + u + \\frac{u^2}{2} + \\frac{u^3}{6} + \\cdots$$",
        "{6}",
        "{27}",
        "derived",
    ),
    "an antiderivative": (
        "$$\\int u \\cos u \\, du = u \\sin u + \\cos u + K$$",
        "u \\sin u + \\cos u",
        "u^2 \\sin u",
        "derived",
    ),
    "an inner product for an outer": (
        "Let $u \\in \\mathbb{R}^m$. $$\\nabla_w^2 \\frac{1}{2} (u^\\top w)^2 = u u^\\top$$",
        "u u^\\top",
        "u^\\top u",
        "shapes",
    ),
    "a function at a point": ("Let $h(u) = u^3 - u$. Then $$h(3) = 24$$", "24", "51", "derived"),
    "a moment of a stated law": (
        "Let $K \\sim \\mathrm{Poisson}(r)$. Then $$E[K^2] = r^2 + r$$",
        "r^2 + r",
        "\\frac{r^3}{5}",
        "derived",
    ),
    "a stated minimiser": (
        "The cost is $$C(q) = \\frac{a}{q} + b q^2$$ Setting the derivative to zero gives"
        " $$q^* = \\left(\\frac{a}{2b}\\right)^{1/3}$$",
        "\\left(\\frac{a}{2b}\\right)^{1/3}",
        "a + b",
        "derived",
    ),
    "a long formula restated": (
        "$$G = \\frac{a (b + c)}{1 + a^2 b} - \\frac{c d}{b + d}$$\n\n## Later\n\nRecall that"
        " $$G = \\frac{a (b + c)}{1 + a^2 b} - \\frac{c d}{b  + d}$$",
        "b  + d",
        "b - d",
        "restated",
    ),
    "a covariance with a lost 2": (
        "$$\\operatorname{Var}(aU + V) = a^2 \\operatorname{Var}(U) + \\operatorname{Var}(V)"
        " + 2 a \\operatorname{Cov}(U, V)$$",
        "2 a",
        "a",
        "near",
    ),
    "a coefficient beside a property that we do not model": (
        "Let $P$ be a projection matrix."
        " $$(P u - v)^\\top (P u - v) = u^\\top P^\\top P u - 2 v^\\top P u + v^\\top v$$",
        "- 2",
        "+ 2",
        "near",
    ),
}

LOOK_ALIKES = {
    "a term that is replaced by its opposite": rows(
        r"G &= h(s) + \frac{m(a) \, q}{Z}", r"&= h(s) - \frac{m(a) \, H}{Z}"
    ),
    "an even function that is not called so": rows(r"D &= R(0) - R(t) - R(-t) + R(0)", r"&= 2 R(0) - 2 R(t)"),
    "two names that the step takes as equal": rows(r"D &= \frac{u(x)}{u(x) + v(x)}", r"&= \frac{u(x)}{2 u(x)}"),
    "matrices that commute by the words": "The two matrices commute, so "
    + rows(r"(A + B)^2 &= A^2 + A B + B A + B^2", r"&= A^2 + 2 A B + B^2"),
    "a sigmoid of a difference": rows(r"P &= 1 - \sigma(r - s)", r"&= \sigma(s - r)", r"&= \sigma(-(r - s))"),
    "a constant that swallows a term": rows(
        r"L &= (u - m)^2 + m^2 + C", r"&= 2 m^2 - 2 u m + C", r"&= 2 m (m - u) + C"
    ),
    "a variance that is a mean square": rows(r"I(a) &= \operatorname{Var}(l'(a))", r"&= E[l'(a)^2]", r"&= -E[l''(a)]"),
    "an indicator that loses its square": "Here $b$ is an indicator. "
    + rows(r"V &= E[b^2 u^2] - m^2", r"&= E[b u^2] - t^2"),
    "a count whose moments mix their powers": rows(r"V &= E[K (K - 1)] + E[K] - E[K]^2", r"&= r^2 + r - s"),
    "a counterpart with another factor": (
        "A real channel carries $$C = \\tfrac12 \\log(1 + r)$$ and a complex one $$C = \\log(1 + r)$$"
    ),
    "a fact that brings a minus sign": rows(r"w &= u + h u_t + S", r"&= u - c h u_x + S"),
    "a member that is the opposite of another": rows(
        r"E &= \frac{q_1}{r_1} - \frac{q_2}{r_2}", r"&= \frac{q_1}{r_1} + \frac{q_1}{r_2}"
    ),
    "indices that are turned round, with the sign": rows(
        r"W &= W_0 + \frac{g^2}{h \nu_{ab}}", r"&= W_0 - \frac{g^2}{h \nu_{ba}}"
    ),
    "a total that only the words give": "The rates add. "
    + rows(r"V &= a x^2 + b y^2 - \frac{(a x + b y)^2}{c}", r"&= \frac{a b}{c} (x - y)^2"),
    "shares that add up to one": rows(r"e &= d - R d + R n", r"&= K d + R n"),
    "a property of something that has no letter": "The treatment is a dummy. "
    + rows(r"y &= a + b T + c T^2", r"&= a + (b + c) T"),
    "a cross term that equals a square": rows(r"V &= S - 2 m T + n m^2", r"&= S - n m^2"),
    "a step in time": r"$$\mathbf{u}(s + \frac{1}{2} h k) = \mathbf{u}(s - \frac{1}{2} h k) + h k g$$",
    "indices that are turned round": rows(
        r"W &= \sum_a u_a \otimes K_a + \frac{1}{2} \sum_b u_b \otimes \sum_a G_{ab}",
        r"&= \sum_a u_a \otimes K_a - \frac{1}{2} \sum_b u_b \otimes \sum_a G_{ba}",
    ),
    "signs for a label": r"$$c_{--} = c_0 - d$$",
    "the values at which an iteration starts": "From $u = 0$, $v = 0$ the method finds the solution $u = 0.37$.",
    "the same rate in another model": (
        r"$$\frac{\partial H}{\partial s} = -\sum_k c_k (a_k - b_k)$$ The squared lengths are held too, so"
        r" $$\frac{\partial H}{\partial s} = -2 \sum_k c_k (a_k - b_k)$$"
    ),
    "a factor that is the length of a sum": r"Therefore $$\sum_i (a + b)^2 c = n (a + b)^2 c$$",
    "the prior mean after the posterior": (
        "Let $r \\sim \\mathrm{Beta}(a, b)$. The posterior is $$r \\mid k \\sim \\mathrm{Beta}(a + k, b + 1)$$"
        " Thus $$E[r] = \\frac{a}{a + b}$$"
    ),
    "two cases, respectively": "That is, "
    + rows(r"g(u) &= c \sqrt{u}", r"g(u) &= c \sqrt{u (1 - u)}")
    + " for the walk and the bridge respectively.",
    "a term whose name loses its prime": rows(
        r"c &= m_4 - 4 a m_3^{\prime} + 6 a^2 m_2^{\prime} - 3 a^4", r"&= m_4 - 4 a m_3 - 6 a^2 m_2 - a^4"
    ),
    "a double index of which one counts": "$$y = b_1 z_{01} + b_2 z_{02} + \\dots + b_m z_{0m}$$",
    "a recurrence that is unrolled": rows(r"C(m) &= C(m - 1) + k", r"&= C(m - 2) + 2k"),
    "a wedge product turned round": rows(
        r"\eta &= u \, a \wedge b + v \, c \wedge a", r"&= u \, a \wedge b - v \, a \wedge c"
    ),
    "an integral against a measure": "$$I = \\int h(x) \\, d\\nu$$",
    "an integral along a path": "$$A = \\int_0^T c(x) \\, dt$$",
    "totals of groups over the number of items": "$$q = \\frac{1}{N} \\sum_{k=1}^K Q_k$$",
    "indices that the sentence ties": "If shop $i$ lies in town $j$, its tax is $$t_i = 2 r_j$$",
    "the counterpart of the formula above": (
        "A converging lens has $$G = \\frac{a (b + c)}{1 + a^2 b} - \\frac{c d}{b + d}$$"
        " A diverging one has $$G = \\frac{a (b + c)}{1 + a^2 b} - \\frac{c d}{b - d}$$"
    ),
    "an optimum at the end of its range": "Minimise $c(q) = (q - 2)^2$ over $q \\ge 5$. The solution is $$q^* = 5$$",
    "an equivalent objective": (
        "The cost is $$C = (u - a v)^2 + b a^2$$ Equivalently we minimise $$C = 3 (u - a v)^2 + 3 b a^2$$"
    ),
    "a first member that is given after the sum": (
        "The inputs are $u_1, \\dots, u_m$. We form $$s = \\sum_{j=0}^m c_j u_j$$ where $u_0 = 1$."
    ),
    "a square of what is 0 or 1": "Each $b$ is 0 or 1, so "
    + rows(r"(c b + d)^2 &= c^2 b^2 + 2 c d b + d^2", r"&= c^2 b + 2 c d b + d^2"),
    "a question for which values it holds": "For which $u$ and $v$ do we have $$(u - v)^2 = u^2 - v^2$$",
    "a law that the sentence changes": (
        "Let $K \\sim \\mathrm{Poisson}(4)$. For a busier day with $r = 9$ we get $$\\mathbb{E}[K] = 9$$"
    ),
    "a derivative that lowers a power": rows(
        r"Z &= K(a) \, \frac{\partial}{\partial u} (u - m + s)^2 + R", r"&= 2 L(b) \, (u - m + s) + R"
    ),
    "a sign that goes with an inverse": rows(
        r"H &= c(n) + \frac{1}{2} \log |(s M)^{-1}| + r", r"&= e(k) - \frac{1}{2} \log |(s M)| + r"
    ),
    "a shifted limit": rows(r"S &= \sum_{k=1}^{n+1} a(k) b(k) + r", r"&= \sum_{k=1}^{n-1} a(k) b(k) + t"),
    "powers that run down as indices run up": "$$p = a_1 x^1 + a_2 x^2 + \\dots + a_n x^{n}$$",
    "neighbouring indices": "$$s = u_1 u_2 + u_2 u_3 + \\dots + u_{n-1} u_n$$",
    "two lists in one": "$$v = (u_1, \\dots, u_d, U_1, \\dots, U_d)$$",
    "a last term of its own": "$$y = c_1 z_1 + c_2 z_2 + \\dots + \\epsilon$$",
    "a softmax that reuses its index": "$$p_i = \\frac{e^{z_i}}{\\sum_i e^{z_i}}$$",
    "a position that varies with time": "$$u(t) = -K x$$ $$J = \\int_0^T x^2 \\, dt$$",
    "a derivative by a variance": "$$g = \\frac{\\partial \\ell}{\\partial \\sigma^2}$$",
    "a symmetric matrix": r"$$C = \begin{pmatrix} c_{11} & c_{12} \\ c_{12} & c_{22} \end{pmatrix}$$",
    "a prior marked with a minus": "$$m = P^- h + e^2 3^2$$",
    "two members of one family": "$$g_i = -2 g_j$$",
    "the next example's numbers": (
        "$$s_t = c \\sum_{j=1}^{9} s_{t-j} + w_t - a u_t$$\n\n## Second\n\n"
        "$$s_t = c \\sum_{j=1}^{99} s_{t-j} + w_t - a u_t$$"
    ),
    "a list of conditions": "Given $U_1 = u_1, \\dots, U_m = u_m$, we go on.",
    "a member 0 that came later": "The counts are $g_1, \\dots, g_m$, and $g_0$ is unseen. $$S = \\sum_{k=0}^m g_k$$",
    "the next entry of a catalogue": (
        "$$M(k) = \\frac{s^k \\Gamma(a + k/t)}{\\Gamma(a)}$$\n\n## Its inverse\n\n"
        "$$M(k) = \\frac{s^k \\Gamma(a - k/t)}{\\Gamma(a)}$$"
    ),
    "a bracket that is opened": rows(r"V &= |(u - w) + c \, g(w)| + K", r"&= |u - (w - c \, g(w))| + L"),
    "a sum that takes turns": "$$S = u_1 - u_2 + \\dots - u_m$$",
    "two cases of an equation": "There are two cases. $$u - 2 = 7$$ $$u - 2 = -7$$",
    "the imaginary unit in words": "Here $j$ is the imaginary unit, and $$|u + j v|^2 = (u + j v)(u - j v)$$",
    "a least value": "$$Q^* = \\min_\\beta Q(\\beta)$$",
    "a chain rule through a sum's index": (
        "$$\\frac{\\partial C}{\\partial w_j} = \\frac{\\partial C}{\\partial z} \\frac{\\partial z}{\\partial w_j}$$"
    ),
    "a mean weighted by the population": "$$m = \\frac{1}{N} \\sum_{k=1}^n \\frac{u_k}{\\pi_k}$$",
    "a bias that is broadcast": (
        "Let $X \\in \\mathbb{R}^{n \\times d}$, $W \\in \\mathbb{R}^{d \\times h}$ and"
        " $b \\in \\mathbb{R}^{1 \\times h}$. Define $$H = X W + b$$"
    ),
    "the other root": (
        "One root is $$r = \\frac{-b + \\sqrt{b^2 - 4 a c}}{2 a} + k$$ The second is"
        " $$r = \\frac{-b - \\sqrt{b^2 - 4 a c}}{2 a} + k$$"
    ),
    "a projection's square": (
        "Let $P$ be a projection matrix. $$u^\\top P^2 (u - v + w) = u^\\top P u - u^\\top P (v - w)$$"
    ),
}


@pytest.mark.parametrize("kind", SLIPS)
def test_a_slip_raises_one_alarm_and_the_right_line_none(kind):
    text, right, wrong, evidence = SLIPS[kind]
    assert text.count(right) == 1
    assert alarms(text) == []
    assert [found.evidence for found in alarms(text.replace(right, wrong))] == [evidence]


@pytest.mark.parametrize("kind", LOOK_ALIKES)
def test_a_look_alike_is_left_alone(kind):
    assert alarms(LOOK_ALIKES[kind]) == []


@pytest.mark.parametrize("kind", SLIPS)
def test_no_such_fix_is_written_unasked(kind):
    text, right, wrong, _ = SLIPS[kind]
    assert not any(found.fix and found.fix.certain for found in alarms(text.replace(right, wrong)))


def test_a_miscopied_part_is_put_back():
    text = rows(r"W &= (q - r)^{2} \, m \, u(a) + R", r"&= (q - r) \, m \, u(b) + S", r"&= (q - r)^{2} m \, u(c)")
    (found,) = alarms(text)
    assert r"&= (q - r)^{2} \, m \, u(b)" in with_fix(text, found.fix)


def test_a_concluded_result_is_no_definition():
    assert last("A long calculation gives $$v = \\frac{a}{a + b}$$").verdict == "unchecked"
    assert last("The share is $$v = \\frac{a}{a + b}$$").verdict == "definition"


def test_a_definition_may_be_recalled_but_a_claim_is_not_proved_by_repeating_it():
    recalled = rows("r &= u + v", "&= v + u")
    assert findings("Define $$r = u + v$$ Now " + recalled)[1].verdict in CONFIRMED
    assert findings("It turns out that $$r = u + v$$ Now " + recalled)[1].verdict not in CONFIRMED


def test_what_is_proportional_stays_so():
    text = "$$p(s \\mid y) \\propto s^a s^y$$ Hence $$p(s \\mid y) \\propto s^{a + y}$$"
    assert last(text).verdict in CONFIRMED
    assert last(text.replace("a + y", "a - y")).alarm


def test_a_conditional_variance_is_not_confirmed_as_the_marginal_one():
    law, claim = r"$k \mid r \sim \mathrm{Binomial}(8, r)$.", r" Then $$\operatorname{Var}(k) = 8 r (1 - r)$$"
    assert last("Let " + law + claim).verdict in CONFIRMED
    assert last(r"Let $r \sim \mathrm{Beta}(3, 1)$ and " + law + claim).verdict == "unchecked"


def test_a_wrong_constant_factor_is_an_alarm():
    step = rows(r"c &= \frac{3 g(u) \, (8 v^2 - 8 u^2)}{u + v}", r"&= FACTOR g(u) \, (v - u)")
    assert last(step.replace("FACTOR", "24")).verdict in CONFIRMED
    assert last(step.replace("FACTOR", "11")).evidence == "derived"


def test_a_slip_is_found_in_a_step_whose_reading_is_not_sure():
    total = r"&= P(B \mid H = 1) P(H = 1) SIGN P(B \mid H = 0) P(H = 0)"
    assert last(rows("c &= P(B)", total.replace("SIGN", "+"))).verdict in CONFIRMED
    assert last(rows("c &= P(B)", total.replace("SIGN", "-"))).alarm


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Define\n" + rows("c_1 &= u + v", "c_2 &= u v", "NAME &= u - w"), "c_3", "c_2"),
        ("The balance equations are\n" + rows("h(L) &= 1 + p \\, h(R)", "NAME &= 2 + q \\, h(L)"), "h(R)", "h(L)"),
        (r"$$\prod_{j=m}^{n} (2 NAME) = 2^{n} \prod_{j=m}^{n} z_j$$", "z_j", "z_m"),
        (r"$$P(U) \le \sum_{j=1}^m NAME (A_j) \le m c$$", "P", r"\le"),
        (r"$$H = \sum_{k \in K} g(k) \ln h(k) = g(0) \ln h(0) + NAME$$", r"g(1) \ln h(1)", r"g(0) \ln h(0)"),
        (r"$$r[k] = \begin{cases} 1 & 0 NAME k < L \\ 0 & \text{otherwise} \end{cases}$$", r"\le", r"\ge"),
        (r"$$(D u)_j = \frac{u_{j+1} - NAME}{2h}$$", "u_{j-1}", "u_{j+1}"),
    ],
    ids=[
        "a numbered row",
        "a row of a system",
        "a limit for the index",
        "a sum with no terms",
        "a term twice",
        "a range",
        "a stencil",
    ],
)
def test_what_was_copied_and_not_adapted_is_seen_without_values(text, right, wrong):
    assert not alarms(text.replace("NAME", right))
    assert alarms(text.replace("NAME", wrong))


def test_a_name_that_comes_from_nowhere_in_a_step_may_stand_for_a_number():
    step = rows(r"t &= \frac{a - b}{\sqrt{c + a^2}}", r"&= \frac{(m - NAME)(a - b)}{(m - 2) \sqrt{c + a^2}}")
    assert last("Let $w$ be a weight. " + step.replace("NAME", "2")).verdict in CONFIRMED
    assert last("Let $w$ be a weight. " + step.replace("NAME", "w")).fix.message == "change w to 2"


@pytest.mark.parametrize(
    ("row", "is_right"),
    [
        (r"&= \mathcal{T}\{w\} + a_1 b_1 u + c_1 d_1 v^2 + z", True),
        (r"&= \mathcal{T}\{w\} + a_1 b_1 u - c_1 d_1 v^2 + z", False),
        (r"&= \mathcal{T}\{w\} + a_1 b_1 u + c_1 d_1 v^3 + z", False),
    ],
)
def test_a_part_is_compared_where_the_rest_of_its_step_is_beyond_us(row, is_right):
    assert (not alarms(rows(r"q &= m \star n + a_1 b_1 u + c_1 d_1 v^2", row))) is is_right


def test_a_minus_that_is_multiplied_out_is_no_slip():
    assert not alarms(rows(r"q &= m \star n - (a_1 b_1 u - c_1 d_1 v)", r"&= \mathcal{T}\{w\} - a_1 b_1 u + c_1 d_1 v"))


@pytest.mark.parametrize(("sign", "is_right"), [("+", True), ("-", False)])
def test_a_sign_is_found_in_a_step_that_has_the_function_of_its_head_again(sign, is_right):
    below = rf"P(T \mid D = 1) P(D = 1) {sign} P(T \mid D = 0) P(D = 0)"
    above = r"P(T \mid D = 1) P(D = 1)"
    text = rows(rf"P(D = 1 \mid T) &= \frac{{{above}}}{{P(T)}}", rf"&= \frac{{{above}}}{{{below}}}")
    assert (not alarms(text)) is is_right
