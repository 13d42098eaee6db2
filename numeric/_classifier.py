"""Bayes' rule over one Gaussian for each class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from numeric import _classes, _inputs
from numeric._data import Data
from numeric._discriminants import ExpandedScores, QuadraticScores
from numeric._estimator import Estimator, sample_weights
from numeric._scatter import summarise
from numeric._types import Array
from numeric._whitening import Whitener

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class GaussianClassifier(Estimator):
    """Choose the class c with the largest y_c(x) = -½ (x - μ_c)ᵀ Σ_c⁻¹ (x - μ_c) - ½ ln |Σ_c| + ln P(c).

    `covariance` is "full" (one for each class), "shared" (pooled by counts) or "diagonal". Each is the
    maximum-likelihood estimate plus ``epsilon * I``. `priors` are a series or a dictionary by class, or a list in the
    order of `classes_`, and default to the class frequencies. With "shared", y_c is ``X @ coef_.T + intercept_`` plus a
    term that all classes have in common.

    >>> model = GaussianClassifier().fit([0, 2, 8, 10], ["low", "low", "high", "high"])
    >>> model.predict([3, 7]).tolist()
    ['low', 'high']
    """

    _parameters = ("covariance", "epsilon", "priors")
    _weighted_methods = ("fit", "score")

    def __init__(self, covariance: str = "full", epsilon: float = 0.0, priors: _classes.Priors = None) -> None:
        self.covariance = covariance
        self.epsilon = epsilon
        self.priors = priors

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Estimate each class. With "shared", coef_[c] = Σ⁻¹μ_c and intercept_[c] = -½ μ_cᵀ Σ⁻¹ μ_c + ln P(c).

        A weight is a frequency, in the moments and in the default priors. Only the ratios of the weights matter.

        >>> GaussianClassifier("shared").fit([0, 2, 8, 10], [0, 0, 1, 1]).coef_
        array([[1.],
               [9.]])
        """
        if self.covariance not in ("full", "shared", "diagonal"):
            raise ValueError(f"covariance must be 'full', 'shared' or 'diagonal', not {self.covariance!r}")
        epsilon, rows = _inputs.non_negative("epsilon", self.epsilon), _inputs.samples("X", X)
        n, d = rows.shape
        if not n:
            raise ValueError("too few samples: X is empty")
        weights = sample_weights(sample_weight, rows)
        if weights is not None:
            _inputs.require_finite("X", rows.values)  # even in rows without weight, as in `Moments`
        classes, members = _classes.group(_classes.labels_of(y, rows), weights)

        diagonal = self.covariance == "diagonal"
        ridge = epsilon if diagonal else epsilon * np.eye(d)
        scatters = [
            summarise(rows.take(indices, axis=0), None if weights is None else weights[indices], diagonal)
            for indices in members
        ]
        counts = np.array([scatter.total_weight for scatter in scatters])
        log_priors = _classes.log_priors(self.priors, classes, counts)
        if self.covariance == "shared":
            pooled = np.average([s.per(s.total_weight) for s in scatters], axis=0, weights=counts / counts.sum())
            name = f"the shared covariance of X ({_size(n, d)}), pooled over the classes,"
            whiteners = [Whitener(name, pooled + ridge)] * len(classes)
        else:
            whiteners = [
                Whitener(f"the covariance of class {label!r} ({_size(len(indices), d)})", s.per(s.total_weight) + ridge)
                for label, indices, s in zip(classes.tolist(), members, scatters, strict=True)
            ]

        self._start_fitted_state(rows)
        self.classes_ = classes
        self._quadratic = QuadraticScores(scatters, whiteners, log_priors)
        self._scores: QuadraticScores | ExpandedScores = self._quadratic
        if self.covariance == "shared":
            plain = ExpandedScores(scatters, whiteners, log_priors, centre=np.zeros(d))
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
        result = np.empty((rows.shape[0], len(self.classes_)))
        with np.errstate(all="ignore"):
            for place, scores in self._quadratic.discriminants(rows):
                result[place] = scores.T
        return result

    def predict(self, X: ArrayLike) -> Array:
        """argmax_c y_c(x), as labels. A NaN or infinite point has no class, and is refused.

        >>> GaussianClassifier("diagonal").fit([0, 2, 8, 10], [0, 0, 1, 1]).predict([4, 6])
        array([0, 1])
        """
        return self._predict(self._new_samples(X))

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """ln P(c | x) = y_c(x) - ln Σ_k exp y_k(x), which stays finite where the probability underflows.

        >>> GaussianClassifier().fit([0, 2, 8, 10], [0, 0, 1, 1]).predict_log_proba([-100])[:, 1]
        array([-840.])
        """
        rows = self._new_samples(X)
        result = np.empty((rows.shape[0], len(self.classes_)))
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

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy: the share of the samples, or of their weight, that is predicted correctly.

        >>> print(GaussianClassifier().fit([0, 2, 8, 10], [0, 0, 1, 1]).score([1, 9], [0, 0]))
        0.5
        """
        rows = self._new_samples(X)
        if not rows.shape[0]:
            raise ValueError("too few samples for a score: X is empty")
        truth = _classes.labels_of(y, rows)
        _classes.require_same_kind(truth, self.classes_)
        return np.average(self._predict(rows) == truth, weights=sample_weights(sample_weight, rows))

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing is to pass `sample_weight` to `score`, or under which other name.

        >>> GaussianClassifier().set_score_request(sample_weight=True).get_metadata_routing().score.requests
        {'sample_weight': True}
        """
        return self._request_weights("score", sample_weight)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _predict(self, rows: Data) -> Array:
        winners = np.empty(rows.shape[0], dtype=np.intp)
        with np.errstate(all="ignore"):
            for place, scores in self._scores.blocks(rows):
                best = scores.max(axis=0)
                if not np.isfinite(best).all():
                    row = place.start + np.isfinite(best).argmin()
                    raise ValueError(f"X has no class at row {row}: it holds NaN or infinity, or is too large")
                winners[place] = _first_true(scores == best)
        return self.classes_.take(winners)


def _size(n: int, d: int) -> str:
    return f"{n} sample(s) of {d} feature(s)"


def _first_true(flags: Array) -> Array:
    """``flags.argmax(axis=0)``, which is slow along a short axis."""
    last = len(flags) - 1
    ranks = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))
    return last - (flags * ranks[:, None]).max(axis=0)
