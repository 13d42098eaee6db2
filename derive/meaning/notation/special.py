"""Functions that are short for a formula in the built-in ones."""

from __future__ import annotations

from collections.abc import Callable

from derive.meaning.forms import MINUS_ONE, ONE, TWO, form, letters_in, number, symbol
from derive.syntax import Node


def _of(function: str, *arguments: Node) -> Node:
    return form("apply", *arguments, text=function)


def _less(left: Node, right: Node) -> Node:
    return form("add", left, form("neg", right))


def _reciprocal(function: str) -> Callable[[Node], Node]:
    return lambda x: form("div", ONE, _of(function, x))


def _log_of_root(x: Node, shift: Node) -> Node:
    return _of("log", form("add", x, _of("sqrt", form("add", form("pow", x, TWO), shift))))


def positive_part(x: Node) -> Node:
    return _of("max", x, number(0))


SHORTHANDS: dict[str, Callable[[Node], Node]] = {
    "cot": lambda x: form("div", _of("cos", x), _of("sin", x)),
    "sec": _reciprocal("cos"),
    "csc": _reciprocal("sin"),
    "coth": _reciprocal("tanh"),
    "sech": _reciprocal("cosh"),
    "csch": _reciprocal("sinh"),
    "arcsinh": lambda x: _log_of_root(x, ONE),
    "arccosh": lambda x: _log_of_root(x, MINUS_ONE),
    "arctanh": lambda x: form("div", _of("log", form("div", form("add", ONE, x), _less(ONE, x))), TWO),
    "erfc": lambda x: _less(ONE, _of("erf", x)),
}
# Notes define these for themselves, often with a scale or entry by entry, so they are built in only under `strict`.
CUSTOMARY: dict[str, Callable[[Node], Node]] = {
    "sigmoid": lambda x: form("div", ONE, form("add", ONE, _of("exp", form("neg", x)))),
    "logit": lambda x: _of("log", form("div", x, _less(ONE, x))),
    "softplus": lambda x: _of("log", form("add", ONE, _of("exp", x))),
    "relu": positive_part,
}


def degrees(angle: Node) -> Node:
    return form("div", form("mul", angle, symbol(r"\pi")), number(180))


def double_factorial(value: Node) -> Node:
    index = symbol(next((letter for letter in "ijklmr" if letter not in letters_in(value)), r"\iota"))
    last = _less(_of("ceil", form("div", value, TWO)), ONE)
    return form("prod", index, number(0), last, _less(value, form("mul", TWO, index)))


def multinomial(total: Node, counts: list[Node]) -> Node:
    return form("div", _of("factorial", total), form("mul", *(_of("factorial", count) for count in counts)))
