"""Rewrites that are too costly for every product, and are tried only on what is left of a difference."""

from __future__ import annotations

from fractions import Fraction

from derive.prove.identities import algebraic, words
from derive.prove.normal import chains, definite, functions, indices, matrices, powers, rebuild, signs, sums
from derive.prove.normal.factors import cancelled, numerator
from derive.prove.normal.form import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Poly,
    Rational,
    descendants,
    pi,
    product_of,
    single,
    total,
    without,
)
from derive.prove.normal.indices import is_visible
from derive.prove.rules import Rule
from derive.prove.scope import current, fire


def summands_gathered(p: Poly) -> Poly:
    """Sums with the index in a denominator, put under one sign so that their fractions can be added."""
    gathered: dict[tuple[Poly, Poly], tuple[Atom, list[Poly]]] = {}
    rest = []
    for monomial, coefficient in p.terms.items():
        for atom, exponent in monomial:
            if atom.kind == "sum" and exponent == 1 and (place := _divided_index(atom)) is not None:
                body, bounds = rebuild.opened(atom)
                index = bounds.pop(place)
                shared, parts = gathered.setdefault(index.args, (index, []))
                body = rebuild.renamed(sums.sum_over(bounds, body), index, shared)
                parts.append(body * without(monomial, atom) * coefficient)
                break
        else:
            rest.append(Poly({monomial: coefficient}))
    if not gathered:
        return p
    fire(Rule.DENOMINATORS)
    return total(rest + [sums.sum_over([index], cancelled(total(parts))) for index, parts in gathered.values()])


def _divided_index(atom: Atom) -> int | None:
    divisors = [a for monomial in atom.args[0].terms for a, e in monomial if e < 0 and a.kind in ("base", "sum")]
    return next((k for k, bound in enumerate(atom.args[1:]) if any(bound in a.free for a in divisors)), None)


def exponents_compared(p: Poly) -> Poly:
    """Exponents with fractions in them may be equal without looking so."""
    groups = p.collect(lambda atom: atom.kind == "exp")
    if len(groups) < 2 or len(groups) > 24:
        return p
    classes: list[tuple[Poly, Poly]] = []
    parts = []
    for monomial, coefficient in groups.items():
        exponent = powers.exponent_of(monomial)
        for other, factor in classes:
            gap = exponent - other
            simple = cancelled(summands_gathered(gap))
            if simple != gap and not any(atom.kind == "exp" and atom.free for atom in powers.exp(simple).atoms()):
                fire(Rule.EXPONENTS)
                parts.append(factor * powers.exp(simple) * coefficient)
                break
        else:
            classes.append((exponent, single(monomial)))
            parts.append(single(monomial) * coefficient)
    return total(parts)


def gammas_halved(p: Poly) -> Poly:
    """Legendre's duplication formula, where both z and 2z occur."""
    found = [atom for atom in p.atoms() if atom.kind == "apply" and atom.data == "gamma"]
    values = {}
    for atom in found:
        z = atom.args[0] * HALF
        if z.free and signs.positive(z) and any((other.args[0] - z).number is not None for other in found):
            front = powers.divide(powers.general_power(ONE * 2, z * 2 - 1), powers.sqrt(pi()))
            values[atom] = front * functions.gamma(z) * functions.gamma(z + HALF)
            fire(Rule.GAMMA)
    return rebuild.substitute(p, values) if values else p


def gammas_aligned(p: Poly) -> Poly:
    """Gamma functions whose arguments differ by an integer, all written by the lowest."""
    found = [atom for atom in descendants(p) if atom.kind == "apply" and atom.data in ("gamma", "digamma")]
    found = sorted(filter(is_visible, found), key=lambda atom: atom.args[0].offset)
    values = {}
    for place, atom in enumerate(found):
        for lower in found[:place]:
            steps = (atom.args[0] - lower.args[0]).number
            if lower.data == atom.data and type(steps) is int and steps < 40:
                start = lower.args[0]
                if atom.data == "gamma":
                    values[atom] = lower.poly * functions.rising(start, steps)
                else:
                    values[atom] = lower.poly + total([powers.power(start + k, -1) for k in range(steps)])
                break
    if values:
        fire(Rule.GAMMA)
    return rebuild.substitute(p, values) if values else p


