"""`derive.function` as its users meet it: arguments, shapes, the source and the refusals."""

import ast
import inspect

import numpy as np
import pytest

import derive
from derive.codegen import functions
from derive.derivation.quotation import Quotation
from derive.elaborate import read_term
from derive.terms import Optimum, Var

VECTORS = [r"let A \in \mathbb{R}^{m \times n}", r"let x \in \mathbb{R}^n", r"let b \in \mathbb{R}^m"]
SAMPLES = [r"let x_i \in \mathbb{R} for i = 1..n"]


def parameters(function):
    return list(inspect.signature(function).parameters)


def test_the_source_is_a_module_of_its_own():
    function = derive.function(r"A x + \lambda b", given=VECTORS)
    module = {}
    exec(function.source, module)
    assert module[function.__name__]([[1, 2]], [3, 4], 2, [5]).tolist() == [21]
    assert "derive" not in function.source
    assert inspect.getsource(function) in function.source
    assert r"A x + \lambda b" in function.__doc__
    assert "A : array of shape (m, n)" in function.__doc__


def test_arguments_come_in_the_order_of_args_or_else_as_written():
    assert parameters(derive.function(r"b - A x", given=VECTORS)) == ["b", "A", "x"]
    assert parameters(derive.function(r"b - A x", ["x", "A", "b"], VECTORS)) == ["x", "A", "b"]


def test_names_are_readable_and_never_clash():
    function = derive.function(r"\lambda + \hat{\mu} + \sigma_0 + l + x' + \mathbf{x} + x")
    assert parameters(function) == ["lambda_", "mu_hat", "sigma_0", "ell", "x_prime", "x", "x_2"]
    assert function(1, 2, 4, 8, 16, 32, 64) == 127


def test_a_square_or_a_defined_name_can_be_the_argument():
    assert derive.function(r"\frac{x}{\sigma^2}", ["x", r"\sigma^2"])(1, 4) == 0.25
    assert derive.function(r"\frac{x}{\sigma}", ["x", r"\sigma^2"], [r"assume \sigma > 0"])(1, 4) == 0.5
    given = [*SAMPLES, r"let \bar{x} = \frac{1}{n} \sum_{i=1}^n x_i"]
    assert derive.function(r"n \bar{x}^2", ["n", r"\bar{x}"], given)(3, 2.0) == 12


@pytest.mark.parametrize(
    ("latex", "args", "message"),
    [
        (r"x + y", ["x"], "depends on y"),
        (r"x + y", ["x", "y", "x"], "names x twice"),
        (r"\frac{x}{\sigma}", ["x", r"\sigma^2"], r"depends on \\sigma"),
        (r"x + \frac{1}", None, "cannot read"),
        (r"\log(-1 - x^2)", None, "undefined"),
    ],
)
def test_a_wrong_call_is_explained(latex, args, message):
    with pytest.raises(ValueError, match=message):
        derive.function(latex, args)


def test_a_scalar_formula_broadcasts():
    function = derive.function(r"x y^2")
    assert function([[1], [2]], [1, 2, 3]).tolist() == [[1, 4, 9], [2, 8, 18]]
    assert isinstance(function(2, 3), float)
    assert derive.function(r"\frac{d}{dx} 3 x")([1, 2]).tolist() == [3, 3]
    squares = derive.function(r"\sum_{i=1}^n (x_i - c)^2", given=SAMPLES)
    assert squares([1, 3], [[0, 1, 2]]).tolist() == [[10, 4, 2]]
    with pytest.raises(ValueError, match=r"x \(2,\), y \(3,\)"):
        function([1, 2], [1, 2, 3])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (([1, 2], [1, 2], 1, [1]), r"A must have shape \(m, n\), not \(2,\)"),
        (([[1, 2]], [[1], [2]], 1, [1]), r"x must have shape \(n,\) = \(2,\), not \(2, 1\)"),
        (([[1, 2]], [1, 2], [1], [1]), "c must be a number"),
        (([[1, 2], [3, 4]], [1, 2], 1, [1]), "b must have shape"),
    ],
)
def test_a_wrong_shape_names_the_argument(values, message):
    with pytest.raises(ValueError, match=message):
        derive.function(r"A x + c b", given=VECTORS)(*values)


