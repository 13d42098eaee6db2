"""The walk over a syntax tree, and the tables in which each notation registers itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from derive.meaning.errors import UNREADABLE, ReadingError
from derive.meaning.forms import DOTS, ONE, form, is_bold, is_capital, is_plain, operands, product
from derive.meaning.notation.ellipsis import contract
from derive.syntax import EMPTY, Node, ParseError, parse, parse_part
from derive.syntax import vocabulary as v

Items = Sequence[Node]
Unit = tuple[Node, int]  # a factor, and the place of the item after it
NodeRule = Callable[["Resolver", Node], Node]
UnitRule = Callable[["Resolver", Items, int], Unit | None]

NODE_RULES: dict[str, NodeRule] = {}
UNIT_RULES: list[UnitRule] = []
FALLBACK_RULES: list[UnitRule] = []


def reads(*kinds: str) -> Callable[[NodeRule], NodeRule]:
    """Registers the rule for a kind of syntax node."""

    def register(rule: NodeRule) -> NodeRule:
        NODE_RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


def unit_rule(rule: UnitRule) -> UnitRule:
    """Registers a notation that spans several items of a product. It returns None where it does not apply."""
    UNIT_RULES.append(rule)
    return rule


def fallback_rule(rule: UnitRule) -> UnitRule:
    """Registers a notation that is tried only after those of `unit_rule`."""
    FALLBACK_RULES.append(rule)
    return rule


@dataclass(frozen=True)
class Notation:
    """What is known of the letters, and which of the less likely readings are taken."""

    functions: frozenset[str] = frozenset()  # letters that are defined as functions, or were used so
    values: frozenset[str] = frozenset()  # letters that a directive declares, which hide built-in meanings
    bare: frozenset[str] = frozenset()  # letters that stand without brackets somewhere in the relation
    options: frozenset[str] = frozenset()
    strict: bool = False


class Resolver:
    def __init__(self, words: tuple[str, ...], notation: Notation) -> None:
        self.words, self.notation = words, notation
        self.consulted: set[str] = set()
        self.enclosing: list[str] = []  # the variables of the sums, integrals and limits that we are inside
        self.limits: dict[str, tuple[Node, Node]] = {}  # of each index so far

    def option(self, name: str) -> bool:
        self.consulted.add(name)
        return name in self.notation.options

    def written(self, node: Node) -> str:
        return spelled(self.words[node.start : node.end])

    @contextmanager
    def binding(self, *variables: Node) -> Iterator[None]:
        outer = self.enclosing
        self.enclosing = [*outer, *(variable.text for variable in variables if is_plain(variable))]
        try:
            yield
        finally:
            self.enclosing = outer

    def is_number(self, letter: str) -> bool:
        """It can be neither a function nor a family."""
        return letter in self.enclosing or (
            letter == r"\pi" and self.notation.strict and letter not in self.notation.values
        )

    def tree_of(self, places: range) -> Node:
        try:
            return parse_part(self.words, places.start, places.stop)
        except ParseError as error:
            raise ReadingError(str(error), UNREADABLE) from None

    def __call__(self, node: Node) -> Node:
        return self.product(items_of(node))

    def single(self, node: Node) -> Node:
        """One item, without regard to its neighbours."""
        if node.kind not in NODE_RULES:
            raise ReadingError(f"{self.written(node)} stands where a value should" if node else "a value is missing")
        return NODE_RULES[node.kind](self, node)

    def unit(self, items: Items, place: int) -> Unit:
        if place >= len(items):
            raise ReadingError("an operator has no operand")
        for rule in chain(UNIT_RULES, FALLBACK_RULES):
            if found := rule(self, items, place):
                return found
        return self.single(items[place]), place + 1

    def product(self, items: Items) -> Node:
        factors: list[Node] = []
        place = 0
        while place < len(items) or not factors:
            mark = items[place].text if place < len(items) and items[place].kind == "mark" else None
            if not factors or mark is None:
                factor, place = self.unit(items, place)
                factors.append(factor)
            elif mark in v.OTHER_OPERATIONS or (mark == r"\times" and factors[-1].text == "tuple"):  # as of two sets
                return form("opaque", _product(factors), self.product(items[place + 1 :]), text=f"(# {mark} #)")
            elif mark in v.TIMES and place + 1 < len(items):
                factors.append(form("dot"))
                place += 1
            elif mark == "/":
                denominator, place = self.denominator(items, place + 1)
                factors = [form("div", _product(factors), denominator)]
            else:
                raise ReadingError(f"{mark} stands where a value should")
        return _product(factors)

    def denominator(self, items: Items, place: int) -> Unit:
        first, place = self.unit(items, place)
        factors = [first]
        while place < len(items) and items[place].kind != "mark" and self.option("long denominator"):
            factor, place = self.unit(items, place)
            factors.append(factor)
        return product(factors), place


def _product(factors: list[Node]) -> Node:
    if DOTS in factors and len(factors) > 1:
        factors = contract([factor for factor in factors if factor.kind != "dot"], "prod")
    return product(factors) if factors else ONE


def spelled(words: Sequence[str]) -> str:
    """Words as LaTeX, with a space only where a command needs one."""
    text = ""
    for previous, word in zip(("", *words), words, strict=False):
        text += " " + word if previous[1:].isalpha() and word[:1].isalpha() else word
    return text


def core(item: Node) -> Node:
    """An item without its scripts, primes and factorials."""
    while item.kind in ("scripted", "prime", "factorial"):
        item = item.children[0]
    return item


def bracket_at(items: Items, place: int, brackets: Sequence[str] = ("(", "[", r"\{", "{")) -> Node | None:
    if place < len(items) and (group := core(items[place])).kind == "group" and group.text in brackets:
        return group
    return None


def scripts_of(item: Node) -> tuple[Node, Node]:
    """The subscript and the superscript, each perhaps `EMPTY`."""
    return (item.children[1], item.children[2]) if item.kind == "scripted" else (EMPTY, EMPTY)


def operator_of(item: Node) -> tuple[str, Node, Node]:
    """The operator with its subscript and superscript. Its name is empty if the item is none."""
    return (core(item).text, *scripts_of(item)) if core(item).kind == "operator" else ("", EMPTY, EMPTY)


def items_of(node: Node) -> tuple[Node, ...]:
    return node.children if node.kind == "product" else (node,)


def closer_of(words: Sequence[str], group: Node) -> str:
    return words[group.children[0].end]


def unbraced(node: Node) -> Node:
    while node.kind == "group" and node.text == "{":
        node = node.children[0]
    return node


def is_matrix_like(value: Node) -> bool:
    """It has a capital or a bold letter, or a transpose."""
    names = (part for part in operands(value) if part.kind == "symbol")
    has_matrix = any(part.kind in ("transpose", "table") for part in operands(value))
    return has_matrix or any(is_bold(name.text) or is_capital(name.text) for name in names)


def separators_of(inside: Node) -> list[str]:
    return inside.text.split() if inside.kind == "list" else []


def parts_of(inside: Node) -> tuple[Node, ...]:
    return inside.children if inside.kind == "list" else (inside,)


@lru_cache(maxsize=4096)
def bare_letters(words: tuple[str, ...]) -> frozenset[str]:
    """The letters that somewhere have no bracket after them, so that they stand for values."""
    try:
        tree = parse(words)
    except ParseError:
        return frozenset()
    called = set()
    for node in tree.walk():
        if node.kind == "product":
            called |= {
                core(item).start for place, item in enumerate(node.children) if bracket_at(node.children, place + 1)
            }
        elif node.kind == "scripted" and node.children[1]:
            called |= set(range(node.children[1].start, node.children[1].end))
    return frozenset(node.text for node in tree.walk() if node.kind == "name" and node.start not in called)


@lru_cache(maxsize=4096)
def resolve(words: tuple[str, ...], notation: Notation) -> tuple[Node, frozenset[str]]:
    """The form of one side, and the options that could change it."""
    try:
        tree = parse(words)
    except ParseError as error:
        unreadable = ReadingError(str(error), UNREADABLE, ill_formed=error.bracket)
        unreadable.side = words
        raise unreadable from None
    resolver = Resolver(words, notation)
    return resolver(tree), frozenset(resolver.consulted)
