"""Printing formulas safely, and breaking long ones."""

import random
import re

import pytest

import derive
from derive.report.sheets import page
from derive.typesetting.breaking import rows
from derive.typesetting.escaping import escape
from derive.typesetting.formulas import Unprintable, parse, spell, width_of

TERMS = " + ".join(f"{k} x^{{{k}}}" for k in range(1, 22))
FACTORS = " ".join(f"(x + {k})" for k in range(1, 19))
TOKENS = r"""
x 2 \mu + = , ' ^ _ { } { } ( ) [ ] \{ \} | \left( \right) \right. \frac \sqrt \hat \mathbf \sum \int \\ &
\begin{pmatrix} \end{pmatrix} \text{a} \operatorname \mathrm \, ~ \limits * \argmax \log \binom \underline
"""
LONG = [
    rf"\sum_{{k=1}}^{{21}} k x^k = {TERMS}",
    rf"-1 + {TERMS} = -1 + \sum_{{k=1}}^{{21}} k x^k",
    rf"2 \sum_{{k=1}}^{{21}} k x^k + 1 = 2 \left(\frac{{1}}{{2}} + {TERMS}\right)",
    rf"\prod_{{k=1}}^{{18}} (x + k) = {FACTORS}",
    rf"\frac{{1}}{{2}} \sum_{{k=1}}^{{21}} k x^k = \frac{{{TERMS}}}{{2}}",
]


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (r"(\frac12 + x)^{2}", r"\left(\frac{1}{2} + x\right)^2"),
        (r"\mathbf{\mu}^\top\alpha b", r"\boldsymbol{\mu}^{\top}\alpha b"),
        (r"x^2^3 + f''^2", r"x^2{}^3 + f''^2"),
        (r"[0, 1) \cup \Bigl(1, 2\Bigr]", r"[0, 1) \cup (1, 2]"),
        (r"\sqrt[3]x \text{ if 5% }", r"\sqrt[{3}]{x} \text{ if 5\% }"),
    ],
)
def test_a_formula_is_printed_afresh(written, printed):
    assert spell(parse(written)) == printed


@pytest.mark.parametrize(
    "latex",
    [
        r"\input{notes}",
        r"\text{\input{notes}}",
        r"\csname input\endcsname",
        r"^^5cinput notes",
        r"\begin{input}x\end{input}",
        r"x \] \[ y",
        "x $ y",
        "x % y",
        "x # y",
        "x & y",
        "{x",
        "x}",
        r"\frac{x}",
        r"\left( x",
        r"\left x \right y",
        r"\begin{cases} a & b & c \end{cases}",
        "{" * 500 + "}" * 500,
    ],
    ids=lambda latex: latex[:30],
)
def test_what_is_unknown_or_malformed_is_shown_as_text(latex):
    with pytest.raises(Unprintable):
        parse(latex)
    assert set(re.findall(r"\\[a-z]+", page.display(latex))) <= {r"\texttt", r"\ascii", r"\allowbreak"}


def test_text_becomes_ascii():
    assert escape("Gauß & Bienaymé") == r"Gau\ss{} \& Bienaym\'{e}"
    assert escape("σ ≥ 0, 正") == r"\ensuremath{\sigma} \ensuremath{\ge} 0, {[U+6B63]}"


def test_rows_start_at_signs_outside_brackets_where_they_can():
    broken = rows(parse(" - ".join(["(a + b + c) (d + e)"] * 7)), 25)
    assert len(broken) > 1 and all(row.startswith("- (a") for row in broken[1:])
    assert all(width_of(parse(row)) <= 25 for row in broken)


def test_a_function_stays_with_its_argument():
    broken = rows(parse(r"f(x) \log(y) " * 12), 12)
    assert len(broken) > 1 and not any(row.endswith(("f", r"\log")) for row in broken)


@pytest.mark.parametrize("latex", LONG[:4], ids=["right", "left", "brackets", "factors"])
def test_a_broken_formula_still_means_the_same(latex, tmp_path):
    shown = page.display(latex, page.STEP_WIDTH, boxed=True)
    assert shown.count(r"\\") >= 2
    (tmp_path / "broken.tex").write_text(shown, encoding="utf-8")
    assert [finding.verdict for finding in derive.check_file("broken.tex")] in (["proved"], ["tested"])


def test_long_formulas_and_words_stay_on_the_page(typeset):
    reason = page.prose(f"since ${TERMS}$ is {'long' * 40}")
    steps = [page.Row(*page.split_relation(latex), reason, False) for latex in LONG]
    blocks = [page.steps(steps, exercise) for exercise in (False, True)] + [page.results(LONG), reason]
    assert "Output written" in typeset(page.document("Long", "", blocks))


def test_whatever_gets_through_compiles(typeset):
    dice = random.Random(0)
    shown = {page.display(" ".join(dice.choices(TOKENS.split(), k=dice.randint(1, 7)))) for _ in range(4000)}
    printed = sorted(text for text in shown if text.startswith(r"\["))
    assert len(printed) > 500
    assert "Output written" in typeset(page.document("Any", "", [page.labelled("", text) for text in printed]))
