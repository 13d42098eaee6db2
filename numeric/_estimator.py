"""The part of scikit-learn's protocol that `clone`, `Pipeline` and `GridSearchCV` need, without importing it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from numeric import _inputs, _labels
from numeric._data import Data

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Estimator:
    _parameters: ClassVar[tuple[str, ...]]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        return {name: getattr(self, name) for name in self._parameters}

    def set_params(self, **params: Any) -> Self:
        """Change the constructor's arguments. They take effect at the next `fit`."""
        if unknown := params.keys() - set(self._parameters):
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}, only {self._parameters}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def _start_fitted_state(self, X: Data) -> None:
        """Forget any earlier fit. Call it once nothing can fail, so that a refused fit changes nothing."""
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)
        self.n_features_in_, self._labels = X.shape[1], X.labels()
        if self._labels is not None and _labels.is_text(self._labels):
            self.feature_names_in_ = np.array(self._labels, dtype=object)

    def _require_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise ValueError(f"this {type(self).__name__} is not fitted yet: call fit first")

    def _new_samples(self, X: ArrayLike) -> Data:
        self._require_fitted()
        rows = _inputs.samples("X", X, self.n_features_in_)
        if _labels.matching_order("X", rows.labels(), self._labels):  # refused, as by every step of a pipeline
            raise ValueError(
                "X must have the columns that were fitted, in the same order: "
                f"{_labels.shown(self._labels)}, not {_labels.shown(rows.labels())}"
            )
        return rows
