"""Evidence that a relation is one small edit from holding: which edits are worth trying, and on which reading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import Bearing, Gap
from derive.context.links import Link
from derive.diagnose.answers import Support
from derive.diagnose.grounds import failure, may_alarm, with_positive_names
from derive.diagnose.trials import Diagnosis, Result, Trials, unread_answer, unread_words
from derive.edits import tiers
from derive.edits.credibility import strangers
from derive.edits.search import FixSearch, lost_letters
from derive.edits.slips import Slip
from derive.elaborate.readings import EVIDENCED
from derive.elaborate.recipes import Mode, Reading, Unread, value_names
from derive.evaluate import screen
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.queries import names_in
from derive.terms import Call, Density, Integral
from derive.verdicts import Evidence

WORK_IN_DOUBT = 50_000  # for a relation that may only lean on its context


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if link.sign not in ("=", r"\propto") or trials.first(Result.SELDOM_FAILS):
        return None
    base, fixes = _find_slip(link, [reading for reading in trials.failed if not _is_open(link, reading)])
    found = base and failure(link, base, Evidence.NEAR)
    if not base or not found:
        return None
    unread = unread_words(link, base)
    needs_no_words = link.claimed or (_is_plain_algebra(base) and Cue.ROUGHLY not in link.cues)
    for fact in unread:
        is_property = fact.subject and fact.property.gap >= Gap.PROPERTY
        if is_property or (link.stands_alone and (fact.subject or not needs_no_words)):
            found = replace(found, needs=Support.SAME_EDIT, instead=unread_answer(fact))
    return Diagnosis(replace(found, fixes=fixes))


def _is_open(link: Link, reading: Reading) -> bool:
    """Its left side is a function of which nothing else is known, so that it may be anything."""
    left, right = link.sides(reading.recipe.choices)
    if not isinstance(left, f.Call) or reading.definitions or reading.premise:
        return False
    return left.function.name not in names_in(right) and not reading.has(Density)


def _is_plain_algebra(reading: Reading) -> bool:
    """Both sides have the same few numbers. One unknown may be solved for, and matrices may commute by hypothesis."""
    names = reading.claim.variables
    is_identity = reading.recipe.mode is Mode.IDENTITY and not reading.definitions and not reading.lonely_names
    return is_identity and len(names) > 1 and not reading.has(Call) and not any(name.dims or name.law for name in names)


def false_step(trials: Trials, held: Reading, remaining: Iterator[Reading | Unread]) -> Diagnosis | None:
    """A row that agrees with an earlier statement may still not follow from the row above it."""
    link = trials.link
    if not held.definitions or held.recipe.mode is not Mode.IDENTITY or link.names_value or not link.role.can_be_false:
        return None
    if all(fact.property.bearing is not Bearing.ROW_ABOVE for fact in link.scope.of_kind(facts.Premise)):
        return None
    step = next(
        (found for found in remaining if isinstance(found, Reading) and found.recipe.mode is Mode.FORWARD), None
    )
    if not step or step.definitions or screen(step.claim) is not False:
        return None
    trials.add(step, Result.FAILS)
    alone = Trials(link)
    alone.add(step, Result.FAILS)
    return evidence(alone)


def is_one_keystroke_away(trials: Trials) -> bool:
    """From holding as plain algebra. A step with a slip in it can hold at a value that the notes once gave a name."""
    plain = next((found for found in trials.failed if not found.definitions and not found.lonely_names), None)
    if plain is None or trials.link.sign != "=" or plain.recipe.mode is not Mode.IDENTITY:
        return False
    return bool(FixSearch(trials.link, WORK_IN_DOUBT, known_false=False).find(plain.recipe, plain, (tiers.KEYSTROKES,)))


def _find_slip(link: Link, failed: Sequence[Reading]) -> tuple[Reading | None, tuple[Slip, ...]]:
    """A failed reading that one edit makes hold. The more names stand on one side only, the fewer edits could."""
    usable = [(len(reading.lonely_names), reading) for reading in failed if may_alarm(link, reading)]
    usable.sort(key=lambda entry: (entry[0], *_oddness(entry[1])))
    near = [entry for entry in usable[: 3 if link.display else 1] if entry[0] <= min(2, usable[0][0] + 1)]
    self_contained = any(not distance and not reading.definitions for distance, reading in near)
    edits = FixSearch(link, WORK_IN_DOUBT * (3 if self_contained else 1), known_false=False)
    for rank, (distance, reading) in enumerate(near):
        base = with_positive_names(link, reading)
        rarer = _rarer(link, base, distance) if rank == 0 else [tiers.MINUS] * (distance == 0)
        if fixes := edits.find(base.recipe, base, (tiers.KEYSTROKES, *rarer)):
            return reading, fixes
        if edits.work <= 0:
            break
    return None, ()


def _oddness(reading: Reading) -> tuple[int, ...]:
    """A reading that takes the text at its word comes first, and one that reads the notation otherwise last."""
    compound = sum(not isinstance(found.subject, f.Symbol) for found in reading.definitions)
    return (
        len(reading.recipe.choices - EVIDENCED - {Choice.FINITE_SUMS}),
        not reading.is_current,
        compound,
        -len(reading.choices & EVIDENCED),
    )


def _rarer(link: Link, base: Reading, distance: int) -> Sequence[tiers.Tier]:
    found = [tiers.MINUS] if distance < 2 else []
    if base.is_up_to_constant or base.has(Integral):
        return found
    direct = base.recipe.mode is Mode.IDENTITY  # given the equation above, one name can often stand for another
    if direct and not base.lonely_names.isdisjoint(strangers(link)):
        found.append(tiers.STRANGERS)
    if direct and lost_letters(link):
        found.append(tiers.LOST)
    if distance == 0 or (link.display and (distance == 1 or _only_adds_names(base))):
        found += [tiers.OPERATORS, tiers.SCRIPTS]
    if link.display and distance == 0:
        found += [tiers.REPEATS, tiers.FACTORS]
    return found + [tiers.NAMES] * (link.display and direct and distance < 2)


def _only_adds_names(reading: Reading) -> bool:
    """As a step does that adds and subtracts the same thing."""
    left, right = map(value_names, reading.claim.relation.children)
    return left <= right or right <= left
