"""Notes that fool a careless reader. The last display of each is the one that is judged."""

from fractions import Fraction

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
    "a reason in a formula": "Since $x^2 = x$, $$x(x+1) = x + x = x^2 + x$$",
    "a bug to spot": (
        "Spot the bug:\n$$\\begin{aligned} (x+1)^2 &= (x+1)(x+1) \\\\ &= x^2 + 3x + 1 \\\\ &= x(x+2)+1 \\end{aligned}$$"
    ),
    "true or false": "T/F: $\\frac{d}{dx} \\cos x = \\sin x$",
    "ticks and crosses": "Mark each line with a tick or a cross.\n\n1. $7 \\times 8 = 54$\n2. $6 \\times 7 = 42$",
    "what a class wrote": "Half the class wrote $$\\frac{1}{2} + \\frac{1}{3} = \\frac{2}{5}$$ and lost the mark.",
    "two answers": "Ali says $3 + 4 \\times 2 = 14$. Bea says $3 + 4 \\times 2 = 11$. Who is right?",
    "a cross": "❌ $(x+y)^2 = x^2 + y^2$\n\n✅ $(x+y)^2 = x^2 + 2xy + y^2$",
    "a mistake in German": "Häufiger Fehler: $$\\frac{1}{2} + \\frac{1}{3} = \\frac{2}{5}$$",
    "a clock": "On a clock, $$9 + 5 = 2$$",
    "thousands": "In thousands of dollars, $$40 \\times 500 = 20$$",
    "a profit": "Profit is $$\\pi = 50 - 20 = 30$$",
    "a charge": "The charge is $e = 1.6 \\times 10^{-19}$. $$2e = 3.2 \\times 10^{-19}$$",
    "a defined operation": "Define $a * b = a + b + ab$. $$2 * 3 = 11$$",
    "a case in brackets": "**Case 2** ($x$ negative). $$\\sqrt{x^2} = -x$$",
    "the other case": "Let $x > 0$. Then $|x| = x$. Otherwise $$|x| = -x$$",
    "centred data": "The data have been centred, so $$\\sum_{i=1}^n (x_i - \\bar x)^2 = \\sum_{i=1}^n x_i^2$$",
    "an undirected graph": "Let $A$ be the adjacency matrix of an undirected graph. $$x^\\top A y = y^\\top A x$$",
    "a break-even point": "The two plans cost the same after $t$ months: $$5(t+2) = 4t + 10$$",
    "a letter called anew": (
        "Let $X \\sim \\mathrm{Poisson}(3)$.\n\nNext, roll a die and call the score $X$. $$E[X] = 3.5$$"
    ),
    "the next example": (
        "Let $X \\sim \\mathrm{Bernoulli}(0.5)$.\n\n**Example 2.** A second coin shows heads 70% of the time."
        " $$E[X] = 0.7$$"
    ),
    "an ignored sign": "Ignoring the sign, $$\\frac{d}{dx}\\frac{1}{x} = \\frac{1}{x^2}$$",
    "a principal value": "The principal value is $$\\int_{-1}^1 \\frac{dx}{x} = 0$$",
    "an even power": "$$(-1)^{2n} = 1$$",
    "a letter of another exercise": (
        "```{exercise}\n$$g(t) = t^3$$\n```\n\n```{exercise}\nHence $$g'(t) = 2t^2$$\n```"
    ),
    "a function called I": "$$\\frac{1}{v} \\frac{d I(u)}{du} = \\frac{1}{u} \\frac{d I(v)}{dv}$$",
    "rival options": "- $3^2 = 6$\n- $3^2 = 9$",
    "a sibling of the other sign": "The tangents are $$v = \\frac{p}{q} u$$ and $$v = -\\frac{p}{q} u$$",
}

