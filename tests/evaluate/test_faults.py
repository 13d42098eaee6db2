"""An undecided search says why by type, and a fault of ours is never taken for one."""

import pytest

from derive import terms as t
from derive.evaluate import Obstacle, screen, search
from derive.evaluate.arithmetic import functions
from derive.meaning import read_claim


@pytest.mark.parametrize(
    ("latex", "given", "obstacle"),
    [
        (r"\int_{-1}^1 \sqrt{x} dx = 4/3", [], Obstacle.UNDEFINED),
        ("x = x + 1", [r"let x \in \mathbb{R}", "assume x^2 < 0"], Obstacle.NO_POINTS),
        (r"\sin^2 x + \cos^2 x < 1", [r"let x \in \mathbb{R}"], Obstacle.TOO_CLOSE),
        (r"\sum_{k=1}^{10^{12}} \sin k = 1", [], Obstacle.TOO_COSTLY),
        (r"\sum_{k=1}^\infty \frac{\sin(k^2)}{k} = 1", [], Obstacle.NO_METHOD),
    ],
)
def test_an_undecided_search_names_its_obstacle(latex, given, obstacle):
    assert search(read_claim(latex, given)).obstacle is obstacle


@pytest.mark.parametrize("judge", [search, screen])
@pytest.mark.parametrize("fault", [ValueError, KeyError, ZeroDivisionError])
def test_a_fault_reaches_the_caller(judge, fault, monkeypatch):
    def broken(_):
        raise fault

    monkeypatch.setitem(functions.FUNCTIONS, "erf", broken)
    unseen = t.Var(f"{judge.__name__} {fault.__name__}")  # compiled terms are cached
    with pytest.raises(fault):
        judge(t.Claim(t.Relation("=", t.apply("erf", unseen), t.ONE)))
