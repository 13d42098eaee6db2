"""Edits that are ruled out unread must never include the one that mends a relation."""

import pytest

from derive.documents import read_text
from derive.edits import signs
from derive.edits.localising import Localiser
from derive.edits.search import FixSearch, with_slip
from derive.elaborate.readings import read, readings
from derive.engine.planning import plan
from tests.checking.notes import last


def signs_left_to_try(formula):
    link = plan(read_text(f"$${formula}$$", "notes", "markdown")).questions[-1].link
    base = next(readings(link))
    localiser = Localiser(base, lambda slip: read(with_slip(link, slip), base.recipe).claim)
    sides = [] if localiser.rules_out_all(signs.flipped) else FixSearch(link, 0, known_false=False).sides
    slips = (
        slip for side in sides for slip in signs.flipped(side) if not localiser.rules_out(signs.flipped, side, slip)
    )
    return {"".join(slip.applied((link.left, link.right))) for slip in slips}


def test_only_terms_with_every_name_of_the_difference_are_edited():
    # The sides differ by 4ab.
    assert signs_left_to_try("(a+b)^2 + c = a^2 - 2ab + b^2 + c") == {"(a-b)^2+c", "a^2+2ab+b^2+c"}


def test_no_sign_does_away_with_a_name_that_stands_once():
    assert signs_left_to_try("(a+b)(a-b) = (a+b)(a-c)") == set()


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("$$4ab = (a+b)^2 + (a-b)^2$$", "change + to -"),
        ("$$(u - v)(u + v) = (u^2 + w) + (v^2 + w)$$", "change + to -"),
        ("$$a(x_{t+1} + b) - ab + x_{t+1}^2 = x_{t+1}(a + x_{t-1})$$", "change - to +"),
        (r"Let $X \sim \mathcal{N}(m, s^2)$. Then $$E[X^2] = m^2 - s^2$$", "change - to +"),
        ("$$(a+b)(c+d) = ac + ad + bc + bc$$", "change c to d"),
        ("Let $s = u + v$. Then $$s(s + w) = (u + v)^2 + ww$$", "change w to s"),
    ],
)
def test_the_slip_is_still_found(text, fix):
    assert last(text).fix.message == fix
