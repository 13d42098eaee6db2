"""Evidence that a relation is one small edit from holding: which edits are worth trying, and on which reading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context.clauses import Cue
from derive.context.facts import Bearing
from derive.context.links import Link
from derive.diagnose import beyond_chance
from derive.diagnose.grounds import is_expansion, is_sound, may_alarm, oddness, with_positive_names
from derive.diagnose.hypotheses import hedged_alarm, is_long
from derive.diagnose.trials import Diagnosis, Result, Trials
from derive.edits import tiers
from derive.edits.credibility import strangers
from derive.edits.search import WORK_IN_DOUBT, FixSearch, lost_letters
from derive.edits.slips import RIGHT, Slip
from derive.elaborate.recipes import Mode, Reading, Unread, value_names
from derive.evaluate import screen
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.choices import Choice
from derive.forms.queries import find, free_names, has, names_in
from derive.forms.transforms import is_table_entry
from derive.terms import Call, Density, Integral, Sum
from derive.verdicts import Evidence

_LONG_EXPANSION = 10  # words


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if link.sign == r"\approx":
        return _in_expansion(trials)
    if link.sign not in ("=", r"\propto") or trials.first(Result.SELDOM_FAILS):
        return None
    failed = [reading for reading in trials.failed if not _is_open(link, reading)]
    may_be_false = (link.role.can_be_false or link.redefines) and not trials.first(Result.EXCUSES)
    usable = [reading for reading in failed if may_be_false and may_alarm(link, reading)]
    base, fixes = _find_slip(link, usable)
    if not base:
        return beyond_chance.evidence(
            trials, [reading for reading in failed if reading not in usable or link.redefines]
        )
    return hedged_alarm(link, base, fixes, Evidence.NEAR)


def _in_expansion(trials: Trials) -> Diagnosis | None:
    """An approximation need not be Taylor's, unless one sign or digit would make it so."""
    link = trials.link
    is_meant = not {Cue.BARE, Cue.ROUGHLY}.isdisjoint(link.cues)
    is_open = not link.display or not link.role.can_be_false or not is_meant or trials.first(Result.EXCUSES)
    for reading in () if is_open or len(link.right) < _LONG_EXPANSION else trials.failed:
        is_sure = reading.is_current and is_sound(replace(reading, tentative=False)) and not reading.has(Call)
        if is_sure and is_expansion(link, reading) and "." not in link.right:
            fixes = FixSearch(link, WORK_IN_DOUBT * 3, known_false=False).find(
                reading.recipe, reading, [tiers.KEYSTROKES]
            )
            return hedged_alarm(link, reading, fixes, Evidence.NEAR) if fixes and fixes[0].side == RIGHT else None
    return None


def _is_open(link: Link, reading: Reading) -> bool:
    """Its left side is a function of which nothing else is known, so that it may be anything."""
    left, right = link.sides(reading.recipe.choices)
    if not isinstance(left, f.Call) or reading.definitions or reading.premise or is_table_entry(left, right):
        return False
    is_unknown = any(isinstance(part, Call) for part in reading.claim.relation.left.walk())
    return is_unknown and left.function.name not in names_in(right) and not reading.has(Density)


def false_step(trials: Trials, held: Reading, remaining: Iterator[Reading | Unread]) -> Diagnosis | None:
    """A row that agrees with an earlier statement may still not follow from the row above it."""
    link = trials.link
    if not held.definitions or held.recipe.mode is not Mode.IDENTITY or link.names_value or not link.role.can_be_false:
        return None
    if not link.scope.has_premise(Bearing.ROW_ABOVE):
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


def is_one_keystroke_away(trials: Trials, held: Reading) -> bool:
    """From holding as plain algebra. A step with a slip in it can hold at a value that the notes once gave a name."""
    plain = next((found for found in trials.failed if not found.definitions and not found.lonely_names), None)
    if plain is None or trials.link.sign != "=" or plain.recipe.mode is not Mode.IDENTITY:
        return False
    # With a name that is 0 or 1, a lost square or a lost 2 does not show.
    hides_powers = any(found.property.value in (f.ZERO, f.ONE) for found in held.definitions)
    kinds = [tiers.KEYSTROKES, *[tiers.POWERS] * hides_powers]
    return bool(FixSearch(trials.link, WORK_IN_DOUBT, known_false=False).find(plain.recipe, plain, kinds))


