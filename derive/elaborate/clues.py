"""All that the use of names in one relation can show. Unless said otherwise, a clue is filed by a symbol's key."""

from __future__ import annotations

from enum import Enum, auto

from derive.elaborate.inference import Clue
from derive.forms.base import Form
from derive.forms.constructs import Symbol
from derive.forms.names import Name
from derive.terms import Domain, Term


class Rank(Enum):
    SCALAR = auto()
    VECTOR = auto()
    MATRIX = auto()


# Shapes.
MATRICES = Clue[bool]("the relation has a vector or a matrix")
RANK = Clue[Rank]("its use does not fit a scalar")
TRANSPOSED = Clue[bool]("it is transposed")
WHOLE = Clue[Name]("by a plain letter: the vector or matrix whose entries that letter may name")
PLAIN_ENTRIES = Clue[bool]("it has scripts and is not bold")
COVARIANCE = Clue[bool]("it is the covariance of a normal law")

# Domains.
INTEGER = Clue[Domain]("it is a size, a limit or an index")
COUNT = Clue[bool]("it stands under a factorial")
POSITIVE = Clue[bool]("it stands alone under a logarithm or a root")
BELOW_ONE = Clue[bool]("one minus it does")
CONJUGATED = Clue[bool]("its conjugate is taken")
SIGNED = Clue[object]("the first definition with a ±")
NOT_CONSTANT = Clue[bool]("by name: it is e or π, and is used as a variable")

# Indices.
INDEX_PLACE = Clue[bool]("by name, number of scripts and place: a bound index stands there")
PLACE_LIMITS = Clue[tuple[Term, Term]]("by the same: the limits of that index")
RANGE = Clue[Domain]("by name: the range of a free index")
LIMITS = Clue[tuple[Term, Term]]("by the variable of a sum: the limits that one sum gives it")
REGION = Clue[str]("by the same: the set that one sum gives it")
INDEX_OF = Clue[Form]("by name and place: the variable of a sum that stands there")
RUNS_AS = Clue[Form]("by the variable of a sum: another that stands in its place")

# Calculus.
VARYING = Clue[frozenset[Symbol]]("the variables of the relation's derivatives and integrals")
INTEGRATED = Clue[Symbol]("the variable of its first integral")

# Probability.
INSIDE = Clue[bool]("it stands inside an expectation")
OUTSIDE = Clue[bool]("it stands outside all expectations")
CONDITIONED = Clue[bool]("an expectation is conditional on it")
USUAL_MEASURE = Clue[str]("the subscript of the first unconditional expectation")
SAID_RANDOM = Clue[bool]("the text calls some name in an expectation random")
