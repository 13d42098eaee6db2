"""The normal density's normaliser, mean and variance, and the probability of an interval."""

from __future__ import annotations

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import (
    by_coordinates,
    each,
    in_polar_coordinates,
    integrand_simplified,
    simplified,
    square_as_double_integral,
    substitution,
)
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.notation import MEAN_AND_SPREAD, MEAN_VECTOR
from derive.lectures.topic import Example, crowley
from derive.rewrite.algebra import by_linearity, definition_of, densities_written, multiplied_out, then, using
from derive.rewrite.matrices import cancelled, products_reversed

UNIVARIATE, MULTIVARIATE = crowley("the univariate normal density"), crowley("the multivariate normal density")
Z = t.Var("z")


def gaussian_integral() -> Derivation:
    work = Working("The Gaussian integral", [r"let G = \int_{-\infty}^{\infty} \exp(-z^2/2) \, dz"], UNIVARIATE)
    work.start("G^2")
    plane = square_as_double_integral(t.Var("x"), t.Var("y"))
    work.step("write the square as an integral over the plane", then(definition_of(), plane))
    polar = in_polar_coordinates(t.Var("r"), t.Var(r"\theta"))
    work.step(r"put $x = r \cos \theta$ and $y = r \sin \theta$, whose area element is $r \, dr \, d\theta$", polar)
    work.step(r"use $\cos^2 \theta + \sin^2 \theta = 1$", integrand_simplified)
    work.step(r"the inner integrand has the antiderivative $-\exp(-r^2/2)$", each(t.Integral))
    square = work.step("integrate over the angle", each(t.Integral))
    work.start("G")
    work.step("the integrand is positive, so take the positive root", t.apply("sqrt", square))
    work.keep()
    return work.done()


def _standardise(work: Working) -> None:
    change = substitution(Z, t.add(work.read(r"\mu"), t.mul(work.read(r"\sigma"), Z)))
    work.step(r"substitute $x = \mu + \sigma z$", then(change, by_linearity))


def normaliser() -> Derivation:
    work = Working("The normaliser in one dimension", MEAN_AND_SPREAD, UNIVARIATE)
    work.start(r"\int_{-\infty}^{\infty} \exp\left(-\frac{(x - \mu)^2}{2 \sigma^2}\right) dx")
    _standardise(work)
    work.step("the Gaussian integral", each(t.Integral))
    work.keep()
    return work.done("Dividing by this makes the density integrate to 1 over the whole line.")


def normaliser_in_d_dimensions() -> Derivation:
    given = [MEAN_VECTOR, r"let L \in \mathbb{R}^{d \times d}, positive definite", r"let \Sigma = L L^\top"]
    work = Working("The normaliser in $d$ dimensions", given, MULTIVARIATE)
    gap = r"(\mathbf{x} - \boldsymbol{\mu})"
    work.start(
        rf"\int_{{\mathbb{{R}}^d}} \exp\left(-\frac{{1}}{{2}} {gap}^\top \Sigma^{{-1}} {gap}\right) d\mathbf{{x}}"
    )
    mean, root = work.read(r"\boldsymbol{\mu}"), work.read("L")
    z = t.Var(r"\mathbf{z}", mean.shape)
    change = substitution(z, t.add(mean, t.mul(root, z)))
    work.step(
        r"substitute $\mathbf{x} = \boldsymbol{\mu} + L \mathbf{z}$, with Jacobian $L$", then(change, by_linearity)
    )
    work.step("the root $L$ cancels", then(definition_of(), products_reversed, cancelled))
    work.step("the integrand is a product, with one factor for each coordinate", by_coordinates(Z))
    work.step("the Gaussian integral", each(t.Integral))
    work.step(
        "the determinant of $L$ is the root of that of $\\Sigma$", using(t.Det(root), work.read(r"\sqrt{\det(\Sigma)}"))
    )
    work.keep()
    return work.done("Every positive definite covariance has such a root $L$.")


def _moment(title: str, weight: str, reason: str) -> Derivation:
    work = Working(title, MEAN_AND_SPREAD, crowley("expected values and moments"))
    work.start(rf"\int_{{-\infty}}^{{\infty}} {weight} \, \mathcal{{N}}(x; \mu, \sigma^2) \, dx")
    work.step("write out the density", then(densities_written, by_linearity))
    _standardise(work)
    work.step("integrate term by term", then(multiplied_out, by_linearity))
    work.step(reason, each(t.Integral))
    work.step("cancel the normaliser", simplified)
    work.keep()
    return work.done()


def mean() -> Derivation:
    return _moment("The mean as an integral", "x", "the Gaussian integral; the odd integrand gives 0")


def variance() -> Derivation:
    return _moment("The variance as an integral", r"(x - \mu)^2", "integrating by parts leaves the Gaussian integral")


def interval() -> Derivation:
    ends = [
        rf"let {new} = \frac{{{old} - \mu}}{{\sqrt{{2}} \sigma}}" for new, old in ((r"\alpha", "a"), (r"\beta", "b"))
    ]
    given = [*MEAN_AND_SPREAD, r"let a, b \in \mathbb{R}", *ends]
    work = Working("The probability of an interval", given, crowley("probability density functions"))
    work.start(r"\int_a^b \mathcal{N}(x; \mu, \sigma^2) \, dx")
    work.step("write out the density", then(densities_written, by_linearity))
    change = substitution(
        Z, t.add(work.read(r"\mu"), t.mul(work.read(r"\sqrt{2} \sigma"), Z)), work.read(r"\alpha"), work.read(r"\beta")
    )
    work.step(r"substitute $x = \mu + \sqrt{2} \sigma z$", then(change, by_linearity))
    work.step(r"the error function has the derivative $2 \exp(-z^2) / \sqrt{\pi}$", each(t.Integral))
    work.step("cancel the constants", simplified)
    work.keep()
    return work.done()


DERIVATIONS = (gaussian_integral, normaliser, normaliser_in_d_dimensions, mean, variance, interval)


def example(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The share of a normal law that lies within two standard deviations of its mean.",
        derived["interval"].results[0],
        {r"\mu": 170, r"\sigma": 10, "a": 150, "b": 190},
        "Normal(170, 100).probability(150, 190)",
        numeric.Normal(170, 100).probability(150, 190),
    )
