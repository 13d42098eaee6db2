"""Forms: trees whose notation is settled (calls told from products, each operator with its operand), but not types.

| kind | text | children |
|---|---|---|
| number | the digits | |
| symbol | the letter, with font, accent and labels such as `^{*}` | a `sub` or `sup` for each index or label |
| sub, sup | as written | its value, unless it is only a mark |
| call | the separators of the arguments | the symbol, the arguments |
| add, mul, neg, div, pow, transpose | | the operands; a `dot` in a `mul` is a written `\\cdot` |
| apply | a function of `terms.FUNCTIONS` | the arguments |
| trace, det, diag, bars, norm, inner | the order of a norm | the operands |
| expect, covariance | the measure, as written | the operands, then what is conditioned on |
| density, law | the law | the point (of a density), the parameters |
| sum, prod, stack, integral | | variable, low, high, body; `low` may be a `set`, and either `EMPTY` |
| derivative | | the body, each variable |
| slope | the order | a call, whose first argument it is by |
| limit | the side | variable, point, body |
| evaluated | | body, lower point, upper point, variable |
| entry | | the matrix, its indices |
| table, row, cases, relation | a relation's sign | the parts |
| opaque | a template with a `#` for each child | what could be read inside |
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from derive.syntax import Node

BINDERS = ("sum", "prod", "stack", "integral")
INDEX_LETTERS = frozenset("ijklmntc") | {r"\ell"}
PROBABILITY_LETTERS = frozenset({"p", "q", "P", r"\mathrm{P}", r"\mathrm{p}", r"\mathbb{P}", r"\operatorname{Pr}"})


def form(kind: str, *children: Node, text: str = "") -> Node:
    return Node(kind, text, children)


def number(value: int) -> Node:
    return Node("number", str(value))


def symbol(letter: str, *subscripts: Node) -> Node:
    return Node("symbol", letter, tuple(Node("sub", name_of(part), (part,)) for part in subscripts))


ONE, TWO = number(1), number(2)
MINUS_ONE = form("neg", ONE)
DOTS = Node("dots")


def product(factors: Sequence[Node]) -> Node:
    return factors[0] if len(factors) == 1 else form("mul", *factors)


def spell(letter: str, scripts: Sequence[Node], blank: Sequence[int] = ()) -> str:
    """A symbol as LaTeX, with a `#` for each script whose place is in `blank`."""
    for kind, template in (("sub", "_{%s}"), ("sup", "^{(%s)}")):
        parts = ["#" if place in blank else part.text for place, part in enumerate(scripts) if part.kind == kind]
        if parts:
            plain = all(len(part) == 1 for part in parts)
            text = "".join(parts) if plain else " ".join(parts)
            letter += "_" + text if kind == "sub" and len(text) == 1 and text != "#" else template % text
    return letter


@lru_cache(maxsize=8192)
def name_of(node: Node) -> str:
    """A symbol or a call as LaTeX; any other form as a text that at least tells it apart."""
    match node:
        case Node("symbol", letter, scripts):
            return spell(letter, scripts)
        case Node("call", separators, (function, *arguments)):
            return name_of(function) + f"({joined([name_of(argument) for argument in arguments], separators)})"
        case Node("pow", _, (base, Node("number", digits))):
            return f"{name_of(base)}^{{{digits}}}"
        case Node("relation", sign, (left, right)):
            return f"{name_of(left)} {sign} {name_of(right)}"
        case Node(_, text, ()):
            return text
    return rf"\operatorname{{{node.kind}}}{node.text}({', '.join(map(name_of, node.children))})"


def joined(parts: Sequence[str], separators: str) -> str:
    marks = [*({"|": r" \mid ", r"\|": r" \| "}.get(mark, mark + " ") for mark in separators.split()), ""]
    marks = [", "] * (len(parts) - len(marks)) + marks[max(0, len(marks) - len(parts)) :]
    return "".join(part + mark for part, mark in zip(parts, marks, strict=False))


@lru_cache(maxsize=2048)
def plain_letter(letter: str) -> str:
    """The letter without its font, accents and labels."""
    letter = re.sub(r"\\(mathbf|boldsymbol|vec|hat|bar|tilde|underline)\{", "", letter)
    return re.split(r"[}^']", letter)[0]


@lru_cache(maxsize=2048)
def unbolded(letter: str) -> str:
    return re.sub(r"\\(?:mathbf|boldsymbol|vec)\{([^{}]*)\}", r"\1", letter)


def is_bold(letter: str) -> bool:
    return r"\mathbf" in letter or r"\boldsymbol" in letter or r"\vec" in letter


def is_capital(letter: str) -> bool:
    plain = plain_letter(letter)
    return "{" not in plain and plain.lstrip("\\")[:1].isupper()


def is_plain(node: Node) -> bool:
    return node.kind == "symbol" and not node.children


@lru_cache(maxsize=16384)
def letters_in(node: Node) -> frozenset[str]:
    """The letters of all symbols, those in scripts too."""
    own = (node.text,) if node.kind == "symbol" else ()
    return frozenset(own).union(*map(letters_in, node.children))


def free_letters(node: Node) -> frozenset[str]:
    """The letters that no sum, product or integral inside the form binds."""
    if node.kind in BINDERS:
        variable, *limits, body = node.children
        return (free_letters(body) - {variable.text}).union(*map(free_letters, limits))
    return letters_in(node) if node.kind == "symbol" else frozenset().union(*map(free_letters, node.children))


@lru_cache(maxsize=8192)
def key_of(node: Node) -> str:
    """What definitions are filed under: the name, with anything that may be an index blanked."""
    if node.kind == "symbol":
        blank = [place for place, part in enumerate(node.children) if letters_in(part) & INDEX_LETTERS]
        return spell(node.text, node.children, blank)
    if node.kind == "slope":
        return key_of(node.children[0]) + "'" * int(node.text)
    return key_of(node.children[0]) + "()" if node.kind == "call" else name_of(node)


def operands(node: Node) -> Iterator[Node]:
    """This form and all below it, but not the scripts of symbols nor the symbols of called functions."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        if node.kind != "symbol":
            stack.extend(reversed(node.children[node.kind == "call" :]))


def rewrite(node: Node, change: Callable[[Node], Node | None]) -> Node:
    changed = change(node)
    if changed is not None:
        return changed
    return node.with_children(tuple(rewrite(child, change) for child in node.children)) if node.children else node


def root_symbol(argument: Node) -> Node | None:
    """The symbol that an argument of a density is about: x in `x_n`, `\\sigma` in `\\sigma^2`, X in `X = 0`."""
    if argument.kind == "stack":
        argument = argument.children[3]
    if argument.kind in ("pow", "relation") and (argument.kind == "pow" or argument.text == "="):
        argument = argument.children[0]
    return argument if argument.kind == "symbol" else None
