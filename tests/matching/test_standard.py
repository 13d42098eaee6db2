"""Formulas beside the library's results: what is vouched for, what is an alarm, and what is neither."""

import pytest

from tests.checking.notes import findings, with_fix

FILTER = r"""## The Kalman filter

The state moves by $s_k = G s_{k-1} + w_k$ with $w_k \sim \mathcal{N}(0, W)$, and we see
$z_k = C s_k + v_k$ with $v_k \sim \mathcal{N}(0, V)$.

"""
BLOCKS = "## Conditioning\n\nFor jointly Gaussian blocks, the conditional distribution has\n"


def judged(lead, formula):
    return [found for found in findings(f"{lead}\n$${formula}$$\n") if found.display][-1]


# The text before it, the formula, and each slip as (right, wrong).
QUOTED = [
    (
        FILTER + "The gain is",
        r"L_k = \Sigma_{k|k-1} C^T (C \Sigma_{k|k-1} C^T + V)^{-1}",
        [("+ V", "+ W"), ("+ V", "- V"), (")^{-1}", ")"), ("C^T (", "C (")],
    ),
    (
        FILTER + "The state update is",
        r"\hat s_k = \hat s_k^- + K_k (z_k - C \hat s_k^-)",
        [("z_k -", "z_k +"), ("+ K_k", "- K_k")],
    ),
    (
        FILTER + "The covariance update is",
        r"P_k = P_k^- - K_k S_k K_k^\top",
        [("- K_k S", "+ K_k S"), (r"K_k^\top", "K_k")],
    ),
    (
        BLOCKS,
        r"\Sigma_{1|2} = \Sigma_{11} - \Sigma_{12} \Sigma_{22}^{-1} \Sigma_{21}",
        [
            ("- ", "+ "),
            ("^{-1}", ""),
            (r"\Sigma_{12} \Sigma_{22}^{-1} \Sigma_{21}", r"\Sigma_{21} \Sigma_{22}^{-1} \Sigma_{12}"),
        ],
    ),
    (
        "In Gaussian process regression the predictive mean is",
        r"\mu_* = k(x_*, X) (k(X, X) + \sigma_n^2 I)^{-1} y",
        [("+", "-"), ("^{-1}", ""), (r"\sigma_n^2", r"\sigma_n")],
    ),
    (
        "A Weibull lifetime has the density",
        r"f(t) = \frac{c}{b} \left(\frac{t}{b}\right)^{c-1} \exp\left(-(t/b)^c\right)",
        [("c-1", "c+1"), ("-(t/b)", "(t/b)"), (r"\frac{c}{b}", r"\frac{b}{c}")],
    ),
    (
        "The softmax turns scores into probabilities:",
        r"\operatorname{softmax}(u)_c = \frac{\exp(u_c)}{\sum_{m=1}^M \exp(u_m)}",
        [(r"{\exp(u_c)}", r"{\exp(-u_c)}"), (r"\sum", r"\prod")],
    ),
    (
        "Gradient descent repeats",
        r"w_{n+1} = w_n - \gamma \nabla F(w_n)",
        [(r"- \gamma", r"+ \gamma")],
    ),
    (
        "Q-learning makes the update",
        r"Q(x, u) \leftarrow Q(x, u) + \eta \left(r + \beta \max_{u'} Q(x', u') - Q(x, u)\right)",
        [("- Q(x, u)", "+ Q(x, u)"), ("r +", "r -")],
    ),
    (
        "The Kullback-Leibler divergence is",
        r"D(f \| g) = \int f(t) \log\frac{f(t)}{g(t)} \, dt",
        [(r"\frac{f(t)}{g(t)}", r"\frac{g(t)}{f(t)}")],
    ),
    (
        "## Uniform\n\nOn the interval from $c$ to $d$,",
        r"\operatorname{Var}(U) = \frac{(d - c)^2}{12}",
        [(")^2", ")"), ("d - c", "d + c")],
    ),
    (
        "The $t$ statistic of the sample is",
        r"T = \frac{\bar Y - m_0}{S / \sqrt{k}}",
        [("S / ", "S "), ("Y - ", "Y + ")],
    ),
    (
        "The sample standard deviation is",
        r"s = \sqrt{\frac{1}{m - 1} \sum_{j=1}^m (y_j - \bar y)^2}",
        [(r"\sqrt", ""), ("m - 1", "m + 1")],
    ),
    (
        "A differentiable convex function has",
        r"g(v) \ge g(u) + \langle \nabla g(u), v - u \rangle",
        [(r"\ge", r"\le"), ("v - u", "v + u")],
    ),
    (
        "Chebyshev's inequality says that",
        r"P(|Y - m| \ge c) \le \frac{\operatorname{Var}(Y)}{c^2}",
        [("c^2", "c"), (r"\le", r"\ge")],
    ),
    (
        "The TD(0) update is",
        r"V(S_t) \leftarrow V(S_t) + \alpha [R_{t+1} + \gamma V(S_{t+1}) - V(S_t)]",
        [(") - V(S_t)]", ")] - V(S_t)")],
    ),
    (
        "The binary cross-entropy is",
        r"J = -\frac{1}{m} \sum_{i=1}^m [y_i \log a_i + (1 - y_i) \log (1 - a_i)]",
        [("(1 - y_i)", "1 - y_i"), (r"\log (1 - a", "(1 - a")],
    ),
    (
        "A Poisson count has",
        r"P(N = n) = \frac{\mu^n e^{-\mu}}{n!}",
        [(r"\mu^n", r"n^\mu"), (r"{-\mu}", "{-n}")],
    ),
    (
        "The Bellman equation is",
        r"v(s) = \sum_a \pi(a|s) \sum_{s', r} p(s', r | s, a) [r + \gamma v(s')]",
        [("v(s')", "v(s)")],
    ),
    (
        "Value iteration sets",
        r"V_{k+1}(s) = \max_a \sum_{s'} P(s' \mid s, a) [R(s, a, s') + \gamma V_k(s')]",
        [(r"+ \gamma", r"- \gamma")],
    ),
    (
        "The Runge-Kutta method ends with",
        r"u_{n+1} = u_n + \frac{\Delta t}{6} (k_1 + 2 k_2 + 2 k_3 + k_4)",
        [("{6}", "{4}")],
    ),
    (
        "Without indices on the sums, the sample correlation is",
        r"r = \frac{\sum (u_i - \bar u)(v_i - \bar v)}{\sqrt{\sum (u_i - \bar u)^2 \sum (v_i - \bar v)^2}}",
        [(r"\bar v)^2", r"\bar u)^2")],
    ),
    (
        "A delay turns the phase of the Fourier transform:",
        r"\mathcal{F}\{g(t - t_0)\} = G(\omega) e^{-j \omega t_0}",
        [("-j", "j")],
    ),
    (
        "HMC accepts the proposal with the ratio",
        r"a = \exp(H(x, v) - H(x^*, v^*))",
        [("H(x, v) - H(x^*, v^*)", "H(x^*, v^*) - H(x, v)")],
    ),
    (
        "Scaled dot-product attention is",
        r"\text{Attention}(Q, K, V) = \text{softmax}\left(\frac{Q K^T}{\sqrt{d_k}}\right) V",
        [(r"\sqrt{d_k}", "d_k"), ("K^T", "K")],
    ),
    (
        r"With the Lagrangian $L = \dot{r}^2 / 2 - U(r)$, the Hamiltonian is",
        r"H = \dot{r} \frac{\partial L}{\partial \dot{r}} - L",
        [("- L", "+ L")],
    ),
]


