"""Sums, inner products and expectations as averages over one sample.

A product of two averages is an average over two independent samples. So an expression of degree two in averages is not
negative if its summand, made symmetric in the two samples, is not. That proves Cauchy–Schwarz and its kin.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from derive import terms as t
from derive.prove.convert import Converter
from derive.prove.normal import chains, declarations, indices, powers, rebuild, signs, sums
from derive.prove.normal.chains import Link
from derive.prove.normal.form import ONE, Atom, Poly, is_natural, make, product_of, total

# For each atom that is an average: what is averaged, at the first sample and at the second.
Averages = dict[Atom, tuple[Poly, Poly]]


def summand(p: Poly, averages: Averages) -> Poly | None:
    """What `p` is the average of."""
    parts = []
    for monomial, scale in p.collect(averages.__contains__).items():
        if not all(is_natural(exponent) for _, exponent in monomial) or sum(e for _, e in monomial) > 2:
            return None
        parts.append(([averages[atom] for atom, exponent in monomial for _ in range(int(exponent))], scale))
    degree = max(len(factors) for factors, _ in parts)
    orders = [(0, 1), (1, 0)][:degree]
    values = [product_of([f[k] for f, k in zip(factors, order, strict=False)]) * scale for factors, scale in parts for order in orders]
    return total(values) if degree else None


def in_normal_form(p: Poly) -> Iterator[Averages]:
    """For each range, the atoms that are sums over it."""
    by_range: dict[tuple[Poly, Poly], Averages] = {}
    samples: dict[tuple[Poly, Poly], list[Atom]] = {}
    for atom in p.atoms():
        if (found := _opened(atom)) and signs.positive(count := sums.count(found[0])):
            index, body = found
            pair = samples.setdefault(index.args, [indices.fresh_like(index) for _ in range(2)])
            first, second = (rebuild.renamed(body, index, sample) * count for sample in pair)
            by_range.setdefault(index.args, {})[atom] = first, second
    yield from by_range.values()


def _opened(atom: Atom) -> tuple[Atom, Poly] | None:
    if atom.kind == "sum":
        body, (index, *others) = rebuild.opened(atom)
        return index, sums.sum_over(others, body)
    word = chains.word_of(atom) if atom.kind in ("chain", "trace") else ()
    if word and atom.kind == "trace":
        index = indices.fresh_index(ONE, word[0].rows)
        return index, chains.chain(word, index.poly, index.poly)
    if len(word) == 2 and not any(atom.args[:2]):
        index = indices.fresh_index(ONE, word[0].columns)
        return index, chains.chain(word[:1], None, index.poly) * chains.chain(word[1:], index.poly, None)
    return None


def of_term(term: t.Term) -> Iterator[tuple[Poly, Averages]]:
    """The term with its outermost sums, or expectations, kept whole."""
    plain = Converter()
    groups: dict[object, list[t.Term]] = {}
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
            bodies = partial(_integrands, [{}, {}])  # type: ignore[assignment]
        for part in parts:
            first, second = bodies(part)
            whole = indices.fresh_real()
            if signs.nonnegative(first) or signs.nonnegative(plain.scalar(part)) or _is_square(first):
                signs.suppose(whole.poly, signs.NONNEGATIVE & signs.sign(plain.scalar(part)))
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
