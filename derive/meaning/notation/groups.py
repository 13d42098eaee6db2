"""Numbers, sums, fractions, brackets and tables."""

from __future__ import annotations

from derive.meaning.errors import NOT_EXACT, UNREADABLE, ReadingError
from derive.meaning.forms import DOTS, INDEX_LETTERS, ONE, form, free_letters, joined, letters_in
from derive.meaning.notation.ellipsis import contract
from derive.meaning.notation.resolver import Resolver, parts_of, reads
from derive.meaning.notation.scripts import evaluated
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v


@reads("number")
def number(_: Resolver, node: Node) -> Node:
    return node


@reads("dots")
def dots(_: Resolver, node: Node) -> Node:
    return DOTS


@reads("sum")
def added(resolve: Resolver, node: Node) -> Node:
    terms = [resolve(term) for term in node.children]
    terms = contract([DOTS if term == form("neg", DOTS) else term for term in terms], "sum")
    terms = terms if resolve.notation.strict else _gathered(resolve, terms)
    return terms[0] if len(terms) == 1 else form("add", *terms)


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
        return form("opaque", resolve(top), *arguments(resolve, bottom), text=r"\operatorname{multinomial}")
    return form("apply", resolve(top), resolve(bottom), text="binomial")


@reads("sqrt")
def root(resolve: Resolver, node: Node) -> Node:
    radicand, degree = node.children
    if degree:
        return form("pow", resolve(radicand), form("div", ONE, resolve(degree)))
    return form("apply", resolve(radicand), text="sqrt")


@reads("evaluated")
def evaluation_bar(resolve: Resolver, node: Node) -> Node:
    return evaluated(resolve, resolve(node.children[0]), *node.children[1:])


@reads("relation")
def relation(resolve: Resolver, node: Node) -> Node:
    sides = [resolve(side) for side in node.children]
    links = [form("relation", *sides[place : place + 2], text=sign) for place, sign in enumerate(node.text.split())]
    return links[0] if len(links) == 1 else form("opaque", *links, text=", ".join("#" * len(links)))


def arguments(resolve: Resolver, inside: Node) -> list[Node]:
    return contract([resolve(part) for part in parts_of(inside)], "stack")


@reads("group")
def group(resolve: Resolver, node: Node) -> Node:
    bracket, inside = node.text, node.children[0]
    if inside.kind == "list":
        parts = arguments(resolve, inside)
        if bracket == r"\langle" and len(parts) == 2:
            return form("inner", *parts)
        if bracket in ("(", "[") and set(inside.text.split()) == {","}:
            return form("table", form("row", *parts), text="tuple")
        return form("opaque", *parts, text=rf"\{{{joined('#' * len(parts), inside.text)}\}}")
    value = resolve(inside)
    if value.kind == "relation" and bracket == "[":
        return form("cases", form("row", ONE, value), form("row", Node("number", "0")))
    if bracket in (r"\lfloor", r"\lceil"):
        return form("apply", value, text=bracket[2:])
    kind = {"|": "bars", r"\|": "norm", r"\langle": "expect"}.get(bracket)
    return form(kind, value) if kind else value


@reads("table")
def table(resolve: Resolver, node: Node) -> Node:
    if node.text.endswith("cases"):
        return form("cases", *(_case(resolve, row) for row in node.children))
    rows = []
    for row in node.children:
        cells = [resolve(cell) for cell in row.children if cell or node.text != "array"]
        rows.append(DOTS if set(cells) == {DOTS} else form("row", *contract(cells, "stack")))
    if not rows:
        raise ReadingError("a matrix is empty")
    matrix = form("table", *contract(rows, "stack"))
    return form({"vmatrix": "det", "Vmatrix": "norm"}[node.text], matrix) if node.text[0] in "vV" else matrix


def _case(resolve: Resolver, row: Node) -> Node:
    """A row of `cases`: the value, then its conditions."""
    parts = [part for cell in row.children for part in parts_of(cell) if part]
    tests = [_without_words(part) for part in parts[1:]]
    links = [resolve(test) for test in tests if test]
    links = [link for found in links for link in (found.children if found.kind == "opaque" else (found,))]
    if not parts or any(link.kind != "relation" or link.text not in v.COMPARISONS for link in links):
        raise ReadingError("a case has a condition that is not a comparison")
    return form("row", resolve(_without_words(parts[0])), *links)


def _without_words(node: Node) -> Node:
    if v.is_prose(node.text) or node.text == ".":
        if node.text.strip(".}")[6:].lower() not in ("", "if", "for", "when", "otherwise", "else"):
            raise ReadingError(f"the words “{v.prose_of(node.text)}” stand inside it")
        return EMPTY
    if node.kind in ("product", "relation", "sum"):
        children = tuple(child for child in map(_without_words, node.children) if child or node.kind == "relation")
        return node.with_children(children) if children else EMPTY
    return node
