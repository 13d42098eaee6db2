"""Arguments become arrays here, or a ValueError that names the argument and the cause."""

from __future__ import annotations

import math
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Values: TypeAlias = Any  # a float64 scalar or array, as the shape of the input decides
Seed: TypeAlias = "np.random.Generator | int | None"

_NOT_REAL = (str, bytes, complex, np.complexfloating)  # NumPy would parse these, or drop a part of them


def real(name: str, value: Any) -> Array:
    """An array of a type that casts safely to float64. Large data are converted later, a block at a time."""
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            if any(issubclass(kind, _NOT_REAL) for kind in set(map(type, array.flat))):
                raise TypeError("it holds text or complex numbers")
            if hasattr(value, "isna"):  # pandas' own missing value does not convert by itself
                array = np.where(value.isna(), np.nan, array)
            array = array.astype(np.float64)
        elif array.dtype.kind == "f" and array.itemsize > 8:
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be real numbers in a dense, rectangular shape ({error})") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be real numbers, not {array.dtype}")
    if hasattr(value, "fill_value") and np.ma.is_masked(value):
        return np.where(np.ma.getmaskarray(value), np.nan, array)
    return array


def require_finite(name: str, array: Array) -> None:
    """Refuse NaN and infinity, without a temporary of the array's size."""
    if array.size and not (math.isfinite(array.min()) and math.isfinite(array.max())):
        raise ValueError(f"{name} must be finite, but contains NaN or infinity")


def parameter(name: str, value: ArrayLike) -> Array:
    """A finite float64 copy, which later changes to the caller's array cannot reach."""
    array = np.array(real(name, value), dtype=np.float64, order="C")
    require_finite(name, array)
    return array


def vector(name: str, value: ArrayLike) -> Array:
    array = parameter(name, value)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"{name} must be a vector of at least one number, not of shape {array.shape}")
    return array


def number(name: str, value: ArrayLike) -> float:
    array = parameter(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be a single number, not of shape {array.shape}")
    return float(array)


def positive(name: str, value: ArrayLike) -> float:
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be positive, not {result:g}")
    return result


def non_negative(name: str, value: ArrayLike) -> float:
    result = number(name, value)
    if result < 0:
        raise ValueError(f"{name} must not be negative, but is {result:g}")
    return result


def whole_number(name: str, value: Any, least: int = 0) -> int:
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or isinstance(value, bool) or value < least:
        raise ValueError(f"{name} must be a whole number (an integer) of at least {least}, not {value!r}")
    return int(value)


def frequencies(name: str, value: ArrayLike) -> Array:
    array = real(name, value)
    require_finite(name, array)
    if array.size and array.min() < 0:
        raise ValueError(f"{name} must not be negative, but contains {array.min():g}")
    return array


def samples(name: str, value: ArrayLike, features: int | None = None) -> Array:
    """Rows of shape (n, d); a 1-D array is n samples of one feature. Finiteness is checked as they are summed."""
    given = real(name, value)
    array = given[:, None] if given.ndim == 1 else given
    if array.ndim != 2 or not array.shape[1]:
        raise ValueError(f"{name} must have shape (n, d), one sample a row and at least one feature, not {given.shape}")
    if features is not None and array.shape[1] != features:
        raise ValueError(f"{name} must have shape (n, {features}), one column for each feature, not {given.shape}")
    return array


def points(name: str, value: ArrayLike, features: int) -> Array:
    array = real(name, value)
    if not array.ndim or array.shape[-1] != features:
        raise ValueError(
            f"{name} must be a point of shape ({features},) or points of shape (..., {features}), not {array.shape}"
        )
    return array


def common_shape(**arrays: Array) -> tuple[int, ...]:
    try:
        return np.broadcast(*arrays.values()).shape
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise ValueError(f"these shapes do not broadcast together: {shapes}") from None


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a NumPy Generator, a seed or None, not {rng!r}") from None


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
