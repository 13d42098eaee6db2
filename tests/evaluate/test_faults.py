"""An undecided search says why by type, and a fault of ours is never taken for one."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from derive import terms as t
from derive.elaborate import read_claim
from derive.evaluate import Obstacle, Status, screen, search
from derive.evaluate.arithmetic import functions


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


def test_one_thread_does_not_change_the_precision_of_another():
    close = read_claim(r"\sum_{k=1}^{3000} (\ln(k + 10^{-150}) - \ln k) > 0")
    rough = read_claim(r"\int_0^1 \frac{\sin(x t)}{1 + t} dt \le 1", [r"let x \in \mathbb{R}"])
    alone = [search(close), search(rough)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(search, [close, rough] * 2)) == alone * 2


def test_a_condition_shows_a_factor_that_is_kept_outside_a_loop():
    latex = r"\sum_{k=1}^n \frac{1}{k e^{-b} (b + k)^0 b} = \frac{e^b}{b} \sum_{k=1}^n \frac{1}{k}"
    outcome = search(read_claim(latex, [r"let b \in \mathbb{R}", r"let n \in \mathbb{N}"]))
    assert any(r"\exp(-b)" in condition for condition in outcome.conditions)


def test_a_limit_that_is_reached_late_is_not_called_infinite():
    latex = r"\lim_{t \to 0} \exp(\frac{(60 + t)^{55} - 60^{55}}{t}) = \exp(55 \cdot 60^{54})"
    assert search(read_claim(latex)).status in (Status.HOLDS, Status.UNDECIDED)
