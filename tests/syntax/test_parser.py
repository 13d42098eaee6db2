"""Words and trees."""

import pytest

from derive.documents import tokenize
from derive.syntax import ParseError, parse, texts, to_words


def tree(latex):
    return parse(texts(to_words(tokenize(latex))))


@pytest.mark.parametrize(
    "spellings",
    [
        (r"\mathbf{x}", r"\bm x", r"{\bf x}", r"\textbf{x}", r"\boldsymbol{{x}}"),
        (r"\hat{\boldsymbol{\mu}}_i", r"\boldsymbol{\hat\mu}_i", r"\widehat{\bm{\mu}_i}"),
        (r"\operatorname{Var}(X)", r"{\rm Var}(X)", r"\text{Var}\left(X\right)", "Var(X)", r"\mathbf{Var}(X)"),
        (r"\frac{1}{2}", r"\tfrac12", r"\dfrac 1 2", r"1 \over 2"),
        (r"\|x\|", r"||x||", r"\lVert x \rVert", r"\left\Vert x \right\Vert", r"\left|\left| x \right|\right|"),
        ("p(a | b)", r"p(a \mid b)", r"p\left(a \middle| b\right)", r"p(\left. a \right| b)", r"p(a \big\vert b)"),
        ("x_i^2", "x^2_i", "x_{i}^{2}"),
        ("f''", r"f^{\prime\prime}"),
        (r"\langle a, b \rangle", "<a, b>", r"\left< a, b \right>"),
        (r"\argmax_x f", r"\arg\max_x f", r"\underset{x}{\operatorname{argmax}} f", r"\operatorname*{arg\,max}_x f"),
        ("[a, b]", r"[a \; b]", "[a ~ b]"),
        ("X", r"\underset{n \times p}{X}", r"{\color{red} X}", r"\boxed{X}"),
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_one_thing_have_one_tree(spellings):
    assert len(set(map(tree, spellings))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [("x", r"\mathbf{x}"), (r"\bar{x}^2", r"\overline{x^2}"), ("x^{12}", "x^12"), ("n!!", "(n!)!"), ("x", r"\hat x")],
)
def test_different_things_have_different_trees(one, other):
    assert tree(one) != tree(other)


@pytest.mark.parametrize(
    ("latex", "is_mistake"),
    [("(a + b", True), ("a + b)", True), ("(a + b]", True), ("]0, 1[", False), (r"\foo x", False), ("|a", False)],
)
def test_only_an_unmatched_bracket_is_the_authors_mistake(latex, is_mistake):
    with pytest.raises(ParseError) as caught:
        tree(latex)
    assert caught.value.bracket == is_mistake


@pytest.mark.parametrize(("opening", "closing"), ["()", (r"\sqrt", ""), (r"\int ", ""), (r"\sin -", "")])
def test_deep_nesting_is_refused(opening, closing):
    with pytest.raises(ParseError, match="nested"):
        tree(f"{opening} " * 500 + "x" + closing * 500)
