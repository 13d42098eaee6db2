"""The types that the modules share."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Values: TypeAlias = Any  # a float64 scalar or array, as the shape of the input decides
Seed: TypeAlias = "np.random.Generator | int | None"
Axis: TypeAlias = Any  # the labels along an axis, as their library keeps them (a pandas index or a list), or None
Labels: TypeAlias = tuple[Hashable, ...] | None  # those of features or classes, which are few enough to copy
