"""The convolution of normals, and how a standardised sum loses its skewness and excess kurtosis."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import as_normal, gaussian_integrals, simplified, square_completed, value_of
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.topic import Example, crowley
from derive.rewrite.algebra import by_linearity, densities_written, then, using

LIMIT = crowley("the central limit theorem")


def integrate_out(work: Working, name: str) -> None:
    """From the integral of two normal densities over a variable that they share, to one density in x."""
    work.step("write out the densities", then(densities_written, by_linearity))
    work.step(f"complete the square in ${name}$", square_completed)
    work.step("the Gaussian integral", gaussian_integrals)
    work.step("this is a normal density in $x$", as_normal(work.variable("x")))
    work.keep()


def convolution() -> Derivation:
    given = [r"let x, a, b \in \mathbb{R}", r"let u, v \in \mathbb{R}_{>0}"]
    work = Working("The convolution of two normals", given, LIMIT)
    work.start(r"\int_{-\infty}^{\infty} \mathcal{N}(y; a, u) \, \mathcal{N}(x - y; b, v) \, dy")
    integrate_out(work, "y")
    return work.done("A sum of independent normals is normal: the means add, and so do the variances.")


def cumulants_add() -> Derivation:
    given = [r"let X_n \in \mathbb{R}, random, independent for n = 1..N", r"let Y_n = X_n - E[X_n] for n = 1..N"]
    work = Working("The moments of a sum of independent terms", [*given, r"let S = \sum_{n=1}^N Y_n"], LIMIT)
    whole = work.read("S")
    assert isinstance(whole, t.Named) and isinstance(whole.value, t.Sum)
    for key, cumulant, reason in (
        ("second", "E[S^2]", "a product of two different $Y_n$ has mean 0, so only the squares are left"),
        ("third", "E[S^3]", "likewise, only the cubes are left"),
        ("fourth", "E[S^4] - 3 E[S^2]^2", "the fourth powers are left, and the pairs of squares cancel"),
    ):
        work.start(cumulant)
        work.step(reason, _of_each_term(work.term, whole, whole.value))
        work.keep(key)
    return work.done("These three quantities, the cumulants, add over independent terms.")


def _of_each_term(quantity: t.Term, name: t.Term, terms: t.Sum) -> t.Term:
    return t.Sum(terms.variable, using(name, t.Named("Y_n", terms.body))(quantity), terms.low, terms.high)


def shape_vanishes() -> Derivation:
    given = [r"let N \in \mathbb{N}", r"let \kappa_2 \in \mathbb{R}_{>0}", r"let \kappa_3, \kappa_4 \in \mathbb{R}"]
    work = Working("The skewness and excess kurtosis of the standardised sum", given, LIMIT)
    work.words.append(r"The $N$ terms share one law, whose cumulants are $\kappa_2$, $\kappa_3$ and $\kappa_4$.")
    for key, order in (("skewness", 3), ("excess kurtosis", 4)):
        power = t.to_latex(t.number(Fraction(order, 2)))
        work.start(rf"\frac{{\sum_{{n=1}}^N \kappa_{order}}}{{\left(\sum_{{n=1}}^N \kappa_2\right)^{{{power}}}}}")
        shape = work.step(f"the {key} of the sum, from its cumulants", then(by_linearity, simplified))
        work.keep(key)
        work.start(t.Limit(work.variable("N"), shape, t.INFINITY))
        work.step("let the number of terms grow", value_of)
    return work.done(
        "Both tend to 0, their value for a normal law. That shows the theorem at work, but is not its proof."
    )


DERIVATIONS = (convolution, cumulants_add, shape_vanishes)


def example(derived: dict[str, Derivation]) -> Example:
    successes = numeric.convolution_power([0.75, 0.25], 12)
    return worked_example(
        "The skewness of the number of successes in twelve trials, each with the chance $1/4$.",
        derived["shape_vanishes"].results[0],
        {"N": 12, r"\kappa_2": Fraction(3, 16), r"\kappa_3": Fraction(3, 32)},
        "convolution_power([0.75, 0.25], 12) @ ((arange(13) - 3) / 1.5) ** 3",
        successes @ ((np.arange(13) - 3) / 1.5) ** 3,
    )
