"""Edits for a name that is miswritten or lost, aimed at the few names that could be at fault.

If u stands for v in one place, the equation holds wherever u = v. If a factor u is lost, it holds where u = 1. Those
tests need no parsing, so they are far cheaper than to try every name in every place.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import combinations_with_replacement
from typing import TypeGuard

from derive import terms as t
from derive.edits import names
from derive.edits.sides import Side
from derive.edits.slips import Slip
from derive.edits.tiers import Kind
from derive.elaborate.recipes import Reading
from derive.evaluate import screen
from derive.forms.notation.items import bracket_at, core
from derive.syntax import Node

Atom = t.Var | t.Member | t.Call
_MOST_NAMES = 12
_LONGEST_FACTOR = 16  # words


def mixups(reading: Reading) -> Iterator[Kind]:
    """The kinds of edit that could mend an equation."""
    relation = reading.claim.relation
    atoms = {_name_of(part): part for part in relation.walk() if _is_atom(part, relation)}
    lonely = reading.lonely_names & atoms.keys()
    if len(atoms) > _MOST_NAMES or len(lonely) > 2:
        return
    for name, atom in atoms.items():
        if lonely <= {name} and (unit := _unit(atom)) and _may_hold(reading.claim, {name: unit}):
            yield partial(_lost_factor, name, bool(atom.shape))
    for one, other in combinations_with_replacement(atoms, 2):
        is_several = one != other or not isinstance(atoms[one], t.Var)
        if lonely <= {one, other} and is_several and atoms[one].shape == atoms[other].shape:
            both = _stand_in(atoms[one], atoms[other])
            if _may_hold(reading.claim, {one: both, other: both}):
                yield partial(_miswritten, one, other)


def _is_atom(term: t.Term, relation: t.Relation) -> TypeGuard[Atom]:
    return isinstance(term, t.Member | t.Call) or (term in relation.free and isinstance(term, t.Var) and not term.over)


def _name_of(atom: Atom) -> str:
    return atom.family.name if isinstance(atom, t.Member) else atom.name


def _unit(atom: Atom) -> t.Term | None:
    if not atom.shape:
        return t.ONE
    return t.Identity(atom.shape[0]) if atom.shape[0] == atom.shape[1] else None


def _stand_in(*atoms: Atom) -> t.Term:
    """One value for both. A plain variable stays, since something may be differentiated by it."""
    plain = next((atom for atom in atoms if isinstance(atom, t.Var)), None)
    return plain or t.Var(r"\check{c}", atoms[0].shape, t.REALS if atoms[0].shape else t.UNIT_INTERVAL)


def _may_hold(claim: t.Claim, values: Mapping[str, t.Term]) -> bool:
    def with_values(term: t.Term) -> t.Term:
        if isinstance(term, t.Binder) and term.variable.name in values:
            return term
        if isinstance(term, t.Derivative):
            return t.Derivative(with_values(term.children[0]), term.by)
        if _is_atom(term, claim.relation) and _name_of(term) in values:
            return values[_name_of(term)]
        return term.map(with_values)

    with suppress(t.ShapeError):
        relation, *given = (
            t.Relation(one.op, *map(with_values, one.children)) for one in (claim.relation, *claim.assumptions)
        )
        return screen(t.Claim(relation, tuple(given))) is not False
    return False


def _spells(node: Node, name: str) -> bool:
    """A family's name has a `#` for each index, so only the letters are compared, and whether they have a subscript."""
    letter = core(node).text
    is_scripted = node.kind == "scripted" and bool(node.children[1])
    rest = name.removeprefix(letter)
    return core(node).kind == "name" and rest != name and not rest[:1].isalpha() and is_scripted == ("_" in rest)


def _miswritten(one: str, other: str, side: Side) -> Iterator[Slip]:
    known = {owner.text(node): (node, owner.copy(node)) for owner in (side.other, side) for node in owner.names}
    for node in side.names:
        for text, (meant, copy) in known.items():
            is_pair = any(_spells(node, old) and _spells(meant, new) for old, new in ((one, other), (other, one)))
            if is_pair and text != side.text(node):
                yield side.replace(node, f"change {side.text(node)} to {text}", copy)
    places = {place for node in side.names if _spells(node, one) for place in range(node.start, node.end)}
    yield from (slip for slip in names.other_index(side) if slip.splices[0].start in places)


def _lost_factor(name: str, has_place: bool, side: Side) -> Iterator[Slip]:
    """A matrix may be missing between any two factors, and a number is tried at the ends of each product."""
    lost = {
        side.other.text(node): side.other.copy(node) for node in _factors(side.other) if _has(side.other, node, name)
    }
    for text, copy in sorted(lost.items(), key=lambda entry: len(entry[0])):
        for items in side.products:
            starts = [item.start for place, item in enumerate(items) if not (place and bracket_at(items, place))]
            own = [node for node in _factors(side) if node.start in starts]
            for node in own if has_place else own[:1] + own[1:][-1:]:
                is_number = side.words[node.start].isdigit()
                yield side.before(node, f"multiply by {text}", copy, *(r"\cdot",) * is_number)
            if has_place and own:
                yield side.edit(own[-1].end, own[-1].end, f"multiply by {text}", copy)
    # A factor whose name the other side lacks is no slip of the pen, and is brought in for a reason.
    for items in side.products if lost else ():
        for node in (node for node in items if len(items) > 1 and node in side.factors and _spells(node, name)):
            yield side.edit(node.start, node.end, f"drop the factor {side.text(node)}")


def _has(side: Side, factor: Node, name: str) -> bool:
    inside = [node for node in side.names if factor.start <= node.start < factor.end]
    is_plain = factor.kind != "frac"
    return is_plain and bool(inside) and _spells(inside[0], name) and factor.end - factor.start <= _LONGEST_FACTOR


def _factors(side: Side) -> Iterator[Node]:
    """A name that a bracket follows is taken with it too, as it may be a function."""
    for items in side.products:
        for place, item in enumerate(items):
            if item in side.factors:
                yield item
                if core(item).kind == "name" and bracket_at(items, place + 1):
                    yield Node("call", core(item).text, (), item.start, items[place + 1].end)
