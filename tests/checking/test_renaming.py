"""A verdict may lean on what a letter usually means, but no choice of letters confirms a classic mistake."""

import random
import re

import pytest

from derive.verdicts import CONFIRMED
from tests.checking.notes import displayed

NAMES = {
    "R": r"X Z T D N M T_i e_i \epsilon y Y(1) Y_i(0) Y(1)_i X(t) \theta \hat\theta \bar{X} \tau",
    "M": r"A M N P T E K_1 \Phi \mathbf{W} \hat{A}",
    "v": r"\mathbf{x} \mathbf{k} \mathbf{n} \mathbf{e} \vec{a} \boldsymbol{\beta} \mathbf{x}_i",
    "f": r"x_i e_i I_i N_i \pi_i \delta_i x^{(i)} f(x_i) \sigma_i",
}
# Each mistake, beside the identity that it is mistaken for. <R1> is a random name, and so on as in NAMES.
PAIRS = [
    ("E[<R1> <R2> | <R3>] = E[<R1> | <R3>] E[<R2> | <R3>]", "E[<R1> + <R2> | <R3>] = E[<R1> | <R3>] + E[<R2> | <R3>]"),
    ("E[<R1> | <R2>] = E[<R1>]", "E[E[<R1> | <R2>]] = E[<R1>]"),
    ("Var(<R1> | <R2>) = E[<R1>^2 | <R2>]", "Var(<R1> | <R2>) = E[<R1>^2 | <R2>] - E[<R1> | <R2>]^2"),
    ("Cov(<R1>, <R2>) = E[<R1> <R2>]", "Cov(<R1>, <R2>) = E[<R1> <R2>] - E[<R1>] E[<R2>]"),
    (r"\det(<M1> + <M2>) = \det <M1> + \det <M2>", r"\det(<M1> <M2>) = \det <M1> \det <M2>"),
    ("<v1> <v2>^T = <v2> <v1>^T", "<v1>^T <v2> = <v2>^T <v1>"),
    (r"\log \sum_i <f1> = \sum_i \log <f1>", r"\log \prod_i <f1> = \sum_i \log <f1>"),
]


def spellings(template):
    chance = random.Random(template)
    for _ in range(8):
        chosen = {kind: chance.sample(names.split(), 3) for kind, names in NAMES.items()}
        yield re.sub(r"<(\w)(\d)>", lambda slot, chosen=chosen: chosen[slot[1]][int(slot[2]) - 1] + " ", template)


@pytest.mark.parametrize("formula", [formula for mistake, _ in PAIRS for formula in spellings(mistake)])
def test_a_mistake_is_not_confirmed(formula):
    (relation,) = displayed(f"$${formula}$$")
    assert relation.verdict not in CONFIRMED


@pytest.mark.parametrize("formula", [formula for _, identity in PAIRS for formula in spellings(identity)])
def test_an_identity_raises_no_alarm(formula):
    (relation,) = displayed(f"$${formula}$$")
    assert not relation.alarm
