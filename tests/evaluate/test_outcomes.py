"""What `search` and `screen` tell beyond the status, and the terms that strict LaTeX does not reach."""

import pickle
import subprocess
import sys
from fractions import Fraction

import pytest
from flint import arb

from derive import terms as t
from derive.evaluate import screen, search
from derive.evaluate.refute.shrinking import _rounded

x, y, k, n, m = t.Var("x"), t.Var("y"), t.index("k"), t.size("n"), t.size("m")
A, B = t.Var("A", (n, n)), t.Var("B", (n, n))
v = t.Var("v", (n, t.ONE))


def claim(left, right, op="=", *assumptions):
    return t.Claim(t.Relation(op, left, right), assumptions)


def f(*arguments):
    return t.Call("f", arguments)


def probability(op, left, right):
    return t.Expect(t.Cases(((t.Relation(op, left, right),), ()), (t.ONE, t.ZERO)))


def test_a_counterexample_is_small_and_true():
    outcome = search(claim(t.power(t.add(x, y), 2), t.add(t.power(x, 2), t.power(y, 2))))
    a, b = (Fraction(outcome.counterexample[name]) for name in "xy")
    assert max(abs(a), abs(b)) <= 2
    assert (Fraction(outcome.left), Fraction(outcome.right)) == ((a + b) ** 2, a * a + b * b)


def test_matrices_shrink_to_the_least_size_that_fails():
    outcome = search(claim(t.mul(A, B), t.mul(B, A)))
    assert outcome.counterexample["n"] == "2"
    assert set(outcome.counterexample["A"]) <= set("[], -012")


def test_the_failed_share_tells_a_typo_from_a_missing_condition():
    assert search(claim(t.add(x, x), t.mul(t.number(3), x))).failed_share == 1
    assert 0 < search(claim(t.apply("abs", x), x)).failed_share < 1


def test_skipped_points_are_named():
    outcome = search(claim(t.div(t.sub(x, t.ONE), t.sub(x, t.ONE)), t.ONE))
    assert (outcome.status, outcome.conditions) == ("holds", (r"x - 1 \ne 0",))


def test_close_sides_are_shown_with_enough_digits():
    outcome = search(claim(t.apply("tanh", t.number(20)), t.ONE))
    assert outcome.left.startswith("0.99999999999999999") and outcome.right == "1"


def test_an_index_out_of_range_is_named():
    family = t.Var("x_{#}", over=(t.Range(k, t.ONE, n),))
    total = t.Sum(k, t.Member(family, (k,)), t.ZERO, n)
    outcome = search(claim(total, total))
    assert outcome.status == "out of range" and "x_{0}" in outcome.detail
    assert screen(claim(total, total)) is False


Z = t.Var("Z", law=t.Law("Normal", (t.ZERO, t.ONE)))
X, Y = (t.Var(name, law=t.Law("Exponential", (t.number(rate),))) for name, rate in (("X", 2), ("Y", 3)))
iid = t.Var("U_{#}", law=t.Law("iid"), over=(t.Range(k, t.ONE, n),))
U_sum, U_1 = t.Sum(k, t.Member(iid, (k,)), t.ONE, n), t.Member(iid, (t.ONE,))
standard = t.Density(Z.law, x)
slope = t.Derivative(f(x), x)
anywhere = t.Var("a_{#}", over=(t.Range(k),))
step = t.Cases(((t.Relation("=", x, t.number("7/3")),), ()), (t.ONE, x))


