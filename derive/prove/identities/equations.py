"""Assumed equations, solved for a variable or an atom where they can be."""

from __future__ import annotations

from collections.abc import Callable

from derive.prove.normal import chains, declarations, facts, powers, rebuild, signs
from derive.prove.normal.chains import Matrix
from derive.prove.normal.factors import numerator
from derive.prove.normal.form import ZERO, Atom, Poly, descendants, single, total
from derive.prove.rules import Rule
from derive.prove.scope import fire

_SOLVABLE = ("bound", "symbol", "mean", "call", "integral", "sum", "chain", "trace", "det", "product", "log", "apply")


def solved(p: Poly, chosen: Callable[[Atom], bool] = lambda atom: True) -> tuple[Atom, Poly] | None:
    """An atom, and the value that p = 0 gives it. Real variables go before integers, which may be sizes."""
    atoms = [atom for atom in p.atoms() if atom.kind in _SOLVABLE and atom.free and chosen(atom)]
    atoms += [atom for atom in p.atoms() if atom.kind == "mean" and not atom.free and chosen(atom)]
    nested = {inner for atom in p.atoms() for inner in descendants(atom)[1:]}
    nested.update(a for atom in descendants(p) if atom.kind == "bound" for end in atom.args if end for a in end.atoms())
    options: list[tuple[tuple[int, ...], int, Atom, Poly]] = []
    for atom in atoms:
        match p.coefficients(atom):
            case [rest, slope] if atom not in nested and signs.nonzero(slope):
                value = -powers.divide(rest, slope)
                whole = signs.is_integer(atom.poly)
                if not whole or signs.is_integer(value):
                    rank = (slope.number is None, whole and atom.kind != "bound", _SOLVABLE.index(atom.kind))
                    options.append((rank, len(options), atom, value))
    return min(options)[2:] if options else None


def _solved_for_letter(matrix: Matrix) -> tuple[Atom, Matrix] | None:
    groups = matrix.cell.collect(matrix.varies)
    for monomial, scale in groups.items():
        word = chains.as_word(matrix.holding(single(monomial)))
        if (
            word
            and len(word) == 1
            and word[0].power == 1
            and word[0].letter.kind != "compound"
            and signs.nonzero(scale)
        ):
            rest = matrix.cell - single(monomial) * scale
            if word[0].letter not in descendants(rest) + descendants(scale):
                value = matrix.holding(-powers.divide(rest, scale))
                return word[0].letter, value.transposed() if word[0].transposed else value
    return None


def _reduced_by(p: Poly, equation: Poly) -> Poly:
    """The remainder after division by the equation, as a polynomial in one of its atoms."""
    for atom in equation.atoms():
        divisor, dividend = equation.coefficients(atom), p.coefficients(atom)
        if divisor and dividend and len(dividend) >= len(divisor) > 1 and signs.nonzero(divisor[-1]):
            while len(dividend) >= len(divisor):
                scale = powers.divide(dividend.pop(), divisor[-1])
                for k, coefficient in enumerate(divisor[:-1], len(dividend) - len(divisor) + 1):
                    dividend[k] -= scale * coefficient
            return total([c * atom.poly**k for k, c in enumerate(dividend)])
    return p


def _is_multiple(p: Poly, equation: Poly) -> bool:
    """Whether each factor that could make the equation hold is a factor of `p`."""
    if not p or any(atom.data == "gamma" for atom in p.atoms() + equation.atoms()):  # 1 / Γ has zeros too
        return False
    own = powers.factored(p)[1]
    factors = [atom for atom, exponent in powers.factored(equation)[1].items() if exponent > 0]
    factors = [atom for atom in factors if not signs.nonzero(powers.inside(atom))]
    return bool(factors) and all(own.get(atom, 0) > 0 for atom in factors)


def used(goals: list[Poly], equations: list[Matrix]) -> tuple[list[Poly], tuple[Matrix, ...]]:
    """The goals with what the equations give put in, and the matrix equations that are left."""
    pending = [e for e in equations if not any(map(declarations.is_random, e.cell.free))]
    left: list[Matrix] = []
    while pending:
        equation = pending.pop(0)
        change = _as_change(equation)
        if change is None:
            left += [equation] if equation.cell else []
            continue
        changed = [change(goal) for goal in goals]
        if changed != goals:
            fire(Rule.ASSUMPTION)
        goals = changed
        pending, left = ([e.holding(change(e.cell)) for e in group] for group in (pending, left))
    for equation in left:
        if equation.row is None and equation.column is None:
            fire(Rule.ASSUMPTION)
            goals = [ZERO if _is_multiple(goal, equation.cell) else goal for goal in goals]
            goals = [_reduced_by(goal, numerator(equation.cell)) for goal in goals]
    return goals, tuple(e for e in left if e.row is not None or e.column is not None)


def _as_change(equation: Matrix) -> Callable[[Poly], Poly] | None:
    if equation.row is not None or equation.column is not None:
        found = _solved_for_letter(equation)
        if found is None:
            return None
        letter, matrix = found
        return lambda p: rebuild.Rewriter({letter: matrix}.get, None).poly(p)
    solution = solved(equation.cell) or solved(numerator(equation.cell))
    if solution is None:
        return None
    atom, value = solution
    own = signs.sign(atom.poly)
    for bound in signs.bounds(atom):
        facts.suppose((value - bound.value) * bound.side, signs.POSITIVE if bound.strict else signs.NONNEGATIVE)
    facts.suppose(value, own)
    return lambda p: rebuild.substitute(p, {atom: value})