@pytest.mark.parametrize(("lead", "formula"), [case[:2] for case in QUOTED])
def test_a_named_result_matches_in_the_authors_letters(lead, formula):
    found = judged(lead, formula)
    assert found.matches and not found.alarm


@pytest.mark.parametrize(
    ("lead", "formula", "right", "wrong"), [(*case[:2], *slip) for case in QUOTED for slip in case[2]]
)
def test_one_slip_from_it_is_suspect_and_its_fix_matches(lead, formula, right, wrong):
    assert formula.count(right) == 1
    text = f"{lead}\n$${formula.replace(right, wrong)}$$\n"
    (found,) = (found for found in findings(text) if found.alarm)
    assert (found.verdict, found.evidence, found.matches, found.fix.certain) == ("suspect", "standard", None, False)
    assert findings(with_fix(text, found.fix))[-1].matches


@pytest.mark.parametrize(
    ("lead", "formula"),
    [
        ("We compute", r"L = \Sigma C^T (C \Sigma C^T + V)^{-1}"),  # nothing names it
        ("A gamma distribution with shape $k$ and rate $r$ has", r"\operatorname{Var}(T) = k / r"),  # its mean
        ("A gamma distribution with shape $k$ and rate $r$ has", r"E[T] = k r"),  # as if by its scale
        (r"Let $T \sim \mathrm{Gamma}(k, r)$. Then", r"E[T] = r / k"),
        (r"Let $N$ be Poisson with mean $\lambda$, and $M = 2N$. Then", r"\operatorname{Var}(M) = \lambda"),
        ("In Bayesian linear regression the posterior covariance is", r"S_N = \alpha I + \beta \Phi^T \Phi"),
        ("The Kullback-Leibler divergence is", r"\mathrm{KL}(q \| p) = \sum_x p(x) \log\frac{p(x)}{q(x)}"),
        ("The TD error is", r"\delta = r + \gamma V(s) - V(s')"),
        ("The sample variance is", r"s^2 = \frac{1}{m - 1} \sum_{i=1}^n (x_i - \bar x)^2"),
        ("The sample covariance is", r"c = \frac{1}{n - 1} \sum_{i=1}^n (u_i - \bar v)(v_i - \bar u)"),
        ("The Cauchy-Schwarz inequality says", r"|\langle a, b \rangle| \ge \|a\| \|b\|"),
        ("Backpropagation computes", r"\delta^{(l)} = (W^{(l+1)} \delta^{(l+1)}) \odot g'(z^{(l)})"),
        ("Recall momentum. RMSProp keeps", r"r_t = \rho r_{t-1} + (1 - \rho) g_t"),
        ("Hoeffding's inequality gives", r"P(|\bar Y - \mu| \ge c) \le e^{-2 n c^2}"),  # the one-sided bound
        ("The cross-entropy is", r"H(p, q) = -\sum_z q(z) \log p(z)"),
        ("A Weibull law has", r"F(t) = 1 - \exp(-(t / k)^\lambda)"),
        ("By the law of cosines,", r"a^2 = b^2 + c^2 - 2 b c \cos C"),
        ("Newton's method for a root of $g$ is", r"u_{n+1} = u_n - \frac{g'(u_n)}{g''(u_n)}"),
        ("From the confusion matrix,", r"\text{recall} = \frac{TP}{TP + FP}"),
        ("The centred difference is", r"u'(x) \approx \frac{u_{j+1} - u_{j-1}}{h}"),
        ("An exponential law has", r"f(t) = \begin{cases} \lambda e^{-\lambda t} & t < 0 \\ 0 & t \ge 0 \end{cases}"),
        ("True or false: the Kalman gain is", r"K = P H^T (H P H^T + R)^{-1}"),
    ],
)
def test_nothing_else_is_vouched_for(lead, formula):
    assert judged(lead, formula).matches is None


