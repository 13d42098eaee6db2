"""A left side as a name, a function or a moment, under operations such as a logarithm."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent, names
from derive.forms.queries import head_symbol, subject_of
from derive.matching.letters import base_of, is_deviation
from derive.matching.writings import acronym

DENSITY, DIVERGENCE, SOLUTION = "p", "KL", "*"
_TRANSFORMS = names(r"\mathcal{F} \mathcal{L} \mathcal{Z}")
_SHORT_WORDS = frozenset(
    {"CI", "CE", "RR", "OR", "IG", "MI", "DF", "KL", "SE", "SD"}
)  # any other two capitals are a product
_DENSITIES = frozenset({"p", "P", "Pr", "f", "q", "Prob"})


class Kind(Enum):
    NAME = auto()
    FUNCTION = auto()
    MEAN = auto()
    VARIANCE = auto()


class Operation(Enum):
    INVERSE = auto()
    SQUARE = auto()
    ROOT = auto()
    LOGARITHM = auto()
    NEGATIVE = auto()
    DERIVATIVE = auto()


class Head(NamedTuple):
    """A name, a function, or the mean or variance of a name, under operations such as a logarithm."""

    operations: tuple[Operation, ...]  # the outermost first
    kind: Kind
    letter: str
    core: Form | None = None

    @property
    def is_named(self) -> bool:
        return self.kind in (Kind.NAME, Kind.FUNCTION)


@lru_cache(maxsize=4096)
def head_of(form: Form) -> Head | None:
    match form:
        case f.Pow(f.Symbol() as base, f.TWO) if is_deviation(base):
            return Head((), Kind.NAME, base_of(base) + "^2", base)
        case f.Pow(f.Symbol() as base, f.Neg(f.TWO)):
            return _under(Operation.INVERSE, f.Pow(base, f.TWO))
        case f.Symbol():
            return None if form.name in conventions.EULER else Head((), Kind.NAME, base_of(form), form)
        case f.Mul((*letters, f.Call() as call)) if word := _word_of(f.Mul((*letters, call.function))):  # MSE(θ)
            return head_of(replace(call, function=word))
        case f.Mul() if word := _word_of(form):
            return head_of(word)
        case f.Density():
            return Head((), Kind.FUNCTION, DENSITY, form)
        case f.Call(_, _, separators) if f.Separator.DOUBLE_BAR in separators:
            return Head((), Kind.FUNCTION, DIVERGENCE, form)
        case f.Call(function, (argument,)) if function.name in _TRANSFORMS and not isinstance(argument, f.Symbol):
            return None
        case f.Call(_, (f.Neg(),)):  # X(-ω) is not X(ω)
            return None
        case f.Call(_, (f.Relation(sign), *_)) if sign != "=":  # the chance of an event is no name
            return None
        case f.Call():
            return Head((), Kind.FUNCTION, DENSITY if base_of(form) in _DENSITIES else base_of(form), form)
        case f.Entry(f.Expect()):  # E[g²]_t, for a running average
            return Head((), Kind.NAME, "", form)
        case f.Evaluated(inner, _, None):
            return head_of(inner)
        case f.Entry(inner, _) | f.Pow(f.Symbol() as inner, f.Symbol() | f.Add() | f.Mul()):  # θ^{t+1} and θ^{new} too
            return head_of(inner)
        case f.Expect(body) if subject_of(body) and not isinstance(body, f.Pow) or _is_estimated_variance(body):
            return Head((), Kind.MEAN, "", form)
        case f.Covariance(left, right) if left == right and subject_of(left):
            return Head((), Kind.VARIANCE, "", form)
        case f.Pow(inner, f.MINUS_ONE) | f.Div(f.ONE, inner):
            return _under(Operation.INVERSE, inner)
        case f.Pow(inner, f.TWO):
            return _under(Operation.SQUARE, inner)
        case f.Log(inner) | f.Apply("log", (inner,)):
            return _under(Operation.LOGARITHM, inner)
        case f.Apply("sqrt", (inner,)):
            return _under(Operation.ROOT, inner)
        case f.Neg(inner):
            return _under(Operation.NEGATIVE, inner)
        case f.Slope(inner, order):
            return _under(Operation.DERIVATIVE, inner, order)
        case f.Derivative(inner, by):
            return _under(Operation.DERIVATIVE, inner, len(by))
    return None


def _word_of(run: f.Mul) -> f.Symbol | None:
    word = acronym(run)
    return word if word and (len(run.factors) > 2 or word.name.letter in _SHORT_WORDS) else None


def _is_estimated_variance(form: Form) -> bool:
    return isinstance(form, f.Pow) and form.exponent == f.TWO and is_deviation(form.base)


def _under(operation: Operation, form: Form, times: int = 1) -> Head | None:
    head = head_of(form)
    return head and head._replace(operations=(operation,) * times + head.operations)


def name_on(left: Form) -> f.Symbol | None:
    head = head_of(left)
    return head_symbol(head.core) if head and head.core and head.is_named else None


def is_estimate(symbol: Form) -> bool:
    if not isinstance(symbol, f.Symbol):
        return False
    labels = {*symbol.name.labels, "".join(script.text for script in symbol.scripts)}
    labels = {label.removeprefix(r"\operatorname{").removeprefix(r"\mathrm{").rstrip("}") for label in labels}
    return not {Accent.HAT, Accent.BAR}.isdisjoint(symbol.name.accents) or bool(labels & conventions.SOLUTION_LABELS)
