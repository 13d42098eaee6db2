"""`derive report` on a document with `= ?`."""

import difflib
import json
from pathlib import Path

import pytest

import derive

PROBLEMS = Path(__file__).parents[2] / "examples" / "problems.tex"
NOTES = r"""---
title: Waiting
---

Let $\lambda > 0$ and $T \sim \mathrm{Exponential}(\lambda)$.

1. The mean is $E[T] = ?$, in minutes.
2. $$\int_0^1 \sin(t^2) \, dt = ?$$

The end.
"""


def copy_of(report, name, text, *options):
    Path(name).write_bytes(text.encode())
    status, messages = report(name, *options)
    assert status == 0 and Path(name).read_bytes() == text.encode()
    (path,) = Path("reports").iterdir()
    return path, messages


def assert_only_questions_changed(original, copy):
    lost = [line for line in difflib.ndiff(original.splitlines(), copy.splitlines()) if line.startswith("- ")]
    assert lost and all("= ?" in line for line in lost)


def test_the_shipped_problems_are_worked_out_and_proved_again(report, typeset):
    original = PROBLEMS.read_text(encoding="utf-8")
    path, messages = copy_of(report, "problems.tex", original)
    copy = path.read_text(encoding="utf-8")
    assert not messages and "= ?" not in copy and "not proved" not in copy
    assert_only_questions_changed(original, copy)
    found = derive.check_file(path)
    assert [(finding.line, finding.verdict) for finding in found if finding.verdict != "proved"] == []
    assert len(found) > copy.count(r"\tag*") > 3 * original.count("= ?")
    shown = "".join(line for line in copy.splitlines() if not line.startswith("%"))
    assert r"\mathbb{E}[" not in shown and r"\mathbf{w}^" not in shown, "the author has macros for these"
    assert "Output written" in typeset(copy)


def test_an_exercise_keeps_the_reasons_and_the_answer(report, typeset):
    text = "\\documentclass{article}\n\\begin{document}\n"
    text += r"For $a > 0$, \[ \int_0^\infty x e^{-a x} dx = ? \] \end{document}"
    path, _ = copy_of(report, "sheet.tex", text, "--exercise")
    copy = path.read_text(encoding="utf-8")
    assert path.name == "sheet-sheet-exercise.tex"
    assert "by parts" in copy and r"\boxed{\frac{1}{a^{2}}}" in copy and r"\left[" not in copy
    assert "Output written" in typeset(copy)


