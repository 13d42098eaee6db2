"""Each rule, on seeded questions that call for it. The evaluator, which shares no code with it, judges every step."""

import re
from functools import cache
from pathlib import Path
from random import Random

import pytest

from derive import terms as t
from derive.derivation.reading import read
from derive.elaborate import read_claim
from derive.evaluate import Effort, Status, search
from derive.rewrite import order
from derive.rewrite.explaining import explain
from derive.rewrite.hints import hinted
from derive.rewrite.operators import is_unfinished, with_squares_named
from derive.rewrite.route import Route
from derive.rewrite.rule import Context
from derive.rewrite.rules import algebra, integrals, preparing
from derive.rewrite.rules.models import lemmas_for

GIVEN = [
    r"let a, b \in \mathbb{R}_{>0}",
    r"let c, x \in \mathbb{R}",
    r"let p \in (0, 1)",
    r"let n, N \in \mathbb{N}",
    r"let u, v \in \mathbb{R}^d",
    r"let A \in \mathbb{R}^{d \times d}",
    r"let S \in \mathbb{R}^{d \times d}, positive definite",
]
QUESTIONS = [
    line
    for path in sorted(Path(__file__).parent.glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]
# For each rule of algebra, a term that it changes.
ALGEBRA = {
    algebra.definitions: r"f + # ;; let f = x^2",
    algebra.assumption: r"# v^\top A u ;; assume A u = c u",
    algebra.densities: r"\mathcal{N}(x; #, a)",
    algebra.logarithms: r"\log(# a^b / p)",
    algebra.norms: r"\|# u - v\|^2",
    algebra.entries: r"(# A u)_1",
    algebra.diagonal: r"\det \operatorname{diag}(# w_1, \dots, # w_d) ;; let w_i \in \mathbb{R} for i = 1..d",
    algebra.cancel: r"# A S S^{-1}",
    algebra.reversal: r"(# A S)^\top",
    algebra.determinant: r"\det(A S A^\top) + #",
    algebra.orthogonal_determinant: r"# \det(Q)^2 ;; let Q \in \mathbb{R}^{d \times d}, orthogonal",
    algebra.cyclic_trace: r"# \operatorname{tr}(A S A^\top)",
    algebra.linear_trace: r"\operatorname{tr}(A + # S)",
    algebra.beside_inverse: r"(I + S)^{-1} A + S (I + S)^{-1} A + # A",
    algebra.into_bracket: r"a (x^2 + #)",
    algebra.brackets: r"(x + #)^3",
    algebra.term_by_term: r"\sum_{k=1}^d (# u_k + c)",
    algebra.exchange: r"\sum_{i=1}^d # u_i \sum_{j=1}^d A_{ij}",
    algebra.delta: r"\sum_{i=1}^d # u_i \delta_{i,1}",
    algebra.into_sum: r"# u^\top (\sum_{i=1}^N z_i z_i^\top) u ;; let z_i \in \mathbb{R}^d for i = 1..N",
    algebra.squares: r"u^\top v v^\top u + #",
    algebra.common_factors: r"A u + # A v",
    algebra.recognise: r"M + # \sum_{k=1}^d u_k ;; let M = \frac{1}{d} \sum_{k=1}^d u_k",
}


def context_of(line, seed=0):
    number = str(Random(f"{seed} {line}").randint(2, 5))
    latex, *given = line.replace("#", number).split(" ;; ")
    term, assumptions = read(latex, GIVEN + given)
    return Context(with_squares_named(term), assumptions, lemmas={})


@cache
def routes_of(line):
    context, routes = context_of(line), []
    for question in (*lemmas_for(context.question), context.question):
        routes.append(Route.of(Context(question, context.assumptions, lemmas=context.lemmas)))
        context.lemmas[question] = routes[-1].term
    return routes


def status(before, after, assumptions):
    return search(t.Claim(t.Relation("=", before, after), assumptions), Effort.LIGHT).status


@pytest.mark.parametrize("line", QUESTIONS)
def test_no_step_is_refuted_and_the_route_ends(line):
    routes = routes_of(line)
    assert routes[-1].steps and not is_unfinished(routes[-1].term)
    for route in routes:
        for step in route.steps:
            assert status(step.before, step.after, route.context.assumptions) in (Status.HOLDS, Status.UNDECIDED)
            assert not re.search(r"<\w+>", step.rule)


def test_every_rule_is_met_on_some_route():
    used = {rule for line in QUESTIONS for route in routes_of(line) for rule in route.rules}
    rules = {
        rule for group in (*order.WORKING, order.ON_THE_WHOLE, order.LAST_RESORT, *order.FINISHING) for rule in group
    }
    assert sorted(rule.name for rule in rules - used - {preparing.found_above}) == []
    assert set(ALGEBRA) == set(order.ALGEBRA)


@pytest.mark.parametrize("rule", ALGEBRA, ids=lambda rule: rule.name)
@pytest.mark.parametrize("seed", range(2))
def test_a_rule_of_algebra_keeps_the_value(rule, seed):
    context = context_of(ALGEBRA[rule], seed)
    after, _ = rule.apply(context.question, context)
    assert status(context.question, after, context.assumptions) is Status.HOLDS


def test_a_rule_is_not_followed_where_its_condition_fails():
    context = context_of(r"\int_{-\infty}^\infty \frac{t}{1 + t^2} dt")
    assert integrals.odd.apply(context.question, context)[0] == t.ZERO
    assert is_unfinished(Route.of(context).term)


def test_a_hint_chooses_the_method():
    context = context_of(r"\int_0^\infty t^3 e^{-a t} dt")
    assert "parts" not in Route.of(context).steps[0].rule
    assert "parts" in Route.of(context, hinted("parts")).steps[0].rule


def test_woodbury_s_identity_is_explained_by_multiplying_out():
    given = [r"let A \in \mathbb{R}^{n \times n}, invertible", r"let C \in \mathbb{R}^{k \times k}, invertible"]
    given += [r"let U \in \mathbb{R}^{n \times k}", r"let V \in \mathbb{R}^{k \times n}"]
    claim = read_claim(r"(A + U C V)^{-1} = A^{-1} - A^{-1} U (C^{-1} + V A^{-1} U)^{-1} V A^{-1}", given)
    *steps, conclusion = explain(claim)
    assert [step.rule.split()[0] for step in steps] == ["multiply", "collect", "a"]
    assert isinstance(steps[-1].after, t.Identity) and conclusion.after == claim.relation.right
