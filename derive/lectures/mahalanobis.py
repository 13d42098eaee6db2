"""The Mahalanobis distance, its independence of units, whitening, and the mass inside an ellipse."""

from __future__ import annotations

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import each, integrand_simplified, solved
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.notation import COVARIANCE, EIGENSYSTEM, POINT_AND_MEAN
from derive.lectures.topic import Example, crowley, shimodaira
from derive.rewrite.algebra import by_linearity, definition_of, densities_written, logs_split, then, using
from derive.rewrite.matrices import cancelled, common_factors_out, products_reversed

DISTANCE = crowley("the Mahalanobis distance")


def distance() -> Derivation:
    work = Working("The squared Mahalanobis distance", [POINT_AND_MEAN, COVARIANCE], DISTANCE)
    here, peak = (rf"\mathcal{{N}}({x}; \boldsymbol{{\mu}}, \Sigma)" for x in (r"\mathbf{x}", r"\boldsymbol{\mu}"))
    work.start(rf"-2 \log \frac{{{here}}}{{{peak}}}")
    work.step("write out the densities, whose normalisers cancel", densities_written)
    work.step("the logarithm undoes the exponential", logs_split)
    work.keep()
    work.step(r"$\Sigma^{-1}$ is positive definite", t.ZERO, ">=")
    return work.done(r"The density depends on a point only through this distance. The $-\frac{1}{2}$ is no part of it.")


def units() -> Derivation:
    given = [POINT_AND_MEAN, COVARIANCE, r"let A \in \mathbb{R}^{d \times d}, invertible"]
    work = Working("The distance does not depend on the units", given, DISTANCE)
    gap = r"(A \mathbf{x} - A \boldsymbol{\mu})"
    work.start(rf"{gap}^\top (A \Sigma A^\top)^{{-1}} {gap}")
    work.step("take out $A$", common_factors_out)
    work.step("the transpose and the inverse of a product reverse its order", products_reversed)
    work.step("$A$ cancels its inverse", cancelled)
    work.keep()
    return work.done("A change of units is a diagonal $A$. Any other invertible map leaves the distance as it is too.")


def whitening() -> Derivation:
    given = [
        POINT_AND_MEAN,
        *EIGENSYSTEM,
        r"let W = D^{-1/2} V^\top",
        r"let \mathbf{z} = W (\mathbf{x} - \boldsymbol{\mu})",
    ]
    work = Working("Whitening", given, shimodaira("the geometry of a covariance"))
    inverse = work.start(r"\Sigma^{-1}")
    factors = work.step("invert the eigendecomposition", then(definition_of(), products_reversed))
    work.start(r"\mathbf{z}^\top \mathbf{z}")
    work.step(r"write out $\mathbf{z}$", then(definition_of(), definition_of(), products_reversed))
    work.step("join the two roots of $D$", cancelled)
    work.step("recognise the inverse", using(factors, inverse))
    work.keep("distance")
    work.start(r"W \Sigma W^\top")
    work.step(r"write out the covariance of $\mathbf{z}$", then(definition_of(), products_reversed))
    work.step("$V$ is orthogonal, and the powers of $D$ cancel", cancelled)
    work.keep("covariance")
    return work.done("After whitening, the Mahalanobis distance is the ordinary one.")


def ellipse() -> Derivation:
    given = [r"let c \in \mathbb{R}_{>0}", r"let p \in (0, 1)"]
    work = Working("The mass inside an ellipse", given, crowley("contours of equal density"))
    work.words.append("Whitening turns the ellipse at the distance $c$ into a circle of that radius.")
    point = r"\mathcal{N}(r \cos \theta; 0, 1) \, \mathcal{N}(r \sin \theta; 0, 1)"
    work.start(rf"\int_0^{{2 \pi}} \int_0^c {point} \, r \, dr \, d\theta")
    work.step(r"write out the densities, and use $\cos^2 \theta + \sin^2 \theta = 1$", integrand_simplified)
    work.step("the integrand does not depend on the angle", by_linearity)
    mass = work.step(r"an antiderivative in the radius is $-\exp(-r^2/2)$", each(t.Integral))
    work.keep("mass")
    radius, share = work.variable("c"), work.variable("p")
    solution = solved(t.sub(mass, share), radius)
    assert solution is not None
    best = work.define("c_p", solution)
    work.solve(best, t.substitute(mass, {radius: best}), share, "the radius $c_p$ holds the share $p$ of the mass")
    work.keep("radius")
    return work.done()


def ellipsoid() -> Derivation:
    given = [r"let d \in \mathbb{N}"]
    work = Working("The mass inside an ellipsoid in $d$ dimensions", given, crowley("contours of equal density"))
    work.words.append("After whitening, the shell at the distance $r$ has an area proportional to $r^{d-1}$.")
    work.start(r"\int_0^\infty r^{d - 1} \exp(-r^2/2) \, dr")
    work.step("the mass of all the shells; with $u = r^2/2$ it is a Gamma integral", each(t.Integral))
    work.keep()
    return work.done(
        "The same integral up to $c$, divided by this, is the share of the mass within the distance $c$. "
        "It is the chi-squared law with $d$ degrees of freedom, at $c^2$."
    )


DERIVATIONS = (distance, units, whitening, ellipse, ellipsoid)


def example(derived: dict[str, Derivation]) -> Example:
    mean, covariance, point = [170, 65], [[100, 60], [60, 100]], [180, 55]
    return worked_example(
        "Height and weight vary together, so a person who is tall and light is far from the mean.",
        derived["distance"].results[0],
        {"x": point, r"\mu": mean, r"\Sigma": covariance},
        f"MultivariateNormal({mean}, {covariance}).mahalanobis_squared({point})",
        numeric.MultivariateNormal(mean, covariance).mahalanobis_squared(point),
    )
