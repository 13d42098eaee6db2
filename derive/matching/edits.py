"""The slips that only a known result can show. For any other relation, too many of them would make it hold."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.edits import factors, names, numbers
from derive.edits.sides import Side, unsigned
from derive.edits.slips import Copy, Slip, Splice
from derive.forms import conventions
from derive.forms.names import Accent, Name, name
from derive.forms.notation.items import core
from derive.forms.queries import spelled
from derive.syntax import Node

_DIVISORS = frozenset(found.latex for found in conventions.SCALES | conventions.COUNTS | {name("N")})


def stray_number(side: Side) -> Iterator[Slip]:
    """A letter too many is more likely an author's weight than a slip."""
    for slip in factors.stray(side):
        start, end, _ = slip.splices[0]
        if not any(word[-1].isalpha() and word not in (r"\frac", r"\cdot") for word in side.words[start:end]):
            yield slip


def off_by_one(side: Side) -> Iterator[Slip]:
    """Not in a subscript: notes differ on where time starts, and on which step an input belongs to."""
    scripts = [node.children[1] for node in side.tree.walk() if node.kind == "scripted" and node.children[1]]
    for slip in numbers.off_by_one(side):
        if not any(script.start <= slip.splices[0].start < script.end for script in scripts):
            yield slip


def other_name(side: Side) -> Iterator[Slip]:
    return (slip for slip, old, new in _renamed(side) if not _are_similar(old, new) and not _recurs(side, old))


def other_repeated_name(side: Side) -> Iterator[Slip]:
    """A variant would bring a letter of its own. This one has two of the result's, and one at the other's place."""
    return (slip for slip, old, new in _renamed(side) if not _are_similar(old, new) and _recurs(side, old))


def _recurs(side: Side, old: list[Name]) -> bool:
    return sum(name(word).unbolded == old[0] for word in side.words) > 1


def similar_name(side: Side) -> Iterator[Slip]:
    return (slip for slip, old, new in _renamed(side) if _are_similar(old, new))


def _renamed(side: Side) -> Iterator[tuple[Slip, list[Name], list[Name]]]:
    """One of its values for another. Not a function's name, nor what differs only in its font or its words."""
    for slip in names.other_name(side):
        (start, end, pieces), *_ = slip.splices
        copy = next(piece for piece in pieces if isinstance(piece, Copy))  # it may have gained braces
        words = side.both[copy.side]
        old, new = (
            [name(word).unbolded for word in own] for own in (side.words[start:end], words[copy.start : copy.end])
        )
        is_function = "(" in (*side.words[end : end + 1], *words[copy.end : copy.end + 1])
        is_value = copy.side == side.number or len(side.other.names) > 1  # a lone name on the left is none
        if is_value and old != new and not is_function and not old[0].is_word:
            yield slip, old, new


def _are_similar(old: list[Name], new: list[Name]) -> bool:
    """They have one letter, or one accent or script."""
    marks = (old[0].accents, old[1:]), (new[0].accents, new[1:])
    return old[0].letter == new[0].letter or (marks[0] == marks[1] and any(marks[0]))


