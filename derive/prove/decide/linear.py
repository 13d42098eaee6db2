"""Solving an equation that is linear in a scalar, a vector or a matrix."""

from __future__ import annotations

from functools import reduce

from derive.prove.calculus import derivatives, gaussian
from derive.prove.identities import words
from derive.prove.normal import chains, facts, indices, matrices, powers, rebuild, signs
from derive.prove.normal.chains import Matrix
from derive.prove.normal.factors import cancelled
from derive.prove.normal.form import ZERO, Poly, descendants, quotient, single
from derive.prove.scope import Stuck
from derive.terms import Var


def solution(gap: Matrix, unknown: Matrix, root: Var) -> Matrix:
    """The value of the unknown at which `gap` is zero."""
    if unknown.row is None and unknown.column is None:
        return Matrix(_scalar(gap, unknown.cell, root))
    gap = matrices.scalar_part(gap)[1]
    if unknown.row is None:
        return solution(gap, unknown.transposed(), root).transposed()
    return _vector(gap, unknown, root) if unknown.column is None else _matrix(gap, unknown, root)


def _scalar(gap: Matrix, unknown: Poly, root: Var) -> Poly:
    factors = [(atom, e) for atom, e in powers.factored(gap.cell)[1].items() if e > 0 and root in atom.free]
    candidates = [powers.inside(atom) for atom, _ in factors if not signs.nonzero(powers.inside(atom))]
    if len(candidates) != 1 or any(index in candidates[0].free for index in gap[1:]):
        raise Stuck
    groups = candidates[0].collect(lambda atom: root in atom.free)
    rest = groups.pop((), ZERO)
    if len(groups) != 1:
        raise Stuck
    ((monomial, slope),) = groups.items()
    value = cancelled(-powers.divide(rest, slope))
    (atom, exponent), *others = monomial
    if all(a.kind == "exp" for a, _ in monomial) and not signs.nonpositive(value):
        return _scalar(Matrix(powers.exponent_of(monomial) - powers.log(value)), unknown, root)
    if others:
        raise Stuck
    if atom.kind == "log" and exponent == 1 and signs.positive(atom.args[0]):
        return _scalar(Matrix(atom.args[0] - powers.exp(value)), unknown, root)
    if atom.poly != unknown or (exponent != 1 and (not signs.nonnegative(unknown) or signs.negative(value))):
        raise Stuck
    if exponent != 1:
        for factor in powers.factored(value)[1] if len(value.terms) > 1 else ():
            if factor.kind == "base" and signs.nonnegative(powers.divide(value, factor.args[0])):
                facts.suppose(factor.args[0], signs.NONNEGATIVE)
    return powers.power(value, quotient(1, exponent))


def _vector(gap: Matrix, unknown: Matrix, root: Var) -> Matrix:
    gap = gap.transposed() if gap.row is None else gap
    (link,) = chains.as_word(unknown) or ()
    slope = derivatives.gradient(gap.cell, link.letter)
    if gap.column is not None or gap.rows != unknown.rows or root in slope.cell.free or link.transposed:
        raise Stuck
    rest = gaussian.at_point(-gap.cell, link.letter, Matrix(ZERO, indices.axis(unknown.rows)))
    return matrices.inverse(Matrix(slope.cell, gap.row, slope.row)).times(gap.holding(rest))


def _matrix(gap: Matrix, unknown: Matrix, root: Var) -> Matrix:
    """Clear the unknown's inverse at either end; what is left must be A X B = C."""
    gap = gap.holding(rebuild.refreshed(gap.cell, words.fold_families))
    for _ in range(2):
        ends = [word[0] for word in _words(gap) if word[0].letter.data == root and word[0].power < 0]
        gap = (chains.of_word(chains.inverted((ends[0],))).times(gap) if ends else gap).transposed()
    sides: list[tuple[Poly, chains.Word, chains.Word]] = []
    rest, turned = ZERO, set()
    for monomial, scale in gap.cell.collect(lambda atom: gap.varies(atom) or root in atom.free).items():
        if root not in single(monomial).free:
            rest -= single(monomial) * scale
            continue
        word = chains.as_word(gap.holding(single(monomial))) or ()
        places = [place for place, link in enumerate(word) if root in link.letter.free]
        if len(places) != 1 or word[places[0]].letter.data != root or word[places[0]].power != 1:
            raise Stuck
        turned.add(word[places[0]].transposed)
        sides.append((scale, word[: places[0]], word[places[0] + 1 :]))
    if len(turned) != 1:
        raise Stuck
    result = _undone(sides, gap.holding(rest))
    return result.transposed() if turned.pop() else result


def _words(matrix: Matrix) -> list[chains.Word]:
    """The words that start at the row."""
    found = []
    for atom in descendants(matrix.cell):
        if atom.kind == "chain":
            versions = zip(atom.args[:2], (chains.word_of(atom), chains.reverse(chains.word_of(atom))), strict=True)
            found += [word for slot, word in versions if slot == indices.slot(matrix.row)]
    return found


def _undone(sides: list[tuple[Poly, chains.Word, chains.Word]], value: Matrix) -> Matrix:
    if len({right for _, _, right in sides}) > 1:
        if len({left for _, left, _ in sides}) > 1:
            raise Stuck
        turned = [(scale, chains.reverse(right), chains.reverse(left)) for scale, left, right in sides]
        return _undone(turned, value.transposed()).transposed()
    lefts = [chains.of_word(left) if left else chains.identity(value.rows) for _, left, _ in sides]
    right = chains.of_word(sides[0][2]) if sides[0][2] else chains.identity(value.columns)
    if any(factor.rows != factor.columns for factor in (*lefts, right)):
        raise Stuck
    left = reduce(Matrix.plus, [m.holding(m.cell * side[0]) for m, side in zip(lefts, sides, strict=True)])
    result = matrices.inverse(left).times(value).times(matrices.inverse(right))
    return result.holding(words.unfolded(result.cell))
