"""The expectation of the biased variance and covariance, Bessel's correction, and the RMS error."""

from __future__ import annotations

import numeric
from derive import terms as t
from derive.derivation import Derivation
from derive.derivation.calculus import each, simplified, value_of
from derive.derivation.working import Working
from derive.lectures.examples import worked_example
from derive.lectures.notation import COVARIANCE, MEAN_AND_SPREAD, MEAN_VECTOR
from derive.lectures.topic import Example, crowley
from derive.rewrite.algebra import by_linearity, definition_of, multiplied_out, recognised, then
from derive.rewrite.matrices import products_reversed

BIAS = crowley("biased and unbiased variance")
ESTIMATES = (r"let \hat{\mu} = \frac{1}{M} \sum_{m=1}^M X_m", r"let v = \frac{1}{M} \sum_{m=1}^M (X_m - \hat{\mu})^2")
SAMPLES = (*MEAN_AND_SPREAD, r"let X_m \sim \mathcal{N}(\mu, \sigma^2) for m = 1..M", *ESTIMATES)


def _expectation_of(work: Working, estimate: str, mean: str) -> Derivation:
    name, centre = work.read(estimate), work.read(mean)
    work.start(name)
    work.step("multiply out", then(definition_of(name), multiplied_out))
    gathered = then(by_linearity, recognised(centre), products_reversed, multiplied_out)
    by_moments = work.step(f"sum term by term; the samples add up to $M {mean}$", gathered)
    work.start(t.Expect(name))
    work.step("expectation is linear", by_linearity(t.Expect(by_moments)))
    moments = then(each(t.Expect), multiplied_out)
    work.step("second moments: the mean of $M$ independent samples has $1/M$ of their variance", moments)
    work.step("collect terms", simplified)
    work.keep()
    return work.done("On average the estimate is too small, by one part in $M$.")


def biased_variance() -> Derivation:
    return _expectation_of(Working("The expectation of the biased variance", SAMPLES, BIAS), "v", r"\hat{\mu}")


def biased_covariance() -> Derivation:
    mean, sample = r"\hat{\boldsymbol{\mu}}", r"\mathbf{X}_m"
    given = [MEAN_VECTOR, COVARIANCE, rf"let {sample} \sim \mathcal{{N}}(\boldsymbol{{\mu}}, \Sigma) for m = 1..M"]
    given += [rf"let {mean} = \frac{{1}}{{M}} \sum_{{m=1}}^M {sample}"]
    given += [rf"let S = \frac{{1}}{{M}} \sum_{{m=1}}^M ({sample} - {mean}) ({sample} - {mean})^\top"]
    return _expectation_of(Working("The expectation of the biased covariance", given, BIAS), "S", mean)


def bessel() -> Derivation:
    work = Working("Bessel's correction", [*SAMPLES, r"assume M \ge 2"], BIAS)
    biased = work.read("v")
    correction = simplified(t.Div(work.read(r"\sigma^2"), value_of(t.Expect(biased))))
    corrected = work.define("s^2", t.mul(correction, biased))
    work.start(corrected)
    work.step("divide the estimate by the share of the variance that it finds on average", corrected.value)
    work.step("write out $v$", definition_of(biased))
    work.keep("estimate")
    work.start(t.Expect(corrected))
    work.step("expectation is linear", then(definition_of(corrected), by_linearity))
    work.step("the expectation of the biased variance", each(t.Expect))
    work.keep("expectation")
    return work.done("Dividing by $M - 1$ removes the bias on average. No single estimate need equal the variance.")


def rms_error() -> Derivation:
    work = Working("The RMS error of the biased variance", SAMPLES, BIAS)
    work.start("E[v^2]")
    work.step("the fourth moments of normal samples follow by pairing the factors (Isserlis)", value_of)
    error = work.start(r"E[(v - \sigma^2)^2]")
    work.step("multiply out; expectation is linear", then(multiplied_out, by_linearity))
    work.step("put in the two moments of $v$", each(t.Expect))
    square = work.step("collect terms", simplified)
    work.start(t.apply("sqrt", error))
    work.step("take the root", simplified(t.apply("sqrt", square)))
    work.keep()
    return work.done(r"The error falls as $1/\sqrt{M}$, so for many samples it far exceeds the bias.")


DERIVATIONS = (biased_variance, biased_covariance, bessel, rms_error)


def example(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "The unbiased variance of five samples.",
        derived["bessel"].results[0],
        {"X": [1, 2, 2, 4, 7]},
        "Normal.fit([1, 2, 2, 4, 7], ddof=1).variance",
        numeric.Normal.fit([1, 2, 2, 4, 7], ddof=1).variance,
    )
