"""The Euler-Lagrange equation that an equation of motion may have come from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.context.announcements import only_announces
from derive.context.chains import JoinedChain
from derive.context.clauses import words_between
from derive.context.facts import Bearing, Fact, Premise
from derive.context.premises import ends_of
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import PRIME, name
from derive.forms.queries import find, has, head_symbol, is_plain, rewrite


def motions_of(chain: JoinedChain, earlier: Sequence[JoinedChain]) -> Iterator[Fact]:
    """One for each coordinate whose acceleration the relation has."""
    own = ends_of(chain)
    accelerated = _coordinates(own, order=2) if own and len(chain.signs) == 1 else []
    formulas = [(other, found) for other in earlier if accelerated and (found := ends_of(other)) and found.sign == "="]
    for source, stated in reversed(formulas):
        if (head := head_symbol(stated.left)) and head.name in conventions.LAGRANGIANS:
            between = words_between(source.statement, chain.statement)
            if "lagrang" not in (source.statement.lead + between).lower() or not only_announces(between):
                return  # the words may have added a force or a constraint
            energies = {found.left: found.right for _, found in formulas if _is_energy(found.left)}
            lagrangian = rewrite(stated.right, energies.get)
            moving = _coordinates(lagrangian, order=1)
            is_explicit = not has(lagrangian, f.Call) and not any(map(_is_energy, find(f.Symbol, lagrangian)))
            for coordinate in (found for found in accelerated if found in moving and is_explicit):
                residue = f.Relation("=", _residue(lagrangian, coordinate, moving), f.ZERO)
                yield Fact(residue, Premise(Bearing.MOTION), origin=source.statement.number)
            return


def _is_energy(head: Form) -> bool:
    return is_plain(head) and head.name in conventions.ENERGIES


def _coordinates(form: Form, order: int) -> list[f.Symbol]:
    """Those that it has with so many dots."""
    dotted = (one for one in find(f.Symbol, form) if one.name.order == order and PRIME not in one.name.labels)
    return list(dict.fromkeys(f.Symbol(one.name.undifferentiated, one.scripts) for one in dotted))


def _residue(lagrangian: Form, coordinate: f.Symbol, moving: Sequence[f.Symbol]) -> Form:
    """d/dt ∂L/∂q̇ - ∂L/∂q, by the chain rule."""

    def dotted(place: f.Symbol, accent: str) -> f.Symbol:
        return f.Symbol(name(rf"\{accent}{{{place.name.latex}}}"), place.scripts)

    shown = set(find(f.Symbol, lagrangian))
    momentum = f.Derivative(lagrangian, (dotted(coordinate, "dot"),))
    rates: dict[Form, Form] = {f.symbol("t"): f.ONE}
    for one in moving:
        rates |= {one: dotted(one, "dot"), dotted(one, "dot"): dotted(one, "ddot")}
    change = f.added([f.Mul((f.Derivative(momentum, (by,)), rate)) for by, rate in rates.items() if by in shown])
    return f.less(change, f.Derivative(lagrangian, (coordinate,))) if coordinate in shown else change
