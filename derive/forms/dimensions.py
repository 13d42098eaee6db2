"""Dimensional analysis: what formulas demand of the units of their names, whatever those units are.

Only quantities in the same unit can be added or equal, and an exponent has none. So `x^2 + 2xy` demands that x and y
have the same unit, and `x + 2xy` that y has none.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import PRIME, Accent, Font
from derive.forms.queries import names_in, subject_of

# The power of each unknown unit. None stands for any dimension, as that of 0 or of notation that we cannot measure.
Dimension = Mapping[Hashable, Fraction]
PURE: Dimension = {}
_ESTIMATES = (Accent.HAT, Accent.BAR, Accent.TILDE)
_KEEPING = ("abs", "min", "max")
_SCALE_FREE = ("log", "sign")


class Units:
    """The demands so far, solved for as many units as they fix."""

    def __init__(self, earlier: Units | None = None) -> None:
        self._solved: dict[Hashable, Dimension] = dict(earlier._solved) if earlier else {}
        self._old: frozenset[Hashable] = frozenset(earlier._met) if earlier else frozenset()
        self._met: set[Hashable] = set(self._old)
        self.new_demands = 0  # on the units that `earlier` had met

    def equate(self, dimensions: Iterable[Dimension | None]) -> Dimension | None:
        known = [found for found in dimensions if found is not None]
        for other in known[1:]:
            self._demand(_product([(known[0], 1), (other, -1)]))
        return known[0] if known else None

    def _reduced(self, dimension: Dimension) -> Dimension:
        return _product((self._solved.get(unit, {unit: Fraction(1)}), power) for unit, power in dimension.items())

    def _demand(self, pure: Dimension) -> None:
        if not (pure := self._reduced(pure)):
            return
        pivot = min(pure, key=self._old.__contains__)
        self.new_demands += pivot in self._old
        self._solved[pivot] = {unit: -power / pure[pivot] for unit, power in pure.items() if unit != pivot}
        self._solved |= {unit: self._reduced(value) for unit, value in self._solved.items() if pivot in value}

    def _unit(self, key: Hashable) -> Dimension:
        self._met.add(key)
        return {key: Fraction(1)}

    def _pure(self, *forms: Form | None) -> Dimension:
        self.equate([PURE, *map(self.measure, forms)])
        return PURE

    def _times(self, *powers: tuple[Form | None, int | Fraction]) -> Dimension | None:
        measured = [(self.measure(form), power) for form, power in powers]
        known = [(found, power) for found, power in measured if found is not None]
        return _product(known) if len(known) == len(measured) else None

    def measure(self, form: Form | None) -> Dimension | None:
        """Its dimension. What it demands is recorded."""
        match form:
            case f.Number():
                return PURE if form.is_whole and form != f.ZERO else None  # 9.8 hides a unit
            case f.Times() | f.EitherSign():
                return PURE
            case f.Symbol(name):
                if name in conventions.ZEROS | conventions.ARBITRARY_CONSTANTS or name == conventions.INFINITY:
                    return None
                is_pure = name in conventions.CONSTANTS or name.letter == "n"
                return PURE if is_pure else self._unit(_quantity(form))
            case f.Add(parts):
                return self.equate(map(self.measure, parts))
            case f.Relation(sign, left, right) if sign != r"\propto":
                return self.equate(map(self.measure, (left, right)))
            case f.Mul() | f.Hadamard() | f.Inner():
                return self._times(*((part, 1) for part in form.children))
            case f.Covariance(left, right):
                return self._times((left, 1), (right, 1))
            case f.Div(numerator, denominator):
                return self._times((numerator, 1), (denominator, -1))
            case f.Pow(base, exponent):
                return self._times((base, power)) if (power := fraction(exponent)) else self._pure(base, exponent)
            case f.Bars(f.Symbol(name)) if name.is_capital or name.font is Font.CALLIGRAPHIC:
                return None  # a determinant, or the size of a set
            case f.Neg() | f.Transpose() | f.Conjugate() | f.Trace() | f.Diag() | f.Bars() | f.Norm() | f.Entry():
                return self.measure(form.children[0])
            case f.Expect(body=body) | f.Limit(body=body) | f.Case(value=body):
                return self.measure(body)
            case f.Optimum(operator, _, body):
                found = self.measure(body)
                return None if "arg" in operator else found
            case f.Cases(cases):
                return self.equate(map(self.measure, cases))
            case f.Apply("sqrt", (operand,)):
                return self._times((operand, Fraction(1, 2)))
            case f.Apply(function, arguments) if function in _KEEPING:
                return self.equate(map(self.measure, arguments))
            case f.Apply(function, arguments) if function not in _SCALE_FREE:
                return self._pure(*arguments)
            case f.Apply(_, (operand,)) | f.Log(operand):
                self.measure(operand)  # everyone writes log σ, whatever the unit of σ
                return PURE
            case f.Call():
                return self._of_call(form)
            case f.Slope(call, order):
                return self._times((call, 1), (call.arguments[0], -order))
            case f.Derivative(body, by):
                return self._times((body, 1), *((variable, -1) for variable in by))
            case f.Binder():
                return self._of_binder(form)
            case f.Density(law, point):
                self.obeys(point, law)
        return None

    def obeys(self, variable: Form, law: f.Law) -> None:
        match law:
            case f.Law("Normal", (mean, spread)):
                self.equate(map(self.measure, (variable, mean)))
                if not isinstance(spread, f.Symbol) or spread.name.is_capital:  # or else it may be the deviation
                    self.equate([self._times((variable, 2)), self.measure(spread)])
            case f.Law("Uniform", limits):
                self.equate(map(self.measure, (variable, *limits)))
            case f.Law(name, parameters) if name not in ("Gamma", "Exponential"):
                self._pure(variable, *parameters)

    def _of_call(self, call: f.Call) -> Dimension | None:
        if call.function.name in conventions.PROBABILITIES:  # a density has a factor of its own for each outcome
            subjects = [subject_of(outcome) for outcome in call.outcomes]
            if call.function.name.letter not in "pq":
                return PURE
            factors = [(self._unit((f.Density, _quantity(subject))), 1) for subject in subjects if subject]
            return _product(factors) if all(subjects) else None
        function = _quantity(call.function)
        for place, argument in enumerate(call.arguments):
            self.equate([self._unit((function, place)), self.measure(argument)])
        return self._unit(function)

    def _of_binder(self, total: f.Binder) -> Dimension | None:
        if isinstance(total, f.Integral):
            self.equate(map(self.measure, (total.variable, total.low, total.high)))
            found = self._times((total.body, 1), (total.variable, 1))
            is_single = isinstance(total.variable, f.Symbol) and not total.variable.name.is_bold and not total.region
            return found if is_single and not isinstance(total, f.Average) else None
        if total.low or total.high:
            self._pure(total.variable, total.low, total.high)
        found = self.measure(total.body)
        return found if isinstance(total, f.Sum) else None


def _product(powers: Iterable[tuple[Dimension, int | Fraction]]) -> Dimension:
    total: dict[Hashable, Fraction] = {}
    for dimension, times in powers:
        for unit, power in dimension.items():
            total[unit] = total.get(unit, Fraction(0)) + power * times
    return {unit: power for unit, power in total.items() if power}


def _quantity(symbol: f.Symbol) -> Hashable:
    """x̄, x* and x_i are in the unit of x, and X' in that of X. But σ_x and σ_y may be in two, as β_0 and β_1 are."""
    name = symbol.name.unbolded
    name = name.with_labels(*(mark for mark in name.labels if mark != "*" and not (mark == PRIME and name.is_capital)))
    for accent in _ESTIMATES:
        name = name.without(accent)
    labels = (script.text for script in symbol.scripts if names_in(script).isdisjoint(conventions.INDICES))
    return name, tuple(labels)


def fraction(exponent: Form) -> Fraction | None:
    match exponent:
        case f.Number(digits, False):
            return Fraction(digits)
        case f.Neg(operand):
            return (value := fraction(operand)) and -value
        case f.Div(numerator, denominator):
            above, below = fraction(numerator), fraction(denominator)
            return above / below if above and below else None
    return None
