"""Information in the laws over categories, and results in several cases, against SciPy."""

import itertools

import numpy as np
import pytest
from scipy import integrate, stats

import derive

WEIGHTS = [r"let a, b \in \mathbb{R}_{>0}^K", r"let n \in \mathbb{N}"]
SHARES = [*WEIGHTS, r"assume \sum_{k=1}^K a_k = 1", r"assume \sum_{k=1}^K b_k = 1"]
A, B = [0.125, 0.375, 0.5], [0.625, 0.125, 0.25]  # shares must add up to 1 exactly


def divergence(law, given):
    derivation = derive.work_out(rf"D_{{KL}}({law.replace('#', 'a')} \| {law.replace('#', 'b')})", given)
    assert derivation.proved
    return derivation


def test_the_entropy_of_a_dirichlet_law():
    derivation = derive.work_out("H(x)", [*WEIGHTS, r"let x \sim \mathrm{Dirichlet}(a)"])
    assert derivation.proved
    assert derivation.evaluate({"a": [0.5, 2, 3.5]}) == pytest.approx(stats.dirichlet([0.5, 2, 3.5]).entropy())


def test_the_divergence_of_dirichlet_laws():
    p, q = stats.beta(2, 3.5), stats.beta(4, 1.5)
    expected = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), 0, 1)[0]
    found = divergence(r"\mathrm{Dirichlet}(#)", WEIGHTS).evaluate({"a": [2, 3.5], "b": [4, 1.5]})
    assert found == pytest.approx(expected)


def test_the_divergence_of_categorical_and_multinomial_laws():
    assert divergence(r"\mathrm{Categorical}(#)", SHARES).evaluate({"a": A, "b": B}) == pytest.approx(
        stats.entropy(A, B)
    )
    counts = [x for x in itertools.product(range(5), repeat=3) if sum(x) == 4]
    expected = stats.entropy(stats.multinomial(4, A).pmf(counts), stats.multinomial(4, B).pmf(counts))
    found = divergence(r"\mathrm{Multinomial}(n, #)", SHARES).evaluate({"a": A, "b": B, "n": 4})
    assert found == pytest.approx(expected)


def test_the_entropy_of_a_multinomial_law_is_refused_with_its_cause():
    with pytest.raises(derive.NoClosedForm, match="logarithm of a factorial"):
        derive.work_out("H(x)", [*SHARES, r"let x \sim \mathrm{Multinomial}(n, a)"])


@pytest.mark.parametrize(
    ("question", "law", "expected"),
    [
        ("P(X > c)", r"\mathrm{Uniform}(0, 2)", stats.uniform(0, 2).sf),
        (r"P(X \le c)", r"\mathrm{Exponential}(2)", stats.expon(scale=0.5).cdf),
        ("P(c < X < 2 c)", r"\mathrm{Uniform}(0, 2)", lambda c: np.ptp(stats.uniform(0, 2).cdf([c, max(c, 2 * c)]))),
        (r"E[\max(X, c)]", r"\mathrm{Uniform}(0, 2)", lambda c: stats.uniform(0, 2).expect(lambda x: max(x, c))),
    ],
)
def test_a_result_in_several_cases_is_one_table(question, law, expected):
    derivation = derive.work_out(question, [rf"let X \sim {law}", r"let c \in \mathbb{R}"])
    last = derivation.steps[-1].right
    assert derivation.proved and last.startswith(r"\begin{cases}") and last.count(r"\begin") == 1
    for c in (-1, 0, 0.5, 1, 1.5, 2, 3):
        assert derivation.evaluate({"c": c}) == pytest.approx(expected(c), abs=1e-7)
