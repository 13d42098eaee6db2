"""Repeated convolution, for the central limit theorem."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from numeric import _inputs, _labels
from numeric._types import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def convolution_power(pmf: ArrayLike, n: int) -> Array:
    """The probabilities of the sum of n independent draws from a histogram: p * p * ... * p, with p = pmf / Σ pmf.

    `pmf` holds counts or probabilities of the values 0 to k, which are its labels if it is a series with numbers for
    labels. The result covers 0 to nk, and sums to 1.

    >>> convolution_power([1, 1], 3)
    array([0.125, 0.375, 0.375, 0.125])
    """
    pmf, n = _by_value(pmf), _inputs.whole_number("n", n)
    if not pmf.any():
        raise ValueError("pmf must have a positive sum, but is all zero")
    result = np.zeros(n * (len(pmf) - 1) + 1)
    start, power = 0, np.ones(1)
    with np.errstate(under="ignore"):
        pmf = np.ldexp(pmf, -np.frexp(pmf.max())[1])  # so that the sum cannot overflow
        # Square and multiply, by direct sums: an FFT would leave noise, some of it negative, in place of the tails.
        for bit in f"{n:b}":
            start, power = 2 * start, np.convolve(power, power)
            if bit == "1":
                power = np.convolve(power, pmf)
            first, last = np.flatnonzero(power)[[0, -1]]  # tails that have underflowed cost no more work
            start, power = start + first, power[first : last + 1] / power.sum()
    result[start : start + len(power)] = power
    return result


def _by_value(pmf: ArrayLike) -> Array:
    """The frequencies of 0, 1, ..., k. `value_counts` puts the commonest value first, and leaves out the unseen."""
    data = _inputs.vector("pmf", pmf)
    labels, values = data.labels(), tuple(range(data.shape[0]))
    if labels is not None and all(isinstance(label, Real) for label in labels):
        if set(labels) != set(values):
            raise ValueError(
                f"pmf must have the labels 0 to k, not {_labels.shown(labels)}: "
                "fill the gaps with reindex(range(k + 1), fill_value=0), or go by position with to_numpy"
            )
        data = data.ordered(values)
    elif _labels.is_unsorted(data.axes[0]):
        raise ValueError(f"pmf must have its labels in rising order, not {_labels.shown(labels)}: use sort_index")
    return _inputs.frequencies("pmf", data.values).values