def gammas_reflected(p: Poly) -> Poly:
    """Euler's reflection formula, where both z and 1 - z occur."""
    found = {a.args[0]: a for a in p.atoms() if a.kind == "apply" and a.data == "gamma" and signs.positive(a.args[0])}
    values = {}
    for z, atom in found.items():
        if (other := found.get(ONE - z)) is not None and other not in values:
            values[atom] = powers.divide(pi(), functions.sin(pi() * z) * other.poly)
            fire(Rule.GAMMA)
    return rebuild.substitute(p, values) if values else p


def powers_merged(p: Poly) -> Poly:
    """b^x b^y = b^(x + y), for a base of either sign.

    At b = 0 that needs x and y not to be negative, as they are not in a power that the claim itself takes.
    """
    if not any(map(powers.is_unsplit_power, p.atoms())):
        return p

    def may_merge(atom: Atom, count: Rational) -> bool:
        if not powers.is_power(atom) or type(count) is not int:
            return False
        base, exponent = atom.args
        return signs.nonzero(base) or (count > 0 and (atom.args in current().powers or signs.nonnegative(exponent)))

    parts = []
    for monomial, coefficient in p.terms.items():
        merging = [(atom, count) for atom, count in monomial if may_merge(atom, count)]
        exponents: dict[Poly, Poly] = {}
        for atom, count in merging:
            exponents[atom.args[0]] = exponents.get(atom.args[0], ZERO) + atom.args[1] * count
        merged = product_of([powers.general_power(base, exponent) for base, exponent in exponents.items()])
        parts.append(merged * without(monomial, *[atom for atom, _ in merging]) * coefficient)
    fire(Rule.POWERS)
    return total(parts)


def sizes_related(p: Poly) -> Poly:
    """If a / b is known not to be negative, as it is under a root, then |a| = |b| a / b."""
    sizes = {atom.args[0]: atom for atom in descendants(p) if atom.kind == "abs" and is_visible(atom)}
    if len(sizes) < 2:
        return p
    for fact, mask in list(current().facts.items()):
        if mask & signs.NONZERO not in (signs.POSITIVE, signs.NEGATIVE) or not fact.free <= p.free:
            continue
        scale, factors = powers.factored(fact)
        odd = [powers.inside(atom) for atom, e in factors.items() if type(e) is int and e % 2]
        odd = [factor for factor in odd if not signs.positive(factor)]
        doubtful = [powers.inside(atom) for atom in factors if not signs.nonzero(powers.inside(atom))]
        first = doubtful[0] if doubtful else odd[0] if odd else None
        if len(odd) > 1 and len(doubtful) < 2 and first in odd and all(factor in sizes for factor in odd):
            others = product_of([powers.divide(sizes[factor].poly, factor) for factor in odd if factor != first])
            side = 1 if (scale > 0) == bool(mask & signs.POSITIVE) else -1
            changed = rebuild.substitute(p, {sizes[first]: others * first * side})
            if sizes[first] not in descendants(changed):  # under a root it comes back
                fire(Rule.SIGNS)
                return sizes_related(changed)
    return p


def binaries_split(p: Poly) -> Poly:
    """Under a sum, f(z) = z f(1) + (1 - z) f(0) for a z that is 0 or 1."""

    def is_binary(atom: Atom) -> bool:
        return atom.wraps is not None and not atom.wraps.period and atom.kind in ("symbol", "delta")

    def summed(bounds: list[Atom], body: Poly) -> Poly:
        nested = [a for atom in body.atoms() for a in descendants(atom)[1:]]
        for z in [atom for atom in nested if is_binary(atom) and is_visible(atom)][:1]:
            fire(Rule.CASES)
            yes, no = (rebuild.substitute(body, {z: value}) for value in (ONE, ZERO))
            body = z.poly * (yes - no) + no
        return sums.sum_over(bounds, body)

    return rebuild.refreshed(p, summed) if any(is_binary(a) and not is_visible(a) for a in descendants(p)) else p


