"""Sums, inner products and expectations as averages over one sample.

A product of two averages is an average over two independent samples. So an expression of degree two in averages is not
negative if its summand, made symmetric in the two samples, is not. That proves Cauchy–Schwarz and its kin.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from derive import terms as t
from derive.prove.convert.converter import Converter
from derive.prove.normal import chains, declarations, facts, indices, powers, rebuild, signs, sums
from derive.prove.normal.chains import Link
from derive.prove.normal.form import HALF, ONE, Atom, Poly, descendants, is_natural, make, product_of, single, total

# For each atom that is an average: what is averaged, at the first sample and at the second.
Averages = dict[Atom, tuple[Poly, Poly]]


def summand(p: Poly, averages: Averages) -> Poly | None:
    """What `p` is the average of."""
    if any(not p.free.isdisjoint(first.free ^ second.free) for first, second in averages.values()):
        return None  # the samples are in use already
    parts = []
    for monomial, scale in p.collect(averages.__contains__).items():
        if not all(is_natural(exponent) for _, exponent in monomial) or sum(e for _, e in monomial) > 2:
            return None
        parts.append(([averages[atom] for atom, exponent in monomial for _ in range(int(exponent))], scale))
    degree = max([len(factors) for factors, _ in parts], default=0)
    orders = [(0, 1), (1, 0)][:degree]
    values = [
        product_of([f[k] for f, k in zip(factors, order, strict=False)]) * scale
        for factors, scale in parts
        for order in orders
    ]
    return total(values) if degree else None


def padded(p: Poly, one: Atom) -> Poly:
    """Times powers of a sum that is 1, until each term has as many sums as any."""
    groups = p.collect(lambda atom: atom.kind == "sum")
    degrees = {monomial: int(sum(e for _, e in monomial)) for monomial in groups}
    top = max(degrees.values(), default=0)
    return total([single(m) * scale * one.poly ** (top - degrees[m]) for m, scale in groups.items()])


def in_normal_form(p: Poly) -> Iterator[Averages]:
    """For each range, or pair of ranges, the atoms that are sums over it."""
    by_range: dict[object, Averages] = {}
    samples: dict[object, list[list[Atom]]] = {}
    for atom in p.atoms():
        for bounds, body in _opened(atom):
            if signs.positive(count := product_of(map(sums.count, bounds))):
                key = tuple(bound.args for bound in bounds)
                pair = samples.setdefault(key, [[*map(indices.fresh_like, bounds)] for _ in range(2)])
                values = ({old: new.poly for old, new in zip(bounds, sample, strict=True)} for sample in pair)
                first, second = (rebuild.substitute(body, value) * count for value in values)
                by_range.setdefault(key, {})[atom] = first, second
    yield from by_range.values()
    copies: list[dict[t.Var, t.Var]] = [{}, {}]
    means = [atom for atom in p.atoms() if atom.kind == "mean"]
    if means:
        yield {atom: (_copied(atom.args[0], copies[0]), _copied(atom.args[0], copies[1])) for atom in means}


def _opened(atom: Atom) -> Iterator[tuple[list[Atom], Poly]]:
    if atom.kind == "sum":
        body, bounds = rebuild.opened(atom)
        yield bounds[:1], sums.sum_over(bounds[1:], body)
        if len(bounds) > 1:
            yield bounds, body
    if atom.kind not in ("chain", "trace") or any(atom.args[:2]):
        return
    word = chains.word_of(atom)
    half = len(word) // 2
    left, right = word[:half], word[half:]
    if atom.kind == "trace":
        ends = [indices.fresh_index(ONE, size) for size in (word[0].rows, word[half].rows)]
        yield ends[:1], chains.chain(word, ends[0].poly, ends[0].poly)
        body = chains.chain(left, ends[0].poly, ends[1].poly) * chains.chain(right, ends[1].poly, ends[0].poly)
        yield ends[::-1] if word[0].transposed else ends, body
        return
    middle = word[half]
    if len(word) % 2 and chains.has_trait(middle.letter, "positive semidefinite"):
        root = middle._replace(power=middle.power * HALF)
        left, right = (*left, root), (root, *right[1:])
    index = indices.fresh_index(ONE, middle.rows)
    yield [index], chains.chain(left, None, index.poly) * chains.chain(right, index.poly, None)


def with_one_term(p: Poly) -> Iterator[Poly]:
    """With a sum of terms that are not negative written as one of them, and a rest that is not negative."""
    atoms = [atom for atom in descendants(p) if indices.is_visible(atom)]
    for atom in atoms:
        if atom.kind == "sum" and len(atom.args) == 2 and signs.nonnegative(atom.args[0]):
            body, (index,) = rebuild.opened(atom)
            rest = indices.fresh_real()
            facts.suppose(rest.poly, signs.NONNEGATIVE)
            for place in [other.poly for other in atoms if other.kind in ("symbol", "bound")]:
                if signs.is_integer(place) and place not in index.args and sums.in_range(place, index):
                    yield rebuild.substitute(p, {atom: rebuild.substitute(body, {index: place}) + rest.poly})
            yield from _with_square_half_open(p, atom)


def _with_square_half_open(p: Poly, atom: Atom) -> Iterator[Poly]:
    """The summand, with one factor of the sum's square left as a sum."""
    squared = Poly({monomial: c for monomial, c in p.terms.items() if (atom, 2) in monomial})
    stand_in = indices.fresh_real()
    halved = p - squared + squared * powers.divide(stand_in.poly, atom.poly)
    for means in in_normal_form(p) if squared else ():
        if atom in means and (value := summand(halved, means)) is not None:
            yield rebuild.substitute(value, {stand_in: atom.poly})