@pytest.mark.parametrize(
    ("lead", "formula"),
    [
        ("We compute", r"K = P H^T (H P H^T - R)^{-1}"),
        ("A common mistake is to write the Kalman gain as", r"K = P H^T (H P H^T - R)^{-1}"),
        ("Our modified Kalman gain is", r"K = P H^T (H P H^T + 2 R)^{-1}"),
        ("Without noise the Kalman gain is", r"K = P H^T (H P H^T)^{-1}"),
        ("With the data as columns, the least squares estimate is", r"\hat\beta = (X X^T)^{-1} X y"),
        ("We minimise the mean squared error", r"L = \frac{1}{4 n} \sum_{i=1}^n (y_i - \hat y_i)^2"),
        ("The folded normal distribution has", r"f(x) = \frac{2}{\sqrt{2 \pi}} e^{-x^2 / 2}"),
        ("A concave function, unlike a convex function, has", r"f(y) \le f(x) + \nabla f(x)^T (y - x)"),
        ("For the sample mean we first add up the data,", r"t = \sum_{i=1}^n t_i"),
        ("By the Schur complement, the first block of the inverse is", r"N = (A - B D^{-1} C)^{-1}"),
        ("With a step length, Newton's method sets", r"u^* = u_0 - a d"),
        ("By the law of cosines the resultant has", r"R^2 = u^2 + v^2 + 2 u v \cos\phi"),
        ("For the AR(1) process $u_t + a u_{t-1} = c + w_t$, the stationary mean is", r"\mu = \frac{c}{1 + a}"),
        ("The cosine schedule rises during warm-up:", r"\eta_t = \frac{\eta_0}{2} (1 - \cos\frac{\pi t}{T})"),
        ("With a cost $c$, the TD error is", r"\delta = -c + \gamma V(s') - V(s)"),
        ("At half the temperature, the Langevin step is", r"x_{t+1} = x_t - h \nabla U(x_t) + \sqrt{h} \, \xi_t"),
        ("The residuals come from the model", r"y = X \beta + \varepsilon"),
        ("The standard error of the sum is", r"\mathrm{SE} = \sigma \sqrt{n}"),
        ("The third moment, like the variance, is", r"m = \sum_x (x - \mu)^3 p(x)"),
        (
            "Run backwards, the heat equation is",
            r"\frac{\partial u}{\partial t} = -k \frac{\partial^2 u}{\partial x^2}",
        ),
        (
            r"We take the Fourier transform $$F(k) = \int f(x) e^{i k x} dx.$$ It has",
            r"\mathcal{F}\{f(x - a)\} = e^{i k a} F(k)",
        ),
        ("A step of gradient descent changes the loss to", r"L(w + v) \approx L(w) + v \cdot \nabla L(w)"),
        ("The softmax with weights is", r"p_i = \frac{c_i e^{z_i}}{\sum_j c_j e^{z_j}}"),
    ],
)
def test_a_variant_or_a_quotation_is_no_alarm(lead, formula):
    assert not judged(lead, formula).alarm


