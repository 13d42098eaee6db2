"""Polynomials with rational coefficients and exponents, in atoms. Everything that is not arithmetic is an atom.

kind            data            args
symbol          Var             the indices of a family's member
bound           label, integer  low, high (None: unbounded). A summation index or a variable of integration
pi, inf, i
base, abs                       a polynomial that is divided by, or under a root; its absolute value
exp, cis, log                   a monomial; likewise, for e^(ix); a polynomial, whose absolute value is meant
power                           a base that may not be positive, and an exponent
delta, step                     a polynomial: 1 where it is zero, or positive, and else 0
apply           name            the arguments of a built-in function
call            see functions   the arguments of an unknown function
chain, trace    see chains      row, column, letters: an entry of a matrix product; its trace
det                             a letter
sum, product    -               a body and its bound indices
integral, mean  see calculus    what is left of an integral, a series or an expectation

A letter is a matrix, and is an atom only inside `chain`, `trace`, `det` and `call`. Its args open with its two sizes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from derive.prove.scope import Exhausted, Stuck, current, spend

Rational = int | Fraction
Monomial = tuple[tuple["Atom", Rational], ...]
NOTHING: frozenset[Any] = frozenset()
HALF = Fraction(1, 2)
_LARGEST_POWER = 4000


class Wrap(NamedTuple):
    """atom^period = value. A period of 0 marks an atom that is 0 or 1."""

    period: int
    value: Poly
    reciprocal: Callable[[], Poly] | None = None  # of the value; with it, negative exponents are brought up too


class Atom:
    """Atoms are interned in the scope, so they compare by identity. `key` orders them alike in every run."""

    __slots__ = ("args", "data", "free", "height", "key", "kind", "wraps")
    kind: str
    data: Any
    args: tuple[Any, ...]
    free: frozenset[Any]  # the declared variables and the bound atoms that it depends on
    key: int
    height: int  # how deeply binders are nested in it
    wraps: Wrap | None

    @property
    def poly(self) -> Poly:
        return Poly({((self, 1),): 1})

    def __repr__(self) -> str:
        label = getattr(self.data, "name", self.data)
        return f"{self.kind}{'' if label is None else f'<{label}>'}{list(self.args) if self.kind != 'bound' else ''}"


def make(kind: str, data: Any = None, args: tuple[Any, ...] = (), binds: Iterable[Any] = ()) -> Atom:
    """The atom as it stands: no rule is applied. `binds` are the variables that it hides."""
    scope = current()
    atom = scope.atoms.get((kind, data, args))
    if atom is None:
        spend(2)
        atom = scope.atoms[kind, data, args] = Atom()
        atom.kind, atom.data, atom.args, atom.wraps = kind, data, args, None
        parts = [arg for arg in args if arg is not None]
        label = scope.labels.setdefault((kind, data), len(scope.labels))
        atom.key = hash((label, *[0 if arg is None else arg.key for arg in args]))
        if kind == "bound":
            atom.free, atom.height = frozenset((atom,)), 0
            return atom
        atom.free = NOTHING.union(*[part.free for part in parts])
        atom.height = max([part.height for part in parts], default=0)
        if kind in ("symbol", "matrix"):
            atom.free |= {data}
        if binds:
            limits = [end.free for bound in binds if isinstance(bound, Atom) for end in bound.args if end is not None]
            atom.free = atom.free.difference(binds).union(*limits)
            atom.height += 1
    return atom


def exact(value: Rational) -> Rational:
    return value if type(value) is int or value.denominator != 1 else value.numerator


def quotient(a: Rational, b: Rational) -> Rational:
    return a if b == 1 else exact(Fraction(a, b))


def monomial_key(monomial: Monomial) -> int:
    # Scaled, because -1 and -2 have the same hash.
    return hash(tuple([(atom.key, 1009 * exponent) for atom, exponent in monomial]))


def _by_key(factor: tuple[Atom, Rational]) -> int:
    return factor[0].key


class Poly:
    """Immutable. `terms` maps each monomial to its coefficient, which is never zero."""

    __slots__ = ("_free", "_key", "terms")

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms
        self._key: int | None = None
        self._free: frozenset[Any] | None = None

    @property
    def key(self) -> int:
        if self._key is None:
            self._key = hash(sum([hash((monomial_key(m), 1009 * c)) for m, c in self.terms.items()]))
        return self._key

    @property
    def free(self) -> frozenset[Any]:
        if self._free is None:
            self._free = NOTHING.union(*[atom.free for monomial in self.terms for atom, _ in monomial])
        return self._free

    @property
    def height(self) -> int:
        return max([atom.height for monomial in self.terms for atom, _ in monomial], default=0)

    @property
    def number(self) -> Rational | None:
        if not self.terms:
            return 0
        return self.terms.get(()) if len(self.terms) == 1 else None

    @property
    def offset(self) -> Rational:
        return self.terms.get((), 0)

    @property
    def atom(self) -> Atom | None:
        """The atom, if this is nothing but one."""
        if len(self.terms) == 1:
            ((monomial, coefficient),) = self.terms.items()
            if coefficient == 1 and len(monomial) == 1 and monomial[0][1] == 1:
                return monomial[0][0]
        return None

    @property
    def lead(self) -> Rational:
        """The coefficient of one monomial, the same for every multiple of this polynomial."""
        return self.terms[max(self.terms, key=lambda monomial: (bool(monomial), monomial_key(monomial)))]

    def atoms(self) -> list[Atom]:
        return list({atom: None for monomial in self.terms for atom, _ in monomial})

    def parts(self) -> Iterator[Poly]:
        return (Poly({monomial: coefficient}) for monomial, coefficient in self.terms.items())

    def collect(self, chosen: Callable[[Atom], bool]) -> dict[Monomial, Poly]:
        """The coefficient of each monomial in the chosen atoms."""
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, coefficient in self.terms.items():
            inside, outside = partition(monomial, chosen)
            groups.setdefault(inside, {})[outside] = coefficient
        return {monomial: Poly(terms) for monomial, terms in groups.items()}

    def coefficients(self, atom: Atom) -> list[Poly] | None:
        """By rising powers of the atom, or None if one is not natural. The atom may still occur inside others."""
        found = {(m[0][1] if m else 0): part for m, part in self.collect(lambda other: other is atom).items()}
        if any(type(power) is not int or not 0 <= power <= 64 for power in found):
            return None
        return [found.get(power, ZERO) for power in range(int(max(found, default=0)) + 1)]

    def __hash__(self) -> int:
        return self.key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly | Rational) -> Poly:
        return total((self, other if isinstance(other, Poly) else constant(other)))

    def __neg__(self) -> Poly:
        return Poly({monomial: -coefficient for monomial, coefficient in self.terms.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            if other == 1:
                return self
            return Poly({m: exact(c * other) for m, c in self.terms.items()}) if other else ZERO
        if self is ONE or other is ONE:
            return other if self is ONE else self
        spend(len(self.terms) * len(other.terms))
        terms: dict[Monomial, Rational] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                product = _merge(left, right) if left and right else left or right
                scale = b if a == 1 else a if b == 1 else a * b
                if isinstance(product, Poly):
                    for monomial, c in product.terms.items():
                        terms[monomial] = terms.get(monomial, 0) + scale * c
                else:
                    terms[product] = terms[product] + scale if product in terms else scale
        return Poly({monomial: exact(c) for monomial, c in terms.items() if c})

    def __pow__(self, exponent: int) -> Poly:
        """A natural power. `powers.power` takes any."""
        if exponent == 1:
            return self
        if len(self.terms) == 1 and exponent:
            ((monomial, coefficient),) = self.terms.items()
            factors = [(atom, power * exponent) for atom, power in monomial]
            return from_factors(factors) * rational_power(coefficient, exponent)
        if exponent > _LARGEST_POWER:
            raise Exhausted
        return product_of([self] * exponent)

    def __repr__(self) -> str:
        texts = ([str(c), *[f"{a}^{e}" if e != 1 else str(a) for a, e in m]] for m, c in self.terms.items())
        return " + ".join("*".join(text) for text in texts) or "0"


ZERO, ONE = Poly({}), Poly({(): 1})
PLUS_OR_MINUS_ONE = Wrap(2, ONE, lambda: ONE)


def constant(value: Rational) -> Poly:
    return ONE if value == 1 else Poly({(): exact(value)}) if value else ZERO


def rational_power(base: Rational, exponent: int) -> Rational:
    if abs(base) != 1 and abs(exponent) * (base.numerator.bit_length() + base.denominator.bit_length()) > 200_000:
        raise Stuck
    return exact(base**exponent if exponent >= 0 else Fraction(base) ** exponent)


def total(parts: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for part in parts:
        for monomial, coefficient in part.terms.items():
            if monomial not in terms:
                terms[monomial] = coefficient
            elif value := terms[monomial] + coefficient:
                terms[monomial] = exact(value)
            else:
                del terms[monomial]
    return Poly(terms)


def product_of(factors: Iterable[Poly]) -> Poly:
    result = ONE
    for factor in factors:
        result = result * factor
    return result


def single(monomial: Monomial) -> Poly:
    return Poly({monomial: 1}) if monomial else ONE


def partition(monomial: Monomial, chosen: Callable[[Atom], bool]) -> tuple[Monomial, Monomial]:
    inside: list[tuple[Atom, Rational]] = []
    outside: list[tuple[Atom, Rational]] = []
    for factor in monomial:
        (inside if chosen(factor[0]) else outside).append(factor)
    return tuple(inside), tuple(outside)


def without(monomial: Monomial, *atoms: Atom) -> Poly:
    return single(tuple([factor for factor in monomial if factor[0] not in atoms]))


def _merge(left: Monomial, right: Monomial) -> Monomial | Poly:
    powers = dict(left)
    plain = True
    for atom, exponent in right:
        if atom not in powers:
            powers[atom] = exponent
        elif merged := powers[atom] + exponent:
            powers[atom] = exact(merged)
            plain = plain and atom.wraps is None
        else:
            del powers[atom]
    return tuple(sorted(powers.items(), key=_by_key)) if plain else from_factors(powers.items())


def from_factors(factors: Iterable[tuple[Atom, Rational]]) -> Poly:
    """The product of powers of distinct atoms, with each exponent brought into its atom's period."""
    kept, spilled = [], []
    for atom, exponent in factors:
        if atom.wraps is not None:
            period, value, reciprocal = atom.wraps
            if not period:  # 0 or 1
                exponent = 1 if exponent > 0 else exponent
            elif exponent >= period:
                turns, exponent = divmod(exponent, period)
                spilled.append(value**turns)
            elif reciprocal and exponent < 0:
                turns, exponent = divmod(exponent, period)
                spilled.append(reciprocal() ** -turns)
        if exponent:
            kept.append((atom, exact(exponent)))
    return product_of([single(tuple(sorted(kept, key=_by_key))), *spilled])


def reciprocal_of_term(p: Poly) -> Poly:
    ((monomial, coefficient),) = p.terms.items()
    return from_factors([(atom, -exponent) for atom, exponent in monomial]) * rational_power(coefficient, -1)


def descendants(root: Poly | Atom) -> list[Atom]:
    """Every atom in it, at any depth, outer ones first."""
    found: dict[Atom, None] = {}
    stack = [root]
    while stack:
        item = stack.pop()
        for atom in item.atoms() if isinstance(item, Poly) else (item,):
            if atom not in found:
                found[atom] = None
                if atom.kind != "bound":
                    stack.extend([arg for arg in atom.args if arg is not None])
    return list(found)


def is_natural(exponent: Rational) -> bool:
    return type(exponent) is int and exponent > 0


def pi() -> Poly:
    return make("pi").poly


def infinity() -> Poly:
    """Stands only as a limit of a range or as the value of a limit, never in arithmetic."""
    return make("inf").poly


def infinite_side(end: Poly) -> int:
    """1 or -1 for an infinite end, and 0 for a finite one."""
    return int(end.terms.get(((make("inf"), 1),), 0))