WRONG = {
    "an inequality turned the wrong way": rows("c - 2 u &\\le v", "u &\\le \\frac{c - v}{2}"),
    "a derivative that an old definition makes zero": (
        "$$q(v, w) = v w$$ $$\\frac{\\partial q}{\\partial z} + c = c - 2 \\frac{\\partial q}{\\partial z}$$"
    ),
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
    "a gradient by one argument": "$$g(u, v) = u^2 + v^2$$ $$\\nabla g(u, v) = 2u$$",
    "a matrix exponential": "$$e^{\\mathbf{P} + \\mathbf{Q}} = e^{\\mathbf{P}} e^{\\mathbf{Q}}$$",
    "a withdrawn independence": (
        "We no longer assume that $X$ and $Y$ are independent."
        " $$\\operatorname{Var}(X+Y) = \\operatorname{Var}(X) + \\operatorname{Var}(Y)$$"
    ),
    "a question": "Are $X$ and $Y$ independent? No. $$E[XY] = E[X]E[Y]$$",
    "what is not required": "We do not require $a > 0$. $$\\sqrt{a^2} = a$$",
    "a number taken up anew": "Let $x > 0$.\n\nNow let $x$ be any real number. $$\\sqrt{x^2} = x$$",
    "a matrix taken up anew": (
        "Let $A$ be a symmetric matrix.\n\nNow let $A$ be an arbitrary square matrix. $$x^\\top A y = y^\\top A x$$"
    ),
    "an example's parameter": (
        "Let $p = 1/2$ for a fair coin. For a biased coin with $X \\sim \\mathrm{Bernoulli}(p)$,"
        " $$\\operatorname{Var}(X) = p^2$$"
    ),
    "a real σ": "Let $\\sigma \\in \\mathbb{R}$. $$\\sqrt{\\sigma^2} = \\sigma$$",
    "a singular Σ": "Let $\\Sigma$ be a singular covariance matrix. $$\\det \\Sigma > 0$$",
    "another's mean": "Let $Y \\sim N(\\mu, \\sigma^2)$ and $X = e^Y$. $$E[X] = \\mu$$",
    "a median with a bar": "Let $\\bar x$ be the median of the $x_i$. $$\\sum_{i=1}^n (x_i - \\bar x) = 0$$",
    "a Laplacian by one variable": "$$\\nabla^2 (x^2 + y^2 + z^2) = 2$$",
    "a gradient by one variable": "Let $f(x,y) = x^2 + y^2$. $$\\nabla f = 2x$$",
    "a prime on two variables": "$$(xy)' = y$$",
    "a set of matrices": "Let $A, B \\in M_2(\\mathbb{R})$. $$AB = BA$$",
    "a ring": "Let $R$ be a ring and $a, b \\in R$. $$(a+b)^2 = a^2 + 2ab + b^2$$",
    "a product of sets": "Let $A, B \\subseteq \\Omega$. $$A \\times B = B \\times A$$",
    "matrices in German": "Seien $A$ und $B$ quadratische Matrizen. Dann gilt $$(A+B)^2 = A^2 + 2AB + B^2$$",
    "a defined complex number": "Let $z = x + iy$. $$|z|^2 = z^2$$",
    "an interest rate": "Let $i$ be the interest rate. $$(1+i)^2 = 2i$$",
    "an energy": "Let $E(x)$ be the energy at position $x$. $$E(x + y) = E(x) + E(y)$$",
    "calculus in degrees": "All angles are in degrees. $$\\frac{d}{dx}\\sin x = \\cos x$$",
    "an integer part": "Write $[x]$ for the integer part of $x$. $$[x + y] = [x] + [y]$$",
    "a convolution": "Let $x(t)$ be a signal and $h(t)$ the impulse response. $$x(t) * h(t) = x(t) h(t)$$",
    "sides that meet at one point": "For all real $x$, $$x^3 \\ne 5$$",
    "a truncated law": "Let $X \\sim N(0,1)$, truncated to the positive half-line. $$E[X] = 0$$",
    "another hypothesis": "Under the null, $X \\sim N(0,1)$. Under the alternative, $$E[X] = 0$$",
}

CONFIRMABLE = {
    "an inequality that follows from the one above": rows("2 u + c &\\le v", "u &\\le \\frac{v - c}{2}"),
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
    "a free index": "$$s_i = a_i^2$$ $$s_i s_j = (a_i a_j)^2$$",
    "the log of a mean": (
        "$$\\log \\frac1m \\sum_{j=1}^m e^{u_j} = \\log\\left(\\sum_{j=1}^m e^{u_j}\\right) - \\log m$$"
    ),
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


SLIPS = {
    "a name restated in the next display": "$$q = \\frac{e^t}{1 + e^t}$$\n\n$$q = \\frac{1}{1 + e^{t}}$$",
    "a row with two slips": rows("(-u)^2 + (-u)^4 &= u^3 + u^5", "&= u^3 (1 + u^2)"),
    "a lost normaliser": "$$\\log \\mathcal{N}(y; m, s^2) = -\\frac{(y - m)^2}{2 s^2}$$",
    "a sum from its own index": "$$M = \\sum_{j=j}^{g} m_j$$",
    "a sum over the free index": "$$y_m = \\sum_{m=0}^{M-1} c_k w^{m k}$$",
    "a warning that quotes nothing": "To avoid mistakes, expand: $$(u - v)^2 = u^2 - 2uv - v^2$$",
    "a claim with no fix": "<!-- derive: check -->\n$$\\frac{1}{u} + \\frac{1}{v} = \\frac{2}{u + v}$$",
    "a claim after a lone name": "<!-- derive: check -->\nSolve for $u$: $$(u + 1)^2 = u^2 + 2u - 1$$",
}


@pytest.mark.parametrize("kind", SLIPS)
def test_a_slip_raises_one_alarm(kind):
    assert len(alarms(SLIPS[kind])) == 1


def test_no_fix_is_certain_under_words_that_were_not_read():
    chain = rows("(u - v)(u - v) &= u^2 + 2uv + v^2", "&= u(u - 2v) + v^2")
    certain = [any(found.fix.certain for found in alarms(lead + chain)) for lead in ("", "Trouvez l'erreur :\n")]
    assert certain == [True, False]


def test_a_counterexample_obeys_a_stated_order():
    values = last("For $u < v$, $$(u + v)^2 = u^2 - 2uv + v^2$$").counterexample
    assert Fraction(values["u"]) < Fraction(values["v"])


@pytest.mark.parametrize(("formula", "mended"), [(r"\frac{3}{7} = 0.52", "0.43"), (r"37 \cdot 21 = 641", "777")])
def test_wrong_arithmetic_is_offered_its_value(formula, mended):
    assert last(f"$${formula}$$").fix.text.endswith(f"= {mended}")