@pytest.mark.parametrize(
    ("lead", "formula", "right", "wrong"),
    [
        (
            "An exponential law has the density",
            r"f(t) = \begin{cases} \lambda e^{-\lambda t} & t \ge 0 \\ 0 & \text{otherwise} \end{cases}",
            "{-",
            "{",
        ),
        ("The algebraic Riccati equation is", "F^T S + S F - S G R^{-1} G^T S + Q = 0", "R^{-1}", "R"),
        ("Ridge regression finds", r"\hat w = \arg\min_w \|y - X w\|^2 + \lambda \|w\|^2", "+", "-"),
        ("By Taylor,", r"f(x + h) = f(x) + f'(x) h + \frac{1}{2} f''(x) h^2 + O(h^3)", "h^2", "h"),
    ],
)
def test_a_slip_is_found_where_the_result_is_not_the_right_side(lead, formula, right, wrong):
    assert not judged(lead, formula).alarm
    assert judged(lead, formula.replace(right, wrong)).alarm


@pytest.mark.parametrize(
    "text",
    [
        "We obtain\n$$%s \\label{eq:kalman_gain}$$\n",
        "We obtain\n$$%s$$\nThis matrix is called the Kalman gain.\n",
        "# The Kalman filter\n\n## Its third step\n\nWe obtain\n$$%s$$\n",
    ],
)
def test_a_label_a_later_sentence_or_a_chapter_names_a_result(text):
    assert findings(text % "K = P H^T (H P H^T - R)^{-1}")[-1].evidence == "standard"


def test_the_authors_definition_chooses_between_variants():
    lead = r"Take the Householder reflection $$H = I - 2 \frac{v v^T}{v^T v}$$ with $$v = x %s \|x\| e_1.$$ Then"
    assert judged(lead % "-", r"H x = \|x\| e_1").matches == "householder"
    assert judged(lead % "+", r"H x = \|x\| e_1").alarm


def test_a_lost_dot_is_found_by_the_name_nearby():
    lead = "The Lagrangian is\n$$L = m \\dot{q}^2 / 2 - U(q).$$\nSo the Hamiltonian is"
    assert judged(lead, r"H = q \frac{\partial L}{\partial q} - L").fix.message == r"change q to \dot{q}"


def test_a_variant_that_the_sentence_rules_out_does_not_match():
    formula = r"s^2 = \frac{1}{m} \sum_{j=1}^m (u_j - \bar{u})^2"
    assert judged("The sample variance is", formula).matches == "sample-variance"
    assert judged("The unbiased sample variance is", formula).matches is None


def test_the_alarm_shows_the_result_in_the_authors_letters():
    found = judged(FILTER + "The Kalman gain is", r"L = M C^T (C M C^T - V)^{-1}")
    assert found.detail == "the Kalman gain: L = MC^T(CMC^T+V)^{-1}"


def test_a_heading_calls_up_only_its_own_law():
    text = "## Fisher information\n\n### The Poisson law\n\nOne count has\n$$I(r) = %s$$\n"
    assert findings(text % "1 / r")[-1].matches == "poisson-information"
    assert findings(text % "1 / r^2")[-1].matches is None


@pytest.mark.parametrize(
    ("its_own", "another", "formula"),
    [
        ("A forward difference gives", "A central difference gives", r"g'(t) \approx \frac{g(t + h) - g(t)}{h}"),
        ("Euler's method steps by", "The implicit Euler method steps by", "u_{k+1} = u_k + h f(t_k, u_k)"),
        ("The geometric law has", "The geometric law of the failures has", r"E[N] = \frac{1}{p}"),
        (
            "The sample mean has",
            "For correlated data the sample mean has",
            r"\operatorname{Var}(\bar Y) = \sigma^2 / m",
        ),
        ("Ridge regression minimises", "So much for ridge. The lasso minimises", r"J = \|y - Xw\|^2 + \lambda \|w\|^2"),
    ],
)
def test_a_result_does_not_match_where_the_text_asks_for_another(its_own, another, formula):
    assert judged(its_own, formula).matches
    assert judged(another, formula).matches is None


def test_newtons_step_may_be_doubled_at_a_double_root():
    assert not judged("At a double root, Newton's method takes", "t_{k+1} = t_k - 2 g(t_k) / g'(t_k)").alarm


@pytest.mark.parametrize(
    ("lead", "formula"),
    [
        ("We report the mean squared error, and", r"\text{offset} = \frac{1}{n} \sum_{i=1}^n (y_i - f_i)"),
        ("The sample size is", r"n = \left(\frac{z + w}{m}\right)^2"),
        ("Beside the hazard rate we have the survival", r"S(t) = S^*(t) f(t)"),
    ],
)
def test_a_formula_for_another_quantity_is_no_slip_from_a_result(lead, formula):
    assert not judged(lead, formula).alarm
