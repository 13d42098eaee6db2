"""The results of two lectures on Gaussians, derived from their starting points. A document holds each topic."""

from derive.lectures.examples import Example
from derive.lectures.topic import LECTURES, Topic

TOPICS = {
    topic.name: topic
    for topic in (
        Topic("normalisation", "The normal density: its normaliser, mean, variance and intervals", "Crowley"),
        Topic("moments", "Moments of samples and of histograms", "Crowley"),
        Topic("bias", "The biased variance and Bessel's correction", "Crowley"),
        Topic("central-limit", "Convolution and the central limit theorem", "Crowley"),
        Topic("determinants", "Determinants, cofactors and eigenvalues", "Crowley"),
        Topic("mahalanobis", "The Mahalanobis distance, whitening and ellipses", "Crowley"),
        Topic("projection", "Projections, affine maps and principal components", "Crowley"),
        Topic("estimation", "Maximum likelihood and Bayesian estimation", "Shimodaira"),
        Topic("discriminants", "Bayes' rule and the Gaussian discriminants", "Shimodaira"),
        Topic("covariance", "Properties of covariance matrices", "Shimodaira"),
    )
}
