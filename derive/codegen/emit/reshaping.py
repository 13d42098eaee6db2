"""NumPy for subscripts, blocks and running totals."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.codegen.emit import code as c
from derive.codegen.emit.arrays import Value, joint_axes
from derive.codegen.emit.code import Code
from derive.codegen.tensors import algebra as a
from derive.codegen.tensors.nodes import (
    BROADCAST,
    ONE,
    ZERO,
    Array,
    Call,
    Function,
    Index,
    Node,
    Number,
    Operation,
    Operator,
    Position,
)

if TYPE_CHECKING:
    from derive.codegen.emit.emitter import Emitter


def take(emitter: Emitter, node: Operation) -> Value:
    value, gathered = emitter.array(node.array), {}
    slots, axes = dict.fromkeys(value.axes, Code(":")), {index: index for index in value.axes}
    for axis, position in zip(node.array.axes, node.operands[1:], strict=True):
        if not position.free:
            _require_within(emitter, position, axis)
            slots[axis] = emitter.integer(position).code
            del axes[axis]
        elif (start := a.subtract(position, Position(index := position.free[0]))).free or index in axes.values():
            _require_within(emitter, position, axis)
            gathered[axis] = position
        else:
            slots[axis], axes[axis] = _slice(emitter, axis, start, index.size), index
    parts = [Code("...") if index is BROADCAST else slot for index, slot in slots.items()]
    while parts and parts[-1].template == ":" and BROADCAST not in slots:
        parts.pop()
    if len(gathered) < len(node.array.axes):
        code = c.suffixed(value.code, f"[{', '.join(['{}'] * len(parts))}]", *parts, is_view=True)
        value = Value(code, tuple(axes.values()))
    return _gathered(emitter, value, gathered) if gathered else value


def _slice(emitter: Emitter, axis: Index, start: Node, count: Node) -> Code:
    from_end = a.subtract(a.add(start, a.unclamped(count)), a.unclamped(axis.size))
    if isinstance(from_end, Number) and from_end.value <= 0:
        emitter.require_in_order((ZERO, start))
        stop: Node | None = from_end if from_end.value else None
    else:
        stop = a.opened(a.add(start, count))
        may_be_empty = count != a.unclamped(count) and start != ZERO
        emitter.require_in_order(
            (ZERO, start), (stop, a.call(Function.MAX, axis.size, start) if may_be_empty else axis.size)
        )
    ends = [None if start == ZERO else start, stop]
    template, shown = ":".join("{}" if end else "" for end in ends), filter(None, ends)
    return replace(c.listed(template, *[emitter.integer(end).code for end in shown]), is_syntax=True)


def _gathered(emitter: Emitter, value: Value, positions: dict[Index, Node]) -> Value:
    """An index that both the array and a position have is looked up too, as n is in P[n, yₙ]."""
    moving = {index for position in positions.values() for index in position.free}
    positions = positions | {index: Position(index) for index in value.axes if index in moving}
    picked = [index for index in value.axes if index in positions]
    kept = [index for index in value.axes if index not in positions]
    places = [emitter.integer(positions[index]) for index in picked]
    axes = joint_axes(places)
    slots, codes = ", ".join(["{}"] * len(picked)), [place.aligned(axes) for place in places]
    if value.axes[0] in kept:
        return Value(c.suffixed(value.arranged((*kept, *picked)).code, f"[..., {slots}]", *codes), (*kept, *axes))
    return Value(c.suffixed(value.arranged((*picked, *kept)).code, f"[{slots}]", *codes), (*axes, *kept))


def _require_within(emitter: Emitter, position: Node, axis: Index) -> None:
    """NumPy would count a negative position from the end."""
    is_clipped = isinstance(position, Call) and position.function is Function.MIN
    if not is_clipped:
        emitter.require_in_order((ZERO, position), (position, a.subtract(axis.size, ONE)))


def concatenate(emitter: Emitter, node: Operation) -> Value:
    pieces = [piece for piece in node.operands if isinstance(piece, Array)]
    values = [emitter.value(piece.body, piece.axes) for piece in pieces]
    own = {axis for piece in pieces for axis in piece.axes}
    shared = tuple(index for index in joint_axes(values) if index not in own)
    # Rows go one below the other, and other pieces side by side.
    is_first = any(value.axes[:1] == piece.axes != () for piece, value in zip(pieces, values, strict=True) if shared)
    is_first = is_first or all(_is_row(piece) for piece in pieces)
    are_entries = not own
    parts = []
    for piece, value in zip(pieces, values, strict=True):
        axes = (*piece.axes, *shared) if is_first else (*shared, *piece.axes)
        code = emitter.spread(value, axes).code
        if not (piece.axes or are_entries):
            code = (
                c.suffixed(code, "[..., None]", is_view=True) if shared and not is_first else c.sequence("[]", [code])
            )
        parts.append(code.parts[0] if are_entries and is_first and code.template.startswith("np.array(") else code)
    listing = c.sequence("[]", parts)
    if are_entries and (is_first or not shared):
        code = c.call("np.array", listing, role="block", dtype="float")
    else:
        options = {"axis": -1} if shared and not is_first else {}
        code = c.call("np.stack" if are_entries else "np.concatenate", listing, role="block", **options)
    return Value(code, (*node.indices, *shared) if is_first else (*shared, *node.indices))


def _is_row(piece: Array) -> bool:
    return isinstance(piece.body, Operation) and piece.body.operator is Operator.CONCATENATE


def running(emitter: Emitter, node: Operation) -> Value:
    value, (axis,) = emitter.array(node.array), node.array.axes
    options = {"axis": value.axis(axis)} if len(value.axes) > 1 else {}

    def applied(function: str, code: Code) -> Code:
        return c.call(function, code, role="running", **options)

    if node.operator is Operator.REVERSE_CUMSUM:
        code = applied("np.flip", applied("np.cumsum", applied("np.flip", value.code)))
    else:
        code = applied("np.cumsum" if node.operator is Operator.CUMSUM else "np.cumprod", value.code)
    return Value(code, tuple(node.indices[0] if index is axis else index for index in value.axes))
