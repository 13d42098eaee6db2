import random

import pytest

from derive import terms as t
from derive.derivation.reading import declaration, in_words, read
from derive.derivation.working import Working
from derive.evaluate import value_at
from derive.rewrite.algebra import multiplied_out, signs_spread
from derive.rewrite.arranging import neat, oriented, under_one_root


def test_a_wrong_rewrite_is_refuted():
    work = Working("A slip", [r"let a, b \in \mathbb{R}"])
    work.start("(a + b)^2")
    work.step("square each term", work.read("a^2 + b^2"))
    derivation = work.done()
    assert not derivation.proved
    assert "refuted, not proved" in derivation.to_latex()


def test_a_trial_that_fails_leaves_no_trace():
    work = Working("A slip", [r"let a \in \mathbb{R}"])
    start = work.start("a + a")
    with work.trial() as trial:
        work.step("add", work.define("b", work.read("3 a")))
    assert (trial.proved, work.steps, work.term, len(work.given)) == (False, [], start, 1)


def test_a_wrong_solution_is_not_presented():
    work = Working("A slip", [r"let a \in \mathbb{R}"])
    half = work.define("h", work.read("a / 3"))
    assert not work.solve(half, t.mul(t.TWO, half), work.read("a"), "halve")
    assert not work.steps


def random_term(dice, depth):
    if not depth:
        return dice.choice([t.Var("a"), t.Var("b"), t.number(-2), t.number("3/2")])
    left, right = (random_term(dice, dice.randrange(depth)) for _ in range(2))
    positive = t.add(t.power(right, 2), t.ONE)
    root = t.apply("sqrt", positive)
    products = [t.Mul((left, right)), t.Div(left, positive), t.Div(left, root), t.mul(root, left, root)]
    return dice.choice([t.add(left, right), t.sub(left, right), t.power(left, 2), t.neg(left), *products])


@pytest.mark.parametrize("rewrite", [neat, oriented, under_one_root, multiplied_out, signs_spread])
def test_tidying_keeps_the_value(rewrite):
    dice, point = random.Random(0), {"a": 0.75, "b": -1.25}
    for _ in range(150):
        term = random_term(dice, 4)
        assert value_at(rewrite(term), point) == pytest.approx(value_at(term, point)), t.to_latex(term)


@pytest.mark.parametrize(
    "where", [r"\mathbb{Z}_{\ge 0}", r"\{0, 1\}", r"\{2, \ldots\}", r"\{0, \ldots, 9\}", r"(1, \infty)", "[0, 1)"]
)
def test_a_declaration_reads_back(where):
    directive = rf"let x \in {where}"
    assert declaration(read("x", [directive])[0]) == directive


def test_directives_in_words():
    assert in_words(r"let A \in S, diagonal, invertible") == r"Let $A \in S$ be diagonal and invertible."
    assert in_words(r"let X_n \sim L for n = 1..N") == r"Let $X_n \sim L$, independently, for $n = 1, \dots, N$."
