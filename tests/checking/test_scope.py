"""Which assumptions about numbered entries reach a relation."""

import pytest

from derive.context.facts import Holds
from derive.documents import read_text
from derive.engine.planning import plan

ASSUMED = ["assume x_1 > x_2", "assume x_2 > 0", "assume x_3 > 0"]


@pytest.mark.parametrize(
    ("relation", "count"),
    [("|x_3| = x_3", 1), ("|x_1| = x_1", 2), ("|x_4| = x_4", 0), ("|x_i| = x_i", 3), ("x = x", 3)],
)
def test_an_assumption_about_one_entry_does_not_reach_another(relation, count):
    (question,) = plan(read_text(f"${relation}$", "a.tex"), given=ASSUMED).questions
    assert len(question.link.scope.of_kind(Holds)) == count


def test_the_entries_of_what_the_text_calls_a_vector_stay_together():
    (question,) = plan(read_text("Let $x$ be a unit vector. Then $x_4 = 0$.", "a.tex"), given=ASSUMED).questions
    assert len(question.link.scope.of_kind(Holds)) == 3
