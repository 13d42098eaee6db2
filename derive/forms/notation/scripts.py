"""Subscripts, superscripts and primes: an index, a label, a power or a transpose."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import name
from derive.forms.notation.conditions import comparisons
from derive.forms.notation.items import core, items_of, name_of, parts_of, scripts_of, separators_of
from derive.forms.notation.measures import expectation
from derive.forms.notation.primes import primed_bracket, primed_name
from derive.forms.notation.resolver import Resolver, reads
from derive.forms.notation.special import double_factorial, positive_part
from derive.forms.queries import has, is_matrix_like, names_in
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v

TRANSPOSES = (r"\top", r"\mathrm{T}", r"\mathrm{t}", r"\mathbf{T}", "T")
_ADJOINTS = (r"\dagger", r"\mathrm{H}")
# A subscript that can be pronounced. Letters that count together, as in abc, stu and ijk, are indices.
_WORD = re.compile(r"(?![a-f]+$|[p-z]+$|[i-nt]+$)(?=.*[aeiou])(?!.*(ij|ik|jk))[a-z]{3,}|[klm]i[mn]|in(i?t)")
_ITERATE = re.compile(r"\((?:[mn]|k(?:[+-]1)?)\)")  # as an exponent of e, it would need no brackets


@reads("name")
def letter(_: Resolver, node: Node) -> Form:
    if v.is_prose(node.text):
        raise ReadingError(f"the words “{v.prose_of(node.text)}” stand inside it")
    return f.symbol(node.text)


@reads("scripted", "prime", "factorial")
def scripted(resolve: Resolver, node: Node) -> Form:
    base = core(node)
    return with_scripts(resolve, node, resolve.single(base), names=base.kind != "group" or base.text == "{")


def with_scripts(resolve: Resolver, item: Node, value: Form, names: bool = False) -> Form:
    """`value`, which is what the core of `item` means, under the item's scripts. With `names`, they may be labels."""
    if item.kind not in ("scripted", "prime", "factorial"):
        return value
    inner = item.children[0]
    value = with_scripts(resolve, inner, value, names)
    if item.kind == "factorial":
        return double_factorial(value) if item.text else f.apply("factorial", value)
    if item.kind == "prime":
        return primed_name(resolve, value) if names and isinstance(value, f.Symbol) else primed_bracket(resolve, value)
    _, below, above = item.children
    if below and inner.kind == "group" and inner.text == "[" and above and not _is_entry(resolve, below, above):
        return evaluated(resolve, value, below, above)
    if names and isinstance(value, f.Symbol) and _is_entry_of_result(resolve, value, below, above):
        return f.Entry(_superscripted(resolve, value, above, names), indices(resolve, below))
    if below and isinstance(value, f.Derivative) and not names and _holds_fixed(resolve, value, below):
        value = held_fixed(resolve, value, below)
    elif below and inner.text == r"\langle" and isinstance(value, f.Expect):
        value = expectation(resolve, value.body, (), below)
    elif below and _is_indicator(inner) and (tests := comparisons(resolve, below)):
        value = f.indicator(tests)
    elif below and isinstance(value, f.Norm) and _is_weight(resolve, below):
        square = f.Mul((f.Transpose(value.operand), resolve(below), value.operand))
        value, above = (square, EMPTY) if above.text == "2" else (f.apply("sqrt", square), above)
    elif below:
        value = _subscripted(resolve, value, below, names).at(item.start, item.end)
    return _superscripted(resolve, value, above, names) if above else value


def _holds_fixed(resolve: Resolver, value: f.Derivative, below: Node) -> bool:
    """As in thermodynamics, `(∂U/∂V)_T`. An index would take an entry."""
    letters = parts_of(below)
    named = all(core(letter).kind == "name" and name_of(letter) not in conventions.SURE_INDICES for letter in letters)
    return named and value.partial and resolve.notation.conventional


def held_fixed(resolve: Resolver, value: Form, below: Node) -> Form:
    return f.Opaque(f"(#)_{{{resolve.written(below)}}}", (value,))


def _is_indicator(item: Node) -> bool:
    return item.text == "1" or name(item.text) in conventions.INDICATORS


def _is_entry(resolve: Resolver, below: Node, above: Node) -> bool:
    """`[A]_{ij}^2` is the square of an entry, and `[x^2]_1^2` a difference."""
    place = resolve.written(below).replace(",", "")
    return above.text == "2" and (len(place) == 2 and place.isalnum() or place in ("i", "j", "k"))


