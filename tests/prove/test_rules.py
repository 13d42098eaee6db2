"""Each rule against the evaluator: it proves a true relation, and none of that relation's false neighbours."""

from random import Random

import pytest

from benchmarks.mutants import mutant
from derive.elaborate import read_claim
from derive.evaluate import search
from derive.prove import Effort, prove, prover
from derive.prove.rules import Rule
from derive.prove.scope import Scope

GIVEN = [
    r"let x, y \in \mathbb{R}",
    r"let a, b \in \mathbb{R}_{>0}",
    r"let p \in (0, 1)",
    r"let j \in \{1, \ldots, n\}",
    r"let f_i, g_i \in \mathbb{R} for i = 1..n",
    r"let u, v \in \mathbb{R}^d",
    r"let A, B \in \mathbb{R}^{d \times d}, invertible",
    r"let S \in \mathbb{R}^{d \times d}, positive definite",
    r"let U \in \mathbb{R}^{d \times m}",
    r"let X, Y \in \mathbb{R}, random, independent",
    r"let Z \sim \mathcal{N}(x, a)",
    r"let K \sim \mathrm{Poisson}(a)",
]

# A relation that needs the rule, and a false one that the rule would give without its side condition.
EXAMPLES = {
    Rule.EXPAND: (r"(x + y)^2 - (x - y)^2 = 4 x y", r"(A + B)^2 = A^2 + 2 A B + B^2"),
    Rule.DENOMINATORS: (r"\frac{x}{x + 1} + \frac{1}{x + 1} = 1", r"\frac{x}{x + 1} \le 1"),
    Rule.POWERS: (r"(a b)^x = a^x b^x", r"(x^2)^{1/2} = x"),
    Rule.LOGARITHM: (r"\ln(a^2 b) = 2 \ln a + \ln b", r"\exp(\ln(x^2) / 2) = x"),
    Rule.EXPONENTS: (r"e^{a / (a + b)} e^{b / (a + b)} = e", r"e^{a / (a + b)} e^{a / (a + b)} = e"),
    Rule.GAMMA: (r"\Gamma(a + 2) = a (a + 1) \Gamma(a)", r"\Gamma(x) > 0"),
    Rule.TRIGONOMETRY: (r"\sin(2 x) = 2 \sin x \cos x", r"\arctan x + \arctan(1 / x) = \pi / 2"),
    Rule.CASES: (r"\max(\max(x, y), x) = \max(x, y)", r"E[|X|] = |E[X]|"),
    Rule.ASSUMPTION: (r"x y = 2 a y - y^2", r"x = 2 a"),
    Rule.ALGEBRAIC: (
        r"\sqrt{3 + 2\sqrt{2}} = 1 + \sqrt{2}",
        r"\sqrt{10^{40} + 1} + \sqrt{10^{40} - 1} = 2 \cdot 10^{20}",
    ),
    Rule.ENCLOSURE: (r"e^\pi > \pi^e", r"e^\pi - \pi > 20"),
    Rule.LINEAR_SUM: (
        r"\sum_{i=1}^n (f_i + 2 g_i) = \sum_{k=1}^n f_k + 2 \sum_{k=1}^n g_k",
        r"\sum_{i=1}^\infty (a - b) = 0",
    ),
    Rule.CONSTANT_SUM: (r"\sum_{i=2}^n x = (n - 1) x", r"\sum_{i=3}^n x = (n - 2) x"),
    Rule.DELTA: (r"\sum_{i=1}^n \delta_{ij} f_i = f_j", r"\sum_{i=2}^n \delta_{ij} f_i = f_j"),
    Rule.RANGE: (
        r"\sum_{i=2}^n (f_i - f_{i-1}) = f_n - f_1",
        r"\sum_{i=3}^n (f_i - f_{i-1}) = f_n - f_{\min(2, n)} + \delta_{n1}",
    ),
    Rule.TRIANGLE: (
        r"\sum_{i=1}^n \sum_{k=1}^i f_i g_k = \sum_{k=1}^n \sum_{i=k}^n f_i g_k",
        r"\sum_{i=1}^n \sum_{k=1}^i f_i g_k = \sum_{k=1}^n \sum_{i=1}^k f_i g_k",
    ),
    Rule.POWER_SUM: (r"\sum_{k=1}^n k^2 = \frac{n (n + 1) (2 n + 1)}{6}", r"\sum_{k=3}^n k = \frac{n (n + 1)}{2} - 3"),
    Rule.BINOMIAL: (r"\sum_{k=0}^n \binom{n}{k} x^k = (1 + x)^n", r"\sum_{k=0}^{n-1} \binom{n-1}{k} (-1)^k = 0"),
    Rule.SERIES: (r"\sum_{k=0}^\infty p^k = \frac{1}{1 - p}", r"\sum_{k=0}^\infty a^k = \frac{1}{1 - a}"),
    Rule.PRODUCT: (r"\prod_{i=1}^n x f_i = x^n \prod_{i=1}^n f_i", r"\prod_{i=3}^n a = a^{n-2}"),
    Rule.INDUCTION: (r"\sum_{k=1}^n k \cdot k! = (n + 1)! - 1", r"\sum_{k=1}^n k \cdot k! = (n + 1)!"),
    Rule.MATRIX_PRODUCT: (r"(A B u)^T v = u^T B^T A^T v", r"(A B)^T = A^T B^T"),
    Rule.TRACE: (
        r"\operatorname{tr}(A B S) = \operatorname{tr}(S A B)",
        r"\operatorname{tr}(A B S) = \operatorname{tr}(B A S)",
    ),
    Rule.CANCEL: (r"A^{-1} (A u + v) = u + A^{-1} v", r"A^T A = I"),
    Rule.INVERSE: (r"(A B)^{-1} = B^{-1} A^{-1}", r"U (U^T U)^{-1} U^T = I"),
    Rule.INVERSE_OF_SUM: (r"(A + B)^{-1} A = I - (A + B)^{-1} B", r"A (A + B)^{-1} = (A + B)^{-1} A"),
    Rule.RANK_ONE: (r"\det(A + u v^T) = (1 + v^T A^{-1} u) \det A", r"\det(A + u v^T) = (1 + u^T A^{-1} v) \det A"),
    Rule.DETERMINANT: (r"\det(A B) = \det A \det B", r"\det(U U^T) = \det(U^T U)"),
    Rule.SYLVESTER: (r"\det(I + U U^T) = \det(I + U^T U)", r"\det(a I + U U^T) = \det(a I + U^T U)"),
    Rule.SCHUR: (
        r"\det \begin{pmatrix} A & u \\ v^T & x \end{pmatrix} = (x - v^T A^{-1} u) \det A",
        r"\det \begin{pmatrix} A & B \\ S & A \end{pmatrix} = \det(A A - B S)",
    ),
    Rule.COFACTORS: (
        r"\det \begin{pmatrix} x & y \\ a & b \end{pmatrix} = x b - y a",
        r"\det \begin{pmatrix} x & y \\ a & b \end{pmatrix} = x b + y a",
    ),
    Rule.DERIVATIVE: (r"\nabla_A \ln \det(A A^T) = 2 A^{-\top}", r"\nabla_S \operatorname{tr}(A S) = A"),
    Rule.GAUSSIAN: (
        r"\int_{-\infty}^\infty e^{-a t^2} dt = \sqrt{\pi / a}",
        r"\int_{-\infty}^\infty e^{-x t^2} dt = \sqrt{\pi / |x|}",
    ),
    Rule.GAMMA_INTEGRAL: (
        r"\int_0^\infty t^a e^{-t} dt = \Gamma(a + 1)",
        r"\int_0^\infty t^{a-2} e^{-t} dt = \Gamma(a - 1)",
    ),
    Rule.BETA_INTEGRAL: (
        r"\int_0^1 t^a (1 - t)^b dt = \frac{\Gamma(a + 1) \Gamma(b + 1)}{\Gamma(a + b + 2)}",
        r"\int_0^1 t^{a-2} (1 - t)^b dt = \frac{\Gamma(a - 1) \Gamma(b + 1)}{\Gamma(a + b)}",
    ),
    Rule.ANTIDERIVATIVE: (r"\int_1^{1 + a} t^{-2} dt = 1 - \frac{1}{1 + a}", r"\int_{-1}^1 t^{-2} dt = -2"),
    Rule.LINEAR_INTEGRAL: (
        r"\int_0^1 (2 \sin(t^2) + t) dt = 2 \int_0^1 \sin(t^2) dt + \frac{1}{2}",
        r"\int_0^1 \frac{e^t}{t} dt - \int_0^1 \frac{e^t}{t} dt = 0",
    ),
    Rule.LIMIT: (r"\lim_{t \to 0} \frac{\sin(x t)}{t} = x", r"\lim_{t \to \infty} e^{-x t} = 0"),
    Rule.EXPECTATION: (r"E[x X + y] = x E[X] + y", r"E[X^2] = E[X]^2"),
    Rule.INDEPENDENCE: (r"E[X^2 Y] = E[X^2] E[Y]", r"E[X (X + Y)] = E[X] E[X + Y]"),
    Rule.MOMENTS: (r"E[K^2] = a^2 + a", r"E[K^2] = a"),
    Rule.ISSERLIS: (r"E[(Z - x)^4] = 3 a^2", r"E[(K - a)^4] = 3 a^2"),
    Rule.SIGNS: (r"a + x^2 > 0", r"y^2 + x^2 > 0"),
    Rule.SQUARE: (r"2 u^T v \le u^T S u + v^T S^{-1} v", r"2 u^T v \le u^T A u + v^T A^{-1} v"),
    Rule.TERMWISE: (
        r"E[X Y]^2 \le E[X^2] E[Y^2] + \operatorname{Var}(X)",
        r"\left(\sum_{i=1}^n f_i\right)^2 \ge \sum_{i=1}^n f_i^2",
    ),
    Rule.TANGENT: (r"\ln(a / b) \ge 1 - b / a", r"x \ln a \le x (a - 1)"),
    Rule.SPECTRUM: (r"\operatorname{tr}(S + S^{-1}) \ge 2 d", r"\operatorname{tr}(A + A^{-1}) \ge 2 d"),
    Rule.SQUARED_SIDES: (r"\sqrt{a + b} \le \sqrt{a} + \sqrt{b}", r"\sqrt{x^2 + y^2} \le x + y + 2 \sqrt{|x y|}"),
    Rule.MONOTONE: (r"e^x \ge 1 + x", r"x + 1 / x \ge 2"),
}


