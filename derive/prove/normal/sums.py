"""Finite sums. Sums are moved outward and merged; each connected part that is left becomes one atom."""

from __future__ import annotations

from itertools import groupby, islice, permutations, product

from derive.prove.normal import chains, indices, ranges, rebuild, signs
from derive.prove.normal.extensions import extensions
from derive.prove.normal.form import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    is_natural,
    make,
    product_of,
    single,
    total,
    without,
)
from derive.prove.rules import Rule
from derive.prove.scope import current, fire, spend

_MOST_WRITTEN_OUT, _MOST_ORDERS = 120, 48


def sum_between(index: Atom, body: Poly, low: Poly, high: Poly) -> Poly:
    """The sum of the body over another range than its index has."""
    new = indices.fresh_index(low, high)
    return sum_over([new], rebuild.renamed(body, index, new))


def sum_over(bounds: list[Atom], body: Poly) -> Poly:
    """The sum over the ranges of the indices, none of which depends on another."""
    if not bounds:
        return body
    roots = frozenset(bounds)
    groups = body.collect(lambda atom: not roots.isdisjoint(atom.free))
    return total([_network(bounds, monomial) * coefficient for monomial, coefficient in groups.items()])


def _others(bounds: list[Atom], index: Atom) -> list[Atom]:
    return [other for other in bounds if other is not index]


def _network(bounds: list[Atom], monomial: Monomial) -> Poly:
    """Every factor of the monomial depends on some index."""
    spend(3)
    for atom, exponent in monomial:
        if atom.kind == "sum" and is_natural(exponent) and not _limits_depend(atom, bounds):
            copies = [rebuild.opened(atom) for _ in range(int(exponent))]
            body = product_of([without(monomial, atom), *[body for body, _ in copies]])
            return sum_over(bounds + [index for _, inner in copies for index in inner], body)
    for way in (_counted, _picked, _contracted, _written_out, _in_closed_form, _with_standard_range):
        for index in bounds:
            result = way(index, monomial)
            if result is not None:
                return sum_over(_others(bounds, index), result)
        if way is _contracted and len(bounds) > 1 and (result := _in_parts(bounds, monomial)) is not None:
            return result
    return closed(bounds, single(monomial))


def _limits_depend(inner: Atom, bounds: list[Atom]) -> bool:
    return any(not end.free.isdisjoint(bounds) for bound in inner.args[1:] for end in bound.args)


def _counted(index: Atom, monomial: Monomial) -> Poly | None:
    if any(index in atom.free for atom, _ in monomial):
        return None
    fire(Rule.CONSTANT_SUM)
    return single(monomial) * count(index)


def count(index: Atom) -> Poly:
    low, high = index.args
    length = high if low is ONE else high - low + 1
    if signs.nonnegative(length):
        return length
    return ZERO if signs.nonpositive(length) else closed([indices.fresh_index(ONE, length)], ONE)


def solved_for(index: Atom, p: Poly) -> Poly | None:
    """The whole value of the index at which `p` is zero."""
    slope = p.terms.get(((index, 1),))
    if slope not in (1, -1):
        return None
    value = index.poly - p * slope
    return value if index not in value.free and signs.is_integer(value) else None


def in_range(value: Poly, index: Atom) -> bool:
    if (atom := value.atom) is not None and atom.kind == "bound" and atom.args == index.args:
        return True
    low, high = index.args
    return signs.nonnegative(value - low) and (high is None or signs.nonnegative(high - value))


def _picked(index: Atom, monomial: Monomial) -> Poly | None:
    for atom, exponent in monomial:
        if atom.kind == "delta" and exponent > 0 and index in atom.free:
            value = solved_for(index, atom.args[0])
            if value is not None and in_range(value, index):
                fire(Rule.DELTA)
                return rebuild.substitute(without(monomial, atom), {index: value})
    return None


