"""Determinants by cofactors, and the product and sum of eigenvalues."""

from __future__ import annotations

from collections.abc import Sequence

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import simplified
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.notation import EIGENVECTORS
from derive.lectures.topic import Example, crowley, shimodaira
from derive.rewrite.algebra import definition_of, multiplied_out, then
from derive.rewrite.matrices import (
    cancelled,
    cofactors_expanded,
    determinants_of_factors,
    diagonals_read,
    trace_cycled,
)


def by_cofactors(size: int, entries: Sequence[str] = ()) -> Derivation:
    """The determinant of any size from 2 up. `entries` names its entries, row by row."""
    entries = entries or [f"a_{{{row}{column}}}" for row in range(1, size + 1) for column in range(1, size + 1)]
    given = [rf"let {', '.join(entries)} \in \mathbb{{R}}"]
    work = Working(rf"The ${size} \times {size}$ determinant", given, crowley("the multivariate normal density"))
    rows = r" \\ ".join(" & ".join(entries[start : start + size]) for start in range(0, size * size, size))
    work.start(rf"\det \begin{{pmatrix}} {rows} \end{{pmatrix}}")
    work.step("expand along the first row, with alternating signs", cofactors_expanded)
    for order in range(size - 1, 1, -1):
        work.step(
            rf"expand each ${order} \times {order}$ minor in the same way", then(multiplied_out, cofactors_expanded)
        )
    work.keep()
    return work.done()


def two_by_two() -> Derivation:
    return by_cofactors(2, "abcd")


def three_by_three() -> Derivation:
    return by_cofactors(3, "abcdefghi")


def four_by_four() -> Derivation:
    return by_cofactors(4, "abcdefghijklmnpq")


def eigenvalues() -> Derivation:
    given = [EIGENVECTORS, r"let \lambda_i \in \mathbb{R} for i = 1..d"]
    given += [r"let D = \operatorname{diag}(\lambda_1, \dots, \lambda_d)", r"let \Sigma = V D V^\top"]
    work = Working("The product and the sum of the eigenvalues", given, shimodaira("the properties of a covariance"))
    covariance = work.read(r"\Sigma")
    work.start(t.Det(covariance))
    work.step("write out the eigendecomposition", definition_of())
    work.step("the determinant of a product; a transpose has the same determinant", determinants_of_factors)
    work.step(r"an orthogonal matrix has the determinant $\pm 1$", simplified)
    work.step("a diagonal matrix", then(definition_of(), diagonals_read))
    work.keep("determinant")
    work.start(t.Trace(covariance))
    work.step("write out the eigendecomposition", definition_of())
    work.step("the trace is cyclic", trace_cycled)
    work.step("$V$ is orthogonal", cancelled)
    work.step("a diagonal matrix", then(definition_of(), diagonals_read))
    work.keep("trace")
    return work.done()


DERIVATIONS = (two_by_two, three_by_three, four_by_four, eigenvalues)


def example(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The determinant of a covariance, which is also the product of its eigenvalues.",
        derived["two_by_two"].results[0],
        {"a": 5, "b": 2, "c": 2, "d": 2},
        "principal_axes([[5, 2], [2, 2]])[0].prod()",
        numeric.principal_axes([[5, 2], [2, 2]])[0].prod(),
    )
