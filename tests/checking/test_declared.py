"""Relations under directives, with nothing guessed."""

import pytest

from derive import judgement as verdicts
from derive.diagnose.answers import Answer
from derive.edits.slips import Copy, Slip, Splice
from derive.elaborate import read_claim
from derive.forms.errors import Reason
from derive.prove import Attempt
from tests.checking.notes import declared, last

REAL = r"let s, t \in \mathbb{R}"
FAMILY = r"let z_k \in \mathbb{R} for k = 1..K"
MATRICES = (r"let P \in \mathbb{R}^{m \times n}", r"let u \in \mathbb{R}^m")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\sum_{k=1}^K (z_k + t) = K t + \sum_{j=1}^K z_j", (REAL, FAMILY)),
        (r"(P^\top u)_1 = \sum_{i=1}^m P_{i1} u_i", MATRICES),
        (r"g(t) - g(-t) = 2t", (REAL, r"let g(s) = s^2 + s")),
        (r"\sum_{k=1}^K r_k = \sum_{k=1}^K z_k - K", (FAMILY, r"let r_j = z_j - 1 for j = 1..K")),
        (r"\frac{\partial L}{\partial t} = 2 t s", (REAL, "let L = s t^2")),
        (r"\sqrt{t^2} = -t", (REAL, "assume t < 0")),
        (r"s^T s = s^{T+1}", (r"let s \in \mathbb{R}_{>0}", r"let T \in \mathbb{N}")),
        (r"\operatorname{tr}(I - u u^\top) = \operatorname{tr}(I) - u^\top u", MATRICES[1:]),
        (r"\mathbf{1}^\top (u \odot u) = \|u\|^2", MATRICES),
        (r"\mathbf{1}^\top \operatorname{diag}(P P^\top) = \mathbf{1}^\top (P \odot P) \mathbf{1}", MATRICES),
        (r"\frac{\partial}{\partial z_1^2} \sum_{k=1}^K z_k^4 = 2 z_1^2", (FAMILY,)),
        (r"\sum_j z_j = \sum_{k=1}^K z_k", (FAMILY,)),
        (r"\frac{\partial \, u^\top u}{\partial u^\top} = 2 u^\top", MATRICES),
        (r"E[Y^2] = t^2 + 4", (REAL, r"let Y \sim \mathcal{N}(t, 4)")),
    ],
)
def test_proved(claim, given):
    assert declared(claim, *given).verdict == "proved"


def test_a_sum_does_not_capture_the_free_index_of_a_definition():
    given = (r"let K \in \mathbb{N}", r"let k \in \{1, \ldots, K\}", "let c = 2k")
    assert declared(r"\sum_{k=1}^K c = 2 k K", *given).verdict == "proved"


def test_a_function_does_not_capture_its_argument():
    given = (FAMILY, r"let g(i) = \sum_{j=1}^K z_i z_j")
    assert declared(r"\sum_{j=1}^K g(j) = \left( \sum_{j=1}^K z_j \right)^2", *given).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "cause"),
    [
        ("s + w = t", (REAL,), "w is not declared"),
        ("P u = u", MATRICES, "cannot multiply"),
        (r"\sum_{k=0}^K z_k = z_1", (FAMILY,), "leaves its range"),
        (r"\sum_{k=1}^\infty \frac{1}{k} = 2", (), "diverges"),
    ],
)
def test_ill_formed(claim, given, cause):
    found = declared(claim, *given)
    assert found.verdict == "ill-formed"
    assert cause in found.reason


@pytest.mark.parametrize(
    ("claim", "given", "mended"),
    [
        ("t^2 > 0", (REAL,), r"t^2 \ge 0"),
        (r"\sqrt{t^2} = t", (REAL,), r"\sqrt{t^2} = |t|"),
        (r"\int_0^\infty e^{-|t|} dt = 2", (), r"\int_0^\infty e^{-|t|} dt = 1"),
        (r"\pi = 3.24159\ldots", (), r"\pi = 3.14159\ldots"),
        (r"u^\top P = P u", MATRICES, None),
    ],
)
def test_a_false_relation_and_its_fix(claim, given, mended):
    found = declared(claim, *given)
    assert found.alarm
    if mended:
        assert found.fix.text == mended
        assert declared(mended, *given).verdict in ("proved", "tested")


def test_directives_refute_outside_strict_too():
    text = "<!-- derive: let s, t \\in \\mathbb{R} -->\n$$(s + t)^3 = s^3 + t^3$$"
    assert last(text).verdict == "refuted"
    assert last("$$(s + t)^3 = s^3 + t^3$$").verdict == "suspect"


def test_a_decimal_is_exact_only_in_strict():
    assert declared(r"\frac{1}{3} = 0.333").verdict == "refuted"
    assert last(r"$$\frac{1}{3} = 0.333$$").verdict == "tested"


def test_a_proof_that_the_evaluator_contradicts_is_our_fault(monkeypatch):
    monkeypatch.setattr(verdicts, "prove", lambda claim, effort: Attempt(proved=True))
    judgement = verdicts.judge_claim(read_claim("s + t = s", [REAL]))
    assert (judgement.verdict, judgement.reason) == ("unchecked", Reason.OUR_BUG)


def test_an_answer_survives_the_cache():
    fix = Slip(1, "swap", (Splice(0, 1, ("-", Copy(0, 2, 3))),), proved=True)
    found = Answer("ill-formed", "why", assumes=("a",), fixes=(fix,), steps=(("x", "y"),), instead=Answer("definition"))
    assert Answer.from_json(found.to_json()) == found


def test_a_pole_that_cancels_is_no_divergence():
    given = (r"let t \in \mathbb{R}", r"let U, V \sim \mathcal{N}(t, 1)")
    assert not declared(r"\mathrm{Cov}\left(U + \frac{2}{(U + V)/2} (U + V), V\right) = 0", *given).alarm
    assert declared(r"E\left[\frac{U}{V}\right] = 1", *given).alarm


@pytest.mark.parametrize(
    ("claim", "sides"),
    [
        ("(1 + i)^2 = -1 + 2i", "the left is 2i and the right is -1 + 2i"),
        (r"(1 + i)(1 - i) = \frac{1}{2} - i", "the left is 2 and the right is 1/2 - i"),
        (r"\frac{1}{2i} = \frac{i}{2}", "the left is -(1/2)i and the right is (1/2)i"),
        (
            r"i \begin{pmatrix} 1 \\ i \end{pmatrix} = \begin{pmatrix} i \\ 1 \end{pmatrix}",
            "the left is [i, -1] and the right is [i, 1]",
        ),
    ],
)
def test_complex_values_are_shown_as_such(claim, sides):
    assert last(f"For complex numbers, $${claim}$$").detail == sides
