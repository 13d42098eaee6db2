"""The labels of pandas, xarray, Polars and Arrow objects, read without importing any of them.

Features and classes are matched by label. Rows are paired by position, as scikit-learn pairs them, and labels that
contradict the pairing are refused. The numbering 0, 1, 2, ... that pandas gives by default contradicts no other names.
"""

from __future__ import annotations

import math
import reprlib
from typing import Any

from numeric._types import Axis, Labels


def axes_of(name: str, value: Any, ndim: int) -> tuple[Axis, ...]:
    """The labels along each axis of an argument."""
    if hasattr(value, "iloc"):  # pandas
        return tuple(value.axes)
    if hasattr(value, "dims") and hasattr(value, "indexes"):  # xarray
        return tuple(value.indexes.get(dimension) for dimension in value.dims)
    if ndim == 2 and hasattr(value, "columns"):  # Polars, or Arrow, whose `columns` are the data
        return None, list(getattr(value, "column_names", value.columns))
    if ndim >= 2 and isinstance(value, list | tuple):
        found = [row.axes[-1] for row in value if hasattr(row, "iloc")]
        if not all(index.equals(found[0]) for index in found):
            raise ValueError(f"the rows of {name} have different labels, or another order: make them one data frame")
        return *[None] * (ndim - 1), found[0] if found else None
    return (None,) * ndim


def frozen(axis: Axis) -> Labels:
    """The labels as a tuple. A NaN, as `get_dummies` can name a column, would not equal itself, and becomes None."""
    if axis is None:
        return None
    return tuple(None if isinstance(label, float) and math.isnan(label) else label for label in axis)


def is_numbering(axis: Axis) -> bool:
    return all(isinstance(label, int) and label == place for place, label in enumerate(axis))


def is_text(axis: Axis) -> bool:
    return all(isinstance(label, str) for label in axis)


def most_telling(first: Axis, second: Axis) -> Axis:
    """The labels of an axis that two arguments share, and on which they agree."""
    return second if first is None or (second is not None and is_numbering(first)) else first


def matching_order(name: str, given: Labels, wanted: Labels) -> list[int] | None:
    """Where each wanted label stands among as many given ones, or None if they are to be taken as they stand."""
    if given is None or wanted is None or given == wanted:
        return None
    if set(given) != set(wanted):
        if is_numbering(given) or is_numbering(wanted):
            return None
        raise ValueError(f"{name} must have the labels {shown(wanted)}, not {shown(given)}")
    places = {label: place for place, label in enumerate(given)}
    if len(places) < len(given):
        raise ValueError(f"{name} repeats a label, so it must have the order {shown(wanted)}, not {shown(given)}")
    return [places[label] for label in wanted]


def require_paired(name: str, axis: Axis, other_name: str, other: Axis) -> None:
    """Refuse labels that say that two axes of one length do not pair by position.

    Neither reading of a permutation is safe: after ``X.sort_values(...)`` the labels are right, and after
    ``shuffled.reset_index()`` the positions are. Other numbers or dates are no objection: a series may be lagged.
    """
    if axis is None or other is None or len(axis) != len(other):
        return
    if axis.equals(other) if hasattr(axis, "equals") and hasattr(other, "equals") else list(axis) == list(other):
        return
    if set(frozen(axis) or ()) == set(frozen(other) or ()):
        cause = "the same labels in another order"
    elif is_text(axis) and is_text(other):
        cause = "different labels"
    else:
        return
    raise ValueError(
        f"{name} and {other_name} have {cause}: {shown(axis)} and {shown(other)}. "
        "Match them with reindex, or pair them by position with to_numpy"
    )


def is_unsorted(axis: Axis) -> bool:
    """Whether labels that have an order of their own, such as numbers or intervals, stand in another."""
    return not getattr(axis, "is_monotonic_increasing", True) and not is_text(axis)


def shown(axis: Axis) -> str:
    brief = reprlib.Repr()
    brief.maxlist, brief.maxstring = 12, 60
    return brief.repr(list(axis[: brief.maxlist + 1]))
