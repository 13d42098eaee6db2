"""Where a function of one variate has its peaks, kinks, jumps and poles, read from its symbolic form."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from flint import arb, fmpq, fmpq_poly

from derive.evaluate.analysis.laws import Gamma
from derive.evaluate.analysis.roots import brackets, enclose, grid, polynomial_roots
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive
from derive.evaluate.arithmetic.functions import divide, floor, power
from derive.evaluate.arithmetic.polynomials import (
    Image,
    Kind,
    Poly,
    Variate,
    assign,
    exponent_of,
    is_exponential,
    terms_of,
)
from derive.evaluate.arithmetic.values import Q0, Q1, Dual, Value, ball, primal, rational_near, tag_of

_HIGHEST_DEGREE = 24
_MOST_STAIRS = 300
_FADED = 32


@dataclass
class Landmarks:
    breaks: list[Value] = field(default_factory=list)  # exactly where it is not smooth
    bumps: list[tuple[fmpq, fmpq]] = field(default_factory=list)  # about where it changes, and over what width
    decays: list[fmpq] = field(default_factory=list)  # the lengths over which exponential factors fall
    frequencies: list[Value] = field(default_factory=list)  # None for a wave that has no fixed one
    complete: bool = True  # False if there are kinks or jumps that we could not place


def find_landmarks(
    values: Iterable[Value], variate: Variate, low: Value, high: Value, whole: bool = False
) -> Landmarks:
    """With `whole`, the variate takes only integers, so that steps between them don't count."""
    reader = _Reader(variate, low, high, whole)
    for value in values:
        if tag_of(value) == variate.tag:
            reader.visit(value)
    return reader.found


