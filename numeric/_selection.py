"""Some of a law's features, chosen by label, position, slice or mask."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Set
from numbers import Integral
from typing import Any

import numpy as np

from numeric import _inputs, _labels
from numeric._types import Labels


def is_single(features: Any, labels: Labels) -> bool:
    """Whether it is one label or position, and no sequence of them. A label may be a tuple."""
    if isinstance(features, tuple):
        return features in (labels or ())
    return isinstance(features, str) or not (np.iterable(features) or isinstance(features, slice))


def places(features: Any, labels: Labels, d: int) -> list[int]:
    """The positions of the chosen features, which must be distinct."""
    if isinstance(features, slice):
        if not all(isinstance(end, Integral | None) for end in (features.start, features.stop, features.step)):
            raise ValueError(f"features must be a slice of positions, not {features}")
        return list(range(d)[features])
    if isinstance(features, Set | Mapping):
        raise ValueError(f"features must be a sequence, not a {type(features).__name__}")
    keys = [features] if is_single(features, labels) else list(features)
    if keys and all(isinstance(key, bool | np.bool_) for key in keys):
        if len(keys) != d:
            raise ValueError(f"features is a mask of {len(keys)} flags, but the law has {d} features")
        return np.flatnonzero(_inputs.vector("features", features).ordered(labels).values).tolist()
    found = [_place(key, labels or (), d) for key in _labels.frozen(keys) or ()]
    if len(set(found)) < len(found):
        raise ValueError(f"features must be distinct, not {_labels.shown(keys)}")
    return found


def _place(key: Any, labels: tuple[Hashable, ...], d: int) -> int:
    if isinstance(key, Hashable) and labels.count(key) == 1:
        return labels.index(key)
    # Where a label is a number, numbers are labels only: among the labels (2, 0, 1), 0 must not mean two things.
    by_position = not any(isinstance(label, Integral | float) for label in labels)
    if by_position and isinstance(key, Integral) and -d <= int(key) < d:
        return int(key) % d
    choices = [f"labels among {_labels.shown(labels)}"] if labels else []
    if by_position:
        choices.append(f"positions below {d}")
    raise ValueError(f"features must be {' or '.join(choices)}, and {key!r} names no single feature")
