"""Expectations: by linearity, independence, the moments of named laws, and cumulants within a family."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import combinations

from derive import terms as t
from derive.prove.calculus import closed_sums, gaussian, integrals, laws
from derive.prove.normal import chains, declarations, functions, indices, powers, products, rebuild, signs, sums
from derive.prove.normal.chains import Link, Matrix
from derive.prove.normal.form import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    descendants,
    infinite_side,
    is_natural,
    make,
    product_of,
    single,
    total,
)
from derive.prove.normal.grids import Grid
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, Undefined, fire, remembered, take_for_granted
from derive.terms.laws import over_entries
from derive.terms.models import as_value, parents, sources

Member = tuple[t.Var, tuple[Poly, ...]]
_MOST_MEMBERS = 6


def _is_random(item: Atom | Poly) -> bool:
    return any(map(declarations.is_random, item.free))


def expectation(p: Poly) -> Poly:
    if not _is_random(p):
        return p
    if any(parents(root) for root in p.free if isinstance(root, t.Var)):
        return _by_tower(p)
    fire(Rule.EXPECTATION)
    return total([_of_monomial(monomial) * rest for monomial, rest in p.collect(_is_random).items()])


def _by_tower(p: Poly) -> Poly:
    """Average over each variable that has a random parameter, the last first, while all the others are held fixed."""
    fire(Rule.TOWER)
    model = sources(*[root for root in p.free if isinstance(root, t.Var)])
    held: dict[t.Var, t.Var] = {}
    for variable in model:
        plain = t.instantiate(as_value(variable), held)
        assert isinstance(plain, t.Var)
        held[variable] = indices.fresh_variable(plain)
        p = rebuild.with_variable(variable, held[variable], p)
    for variable in filter(parents, reversed(model)):
        assert variable.law is not None
        alone = indices.fresh_variable(held[variable], law=t.instantiate(variable.law, held))
        p = expectation(rebuild.with_variable(held[variable], alone, p))
    for variable in model:
        p = p if parents(variable) else rebuild.with_variable(held[variable], variable, p)
    return expectation(p)


def covariance(left: Grid, right: Grid) -> Grid:
    centred = [grid.map(lambda p: total([part for part in p.parts() if _is_random(part)])) for grid in (left, right)]
    means = [grid.map(expectation) for grid in centred]
    return centred[0].times(centred[1].transposed()).map(expectation).plus(means[0].times(means[1].transposed()), -1)


def differentiated(body: Poly, derivative: Callable[[Poly], Poly]) -> Poly:
    """Under the sign. Only laws without parameters leave an expectation in the normal form."""
    if not all(_is_entry(atom) and is_natural(e) for monomial in body.terms for atom, e in monomial):
        take_for_granted("the derivative may be taken under the expectation")
    return expectation(derivative(body))


def _member(atom: Atom) -> Member:
    return atom.data, atom.args if atom.kind == "symbol" else atom.args[2:]


def _members(item: Atom | Poly) -> list[Member]:
    """The random variables in it that no expectation binds."""
    if not _is_random(item):
        return []
    if isinstance(item, Atom) and item.kind in ("symbol", "matrix") and item.data.law:
        if any(arg is not None and _is_random(arg) for arg in item.args):
            raise Stuck
        return [_member(item)]
    inner = item.atoms() if isinstance(item, Poly) else [arg for arg in item.args if arg is not None]
    if isinstance(item, Atom) and item.kind in ("sum", "product"):
        inner += [end for bound in item.args[1:] for end in bound.args]
    return list({member: None for part in inner for member in _members(part)})


def _is_entry(atom: Atom) -> bool:
    """Whether it is a random variable, or an entry of one."""
    if atom.kind == "symbol":
        return atom.data.law is not None
    if atom.kind != "chain" or len(atom.args) != 3 or atom.data[0][1] != 1 or atom.args[2].kind != "matrix":
        return False
    return atom.args[2].data.law is not None and not any(slot and _is_random(slot) for slot in atom.args[:2])


def _opened(atom: Atom) -> tuple[list[Atom], list[Poly]] | None:
    if atom.kind == "sum" and not any(_is_random(end) for bound in atom.args[1:] for end in bound.args):
        body, bounds = rebuild.opened(atom)
        return bounds, [body]
    if atom.kind == "trace" or (atom.kind == "chain" and len(atom.args) > 3):
        bounds, factors = chains.exploded(atom, _is_random)
        return (bounds, factors) if bounds else None
    return None


@remembered
def _of_monomial(monomial: Monomial) -> Poly:
    if not monomial:
        return ONE
    polynomial = all(is_natural(e) and atom.kind in ("symbol", "sum", "chain", "trace") for atom, e in monomial)
    if not polynomial and (whole := _by_law_of_sum(monomial)) is not None:
        return whole
    bounds: list[Atom] = []
    factors: list[Poly] = []
    for atom, exponent in monomial:
        copies = [_opened(atom) for _ in range(int(exponent))] if is_natural(exponent) else [None]
        if copies[0] is None:
            factors.append(single(((atom, exponent),)))
        for copy in filter(None, copies):
            bounds += copy[0]
            factors += copy[1]
    if bounds:
        return sums.sum_over(bounds, expectation(product_of(factors)))
    groups = _independent_groups(monomial)
    if len(groups) > 1:
        fire(Rule.INDEPENDENCE)
    return product_of([_of_group(group) for group in groups])


def _independent_groups(monomial: Monomial) -> list[Monomial]:
    groups: list[tuple[set[object], list]] = []
    for factor in monomial:
        sources = {"any" if root.law.name == "any" else root for root in factor[0].free if declarations.is_random(root)}
        joined = [group for group in groups if not group[0].isdisjoint(sources)]
        groups = [group for group in groups if group[0].isdisjoint(sources)]
        groups.append((sources.union(*[group[0] for group in joined]), [f for g in joined for f in g[1]] + [factor]))
    return [tuple(sorted(factors, key=lambda factor: factor[0].key)) for _, factors in groups]


def _law(member: Member) -> tuple[str, list[Grid]]:
    variable, places = member
    assert variable.law is not None
    if any(map(declarations.is_random, variable.law.free)):
        raise Stuck
    converter = declarations.declared(variable, places)
    name, parameters = variable.law.name, [converter.grid(parameter) for parameter in variable.law.parameters]
    if name in t.LAWS and name not in t.OVER_CATEGORIES and not variable.dims:
        needs = laws.requirements(name, [parameter.whole.cell for parameter in parameters])
        if any(not signs.sign(value) & mask for value, mask in needs):
            raise Undefined
    return name, parameters


def _of_group(monomial: Monomial) -> Poly:
    members = _members(single(monomial))
    names = {variable.law.name for variable, _ in members if variable.law}
    whole_family = any(indices.is_closing_name(root) for _, places in members for p in places for root in p.free)
    if names == {"Normal"} and all(_is_entry(atom) and is_natural(e) for atom, e in monomial):
        return _of_normals(monomial)
    if whole_family and names != {"any"} and (product := _of_product(monomial)) is not None:
        return product
    if names == {"any"} or (whole_family and names.isdisjoint(t.LAWS)):
        return _unknown(monomial, members)
    if len(members) == 1 and not whole_family:
        return _of_member(monomial, members[0])
    owners = [_members(atom) for atom, _ in monomial]
    if not whole_family and all(len(owner) == 1 for owner in owners):
        units = [single(tuple(f for f, owner in zip(monomial, owners, strict=True) if owner == [m])) for m in members]
        return _within_family(units, members)
    for member in members:
        if not member[1] and member[0].law and member[0].law.name in t.LAWS:
            fire(Rule.INDEPENDENCE)
            take_for_granted("the expectations exist")
            return expectation(_against_density(single(monomial), member))
    return _unknown(monomial, members)


def _of_normals(monomial: Monomial) -> Poly:
    def mean(atom: Atom) -> Poly:
        return _law(_members(atom)[0])[1][0].entry(_row(atom), None)

    def spread(a: Atom, b: Atom) -> Poly:
        one, other = _members(a)[0], _members(b)[0]
        return _same(one, other) * _law(one)[1][1].entry(_row(a), _row(b))

    if any(atom.kind == "chain" and atom.args[2].args[1] is not None for atom, _ in monomial):
        raise Stuck
    return gaussian.paired([atom for atom, e in monomial for _ in range(int(e))], mean, spread)


def _row(entry: Atom) -> Poly | None:
    return entry.args[0] if entry.kind == "chain" else None


def _same(one: Member, other: Member) -> Poly:
    return product_of([functions.delta(a - b) for a, b in zip(one[1], other[1], strict=True)])


def _moved(p: Poly, variable: t.Var, places: tuple[Poly, ...]) -> Poly:
    """With every member of the family replaced by one of them."""

    def change(atom: Atom) -> Poly | Matrix | None:
        if atom.kind == "symbol" and atom.data == variable:
            return declarations.symbol(variable, places)
        if atom.kind == "matrix" and atom.data == variable:
            return chains.of_word((Link(make("matrix", variable, (*atom.args[:2], *places))),))
        return None

    return rebuild.rewrite(p, variable, change)


def _within_family(units: list[Poly], members: list[Member]) -> Poly:
    """A moment is a sum of products of cumulants, and a cumulant is zero unless all its members coincide."""
    if len(units) > _MOST_MEMBERS:
        raise Stuck
    fire(Rule.INDEPENDENCE)

    def splits(group: tuple[int, ...]) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
        chosen = (c for count in range(len(group)) for c in combinations(group[1:], count))
        return [((group[0], *c), tuple(k for k in group[1:] if k not in c)) for c in chosen]

    @cache
    def together(group: tuple[int, ...], at: int) -> Poly:
        return expectation(product_of([_moved(units[k], *members[at]) for k in group]))

    @cache
    def cumulant(group: tuple[int, ...]) -> Poly:
        lower = [cumulant(block) * together(rest, group[0]) for block, rest in splits(group) if rest]
        return together(group, group[0]) - total(lower)

    @cache
    def moment(group: tuple[int, ...]) -> Poly:
        parts = []
        for block, rest in splits(group):
            if coincide := product_of([_same(members[block[0]], members[k]) for k in block[1:]]):
                parts.append(coincide * cumulant(block) * (moment(rest) if rest else ONE))
        return total(parts)

    return moment(tuple(range(len(units))))


def _of_member(monomial: Monomial, member: Member) -> Poly:
    name, parameters = _law(member)
    if name not in t.LAWS:
        if name == "iid" and member[1]:
            member = (member[0], tuple(ONE for _ in member[1]))
            moved = _moved(single(monomial), *member)
            return total([_unknown(m, [member]) * rest for m, rest in moved.collect(_is_random).items()])
        return _unknown(monomial, [member])
    if name in t.OVER_CATEGORIES:
        return _over_categories(monomial, member, parameters[-1])
    (atom, exponent), *others = monomial
    if not others and atom.kind == "symbol" and is_natural(exponent):
        known = laws.moment(name, [parameter.whole.cell for parameter in parameters], int(exponent))
        if known is not None:
            return known
    return _against_density(single(monomial), member)


def _over_categories(monomial: Monomial, member: Member, shares: Grid) -> Poly:
    """A sum over the categories; for a vector, its mean and covariance give the moments of the first two orders."""
    variable, places = member
    assert variable.law is not None
    fire(Rule.MOMENTS)
    converter = declarations.declared(variable, places)
    if not variable.dims:
        (atom,) = declarations.symbol(variable, places).atoms()
        category = indices.fresh_index(ONE, converter.scalar(variable.law.parameters[0].shape[0]))
        body = rebuild.substitute(single(monomial), {atom: category.poly})
        return sums.sum_over([category], body * shares.entry(category.poly, None))
    if variable.law.name == "Dirichlet" and (share := _share_in_logarithm(monomial)):
        weights = variable.law.parameters[0]
        whole = converter.scalar(over_entries(t.Sum, lambda weight: weight, weights))
        return functions.apply("digamma", (shares.entry(_row(share), None),)) - functions.apply("digamma", (whole,))
    if not all(_is_entry(atom) and is_natural(e) for atom, e in monomial) or sum(e for _, e in monomial) > 2:
        raise Stuck
    law = t.DISTRIBUTIONS[variable.law.name]
    mean, spread = (converter.grid(moment(*variable.law.parameters)) for moment in (law.mean, law.variance))
    rows = [_row(atom) for atom, e in monomial for _ in range(int(e))]
    return product_of([mean.entry(row, None) for row in rows]) + (spread.entry(*rows) if rows[1:] else ZERO)


def _share_in_logarithm(monomial: Monomial) -> Atom | None:
    """The entry x_k, if the monomial is log x_k."""
    (atom, exponent), *others = monomial
    if others or exponent != 1 or atom.kind != "log":
        return None
    return next((entry for entry in atom.args[0].atoms() if _is_entry(entry) and entry.poly == atom.args[0]), None)


def _against_density(p: Poly, member: Member) -> Poly:
    variable, places = member
    name, parameters = _law(member)
    if name in t.OVER_CATEGORIES:
        raise Stuck
    if not variable.dims:
        (atom,) = declarations.symbol(variable, places).atoms()
        return _averaged(p, atom, name, [parameter.whole.cell for parameter in parameters])
    if name != "Normal" or not signs.positive(parameters[1].determinant()):
        raise Stuck
    point = indices.fresh_variable(t.Var("x", variable.dims))
    letter = make("matrix", point, (parameters[0].whole.rows, None))
    vector = chains.unpacked(letter)
    p = rebuild.rewrite(p, variable, lambda atom: vector if atom.kind == "matrix" and atom.data == variable else None)
    return gaussian.over_space(p * laws.density(name, parameters, Grid([[vector]])), letter)


def _averaged(p: Poly, atom: Atom, name: str, values: list[Poly]) -> Poly:
    """The expectation over one atom, which has the named law."""
    fire(Rule.MOMENTS)
    if name == "Bernoulli":
        yes, no = (rebuild.substitute(p, {atom: value}) for value in (ONE, ZERO))
        return yes * values[0] + no * (ONE - values[0])
    if any(signs.sign(value) & ~mask for value, mask in laws.requirements(name, values)):
        raise Stuck
    low, high = laws.support(name, values)
    endless = infinite_side(high)
    x = indices.fresh_index(low, None if endless else high) if name in laws.DISCRETE else None
    x = x or integrals.variable_between(low, high)
    weight = laws.density(name, [Grid([[Matrix(value)]]) for value in values], Grid([[Matrix(x.poly)]]))
    body = rebuild.substitute(p, {atom: x.poly}) * weight
    if name not in laws.DISCRETE:
        return integrals.integrate(body, x, low, high)
    return closed_sums.series(x, body) if endless else sums.sum_over([x], body)


def _by_law_of_sum(monomial: Monomial) -> Poly | None:
    """If a family enters only through the sum of its members, that sum is one variable of a known law."""
    p = single(monomial)
    for atom in descendants(p):
        summands = list(atom.args[0].terms) if atom.kind == "sum" and len(atom.args) == 2 else []
        if len(summands) != 1 or len(summands[0]) != 1:
            continue
        ((inner, degree),) = summands[0]
        if inner.kind != "symbol" or not inner.data.law or inner.args != (atom.args[1].poly,):
            continue
        name, parameters = _law(_member(inner))
        if name in t.OVER_CATEGORIES:
            continue
        values = [parameter.whole.cell for parameter in parameters]
        if degree == 2 and name == "Normal" and not values[0] and signs.positive(values[1]):
            name, values = "Gamma", [ONE * powers.HALF, powers.power(values[1] * 2, -1)]
        elif degree != 1:
            continue
        count = sums.count(atom.args[1])
        if any(atom.args[1] in value.free for value in values) or not signs.positive(count):
            continue
        stand_in = indices.fresh_real(ZERO if name in ("Gamma", "Exponential", "ChiSquared") else None)
        try:
            body = rebuild.substitute(p, {atom: stand_in.poly})
            if inner.data not in body.free and atom.free <= p.free:
                return expectation(_averaged(body, stand_in, *laws.of_sum(name, values, count)))
        except Stuck:
            continue
    return None


def _of_product(monomial: Monomial) -> Poly | None:
    """E exp(Σ f(X_n)) and E Π f(X_n) are products of expectations."""
    index, body = None, ONE
    for atom, exponent in monomial:
        parts = atom.args[0].collect(_is_random) if atom.kind == "exp" else {((atom, 1),): ONE}
        ((inside, scale),) = parts.items()
        binder = inside[0][0]
        expected = "sum" if atom.kind == "exp" else "product"
        if len(inside) > 1 or inside[0][1] != 1 or binder.kind != expected or len(binder.args) != 2:
            return None
        term, (own,) = rebuild.opened(binder)
        index = index or own
        if own.args != index.args or any(map(_is_random, own.args)):
            return None
        term = rebuild.renamed(term, own, index)
        body *= powers.exp(term * scale * exponent) if atom.kind == "exp" else powers.power(term, exponent)
    if index is None or any(places != (index.poly,) or v.law.name == "any" for v, places in _members(body)):  # type: ignore[union-attr]
        return None
    fire(Rule.INDEPENDENCE)
    return products.product_over(index, expectation(body))


def _unknown(monomial: Monomial, members: list[Member]) -> Poly:
    """An expectation that stays. That of one or two vectors is a letter, so that it joins matrix products."""
    if any(variable.law and variable.law.name in t.LAWS for variable, _ in members):
        raise Stuck
    hidden = [variable for variable, _ in members]
    if not all(_is_entry(atom) and is_natural(e) for atom, e in monomial):
        take_for_granted("the expectations exist")
        return make("mean", None, (single(monomial),), hidden).poly
    entries = [atom for atom, e in monomial if atom.kind == "chain" for _ in range(int(e))]
    slots = [slot for atom in entries for slot in atom.args[:2] if slot is not None]
    if len(slots) not in (1, 2):
        return make("mean", None, (single(monomial),), hidden).poly
    cell = single(tuple(factor for factor in monomial if factor[0].kind != "chain"))
    axes: list[Atom | None] = []
    for atom in entries:
        word = chains.word_of(atom)
        own = indices.axis(word[0].rows), indices.axis(word[0].columns)
        cell *= chains.chain(word, *map(indices.slot, own))
        axes += filter(None, own)
    return chains.folded(Matrix(cell, *axes), "moment", hidden).at(slots[0], slots[-1])