def reversed_difference(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "sum" and [term.text if term.kind == "signed" else "" for term in node.children] == ["", "-"]:
            first, second = map(unsigned, node.children)
            yield side.swap(first, second, f"swap {side.text(first)} and {side.text(second)}")


def swapped_parts(side: Side) -> Iterator[Slip]:
    """A base and its exponent, or the two numbers of a binomial coefficient."""
    for node in side.values:
        if node.kind == "scripted" and not node.children[1]:
            first, _, second = node.children
        elif node.kind == "binom":
            first, second = node.children
        else:
            continue
        if first.kind == second.kind == "name":
            yield side.swap(first, second, f"swap {first.text} and {second.text}")


def lost_prime(side: Side) -> Iterator[Slip]:
    """On a name that has one elsewhere, as the next state has."""
    primed = {word for word, following in pairwise(side.words) if following == "'"}
    for node in side.values:
        if node.kind == "name" and node.text in primed:
            if side.words[node.end : node.end + 1] == ("'",):
                yield side.edit(node.end, node.end + 1, f"drop the prime of {node.text}")
            else:
                yield side.edit(node.end, node.end, f"change {node.text} to {node.text}'", "'")


def lost_brackets(side: Side) -> Iterator[Slip]:
    """As in a b - c for a (b - c), and in a - b c for (a - b) c."""
    for terms in (node.children for node in side.values if node.kind == "sum"):
        for term, following in pairwise(terms):
            items, later = _items(term), _items(following)
            starts = [item.start for item in items[1:]] + [items[0].start]
            spans = [(start, end) for start in starts for end in dict.fromkeys((following.end, terms[-1].end))]
            spans += [(start, item.end) for start in starts for item in later[:-1]]
            for start, end in spans + [
                (start, core(later[-1]).end) for start in starts if later[-1].kind == "scripted"
            ]:
                splices = (Splice(start, start, ("(",)), Splice(end, end, (")",)))
                yield Slip(side.number, f"put brackets around {spelled(side.words[start:end])}", splices)


def _items(term: Node) -> tuple[Node, ...]:
    body = unsigned(term)
    return body.children if body.kind == "product" else (body,)


def moved_bracket(side: Side) -> Iterator[Slip]:
    """It closes one term too early, or one too late."""
    ends: list[tuple[int, int]] = []
    for node in side.values:
        if node.kind == "sum":
            ends += [(term.end - 1, following.end) for term, following in pairwise(node.children)]
            ends += [(node.end, node.children[-2].end)] if len(node.children) > 1 else []
    for old, new in ends:
        if (bracket := side.words[old : old + 1]) in ((")",), ("]",)):
            yield Slip(side.number, f"move the {bracket[0]}", (Splice(old, old + 1, ()), Splice(new, new, bracket)))


def lost_logarithm(side: Side) -> Iterator[Slip]:
    for item in (item for items in side.products for item in items):
        if core(item).kind not in ("operator", "mark", "number") and side.words[item.start - 1] not in ("^", "_"):
            yield side.before(
                item, f"take the logarithm of {side.text(item)}", r"\ln" if r"\ln" in side.words else r"\log"
            )


def root(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "sqrt" and side.words[node.start + 1] == "{":
            yield Slip(side.number, "drop the root", (Splice(node.start, node.start + 1, ()),))
    parts = [part for fraction in side.values if fraction.kind == "frac" for part in fraction.children]
    parts += [item for part in parts for item in _items(part) if item is not part and item.kind in ("name", "group")]
    for node in (side.tree, *parts):
        splices = (Splice(node.start, node.start, (r"\sqrt", "{")), Splice(node.end, node.end, ("}",)))
        yield Slip(side.number, f"take the root of {side.text(node)}", splices)


def halved_exponent(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "scripted" and (above := node.children[2]) and above.kind == "name":
            yield side.replace(above, f"halve the exponent {side.text(above)}", side.copy(above), "/", "2")


def moved_exponent(side: Side) -> Iterator[Slip]:
    raised = [item for item in side.factors if item.kind == "scripted" and item.children[2].kind == "number"]
    for item in raised:
        start, end = side.script(item.children[2])
        for other in (other for other in side.factors if other.kind in ("name", "group")):
            splices = (Splice(start, end, ()), Splice(other.end, other.end, (Copy(side.number, start, end),)))
            yield Slip(side.number, f"move the exponent to {side.text(other)}", splices)


def other_mean(side: Side) -> Iterator[Slip]:
    data = dict.fromkeys(side.words[node.start] for node in side.names if node.kind == "scripted")
    for node in side.names:
        if name(old := side.words[node.start]).accents == (Accent.BAR,):
            for new in (rf"\bar{{{word}}}" for word in data):
                yield side.edit(node.start, node.start + 1, f"change {old} to {new}", new)


def negated_exponent(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "scripted" and (above := node.children[2]).kind == "sum":
            splices = (Splice(above.start, above.start, ("-", "(")), Splice(above.end, above.end, (")",)))
            yield Slip(side.number, "negate the exponent", splices)


def lost_division(side: Side) -> Iterator[Slip]:
    for items in side.products:
        if (
            len(items) == 2
            and _DIVISORS.intersection(side.words[items[1].start : items[1].end])
            and items[1].kind in ("sqrt", "name")
        ):
            yield side.edit(items[1].start, items[1].start, f"divide by {side.text(items[1])}", "/")


def other_function(side: Side) -> Iterator[Slip]:
    for place, word in enumerate(side.words):
        if other := {r"\max": r"\min", r"\min": r"\max", r"\sin": r"\cos", r"\cos": r"\sin"}.get(word):
            yield side.edit(place, place + 1, f"change {word} to {other}", other)


def lost_one(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "sum" or (node.kind == "name" and side.words[node.start - 1 : node.end + 1 : 2] == ("{", "}")):
            yield side.edit(node.end, node.end, "add 1", "+", "1")
            yield side.edit(node.end, node.end, "subtract 1", "-", "1")
