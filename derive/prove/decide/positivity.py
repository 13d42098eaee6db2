"""Showing that a normal form is positive, or not negative: a short search among ways to bound it from below."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive import terms as t
from derive.prove.calculus import gaussian
from derive.prove.decide import averages, extremes, tangents
from derive.prove.identities import equations, trigonometry, words, zero
from derive.prove.normal import chains, declarations, definite, indices, matrices, powers, rebuild, signs
from derive.prove.normal.chains import Link, Matrix
from derive.prove.normal.factors import cancelled
from derive.prove.normal.form import HALF, ONE, ZERO, Atom, Poly, descendants, make, product_of, total
from derive.prove.rules import Rule
from derive.prove.scope import current, fire, spend, succeeds

_DEPTH = 4


class Search:
    """`known` are matrices known to be zero; `means` are the atoms that stand for averages."""

    def __init__(self, known: list[Matrix], means: averages.Averages) -> None:
        self.known, self.means = known, means
        self.relations: tuple[Matrix, ...] = ()

    def begins(self, p: Poly, strict: bool, depth: int = _DEPTH) -> bool:
        """As `shows`, with the known equations put in first."""
        with current().branch():
            (p,), self.relations = equations.used([p], self.known)
            return self.shows(p, strict, depth)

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
            ways += [self._by_exponents, self._by_logs, self._by_vector_square, self._by_averages, self._by_square]
            ways += [self._by_squared_sides, self._by_one_term, self._by_cases, self._by_spectrum, self._by_induction]
            ways += [self._by_cosine, self._by_dropping, partial(extremes.by_derivative, self.shows)]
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
                unknown.append(
                    powers.inside(atom) ** (1 if signs.raised(signs.NEGATIVE, exponent) == signs.NEGATIVE else 2)
                )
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
                    if self.shows(a * c * 4 - b * b, strict, further) and (
                        signs.positive(a) or self.shows(c, False, depth)
                    ):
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
            if letter.args[0] == form.rows and indices.is_visible(letter):
                inner = chains.contents(letter)
                turned = inner.transposed().times(form).times(inner)
                yield turned.holding(next(words.reductions(turned.cell, self.relations, [form.cell]), turned.cell))
        # M² = c M leaves a symmetric M the eigenvalues 0 and c, so it is a multiple of a projection.
        square = form.times(form)
        reduced = next(words.reductions(square.cell, self.relations), square.cell)
        if form.transposed().like(form) == form.cell:
            ratio = cancelled(powers.divide(reduced, form.like(square)))
            if not any(map(square.varies, ratio.atoms())) and signs.positive(ratio):
                yield form.holding(ZERO)

    def _by_spectrum(self, p: Poly, strict: bool, depth: int) -> bool:
        """A symmetric matrix is Q diag(λ) Qᵀ. If nothing else meets it, only its eigenvalues are left."""
        letters = [atom for atom in descendants(p) if atom.kind == "matrix"]
        if len(letters) != 1 or not chains.has_trait(letters[0], "symmetric") or not indices.is_visible(letters[0]):
            return False
        (letter,) = letters
        size = letter.args[0]
        domain = {signs.POSITIVE: t.POSITIVE, signs.NONNEGATIVE: t.NONNEGATIVE}.get(definite.of_letter(letter), t.REALS)
        family = indices.fresh_variable(t.Var("e", domain=domain, over=(t.Range(t.index("i")),)))
        turn = chains.unpacked(make("matrix", indices.fresh_variable(t.Var("Q", traits=("orthogonal",))), (size, size)))
        unit = chains.identity(size)
        assert unit.row is not None
        value = turn.times(unit.holding(unit.cell * declarations.symbol(family, (unit.row.poly,)))).times(
            turn.transposed()
        )
        fire(Rule.SPECTRUM)
        return self.shows(rebuild.Rewriter({letter: value}.get, None).poly(p), strict, depth)

    def _by_induction(self, p: Poly, strict: bool, depth: int) -> bool:
        """It holds at the least value of a sum's upper limit, and does not fall as that limit grows."""
        fire(Rule.INDUCTION)
        return any(
            self.shows(first, strict, depth) and self.shows(after - now, False, depth)
            for first, now, after in zero.induction_steps(p)
        )

    def _by_averages(self, p: Poly, strict: bool, depth: int) -> bool:
        # Weights that add up to 1 can make all the terms products of equally many sums.
        ones = [(known.cell + 1).atom or (ONE - known.cell).atom for known in self.known]
        for one in [None, *[atom for atom in ones if atom is not None and atom.kind == "sum"]]:
            padded = p if one is None else averages.padded(p, one)
            for means in (self.means, *averages.in_normal_form(padded)):
                summand = averages.summand(padded, means)
                if summand is not None and succeeds(self.shows, summand, strict, depth):
                    fire(Rule.TERMWISE)
                    return True
        return False

    def _by_one_term(self, p: Poly, strict: bool, depth: int) -> bool:
        """A sum of terms that are not negative is at least any one of them."""
        fire(Rule.TERMWISE)
        return any(succeeds(self.shows, version, strict, depth) for version in averages.with_one_term(p))

    def _by_logs(self, p: Poly, strict: bool, depth: int) -> bool:
        fire(Rule.TANGENT)
        return any(succeeds(self.shows, bound, strict, depth) for bound in tangents.below_logs(p)) or any(
            succeeds(self.begins, bound, strict, depth) for bound in tangents.below_summed_logs(p)
        )

    def _by_exponents(self, p: Poly, strict: bool, depth: int) -> bool:
        """Two positive products compare as their logarithms do."""
        parts = sorted(p.parts(), key=signs.negative)
        if len(parts) != 2 or not any(atom.kind == "exp" for atom in p.atoms()):
            return False
        larger, smaller = parts[0], -parts[1]
        fire(Rule.LOGARITHM)
        positive = signs.positive(larger) and signs.positive(smaller)
        return positive and self.shows(powers.log(larger) - powers.log(smaller), strict, depth)

    def _by_squared_sides(self, p: Poly, strict: bool, depth: int) -> bool:
        """A ≥ B follows from A ≥ 0 and A² ≥ B²."""
        rooted = any(e.denominator == 2 or (atom.kind == "abs" and e == 1) for m in p.terms for atom, e in m)
        larger = total([part for part in p.parts() if signs.nonnegative(part)])
        if not rooted or not larger or len(p.terms) > 8:
            return False
        fire(Rule.SQUARED_SIDES)
        return self.shows(larger**2 - (larger - p) ** 2, strict, depth)

    def _by_cosine(self, p: Poly, strict: bool, depth: int) -> bool:
        """A + B cos x ≥ 0 follows from A ≥ 0 and A² ≥ B² cos² x, in which only the sine is left."""
        for atom in p.atoms():
            match p.coefficients(atom) if trigonometry.is_wave(atom) and atom.data == "cos" else None:
                case [a, b]:
                    fire(Rule.SQUARED_SIDES)
                    return self.shows(a, strict, depth) and self.shows(a * a - (b * atom.poly) ** 2, strict, depth)
        return False

    def _by_cases(self, p: Poly, strict: bool, depth: int) -> bool:
        return zero.by_cases(p, lambda case: self.shows(case, strict, depth))

    def _by_dropping(self, p: Poly, strict: bool, depth: int) -> bool:
        """A term that is positive makes the inequality strict."""
        positive = [part for part in p.parts() if signs.positive(part)] if strict else []
        return any(succeeds(self.shows, p - part, False, depth) for part in positive[:3])
