"""A letter before a bracket: a call, or a product."""

from __future__ import annotations

import math
from fractions import Fraction

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import INVERSE, PRIME, Font, Name, name, names
from derive.forms.notation.conditions import comparisons
from derive.forms.notation.groups import arguments, is_commutator
from derive.forms.notation.items import (
    Items,
    bracket_at,
    core,
    count_primes,
    items_of,
    name_of,
    parts_of,
    scripts_of,
    separators_of,
)
from derive.forms.notation.laws import law_call
from derive.forms.notation.positions import fingerprint
from derive.forms.notation.primes import has_gram_product
from derive.forms.notation.resolver import Resolver, Unit, fallback_rule, unit_rule
from derive.forms.notation.scripts import TRANSPOSES, with_scripts
from derive.forms.notation.special import differentiated
from derive.forms.queries import is_whole
from derive.syntax import EMPTY, Node
from derive.syntax.vocabulary import COUNT

Separators = tuple[f.Separator, ...]
_SPECIAL = {(r"\Gamma", 1): "gamma", (r"\mathrm{B}", 2): "beta", ("B", 2): "beta", (r"\psi", 1): "digamma"}
_CONSTANT_FACTORS = conventions.EULER | names(r"I \mathbf{I}")
_OF_RANDOM_NAMES = ("H", "I")  # entropy and information, which some write with square brackets
_EVENTS = frozenset("ABCDEF")
_COUNTING = {"N": 10_000, "n": 1000, "m": 100, **dict.fromkeys("kjrixp", 3)}
_DIVISIBILITY = {"gcd": math.gcd, "lcm": math.lcm}
_GAMMA, _DELTA, _COMMA = name(r"\Gamma"), name(r"\delta"), f.Separator.COMMA


