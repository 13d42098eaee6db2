"""One link to its answer: try its readings in turn, and raise an alarm only on evidence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derive.evaluate import Obstacle, Outcome, screen, search
from derive.judge.answers import Answer, Slip, Splice
from derive.judge.cost import work_of
from derive.judge.credibility import lonely_names
from derive.judge.findings import CONFIRMED
from derive.judge.fixing import with_slip
from derive.judge.planning import Question
from derive.judge.suspicion import find_slip, holds_by_accident, mend, mend_unread
from derive.judge.verdicts import Judgement, judge_claim, sides_at
from derive.meaning import errors
from derive.meaning.assumed import narrowing_hint
from derive.meaning.claims import repeats_statement
from derive.meaning.indices import index_slips
from derive.meaning.links import Link
from derive.meaning.readings import Reading, Unread, readings
from derive.terms import (
    Call,
    Claim,
    Covariance,
    Expect,
    Integral,
    Limit,
    Num,
    Relation,
    Step,
    Var,
    substitute,
    to_latex,
)

_OPPOSITES = {"<": ">=", ">": "<=", "<=": ">", ">=": "<"}
_INEXACT = (r"\approx", r"\propto")
_WORK_ON_GUESSES, _WORK_ON_DEFINITION = 16_000, 10_000
_NEARLY_EVERYWHERE = 0.7  # a slip fails at this share of the points or more; an unstated condition at fewer


def answer(question: Question) -> Answer:
    link = question.link
    found = Answer("definition") if link.sign in (":=", "=:") else _decide(link)
    if found.verdict in ("unchecked", "definition", "suspect") and not link.scope.strict:
        for lost in index_slips(link):
            slip = Slip(lost.side, lost.fix, (Splice(lost.start, lost.end, lost.replacement),))
            proved = bool(lost.fix) and link.sign == "=" and _decide(with_slip(link, slip)).verdict == "proved"
            return Answer(
                "ill-formed", lost.message, fixes=(replace(slip, proved=proved),) * bool(lost.fix), instead=found
            )
    return found


@dataclass
class _Failures:
    """What the readings that did not hold have shown."""

    readings: list[Reading] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    unsure: Judgement | None = None  # a reading could not be evaluated
    narrowly: bool = False  # one failed only at some points

    def __bool__(self) -> bool:
        return bool(self.readings or self.unread or self.unsure)


def _decide(link: Link) -> Answer:
    failures, spent = _Failures(), 0
    remaining = (found for found in readings(link) if not _is_vacuous(found))
    for reading in remaining:
        spent += work_of(link, reading)
        if failures and spent > (_WORK_ON_DEFINITION if link.defines else _WORK_ON_GUESSES):
            break
        if isinstance(reading, Unread):
            failures.unread.append(reading)
        elif not failures and reading.firm and _is_claim(link, reading):
            return _judge_declared(link, reading, remaining)
        elif found := _try_guess(link, reading, failures):
            if found.definitions and found.verdict in CONFIRMED and holds_by_accident(link, failures.readings):
                detail = "it holds by the lines that it uses, but one keystroke away it would hold without them"
                return Answer("unchecked", errors.NEEDS_CONDITION, detail, definitions=found.definitions)
            # A row that agrees with an earlier statement may still not follow from the row above it.
            doubtful = link.premise_is_near and found.definitions and found.mode == "direct" and not link.defines
            return (doubtful and _false_step(link, remaining)) or found
    return _alarm(link, failures) or _unchecked(link, failures)


def _is_vacuous(reading: Reading | Unread) -> bool:
    """An identity is no condition: anything solves it."""
    premise = reading.builder.premise if isinstance(reading, Reading) else None
    return premise is not None and screen(Claim(premise)) is not False


def _is_claim(link: Link, reading: Reading) -> bool:
    """Outside `strict`, `x = 2` and `x > 0` set a condition, and `1 = 0` ends a proof by contradiction."""
    if link.sign in _INEXACT or link.scope.strict:
        return link.sign not in _INEXACT
    relation = reading.claim.relation
    bare = [isinstance(side, Num) or not side.children for side in relation.children]
    constraint = bool(relation.free) and not all(side.free for side in relation.children) and not link.display
    return not (link.condition or all(bare) or (link.first and (constraint or (link.defines and bare[0]))))


def _judge_declared(link: Link, reading: Reading, others: Iterator[Reading | Unread]) -> Answer:
    """A relation with nothing guessed."""
    judgement = judge_claim(reading.claim)
    if judgement.verdict not in ("refuted", "ill-formed"):
        return _answer(link, reading, judgement)
    if not set(reading.builder.guesses.unnamed.values()).isdisjoint(reading.claim.variables) and link.scope.firm_sizes:
        return Answer("unchecked", errors.UNKNOWN_SHAPES, "an I or a 1 may have any size: give it a subscript")
    for other in others:
        if (
            isinstance(other, Reading)
            and screen(other.claim) is not False
            and (second := judge_claim(other.claim)).holds
        ):
            if link.scope.strict or other.narrowed:
                return Answer("unchecked", errors.AMBIGUOUS, "brackets would settle it")
            return _answer(
                link, other, replace(second, verdict="tested") if "rounded" in other.recipe.options else second
            )
    return replace(_answer(link, reading, judgement), fixes=mend(link, reading))


def _try_guess(link: Link, reading: Reading, failures: _Failures) -> Answer | None:
    plainest = not failures and not reading.recipe.options and _has_closed_integral(reading)
    look = screen(reading.claim)
    if look is False and not plainest:
        failures.readings.append(reading)
        return None
    outcome = search(reading.claim, "light" if look else "quick")
    if outcome.status == "holds" and not look:
        outcome = search(reading.claim, "light")
    if reading.narrowed:
        return _conditional(link, reading, failures) if outcome.status == "holds" else None
    if outcome.status in ("holds", "undecided"):
        judgement = judge_claim(reading.claim, _effort(reading, outcome), outcome)
        if judgement.holds:
            found = _answer(link, reading, judgement)
            repeats = repeats_statement(
                link, reading.recipe.options, reading.builder.used, reading.recipe.mode != "direct"
            )
            return (
                Answer("definition", "it repeats an earlier statement", definitions=found.definitions)
                if repeats
                else found
            )
        failures.unsure = failures.unsure or judgement
        if outcome.obstacle is not Obstacle.UNDEFINED:
            return None
    elif outcome.status == "diverges" and plainest:
        return _answer(link, reading, judge_claim(reading.claim, "none", outcome))
    failures.narrowly |= outcome.status == "fails" and outcome.failed_share < _NEARLY_EVERYWHERE
    failures.readings.append(reading)
    return None


def _has_closed_integral(reading: Reading) -> bool:
    """Whether such an integral converges does not hang on any guess."""
    integrals = [part for part in reading.claim.relation.walk() if isinstance(part, Integral)]
    return bool(integrals) and not any(part.free or _has(part, Call) for part in integrals)


def _has(term: Relation | Integral, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in term.walk())


def _effort(reading: Reading, outcome: Outcome) -> str:
    if reading.builder.formal or "rounded" in reading.recipe.options:
        return "none"  # a proof for finite sums is not yet one for the integrals, nor is agreement in a few digits
    relation = reading.claim.relation
    return (
        "full"
        if outcome.status == "holds" and _has(relation, Integral, Limit) and not _has(relation, Call)
        else "quick"
    )


def _answer(link: Link, reading: Reading, judgement: Judgement) -> Answer:
    unnamed = {size.name for size in reading.builder.guesses.unnamed.values()}  # the values show these sizes
    return Answer(
        judgement.verdict,
        judgement.reason,
        judgement.detail,
        assumes=(*reading.assumes, *judgement.conditions),
        definitions=tuple(place for place, found in enumerate(link.scope.definitions) if found in reading.builder.used),
        mode=reading.recipe.mode,
        counterexample={name: value for name, value in judgement.counterexample.items() if name not in unnamed},
        steps=tuple((_step_latex(step), step.rule) for step in judgement.steps),
        cut_short=judgement.cut_short,
    )


def _step_latex(step: Step) -> str:
    return to_latex(step.after if isinstance(step.after, Relation) else Relation(step.op, step.before, step.after))


def _conditional(link: Link, reading: Reading, failures: _Failures) -> Answer:
    if link.condition or _sets_bound(link):
        return Answer("definition")
    hint = narrowing_hint(reading.claim, failures.readings[-1].claim) if failures.readings else None
    return Answer("unchecked", errors.NEEDS_CONDITION, hint=hint)


def _sets_bound(link: Link) -> bool:
    """`x > 0` in the running text says where x lies."""
    return link.sign not in ("=", *_INEXACT) and not link.display and min(len(link.left), len(link.right)) == 1


def _false_step(link: Link, remaining: Iterator[Reading | Unread]) -> Answer | None:
    steps = [found for found in remaining if isinstance(found, Reading) and found.recipe.mode == "forward"]
    if steps and not steps[0].builder.used and screen(steps[0].claim) is False:
        return _alarm(link, _Failures(steps[:1]))
    return None


def _alarm(link: Link, failures: _Failures) -> Answer | None:
    if not failures.readings and failures.unread and failures.unread[0].error.ill_formed:
        return _ill_formed(link, failures.unread[0])
    if link.sign not in ("=", r"\propto") or link.condition:
        return _impossible(link, failures)
    base, fixes = (None, ()) if failures.narrowly else find_slip(link, failures.readings)
    if base and (outcome := search(base.claim, "light")).status != "holds":
        detail = sides_at(outcome) or outcome.detail
        judgement = Judgement("suspect", "the two sides differ", detail, outcome.counterexample)
        return replace(_answer(link, base, judgement), fixes=fixes)
    misfit = next((found for found in failures.unread if found.error.reason == errors.UNKNOWN_SHAPES), None)
    if misfit and link.display and (fixes := mend_unread(link, misfit)):
        return Answer("suspect", "the shapes do not fit", str(misfit.error), fixes=fixes)
    return None


def _impossible(link: Link, failures: _Failures) -> Answer | None:
    """An inequality that fails for all real values, such as `e^x < 0`, is false whatever the context says."""
    if not link.display or not failures.readings or failures.narrowly:
        return None
    plain = failures.readings[0]
    relation = plain.claim.relation
    scalar = relation.free and not any(found.dims or found.over or found.domain.integer for found in relation.free)
    if relation.op not in _OPPOSITES or plain.builder.used or not scalar or _has(relation, Call, Expect, Covariance):
        return None
    anywhere = {found: Var(found.name) for found in relation.free}
    opposite = Relation(_OPPOSITES[relation.op], *(substitute(side, anywhere) for side in relation.children))
    if judge_claim(Claim(opposite), "quick").verdict != "proved":
        return None
    judgement = replace(judge_claim(plain.claim, "none"), reason="the inequality holds for no values")
    return _answer(link, plain, judgement) if judgement.verdict == "refuted" else None


def _ill_formed(link: Link, unread: Unread) -> Answer | None:
    error = unread.error
    if error.reason == errors.UNREADABLE:
        # A bracket may close in the next inline formula, and a last + may lead to the next display.
        reported_before = error.side == link.left and not link.first
        dangles = error.side[-1:] in (("+",), ("-",))
        if not (link.display or link.scope.strict) or (error.side != link.left if dangles else reported_before):
            return None
    return Answer("ill-formed", str(error), fixes=mend_unread(link, unread))


def _unchecked(link: Link, failures: _Failures) -> Answer:
    error = failures.unread[0].error if failures.unread and not failures.readings and not failures.unsure else None
    if (link.defines or link.condition or _sets_bound(link)) and not (error and error.reason == errors.UNREADABLE):
        return Answer("definition")
    if link.sign == r"\approx":
        return Answer("unchecked", errors.NOT_EXACT, "it is an approximation")
    if error:
        hint = r"let A \in \mathbb{R}^{m \times n}" if error.reason == errors.UNKNOWN_SHAPES else None
        return Answer("unchecked", error.reason, str(error), hint)
    if failures.narrowly:
        return Answer("unchecked", errors.NEEDS_CONDITION, hint="assume ...")
    if failures.unsure:
        return Answer("unchecked", failures.unsure.reason, failures.unsure.detail, cut_short=failures.unsure.cut_short)
    lonely = min((sorted(lonely_names(reading)) for reading in failures.readings), key=len, default=list[str]())
    names = [name.replace("#", "·") for name in lonely]
    detail = f"only one side has {', '.join(names[:6])}" if names else "it is not an identity by itself"
    return Answer("unchecked", errors.NEEDS_CONTEXT, detail, f"let {names[0]} = ..." if names else "assume ...")
