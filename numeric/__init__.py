"""Normal densities, moments, PCA and Gaussian classifiers: the lectures' formulas as fast, accurate functions.

Samples are rows, every result is float64, and bad input raises a ``ValueError`` that names the argument.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Each module loads on first use, which keeps the import cheap even where bytecode is not cached.
_MODULES = {
    "GaussianClassifier": "_classifier",
    "Moments": "_moments",
    "MultivariateNormal": "_multivariate",
    "Normal": "_normal",
    "NormalInverseWishart": "_bayes",
    "PCA": "_pca",
    "convolution_power": "_convolution",
    "covariance": "_moments",
    "mass_radius": "_multivariate",
    "posterior_of_mean": "_bayes",
    "predictive": "_bayes",
    "principal_axes": "_axes",
}

if TYPE_CHECKING:
    from numeric._axes import principal_axes as principal_axes
    from numeric._bayes import NormalInverseWishart as NormalInverseWishart
    from numeric._bayes import posterior_of_mean as posterior_of_mean
    from numeric._bayes import predictive as predictive
    from numeric._classifier import GaussianClassifier as GaussianClassifier
    from numeric._convolution import convolution_power as convolution_power
    from numeric._moments import Moments as Moments
    from numeric._moments import covariance as covariance
    from numeric._multivariate import MultivariateNormal as MultivariateNormal
    from numeric._multivariate import mass_radius as mass_radius
    from numeric._normal import Normal as Normal
    from numeric._pca import PCA as PCA
else:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'numeric' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"numeric.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
