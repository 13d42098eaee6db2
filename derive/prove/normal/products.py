"""Finite products. A positive factor becomes the exponential of a sum of logarithms."""

from __future__ import annotations

from derive.prove.normal import indices, powers, rebuild, signs, sums
from derive.prove.normal.form import Atom, Poly, Rational, from_factors, make, product_of
from derive.prove.rules import Rule
from derive.prove.scope import fire

_MOST_WRITTEN_OUT = 40


def product_over(index: Atom, body: Poly) -> Poly:
    low, high = index.args
    length = (high - low + 1).number
    if length is not None and length <= _MOST_WRITTEN_OUT:
        return product_of([rebuild.substitute(body, {index: low + k}) for k in range(int(length))])
    fire(Rule.PRODUCT)
    if index not in body.free:
        return powers.general_power(body, sums.count(index))
    scale, factors = powers.factored(body)
    fixed = from_factors([(atom, e) for atom, e in factors.items() if index not in atom.free]) * scale
    parts = [powers.general_power(fixed, sums.count(index))]
    for atom, exponent in factors.items():
        if index in atom.free:
            parts.append(_of_factor(index, atom, exponent))
    return product_of(parts)


def _of_factor(index: Atom, atom: Atom, exponent: Rational) -> Poly:
    factor = powers.inside(atom)
    if signs.positive(factor):
        return powers.exp(sums.sum_over([index], powers.log(factor)) * exponent)
    if powers.is_power(atom) and index not in atom.args[0].free and _exponents_add(atom):
        return powers.power(powers.general_power(atom.args[0], sums.sum_over([index], atom.args[1])), exponent)
    if atom.kind == "abs":
        return powers.absolute_power(product_over(index, atom.args[0]), exponent)
    return powers.power(_closed(index, factor), exponent)


def _exponents_add(atom: Atom) -> bool:
    base, exponent = atom.args
    return signs.nonzero(base) or signs.nonnegative(exponent)


def _closed(index: Atom, factor: Poly) -> Poly:
    low, high = index.args
    if signs.nonnegative(high - low):
        last = high.number is None and high.offset > 0
        if last or (low.number is not None and -8 < low.offset < 1):
            rest = indices.fresh_index(low, high - 1) if last else indices.fresh_index(low + 1, high)
            end = rebuild.substitute(factor, {index: high if last else low})
            return end * product_over(rest, rebuild.renamed(factor, index, rest))
    (name,) = indices.closing_names(factor, [index])
    return make("product", None, (rebuild.renamed(factor, index, name), name), (name,)).poly
