"""Claims on which the two judges have disagreed in a soundness run."""

import pytest

from benchmarks.soundness import claim_for
from derive.evaluate import search
from derive.meaning import read_claim
from derive.prove import prove


def test_a_delta_may_pick_the_point_where_a_base_is_zero():
    claim = read_claim(r"(x^{k - 1})^{-1} \delta_{x,0} = 0", [r"let x \in \mathbb{R}", r"let k \in \mathbb{N}"])
    assert not prove(claim).proved  # at x = 0 and k = 1 the left is 1


@pytest.mark.parametrize("seed", [7126, 10670])
def test_the_evaluator_does_not_dispute_a_true_claim(seed):
    assert search(claim_for(seed)).status in ("holds", "undecided")
