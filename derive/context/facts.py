"""A fact: what is known of a name, who says so, and how far it holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto
from typing import Generic, NamedTuple, TypeVar

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import Name
from derive.records import Value
from derive.results import Result


class FactSource(IntEnum):
    """A greater source beats a smaller. `strict` admits only the greatest."""

    CONVENTION = auto()
    USE = auto()
    TEXT = auto()
    DIRECTIVE = auto()


class Force(IntEnum):
    """How surely a fact bears on one relation."""

    LAPSED = auto()  # its clause has ended: it confirms nothing, but may excuse
    STALE = auto()  # from another section, or said in passing: no alarm rests on it
    CURRENT = auto()
    GOVERNS = auto()  # a hypothesis of this very sentence, or one that the relation points to


class Reach(NamedTuple):
    """By the numbers of statements: a fact holds from `first` to `last`, and is remembered up to `remembered`."""

    first: int
    last: int
    remembered: int


class Property(Value):
    @property
    def forms(self) -> tuple[Form, ...]:
        """The forms that it mentions, whose names it brings into play."""
        return ()


class Shaped(Property):
    dims: tuple[Form | None, ...]  # none for a scalar; None for a size without a name
    rectangular: bool = False  # the words say that it is not square

    @property
    def forms(self) -> tuple[Form, ...]:
        return tuple(filter(None, self.dims))


class Bounded(Property):
    integer: bool = False
    low: Form | None = None
    high: Form | None = None
    low_open: bool = False
    high_open: bool = False

    @property
    def forms(self) -> tuple[Form, ...]:
        return tuple(filter(None, (self.low, self.high)))


class Complex(Property):
    pass


class HasTraits(Property):
    traits: tuple[str, ...]  # of `terms.TRAITS`, or "ones"


class IndexRange(NamedTuple):
    letter: f.Symbol
    low: Form
    high: Form


class Numbered(Property):
    ranges: tuple[IndexRange, ...]

    @property
    def forms(self) -> tuple[Form, ...]:
        return tuple(limit for _, *limits in self.ranges for limit in limits)


class Random(Property):
    law: f.Law | None = None
    given: tuple[Name, ...] = ()  # the names after a bar, as in the law of a posterior

    @property
    def forms(self) -> tuple[Form, ...]:
        return (self.law,) if self.law else ()


class Independent(Property):
    """It is independent of the others of its group, or the members of a family of each other."""

    group: tuple[Name, ...] = ()
    identically: bool = False
    of_all: bool = False  # as "with independent noise Z" says


class HasMoment(Property):
    value: Form
    is_mean: bool  # or else the variance

    @property
    def forms(self) -> tuple[Form, ...]:
        return (self.value,)


class DependsOn(Property):
    variables: tuple[f.Symbol, ...]


class Varies(Property):
    """It is no constant, though the text names nothing that it depends on."""

    along: tuple[f.Symbol, ...] = ()  # if any, the text only describes it by these names


class Lag(Property):
    """It takes a time series one step back."""


class Differentiates(Property):
    """The sentence says by which variables."""

    by: tuple[f.Symbol, ...]


class Piece(NamedTuple):
    """A part of a function's domain."""

    tests: tuple[f.Relation, ...]  # each is <, ≤ or ≠; none if it holds "otherwise", or under another condition
    whole: Form | None  # the function by cases, if its sentence gives more of it
    is_vague: bool = False  # words that give no limits mark it out, and `tests` are what surely lies in it


class Equals(Property):
    """The subject may be replaced by `value`. It is a name or a call, or any other side that was stated."""

    value: Form
    special: bool = False  # a value for one case or example, as in "at x = 2"
    stipulated: bool = False  # "let", "define", `:=`: it cannot be false
    in_words: str = ""  # for a convention
    recurs: bool = False  # it gives a member of a sequence by others, and is not confined
    confined: bool = False  # a word such as "odd" or "otherwise" may limit it to some indices
    shifted: Name | None = None  # the index of such a recurrence, which we have moved to obtain this
    implied: bool = False  # we guessed at the subject or at the value, so no alarm may rest on it
    piece: Piece | None = None  # the value holds only there

    @property
    def forms(self) -> tuple[Form, ...]:
        return (self.value,)


class Holds(Property):
    """The subject is a relation."""


class Bearing(Enum):
    """How an earlier equation may bear on a relation."""

    ROW_ABOVE = auto()  # in the same display, or before an arrow
    EQUATION_ABOVE = auto()
    TO_SOLVE = auto()  # the text says that the relation solves an equation or finds an optimum, perhaps this one
    ANSATZ = auto()  # a differential equation, divided by its unknown, for which the text tries an exponential
    MOTION = auto()  # the Euler-Lagrange equation for one coordinate
    STATIONARY = auto()  # a derivative that the text sets to zero, perhaps this one
    SYSTEM = auto()  # several equations that it may solve together: each side is a row of theirs
    EVOLUTION = auto()  # a differential equation or a recurrence, and its first values, in rows likewise
    JOINT = auto()  # equations, and then the values that its siblings give the other unknowns
    LIKELIHOOD = auto()  # as a function of the left side, it is proportional to the right
    LOG_LIKELIHOOD = auto()
    MODEL = auto()  # a posterior that it states, or whose parameter it gives, is proportional to the right side


