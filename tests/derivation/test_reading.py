"""A problem means what its author wrote, or is refused."""

from math import cos, pi

import pytest

import derive
from derive.derivation.reading import declaration, read


def test_a_t_on_a_scalar_is_a_power():
    assert derive.work_out(r"\frac{d}{dq} (2 + q)^T").evaluate({"q": 1.0, "T": 4.0}) == pytest.approx(4 * 3**3)


def test_a_degree_sign_is_a_unit():
    slope = derive.work_out(r"\frac{d}{dy} \sin(y^\circ)").evaluate({"y": 60.0})
    assert slope == pytest.approx(cos(pi / 3) * pi / 180)


@pytest.mark.parametrize("given", [[], [r"let U \sim \mathcal{N}(0, 1)"]])
def test_a_name_that_may_be_random_must_be_declared(given):
    with pytest.raises(ValueError, match="declare V"):
        derive.work_out(r"\operatorname{Var}(3V + 2)" if not given else r"E[U + V]", given=given)


@pytest.mark.parametrize("sizes", ["n", r"1 \times n", r"m \times n"])
def test_a_declaration_keeps_the_shape(sizes):
    directive = rf"let a \in \mathbb{{R}}^{{{sizes}}}"
    assert declaration(read("a", [directive])[0]) == directive
