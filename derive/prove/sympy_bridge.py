"""Terms as SymPy expressions, and back. SymPy is imported on first use."""

from __future__ import annotations

from functools import reduce
from importlib import import_module
from operator import add, mul
from typing import Any

from derive import terms as t
from derive.prove.scope import Stuck

_NAMES = {"abs": "Abs", "ceil": "ceiling", "min": "Min", "max": "Max", "delta": "KroneckerDelta"}
_NAMES |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_RELATIONS = {"=": "Eq", "!=": "Ne", "<": "Lt", "<=": "Le", ">": "Gt", ">=": "Ge"}


class _SymPy:
    """Stands for the module. Importing it takes longer than checking a lecture, and few claims need it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("sympy"), name)


sympy = _SymPy()


def to_sympy(term: t.Term) -> Any:
    """The term in SymPy, with symbols named by their LaTeX. Raises `ValueError` for what SymPy cannot hold.

    A family of scalars is an `IndexedBase`, counted as in the term. A family of vectors is a matrix symbol with a
    column for each member. Entries and columns of matrices count from 0, as SymPy's do.
    """
    return _converted(_densities_written(t.unshadowed(t.unfold(term))))


def _assumptions(domain: t.Domain) -> dict[str, bool]:
    found = {"integer" if domain.integer else "real": True}
    if isinstance(domain.low, t.Num) and domain.low.value >= 0:
        found["positive" if domain.low_open or domain.low.value else "nonnegative"] = True
    return found


def _family_name(family: t.Var) -> str:
    return family.name.replace("^{(#)}", "").replace("_{" + "#" * len(family.over) + "}", "").replace("_#", "")


def _matrix(term: t.Term) -> Any:
    return _converted(term) if term.shape else sympy.ImmutableMatrix([[_converted(term)]])


def _converted(term: t.Term) -> Any:
    match term:
        case t.Num(value) | t.Rounded(value):
            return sympy.Rational(value.numerator, value.denominator)
        case t.Const(name):
            return {"e": sympy.E, "pi": sympy.pi, "inf": sympy.oo}[name]
        case t.Var(name, dims):
            return (
                sympy.MatrixSymbol(name, *map(_converted, dims))
                if dims
                else sympy.Symbol(name, **_assumptions(term.domain))
            )
        case t.Member(family, places) if not family.dims:
            return sympy.IndexedBase(_family_name(family), **_assumptions(family.domain))[
                tuple(map(_converted, places))
            ]
        case t.Member(family, (place,)) if family.dims[1] == t.ONE and (last := family.over[0].high) is not None:
            first = family.over[0].low or t.ONE
            columns = sympy.MatrixSymbol(
                _family_name(family), *map(_converted, (family.dims[0], t.add(last, t.neg(first), t.ONE)))
            )
            position = _converted(t.sub(place, first))
            return columns[:, position : position + 1]
        case t.Add(terms):
            return reduce(add, map(_converted, terms))
        case t.Mul(factors):
            scale = sympy.Mul(*[_converted(factor) for factor in factors if not factor.shape])
            product = reduce(mul, [_converted(factor) for factor in factors if factor.shape] or [1])
            return scale * (sympy.Trace(product) if product != 1 and not term.shape else product)
        case t.Div(numerator, denominator):
            return _converted(numerator) / _converted(denominator)
        case t.Pow(base, exponent):
            return _converted(base) ** _converted(exponent)
        case t.Apply(name, arguments):
            return getattr(sympy, _NAMES.get(name, name))(*map(_converted, arguments))
        case t.Call(name, arguments, (), positive):
            return sympy.Function(name, **{"positive" if positive else "real": True})(*map(_converted, arguments))
        case t.Relation(op, left, right):
            return getattr(sympy, _RELATIONS[op])(_converted(left), _converted(right), evaluate=False)
        case t.Cases(conditions, values):
            tests = [sympy.And(*map(_converted, group)) for group in conditions]
            return sympy.Piecewise(*zip(map(_converted, values), tests, strict=True))
    return _of_matrices(term)


def _of_matrices(term: t.Term) -> Any:
    match term:
        case t.Transpose(matrix):
            return _converted(matrix).T if matrix.shape else _converted(matrix)
        case t.Trace(matrix):
            return sympy.Trace(_matrix(matrix))
        case t.Det(matrix):
            return sympy.Determinant(_matrix(matrix))
        case t.Norm(operand, "2"):
            return sympy.sqrt(sympy.Trace(_matrix(operand).T * _matrix(operand)))
        case t.Entry(matrix, places):
            positions = iter(places)
            return _converted(matrix)[tuple(0 if s == t.ONE else _converted(next(positions)) - 1 for s in matrix.shape)]
        case t.Identity(size):
            return sympy.Identity(_converted(size)) if term.shape else sympy.Integer(1)
        case t.Filled(value, dims):
            return _converted(value) * (sympy.OneMatrix(*map(_converted, dims)) if term.shape else 1)
        case t.Diag(vector):
            return sympy.DiagMatrix(_matrix(vector))
        case t.Block(rows):
            if any(cell.shape for row in rows for cell in row):
                return sympy.BlockMatrix([list(map(_matrix, row)) for row in rows])
            return sympy.ImmutableMatrix([list(map(_converted, row)) for row in rows])
        case t.Stack(variable, body, size) if not body.shape:
            row, column = sympy.Dummy(integer=True), sympy.Dummy(integer=True)
            entry = _converted(body).xreplace({_converted(variable): row + 1})
            return sympy.FunctionMatrix(_converted(size), 1, sympy.Lambda((row, column), entry))
    return _of_calculus(term)


def _of_calculus(term: t.Term) -> Any:
    match term:
        case t.Sum() | t.Product() | t.Integral() if not term.variable.dims:
            binder, limits = getattr(sympy, type(term).__name__), _limits(term)
            if not term.shape:
                return binder(_converted(term.body), limits)
            row, column = sympy.Dummy(integer=True), sympy.Dummy(integer=True)
            entry = binder(_converted(term.body)[row, column], limits)
            return sympy.FunctionMatrix(*map(_converted, term.shape), sympy.Lambda((row, column), entry))
        case t.Limit(variable, body, point, side):
            return sympy.Limit(
                *map(_converted, (body, variable, point)),
                *([side] if side else [] if t.INFINITY in point.walk() else ["+-"]),
            )
        case t.At(variable, body, value):
            return sympy.Subs(*map(_converted, (body, variable, value)))
        case t.Derivative(body, by):
            return sympy.Derivative(_converted(body), _converted(by))
    raise ValueError(f"SymPy has no form for {t.to_latex(term)}")


def _limits(term: t.Sum | t.Product | t.Integral) -> tuple[Any, Any, Any]:
    """SymPy counts a reversed range negatively, so that its sum of k from 5 to 2 is -7. Ours is empty."""
    variable, low, high = map(_converted, (term.variable, term.low, term.high))
    if isinstance(term, t.Integral):
        return variable, low, high
    low, high = sympy.ceiling(low), sympy.floor(high)
    may_reverse = not (low.is_infinite or high.is_infinite or (high - low + 1).is_nonnegative)
    return variable, low, sympy.Max(high, low - 1) if may_reverse else high


def from_sympy(expression: Any, variables: dict[Any, t.Var]) -> t.Term:
    """A scalar expression in these symbols and the built-in functions."""
    if expression in variables:
        return variables[expression]
    if expression.is_Rational:
        return t.div(t.number(expression.p), t.number(expression.q))
    if expression in (sympy.pi, sympy.E):
        return t.PI if expression == sympy.pi else t.E
    name = type(expression).__name__
    if name in ("asinh", "acosh", "atanh"):
        return from_sympy(expression.rewrite(sympy.log, deep=False), variables)
    name = {theirs: ours for ours, theirs in _NAMES.items()}.get(name, name)
    if name not in ("Add", "Mul", "Pow", *t.FUNCTIONS):
        raise Stuck
    parts = tuple(from_sympy(argument, variables) for argument in expression.args)
    return (
        t.Pow(*parts)
        if name == "Pow"
        else t.Add(parts)
        if name == "Add"
        else t.Mul(parts)
        if name == "Mul"
        else t.Apply(name, parts)
    )


def _densities_written(term: t.Term) -> t.Term:
    term = term.map(_densities_written)
    is_normal = isinstance(term, t.Density) and term.law.name == "Normal"
    return t.density_formula(term.law, term.point) if isinstance(term, t.Density) and is_normal else term
