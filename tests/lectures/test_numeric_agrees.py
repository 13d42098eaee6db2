"""Each function of `numeric` against its derived formula."""

import inspect
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy import linalg

import numeric
from derive import assert_agrees, work_out
from derive.lectures import TOPICS
from derive.terms import to_latex
from numeric import PCA, GaussianClassifier, Moments, MultivariateNormal, Normal, NormalInverseWishart

X, MU, SIGMA = r"\mathbf{x}", r"\boldsymbol{\mu}", r"\Sigma"
GAUSSIAN = [X, MU, SIGMA]
PRIOR = [X, r"\mathbf{m}", r"\kappa", r"\Psi", r"\nu"]
ENOUGH_SAMPLES = [r"assume N \ge d + 2"]


class Tie(NamedTuple):
    """`formula` is built round the derived result, for which it has a #."""

    covers: str
    function: object
    derivation: str
    args: list
    result: str | None = None
    formula: str = "#"
    given: list = []


def samples_with(mean, covariance):
    """2d samples that have exactly these moments."""
    steps = np.linalg.cholesky(covariance).T * np.sqrt(len(mean))
    return np.vstack([mean + steps, mean - steps])


def classifier(kind, mean, covariance, prior):
    """Class 0 has these parameters. Class 1 has the same covariance, about the origin."""
    own = samples_with(mean, covariance)
    labels = np.repeat([0, 1], len(own))
    return GaussianClassifier(kind, priors=[prior, 1 - prior]).fit(np.vstack([own, own - mean]), labels)


def linear_score(x, *parameters):
    model = classifier("shared", *parameters)
    return model.coef_[0] @ x + model.intercept_[0]


def log_odds(x, *parameters):
    model = classifier("shared", *parameters)
    own, other = model.predict_log_proba([x])[0]
    np.testing.assert_allclose(model.predict_proba([x])[0], np.exp([own, other]), rtol=1e-9)
    assert abs(own - other) < 1e-9 or model.predict([x])[0] == (own < other)
    return own - other


def histogram_moments(samples):
    moments = Moments.of_histogram(np.bincount(samples), np.arange(samples.max() + 1))
    return moments.mean, moments.variance()


def merged_covariance(samples):
    return sum(Moments.of(sample[None]) for sample in samples).covariance()


def convolved_skewness(count, chance):
    masses, values = numeric.convolution_power([1 - chance, chance], count), np.arange(count + 1)
    gaps = values - masses @ values
    return masses @ gaps**3 / (masses @ gaps**2) ** 1.5


def reconstructed_covariance(samples):
    pca = PCA().fit(samples)
    restored = pca.inverse_transform(pca.transform(samples))
    by_axes = pca.components_.T * pca.explained_variance_ @ pca.components_ * (len(samples) - 1) / len(samples)
    np.testing.assert_allclose(numeric.covariance(restored), by_axes, atol=1e-9)
    return by_axes


def drawn_moments(mean, covariance, A, b):
    """A draw is an affine map of standard normals: the map is found from the generator's own numbers."""
    count = len(mean) + 5
    normals = np.column_stack([np.random.default_rng(0).standard_normal((count, len(mean))), np.ones(count)])
    *factor, shift = np.linalg.lstsq(normals, MultivariateNormal(mean, covariance).sample(count, 0) @ A.T + b)[0]
    return shift, np.transpose(factor) @ factor


def whitened_length(x, mean, covariance):
    return np.sum(MultivariateNormal(mean, covariance).whiten(x) ** 2)


def pca_whitened_length(x, mean, covariance):
    samples = samples_with(mean, covariance)
    return np.sum(PCA(whiten=True).fit(samples).transform([x]) ** 2) * len(samples) / (len(samples) - 1)


def ellipse_radius(mass):
    law = MultivariateNormal([1, 2], [[4, 2], [2, 3]])
    radii = np.sqrt(law.mahalanobis_squared(law.ellipse(mass)))
    return radii[np.abs(radii - radii.mean()).argmax()]


def posterior(x, centre, spread, variance):
    return numeric.posterior_of_mean(Normal(centre, spread), x, variance)


def moments(law):
    return law.mean, law.variance if isinstance(law, Normal) else law.covariance


