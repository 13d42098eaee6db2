import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import derive
from derive.lectures import TOPICS
from derive.report.sheets import errata, figures, lectures
from derive.report.sheets.values import decimals, evidence
from numeric import GaussianClassifier


def body(path):
    return Path(path).read_text(encoding="utf-8").partition(r"\begin{document}")[2]


def test_a_topic_s_sheet_has_every_part(report):
    assert report("normalisation", "-o", "out") == (0, "")
    sheet, derivations = body("out/normalisation.tex"), TOPICS["normalisation"].derivations
    assert sheet.count(r"\step{") == sum(len(each.steps) for each in derivations)
    assert sheet.count(r"\boxed{") == sum(len(each.results) for each in derivations)
    assert sheet.count("After Crowley") == len(derivations)
    assert "Worked example" in sheet and r"\begin{tikzpicture}" in sheet


def test_an_exercise_keeps_the_reasons_and_results_but_not_the_steps(report):
    report("bias", "-o", ".")
    report("bias", "-o", ".", "--exercise")
    full, exercise = body("bias.tex"), body("bias-exercise.tex")
    for part in (r"\\step\{.*", r"\\boxed\{.*"):
        assert re.findall(part, exercise) == re.findall(part, full) != []
    assert exercise.count(r"\blank") == full.count(r"\step{")
    found = derive.check_file("bias-exercise.tex")
    assert not found.alarms
    assert sum(finding.verdict == "proved" for finding in found) == exercise.count(r"\boxed{")


def test_every_exercise_compiles(report, typeset, monkeypatch):
    monkeypatch.setattr(lectures, "FIGURES", {})  # the slow part, and the same as on the full sheets
    report("--exercise", "-o", ".")
    report("determinants", "--exercise", "-o", ".")
    sheets = list(Path().glob("*-exercise.tex"))
    assert len(sheets) == 4
    for sheet in sheets:
        assert "Output written" in typeset(sheet.read_text(encoding="utf-8"))


def test_a_step_that_was_not_proved_is_marked():
    derivation = derive.work_out(r"\int_0^1 x^2 dx")
    assert "not proved" not in "".join(lectures.derivation_blocks(derivation, exercise=False))
    doubtful = replace(derivation, steps=(replace(derivation.steps[0], verdict="tested"),))
    assert "(tested, not proved)" in "".join(lectures.derivation_blocks(doubtful, exercise=False))


def test_an_example_that_disagrees_says_so(monkeypatch):
    topic = TOPICS["determinants"]
    monkeypatch.setitem(vars(topic), "example", replace(topic.example, numeric=topic.example.exact + 1e-6))
    assert "does not agree" in lectures.topic_sheet(topic, exercise=False)


def test_the_errata_say_only_what_the_checker_finds():
    mistake = errata.Mistake("Crowley", [1], "Roots", "", [r"let x \in \mathbb{R}"], r"\sqrt{x^2} = x", "|x|^2 = x^2")
    text = "".join(errata.mistake_blocks(mistake, exercise=False))
    x, left, right = re.search(
        r"x = (-\d+)}, the left side is \$(\d+)\$ and the right side is \$(-\d+)\$", text
    ).groups()
    assert int(x) == int(right) == -int(left) and "not proved" not in text
    swapped = "".join(errata.mistake_blocks(replace(mistake, wrong=mistake.right, right=mistake.wrong), False))
    assert "found none" in swapped and "(refuted, not proved)" in swapped


def test_the_ellipses_are_labelled_with_the_chi_squared_radii():
    labels = re.findall(r"(\d+)\\%, radius ([\d.]+)", figures.ellipses())
    assert [int(share) for share, _ in labels] == [99, 95, 90, 75, 50, 20]
    for share, radius in labels:
        assert float(radius) == pytest.approx(np.sqrt(-2 * np.log(1 - int(share) / 100)), abs=5e-4)


def test_the_boundary_of_mirrored_classes_is_the_mirror():
    left = np.array([[-3, 0], [-1, 0], [-2, 1], [-2, -1]])
    model = GaussianClassifier("shared").fit(np.vstack([left, -left]), np.repeat([0, 1], 4))
    boundary = figures.decision_boundary(model, left.mean(axis=0))
    assert abs(boundary[:, 0]).max() < 1e-9 and np.ptp(boundary[:, 1]) > 10


def test_values_are_typeset():
    assert decimals([1.5e-7, -3e-25], 6) == r"\begin{pmatrix} 1.5 \times 10^{-7} \\ 0 \end{pmatrix}"
    text = evidence({"A": "[[1, 0], [-1/2, 3]]", "f": "a smooth function"}, "the left is ∞ and the right is 2")
    assert r"A = \begin{pmatrix} 1 & 0 \\ -1/2 & 3 \end{pmatrix}" in text
    assert text.endswith(r"$f$ being a smooth function, the left side is $\infty$ and the right side is $2$.")
