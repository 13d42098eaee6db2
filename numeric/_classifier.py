"""Bayes' rule over one Gaussian for each class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from numeric import _inputs
from numeric._discriminants import ExpandedScores, QuadraticScores
from numeric._estimator import Estimator
from numeric._inputs import Array
from numeric._scatter import summarise
from numeric._whitening import Whitener

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class GaussianClassifier(Estimator):
    """Choose the class c with the largest y_c(x) = -½ (x - μ_c)ᵀ Σ_c⁻¹ (x - μ_c) - ½ ln |Σ_c| + ln P(c).

    `covariance` is "full" (one for each class), "shared" (pooled by counts) or "diagonal". Each is the
    maximum-likelihood estimate plus ``epsilon * I``. `priors` are in the order of `classes_`, and default to the class
    frequencies. With "shared", y_c is ``X @ coef_.T + intercept_`` plus a term that all classes have in common.

    >>> model = GaussianClassifier().fit([0, 2, 8, 10], ["low", "low", "high", "high"])
    >>> model.predict([3, 7]).tolist()
    ['low', 'high']
    """

    _parameters = ("covariance", "epsilon", "priors")

    def __init__(self, covariance: str = "full", epsilon: float = 0.0, priors: ArrayLike | None = None) -> None:
        self.covariance = covariance
        self.epsilon = epsilon
        self.priors = priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Estimate each class. With "shared", coef_[c] = Σ⁻¹μ_c and intercept_[c] = -½ μ_cᵀ Σ⁻¹ μ_c + ln P(c).

        >>> GaussianClassifier("shared").fit([0, 2, 8, 10], [0, 0, 1, 1]).coef_
        array([[1.],
               [9.]])
        """
        if self.covariance not in ("full", "shared", "diagonal"):
            raise ValueError(f"covariance must be 'full', 'shared' or 'diagonal', not {self.covariance!r}")
        epsilon, rows = _inputs.non_negative("epsilon", self.epsilon), _inputs.samples("X", X)
        if not len(rows):
            raise ValueError("too few samples: X is empty")
        classes, members = _group(_labels(y, len(rows)))
        log_priors = self._log_priors(np.array([len(indices) for indices in members]))

        diagonal = self.covariance == "diagonal"
        ridge = epsilon if diagonal else epsilon * np.eye(rows.shape[1])
        # `take` is the faster, but would first copy all of an array in another layout.
        groups = (rows.take(indices, axis=0) if rows.flags.c_contiguous else rows[indices] for indices in members)
        scatters = [summarise("X", group, diagonal=diagonal) for group in groups]
        if self.covariance == "shared":
            pooled = np.sum([scatter.per(len(rows)) for scatter in scatters], axis=0) + ridge
            whiteners = [Whitener("the shared covariance of X, pooled over the classes,", pooled)] * len(classes)
        else:
            whiteners = [
                Whitener(f"the covariance of class {label!r} ({len(indices)} samples)", s.per(len(indices)) + ridge)
                for label, indices, s in zip(classes.tolist(), members, scatters, strict=True)
            ]

        self._start_fitted_state(X, rows.shape[1])
        self.classes_ = classes
        self._quadratic = QuadraticScores(scatters, whiteners, log_priors)
        self._scores: QuadraticScores | ExpandedScores = self._quadratic
        if self.covariance == "shared":
            plain = ExpandedScores(scatters, whiteners, log_priors, centre=np.zeros(rows.shape[1]))
            self.coef_, self.intercept_ = plain.slopes, plain.intercepts
        if self.covariance != "full":
            centre = np.sort([scatter.mean for scatter in scatters], axis=0)[len(classes) // 2]
            centred = ExpandedScores(scatters, whiteners, log_priors, centre)
            if centred.is_accurate:
                self._scores = centred
        return self

    def discriminants(self, X: ArrayLike) -> Array:
        """y_c(x) = -½ (x - μ_c)ᵀ Σ_c⁻¹ (x - μ_c) - ½ ln |Σ_c| + ln P(c), of shape (n, classes).

        >>> GaussianClassifier().fit([0, 2, 8, 10], [0, 0, 1, 1]).discriminants([1]).round(3)
        array([[ -0.693, -32.693]])
        """
        rows = self._new_samples(X)
        result = np.empty((len(rows), len(self.classes_)))
        with np.errstate(all="ignore"):
            for place, scores in self._quadratic.blocks(rows):
                result[place] = scores.T
        return result

    def predict(self, X: ArrayLike) -> Array:
        """argmax_c y_c(x), as labels. A NaN or infinite point has no class, and is refused.

        >>> GaussianClassifier("diagonal").fit([0, 2, 8, 10], [0, 0, 1, 1]).predict([4, 6])
        array([0, 1])
        """
        rows = self._new_samples(X)
        winners = np.empty(len(rows), dtype=np.intp)
        with np.errstate(all="ignore"):
            for place, scores in self._scores.blocks(rows):
                best = scores.max(axis=0)
                if not np.isfinite(best).all():
                    row = place.start + np.isfinite(best).argmin()
                    raise ValueError(f"X has no class at row {row}: it holds NaN or infinity, or is too large")
                winners[place] = _first_true(scores == best)
        return self.classes_.take(winners)

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """ln P(c | x) = y_c(x) - ln Σ_k exp y_k(x), which stays finite where the probability underflows.

        >>> GaussianClassifier().fit([0, 2, 8, 10], [0, 0, 1, 1]).predict_log_proba([-100])[:, 1]
        array([-840.])
        """
        rows = self._new_samples(X)
        result = np.empty((len(rows), len(self.classes_)))
        with np.errstate(all="ignore"):
            for place, scores in self._scores.blocks(rows):
                scores -= scores.max(axis=0)
                # Leaving the winner's 1 out of the sum keeps the digits of a log probability near 0.
                odds = np.exp(scores)
                odds[_first_true(scores == 0), np.arange(scores.shape[1])] -= 1
                result[place] = (scores - np.log1p(odds.sum(axis=0))).T
        return result

    def predict_proba(self, X: ArrayLike) -> Array:
        """P(c | x) = exp y_c(x) / Σ_k exp y_k(x), of shape (n, classes). A NaN or infinite point gives a row of NaN.

        >>> GaussianClassifier(priors=[0.2, 0.8]).fit([0, 2, 8, 10], [0, 0, 1, 1]).predict_proba([5])
        array([[0.2, 0.8]])
        """
        result = self.predict_log_proba(X)
        with np.errstate(under="ignore"):
            return np.exp(result, out=result)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The accuracy: correct predictions / n.

        >>> print(GaussianClassifier().fit([0, 2, 8, 10], [0, 0, 1, 1]).score([1, 9], [0, 0]))
        0.5
        """
        predicted = self.predict(X)
        if not len(predicted):
            raise ValueError("too few samples for a score: X is empty")
        return np.mean(predicted == _labels(y, len(predicted)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _log_priors(self, counts: Array) -> Array:
        priors = counts
        if self.priors is not None:
            priors = _inputs.frequencies("priors", self.priors).astype(np.float64)
            if priors.shape != counts.shape:
                raise ValueError(f"priors must have shape {counts.shape}, one for each class, not {priors.shape}")
            if abs(priors.sum() - 1) > 1e-6:
                raise ValueError(f"priors must sum to 1, not {priors.sum():.9g}")
        with np.errstate(divide="ignore"):
            return np.log(priors / priors.sum())


def _labels(y: ArrayLike, n: int) -> Array:
    labels = np.asarray(y)
    if labels.shape not in ((n,), (n, 1)):
        raise ValueError(f"y must have shape ({n},), one label for each row of X, not {labels.shape}")
    # NumPy turns the numbers in a list of strings into text, NaN among them.
    became_text = labels.dtype.kind == "U" and not isinstance(y, np.ndarray)
    if became_text and not all(isinstance(label, str) for label in np.array(y, dtype=object).flat):
        raise ValueError("y mixes strings with numbers or missing values (NaN)")
    if labels.dtype.kind == "f":
        _inputs.require_finite("y", labels)
    return labels.reshape(n)


def _group(labels: Array) -> tuple[Array, list[Array]]:
    """The sorted classes, and the rows of each."""
    try:
        classes = np.unique(labels)
        if any(label is None or label != label for label in classes):
            raise TypeError
    except TypeError:
        raise ValueError("y must be labels of one kind, with no missing values (NaN or None)") from None
    codes = np.searchsorted(classes, labels).astype(np.min_scalar_type(len(classes)))  # small integers sort by radix
    return classes, np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def _first_true(flags: Array) -> Array:
    """``flags.argmax(axis=0)``, which is slow along a short axis."""
    last = len(flags) - 1
    ranks = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))
    return last - (flags * ranks[:, None]).max(axis=0)