def observed_jointly(mean, covariance, A, noise):
    """The law of (x, y), where y is A x plus noise, and the places of y. Every joint normal law has this form."""
    mixing = np.block([[np.eye(len(mean)), np.zeros(A.T.shape)], [A, np.eye(len(A))]])
    apart = MultivariateNormal(np.append(mean, np.zeros(len(A))), linalg.block_diag(covariance, noise))
    return apart.affine(mixing, 0), np.arange(len(mean), len(mixing))


def log_marginal(y, *model):
    joint, places = observed_jointly(*model)
    return joint.marginal(places).logpdf(y)


def log_conditional(x, y, *model):
    joint, places = observed_jointly(*model)
    return joint.condition(places, y).logpdf(x)


OF_X, OF_Y = rf"\mathcal{{N}}({X}; {MU}, \Sigma)", rf"\mathcal{{N}}(\mathbf{{y}}; A {X}, S)"
OWN, OTHER = rf"\mathcal{{N}}(\mathbf{{X}}; {MU}, \Sigma)", r"\mathcal{N}(\mathbf{X}; \mathbf{m}, T)"
OBSERVATION = [r"\mathbf{y}", MU, SIGMA, "A", "S"]
NORMALS = [
    rf"let {X}, {MU}, \mathbf{{m}} \in \mathbb{{R}}^d",
    r"let \Sigma, T \in \mathbb{R}^{d \times d}, positive definite",
    rf"let \mathbf{{X}} \sim \mathcal{{N}}({MU}, \Sigma)",
    r"let \mathbf{y} \in \mathbb{R}^k",
    r"let A \in \mathbb{R}^{k \times d}",
    r"let S \in \mathbb{R}^{k \times k}, positive definite",
]
# What the lectures leave out is worked out here, from its definition.
DEFINITIONS = {
    "marginal": (rf"\int_{{\mathbb{{R}}^d}} {OF_X} {OF_Y} \, d{X}", NORMALS),
    "entropy": (rf"E[-\log {OWN}]", NORMALS),
    "divergence": (rf"E[\log {OWN} - \log {OTHER}]", NORMALS),
    "entropy_of_one": ("H(Z)", [r"let v \in \mathbb{R}_{>0}", r"let Z \sim \mathcal{N}(0, v)"]),
    "divergence_of_one": (
        r"D_{KL}(\mathcal{N}(a, u) \| \mathcal{N}(b, v))",
        [r"let a, b \in \mathbb{R}", r"let u, v \in \mathbb{R}_{>0}"],
    ),
    # In one dimension, the inverse Wishart law of the variance is a gamma law of the precision t.
    "predictive": (
        r"\int_0^\infty \mathcal{N}(y; m, \frac{1}{t} + \frac{1}{\kappa t}) \mathrm{Gamma}(t; \nu/2, s/2) \, dt",
        [r"let y, m \in \mathbb{R}", r"let \kappa, \nu, s \in \mathbb{R}_{>0}"],
    ),
    # In d dimensions it is taken as given that averaging over Σ is averaging over Σ = Ψ/t, with t ~ χ²(ν - d + 1).
    # Here q is the squared distance under Ψ, and D its determinant.
    "scale_mixture": (
        r"\int_0^\infty \left(\frac{\kappa t}{2 \pi (\kappa + 1)}\right)^{d/2} D^{-1/2}"
        r" \exp\left(-\frac{\kappa t q}{2 (\kappa + 1)}\right) \mathrm{Gamma}(t; (\nu - d + 1)/2, 1/2) \, dt",
        [r"let \kappa, \nu, q, D, d \in \mathbb{R}_{>0}", r"assume \nu > d"],
    ),
}
BELL = r"\exp\left(-\frac{(x - \mu)^2}{2 \sigma^2}\right)"
LOG_DENSITY = r"-\frac{1}{2} \left(# + d \log(2 \pi) + \log \det(\Sigma)\right)"
UNIVARIATE, INTERVAL = ["x", r"\mu", r"\sigma^2"], ["a", "b", r"\mu", r"\sigma^2"]
CLASS = [X, MU + "_c", SIGMA, "P_c"]
REAL_X, NEAR = [r"let x \in \mathbb{R}"], [r"assume a < b", r"assume |a - \mu| < 5 \sigma"]
# fmt: off
TIES = [
    Tie("Normal.pdf", lambda x, m, v: Normal(m, v).pdf(x), "normalisation.normaliser", UNIVARIATE,
        formula=rf"\frac{{{BELL}}}{{#}}", given=REAL_X),
    Tie("Normal.logpdf", lambda x, m, v: Normal(m, v).logpdf(x), "normalisation.normaliser", UNIVARIATE,
        formula=rf"\log \frac{{{BELL}}}{{#}}", given=REAL_X),
    Tie("Normal.probability", lambda a, b, m, v: Normal(m, v).probability(a, b), "normalisation.interval", INTERVAL,
        given=NEAR),
    Tie("Normal.log_probability", lambda a, b, m, v: Normal(m, v).log_probability(a, b), "normalisation.interval",
        INTERVAL, formula=r"\log(#)", given=NEAR),
    Tie("Normal.cdf", lambda a, b, m, v: Normal(m, v).cdf(b) - Normal(m, v).cdf(a), "normalisation.interval", INTERVAL),
    Tie("Normal.sample", lambda v: np.ptp(Normal(5, v).sample(9, 0)) ** 2 / np.ptp(Normal(0, 1).sample(9, 0)) ** 2,
        "normalisation.variance", [r"\sigma^2"]),
    Tie("Normal.fit", lambda x: moments(Normal.fit(x)), "estimation.univariate", ["x"]),
    Tie("Normal.fit", lambda x: Normal.fit(x, ddof=1).variance, "bias.bessel", ["X"], "estimate"),
    Tie("Moments.of Moments.variance", lambda x: Moments.of(x).variance(), "moments.sample_variance", ["X"]),
    Tie("Moments.of_histogram", histogram_moments, "moments.histogram", ["X"]),
    Tie("Moments.covariance", merged_covariance, "estimation.multivariate", [X], SIGMA),
    Tie("covariance", lambda data, i, j: numeric.covariance(data.T)[i - 1, j - 1], "moments.matrix_forms",
        ["X", "i", "j"], "covariance"),
    Tie("convolution_power", convolved_skewness, "central-limit.shape_vanishes", ["N", "p"], "skewness",
        given=[r"let p \in (0, 1)", r"let \kappa_2 = p (1 - p)", r"let \kappa_3 = p (1 - p) (1 - 2 p)"]),
    Tie("MultivariateNormal.fit", lambda x: moments(MultivariateNormal.fit(x)), "estimation.multivariate", [X],
        given=ENOUGH_SAMPLES),
    Tie("MultivariateNormal.fit", lambda x, e: MultivariateNormal.fit(x, epsilon=e).covariance,
        "estimation.multivariate", [X, "h"], SIGMA, "# + h I", [r"let h \in \mathbb{R}_{>0}"]),
    Tie("MultivariateNormal.logpdf", lambda x, m, s: MultivariateNormal(m, s).logpdf(x), "mahalanobis.distance",
        GAUSSIAN, formula=LOG_DENSITY),
    Tie("MultivariateNormal.logpdf", lambda x, m, v: MultivariateNormal(m, np.diag(v)).logpdf(x), "covariance.diagonal",
        [X, MU, "v"]),
    Tie("MultivariateNormal.pdf", lambda x, m, s: MultivariateNormal(m, s).pdf(x), "mahalanobis.distance", GAUSSIAN,
        formula=rf"\exp\left({LOG_DENSITY}\right)"),
    Tie("MultivariateNormal.pdf", lambda m, s: 1 / MultivariateNormal(m, s).pdf(m),
        "normalisation.normaliser_in_d_dimensions", [MU, SIGMA]),
    Tie("MultivariateNormal.log_determinant", lambda s: np.exp(MultivariateNormal(s[0], s).log_determinant),
        "determinants.eigenvalues", [SIGMA], "determinant", given=[r"let \lambda_i \in [1, 9] for i = 1..d"]),
    Tie("MultivariateNormal.mahalanobis_squared", lambda x, m, s: MultivariateNormal(m, s).mahalanobis_squared(x),
        "mahalanobis.distance", GAUSSIAN),
    Tie("MultivariateNormal.whiten", whitened_length, "mahalanobis.whitening", GAUSSIAN, "distance"),
    Tie("MultivariateNormal.project", lambda m, s, R: moments(MultivariateNormal(m, s).project(R)),
        "projection.projection", [MU, SIGMA, "R"], given=[r"assume k \le d"]),
    Tie("MultivariateNormal.affine", lambda m, s, A, b: moments(MultivariateNormal(m, s).affine(A, b)),
        "projection.affine_map", [MU, SIGMA, "A", "b"], given=[r"assume k \le d"]),
    Tie("MultivariateNormal.sample", drawn_moments, "projection.affine_map", [MU, SIGMA, "A", "b"]),
    Tie("MultivariateNormal.ellipse", ellipse_radius, "mahalanobis.ellipse", ["p"], "radius"),
    Tie("mass_radius", lambda p: numeric.mass_radius(p, 2), "mahalanobis.ellipse", ["p"], "radius"),
    Tie("mass_radius", lambda c, p, d: numeric.mass_radius(p, d), "mahalanobis.ellipsoid", ["c", "p", "d"], "total",
        formula="c", given=[r"let c \in (0, 3)", r"let p = \frac{\int_0^c r^{d-1} \exp(-r^2/2) \, dr}{#}"]),
    Tie("principal_axes", lambda s: [f(numeric.principal_axes(s)[0]) for f in (np.prod, np.sum)],
        "determinants.eigenvalues", [SIGMA], given=[r"let \lambda_i \in [1, 9] for i = 1..d"]),
    Tie("PCA.fit PCA.inverse_transform", reconstructed_covariance, "estimation.multivariate", [X], SIGMA,
        given=ENOUGH_SAMPLES),
    Tie("PCA.transform", pca_whitened_length, "mahalanobis.whitening", GAUSSIAN, "distance"),
    Tie("PCA.fit_transform", lambda m, s, D: (numeric.covariance(PCA().fit_transform(samples_with(m, s))))[
        np.ix_(*[(-D.diagonal()).argsort().argsort()] * 2)], "projection.principal_components", [MU, SIGMA, "D"]),
    Tie("GaussianClassifier.fit GaussianClassifier.discriminants",
        lambda x, *law: classifier("full", *law).discriminants([x])[0, 0], "discriminants.quadratic",
        [X, MU + "_c", SIGMA + "_c", "P_c"]),
    Tie("GaussianClassifier.discriminants",
        lambda x, m, v, p: classifier("diagonal", np.array([m]), [[v]], p).discriminants([x])[0, 0],
        "discriminants.univariate", ["x", r"\mu_c", r"\sigma_c^2", "P_c"]),
    Tie("GaussianClassifier.fit", linear_score, "discriminants.linear", CLASS, "discriminant"),
    Tie("GaussianClassifier.predict GaussianClassifier.predict_proba GaussianClassifier.predict_log_proba", log_odds,
        "discriminants.linear", CLASS, "discriminant", r"# - \log(1 - P_c)"),
    Tie("posterior_of_mean", lambda *model: posterior(*model).mean, "estimation.most_probable_mean",
        ["x", "m", "s^2", r"\sigma^2"]),
    Tie("posterior_of_mean", lambda u, *model: (posterior(*model).pdf(u), *moments(posterior(*model))),
        "estimation.posterior", [r"\mu", "x", "m", "s^2", r"\sigma^2"]),
    Tie("predictive", lambda x, m, v, noise: numeric.predictive(Normal(m, v), noise).pdf(x), "estimation.predictive",
        ["x", "m_N", "v_N", r"\sigma^2"]),
    Tie("NormalInverseWishart.update NormalInverseWishart.mode",
        lambda x, *prior: moments(NormalInverseWishart(*prior).update(x).mode()), "estimation.most_probable_normal",
        PRIOR, given=[r"assume \nu > d"]),
    Tie("NormalInverseWishart.predictive_logpdf",
        lambda y, m, k, s, nu: NormalInverseWishart([m], k, [[s]], nu).predictive_logpdf([y]), "predictive",
        ["y", "m", r"\kappa", "s", r"\nu"], formula=r"\log\left(#\right)"),
    Tie("MultivariateNormal.marginal", log_marginal, "marginal", OBSERVATION, formula=r"\log\left(#\right)"),
    Tie("MultivariateNormal.condition", log_conditional, "marginal", [X, *OBSERVATION],
        formula=rf"\log \frac{{{OF_X} {OF_Y}}}{{#}}"),
    Tie("Normal.entropy", lambda v: Normal(0, v).entropy(), "entropy_of_one", ["v"]),
    Tie("Normal.kl_divergence", lambda a, u, b, v: Normal(a, u).kl_divergence(Normal(b, v)), "divergence_of_one",
        ["a", "u", "b", "v"]),
    Tie("MultivariateNormal.entropy", lambda s: MultivariateNormal(s[0], s).entropy(), "entropy", [SIGMA]),
    Tie("MultivariateNormal.kl_divergence",
        lambda m, s, *other: MultivariateNormal(m, s).kl_divergence(MultivariateNormal(*other)), "divergence",
        [MU, SIGMA, r"\mathbf{m}", "T"]),
]
# fmt: on