@pytest.mark.parametrize(
    ("status", "left", "right"),
    [
        ("holds", t.Derivative(f(t.mul(x, x)), x), t.mul(t.TWO, x, t.substitute(slope, {x: t.mul(x, x)}))),
        ("fails", t.Derivative(f(t.mul(x, x)), x), t.mul(t.TWO, x, slope)),
        ("holds", t.Derivative(t.Derivative(f(x, y), x), y), t.Derivative(t.Derivative(f(x, y), y), x)),
        ("fails", t.Derivative(t.Derivative(t.Derivative(t.Derivative(slope, x), x), x), x), t.ZERO),
        ("fails", f(x, y), f(y, x)),
        ("fails", f(t.add(x, y)), t.sub(t.add(f(x), f(y)), f(t.ZERO))),
        ("fails", t.Det(t.Derivative(t.Derivative(f(v), v), v)), t.ZERO),
        ("holds", t.Derivative(f(t.mul(A, v)), v), t.mul(t.transpose(A), t.At(v, t.Derivative(f(v), v), t.mul(A, v)))),
        ("holds", t.Integral(x, slope, t.ZERO, y), t.sub(f(y), f(t.ZERO))),
        ("undecided", t.Integral(x, f(x), t.MINUS_INFINITY, t.INFINITY), t.ONE),
        ("holds", t.Expect(t.mul(Z, f(Z))), t.Expect(t.substitute(slope, {x: Z}))),
        ("holds", t.Derivative(probability("<=", Z, x), x), standard),
        ("holds", probability("<", X, Y), t.number("2/5")),
        ("fails", probability(">", Z, t.number(12)), t.ZERO),
        ("holds", t.Covariance(U_sum, U_sum), t.mul(n, t.Covariance(U_1, U_1))),
        ("fails", t.Covariance(U_sum, U_sum), t.mul(n, n, t.Covariance(U_1, U_1))),
        ("undecided", t.Sum(k, t.Member(anywhere, (k,)), t.ONE, t.INFINITY), t.ONE),
        ("fails", step, x),
        ("holds", t.Stack(k, t.Entry(v, (k,)), n), v),
        ("holds", t.mul(t.Diag(v), t.Filled(t.ONE, (n, t.ONE))), v),
    ],
)
def test_status(status, left, right):
    assert search(claim(left, right)).status == status


def test_a_positive_unknown_function_is_positive_and_no_more():
    p = t.Call("p", (x,), positive=True)
    assert search(claim(p, t.ZERO, ">")).status == "holds"
    assert search(claim(p, t.ONE, ">")).status == "fails"


def test_the_screen_tells_sizes_apart_and_retries_where_a_side_is_undefined():
    assert screen(claim(t.Trace(t.Identity(n)), t.Trace(t.Identity(m)))) is False
    logs = [t.apply("log", argument) for argument in (x, t.sub(t.ONE, x), t.mul(x, t.sub(t.ONE, x)))]
    assert screen(claim(t.add(logs[0], logs[1]), logs[2])) is True
    assert screen(claim(t.sub(logs[0], logs[1]), logs[2])) is False
    assert screen(claim(t.Sum(k, t.apply("sin", k), t.ONE, t.number(10**12)), t.ONE)) is None


def test_a_quick_search_tries_only_generic_points():
    saturated = claim(t.apply("min", x, t.number(1000)), x)
    assert (search(saturated, "quick").status, search(saturated).status) == ("holds", "fails")


def test_another_process_finds_the_same_and_loads_no_algebra_system():
    wrong = claim(t.Det(t.add(A, B)), t.add(t.Det(A), t.Det(B)))
    script = (
        "import pickle, sys; from derive.evaluate import search;"
        "print(search(pickle.load(sys.stdin.buffer)), {'sympy', 'numpy'} & set(sys.modules))"
    )
    child = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(wrong), capture_output=True, check=True)
    assert child.stdout.decode().strip() == f"{search(wrong)} set()"


def test_a_light_search_still_finds_zeros_and_shrinks():
    outcome = search(claim(t.power(x, 2), t.ZERO, ">"), "light")
    assert (outcome.status, outcome.counterexample) == ("fails", {"x": "0"})
    assert search(claim(t.Trace(t.mul(A, B)), t.Trace(t.mul(B, A))), "light").status == "holds"


def test_an_inequality_in_a_random_family_keeps_its_size_a_number():
    assert search(claim(t.Expect(t.power(U_sum, 2)), t.power(t.Expect(U_sum), 2), ">=")).status == "holds"


def test_a_vector_for_a_limit_is_undecided():
    odd = claim(t.Integral(x, x, t.ZERO, v), t.ONE)
    assert (search(odd).status, screen(odd)) == ("undecided", None)


def test_a_ball_about_zero_is_rounded_to_zero():
    assert _rounded(arb(2).sqrt() ** 2 - 2, 1) == 0
