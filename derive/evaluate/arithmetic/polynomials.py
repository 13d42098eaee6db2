"""Values that still depend on variables of integration: polynomials in those, and in functions of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import count
from typing import Any

from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive
from derive.evaluate.arithmetic.values import Q0, Q1, Layer, Value, is_zero, tag_of, times

_serial = count().__next__


class Kind(Enum):
    """How a function behaves where its first argument is 0, or far out."""

    SMOOTH = auto()
    EXP = auto()
    WAVE = auto()
    POLE = auto()  # or a branch point
    KINK = auto()
    JUMP = auto()
    STAIRS = auto()  # a jump at each integer


class Atom(int):
    """An indeterminate. It is its serial number, so monomials sort and hash quickly, in order of creation."""

    tag: int
    variates: frozenset[Variate]

    def __new__(cls, *_: Any) -> Any:
        return super().__new__(cls, _serial())

    @property
    def poly(self) -> Poly:
        return Poly(self.tag, {(self,): Q1})


class Variate(Atom):
    """A variable of integration, independent of all others. `key` names it across evaluations."""

    def __init__(self, tag: int, measure: Any, key: Any = None) -> None:
        self.tag, self.measure, self.key = tag, measure, key
        self.variates = frozenset((self,))


class Image(Atom):
    """A function of polynomials that is not itself a polynomial."""

    def __init__(self, kind: Kind, function: Callable[..., Value], arguments: tuple[Value, ...]) -> None:
        self.kind, self.function, self.arguments = kind, function, arguments
        self.tag = max(map(tag_of, arguments))
        self.variates = frozenset().union(*[part.variates for part in arguments if tag_of(part) == self.tag])


Monomial = tuple[Any, ...]  # atoms in order, each as often as its power


class NeedsNumber(Inconclusive):
    """An operation can't be put off: whoever owns `variate` must go through its values one by one."""

    def __init__(self, variate: Variate) -> None:
        super().__init__("its integrals or expectations are nested too deeply")
        self.variate = variate


class Poly(Layer):
    """Never constant. The coefficients are scalars, or matrices of one shape."""

    __slots__ = ("terms",)

    def __init__(self, tag: int, terms: dict[Monomial, Value]) -> None:
        self.tag, self.terms = tag, terms

    @property
    def variates(self) -> frozenset[Variate]:
        return frozenset().union(*[atom.variates for monomial in self.terms for atom in monomial])

    def images(self) -> Iterator[Image]:
        """Each image in the polynomial, or in the arguments of one."""
        seen: set[Image] = set()
        pending = [self]
        while pending:
            for atom in sorted({atom for monomial in pending.pop().terms for atom in monomial} - seen):
                if type(atom) is Image:
                    seen.add(atom)
                    pending += [part for part in atom.arguments if tag_of(part) == self.tag]
                    yield atom

    def arguments(self) -> list[Poly]:
        """The polynomials inside its images, at any depth."""
        return [part for image in self.images() for part in image.arguments if tag_of(part) == self.tag]

    def degree(self) -> int | None:
        """None if it has images."""
        if any(type(atom) is Image for monomial in self.terms for atom in monomial):
            return None
        return max(map(len, self.terms))

    def map(self, linear: Callable[[Value], Value]) -> Value:
        meter.spend(2 * len(self.terms))
        return collect(self.tag, {monomial: linear(part) for monomial, part in self.terms.items()})

    def parts(self) -> list[Value]:
        return list(self.terms.values())

    def number(self) -> Value:
        raise NeedsNumber(min(self.variates))

    def plus(self, other: Value) -> Value:
        terms, other = self.terms.copy(), Q1 * other if type(other) is int else other
        for monomial, part in terms_of(other, self.tag).items():
            terms[monomial] = terms[monomial] + part if monomial in terms else part
        meter.spend(len(terms))
        return collect(self.tag, terms)

    def times_peer(self, other: Poly) -> Value:
        meter.spend(3 * len(self.terms) * len(other.terms))
        terms: dict[Monomial, Value] = {}
        for first, left in self.terms.items():
            for second, right in other.terms.items():
                monomial, part = tuple(sorted(first + second)), times(left, right)
                terms[monomial] = terms[monomial] + part if monomial in terms else part
        return collect(self.tag, terms)


def collect(tag: int, terms: dict[Monomial, Value]) -> Value:
    kept = {monomial: part for monomial, part in terms.items() if not is_zero(part)}
    if any(kept):
        return Poly(tag, kept)
    return kept[()] if kept else next(iter(terms.values()))


def terms_of(value: Value, tag: int) -> dict[Monomial, Value]:
    return value.terms if tag_of(value) == tag else {(): value}


def image(kind: Kind, function: Callable[..., Value], *arguments: Value) -> Poly:
    return Image(kind, function, arguments).poly


def is_exponential(atom: Atom) -> bool:
    return isinstance(atom, Image) and atom.kind is Kind.EXP


def exponent_of(monomial: Monomial) -> Value:
    """The logarithm of the monomial's exponential factors."""
    return sum([atom.arguments[0] for atom in monomial if is_exponential(atom)], Q0)


def as_exponential(poly: Poly) -> tuple[Value, Value] | None:
    """(c, q), if the polynomial is c exp(q). Powers and logarithms of that stay in closed form."""
    if len(poly.terms) == 1:
        [(monomial, factor)] = poly.terms.items()
        if all(map(is_exponential, monomial)):
            return factor, exponent_of(monomial)
    return None


def assign(value: Value, tag: int, known: dict[Any, Value]) -> Value:
    """The value with some atoms replaced. `known` gains the images that are worked out on the way."""
    if tag_of(value) != tag:
        return value
    total = None
    for monomial, part in value.terms.items():
        meter.spend(2 + 2 * len(monomial))
        for atom in monomial:
            if atom not in known:
                known[atom] = _assign_atom(atom, known)
            factor = known[atom]
            part = times(factor, part)
            if type(atom) is Image and is_zero(factor):
                break  # the gate of a case comes before its value, which may be undefined here
        total = part if total is None else total + part
    return total


def _assign_atom(atom: Atom, known: dict[Any, Value]) -> Value:
    if isinstance(atom, Image) and not atom.variates.isdisjoint(known):
        meter.spend(4)
        return atom.function(*[assign(part, atom.tag, known) for part in atom.arguments])
    return atom.poly
