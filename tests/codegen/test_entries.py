"""Results of the library as functions."""

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import special

import derive
from derive.cli import group


def test_a_result_is_named_in_the_place_of_a_formula():
    rng = np.random.default_rng(0)
    H, P, R = rng.normal(size=(2, 3)), np.diag([1.0, 2, 3]), np.array([[2, 0.5], [0.5, 1]])
    gain = derive.function("kalman-gain", args=["H", "P", "R"])
    assert gain.__name__ == "kalman_gain"
    np.testing.assert_allclose(gain(H, P, R), P @ H.T @ np.linalg.inv(H @ P @ H.T + R))


def test_an_inequality_has_no_function():
    with pytest.raises(ValueError, match="does not give a value"):
        derive.function("arithmetic-geometric-means")


def test_the_command_writes_a_module_of_results():
    result = CliRunner().invoke(group, ["code", "softmax", "kalman-gain"])
    module = {}
    exec(result.stdout, module)
    np.testing.assert_allclose(module["softmax"]([1000, 1001]), special.softmax([0, 1]))
    assert "kalman_gain" in module
    assert "did you mean kalman-gain" in CliRunner().invoke(group, ["code", "softmax", "kalman-gian"]).stderr


def test_a_course_s_own_result(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    entry = r"""[results.spring-energy]
given = ['let k, x \in \mathbb{R}']
statement = '\int_0^x k s \, ds = k x^2 / 2'
"""
    (tmp_path / "derive.toml").write_text(entry, encoding="utf-8")
    assert derive.function("spring-energy", args=["k", "x"])(4, 3) == 18
    with pytest.raises(ValueError, match="did you mean spring-energy"):
        derive.function("spring-enrgy")


def test_the_exponential_of_a_matrix_is_refused_by_name():
    with pytest.raises(ValueError, match="exponential of a matrix"):
        derive.function("e^B", given=[r"let B \in \mathbb{R}^{d \times d}"])
