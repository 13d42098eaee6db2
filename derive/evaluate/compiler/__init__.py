"""Terms compiled to closures."""

# Each of these registers the translation of its kinds of term.
from derive.evaluate.compiler import algebra, binders, densities, derivatives, expectations, limits, models
