"""Entropy, mutual information and Kullback-Leibler divergence, as the sums or integrals that they abbreviate."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.meaning.forms import form, is_plain, name_of, symbol
from derive.meaning.scope import Definition
from derive.syntax import EMPTY, Node

_DENSITY_LETTERS = ("p", "q", "P", "Q")
_DIVERGENCES = re.compile(r"\\operatorname\{KL\}|D_.*K ?L.*")


def information_measures(parts: Sequence[Node]) -> Iterator[Definition]:
    continuous = any(part.kind == "integral" for part in parts)
    for call in dict.fromkeys(part for part in parts if part.kind == "call"):
        function, *arguments = call.children
        letter = re.sub(r"\\math\w+\{(.)\}", r"\1", name_of(function))
        binder = "integral" if continuous or letter == "h" and function.text != "h" else "sum"
        if _DIVERGENCES.fullmatch(name_of(function)) and call.text == r"\|":
            value, name = _divergence(arguments[0], arguments[-1], binder), "the Kullback-Leibler divergence"
        elif not all(
            is_plain(part) and part.text.isupper() and part.text not in _DENSITY_LETTERS for part in arguments
        ):
            continue
        elif letter == "H" or function.text == r"\mathrm{h}":
            value, name = _entropy(arguments, call.text, binder), "the entropy"
        elif letter == "I" and len(arguments) == 2 and call.text in (",", ";"):
            each = (_entropy([argument], "", binder) for argument in arguments)
            value, name = form("add", *each, form("neg", _entropy(arguments, ",", binder))), "the mutual information"
        else:
            continue
        if value:
            yield Definition(call, value, convention=f"{name_of(function)} is {name}")


def _over(values: Sequence[Node], body: Node, binder: str) -> Node:
    for value in reversed(values):
        body = form(binder, value, EMPTY, EMPTY, body)
    return body


def _entropy(variables: Sequence[Node], separators: str, binder: str) -> Node:
    values = [symbol(variable.text.lower()) for variable in variables]
    joint = form("call", symbol("p"), *values, text=separators.replace("|", ","))
    surprise = form("apply", form("call", symbol("p"), *values, text=separators), text="log")
    return form("neg", _over(values, form("mul", joint, surprise), binder))


def _divergence(first: Node, second: Node, binder: str) -> Node:
    if all(is_plain(law) and law.text in _DENSITY_LETTERS for law in (first, second)):
        first, second = (form("call", symbol(law.text.lower()), symbol("x")) for law in (first, second))
    if first.kind != "call" or second.kind != "call" or first.children[1] != second.children[1]:
        return EMPTY
    marks = first.text.split()
    outcomes = first.children[1 : next((place + 2 for place, mark in enumerate(marks) if mark != ","), None)]
    ratio = form("apply", form("div", first, second), text="log")
    return _over(outcomes, form("mul", first, ratio), binder) if all(map(is_plain, outcomes)) else EMPTY
