"""Bayes' rule, and the univariate, quadratic and linear discriminants."""

from __future__ import annotations

from fractions import Fraction

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import differentiated
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.notation import COVARIANCE
from derive.lectures.topic import Example, crowley, shimodaira
from derive.rewrite.algebra import (
    by_linearity,
    definition_of,
    densities_written,
    logs_split,
    multiplied_out,
    recognised,
    then,
)

DISCRIMINANTS = shimodaira("Gaussians and discriminant functions")
PRIOR, POINT = r"let P_c \in (0, 1)", r"let \mathbf{x}, \boldsymbol{\mu}_c \in \mathbb{R}^d"


def bayes_rule() -> Derivation:
    given = [r"let L_k, P_k \in \mathbb{R}_{>0} for k = 1..K", r"let c \in \{1, \ldots, K\}"]
    work = Working("Bayes' rule", [*given, r"let p = \sum_{k=1}^K L_k P_k"], crowley("probability density functions"))
    work.words.append("Class $k$ has the prior $P_k$, and its density at the observed point is $L_k$.")
    work.start(r"\sum_{k=1}^K \frac{L_k P_k}{p}")
    work.step("the evidence $p$ is the same for every class", by_linearity)
    work.step("so the posteriors add up to 1", recognised(work.read("p")))
    work.keep("total")
    work.start(r"\log \frac{L_c P_c}{p}")
    work.step("the logarithm of the posterior of class $c$", logs_split)
    work.keep("log posterior")
    return work.done("A discriminant may leave out any term that all classes share, such as the evidence.")


def _discriminant(title: str, given: list[str], density: str, shared: str) -> Working:
    """The logarithm of density times prior, less a term that every class shares."""
    work = Working(title, [*given, PRIOR, rf"let y_c = \log\left({density} \, P_c\right) {shared}"], DISCRIMINANTS)
    work.start("y_c")
    work.step("write out the density", then(definition_of(), densities_written))
    work.step("take the logarithm of each factor; what all classes share cancels", logs_split)
    return work


def univariate() -> Derivation:
    given = [r"let x, \mu_c \in \mathbb{R}", r"let \sigma_c \in \mathbb{R}_{>0}"]
    density = r"\mathcal{N}(x; \mu_c, \sigma_c^2)"
    work = _discriminant("The univariate discriminant", given, density, r"+ \frac{1}{2} \log(2 \pi)")
    work.keep()
    return work.done()


def quadratic() -> Derivation:
    given = [POINT, r"let \Sigma_c \in \mathbb{R}^{d \times d}, positive definite"]
    density = r"\mathcal{N}(\mathbf{x}; \boldsymbol{\mu}_c, \Sigma_c)"
    work = _discriminant("The quadratic discriminant", given, density, r"+ \frac{d}{2} \log(2 \pi)")
    work.step(r"multiply out; the two cross terms are equal, as $\Sigma_c$ is symmetric", multiplied_out)
    work.keep()
    return work.done("Two classes tie on a quadric: in the plane, an ellipse, a parabola, a hyperbola or lines.")


def linear() -> Derivation:
    density = r"\mathcal{N}(\mathbf{x}; \boldsymbol{\mu}_c, \Sigma)"
    shared = r"- \log \mathcal{N}(\mathbf{x}; \mathbf{0}, \Sigma)"
    work = _discriminant("The linear discriminant of a shared covariance", [POINT, COVARIANCE], density, shared)
    discriminant = work.step(r"multiply out; the term that is quadratic in $\mathbf{x}$ cancels", multiplied_out)
    work.keep("discriminant")
    point = work.variable(r"\mathbf{x}")
    work.start(t.Derivative(work.read("y_c"), point))
    work.step(r"its weights do not depend on $\mathbf{x}$", differentiated(discriminant, point))
    work.keep("weights")
    return work.done(
        "Two classes tie on a hyperplane. That needs equal covariances: equal determinants are not enough."
    )


DERIVATIONS = (bayes_rule, univariate, quadratic, linear)


def example(derived: dict[str, Derivation]) -> Example:
    classifier = numeric.GaussianClassifier().fit([1, 5, 6, 8], [0, 0, 1, 1])
    return worked_example(
        "The score at $x = 4$ of the class whose samples are 1 and 5, as one of two equally likely classes.",
        derived["univariate"].results[0],
        {"x": 4, r"\mu_c": 3, r"\sigma_c": 2, "P_c": Fraction(1, 2)},
        "GaussianClassifier().fit([1, 5, 6, 8], [0, 0, 1, 1]).discriminants([[4]])[0, 0]",
        classifier.discriminants([[4]])[0, 0],
    )
