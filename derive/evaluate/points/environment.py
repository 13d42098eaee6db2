"""Terms compiled to closures, and the environment in which those run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, lru_cache, singledispatch
from itertools import count
from operator import is_
from typing import TYPE_CHECKING, Any

from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive, Rejected, Undefined
from derive.evaluate.arithmetic.values import Value, as_integer, constant
from derive.terms import INFINITY, Mul, Named, Num, Shape, Term, Var, variables

if TYPE_CHECKING:
    from derive.evaluate.points.point import Point

_MOST_ENTRIES = 250_000
_serial = count().__next__


class Slot(int):
    """A variable as a key that hashes quickly."""

    variable: Var


@cache
def slot_of(variable: Var) -> Slot:
    slot = Slot(_serial())
    slot.variable = variable
    return slot


class Environment(dict[Slot, Value]):
    """The values of variables; one that is not bound comes from the point. A family is a function of its indices."""

    __slots__ = ("memo", "point")

    def __init__(self, point: Point) -> None:
        self.point = point
        self.memo: dict[Any, Any] = {}

    def __missing__(self, slot: Slot) -> Value:
        self[slot] = value = self.point.lookup(slot)
        return value

    def child(self) -> Environment:
        inner = Environment.__new__(Environment)
        inner.point, inner.memo = self.point, self.memo
        inner.update(self)
        return inner


Code = Callable[[Environment], Value]


@singledispatch
def translate(term: Term) -> Code:
    """Each kind of term registers its translation here. Callers use `compiled`."""
    raise Inconclusive(f"{type(term).__name__} has no value")


@lru_cache(maxsize=1 << 10)
def compiled(term: Term) -> Code:
    return translate(term)


@lru_cache(maxsize=1 << 10)
def weight(term: Term) -> int:
    """The steps that one evaluation takes, beyond those that loops and special functions count themselves."""
    own = 6 if term.shape else 1
    return min(own + sum(map(weight, term.children)), 400 if isinstance(term, Named) else 1 << 20)


@lru_cache(maxsize=1 << 12)
def _with_declaration(variable: Var) -> frozenset[Var]:
    return frozenset(variables(variable))


def dependencies(term: Term) -> frozenset[Var]:
    """The free variables, and the parameters of their laws."""
    return term.free.union(*[_with_declaration(variable) for variable in term.free if variable.law])


def memoised(code: Code, depends_on: Iterable[Var]) -> Code:
    """Reuse the last result for as long as the variables hold the very same values."""
    slots = [slot_of(variable) for variable in sorted(depends_on, key=lambda variable: variable.name)]

    def run(env: Environment) -> Value:
        key = [env[slot] for slot in slots]
        last = env.memo.get(run)
        if last is not None and all(map(is_, key, last[0])):
            if last[3] != meter.run:  # so that a budget does not depend on what was asked before
                last[3] = meter.run
                meter.spend(last[2])
            return last[1]
        before = meter.spent
        value = code(env)
        env.memo[run] = [key, value, meter.spent - before, meter.run]
        return value

    return run


def compiled_integer(term: Term) -> Callable[[Environment], int]:
    if term.shape:
        raise Inconclusive("an index or a size is not a number")
    code = compiled(term)

    def run(env: Environment) -> int:
        value = code(env)
        whole = as_integer(value)
        if whole is None:
            constant(value)
            raise Undefined(r"# \in \mathbb{Z}").blame(term)
        return whole

    return run


@lru_cache(maxsize=1 << 12)
def compiled_dims(shape: Shape) -> Callable[[Environment], tuple[int, ...]]:
    codes = [compiled_integer(size) for size in shape]

    def run(env: Environment) -> tuple[int, ...]:
        dims = tuple([code(env) for code in codes])
        if dims and min(dims) < 1:
            raise Rejected("a size is less than 1")
        if dims and dims[0] * dims[-1] > _MOST_ENTRIES:
            raise Inconclusive("a matrix is too large")
        return dims

    return run


def infinite_sign(term: Term) -> int:
    """1 or -1 for a term that is plainly infinite, and otherwise 0."""
    match term:
        case Named(_, value):
            return infinite_sign(value)
        case Mul((Num(factor), rest)):
            return infinite_sign(rest) * ((factor > 0) - (factor < 0))
    return int(term == INFINITY)
