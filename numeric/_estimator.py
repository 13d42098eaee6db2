"""The part of scikit-learn's protocol that `clone`, `Pipeline` and `GridSearchCV` need, without importing it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from numeric import _inputs
from numeric._inputs import Array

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

    def _start_fitted_state(self, X: ArrayLike, features: int) -> None:
        """Forget any earlier fit. Call it once nothing can fail, so that a refused fit changes nothing."""
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)
        self.n_features_in_ = features
        if (names := _column_names(X)) is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _require_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise ValueError(f"this {type(self).__name__} is not fitted yet: call fit first")

    def _new_samples(self, X: ArrayLike) -> Array:
        self._require_fitted()
        rows = _inputs.samples("X", X, self.n_features_in_)
        names, fitted = _column_names(X), list(getattr(self, "feature_names_in_", []))
        if names and fitted and names != fitted:
            raise ValueError(f"X must have the columns that were fitted, in the same order: {fitted}, not {names}")
        return rows


def _column_names(X: ArrayLike) -> list[str] | None:
    names = list(getattr(X, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None