def triangles_turned(p: Poly) -> Poly:
    """Σ_i Σ_{j ≤ i} f(i, j) and Σ_i Σ_{j ≤ i} f(j, i) together cover the square, and its diagonal twice."""
    values = {}
    for atom in p.atoms():
        if atom.kind != "sum" or len(atom.args) != 2 or atom.args[1].args[0] != ONE:
            continue
        body, (i,) = rebuild.opened(atom)
        inner = [a for a in body.atoms() if a.kind == "sum" and [b.args for b in a.args[1:]] == [(ONE, i.poly)]]
        if len(body.terms) != 1 or len(inner) != 1 or (inner[0], 1) not in next(iter(body.terms)):
            continue
        term, (j,) = rebuild.opened(inner[0])
        wide = indices.fresh_like(i)
        f = rebuild.renamed(term, j, wide) * powers.divide(body, inner[0].poly)
        if any(e < 0 or a.kind in ("log", "apply") for m in f.terms for a, e in m if {i, wide} <= a.free):
            continue
        swapped = rebuild.substitute(f, {i: wide.poly, wide: i.poly})
        other = sums.sum_over([i], sums.sum_between(wide, swapped, ONE, i.poly))
        whole = sums.sum_over([i, wide], f) + sums.sum_over([i], rebuild.renamed(f, wide, i))
        values[atom] = (atom.poly + whole - other) * Fraction(1, 2)
    if values:
        fire(Rule.TRIANGLE)
    return rebuild.substitute(p, values) if values else p


def sums_reversed(p: Poly) -> Poly:
    """A sum is the mean of itself and of the sum in reverse order, as in a convolution."""
    values = {}
    for atom in p.atoms():
        if atom.kind == "sum" and len(atom.args) == 2:
            body, (k,) = rebuild.opened(atom)
            slots = [s for a in descendants(body) if a.kind != "bound" for s in a.args if isinstance(s, Poly)]
            for slot in slots:
                if slot.terms.get(((k, 1),)) == -1 and (turn := sums.solved_for(k, slot)) is not None:
                    j = indices.fresh_index(turn - k.args[1], turn - k.args[0])
                    values[atom] = (
                        atom.poly + sums.sum_over([j], rebuild.substitute(body, {k: turn - j.poly}))
                    ) * powers.HALF
                    break
    if values:
        fire(Rule.RANGE)
    return rebuild.substitute(p, values) if values else p


def determinants_turned(p: Poly, rounds: int = 1) -> Poly:
    """det(A + cBC) = det A · det(I + cA⁻¹BC), and in the last the word may be turned to its least rotation."""
    values = {}
    for atom in descendants(p):
        if atom.kind == "det" and atom.args[0].kind == "compound" and is_visible(atom):
            value = _least_rotation(chains.contents(atom.args[0]))
            if value is not None and value != atom.poly:
                values[atom] = value
    if not values:
        return p
    fire(Rule.SYLVESTER)
    p = rebuild.substitute(p, values)
    return determinants_turned(p, rounds - 1) if rounds else p


def _least_rotation(matrix: chains.Matrix) -> Poly | None:
    size, terms = matrix.rows, list((words.as_words(matrix) or {}).items())
    if len(terms) != 2 or size is None:
        return None
    options = []
    for (pivot, scale), (other, weight) in (terms, terms[::-1]):
        if signs.nonzero(scale) and all(map(definite.is_invertible, pivot)):
            cycle = chains.trace(chains.inverted(pivot) + other, size).atom
            word = chains.word_of(cycle) if cycle is not None and cycle.kind == "trace" else ()
            front = powers.general_power(scale, size) * matrices.determinant_of_word(pivot)
            for turn in range(len(word)):
                turned = chains.of_word(word[turn:] + word[:turn])
                rest = turned.holding(turned.cell * powers.divide(weight, scale)).plus(chains.identity(turned.rows))
                options.append(front * matrices.determinant(rest))

    def bulk(value: Poly) -> list[tuple[int, int]]:
        letters = [atom for atom in value.atoms() if atom.kind == "det" and atom.args[0].kind == "compound"]
        return sorted([(len(descendants(atom)), atom.key) for atom in letters], reverse=True)

    return min(options, key=bulk, default=None)


def logs_joined(p: Poly) -> bool:
    """Whole multiples of logarithms cancel if the product of their arguments is 1."""
    groups = p.collect(lambda atom: atom.kind == "log")
    rest = groups.pop((), ZERO)
    if len(groups) < 2 or len(groups) > 8 or any(len(m) != 1 or m[0][1] != 1 for m in groups):
        return False
    unit = next(iter(groups.values()))
    above, below = ONE, powers.exp(-powers.divide(rest, unit))
    for ((atom, _),), coefficient in groups.items():
        count = powers.divide(coefficient, unit).number
        if count is None or abs(Fraction(count)) > 6:
            return False
        value = powers.absolute_power(atom.args[0], abs(Fraction(count)))
        above, below = (above * value, below) if count > 0 else (above, below * value)
    fire(Rule.LOGARITHM)
    return not (gap := numerator(above - below)) or algebraic.is_zero(gap)