def _is_entry_of_result(resolve: Resolver, matrix: f.Symbol, below: Node, above: Node) -> bool:
    """`A^{-1}_{ij}` is an entry of the inverse, but `A_{11}^{-1}` the inverse of an entry or a block."""
    if not below or not (above.text in TRANSPOSES or resolve.written(above) == "-1") or not matrix.name.is_capital:
        return False
    places = resolve.written(below).replace(",", "")
    raised_first, lettered = above.start < below.start, set(places) <= set("ijkl")
    if len(places) != 2 or not (raised_first or (lettered and resolve.notation.conventional)):
        return False
    likely = raised_first and (lettered or matrix.name in resolve.notation.declared)
    return likely != resolve.chosen(Choice.SCRIPTS_SWAPPED)


def _is_weight(resolve: Resolver, below: Node) -> bool:
    """The declared matrix of `\\|x\\|_A`."""
    matrix = name_of(below)
    return matrix in resolve.notation.declared and matrix.is_capital and matrix.letter != "F"


def evaluated(resolve: Resolver, body: Form, below: Node, above: Node) -> Form:
    """`[F]_a^b`, or `F|_{x = a}`."""
    if not above and below.kind == "list" and all(part.text == "=" for part in below.children):
        for part in below.children:
            body = evaluated(resolve, body, part, EMPTY)
        return body
    *factors, last = body.factors if isinstance(body, f.Mul) else (body,)
    if not above and isinstance(last, f.Derivative) and _holds_fixed(resolve, last, below):
        return f.product((*factors, held_fixed(resolve, last, below)))
    variable, points = None, []
    for point in (below, above):
        if point.kind == "relation" and point.text == "=":
            variable, point = resolve(point.children[0]), point.children[1]
        points.append(resolve.optional(point))
    return f.Evaluated(body, points[0], points[1], variable)


def _subscripted(resolve: Resolver, value: Form, below: Node, names: bool) -> Form:
    written = resolve.written(below)
    match value:
        case f.Norm(operand):
            order = max(scripts_of(below), key=bool) if core(below).text in (r"\ell", "l", "L") else EMPTY
            return f.Norm(operand, resolve.written(order or below))
        case f.Inner():
            usual = written in ("2", "F", r"\mathrm{F}")
            return value if usual else f.Inner(value.left, value.right, written)
        case f.Symbol(own, scripts) if names:
            return f.Symbol(own, tuple(sorted((*scripts, *indices(resolve, below)), key=lambda script: script.raised)))
        case f.Call(function, (f.Number(),)) if (
            function.name in conventions.PROCESSES and resolve.notation.conventional
        ):
            member = f.Symbol(function.name, (*function.scripts, *indices(resolve, below)))  # Y(1)_i is Y_i(1)
            return replace(value, function=member)
        case _ if written == "+":
            return positive_part(value)
        case _ if not names and resolve.notation.conventional and (by := _coordinates(resolve, value, below)):
            return f.Derivative(value, by)
        case f.Number("0" | "1" as digit):
            return f.Symbol(name(rf"\mathbf{{{digit}}}"), indices(resolve, below))
    return f.Entry(value, indices(resolve, below))


def _coordinates(resolve: Resolver, value: Form, below: Node) -> tuple[Form, ...]:
    """Those of `(uv)_x` and `[f(u)]_{xx}`. On a vector the letter names a component, and t may count the steps."""
    letters = {item.text for item in items_of(below)}
    is_field = not is_matrix_like(value) and not names_in(value).isdisjoint(conventions.FIELDS)
    return tuple(map(resolve, items_of(below))) if is_field and letters <= set("xyzt") else ()


def _is_summed(resolve: Resolver, letters: str) -> bool:
    """A sum runs over one of them, as over the i of `y_{ist}`."""
    starts = (place for place, word in enumerate(resolve.words) if word in (r"\sum", r"\prod"))
    return any(not set(letters).isdisjoint(resolve.words[place + 2 : place + 4]) for place in starts)


