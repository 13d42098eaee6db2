"""Subscripts, superscripts and primes: an index, a label, a power or a transpose."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derive.meaning.errors import ReadingError
from derive.meaning.forms import MINUS_ONE, PROBABILITY_LETTERS, form, is_bold, is_capital
from derive.meaning.notation.resolver import Resolver, core, items_of, parts_of, reads
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v

_TRANSPOSES = (r"\top", r"\mathrm{T}", r"\mathrm{t}", r"\mathbf{T}", "T")


@reads("name")
def name(_: Resolver, node: Node) -> Node:
    if v.is_prose(node.text):
        raise ReadingError(f"the words “{v.prose_of(node.text)}” stand inside it")
    return Node("symbol", node.text, (), node.start, node.end)


@reads("scripted", "prime", "factorial")
def scripted(resolve: Resolver, node: Node) -> Node:
    return with_scripts(
        resolve, node, resolve.single(core(node)), names=core(node).kind != "group" or core(node).text == "{"
    )


def with_scripts(resolve: Resolver, item: Node, value: Node, names: bool = False) -> Node:
    """`value`, which is what the core of `item` means, under the item's scripts. With `names`, they may be labels."""
    if item.kind not in ("scripted", "prime", "factorial"):
        return value
    inner = item.children[0]
    value = with_scripts(resolve, inner, value, names)
    named = names and value.kind == "symbol"
    if item.kind == "factorial":
        return form("apply", value, text="factorial")
    if item.kind == "prime":
        return _primed(resolve, value, named)
    _, below, above = item.children
    if below and inner.kind == "group" and inner.text == "[" and above:
        return evaluated(resolve, value, below, above)
    if below and inner.kind == "group" and value.kind == "expect" and inner.text == r"\langle":
        value = expectation(resolve, value.children[0], (), below)
    elif below:
        value = _subscripted(resolve, value, below, named)
    if named:
        value = Node(value.kind, value.text, value.children, item.start, item.end)
    return _superscripted(resolve, value, above, named) if above else value


def expectation(resolve: Resolver, body: Node, given: Sequence[Node], below: Node) -> Node:
    """Under a density that the subscript writes out, as in `E_{q(z)}`, it may also be read as its integral."""
    under_density = below.kind == "product" and core(below.children[0]).text in PROBABILITY_LETTERS
    if under_density and not given and not resolve.notation.strict:
        density = resolve(below)
        outcomes = _outcomes(density)
        if outcomes and resolve.option("expectations as integrals"):
            body = form("mul", density, body)
            for outcome in outcomes:
                body = form("integral", outcome, EMPTY, EMPTY, body)
            return body
    return form("expect", body, *given, text=resolve.written(below))


def _outcomes(density: Node) -> tuple[Node, ...]:
    """The arguments before the bar, if all are names."""
    end = next((place + 2 for place, mark in enumerate(density.text.split()) if mark != ","), None)
    outcomes = density.children[1:end] if density.kind == "call" else ()
    return outcomes if all(outcome.kind == "symbol" for outcome in outcomes) else ()


def evaluated(resolve: Resolver, body: Node, below: Node, above: Node) -> Node:
    """`[F]_a^b`, or `F|_{x = a}`."""
    variable, points = EMPTY, []
    for point in (below, above):
        if point.kind == "relation" and point.text == "=":
            variable, point = resolve(point.children[0]), point.children[1]
        points.append(resolve(point) if point else EMPTY)
    return form("evaluated", body, *points, variable)


def _primed(resolve: Resolver, value: Node, named: bool) -> Node:
    letter = value.text
    may_transpose = is_bold(letter) or is_capital(letter)
    declared = letter in resolve.notation.values and letter + "'" not in resolve.notation.values
    if not named or (declared and letter not in resolve.notation.functions):
        return form("transpose", value)
    if not resolve.notation.strict and (_gram_product(resolve.words) or (may_transpose and resolve.option("primes"))):
        return form("transpose", value)
    return Node("symbol", letter + "'", value.children, value.start, value.end)


