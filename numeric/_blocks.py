"""Walk large arrays in blocks that stay in cache, so that no temporary grows with the data."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from numeric._types import Array, Values

BLOCK = 16384  # doubles: two or three such buffers share a level 2 cache


def row_blocks(points: Array, rows: int) -> Iterator[tuple[slice, Array]]:
    """Blocks of points (..., d) as (rows, d), each with its place among all the points."""
    count = points.size // points.shape[-1]
    table = points.reshape(count, points.shape[-1]) if points.ndim <= 2 or points.flags.c_contiguous else None
    for start in range(0, count, rows):
        place = slice(start, min(start + rows, count))
        if table is None:  # reshaping this layout would copy all of it
            yield place, points[np.unravel_index(np.arange(place.start, place.stop), points.shape[:-1])]
        else:
            yield place, table[place]


def buffer(rows: int, columns: int) -> Array:
    """An empty array that starts on a cache line, where wide vector loads are fastest."""
    memory = np.empty(rows * columns + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + rows * columns].reshape(rows, columns)


def aligned(matrix: Array) -> Array:
    copy = buffer(*matrix.shape)
    copy[:] = matrix
    return copy


def repeated(row: Array, rows: int) -> Array:
    """The row as (rows, d). Subtracting real copies is one flat loop, far faster than broadcasting a short row."""
    if len(row) >= 256 or rows * len(row) > 2 * BLOCK:
        return np.broadcast_to(row, (rows, len(row)))
    return np.repeat(row[None], rows, axis=0)


def elementwise(kernel: Callable[..., None], *operands: Array, block: int = BLOCK) -> Values:
    """Broadcast the operands, and call ``kernel(*pieces, out)`` on 1-D float64 pieces of them."""
    result = np.empty(np.broadcast(*operands).shape)
    pieces = np.nditer(
        [*operands, result],
        flags=["external_loop", "buffered", "zerosize_ok"],
        op_flags=[["readonly"]] * len(operands) + [["writeonly"]],  # type: ignore[arg-type]
        op_dtypes=[np.float64] * (len(operands) + 1),
        buffersize=block,
    )
    with pieces, np.errstate(all="ignore"):
        for piece in pieces:
            kernel(*piece)
    return result[()]
