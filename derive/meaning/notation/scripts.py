"""Subscripts, superscripts and primes: an index, a label, a power or a transpose."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derive.meaning.errors import ReadingError
from derive.meaning.forms import MINUS_ONE, PROBABILITY_LETTERS, TWO, form, is_capital
from derive.meaning.notation.conditions import INDICATORS, comparisons, indicator
from derive.meaning.notation.primes import primed
from derive.meaning.notation.resolver import Resolver, core, is_matrix_like, items_of, parts_of, reads, scripts_of
from derive.meaning.notation.special import double_factorial, positive_part
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v

TRANSPOSES = (r"\top", r"\mathrm{T}", r"\mathrm{t}", r"\mathbf{T}", "T")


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
        return double_factorial(value) if item.text else form("apply", value, text="factorial")
    if item.kind == "prime":
        return primed(resolve, value, named)
    _, below, above = item.children
    if below and inner.kind == "group" and inner.text == "[" and above and not _is_entry(resolve, below, above):
        return evaluated(resolve, value, below, above)
    if named and _is_entry_of_result(resolve, value, below, above):
        return form("entry", _superscripted(resolve, value, above, named), *indices(resolve, below, "sub"))
    if below and inner.kind == "group" and value.kind == "expect" and inner.text == r"\langle":
        value = expectation(resolve, value.children[0], (), below)
    elif below and (inner.text in INDICATORS or inner.text == "1") and (tests := comparisons(resolve, below)):
        value, named = indicator(tests), False
    elif below and value.kind == "norm" and _is_weight(resolve, below):
        vector = value.children[0]
        square = form("mul", form("transpose", vector), resolve(below), vector)
        value, above = (square, EMPTY) if above == TWO else (form("apply", square, text="sqrt"), above)
    elif below:
        value = _subscripted(resolve, value, below, named)
    if named:
        value = Node(value.kind, value.text, value.children, item.start, item.end)
    return _superscripted(resolve, value, above, named) if above else value


def _is_entry(resolve: Resolver, below: Node, above: Node) -> bool:
    """`[A]_{ij}^2` is the square of an entry, and `[x^2]_1^2` a difference."""
    place = resolve.written(below).replace(",", "")
    return above == TWO and (len(place) == 2 and place.isalnum() or place in ("i", "j", "k"))


def _is_entry_of_result(resolve: Resolver, matrix: Node, below: Node, above: Node) -> bool:
    """`A^{-1}_{ij}` is an entry of the inverse, but `A_{11}^{-1}` the inverse of an entry or a block."""
    if not below or not (above.text in TRANSPOSES or resolve.written(above) == "-1") or not is_capital(matrix.text):
        return False
    places = resolve.written(below).replace(",", "")
    raised_first, lettered = above.start < below.start, set(places) <= set("ijkl")
    if len(places) != 2 or not (raised_first or lettered) or (resolve.notation.strict and not raised_first):
        return False
    likely = raised_first and (lettered or matrix.text in resolve.notation.values)
    return likely != resolve.option("scripts in the other order")


def _is_weight(resolve: Resolver, below: Node) -> bool:
    """The declared matrix of `\\|x\\|_A`."""
    letter = core(below).text
    return letter in resolve.notation.values and is_capital(letter) and letter != "F"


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
        if not above and point.kind == "list" and all(part.text == "=" for part in point.children):
            for part in point.children:
                body = evaluated(resolve, body, part, EMPTY)
            return body
        if point.kind == "relation" and point.text == "=":
            variable, point = resolve(point.children[0]), point.children[1]
        points.append(resolve(point) if point else EMPTY)
    return form("evaluated", body, *points, variable)


def _subscripted(resolve: Resolver, value: Node, below: Node, named: bool) -> Node:
    if value.kind == "norm":
        order = max(scripts_of(below), key=bool) if core(below).text in (r"\ell", "l", "L") else EMPTY
        return form("norm", *value.children, text=resolve.written(order or below))
    if value.kind == "inner":
        usual = resolve.written(below) in ("2", "F", r"\mathrm{F}")
        return (
            value
            if usual
            else form("opaque", *value.children, text=rf"\langle #, # \rangle_{{{resolve.written(below)}}}")
        )
    if below.kind == "mark" and below.text == "+" and not named:
        return positive_part(value)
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
    if _is_transpose(above, value) or (above.text == "t" and _small_t_transposes(resolve, above, value)):
        return form("transpose", value, text=above.text * (above.text == "T"))
    if above.kind == "signed" and above.text == "-" and _is_transpose(above.children[0], value):
        return form("transpose", form("pow", value, MINUS_ONE), text="T" * (above.children[0].text == "T"))
    if _is_inverse_and_transpose(above):
        return form("pow", form("transpose", value), MINUS_ONE)
    if above.kind == "mark" and above.text == "+" and not named and not is_matrix_like(value):
        return positive_part(value)
    if named and _is_block_label(resolve, value, above):
        return Node("symbol", f"{value.text}^{{{above.text}}}", value.children, value.start, value.end)
    indexable = named and value.text not in ("e", r"\mathrm{e}") and not _is_number(resolve, value)
    if indexable and above.kind == "scripted" and not above.children[1] and _is_index(above.children[0]):  # x^{(i)^2}
        member = _superscripted(resolve, value, above.children[0], named)
        return _superscripted(resolve, member, above.children[2], False)
    if indexable and _is_index(above):
        parts = indices(resolve, above.children[0], "sup")
        return Node("symbol", value.text, (*value.children, *parts), value.start, value.end)
    pieces = items_of(above)
    if indexable and len(pieces) == 2 and _is_index(pieces[0]):  # x^{(i)T}
        return _superscripted(resolve, _superscripted(resolve, value, pieces[0], named), pieces[1], False)
    if named and any(map(_is_label, pieces)) and len(pieces) <= 2:
        label = next(filter(_is_label, pieces))
        value = Node("symbol", f"{value.text}^{{{label.text}}}", value.children, value.start, value.end)
        rest = [piece for piece in pieces if piece is not label]
        return _superscripted(resolve, value, rest[0], False) if rest else value
    return form("pow", value, resolve(above))


def _is_transpose(above: Node, base: Node) -> bool:
    if above.text != "T":
        return above.text in TRANSPOSES and not above.children
    # T may be a number, as in \gamma^T. Where it is declared, `building` takes a scalar's transpose for a power.
    return base.kind != "number"


def _is_number(resolve: Resolver, name: Node) -> bool:
    return resolve.notation.strict and not name.children and resolve.is_number(name.text)


def _small_t_transposes(resolve: Resolver, above: Node, base: Node) -> bool:
    """Where t is nothing else in the side. In notes it must also stand before a factor, as in `w^t x`."""
    words = resolve.words
    raised = all("^" in words[max(0, place - 2) : place] for place, word in enumerate(words) if word == "t")
    if not raised or "t" in resolve.notation.values or not is_matrix_like(base):
        return False
    following = next((word for word in words[above.end :] if word != "}"), "")
    return resolve.notation.strict or (v.is_name(following) or following == "(") != resolve.option("t counts")


def _is_inverse_and_transpose(above: Node) -> bool:
    """`A^{T-1}` and `A^{-1T}`, where a T that might be a number does not count."""
    leaves = [part.text for part in above.walk() if part.text]
    marks = [text for text in leaves if text in TRANSPOSES and (text != "T" or above.kind == "signed")]
    return len(marks) == 1 and leaves in ([*marks, "-", "1"], ["-", "1", *marks])


def _is_block_label(resolve: Resolver, value: Node, above: Node) -> bool:
    """The blocks of an inverse are written `\\Sigma^{12}`."""
    digits = above.kind == "number" and len(above.text) == 2 and set(above.text) <= set("123")
    return digits and is_capital(value.text) and value.text not in resolve.notation.values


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