def _gram_product(words: tuple[str, ...]) -> bool:
    """`X'X` shows that the author transposes with a prime."""
    triples = zip(words, words[1:], words[2:], strict=False)
    return any(a == c and b == "'" and (is_capital(a) or is_bold(a)) for a, b, c in triples)


def _subscripted(resolve: Resolver, value: Node, below: Node, named: bool) -> Node:
    if value.kind == "norm":
        return form("norm", *value.children, text=resolve.written(below))
    parts = indices(resolve, below, "sub")
    if named:
        scripts = sorted((*value.children, *parts), key=lambda script: script.kind == "sup")
        return Node("symbol", value.text, tuple(scripts))
    if value.kind == "number" and value.text in ("0", "1"):
        return Node("symbol", rf"\mathbf{{{value.text}}}", parts)
    return form("entry", value, *parts)


def indices(resolve: Resolver, script: Node, kind: str) -> tuple[Node, ...]:
    """`ij`, `i,j` and `12` are two indices each; `n+1` is one."""
    found = []
    for part in parts_of(script):
        pieces = items_of(part)
        if any(piece.kind == "group" or piece.text in ("/", r"\times") for piece in pieces):
            pieces = (part,)
        for piece in pieces:
            if piece.kind == "number" and piece.text.isdigit() and script.kind != "list":
                found += [Node(kind, digit, (Node("number", digit),)) for digit in piece.text]
                continue
            value: tuple[Node, ...] = ()
            with suppress(ReadingError):
                value = (resolve(piece),)
            found.append(Node(kind, resolve.written(piece), value, piece.start, piece.end))
    return tuple(found)


def _superscripted(resolve: Resolver, value: Node, above: Node, named: bool) -> Node:
    if _is_transpose(above, value):
        return form("transpose", value, text=above.text * (above.text == "T"))
    if above.kind == "signed" and above.text == "-" and _is_transpose(above.children[0], value):
        return form("transpose", form("pow", value, MINUS_ONE), text="T" * (above.children[0].text == "T"))
    if above.text == r"\prime":
        return _primed(resolve, value, named)
    if named and value.text not in ("e", r"\mathrm{e}") and _is_index(above):
        parts = indices(resolve, above.children[0], "sup")
        return Node("symbol", value.text, (*value.children, *parts), value.start, value.end)
    pieces = items_of(above)
    if named and len(pieces) == 2 and _is_index(pieces[0]) and value.text != "e":  # x^{(i)T}
        return _superscripted(resolve, _superscripted(resolve, value, pieces[0], named), pieces[1], False)
    if named and any(map(_is_label, pieces)) and len(pieces) <= 2:
        label = next(filter(_is_label, pieces))
        value = Node("symbol", f"{value.text}^{{{label.text}}}", value.children, value.start, value.end)
        rest = [piece for piece in pieces if piece is not label]
        return _superscripted(resolve, value, rest[0], False) if rest else value
    return form("pow", value, resolve(above))


def _is_transpose(above: Node, base: Node) -> bool:
    if above.text != "T":
        return above.text in _TRANSPOSES and not above.children
    # T may be a number, as in \gamma^T. Where it is declared, `building` takes a scalar's transpose for a power.
    return base.kind != "number"


def _is_index(above: Node) -> bool:
    if above.kind != "group" or above.text not in ("(", "["):
        return False
    inside = list(above.children[0].walk())
    return len(inside) <= 5 and all(
        node.kind not in ("frac", "scripted", "group") and node.text != "/" for node in inside
    )


def _is_label(piece: Node) -> bool:
    upright = piece.kind == "name" and piece.text.startswith((r"\operatorname", r"\text", r"\mathrm"))
    return upright or (piece.kind == "mark" and piece.text in v.SYMBOLS | v.SIGNS | {"'"})
