"""Inputs at which the formula as written overflows or cancels. The expected values come from mpmath and SciPy."""

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

import derive

pytestmark = pytest.mark.filterwarnings("error")

COUNTS = [r"let n, k \in \mathbb{N}"]
POSITIVE = [r"let a, b \in \mathbb{R}_{>0}"]
SCALAR = [
    (r"\log(1 + e^x)", [], [800], lambda x: mp.log(1 + mp.e**x)),
    (r"\log(1 + e^x)", [], [-50], lambda x: mp.log(1 + mp.e**x)),
    (r"\frac{1}{1 + e^{-x}}", [], [-700], lambda x: 1 / (1 + mp.e**-x)),
    (r"\frac{e^x}{1 + e^x}", [], [900], lambda x: mp.e**x / (1 + mp.e**x)),
    (r"\frac{e^x}{(1 + e^x)^2}", [], [400], lambda x: mp.e**x / (1 + mp.e**x) ** 2),
    (r"\log\left(1 - \frac{1}{1 + e^{-x}}\right)", [], [100], lambda x: mp.log(1 - 1 / (1 + mp.e**-x))),
    (r"\frac{d}{dx} \log(1 + e^{-x})", [], [60], lambda x: -1 / (1 + mp.e**x)),
    (r"\frac{e^x - e^{-x}}{e^x + e^{-x}}", [], [-900], mp.tanh),
    (r"\frac{e^x}{e^x + e^y}", [], [1000, 1002], lambda x, y: 1 / (1 + mp.e ** (y - x))),
    (r"\log(e^x - e^y)", [], [1002, 1000], lambda x, y: mp.log(mp.e**x - mp.e**y)),
    (r"\log(1 + x)", [], [1e-20], mp.log1p),
    (r"\frac{e^x - 1}{x}", [], [1e-20], lambda x: mp.expm1(x) / x),
    (r"\log(1 - e^{-x})", [], [1e-20], lambda x: mp.log(-mp.expm1(-x))),
    (r"\log(e^x - 1)", [], [900], lambda x: mp.log(mp.expm1(x))),
    (r"1 - (1 - p)^n", ["assume 0 < p < 1"], [1e-20, 5], lambda p, n: 1 - (1 - p) ** n),
    (r"\log \cosh x", [], [2000], lambda x: mp.log(mp.cosh(x))),
    (r"\log \Phi(x)", [], [-60], lambda x: mp.log(mp.ncdf(x))),
    (r"1 - \Phi(x)", [], [20], lambda x: mp.ncdf(-x)),
    (r"\frac{\mathcal{N}(x; 0, 1)}{\Phi(x)}", [], [-50], lambda x: mp.npdf(x) / mp.ncdf(x)),
    (r"p \log \frac{q}{p}", [], [0, 0.5], lambda p, q: 0),
    (r"\sum_{k=0}^n \frac{x^k}{k!}", [], [400, 100], lambda n, x: mp.e**x),
    (r"\log \Gamma(x)", [], [1e6], mp.loggamma),
    (r"\frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}", POSITIVE, [300, 2.5], mp.beta),
    (r"\frac{x^k e^{-x}}{k!}", [], [900, 1000], lambda x, k: x**k * mp.e**-x / mp.factorial(k)),
    (r"\frac{x^k}{k!}", [], [-300, 401], lambda x, k: x**k / mp.factorial(k)),
    (r"\log \binom{n}{k}", COUNTS, [10_000, 4000], lambda n, k: mp.log(mp.binomial(n, k))),
    (r"\binom{n}{k} p^k (1 - p)^{n - k}", [], [4000, 2000, 0.5], lambda n, k, p: mp.binomial(n, k) * p**n),
    (r"n^k", COUNTS, [10, 30], lambda n, k: n**k),
    (r"\sum_{j=1}^n j^{12}", COUNTS, [100], lambda n: mp.fsum(mp.mpf(j) ** 12 for j in range(101))),
]


@pytest.mark.parametrize(("latex", "given", "values", "exact"), SCALAR, ids=[row[0] for row in SCALAR])
def test_scalar_formulas(latex, given, values, exact):
    with mp.workdps(200):
        expected = float(exact(*map(mp.mpf, values)))
    assert derive.function(latex, given=given)(*values) == pytest.approx(expected, rel=1e-9, abs=0)


def definite(rng, size, scale=1.0):
    root = rng.normal(size=(size, 2 * size))
    return scale * (root @ root.T / size + np.eye(size))


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def test_determinants_too_large_for_floats(rng):
    given = [r"let A, B \in \mathbb{R}^{d \times d}", r"let S \in \mathbb{R}^{d \times d}, positive definite"]
    matrix = definite(rng, 200, 1e5)
    expected = np.log(np.linalg.eigvalsh(matrix)).sum()
    assert derive.function(r"\log \det A", given=given)(matrix) == pytest.approx(expected)
    assert derive.function(r"\log \sqrt{|2 S|}", given=given)(matrix / 2) == pytest.approx(expected / 2)
    assert derive.function(r"\frac{\det A}{\det B}", given=given)(matrix * 1.01, matrix) == pytest.approx(1.01**200)


