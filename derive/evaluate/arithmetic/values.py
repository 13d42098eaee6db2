"""What a term evaluates to.

A plain value is an exact rational or a ball, or a matrix of either. A `Layer` wraps values of one shape: a `Dual`
carries a derivative, and a `Poly` stands for a function of variables that are yet to be integrated out. Layers nest
with the newest outermost, which is what gives derivatives of any order, of and inside expectations.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.evaluate.arithmetic.failures import Imprecise, Inconclusive

Value = Any
Q0, Q1, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MATRICES = (fmpq_mat, arb_mat)
EXACT_BITS = 20_000  # a longer rational becomes a ball
new_tag = count(1).__next__


class Layer:
    __slots__ = ("tag",)
    tag: int

    def map(self, linear: Callable[[Value], Value]) -> Value:
        raise NotImplementedError

    def parts(self) -> list[Value]:
        raise NotImplementedError

    def number(self) -> Value:
        """The value without this layer, for a decision such as a sign."""
        raise NotImplementedError

    def plus(self, other: Value) -> Value:
        """`other` has no newer layer."""
        raise NotImplementedError

    def times_peer(self, other: Any) -> Value:
        """`other` has the same outer layer."""
        raise NotImplementedError

    def __add__(self, other: Value) -> Value:
        return other.plus(self) if tag_of(other) > self.tag else self.plus(other)

    __radd__ = __add__

    def __neg__(self) -> Value:
        return self.map(lambda part: -part)

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __mul__(self, other: Value) -> Value:
        tag = tag_of(other)
        if tag == self.tag:
            return self.times_peer(other)
        return other.__rmul__(self) if tag > self.tag else self.map(lambda part: times(part, other))

    def __rmul__(self, other: Value) -> Value:
        return self.map(lambda part: times(other, part))


class Dual(Layer):
    """value + tangent * epsilon, where epsilon squared is 0."""

    __slots__ = ("tangent", "value")

    def __init__(self, tag: int, value: Value, tangent: Value) -> None:
        self.tag, self.value, self.tangent = tag, value, tangent

    def map(self, linear: Callable[[Value], Value]) -> Value:
        return Dual(self.tag, linear(self.value), linear(self.tangent))

    def parts(self) -> list[Value]:
        return [self.value, self.tangent]

    def number(self) -> Value:
        return self.value

    def plus(self, other: Value) -> Value:
        if tag_of(other) == self.tag:
            return Dual(self.tag, self.value + other.value, self.tangent + other.tangent)
        return Dual(self.tag, self.value + other, self.tangent)

    def times_peer(self, other: Dual) -> Value:
        tangent = times(self.value, other.tangent) + times(self.tangent, other.value)
        return Dual(self.tag, times(self.value, other.value), tangent)


def tag_of(value: Value) -> int:
    return value.tag if isinstance(value, Layer) else 0


def times(left: Value, right: Value) -> Value:
    """The product of any two values. FLINT itself won't scale an exact matrix by a ball."""
    if type(left) is arb:
        if type(right) is fmpq_mat:
            right = arb_mat(right)
    elif type(right) is arb and type(left) is fmpq_mat:
        left = arb_mat(left)
    return left * right


def linearly(linear: Callable[[Value], Value], value: Value) -> Value:
    """Extend a linear map of plain values to all layers."""
    return value.map(lambda part: linearly(linear, part)) if isinstance(value, Layer) else linear(value)


def primal(value: Value) -> Value:
    while isinstance(value, Layer):
        value = value.number()
    return value


def ball(value: Value) -> arb:
    return value if type(value) is arb else arb(value)


def is_zero(value: Value) -> bool:
    """Whether the value is plain and exactly zero."""
    kind = type(value)
    if kind is fmpq or kind is fmpq_mat:
        return not value
    if kind is arb:
        return value.is_zero()
    return kind is arb_mat and all(entry.is_zero() for entry in value.entries())


def sign_of(value: Value) -> int:
    value = primal(value)
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Imprecise


def as_integer(value: Value) -> int | None:
    """The integer that a plain scalar is known to be."""
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else None
    if type(value) is arb and value.is_integer() and abs(value) < 2**64:
        return int(value.unique_fmpz())
    return None


def constant(value: Value) -> Value:
    """The plain value of something that can't vary continuously, such as an index."""
    plain = primal(value)
    if plain is not value:
        raise Inconclusive("it differentiates by an integer")
    return plain


def scalars(value: Value) -> list[Value]:
    """Every plain scalar that the value is made of."""
    if isinstance(value, Layer):
        value.number()
        return [scalar for part in value.parts() for scalar in scalars(part)]
    return value.entries() if isinstance(value, MATRICES) else [value]


def magnitude(value: Value) -> arb:
    """An exact upper bound on every scalar in the value."""
    bound = value.abs_upper() if type(value) is arb else total_of([abs(ball(s)) for s in scalars(value)]).abs_upper()
    if not bound.is_finite():
        raise Imprecise
    return bound


def widened(value: Value, error: arb) -> Value:
    """The value with `error` added to the radius of each scalar."""
    noise = arb(0, error.abs_upper())

    def widen(plain: Value) -> Value:
        if isinstance(plain, MATRICES):
            return arb_mat(plain.nrows(), plain.ncols(), [entry + noise for entry in plain.entries()])
        return plain + noise

    return linearly(widen, value)


def bounded(value: Value) -> Value:
    return arb(value) if type(value) is fmpq and value.height_bits() > EXACT_BITS else value


def rational_near(value: Value, bits: int = 64) -> fmpq:
    if type(value) is fmpq:
        return value
    if not (value.is_finite() and abs(value) < arb(2) ** EXACT_BITS):
        raise Imprecise
    if abs(value.mid()) < arb(2) ** -EXACT_BITS:
        return Q0
    mantissa, exponent = value.mid().man_exp()
    dropped = max(mantissa.bit_length() - bits, 0)
    return fmpq(mantissa >> dropped) * fmpq(2) ** int(exponent + dropped)


def central_size(value: Value) -> arb:
    """As `magnitude`, but of the midpoints: for telling how far two estimates are apart."""
    return total_of([abs(ball(scalar).mid()) for scalar in scalars(value)]).mid()


def total_of(values: list[Value]) -> Value:
    """The sum of one or more values of any one shape."""
    return sum(values[1:], values[0])
