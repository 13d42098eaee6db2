"""The one-sided Laplace and z-transforms, written out as their integral and their series.

An equation with an inverse transform is checked by transforming both of its sides.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive import terms as t
from derive.elaborate import complex_numbers
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Name, names
from derive.forms.queries import all_names, find, free_names, has, head_symbol, is_plain, is_whole, rewrite, spell
from derive.forms.transforms import SIGNALS, Transform, capital_of, transform_in

_STEPS = names(r"u H \theta \Theta \epsilon \varepsilon \mathcal{U} \mathbf{1} \mathbb{1}")
_IMPULSE = f.symbol(r"\delta")
_GROWING = ("exp", "sinh", "cosh")


def relation(elaborate: Elaborator, left: Form, right: Form) -> t.Relation | None:
    if not elaborate.infers or not (transform := transform_in(left, right)):
        return None
    calls = transform.applied_in(f.Row((left, right)))
    if any(map(elaborate.definition_of, calls)) or _is_own_function(elaborate, calls):
        return None
    is_inverted = any(call.function.name in transform.inverses for call in calls)
    in_time = [left, right] if is_inverted else [call.arguments[0] for call in calls]
    time, *others = sorted(transform.times & all_names(in_time)) or sorted(transform.times)[-1:]
    if others or any(has(form, f.Binder, f.Opaque, f.Table, f.Expect) for form in (*in_time, left, right)):
        return None
    point = t.Var(spell(transform.frequency), domain=t.POSITIVE)
    elaborate.record.guessed.add(point.name)
    elaborate.record.notes[f"it is the one-sided {transform.title}, where that converges"] = None
    if is_inverted:
        elaborate.record.notes["its sides are compared by their transforms"] = None
    with elaborate.within(elaborate.binding({transform.frequency: point})):
        writer = _Writer(elaborate, transform, f.Symbol(time), point)
        sides = (rewrite(side, writer.with_calls) for side in (left, right))
        ours, theirs = map(writer.image if is_inverted else writer.written_out, sides)
    if ours == theirs and ours.contains(t.Call):
        raise ReadingError("it names a transform", Reason.NEEDS_CONTEXT)
    return t.Relation("=", ours, theirs)


def _is_own_function(elaborate: Elaborator, calls: list[f.Call]) -> bool:
    """The text has `L(θ) = …`, or defines the transform over the whole line."""
    for head, value in _definitions(elaborate, {call.function for call in calls}):
        is_of_name = isinstance(head, f.Call) and all(map(is_plain, head.arguments))
        if any(total.low != f.ZERO for total in find(f.Binder, value)):
            return True
        if is_of_name and not transform_in(head, value) and not has(value, f.Binder):
            return True
    return False


def _definitions(elaborate: Elaborator, functions: set[f.Symbol]) -> Iterator[tuple[Form, Form]]:
    for found in elaborate.scope.definitions:
        if found.subject and head_symbol(found.subject) in functions:
            yield found.subject, found.property.value


@dataclass
class _Writer:
    elaborate: Elaborator
    transform: Transform
    time: f.Symbol
    point: t.Var  # the frequency

    def written_out(self, side: Form) -> t.Term:
        """A side in the frequency, with a value for each transform in it, and for the F(s) of each f(t)."""
        values: dict[Form, t.Term] = {}

        def stand_in(part: Form) -> Form | None:
            if (value := self._value(part)) is None:
                return None
            values[letter := f.symbol(f"image{len(values)}?")] = value
            return letter

        plain = rewrite(side, stand_in)
        with self.elaborate.within(self.elaborate.binding(values)):
            return self.elaborate(plain)

    def image(self, side: Form) -> t.Term:
        """The transform of a side in time."""
        return self._linear(side, self.point)

    def with_calls(self, part: Form) -> Form | None:
        """Here u(t - 1), y(0) and ℒ{f}(s) are no products, though elsewhere they would be."""
        if isinstance(part, f.Slope) and part.call.arguments == (self.transform.frequency,):
            return f.Derivative(part.call, part.call.arguments * part.order)
        if not isinstance(part, f.Mul):
            return None
        factors: list[Form] = []
        for factor in (rewrite(factor, self.with_calls) for factor in part.factors):
            last = factors[-1] if factors else None
            if is_plain(last) and self._is_argument(last, factor):
                factors[-1] = f.Call(last, (factor,))
            elif not (last and last in self.transform.applied_in(last) and self._is_point(factor)):
                factors.append(factor)
        return f.product(factors)

    def _is_argument(self, function: f.Symbol, bracket: Form) -> bool:
        is_shifted = isinstance(bracket, f.Add) and bracket.terms[0] == self.time
        if function.name in _STEPS or function == _IMPULSE:
            return is_shifted
        is_signal = function.name in self._signals().values() or function.name in self._differentiated()
        return is_signal and (is_shifted or is_whole(bracket))

    def _is_point(self, bracket: Form) -> bool:
        """Of the transform before it."""
        if isinstance(bracket, f.Add | f.Div) and {self.time, self.transform.frequency}.intersection(bracket.walk()):
            raise ReadingError("the bracket after a transform may be its argument", Reason.AMBIGUOUS)
        return bracket in (self.time, self.transform.frequency)

    def _differentiated(self) -> set[Name]:
        return {found.undifferentiated for found in all_names(self.elaborate.sides) if found.order} & SIGNALS

    def _value(self, part: Form) -> t.Term | None:
        if isinstance(part, f.Call) and part in self.transform.applied_in(part):
            return self._linear(part.arguments[0], self.point)
        capital = head_symbol(part) if not isinstance(part, f.Slope) else None
        signal = self._signals().get(capital.name) if is_plain(capital) else None
        if not signal or self.elaborate.definition_of(part):
            return None
        point = self.elaborate(part.arguments[0]) if isinstance(part, f.Call) else self.point
        return self._total(f.Call(f.Symbol(signal), (self.time,)), point)

    def _signals(self) -> dict[Name, Name]:
        """By its capital, each function of time that the sides have both ways."""
        present = all_names(self.elaborate.sides)
        small = {found.undifferentiated for found in present} & SIGNALS
        return {capital_of(signal): signal for signal in small if capital_of(signal) in present}

    def _linear(self, form: Form, point: t.Term) -> t.Term:
        """An impulse or an inverse transform has no value to integrate, so each term is taken by itself."""
        if not any(map(self._is_singular, form.walk())):
            return self._total(form, point)
        match form:
            case f.Add(terms):
                return t.add(*(self._linear(term, point) for term in terms))
            case f.Neg(operand):
                return t.neg(self._linear(operand, point))
            case f.Div(numerator, denominator) if self._is_constant(denominator):
                return t.div(self._linear(numerator, point), self.elaborate(denominator))
            case f.Mul(factors) if len(moving := [one for one in factors if not self._is_constant(one)]) == 1:
                fixed = (self.elaborate(one) for one in factors if one not in moving and not isinstance(one, f.Times))
                return t.mul(*fixed, self._linear(moving[0], point))
            case f.Call(function, (argument,)) if function == _IMPULSE:
                return self._kernel(self._delay(argument), point)
            case f.Call(_, (argument,)) if self._is_singular(form):
                return self.written_out(argument)
        raise ReadingError("an impulse or an inverse transform is multiplied by a function", Reason.UNMODELLED)

    def _is_singular(self, part: Form) -> bool:
        inverses = self.transform.inverses
        return isinstance(part, f.Call) and (part.function == _IMPULSE or part.function.name in inverses)

    def _is_constant(self, form: Form) -> bool:
        is_signal = any(found.undifferentiated in SIGNALS for found in free_names(form))
        return self.time not in form.walk() and not is_signal and not any(map(self._is_singular, form.walk()))

    def _total(self, signal: Form, point: t.Term) -> t.Term:
        elaborate, is_discrete = self.elaborate, self.transform.is_discrete
        if self.transform.frequency in signal.walk() or any(self.time in bars.walk() for bars in find(f.Bars, signal)):
            raise ReadingError("this is no one-sided signal", Reason.UNMODELLED)
        time = elaborate.new_variable(t.index(spell(self.time)) if is_discrete else t.Var(spell(self.time)))
        value = elaborate.with_value(self.time, time, rewrite(signal, self._in_time(signal)))
        t.shapes.require_scalar(value, "a signal")
        # An unknown sequence may be meant to run on before 0.
        elaborate.record.tentative |= is_discrete and value.contains(t.Call, t.Member)
        growth = t.add(t.ZERO, *_rates(value, time))
        elaborate.record.conditions.append(t.Relation(">", point, t.apply("exp", growth) if is_discrete else growth))
        return (t.Sum if is_discrete else t.Integral)(time, t.mul(value, self._kernel(time, point)), t.ZERO, t.INFINITY)

    def _kernel(self, time: t.Term, point: t.Term) -> t.Term:
        return t.power(point, t.neg(time)) if self.transform.is_discrete else t.apply("exp", t.neg(t.mul(point, time)))

    def _in_time(self, signal: Form) -> Callable[[Form], Form | None]:
        """y' is y'(t), and u(t - a) the unit step."""

        def change(part: Form) -> Form | None:
            if isinstance(part, f.Call) and self._is_step(part):
                # Alone, u(t) may as well be an input that the words describe.
                self.elaborate.record.tentative |= part.arguments == (self.time,) and self._is_only_mover(part, signal)
                if self._delay(part.arguments[0]) == t.ZERO:
                    return f.ONE
                return f.indicator([f.Relation(r"\ge", part.arguments[0], f.ZERO)])
            if isinstance(part, f.Call):
                return part
            if is_plain(part) and self._is_signal(part, signal):
                call = f.Call(f.Symbol(part.name.undifferentiated), (self.time,))
                return f.Slope(call, part.name.order) if part.name.order else call
            return None

        return change

    def _is_signal(self, symbol: f.Symbol, signal: Form) -> bool:
        whole = symbol.name.undifferentiated
        if whole not in SIGNALS or self.elaborate.definition_of(symbol):
            return False
        return whole in (*self._differentiated(), *self._signals().values()) or self.time not in signal.walk()

    def _is_only_mover(self, step: f.Call, signal: Form) -> bool:
        products = (product for product in find(f.Mul, signal) if step in product.factors)
        return all(self._is_constant(one) for product in products for one in product.factors if one != step)

    def _is_step(self, call: f.Call) -> bool:
        letter = call.function.name
        if letter not in _STEPS or call.function.scripts or letter in self._signals().values() or call.arguments[1:]:
            return False
        own = _definitions(self.elaborate, {call.function})
        return self.time in call.walk() and all(isinstance(value, f.Cases) for _, value in own)

    def _delay(self, argument: Form) -> t.Term:
        """The a of t - a, which is taken to be positive."""
        match argument:
            case _ if argument == self.time:
                return t.ZERO
            case f.Add((first, f.Neg(lag))) if first == self.time and self.time not in lag.walk():
                if is_whole(lag) or not self.transform.is_discrete:
                    delay = self.elaborate(lag)
                    if delay.free:
                        self.elaborate.record.conditions.append(t.Relation(">", delay, t.ZERO))
                        self.elaborate.record.notes["a delay is positive"] = None
                    return delay
        raise ReadingError("a step or an impulse may come before time 0", Reason.UNMODELLED)


def _rates(signal: t.Term, time: t.Var) -> Iterator[t.Term]:
    """Their sum bounds how fast it grows: it is 2 for e^{2t}, and log 3 for 3^n."""

    def slope(exponent: t.Term) -> t.Term:
        return t.sub(*(t.substitute(exponent, {time: end}) for end in (t.ONE, t.ZERO)))

    for part in dict.fromkeys(signal.walk()):
        match part:
            case t.Apply(function, (exponent,)) if function in _GROWING and time in exponent.free:
                rate = slope(exponent)
            case t.Pow(base, exponent) if time in exponent.free and time not in base.free:
                rate = t.mul(slope(exponent), t.apply("log", complex_numbers.modulus(base)))
            case _:
                continue
        if rate.free <= signal.free:
            yield complex_numbers.modulus(rate)
