"""A prime: a transpose, a derivative, or part of a name."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from derive.meaning.forms import form, is_bold, is_capital, is_plain, operands, symbol
from derive.meaning.notation.resolver import Resolver, is_matrix_like
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v

_USUAL_VARIABLES = tuple(map(symbol, "xtz"))
_STAND_IN = symbol(r"\xi")


def primed(resolve: Resolver, value: Node, named: bool) -> Node:
    if not named:
        return _primed_bracket(resolve, value)
    letter, known = value.text, resolve.notation
    if letter in known.values - known.functions and letter + "'" not in known.values:
        return form("transpose", value)
    may_transpose = is_bold(letter) or is_capital(letter)
    if not known.strict and (_has_gram_product(resolve.words) or (may_transpose and resolve.option("primes"))):
        return form("transpose", value)
    return Node("symbol", letter + "'", value.children, value.start, value.end)


def _primed_bracket(resolve: Resolver, value: Node) -> Node:
    """`(x^2)'` is a derivative, but `(x - m)'` is more often a transpose."""
    names = {part for part in operands(value) if is_plain(part)}
    variable = next((name for name in _USUAL_VARIABLES if name in names), names.pop() if len(names) == 1 else EMPTY)
    if not variable or is_matrix_like(value):
        return form("transpose", value)
    kinds = {part.kind for part in operands(value) if variable in part.walk()}
    curved = not kinds.isdisjoint(("pow", "apply", "derivative"))
    differentiates = curved or (not kinds.isdisjoint(("call", "div"))) != resolve.option("primed brackets")
    return form("derivative", value, variable) if differentiates else form("transpose", value)


def _has_gram_product(words: tuple[str, ...]) -> bool:
    """`X'X` and `x'Ax` show that the author transposes with a prime."""
    for place in range(1, len(words) - 1):
        name, mark, factor = words[place - 1 : place + 2]
        before_matrix = mark == "'" and v.is_name(name) and (is_capital(factor) or is_bold(factor))
        if before_matrix and any(a == name and b not in ("'", "(") for a, b in pairwise((*words[place:], ""))):
            return True
    return False


def count_primes(item: Node) -> int:
    return item.kind == "prime" and 1 + count_primes(item.children[0])


def differentiated(function: Callable[[Node], Node], point: Node, order: int) -> Node:
    general = form("derivative", function(_STAND_IN), *[_STAND_IN] * order)
    return form("evaluated", general, point, EMPTY, _STAND_IN)
