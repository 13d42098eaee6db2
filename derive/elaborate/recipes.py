"""A recipe says how to read a link, and a reading is what comes of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from derive.context import facts
from derive.context.facts import Fact, FactSource, Force
from derive.context.matching import Definition
from derive.elaborate.inference import Inference
from derive.forms.choices import EXCUSES, Choice
from derive.forms.errors import ReadingError
from derive.forms.names import Name
from derive.terms import Call, Claim, Relation, Term, Var, variables


class Mode(Enum):
    IDENTITY = auto()
    FORWARD = auto()  # it follows from the premise
    BACKWARD = auto()  # it solves the premise
    GIVEN = auto()  # it follows from the relations that the text has stated


@dataclass(frozen=True)
class Recipe:
    """It serves as well for a link that differs by a small edit."""

    unfolded: tuple[Definition, ...] = ()
    choices: frozenset[Choice] = frozenset()
    mode: Mode = Mode.IDENTITY
    premise: Fact[facts.Premise] | None = None
    size: Name | None = None  # for the one size that nobody named

    def choosing(self, *choices: Choice) -> Recipe:
        return replace(self, choices=self.choices.union(choices))


@dataclass(frozen=True)
class Reading:
    """A closed claim, and all that it rests on."""

    claim: Claim
    recipe: Recipe
    facts: tuple[Fact, ...]
    choices: frozenset[Choice]  # those that were taken
    open_choices: frozenset[Choice]  # those that could have changed it
    guessed: frozenset[str]  # the variables and functions that no directive declares
    notes: tuple[str, ...]  # what else it assumes
    tentative: bool  # it may confirm a relation, but no alarm may rest on it
    is_up_to_constant: bool
    premise: Relation | None
    steps: int  # the work that it took
    inference: Inference = field(compare=False, repr=False)
    spellings: Mapping[str, str] = field(compare=False, repr=False)  # of the variables that the author wrote

    @property
    def excuses(self) -> frozenset[Choice]:
        return self.choices.intersection(EXCUSES)

    @property
    def settled(self) -> frozenset[Choice]:
        """The choices that the text takes for it."""
        said = (fact.property for fact in self.facts if isinstance(fact.property, facts.Settles))
        return frozenset(settles.choice for settles in said if settles.taken)

    @property
    def firm(self) -> bool:
        """Nothing was guessed."""
        by_directives = all(fact.source is FactSource.DIRECTIVE for fact in self.facts)
        return by_directives and not self.guessed and self.recipe.mode is Mode.IDENTITY

    @cached_property
    def definitions(self) -> tuple[Definition, ...]:
        return tuple(fact for fact in self.facts if isinstance(fact.property, facts.Equals))

    @property
    def is_current(self) -> bool:
        """Every statement that it uses surely bears on this relation."""
        stated = (fact for fact in self.facts if isinstance(fact.property, facts.Equals | facts.Holds))
        return all(fact.force >= Force.CURRENT for fact in stated)

    @cached_property
    def unnamed_sizes(self) -> tuple[Var, ...]:
        return tuple(filter(self.inference.is_unnamed, self.claim.variables))

    @cached_property
    def lonely_names(self) -> frozenset[str]:
        """The names that stand on one side only; of a step, in one equation only."""
        relation = self.claim.relation
        if self.recipe.mode is Mode.FORWARD and self.premise:
            return value_names(relation) ^ value_names(self.premise)
        return value_names(relation.left) ^ value_names(relation.right)

    def has(self, *kinds: type[Term]) -> bool:
        return self.claim.relation.contains(*kinds)


class Unread(NamedTuple):
    """A recipe that gave no reading."""

    error: ReadingError
    recipe: Recipe
    open_choices: frozenset[Choice] = frozenset(Choice)  # those that could have changed that


@lru_cache(maxsize=512)
def value_names(term: Term) -> frozenset[str]:
    """Of its functions, and of its variables but for sizes and indices."""
    names = {variable.name for variable in variables(term) if not variable.domain.integer}
    calls = term.walk() if Call in term.kinds else ()
    return frozenset(names | {part.name for part in calls if isinstance(part, Call)})
