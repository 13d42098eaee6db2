import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from derive.elaborate import read_term
from derive.terms import (
    ONE,
    At,
    Derivative,
    ShapeError,
    Sum,
    Var,
    add,
    alpha_equal,
    index,
    mul,
    power,
    size,
    substitute,
    to_latex,
    transpose,
    variables,
)

m, n, i, j, t = size("m"), size("n"), index("i"), index("j"), Var("t")
A, x = Var("A", (m, n)), Var("x", (n, ONE))


def test_constructors_check_shapes():
    assert mul(A, x).shape == (m, ONE)
    with pytest.raises(ShapeError, match="cannot multiply"):
        mul(transpose(A), x)


def test_an_inner_product_among_matrices_is_a_scalar_factor():
    assert mul(transpose(x), x, A).shape == (m, n)


def test_substitution_does_not_capture():
    total = substitute(Sum(i, mul(i, j), ONE, n), {j: i})
    assert i in total.free
    assert not alpha_equal(total, Sum(i, mul(i, i), ONE, n))


def test_bound_names_do_not_matter():
    assert alpha_equal(Sum(i, power(i, 2), ONE, n), Sum(j, power(j, 2), ONE, n))


def test_a_derivative_is_taken_before_its_variable_gets_a_value():
    assert isinstance(substitute(Derivative(power(t, 2), t), {t: add(t, ONE)}), At)


def test_sizes_come_before_what_they_measure():
    assert variables(mul(A, x)) == [m, n, A, x]


def test_a_term_survives_pickling():
    assert pickle.loads(pickle.dumps(mul(A, x))) == mul(A, x)


GIVEN = [r"let s, t \in \mathbb{R}", r"let A \in \mathbb{R}^{n \times n}", r"let z_k \in \mathbb{R}^n for k = 1..K"]


@pytest.mark.parametrize(
    "latex",
    [
        r"s - (t - 1) \cdot 2",
        r"\left( \sum_{k=1}^K z_k \right)^\top A^{-1} z_1",
        r"\frac{\partial}{\partial t} \log(1 + e^{st})",
        r"\int_0^s (-t)^3 \, dt",
        r"\det(A) \operatorname{tr}(A^\top A) + \| z_1 \|^2",
        r"\mathcal{N}(s; t, 2)",
    ],
)
def test_printed_terms_read_back(latex):
    term = read_term(latex, GIVEN)
    assert alpha_equal(read_term(to_latex(term), GIVEN), term)


def test_a_bound_variable_is_not_printed_with_a_name_that_is_in_use():
    i, n = index("i"), size("n")
    assert to_latex(Sum(i, Sum(i, i, ONE, i), ONE, n)) == r"\sum_{i=1}^{n} \sum_{j=1}^{i} j"
    assert to_latex(Sum(i, mul(i, Var("i")), ONE, n)) == r"\sum_{j=1}^{n} j i"


def test_equal_terms_are_one_object_even_when_threads_make_them():
    def made(_):
        return [add(Var(f"v_{count}"), power(Var("w", dims=()), count + 2)) for count in range(300)]

    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(made, range(4))
    assert all(other == first for other in others)
    assert len(set(first)) == 300
    assert copy.deepcopy(first[0]) is first[0]


def test_a_term_that_nobody_holds_is_freed():
    term = weakref.ref(add(Var("unheld"), ONE))
    for count in range(5000):  # the latest few are kept
        Var(f"later_{count}")
    gc.collect()
    assert term() is None


def test_a_term_cannot_be_changed_or_made_without_its_fields():
    with pytest.raises(AttributeError):
        Var("x").name = "y"
    with pytest.raises(TypeError, match="Var takes name, dims"):
        Var(size=2)


def test_the_terms_of_a_sum_have_one_shape():
    k = size("k")
    with pytest.raises(ShapeError, match="changes with their index"):
        Sum(k, Var("v", (k, ONE)), ONE, size("n"))
