import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from numeric import Normal
from tests.numeric import reference

inf, nan = np.inf, np.nan


def test_agrees_with_scipy_and_broadcasts(rng):
    mean, variance, x = rng.normal(size=(3, 1)), rng.random(4) + 0.5, rng.normal(size=(3000, 1, 1)).astype(np.float32)
    ours, theirs, wide = Normal(mean, variance), stats.norm(mean, variance**0.5), x.astype(float)
    for name in ("pdf", "logpdf", "cdf"):
        assert_allclose(getattr(ours, name)(x), getattr(theirs, name)(wide), rtol=1e-13, strict=True)
    assert_allclose(ours.probability(x, 9), theirs.cdf(9) - theirs.cdf(wide), atol=1e-15)
    assert ours.sample(5, rng).shape == (5, 3, 4)


def test_a_scalar_gives_a_scalar_and_nothing_gives_nothing():
    law = Normal(0, 1)
    for method in (law.pdf, law.logpdf, law.cdf, lambda a: law.probability(a, 2), lambda a: law.log_probability(a, 2)):
        assert type(method(True)) is np.float64
        assert method(np.empty((0, 3))).shape == (0, 3)


def require_interval(a, b, mean=0, variance=1):
    law, (mass, log_mass) = Normal(mean, variance), reference.probability(a, b, mean, variance)
    assert_allclose(law.probability(a, b), mass, rtol=4e-15, atol=1e-322, err_msg=f"{a}, {b}")
    assert_allclose(law.log_probability(a, b), log_mass, rtol=4e-15, err_msg=f"{a}, {b}")


@pytest.mark.parametrize(
    ("a", "b"),
    [(10, 11), (40, 41), (1, 1 + 1e-9), (-5e-10, 5e-10), (0, 5e-324), (-9, 10), (-30, inf), (37, inf), (1e5, 1e5 + 1)]
    + [(0, inf), (-inf, inf), (30, 30 + 1e-12), (-1e-3, 1.5), (-0.49, 0.49), (0, 1.414), (1e100, 2e100)],
)
def test_hard_intervals(a, b):
    require_interval(a, b)
    require_interval(-b, -a)


def test_random_intervals_of_random_laws(rng):
    for _ in range(300):
        sigma = 10 ** rng.uniform(-100, 100)
        mean = sigma * rng.normal() * 10
        a = mean + sigma * rng.normal() * rng.choice([1, 12])
        require_interval(a, a + sigma * 10 ** rng.uniform(rng.choice([-12, -1]), 1.3), mean, sigma**2)


def test_the_cdf_keeps_its_digits_in_the_tail():
    x = np.linspace(-62, 10, 60)
    assert_allclose(Normal(0.1, 3).cdf(x), [reference.probability(-inf, end, 0.1, 3)[0] for end in x], rtol=4e-15)


def test_nan_and_infinity_stay_in_their_place():
    law, x = Normal(0, 1), [nan, inf, -inf, 1e200, 0]
    assert_allclose(law.pdf(x), [nan, 0, 0, 0, (2 * np.pi) ** -0.5])
    assert_array_equal(law.logpdf(x)[:4], [nan, -inf, -inf, -inf])
    assert_array_equal(law.cdf(x), [nan, 1, 0, 1, 0.5])
    a, b = [nan, 0, inf, -inf, 2, 1e200, -inf, -1e308], [1, nan, inf, -inf, 2, inf, -1e300, 1e308]
    assert_array_equal(law.probability(a, b), [nan, nan, 0, 0, 0, 0, 0, 1])
    assert_array_equal(law.log_probability(a, b), [nan, nan, -inf, -inf, -inf, -inf, -inf, 0])


@pytest.mark.parametrize("variance", [5e-324, 1e-300, 1.7e308])
def test_extreme_variances(variance):
    x = 2 * variance**0.5
    want = reference.logpdf([x], reference.matrix([0]), reference.matrix([[variance]]))
    assert_allclose(Normal(0, variance).logpdf(x), float(want), rtol=1e-15)
    require_interval(x, 2 * x, 0, variance)


def test_fit_recovers_what_was_sampled():
    x = Normal(3, 4).sample(20_000, rng=1)
    assert stats.kstest(x, stats.norm(3, 2).cdf).pvalue > 0.01
    assert_array_equal(x, Normal(3, 4).sample(20_000, np.random.default_rng(1)))
    law = Normal.fit(x, ddof=1)
    assert_allclose([law.mean, law.variance], [x.mean(), x.var(ddof=1)], rtol=1e-13)
