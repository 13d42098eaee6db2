"""The moments of a projection and of an affine map, and the variance along an eigenvector."""

from __future__ import annotations

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import each
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.notation import EIGENPAIR, EIGENSYSTEM, MEAN_VECTOR, NORMAL_VECTOR
from derive.lectures.topic import Example, crowley, shimodaira
from derive.rewrite.algebra import by_linearity, covariances_written, definition_of, signs_spread, then, using
from derive.rewrite.matrices import cancelled, common_factors_out, products_reversed

TRANSFORMS, GEOMETRY = crowley("linear transforms of the normal density"), shimodaira("the geometry of a covariance")


def _moments_of_image(work: Working) -> None:
    image = work.read(r"\mathbf{Y}")
    work.start(t.Expect(image))
    work.step("expectation is linear", then(definition_of(), by_linearity))
    mean = work.step(r"the mean of $\mathbf{X}$", each(t.Expect))
    work.keep("mean")
    work.start(t.Covariance(image, image))
    work.step("the covariance, about that mean", then(covariances_written, using(t.Expect(image), mean)))
    work.step(
        r"write out $\mathbf{Y}$, and take out the matrix", then(definition_of(), signs_spread, common_factors_out)
    )
    work.step("transpose the product; constant factors leave the expectation", then(products_reversed, by_linearity))
    work.step(r"the covariance of $\mathbf{X}$", each(t.Expect))
    work.keep("covariance")


def projection() -> Derivation:
    given = [*NORMAL_VECTOR, r"let R \in \mathbb{R}^{d \times k}", r"let \mathbf{Y} = R^\top \mathbf{X}"]
    work = Working("The moments of a projection", given, TRANSFORMS)
    _moments_of_image(work)
    return work.done("With one column, $R$ is a direction, and these are the mean and the variance along it.")


def affine_map() -> Derivation:
    given = [*NORMAL_VECTOR, r"let A \in \mathbb{R}^{k \times d}", r"let \mathbf{b} \in \mathbb{R}^k"]
    work = Working("The moments of an affine map", [*given, r"let \mathbf{Y} = A \mathbf{X} + \mathbf{b}"], TRANSFORMS)
    _moments_of_image(work)
    return work.done("A shift moves the mean, and leaves the covariance as it is.")


def along_eigenvector() -> Derivation:
    work = Working("The variance along an eigenvector", [*NORMAL_VECTOR, *EIGENPAIR], GEOMETRY)
    work.start(r"\operatorname{Var}(\mathbf{v}^\top \mathbf{X})")
    work.step("the variance of a projection", each(t.Covariance))
    work.step(
        r"$\mathbf{v}$ is an eigenvector", using(work.read(r"\Sigma \mathbf{v}"), work.read(r"\lambda \mathbf{v}"))
    )
    work.step("it has unit length", cancelled)
    work.keep()
    return work.done()


def principal_components() -> Derivation:
    work = Working("Principal components", [MEAN_VECTOR, *EIGENSYSTEM, NORMAL_VECTOR[-1]], GEOMETRY)
    axes, covariance = work.read("V"), work.read(r"\Sigma")
    work.start(r"\operatorname{Cov}(V^\top \mathbf{X})")
    work.step("the covariance of a projection", t.mul(t.Transpose(axes), covariance, axes))
    work.step("write out the eigendecomposition", definition_of())
    work.step("$V$ is orthogonal", cancelled)
    work.keep()
    return work.done("The components are uncorrelated, and the eigenvalues are their variances.")


DERIVATIONS = (projection, affine_map, along_eigenvector, principal_components)


def example(derived: dict[str, Derivation]) -> Example:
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
