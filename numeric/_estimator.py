"""scikit-learn's protocol for estimators, without inheriting from it, so that it need not be installed."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from numeric import _inputs, _labels, _sklearn
from numeric._data import Data
from numeric._types import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Estimator:
    _parameters: ClassVar[tuple[str, ...]]
    _weighted_methods: ClassVar[tuple[str, ...]] = ("fit",)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return {name: getattr(self, name) for name in self._parameters}

    def set_params(self, **params: Any) -> Self:
        """Change the constructor's arguments. They take effect at the next `fit`."""
        if unknown := params.keys() - set(self._parameters):
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}, only {self._parameters}")
        vars(self).update(params)
        return self

    def get_metadata_routing(self) -> Any:
        """For scikit-learn's metadata routing: which methods have asked for `sample_weight`."""
        from sklearn.utils.metadata_routing import MetadataRequest

        if hasattr(self, "_metadata_request"):  # the name under which `clone` copies it
            return copy.deepcopy(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method in self._weighted_methods:
            getattr(request, method).add_request(param="sample_weight", alias=None)
        return request

    def set_fit_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing is to pass `sample_weight` to `fit`, or under which other name."""
        return self._request_weights("fit", sample_weight)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def _request_weights(self, method: str, alias: bool | str | None) -> Self:
        request = self.get_metadata_routing()
        getattr(request, method).add_request(param="sample_weight", alias=alias)
        self._metadata_request: Any = request
        return self

    def _start_fitted_state(self, X: Data) -> None:
        """Forget any earlier fit. Call it once nothing can fail, so that a refused fit changes nothing."""
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)
        self.n_features_in_, self._labels = X.shape[1], X.labels()
        if self._labels is not None and _labels.is_text(self._labels):
            self.feature_names_in_ = np.array(self._labels, dtype=object)

    def _require_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            error = _sklearn.exception("NotFittedError", ValueError)
            raise error(f"this {type(self).__name__} is not fitted yet: call fit first")

    def _new_samples(self, X: ArrayLike) -> Data:
        self._require_fitted()
        rows = _inputs.samples("X", X, self.n_features_in_, type(self).__name__)
        if _labels.matching_order("X", rows.labels(), self._labels):  # refused, as by every step of a pipeline
            raise ValueError(
                "X must have the columns that were fitted, in the same order: "
                f"{_labels.shown(self._labels)}, not {_labels.shown(rows.labels())}"
            )
        return rows


def sample_weights(sample_weight: ArrayLike | None, X: Data) -> Array | None:
    """The frequency of each row, if any are given."""
    if sample_weight is None:
        return None
    weights = _inputs.weights("sample_weight", sample_weight, X.shape[0], X.axes[0]).astype(np.float64, copy=False)
    with np.errstate(over="ignore"):
        total = weights.sum()
    if not 0 < total < np.inf:
        raise ValueError(f"sample_weight must have a finite sum above zero, not {total:g}")
    return weights