@cache
def derived(name):
    if name in DEFINITIONS:
        derivation = work_out(*DEFINITIONS[name])
        assert derivation.proved
        return derivation
    topic, function = name.split(".")
    return TOPICS[topic].by_name[function]


def check(tie):
    derivation = derived(tie.derivation)
    if tie.formula == "#":
        assert_agrees(tie.function, derivation, tie.args, tie.given, result=tie.result)
        return
    (result,) = [to_latex(found.term) for found in derivation.results if tie.result in (None, found.key)]
    formula, *given = (text.replace("#", result) for text in (tie.formula, *derivation.given, *tie.given))
    assert_agrees(tie.function, formula, tie.args, given)


@pytest.mark.parametrize("tie", TIES, ids=lambda tie: f"{tie.covers.split()[0]}-{tie.derivation}")
def test_numeric_computes_the_derived_formula(tie):
    check(tie)


def test_the_predictive_of_the_conjugate_prior_in_d_dimensions():
    formula = rf"\log\left({to_latex(derived('scale_mixture').results[0].term)}\right)"
    given = [*derived("estimation.most_probable_normal").given, r"let \mathbf{y} \in \mathbb{R}^d", r"assume \nu > d"]
    given += [r"let q = (\mathbf{y} - \mathbf{m})^\top \Psi^{-1} (\mathbf{y} - \mathbf{m})", r"let D = \det(\Psi)"]
    args = [r"\mathbf{y}", *PRIOR[1:]]
    assert_agrees(lambda y, *prior: NormalInverseWishart(*prior).predictive_logpdf(y), formula, args, given)


