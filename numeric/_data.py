"""An argument as an array, together with what a bare array would lose: its labels, and the digits of wide integers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numeric import _labels
from numeric._types import Array, Axis, Labels, Values
from numeric._wide import remainder_of

# NumPy would parse these, or drop a part or the unit of them.
_NOT_REAL = (str, bytes, complex, np.complexfloating, np.datetime64, np.timedelta64)
NEGLIGIBLE = 1e-11  # the share of a standard deviation, or of an interval's width, that rounding an integer may take


class NotNumbersError(ValueError, TypeError):
    """Bad input is a ValueError here. For an object that is no number, scikit-learn's callers expect a TypeError."""


@dataclass(frozen=True, eq=False)
class Data:
    name: str
    values: Array  # of a type that casts safely to float64: large data are converted later, a block at a time
    axes: tuple[Axis, ...]
    remainder: Array | None = None  # the numbers that were given, less `values`

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def labels(self, axis: int = -1) -> Labels:
        return _labels.frozen(self.axes[axis])

    def take(self, places: Array | list[int], axis: int) -> Data:
        """The entries at these places along an axis, which loses its labels."""
        axes = list(self.axes)
        axes[axis] = None
        remainder = None if self.remainder is None else _take(self.remainder, places, axis)
        return Data(self.name, _take(self.values, places, axis), tuple(axes), remainder)

    def ordered(self, labels: Labels, axis: int = -1) -> Data:
        """The same data, with an axis in the order of these labels if it has labels too."""
        order = _labels.matching_order(self.name, self.labels(axis), labels)
        return self if order is None else self.take(order, axis)

    def as_column(self) -> Data:
        """A number or a vector as (n, 1)."""
        remainder = None if self.remainder is None else self.remainder.reshape(-1, 1)
        rows = self.axes[0] if self.axes else None
        return replace(self, values=self.values.reshape(-1, 1), axes=(rows, None), remainder=remainder)

    def less(self, origin: Array) -> Array:
        """The offsets from an origin, in which wide integers keep their last digits."""
        with np.errstate(all="ignore"):
            offsets = np.asarray(self.values - origin)
            return offsets if self.remainder is None else np.asarray(offsets + self.remainder)

    def beside(self, mean: Array) -> tuple[Array, Array]:
        """Points and a mean whose difference in float64 is right. Only wide integers cost a copy."""
        return (self.values, mean) if self.remainder is None else (self.less(mean), np.zeros_like(mean))

    def require_float_mean(self, variance: Values) -> None:
        """A law's mean is float64. Refuse data whose rounding, and so their mean's, would show beside this spread."""
        if self.remainder is not None and (np.abs(self.remainder) > NEGLIGIBLE * np.sqrt(variance)).any():
            raise ValueError(
                f"{self.name} holds integers beyond 2**53, where a float64 mean is too coarse for the law's spread: "
                "subtract an offset first"
            )


def read(name: str, value: Any) -> Data:
    """Any real numbers. Masked and missing ones become NaN."""
    value = computed(value)
    array = _real(name, value)
    axes, remainder = _labels.axes_of(name, value, array.ndim), remainder_of(value, array)
    if remainder is not None:
        array = array.astype(np.float64)
    if (mask := mask_of(value, array.ndim)) is not None:
        array = np.where(mask, np.nan, array)
    return Data(name, array, axes, remainder)


def computed(value: Any) -> Any:
    """The contents of a Dask collection. NumPy would compute it too, but drop its masks and labels."""
    return value.compute() if hasattr(value, "__dask_graph__") else value


def mask_of(value: Any, ndim: int) -> Array | None:
    """Where a masked array, or a list of masked rows, has no value."""
    if ndim > 1 and isinstance(value, list | tuple) and any(hasattr(row, "fill_value") for row in value):
        value = np.ma.array(value)
    return np.ma.getmaskarray(value) if hasattr(value, "fill_value") and np.ma.is_masked(value) else None


def _real(name: str, value: Any) -> Array:
    if hasattr(type(value), "nnz"):
        raise ValueError(f"{name} must be dense: sparse input is not supported")
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            if any(issubclass(kind, _NOT_REAL) for kind in set(map(type, array.flat))):
                raise TypeError("it holds text, times or complex numbers")
            if hasattr(value, "isna"):  # pandas' own missing value does not convert by itself
                array = np.where(value.isna(), np.nan, array)
            array = array.astype(np.float64)
        elif array.dtype.kind == "f" and array.itemsize > 8:
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise NotNumbersError(f"{name} must be real numbers in a dense, rectangular shape ({error})") from None
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must be real numbers, not {array.dtype}")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be real numbers, not {array.dtype}")
    return array


def _take(array: Array, places: Array | list[int], axis: int) -> Array:
    # `take` is the faster, but would first copy all of an array in another layout.
    if array.flags.c_contiguous:
        return array.take(places, axis)
    return array.swapaxes(0, axis)[places].swapaxes(0, axis)
