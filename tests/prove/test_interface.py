"""What callers rely on: steps, conditions, budgets, closed forms, solutions and the bridge to SymPy."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

from derive import terms as t
from derive.elaborate import read_claim, read_term
from derive.evaluate import search
from derive.prove import Effort, closed_form, guesses, prove, simplify, solve, to_sympy
from derive.prove.normal import functions

GIVEN = [
    r"let \mu, m \in \mathbb{R}",
    r"let v, s \in \mathbb{R}_{>0}",
    r"let p \in (0, 1)",
    r"let x_n \in \mathbb{R} for n = 1..N",
    r"let z_n \in \mathbb{R}^d for n = 1..N",
    r"let u, h \in \mathbb{R}^d",
    r"let \Sigma \in \mathbb{R}^{d \times d}, positive definite",
    r"let X_n \sim \mathcal{N}(\mu, v) for n = 1..N",
    r"let M = \frac{1}{N} \sum_{n=1}^N X_n",
]


def term(latex):
    return read_term(latex, GIVEN)


def holds(left, right):
    return search(t.Claim(t.Relation("=", left, right)), "light").status == "holds"


def test_a_proof_names_only_the_rules_that_fired():
    (step,) = prove(read_claim(r"\operatorname{tr}(\Sigma u h^T) = h^T \Sigma u", GIVEN)).steps
    assert "matrix products" in step.rule
    assert "determinant" not in step.rule


def test_integral_of_an_unknown_function_is_split_on_a_stated_condition():
    x = t.Var("x")
    f, g = (t.Call(name, (x,)) for name in "fg")

    def whole(body):
        return t.Integral(x, body, t.MINUS_INFINITY, t.INFINITY)

    attempt = prove(t.Claim(t.Relation("=", whole(t.add(f, g)), t.add(whole(g), whole(f)))))
    assert attempt.proved
    assert "converges" in attempt.conditions[0]
    assert not prove(t.Claim(t.Relation("=", whole(t.add(f, t.ONE)), t.add(whole(f), whole(t.ONE))))).proved


def test_chain_rule_for_an_unknown_function():
    x, y = t.Var("x"), t.Var("y")
    slope = t.At(y, t.Derivative(t.Call("f", (y,)), y), t.power(x, 2))
    derivative = t.Derivative(t.Call("f", (t.power(x, 2),)), x)
    assert prove(t.Claim(t.Relation("=", derivative, t.mul(t.TWO, x, slope)))).proved
    assert not prove(t.Claim(t.Relation("=", derivative, slope))).proved


def test_term_that_outgrows_the_budget_is_given_up():
    attempt = prove(read_claim(r"(\mu + m + v + s + p)^{60} = (p + s + v + m + \mu)^{60}", GIVEN))
    assert (attempt.proved, attempt.cut_short) == (False, False)


NEEDS_A_GUESS = r"\int_0^1 \frac{x e^x}{(1 + x)^2} dx = e/2 - 1"


def test_a_guess_is_had_in_any_thread_and_without_signals(monkeypatch):
    monkeypatch.delattr(signal, "setitimer", raising=False)
    claim = read_claim(NEEDS_A_GUESS)
    assert not prove(claim, Effort.QUICK).proved
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(prove, claim).result().proved


def test_sympy_is_stopped_in_any_thread_and_a_debugger_keeps_its_hook(monkeypatch):
    def hook(*_):
        return None

    def debugged():
        sys.settrace(hook)
        return prove(read_claim(NEEDS_A_GUESS)), sys.gettrace()

    monkeypatch.setattr(guesses, "_MOST_CALLS", 100)
    with ThreadPoolExecutor(1) as pool:
        attempt, hook_afterwards = pool.submit(debugged).result()
    assert (attempt.proved, attempt.cut_short, hook_afterwards) == (False, True, hook)


def test_a_fault_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(functions, "apply", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        prove(read_claim(r"\sin m = \sin m + 0", GIVEN))


def test_quick_effort_never_loads_sympy():
    script = (
        "import sys; from derive.elaborate import read_claim; from derive.prove import prove;"
        f"prove(read_claim({NEEDS_A_GUESS!r}), 'quick'); sys.exit('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\int_0^\infty t^2 e^{-s t} dt", r"\frac{2}{s^3}"),
        (r"\int_{-\infty}^\infty \mathcal{N}(t; m, s) \mathcal{N}(\mu - t; 0, v) dt", r"\mathcal{N}(\mu; m, s + v)"),
        (r"E[\sum_{n=1}^N (X_n - M)^2]", r"(N - 1) v"),
        (r"\nabla_u \sum_{n=1}^N \ln \mathcal{N}(z_n; u, \Sigma)", r"\Sigma^{-1} \sum_{n=1}^N (z_n - u)"),
        (r"\det \begin{pmatrix} m & 1 & 0 \\ 1 & m & 1 \\ 0 & 1 & m \end{pmatrix}", r"m^3 - 2 m"),
        (r"\sum_{k=1}^\infty k p^k", r"\frac{p}{(1 - p)^2}"),
        (r"\lim_{t \to 0} \frac{e^{m t} - 1}{t}", "m"),
    ],
)
def test_closed_form(latex, expected):
    worked = closed_form(term(latex))
    assert holds(worked.term, term(expected))
    assert not any(isinstance(part, t.Integral | t.Expect | t.Derivative | t.Limit) for part in worked.term.walk())


@pytest.mark.parametrize("latex", [r"\int_0^1 \sin(t^2) dt", r"\int_0^\infty e^{m t} dt", r"\sum_{k=1}^\infty 1 / k"])
def test_no_closed_form(latex):
    assert closed_form(term(latex)) is None


def test_simplify_keeps_the_differences_that_the_author_wrote():
    result = simplify(term(r"\frac{\partial}{\partial v} \frac{1}{v} \sum_{n=1}^N (x_n - \mu)^2"))
    assert t.to_latex(result) == r"-\frac{1}{v^{2}} \sum_{n=1}^{N} (x_{n} - \mu)^{2}"


@pytest.mark.parametrize(
    ("objective", "unknown", "expected"),
    [
        (r"\sum_{n=1}^N \ln \mathcal{N}(x_n; \mu, v)", r"\mu", r"\frac{1}{N} \sum_{n=1}^N x_n"),
        (r"\sum_{n=1}^N \ln \mathcal{N}(x_n; \mu, v)", "v", r"\frac{1}{N} \sum_{n=1}^N (x_n - \mu)^2"),
        (r"\left(s \ln p + v \ln(1 - p)\right)", "p", r"\frac{s}{s + v}"),
        (r"\left(u^T \Sigma u - 2 h^T u\right)", "u", r"\Sigma^{-1} h"),
        (r"\sum_{n=1}^N \ln \mathcal{N}(z_n; u, \Sigma)", r"\Sigma", r"\frac{1}{N} \sum_{n=1}^N (z_n - u)(z_n - u)^T"),
    ],
)
def test_solve_finds_the_stationary_point(objective, unknown, expected):
    equation = read_claim(rf"\frac{{\partial}}{{\partial {unknown}}} {objective} = 0", GIVEN).relation
    assert holds(solve(equation, term(unknown)), term(expected))


@pytest.mark.parametrize("latex", [r"m^2 = v", r"m + e^m = 0", r"\sum_{n=1}^N \frac{1}{x_n - m} = 0"])
def test_solve_declines_what_is_not_linear(latex):
    assert solve(read_claim(latex, GIVEN).relation, term("m")) is None


def test_to_sympy_has_the_value_of_the_term():
    expression = to_sympy(t.instantiate(term(r"s \, u^T \Sigma^{-1} u + \det \Sigma"), {t.size("d"): t.TWO}))
    values = {"s": 3, "u": sympy.Matrix([1, 2]), r"\Sigma": sympy.diag(1, 2)}
    assert expression.subs({symbol: values[symbol.name] for symbol in expression.free_symbols}).doit() == 11


def test_to_sympy_says_what_it_cannot_hold():
    with pytest.raises(ValueError, match="no form"):
        to_sympy(term("E[M]"))