@pytest.mark.parametrize("name", ["notes.md", "notes.qmd"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_markdown_is_read_by_its_prose_and_a_failure_is_said_in_place(report, name, ending):
    path, messages = copy_of(report, name, NOTES.replace("\n", ending))
    copy = path.read_bytes().decode()
    assert path.suffix == Path(name).suffix and copy.count("\n") == copy.count(ending)
    assert_only_questions_changed(NOTES, copy)
    assert r"$E[T] = \frac{1}{\lambda}$, in minutes." in copy
    assert "   *Not derived:* no closed form was found." in copy and f"{name}:8: no closed form" in messages
    found = derive.check_file(path)
    assert not found.alarms and sum(finding.verdict == "proved" for finding in found) > 4


def test_a_notebook_keeps_its_other_cells(report):
    code = {"cell_type": "code", "source": ["x = ?"], "metadata": {}, "outputs": [], "execution_count": 3}
    text = {"cell_type": "markdown", "source": ["Find\n", r"$$\frac{d}{dx} x \sin x = ?$$"], "metadata": {}}
    path, _ = copy_of(report, "notes.ipynb", json.dumps({"cells": [code, text], "nbformat": 4, "metadata": {}}))
    first, second = json.loads(path.read_text(encoding="utf-8"))["cells"]
    assert first == code and "The product rule" in "".join(second["source"])
    assert {finding.verdict for finding in derive.check_file(path)} == {"proved"}


def test_a_name_without_a_law_is_a_constant(report):
    text = r"Let $X \sim \mathcal{N}(0, 1)$. Then $E[(c X + 1)^2] = ?$"
    assert r"= c^{2} + 1$" in copy_of(report, "notes.md", text)[0].read_text(encoding="utf-8")


def test_only_a_copy_of_ours_is_replaced(report):
    path, _ = copy_of(report, "notes.md", r"$\sum_{k=1}^n k = ?$")
    assert report("notes.md")[0] == 0
    path.write_text("mine")
    assert report("notes.md")[0] == 2 and path.read_text(encoding="utf-8") == "mine"


def test_the_checker_lists_a_question_as_unchecked():
    (finding,) = derive.check(r"\int_0^1 x \, dx = ?")
    assert (finding.verdict, finding.reason) == ("unchecked", "it is a question")


def test_a_model_may_be_stated_in_sentences(report):
    text = r"""For $a > 0$ and $b > 0$, let $r \sim \mathrm{Gamma}(a, b)$ and $k \mid r \sim \mathrm{Poisson}(r)$.
Then $E[r \mid k] = ?$

# Scale

Let $s \sim \mathrm{Gamma}(a, b)$ with the scale $b$, and $j \mid s \sim \mathrm{Poisson}(s)$. Then $E[s \mid j] = ?$
"""
    first, second = copy_of(report, "notes.md", text)[0].read_text(encoding="utf-8").split("# Scale")
    assert r"= \frac{k + a}{1 + b}$" in first and "not derived" in second


def test_the_cause_of_a_failure_needs_no_macro_of_ours(report, typeset):
    text = "\\documentclass{article}\n\\begin{document}\n" + r"\[ \oint_C \omega^\ast = ? \] \end{document}"
    copy = copy_of(report, "sheet.tex", text)[0].read_text(encoding="utf-8")
    assert "Not derived" in copy and "Output written" in typeset(copy)


def test_the_steps_use_the_author_s_transpose_and_plain_bound_letters(report):
    text = r"""\newcommand{\T}{^{\mathsf{T}}}
Let $A \in \mathbb{R}^{n \times n}$ and $x \in \mathbb{R}^n$. \[ \nabla_x x\T A x = ? \]
Let $Y \sim \mathrm{Uniform}(0, 1)$, and call its values $y$. \[ E[Y^3] = ? \]
"""
    copy = copy_of(report, "notes.tex", text)[0].read_text(encoding="utf-8")
    assert r"A\T" in copy and r"\top" not in copy and "dy" in copy


def test_the_working_stays_out_of_code(report):
    code = "```\na = 1\n\nb = 2\n```\n"
    text = f"Take $\\int_0^4 x dx = ?$\n{code}\n```math\n\\int_0^2 x dx = ?\n```\nThe end.\n"
    copy = copy_of(report, "notes.md", text)[0].read_text(encoding="utf-8")
    assert code in copy and "= \\boxed{2}\n```\nThe end.\n" in copy


def test_the_working_stays_out_of_comments_and_tables(report, typeset):
    text = r"""\documentclass{article}
\usepackage{longtable}
\begin{document}
Find $\frac{d}{dx} e^{x^2} = ?$ % \item \undefined
\begin{longtable}{c} $\int_0^8 x dx = \text{?}$ \\

b \end{longtable}
\end{document}
"""
    copy = copy_of(report, "notes.tex", text)[0].read_text(encoding="utf-8")
    assert r"% \item \undefined" in copy and "= 32$" in copy and r"\partial" not in copy
    assert "Output written" in typeset(copy)


def test_an_included_file_is_worked_out_in_its_place(report, typeset):
    Path("parts").mkdir()
    Path("parts/one.tex").write_text("First $\\int_0^2 x dx = ?$\n\\input{parts/two} % no new line after this")
    Path("parts/two.tex").write_text(two := "Second $\\int_0^4 x dx = ?$\n\\endinput\n\\undefined", encoding="utf-8")
    text = "\\documentclass{article}\n\\begin{document}\n% \\input{parts/one}\n\\input{parts/one} \\end{document}\n"
    path, messages = copy_of(report, "notes.tex", text)
    copy = path.read_text(encoding="utf-8")
    assert not messages and copy.index("= 2$") < copy.index("= 8$") and "% \\input{parts/one}\n" in copy
    assert Path("parts/two.tex").read_text(encoding="utf-8") == two and "Output written" in typeset(copy)


def test_the_steps_call_the_macros_that_take_arguments(report, typeset):
    text = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\newcommand{\E}[1]{\mathbb{E}\left[#1\right]}
\newcommand{\Var}[1]{\mathrm{Var}\left[#1\right]}
\newcommand{\Cov}[2]{\operatorname{Cov}(#1, #2)}
\newcommand{\norm}[1]{\left\lVert#1\right\rVert}
\newcommand{\dd}{\,\mathrm{d}}
\begin{document}
% derive: let X \sim \mathrm{Poisson}(3)
% derive: let Y \sim \mathrm{Poisson}(2)
% derive: let w \in \mathbb{R}^n
\[ \Var{2 X + Y} = ? \]

\[ \E{X (X - 1)} = ? \]

\[ \Cov{X + Y}{X} = ? \]

\[ \int_0^1 t e^{2 t} \dd t = ? \]

\[ \int_0^1 t \norm{w} \dd t = ? \]
\end{document}
"""
    path, messages = copy_of(report, "macros.tex", text)
    copy = path.read_text(encoding="utf-8")
    body = "".join(line for line in copy.partition(r"\begin{document}")[2].splitlines() if not line.startswith("%"))
    assert not messages and all(call in body for call in (r"\E{X^{2}}", r"\Var{Y}", r"\Cov{Y}{X}", r"\boxed{14}"))
    assert not any(ours in body for ours in (r"\mathbb{E}", r"\operatorname", r"\|", r"\, d"))
    assert {finding.verdict for finding in derive.check_file(path)} == {"proved"}
    assert "Output written" in typeset(copy)


def test_the_range_that_the_text_gives_a_threshold_is_used(report):
    path, _ = copy_of(report, "tail.md", r"Let $S \sim \mathrm{Exp}(2)$ and $s > 0$. Then $P(S > s) = ?$")
    assert r"$P(S > s) = \exp(-2 s)$" in path.read_text(encoding="utf-8") and "cases" not in path.read_text(
        encoding="utf-8"
    )
