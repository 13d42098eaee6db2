"""Facts are told in plain words, by `--why` and by the hover on a name."""

import pytest

from derive.documents import read_text
from derive.engine.explaining import explain

TOLD = {
    r"Let $0 < x \le 1$.": "x is real, in (0, 1] (text",
    r"Let $x \in \mathbb{R}^d$.": "x is a vector of length d (text",
    r"Let $x \in \mathbb{R}^{m \times n}$.": "x is a m × n matrix (text",
    r"Let $x \sim \mathcal{N}(m, s^2)$.": "x has the law Normal(m, s^2) (text",
    r"Let $x = 2t$.": "x is defined as 2 t (text",
    r"Let $x$ be idempotent.": "x is said to be “idempotent”, which derive cannot model (text",
    r"Let $g(x) = 3x$ for $x > 0$.": "g(x) is defined as 3 x, for 0 < x (text",
}


@pytest.mark.parametrize(("words", "told"), TOLD.items())
def test_a_fact_is_told_in_words(words, told):
    lines = explain(read_text(f"{words}\n$$g(x) + x = x + g(x)$$\n", "notes.md"), 2)
    assert any(line.strip().startswith(told) for line in lines), lines
