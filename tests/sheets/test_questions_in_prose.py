"""A `= ?` is answered as its words mean it, or not at all."""

import math

import pytest

from derive.derivation.questions import questions_in
from derive.documents import read_text

NORMALS = r"Let $X \sim \mathcal{N}(0, 1)$ and $Y \sim \mathcal{N}(1, 4)$"
COIN = r"Let $q \sim \mathrm{Beta}(2, 3)$ and $k \sim \mathrm{Binomial}(10, q)$."


def answers(text):
    return [question.answer().derivation for question in questions_in(read_text(text, kind="markdown"))]


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        (r"Let $f(x) = x^2$. Then $f'(x) = ?$ Now let $f(x) = x^3$. Then $f'(x) = ?$", {"x": 2}, [4, 12]),
        (COIN + r" Then $\operatorname{Var}(k) = ?$", {}, [6]),  # the beta-binomial's n a b (a + b + n) / 150
        (NORMALS + r" be independent, and $S = X + Y$. Then $E[X \mid S] = ?$", {"X": 2, "Y": 4}, [1]),
        (f"# One\n\n{NORMALS}.\n\n## Its first part\n\nThe mean of $Y$ is $E[Y] = ?$", {}, [1]),
        (COIN + " Now let $q = 1/2$. Then $E[k] = ?$", {"q": 0.5}, [5]),
        (NORMALS + r", with $X \perp Y$. Then $\operatorname{Var}(X + Y) = ?$", {}, [5]),
        (
            NORMALS + r", and $S = X + Y$. Find $H(S) = ?$ Assume independence.",
            {},
            [math.log(10 * math.pi * math.e) / 2],
        ),
        (NORMALS + r". Then $E[X + 2 Y] = ?$", {}, [2]),
        (r"Let $N \sim \mathrm{Geometric}(p)$ count the tosses until a head. $E[N] = ?$", {"p": 0.25}, [4]),
        (r"Let $X \sim \mathrm{Laplace}(0, b)$, with the scale $b$. $E[X^2] = ?$", {"b": 3}, [18]),
        (r"$\int_0^2 x \, dx = \text{?}$ and $\int_0^4 x \, dx = ??$", {}, [2, 8]),
    ],
)
def test_the_answer_is_to_what_the_words_ask(text, values, expected):
    assert [derivation.evaluate(values) for derivation in answers(text)] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NORMALS + r". They are not independent. Then $E[X Y] = ?$", "joint law of X and Y"),
        (NORMALS + r" have the correlation $r$. Then $\operatorname{Var}(X + Y) = ?$", "joint law"),
        (NORMALS + r" be correlated. Then $I(X; Y) = ?$", "joint law"),
        (r"Let $X \sim \mathrm{Poisson}(2)$, and let $N$ be a random variable. $E[N X] = ?$", "joint law of N and X"),
        (NORMALS + " be independent.\n\nNow suppose that they are not independent. $E[X Y] = ?$", "joint law"),
        (f"1. {NORMALS}.\n2. Let $X$ be the roll of a die. $E[X] = ?$", "another problem"),
        (f"# One\n\n{NORMALS}.\n\n# Two\n\nA die shows $X$. $E[X] = ?$", "another problem"),
        ("1. " + COIN.replace(" and ", ".\n2. Let ") + " $E[k] = ?$", "two ways"),
        (NORMALS + r", with $X \not\perp Y$. Then $E[X Y] = ?$", "joint law"),
        (NORMALS + r" be independent. Then $H(X + Y) = ?$", "H takes a name"),
        (r"Let $S \sim \mathrm{Gamma}(2, b)$. Here $b$ is the scale. Then $E[S] = ?$", "another sentence"),
        ("The second parameter of a normal law is its deviation.\n\n" + NORMALS + ". $E[Y^2] = ?$", "another sentence"),
        (COIN + r" For a fixed $q$, $E[k] = ?$", "write the condition"),
        (r"Let $N \sim \mathrm{Geometric}(p)$ count the failures. $E[N] = ?$", "two ways"),
        (r"Let $X \sim \mathrm{LogNormal}(\mu, \sigma)$. $E[X] = ?$", "two ways"),
        (r"Let $X \sim \mathrm{Uniform}(1, 6)$ be the roll of a die. $\operatorname{Var}(X) = ?$", "two ways"),
        (r"Let $X$ be a random variable. $\operatorname{Var}(X) = ?$", "too little is known"),
        (r"Here $y$ depends on $x$. Then $\frac{d}{dx} (x y) = ?$", "says of y"),
        (r"Let $z$ be a complex number. Then $\frac{d}{dz} |z|^2 = ?$", "says of z"),
        (r"Over the integers, $\arg\min_m (m - 0.4)^2 = ?$", "write the constraint"),
        (r"Modulo 7, $\sum_{k=1}^6 k^2 = ?$", "ordinary arithmetic"),
        (r"Let $X \sim \mathrm{Bernoulli}(1/2)$. In bits, $H(X) = ?$", "nats"),
    ],
)
def test_words_that_cannot_be_followed_are_not_ignored(text, cause):
    with pytest.raises(ValueError, match=cause):
        answers(text)


def test_the_case_that_a_closed_form_misses_is_named():
    unknown, small = answers(r"$\sum_{k=1}^n q^k = ?$" + "\n\n# Next\n\n" + r"For $0 < r < 1$, $\sum_{k=1}^n r^k = ?$")
    assert r"q - 1 \ne 0" in unknown.conclusion and not small.conclusion
