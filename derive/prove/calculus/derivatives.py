"""Derivatives, entry by entry. Matrix calculus needs only the rules for chains and determinants."""

from __future__ import annotations

from typing import NamedTuple

from derive.prove.calculus import expectations, integrals
from derive.prove.normal import chains, functions, indices, powers, rebuild, sums
from derive.prove.normal.chains import Link, Matrix, Slot, Word
from derive.prove.normal.form import ONE, ZERO, Atom, Poly, from_factors, make, pi, product_of, total
from derive.prove.normal.powers import HALF, power
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire, spend


class Place(NamedTuple):
    """What is varied: a bound atom, or one entry of one member of a declared variable."""

    root: object
    members: tuple[Poly, ...] = ()
    row: Slot = None
    column: Slot = None


def by(p: Poly, x: Atom) -> Poly:
    """The derivative by a bound variable or a symbol."""
    return differentiate(p, Place(x) if x.kind == "bound" else Place(x.data, x.args))


def gradient(p: Poly, vector: Atom) -> Matrix:
    row = indices.axis(vector.args[0])
    return Matrix(differentiate(p, Place(vector.data, vector.args[2:], indices.slot(row))), row)


def differentiate(p: Poly, place: Place) -> Poly:
    fire(Rule.DERIVATIVE)
    return _Derivative(place).poly(p)


class _Derivative:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.done: dict[Atom, Poly] = {}

    def poly(self, p: Poly) -> Poly:
        parts = []
        for monomial, coefficient in p.terms.items():
            for atom, exponent in monomial:
                if self.place.root in atom.free:
                    spend()
                    if atom not in self.done:
                        self.done[atom] = self.atom(atom)
                    lowered = from_factors([(other, e - (other is atom)) for other, e in monomial])
                    parts.append(lowered * self.done[atom] * (coefficient * exponent))
        return total(parts)

    def _fixed(self, *values: Poly | None) -> None:
        if any(value is not None and self.place.root in value.free for value in values):
            raise Stuck

    def _same_member(self, members: tuple[Poly, ...]) -> Poly:
        return product_of([functions.delta(a - b) for a, b in zip(members, self.place.members, strict=True)])

    def atom(self, atom: Atom) -> Poly:
        inner = atom.args[0] if atom.args else ZERO
        match atom.kind:
            case "bound":
                return ONE
            case "symbol":
                self._fixed(*atom.args)
                return self._same_member(atom.args)
            case "base":
                return self.poly(inner)
            case "exp":
                return atom.poly * self.poly(inner)
            case "log":
                return powers.divide(self.poly(inner), inner)
            case "abs":
                return atom.poly * powers.divide(self.poly(inner), inner)
            case "power":
                return self._power(atom)
            case "apply" if atom.data == "power":
                return self._power(atom)
            case "apply":
                return _outer_derivative(atom) * self.poly(inner)
            case "call":
                return self._call(atom.data, atom.args[: atom.data.count], atom.args[atom.data.count :])
            case "chain" | "trace":
                return self._chain(atom)
            case "det":
                return atom.poly * self._cycle((Link(atom.args[0], power=-1),), Link(atom.args[0]))
            case "sum" | "product":
                self._fixed(*[end for bound in atom.args[1:] for end in bound.args])
                body, bounds = rebuild.opened(atom)
                if atom.kind == "sum":
                    return sums.sum_over(bounds, self.poly(body))
                return atom.poly * sums.sum_over(bounds, powers.divide(self.poly(body), body))
            case "integral":
                return integrals.differentiated(atom, self.place)
            case "mean":
                return expectations.differentiated(inner, self.poly)
        raise Stuck

    def _power(self, atom: Atom) -> Poly:
        base, exponent = atom.args
        self._fixed(exponent)
        return exponent * powers.general_power(base, exponent - 1) * self.poly(base)

    def _call(self, unknown: functions.Unknown, arguments: tuple, slots: tuple) -> Poly:
        self._fixed(*slots)
        parts = []
        for position, argument in enumerate(arguments):
            if self.place.root in argument.free:
                value = Matrix(argument) if isinstance(argument, Poly) else chains.unpacked(argument)
                further = unknown._replace(positive=False, partials=(*unknown.partials, position))
                partial = functions.call(further, arguments, (*slots, *map(indices.slot, value[1:])))
                parts.append(value.summed(partial * self.poly(value.cell)))
        return total(parts)

    def _chain(self, atom: Atom) -> Poly:
        row, column = atom.args[:2]
        self._fixed(row, column)
        word = chains.word_of(atom)
        parts = []
        for position, link in enumerate(word):
            if self.place.root in link.letter.free:
                if link.power not in (1, -1):
                    raise Stuck
                # d(L⁻¹) = -L⁻¹ dL L⁻¹
                left, right = word[: position + (link.power < 0)], word[position + (link.power > 0) :]
                if atom.kind == "trace":
                    parts.append(self._cycle(right + left, link) * link.power)
                else:
                    parts.append(self._between(left, link, right, row, column) * link.power)
        return total(parts)

    def _cycle(self, word: Word, link: Link) -> Poly:
        """tr(word · dL)."""
        index = indices.fresh_index(ONE, link.columns)
        return sums.sum_over([index], self._between(word, link, (), index.poly, index.poly))

    def _between(self, left: Word, link: Link, right: Word, row: Slot, column: Slot) -> Poly:
        letter = link.letter
        self._fixed(*letter.args[:2])
        if letter.kind == "matrix":
            self._fixed(*letter.args[2:])
            i, j = (self.place.column, self.place.row) if link.transposed else (self.place.row, self.place.column)
            return self._same_member(letter.args[2:]) * chains.chain(left, row, i) * chains.chain(right, j, column)
        change = self._of_letter(letter)
        return chains.joined([left, change.transposed() if link.transposed else change, right], row, column)

    def _of_letter(self, letter: Atom) -> Matrix:
        if letter.kind == "function":
            if letter.data == chains.SYMBOLIC_POWER:
                raise Stuck
            row, column = indices.axis(letter.args[0]), indices.axis(letter.args[1])
            unknown = functions.Unknown(letter.data, False, len(letter.args) - 2)
            return Matrix(self._call(unknown, letter.args[2:], (indices.slot(row), indices.slot(column))), row, column)
        inner = chains.contents(letter)
        if letter.kind == "moment":
            return inner.holding(expectations.differentiated(inner.cell, self.poly))
        return inner.holding(self.poly(inner.cell))


def _outer_derivative(atom: Atom) -> Poly:
    x = atom.args[0]
    match atom.data:
        case "sin":
            return functions.cos(x)
        case "cos":
            return -functions.sin(x)
        case "arctan":
            return power(x * x + 1, -1)
        case "arcsin":
            return power(ONE - x * x, -HALF)
        case "erf":
            return powers.exp(-x * x) * power(pi(), -HALF) * 2
        case "gamma":
            return atom.poly * functions.apply("digamma", (x,))
        case "digamma":
            return make("apply", "trigamma", (x,)).poly
    raise Stuck
