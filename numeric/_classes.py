"""The class labels of samples, and the prior of each class."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Mapping
from numbers import Number
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from numeric import _inputs, _labels, _sklearn
from numeric._data import Data, computed, mask_of
from numeric._types import Array, Labels
from numeric._wide import remainder_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Priors: TypeAlias = "ArrayLike | Mapping[Any, float] | None"


def labels_of(y: ArrayLike, X: Data) -> Array:
    """The label of each row of X."""
    if y is None:
        raise ValueError("a classifier requires y to be passed, but the target y is None")
    y, n = computed(y), X.shape[0]
    labels = np.asarray(y)
    if labels.shape not in ((n,), (n, 1)):
        raise ValueError(f"y must have shape ({n},), one label for each row of X, not {labels.shape}")
    if labels.ndim == 2:
        message = "A column-vector y was passed when a 1d array was expected. It is read as y.ravel()."
        warnings.warn(message, _sklearn.exception("DataConversionWarning", UserWarning), stacklevel=3)
    _labels.require_paired("y", _labels.axes_of("y", y, labels.ndim)[0], "X", X.axes[0])
    if mask_of(y, labels.ndim) is not None:
        raise ValueError("y must have no missing values, but some are masked")
    # NumPy turns the numbers in a list of strings into text, NaN among them.
    became_text = labels.dtype.kind == "U" and not isinstance(y, np.ndarray)
    if became_text and not all(isinstance(label, str) for label in np.array(y, dtype=object).flat):
        raise ValueError("y mixes strings with numbers or missing values (NaN)")
    if labels.dtype.kind == "f":
        _inputs.require_finite("y", labels)
        if remainder_of(y, labels) is not None:  # [1, 2**63, 2**63 + 1] became floats, and two classes one
            labels = np.array(y, dtype=object)
    return labels.reshape(n)


def group(labels: Array, weights: Array | None) -> tuple[Array, list[Array]]:
    """The sorted classes, and the rows of each. A row without weight is no row, and founds no class."""
    if weights is not None and not weights.all():
        present = np.flatnonzero(weights)
        classes, members = group(labels[present], None)
        return classes, [present[indices] for indices in members]
    classes = _distinct(labels)
    if classes.dtype.kind == "f" and len(classes) > max(20, len(labels) / 2) and (classes % 1).any():
        raise ValueError(f"y is continuous, not classes: {len(labels)} samples have {len(classes)} different values")
    codes = np.searchsorted(classes, labels).astype(np.min_scalar_type(len(classes)))  # small integers sort by radix
    return classes, np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def require_same_kind(labels: Array, classes: Array) -> None:
    """Refuse labels that could equal no class, as "1" never equals 1."""
    given, fitted = _distinct(labels).item(0), classes.item(0)
    if any(isinstance(given, kind) != isinstance(fitted, kind) for kind in (str, Number)):
        raise ValueError(f"y must be labels of the kind that was fitted, such as {fitted!r}, not {given!r}")


def log_priors(priors: Priors, classes: Array, counts: Array) -> Array:
    """ln P(c) for each class. Without priors, it goes by the counts."""
    shares = counts
    if priors is not None:
        shares = _by_class(priors, tuple(classes if classes.dtype.kind in "mM" else classes.tolist()))
        if abs(shares.sum() - 1) > 1e-6:
            raise ValueError(f"priors must sum to 1, not {shares.sum():.9g}")
    with np.errstate(divide="ignore"):
        return np.log(shares / shares.sum())


def _by_class(priors: ArrayLike | Mapping[Any, float], classes: tuple[Hashable, ...]) -> Array:
    labels: Labels
    if isinstance(priors, Mapping):
        shares, labels = _inputs.frequencies("priors", list(priors.values())).values, tuple(priors)
    else:
        data = _inputs.frequencies("priors", priors)
        shares, labels = data.values, data.labels() if data.shape else None
        if labels is not None and _labels.is_numbering(labels) and not set(classes) <= set(labels):
            labels = None  # a series that was given no index
    if labels is not None and shares.ndim == 1:
        # A category that no sample has may be listed, with the prior 0.
        unknown = [label for label, share in zip(labels, shares, strict=True) if share and label not in classes]
        if unknown or any(labels.count(label) != 1 for label in classes):
            wanted, given = _labels.shown(classes), _labels.shown(labels)
            raise ValueError(f"priors must name each class of {wanted} once, not {given}")
        shares = shares[[labels.index(label) for label in classes]]
    if shares.shape != (len(classes),):
        raise ValueError(f"priors must have shape ({len(classes)},), one for each class, not {shares.shape}")
    return shares.astype(np.float64)


def _distinct(labels: Array) -> Array:
    try:
        classes = np.unique(labels)
        if any(label is None or label != label for label in classes):
            raise TypeError
    except TypeError:
        raise ValueError("y must be labels of one kind, with no missing values (NaN or None)") from None
    return classes
