"""Normal densities, moments, PCA and Gaussian classifiers: the lectures' formulas as fast, accurate functions.

Samples are rows, every result is float64, and bad input raises a ``ValueError`` that names the argument.
"""

from numeric._axes import principal_axes
from numeric._bayes import NormalInverseWishart, posterior_of_mean, predictive
from numeric._classifier import GaussianClassifier
from numeric._convolution import convolution_power
from numeric._moments import Moments, covariance
from numeric._multivariate import MultivariateNormal, mass_radius
from numeric._normal import Normal
from numeric._pca import PCA

__all__ = [
    "PCA",
    "GaussianClassifier",
    "Moments",
    "MultivariateNormal",
    "Normal",
    "NormalInverseWishart",
    "convolution_power",
    "covariance",
    "mass_radius",
    "posterior_of_mean",
    "predictive",
    "principal_axes",
]
