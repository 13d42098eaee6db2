"""The Kullback-Leibler divergence of two normal laws, as a sum of terms that are never negative.

The textbook's tr(Σq⁻¹Σp) - d + ln |Σq| - ln |Σp| cancels every digit when the laws are close, and can come out below 0.
"""

from __future__ import annotations

import numpy as np

from numeric._types import Array
from numeric._whitening import Whitener

_CLOSE = 0.25  # below this, 28 terms of the series reach full precision
_SERIES = [0, 0, *((-1) ** power / power for power in range(2, 30))]  # of λ - ln(1 + λ)


def divergence(gap: Array, change: Array, p: Whitener, q: Whitener) -> float:
    """KL(p ‖ q), given the gap μp - μq, the change Σp - Σq, and the factors of both covariances."""
    with np.errstate(all="ignore"):
        shift = q.apply(gap[None])[0]
        relative = q.apply(q.apply(change).T)  # its eigenvalues are the λ, with Σq⁻¹Σp having 1 + λ
        if np.abs(relative).max() < _CLOSE and np.abs(excess := np.linalg.eigvalsh(relative)).max() < _CLOSE:
            of_spread = np.polynomial.polynomial.polyval(excess, _SERIES).sum()
        else:
            own, other = p.upper_factor(), q.upper_factor()
            ratio = q.apply(own)  # triangular, with tr(Σq⁻¹Σp) as its sum of squares
            pivots = ratio.diagonal()
            logs = np.where(pivots > 1e-300, np.log(pivots), np.log(own.diagonal()) - np.log(other.diagonal()))
            of_spread = np.sum(np.triu(ratio, 1) ** 2) + np.sum((pivots - 1) * (pivots + 1) - 2 * logs)
        result = (shift @ shift + of_spread) / 2
    return np.float64(np.inf) if np.isnan(result) else result  # only an overflow leads to ∞ - ∞


def univariate_divergence(gap: Array, p: Array, q: Array) -> Array:
    """KL of laws with the variances p and q, entry by entry."""
    with np.errstate(all="ignore"):
        excess = (p - q) / q
        series = np.polynomial.polynomial.polyval(excess, _SERIES)
        of_spread = np.where(np.abs(excess) < _CLOSE, series, excess - (np.log(p) - np.log(q)))
        return np.asarray(((gap / np.sqrt(q)) ** 2 + of_spread) / 2)