def indices(resolve: Resolver, script: Node, raised: bool = False) -> tuple[f.Script, ...]:
    """`ij`, `i,j` and `12` are two indices each; `n+1` is one. The bar of `a|b` stays, as a mark between them."""
    found = []
    for part, separator in zip(parts_of(script), (*separators_of(script), f.Separator.COMMA), strict=True):
        pieces = items_of(part)
        word = "".join(piece.text or "?" for piece in pieces)
        if not raised and _WORD.fullmatch(word) and (part is not script or not _is_summed(resolve, word)):  # E_{kin}
            found.append(f.Script(word, None).at(part.start, part.end))
            pieces = ()
        is_pair = [piece.kind for piece in pieces] == ["number", "group"] and pieces[0].text in ("0", "1")  # x_{1(p-1)}
        if not is_pair and any(piece.kind == "group" or piece.text in ("/", r"\times") for piece in pieces):
            pieces = (part,)
        for piece in pieces:
            if piece.kind == "number" and piece.text.isdigit() and script.kind != "list":
                found += [f.Script(digit, f.Number(digit), raised) for digit in piece.text]
                continue
            value = None
            with suppress(ReadingError):
                value = resolve(piece)
            found.append(f.Script(resolve.written(piece), value, raised).at(piece.start, piece.end))
        if separator is not f.Separator.COMMA:
            found.append(f.Script(separator.value, None, raised))
    return tuple(found)


def _superscripted(resolve: Resolver, value: Form, above: Node, names: bool) -> Form:
    is_small = above.text == "t" and _small_t_transposes(resolve, above, value)
    if is_small or _is_transpose(above, value) or (above.text == "T" and _is_error_vector(resolve, value)):
        return f.Transpose(value, may_be_power=above.text == "T")
    if above.kind == "signed" and above.text == "-" and _is_transpose(above.children[0], value):
        return f.Transpose(f.Pow(value, f.MINUS_ONE), may_be_power=above.children[0].text == "T")
    if _is_inverse_and_transpose(above):
        return f.Pow(f.Transpose(value), f.MINUS_ONE)
    named = value if names and isinstance(value, f.Symbol) else None
    if above.text == r"\circ" and not (named and named.name.is_capital and resolve.notation.conventional):
        return f.InUnit(value, f.DEGREE)
    if above.text == "o" and isinstance(value, f.Number) and resolve.notation.conventional:
        return f.Opaque("#^o", (value,))  # degrees, an ordinal or a power
    if named and (labelled := _labelled(resolve, named, above)):
        return labelled
    if above.kind == "mark" and above.text == "+" and (not is_matrix_like(value) or _is_payoff(value)):
        return positive_part(value)
    if above.text in _ADJOINTS or above.text == "*":
        return f.Conjugate(value) if above.text == "*" else f.Conjugate(f.Transpose(value))
    return f.Pow(value, resolve(above))


def _is_payoff(value: Form) -> bool:
    """The capitals of `(S - K)^+` are prices, and the + marks no pseudoinverse."""
    is_difference = isinstance(value, f.Add) and isinstance(value.terms[-1], f.Neg)
    return is_difference and not has(value, f.Transpose) and not any(letter.is_bold for letter in names_in(value))


def _labelled(resolve: Resolver, symbol: f.Symbol, above: Node) -> Form | None:
    """The symbol under a superscript that is an index or a label, perhaps with a power after it."""
    if _is_block_label(resolve, symbol, above):
        return f.Symbol(symbol.name.labelled(above.text), symbol.scripts)
    is_number = not resolve.notation.conventional and not symbol.scripts and resolve.is_number(symbol.name)
    pieces = items_of(above)
    if above.kind == "list":  # k^{b, harm}
        return f.Symbol(symbol.name, (*symbol.scripts, *indices(resolve, above, raised=True)))
    is_error = resolve.notation.conventional and _ITERATE.fullmatch(resolve.written(above).replace(" ", ""))
    if (symbol.name not in conventions.EULER or is_error) and not is_number:
        if above.kind == "scripted" and not above.children[1] and _is_index(above.children[0]):  # x^{(i)^2}
            return _superscripted(resolve, _indexed(resolve, symbol, above.children[0]), above.children[2], False)
        if _is_index(pieces[0]) and len(pieces) <= 2 and not _is_product(pieces):  # x^{(i)} and x^{(i)T}
            member = _indexed(resolve, symbol, pieces[0])
            return _superscripted(resolve, member, pieces[1], False) if pieces[1:] else member
        is_vector = symbol.name.is_bold and not symbol.name.is_capital and resolve.notation.conventional
        if _may_be_index(resolve, above) and (
            is_vector or _names_layer(resolve, symbol, above) != resolve.chosen(Choice.RAISED_INDICES)
        ):
            return f.Symbol(symbol.name, (*symbol.scripts, *indices(resolve, above, raised=True)))
    is_phase = symbol.name in conventions.EULER and len(pieces) == 2  # the upright i of e^{iθ} is no label
    if len(pieces) <= 2 and not is_phase and (label := next(filter(_is_label, pieces), None)):
        value = f.Symbol(symbol.name.labelled(label.text), symbol.scripts)
        rest = [piece for piece in pieces if piece is not label]
        return _superscripted(resolve, value, rest[0], False) if rest else value
    return None


