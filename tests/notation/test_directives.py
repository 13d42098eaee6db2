"""What `let` and `assume` say is seen in which relations then hold."""

import re

import pytest

from derive.elaborate import read_claim
from derive.evaluate import search
from derive.forms.errors import ReadingError

SQUARE = r"let A \in \mathbb{R}^{n \times n}"
FAMILY = r"let x_n \in \mathbb{R} for n = 1..N"
REALS = r"let a, b \in \mathbb{R}"

# The directives, a relation that holds under them, and one that does not.
MEANINGS = [
    ([r"let x \in \R^+"], "x > 0", "x > 1"),
    ([r"let x \in \mathbb{R}^{+}_0"], r"x \ge 0", "x > 0"),
    ([r"let x \in \mathbb{R}^{\geq 0}"], r"x \ge 0", "x > 0"),
    ([r"let x \in \mathbb{R}_{>1}."], "x > 1", "x > 2"),
    ([r"let x \in \mathbb{R} \setminus \{0\}"], "x^2 > 0", "x > 0"),
    ([r"let n \in \mathbb{Z}_{\ge 2}"], "n > 1", "n > 2"),
    ([r"let n \in \mathbb{N}_0"], r"n \ge 0", "n > 0"),
    ([r"let x \in [0, 1)"], "x < 1", "x > 0"),
    ([r"let x \in \left(0,100\right]"], "x > 0", "x < 100"),
    ([r"let x \in \{-1, 1\}"], "x^2 = 1", "x = 1"),
    ([r"let x \in \{-1, 0, 1\}"], "x^3 = x", "x^2 = 1"),
    ([r"let k \in \{2, 3, \dots\}"], "k > 1", "k > 2"),
    ([r"let\sigma^2 \in \mathbb{R}_{>0}"], r"\sigma^2 > 0", r"\sigma^2 > 1"),
    ([r"let x, x' \in \mathbb{R}"], "x x' = x' x", "x = x'"),
    ([SQUARE + " symmetric"], r"A = A^\top", "A = I"),
    ([SQUARE + ", symmetric and invertible"], r"\det(A A^\top) > 0", r"\det A > 0"),
    ([SQUARE + ", symmetric positive definite"], r"\det A > 0", r"\det A > 1"),
    ([SQUARE + ", positive semi-definite"], r"\operatorname{tr} A \ge 0", r"\operatorname{tr} A > 1"),
    ([r"let A \in \mathbb{R}^{nxn}"], r"\operatorname{tr} A = \operatorname{tr} A^\top", r"A = A^\top"),
    ([r"let x_n \in (0, 1) for n = 1, 2, \ldots, N"], r"\sum_{n=1}^N x_n < N", r"\sum_{n=1}^N x_n < 1"),
    ([r"let x_n, c \in (0, 1) for n \in \{1, \dots, N\}"], r"\sum_{n=1}^N c x_n < N", r"\sum_{n=1}^N x_n < c"),
    ([r"let x_{ij} \in (0, 1) for i, j = 1..N"], r"\sum_{i,j=1}^N x_{ij} < N^2", r"\sum_{i,j=1}^N x_{ij} < 1"),
    ([r"let x_{ij} \in (0, 1) for i = 1..M and j = 1..N"], "x_{MN} < 1", "x_{MN} = x_{11}"),
    ([r"let X_n \in \mathbb{R}, independent for n = 1..2"], "E[X_1 X_2] = E[X_1] E[X_2]", "E[X_1^2] = E[X_1]^2"),
    ([r"let X \sim U[0, 1]"], r"E[X] = \frac12", r"E[X^2] = \frac14"),
    ([r"let X \overset{iid}{\sim} \chi^2(3)"], "E[X] = 3", r"\operatorname{Var}(X) = 3"),
    ([REALS, r"let f(x, y) := x - y"], "f(b, a) = b - a", "f(b, a) = a - b"),
    ([REALS, "let c = \\frac{1}{2} aab"], "2c = a^2 b", "c = a^2 b"),
    ([REALS, "assume 0 < a < b"], "a^2 < b^2", "a^2 < b"),
    ([REALS, "assume a, b > 0"], "ab > 0", "a > b"),
    ([REALS, "assume a >= 1 and b != 0"], "a b^2 > 0", "ab > 0"),
    ([FAMILY, "assume x_n > 0 for n = 1..N"], r"\sum_{n=1}^N x_n > 0", r"\sum_{n=1}^N x_n > 1"),
]


@pytest.mark.parametrize(("given", "true", "false"), MEANINGS, ids=[given[-1] for given, _, _ in MEANINGS])
def test_a_directive_allows_what_it_says_and_no_less(given, true, false):
    assert search(read_claim(true, given), "quick").status == "holds"
    assert search(read_claim(false, given), "light").status == "fails"


@pytest.mark.parametrize(
    ("directive", "cause"),
    [
        ("asume x > 0", "one of let, assume"),
        ("let x in R", "let takes a name"),
        ("let = 2", "let takes a name"),
        ("let x =", "a value is missing"),
        (r"let x + y \in \mathbb{R}", "only a name"),
        (r"let x \in \mathbb{H}", "the set is not one"),
        (r"let x \in \mathbb{R}^*", "the set is not one"),
        (r"let x \in \{0, 2, \dots, n\}", "the set is not one"),
        (r"let x \in \{1, \dots, 9, 20\}", "the set is not one"),
        (r"let x \in \{a, a + 1\}", "the set is not one"),
        (r"let A \in \mathbb{R}^{a \times b \times c}", "the set is not one"),
        (SQUARE + ", symetric", "“symetric” is not one of"),
        (SQUARE + ", unit", "only a vector"),
        (r"let A \in \mathbb{R}^{m \times n}, orthogonal", "only a square matrix"),
        (r"let x \in \mathbb{R}, diagonal", "only a vector or a matrix"),
        (r"let x \in \mathbb{R} for n = 1..N", "does not have the index"),
        (r"let x_n \in \mathbb{R} for n = 1..", "a range is written"),
        (r"let x_n \in \mathbb{R} for n = 1, 3, ..., N", "a range is written"),
        (r"let X \sim \mathrm{Cauchy}(0, 1)", "the law is not one"),
        ("let f(x + 1) = x", "parameters"),
        ("let f(x, x) = x", "parameters"),
        ("assume a > 0 or b > 0", "a choice"),
        (r"assume a > 0 \Rightarrow b > 0", "takes a relation"),
        (r"assume A \succ 0", "takes a relation"),
    ],
)
def test_a_mistyped_directive_names_its_cause(directive, cause):
    with pytest.raises(ReadingError, match=re.escape(cause)):
        read_claim("1 = 1", [directive])
