"""Python expressions as a graph, in which equal parts are one part."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from functools import cached_property


class Binding(IntEnum):
    """How tightly an expression holds together, as in Python's grammar."""

    COMPARISON, OR, AND, SUM, PRODUCT, NEGATION, POWER, ATOM = range(8)


@dataclass(frozen=True, eq=False)
class Code:
    """`template` has a `{}` for each part, which needs brackets if it binds less tightly than its slot asks."""

    template: str
    slots: tuple[tuple[Code, Binding], ...] = ()
    binding: Binding = Binding.ATOM
    role: str = ""  # what to call it, if it gets a name
    is_view: bool = False  # it shares its memory with its first part, and costs nothing to repeat
    is_cheap: bool = False  # as n - 1 is: as soon repeated as named
    is_syntax: bool = False  # a slice or a list, which gets no name
    local_names: tuple[str, ...] = ()  # of a loop
    is_named: bool = False  # it gets a line of its own, under its role

    @property
    def parts(self) -> list[Code]:
        return [part for part, _ in self.slots]

    @property
    def is_name(self) -> bool:
        return self.template.isidentifier()

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.blake2b(b"".join([self.template.encode(), *[part._digest for part in self.parts]])).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Code) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def called(self, role: str) -> Code:
        return self if self.is_named else replace(self, role=role)

    def named(self, name: str) -> Code:
        return replace(self, role=name, is_named=True)


def literal(value: Fraction | int) -> Code:
    value = Fraction(value)
    if value < 0:
        return negative(literal(-value))
    if value.denominator == 1:
        return Code(str(value) if value < 2**53 else repr(float(value)))
    if is_decimal(value):
        return Code(repr(float(value)))
    return binary(Code(str(value.numerator)), "/", Code(str(value.denominator)))


def as_float(code: Code) -> Code:
    if code.template == "-{}":
        return negative(as_float(code.parts[0]))
    return Code(f"{code.template}.0") if code.template.isdigit() else code


def is_decimal(value: Fraction) -> bool:
    return Fraction(repr(float(value))) == value


_BINDINGS = {"+": Binding.SUM, "-": Binding.SUM, "&": Binding.AND, "|": Binding.OR}
_BINDINGS |= dict.fromkeys("*/@", Binding.PRODUCT) | dict.fromkeys(
    ("<", "<=", ">", ">=", "==", "!="), Binding.COMPARISON
)


def binary(left: Code, operator: str, right: Code) -> Code:
    binding = _BINDINGS[operator]
    tighter = Binding(binding + 1)
    # Python reads a * b @ c from the left, but few readers would be sure of it.
    mixes = binding is Binding.PRODUCT and left.binding is binding and (operator == "@") != ("@" in left.template)
    needs = tighter if mixes or binding is Binding.COMPARISON else binding
    return Code(f"{{}} {operator} {{}}", ((left, needs), (right, tighter)), binding)


def negative(code: Code) -> Code:
    return Code("-{}", ((code, Binding.POWER),), Binding.NEGATION, is_cheap=not code.parts)


def raised(base: Code, exponent: Code) -> Code:
    role = f"{base.template}_squared" if exponent.template == "2" and base.is_name else "power"
    return Code("{} ** {}", ((base, Binding.ATOM), (exponent, Binding.NEGATION)), Binding.POWER, role)


def listed(template: str, *parts: Code, role: str = "") -> Code:
    """A call or a display: its parts need no brackets."""
    return Code(template, tuple((part, Binding.COMPARISON) for part in parts), role=role)


def call(function: str, *arguments: Code, role: str = "", **options: object) -> Code:
    slots = ["{}"] * len(arguments) + [f"{name}={value}" for name, value in options.items()]
    return listed(f"{function}({', '.join(slots)})", *arguments, role=role)


def loop(template: str, parts: list[Code], role: str, local_names: tuple[str, ...]) -> Code:
    """Whole lines that fill `{name}`. The parts are `{0}` and so on, and are computed before the loop."""
    named = [part if part.is_name or part.is_syntax else part.named(part.role or "term") for part in parts]
    return Code(
        template, tuple((part, Binding.ATOM) for part in named), role=role, is_named=True, local_names=local_names
    )


def sequence(brackets: str, parts: list[Code]) -> Code:
    inside = ", ".join(["{}"] * len(parts)) + ("," if brackets == "()" and len(parts) == 1 else "")
    return replace(listed(brackets[0] + inside + brackets[1], *parts), is_syntax=True)


def suffixed(code: Code, suffix: str, *parts: Code, is_view: bool = False) -> Code:
    """An attribute or a subscript."""
    slots = ((code, Binding.ATOM), *[(part, Binding.COMPARISON) for part in parts])
    return Code("{}" + suffix, slots, is_view=is_view)


def transposed(code: Code) -> Code:
    if code.template == "{}.T":
        return code.parts[0]
    return suffixed(code, ".T", is_view=True)
