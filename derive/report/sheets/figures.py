"""The lectures' figures, drawn from `numeric`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from derive.report.sheets.plots import axis, figure, label, line, plot, window
from numeric import (
    PCA,
    GaussianClassifier,
    Moments,
    MultivariateNormal,
    Normal,
    convolution_power,
    mass_radius,
    principal_axes,
)

Array = NDArray[np.float64]
_MASSES = (0.99, 0.95, 0.90, 0.75, 0.50, 0.20)
_PLANE = "xlabel={$x_1$}, ylabel={$x_2$}"


def _sample(law: MultivariateNormal, count: int, seed: int) -> Array:
    """RandomState is the one generator whose stream NumPy promises never to change."""
    noise = np.random.RandomState(seed).standard_normal((count, len(law.mean)))
    return law.mean + noise @ np.linalg.cholesky(law.covariance).T


def _ellipse(style: str, law: MultivariateNormal, mass: float) -> str:
    return plot(f"smooth cycle, {style}", law.ellipse(mass)[:-1:5])


def _density(law: Normal, low: float, high: float, count: int = 61) -> Array:
    x = np.linspace(low, high, count)
    return np.column_stack([x, law.pdf(x)])


def interval() -> str:
    law = Normal(0, 1)
    return figure(
        "The standard normal density. The shaded area is the probability of falling within one standard deviation of "
        f"the mean, {law.probability(-1, 1):.4f}. Within two it is {law.probability(-2, 2):.4f}.",
        axis(
            r"width=0.6\linewidth, height=0.2\linewidth, xmin=-4, xmax=4, ymin=0, xlabel={$x$}, ylabel={density}",
            plot("fill=ink!20, draw=none", _density(law, -1, 1, 21), closed=True),
            plot("ink, thick, smooth", _density(law, -4, 4)),
        ),
    )


def convolution() -> str:
    panels = []
    for count in (1, 2, 4, 16):
        masses = convolution_power([0.45, 0.1, 0.05, 0.25, 0.15], count)
        totals = np.arange(len(masses))
        moments = Moments.of_histogram(masses, totals)
        spread = np.sqrt(moments.variance()[0])
        bars = np.column_stack([(totals - moments.mean[0]) / spread, masses * spread])
        options = r"width=0.2\linewidth, height=0.17\linewidth, xmin=-4, xmax=4, ymin=0, ymax=0.8"
        options += f", title={{$N = {count}$}}"
        panels.append(
            axis(
                options + (", ylabel={density}" if count == 1 else r", yticklabel=\empty"),
                plot(f"ycomb, ink!60, line width={6 / count**0.6:.1f}pt", bars[abs(bars[:, 0]) < 4]),
                plot("rust, thick, smooth", _density(Normal(0, 1), -4, 4, 33)),
            )
        )
    return figure(
        "Repeated convolution of a lopsided law on five points. The bars show the sum of $N$ independent draws, "
        "centred and scaled to unit variance. They approach the standard normal density, which is the curve.",
        *panels,
    )


def ellipses() -> str:
    law = MultivariateNormal([0, 0], [[3.0, 1.0], [1.0, 1.2]])
    curves = [_ellipse(f"ink!70, fill=ink!{3 + 9 * k}, area legend", law, mass) for k, mass in enumerate(_MASSES)]
    legend = [rf"\addlegendentry{{{100 * mass:.0f}\%, radius {mass_radius(mass, 2):.3f}}}" for mass in _MASSES]
    return figure(
        "The ellipses that hold given shares of a normal law's mass in two dimensions. Each is a circle in the "
        "Mahalanobis distance, with a radius that is the same for every mean and covariance.",
        axis(f"{window((-6, 6), (-4, 4), 0.45)}, {_PLANE}, legend pos=outer north east", *curves, *legend),
    )


def projection() -> str:
    law, direction = MultivariateNormal([1, 2], [[2, 0.9], [0.9, 0.9]]), np.array([0.96, -0.28])
    points, shadow = _sample(law, 30, seed=3), law.project(direction)
    assert isinstance(shadow, Normal)
    along = points @ direction
    feet = np.outer(along, direction)
    return figure(
        r"Projection onto the direction $\mathbf{r} = (0.96, -0.28)^\top$. Left: samples, their images, and the "
        r"ellipse that holds 90% of the mass. Right: the projections follow a normal law, whose mean "
        rf"$\mathbf{{r}}^\top \boldsymbol{{\mu}}$ is {shadow.mean:.2f} and whose variance "
        rf"$\mathbf{{r}}^\top \Sigma \mathbf{{r}}$ is {shadow.variance:.2f}.",
        axis(
            f"{window((-4, 5), (-1.8, 4.5))}, {_PLANE}",
            *(line("black!20", point, foot) for point, foot in zip(points, feet, strict=True)),
            _ellipse("ink", law, 0.9),
            line("-stealth", -3.8 * direction, 4.6 * direction),
            label("above", 4.6 * direction, r"$\mathbf{r}$"),
            plot("dots, ink, mark size=1.2pt", points),
            plot("dots, rust, mark size=1.2pt", feet),
        ),
        axis(
            r"xmin=-4, xmax=5, ymin=0, xlabel={$\mathbf{r}^\top \mathbf{x}$}, ylabel={density}",
            plot("rust, thick, smooth", _density(shadow, -4, 5)),
            plot("ycomb, rust", np.column_stack([along, np.full_like(along, 0.015)])),
        ),
    )


def likelihood() -> str:
    samples = _sample(MultivariateNormal([0], [[1]]), 40, seed=10)[:, 0]
    means, deviations = np.meshgrid(np.linspace(-1.5, 1.5, 25), np.linspace(0.3, 2.2, 20))
    panels = []
    for count in (5, 40):
        logs = Normal(means[..., None], deviations[..., None] ** 2).logpdf(samples[:count]).sum(axis=-1)
        peak = Normal.fit(samples[:count]).logpdf(samples[:count]).sum()
        surface = np.column_stack([means.ravel(), deviations.ravel(), np.exp(logs - peak).ravel()])
        panels.append(
            axis(
                rf"view={{30}}{{35}}, zmin=0, zmax=1, xlabel={{$\mu$}}, ylabel={{$\sigma$}}, title={{$N = {count}$}}",
                plot("surf, mesh/cols=25, faceted color=ink!70, line width=0.1pt", surface),
            )
        )
    return figure(
        "Likelihood surfaces for few and for many samples of a standard normal law, each divided by its maximum. "
        "With more samples the peak narrows round the true parameters.",
        *panels,
    )


def whitening() -> str:
    points = _sample(MultivariateNormal([0, 0], [[2.2, 1.2], [1.2, 1.1]]), 100, seed=2)
    clouds = (
        ("samples", "x", points),
        ("rotated", "y", PCA().fit_transform(points)),
        ("whitened", "z", PCA(whiten=True).fit_transform(points)),
    )
    variances, vectors = principal_axes(Moments.of(points).covariance(ddof=1))
    arrows = (vectors * np.sqrt(variances), np.diag(np.sqrt(variances)), np.eye(2))
    panels = []
    for (title, name, cloud), axes in zip(clouds, arrows, strict=True):
        law = MultivariateNormal.fit(cloud, ddof=1)
        tips = law.mean + mass_radius(0.95, 2) * axes.T
        panels.append(
            axis(
                f"{window((-5, 5), (-5, 5), 0.25)}, title={title}, xlabel={{${name}_1$}}, ylabel={{${name}_2$}}",
                plot("dots, ink", cloud),
                _ellipse("ink", law, 0.95),
                *(line("rust, thick, -stealth", law.mean, tip) for tip in tips),
            )
        )
    return figure(
        "Eigenvectors and whitening. The eigenvectors of the covariance point along the axes of the 95% ellipse. "
        "Taking them as coordinates makes the covariance diagonal, and dividing each coordinate by the root of its "
        "eigenvalue makes it the identity.",
        *panels,
    )


def boundaries() -> str:
    laws = (
        MultivariateNormal([-1.5, 0], [[0.4, 0.15], [0.15, 0.6]]),
        MultivariateNormal([1.5, 0.5], [[2.0, -0.6], [-0.6, 1.6]]),
    )
    clouds = [_sample(law, 60, seed) for seed, law in enumerate(laws, 4)]
    panels = []
    for covariance, title in (("full", "a covariance for each class"), ("shared", "one shared covariance")):
        model = GaussianClassifier(covariance).fit(np.vstack(clouds), np.repeat([0, 1], 60))
        panels.append(
            axis(
                f"{window((-5, 5.5), (-3.5, 4))}, {_PLANE}, title={{{title}}}",
                plot("dots, ink, mark size=1.2pt", clouds[0]),
                plot("dots, rust, mark=triangle*, mark size=1.8pt", clouds[1]),
                plot("thick", decision_boundary(model, laws[0].mean)),
            )
        )
    return figure(
        "Decision boundaries of Gaussian classifiers fitted to the same two classes. The boundary is quadratic when "
        "each class has its own covariance, and linear when they share one.",
        *panels,
    )


def decision_boundary(model: GaussianClassifier, inside: Array, reach: float = 12) -> Array:
    """Where the first class stops winning, along rays from a point at which it wins."""

    def lead(distance: float, ray: Array) -> float:
        first, second = model.discriminants([inside + distance * ray])[0]
        return float(first - second)

    angles = np.linspace(-np.pi, np.pi, 91)
    rays = [ray for ray in np.column_stack([np.cos(angles), np.sin(angles)]) if lead(reach, ray) < 0]
    return np.array([inside + brentq(lead, 0, reach, args=(ray,)) * ray for ray in rays])


FIGURES: dict[str, tuple[Callable[[], str], ...]] = {
    "normalisation": (interval,),
    "central-limit": (convolution,),
    "mahalanobis": (ellipses,),
    "projection": (projection,),
    "estimation": (likelihood,),
    "discriminants": (boundaries,),
    "covariance": (whitening,),
}
