"""Rows, columns and asides to chains of relations."""

import pytest

from derive.documents import tokenize
from derive.syntax import split_chains, texts


def outline(latex):
    """Each chain with no spaces, an aside in «»."""
    shown = []
    for chain in split_chains(tokenize(latex)):
        signs = [sign.text for sign in chain.signs] + [""]
        text = "".join("".join(texts(side)) + sign for side, sign in zip(chain.sides, signs, strict=True))
        shown.append(f"«{text}»" if chain.aside else text)
    return " ".join(shown)


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a = b \leq c.", r"a=b\lec"),
        (r"a &= b \\ &= c \\[2mm] &< d,", "a=b=c<d"),
        (r"a &= b \\ c &= d", "a=b c=d"),
        (r"a &= b \\ &\quad + c", "a=b+c"),
        (r"a &= b + \\ &\quad + c", "a=b+c"),
        (r"a &= b = \\ &= c", "a=b=c"),
        (r"a &= \left( b \right. \\ & \left. + c \right)", "a=(b+c)"),
        (r"a = b, \quad c = d", "a=b «c=d»"),
        (r"a &= b & c &= d", "a=b «c=d»"),
        (r"a = b \;\;\;\; c > 0", "a=b «c>0»"),
        (r"a = b \hspace{1cm} c > 0", "a=b «c>0»"),
        (r"a = b \hspace{1pt} c = d", "a=bc=d"),
        (r"a = b \ \ \ \ (2.1)", "a=b «(2.1)»"),
        (r"a = b \; (2)", "a=b(2)"),
        (r"a = b \text{ for } c > 0", "a=b «c>0»"),
        (r"a = b \quad \forall c > 0", "a=b «c>0»"),
        (r"a = b \implies c = d", "a=b c=d"),
        (r"a = b \quad \Rightarrow \quad c = d", "a=b c=d"),
        (r"a &= b && \text{why} \\ &= c", r"a=b=c «\operatorname{why}»"),
        (r"i = 1, \dots, n", r"i=1,\dots,n"),
        (r"a = 1,000, \quad b = f(1,200)", "a=1000 «b=f(1,200)»"),
        (r"P(a = b) = c", "P(a=b)=c"),
        (r"a \stackrel{\text{def}}{=} b", "a:=b"),
        (r"a \overset{?}{=} b", r"a\questeqb"),
        (r"a = b \\ (c &= d)", "a=b c=d"),
        (r"a = \underbrace{b + c}_{= d} \label{x} \nonumber", "a=b+c"),
    ],
)
def test_chains(latex, expected):
    assert outline(latex) == expected


def test_a_label_belongs_to_the_chain_before_it():
    chains = split_chains(tokenize(r"a &= b \label{one} \\ c &= d \label{two}"))
    assert [chain.labels for chain in chains] == [["one"], ["two"]]


@pytest.mark.parametrize(
    "gap", [r"\square c", r"\square", r"\underline{\qquad} c", r"\underline{\hspace{1cm}}", r"\boxed{\phantom{2}} c"]
)
def test_a_gap_to_fill_in_is_not_dropped(gap):
    assert outline(f"a = b + {gap}").startswith(r"a=b+\blank")


@pytest.mark.parametrize("end", [r"\quad \square", r". \blacksquare", r"\;\square \\"])
def test_the_box_that_ends_a_proof_is(end):
    assert outline(f"a = b {end}") == "a=b"
