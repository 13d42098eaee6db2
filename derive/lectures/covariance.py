"""Covariances: symmetric, semidefinite, singular with few samples, diagonal, and regularised."""

from __future__ import annotations

from dataclasses import replace

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import simplified
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.notation import EIGENPAIR, POINT_AND_MEAN
from derive.lectures.topic import Example, shimodaira
from derive.rewrite.algebra import (
    definition_of,
    densities_written,
    logs_split,
    multiplied_out,
    recognised,
    scalars_out,
    then,
    under_one_sum,
    using,
)
from derive.rewrite.matrices import cancelled, common_factors_out, diagonals_read, products_reversed, squares_paired

PROPERTIES, PROBLEMS = shimodaira("the properties of a covariance"), shimodaira("problems in estimating a covariance")
GAP = r"(\mathbf{x}^{(n)} - \boldsymbol{\mu})"
SAMPLE_COVARIANCE = (
    r"let \mathbf{x}^{(n)} \in \mathbb{R}^d for n = 1..N",
    r"let \boldsymbol{\mu} = \frac{1}{N} \sum_{n=1}^N \mathbf{x}^{(n)}",
    rf"let \Sigma = \frac{{1}}{{N}} \sum_{{n=1}}^N {GAP} {GAP}^\top",
)


def symmetric() -> Derivation:
    work = Working("A sample covariance is symmetric", SAMPLE_COVARIANCE, PROPERTIES)
    covariance = work.read(r"\Sigma")
    work.start(t.Transpose(covariance))
    work.step("transpose term by term", then(definition_of(), products_reversed))
    work.step("the transpose of a product reverses its order", products_reversed)
    work.step("which is the same sum", recognised(covariance))
    work.keep()
    return work.done()


def semidefinite() -> Derivation:
    work = Working(
        "A sample covariance is positive semidefinite",
        [*SAMPLE_COVARIANCE, r"let \mathbf{v} \in \mathbb{R}^d"],
        PROPERTIES,
    )
    work.start(r"\mathbf{v}^\top \Sigma \mathbf{v}")
    work.step(r"take $\mathbf{v}$ into the sum", then(definition_of(), under_one_sum, scalars_out))
    work.step("each term is a number times itself", squares_paired)
    work.step("squares are not negative", t.ZERO, ">=")
    work.keep()
    return work.done("It need not be definite: the sum is 0 along a direction in which the samples do not vary.")


def deviations() -> Derivation:
    given = [r"let X \in \mathbb{R}^{d \times N}", r"let V = X - \frac{1}{N} X \mathbf{1}_N \mathbf{1}_N^\top"]
    work = Working("The deviations from the mean add up to zero", given, PROBLEMS)
    work.words.append("The columns of $X$ are the samples, and those of $V$ are their deviations from the mean.")
    work.start(r"V \mathbf{1}_N")
    work.step("add up the columns", then(definition_of(), multiplied_out))
    work.step("the ones add up to $N$", simplified)
    work.keep()
    return work.done("So the $N$ deviations span at most $N - 1$ dimensions.")


def singular() -> Derivation:
    given = [r"let V \in \mathbb{R}^{d \times N}", r"let \Sigma = \frac{1}{N} V V^\top"]
    given += [r"let \mathbf{w} \in \mathbb{R}^d, unit", r"assume V^\top \mathbf{w} = \mathbf{0}"]
    work = Working("With few samples the covariance is singular", given, PROBLEMS)
    work.start(r"\Sigma \mathbf{w}")
    work.step(r"write out $\Sigma$", definition_of())
    across = work.read(r"V^\top \mathbf{w}")
    work.step(r"$\mathbf{w}$ is at right angles to every deviation", using(across, t.zeros(across.shape)))
    work.keep()
    return work.done(
        r"If $N$ is at most $d$, such a $\mathbf{w}$ exists. Then 0 is an eigenvalue, and $\Sigma$ has no inverse."
    )


def diagonal() -> Derivation:
    given = [POINT_AND_MEAN, r"let v_i \in \mathbb{R}_{>0} for i = 1..d"]
    work = Working("A diagonal covariance", given, PROBLEMS)
    work.start(r"\log \mathcal{N}(\mathbf{x}; \boldsymbol{\mu}, \operatorname{diag}(v_1, \dots, v_d))")
    work.step("write out the density", then(densities_written, logs_split))
    work.step("the determinant and the inverse go entry by entry", then(diagonals_read, logs_split))
    work.keep()
    return work.done("This is a sum of $d$ univariate log densities, so the features are independent.")


def regularised() -> Derivation:
    given = [r"let \Sigma \in \mathbb{R}^{d \times d}, positive semidefinite", r"let \epsilon \in \mathbb{R}_{>0}"]
    work = Working(r"What $\epsilon I$ does to the eigenvalues", [*given, *EIGENPAIR], PROBLEMS)
    work.start(r"(\Sigma + \epsilon I) \mathbf{v}")
    work.step("multiply out", multiplied_out)
    work.step(
        r"$\mathbf{v}$ is an eigenvector", using(work.read(r"\Sigma \mathbf{v}"), work.read(r"\lambda \mathbf{v}"))
    )
    work.step(r"take out $\mathbf{v}$", common_factors_out)
    work.keep()
    work.start(r"\mathbf{v}^\top (\Sigma + \epsilon I) \mathbf{v}")
    work.step(r"multiply out; $\mathbf{v}$ has unit length", then(multiplied_out, cancelled))
    work.step(r"$\Sigma$ is semidefinite", t.ZERO, ">")
    return work.done(r"The eigenvectors stay, and each eigenvalue rises by $\epsilon$. So the sum has an inverse.")


DERIVATIONS = (symmetric, semidefinite, deviations, singular, diagonal, regularised)


def example(derived: dict[str, Derivation]) -> Example:
    samples = [[1, 2], [3, 6]]
    return worked_example(
        "Two samples in the plane have a singular covariance: its second row is twice its first.",
        replace(derived["symmetric"].results[0], left=r"\Sigma"),
        {"x": samples},
        f"covariance({samples})",
        numeric.covariance(samples),
    )
