"""A stationary point that may not be the optimum which the text seeks."""

from __future__ import annotations

import math

from derive.context.links import Link
from derive.elaborate.recipes import Mode, Reading
from derive.evaluate import Effort, Status, search
from derive.terms import ZERO, Claim, Derivative, Relation
from derive.terms.polynomials import degree


def may_be_other_point(_: Link, reading: Reading) -> bool:
    return reading.recipe.mode is Mode.BACKWARD and (_has_rival_optimum(reading) or _curves_wrongly(reading))


def _has_rival_optimum(reading: Reading) -> bool:
    """The slope of a cubic is also zero at its maximum, where the text may claim its minimum."""
    slope = reading.premise and reading.premise.left
    return isinstance(slope, Derivative) and 1 < degree(slope, slope.children[1].free) < math.inf


def _curves_wrongly(reading: Reading) -> bool:
    """The text seeks a maximum of what is convex, or a minimum of what is concave."""
    slope, premise = reading.premise and reading.premise.left, reading.recipe.premise
    if not isinstance(slope, Derivative) or slope.shape or not premise or premise.property.is_maximum is None:
        return False
    curvature = Derivative(slope, slope.children[1])
    wrong = Relation(">" if premise.property.is_maximum else "<", curvature, ZERO)
    return search(Claim(wrong, reading.claim.assumptions), Effort.QUICK).status is Status.HOLDS
