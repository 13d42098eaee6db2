"""Notes that fool a careless reader. The last display of each is the one that is judged."""

import pytest

from derive.documents import read_text
from derive.engine.planning import plan
from derive.verdicts import CONFIRMED
from tests.checking.notes import alarms, last, rows

RIGHT = {
    "a system": "Solve the pair $$3u + v = 7$$ $$3u - v = 7$$",
    "a system in rows": "The currents obey\n" + rows("i_1 + i_2 &= 4", "i_1 - i_2 &= 4"),
    "two solutions": "Hence $$t = 1 + \\sqrt{c}$$ or $$t = 1 - \\sqrt{c}$$",
    "sibling curves": "Heating follows $$T(t) = T_0 + ct$$ Cooling follows $$T(t) = T_0 - ct$$",
    "an equation to solve": "Find all $y$ with $$(y + 2)^2 = y^2 + 4y - 4$$",
    "an equation that is solved next": "$$(y+1)^2 = y^2 - 2y + 1$$ so $y = 0$.",
    "a quiz": "Which of these is an identity?\n\n- $(p+q)^2 = p^2 - 2pq + q^2$\n- $(p+q)^2 = p^2 + 2pq + q^2$",
    "a quoted mistake": "Beginners often wrongly write $$\\frac{d}{dt} \\cos t = \\sin t$$",
    "a mistake named afterwards": "$$\\frac{1}{2} + \\frac{1}{3} = \\frac{2}{5}$$ This is of course wrong.",
    "an exercise in errors": "Find and fix the errors below.\n" + rows("(u - v)^2 &= u^2 + 2uv + v^2"),
    "a contradiction": "That would give $$2 + 2 = 5,$$ which is absurd.",
    "commuting matrices": (
        "If $P$ and $Q$ commute, then $$(\\mathbf{P}\\mathbf{Q})^{-1} = \\mathbf{P}^{-1}\\mathbf{Q}^{-1}$$"
    ),
    "a projection": "As $H$ is a projection matrix, $$(I - H)^2 = I - H$$",
    "a skew matrix": "Let $S$ be a skew-symmetric matrix. Then $$(S v)^\\top = -v^\\top S$$",
    "orthogonal vectors": "For perpendicular vectors $u$ and $v$, $$\\|u + v\\|^2 = \\|u\\|^2 + \\|v\\|^2$$",
    "a name used again": "Let $c = 3$. $$c + 1 = 4$$\n\n## Waves\n\nThe speed is $$c = -3$$",
    "residues": "Working modulo 5, $$3 + 4 = 2$$",
    "bits": "In Boolean algebra, $$1 + 1 = 1$$",
    "a scale": "With the scale parametrisation, $X \\sim \\mathrm{Exponential}(\\theta)$ and $$E[X] = \\theta$$",
    "a row gradient": (
        "We use numerator layout."
        " $$\\frac{\\partial \\mathbf{c}^\\top \\mathbf{w}}{\\partial \\mathbf{w}} = \\mathbf{c}^\\top$$"
    ),
    "base two": "$$\\log 32 = 5$$",
    "degrees": "$$\\cos 60 = 0.5$$",
    "a π with a value": "The prevalence is $\\pi = 0.2$, so $$1 - \\pi = 0.8$$",
    "an e with a value": "The eccentricity is $e = 0.5$. Then $$1 - e^2 = 0.75$$",
    "a prime for a transpose": "$$(Xb)'(Xb) = b'X'Xb$$",
    "a star for a conjugate": "$$|h(t)|^2 = h(t) h^*(t)$$",
    "a material derivative": (
        "$$m = \\rho V$$ Therefore $$\\frac{Dm}{Dt} = V \\frac{D\\rho}{Dt} + \\rho \\frac{DV}{Dt}$$"
    ),
    "a remainder": "$$23 \\% 5 = 3$$",
    "an order of magnitude": "$$2^{10} \\cdot 2^{10} = 10^6$$",
    "a decimal comma": "$$2{,}5 \\cdot 1{,}25 = 3{,}125$$",
    "the variance of a mean": "$$\\operatorname{Var}(\\bar Y) = \\frac{\\sigma^2}{m}$$",
    "an unread language": "Résoudre l'équation suivante : $$(y + 2)^2 = y^2 - 4y + 4$$",
    "a first-order expansion": "For small $h$, $$(1 + h)^2 = 1 + 2h$$",
    "a singular value matrix": (
        "The SVD is $A = U \\Sigma V^\\top$, and $$A^\\top A = V \\Sigma^\\top U^\\top U \\Sigma V^\\top$$"
    ),
}

