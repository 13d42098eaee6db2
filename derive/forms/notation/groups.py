"""Sums, fractions, roots and brackets."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import BrokenRun, Flaw, ReadingError, Reason
from derive.forms.names import Accent, name
from derive.forms.notation.conditions import comparisons, links
from derive.forms.notation.ellipsis import contract
from derive.forms.notation.items import items_of, name_of, parts_of, separators_of
from derive.forms.notation.resolver import Resolver, reads
from derive.forms.notation.scripts import evaluated
from derive.forms.notation.special import multinomial
from derive.forms.queries import all_names, free_names, has, is_whole, joined, names_in
from derive.syntax import Node

_LESS_DOTS = f.Neg(f.DOTS)
_Reaching = f.Sum | f.Optimum | f.Limit


@reads("dots")
def dots(_: Resolver, node: Node) -> Form:
    return f.DOTS


@reads("sum")
def added(resolve: Resolver, node: Node) -> Form:
    terms = [resolve(piece) for term in node.children for piece in _apart_from_dots(term)]
    if f.DOTS not in terms and _LESS_DOTS not in terms:
        return f.added(_gathered(resolve, _evaluated_together(resolve, node, terms)))
    falls = any(after == _LESS_DOTS and not isinstance(before, f.Neg) for before, after in pairwise(terms))
    terms = [f.DOTS if term == _LESS_DOTS else term for term in terms]
    if len(set(terms)) == 2 and terms[0] == terms[-1] != f.DOTS in terms and (count := _only_count(resolve, terms[0])):
        return f.Mul((count, terms[0]))
    try:
        runs = contract(terms, f.Sum)
        if falls and not any(isinstance(part, f.Neg) for run in set(runs) - set(terms) for part in _factors(run)):
            raise BrokenRun("the sign before the dots breaks their pattern")
        terms = runs
    except ReadingError:
        if f.DOTS in terms[:-1]:
            raise
        terms[-1] = f.Remainder()
    return f.added(_gathered(resolve, _evaluated_together(resolve, node, terms)))


def _only_count(resolve: Resolver, term: Form) -> Form | None:
    """`μ + ... + μ` has n terms, if that is the only letter in the relation which could count them."""
    counts = resolve.notation.bare & {*conventions.SIZES} - {name("p")}
    is_clear = len(counts) == 1 and min(counts).latex in "nN" and counts.isdisjoint(names_in(term))
    return f.Symbol(min(counts)) if is_clear and resolve.notation.conventional and term != f.ONE else None


def _factors(form: Form) -> Iterator[Form]:
    """Those that could make the terms of a run negative."""
    yield form
    for child in form.children[:2] if isinstance(form, f.Sum) else form.children:
        if isinstance(form, f.Sum | f.Mul | f.Div) or (isinstance(form, f.Pow) and child is form.base):
            yield from _factors(child)


def _apart_from_dots(term: Node) -> list[Node]:
    """Authors leave out the sign on one side of the dots: `a_1 + ... a_n`."""
    items = items_of(term.children[0] if term.kind == "signed" else term)
    if len(items) < 2 or "dots" not in (items[0].kind, items[-1].kind):
        return [term]
    leading = items[0].kind == "dots"
    others = items[1:] if leading else items[:-1]
    rest = others[0] if len(others) == 1 else Node("product", "", others, others[0].start, others[-1].end)
    rest = term.with_children((rest,)) if term.kind == "signed" else rest
    return [items[0], rest] if leading else [rest, items[-1]]


def _evaluated_together(resolve: Resolver, node: Node, terms: list[Form]) -> list[Form]:
    """In `x^2 + x |_0^1` the first term has the variable too, so the bar was meant to reach it."""
    last = terms[-1].operand if isinstance(terms[-1], f.Neg) else terms[-1]
    bar = node.children[-1].children[0] if node.children[-1].kind == "signed" else node.children[-1]
    if not isinstance(last, f.Evaluated) or bar.kind != "evaluated" or bar.children[0].children[-1].kind == "group":
        return terms
    letters = names_in(last.variable) if last.variable else names_in(last.body).intersection(conventions.VARIABLES)
    free = [place for place, term in enumerate(terms[:-1]) if letters & free_names(term)]
    if not free or any(has(term, f.Evaluated) for term in terms[:-1]) or resolve.chosen(Choice.NARROW_EVALUATION):
        return terms
    whole = f.Add((*terms[free[0] : -1], last.body if last is terms[-1] else f.Neg(last.body)))
    return [*terms[: free[0]], replace(last, body=whole)]


def _gathered(resolve: Resolver, terms: list[Form]) -> list[Form]:
    """In `\\sum_i a_i + b_i` the second term needs the index, so the sum was meant to reach it."""
    for place, term in enumerate(terms[:-1]):
        path = [term]
        while isinstance(path[-1], f.Neg | f.Mul):
            path.append(path[-1].children[-1])
        binder = path[-1]
        if isinstance(binder, _Reaching) and (count := _terms_reached(resolve, binder, terms[place + 1 :])):
            wider: Form = replace(
                binder, body=f.added(_gathered(resolve, [binder.body, *terms[place + 1 : place + 1 + count]]))
            )
            for outer in reversed(path[:-1]):
                wider = outer.with_children((*outer.children[:-1], wider))
            return [*terms[:place], wider, *_gathered(resolve, terms[place + 1 + count :])]
    return terms


def _terms_reached(resolve: Resolver, binder: _Reaching, later: list[Form]) -> int:
    if isinstance(binder, f.Optimum) and not resolve.notation.conventional:
        return len(later)
    if isinstance(binder, f.Optimum):
        if binder.operator.startswith(r"\arg"):
            return len(later)
        letters = all_names(binder.variables)
    elif isinstance(binder, f.Limit):
        letters = names_in(binder.variable) if resolve.notation.conventional else frozenset()
    elif resolve.notation.conventional:
        letters = (names_in(binder.variable) & conventions.INDICES) - names_in(binder.high or f.ONE)
    else:
        return 0
    count = max((place + 1 for place, term in enumerate(later) if letters & free_names(term)), default=0)
    return 0 if count and resolve.chosen(Choice.NARROW_SUMS) else count


@reads("signed")
def signed(resolve: Resolver, node: Node) -> Form:
    if not node.children[0]:
        flaw = Flaw.DANGLING_SIGN if node.end == len(resolve.words) > 1 else None
        dangling = ReadingError(f"a {node.text} has no term after it", Reason.UNREADABLE, flaw)
        dangling.side = resolve.words
        raise dangling
    term = resolve(node.children[0])
    if node.text in (r"\pm", r"\mp"):
        term = f.Mul((f.EitherSign(), term))
    return f.Neg(term) if node.text in ("-", r"\mp") else term


@reads("frac")
def fraction(resolve: Resolver, node: Node) -> Form:
    return f.Div(*map(resolve, node.children))


@reads("binom")
def binomial(resolve: Resolver, node: Node) -> Form:
    top, bottom = node.children
    if bottom.kind != "list":
        return f.apply("binomial", resolve(top), resolve(bottom))
    counts = arguments(resolve, bottom)
    if any(isinstance(count, f.Stack) for count in counts):
        return f.Opaque(r"\operatorname{multinomial}", (resolve(top), *counts))
    return multinomial(resolve(top), counts)


@reads("sqrt")
def root(resolve: Resolver, node: Node) -> Form:
    value, degree = resolve(node.children[0]), resolve.optional(node.children[1])
    if not degree:
        return f.apply("sqrt", value)
    exponent = f.Div(f.ONE, degree)
    if is_whole(degree) and int(degree.digits) % 2 and not isinstance(value, f.Number):  # a negative has an odd root
        return f.Mul((f.apply("sign", value), f.Pow(f.apply("abs", value), exponent)))
    return f.Pow(value, exponent)


@reads("evaluated")
def evaluation_bar(resolve: Resolver, node: Node) -> Form:
    return evaluated(resolve, resolve(node.children[0]), *node.children[1:])


@reads("relation")
def relation(resolve: Resolver, node: Node) -> Form:
    found = links(resolve, node)
    return found[0] if len(found) == 1 else f.Opaque(", ".join("#" * len(found)), tuple(found))


def arguments(resolve: Resolver, inside: Node) -> tuple[Form, ...]:
    """No run with dots crosses a bar."""
    parts, separators = parts_of(inside), separators_of(inside)
    cut = separators.index(f.Separator.BAR) + 1 if f.Separator.BAR in separators else 0
    found: list[Form] = []
    for stretch in filter(None, (parts[:cut], parts[cut:])):
        pieces = [piece for part in stretch for piece in _apart_from_dots(part)] if len(parts) > 1 else stretch
        found += contract([resolve(piece) for piece in pieces], f.Stack)
    return tuple(found)


def is_commutator(resolve: Resolver, bracket: Node) -> bool:
    """`[A, B]` may be one if each half has a capital or a hat. `[T, 2T]` is an interval, and `[A, I]` a matrix."""
    inside = bracket.children[0]
    if bracket.text != "[" or inside.kind != "list" or separators_of(inside) != (f.Separator.COMMA,):
        return False
    halves = [{name_of(node) for node in part.walk() if node.kind == "name"} for part in parts_of(inside)]
    are_marked = all(any(one.is_capital or Accent.HAT in one.accents for one in half) for half in halves)
    is_augmented = any(half & conventions.IDENTITIES for half in halves)
    is_interval = any(part.kind == "signed" for part in parts_of(inside)) or not halves[0].isdisjoint(halves[1])
    return are_marked and not (is_interval or is_augmented) and resolve.chosen(Choice.COMMUTATOR)


@reads("group")
def group(resolve: Resolver, node: Node) -> Form:
    bracket, inside = node.text, node.children[0]
    if bracket == "[" and (tests := comparisons(resolve, inside)):
        return f.indicator(tests)
    if inside.kind == "list":
        parts, separators = arguments(resolve, inside), separators_of(inside)
        if bracket == r"\langle" and len(parts) == 2:
            is_vector = not all_names(parts) and not resolve.chosen(Choice.PAIRS_ARE_PRODUCTS)  # ⟨2, 4⟩
            return f.Table((f.Row(parts),), listed=True) if is_vector else f.Inner(*parts)
        if is_commutator(resolve, node):
            return f.Opaque(f.COMMUTATOR, parts)
        if bracket in ("(", "[", r"\langle") and set(separators) == {","}:
            return f.Table((f.Row(parts),), listed=True)
        return f.Opaque(rf"\{{{joined('#' * len(parts), separators)}\}}", parts)
    value = resolve(inside)
    match bracket, value:
        case "|", _ if inside.text == r"\{":  # the size of a set
            return f.Opaque(r"|\{#\}|", (value,))
        case "|", _:
            return f.Bars(value)
        case "[" | r"\{", f.Symbol() if (
            resolve.notation.conventional and len(resolve.words[node.start : node.end]) == 3
        ):
            return f.Opaque("[#]" if bracket == "[" else r"\{#\}", (value,))  # one letter needs no brackets
        case "[", f.Div(top, bottom) if (
            is_whole(top) and not names_in(bottom) and resolve.chosen(Choice.FLOOR_BRACKETS)
        ):
            return f.apply("floor", value)
        case r"\|", _:
            return f.Norm(value)
        case r"\langle", _:
            return f.Expect(value)
        case r"\lfloor" | r"\lceil", _:
            return f.apply(bracket[2:], value)
        case "(", f.Table((f.Row((top,)), f.Row((bottom,)))) if inside.text in ("array", "matrix"):
            return f.apply("binomial", top, bottom) if resolve.chosen(Choice.COLUMN_IS_BINOMIAL) else value
    return value
