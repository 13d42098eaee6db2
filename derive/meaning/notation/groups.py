"""Numbers, sums, fractions, brackets and tables."""

from __future__ import annotations

from derive.meaning.errors import NOT_EXACT, UNREADABLE, ReadingError
from derive.meaning.forms import DOTS, INDEX_LETTERS, ONE, form, free_letters, joined, letters_in
from derive.meaning.notation.conditions import comparisons, indicator
from derive.meaning.notation.ellipsis import contract
from derive.meaning.notation.positions import is_whole
from derive.meaning.notation.resolver import Resolver, items_of, parts_of, reads
from derive.meaning.notation.scripts import evaluated
from derive.meaning.notation.special import multinomial
from derive.syntax import Node

_USUAL_VARIABLES = frozenset("xtuyz")


@reads("dots")
def dots(_: Resolver, node: Node) -> Node:
    return DOTS


@reads("sum")
def added(resolve: Resolver, node: Node) -> Node:
    terms = [resolve(piece) for term in node.children for piece in _apart_from_dots(term)]
    terms = contract([DOTS if term == form("neg", DOTS) else term for term in terms], "sum")
    terms = _evaluated_together(resolve, node, terms)
    terms = terms if resolve.notation.strict else _gathered(resolve, terms)
    return terms[0] if len(terms) == 1 else form("add", *terms)


def _apart_from_dots(term: Node) -> list[Node]:
    """Authors leave out the sign on one side of the dots: `a_1 + ... a_n`."""
    items = items_of(term.children[0] if term.kind == "signed" else term)
    if len(items) < 2 or "dots" not in (items[0].kind, items[-1].kind):
        return [term]
    leading = items[0].kind == "dots"
    rest = _joined(items[1:] if leading else items[:-1])
    rest = term.with_children((rest,)) if term.kind == "signed" else rest
    return [items[0], rest] if leading else [rest, items[-1]]


def _joined(items: tuple[Node, ...]) -> Node:
    return items[0] if len(items) == 1 else Node("product", "", items, items[0].start, items[-1].end)


def _evaluated_together(resolve: Resolver, node: Node, terms: list[Node]) -> list[Node]:
    """In `x^2 + x |_0^1` the first term has the variable too, so the bar was meant to reach it."""
    negative = terms[-1].kind == "neg"
    last = terms[-1].children[0] if negative else terms[-1]
    bar = node.children[-1].children[0] if node.children[-1].kind == "signed" else node.children[-1]
    if last.kind != "evaluated" or bar.kind != "evaluated" or bar.children[0].children[-1].kind == "group":
        return terms
    body, low, high, variable = last.children
    letters = {variable.text} if variable else letters_in(body) & _USUAL_VARIABLES
    free = [place for place, term in enumerate(terms[:-1]) if letters & free_letters(term)]
    settled = any(part.kind == "evaluated" for term in terms[:-1] for part in term.walk())
    if not free or settled or resolve.option("narrow evaluation"):
        return terms
    whole = form("add", *terms[free[0] : -1], form("neg", body) if negative else body)
    return [*terms[: free[0]], form("evaluated", whole, low, high, variable)]


def _gathered(resolve: Resolver, terms: list[Node]) -> list[Node]:
    """In `\\sum_i a_i + b_i` the second term needs the index, so the sum was meant to reach it."""
    for place, term in enumerate(terms[:-1]):
        path = [term]
        while path[-1].kind in ("neg", "mul"):
            path.append(path[-1].children[-1])
        if path[-1].kind != "sum":
            continue
        index, low, high, body = path[-1].children
        using = [spot for spot in range(place + 1, len(terms)) if index.text in free_letters(terms[spot])]
        if using and index.text in INDEX_LETTERS - letters_in(high) and not resolve.option("narrow sums"):
            wider = path[-1].with_children((index, low, high, form("add", body, *terms[place + 1 : using[-1] + 1])))
            for outer in reversed(path[:-1]):
                wider = outer.with_children((*outer.children[:-1], wider))
            return [*terms[:place], wider, *_gathered(resolve, terms[using[-1] + 1 :])]
    return terms


@reads("signed")
def signed(resolve: Resolver, node: Node) -> Node:
    if not node.children[0]:
        dangling = ReadingError(
            f"a {node.text} has no term after it", UNREADABLE, ill_formed=node.end == len(resolve.words) > 1
        )
        dangling.side = resolve.words
        raise dangling
    term = resolve(node.children[0])
    if node.text in (r"\pm", r"\mp"):
        raise ReadingError(f"{node.text} gives it two values", NOT_EXACT)
    return form("neg", term) if node.text == "-" else term


@reads("frac")
def fraction(resolve: Resolver, node: Node) -> Node:
    return form("div", *map(resolve, node.children))


@reads("binom")
def binomial(resolve: Resolver, node: Node) -> Node:
    top, bottom = node.children
    if bottom.kind == "list":
        counts = arguments(resolve, bottom)
        if any(count.kind == "stack" for count in counts):
            return form("opaque", resolve(top), *counts, text=r"\operatorname{multinomial}")
        return multinomial(resolve(top), counts)
    return form("apply", resolve(top), resolve(bottom), text="binomial")


@reads("sqrt")
def root(resolve: Resolver, node: Node) -> Node:
    radicand, degree = node.children
    value = resolve(radicand)
    if not degree:
        return form("apply", value, text="sqrt")
    exponent = form("div", ONE, resolve(degree))
    if is_whole(degree) and int(degree.text) % 2 and value.kind != "number":  # a negative number has an odd root
        return form("mul", form("apply", value, text="sign"), form("pow", form("apply", value, text="abs"), exponent))
    return form("pow", value, exponent)


@reads("evaluated")
def evaluation_bar(resolve: Resolver, node: Node) -> Node:
    return evaluated(resolve, resolve(node.children[0]), *node.children[1:])


@reads("relation")
def relation(resolve: Resolver, node: Node) -> Node:
    sides = [resolve(side) for side in node.children]
    links = [form("relation", *sides[place : place + 2], text=sign) for place, sign in enumerate(node.text.split())]
    return links[0] if len(links) == 1 else form("opaque", *links, text=", ".join("#" * len(links)))


def arguments(resolve: Resolver, inside: Node) -> list[Node]:
    parts = parts_of(inside)
    pieces = [piece for part in parts for piece in _apart_from_dots(part)] if len(parts) > 1 else parts
    return contract([resolve(piece) for piece in pieces], "stack")


@reads("group")
def group(resolve: Resolver, node: Node) -> Node:
    bracket, inside = node.text, node.children[0]
    if bracket == "[" and (tests := comparisons(resolve, inside)):
        return indicator(tests)
    if inside.kind == "list":
        parts = arguments(resolve, inside)
        if bracket == r"\langle" and len(parts) == 2:
            return form("inner", *parts)
        if bracket in ("(", "[") and set(inside.text.split()) == {","}:
            return form("table", form("row", *parts), text="tuple")
        return form("opaque", *parts, text=rf"\{{{joined('#' * len(parts), inside.text)}\}}")
    value = resolve(inside)
    if bracket == "|" and inside.text == r"\{":  # the size of a set
        return form("opaque", value, text=r"|\{#\}|")
    if bracket in (r"\lfloor", r"\lceil"):
        return form("apply", value, text=bracket[2:])
    kind = {"|": "bars", r"\|": "norm", r"\langle": "expect"}.get(bracket)
    return form(kind, value) if kind else value
