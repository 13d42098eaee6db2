"""Functions: the built-in ones, with or without brackets, and telling a call from a product."""

from __future__ import annotations

import re

from derive.meaning.errors import NOT_EXACT, ReadingError
from derive.meaning.forms import MINUS_ONE, ONE, TWO, form, is_bold, number, product
from derive.meaning.notation.groups import arguments
from derive.meaning.notation.laws import law_call
from derive.meaning.notation.resolver import (
    Items,
    Resolver,
    Unit,
    bracket_at,
    core,
    parts_of,
    scripts_of,
    separators_of,
    unit_rule,
)
from derive.meaning.notation.scripts import expectation, with_scripts
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v
from derive.terms import FUNCTIONS

_OPERATORS = {"tr": "trace", "trace": "trace", "diag": "diag", "det": "det", "ln": "log", "sgn": "sign"}
_OPERATORS |= {"var": "variance", "cov": "covariance", "corr": "correlation", "sd": "deviation", "std": "deviation"}
_RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh"}
_EXPECTATIONS = (r"\mathbb{E}", r"\mathrm{E}", r"\mathbf{E}", r"\mathcal{E}", "E")
_SPECIAL = {(r"\Gamma", 1): "gamma", (r"\mathrm{B}", 2): "beta", ("B", 2): "beta", (r"\psi", 1): "digamma"}
_INDICATORS = (r"\mathbb{1}", r"\mathbb{I}", r"\mathbf{1}", r"\mathbf{I}", "I", r"\mathrm{I}")
_COUNTS = frozenset("nmk")
_USUAL_FUNCTIONS = frozenset("fghFGJL") | {r"\ell", r"\phi", r"\varphi", r"\psi", r"\Phi"}


def _builtin(resolve: Resolver, word: str) -> str | None:
    if word in resolve.notation.values:
        return None
    name = re.sub(r"\\operatorname\{(.*)\}", r"\\\1", word)[1:].lower()
    if word in v.FUNCTIONS or (word.startswith(r"\operatorname") and (name in _OPERATORS or name in ("sign", "erf"))):
        return _OPERATORS.get(name, name)
    return "variance" if word == r"\mathbb{V}" else "expect" if word in _EXPECTATIONS else None


@unit_rule
def builtin_function(resolve: Resolver, items: Items, place: int) -> Unit | None:
    item = items[place]
    word = core(item).text
    if core(item).kind not in ("name", "operator") or not (name := _builtin(resolve, word)):
        return None
    bracket = bracket_at(items, place + 1)
    if word in ("E", r"\mathbf{E}", r"\mathcal{E}") and (not bracket or word in resolve.notation.bare):
        return None
    below, above = scripts_of(item)
    if bracket and not _reaches_past_bracket(resolve, name, items, place + 1):
        inside = bracket.children[0]
        parts, separators = arguments(resolve, inside), separators_of(inside)
        value = _applied(resolve, name, parts, separators, below, above)
        return with_scripts(resolve, items[place + 1], value), place + 2
    operand, after = _bare_operand(resolve, name, items, place + 1)
    return _applied(resolve, name, [operand], [], below, above), after


def _reaches_past_bracket(resolve: Resolver, name: str, items: Items, place: int) -> bool:
    """`\\log (1 - p)^n` is the log of a power, but `\\log(x)^2` and `\\det(A)^{1/2}` are powers."""
    above = scripts_of(items[place])[1]
    if name == "log" and above:
        return (above != TWO) != resolve.option("power inside")
    if above and name in ("expect", "det", "variance"):
        return resolve.option("power inside")
    return name in ("log", "trace", "expect") and place + 1 < len(items) and resolve.option("wide functions")


def _bare_operand(resolve: Resolver, name: str, items: Items, place: int) -> Unit:
    """Without brackets, a function takes the plain factors after it: `\\log 2\\pi\\sigma^2`, `\\cos 4x`."""
    first, after = resolve.unit(items, place)
    wide = name in ("expect", "trace") or (first == ONE and after < len(items) and items[after].text == "/")
    if after < len(items) and wide != resolve.option("wide functions"):
        return resolve.product(items[place:]), len(items)
    factors = [first]
    while after < len(items) and core(items[after - 1]).kind in ("name", "number"):
        follows = core(items[after])
        if follows.kind not in ("name", "sqrt") and not (follows.kind == "group" and factors[-1].kind == "number"):
            break
        factor, end = resolve.unit(items, after)
        if end > after + 1 or resolve.option("narrow functions"):
            break
        factors.append(factor)
        after = end
    return product(factors), after


def _applied(resolve: Resolver, name: str, parts: list[Node], separators: list[str], below: Node, above: Node) -> Node:
    if above and (exponent := resolve(above)) == MINUS_ONE:
        if "arc" + name in FUNCTIONS:
            return form("apply", *parts, text="arc" + name)
        return form("opaque", *parts, text=rf"\operatorname{{{name}}}^{{-1}}")
    if name in ("expect", "variance", "covariance", "correlation", "deviation"):
        value = _moment(resolve, name, parts, separators, below)
    elif name == "diag":
        value = form(
            "diag", parts[0] if len(parts) == 1 and parts[0].kind != "stack" else form("table", form("row", *parts))
        )
    elif len(parts) != 1:
        raise ReadingError(f"{name} takes one argument")
    elif name in ("trace", "det"):
        value = form(name, *parts)
    elif name in _RECIPROCALS:
        value = form("div", ONE, form("apply", *parts, text=_RECIPROCALS[name]))
    elif name == "lg" or (name == "log" and below and below.text != "e"):
        base = resolve(below) if below else number(10)
        value = form("div", form("apply", *parts, text="log"), form("apply", base, text="log"))
    else:
        value = form("apply", *parts, text=name)
    return form("pow", value, exponent) if above else value


