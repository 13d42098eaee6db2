"""One link of a chain, with all that its verdict may rest on and nothing that says where it stands."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from derive.context.clauses import Cue
from derive.context.facts import Equals, Fact, FactSource
from derive.context.matching import defining, scaled
from derive.context.scope import Scope
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.constructs import Relation
from derive.forms.notation import Notation, bare_names, resolve
from derive.forms.notation.primes import shown_choices
from derive.forms.notation.resolver import Words


class Role(StrEnum):
    """What a relation is for. Only the first two can be false."""

    ASSERTION = auto()
    STEP = auto()  # from the side before it
    DEFINITION = auto()
    CONDITION = auto()  # to be solved or assumed, or one of several cases
    QUOTATION = auto()  # offered for judgement, or as wrong

    @property
    def can_be_false(self) -> bool:
        return self in (Role.ASSERTION, Role.STEP)


@dataclass(frozen=True)
class Link:
    """Its `repr` is the key of its cached verdict, so it holds no set, whose order differs from run to run."""

    left: Words
    sign: str
    right: Words
    scope: Scope
    role: Role = Role.ASSERTION
    display: bool = True
    claimed: bool = False  # the author made it a claim, by `strict` or `check`
    explained: bool = False  # its proof is wanted in a teacher's steps, which take time to find
    names_value: bool = False  # it opens its chain with a name, so it holds only by what else is known of that
    redefines: bool = False  # that name has a value already, and nothing says that it is taken up anew
    keeps_name: bool = False  # of the row above, where the pattern of the rows calls for the next
    cues: tuple[Cue, ...] = ()
    spoken: Words = ()  # the words of the formulas in the running text of a display's sentence
    annotated: bool = False  # a note on its sign gives a reason, which we may not have read
    has_unit: bool = False  # words follow it, as in `= 25 \text{ km}` or `$… = 1.2$ million`
    # The other sides of its chain: the first, the one before its left side, and the one after its right side.
    head: Form | None = None
    before: Form | None = None
    after: Form | None = None
    beside: tuple[Words, Words] = ((), ())  # the words of those two, whether or not they can be read
    opens: bool = True  # its chain
    closes: bool = True

    def notation(self, choices: frozenset[Choice] = frozenset()) -> Notation:
        conventional = self.scope.admits(FactSource.CONVENTION)
        bare = bare_names(self.left) | bare_names(self.right) | self.scope.factors if conventional else frozenset()
        choices |= shown_choices(self.left, self.right)
        return Notation(self.scope.functions, self.scope.declared, bare, choices, conventional)

    def sides(self, choices: frozenset[Choice] = frozenset()) -> tuple[Form, Form]:
        """Raises `ReadingError`."""
        notation = self.notation(choices)
        return resolve(self.left, notation).form, resolve(self.right, notation).form

    def repeats(self, earlier: Iterable[Fact], choices: frozenset[Choice] = frozenset()) -> bool:
        """Whether it says just what one of these statements did. Saying a thing twice is no evidence for it."""
        left, right = self.sides(choices)
        said = {(left, right), (right, left), (left, scaled(left, right)), defining(left, right)}
        for fact in (fact for fact in earlier if fact.source is FactSource.TEXT):
            if isinstance(fact.property, Equals) and (fact.subject, fact.property.value) in said:
                return True
            if isinstance(fact.subject, Relation) and (fact.subject.left, fact.subject.right) in said:
                return True
        return False

    @cached_property
    def stands_alone(self) -> bool:
        return self.opens and self.closes
