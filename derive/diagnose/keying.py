"""Slips of the keyboard: a script without its braces or its mark, a doubled sign, `=` for `+`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derive.context.links import Link, Role
from derive.diagnose.answers import Answer
from derive.diagnose.complaints import Complaint, Proofread
from derive.diagnose.trials import Diagnosis, Result, Trials, alarm
from derive.edits.slips import RIGHT, SIGN, Slip, Splice
from derive.elaborate.readings import read
from derive.elaborate.recipes import Recipe
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Name, name, names
from derive.forms.notation.items import core, items_of, scripts_of, unbraced
from derive.forms.notation.resolver import Words
from derive.forms.queries import find, spell
from derive.judgement import seems_to_hold
from derive.syntax import Node
from derive.syntax.vocabulary import is_name
from derive.verdicts import Evidence, Verdict

_ANY_ORDER = 99
_SPACE, _TIME = names("x y z"), f.symbol("t")
_OPPOSED = re.compile(r"(?:<|\\le) (?:>|\\ge)|(?:>|\\ge) (?:<|\\le)")  # around a name, as in 0 ≥ k < N


def complaints(side: Proofread) -> Iterator[Complaint]:
    for node in side.tree.walk():
        match node:
            case Node("signed", sign, (Node("signed", again, (operand,)),)) if sign == again and node in side.values:
                # On its way, a calculation may well subtract a negative.
                if operand.kind != "number" and side.link.closes and side.link.role is Role.DEFINITION:
                    slip = side.edit(node.start, node.start + 1, f"drop one {sign}")
                    yield Complaint(f"the {sign} stands twice", slip)
            case Node("frac", _, (above, below)) if (top := _order(above)) and (bottom := _order(below)):
                is_volume = top[0] == 1 and side.words[below.start : below.end].count(r"\partial") == 0  # dN / d³p
                if top[0] > bottom[1] or (bottom[0] > top[1] and not is_volume):
                    yield Complaint(f"the orders of {side.text(above)} and {side.text(below)} differ")
            case Node("relation", signs, (_, Node("name"), _)) if _OPPOSED.fullmatch(signs):
                yield Complaint(f"the two signs of {side.text(node)} point opposite ways")
            case Node("product", _, items):
                for first, second in pairwise(items):
                    yield from _lost_braces(side, first, second)
                    yield from _lost_mark(side, first, second)
    yield from _empty_total(side)
    yield from _lost_order(side)


def _lost_order(side: Proofread) -> Iterator[Complaint]:
    """`∂u/∂x²` may be by a square, or by a second coordinate or layer. Hardly so beside `∂²v/∂x²` or `∂u/∂t`."""
    if not side.link.display or not (own := find(f.Derivative, side.form)):
        return
    sides = (side.form, *side.others)
    rates = find(f.Derivative, *sides)
    for rate in own:
        match rate.by:
            case (f.Pow(f.Symbol() as variable, f.TWO) as square,):
                defined = (found.property.value for found in side.link.scope.definitions)
                powers = [power for power in find(f.Pow, *sides, *defined) if power.base == variable]
                is_only_below = len(powers) == sum(other.by == (square,) for other in rates)
                evolves = variable.name in _SPACE and any(other == replace(rate, by=(_TIME,)) for other in rates)
                if is_only_below and (evolves or any(other.by == (variable,) * 2 for other in rates)):
                    yield Complaint(f"a derivative is twice by {spell(variable)} below the bar, and once above it")


def _empty_total(side: Proofread) -> Iterator[Complaint]:
    """In the middle of a chain, a sign stands where the terms of a sum should."""
    last = items_of(side.tree.children[-1] if side.tree.kind == "sum" else side.tree)[-1]
    is_total = core(last).kind == "operator" and core(last).text in (r"\sum", r"\prod")
    if is_total and side.number == RIGHT and side.link.display and not side.link.closes and side.opposite != f.DOTS:
        yield Complaint(f"{side.text(last)} has no terms")


def _lost_braces(side: Proofread, first: Node, second: Node) -> Iterator[Complaint]:
    """TeX takes one token, so `A^-1` is set as A⁻ times 1, and `\\sqrt 25` as √2 times 5."""
    if first.kind == "sqrt" and side.words[first.end - 1].isdigit() and side.words[second.start].isdigit():
        braces = (Splice(first.end - 1, first.end - 1, ("{",)), Splice(second.end, second.end, ("}",)))
        yield Complaint(
            f"only the first digit of {side.text(first)}{side.text(second)} is under the root",
            Slip(side.number, "put the number in braces", braces),
        )
    script = scripts_of(first)[1]
    if not script or script.end != second.start:
        return
    is_exponential = core(first).text == "e" and ("^", "+") not in pairwise(side.words)  # and no electron
    is_inverse = script.text == "-" and (second.kind == "number" or is_exponential)
    is_two_digits = script.kind == second.kind == "number" and second.text.startswith("0") and "." not in second.text
    if is_inverse or is_two_digits:
        braces = (Splice(script.start, script.start, ("{",)), Splice(second.end, second.end, ("}",)))
        slip = Slip(side.number, "put the exponent in braces", braces) if second.kind == "number" else None
        yield Complaint(f"only the {script.text} of {side.text(first)}{side.text(second)} is raised", slip)


def _lost_mark(side: Proofread, first: Node, second: Node) -> Iterator[Complaint]:
    group = core(second)
    inside = group.children[0] if (group.kind, group.text) == ("group", "{") else None
    if inside and first.text == "e" and inside.kind == "signed" and inside.text == "-":
        yield Complaint("the exponent of e is not raised", side.edit(first.end, first.end, "add a ^", "^"))
    if inside and first.kind == "operator" and first.text in (r"\sum", r"\prod") and inside.kind == "relation":
        yield Complaint(
            f"the limit of {first.text} is not set below it", side.edit(first.end, first.end, "add a _", "_")
        )


def _order(part: Node) -> tuple[int, int] | None:
    """The least and the most order of the half of a derivative: ∂σ² may be once by σ², or twice by σ."""
    items = [inner for item in items_of(part) for inner in items_of(unbraced(item))]
    marks = [place for place, item in enumerate(items) if core(item).text in (r"\partial", r"\mathrm{d}")]
    powers = [scripts_of(item)[1] for item in items]
    if marks[:1] != [0] or not all(powers[place].text.isdigit() or not powers[place] for place in marks):
        return None
    least = sum(int(powers[place].text or 1) for place in marks)
    others = [power for place, power in enumerate(powers) if power and place not in marks]
    return least, least + sum(int(power.text) - 1 if power.text.isdigit() else _ANY_ORDER for power in others)


def typed_sign(trials: Trials) -> Diagnosis | None:
    """`=` and `+` share a key. It is the one for the other if the sides around it then agree."""
    link = trials.link
    if link.sign != "=" or not trials.failed or trials.first(Result.SELDOM_FAILS):
        return None
    before, after = link.beside
    if link.before and (sign := _joining_sign(link, before, link.left, link.right)):
        return _mistyped("=", sign, Slip(SIGN, f"change = to {sign}", (Splice(0, 1, (sign,)),)))
    if link.after and _joining_sign(link, link.left, link.right, after):
        return Diagnosis(Answer(Verdict.UNCHECKED, Reason.FOLLOWS_MISTAKE))
    right = Proofread(link, RIGHT)
    for term in right.tree.children[1:] if right.tree.kind == "sum" and not link.names_value else ():
        halves = link.right[: term.start], link.right[term.start + 1 :]
        is_working = len(halves[0]) > 1 and not {link.left, halves[1]} & {halves[0]} and link.left != halves[1]
        is_working &= all(_letters(half) <= _letters(link.left) for half in halves)
        if term.text == "+" and is_working and all(_holds(replace(link, right=half)) for half in halves):
            return _mistyped("+", "=", right.edit(term.start, term.start + 1, "change + to =", "="))
    return None


def _joining_sign(link: Link, whole: Words, first: Words, second: Words) -> str | None:
    if second[0] in ("+", "-", "0") or not _letters(whole) <= _letters(first) | _letters(second):
        return None
    added, subtracted = (replace(link, left=whole, right=(*first, sign, *second)) for sign in "+-")
    try:
        reading = read(added, Recipe())
        if seems_to_hold(reading.claim):
            sign = "+"
        elif seems_to_hold(read(subtracted, Recipe(), reading).claim):
            sign = "-"
        else:
            return None
    except ReadingError:
        return None
    return None if _holds(replace(link, left=whole, right=first)) else sign


def _letters(words: Words) -> frozenset[Name]:
    """Sides that differ in these are not worth reading."""
    found = frozenset(name(word) for word in words if is_name(word))
    return found - conventions.INDICES - conventions.CONSTANTS


def _holds(link: Link) -> bool:
    with suppress(ReadingError):
        return seems_to_hold(read(link, Recipe()).claim)
    return False


def _mistyped(typed: str, meant: str, slip: Slip) -> Diagnosis:
    return Diagnosis(
        alarm(Answer(Verdict.UNCHECKED, f"{typed} is typed for {meant}", fixes=(slip,)), Evidence.MALFORMED)
    )
