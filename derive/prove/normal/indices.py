"""Bound variables. A binder is opened with fresh ones, and closed with names that depend only on its shape."""

from __future__ import annotations

from dataclasses import replace

from derive.prove.normal.form import ONE, ZERO, Atom, Poly, make
from derive.prove.scope import current
from derive.terms import Var


def _serial() -> int:
    scope = current()
    scope.serial += 1
    return scope.serial


def fresh_index(low: Poly | None, high: Poly | None) -> Atom:
    """An integer from `low` to `high`."""
    return make("bound", (_serial(), True), (low, high))


def fresh_real(low: Poly | None = None, high: Poly | None = None) -> Atom:
    """A real number strictly between `low` and `high`."""
    return make("bound", (_serial(), False), (low, high))


def fresh_small() -> Atom:
    """A positive number that is about to tend to zero."""
    return make("bound", (f"small {_serial()}", False), (ZERO, None))


def is_small(atom: Atom) -> bool:
    return atom.kind == "bound" and isinstance(atom.data[0], str) and not atom.data[1]


def is_closing_name(root: object) -> bool:
    return isinstance(root, Atom) and type(root.data[0]) is tuple


def is_visible(atom: Atom) -> bool:
    """Whether the atom has one value: it uses nothing that a binder or an expectation around it may bind."""
    return not any(
        is_closing_name(root) or (isinstance(root, Var) and (root.law is not None or root.name.startswith("?")))
        for root in atom.free
    )


def fresh_like(bound: Atom) -> Atom:
    return make("bound", (_serial(), bound.data[1]), bound.args)


def fresh_variable(like: Var, **changes: object) -> Var:
    return replace(like, name=f"{like.name}?{_serial()}", **changes)  # type: ignore[arg-type]


def axis(size: Poly | None) -> Atom | None:
    """An index for the rows or columns of a matrix. A size of None is the 1 of a vector, which needs no index."""
    return None if size is None else fresh_index(ONE, size)


def slot(index: Atom | None) -> Poly | None:
    return None if index is None else index.poly


def is_index(atom: object) -> bool:
    return isinstance(atom, Atom) and atom.kind == "bound" and atom.data[1]


def closing_names(body: Poly, bounds: list[Atom]) -> list[Atom]:
    """Names by the binder's height, which no binder inside the body can have."""
    height = body.height
    while True:
        names = [make("bound", ((height, place), old.data[1]), old.args) for place, old in enumerate(bounds)]
        if body.free.isdisjoint(names):
            return names
        height += 1


def any_index(like: Atom) -> Atom:
    """The index in which facts about every value of a range are kept."""
    return make("bound", ("any", True), like.args)