def test_every_rule_has_its_examples():
    in_test_models = {Rule.TOWER, Rule.JOINTLY_NORMAL, Rule.DIRICHLET}
    assert set(Rule) - set(EXAMPLES) == in_test_models


def claim_of(rule, latex):
    return read_claim(latex, [*GIVEN, "assume x + y = 2 a"] if rule is Rule.ASSUMPTION else GIVEN)


@pytest.mark.parametrize("rule", EXAMPLES, ids=lambda rule: rule.name)
def test_rule_proves_its_relation_and_the_evaluator_agrees(rule):
    claim = claim_of(rule, EXAMPLES[rule][0])
    with Scope(prover.BUDGETS[Effort.FULL], prover.EXTENSIONS[Effort.QUICK]).entered() as scope:
        assert prover.decided(claim)
    assert rule in scope.fired or (rule is Rule.EXPAND and not scope.fired)
    assert search(claim, "light").status == "holds"


@pytest.mark.parametrize("rule", EXAMPLES, ids=lambda rule: rule.name)
def test_rule_keeps_to_its_side_condition(rule):
    claim = claim_of(rule, EXAMPLES[rule][1])
    assert search(claim).status in ("fails", "diverges")
    assert not prove(claim).proved


@pytest.mark.parametrize("rule", EXAMPLES, ids=lambda rule: rule.name)
def test_rule_proves_no_neighbour_that_the_evaluator_refutes(rule):
    claim, random = claim_of(rule, EXAMPLES[rule][0]), Random(rule.name)
    for neighbour in {mutant(claim, random): None for _ in range(8)}:
        if prove(neighbour, "quick").proved:
            assert search(neighbour, "light").status not in ("fails", "diverges")