WRONG = {
    "a dropped condition": "Let $Z \\sim \\mathcal{N}(0, 1)$. $$E[Z \\mid Z < 0] = 0$$",
    "a condition taken for none": "$$E[U \\mid V] = E[U]$$",
    "a cross product that commutes": "$$\\mathbf{p} \\times \\mathbf{q} = \\mathbf{q} \\times \\mathbf{p}$$",
    "a named cross product": "For the cross product, $$p \\times q = q \\times p$$",
    "a sum rounded": "$$400 + 700 = 1000$$",
    "too few digits": "$$\\frac{2}{3} = 0.65$$",
    "a base case": "When $m = 1$ both sides agree. For every $m$, $$\\sum_{j=1}^m j^2 = m^3$$",
    "an example's value": "Try $v = 0$. We find $$(u - v)^2 = u^2 - v^2$$",
    "a displayed value": "$$y = 1$$ Thus $$y^3 + y = 2y^2$$",
    "a denied independence": "$U$ and $V$ are not independent. $$E[UV] = E[U] E[V]$$",
    "another's independence": "$U$ and $V$ are independent. $$E[UW] = E[U] E[W]$$",
    "laws without independence": "Let $U \\sim \\mathcal{N}(0, 1)$. Let $V \\sim \\mathcal{N}(0, 1)$. $$E[UV] = 0$$",
    "a defined name held fixed": "Put $g = t^3$. $$\\frac{d}{dt} (t g) = g$$",
    "the same under an integral": "Put $g = t^3$. $$\\int_0^2 g \\, dt = 2g$$",
    "a part of the range": "$$\\int_B p(y) \\, dy = 1$$",
    "a part of a sum": "$$\\sum_{y \\in B} p(y) = 1$$",
    "two regions": "$$\\int_B g(y) \\, dy = \\int_C g(y) \\, dy$$",
    "a moving limit": (
        "$$\\frac{d}{dt} \\int_0^t g(t, s) \\, ds = \\int_0^t \\frac{\\partial}{\\partial t} g(t, s) \\, ds$$"
    ),
    "operators": "For linear operators $S$ and $T$, $$ST = TS$$",
    "defined matrices": "$$P = \\begin{pmatrix} 0 & 1 \\\\ 0 & 0 \\end{pmatrix}$$ $$PQ = QP$$",
    "a complex square": "For complex $z$, $$|z|^2 = z^2$$",
    "a function as a factor": "$$g(u + v) = g(u) + g(v)$$",
    "a denied symmetry": "Let $M$ be a non-symmetric matrix. $$M^\\top = M$$",
    "a matrix exponential": "$$e^{\\mathbf{P} + \\mathbf{Q}} = e^{\\mathbf{P}} e^{\\mathbf{Q}}$$",
}