def _indexed(resolve: Resolver, symbol: f.Symbol, bracket: Node) -> f.Symbol:
    scripts = (*symbol.scripts, *indices(resolve, bracket.children[0], raised=True))
    return f.Symbol(symbol.name, scripts).at(symbol.span.start if symbol.span else bracket.start, bracket.end)


def _names_layer(resolve: Resolver, symbol: f.Symbol, above: Node) -> bool:
    """The l of `w^l_{jk}` counts the layers of a network."""
    counter = name((above.children[0] if above.kind == "sum" else above).text)
    is_network = bool(symbol.scripts) or any(found.bare in conventions.OF_NETWORKS for found in resolve.notation.bare)
    is_usual = counter in conventions.LAYERS and symbol.name.bare in conventions.LAYERED
    return resolve.notation.conventional and is_usual and is_network


def _may_be_index(resolve: Resolver, above: Node) -> bool:
    """As in `u^n` and `u^{n+1}`, for the steps of a scheme."""
    first, *others = above.children if above.kind == "sum" else (above,)
    stepped = all(other.children[0].kind in ("number", "frac") for other in others)
    return first.kind == "name" and name(first.text) in conventions.INDICES and stepped


def _is_transpose(above: Node, base: Form) -> bool:
    if above.text != "T":
        return above.text in TRANSPOSES and not above.children
    return bool(names_in(base) - conventions.EULER) or isinstance(base, f.Table)  # 2^T and e^T are powers


def _is_error_vector(resolve: Resolver, base: Form) -> bool:
    """Euler's number is hardly ever a last factor, as the e of `e^T e` and `e^T W e` is."""
    if base != f.symbol("e") or not resolve.notation.conventional:
        return False
    return any(word == "e" and after != "^" for word, after in pairwise((*resolve.words, "")))


def _small_t_transposes(resolve: Resolver, above: Node, base: Form) -> bool:
    """Where t is nothing else in the side. In notes it must also stand before a factor, as in `w^t x`."""
    words = resolve.words
    raised = all("^" in words[max(0, place - 2) : place] for place, word in enumerate(words) if word == "t")
    if not raised or name("t") in resolve.notation.declared or not is_matrix_like(base):
        return False
    following = next((word for word in words[above.end :] if word != "}"), "")
    likely = v.is_name(following) or following == "("
    return not resolve.notation.conventional or likely != resolve.chosen(Choice.SMALL_T)


def _is_inverse_and_transpose(above: Node) -> bool:
    """`A^{T-1}` and `A^{-1T}`, where a T that might be a number does not count."""
    leaves = [part.text for part in above.walk() if part.text]
    marks = [text for text in leaves if text in TRANSPOSES and (text != "T" or above.kind == "signed")]
    return len(marks) == 1 and leaves in ([*marks, "-", "1"], ["-", "1", *marks])


def _is_block_label(resolve: Resolver, symbol: f.Symbol, above: Node) -> bool:
    """The blocks of an inverse are written `\\Sigma^{12}`."""
    digits = above.kind == "number" and len(above.text) == 2 and set(above.text) <= set("123")
    return digits and symbol.name.is_capital and symbol.name not in resolve.notation.declared


def _is_index(above: Node) -> bool:
    if above.kind != "group" or above.text not in ("(", "[", r"\langle"):
        return False
    inside = list(above.children[0].walk())
    return len(inside) <= 5 and all(
        n.kind not in ("frac", "scripted", "group", "relation") and n.text != "/" for n in inside
    )


def _is_product(pieces: Sequence[Node]) -> bool:
    """As the exponent of `w^{(n - m)k}` is."""
    bracket, *others = pieces
    is_factor = bool(others) and others[0].kind == "name" and others[0].text not in (*TRANSPOSES, "H")
    return is_factor and bracket.children[0].kind == "sum" and not _is_label(others[0])


def _is_label(piece: Node) -> bool:
    upright = piece.kind == "name" and piece.text.startswith((r"\operatorname", r"\text", r"\mathrm"))
    return upright or (piece.kind == "mark" and piece.text in v.SYMBOLS | v.SIGNS | {"'"})
