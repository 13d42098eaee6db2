"""True relations, written with no directives, that must be confirmed."""

import pytest

from derive.verdicts import CONFIRMED
from tests.checking.notes import displayed, last, rows

ALONE = [
    r"(u + 3v)^2 = u^2 + 6uv + 9v^2",
    r"\sum_{k=1}^K (a_k + b) = Kb + \sum_{k=1}^K a_k",
    r"a_1 + a_2 + \dots + a_n = \sum_{j=1}^n a_j",
    r"\log (z_1 \cdots z_m) = \sum_{i=1}^m \log z_i",
    r"\sum_i a_i b_i + a_i c_i = \sum_i a_i (b_i + c_i)",
    r"\left( \sum_i a_i \right)^2 = \sum_i a_i^2 + 2 \sum_{i<j} a_i a_j",
    r"(z - W h)^\top (z - W h) = z^\top z - 2 h^\top W^\top z + h^\top W^\top W h",
    r"\mathbf{u}^\top \mathbf{v} = \sum_{i=1}^d u_i v_i",
    r"\mathbf{u}^\top \mathbf{M} \mathbf{u} = \sum_i \sum_j u_i M_{ij} u_j",
    r"\operatorname{tr}(P Q^\top) = \operatorname{tr}(Q^\top P)",
    r"a^\top \Sigma^{-1} b = b^\top \Sigma^{-1} a",
    r"\sqrt{4 \sigma^2} = 2 \sigma",
    r"\nabla_{\mathbf{w}} \| \mathbf{A} \mathbf{w} \|^2 = 2 \mathbf{A}^\top \mathbf{A} \mathbf{w}",
    r"\frac{\partial}{\partial w_k} \sum_{i=1}^d w_i^3 = 3 w_k^2",
    r"\frac{\partial}{\partial \sigma^2} \log \sigma = \frac{1}{2 \sigma^2}",
    r"\frac{d}{dt} \left[ f(t) g(t) \right] = f'(t) g(t) + f(t) g'(t)",
    r"\int 3 t^2 \, dt = t^3 + C",
    r"\int_0^1 t^2 \, dt = \left[ \frac{t^3}{3} \right]_0^1",
    r"\int c \, f(t) + g(t) \, dt = c \int f(t) \, dt + \int g(t) \, dt",
    r"\lim_{h \to 0} \frac{\sin 2h}{h} = 2",
    r"\mathbb{E}[(cY + d)^2] = c^2 \mathbb{E}[Y^2] + 2cd \, \mathbb{E}[Y] + d^2",
    r"\mathrm{Var}(Y) = E[Y^2] - \mu^2",
    r"\sum_{i=1}^m (y_i - \bar{y}) = 0",
    r"p(a \mid b) p(b) = p(b \mid a) p(a)",
    r"\sum_z p(w, z) = p(w)",
    r"p(z \mid w) = \frac{p(w \mid z) p(z)}{\int p(w \mid z) p(z) \, dz}",
    r"p(z \mid w) \propto p(w \mid z) p(z)",
    r"\log p(z \mid w) = \log p(w \mid z) + \log p(z) + \text{const}",
    r"H(U, V) = H(U) + H(V \mid U)",
    r"I(U; V) = H(V) - H(V \mid U)",
    r"\mathrm{KL}(q \| p) = \sum_x q(x) \log q(x) - \sum_x q(x) \log p(x)",
    r"\arg\min_w (w - a)^2 = \arg\min_w (w^2 - 2aw + a^2)",
    r"\Gamma(s + 2) = s (s + 1) \Gamma(s)",
    r"\binom{m}{2} = \frac{m(m-1)}{2}",
    r"\frac{2}{7} = 0.286",
    r"0.33 \cdot 0.52 = 0.17",
    r"\mathcal{N}(\mathbf{z}; \mathbf{z}, \Sigma) = (2\pi)^{-k/2} |\Sigma|^{-1/2}",
]


@pytest.mark.parametrize("relation", ALONE)
def test_a_relation_that_stands_alone(relation):
    assert last(f"$${relation}$$").verdict in CONFIRMED


