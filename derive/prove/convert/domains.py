"""Whether a root, a logarithm or a quotient is defined at every value that a binder runs through.

At the top of a claim, log x only restricts the claim to x > 0. Under ∫ dx, Σ or E nothing restricts x: the operand must
be shown to have its sign on the whole range, or the prover gives up.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive import terms as t
from derive.prove.calculus import integrals, laws, limits
from derive.prove.normal import facts, powers, rebuild, signs
from derive.prove.normal.form import ONE, Atom, Poly, descendants, product_of
from derive.prove.scope import Stuck, Undefined, current

Condition = tuple[Poly, int]  # a value, and the signs that it may have
_MOST_SPLITS = 8


@dataclass(frozen=True)
class Binding:
    """A variable that runs through a range."""

    root: Atom | t.Var

    def outside(self, p: Poly, mask: int) -> list[Condition]:
        """What must hold outside the binder, for `p` to have these signs throughout it. Raises `Stuck` if unknown."""
        raise NotImplementedError

    def _factors(self, p: Poly) -> tuple[Poly, list[tuple[Poly, int]]]:
        """A part with the sign of the factors that stay fixed; and the others, each with 1 or 2 for its parity."""
        scale, factors = powers.factored(p)
        fixed, moving = [ONE * scale], []
        for atom, exponent in factors.items():
            value = atom.args[0] if atom.kind == "abs" else powers.inside(atom)
            odd = atom.kind != "abs" and signs.raised(signs.NEGATIVE, exponent) == signs.NEGATIVE
            if self.root in atom.free:
                moving.append((value, 1 if odd else 2))
            elif not signs.positive(value):
                fixed.append(value if odd else value * value)
        return product_of(fixed), moving

    def _by_factors(self, p: Poly, mask: int) -> list[Condition]:
        fixed, moving = self._factors(p)
        doubtful = [factor for factor, _ in moving if not signs.nonzero(factor)]
        if not mask & signs.NIL and not all(self._is_arbitrary(f) or self._may_ignore_zeros(f) for f in doubtful):
            raise Stuck
        if mask == signs.NONZERO:
            return [(fixed, mask), *[(factor, mask) for factor in doubtful if self._is_arbitrary(factor)]]
        if not signs.sign(p) & ~(mask | signs.NIL):
            return [(fixed, signs.ANY if mask & signs.NIL else signs.NONZERO)]
        odd = [factor for factor, parity in moving if parity == 1]
        if any(self._is_arbitrary(f) and signs.sign(f) & signs.NONZERO == signs.NONZERO for f in odd):
            return [(p, mask)]
        own = signs.sign(product_of(odd)) & signs.NONZERO
        if own == signs.NONZERO:
            raise Stuck
        return [(fixed if own == signs.POSITIVE else -fixed, mask)]

    def _is_arbitrary(self, factor: Poly) -> bool:
        """Whether it varies through something unknown, of which the claim then asks the sign."""
        return integrals.is_unknown(factor, self.root)

    def _may_ignore_zeros(self, factor: Poly) -> bool:
        return False


class Continuum(Binding):
    """A variable of integration, or one with a density. Single points do not count."""

    def outside(self, p: Poly, mask: int) -> list[Condition]:
        return self._by_factors(p, mask)

    def _may_ignore_zeros(self, factor: Poly) -> bool:
        """Only a function with cases, such as x + |x|, can vanish on an interval and not everywhere."""
        atoms = [atom for atom in descendants(factor) if self.root in atom.free]
        return not any(atom.kind in ("abs", "step", "delta") or atom.data == "floor" for atom in atoms)


class Lattice(Binding):
    """An index, or a variable with a law on the integers. Every value counts."""

    def outside(self, p: Poly, mask: int) -> list[Condition]:
        try:
            return self._by_factors(p, mask)
        except Stuck:
            if not isinstance(self.root, Atom) or not _has_real_parameter(p):
                raise
        # Σ log(x + k) is a condition on x, if it is enough that the first and last terms are defined.
        ends = [(rebuild.substitute(p, {self.root: end}), mask) for end in self.root.args if end is not None]
        with current().branch():
            for end in ends:
                facts.suppose(*end)
            if signs.sign(p) & ~mask:
                raise Stuck
        return ends

    def _is_arbitrary(self, factor: Poly) -> bool:
        members = (atom for atom in descendants(factor) if atom.kind in ("symbol", "chain", "matrix"))
        indexed = isinstance(self.root, Atom) and any(self.root in atom.free for atom in members)
        return indexed or super()._is_arbitrary(factor)

    def _may_ignore_zeros(self, factor: Poly) -> bool:
        """Σ 1 / (x + k) only rules out some values of x."""
        return _has_real_parameter(factor)


def _has_real_parameter(p: Poly) -> bool:
    return any(
        not root.data[1] if isinstance(root, Atom) else not root.domain.integer and root.law is None for root in p.free
    )


@dataclass(frozen=True)
class Approach(Continuum):
    """The variable of a limit. A side on which the body is undefined is struck from `sides`, as x < 0 in x log x."""

    root: Atom
    point: Poly
    sides: list[int]

    def outside(self, p: Poly, mask: int) -> list[Condition]:
        if mask == signs.NONZERO or self._is_arbitrary(p):
            return self._by_factors(p, mask)
        leads = {side: limits.leading_coefficient(p, self.root, self.point, side) for side in self.sides}
        self.sides[:] = [side for side, lead in leads.items() if signs.sign(lead) & mask & signs.NONZERO]
        if not self.sides:
            raise Undefined
        return [(leads[self.sides[0]], mask | signs.NIL)]


@dataclass(frozen=True)
class Substitution(Binding):
    """A variable that stands in for a value, until a derivative has been taken."""

    put_value: Callable[[Poly], Poly]

    def outside(self, p: Poly, mask: int) -> list[Condition]:
        return [(self.put_value(p), mask)]


def of_random(variables: frozenset[t.Var]) -> list[Binding]:
    """What an expectation runs through. Of an unknown law, the claim asks that it keep to where the body is defined."""
    named = sorted((v for v in variables if v.law and v.law.name in t.LAWS), key=lambda variable: variable.name)
    discrete = [variable for variable in named if variable.law and variable.law.name in laws.DISCRETE]
    return [*map(Lattice, discrete), *[Continuum(variable) for variable in named if variable not in discrete]]


@dataclass(frozen=True)
class Region:
    """Where a subterm is evaluated: under these binders, outermost first, and in the case that these guards choose."""

    bindings: tuple[Binding, ...] = ()
    guards: tuple[Condition, ...] = ()

    def within(self, *bindings: Binding) -> Region:
        return replace(self, bindings=self.bindings + bindings) if bindings else self

    def where(self, *guards: Condition) -> Region:
        return replace(self, guards=self.guards + guards)

    def with_values_put(self, p: Poly) -> Poly:
        """Its value at the point at which a derivative is evaluated."""
        for binding in reversed(self.bindings):
            p = binding.put_value(p) if isinstance(binding, Substitution) else p
        return p

    def runs_through(self, p: Poly) -> bool:
        return any(binding.root in p.free for binding in self.bindings)

    def require(self, p: Poly, mask: int) -> None:
        """Raise `Stuck`, unless `p` has these signs throughout, for the values that the claim then speaks of."""
        if not signs.sign(p) & ~mask:
            return
        if self.guards:
            self._guarded(lambda: self._require(p, mask, len(self.bindings)))
        else:
            self._require(p, mask, len(self.bindings))

    def _require(self, p: Poly, mask: int, depth: int) -> None:
        known = signs.sign(p)
        if not known & mask:
            raise Undefined
        inner = next((k for k in reversed(range(depth)) if self.bindings[k].root in p.free), None)
        if known & ~mask and inner is not None:
            for condition in self.bindings[inner].outside(p, mask):
                self._require(*condition, inner)

    def require_covered(self, uncovered: Poly) -> None:
        """`uncovered` is 1 where none of a term's cases holds. That must not happen inside a range."""
        if self.runs_through(uncovered):
            self._guarded(lambda: self._require_zero(uncovered, _MOST_SPLITS))

    def _require_zero(self, indicator: Poly, splits: int) -> None:
        if not (indicator := rebuild.refreshed(indicator)):
            return
        tests = [atom.args[0] for atom in indicator.atoms() if atom.kind in ("step", "delta")]
        if not tests or not splits:
            raise Stuck
        gap = tests[0]
        thin = any(isinstance(b, Continuum) and b.root in gap.free and b._may_ignore_zeros(gap) for b in self.bindings)
        for mask in (signs.POSITIVE, signs.NEGATIVE, *[signs.NIL] * (not thin)):
            Region(guards=((gap, mask),))._guarded(lambda: self._require_zero(indicator, splits - 1))

    def _guarded(self, check: Callable[[], None]) -> None:
        with current().branch():
            try:
                for guard in self.guards:
                    facts.suppose(*guard)
            except Undefined:  # the case cannot occur
                return
            check()
