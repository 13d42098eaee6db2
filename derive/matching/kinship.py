"""What the spelling of a name says of its part: which quantity it is, at which time, and whether it is a mean."""

from __future__ import annotations

from derive.context.facts import Mentions
from derive.context.scope import Scope
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import PRIME, Accent, Name
from derive.forms.queries import all_names, find, names_in
from derive.matching.letters import base_of

_TIME = f.symbol("t").name
_TIMES = conventions.INDICES - {f.symbol("c").name}


def stem(letter: Form) -> Form:
    """Without the time or the index at which it is taken."""
    if not isinstance(letter, f.Symbol):
        return letter
    is_indexed = any(script.text == "#" or not names_in(script).isdisjoint(_TIMES) for script in letter.scripts)
    return f.Symbol(letter.name.unbolded, () if is_indexed else letter.scripts)


def stems_in(parameter: Form) -> set[Form]:
    return {stem(part) for part in find(f.Symbol, parameter) if part.name not in conventions.CONSTANTS}


def age(letter: Form) -> int | None:
    """How many steps ahead a name is, by its primes or its index: 1 for s' and x_{t+1}."""
    if isinstance(letter, f.Call):
        return age(letter.arguments[0]) or age(letter.function) or 0
    if not isinstance(letter, f.Symbol):
        return None
    for script in letter.scripts[:1] + letter.scripts[-1:]:
        match script.value:
            case f.Add((f.Symbol(), f.Number(digits))) if digits.isdigit():
                return int(digits)
            case f.Add((f.Symbol(), f.Neg(f.Number(digits)))) if digits.isdigit():
                return -int(digits)
    is_timed = any(script.letter in _TIMES for script in letter.scripts)
    return letter.name.labels.count(PRIME) if is_timed or not letter.scripts else None


def are_in_order(earlier: Form, later: Form) -> bool:
    """They are one quantity at two times."""
    one, other = age(earlier), age(later)
    if _has_tilde(earlier) != _has_tilde(later):
        return False
    return (
        bool(base_of(earlier))
        and base_of(earlier) == base_of(later)
        and one is not None
        and other is not None
        and one < other
    )


def _has_tilde(letter: Form) -> bool:
    return isinstance(letter, f.Symbol) and Accent.TILDE in letter.name.accents


def is_at_a_time(symbol: f.Symbol) -> bool:
    return any(script.letter == _TIME for script in symbol.scripts)


def steps_between(earlier: Form, later: Form) -> int:
    return (age(later) or 0) - (age(earlier) or 0)


def is_proposed_from(current: Form, proposed: Form) -> bool:
    """They are x and x*, or one function of each."""
    if isinstance(current, f.Call) and isinstance(proposed, f.Call):
        return current.function == proposed.function and is_proposed_from(current.arguments[0], proposed.arguments[0])
    is_starred = isinstance(proposed, f.Symbol) and "*" in proposed.name.labels
    return (
        is_starred
        and isinstance(current, f.Symbol)
        and base_of(current) == base_of(proposed)
        and not current.name.labels
    )


def centrality(letter: Form) -> int:
    """A mean is subtracted from an estimate, and an estimate from an observation."""
    if isinstance(letter, f.Call):  # a prediction, such as h(x)
        return 1
    is_estimate = isinstance(letter, f.Symbol) and not {Accent.HAT, Accent.BAR}.isdisjoint(letter.name.accents)
    return 2 if base_of(letter) in (r"\mu", "m") else int(is_estimate)


def order_of(form: Form) -> int:
    return form.order if isinstance(form, f.Slope) else len(form.by) if isinstance(form, f.Derivative) else 0


def without_accents(own: Name) -> Name:
    """Without a bar or a dot. Notes often leave a hat off on purpose."""
    return own.without(Accent.BAR).without(Accent.DOT)


def accented_names(scope: Scope, mentions: Mentions) -> set[Name]:
    """Those with a bar or a dot that a relation's sentence has, or the definitions that it rests on."""
    known = all_names((*mentions.nearby, *(fact.property.value for fact in scope.definitions)))
    return {own for own in known if without_accents(own) != own}
