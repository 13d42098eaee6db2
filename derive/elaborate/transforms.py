"""The one-sided Laplace and z-transforms, written out as their integral and their series.

An equation with an inverse transform is checked by transforming both of its sides.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive import terms as t
from derive.context import facts
from derive.context.facts import Topic
from derive.elaborate import complex_numbers
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.time_functions import IMPULSE, STEPS, TimeFunctions, definitions_of
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import all_names, find, has, has_exponential, head_symbol, is_plain, rewrite, spell
from derive.forms.transforms import Transform, transform_in
from derive.terms.shapes import require_scalar

_GROWING = ("exp", "sinh", "cosh")


def relation(elaborate: Elaborator, left: Form, right: Form) -> t.Relation | None:
    if not elaborate.infers or not (transform := transform_in(left, right)):
        return None
    calls = transform.applied_in(both := f.Row((left, right)))
    is_inverted = any(call.function.name in transform.inverses for call in calls)
    in_time = all_names([both] if is_inverted else [call.arguments[0] for call in calls])
    time, *others = sorted(transform.times & in_time) or [max(transform.times)]
    if others or has(both, f.Binder, f.Opaque, f.Table, f.Expect) or _means_otherwise(elaborate, calls):
        return None
    signals = TimeFunctions(elaborate, transform, f.Symbol(time))
    writer = _Writer(elaborate, transform, signals, t.Var(spell(transform.frequency), domain=t.POSITIVE))
    with elaborate.within(elaborate.binding({transform.frequency: writer.frequency})):
        ours, theirs = map(writer.image if is_inverted else writer.written_out, map(signals.with_calls, (left, right)))
    is_general = any(side.contains(t.Call, t.Member) for side in (ours, theirs))
    if is_general and ours == theirs:
        raise ReadingError("it names a transform", Reason.NEEDS_CONTEXT)
    if (is_general or is_inverted) and elaborate.scope.speaks_of(Topic.TWO_SIDED_SIGNALS):
        raise ReadingError("its signals may start before time 0", Reason.UNMODELLED)
    record = elaborate.record
    record.guessed.add(writer.frequency.name)
    record.notes[f"it is the one-sided {transform.title}, where that converges"] = None
    record.tentative |= not in_time  # ℒ(0) may be a likelihood
    record.tentative |= is_general and transform.is_discrete  # a sequence may be meant to run on before 0
    if is_inverted:
        record.notes["its sides are compared by their transforms"] = None
        record.tentative |= _may_start_late(signals, calls)
    return t.Relation("=", ours, theirs)


def _means_otherwise(elaborate: Elaborator, calls: list[f.Call]) -> bool:
    """The text gives this transform a value, has `L(θ) = …`, or defines another transform."""
    for found in definitions_of(elaborate, calls):
        head, value = found.subject, found.property.value
        is_function = isinstance(head, f.Call) and all(map(is_plain, head.arguments)) and not transform_in(head, value)
        if any(total.low != f.ZERO for total in totals) if (totals := find(f.Binder, value)) else is_function:
            return True
    return any(map(elaborate.definition_of, calls)) or elaborate.scope.speaks_of(Topic.OTHER_TRANSFORMS)


def _may_start_late(signals: TimeFunctions, inverses: list[f.Call]) -> bool:
    """An inverse is often stated only from some time on, in place of a step or an impulse."""
    bounds = (fact.property for fact in signals.elaborate.scope.about(signals.time, facts.Bounded))
    is_delayed = signals.transform.is_discrete or any(map(has_exponential, inverses))
    shows_start = not STEPS.isdisjoint(all_names(signals.elaborate.sides))
    return any(bound != facts.Bounded(low=f.ZERO) for bound in bounds) or (is_delayed and not shows_start)


@dataclass
class _Writer:
    elaborate: Elaborator
    transform: Transform
    signals: TimeFunctions
    frequency: t.Var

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

    def image(self, signal: Form) -> t.Term:
        """Its transform. An impulse or an inverse has no value to integrate, so such terms are taken one by one."""
        is_constant = self.signals.is_constant
        if not any(map(self._is_singular, signal.walk())):
            return self._total(signal, self.frequency)
        match signal:
            case f.Add(terms):
                return t.add(*map(self.image, terms))
            case f.Neg(operand):
                return t.neg(self.image(operand))
            case f.Div(numerator, denominator) if is_constant(denominator):
                return t.div(self.image(numerator), self.elaborate(denominator))
            case f.Mul(factors) if len(moving := [one for one in factors if not is_constant(one)]) == 1:
                fixed = (self.elaborate(one) for one in factors if one not in moving and not isinstance(one, f.Times))
                return t.mul(*fixed, self.image(moving[0]))
            case f.Call(function, (argument,)) if function == IMPULSE:
                return self._kernel(self.signals.delay(argument), self.frequency)
            case f.Call(_, (argument,)) if self._is_singular(signal):
                return self.written_out(argument)
        raise ReadingError("an impulse or an inverse transform is multiplied by a function", Reason.UNMODELLED)

    def _value(self, part: Form) -> t.Term | None:
        if isinstance(part, f.Call) and part in self.transform.applied_in(part):
            return self.image(part.arguments[0])
        capital = None if isinstance(part, f.Slope) else head_symbol(part)
        signal = self.signals.by_capital.get(capital.name) if is_plain(capital) else None
        if not signal or self.elaborate.definition_of(part):
            return None
        point = self.elaborate(part.arguments[0]) if isinstance(part, f.Call) else self.frequency
        return self._total(f.Call(f.Symbol(signal), (self.signals.time,)), point)

    def _is_singular(self, part: Form) -> bool:
        return isinstance(part, f.Call) and (part.function == IMPULSE or part.function.name in self.transform.inverses)

    def _total(self, signal: Form, point: t.Term) -> t.Term:
        letter, is_discrete = spell(self.signals.time), self.transform.is_discrete
        time = self.elaborate.new_variable(t.index(letter) if is_discrete else t.Var(letter))
        value = self.signals.value(signal, time)
        require_scalar(value, "a signal")
        growth = t.add(t.ZERO, *_rates(value, time))
        least = t.apply("exp", growth) if is_discrete else growth
        self.elaborate.record.conditions.append(t.Relation(">", point, least))
        return (t.Sum if is_discrete else t.Integral)(time, t.mul(value, self._kernel(time, point)), t.ZERO, t.INFINITY)

    def _kernel(self, time: t.Term, point: t.Term) -> t.Term:
        return t.power(point, t.neg(time)) if self.transform.is_discrete else t.apply("exp", t.neg(t.mul(point, time)))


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
