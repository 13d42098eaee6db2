"""What holds almost everywhere is not proved at a point, and a root or logarithm is not taken of |x| in silence."""

from pathlib import Path

import pytest

from derive.elaborate import read_claim
from derive.evaluate import Obstacle, Status, search
from derive.prove import prove
from tests.evaluate.test_claims import directive


def claims(wanted):
    lines = Path(__file__).with_name("exceptional_points.txt").read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        if line.startswith(wanted):
            _, given, latex = map(str.strip, line.split("::"))
            yield pytest.param(
                latex, [directive(part) for part in given.split(";") if part.strip()], id=f"line {number}"
            )


@pytest.mark.parametrize(("latex", "given"), list(claims("false")))
def test_a_claim_that_fails_at_one_point_is_refuted_and_not_proved(latex, given):
    claim = read_claim(latex, given)
    assert not prove(claim).proved
    assert search(claim).status is Status.FAILS


@pytest.mark.parametrize(("latex", "given"), list(claims("undefined")))
def test_a_side_without_a_value_is_not_proved_to_have_one(latex, given):
    claim = read_claim(latex, given)
    assert not prove(claim).proved
    assert search(claim).obstacle is Obstacle.UNDEFINED


@pytest.mark.parametrize(("latex", "given"), list(claims("true")))
def test_a_true_neighbour_is_proved_and_not_refuted(latex, given):
    claim = read_claim(latex, given)
    assert prove(claim).proved
    assert search(claim, "light").status in (Status.HOLDS, Status.UNDECIDED)


def test_a_fact_about_one_point_does_not_simplify_a_function_before_its_derivative():
    given = [r"let x \in \mathbb{R}", r"assume x \ge 0", r"assume x \le 0"]
    assert not prove(read_claim(r"\frac{d}{dx} (x + \delta_{x,0} x) = 2", given)).proved


def test_the_counterexample_is_the_zero_of_the_base():
    claim = read_claim(r"\frac{(x-17)^2}{(x-17)^{2k-2}} > 0", [r"let x \in \mathbb{R}", r"let k \in \mathbb{N}"])
    assert search(claim).counterexample == {"k": "1", "x": "17"}
