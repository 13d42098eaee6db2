"""What came of each reading of a link, and the answer that one of them gives."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from derive.context import facts
from derive.context.facts import Fact, FactSource, Force, Matter
from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.elaborate.assumptions import assumptions
from derive.elaborate.recipes import Mode, Reading, Unread
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.errors import Reason
from derive.forms.queries import all_names, head_symbol
from derive.judgement import Judgement
from derive.terms import Call, Covariance, Expect, Relation, Step, to_latex
from derive.verdicts import Evidence, Verdict, verdict_of

MOST_EXCUSED = 3  # failed readings that are tried again with each excuse


class Result(StrEnum):
    HOLDS = "holds"
    EXCUSES = "holds, though nothing gives ground for this reading"
    FAILS = "fails"
    SELDOM_FAILS = "fails only at some points"
    UNDECIDED = "could not be evaluated"


class Convenience(StrEnum):
    """Why a reading that holds confirms nothing."""

    CHOICE = "it holds by a choice for which nothing gives ground"
    UNSETTLED = "it holds but for its constants, which nothing settles"
    STATIONARY = "it is a stationary point, but perhaps not the optimum"
    HELD_FIXED = "it holds if a name that may vary is held fixed"
    IDLE_MARK = "it holds if a prime, a ∂ or the place of a limit makes no difference"
    NUMBERS = "it holds for numbers, but not for matrices"
    REAL = "it holds for real amplitudes, but not for complex ones"
    CONTINUITY = "it holds if its function is continuous"
    AGAINST_TEXT = "it holds only if a name is not what the text says it is"
    ROW = "it holds if a capital is a row, but not if it is a matrix"
    UNTRIED = "it holds at the points that were tried, but none of them meets one of its cases"
    VACUOUS = "it holds only in that both sides are zero"
    EARLIER_LINES = "it holds by earlier lines, but not for every value of its names"


class Trial(NamedTuple):
    reading: Reading
    result: Result
    judgement: Judgement | None = None
    convenience: Convenience = Convenience.CHOICE  # of one that excuses


@dataclass
class Trials:
    link: Link
    made: list[Trial] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)

    def add(self, reading: Reading, result: Result, judgement: Judgement | None = None) -> None:
        self.made.append(Trial(reading, result, judgement))

    def add_excuse(self, reading: Reading, convenience: Convenience = Convenience.CHOICE) -> None:
        self.made.append(Trial(reading, Result.EXCUSES, convenience=convenience))

    def first(self, result: Result) -> Trial | None:
        return next((trial for trial in self.made if trial.result is result), None)

    @property
    def failed(self) -> list[Reading]:
        return [trial.reading for trial in self.made if trial.result in (Result.FAILS, Result.SELDOM_FAILS)]


class Diagnosis(NamedTuple):
    answer: Answer
    basis: Reading | Unread | None = None  # for an alarm whose fixes are still to be found, what it rests on


def answer_from(link: Link, reading: Reading, judgement: Judgement) -> Answer:
    unnamed = {size.name for size in reading.unnamed_sizes}  # the values show these sizes
    stated = (fact for fact in reading.facts if isinstance(fact.property, facts.Equals | facts.Holds | facts.Premise))
    known = link.scope.known
    return Answer(
        judgement.verdict,
        judgement.reason,
        judgement.detail,
        assumes=(*assumptions(reading), *judgement.conditions),
        uses=tuple(sorted(known.index(fact) for fact in stated if fact in known)),
        counterexample={name: value for name, value in judgement.counterexample.items() if name not in unnamed},
        steps=tuple((_step_latex(step), step.rule) for step in _steps(link, reading, judgement)),
        cut_short=judgement.cut_short,
    )


def _steps(link: Link, reading: Reading, judgement: Judgement) -> tuple[Step, ...]:
    if not (link.explained and judgement.steps):
        return judgement.steps
    from derive.rewrite.explaining import explain

    return tuple(replace(step, rule=step.rule.replace("$", "")) for step in explain(reading.claim))


def alarm(answer: Answer, evidence: Evidence, has_value: bool = True) -> Answer:
    return replace(answer, verdict=verdict_of(evidence, has_value), evidence=evidence)


def is_doubted(link: Link) -> bool:
    """Whether the text says something near the link that its readings may have missed."""
    if not link.scope.admits(FactSource.TEXT):
        return False
    said = (fact for fact in link.scope.known if fact.source is FactSource.TEXT)
    return link.annotated or any(
        fact.force >= Force.CURRENT if isinstance(fact.property, facts.Unmodelled) else fact.force is Force.GOVERNS
        for fact in said
    )


def _step_latex(step: Step) -> str:
    return to_latex(step.after if isinstance(step.after, Relation) else Relation(step.op, step.before, step.after))


def written_forms(link: Link, reading: Reading) -> f.Row:
    """The link's sides, and the definitions that this reading unfolds in them."""
    return f.Row((*link.sides(), *(definition.property.value for definition in reading.definitions)))


def unread_words(link: Link, reading: Reading) -> list[Fact[facts.Unmodelled]]:
    """What the text says, of this reading's names or of all, that we could not model."""
    names = all_names(written_forms(link, reading).children) - link.scope.declared
    matters = {
        Matter.ANYTHING: True,
        Matter.FUNCTIONS: reading.has(Call),
        Matter.EXPECTATIONS: reading.has(Expect, Covariance),
        Matter.UNSOLVED: reading.recipe.mode is not Mode.BACKWARD,
    }
    return [
        fact
        for fact in link.scope.of_kind(facts.Unmodelled)
        if fact.force >= (Force.STALE if fact.property.gap is facts.Gap.PROPERTY else Force.CURRENT)
        and matters[fact.property.matter]
        and (not fact.subject or ((head := head_symbol(fact.subject)) and head.name in names))
    ]


def holds_if(choices: frozenset[Choice]) -> str:
    return "it holds if " + " and ".join(sorted(choices))


def unread_answer(fact: Fact[facts.Unmodelled]) -> Answer:
    words = fact.property.words
    detail = f"the text is {words}" if fact.property.gap is facts.Gap.LANGUAGE else f"the text says “{words}”"
    return Answer(Verdict.UNCHECKED, Reason.NEEDS_CONTEXT, detail)