IN_CONTEXT = {
    "an earlier definition": "Put $$r = a + b$$ so that $$r^2 - b^2 = a^2 + 2ab$$",
    "a where that follows": "$$2 s - a = b$$ where $s = (a + b)/2$.",
    "a where beside it": r"$$2 s - a = b \quad \text{where} \quad s = (a + b)/2$$",
    "a defined function": "$$g(t) = t^2 + 1$$ gives $$g(u + 1) - g(u) = 2u + 1$$",
    "a defined family": r"$$r_i = y_i - m$$ gives $$\sum_{j=1}^n r_j = \sum_{j=1}^n y_j - nm$$",
    "a defined square": "$$s^2 = a^2 + 1$$ gives $$s^4 - 1 = a^4 + 2a^2$$",
    "a symmetric matrix": r"Let $B$ be a symmetric matrix. $$u^\top B v = v^\top B u$$",
    "a sign": "For $c > 0$, $$\\sqrt{c^2 + 2c + 1} = c + 1$$",
    "a law": r"Let $K \sim \mathrm{Poisson}(\lambda)$. $$E[K^2] = \lambda + \lambda^2$$",
    "a law's density": r"Let $T \sim \mathrm{Exp}(r)$, $t > 0$. $$f_T(t) = r e^{-r t}$$",
    "independence": r"Let $U$ and $V$ be independent. $$E[UV] = E[U] E[V]$$",
    "a step": rows("3(t - 1) &= t + c", "2t - 3 &= c"),
    "a solution": r"$$\sum_{i=1}^n (y_i - m) = 0 \quad \Rightarrow \quad \hat{m} = \frac{1}{n} \sum_{i=1}^n y_i$$",
    "a pointer": "$$a + b + c = 1 \\label{one}$$ Some words. $$2 = 2$$ "
    + r"$$(a + b) c \overset{\eqref{one}}{=} c - c^2$$",
    "a chain across displays": "$$f = (a + 1)^2$$\n\n$$= a^2 + 2a + 1$$",
}


@pytest.mark.parametrize("text", IN_CONTEXT.values(), ids=IN_CONTEXT)
def test_a_relation_that_leans_on_its_context(text):
    checked = [found for found in displayed(text) if found.verdict != "definition"]
    assert checked[-1].verdict in CONFIRMED


def test_a_verdict_names_what_it_uses_and_assumes():
    found = last("$$r = a + \\sigma$$\n\nSo\n\n$$\\sqrt{(r - a)^2} = \\sigma$$")
    assert [place.line for place in found.uses] == [1]
    assert r"\sigma is positive" in found.assumes


def test_a_proof_for_finite_sums_is_not_called_one_for_integrals():
    assert last(r"$$\int 2 f(t) \, dt = 2 \int f(t) \, dt$$").verdict == "tested"


NOT_TO_BE_CONFIRMED = {
    "true only of scalars": r"$$(PQ)^{-1} = P^{-1} Q^{-1}$$",
    "true only if symmetric": r"$$u^\top S v = v^\top S u$$",
    "true only if positive": r"$$\sqrt{c^2} = c$$",
    "true only if independent": "$$E[UV] = E[U] E[V]$$",
    "a square outside an expectation": "$$E[Y^2] = E[Y]^2$$",
    "true only of a 1 x 1 matrix": r"$$\operatorname{tr}(P) = P$$",
    "matrices by the prose": "Matrices multiply thus: $$PQ = QP$$",
    "true only if not random": "$$E[z] = z$$",
    "a derivative that the notes hide": r"$$\frac{dy}{dt} + 1 = 1$$",
    "another event": r"$$P(T \le t) = t^2$$ so $$P(T \ge s) + 1 = s^2 + 1$$",
    "true only at a point met earlier": "The peak is at $t = m + s$. $$(t - m)^2 / s^2 + 1 = 1 + ((t - m)/s)^3$$",
    "true only in an earlier case": "If $E[X] = 0$, the variance is the second moment.\n\n"
    "$$E[(X - E[X])^2] = E[X^2 - X E[X] + E[X]^2]$$",
    "a wrong value under a brace": r"$$q = \underbrace{(a - a + b)}_{=0} + c = c$$",
    "a joint entropy for a conditional one": r"$$H(u \mid v) = u + 2v$$ so $$H(u, v) + 1 = u + 2v + 1$$",
    "said twice": "$$E[Y] = 3c$$ and again $$E[Y] = 3c$$",
    "a convention's own definition": r"$$\bar{y} = \frac{1}{n} \sum_{i=1}^n y_i$$",
    "a 'solution' of an identity": r"$$(t + 1)^2 = t^2 + 2t + 1 \Rightarrow t = 5$$",
    "forgotten by a reset": "$$r = a + b$$\n<!-- derive: reset -->\n$$r - a = b$$",
}


@pytest.mark.parametrize("text", NOT_TO_BE_CONFIRMED.values(), ids=NOT_TO_BE_CONFIRMED)
def test_a_claim_is_never_narrowed_just_so_that_it_holds(text):
    assert last(text).verdict not in CONFIRMED


@pytest.mark.parametrize("total", [r"\sum_{i \in C_k} x_i", r"\int_{V_k} g(x) \, dx"])
def test_a_region_that_changes_with_an_index_stays_inside_its_sum(total):
    assert last(rf"$$\sum_k a_k {total} = \Big(\sum_k a_k\Big) {total}$$").verdict not in CONFIRMED
    assert last(rf"$$\sum_k 2 a_k {total} = 2 \sum_k a_k {total}$$").verdict in CONFIRMED