CONFIRMABLE = {
    "Euler's formula": "$$e^{i\\theta} = \\cos\\theta + i \\sin\\theta$$",
    "a modulus": "For a complex number $z$, $$z \\bar{z} = |z|^2$$",
    "a cross product": "$$\\mathbf{p} \\times \\mathbf{q} = -\\mathbf{q} \\times \\mathbf{p}$$",
    "stated independence": "Let $U$ and $V$ be independent. $$E[UV] = E[U] E[V]$$",
    "stated moments": "Let $Y$ have mean $m$ and variance $s^2$. $$E[Y^2] = m^2 + s^2$$",
    "a sample mean": (
        "Let $Y_1, \\dots, Y_n$ be i.i.d. with mean $\\mu$ and variance $\\sigma^2$."
        " $$\\operatorname{Var}(\\bar Y) = \\frac{\\sigma^2}{n}$$"
    ),
    "what is known comes out": "$$E[UV \\mid V] = V E[U \\mid V]$$",
    "a stated base": "All logarithms are to base 2. $$\\log 32 = 5$$",
    "a horizon": "$$\\frac{d}{dr} (1 + r)^T = T (1 + r)^{T - 1}$$",
    "an angle": "$$\\sin 30^\\circ = \\frac{1}{2}$$",
    "a defined name that varies": "Put $g = t^3$. $$\\frac{d}{dt} (t g) = 4 t^3$$",
    "a rounded result": "$$\\frac{2}{3} = 0.67$$",
}

EVIDENCE = {
    "declared": "<!-- derive: let u, v \\in \\mathbb{R} -->\n$$(u + v)^2 = u^2 + v^2$$",
    "closed": "$$\\int_0^2 t^3 \\, dt = 9$$",
    "near": "$$(u - v)^2 = u^2 + 2uv + v^2$$",
    "derived": "$$\\frac{d}{dt} (t^2 \\sin t) = 2t \\cos t$$",
    "chain": rows("\\frac{u}{v} + \\frac{v}{u} &= \\frac{u + v}{uv + 3}", "&= \\frac{u^2 + v^2}{uv}"),
    "malformed": "$$3(u + v = 3u + 3v$$",
    "shapes": "<!-- derive: let M \\in \\mathbb{R}^{m \\times n} -->\n$$M M = M$$",
    "indices": "$$s = \\sum_{j=1}^m y_k$$",
}


@pytest.mark.parametrize("kind", RIGHT)
def test_correct_notes_are_left_alone(kind):
    assert alarms(RIGHT[kind]) == []


@pytest.mark.parametrize("kind", WRONG)
def test_wrong_notes_are_never_confirmed(kind):
    assert last(WRONG[kind]).verdict not in CONFIRMED


@pytest.mark.parametrize("kind", CONFIRMABLE)
def test_what_the_text_says_is_used(kind):
    assert last(CONFIRMABLE[kind]).verdict in CONFIRMED


@pytest.mark.parametrize("kind", EVIDENCE)
def test_an_alarm_names_its_evidence(kind):
    assert [found.evidence for found in alarms(EVIDENCE[kind])] == [kind]


def test_check_makes_a_claim_of_what_looks_like_a_condition():
    text = "Suppose that\n{}$$(u + v)^2 = u^2 - 2uv + v^2$$"
    assert last(text.format("")).verdict == "definition"
    assert last(text.format("<!-- derive: check -->\n")).alarm


def test_a_hint_can_be_pasted():
    formula = "$$\\sqrt{u^2 v^4} = u v^2$$"
    assert last(f"<!-- derive: {last(formula).hint} -->\n{formula}").verdict in CONFIRMED


def test_no_hint_passes_a_lost_transpose():
    assert (
        last("$$\\mathbf{y}^\\top \\mathbf{M} \\mathbf{z} = \\mathbf{z}^\\top \\mathbf{M} \\mathbf{y}$$").hint is None
    )


def test_a_counterexample_obeys_the_text():
    found = last("Let $u < 0$. Then $$(u + v)^2 = u^2 - 2uv + v^2$$")
    assert found.alarm and found.counterexample["u"].startswith("-")


def test_an_unrelated_line_changes_no_key():
    ours = "Let $r = u + v$. $$r^2 = u^2 + 2uv + v^2$$"
    other = "The weights $\\mathbf{w}$ are a vector, and $$\\|\\mathbf{w}\\|^2 = 1$$\n\n"
    alone, beside = (plan(read_text(text, "notes", "markdown")).questions[-1].key for text in (ours, other + ours))
    assert alone == beside