def test_a_negative_determinant_has_no_logarithm():
    log_det = derive.function(r"\log \det A", given=[r"let A \in \mathbb{R}^{d \times d}"])
    with pytest.warns(RuntimeWarning):
        assert np.isnan(log_det([[0, 1], [1, 0]]))


def test_a_likelihood_written_as_a_product(rng):
    latex = r"\log \prod_{i=1}^m \frac{1}{\sqrt{2\pi v}} \exp\left(-\frac{(z_i - c)^2}{2 v}\right)"
    function = derive.function(latex, ["z", "c", "v"], [r"let z_i \in \mathbb{R} for i = 1..m", "assume v > 0"])
    data = 1e8 + rng.normal(size=5000)
    assert function(data, 1e8, 4.0) == pytest.approx(stats.norm(1e8, 2).logpdf(data).sum(), rel=1e-12)


def test_a_mixture_far_from_its_components(rng):
    given = [
        r"let x_i \in \mathbb{R}^d for i = 1..n",
        r"let m_c \in \mathbb{R}^d for c = 1..C",
        r"let V_c \in \mathbb{R}^{d \times d}, positive definite for c = 1..C",
        r"let w_c \in [0, 1] for c = 1..C",
    ]
    joint = r"w_# \mathcal{N}(x_i; m_#, V_#)"
    total = r"\sum_{j=1}^C " + joint.replace("#", "j")
    points, means, weights = 200 * rng.normal(size=(7, 3)), rng.normal(size=(4, 3)), np.array([0.5, 0, 0.2, 0.3])
    spreads = [definite(rng, 3) for _ in means]
    logs = np.array([stats.multivariate_normal(*law).logpdf(points) for law in zip(means, spreads, strict=True)])
    expected = special.logsumexp(logs, b=weights[:, None], axis=0)
    values, args = (points, means, spreads, weights), ["x", "m", "V", "w"]
    assert derive.function(rf"\sum_{{i=1}}^n \log {total}", args, given)(*values) == pytest.approx(expected.sum())
    shares = derive.function(rf"\frac{{{joint.replace('#', 'c')}}}{{{total}}}", args, given)(*values)
    np.testing.assert_allclose(shares, weights[:, None] * np.exp(np.minimum(logs - expected, 700)), rtol=1e-8)


def test_a_divergence_between_far_off_normals(rng):
    given = [r"let a, b \in \mathbb{R}^d", r"let S \in \mathbb{R}^{d \times d}, positive definite"]
    latex = r"E[\log \mathcal{N}(x; a, S) - \log \mathcal{N}(x; b, S)]"
    divergence = derive.function(latex, ["a", "b", "S"], [*given, r"let x \sim \mathcal{N}(a, S)"])
    gap, spread = np.array([1.0, -2, 3]), definite(rng, 3)
    assert divergence(1e9 + gap, np.full(3, 1e9), spread) == pytest.approx(gap @ np.linalg.solve(spread, gap) / 2)


def test_cross_entropy_of_large_scores():
    given = [r"let Z \in \mathbb{R}^{n \times C}", r"let y_i \in \{1, \ldots, C\} for i = 1..n"]
    loss = derive.function(r"-\sum_{i=1}^n \log \frac{e^{Z_{i, y_i}}}{\sum_{c=1}^C e^{Z_{ic}}}", ["Z", "y"], given)
    assert loss([[1000, 0], [3000, 3000]], [2, 1]) == pytest.approx(1000 + np.log(2))


def test_entropy_with_an_impossible_outcome():
    entropy = derive.function(r"-\sum_{i=1}^n q_i \log q_i", given=[r"let q \in \mathbb{R}^n"])
    assert entropy([0.5, 0, 0.5]) == pytest.approx(np.log(2))


def test_a_dropped_branch_raises_no_warning():
    function = derive.function(r"\begin{cases} \sqrt{x} & x > 0 \\ -1 & \text{otherwise} \end{cases}")
    assert function([-4, 4]).tolist() == [-1, 2]


LAWS = [
    (r"\mathrm{Poisson}(x; 700)", stats.poisson(700).pmf, [-1, 0.5, 650]),
    (r"\mathrm{Binomial}(x; 3000, 0.25)", stats.binom(3000, 0.25).pmf, [-1, 800, 3001]),
    (r"\mathrm{Bernoulli}(x; 0.25)", stats.bernoulli(0.25).pmf, [0, 1, 2]),
    (r"\mathrm{Gamma}(x; 400, 2)", stats.gamma(400, scale=0.5).pdf, [-1, 190]),
    (r"\mathrm{Beta}(x; 900, 700)", stats.beta(900, 700).pdf, [-1, 0.55, 2]),
    (r"\mathrm{Exponential}(x; 2)", stats.expon(scale=0.5).pdf, [-1, 0, 3]),
    (r"\mathrm{Uniform}(x; -1, 3)", stats.uniform(-1, 4).pdf, [-2, 0, 4]),
]


@pytest.mark.parametrize(("latex", "peer", "points"), LAWS, ids=[row[0] for row in LAWS])
def test_densities_inside_and_outside_their_support(latex, peer, points):
    np.testing.assert_allclose(derive.function(latex)(points), peer(points), rtol=1e-9)
