"""The built-in functions, with or without brackets."""

from __future__ import annotations

import re

from derive.meaning.errors import ReadingError
from derive.meaning.forms import MINUS_ONE, ONE, TWO, form, number, product
from derive.meaning.notation.groups import arguments
from derive.meaning.notation.primes import count_primes, differentiated
from derive.meaning.notation.resolver import (
    Items,
    Resolver,
    Unit,
    bracket_at,
    core,
    scripts_of,
    separators_of,
    unit_rule,
)
from derive.meaning.notation.scripts import TRANSPOSES, expectation, with_scripts
from derive.meaning.notation.special import CUSTOMARY, SHORTHANDS, degrees
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v
from derive.terms import FUNCTIONS

_OPERATORS = {"tr": "trace", "trace": "trace", "diag": "diag", "det": "det", "ln": "log", "sgn": "sign"}
_OPERATORS |= {"var": "variance", "cov": "covariance", "corr": "correlation", "sd": "deviation", "std": "deviation"}
_OPERATORS |= {f"{prefix}{name}": f"arc{name}" for prefix in ("a", "ar") for name in ("sinh", "cosh", "tanh")}
_OPERATORS |= {name: name for name in ("sign", "erf", "abs", "floor", "ceil", *SHORTHANDS)}
_MOMENTS = {r"\mathbb{V}": "variance", r"\mathbb{C}": "covariance", "V": "variance", r"\mathrm{V}": "variance"}
_ALSO_LETTERS = (
    "E",
    r"\mathbf{E}",
    r"\mathcal{E}",
    "V",
    r"\mathrm{V}",
    r"\mathbb{C}",
)  # operators only before a bracket
_EXPECTATIONS = (r"\mathbb{E}", r"\mathrm{E}", r"\mathbf{E}", r"\mathcal{E}", "E")
_OF_MATRICES = ("trace", "det")  # their values are never transposed, so their arguments are


def _builtin(resolve: Resolver, word: str) -> str | None:
    if word in resolve.notation.values:
        return None
    name = re.sub(r"\\operatorname\{(.*)\}", r"\\\1", word)[1:].lower()
    known = name in _OPERATORS or (name in CUSTOMARY and resolve.notation.strict)
    if word in v.FUNCTIONS or (word.startswith(r"\operatorname") and known):
        return _OPERATORS.get(name, name)
    return "expect" if word in _EXPECTATIONS else _MOMENTS.get(word)


@unit_rule
def builtin_function(resolve: Resolver, items: Items, place: int) -> Unit | None:
    item = items[place]
    word = core(item).text
    if core(item).kind not in ("name", "operator") or not (name := _builtin(resolve, word)):
        return None
    bracket = bracket_at(items, place + 1)
    if word in _ALSO_LETTERS and (not bracket or word in resolve.notation.bare):
        return None
    if word in ("V", r"\mathrm{V}") and bracket and bracket.text != "[" and not resolve.notation.strict:
        return None  # a value function, or a volume
    below, above = scripts_of(item)
    if bracket and not _reaches_past_bracket(resolve, name, items, place + 1):
        inside = bracket.children[0]
        value = _applied(resolve, name, arguments(resolve, inside), separators_of(inside), below, above)
        return with_scripts(resolve, items[place + 1], _with_primes(item, value)), place + 2
    operand, after = _bare_operand(resolve, name, items, place + 1)
    return _with_primes(item, _applied(resolve, name, [operand], [], below, above)), after


def _with_primes(function: Node, value: Node) -> Node:
    """`\\sin'(x)`. Any other mark on a built-in function is not understood."""
    order = count_primes(function)
    if order and value.kind == "apply" and len(value.children) == 1:
        return differentiated(lambda x: value.with_children((x,)), value.children[0], order)
    if order or function.kind == "factorial" or (function.kind == "scripted" and function.children[0].kind == "prime"):
        raise ReadingError("a function has a mark that derive does not know")
    return value


def _reaches_past_bracket(resolve: Resolver, name: str, items: Items, place: int) -> bool:
    """`\\log (1 - p)^n` is the log of a power, but `\\log(x)^2` and `\\det(A)^{1/2}` are powers."""
    above, bracket = scripts_of(items[place])[1], core(items[place])
    if items[place].kind == "factorial" or (name in _OF_MATRICES and _is_transposed(items[place])):
        return True
    if name == "log" and above:
        return (above != TWO) != resolve.option("power inside")
    inside = bracket.children[0]
    if above and name in ("expect", "variance", *_OF_MATRICES):
        needs_bracket = inside.kind == "sum" or (bracket.text == "(" and inside.kind in ("product", "frac"))
        usual = name == "expect" and bracket.text == "(" and inside.kind == "sum"  # E(X - m)^2 is a variance
        return needs_bracket and usual != resolve.option("power inside")
    return name in ("log", "trace", "expect") and place + 1 < len(items) and resolve.option("wide functions")


def _is_transposed(item: Node) -> bool:
    return item.kind == "prime" or scripts_of(item)[1].text in TRANSPOSES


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
        if "arc" + name in FUNCTIONS or "arc" + name in SHORTHANDS:
            return _applied(resolve, "arc" + name, parts, separators, below, EMPTY)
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
    elif shorthand := SHORTHANDS.get(name) or CUSTOMARY.get(name):
        value = shorthand(parts[0])
    elif name == "lg" or (name == "log" and below and below.text != "e"):
        base = resolve(below) if below else number(10)
        value = form("div", form("apply", *parts, text="log"), form("apply", base, text="log"))
    else:
        value = _in_other_units(resolve, name, parts[0]) or form("apply", *parts, text=name)
    return form("pow", value, exponent) if above else value


def _in_other_units(resolve: Resolver, name: str, argument: Node) -> Node | None:
    """In a worked example, with no letter in the side, `\\log 100` may be 2 and `\\sin 30` a half."""
    if resolve.notation.strict or any(map(v.is_name, resolve.words)):
        return None
    for base in (2, 10) if name == "log" and r"\log" in resolve.words else ():
        if resolve.option(f"logarithms to base {base}"):
            return form("div", form("apply", argument, text="log"), form("apply", number(base), text="log"))
    if name in ("sin", "cos", "tan") and argument.kind == "number" and resolve.option("degrees"):
        return form("apply", degrees(argument), text=name)
    return None


def _moment(resolve: Resolver, name: str, parts: list[Node], separators: list[str], below: Node) -> Node:
    cut = next((place + 1 for place, mark in enumerate(separators) if mark in ("|", ";")), len(parts))
    cut = 2 if name in ("covariance", "correlation") and separators == [";"] else cut
    operands, given = parts[:cut], parts[cut:]
    if any(operand.kind == "stack" for operand in operands):
        raise ReadingError("an expectation has too many arguments")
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