def test_no_function_is_left_out():
    public = set()
    for name in numeric.__all__:
        found = getattr(numeric, name)
        members = [key for key, value in vars(found).items() if key[0] != "_" and not isinstance(value, property)]
        public |= {f"{name}.{member}" for member in members} if inspect.isclass(found) else {name}
    covered = {name for tie in TIES for name in tie.covers.split()}
    # An accuracy has no formula in the lectures, and the rest is scikit-learn's protocol.
    protocol = {"PCA.set_output", "PCA.get_feature_names_out", "GaussianClassifier.set_score_request"}
    assert public - covered == {"GaussianClassifier.score", *protocol}


@pytest.mark.parametrize(
    ("covers", "bug"),
    [
        ("Moments.covariance", lambda x: numeric.covariance(x, ddof=1 if len(x) > 1 else 0)),
        ("MultivariateNormal.affine", lambda m, s, A, b: (A @ m + b, A @ s @ A.reshape(A.T.shape))),
        ("MultivariateNormal.mahalanobis_squared", lambda x, m, s: MultivariateNormal(m, s).mahalanobis_squared(x) / 2),
        ("Normal.pdf", lambda x, m, v: Normal(m, np.sqrt(v)).pdf(x)),
        (
            "MultivariateNormal.kl_divergence",
            lambda m, s, *other: MultivariateNormal(*other).kl_divergence(MultivariateNormal(m, s)),
        ),
    ],
    ids=["a wrong ddof", "a lost transpose", "a stray half", "a deviation for a variance", "two laws swapped"],
)
def test_a_planted_bug_is_caught(covers, bug):
    tie = next(tie for tie in TIES if tie.covers == covers)
    with pytest.raises(AssertionError, match="the formula gives"):
        check(tie._replace(function=bug))
