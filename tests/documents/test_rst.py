import pytest

from derive.documents import Formula
from tests.documents.helpers import maths, notices, only, outline, rst, texts


@pytest.mark.parametrize(
    ("text", "display"),
    [
        (":math:`a=b`", False),
        ("so `a=b`:math:.", False),
        (":math:`a\n=b`", False),
        (".. default-role:: math\n\n`a=b` and `link <url>`_ and :sub:`c`", False),
        (".. role:: m(math)\n\n:m:`a=b`", False),
        (".. math:: a=b", True),
        (".. math:: a\n   =b", True),
        (".. math::\n   a=b", True),
        (".. MATH::\n   :nowrap:\n\n   a\n     =b\n\nText", True),
        (".. note:: See\n   :math:`a=b`.", False),
        (".. admonition:: Title\n   :class: tip\n\n   #. One\n\n      .. math::\n\n         a=b", True),
        ("- .. math::\n\n     a=b", True),
        ("term\n   :math:`a=b`", False),
        (":field: text\n   :math:`a=b`", False),
        (".. [1] So :math:`a=b`.", False),
        (".. |s| replace:: :math:`a=b`", False),
        (".. figure:: a.png\n   :alt: text\n\n   :math:`a=b`", False),
        (".. list-table::\n\n   * - :math:`a=b`", False),
        (".. raw:: latex\n\n   \\[a=b\\]", True),
        ("| one\n| :math:`a=b`", False),
        ("+----------+---+\n| :math:`a | x |\n| =b`      | y |\n+----------+---+", False),
        ("+---+-----------+\n| x | .. math:: |\n|   |           |\n| y |    a=b    |\n+---+-----------+", True),
        ("===  ========  ===\nx    :math:`a  y\n     =b`       z\n===  ========  ===", False),
    ],
)
def test_formulas(text, display):
    document = rst(text)
    (formula,) = only(Formula, document)
    assert (texts(formula.tokens), formula.display) == (["a", "=", "b"], display)
    assert [text[token.start : token.end] for token in formula.tokens] == ["a", "=", "b"]
    assert not notices(document)


@pytest.mark.parametrize(
    "hidden",
    [
        "``:math:`x=1` ``",
        "Type::\n\n   .. math:: x=1\n\n   :math:`y=1`",
        "::\n\n   :math:`x=1`",
        "- Type::\n\n    :math:`x=1`",
        "Quoted::\n\n> :math:`x=1`",
        ".. code-block:: rst\n   :linenos:\n\n   .. math:: x=1",
        ".. a comment\n   :math:`x=1`\n\n   .. math:: y=1",
        "..\n   .. math:: x=1",
        ">>> ':math:`x=1`'",
        "It costs $5 or $6, says `Title`.",
    ],
)
def test_what_is_left_alone(hidden):
    document = rst(f":math:`a`\n\n{hidden}\n\n:math:`b`")
    assert maths(document) == ["a", "b"] and not notices(document)


def test_empty_lines_part_equations():
    assert maths(rst(".. math:: a\n   :label: e\n\n   b\n\n   c\n\nd")) == ["a", "b", r"c\label{e}"]


def test_an_item_goes_on_after_its_literal_block():
    assert maths(rst("1. Type::\n\n      :math:`x`\n\n   and :math:`a`")) == ["a"]


def test_directives_and_macros():
    text = ".. derive: assume x > 0\n\n.. math:: \\def\\v{w}\n\n:math:`\\v`"
    assert outline(rst(text)) == ["<Directive assume x > 0>", "$w$"]
