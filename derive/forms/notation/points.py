"""Sums and integrals that do not say what they run over. All that may vary is taken at one hidden point."""

from __future__ import annotations

from collections.abc import Callable, Set

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent, Name
from derive.forms.notation.special import unused_index
from derive.forms.queries import all_names, bound_by, find, names_in, operands

_POINTS = tuple(f.symbol(rf"\mathrm{{\{letter}}}") for letter in ("omega", "xi", "zeta"))


def summed(kind: type[f.Binder], body: Form, where: str, letters: Set[Name] = frozenset()) -> f.Binder:
    """Over a set of which only its spelling is known. With `letters`, those are all that varies."""
    index = unused_index(body, *map(f.Symbol, letters))
    script = f.Script(index.name.latex, index, raised=True)

    def member(symbol: f.Symbol) -> f.Symbol:
        varies = not names_in(symbol).isdisjoint(letters) if letters else _may_vary(symbol, body)
        return f.Symbol(symbol.name, (*symbol.scripts, script)) if varies else symbol

    return kind(index, _at_point(body, index, member, member), region=f.Region(where, is_unclear=True))


def integrated(body: Form, where: str) -> f.Integral:
    """The names in `\\int_V \\rho u` are functions of the place."""
    point = next((point for point in _POINTS if point.name not in names_in(body)), _POINTS[0])

    def value(symbol: f.Symbol) -> Form:
        return f.Call(symbol, (point,)) if _may_vary(symbol, body) else symbol

    return f.Integral(
        point, _at_point(body, point, value, lambda function: function), region=f.Region(where, is_unclear=True)
    )


def _may_vary(symbol: f.Symbol, body: Form) -> bool:
    if any(symbol in call.arguments for call in find(f.Call, body)):
        return True
    is_coefficient = not symbol.scripts and symbol.name in conventions.COEFFICIENTS
    return not (is_coefficient or symbol.name in conventions.CONSTANTS or Accent.BAR in symbol.name.accents)


def _at_point(
    body: Form, point: Form, value: Callable[[f.Symbol], Form], function: Callable[[f.Symbol], f.Symbol]
) -> Form:
    bound = all_names(variable for part in operands(body) for variable in bound_by(part))

    def moved(part: Form) -> Form:
        match part:
            case f.Symbol(name, scripts):
                return part if name in bound and not scripts else value(part)
            case f.Call(head, arguments, separators):
                return f.Call(function(head) if head.scripts else head, tuple(map(moved, arguments)), separators)
            case f.Derivative() | f.Slope():
                return f.Opaque("(#)(#)", (part, point))  # it is some other function of the point
        return part.map(moved)

    return moved(body)
