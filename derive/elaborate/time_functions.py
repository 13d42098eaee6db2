"""What stands under a Laplace or z-transform. There y is y(t), and u(t - a) the unit step, though not elsewhere."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

from derive import terms as t
from derive.context.facts import Topic
from derive.context.matching import Definition
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Name, names
from derive.forms.queries import all_names, find, free_names, is_plain, is_whole, rewrite
from derive.forms.transforms import SIGNALS, Transform, capital_of

STEPS = names(r"u H \theta \Theta \epsilon \varepsilon \mathcal{U} \mathbf{1} \mathbb{1}")
IMPULSE, _UNIT_STEP = f.symbol(r"\delta"), f.symbol(r"\mathbf{1}")
_NEVER_CONSTANT = names("f x y")


def definitions_of(elaborate: Elaborator, calls: list[f.Call]) -> list[Definition]:
    return elaborate.scope.definitions_headed_by(*(call.function for call in calls))


@dataclass
class TimeFunctions:
    elaborate: Elaborator
    transform: Transform
    time: f.Symbol

    @cached_property
    def by_capital(self) -> dict[Name, Name]:
        """Each that the sides have both ways, as f and as F."""
        present = all_names(self.elaborate.sides)
        small = {found.undifferentiated for found in present} & SIGNALS
        return {capital_of(signal): signal for signal in small if capital_of(signal) in present}

    @cached_property
    def _sure(self) -> set[Name]:
        differentiated = {found.undifferentiated for found in all_names(self.elaborate.sides) if found.order}
        return {*self.by_capital.values(), *differentiated & SIGNALS}

    def with_calls(self, side: Form) -> Form:
        """Here u(t - 1), 1(t), y(0) and ℒ{f}(s) are no products."""
        return rewrite(side, self._with_calls)

    def value(self, signal: Form, time: t.Var) -> t.Term:
        if self.transform.frequency in signal.walk() or any(self.time in bars.walk() for bars in find(f.Bars, signal)):
            raise ReadingError("this is no one-sided signal", Reason.UNMODELLED)
        if any(found.property.piece for found in definitions_of(self.elaborate, find(f.Call, signal))):
            raise ReadingError("a formula is used beyond its range", Reason.NEEDS_CONTEXT)
        return self.elaborate.with_value(self.time, time, rewrite(signal, partial(self._spelled_out, signal)))

    def is_constant(self, form: Form) -> bool:
        is_signal = any(found.undifferentiated in SIGNALS for found in free_names(form))
        return self.time not in form.walk() and not is_signal and not self.transform.applied_in(form)

    def delay(self, argument: Form) -> t.Term:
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

    def _with_calls(self, part: Form) -> Form | None:
        if isinstance(part, f.Slope) and part.call.arguments == (self.transform.frequency,):
            return f.Derivative(part.call, part.call.arguments * part.order)
        if not isinstance(part, f.Mul):
            return None
        factors: list[Form] = []
        for factor in map(self.with_calls, part.factors):
            last = factors[-1] if factors else None
            if last == f.ONE and (factor == self.time or self._is_shifted(factor)):
                factors[-1] = f.Call(_UNIT_STEP, (factor,))
            elif is_plain(last) and self._is_argument(last, factor):
                factors[-1] = f.Call(last, (factor,))
            elif not (last and last in self.transform.applied_in(last) and self._is_point(factor)):
                factors.append(factor)
        return f.product(factors)

    def _is_argument(self, function: f.Symbol, bracket: Form) -> bool:
        if function.name in self._sure:
            return self._is_shifted(bracket) or is_whole(bracket)
        return (function.name in STEPS or function == IMPULSE) and self._is_shifted(bracket)

    def _is_shifted(self, bracket: Form) -> bool:
        return isinstance(bracket, f.Add) and bracket.terms[0] == self.time

    def _is_point(self, bracket: Form) -> bool:
        """Of the transform before it."""
        variables = {self.time, self.transform.frequency}
        if isinstance(bracket, f.Add | f.Div) and not variables.isdisjoint(bracket.walk()):
            raise ReadingError("the bracket after a transform may be its argument", Reason.AMBIGUOUS)
        return bracket in variables

    def _spelled_out(self, signal: Form, part: Form) -> Form | None:
        if isinstance(part, f.Call):
            if not (argument := self._as_step(part, signal)):
                return part
            return f.ONE if self.delay(argument) == t.ZERO else f.indicator([f.Relation(r"\ge", argument, f.ZERO)])
        if not is_plain(part) or (whole := part.name.undifferentiated) not in SIGNALS:
            return None
        is_signal = whole in self._sure | _NEVER_CONSTANT or self.time not in signal.walk()
        if not is_signal or self.elaborate.definition_of(part):
            return None
        call = f.Call(f.Symbol(whole), (self.time,))
        return f.Slope(call, part.name.order) if part.name.order else call

    def _as_step(self, call: f.Call, signal: Form) -> Form | None:
        """The t - a of a unit step at a."""
        letter, scripts = call.function.name, call.function.scripts
        if letter not in STEPS or letter in self._sure or call.arguments[1:] or self.time not in call.walk():
            return None
        if not all(isinstance(found.property.value, f.Cases) for found in definitions_of(self.elaborate, [call])):
            return None
        factors = (one for product in find(f.Mul, signal) if call in product.factors for one in product.factors)
        is_alone = call.arguments == (self.time,) and all(self.is_constant(one) for one in factors if one != call)
        if scripts or (is_alone and call.function != _UNIT_STEP):  # it may be any input, or a step of 5
            self.elaborate.record.tentative = True
            if not self.elaborate.scope.speaks_of(Topic.STEPS):
                return None
        match scripts:
            case (f.Script(_, Form() as start, False),) if call.arguments == (self.time,):
                return self.time if start == f.ZERO else f.less(self.time, start)
        return None if scripts else call.arguments[0]
