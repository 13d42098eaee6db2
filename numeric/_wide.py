"""Integers beyond 2⁵³, such as times in nanoseconds. In float64, 2⁶⁰ + 1 is 2⁶⁰, so what is lost is kept apart."""

from __future__ import annotations

from typing import Any

import numpy as np

from numeric._types import Array

_LIMIT = 2.0**53
_LOW_BITS = 2**11 - 1  # without these, any 64-bit integer fits in 53 bits


def remainder_of(value: Any, array: Array) -> Array | None:
    """`value` less its float64 rounding, or None if no integer is rounded. `array` is NumPy's reading of it."""
    if _is_float(value) or not _reaches_limit(array):
        return None
    if array.dtype.kind in "iu":
        low = array & _LOW_BITS
        remainder = ((array - low).astype(np.float64) - array.astype(np.float64)) + low
    elif array.ndim == 2 and hasattr(value, "columns"):
        remainder = _by_column(value, array)
    else:
        # NumPy has rounded already, as it does for [2**60 + 1, 0.5], so go back to the numbers themselves.
        originals = np.array(list(value) if array.ndim == 1 else value, dtype=object)
        remainder, wide = np.zeros(array.shape), np.isfinite(array) & (np.abs(array) >= _LIMIT)
        remainder[wide] = [int(exact) - int(near) for exact, near in zip(originals[wide], array[wide], strict=True)]
    return remainder if remainder.any() else None


def _by_column(frame: Any, array: Array) -> Array:
    """A frame of integers and floats is read as floats, but each of its columns still has its own type."""
    remainder = np.zeros(array.shape)
    for place in range(array.shape[1]):
        if hasattr(frame, "iloc"):
            column = frame.iloc[:, place]
        else:
            column = frame[getattr(frame, "column_names", frame.columns)[place]]
        own = np.asarray(column)
        if (lost := remainder_of(column, own if own.dtype.kind in "iu" else array[:, place])) is not None:
            remainder[:, place] = lost
    return remainder


def _is_float(value: Any) -> bool:
    dtype = getattr(value, "dtype", None)
    return isinstance(value, float) or (isinstance(dtype, np.dtype) and dtype.kind == "f" and dtype.itemsize <= 8)


def _reaches_limit(array: Array) -> bool:
    if array.itemsize < 8 or not array.size:
        return False
    return bool(np.fmax.reduce(array, axis=None) >= _LIMIT or np.fmin.reduce(array, axis=None) <= -_LIMIT)
