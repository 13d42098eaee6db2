"""A claim goes in; a counterexample comes out, or none is found. See docs/evaluator.md."""

# These modules register the translation of their kinds of term.
from derive.evaluate import algebra, binders, derivatives, expectations, laws, limits
from derive.evaluate.outcomes import Obstacle, Outcome, Status
from derive.evaluate.plain import MissingValue, require_allowed, require_defined, sample_points, value_at
from derive.evaluate.screening import screen
from derive.evaluate.searching import search