def _moment(resolve: Resolver, name: str, parts: list[Node], separators: list[str], below: Node) -> Node:
    cut = next((place + 1 for place, mark in enumerate(separators) if mark in ("|", ";")), len(parts))
    operands, given = parts[:cut], parts[cut:]
    if len(operands) > (2 if name in ("covariance", "correlation") else 1):
        raise ReadingError("an expectation has too many arguments")
    if name == "expect":
        return expectation(resolve, operands[0], given, below)

    def covariance(left: Node, right: Node) -> Node:
        return form("covariance", left, right, *given, text=resolve.written(below))

    left, right = operands[0], operands[-1]
    if name == "correlation":
        spread = form("apply", form("mul", covariance(left, left), covariance(right, right)), text="sqrt")
        return form("div", covariance(left, right), spread)
    return form("apply", covariance(left, left), text="sqrt") if name == "deviation" else covariance(left, right)


@unit_rule
def call(resolve: Resolver, items: Items, place: int) -> Unit | None:
    bracket = bracket_at(items, place + 1)
    if not bracket or core(items[place]).kind != "name":
        return None
    word, inside = core(items[place]).text, bracket.children[0]
    if not inside or not _is_call(resolve, items[place], bracket):
        return None
    if word in ("O", "o", r"\mathcal{O}") and word not in resolve.notation.values:
        raise ReadingError(f"it has a term {word}(·)", NOT_EXACT)
    parts = arguments(resolve, inside)
    separators = separators_of(inside)
    if len(separators) >= len(parts):  # dots took some of them
        separators = _separators_left(parts, parts_of(inside), separators)
    value = _called(resolve, items[place], parts, separators)
    return with_scripts(resolve, items[place + 1], value), place + 2


def _separators_left(parts: list[Node], written: tuple[Node, ...], separators: list[str]) -> list[str]:
    kept = [","] * (len(parts) - 1)
    for place, mark in enumerate(separators):
        if mark != "," and kept:
            dotted_before = any(part.kind == "dots" for part in written[:place])
            kept[max(0, len(kept) - len(separators) + place) if dotted_before else min(place, len(kept) - 1)] = mark
    return kept


def _is_call(resolve: Resolver, item: Node, bracket: Node) -> bool:
    word, inside, notation = core(item).text, bracket.children[0], resolve.notation
    if word in notation.values:
        return word in notation.functions and (not notation.strict or bracket.text != "{")
    if inside.kind in ("list", "relation") or word.startswith((r"\operatorname", r"\mathcal", r"\mathbb")):
        return True
    above = scripts_of(item)[1]
    if bracket.text != "(" and word != r"\Gamma" and not (word.startswith(r"\mathrm") or word in _INDICATORS[:2]):
        return word in notation.functions and word not in notation.bare and bracket.text == "["
    if above.text in ("T", r"\top", r"\mathrm{T}") or word in ("e", "I", r"\mathrm{e}", r"\mathbf{I}"):
        return False
    bare = word in notation.bare
    if word == r"\Gamma" or word.startswith(r"\mathrm") or item.kind == "prime":
        return True
    if word in _COUNTS and inside.kind != "name":
        return resolve.option("other calls")
    if core(inside).kind in ("name", "number") and not (word == r"\pi" and bare):
        return not bare or word in notation.functions or word in _USUAL_FUNCTIONS or resolve.option("other calls")
    if notation.strict:
        return word in (r"\psi", r"\Phi", "O")
    likely = not bare and _looks_like_call(word, inside, bool(above), notation.functions)
    possible = not bare or word in notation.functions
    return likely != (possible and resolve.option("other calls"))


def _looks_like_call(word: str, inside: Node, raised: bool, functions: frozenset[str]) -> bool:
    """For a letter before a bracket that holds more than a name."""
    if inside.kind == "sum" and inside.children[0] == ONE and word not in ("f", "g", "F"):
        return False  # p(1 - p)
    if word in functions or word in _USUAL_FUNCTIONS or word in ("O", "o"):
        return True
    needs_brackets = inside.kind in ("sum", "signed", "frac")  # as a factor would
    return not (needs_brackets or raised or is_bold(word) or word == r"\pi")


def _called(resolve: Resolver, item: Node, parts: list[Node], separators: list[str]) -> Node:
    word = core(item).text
    free = word not in resolve.notation.values
    if free and (law := law_call(resolve, item, parts, separators)):
        return law
    if free and word in _INDICATORS and all(part.kind == "relation" and part.text in v.COMPARISONS for part in parts):
        return form("cases", form("row", ONE, *parts), form("row", number(0)))
    special = _SPECIAL.get((word, len(parts))) if free and item.kind == "name" else None
    if special and set(separators) <= {","} and (special != "digamma" or not resolve.option("unknown psi")):
        return form("apply", *parts, text=special)
    above = scripts_of(item)[1]
    if above.kind == "number" or above.text == "-":
        function = resolve.single(item.with_children((*item.children[:2], EMPTY)))
        if above.kind == "number":
            return form("pow", form("call", function, *parts, text=" ".join(separators)), above)
        function = Node("symbol", function.text + "^{-1}", function.children)
    else:
        function = resolve.single(item)
    if function.kind != "symbol":
        function = Node("symbol", resolve.written(item))
    order = len(function.text) - len(function.text.rstrip("'"))
    value = form(
        "call", Node("symbol", function.text.rstrip("'"), function.children), *parts, text=" ".join(separators)
    )
    return form("slope", value, text=str(order)) if order else value
