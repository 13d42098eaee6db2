"""Mistakes in notes with no directives: each gives one alarm, and its fix mends the author's own text."""

import pytest

from derive.verdicts import CONFIRMED
from tests.checking.notes import alarms, displayed, findings, last, rows, with_fix

MENDED = {
    "a sign": "$$(u - v)^3 = u^3 - 3u^2 v - 3u v^2 - v^3$$",
    "a lost minus": r"$$\frac{d}{dt} e^{-2t} = 2 e^{-2t}$$",
    "a digit": r"$$\sum_{k=1}^m k = \frac{m(m+1)}{3}$$",
    "arithmetic": r"$$0.25 \cdot 0.4 + 0.5 = 0.7$$",
    "a lost square": r"$$r^\top r = \sum_{i=1}^n r_i$$",
    "a lost transpose": r"$$\nabla_{\mathbf{w}} \, \mathbf{c}^\top \mathbf{A} \mathbf{w} = \mathbf{A} \mathbf{c}$$",
    "a lost inverse": r"$$(z-m)^\top \Sigma^{-1} (z-m) = z^\top \Sigma^{-1} z - 2 m^\top \Sigma^{-1} z + m^\top m$$",
    "the order of factors": r"$$(\mathbf{P} \mathbf{Q})^{-1} = \mathbf{P}^{-1} \mathbf{Q}^{-1}$$",
    "another name": "$$(a + b)(c + d) = ac + ad + bc + ad$$",
    "a lost factor": r"$$\sum_{i=1}^n (y_i + c) = \sum_{i=1}^n y_i + c$$",
    "a lost plus": r"$$\frac{a + b}{s} = \frac{a}{s} \frac{b}{s}$$",
    "a doubled function": r"$$\ln \frac{1}{1 + t^2} = -\ln \ln (1 + t^2)$$",
    "a product for a sum": r"$$\log \prod_{i=1}^n q_i = \prod_{i=1}^n \log q_i$$",
    "one slip twice": r"$$\left(\frac{a}{s}\right)^2 + \left(\frac{b}{s}\right)^2 = \frac{a^3 + b^3}{s^2}$$",
    "against a definition": "$$r = a + b$$ Hence $$r^2 - a^2 = b^2 - 2ab$$",
    "a restatement": "$$y = (a + b)^2$$ that is, $$y = a^2 + 4ab + b^2$$",
    "a step": rows(r"\frac{u}{v} &= \frac{a + 1}{b}", r"u b &= v (a - 1)"),
    "a name lost for one row": rows("c (a + b)^2 &= (a^2 + 2ab + b^2)", "&= c (b + a)^2"),
    "a sum over another index": r"$$m = \frac{1}{K} \sum_{j=1}^K z_k$$",
    "a lost index": r"The data are $z_k$. $$m = \frac{1}{K} \sum_{k=1}^K z$$",
    "a sum that starts too early": r"Given $\{z_k\}_{k=1}^K$, $$m = \sum_{k=0}^K z_k$$",
    "a sum over its neighbour's variable": r"$$h = \sum_u p(u) \log p(u) + \sum_u p(v) \log p(v) + \sum_v p(v)$$",
    "a bracket": "$$2(a + b = 2a + 2b$$",
    "under a macro": "$\\newcommand{\\sq}[1]{#1^2}$ $$\\sq{(a + b)} = \\sq{a} - 2ab + \\sq{b}$$",
}


@pytest.mark.parametrize("text", MENDED.values(), ids=MENDED)
def test_one_alarm_whose_fix_mends_the_file(text):
    (found,) = alarms(text)
    mended = with_fix(text, found.fix)
    assert mended != text
    assert alarms(mended) == []
    assert found.verdict == "ill-formed" or last(mended).verdict in CONFIRMED


@pytest.mark.parametrize(
    ("relation", "reason"),
    [
        (r"\int_1^\infty \frac{1}{t} \, dt = 1", "diverges"),
        (r"a + \\ = a + b", "no term after it"),
        (r"e^{t} + t^2 < 0", "holds for no values"),
    ],
)
def test_an_alarm_that_needs_no_fix(relation, reason):
    (found,) = alarms(f"$${relation}$$")
    assert reason in found.reason


def test_a_wrong_row_is_blamed_once_where_it_stands():
    text = rows("(t + 2)^2 - 1 &= (t + 2)(t + 2) - 1", "&= t^2 + 4t + 4 + 1", "&= (t + 1)(t + 3)")
    first, second, third = displayed(text)
    assert (first.verdict, second.verdict, third.verdict) == ("proved", "suspect", "unchecked")
    assert (second.line, second.end_line, [place.line for place in second.uses]) == (4, 4, [3])


def test_a_slip_that_later_rows_carry_along_is_blamed_where_it_begins():
    text = rows("(t + 2)^2 &= (t + 2)(t + 2)", "&= t^2 - 4t + 4", "&= (t - 2)^2")
    assert [found.line for found in alarms(text)] == [4]


def test_a_row_that_agrees_with_a_wrong_theorem_is_still_a_wrong_step():
    theorem = r"We show that $$c = \frac{a \, w}{b}$$ Proof. "
    assert [found.line for found in alarms(theorem + rows(r"w &= \frac{a}{b} c", r"w \cdot \frac{a}{b} &= c"))] == [4]


def test_a_slip_in_a_macro_is_reported_but_not_edited():
    (found,) = alarms("$\\newcommand{\\cross}{-2ab}$ $$(a + b)^2 = a^2 \\cross + b^2$$")
    assert found.fix.edits == ()


def test_the_counterexample_is_one():
    (found,) = alarms("$$(a + b)^2 = a^2 + 3ab + b^2$$")
    a, b = (int(found.counterexample[name]) for name in "ab")
    assert (a + b) ** 2 != a**2 + 3 * a * b + b**2


def test_the_same_text_gives_the_same_findings():
    assert findings(MENDED["a lost transpose"]) == findings(MENDED["a lost transpose"])


def test_a_row_after_a_comma_has_a_chain_of_its_own():
    text = rows("u &= a + b,", "v &= (a + b)^2", "&= a^2 + 2ab + b^2")
    assert last(text).verdict == "proved"
