"""A claim goes in; a counterexample comes out, or none is found. See docs/evaluator.md."""

from derive.evaluate.floats import MissingValue, require_allowed, require_defined, sample_points, value_at
from derive.evaluate.outcomes import Effort, Obstacle, Outcome, Status
from derive.evaluate.refute.screening import screen
from derive.evaluate.refute.searching import search
