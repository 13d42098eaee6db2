"""The code for a random term agrees with the evaluator, at other points than those of its own test."""

import subprocess
import sys

import numpy as np
import pytest

from derive import terms as t
from derive.codegen.functions import build
from derive.derivation.quotation import Quotation
from derive.evaluate import sample_points, value_at
from tests.codegen.random_terms import RandomTerms


def built(seed):
    term = RandomTerms(seed).formula()
    variables = t.variables(term)
    formula = {"": Quotation(term, (), read=pytest.fail)}
    return term, variables, build(formula, [variable.name for variable in variables]).function


@pytest.mark.parametrize("seed", range(150))
def test_agrees_with_the_evaluator(seed):
    term, variables, function = built(seed)
    compared = 0
    for point in sample_points(variables, count=6, seed="elsewhere"):
        try:
            expected = np.array(value_at(term, point))
        except ValueError:
            continue
        got = function(*[point[variable.name] for variable in variables])
        np.testing.assert_allclose(np.ravel(got), expected.ravel(), atol=1e-9 + 1e-7 * np.abs(expected).max())
        compared += 1
    assert compared


@pytest.mark.parametrize("seed", [seed for seed in range(150) if not RandomTerms(seed).has_matrices])
def test_a_grid_gives_what_its_points_give_one_by_one(seed):
    _, variables, function = built(seed)
    point = list(sample_points(variables, count=4))[-1]
    values = [point[variable.name] for variable in variables]
    scalars = [place for place, variable in enumerate(variables) if not (variable.over or variable.domain.integer)]
    for place in scalars:
        grid = values[place] * np.array([[1, 0.9, 0.8], [0.7, 0.6, 0.5]])
        one_by_one = [function(*values[:place], x, *values[place + 1 :]) for x in grid.ravel()]
        together = function(*values[:place], grid, *values[place + 1 :])
        assert together.dtype == float
        np.testing.assert_allclose(together, np.reshape(one_by_one, grid.shape), rtol=1e-9, atol=1e-12)
    assert isinstance(function(*values), float)


def test_the_sources_pass_ruff(tmp_path):
    for seed in range(150):
        (tmp_path / f"random_{seed}.py").write_text(built(seed)[2].source, encoding="utf-8")
    rules = "E,F,W,I,B,UP,SIM,C4,RET,PIE,ANN,A,NPY"
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", rules, str(tmp_path)]
    run = subprocess.run([*command, "--output-format", "concise"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
