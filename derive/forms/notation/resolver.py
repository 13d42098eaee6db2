"""The walk over a syntax tree, and the tables in which each notation registers itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, takewhile
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import GUESSES, Choice
from derive.forms.errors import Flaw, ReadingError, Reason
from derive.forms.names import PRIME, Name
from derive.forms.notation.ellipsis import contract
from derive.forms.notation.items import Items, core, has_operand, items_of, name_of, text_of
from derive.forms.queries import find, is_plain, names_in
from derive.syntax import Node, ParseError, parse, parse_part
from derive.syntax import vocabulary as v

Words = tuple[str, ...]
Unit = tuple[Form, int]  # a factor, and the place of the item after it
NodeRule = Callable[["Resolver", Node], Form]
UnitRule = Callable[["Resolver", Items, int], Unit | None]

_NODE_RULES: dict[str, NodeRule] = {}
_UNIT_RULES: list[UnitRule] = []
_FALLBACK_RULES: list[UnitRule] = []


def reads(*kinds: str) -> Callable[[NodeRule], NodeRule]:
    """Registers the rule for a kind of syntax node."""

    def register(rule: NodeRule) -> NodeRule:
        _NODE_RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


def unit_rule(rule: UnitRule) -> UnitRule:
    """Registers a notation that spans several items of a product. It returns None where it does not apply."""
    _UNIT_RULES.append(rule)
    return rule


def fallback_rule(rule: UnitRule) -> UnitRule:
    """Registers a notation that is tried only after those of `unit_rule`."""
    _FALLBACK_RULES.append(rule)
    return rule


@dataclass(frozen=True)
class Notation:
    """What is known of the letters, and which of the less likely readings are taken."""

    functions: frozenset[Name] = frozenset()  # defined as functions, or used so
    declared: frozenset[Name] = frozenset()  # by a directive, which hides a built-in meaning
    bare: frozenset[Name] = frozenset()  # without brackets somewhere in the relation
    choices: frozenset[Choice] = frozenset()
    conventional: bool = True  # conventions are a source of facts, as they are but under `strict`


class Resolved(NamedTuple):
    form: Form
    open_choices: frozenset[Choice]  # those that could change it


class Resolver:
    def __init__(self, words: Words, notation: Notation) -> None:
        self.words, self.notation = words, notation
        self.asked: set[Choice] = set()
        self.enclosing: list[Name] = []  # the variables of the sums, integrals and limits that we are inside
        self.limits: dict[Form, tuple[Form | None, Form | None]] = {}  # of each index so far

    def chosen(self, choice: Choice) -> bool:
        if choice in GUESSES and not self.notation.conventional:
            return False
        self.asked.add(choice)
        return choice in self.notation.choices

    def written(self, node: Node) -> str:
        return text_of(self.words, node)

    @contextmanager
    def binding(self, *variables: Form) -> Iterator[None]:
        outer = self.enclosing
        self.enclosing = [*outer, *(variable.name for variable in variables if is_plain(variable))]
        try:
            yield
        finally:
            self.enclosing = outer

    def is_number(self, letter: Name) -> bool:
        """It can be neither a function nor a family."""
        built_in = letter == conventions.PI and not self.notation.conventional and letter not in self.notation.declared
        return built_in or letter in self.enclosing

    def tree_of(self, places: range) -> Node:
        try:
            return parse_part(self.words, places.start, places.stop)
        except ParseError as error:
            raise ReadingError(str(error), Reason.UNREADABLE) from None

    def __call__(self, node: Node) -> Form:
        return self.product(items_of(node))

    def optional(self, node: Node) -> Form | None:
        return self(node) if node else None

    def single(self, node: Node) -> Form:
        """One item, without regard to its neighbours."""
        if node.kind not in _NODE_RULES:
            raise ReadingError(f"{self.written(node)} stands where a value should" if node else "a value is missing")
        return _NODE_RULES[node.kind](self, node).at(node.start, node.end)

    def unit(self, items: Items, place: int) -> Unit:
        if place >= len(items):
            raise ReadingError("an operator has no operand")
        if v.is_phrase(items[place].text) and _stands_alone(items, place):
            return f.symbol(items[place].text.lower()).at(items[place].start, items[place].end), place + 1
        for rule in chain(_UNIT_RULES, _FALLBACK_RULES):
            if found := rule(self, items, place):
                return found[0].at(items[place].start, items[found[1] - 1].end), found[1]
        return self.single(items[place]), place + 1

    def product(self, items: Items) -> Form:
        factors: list[Form] = []
        place = 0
        while place < len(items) or not factors:
            mark = items[place].text if place < len(items) and items[place].kind == "mark" else None
            if factors and place < len(items) and core(items[place]).text in v.OTHER_OPERATIONS:
                mark = self.written(items[place])  # with its scripts
            if not factors or mark is None:
                factor, place = self.unit(items, place)
                factors.append(factor)
            elif core(items[place]).text in v.OTHER_OPERATIONS or (
                mark == "*" and _may_be_signal(factors[-1]) and not _is_scale(items[place + 1 :])
            ):
                left, right = _product(factors), self.product(items[place + 1 :])
                are_vectors = all(_is_bold_vector(side) for side in (left, right))
                entrywise = mark == r"\odot" or (mark == r"\circ" and are_vectors)
                return f.Hadamard(left, right) if entrywise else f.Opaque(f"(# {mark} #)", (left, right))
            elif mark in v.TIMES and place + 1 < len(items):
                factors.append(f.Times(cross=mark == r"\times"))
                place += 1
            elif mark == "/":
                denominator, place = self.denominator(items, place + 1, factors[-1])
                factors = [f.Div(_product(factors), denominator)]
            else:
                raise ReadingError(f"{mark} stands where a value should")
        return _product(factors).at(items[0].start, items[-1].end)

    def denominator(self, items: Items, place: int, above: Form) -> Unit:
        first, place = self.unit(items, place)
        factors, rest = [first], list(takewhile(lambda item: item.kind != "mark", items[place:]))
        # In notes, `k²/4a` and `t/RC` divide by both factors. But `1/2 mv²` and `h/2 f(x)` do not.
        are_letters = all(core(item).kind == "name" and not _may_be_array(item) for item in rest)
        is_long = self.notation.conventional and are_letters and bool(names_in(above)) and not first.children
        other = Choice.SHORT_DENOMINATOR if is_long else Choice.LONG_DENOMINATOR
        while place < len(items) and items[place].kind != "mark" and is_long != self.chosen(other):
            factor, place = self.unit(items, place)
            factors.append(factor)
        return f.product(factors), place


def _may_be_array(item: Node) -> bool:
    return name_of(item).is_bold or item.kind == "prime" or name_of(item) in conventions.IDENTITIES


def _stands_alone(items: Items, place: int) -> bool:
    """Words are a name only if no other factor touches them."""
    return all(item.kind == "mark" for item in (*items[max(place - 1, 0) : place], *items[place + 1 : place + 2]))


def _is_bold_vector(form: Form) -> bool:
    """Between these a ring is no composition of functions."""
    letters = [symbol.name for symbol in find(f.Symbol, form) if symbol.name.is_bold]
    return bool(letters) and not any(letter.is_capital or letter.bare in conventions.FUNCTIONS for letter in letters)


def _may_be_signal(factor: Form) -> bool:
    """After a function, `*` is a convolution. Its value at a number is none."""
    if isinstance(factor, f.Call):
        return factor.function.name not in conventions.PROBABILITIES and any(map(names_in, factor.arguments))
    return isinstance(factor, f.Symbol) and factor.name in conventions.FUNCTIONS


def _is_scale(following: Items) -> bool:
    """A number, or a bracket without a function, is convolved with nothing."""
    nodes = [node for item in following for node in item.walk()]
    has_function = any(name_of(node) in conventions.FUNCTIONS for node in nodes if node.kind == "name")
    has_call = any(node.kind == "group" and node.text in "([" for node in nodes[1:])
    return bool(nodes) and nodes[0].kind in ("number", "group") and not has_function and not has_call


def _product(factors: list[Form]) -> Form:
    if f.DOTS in factors and len(factors) > 1:
        factors = contract([factor for factor in factors if not isinstance(factor, f.Times)], f.Product)
    return f.product(factors) if factors else f.ONE


@lru_cache(maxsize=1024)
def bare_names(words: Words) -> frozenset[Name]:
    """The names that somewhere have no bracket after them, so that they stand for values."""
    try:
        tree = parse(words)
    except ParseError:
        return frozenset()
    called = set()
    for node in tree.walk():
        if node.kind == "product":
            items = node.children
            called |= {core(item).start for place, item in enumerate(items) if has_operand(items, place)}
        elif node.kind == "frac" and all(_is_differential(part) for part in node.children):
            called.add(core(node.children[0].children[1]).start)  # the f of df/dx
        elif node.kind == "scripted" and node.children[1]:
            called |= set(range(node.children[1].start, node.children[1].end))
            if node.children[1].text == "0":  # the N_0 of N(t)
                called.add(core(node).start)
    bare = [node for node in tree.walk() if core(node).kind == "name" and core(node).start not in called]
    primed = (name_of(node).labelled(PRIME) for node in bare if node.kind == "prime")
    return frozenset((*map(name_of, bare), *primed))


def _is_differential(node: Node) -> bool:
    is_pair = node.kind == "product" and len(node.children) == 2
    return is_pair and core(node.children[0]).text in v.DIFFERENTIALS


@lru_cache(maxsize=1024)
def resolve(words: Words, notation: Notation) -> Resolved:
    """The form of one side. Raises `ReadingError`."""
    if v.SUBJECT_TO in words:
        return _constrained(words, notation)
    try:
        tree = parse(words)
    except ParseError as error:
        unreadable = ReadingError(str(error), Reason.UNREADABLE, Flaw.BRACKET if error.bracket else None)
        unreadable.side = words
        raise unreadable from None
    resolver = Resolver(words, notation)
    return Resolved(resolver(tree), frozenset(resolver.asked))


def _constrained(words: Words, notation: Notation) -> Resolved:
    cut = max(place for place, word in enumerate(words) if word == v.SUBJECT_TO)
    (optimum, choices), resolver = resolve(words[:cut], notation), Resolver(words, notation)
    tree = resolver.tree_of(range(cut + 1, len(words)))
    if not isinstance(optimum, f.Optimum) or tree.kind != "relation" or tree.text not in v.COMPARISONS:
        raise ReadingError("“subject to” needs an optimiser before it, and a relation after it")
    constraint = f.Relation(tree.text, resolver(tree.children[0]), resolver(tree.children[1]))
    return Resolved(replace(optimum, constraints=(*optimum.constraints, constraint)), choices | resolver.asked)
