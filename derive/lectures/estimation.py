"""Maximum likelihood, and the MAP estimate, posterior and predictive of a mean."""

from __future__ import annotations

from dataclasses import replace

import numeric
from derive import terms as t
from derive.derivation import Derivation, maximum_likelihood
from derive.derivation.calculus import (
    differentiated,
    normal_in,
)
from derive.derivation.optima import best_point
from derive.derivation.working import Working
from derive.lectures.central_limit import integrate_out
from derive.lectures.examples import worked_example
from derive.lectures.notation import COVARIANCE, POINT_AND_MEAN
from derive.lectures.topic import Example, shimodaira
from derive.rewrite.algebra import by_linearity, definition_of, densities_written, log_of, logs_split, then

LIKELIHOOD, BAYES = shimodaira("maximum-likelihood estimation"), shimodaira("point and Bayesian estimation")
MODEL = (r"let \mu, m \in \mathbb{R}", r"let \sigma, s \in \mathbb{R}_{>0}", r"let x^{(n)} \in \mathbb{R} for n = 1..N")
JOINT = r"\mathcal{N}(\mu; m, s^2) \prod_{n=1}^N \mathcal{N}(x^{(n)}; \mu, \sigma^2)"
PRIOR = r"The variance $\sigma^2$ is known, and the mean has a normal prior with centre $m$ and variance $s^2$."


def maximise(work: Working, unknowns: list[t.Var]) -> tuple[list[t.Named], bool]:
    point = best_point(work, t.Optimum("max", tuple(unknowns), work.term))
    return list(point.values.values()), point.is_optimum


def univariate() -> Derivation:
    given = [r"let x, \mu \in \mathbb{R}", r"let \sigma \in \mathbb{R}_{>0}"]
    derivation = maximum_likelihood(r"\mathcal{N}(x; \mu, \sigma^2)", "x", [r"\mu", r"\sigma^2"], given)
    return replace(derivation, title="Maximum likelihood in one dimension", citation=LIKELIHOOD)


def multivariate() -> Derivation:
    density, parameters = r"\mathcal{N}(\mathbf{x}; \boldsymbol{\mu}, \Sigma)", [r"\boldsymbol{\mu}", r"\Sigma"]
    derivation = maximum_likelihood(density, r"\mathbf{x}", parameters, [POINT_AND_MEAN, COVARIANCE])
    return replace(derivation, title="Maximum likelihood in $d$ dimensions", citation=LIKELIHOOD)


def most_probable_mean() -> Derivation:
    work = Working("The MAP estimate of the mean", [*MODEL, rf"let \ell = \log\left({JOINT}\right)"], BAYES)
    work.words.append(PRIOR)
    name = work.start(r"\ell")
    work.step("the logarithm of a product is a sum", then(definition_of(), logs_split))
    work.step("write out the densities, and sum term by term", then(densities_written, logs_split, by_linearity))
    assert isinstance(name, t.Named)
    (estimate,), shown = maximise(work, [work.variable(r"\mu")])
    work.keep_definition(estimate)
    return work.done("The estimate weighs the prior's centre against the samples, each by its precision.", shown)


def posterior() -> Derivation:
    work = Working("The posterior of the mean", [*MODEL, rf"let f(\mu) = {JOINT}"], BAYES)
    work.words.append(PRIOR)
    mean, joint = work.variable(r"\mu"), work.read(JOINT)
    density = normal_in(joint, mean)
    names = [work.define(name, value) for name, value in zip(("m_N", "v_N"), density.law.parameters, strict=True)]
    centre, spread = names
    work.start(t.Derivative(t.apply("log", work.read(r"f(\mu)")), mean))
    slope = work.step("the slope is that of the MAP estimate", differentiated(log_of(joint), mean))
    line = t.Div(t.sub(centre, mean), spread)
    for key, name, reason in (
        ("mean", centre, "it is zero at one point"),
        ("variance", spread, "it falls at the rate $1/v_N$"),
    ):
        work.solve(name, slope, line, reason, show_equation=False)
        work.keep(key)
    work.start(slope)
    work.step("so it is the slope of the logarithm of a normal density", line)
    work.start(r"\frac{f(\mu)}{\int_{-\infty}^{\infty} f(u) \, du}", as_written=True)
    work.step(
        "Bayes' rule divides by the integral, which leaves that density", t.Density(t.Law("Normal", tuple(names)), mean)
    )
    work.keep("density")
    return work.done()


def predictive() -> Derivation:
    given = [r"let x, m_N \in \mathbb{R}", r"let \sigma, v_N \in \mathbb{R}_{>0}"]
    work = Working("The predictive density of the next sample", given, BAYES)
    work.words.append("The posterior of the mean is normal, with centre $m_N$ and variance $v_N$.")
    work.start(r"\int_{-\infty}^{\infty} \mathcal{N}(x; \mu, \sigma^2) \, \mathcal{N}(\mu; m_N, v_N) \, d\mu")
    integrate_out(work, r"\mu")
    return work.done("The doubt about the mean adds to the variance of a sample.")


def most_probable_normal() -> Derivation:
    given = [r"let \boldsymbol{\mu}, \mathbf{m} \in \mathbb{R}^d", r"let \kappa, \nu \in \mathbb{R}_{>0}"]
    given += [r"let \Sigma, \Psi \in \mathbb{R}^{d \times d}, positive definite"]
    given += [r"let \mathbf{x}^{(n)} \in \mathbb{R}^d for n = 1..N"]
    work = Working("The MAP estimate of the mean and the covariance", given, BAYES)
    work.words.append(
        r"The prior of $\Sigma$ is inverse Wishart, with the scale $\Psi$ and $\nu$ degrees of freedom. "
        r"That of the mean is normal, about $\mathbf{m}$, and is worth $\kappa$ samples."
    )
    gap = r"(\boldsymbol{\mu} - \mathbf{m})"
    prior = work.read(
        r"-\frac{\nu + d + 2}{2} \log \det(\Sigma) - \frac{1}{2} \operatorname{tr}(\Sigma^{-1} \Psi)"
        rf" - \frac{{\kappa}}{{2}} {gap}^\top \Sigma^{{-1}} {gap}"
    )
    likelihood = work.read(r"\prod_{n=1}^N \mathcal{N}(\mathbf{x}^{(n)}; \boldsymbol{\mu}, \Sigma)")
    name = work.define(r"\ell", t.add(prior, t.apply("log", likelihood)))
    work.start(name)
    work.step("the logarithms of the prior, up to a constant, and of the likelihood", name.value)
    work.step("write out the density, and sum term by term", t.add(prior, log_of(likelihood)))
    estimates, shown = maximise(work, [work.variable(r"\boldsymbol{\mu}"), work.variable(r"\Sigma")])
    for key, estimate in zip(("mean", "covariance"), estimates, strict=True):
        work.keep_definition(estimate, key)
    return work.done(r"The scale $\Psi$ keeps this covariance invertible, however few the samples.", shown)


DERIVATIONS = (univariate, multivariate, most_probable_mean, posterior, predictive, most_probable_normal)


def example(derived: dict[str, Derivation]) -> Example:
    return worked_example(
        "Three samples with the mean 4 pull a prior that is centred on 0.",
        derived["most_probable_mean"].results[0],
        {"x": [3, 4, 5], "m": 0, "s": 2, r"\sigma": 1},
        "posterior_of_mean(Normal(0, 4), [3, 4, 5], variance=1).mean",
        numeric.posterior_of_mean(numeric.Normal(0, 4), [3, 4, 5], variance=1).mean,
    )
