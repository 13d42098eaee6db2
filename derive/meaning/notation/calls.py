"""A letter before a bracket: a call, or a product."""

from __future__ import annotations

from derive.meaning.errors import NOT_EXACT, ReadingError
from derive.meaning.forms import MINUS_ONE, ONE, PROBABILITY_LETTERS, form, is_bold
from derive.meaning.notation.conditions import INDICATORS, comparisons, indicator
from derive.meaning.notation.groups import arguments
from derive.meaning.notation.laws import law_call
from derive.meaning.notation.primes import count_primes, differentiated
from derive.meaning.notation.resolver import (
    Items,
    Resolver,
    Unit,
    bracket_at,
    core,
    fallback_rule,
    items_of,
    parts_of,
    scripts_of,
    separators_of,
    unit_rule,
)
from derive.meaning.notation.scripts import TRANSPOSES, with_scripts
from derive.syntax import EMPTY, Node

_SPECIAL = {(r"\Gamma", 1): "gamma", (r"\mathrm{B}", 2): "beta", ("B", 2): "beta", (r"\psi", 1): "digamma"}
_COUNTS = frozenset("nmk")
_USUAL_FUNCTIONS = frozenset("fghFGJL") | {r"\ell", r"\phi", r"\varphi", r"\psi", r"\Phi"}


@fallback_rule
def call(resolve: Resolver, items: Items, place: int) -> Unit | None:
    bracket = bracket_at(items, place + 1)
    if not bracket or core(items[place]).kind != "name":
        return None
    word, inside = core(items[place]).text, bracket.children[0]
    if not inside or not _is_call(resolve, items[place], bracket):
        return None
    if word in ("O", "o", r"\mathcal{O}") and word not in resolve.notation.values:
        raise ReadingError(f"it has a term {word}(·)", NOT_EXACT)
    free = word not in resolve.notation.values
    if free and word in INDICATORS and (tests := comparisons(resolve, inside)):
        return with_scripts(resolve, items[place + 1], indicator(tests)), place + 2
    if free and word in PROBABILITY_LETTERS and inside.kind == "relation" and (tests := comparisons(resolve, inside)):
        event = _called(resolve, items[place], tests, [","] * (len(tests) - 1))
        return with_scripts(resolve, items[place + 1], event), place + 2
    inside = _jointly(inside) if free and word in PROBABILITY_LETTERS else inside
    parts = arguments(resolve, inside)
    separators = separators_of(inside)
    if separators and len(separators) != len(parts) - 1:  # dots took some of them
        separators = _separators_left(parts, parts_of(inside), separators)
    value = _called(resolve, items[place], parts, separators)
    return with_scripts(resolve, items[place + 1], value), place + 2


def _jointly(inside: Node) -> Node:
    """The arguments of a probability, with the commas that `A \\cap B` and `x_1 ... x_n` stand for."""
    parts: list[Node] = []
    separators: list[str] = []
    for part, separator in zip(parts_of(inside), [*separators_of(inside), ""], strict=True):
        items = items_of(part)
        names = [item for item in items if item.text != r"\cap"]
        only_names = all(core(item).kind in ("name", "dots") for item in names)
        joint = len(names) == len(items) // 2 + 1 < len(items) or any(item.kind == "dots" for item in items)
        pieces = names if only_names and joint else [part]
        parts += pieces
        separators += [","] * (len(pieces) - 1) + [separator]
    return Node("list", " ".join(separators).strip(), tuple(parts), inside.start, inside.end) if parts[1:] else inside


def _separators_left(parts: list[Node], written: tuple[Node, ...], separators: list[str]) -> list[str]:
    kept = [","] * (len(parts) - 1)
    for place, mark in enumerate(separators):
        if mark != "," and kept:
            dotted_before = any(part.kind == "dots" for part in written[:place])
            kept[max(0, len(kept) - len(separators) + place) if dotted_before else min(place, len(kept) - 1)] = mark
    return kept


def _is_call(resolve: Resolver, item: Node, bracket: Node) -> bool:
    word, inside, notation = core(item).text, bracket.children[0], resolve.notation
    is_number = resolve.is_number(word) and (notation.strict or word in "ijn")  # a sum may run over functions
    if is_number and item.kind == "name" and inside.kind not in ("list", "relation"):
        return False
    if word in notation.values:
        return word in notation.functions and (not notation.strict or bracket.text != "{")
    if inside.kind in ("list", "relation") or word.startswith((r"\operatorname", r"\mathcal", r"\mathbb")):
        return True
    above = scripts_of(item)[1]
    if bracket.text != "(" and word != r"\Gamma" and not (word.startswith(r"\mathrm") or word in INDICATORS[:2]):
        return word in notation.functions and word not in notation.bare and bracket.text == "["
    if above.text in TRANSPOSES or word in ("e", "I", r"\mathrm{e}", r"\mathbf{I}"):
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
    above = scripts_of(item)[1]
    if above.kind == "number":  # f^2(x)
        base, below, _ = item.children
        function = item.with_children((base, below, EMPTY)) if below else base
        return form("pow", _called(resolve, function, parts, separators), above)
    special = _SPECIAL.get((word, len(parts))) if free and set(separators) <= {","} else None
    if special and item.kind == "name" and (special != "digamma" or not resolve.option("unknown psi")):
        return form("apply", *parts, text=special)
    if special == "gamma" and (order := count_primes(item)):
        return differentiated(lambda x: form("apply", x, text="gamma"), parts[0], order)
    function, order = _function(resolve, item)
    value = form("call", function, *parts, text=" ".join(separators))
    return form("slope", value, text=str(order)) if order else value


def _function(resolve: Resolver, item: Node) -> tuple[Node, int]:
    """The function's name, and how often it is differentiated."""
    above, known = scripts_of(item)[1], resolve.notation
    order = above.children[0].text if above.kind == "group" and above.text == "(" else ""
    differentiates = len(order) == 1 and order.isdigit() and core(item).text in known.functions & known.values
    inverts = above.kind == "signed" and resolve(above) == MINUS_ONE
    function = resolve.single(item.with_children((*item.children[:2], EMPTY)) if differentiates or inverts else item)
    if function.kind != "symbol":
        function = Node("symbol", resolve.written(item))
    name = function.text + "^{-1}" if inverts else function.text.rstrip("'")
    primes = 0 if inverts else len(function.text) - len(name)
    return Node("symbol", name, function.children), int(order) if differentiates else primes


@unit_rule
def composition(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`(f \\circ g)(x)`."""
    outer, bracket = items[place], bracket_at(items, place + 1, ("(",))
    chain = items_of(core(outer).children[0]) if bracket and core(outer).kind == "group" else ()
    names, marks = chain[::2], chain[1::2]
    if (
        not bracket
        or {mark.text for mark in marks} != {r"\circ"}
        or len(names) == len(marks)
        or outer.kind not in ("group", "prime")
    ):
        return None
    values = resolve.notation.values - resolve.notation.functions
    if any(core(name).kind != "name" or is_bold(core(name).text) or core(name).text in values for name in names):
        return None

    def composed(*parts: Node) -> Node:
        value = _called(resolve, names[-1], list(parts), [","] * (len(parts) - 1))
        for name in reversed(names[:-1]):
            value = _called(resolve, name, [value], [])
        return value

    parts, order = arguments(resolve, bracket.children[0]), count_primes(outer)
    if order and len(parts) > 1:
        return None
    value = differentiated(composed, parts[0], order) if order else composed(*parts)
    return with_scripts(resolve, items[place + 1], value), place + 2
