"""Showing that a normal form is positive, or not negative: a short search among ways to bound it from below."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from derive.prove.calculus import gaussian
from derive.prove.decide import averages, extremes, rewrites, words, zero
from derive.prove.normal import chains, definite, matrices, powers, signs
from derive.prove.normal.chains import Link, Matrix
from derive.prove.normal.factors import cancelled
from derive.prove.normal.form import HALF, ONE, ZERO, Atom, Poly, descendants, product_of, total
from derive.prove.rules import Rule
from derive.prove.scope import current, fire, spend, succeeds

_DEPTH = 4


class Search:
    """`relations` are matrices known to be zero; `means` are the atoms that stand for averages."""

    def __init__(self, relations: tuple[Matrix, ...], means: averages.Averages) -> None:
        self.relations, self.means = relations, means

    def shows(self, p: Poly, strict: bool = False, depth: int = _DEPTH) -> bool:
        if not signs.sign(p) & (signs.NONPOSITIVE if strict else signs.NEGATIVE):
            fire(Rule.SIGNS)
            return True
        key, memo = (self, p, strict), current().memo
        if memo.get(key, -1) >= depth or signs.negative(p):
            return False
        spend(20 * len(p.terms))
        ways = [self._is_zero, self._by_factors]
        if depth:
            ways += [self._by_vector_square, self._by_averages, self._by_logs, self._by_square, self._by_squared_sides]
            ways += [self._by_cases, self._by_dropping, partial(extremes.by_derivative, self.shows)]  # type: ignore[list-item]
        if any(succeeds(way, p, strict, depth - 1) for way in ways):
            return True
        memo[key] = depth
        return False

    def _is_zero(self, p: Poly, strict: bool, depth: int) -> bool:
        return not strict and zero.is_zero(p, self.relations, 0)

    def _by_factors(self, p: Poly, strict: bool, depth: int) -> bool:
        """Leave out the factors whose sign is known."""
        scale, factors = powers.factored(p)
        unknown = []
        for atom, exponent in factors.items():
            mask = signs.raised(signs.sign(powers.inside(atom)), exponent)
            if mask & signs.NONZERO == signs.NONZERO or (strict and mask & signs.NIL):
                unknown.append(powers.inside(atom) ** (1 if signs.raised(signs.NEGATIVE, exponent) == signs.NEGATIVE else 2))
            elif mask & signs.NEGATIVE:
                scale = -scale
        rest = product_of(unknown) * (1 if scale > 0 else -1)
        if not scale or rest.terms.keys() == p.terms.keys():
            return False
        return self.shows(rest, strict, depth + 1)

    def _by_square(self, p: Poly, strict: bool, depth: int) -> bool:
        """a x² + b x + c is at least c - b²/4a."""
        tried = 0
        for atom in p.atoms():
            match p.coefficients(atom):
                case [c, b, a] if tried < 2 and (signs.positive(a) or (not strict and signs.nonnegative(a))):
                    tried += 1
                    fire(Rule.SQUARE)
                    # A discriminant is reached in one sure step, so a chain of them does not use up the depth.
                    further = depth + 1 if tried == 1 and a.number is not None else depth
                    if self.shows(a * c * 4 - b * b, strict, further) and (signs.positive(a) or self.shows(c, False, depth)):
                        return True
        return False

    def _by_vector_square(self, p: Poly, strict: bool, depth: int) -> bool:
        vectors = [a for a in descendants(p) if a.kind == "matrix" and a.args[1] is None and len(a.args) == 2]
        return any(succeeds(self._in_vector, p, vector, strict, depth) for vector in vectors[:3])

    def _in_vector(self, p: Poly, vector: Atom, strict: bool, depth: int) -> bool:
        curvature, slope, height = gaussian.quadratic(p, vector)
        if not curvature.cell:
            return False
        fire(Rule.SQUARE)
        if slope.cell and matrices.is_definite(curvature):
            least = height - slope.transposed().times(matrices.inverse(curvature)).times(slope).cell * HALF
            return self.shows(least, strict, depth)
        if slope.cell:
            return False
        is_nonzero = signs.positive(chains.chain((Link(vector, True), Link(vector)), None, None))
        for form in self._congruent(curvature):
            mask = definite.of_matrix(form)
            if not mask & signs.NEGATIVE:
                return self.shows(height, strict and not (is_nonzero and mask == signs.POSITIVE), depth)
        return False

    def _congruent(self, form: Matrix) -> Iterator[Matrix]:
        """Pᵀ M P is definite just when M is, for an invertible P. Each inverse in M offers one."""
        yield form
        for letter in matrices.letters_inverted(form.cell):
            if letter.args[0] == form.rows and rewrites.is_visible(letter):
                inner = chains.contents(letter)
                turned = inner.transposed().times(form).times(inner)
                with current().branch():
                    versions = list(words.reductions(turned.cell, words.inverse_relations(form.cell)))
                yield from map(turned.holding, versions[-1:])

    def _by_averages(self, p: Poly, strict: bool, depth: int) -> bool:
        for means in (self.means, *averages.in_normal_form(p)):
            summand = averages.summand(p, means)
            if summand is not None and succeeds(self.shows, summand, strict, depth):
                fire(Rule.TERMWISE)
                return True
        return False

    def _by_logs(self, p: Poly, strict: bool, depth: int) -> bool:
        """With the logarithms joined as c log R, use log R ≥ 1 - 1/R, or its form for determinants."""
        groups = p.collect(lambda atom: atom.kind == "log")
        rest = groups.pop((), ZERO)
        if not groups or any(len(monomial) != 1 or monomial[0][1] != 1 for monomial in groups):
            return False
        logs = {monomial[0][0]: scale for monomial, scale in groups.items()}
        units = [unit for scale in logs.values() for unit in (scale, -scale) if signs.positive(unit)]
        for unit in list(dict.fromkeys(units + [unit * HALF for unit in units]))[:4]:
            counts = {log: cancelled(powers.divide(scale, unit)).number for log, scale in logs.items()}
            if all(type(count) is int and abs(count) <= 4 for count in counts.values()):
                bound = _below_logs({log.args[0]: count for log, count in counts.items() if count})
                if succeeds(self.shows, rest + unit * bound, strict, depth):
                    fire(Rule.TANGENT)
                    return True
        return False

    def _by_squared_sides(self, p: Poly, strict: bool, depth: int) -> bool:
        """A ≥ B follows from A ≥ 0 and A² ≥ B²."""
        rooted = any(e.denominator == 2 or (atom.kind == "abs" and e == 1) for m in p.terms for atom, e in m)
        larger = total([part for part in p.parts() if signs.nonnegative(part)])
        if not rooted or not larger or len(p.terms) > 8:
            return False
        fire(Rule.SQUARED_SIDES)
        return self.shows(larger**2 - (larger - p) ** 2, strict, depth)

    def _by_cases(self, p: Poly, strict: bool, depth: int) -> bool:
        return zero.by_cases(p, lambda case: self.shows(case, strict, depth))

    def _by_dropping(self, p: Poly, strict: bool, depth: int) -> bool:
        """A term that is positive makes the inequality strict."""
        positive = [part for part in p.parts() if signs.positive(part)] if strict else []
        return any(succeeds(self.shows, p - part, False, depth) for part in positive[:3])


def _below_logs(counts: dict[Poly, int | Fraction]) -> Poly:
    """A lower bound of Σ count · log |argument|."""
    letters = {}
    for argument, count in counts.items():
        if (atom := argument.atom) and atom.kind == "det" and definite.of_letter(atom.args[0]) == signs.POSITIVE:
            letters[atom.args[0]] = count
    sizes = {letter.args[0] for letter in letters}
    symmetric = all(chains.has_trait(letter, "symmetric") for letter in letters)
    if len(letters) == len(counts) and len(sizes) == 1 and symmetric and sorted(letters.values()) in ([1], [-1], [-1, 1]):
        # The eigenvalues of a product of two definite matrices are positive.
        product = chains.identity(size := sizes.pop())
        for letter, count in letters.items():
            product = product.times(matrices.matrix_power(chains.unpacked(letter), -count))
        return size - product.trace()
    return ONE - product_of([powers.absolute_power(argument, -count) for argument, count in counts.items()])