def test_sizes_too_large_for_the_evaluator():
    given = [r"let W \in \mathbb{R}^{100 \times 784}", r"let x \in \mathbb{R}^{784}"]
    function = derive.function(r"(W W^T + I)^{-1} W x", given=given)
    matrix, x = np.eye(100, 784), np.arange(784)
    np.testing.assert_allclose(function(matrix, x), x[:100] / 2)
    with pytest.raises(ValueError, match=r"x must have shape \(784,\), not \(3,\)"):
        function(matrix, x[:3])


def test_subscripts_count_from_one_and_never_wrap():
    entry = derive.function("x_k", ["x", "k"], [*VECTORS, r"let k \in \mathbb{N}"])
    assert entry([5, 6], 2) == 6
    for k in (0, 3):
        with pytest.raises(ValueError, match="out of range: check k"):
            entry([5, 6], k)
    with pytest.raises(ValueError, match="k must be an integer"):
        entry([5, 6], 1.5)


def test_a_free_subscript_runs_along_an_axis():
    function = derive.function(r"b_i - x_j", ["b", "x"], VECTORS)
    assert function([10, 20], [1, 2, 3]).tolist() == [[9, 8, 7], [19, 18, 17]]


def test_the_result_is_never_a_view_of_an_argument():
    matrix = np.eye(2)
    for latex in ("A", "A^T", r"\operatorname{diag}(A)"):
        function = derive.function(latex, given=[r"let A \in \mathbb{R}^{n \times n}"])
        assert not np.shares_memory(function(matrix), matrix)
    assert not np.shares_memory(derive.function("x")(matrix), matrix)


def test_integrals_and_expectations_are_worked_out_first():
    assert derive.function(r"\int_0^\infty x^2 e^{-a x} dx", given=["assume a > 0"])(2) == 0.25
    moment = derive.function(r"E[x^4]", ["m", "v"], ["assume v > 0", r"let x \sim \mathcal{N}(m, v)"])
    assert moment(1, 2) == pytest.approx(1 + 6 * 2 + 3 * 4)


def test_a_minimiser_is_worked_out_first():
    objective = read_term(r"\|b - A x\|^2 + \|x\|^2", VECTORS)
    (x,) = [variable for variable in objective.free if variable.name == "x"]
    quoted = Quotation(Optimum("min", (x,), objective, wants_point=True), (), read=pytest.fail)
    matrix, b = np.array([[1.0, 2], [3, 4], [5, 7]]), np.array([1.0, 0, 2])
    expected = np.linalg.lstsq(np.vstack([matrix, np.eye(2)]), [*b, 0, 0])[0]
    np.testing.assert_allclose(functions.build({"": quoted}, ["A", "b"]).function(matrix, b), expected)


def test_a_whole_power_stays_a_power():
    assert "(1 + x) ** 2" in derive.function("(1 + x)^2", given=["assume x > 0"]).source


def test_what_has_no_closed_form_is_refused_with_the_part_at_fault():
    with pytest.raises(derive.NoClosedForm, match=r"no closed form was found for \\int"):
        derive.function(r"a + \int_0^1 e^{x^x} dx")


def test_wrong_code_is_withheld(monkeypatch):
    write = functions.write_function
    monkeypatch.setattr(functions, "write_function", lambda *args: write(*args).replace("np.sin", "np.cos"))
    with pytest.raises(ValueError, match="gives a wrong value"):
        derive.function(r"\sin x")


@pytest.mark.parametrize("text", ['"""\nimport os\n"""', "\\", '\\"', "{x} \x00 \u202e é", "a\\\n" * 60])
def test_a_users_text_stays_text(text):
    quoted = Quotation(Var(text), (), read=pytest.fail, left=text, label=text)
    assert functions.build({"": quoted}, None).function(2.0) == 2
    function = functions.build({text: quoted}, None, written=text).function
    assert function(2.0) == {text: 2}
    imports = [node for node in ast.walk(ast.parse(function.source)) if isinstance(node, ast.Import)]
    assert [node.names[0].name for node in imports] == ["numpy"]
    assert "".join(text.split()) in "".join(function.__doc__.split())
