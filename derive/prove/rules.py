"""The named rules. Each is applied only where its side condition is shown to hold, or is needed by the claim itself."""

from __future__ import annotations

from enum import Enum


class Rule(Enum):
    """A rule's name in words, and its side condition."""

    def __init__(self, words: str, condition: str = "") -> None:
        self.words = words
        self.condition = condition

    # Scalars
    EXPAND = ("products multiplied out and like terms collected",)
    DENOMINATORS = ("fractions put over a common denominator", "each denominator is not zero")
    POWERS = ("laws of powers", "the base is positive, or the exponent is an integer")
    LOGARITHM = ("the logarithm of a product is a sum", "the product is positive")
    EXPONENTS = ("exponents compared",)
    GAMMA = ("the recurrence and duplication formulas of the Gamma function", "no argument is a pole")
    TRIGONOMETRY = ("trigonometric identities",)
    CASES = ("cases taken one by one", "the cases cover every value")
    ASSUMPTION = ("an assumed equation used", "the coefficient that is divided by is not zero")
    ALGEBRAIC = ("algebraic numbers compared exactly",)
    ENCLOSURE = ("constants enclosed in intervals",)

    # Sums and products
    LINEAR_SUM = ("sums are linear, and their indices may be renamed and exchanged", "the ranges are finite")
    CONSTANT_SUM = ("a sum of a constant counts its terms", "the upper limit is at least the lower one less 1")
    DELTA = ("a delta picks one term of a sum", "its index lies in the range")
    RANGE = ("ranges shifted and split", "no part has a negative length")
    TRIANGLE = ("a sum over a triangle taken in the other order",)
    POWER_SUM = ("sums of powers and geometric sums", "the ratio is not 1")
    BINOMIAL = ("the binomial theorem", "the exponent is an integer from 0 up")
    SERIES = ("a standard series", "the ratio lies within the radius of convergence")
    PRODUCT = ("a product taken factor by factor",)
    INDUCTION = ("induction", "the variable is an integer with a least value")

    # Matrices
    MATRIX_PRODUCT = ("matrix products multiplied out and transposed",)
    TRACE = ("the trace is linear and cyclic",)
    CANCEL = ("a matrix cancels its inverse", "it is invertible, or orthogonal")
    INVERSE = ("the inverse of a product", "the factors are square")
    INVERSE_OF_SUM = ("a sum of matrices cancels its inverse", "the sum is invertible")
    RANK_ONE = ("a rank-one update (Sherman–Morrison, the determinant lemma)", "the updated matrix is invertible")
    DETERMINANT = ("the determinant of a product", "the factors are square")
    SYLVESTER = ("det(I + AB) = det(I + BA)",)
    SCHUR = ("blocks eliminated by the Schur complement", "the pivot block is invertible")
    COFACTORS = ("expansion by cofactors", "the size is a number")

    # Calculus and probability
    DERIVATIVE = ("derivative taken", "the function is differentiable there")
    GAUSSIAN = ("Gaussian integral, by completing the square", "the quadratic form is positive definite")
    GAMMA_INTEGRAL = ("Gamma integral", "the shape and the rate are positive")
    BETA_INTEGRAL = ("Beta integral", "both parameters are positive")
    ANTIDERIVATIVE = ("antiderivative taken between the limits", "it is continuous between them")
    LINEAR_INTEGRAL = ("integrals are linear", "each part converges")
    LIMIT = ("limit taken by the leading terms",)
    EXPECTATION = ("expectation is linear", "each part has an expectation")
    INDEPENDENCE = ("expectations of independent factors multiply", "the factors are independent")
    MOMENTS = ("moments of a named law",)
    ISSERLIS = ("Gaussian factors paired (Isserlis)", "the factors are jointly normal")
    TOWER = ("the tower rule: the mean of a conditional mean is the mean", "the expectation exists")
    JOINTLY_NORMAL = ("conditioning of jointly normal variables", "what is given has an invertible covariance")
    DIRICHLET = ("counts add to the weights of a Dirichlet prior",)

    # Inequalities
    SIGNS = ("signs of the parts",)
    SQUARE = ("square completed", "its coefficient is not negative")
    TERMWISE = ("sums compared term by term, in pairs where need be (Cauchy–Schwarz)",)
    TANGENT = ("a concave or convex function against its tangent, as in log x ≤ x − 1", "the argument is in its domain")
    SPECTRUM = ("a matrix written by its eigenvalues", "it is symmetric")
    SQUARED_SIDES = ("both sides squared", "the larger side is not negative")
    MONOTONE = ("the least value found from the derivative", "the function is smooth on the whole interval")
