"""Dots: `a_1 + a_2 + ... + a_n` is a sum. A pattern is proposed, and kept if it gives each term that is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from derive.meaning.errors import ReadingError
from derive.meaning.forms import DOTS, MINUS_ONE, ONE, form, is_bold, is_plain, letters_in, product, rewrite, symbol
from derive.meaning.notation.positions import fingerprint, integer, is_whole, linear, minus, plus, shifted
from derive.syntax import EMPTY, Node

_INFINITY = symbol(r"\infty")
_MAX_HEAD, _MAX_TAIL = 8, 3  # the terms before and after the dots that may belong to the run
_TERMS_OF_SERIES = 3  # it takes so many to show the pattern of a series without a last term
Ends = set[tuple[Node, Node]]


class Run(NamedTuple):
    """`pattern` with the index going from `first` to `last` by `step`, which is 1 or -1."""

    pattern: Node
    first: Node
    last: Node
    step: int = 1


def contract(parts: Sequence[Node], kind: str) -> list[Node]:
    """The parts, with each run around dots replaced by one `sum`, `prod` or `stack`."""
    parts = [part for place, part in enumerate(parts) if part != DOTS or place == 0 or parts[place - 1] != DOTS]
    made = EMPTY
    while DOTS in parts:
        gap = parts.index(DOTS)
        before, after = parts[:gap], parts[gap + 1 :]
        if kind == "sum" and not after and before and before[-1] is made and is_plain(made.children[2]):
            index, low, _, pattern = made.children  # the last term was the general one
            return [*before[:-1], form(kind, index, low, _INFINITY, pattern)]
        taken = letters_in(form("row", *parts))
        index = symbol(next((letter for letter in "ijklmr" if letter not in taken), r"\iota"))
        found = next(_runs(before, after, index, kind), None)
        if found is None:
            raise ReadingError("the pattern behind the dots was not found")
        run, heads, tails = found
        made = _binder(kind, run, index)
        parts[gap - heads : gap + 1 + tails] = [made]
    return parts


def _runs(before: list[Node], after: list[Node], index: Node, kind: str) -> Iterator[tuple[Run, int, int]]:
    """Each run with how many parts it takes before and after the dots, the widest first."""
    if kind == "sum" and not after:
        yield from _series(before, index)
    after = after[: after.index(DOTS)] if DOTS in after else after
    for width in (1, 2, 3) if kind == "prod" else (1,):  # a term of x_1 y_1 ... x_n y_n has two factors
        heads, tails = _grouped(before[len(before) % width :], width), _grouped(after, width)
        for tail in range(min(len(tails), _MAX_TAIL), 0, -1):
            for start in range(max(0, len(heads) - _MAX_HEAD), len(heads)):
                for run in _proposals(heads[start:], tails[tail - 1], index):
                    fits = _gives(run, index, heads[start:], tails[:tail])
                    if fits and not (start and _is_left_out(heads[start - 1], heads[start:], run, index)):
                        yield run, (len(heads) - start) * width, tail * width


def _grouped(factors: list[Node], width: int) -> list[Node]:
    return [product(factors[place : place + width]) for place in range(0, len(factors) - width + 1, width)]


def _proposals(heads: list[Node], last: Node, index: Node) -> Iterator[Run]:
    ends: Ends = set()
    pattern = _generalise(heads[0], last, index, ends)
    if len(ends) == 1:
        low, high = ends.pop()
        shown = len(heads) > 1 or pattern != index or is_whole(low) or is_whole(high) or low in linear(high)
        if shown and all(_is_position(end, in_script=pattern != index) for end in (low, high)):
            step = _direction(low, high)
            yield Run(pattern, low, high, step)
            if len(heads) > 1:
                yield Run(pattern, low, high, -step)
    if len(heads) > 1:  # the last term may be the general one, as in 1 + 3 + ... + (2n - 1)
        for letter in map(symbol, sorted(letters_in(last) - letters_in(form("row", *heads)))):
            for start in (1, 0, 2, 3):
                yield Run(_with(last, letter, index), integer(start), letter)


def _direction(first: Node, last: Node) -> int:
    difference = linear(minus(last, first))
    counts = [count for term, count in difference.items() if term] or list(difference.values())
    mixed = bool(counts) and min(counts) < 0 < max(counts)
    return -1 if (is_whole(last) if mixed else sum(counts) < 0) else 1


def _gives(run: Run, index: Node, heads: Sequence[Node], tails: Sequence[Node]) -> bool:
    first, last = fingerprint(run.first, {}), fingerprint(run.last, {})
    places = [(term, first + run.step * offset) for offset, term in enumerate(heads)]
    places += [(term, last - run.step * offset) for offset, term in enumerate(reversed(tails))]
    return all(fingerprint(run.pattern, {index: place}) == fingerprint(term, {}) for term, place in places)


def _is_left_out(neighbour: Node, heads: list[Node], run: Run, index: Node) -> bool:
    """In `x_1 + x_3 + ... + x_n` the run from x_3 fits, but x_1 shows that it is not the one meant."""
    if run.pattern == index:
        return len(heads) == 1 or (is_whole(neighbour) and is_whole(heads[0]))
    ends: Ends = set()
    _generalise(run.pattern, neighbour, index, ends)
    return len(heads) == 1 and all(ours == index and _is_position(theirs, True) for ours, theirs in ends)


def _binder(kind: str, run: Run, index: Node) -> Node:
    pattern, first, last, step = run
    # The factors of s(s + 1)...(s + n) are a whole number apart, but need not be whole themselves.
    offset = pattern == index and not is_whole(first) and not is_whole(last)
    if not offset and step > 0:
        return form(kind, index, first, last, pattern)
    if not offset and (kind == "sum" or (kind == "prod" and pattern == index)):
        return form(kind, index, last, first, pattern)
    position = plus(first, index) if step > 0 else minus(first, index)
    span = minus(last, first) if step > 0 else minus(first, last)
    return form(kind, index, integer(0), span, _with(pattern, index, position))


def _with(node: Node, letter: Node, value: Node) -> Node:
    def change(part: Node) -> Node | None:
        if part.kind in ("sub", "sup") and part.children == (letter,) and is_plain(value):
            return Node(part.kind, value.text, (value,))
        return value if part == letter else None

    return rewrite(node, change)


def _is_position(node: Node, in_script: bool) -> bool:
    if node.kind in ("add", "neg") or (node.kind == "mul" and is_whole(node.children[0])):
        return all(_is_position(child, in_script) for child in node.children)
    return is_whole(node) or (node.kind == "symbol" and not is_bold(node.text) and (in_script or not node.children))


def _generalise(first: Node, last: Node, index: Node, ends: Ends) -> Node:
    """What the two have in common, with the index where they differ. `ends` gathers the differences."""
    if first == last:
        return first
    if first.kind == last.kind == "symbol" and len(first.children) == 1 < len(last.children):
        last = _with_one_script(last)
    script = first.kind in ("sub", "sup")
    alike = first.kind == last.kind and (script or first.text == last.text) and first.children
    if not alike or len(first.children) != len(last.children):
        ends.add((first, last))
        return index
    children = tuple(_generalise(a, b, index, ends) for a, b in zip(first.children, last.children, strict=True))
    return Node(first.kind, index.text if script else first.text, children)


def _with_one_script(name: Node) -> Node:
    """After x_1, the subscript of `x_{10}` is one number."""
    digits = "".join(script.text for script in name.children)
    return symbol(name.text, Node("number", digits)) if digits.isdigit() else name


def _series(terms: list[Node], index: Node) -> Iterator[tuple[Run, int, int]]:
    """A series with no last term: its numbers go up in even steps, or each term is a multiple of the one before."""
    if len(terms) < _TERMS_OF_SERIES:
        return
    (one, negative), (other, next_negative) = map(_unsigned, terms[-2:])
    growing = form("mul", one, form("pow", _ratio(other, one), index))
    for pattern in (_progression(one, other, index), growing):
        if not pattern:
            continue
        pattern = form("mul", form("pow", MINUS_ONE, index), pattern) if negative != next_negative else pattern
        pattern = form("neg", pattern) if negative else pattern
        count = 2  # the index is 0 at the last term but one
        while count < len(terms):
            if fingerprint(pattern, {index: Fraction(1 - count)}) != fingerprint(terms[-count - 1], {}):
                break
            count += 1
        if count >= max(_TERMS_OF_SERIES, len(terms) - 1):
            yield Run(_from_zero(pattern, index, count - 2), integer(0), _INFINITY), count, 0


def _from_zero(pattern: Node, index: Node, earlier: int) -> Node:
    moved = _with(pattern, index, shifted(index, -earlier))
    return rewrite(moved, lambda part: plus(part) if part.kind == "add" and index in linear(part) else None)


def _unsigned(term: Node) -> tuple[Node, bool]:
    return (term.children[0], True) if term.kind == "neg" else (term, False)


def _ratio(top: Node, bottom: Node) -> Node:
    """Where it is one name, as between x^2 and x, it is that name: x / x would leave out x = 0."""
    value = fingerprint(form("div", top, bottom), {})
    return next((part for part in top.walk() if fingerprint(part, {}) == value), form("div", top, bottom))


def _progression(one: Node, other: Node, index: Node) -> Node:
    """The form that is `one` at 0 and `other` at 1, if they differ only in whole numbers. Else `EMPTY`."""
    if one == other:
        return one
    if is_whole(one) and is_whole(other):
        step = integer(int(other.text) - int(one.text))
        return form("add", index if step == ONE else form("mul", step, index), one)
    script = one.kind in ("sub", "sup")
    if one.kind != other.kind or not (script or one.text == other.text) or len(one.children) != len(other.children):
        return EMPTY
    children = tuple(_progression(a, b, index) for a, b in zip(one.children, other.children, strict=True))
    return Node(one.kind, index.text if script else one.text, children) if children and all(children) else EMPTY
