"""One class for each construct that a formula can hold."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

from derive.forms.base import Form, construct
from derive.forms.names import Name, name


@construct
class Number(Form):
    digits: str
    continues: bool = False  # dots follow it

    @property
    def is_whole(self) -> bool:
        return self.digits.isdigit()


@construct
class Script(Form):
    """One index or label of a symbol: `x_{ij}` has two, and `x^{(n)}` a raised one."""

    text: str
    value: Form | None  # None for a mere mark
    raised: bool = False

    @property
    def letter(self) -> Name | None:
        return self.value.name if isinstance(self.value, Symbol) and not self.value.scripts else None


@construct
class Symbol(Form):
    name: Name
    scripts: tuple[Script, ...] = ()


class Separator(StrEnum):
    COMMA = ","
    SEMICOLON = ";"
    COLON = ":"
    BAR = "|"
    DOUBLE_BAR = r"\|"


def outcome_count(separators: Sequence[Separator], arguments: int) -> int:
    """How many arguments stand before the conditions, as a and b do in `p(a, b | c)` and `p(a, b; c)`."""
    marks = (place + 1 for place, mark in enumerate(separators) if mark in (Separator.BAR, Separator.SEMICOLON))
    return next(marks, arguments)


@construct
class Call(Form):
    function: Symbol
    arguments: tuple[Form, ...]
    separators: tuple[Separator, ...] = ()

    @property
    def outcomes(self) -> tuple[Form, ...]:
        return self.arguments[: outcome_count(self.separators, len(self.arguments))]


@construct
class Slope(Form):
    """`f'(a)` or `∇f(a)`: the derivative by the first argument."""

    call: Call
    order: int = 1


@construct
class Add(Form):
    terms: tuple[Form, ...]


@construct
class Neg(Form):
    operand: Form


@construct
class Times(Form):
    """A written `·` or `×` between the factors of a `Mul`. Between vectors it is the dot or the cross product."""

    cross: bool = False


@construct
class Mul(Form):
    factors: tuple[Form, ...]


@construct
class Hadamard(Form):
    left: Form
    right: Form


@construct
class Div(Form):
    numerator: Form
    denominator: Form


@construct
class Pow(Form):
    base: Form
    exponent: Form


@construct
class Transpose(Form):
    operand: Form
    may_be_power: bool = False  # it is written with a plain T


@construct
class Conjugate(Form):
    operand: Form


@construct
class Apply(Form):
    function: str  # of `terms.FUNCTIONS`
    arguments: tuple[Form, ...]


@construct
class Log(Form):
    """A logarithm whose base is not written."""

    operand: Form
    lg: bool = False


@construct
class InUnit(Form):
    operand: Form
    unit: str  # `DEGREE`, `PER_CENT`, or what `syntax.units.measurement` knows


@construct
class Trace(Form):
    operand: Form


@construct
class Det(Form):
    operand: Form


@construct
class Diag(Form):
    operand: Form


@construct
class Bars(Form):
    operand: Form


@construct
class Norm(Form):
    operand: Form
    order: str = ""  # as written


@construct
class Inner(Form):
    left: Form
    right: Form
    space: str = ""  # its subscript, unless that names the usual one


@construct
class Entry(Form):
    matrix: Form
    indices: tuple[Script, ...]


@construct
class Row(Form):
    cells: tuple[Form, ...]


@construct
class Table(Form):
    rows: tuple[Form, ...]  # each a `Row`, or a `Stack` of them
    listed: bool = False  # it is a list in brackets


@construct
class Relation(Form):
    sign: str
    left: Form
    right: Form


@construct
class Case(Form):
    value: Form
    tests: tuple[Form, ...] = ()


@construct
class Cases(Form):
    cases: tuple[Case, ...]


@construct
class Region(Form):
    """A set to sum or integrate over."""

    text: str
    members: tuple[Form, ...] = ()  # if they are listed
    is_whole_space: bool = False
    dimension: Form | None = None
    is_unclear: bool = False  # what varies over it is a guess


@construct
class Binder(Form):
    variable: Form
    body: Form
    low: Form | None = None
    high: Form | None = None
    region: Region | None = None


@construct
class Sum(Binder):
    pass


@construct
class Product(Binder):
    pass


@construct
class Stack(Binder):
    """A list with dots: `x_1, ..., x_n`."""


@construct
class Integral(Binder):
    pass


@construct
class Average(Integral):
    """An expectation, with the density for its body's first factor. It is a sum where its relation has such sums."""

    is_bare: bool = False  # the law was named without the conditions that it may have


@construct
class Limit(Form):
    variable: Form
    body: Form
    point: Form
    side: str = ""  # "+", "-" or both


@construct
class Interval(Form):
    """An end of None is infinite."""

    low: Form | None = None
    high: Form | None = None
    low_open: bool = False
    high_open: bool = False


@construct
class Optimum(Form):
    """`\\min_w`, `\\arg\\max_w` and their kin."""

    operator: str  # as written
    variables: tuple[Symbol, ...]
    body: Form
    under: str = ""  # all that stands below the operator
    constraints: tuple[Relation, ...] = ()
    within: Interval | None = None  # of its one variable, if `under` says just that


@construct
class Derivative(Form):
    body: Form
    by: tuple[Form | None, ...]  # None where ∇ does not say
    by_row: bool = False
    partial: bool = True
    primed: bool = False  # it is written (…)', so `by` is our guess


@construct
class Evaluated(Form):
    """`[F]_a^b`, or `F|_{x = a}`."""

    body: Form
    low: Form | None
    high: Form | None = None
    variable: Form | None = None


@construct
class Expect(Form):
    body: Form
    given: tuple[Form, ...] = ()
    measure: str = ""  # the subscript, as written


@construct
class Covariance(Form):
    left: Form
    right: Form
    given: tuple[Form, ...] = ()
    measure: str = ""


@construct
class Law(Form):
    name: str  # of `terms.LAWS`
    parameters: tuple[Form, ...]


@construct
class Density(Form):
    law: Law
    point: Form


@construct
class Opaque(Form):
    """Notation that we do not implement: some function of what could be read inside it."""

    template: str  # with a `#` for each part
    parts: tuple[Form, ...]


@construct
class Remainder(Form):
    """`O(h^2)`, `o(h)`, or the dots that end an expansion."""

    size: Form | None = None
    little: bool = False


@construct
class EitherSign(Form):
    """The 1 or -1 of `±`. All those of one relation are alike."""


@construct
class Dots(Form):
    pass


def number(value: int) -> Form:
    return Number(str(value)) if value >= 0 else Neg(Number(str(-value)))


@lru_cache(maxsize=1024)
def symbol(word: str) -> Symbol:
    return Symbol(name(word))


def product(factors: Sequence[Form]) -> Form:
    return factors[0] if len(factors) == 1 else Mul(tuple(factors))


def added(terms: Sequence[Form]) -> Form:
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


def less(left: Form, right: Form) -> Form:
    return Add((left, Neg(right)))


def apply(function: str, *arguments: Form) -> Apply:
    return Apply(function, arguments)


def indicator(tests: Sequence[Form]) -> Cases:
    return Cases((Case(ONE, tuple(tests)), Case(ZERO)))


ZERO, ONE, TWO, MINUS_ONE = map(number, (0, 1, 2, -1))
DEGREE, PER_CENT = "°", "%"
COMMUTATOR = "[#, #]"  # the template of an `Opaque`
DOTS, INFINITY = Dots(), symbol(r"\infty")
