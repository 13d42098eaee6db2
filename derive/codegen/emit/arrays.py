"""Arrays whose axes are known by their indices: lining them up, adding them up and multiplying them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from derive.codegen.emit import code as c
from derive.codegen.emit.code import Code
from derive.codegen.tensors.nodes import BROADCAST, Index

Axes = tuple[Index, ...]
_LETTERS = "ijklmnpqrstuvwxyzabcdefgh"


@dataclass(frozen=True)
class Value:
    """`BROADCAST`, if it is among the axes, is the first. `by_columns` is true of what LAPACK returns."""

    code: Code
    axes: Axes = ()
    by_columns: bool = False
    is_symmetric: bool = False

    def axis(self, index: Index) -> int:
        return self.axes.index(index) - (len(self.axes) if BROADCAST in self.axes else 0)

    def arranged(self, order: Sequence[Index]) -> Value:
        """With its axes in the order that they have among these."""
        axes = tuple(index for index in order if index in self.axes)
        if axes == self.axes:
            return self
        if self.is_symmetric:
            return replace(self, axes=axes)
        if len(axes) == 2:
            return Value(c.transposed(self.code), axes, not self.by_columns)
        if axes[:-2] == self.axes[:-2]:
            return Value(c.suffixed(self.code, ".mT", is_view=True), axes)
        if BROADCAST in axes:
            return einsum([self], axes)
        places = ", ".join(str(self.axes.index(index)) for index in axes)
        return Value(c.suffixed(self.code, f".transpose({places})", is_view=True), axes)

    def aligned(self, order: Axes) -> Code:
        """Ready to broadcast against an array with these axes."""
        code = self.arranged(order).code
        if not self.axes:
            return code
        tail = order[min(map(order.index, self.axes)) :]
        if len(tail) == len(self.axes):
            return code
        slots = ["..." if index is BROADCAST else ":" if index in self.axes else "None" for index in tail]
        while slots[-1] == ":" and BROADCAST not in tail:
            slots.pop()
        return c.suffixed(code, f"[{', '.join(slots)}]", is_view=True)


def joint_axes(values: Sequence[Value], wish: Axes = ()) -> Axes:
    """Those of the widest value, as they lie in memory, after those that it lacks."""
    widest = max(values, key=lambda value: (len(value.axes), not value.is_symmetric)).axes
    everything = list(dict.fromkeys(index for value in values for index in value.axes))
    if len(widest) < 2:
        axes = sorted(everything, key=lambda index: wish.index(index) if index in wish else -1)
    else:
        axes = [index for index in everything if index not in widest] + list(widest)
    return tuple(sorted(axes, key=lambda index: index is not BROADCAST))


def entrywise(combine: Callable[..., Code], values: Sequence[Value], wish: Axes = ()) -> Value:
    axes = joint_axes(values, wish)
    by_columns = any(value.arranged(axes).by_columns for value in values)
    return Value(combine(*[value.aligned(axes) for value in values]), axes, by_columns)


def reduced(function: str, value: Value, over: Sequence[Index], role: str = "") -> Value:
    rest = tuple(index for index in value.axes if index not in over)
    places = sorted(map(value.axis, over))
    options = {"axis": places[0] if len(places) == 1 else tuple(places)} if rest else {}
    return Value(c.call(function, value.code, role=role, **options), rest)


def einsum(values: Sequence[Value], result: Axes, **options: object) -> Value:
    indices = dict.fromkeys(index for value in values for index in value.axes if index is not BROADCAST)
    letters = {BROADCAST: "...", **dict(zip(indices, _LETTERS, strict=False))}
    *operands, output = ["".join(map(letters.__getitem__, axes)) for axes in (*[v.axes for v in values], result)]
    subscripts = Code(f'"{",".join(operands)}->{output}"')
    code = c.call("np.einsum", subscripts, *[value.code for value in values], role="", **options)
    return Value(code, result)


def on_diagonals(value: Value) -> Value:
    """With each index only once."""
    axes = tuple(dict.fromkeys(value.axes))
    if axes == value.axes:
        return value
    if len(value.axes) == 2:
        return Value(c.suffixed(value.code, ".diagonal()", is_view=True), axes)
    if axes == value.axes[:-1] and value.axes[-1] is value.axes[-2]:
        return Value(c.suffixed(value.code, ".diagonal(axis1=-2, axis2=-1)", is_view=True), axes)
    return einsum([value], axes)


def contracted(left: Value, right: Value, summed: Axes, wish: Axes) -> Value:
    """The product, added up over indices that both have."""
    shared = [index for index in left.axes if index in right.axes and index not in summed]
    own = [[x for x in one.axes if x not in other.axes] for one, other in ((left, right), (right, left))]
    is_plain = len(summed) == 1 and BROADCAST not in left.axes + right.axes
    if is_plain and max(map(len, own)) <= 1 and (not shared or all(own)):
        return _matrix_product(left, right, summed[0], tuple(shared), wish)
    if len(summed) == 1 and left.axes[-1:] == summed == right.axes[-1:] and {*shared, *own[0], *own[1]} == {BROADCAST}:
        return Value(c.call("np.vecdot", left.code, right.code), (BROADCAST,))
    if left.axes == right.axes and not shared and not (left.by_columns or right.by_columns):
        return Value(c.call("np.vdot", left.code, right.code))
    kept = joint_axes([Value(left.code, tuple(index for index in (*shared, *own[0], *own[1])))])
    if is_plain and not shared:
        for one, other in ((left, right), (right, left)):
            if one.axes[-1] is summed[0] and len(other.axes) <= 2:
                other = other.arranged((*summed, *kept))
                return Value(c.binary(one.code, "@", other.code), one.axes[:-1] + other.axes[1:])
    # With an axis of its own on each side, it is a matrix product, which `optimize` hands to BLAS.
    return einsum([left, right], kept, **({"optimize": True} if all(own) else {}))


def _matrix_product(left: Value, right: Value, inner: Index, batch: Axes, wish: Axes) -> Value:
    rows, columns = ([x for x in value.axes if x is not inner and x not in batch] for value in (left, right))
    if rows and columns:
        swaps = rows[0] in wish and columns[0] in wish and wish.index(rows[0]) > wish.index(columns[0])
    else:  # a matrix goes first, and x @ (A @ x) reads better than A @ x @ x
        swaps = bool(columns) or (not rows and right.code.is_name and "@" in left.code.template)
    if swaps:
        left, right, rows, columns = right, left, columns, rows
    first, second = left.arranged((*batch, *rows, inner)), right.arranged((*batch, inner, *columns))
    return Value(c.binary(first.code, "@", second.code), (*batch, *rows, *columns))
