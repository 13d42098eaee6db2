"""Convolutions, and the unit impulse under an integral or a sum."""

from __future__ import annotations

from dataclasses import replace

from derive.elaborate.elaborator import Elaborator
from derive.elaborate.shifts import WHOLE_LINE, is_whole_shift
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.notation.positions import linear, minus, plus
from derive.forms.queries import all_names, find, free_names, has, rewrite

_IMPULSE = f.symbol(r"\delta")
_LAGS = tuple(f.symbol(rf"\mathrm{{\{letter}}}") for letter in ("tau", "nu", "kappa"))


def convolution(elaborate: Elaborator, form: f.Opaque) -> Form | None:
    """`x(t) * h(t)` as its integral, and `x[n] * h[n]` as its sum."""
    if form.template != "(# * #)" or not elaborate.infers:
        return None
    ours, theirs = (all_names(a for call in find(f.Call, part) for a in call.arguments) for part in form.parts)
    times = ours & theirs & (conventions.CONTINUOUS_TIMES | conventions.DISCRETE_TIMES)
    if len(times) != 1 or has(f.Row(form.parts), f.Derivative, f.Binder) or not elaborate.chooses(Choice.SIGNALS):
        return None
    lags = [lag for lag in _LAGS if lag not in form.walk()]
    if not lags or has(f.Row(form.parts), f.Opaque):
        return None
    time, lag = f.Symbol(min(times)), lags[0]
    left, right = (
        rewrite(part, dict[Form, Form]({time: value}).get)
        for part, value in zip(form.parts, (lag, f.less(time, lag)), strict=True)
    )
    elaborate.record.tentative = True  # there may be a factor of 2π in it
    return (f.Sum if time.name in conventions.DISCRETE_TIMES else f.Integral)(lag, f.Mul((left, right)), *WHOLE_LINE)


def sifted(elaborate: Elaborator, form: f.Binder) -> Form | None:
    """Over the whole line, `g(t) δ(t - a)` comes to g(a)."""
    if (form.low, form.high) != WHOLE_LINE or isinstance(form, f.Product) or not elaborate.infers:
        return None
    impulses = [call for call in find(f.Call, form.body) if call.function == _IMPULSE]
    if not impulses or any(map(elaborate.definition_of, impulses)) or not (value := _sifted(form, [form.body])):
        return None
    if not elaborate.chooses(Choice.SIGNALS):
        return None
    elaborate.record.tentative = True
    return value


def _sifted(whole: f.Binder, factors: list[Form]) -> Form | None:
    letter = whole.variable

    def is_impulse(part: Form) -> bool:
        return isinstance(part, f.Call) and part.function == _IMPULSE and letter in part.walk()

    holding = [place for place, factor in enumerate(factors) if any(map(is_impulse, factor.walk()))]
    if len(holding) != 1:
        return None
    before, after = factors[: holding[0]], factors[holding[0] + 1 :]
    match factors[holding[0]]:
        case f.Mul(inner):
            return _sifted(whole, [*before, *inner, *after])
        case f.Neg(inner):
            return _sifted(whole, [*before, f.MINUS_ONE, inner, *after])
        case f.Add(terms):
            values = [_sifted(whole, [*before, term, *after]) for term in terms]
            return f.Add(tuple(filter(None, values))) if all(values) else None
        case f.Sum() as train if free_names(train.variable).isdisjoint(all_names((*before, *after, letter))):
            value = _sifted(whole, [*before, train.body, *after])
            return value and replace(train, body=value)
        case f.Call(_, (place,)) as call if is_impulse(call) and abs(sign := linear(place).get(letter, 0)) == 1:
            point = minus(letter, place) if sign > 0 else plus(letter, place)
            if letter in point.walk() or (isinstance(whole, f.Sum) and not is_whole_shift(point)):
                return None
            rest = f.product([part for part in (*before, *after) if not isinstance(part, f.Times)] or [f.ONE])
            return f.Evaluated(rest, point, None, letter)
    return None
