"""A point gives every variable a value. Each is drawn when first asked for, from the seed and its own name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import NamedTuple

from flint import fmpq

from derive.evaluate.analysis.laws import require_valid
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive, OutOfRange, Rejected
from derive.evaluate.arithmetic.matrices import dims_of
from derive.evaluate.arithmetic.values import Value, primal
from derive.evaluate.points.draws import (
    Bounds,
    Mood,
    Style,
    admits,
    draw_integer,
    draw_matrix,
    draw_scalar,
    draw_shares,
)
from derive.evaluate.points.environment import Code, Environment, Slot, compiled, compiled_dims, infinite_sign, slot_of
from derive.evaluate.points.rng import Rng
from derive.terms import LAWS, Term, Var, support_of

_LARGEST_TABLE = 8


class Place(NamedTuple):
    """A variable or a member of a family. With `outcome`, one row of the table that stands for its law."""

    slot: Slot
    indices: tuple[int, ...] = ()
    outcome: int | None = None

    @property
    def name(self) -> str:
        name = self.slot.variable.name
        for index in self.indices:
            name = name.replace("#", str(index), 1)
        return name


@dataclass(eq=False)
class Point:
    """`wishes` gives the range from which each size or index is to be drawn; `pinned` overrides any draw."""

    seed: str
    style: Style
    wishes: Mapping[Var, tuple[int, int]] = field(default_factory=dict)
    pinned: Mapping[Place, Value] = field(default_factory=dict)
    checked: bool = True  # whether pinned values must fit their declarations

    def __post_init__(self) -> None:
        self.values: dict[Place, Value] = {}
        self.weights: dict[Place | None, list[fmpq]] = {}
        self._families: dict[Slot, Value] = {}

    def with_values(self, values: Mapping[Place, Value], checked: bool = True) -> Point:
        """The point at which these values and all those drawn so far are pinned."""
        return Point(self.seed, self.style, self.wishes, {**self.pinned, **self.values, **values}, checked)

    @cached_property
    def _base(self) -> Environment:
        return Environment(self)

    def lookup(self, slot: Slot) -> Value:
        if not slot.variable.over:
            return self.value(Place(slot))
        if slot not in self._families:
            self._families[slot] = partial(self._member, slot)
        return self._families[slot]

    def _member(self, slot: Slot, indices: tuple[int, ...]) -> Value:
        known = self.values.get((slot, indices, None))  # type: ignore[call-overload]
        return self.value(Place(slot, indices)) if known is None else known

    def value(self, place: Place) -> Value:
        if place not in self.values:
            meter.spend(25)
            self.values[place] = self._draw(place)
        return self.values[place]

    def declaration_env(self, place: Place, outer: Environment | None = None) -> Environment:
        """The environment in which the place's declaration is read, once its indices are found to be in range."""
        env = self._base if outer is None else outer
        if place.indices:
            env = env.child()
        for (axis, first, last), index in zip(_declaration(place.slot).axes, place.indices, strict=False):
            low, high = first(env), last(env)
            if (low is not None and index < low) or (high is not None and index > high):
                limits = f"from {low}" * (low is not None) + f" to {high}" * (high is not None)
                raise OutOfRange(f"it uses {place.name}, but {axis.variable.name} runs {limits.strip()}")
            env[axis] = fmpq(index)
        return env

    def bounds(self, place: Place) -> Bounds:
        return _declaration(place.slot).bounds(self.declaration_env(place))

    def table_weights(self, owner: Place | None, least: int) -> list[fmpq]:
        """The probabilities of a table's outcomes. The table of None is shared by all dependent variables."""
        if owner not in self.weights:
            rng = Rng(f"{self.seed} weights {owner and owner.name}")
            generic = self.style.mood.generic
            outcomes = min(least + rng.below(2), _LARGEST_TABLE) if generic else rng.pick((2, 2, 3))
            odds = {Mood.SIMPLE: (1, 1, 1, 2), Mood.HOSTILE: (1, 1, 30, 1000)}.get(self.style.mood, range(2, 30))
            counts = [rng.pick(odds) for _ in range(outcomes)]
            self.weights[owner] = [fmpq(count, sum(counts)) for count in counts]
        return self.weights[owner]

    def _draw(self, place: Place) -> Value:
        variable, env = place.slot.variable, self.declaration_env(place)
        declaration = _declaration(place.slot)
        dims, bounds = declaration.dims(env) if variable.dims else (), declaration.bounds(env)
        if place in self.pinned:
            value = self.pinned[place]
            if dims_of(value) != dims or (self.checked and not admits(variable, bounds, value)):
                raise Rejected(f"the value of {place.name} does not fit its declaration")
            return value
        return self._fresh(place, bounds, dims)

    def _fresh(self, place: Place, bounds: Bounds, dims: tuple[int, ...]) -> Value:
        variable = place.slot.variable
        rng = Rng(f"{self.seed} {variable.name} {place.indices} {place.outcome} {len(dims)}")
        if variable.law and variable.law.name in ("Dirichlet", "Multinomial"):
            return draw_shares(rng, dims[0], bounds)
        if dims:
            return draw_matrix(rng, self.style, bounds, variable, dims)
        if bounds.integer and variable in self.wishes:
            return draw_integer(rng, self.style, bounds, rng.between(*self.wishes[variable]))
        return draw_scalar(rng, self.style, bounds)


def _compiled_end(term: Term | None) -> Code:
    if term is not None and term.shape:
        raise Inconclusive("a bound is not a number")
    if term is None or infinite_sign(term):
        return lambda _: None
    code = compiled(term)
    return lambda env: primal(code(env))


class _Declaration:
    """What a variable's declaration says, compiled."""

    def __init__(self, variable: Var) -> None:
        self.domain, self.law = variable.domain, variable.law
        self.dims = compiled_dims(variable.dims)
        self.axes = [(slot_of(axis.index), _compiled_end(axis.low), _compiled_end(axis.high)) for axis in variable.over]
        self.ends = [_compiled_end(end) for end in (self.domain.low, self.domain.high)]

    def bounds(self, env: Environment) -> Bounds:
        """The domain; for a variable of a named law, its support."""
        domain, law = self.domain, self.law
        if not law or law.name not in LAWS or law.name == "Normal":
            return Bounds(domain.integer, self.ends[0](env), self.ends[1](env), domain.low_open, domain.high_open)
        parameters = [compiled(parameter)(env) for parameter in law.parameters]
        require_valid(law.name, parameters)
        support = support_of(law)
        low, high = (_compiled_end(end)(env) for end in (support.low, support.high))
        is_open = not support.integer and law.name != "Dirichlet"  # whose one entry, if there is but one, is 1
        return Bounds(support.integer, low, high, not support.integer, is_open)


@cache
def _declaration(slot: Slot) -> _Declaration:
    return _Declaration(slot.variable)