class Premise(Property):
    """The subject is an earlier equation from which the relation may follow."""

    bearing: Bearing
    settles: bool = True  # or else wrong values meet it too, as with a recurrence whose first value we missed
    is_maximum: bool | None = None  # if the text says which optimum it seeks


class Described(Property):
    """The text calls it something, and so a convention holds for it only if that agrees."""

    as_usual: bool


class Lapse(IntEnum):
    VALUES = auto()  # the numbers of an example
    SUPPOSITIONS = auto()  # special values, bounds, laws and the like
    DEFINITION = auto()  # and the suppositions with it


class Afresh(Property):
    """The subject, or every name, is taken up anew."""

    lapse: Lapse


class Gap(IntEnum):
    """How much is hidden by words that we cannot model."""

    LANGUAGE = auto()  # the whole sentence
    HYPOTHESIS = auto()  # "since the noise is white"
    PROPERTY = auto()  # "a projection": what holds for all matrices still does
    ALGEBRA = auto()  # "an operator", "modulo 7": the laws of arithmetic themselves may differ


class Matter(Enum):
    """Where a property can make a difference."""

    ANYTHING = auto()
    FUNCTIONS = auto()  # "periodic"
    EXPECTATIONS = auto()  # "uncorrelated"
    UNSOLVED = auto()  # "a root": not where the name is put back into its equation


class Unmodelled(Property):
    gap: Gap
    words: str
    matter: Matter = Matter.ANYTHING
    sets_scene: bool = False  # it may bear on plain numbers too


class Use(Enum):
    FUNCTION = auto()
    DIFFERENTIATED = auto()
    MATRIX = auto()  # it was transposed or inverted
    VALUE = auto()  # it stood alone
    INDEX = auto()  # an i or a j stood in a subscript
    SPOKEN = auto()  # the running text nearby speaks of it
    ONLY_HERE = auto()  # no other statement has it, though others have its neighbours


class UsedAs(Property):
    use: Use


class Carries(Property):
    """The subject, a bare letter, was written with these scripts."""

    scripts: tuple[f.Script, ...]


class Settles(Property):
    """The text says which way a choice goes, as in "angles are in degrees"."""

    choice: Choice
    taken: bool


class Topic(Enum):
    MATRICES = auto()
    SYMMETRY = auto()
    SINGULAR_VALUES = auto()
    VECTORS = auto()
    CROSS_PRODUCTS = auto()
    OPERATORS = auto()
    CONVOLUTION = auto()
    COMPLEX_NUMBERS = auto()
    COMPLEX_VALUES = auto()  # the sentence says that its things are complex
    RANDOM_CHANGES = auto()  # along a Brownian path, or by errors of measurement: they obey no chain rule
    DEPENDENCE = auto()
    LEVEL_SETS = auto()
    NUMERICAL_METHODS = auto()
    STEPS = auto()  # the unit step
    TWO_SIDED_SIGNALS = auto()
    OTHER_TRANSFORMS = auto()  # which have the letter of Laplace's
    FIXED_STATE = auto()  # beside differentials, some quantity is said to be constant
    OTHER_NORMS = auto()  # a norm without a subscript need not be Euclid's


class SpeaksOf(Property):
    topic: Topic


class Nearness(IntEnum):
    """Where the text calls up a result, seen from a relation."""

    SECTION = auto()  # earlier in it
    CHAPTER = auto()  # in a greater heading
    NEAR = auto()  # just before or after, or in the heading
    SENTENCE = auto()


class Recalled(NamedTuple):
    name: str
    home: str | Result  # the library's file that has it, or the course's own entry
    nearness: Nearness
    by_name: bool  # or else by its model, as "the Kalman filter" calls up the gain
    of_law: int | None  # how near its law is named, or 0; None if it has no phrase that names one law


class Departure(StrEnum):
    """What a sentence announces that it does otherwise than is usual."""

    ANY = auto()  # a variant or a special case
    SIGN = auto()
    SCALE = auto()


class Mentions(Property):
    """The text calls up results of the library. A phrase is a tuple of words."""

    results: tuple[Recalled, ...]
    laws: tuple[tuple[Form | None, f.Law], ...]  # those that it has set up, each with its variable
    roles: tuple[tuple[Form | None, tuple[str, ...]], ...]  # what it calls its letters, such as "process noise"
    hypotheses: tuple[tuple[tuple[str, ...], Nearness], ...]  # such as "concave", on which a variant depends
    nearby: tuple[f.Symbol, ...]  # the names in its sentence
    negated: tuple[tuple[f.Symbol, Form], ...]  # set up with a minus sign, as H is in z = -Hx + v; with that side
    departures: tuple[Departure, ...]


P = TypeVar("P", bound=Property, covariant=True)


@dataclass(frozen=True)
class Fact(Generic[P]):
    """`subject` is None for what is said of every name. What is said of x_i with i among `indices` holds of x_j."""

    subject: Form | None
    property: P
    source: FactSource = FactSource.TEXT
    indices: tuple[Name, ...] = ()
    force: Force = Force.CURRENT
    # Where it stands is no part of a fact's value, so that moving a formula does not check it again.
    reach: Reach = field(default=Reach(0, 0, 0), compare=False, repr=False)
    origin: int | None = field(default=None, compare=False, repr=False)  # the statement that says it
