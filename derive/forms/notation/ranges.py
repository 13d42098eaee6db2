"""What stands below and above a sum or product sign: its indices, their limits, and the tests that a term must pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import Accent, names
from derive.forms.notation.groups import arguments
from derive.forms.notation.items import Items, items_of, name_of, parts_of, separators_of
from derive.forms.notation.positions import shifted
from derive.forms.notation.resolver import Resolver
from derive.forms.queries import all_names, find, has, is_plain, label_of, names_in, operands
from derive.syntax import EMPTY, Node

_MIRRORED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\ne": r"\ne"}
SAMPLE, _SAMPLE_SIZES = f.symbol("i"), names("n N")
_UNWRITTEN_INDICES = names("i j k n t")
_SECOND_INDICES = names("i j k l s t")


class UnclearRange(ReadingError):
    pass


@dataclass
class Range:
    index: Form
    low: Form | None = None
    high: Form | None = None
    region: f.Region | None = None
    tests: list[Form] = field(default_factory=list)


def ranges_of(resolve: Resolver, below: Node, above: Node, body: Items) -> list[Range]:
    if above.kind == "relation" and above.text == "=":  # from i = 1 to i = n
        above = above.children[1]
    high = resolve.optional(above)
    if not below or (below.kind == "number" and high):
        return [Range(_only_index(resolve, body), resolve.optional(below) or (high and f.ONE), high)]
    try:
        ranges = _Reader(resolve, high, body).read(below)
    except ReadingError as error:
        raise UnclearRange(str(error), error.reason, error.flaw) from None
    if not ranges or not all(map(_is_index, ranges)):
        raise UnclearRange("the index of a sum is not a name")
    return ranges


def _is_index(found: Range) -> bool:
    """It is a name, or a list of them that runs over a set of pairs."""
    is_list = isinstance(found.index, f.Table) and found.region and not found.region.members
    return all(isinstance(part, f.Symbol) for part in (found.index.children[0].children if is_list else (found.index,)))


def _only_index(resolve: Resolver, body: Items) -> Form:
    form = resolve.product(body)
    scripts = {part.letter for part in form.walk() if isinstance(part, f.Script)}
    unbound = _UNWRITTEN_INDICES.intersection(scripts).difference(resolve.enclosing)
    if not unbound and resolve.notation.conventional and is_over_data(form):
        return SAMPLE
    outcomes = (call.outcomes for call in find(f.Call, form) if call.function.name in conventions.PROBABILITIES)
    unbound = unbound or all_names(filter(is_plain, chain(*outcomes))).difference(resolve.enclosing)
    if len(unbound) != 1:
        raise UnclearRange("a sum does not name its index")
    return f.Symbol(min(unbound))


def is_over_data(body: Form) -> bool:
    """In `\\sum (x - \\bar x) y` no index shows, and x and y are the data. A letter such as f might be data too."""
    symbols = [symbol for symbol in find(f.Symbol, body) if SAMPLE.name not in names_in(symbol)]
    letters = {symbol.name.bare for symbol in symbols}
    is_clear = letters <= conventions.DATA | conventions.COEFFICIENTS and not has(body, f.Call, f.Binder)
    return is_clear and SAMPLE.name not in names_in(body) and not letters.isdisjoint(conventions.DATA)


def numbered(part: Form) -> Form | None:
    is_datum = is_plain(part) and part.name.without(Accent.HAT) in conventions.DATA
    return replace(part, scripts=(f.Script("i", SAMPLE),)) if is_plain(part) and is_datum else None


def sample_size(resolve: Resolver, found: Range, body: Form) -> Form | None:
    """A sum over the members x_i that has no limits runs to n, if the relation has that letter."""
    sizes = resolve.notation.bare & _SAMPLE_SIZES - {*resolve.enclosing}
    is_open = found.index == SAMPLE and not (found.low or found.high or found.region or found.tests)
    return f.Symbol(min(sizes)) if is_open and len(sizes) == 1 and SAMPLE not in operands(body) else None


class _Reader:
    def __init__(self, resolve: Resolver, high: Form | None, body: Items) -> None:
        self.resolve, self.high, self.body = resolve, high, body
        self.ranges: list[Range] = []

    def read(self, below: Node) -> list[Range]:
        parts, separators = parts_of(below), separators_of(below)
        kinds = [part.kind for part in parts]
        if found := self.run(parts, separators):
            return [found]
        if len(parts) > 1 and parts[0].text == "=" and kinds.count("relation") == 1 and not self.high:
            return [self.listed(parts, separators)]
        if set(separators) - {","} and kinds[0] != "relation":  # i : y_i = 1
            return [Range(self.resolve(parts[0]), region=f.Region(self.resolve.written(below)))]
        if (
            kinds == ["relation"] * 2
            and parts[0].text == parts[1].text == r"\le"
            and parts[0].children[0].text.isdigit()
        ):
            (low, one), (other, high) = (map(self.resolve, part.children) for part in parts)  # 1 <= i, j <= n
            return [Range(one, low, high), Range(other, low, high)]
        letters: list[Form] = []
        for part in parts:
            if part.kind == "relation":
                self.add(part, letters)
                letters = []
            elif self.excludes(part, parts):
                self.ranges[-1].tests.append(f.Relation(r"\ne", self.ranges[-1].index, self.resolve(part)))
            elif all(name_of(item) in conventions.INDICES for item in items_of(part)):  # ij
                letters += map(self.resolve, items_of(part))
            else:
                letters.append(self.resolve(part))
        return self.ranges + [Range(letter, self.high and f.ONE, self.high) for letter in letters]

    def excludes(self, part: Node, parts: tuple[Node, ...]) -> bool:
        """It is the j of `k \\ne i, j`."""
        relations = [other for other in parts if other.kind == "relation"]
        return bool(self.ranges) and relations[-1].text == r"\ne" and relations[-1].start < part.start

    def run(self, parts: tuple[Node, ...], separators: Sequence[f.Separator]) -> Range | None:
        """`i = 1 ... n`, `i \\in \\{1 ... n\\}` and `i \\in 1:n`."""
        if parts[0].kind != "relation" or parts[0].text not in ("=", r"\in") or self.high:
            return None
        index, values = parts[0].children
        items = items_of(values.children[0] if values.text in (r"\{", "[") else values)
        if separators == (":",) and values.kind == "number":
            return Range(self.resolve(index), self.resolve(values), self.resolve(parts[1]))
        if separators or len(items) < 3 or items[1].kind != "dots":
            return None
        return Range(self.resolve(index), self.resolve(items[0]), self.resolve.product(items[2:]))

    def listed(self, parts: tuple[Node, ...], separators: Sequence[f.Separator]) -> Range:
        """`i = 1, ..., n`, `i = 0, 1` or `i = 1:n`."""
        index, first = parts[0].children
        if separators == (":",):
            return Range(self.resolve(index), self.resolve(first), self.resolve(parts[1]))
        members = arguments(self.resolve, Node("list", "", (first, *parts[1:])))
        return Range(self.resolve(index), region=f.Region(self.resolve.written(first), members))

    def add(self, part: Node, letters: list[Form]) -> None:
        signs, resolve = part.text.split(), self.resolve
        first = resolve(part.children[0])
        own = {found.index for found in self.ranges}
        if not letters and len(signs) == 1 and (first in own or (own and not is_plain(first))):
            self.ranges[-1].tests.append(resolve(part))
        elif signs == ["="]:
            self.ranges += [Range(letter, resolve(part.children[1]), self.high) for letter in (*letters, first)]
        elif signs == [r"\in"]:
            self.ranges += [self.over_set(letter, part.children[1]) for letter in (*letters, first)]
        elif len(signs) == 1 and (found := self.compared(first, signs[0], resolve(part.children[1]), letters)):
            self.ranges += found
        elif len(signs) > 1 and set(signs) <= {"<", r"\le", r"\ne"} and not letters:
            self.ranges += _between([resolve(side) for side in part.children], signs)
        else:
            self.ranges += [Range(letter, region=f.Region(resolve.written(part))) for letter in (*letters, first)]

    def over_set(self, index: Form, node: Node) -> Range:
        inside = node.children[0] if node.kind == "group" else EMPTY
        if node.text == "[" and inside.kind == "name":
            return Range(index, f.ONE, self.resolve(inside))
        if node.text == r"\mathbb{N}" and not self.resolve.notation.conventional:  # in notes it may start at 0
            return Range(index, f.ONE, f.INFINITY)
        listed = node.text == r"\{" and set(separators_of(inside)) == {","}
        members = arguments(self.resolve, inside) if listed else ()
        return Range(index, region=f.Region(self.resolve.written(node), members))

    def compared(self, index: Form, sign: str, other: Form, letters: list[Form]) -> list[Range]:
        """`j < i`, `j \\ne k`, `n \\ge 0`. Nothing if the limits can't be told."""
        if sign in (">", r"\ge") and not names_in(other):
            start = shifted(other, sign == ">")
            return [Range(letter, start, self.high or f.INFINITY) for letter in (*letters, index)]
        if sign not in _MIRRORED or not set(letters) <= {index, other}:
            return []
        low, high = self.usual_limits(index, other)
        paired = bool(letters) or self.is_summed_too(index, other)
        outer = [Range(index, low, high)] * paired
        if paired:
            index, other, sign = other, index, _MIRRORED[sign]
        if sign == r"\ne":
            return [*outer, Range(index, low, high, tests=[f.Relation(sign, index, other)])]
        if sign in (">", r"\ge"):
            return [*outer, Range(index, shifted(other, sign == ">"), high)]
        if paired or self.encloses(other):
            return [*outer, Range(index, low or f.ONE, shifted(other, -(sign == "<")))]
        return []

    def encloses(self, index: Form) -> bool:
        return is_plain(index) and index.name in self.resolve.enclosing

    def usual_limits(self, *indices: Form) -> tuple[Form | None, Form | None]:
        """Those of another sum over either letter. If nothing may be guessed, that sum must enclose this one."""
        if self.high:
            return f.ONE, self.high
        usable = (index for index in indices if self.resolve.notation.conventional or self.encloses(index))
        return next(filter(None, map(self.resolve.limits.get, usable)), (None, None))

    def is_summed_too(self, index: Form, other: Form) -> bool:
        if not is_plain(other) or self.encloses(other) or other.name in self.resolve.notation.declared:
            return False
        is_pair = label_of(index) + label_of(other) in conventions.SUMMED_PAIRS
        if other.name not in _SECOND_INDICES and not is_pair:
            return False
        used = {node.text for item in self.body for node in item.walk()}
        likely = is_pair and (label_of(other) in used or label_of(index) not in used)
        return likely != self.resolve.chosen(Choice.ONE_INDEX_OR_TWO)


def _between(sides: list[Form], signs: list[str]) -> list[Range]:
    """`1 \\le i < j \\le n`."""
    low, high = shifted(sides[0], signs[0] == "<"), shifted(sides[-1], -(signs[-1] == "<"))
    if r"\ne" in (signs[0], signs[-1]) or r"\ne" in signs[2:]:
        raise ReadingError("the limits of a sum are not clear")
    ranges = [Range(sides[1], low, high)]
    for previous, sign, index in zip(sides[1:], signs[1:], sides[2:-1], strict=False):
        if sign == r"\ne":
            ranges.append(Range(index, low, high, tests=[f.Relation(sign, index, previous)]))
        else:
            ranges.append(Range(index, shifted(previous, sign == "<"), high))
    return ranges