class _Reader:
    def __init__(self, variate: Variate, low: Value, high: Value, whole: bool) -> None:
        self.variate, self.low, self.high, self.whole = variate, low, high, whole
        self.found = Landmarks()

    def visit(self, poly: Poly) -> None:
        for factors in sorted({tuple(filter(is_exponential, monomial)) for monomial in poly.terms} - {()}):
            self._peaks(exponent_of(factors))
        for image in sorted(poly.images()):  # inner ones first, whose landmarks help to find the others
            for argument in image.arguments:
                if self._is_ours(argument):
                    for factors in sorted({tuple(filter(is_exponential, monomial)) for monomial in argument.terms}):
                        self._bend(exponent_of(factors))
                        self._peaks(exponent_of(factors))
            if image.kind is not Kind.EXP and self._is_ours(image.arguments[0]):
                self._zeros(image)
            elif image.kind in (Kind.KINK, Kind.JUMP, Kind.STAIRS) and self.variate in image.variates:
                self.found.complete = False

    def _is_ours(self, value: Value) -> bool:
        return tag_of(value) == self.variate.tag and value.variates == {self.variate}

    def _polynomial_part(self, poly: Poly) -> fmpq_poly:
        coefficients = [Q0] * (_HIGHEST_DEGREE + 1)
        for monomial, part in poly.terms.items():
            if len(monomial) <= _HIGHEST_DEGREE and all(atom is self.variate for atom in monomial):
                plain = primal(part)
                coefficients[len(monomial)] = Q0 if ball(plain).contains(0) else rational_near(plain, 200)
        return fmpq_poly(coefficients)

    def _peaks(self, exponent: Value) -> None:
        if tag_of(exponent) != self.variate.tag:
            return
        curve = self._polynomial_part(exponent)
        if curve.degree() == 1:
            self.found.decays.append(1 / abs(curve[1]))
        for place, spread in polynomial_roots(curve.derivative()):
            if not spread:
                centre = rational_near(place, 200)
                local = curve(fmpq_poly([centre, 1])).coeffs()
                widths = [arb(abs(c)).root(k) ** -1 for k, c in enumerate(local) if k > 1 and c]
                self.found.bumps.append((centre, min(rational_near(width, 4) for width in widths)))

    def _bend(self, argument: Value) -> None:
        """A function such as tanh changes about the zero of its argument."""
        if self._is_ours(argument) and (line := self._polynomial_part(argument)).degree() == 1:
            self.found.bumps.append((-line[0] / line[1], 2 / abs(line[1])))

    def _zeros(self, image: Image) -> None:
        argument = image.arguments[0]
        degree = argument.degree()
        if image.kind is Kind.SMOOTH:
            if degree == 1:
                self._bend(argument)
        elif image.kind is Kind.WAVE:
            self.found.frequencies.append(argument.terms[(self.variate,)] if degree == 1 else None)
        elif image.kind is Kind.STAIRS:
            if not self.whole:
                self._stairs(argument, degree)
        elif degree == 1:
            self.found.breaks.append(self._where(argument, Q0))
            self._cliff(image)
        elif degree is not None and degree <= _HIGHEST_DEGREE:
            for place, spread in polynomial_roots(self._polynomial_part(argument)):
                if spread:
                    self.found.bumps.append((rational_near(place, 200), spread))
                else:
                    self._add_break(image, place)
        elif not self.whole and not _keeps_its_sign(argument):
            first, *others = argument.terms  # a square such as cos^2 changes sign only in its factors
            for factor in [argument] if others else [atom.poly for atom in sorted(set(first))]:
                function = partial(self._plain_at, factor)
                for left, right in brackets(function, self._grid()):
                    self._add_break(image, enclose(function, left, right, 2 * meter.accuracy + 40))

    def _cliff(self, image: Image) -> None:
        """A high power of a line goes from nothing to huge where the line passes 1."""
        line, exponent = self._polynomial_part(image.arguments[0]), image.arguments[-1]
        if image.function is power and line.degree() == 1 and not tag_of(exponent) and abs(exponent) > _HIGHEST_DEGREE:
            self.found.bumps.append(((1 - line[0]) / line[1], 1 / abs(line[1] * rational_near(exponent, 4))))

    def _plain_at(self, argument: Poly, x: Value) -> Value:
        return primal(self._at(argument, x))

    def _at(self, argument: Poly, x: Value) -> Value:
        return assign(argument, self.variate.tag, {self.variate: x})

    def _where(self, line: Poly, level: Value) -> Value:
        return divide(level - terms_of(line, line.tag).get((), Q0), line.terms[(self.variate,)])

    def _add_break(self, image: Image, place: Value) -> None:
        """A break that moves with a variable of differentiation has to carry its derivative."""
        argument = image.arguments[0]
        if any(type(part) is Dual for poly in (argument, *argument.arguments()) for part in poly.parts()):
            raise Inconclusive("it differentiates across a moving kink or jump")
        self.found.breaks.append(place)

    def _stairs(self, argument: Poly, degree: int | None) -> None:
        ends = [self.low, self.high]
        decays = [Q1] if isinstance(self.variate.measure, Gamma) else self.found.decays
        if decays and type(self.low) is not float and type(self.high) is float:
            ends[1] = self.low + _FADED * max(decays)  # steps beyond that are too faint to upset the quadrature
        if degree == 1 and float not in map(type, ends):
            first, last = sorted(int(floor(primal(self._at(argument, end)))) for end in ends)
            if last - first <= _MOST_STAIRS:
                self.found.breaks += [self._where(argument, fmpq(level)) for level in range(first, last + 1)]
                return
        raise Inconclusive("an integrand has too many steps")

    def _grid(self) -> list[fmpq]:
        low, high = (None if type(end) is float else rational_near(primal(end)) for end in (self.low, self.high))
        known = [rational_near(primal(x), 200) for x in self.found.breaks]
        known += [centre + side * width for centre, width in self.found.bumps for side in (-1, 0, 1)]
        inside = [x for x in known if (low is None or x > low) and (high is None or x < high)]
        return sorted({*grid(low, high, 48), *inside})


def _keeps_its_sign(poly: Poly) -> bool:
    return all(all(map(is_exponential, monomial)) and primal(part) > 0 for monomial, part in poly.terms.items())
