"""One link to its answer: try its readings in turn, and raise an alarm only on evidence."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.evaluate import Outcome, screen, search
from derive.judge import slips
from derive.judge.answers import Answer, Slip, Splice
from derive.judge.credibility import lonely_names
from derive.judge.findings import CONFIRMED
from derive.judge.fixing import find_fixes, with_slip
from derive.judge.planning import Question
from derive.judge.verdicts import Judgement, judge_claim, sides_at
from derive.meaning import errors
from derive.meaning.assumed import narrowing_hint
from derive.meaning.errors import ReadingError
from derive.meaning.indices import index_slips
from derive.meaning.links import Link
from derive.meaning.readings import Reading, Recipe, read, readings
from derive.terms import Apply, Pow, Claim, Call, Integral, Limit, Named, Num, Relation, alpha_equal, to_latex

_EVERY_TIER = (slips.TYPING, slips.SCRIPTS, slips.NAMES, slips.FACTORS, slips.BOLD, slips.BOLDEST)
# How many edits are tried, for a relation that is known to be false and for one that may only lean on its context.
_EDITS_WHEN_FALSE, _EDITS_IN_DOUBT = 1200, 260


def answer(question: Question) -> Answer:
    link = question.link
    found = Answer("definition") if link.sign in (":=", "=:") else _decide(link)
    if found.verdict in ("unchecked", "definition", "suspect") and not link.scope.strict:
        for lost in index_slips(link):
            slip = Slip(lost.side, lost.fix, (Splice(lost.start, lost.end, lost.replacement),))
            mended = _decide(with_slip(link, slip), mend=False) if link.sign == "=" else found
            slip = replace(slip, proved=mended.verdict == "proved")
            return Answer("ill-formed", lost.message, fixes=(slip,), instead=found)
    return found


@dataclass
class _Failures:
    """What the readings that did not hold have shown."""

    readings: list[Reading] = field(default_factory=list)
    errors: list[ReadingError] = field(default_factory=list)
    unsure: Judgement | None = None  # a reading could not be evaluated
    narrowly: bool = False  # one failed only at some points


def _decide(link: Link, mend: bool = True) -> Answer:
    failures = _Failures()
    remaining = readings(link)
    for reading in remaining:
        if isinstance(reading, ReadingError):
            failures.errors.append(reading)
            continue
        first = not failures.readings and not failures.errors and not failures.unsure
        if first and reading.firm and _is_claim(link, reading):
            judgement = judge_claim(reading.claim)
            if judgement.verdict in ("refuted", "ill-formed"):
                return _refutation(link, reading, judgement, [found for found in remaining if isinstance(found, Reading)])
            return _answer(link, reading, judgement)
        if reading.builder.premise and screen(Claim(reading.builder.premise)) is not False:
            continue  # an identity is no condition: anything solves it
        look = screen(reading.claim)
        if look is False and (not first or _rests_on_guess(reading)):
            failures.readings.append(reading)
            continue
        outcome = search(reading.claim, "full" if look else "quick")
        if outcome.status == "holds" and not look:
            outcome = search(reading.claim)
        if outcome.status == "holds" and reading.narrowed:
            return _conditional(link, reading, failures)
        if outcome.status in ("holds", "undecided") and not reading.narrowed:
            judgement = judge_claim(reading.claim, _effort(reading, outcome), outcome)
            if judgement.holds:
                return _confirmation(link, reading, judgement)
            failures.unsure = failures.unsure or judgement
        elif outcome.status == "diverges" and first and not reading.recipe.options and not _rests_on_guess(reading):
            return _answer(link, reading, judge_claim(reading.claim, "none", outcome))
        elif outcome.status != "undecided":
            failures.narrowly |= outcome.status == "fails" and outcome.failed_share < 0.7
            failures.readings.append(reading)
    return (mend and _alarm(link, failures)) or _unchecked(link, failures)


def _is_claim(link: Link, reading: Reading) -> bool:
    """Outside `strict`, `x = 2` and `x > 0` set a condition, and `1 = 0` ends a proof by contradiction."""
    if link.scope.strict:
        return link.sign not in (r"\approx", r"\propto")
    relation = reading.claim.relation
    sides = relation.left, relation.right
    bare = [isinstance(side, Num) or not side.children for side in sides]
    equation = bool(relation.free) and any(not side.free for side in sides)
    return link.sign not in (r"\approx", r"\propto") and not link.condition and not all(bare) and not (link.first and (equation and not link.display or link.defines and bare[0]))  # fmt: skip


def _rests_on_guess(reading: Reading) -> bool:
    improper = [part for part in reading.claim.relation.walk() if isinstance(part, Integral)]
    return not improper or any(part.free or any(isinstance(inner, Call) for inner in part.walk()) for part in improper)


def _effort(reading: Reading, outcome: Outcome) -> str:
    if reading.builder.formal:
        return "none"  # a proof for finite sums is not yet one for the integrals
    parts = list(reading.claim.relation.walk())
    analytic = any(isinstance(part, Integral | Limit) for part in parts) and not any(isinstance(part, Call) for part in parts)  # fmt: skip
    return "full" if analytic and outcome.status == "holds" else "quick"


def _answer(link: Link, reading: Reading, judgement: Judgement) -> Answer:
    steps = tuple(
        (to_latex(Relation(step.op, step.before, step.after)) if not isinstance(step.before, Relation) else to_latex(step.after), step.rule)
        for step in judgement.steps
    )  # fmt: skip
    unnamed = {size.name for size in reading.builder.guesses.unnamed.values()}  # the values show these sizes
    return Answer(
        judgement.verdict,
        judgement.reason,
        judgement.detail,
        assumes=(*reading.assumes, *judgement.conditions),
        definitions=tuple(place for place, found in enumerate(link.scope.definitions) if found in reading.builder.used),
        mode=reading.recipe.mode,
        counterexample={name: value for name, value in judgement.counterexample.items() if name not in unnamed},
        steps=steps,
        cut_short=judgement.cut_short,
    )


def _confirmation(link: Link, reading: Reading, judgement: Judgement) -> Answer:
    found = _answer(link, reading, judgement)
    from derive.meaning.claims import sides_of

    left, right = sides_of(link, link.notation(reading.recipe.options))
    from derive.meaning.directives import defining

    stated = [(left, right), (right, left)] + [(made.head, made.value) for made in (defining(left, right),) if made]
    if any((used.head, used.value) in stated for used in reading.builder.used if not used.firm):
        # Saying a thing twice is no evidence for it.
        return Answer("definition", "it repeats an earlier statement", definitions=found.definitions)
    return found


def _refutation(link: Link, reading: Reading, judgement: Judgement, others: list[Reading]) -> Answer:
    for other in others:
        if screen(other.claim) is not False and (second := judge_claim(other.claim)).holds:
            if not link.scope.strict and not other.narrowed:
                return _answer(link, other, second)
            return Answer("unchecked", errors.AMBIGUOUS, "brackets would settle it")
    fixes = find_fixes(link, reading.recipe, reading, _EVERY_TIER, _EDITS_WHEN_FALSE, known_false=True)
    return replace(_answer(link, reading, judgement), fixes=tuple(fixes))


def _conditional(link: Link, reading: Reading, failures: _Failures) -> Answer:
    hint = narrowing_hint(reading.claim, failures.readings[-1].claim) if failures.readings else None
    if link.condition or _sets_bound(link):
        return Answer("definition")
    return Answer("unchecked", errors.NEEDS_CONDITION, hint=hint)


def _sets_bound(link: Link) -> bool:
    """`x > 0` says where x lies."""
    return link.sign != "=" and not link.display and link.sign not in (r"\approx", r"\propto") and min(len(link.left), len(link.right)) == 1  # fmt: skip


def _alarm(link: Link, failures: _Failures) -> Answer | None:
    if not failures.readings and failures.errors and (error := failures.errors[0]).ill_formed:
        return _ill_formed(link, error)
    if link.sign not in ("=", r"\propto") or link.condition or failures.narrowly:
        return None
    usable = [reading for reading in failures.readings if _may_alarm(link, reading)]
    bases = sorted((reading for reading in usable if not reading.narrowed), key=lambda found: len(lonely_names(found)))
    for rank, plain in enumerate(bases[:4]):
        distance = len(lonely_names(plain))
        if distance > 2 or distance > len(lonely_names(bases[0])) + 1:
            break
        base = _with_positive_names(link, plain)
        costly = any(isinstance(part, Integral) for part in base.claim.relation.walk())
        tiers = _EVERY_TIER[: 3 if distance else 4] if rank == 0 and distance <= 1 and not costly and link.display else _EVERY_TIER[:1]
        if fixes := find_fixes(link, base.recipe, base, tiers, _EDITS_IN_DOUBT, known_false=False):
            outcome = search(base.claim)
            if outcome.status in ("fails", "diverges"):
                judgement = Judgement("suspect", "the two sides differ", sides_at(outcome), outcome.counterexample)
                return replace(_answer(link, base, judgement), fixes=tuple(fixes))
    return None


def _with_positive_names(link: Link, reading: Reading) -> Reading:
    """Authors who take roots mean positive numbers. A slip is one even there, and its fix may hold only there."""
    rooted = any(
        part.function == "sqrt" if isinstance(part, Apply) else not isinstance(part.exponent, Num) or part.exponent.value.denominator > 1
        for part in reading.claim.relation.walk()
        if isinstance(part, Apply | Pow)
    )
    if rooted or reading.builder.formal is False and any(isinstance(part, Integral | Limit) for part in reading.claim.relation.walk()):
        with suppress(ReadingError):
            return read(link, replace(reading.recipe, options=reading.recipe.options | {"positive"}))
    return reading


def _may_alarm(link: Link, reading: Reading) -> bool:
    step = reading.recipe.mode in ("forward", "backward")
    return all(found.fresh for found in reading.builder.used) and (not step or link.premise_is_near) and reading.recipe.mode != "facts"  # fmt: skip


def _ill_formed(link: Link, error: ReadingError) -> Answer | None:
    recipe = Recipe(tuple(found for found in link.scope.definitions if found.firm))
    if error.reason != errors.UNREADABLE:
        tiers = (slips.SCRIPTS, *_EVERY_TIER[2:5])
        fixes = find_fixes(link, recipe, None, tiers, _EDITS_WHEN_FALSE, known_false=True)
    elif (link.display or link.scope.strict) and (link.first or error.side != link.left):
        fixes = find_fixes(link, recipe, None, (slips.BRACKETS,), _EDITS_IN_DOUBT, known_false=True)
    else:
        return None  # the link before reports it; and a bracket may close in the next inline formula
    return Answer("ill-formed", str(error), fixes=tuple(fixes))


def _unchecked(link: Link, failures: _Failures) -> Answer:
    unreadable = not failures.readings and not failures.unsure and failures.errors
    if (link.defines or link.condition or _sets_bound(link)) and not (unreadable and failures.errors[0].reason == errors.UNREADABLE):  # fmt: skip
        return Answer("definition")
    if link.sign == r"\approx":
        return Answer("unchecked", errors.NOT_EXACT, "it is an approximation")
    if unreadable:
        error = failures.errors[0]
        hint = r"let A \in \mathbb{R}^{m \times n}" if error.reason == errors.UNKNOWN_SHAPES else None
        return Answer("unchecked", error.reason, str(error), hint)
    if failures.narrowly:
        return Answer("unchecked", errors.NEEDS_CONDITION, hint="assume ...")
    if failures.unsure and not failures.readings:
        return Answer("unchecked", failures.unsure.reason, failures.unsure.detail, cut_short=failures.unsure.cut_short)
    lonely = sorted(min(map(lonely_names, failures.readings), key=len, default=set()))
    names = [name.replace("#", "i") for name in lonely]
    detail = f"only one side has {', '.join(names[:6])}" if names else "it is not an identity by itself"
    return Answer("unchecked", errors.NEEDS_CONTEXT, detail, f"let {names[0]} = ..." if names else "assume ...")
