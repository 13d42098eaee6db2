"""Textbook formulas at 50 digits, on the same float inputs that the package sees."""

from fractions import Fraction

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 50


def matrix(values):
    return mp.matrix(np.asarray(values, dtype=float).tolist())


def floats(values):
    return np.array(values.tolist(), dtype=float)


def moments(X, weights=None, ddof=0):
    """The mean and covariance, as mpmath matrices, from exact integer sums."""
    X = np.asarray(X, dtype=float).reshape(len(X), -1)
    unit = 2 ** max(0, 53 - int(np.frexp(X)[1].min()))
    whole = np.frompyfunc(int, 1, 1)(X * float(unit))
    weights = np.ones(len(X), dtype=object) if weights is None else np.array([Fraction(w) for w in weights])
    n, sums = weights.sum(), weights @ whole
    scatter = n * (whole.T * weights) @ whole - np.outer(sums, sums)
    exact = np.frompyfunc(lambda ratio: mp.mpf(ratio.numerator) / ratio.denominator, 1, 1)
    return (
        mp.matrix(exact(sums / Fraction(n * unit)).tolist()),
        mp.matrix(exact(scatter / Fraction(n * (n - ddof) * unit**2)).tolist()),
    )


def covariance_error(got, want):
    want = floats(want)
    spread = np.sqrt(want.diagonal())
    return np.abs((got - want) / np.outer(spread, spread)).max()


def distance(x, mean, covariance):
    offset = matrix(x) - mean
    return (offset.T * mp.lu_solve(covariance, offset))[0]


def logpdf(x, mean, covariance):
    return -(distance(x, mean, covariance) + mp.log(mp.det(2 * mp.pi * covariance))) / 2


def probability(a, b, mean=0, variance=1):
    with mp.workdps(400):  # the difference cancels up to 330 digits
        a, b = ((mp.mpf(end) - mean) / mp.sqrt(variance) for end in (a, b))
        mass = mp.ncdf(-a) - mp.ncdf(-b) if a > 0 else mp.ncdf(b) - mp.ncdf(a)
        return float(mass), float(mp.log(mass))


def log_posterior(X, y, points, kind, epsilon=0):
    d, groups = X.shape[1], [X[y == label] for label in np.unique(y)]
    shares, fits = [mp.mpf(len(group)) / len(X) for group in groups], [moments(group) for group in groups]
    pooled = sum((share * own for share, (_, own) in zip(shares, fits, strict=True)), mp.zeros(d))
    columns = []
    for share, (mean, own) in zip(shares, fits, strict=True):
        chosen = {"full": own, "shared": pooled, "diagonal": mp.diag([own[i, i] for i in range(d)])}[kind]
        columns.append([share * mp.exp(logpdf(x, mean, chosen + epsilon * mp.eye(d))) for x in points])
    return np.array([[float(mp.log(joint / sum(row))) for joint in row] for row in zip(*columns, strict=True)])


def correlation(rng, d):
    """A random correlation matrix with moderate entries."""
    return np.corrcoef(rng.normal(size=(d, 4 * d + 4))).reshape(d, d)


def covariance_with_scales(rng, scales):
    covariance = correlation(rng, len(scales)) * np.outer(scales, scales)
    return (covariance + covariance.T) / 2
