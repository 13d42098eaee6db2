"""For each topic, one of its results at some numbers, beside what `numeric` makes of them."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

import numeric
from derive.derivation import Derivation
from derive.lectures.examples import Example, worked_example


def _normalisation(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The share of a normal law that lies within two standard deviations of its mean.",
        derived["interval"].results[0],
        {r"\mu": 170, r"\sigma": 10, "a": 150, "b": 190},
        "Normal(170, 100).probability(150, 190)",
        numeric.Normal(170, 100).probability(150, 190),
    )


def _moments(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The variance of five samples.",
        derived["sample_variance"].results[0],
        {"X": [1, 2, 2, 4, 7]},
        "Moments.of([1, 2, 2, 4, 7]).variance()[0]",
        numeric.Moments.of([1, 2, 2, 4, 7]).variance()[0],
    )


def _bias(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The unbiased variance of five samples.",
        derived["bessel"].results[0],
        {"X": [1, 2, 2, 4, 7]},
        "Normal.fit([1, 2, 2, 4, 7], ddof=1).variance",
        numeric.Normal.fit([1, 2, 2, 4, 7], ddof=1).variance,
    )


def _central_limit(derived: dict[str, Derivation]) -> Example:
    successes = numeric.convolution_power([0.75, 0.25], 12)
    return worked_example(
        "The skewness of the number of successes in twelve trials, each with the chance $1/4$.",
        derived["shape_vanishes"].results[0],
        {"N": 12, r"\kappa_2": Fraction(3, 16), r"\kappa_3": Fraction(3, 32)},
        "convolution_power([0.75, 0.25], 12) @ ((arange(13) - 3) / 1.5) ** 3",
        successes @ ((np.arange(13) - 3) / 1.5) ** 3,
    )


def _determinants(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The determinant of a covariance, which is also the product of its eigenvalues.",
        derived["two_by_two"].results[0],
        {"a": 5, "b": 2, "c": 2, "d": 2},
        "principal_axes([[5, 2], [2, 2]])[0].prod()",
        numeric.principal_axes([[5, 2], [2, 2]])[0].prod(),
    )


def _mahalanobis(derived: dict[str, Derivation]) -> Example:
    mean, covariance, point = [170, 65], [[100, 60], [60, 100]], [180, 55]
    return worked_example(
        "Height and weight vary together, so a person who is tall and light is far from the mean.",
        derived["distance"].results[0],
        {"x": point, r"\mu": mean, r"\Sigma": covariance},
        f"MultivariateNormal({mean}, {covariance}).mahalanobis_squared({point})",
        numeric.MultivariateNormal(mean, covariance).mahalanobis_squared(point),
    )


def _projection(derived: dict[str, Derivation]) -> Example:
    covariance = [[100, 60], [60, 100]]
    difference = numeric.MultivariateNormal([170, 65], covariance).project([1, -1])
    assert isinstance(difference, numeric.Normal)
    return worked_example(
        "The variance of the difference of two features that vary together.",
        derived["projection"].results[1],
        {r"\Sigma": covariance, "R": [[1], [-1]]},
        f"MultivariateNormal([170, 65], {covariance}).project([1, -1]).variance",
        difference.variance,
    )


def _estimation(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "Three samples with the mean 4 pull a prior that is centred on 0.",
        derived["most_probable_mean"].results[0],
        {"x": [3, 4, 5], "m": 0, "s": 2, r"\sigma": 1},
        "posterior_of_mean(Normal(0, 4), [3, 4, 5], variance=1).mean",
        numeric.posterior_of_mean(numeric.Normal(0, 4), [3, 4, 5], variance=1).mean,
    )


def _discriminants(derived: dict[str, Derivation]) -> Example:
    classifier = numeric.GaussianClassifier().fit([1, 5, 6, 8], [0, 0, 1, 1])
    return worked_example(
        "The score at $x = 4$ of the class whose samples are 1 and 5, as one of two equally likely classes.",
        derived["univariate"].results[0],
        {"x": 4, r"\mu_c": 3, r"\sigma_c": 2, "P_c": Fraction(1, 2)},
        "GaussianClassifier().fit([1, 5, 6, 8], [0, 0, 1, 1]).discriminants([[4]])[0, 0]",
        classifier.discriminants([[4]])[0, 0],
    )


def _covariance(derived: dict[str, Derivation]) -> Example:
    samples = [[1, 2], [3, 6]]
    return worked_example(
        "Two samples in the plane have a singular covariance: its second row is twice its first.",
        replace(derived["symmetric"].results[0], left=r"\Sigma"),
        {"x": samples},
        f"covariance({samples})",
        numeric.covariance(samples),
    )


EXAMPLES = {
    "normalisation": _normalisation,
    "moments": _moments,
    "bias": _bias,
    "central-limit": _central_limit,
    "determinants": _determinants,
    "mahalanobis": _mahalanobis,
    "projection": _projection,
    "estimation": _estimation,
    "discriminants": _discriminants,
    "covariance": _covariance,
}
