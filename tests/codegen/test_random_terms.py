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


def test_the_sources_pass_ruff(tmp_path):
    for seed in range(150):
        (tmp_path / f"random_{seed}.py").write_text(built(seed)[2].source)
    rules = "E,F,W,I,B,UP,SIM,C4,RET,PIE,ANN,A,NPY"
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", rules, str(tmp_path)]
    run = subprocess.run([*command, "--output-format", "concise"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
