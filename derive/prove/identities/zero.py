"""Showing that a normal form is zero."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

from derive.prove.identities import algebraic, equations, rewrites, trigonometry, words
from derive.prove.normal import facts, indices, matrices, powers, rebuild, signs, singularities
from derive.prove.normal.chains import Matrix
from derive.prove.normal.factors import numerator
from derive.prove.normal.form import ONE, Atom, Poly, descendants
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, Undefined, current, fire, succeeds

_MOST_SPLITS, _MOST_VALUES = 5, 6
_REWRITES = (
    rewrites.binaries_split,
    rewrites.summands_gathered,
    rewrites.gammas_halved,
    rewrites.gammas_aligned,
    rewrites.gammas_reflected,
    rewrites.powers_merged,
    rewrites.sizes_related,
    rewrites.determinants_turned,
    rewrites.exponents_compared,
    rewrites.triangles_turned,
    rewrites.sums_reversed,
)


def is_zero(p: Poly, relations: tuple[Matrix, ...] = (), splits: int = _MOST_SPLITS) -> bool:
    """`relations` are matrices that are known to be zero."""
    if not p:
        return True
    rest = reduced(p)
    if not rest:
        return True
    if any(succeeds(way, rest) for way in (trigonometry.waves_cancel, _is_plainly_zero, _by_angles, _by_arcs)):
        return True
    if succeeds(_by_words, p, relations):
        return True
    return splits > 0 and (
        succeeds(by_cases, p, lambda case: is_zero(case, relations, splits - 1))
        or (splits == _MOST_SPLITS and succeeds(_by_induction, p))
    )


def _cleared(p: Poly) -> Poly:
    if any(exponent < 0 and atom.kind == "base" for monomial in p.terms for atom, exponent in monomial):
        fire(Rule.DENOMINATORS)
        return numerator(p)
    return numerator(p) if any(e < 0 and atom.wraps for monomial in p.terms for atom, e in monomial) else p


def reduced(p: Poly) -> Poly:
    """A multiple of `p` by a factor that is not zero, after the rewrites."""
    p = _cleared(p)
    for rewrite in _REWRITES:
        if not p:
            break
        try:
            changed = rewrite(p)
        except Stuck:
            continue
        p = p if changed is p else _cleared(changed)
    return p


def _is_plainly_zero(p: Poly) -> bool:
    return not p or succeeds(rewrites.logs_joined, p) or algebraic.is_zero(p)


def _by_angles(p: Poly) -> bool:
    expanded = trigonometry.cosines_as_roots(trigonometry.angles_expanded(p))
    return expanded is not p and _is_plainly_zero(reduced(expanded))


def _by_arcs(p: Poly) -> bool:
    return _is_plainly_zero(reduced(trigonometry.sine_of_arcs(p)))


def _by_words(p: Poly, relations: tuple[Matrix, ...]) -> bool:
    inverted = matrices.letters_inverted(p)
    if not inverted and not relations:
        return False
    cells = [letter.args[2] for letter in inverted] + [relation.cell for relation in relations]
    if any(atom.kind == "sum" for cell in cells for atom in cell.atoms()):
        p = rebuild.refreshed(p, words.fold_families)
        relations = tuple(r.holding(rebuild.refreshed(r.cell, words.fold_families)) for r in relations)
    p = rewrites.determinants_turned(p)
    if inverted:
        fire(Rule.INVERSE_OF_SUM)
    if not p:
        return True
    if relations:
        fire(Rule.ASSUMPTION)
    return any(not reduced(shorter) for shorter in chain(words.reductions(p, relations), words.with_sums_as_letters(p)))


def by_cases(p: Poly, holds: Callable[[Poly], bool]) -> bool:
    """Split on one variable with few values, or on the sign of one argument."""
    atoms = [atom for atom in reversed(descendants(p)) if indices.is_visible(atom)]
    for atom in atoms:
        if atom.kind == "symbol" and (values := _few_values(atom)):
            fire(Rule.CASES)
            return all(holds(rebuild.substitute(p, {atom: value})) for value in values)
    if (base := _base_in_doubt(p)) is not None:
        fire(Rule.CASES)
        return all(_in_case(p, base, mask, holds) for mask in (signs.NONZERO, signs.NIL))
    for atom in sorted(atoms, key=lambda atom: len(descendants(atom))):
        if atom.kind in ("delta", "step", "abs"):
            fire(Rule.CASES)
            masks = {
                "delta": (signs.NONZERO, signs.NIL),
                "step": (signs.POSITIVE, signs.NEGATIVE, signs.NIL),
                "abs": (signs.NONNEGATIVE, signs.NEGATIVE),
            }[atom.kind]
            return all(_in_case(p, atom.args[0], mask, holds) for mask in masks)
    return False


def _base_in_doubt(p: Poly) -> Poly | None:
    """A base whose power could be split, if it were known not to be zero."""
    bases = (atom.args[0] for atom in descendants(p) if powers.is_unsplit_power(atom))
    return next((b for b in bases if all(map(indices.is_visible, b.atoms())) and not signs.nonzero(b)), None)


def _few_values(atom: Atom) -> list[Poly]:
    ends = {bound.side: bound.value.number for bound in signs.bounds(atom) if bound.value.number is not None}
    low, high = ends.get(1), ends.get(-1)
    if not signs.is_integer(atom.poly) or type(low) is not int or type(high) is not int or high - low >= _MOST_VALUES:
        return []
    values = [ONE * value for value in range(low, high + 1)]
    return [value for value in values if not signs.nonzero(atom.poly - value)]


def _in_case(p: Poly, argument: Poly, mask: int, holds: Callable[[Poly], bool]) -> bool:
    scope = current()
    with scope.branch():
        try:
            facts.suppose(argument, mask)
            for fact, known in list(scope.facts.items()):
                facts.draw_consequences(fact, known)
            for base, exponent in scope.powers:
                if signs.sign(base) == signs.NIL:
                    facts.suppose(exponent, signs.NONNEGATIVE)
        except Undefined:  # the case cannot occur
            return True
        if mask == signs.NIL and (solution := equations.solved(_vanishing_factor(argument))) is not None:
            p = rebuild.substitute(p, dict([solution]))
        return holds(rebuild.refreshed(p))


def _vanishing_factor(p: Poly) -> Poly:
    """x, for 2x³: it is zero wherever `p` is."""
    factors = [(powers.inside(atom), exponent) for atom, exponent in powers.factored(p)[1].items()]
    return factors[0][0] if len(factors) == 1 and factors[0][1] > 1 else p


def induction_steps(p: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    """`p` at the least value of a sum's upper limit, at any value, and at the one after."""
    binders = [atom for atom in descendants(p) if atom.kind in ("sum", "product")]
    ends = [bound.args[1] for atom in binders for bound in atom.args[1:]]
    limits = {atom: None for end in ends for atom in end.atoms() if atom.kind == "symbol"}
    for atom in list(filter(indices.is_visible, limits))[:2]:
        low = next((b.value for b in signs.bounds(atom) if b.side > 0 and type(b.value.number) is int), None)
        if low is not None and signs.is_integer(atom.poly) and not any(atom.data in a.args[0].free for a in binders):
            n = indices.fresh_index(low, None).poly
            first, now, after = (rebuild.substitute(p, {atom: value}) for value in (low, n, n + 1))
            poles = [q for q in singularities.divisors(now) if n.free <= q.free and signs.is_integer(q)]
            if all(map(signs.nonzero, poles)):  # a chain of steps can't pass over a value where `p` is undefined
                yield first, now, after


def _by_induction(p: Poly) -> bool:
    fire(Rule.INDUCTION)
    for first, now, after in induction_steps(p):
        if is_zero(first, splits=0):
            if is_zero(after - now, splits=0):
                return True
            solution = equations.solved(now, lambda atom: atom.kind in ("sum", "product"))
            if solution is not None and is_zero(rebuild.substitute(after, dict([solution])), splits=0):
                return True
    return False