@unit_rule
def count(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`\\# A` and `\\#\\{i : y_i = 1\\}`."""
    if items[place].text != COUNT or place + 1 == len(items) or bracket_at(items, place + 1, ("(",)):
        return None
    return f.Opaque(r"|\{#\}|", (resolve(items[place + 1]),)), place + 2


@unit_rule
def combinations(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`C(n, k)`, and `C_n^k` or `C^n_k`, as countries differ: the n or the larger number is what is chosen from."""
    if core(items[place]).text not in ("C", r"\mathrm{C}") or name_of(items[place]) in resolve.notation.declared:
        return None
    bracket, (below, above) = bracket_at(items, place + 1, ("(",)), scripts_of(items[place])
    is_called = items[place].kind == "name" and bracket and separators_of(bracket.children[0]) == (_COMMA,)
    parts = parts_of(bracket.children[0]) if bracket and is_called else (below, above)
    is_square = above.text == "2" and below.text in ("0", "1", "2")
    if is_square or not all(map(_is_count, parts)) or not resolve.chosen(Choice.C_IS_BINOMIAL):
        return None
    if is_called:
        return with_scripts(resolve, items[place + 1], f.apply("binomial", *map(resolve, parts))), place + 2
    return f.apply("binomial", *sorted(map(resolve, parts), key=_magnitude, reverse=True)), place + 1


def _is_count(part: Node) -> bool:
    leaves = (node for node in part.walk() if node.kind not in ("sum", "signed", "product"))
    is_pair = any(node.kind == "product" and node.children[0].kind == "name" for node in part.walk())  # C_{ij}
    return bool(part) and not is_pair and all(node.text.isdigit() or node.text in _COUNTING for node in leaves)


def _magnitude(count: Form) -> float:
    """Its value where n is large, and the other letters are less so."""
    return float(fingerprint(count, {f.symbol(letter): Fraction(size) for letter, size in _COUNTING.items()}))


@fallback_rule
def call(resolve: Resolver, items: Items, place: int) -> Unit | None:
    bracket = bracket_at(items, place + 1)
    if bracket and (found := _indicator_of_interval(resolve, items[place], bracket.children[0])):
        return with_scripts(resolve, items[place + 1], found), place + 2
    if not bracket or core(items[place]).kind != "name":
        return None
    word, inside = name_of(items[place]), bracket.children[0]
    if not inside or not _is_call(resolve, items[place], bracket):
        return None
    if word.letter not in _OF_RANDOM_NAMES and is_commutator(resolve, bracket):
        return None
    free = word not in resolve.notation.declared
    if free and word in conventions.REMAINDERS:
        return f.Remainder(resolve(inside), little=word.letter == "o"), place + 2
    is_probability = free and word in conventions.PROBABILITIES
    value: Form
    if free and (word in conventions.INDICATORS or word == _DELTA) and (tests := comparisons(resolve, inside)):
        value = f.indicator(tests)
    elif is_probability and inside.kind == "relation" and (tests := comparisons(resolve, inside)):
        value = _called(resolve, items[place], tuple(tests), (_COMMA,) * (len(tests) - 1))
    else:
        inside = _jointly(inside) if is_probability else inside
        is_worded = is_probability and any(map(_is_worded, parts_of(inside)))
        parts = tuple(_event(resolve, part) for part in parts_of(inside)) if is_worded else arguments(resolve, inside)
        value = _called(resolve, items[place], parts, _separators_left(inside, len(parts)))
    return with_scripts(resolve, items[place + 1], value), place + 2


def _indicator_of_interval(resolve: Resolver, item: Node, point: Node) -> Form | None:
    """`1_{[a, b]}(x)`."""
    interval, word = scripts_of(item)[0], name_of(item)
    is_indicator = word in conventions.INDICATORS or word.latex in ("1", r"\chi")
    if not is_indicator or interval.kind != "group" or word in resolve.notation.declared or point.kind == "list":
        return None
    tests = comparisons(resolve, Node("relation", r"\in", (point, interval)))
    return f.indicator(tests) if tests else None


def _is_worded(part: Node) -> bool:
    """Words and symbols, as in `H_0 \\text{ is true}`."""
    items = items_of(part)
    has_words = any(item.kind == "name" and name(item.text).is_word for item in items)
    return has_words and len(items) > 1 and all(core(item).kind in ("name", "number") for item in items)


def _event(resolve: Resolver, part: Node) -> Form:
    """The words are its name, and the symbols among them its indices."""
    if not _is_worded(part):
        return resolve(part)
    words = [name(item.text).letter.lower() if name(item.text).is_word else "·" for item in part.children]
    symbols = [item for item in part.children if not name(item.text).is_word]
    scripts = tuple(f.Script(resolve.written(item), resolve(item)) for item in symbols)
    return f.Symbol(name(rf"\text{{{' '.join(words)}}}"), scripts)


def _jointly(inside: Node) -> Node:
    """The arguments of a probability, with the commas that `A \\cap B` and `x_1 ... x_n` stand for."""
    parts: list[Node] = []
    separators: list[str] = []
    for part, separator in zip(parts_of(inside), [*separators_of(inside), ""], strict=True):
        items = items_of(part)
        events = [item for item in items if item.text != r"\cap"]
        only_names = all(core(item).kind in ("name", "dots") for item in events)
        joint = len(events) == len(items) // 2 + 1 < len(items) or any(item.kind == "dots" for item in items)
        joint |= len(items) > 1 and all(core(item).text in _EVENTS for item in items)  # P(AB)
        pieces = events if only_names and joint else [part]
        parts += pieces
        separators += [","] * (len(pieces) - 1) + [separator]
    return Node("list", " ".join(separators).strip(), tuple(parts), inside.start, inside.end) if parts[1:] else inside


def _separators_left(inside: Node, count: int) -> Separators:
    """Those between `count` arguments, where dots may have taken some."""
    separators = separators_of(inside)
    if len(separators) == count - 1:
        return separators
    kept = [_COMMA] * (count - 1)
    for place, mark in enumerate(separators):
        if mark is not _COMMA and kept:
            dotted_before = any(part.kind == "dots" for part in inside.children[:place])
            kept[max(0, len(kept) - len(separators) + place) if dotted_before else min(place, len(kept) - 1)] = mark
    return tuple(kept)


def _is_call(resolve: Resolver, item: Node, bracket: Node) -> bool:
    word, inside, notation = name_of(item), bracket.children[0], resolve.notation
    listed = inside.kind in ("list", "relation")
    # In notes a sum may run over functions.
    is_number = resolve.is_number(word) and (not notation.conventional or word.latex in ("i", "j", "n"))
    if is_number and item.kind == "name" and not listed:
        return False
    if f.Separator.BAR in separators_of(inside):
        return True
    if word in notation.declared:
        return word in notation.functions and (notation.conventional or bracket.text != "{")
    if listed or word.font in (Font.WORD, Font.CALLIGRAPHIC, Font.BLACKBOARD):
        return True
    above, bare = scripts_of(item)[1], word in notation.bare
    is_constant = word in _CONSTANT_FACTORS and (
        bare or inside.kind != "name" or not notation.conventional
    )  # but e(t), I(p)
    is_unit = word in conventions.IMAGINARY_UNITS and not item.children and inside.text != "t"  # i(t) is a current
    is_constant |= word == conventions.PI and inside.kind == "number" and resolve.words[bracket.end :][:1] == ("^",)
    if is_constant or is_unit or above.text in TRANSPOSES:
        return False
    if word == _DELTA and not bare and inside.kind == "sum" and not {r"\infty", "*"}.isdisjoint(resolve.words):
        return True  # an impulse
    if word == _GAMMA or word.font is Font.UPRIGHT:
        return True
    if bracket.text == r"\{" and word.latex in ("L", "Z") and not bare:
        return True  # a transform
    if bracket.text != "(":
        return not bare and bracket.text == "[" and (word in notation.functions or _is_sample(inside))
    if item.kind == "prime":
        return not (notation.conventional and has_gram_product(resolve.words))
    if word in conventions.COUNTS and inside.kind != "name":
        return resolve.chosen(Choice.OTHER_CALLS)
    raised = scripts_of(inside)[1]
    if (raised.text in ("*", r"\star") or (raised and bare)) and word not in notation.functions | conventions.FUNCTIONS:
        following = resolve.words[bracket.end : bracket.end + 1]
        if following == ("^",):  # the brackets of a (k^*)^2 only keep the two superscripts apart
            return resolve.chosen(Choice.OTHER_CALLS)
    if core(inside).kind in ("name", "number") and not (word == conventions.PI and bare):
        usual = conventions.FUNCTIONS | (conventions.PROBABILITIES if core(inside).kind == "name" else frozenset())
        is_sampled = item.kind == "name" and bool(scripts_of(inside)[0])  # the y(t_n) beside y_n
        is_sampled |= item.kind == "name" and inside.text == "t"  # and the θ(t) beside θ_k
        is_sampled |= item.kind == "name" and word in conventions.PROCESSES and inside.text in ("0", "1")  # Y(0)
        is_sampled |= item.kind == "name" and word in conventions.EVOLVING and inside.text == "0"  # a first value
        if bare and is_sampled and word not in notation.functions | usual:
            return not resolve.chosen(Choice.OTHER_CALLS)
        return not bare or word in notation.functions | usual or resolve.chosen(Choice.OTHER_CALLS)
    if not notation.conventional:
        return word.latex in (r"\psi", r"\Phi", "O")
    likely = not bare and _looks_like_call(word, inside, bool(above) and above.text != "*", notation.functions)
    possible = not bare or word in notation.functions
    return likely != (possible and resolve.chosen(Choice.OTHER_CALLS))


def _is_sample(inside: Node) -> bool:
    """`x[n]` is a sample of a signal: one name needs no brackets."""
    return inside.kind in ("name", "number")


def _looks_like_call(word: Name, inside: Node, raised: bool, functions: frozenset[Name]) -> bool:
    """For a letter before a bracket that holds more than a name."""
    if inside.kind == "sum" and inside.children[0].text == "1" and word.latex not in ("f", "g", "F"):
        return False  # p(1 - p)
    if word in functions | conventions.FUNCTIONS | conventions.REMAINDERS:
        return True
    needs_brackets = inside.kind in ("sum", "signed", "frac")  # as a factor would
    return not (needs_brackets or raised or word.is_bold or word == conventions.PI)


def _called(resolve: Resolver, item: Node, parts: tuple[Form, ...], separators: Separators) -> Form:
    word, above = name_of(item), scripts_of(item)[1]
    known = resolve.notation
    free = word not in known.declared and not (word in conventions.SPECIAL_FUNCTIONS and word in known.functions)
    if free and (law := law_call(resolve, item, parts, separators)):
        return law
    if above.kind == "number":  # f^2(x)
        base, below, _ = item.children
        unraised = item.with_children((base, below, EMPTY)) if below else base
        return f.Pow(_called(resolve, unraised, parts, separators), resolve(above))
    if word.letter in _DIVISIBILITY and parts[1:] and all(map(is_whole, parts)):
        return f.number(_DIVISIBILITY[word.letter](*(int(part.digits) for part in filter(is_whole, parts))))
    special = _SPECIAL.get((word.latex, len(parts))) if free and set(separators) <= {","} else None
    if special and item.kind == "name" and (special != "digamma" or not resolve.chosen(Choice.UNKNOWN_PSI)):
        return f.Apply(special, parts)
    if special == "gamma" and (order := count_primes(item)):
        return differentiated(lambda x: f.apply("gamma", x), parts[0], order)
    function, order = _function(resolve, item)
    value = f.Call(function, parts, separators)
    return f.Slope(value, order) if order else value


def _function(resolve: Resolver, item: Node) -> tuple[f.Symbol, int]:
    """The function's name, and how often it is differentiated."""
    above, known = scripts_of(item)[1], resolve.notation
    order = above.children[0].text if above.kind == "group" and above.text == "(" else ""
    is_order = len(order) == 1 and order.isdigit()
    is_high = is_order and int(order) > conventions.MOST_PRIMES  # in notes, f^{(2)} numbers a function as often
    differentiates = is_order and name_of(item) in known.functions and (is_high or name_of(item) in known.declared)
    inverts = above.kind == "signed" and resolve(above) == f.MINUS_ONE
    function = resolve.single(item.with_children((*item.children[:2], EMPTY)) if differentiates or inverts else item)
    if isinstance(function, f.Pow) and isinstance(function.base, f.Symbol):  # V^\pi(s) names a function
        function = f.Symbol(
            function.base.name, (*function.base.scripts, f.Script(resolve.written(above), function.exponent, True))
        )
    if not isinstance(function, f.Symbol):
        function = f.symbol(resolve.written(item))
    if function.name.order and PRIME not in function.name.labels and function.name not in known.declared:
        return f.Symbol(function.name.undifferentiated, function.scripts), function.name.order  # Newton's dots
    labels = function.name.labels
    kept = (*labels, INVERSE) if inverts else tuple(label for label in labels if label != PRIME)
    primes = 0 if inverts else len(labels) - len(kept)
    return f.Symbol(function.name.with_labels(*kept), function.scripts), int(order) if differentiates else primes


@unit_rule
def composition(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`(f \\circ g)(x)`."""
    outer, bracket = items[place], bracket_at(items, place + 1, ("(",))
    if not bracket or core(outer).kind != "group" or outer.kind not in ("group", "prime"):
        return None
    chain = items_of(core(outer).children[0])
    functions, marks = chain[::2], chain[1::2]
    if {mark.text for mark in marks} != {r"\circ"} or len(functions) == len(marks):
        return None
    values = resolve.notation.declared - resolve.notation.functions
    if any(core(item).kind != "name" or name_of(item).is_bold or name_of(item) in values for item in functions):
        return None

    def composed(*parts: Form) -> Form:
        value = _called(resolve, functions[-1], parts, (_COMMA,) * (len(parts) - 1))
        for item in reversed(functions[:-1]):
            value = _called(resolve, item, (value,), ())
        return value

    parts, order = arguments(resolve, bracket.children[0]), count_primes(outer)
    if order and len(parts) > 1:
        return None
    value = differentiated(composed, parts[0], order) if order else composed(*parts)
    return with_scripts(resolve, items[place + 1], value), place + 2