def _find_slip(link: Link, failed: Sequence[Reading]) -> tuple[Reading | None, tuple[Slip, ...]]:
    """A failed reading that one edit makes hold. The more names stand on one side only, the fewer edits could."""
    # A solution or an expansion is read as a residue that should be 0, so all its names stand on one side.
    has_remainder = has(link.sides()[1], f.Remainder) if failed else False
    usable = [
        (0 if has_remainder or reading.recipe.mode is Mode.BACKWARD else len(_unexplained(reading)), reading)
        for reading in failed
    ]
    usable.sort(key=lambda entry: (entry[0], entry[1].recipe.mode is Mode.BACKWARD, *oddness(entry[1])))
    near = [entry for entry in usable[: 3 if link.display else 1] if entry[0] <= min(2, usable[0][0] + 1)]
    self_contained = any(not distance and not reading.definitions for distance, reading in near)
    edits = FixSearch(link, WORK_IN_DOUBT * (3 if self_contained else 1), known_false=False)
    bases = [(distance, reading, with_positive_names(link, reading)) for distance, reading in near]
    rounds: list[tuple[Reading, Reading, Sequence[tiers.Tier]]] = [
        (reading, base, [tiers.KEYSTROKES, *[tiers.MINUS, tiers.POWERS] * (not distance)])
        for distance, reading, base in bases
    ]
    rounds += [(reading, base, _rarer(link, base, distance)) for distance, reading, base in bases[:1]]
    rounds += [(reading, reading, [tiers.NAMES]) for _, reading in usable[:1] if _is_about_one_law(link, reading)]
    for reading, base, kinds in rounds:
        if fixes := edits.find(base.recipe, base, kinds):
            return reading, fixes
        if edits.work <= 0:
            break
    return None, ()


def _is_about_one_law(link: Link, reading: Reading) -> bool:
    """Both sides have the same variables, and differ in the marginals: `p(x, z) = p(x | z) p(x)`."""
    left, right = link.sides()
    functions = {call.function.name for call in find(f.Call, left, right)}
    # Under an integral, a condition that is rightly left out looks like a wrong name.
    is_plain = (
        link.display
        and reading.recipe.mode is Mode.IDENTITY
        and not reading.definitions
        and not reading.has(Sum, Integral)
    )
    return (
        is_plain
        and bool(functions)
        and functions <= conventions.PROBABILITIES
        and free_names(left) == free_names(right)
    )


def _unexplained(reading: Reading) -> frozenset[str]:
    """Its lonely names. One whose law or moments are given is meant to be averaged away."""
    averaged = (name.name for name in reading.claim.variables if name.law and Choice.LAWS in reading.choices)
    return reading.lonely_names.difference(averaged)


def _rarer(link: Link, base: Reading, distance: int) -> Sequence[tiers.Tier]:
    found = [tiers.MINUS] * (distance == 1)
    if base.is_up_to_constant or base.has(Integral):
        return found
    if (
        base.recipe.mode is Mode.BACKWARD
        and Cue.BARE not in link.cues
        and not link.scope.has_premise(Bearing.ROW_ABOVE)
    ):
        return found  # the words may have changed the problem by as much as a rarer edit would
    direct = base.recipe.mode is Mode.IDENTITY  # given the equation above, one name can often stand for another
    if direct and not base.lonely_names.isdisjoint(strangers(link)):
        found.append(tiers.STRANGERS)
    if direct and not link.opens and is_long(base) and base.lonely_names - value_names(base.claim.relation.left):
        found.append(tiers.FROM_NOWHERE)
    if distance == 0 and link.display and base.has(Sum):
        found.append(tiers.COUNTS)
    if direct and lost_letters(link):
        found.append(tiers.LOST)
    if distance == 0 or (link.display and (distance == 1 or _only_adds_names(base))):
        found += [*[tiers.POWERS] * (distance > 0), tiers.OPERATORS, tiers.SCRIPTS]
    if distance == 0 and (link.display or direct):
        found += [tiers.REPEATS, tiers.FACTORS]
    found += [tiers.NAMES] * (link.display and (direct or base.recipe.mode is Mode.BACKWARD) and distance < 2)
    return found + [tiers.OWN_FACTORS] * (direct and distance == 0 and is_long(base))


def _only_adds_names(reading: Reading) -> bool:
    """As a step does that adds and subtracts the same thing."""
    left, right = map(value_names, reading.claim.relation.children)
    return left <= right or right <= left
