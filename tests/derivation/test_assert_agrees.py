import numpy as np
import pytest

import derive

SAMPLES = [r"let x_n \in \mathbb{R} for n = 1..N", r"let m = \frac{1}{N} \sum_{n=1}^N x_n"]
VARIANCE = r"\frac{1}{N} \sum_{n=1}^N (x_n - m)^2"
SQUARE = [r"let A, B \in \mathbb{R}^{d \times d}", r"let v \in \mathbb{R}^d"]


def test_right_code_passes():
    derive.assert_agrees(np.var, VARIANCE, args=["x"], given=SAMPLES)
    derive.assert_agrees(lambda A, B: A @ B @ A.T, "A B A^T", ["A", "B"], SQUARE)
    derive.assert_agrees(np.sqrt, "s", ["s^2"], ["assume s > 0"])
    derive.assert_agrees(np.log, r"\log x", ["x"])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("function", "formula", "args", "given"),
    [
        (lambda x: np.var(x, ddof=1), VARIANCE, ["x"], SAMPLES),
        (lambda x: np.var(x) * (1 + 1e-6), VARIANCE, ["x"], SAMPLES),
        (lambda x: np.var(x[:4]), VARIANCE, ["x"], SAMPLES),
        (lambda A, B: A @ B @ A, "A B A^T", ["A", "B"], SQUARE),
        (lambda A, v: A * v, "A v", ["A", "v"], SQUARE),
        (lambda v: 0.0, "v - v", ["v"], SQUARE),
        (lambda x: x, "|x|", ["x"], []),
        (lambda x: np.nan, "x", ["x"], []),
        (lambda x: None, "x", ["x"], []),
        (lambda x: x.no_such_thing, "x", ["x"], []),
    ],
    ids=["ddof", "digits", "size", "transpose", "product", "shape", "sign", "nan", "none", "exception"],
)
def test_a_planted_bug_is_caught(function, formula, args, given):
    with pytest.raises(AssertionError, match=f"at {args[0]} = "):
        derive.assert_agrees(function, formula, args, given)


def test_the_counterexample_is_small():
    seen = []

    def lost_transpose(A, v):
        seen.append(A.shape)
        return A @ v

    with pytest.raises(AssertionError, match=r"lost_transpose gives \[.*\n  the formula gives \[") as failure:
        derive.assert_agrees(lost_transpose, "A^T v", ["A", "v"], SQUARE)
    assert seen[-1] == (2, 2)
    assert "." not in str(failure.value)


def test_a_function_may_refuse_only_a_degenerate_point():
    def variance(x, fewest):
        if len(x) < fewest:
            raise ValueError("too few samples")
        return x.var()

    derive.assert_agrees(lambda x: variance(x, 2), VARIANCE, ["x"], SAMPLES)
    with pytest.raises(AssertionError, match="raised ValueError"):
        derive.assert_agrees(lambda x: variance(x, 4), VARIANCE, ["x"], SAMPLES)


def test_a_function_may_change_its_arguments():
    def doubled(v):
        v *= 2
        return v

    derive.assert_agrees(doubled, "2 v", ["v"], SQUARE)


def test_a_derivation_with_several_results():
    fit = derive.maximum_likelihood(r"\mathcal{N}(x; m, v)", "x", ["m", "v"], [r"let v \in \mathbb{R}_{>0}"])
    derive.assert_agrees(lambda x: (x.mean(), x.var()), fit, ["x"])
    derive.assert_agrees(lambda x: {"v": x.var(), "m": x.mean()}, fit, ["x"])
    derive.assert_agrees(np.var, fit, ["x"], result="v")
    with pytest.raises(AssertionError, match="for v"):
        derive.assert_agrees(lambda x: (x.mean(), x.std()), fit, ["x"])
    with pytest.raises(AssertionError, match="must return 2 results"):
        derive.assert_agrees(np.mean, fit, ["x"])
    with pytest.raises(ValueError, match="it has: m, v"):
        derive.assert_agrees(np.mean, fit, ["x"], result="mean")


@pytest.mark.parametrize(
    ("formula", "args", "words"),
    [("x + y", ["x"], "depends on y"), ("x", ["x", "z"], "z is not declared"), (r"\log(-1 - x^2)", ["x"], "only 0 of")],
)
def test_a_check_that_could_not_fail_is_refused(formula, args, words):
    with pytest.raises(ValueError, match=words):
        derive.assert_agrees(lambda *values: 0.0, formula, args)


def test_a_zero_that_the_sizes_do_not_force_may_not_be_refused():
    def rectified(x):
        if x < 0:
            raise ValueError("negative")
        return x

    with pytest.raises(AssertionError, match="raised ValueError"):
        derive.assert_agrees(rectified, r"\max(x, 0)", ["x"])


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        (r"10^{-23} x", lambda x: 1e-23 * x, lambda x: 2e-23 * x),
        (r"\begin{pmatrix} 10^{12} \\ x \end{pmatrix}", lambda x: [1e12, x], lambda x: [1e12, -x]),
    ],
)
def test_the_tolerance_does_not_swallow_a_small_value(formula, right, wrong):
    derive.assert_agrees(right, formula, ["x"])
    with pytest.raises(AssertionError, match="the formula gives"):
        derive.assert_agrees(wrong, formula, ["x"])
