"""Arithmetic on forms, as far as it takes to find the pattern behind dots."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from derive.meaning.forms import form, number
from derive.syntax import EMPTY, Node

_MAX_EXPONENT, _MAX_BITS = 64, 2000


def integer(value: int) -> Node:
    return number(int(value)) if value >= 0 else form("neg", number(-value))


def is_whole(node: Node) -> bool:
    return node.kind == "number" and node.text.isdigit()


def linear(node: Node) -> dict[Node, int]:
    """How often each term is added. The constant is filed under `EMPTY`."""
    if is_whole(node):
        return {EMPTY: int(node.text)} if int(node.text) else {}
    if node.kind == "neg":
        return {term: -count for term, count in linear(node.children[0]).items()}
    if node.kind != "add":
        return {node: 1}
    total: Counter[Node] = Counter()
    for child in node.children:
        total.update(linear(child))
    return {term: count for term, count in total.items() if count}


def plus(*parts: Node) -> Node:
    """The sum, with like terms gathered and the constant last."""
    terms = []
    for term, count in sorted(linear(form("add", *parts)).items(), key=lambda entry: (not entry[0], entry[1] < 0)):
        multiple = (
            number(abs(count)) if not term else term if abs(count) == 1 else form("mul", number(abs(count)), term)
        )
        terms.append(multiple if count > 0 else form("neg", multiple))
    return form("add", *terms) if len(terms) > 1 else terms[0] if terms else number(0)


def minus(left: Node, right: Node) -> Node:
    return plus(left, form("neg", right))


def shifted(position: Node, steps: int) -> Node:
    return plus(position, integer(steps))


def fingerprint(node: Node, values: Mapping[Node, Fraction]) -> Fraction:
    """The form's value, with an arbitrary number for each name and each operation that is not plain arithmetic.

    Forms that are equal by arithmetic, such as `x^0` and `1`, have the same one.
    """
    if node in values:
        return values[node]
    parts = [fingerprint(child, values) for child in node.children if child.kind != "dot"]
    exact = _arithmetic(node, parts)
    if exact is not None and max(exact.numerator.bit_length(), exact.denominator.bit_length()) < _MAX_BITS:
        return exact
    name = "" if node.kind in ("sub", "sup") and parts else node.text
    return Fraction(zlib.crc32(repr((node.kind, name, [hash(part) for part in parts])).encode()), 10007)


def _arithmetic(node: Node, parts: list[Fraction]) -> Fraction | None:
    small = bool(parts) and parts[-1].denominator == 1 and abs(parts[-1]) <= _MAX_EXPONENT
    match node.kind, parts:
        case "number", _ if not node.text.endswith("."):
            return Fraction(node.text)
        case "add", _:
            return sum(parts, Fraction(0))
        case "mul", _:
            return math.prod(parts, start=Fraction(1))
        case "neg", [value]:
            return -value
        case "div", [top, bottom] if bottom:
            return top / bottom
        case "pow", [base, exponent] if small and (base or exponent >= 0):
            return base ** int(exponent)
        case "apply", [value] if node.text == "factorial" and small and value >= 0:
            return Fraction(math.factorial(int(value)))
    return None
