"""Arguments become arrays here, or a ValueError that names the argument and the cause."""

from __future__ import annotations

import math
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from numeric import _labels
from numeric._data import Data, read
from numeric._types import Array, Axis, Labels, Seed

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def require_finite(name: str, array: Array) -> None:
    """Refuse NaN and infinity, without a temporary of the array's size."""
    if array.size and not (math.isfinite(array.min()) and math.isfinite(array.max())):
        raise ValueError(f"{name} must be finite, but contains NaN or infinity")


def parameter(name: str, value: ArrayLike) -> Data:
    """A finite float64 copy, which later changes to the caller's array cannot reach."""
    data = read(name, value)
    array = np.array(data.values, dtype=np.float64, order="C")
    require_finite(name, array)
    return replace(data, values=array)


def vector(name: str, value: ArrayLike) -> Data:
    data = parameter(name, value)
    if len(data.shape) != 1 or not data.values.size:
        raise ValueError(f"{name} must be a vector of at least one number, not of shape {data.shape}")
    return data


def number(name: str, value: ArrayLike) -> float:
    array = parameter(name, value).values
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


def frequencies(name: str, value: ArrayLike) -> Data:
    data = read(name, value)
    require_finite(name, data.values)
    if data.values.size and data.values.min() < 0:
        raise ValueError(f"{name} must not be negative, but contains {data.values.min():g}")
    return data


def weights(name: str, value: ArrayLike, n: int, rows: Axis = None) -> Array:
    """A frequency for each of the n rows of X, whose labels are `rows`."""
    data = frequencies(name, value)
    if data.shape != (n,):
        raise ValueError(f"{name} must have shape ({n},), one for each row of X, not {data.shape}")
    _labels.require_paired(name, data.axes[0], "X", rows)
    return data.values


def samples(name: str, value: ArrayLike, features: int | None = None, reader: str = "the law") -> Data:
    """Rows of shape (n, d); a 1-D array is n samples of one feature. Finiteness is checked as they are summed.

    The messages hold the phrases by which scikit-learn's checks, and its users, know these faults.
    """
    given = read(name, value)
    data = given.as_column() if len(given.shape) == 1 else given
    if len(data.shape) != 2:
        raise ValueError(f"{name} must have shape (n, d), one sample a row, not {given.shape}")
    if not data.shape[1]:
        raise ValueError(f"{name} has 0 feature(s) (shape={given.shape}) while a minimum of 1 is required.")
    if features is not None and data.shape[1] != features:
        advice = ". Reshape your data to (1, -1) if they are one sample" if given.shape == (features,) else ""
        raise ValueError(
            f"{name} has {data.shape[1]} features, but {reader} is expecting {features} features as input: "
            f"its shape must be (n, {features}), not {given.shape}{advice}"
        )
    return data


def points(name: str, value: ArrayLike, features: int, labels: Labels) -> Data:
    """A point (d,) or points (..., d), with their features in the order of the labels."""
    data = read(name, value)
    if data.shape[-1:] != (features,):
        raise ValueError(
            f"{name} must be a point of shape ({features},) or points of shape (..., {features}), not {data.shape}"
        )
    return data.ordered(labels)


def common_axes(*arguments: Data) -> tuple[Axis, ...]:
    """The labels of arguments that must broadcast together, and must agree on them."""
    try:
        shape = np.broadcast(*(data.values for data in arguments)).shape
    except ValueError:
        shapes = ", ".join(f"{data.name} {data.shape}" for data in arguments)
        raise ValueError(f"these shapes do not broadcast together: {shapes}") from None
    axes = []
    for axis in range(-len(shape), 0):
        spanning = [data for data in arguments if len(data.shape) >= -axis and data.shape[axis] == shape[axis]]
        common = None
        for place, data in enumerate(spanning):
            for earlier in spanning[:place]:
                _labels.require_paired(earlier.name, earlier.axes[axis], data.name, data.axes[axis])
            common = _labels.most_telling(common, data.axes[axis])
        axes.append(common)
    return tuple(axes)


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a NumPy Generator, a seed or None, not {rng!r}") from None


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
