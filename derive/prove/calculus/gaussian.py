"""Gaussian moments, and integrals over a whole vector space."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from derive import terms as t
from derive.prove.calculus import derivatives, integrals
from derive.prove.normal import chains, indices, matrices, powers, rebuild, sums
from derive.prove.normal.chains import Matrix
from derive.prove.normal.form import ONE, ZERO, Atom, Poly, is_natural, make, pi, product_of, single, total, without
from derive.prove.normal.powers import HALF
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire


def paired(entries: list[Atom], mean: Callable[[Atom], Poly], spread: Callable[[Atom, Atom], Poly]) -> Poly:
    """The expected product of jointly normal variables: each stands for its mean, or is paired with another."""
    fire(Rule.ISSERLIS if len(entries) > 1 else Rule.MOMENTS)
    mean, spread = cache(mean), cache(spread)

    @cache
    def moment(left: tuple[Atom, ...]) -> Poly:
        if not left:
            return ONE
        first, rest = left[0], left[1:]
        pairs = [spread(first, other) * moment(rest[:k] + rest[k + 1 :]) for k, other in enumerate(rest)]
        return total([mean(first) * moment(rest), *pairs])

    return moment(tuple(entries))


def at_point(p: Poly, vector: Atom, value: Matrix) -> Poly:
    return rebuild.rewrite(p, vector.data, lambda atom: value if atom is vector else None)


def quadratic(p: Poly, vector: Atom) -> tuple[Matrix, Matrix, Poly]:
    """H, b and c with p = ½ xᵀHx + bᵀx + c."""
    if not all(_is_polynomial(atom, e, vector.data) for monomial in p.terms for atom, e in monomial):
        raise Stuck
    slope = derivatives.gradient(p, vector)
    second = derivatives.gradient(slope.cell, vector)
    if vector.data in second.cell.free:
        raise Stuck
    origin = Matrix(ZERO, indices.axis(vector.args[0]))
    linear = slope.holding(at_point(slope.cell, vector, origin))
    return Matrix(second.cell, slope.row, second.row), linear, at_point(p, vector, origin)


def _is_polynomial(atom: Atom, exponent: object, root: t.Var) -> bool:
    if root not in atom.free:
        return True
    if atom.kind == "sum":
        inner = all(_is_polynomial(a, e, root) for monomial in atom.args[0].terms for a, e in monomial)
    else:
        inner = atom.kind == "chain" and all(k.kind == "matrix" or root not in k.free for k in atom.args[2:])
    return inner and is_natural(exponent)  # type: ignore[arg-type]


def over_space(p: Poly, vector: Atom) -> Poly:
    """The integral over all values of the vector."""
    root = vector.data
    parts = []
    for kernel, rest in p.collect(lambda atom: root in atom.free and not _is_polynomial(atom, 1, root)).items():
        mixture = next((atom for atom, exponent in kernel if atom.kind == "sum" and exponent == 1), None)
        if mixture is not None:
            body, bounds = rebuild.opened(mixture)
            parts.append(sums.sum_over(bounds, over_space(body * without(kernel, mixture) * rest, vector)))
        elif (
            kernel and all(atom.kind == "exp" for atom, _ in kernel) and not integrals.is_unknown(single(kernel), root)
        ):
            parts.append(_gaussian(powers.exponent_of(kernel), rest, vector))
        else:
            groups = (single(kernel) * rest).collect(lambda atom: root in atom.free)
            parts += [_left_standing(single(monomial), vector) * scale for monomial, scale in groups.items()]
    return total(parts)


def completed_square(exponent: Poly, vector: Atom) -> tuple[Matrix, Matrix, Poly]:
    """P, m and c with exponent = -½ (x - m)ᵀ P (x - m) + c, and P positive definite."""
    precision, linear, height = quadratic(-exponent, vector)
    if not matrices.is_definite(precision):
        raise Stuck
    centre = matrices.inverse(precision).times(linear)
    return precision, centre.holding(-centre.cell), linear.transposed().times(centre).cell * HALF - height


def _gaussian(exponent: Poly, factor: Poly, vector: Atom) -> Poly:
    precision, centre, height = completed_square(exponent, vector)
    fire(Rule.GAUSSIAN)
    volume = powers.general_power(pi() * 2, vector.args[0] * HALF) * powers.power(
        matrices.determinant(precision), -HALF
    )
    return volume * powers.exp(height) * _average(factor, vector, centre, matrices.inverse(precision))


def _average(p: Poly, vector: Atom, centre: Matrix, spread: Matrix) -> Poly:
    root = vector.data
    parts = []
    for monomial, scale in p.collect(lambda atom: root in atom.free).items():
        if not all(_is_polynomial(atom, exponent, root) for atom, exponent in monomial):
            raise Stuck
        bounds, factors = [], []
        for atom in [atom for atom, exponent in monomial for _ in range(int(exponent))]:
            if atom.kind == "sum":
                body, inner = rebuild.opened(atom)
                pieces = [body]
            else:
                inner, pieces = chains.exploded(atom, lambda letter: letter is vector)
            bounds += inner
            factors += pieces
        if bounds:
            value = sums.sum_over(bounds, _average(product_of(factors), vector, centre, spread))
        else:
            entries = [atom for factor in factors for atom in factor.atoms()]
            value = paired(entries, lambda a: centre.at(a.args[0], None), lambda a, b: spread.at(a.args[0], b.args[0]))
        parts.append(value * scale)
    return total(parts)


def _left_standing(p: Poly, vector: Atom) -> Poly:
    integrals.grant_convergence(p, vector.data)
    name = make("matrix", t.Var(f"?{p.height}", vector.data.dims), vector.args)
    if name.data in p.free:
        raise Stuck
    return make("integral", "space", (at_point(p, vector, chains.unpacked(name)), name), (name.data,)).poly
