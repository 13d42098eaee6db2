"""Directives that several topics share."""

MEAN_AND_SPREAD = (r"let \mu \in \mathbb{R}", r"let \sigma \in \mathbb{R}_{>0}")
POINT_AND_MEAN = r"let \mathbf{x}, \boldsymbol{\mu} \in \mathbb{R}^d"
MEAN_VECTOR = r"let \boldsymbol{\mu} \in \mathbb{R}^d"
COVARIANCE = r"let \Sigma \in \mathbb{R}^{d \times d}, positive definite"
NORMAL_VECTOR = (MEAN_VECTOR, COVARIANCE, r"let \mathbf{X} \sim \mathcal{N}(\boldsymbol{\mu}, \Sigma)")
EIGENVECTORS = r"let V \in \mathbb{R}^{d \times d}, orthogonal"
EIGENSYSTEM = (
    EIGENVECTORS,
    r"let D \in \mathbb{R}^{d \times d}, diagonal, positive definite",
    r"let \Sigma = V D V^\top",
)
EIGENPAIR = (
    r"let \mathbf{v} \in \mathbb{R}^d, unit",
    r"let \lambda \in \mathbb{R}",
    r"assume \Sigma \mathbf{v} = \lambda \mathbf{v}",
)
