"""However a chain is laid out, its links are the same: right ones are confirmed, and a slip in the last is found."""

import pytest

from derive.verdicts import CONFIRMED
from tests.checking.notes import alarms, findings, with_fix

# The chain is A = P - Q = C.
PARTS = {"@A": r"\sum_{i=1}^n (x_i - m)^2", "@P": r"\sum_{i=1}^n x_i^2 + n m^2", "@Q": r"2m \sum_{i=1}^n x_i"}
RIGHT, WRONG = r"\sum_{i=1}^n x_i (x_i - 2m) + n m^2", r"\sum_{i=1}^n x_i (x_i + 2m) + n m^2"
LAYOUTS = [
    r"\[ @A = \] \[ @P - @Q = \] \[ @C \]",
    r"\[ @A = \] \[ = @P - @Q = \] \[ = @C \]",
    r"\[ @A = @P \] \[ - @Q \] \[ = @C \]",
    r"\[ @A = @P - \] \[ - @Q = @C \]",
    r"$@A$ \\ $= @P - @Q$ \\ $= @C$",
    r"$@A =$ \\ $@P - @Q =$ \\ $@C$",
    r"\begin{tabular}{rcl} $@A$ & $=$ & $@P - @Q$ \\ & $=$ & $@C$ \end{tabular}",
    r"\[ @A = @P - @Q = \cdots = @C \]",
    r"\begin{align} @A &= @P - @Q \\ &\vdots \\ &= @C \end{align}",
    r"\begin{align} @A &= @P - @Q \;\; (*) \\ &= @C \quad ---(2) \end{align}",
    r"\[ @A = @P - @Q \hspace{2cm} (Eq. 1) \] \[ = @C ~~~~~~ [2] \]",
    r"\begin{align} 1)\;\; @A &= @P - @Q & (expand) \\ &= @C \end{align}",
    r"\begin{align} @A &= @P - @Q \quad \leftarrow \text{expand} \\ &= @C && // \text{done} \end{align}",
    r"\begin{align} & @A \\ = & \{ \text{expand it} \} \\ & @P - @Q \\ = & \{ \text{factor} \} \\ & @C \end{align}",
    r"\[ @A {\buildrel \rm i \over =} @P - @Q = @C \]",
    r"\begin{DispWithArrows} @A &= @P - @Q \Arrow{expand} \\ &= @C \end{DispWithArrows}",
]


def laid_out(layout, last):
    for slot, part in (PARTS | {"@C": last}).items():
        layout = layout.replace(slot, part)
    return layout


@pytest.mark.parametrize("layout", LAYOUTS)
def test_both_links_are_confirmed(layout):
    assert [found.verdict in CONFIRMED for found in findings(laid_out(layout, RIGHT), "latex")] == [True, True]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_slip_is_mended_in_its_place(layout):
    text = laid_out(layout, WRONG)
    (alarm,) = alarms(text, kind="latex")
    assert with_fix(text, alarm.fix) == laid_out(layout, RIGHT)


@pytest.mark.parametrize(
    "text",
    [
        r"Work these out. \[ 2 + 2 = \] \[ 3 + 5 = \] \[ 7 - 1 = \]",
        r"Fill in the blank. \[ 3 + 4 = \] \[ 5 + 6 = 11 \]",
        r"\[ 3 + 4 = \] \vspace{2cm} \[ 5 + 6 \]",
        r"\[ 2 \cdot 3 = 6 \] \[ -6 \] would have the other sign.",
        r"The sum from $1$ to $10$ $= \frac{10 \cdot 11}{2}$.",
        r"\[ (3)\ (4) + (2)\ (5) = 22 \]",
        r"\[ 1 + 1 = 2 \] The other sum is \[ \dots = 3 \]",
        r"\[ 3x + 1 = 7 \] \[ -y = 3 \]",
        r"\begin{tabular}{ccc} $2 + 1 =$ & $1$ & $2$ \\ $4 = 2^2$ & $-2$ & $+1$ \end{tabular}",
        r"Suppose \[ x_1 = x_2 = \dots = x_n = 0. \]",
        r"\[ S = \{ \text{heads} \} \] \[ 4 = 2^2, \] \[ -3 \]",
    ],
)
def test_neighbours_that_are_no_chain(text):
    assert not alarms(text, kind="latex")


def test_an_item_that_only_gives_a_value_gives_it_to_its_list():
    data = "- outcomes: $N = 36$\n- favourable ones: $m = 6$\n- so $$\\frac{m}{N} = \\frac{1}{6}$$\n"
    assert findings(data)[-1].verdict in CONFIRMED
    assert not alarms("- $x = 2$\n- $y = 3$\n- In general $$x y + x = x (y + 1)$$ and elsewhere $$x + y = 4$$\n")
