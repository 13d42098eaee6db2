"""Moments of samples and of histograms, and their matrix forms."""

from __future__ import annotations

import numeric
from derive.derivation import Derivation
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.topic import Example, crowley
from derive.rewrite.algebra import (
    by_linearity,
    definition_of,
    deltas_summed,
    multiplied_out,
    recognised,
    sums_exchanged,
    using,
)
from derive.rewrite.arranging import neat
from derive.rewrite.matrices import entries_written, trace_cycled

MOMENTS, MATRICES = crowley("expected values and moments"), crowley("moments by linear algebra")
SAMPLE_MEAN = r"let \mu = \frac{1}{M} \sum_{m=1}^M X_m"
DATA_MATRIX = (r"let X \in \mathbb{R}^{D \times M}", r"let i, j \in \{1, \ldots, D\}")


def histogram() -> Derivation:
    given = [r"let N \in \mathbb{N}", r"let X_m \in \{1, \ldots, N\} for m = 1..M", SAMPLE_MEAN]
    work = Working("The moments of a histogram", [*given, r"let h(n) = \sum_{m=1}^M \delta_{X_m, n}"], MOMENTS)
    for key, weight in (("mean", "n"), ("variance", r"(n - \mu)^2")):
        work.start(rf"\frac{{1}}{{M}} \sum_{{n=1}}^N {weight} \, h(n)", as_written=True)
        work.step("each cell counts its samples", neat)
        work.step("exchange the sums", sums_exchanged)
        work.step("each sample falls in one cell", deltas_summed)
        work.keep(key)
    return work.done("A histogram has the mean and the variance of its samples.")


def variance_by_moments() -> Derivation:
    work = Working("The variance from the first two moments", [r"let X \in \mathbb{R}, random"], MOMENTS)
    work.start(r"E[(X - E[X])^2]")
    work.step("multiply out", multiplied_out)
    work.step("expectation is linear, and $\\mathbb{E}[X]$ is a constant", by_linearity)
    work.keep()
    return work.done()


def sample_variance() -> Derivation:
    work = Working("The variance of samples", [r"let X_m \in \mathbb{R} for m = 1..M", SAMPLE_MEAN], MOMENTS)
    work.start(r"\frac{1}{M} \sum_{m=1}^M (X_m - \mu)^2")
    work.step("multiply out", multiplied_out)
    work.step("sum term by term", by_linearity)
    work.step(r"the samples add up to $M \mu$", recognised(work.read(r"\mu")))
    work.step("multiply out", multiplied_out)
    work.keep()
    return work.done()


def matrix_forms() -> Derivation:
    given = [
        *DATA_MATRIX,
        r"let \boldsymbol{\mu} = \frac{1}{M} X \mathbf{1}_M",
        r"let V = X - \boldsymbol{\mu} \mathbf{1}_M^\top",
    ]
    work = Working("The mean and covariance as matrix products", given, MATRICES)
    work.start(r"\left(\frac{1}{M} X \mathbf{1}_M\right)_i")
    work.step("a row times the vector of ones is its sum", entries_written)
    work.keep("mean")
    work.start(r"\left(\frac{1}{M} V V^\top\right)_{ij}")
    work.step("a row times a column", entries_written)
    work.step("each column of $V$ is a sample less the mean", definition_of(work.read("V")))
    work.step("take the entries", entries_written)
    work.keep("covariance")
    return work.done(r"The columns of $X$ are the samples, and $\mathbf{1}_M$ is the lecture's vector $u$ of ones.")


def shared_eigenvalues() -> Derivation:
    given = [r"let V \in \mathbb{R}^{D \times M}", r"let \mathbf{w} \in \mathbb{R}^M", r"let \lambda \in \mathbb{R}"]
    given += [r"assume V^\top V \mathbf{w} = \lambda \mathbf{w}", r"let \mathbf{v} = V \mathbf{w}"]
    work = Working(r"What $V^\top V$ shares with $V V^\top$", given, MATRICES)
    work.start(r"V V^\top \mathbf{v}")
    work.step(r"write out $\mathbf{v}$", definition_of())
    eigenvector = using(work.read(r"V^\top V \mathbf{w}"), work.read(r"\lambda \mathbf{w}"))
    work.step(r"$\mathbf{w}$ is an eigenvector of $V^\top V$", eigenvector)
    work.step(r"recognise $\mathbf{v}$", recognised(work.read(r"\mathbf{v}")))
    work.keep("eigenvector")
    work.start(r"\operatorname{tr}(V V^\top)")
    work.step("the trace is cyclic", trace_cycled)
    work.keep("trace")
    return work.done(
        r"If $\lambda$ and $\mathbf{w}$ are not zero, neither is $\mathbf{v}$. So the two products share their "
        "eigenvalues other than zero, and the smaller of them can stand in for the larger."
    )


DERIVATIONS = (histogram, variance_by_moments, sample_variance, matrix_forms, shared_eigenvalues)


def example(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The variance of five samples.",
        derived["sample_variance"].results[0],
        {"X": [1, 2, 2, 4, 7]},
        "Moments.of([1, 2, 2, 4, 7]).variance()[0]",
        numeric.Moments.of([1, 2, 2, 4, 7]).variance()[0],
    )