def _contracted(index: Atom, monomial: Monomial) -> Poly | None:
    """An index that joins two chains is a matrix product, one that closes a chain a trace."""
    low, size = index.args
    if low != ONE or (current().by_entries and size.number is not None):
        return None
    ends: list[tuple[chains.Word, Poly | None]] = []  # words that end at the index, with their other slot
    used = []
    for atom, exponent in monomial:
        if index not in atom.free:
            continue
        if atom.kind != "chain" or exponent not in (1, 2) or any(index in letter.free for letter in atom.args[2:]):
            return None
        used.append(atom)
        word = chains.word_of(atom)
        row, column = atom.args[:2]
        for side, here, there in ((1, column, row), (0, row, column)):
            if here is not None and index in here.free:
                turned = word if side else chains.reverse(word)
                if here.atom is not index or turned[-1].columns != size:
                    return None
                ends += [(turned, there)] * int(exponent)
    if len(ends) > 2:
        return None
    word, row = ends[0]
    if row is not None and row.atom is index:
        return without(monomial, *used) * chains.trace(word, size)
    fire(Rule.MATRIX_PRODUCT)
    if len(ends) == 1:
        return without(monomial, *used) * chains.chain(
            (*word, chains.Link(make("ones", None, (size, None)))), row, None
        )
    return without(monomial, *used) * chains.chain(word + chains.reverse(ends[1][0]), row, ends[1][1])


def _in_parts(bounds: list[Atom], monomial: Monomial) -> Poly | None:
    """Sum over a part of the indices first, if it shares no factor with the rest or cancels a denominator."""
    reached = {bounds[0]}
    for _ in bounds:
        for atom, _ in monomial:
            if not reached.isdisjoint(atom.free):
                reached.update(atom.free.intersection(bounds))
    if len(reached) < len(bounds):
        first = sum_over([index for index in bounds if index in reached], single(monomial))
        return sum_over([index for index in bounds if index not in reached], first)
    divisors = [atom for atom, exponent in monomial if atom.kind == "sum" and exponent < 0]
    for index in bounds:
        if any(index not in atom.free and atom.args[1].args == index.args for atom in divisors):
            inner = sum_over([index], single(monomial))
            if not any(atom.kind == "sum" and e > 0 for part in inner.terms for atom, e in part):
                return sum_over(_others(bounds, index), inner)
    return None


def _written_out(index: Atom, monomial: Monomial) -> Poly | None:
    low, high = index.args
    length = (high - low + 1).number
    if length is None:
        return ZERO if signs.negative(high - low) else None
    if length > _MOST_WRITTEN_OUT:
        return None
    return total([rebuild.substitute(single(monomial), {index: low + k}) for k in range(int(length))])


def _in_closed_form(index: Atom, monomial: Monomial) -> Poly | None:
    own = tuple([factor for factor in monomial if index in factor[0].free])
    value = extensions().finite_sum(index, own)
    return None if value is None else value * without(monomial, *[atom for atom, _ in own])


def _with_standard_range(index: Atom, monomial: Monomial) -> Poly | None:
    return ranges.standardised(index, single(monomial))


def closed(bounds: list[Atom], body: Poly) -> Poly:
    """The sum as an atom. Of the orders of its indices that look alike, the one with the least key is taken."""
    fire(Rule.LINEAR_SUM)

    def role(index: Atom) -> tuple[object, ...]:
        uses = [(atom.kind, e) for monomial in body.terms for atom, e in monomial if index in atom.free]
        return index.args[0].key, index.args[1].key, sorted(uses)

    ordered = sorted(bounds, key=role) if len(bounds) > 1 else bounds
    names = indices.closing_names(body, ordered)
    alike = [permutations(group) for _, group in groupby(ordered, key=role)] if len(bounds) > 1 else [[bounds]]
    versions = []
    for groups in islice(product(*alike), _MOST_ORDERS):
        order = [index for group in groups for index in group]
        versions.append(rebuild.substitute(body, {old: new.poly for old, new in zip(order, names, strict=True)}))
    best = min(versions, key=lambda version: min(version.key, (-version).key)) if len(versions) > 1 else versions[0]
    if len(versions) > 1 and -best in versions:  # the body is antisymmetric
        return ZERO
    return total([make("sum", None, (single(m), *names), names).poly * c for m, c in best.terms.items()])