def of_term(term: t.Term) -> Iterator[tuple[Poly, Averages]]:
    """The term with its outermost sums, or expectations, kept whole."""
    plain = Converter()
    groups: dict[tuple[Poly, Poly] | None, list[t.Term]] = {}
    for part in dict.fromkeys(_outermost(term)):
        key = (plain.scalar(part.low), plain.scalar(part.high)) if isinstance(part, t.Sum) else None
        groups.setdefault(key, []).append(part)
    for key, parts in groups.items():
        converter, averages = Converter(sure=False), {}
        if isinstance(key, tuple):
            pair = [indices.fresh_index(*key) for _ in range(2)]
            if not signs.positive(count := sums.count(pair[0])):
                continue
            bodies = partial(_summands, pair, count)
        else:
            bodies = partial(_integrands, [{}, {}])
        for part in parts:
            first, second = bodies(part)
            whole = indices.fresh_real()
            if signs.nonnegative(first) or signs.nonnegative(plain.scalar(part)) or _is_square(first):
                facts.suppose(whole.poly, signs.NONNEGATIVE & signs.sign(plain.scalar(part)))
            converter.values[part] = whole.poly
            averages[whole] = first, second
        yield converter.scalar(term), averages


def _is_square(p: Poly) -> bool:
    scale, factors = powers.factored(p)
    return scale > 0 and all(e % 2 == 0 or signs.nonnegative(powers.inside(atom)) for atom, e in factors.items())


def _outermost(term: t.Term) -> Iterator[t.Term]:
    if not term.shape and isinstance(term, t.Expect | t.Covariance | t.Sum) and t.INFINITY not in term.children:
        yield term
    elif isinstance(term, t.Add | t.Mul | t.Div | t.Pow | t.Apply | t.Named):
        for child in term.children:
            yield from _outermost(child)


def _summands(pair: list[Atom], count: Poly, part: t.Term) -> list[Poly]:
    assert isinstance(part, t.Sum)
    return [Converter({part.variable: index.poly}, False).scalar(part.body) * count for index in pair]


def _integrands(copies: list[dict[t.Var, t.Var]], part: t.Term) -> list[Poly]:
    if isinstance(part, t.Covariance):
        body = t.Mul(tuple(t.sub(side, t.Expect(side)) for side in (part.left, part.right)))
    else:
        body = part.children[0]  # type: ignore[assignment]
    value = Converter(sure=False).scalar(body)
    return [_copied(value, copy) for copy in copies]


def _copied(p: Poly, copy: dict[t.Var, t.Var]) -> Poly:
    """With each random variable replaced by one that is not random."""
    for root in sorted(filter(declarations.is_random, p.free), key=lambda variable: variable.name):
        if root not in copy:
            copy[root] = indices.fresh_variable(root, law=None)
        p = rebuild.rewrite(p, root, _renaming(root, copy[root]))
    return p


def _renaming(old: t.Var, new: t.Var) -> Callable[[Atom], object]:
    def change(atom: Atom) -> object:
        if atom.kind == "symbol" and atom.data == old:
            return declarations.symbol(new, atom.args)
        if atom.kind == "matrix" and atom.data == old:
            return chains.of_word((Link(make("matrix", new, atom.args)),))
        return None

    return change
