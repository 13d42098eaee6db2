"""Dask arrays and data frames, reduced a chunk at a time, so that only summaries leave a worker."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from numeric import _inputs

Summary = TypeVar("Summary")

_FAN_IN = 8


def row_chunks(X: Any, weights: Any) -> list[tuple[Any, Any]] | None:
    """Delayed batches of whole rows, each with its weights. None if X is to be read in one piece."""
    if not hasattr(X, "to_delayed") or getattr(X, "ndim", 0) not in (1, 2):
        return None
    if not hasattr(X, "rechunk"):  # a data frame, whose partitions have lengths that are not known
        return [(part, None) for part in X.to_delayed()] if weights is None else None
    if X.ndim == 2 and X.numblocks[1] > 1:
        if math.isnan(X.shape[1]):
            return None
        # A column chunk may be as long as the data, so Dask chooses the rows where it knows their size.
        X = X.rechunk({0: "auto", 1: -1} if X.size > 0 and X.dtype != object else {1: -1})
    batches = X.to_delayed().ravel()
    if weights is None:
        return [(batch, None) for batch in batches]
    if math.isnan(X.shape[0]):
        return None
    if hasattr(weights, "rechunk") and hasattr(weights, "to_delayed") and weights.shape == X.shape[:1]:
        parts = weights.rechunk((X.chunks[0],)).to_delayed()
    else:
        parts = np.split(_inputs.weights("weights", weights, X.shape[0]), np.cumsum(X.chunks[0])[:-1])
    return list(zip(batches, parts, strict=True))


def reduced(
    chunks: list[tuple[Any, Any]],
    summarise: Callable[[Any, Any], Summary],
    merge: Callable[[Summary, Summary], Summary],
) -> Summary:
    """Summarise each chunk and merge the summaries in a tree, on Dask's current scheduler."""
    from dask import delayed

    parts = [delayed(summarise)(batch, weights) for batch, weights in chunks]
    while len(parts) > 1:
        parts = [delayed(reduce)(merge, parts[start : start + _FAN_IN]) for start in range(0, len(parts), _FAN_IN)]
    return parts[0].compute()
