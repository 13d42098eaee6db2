"""Telling a Laplace or z-transform from a loss, a likelihood or a partition function of the same letter."""

from __future__ import annotations

from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.names import INVERSE, Name, name, names
from derive.forms.queries import find, free_names, has, is_plain, variables_of


class Transform(NamedTuple):
    title: str
    letters: frozenset[Name]
    times: frozenset[Name]
    frequency: f.Symbol
    is_discrete: bool = False

    def applied_in(self, form: Form) -> list[f.Call]:
        """With the inverse."""
        calls = (call for call in find(f.Call, form) if len(call.arguments) == 1 and not call.function.scripts)
        return [call for call in calls if call.function.name in self.letters | self.inverses]

    @property
    def inverses(self) -> frozenset[Name]:
        return frozenset(letter.labelled(INVERSE) for letter in self.letters)


LAPLACE = Transform("Laplace transform", names(r"\mathcal{L} L"), names("t"), f.symbol("s"))
Z_TRANSFORM = Transform("z-transform", names(r"\mathcal{Z} Z"), names("n k"), f.symbol("z"), is_discrete=True)
SIGNALS = names("f g h i q u v x y")  # functions of time, though they show no argument
_LETTERS = LAPLACE.letters | Z_TRANSFORM.letters


def transform_in(left: Form, right: Form) -> Transform | None:
    """The one that these sides take: it turns time into frequency, and its inverse the other way."""
    both = f.Row((left, right))
    if not any(call.function.name.with_labels() in _LETTERS for call in find(f.Call, both)):
        return None
    for transform in (LAPLACE, Z_TRANSFORM):
        calls = transform.applied_in(both)
        if calls and all(_suits(transform, call, both) for call in calls) and _shows_frequency(transform, both):
            return transform
    return None


def is_table_entry(left: Form, right: Form) -> bool:
    """`ℒ{sin t} = …` states a result, where `ℒ{f(t)} = …` names one."""
    if not isinstance(left, f.Call) or not (transform := transform_in(left, right)) or not transform.applied_in(left):
        return False
    match left.arguments:
        case (f.Call(_, (argument,)),):
            return not is_plain(argument)
        case (f.Symbol(letter),):
            return letter in transform.times or bool(letter.order)
    return True


def capital_of(signal: Name) -> Name:
    return name(signal.letter.upper())


def _suits(transform: Transform, call: f.Call, both: Form) -> bool:
    own = free_names(call.arguments[0])
    if call.function.name in transform.inverses:
        return own.isdisjoint(transform.times) or transform.is_discrete
    is_signal = any(found.undifferentiated in SIGNALS for found in own)
    varies = not own.isdisjoint(transform.times) or is_signal or not variables_of(call.arguments[0])
    is_loss = any(s.name.is_bold or s.name.accents[s.name.order :] for s in find(f.Symbol, both))
    return varies and transform.frequency.name not in own and not is_loss


def _shows_frequency(transform: Transform, both: Form) -> bool:
    """Below a fraction bar, in a power's base or exponent, or as the argument of a capital."""
    places = [part.denominator for part in find(f.Div, both)]
    places += [part for part in find(f.Pow, both) if has(part.exponent, f.Neg)]
    places += [part for part in find(f.Call, both) if part.function.name.is_capital]
    places += [part for part in find(f.Mul, both) if transform.applied_in(part) or _has_capital(part)]
    return any(transform.frequency.name in free_names(place) for place in places)


def _has_capital(product: f.Mul) -> bool:
    return any(is_plain(part) and part.name in map(capital_of, SIGNALS) for part in product.factors)
