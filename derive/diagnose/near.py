"""Evidence that a relation is one small edit from holding: which edits are worth trying, and on which reading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import Bearing, Force
from derive.context.links import Link, Role
from derive.context.matching import Definition, bind
from derive.diagnose.grounds import is_expansion, is_outdated, is_sound, may_alarm, with_positive_names
from derive.diagnose.hypotheses import changes_coefficient, hedged_alarm, is_long
from derive.diagnose.rows import ALTERNATING
from derive.diagnose.trials import Diagnosis, Result, Trials
from derive.edits import tiers
from derive.edits.credibility import is_sibling, strangers
from derive.edits.search import FixSearch, lost_letters, with_slip
from derive.edits.slips import RIGHT, Slip
from derive.elaborate.readings import EVIDENCED
from derive.elaborate.recipes import Mode, Reading, Unread, value_names
from derive.evaluate import screen
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.choices import Choice
from derive.forms.queries import find, free_names, has, names_in
from derive.terms import Call, Density, Integral, Sum
from derive.verdicts import Evidence

WORK_IN_DOUBT = 50_000  # for a relation that may only lean on its context
_LONG_RESTATEMENT, _LONG_EXPANSION = 20, 10  # words
_USUAL = frozenset({Choice.IMAGINARY, Choice.USUAL_FUNCTIONS, Choice.FIXED_COEFFICIENTS, Choice.HARMONICS})
# These excuse a slip only by making the term that holds it vanish, and then the author would not have written that.
_VOIDING = frozenset({Choice.LAPSED, Choice.UNSTATED_INDEPENDENCE})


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
        return _beyond_chance(trials, [reading for reading in failed if reading not in usable or link.redefines])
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


def _beyond_chance(trials: Trials, failed: Sequence[Reading]) -> Diagnosis | None:
    """A long relation that is one keystroke from holding was meant to hold, whatever its role seems to be and however
    far back the statements that it needs."""
    link, excuse = trials.link, trials.first(Result.EXCUSES)
    if not link.display or Cue.ROUGHLY in link.cues:
        return None
    is_rough = excuse is not None and excuse.reading.excuses == {Choice.ROUGHLY_ROUNDED}
    if excuse and not is_rough and not _only_voids(link, excuse.reading):
        return None
    usable = (reading for reading in failed if is_sound(reading) or _is_tentative_step(link, reading))
    long = [found for found in usable if is_long(found) and _distance(found) <= 1 and not is_outdated(link, found)]
    if Cue.RESTATING not in link.cues and link.stands_alone:
        # Each section of a catalogue gives its own density the same name, and two may differ by a sign.
        long = [
            reading for reading in long if all(one.force >= Force.CURRENT for one in _own_definitions(link, reading))
        ]
    edits = FixSearch(link, WORK_IN_DOUBT, known_false=False, siblings=True)
    for reading in sorted(
        long, key=lambda reading: (_distance(reading), len(reading.lonely_names), *_oddness(reading))
    )[:3]:
        base = with_positive_names(link, reading)
        # A loss from an earlier section may well come back without its square.
        may_project = reading.tentative and any(name.dims for name in reading.claim.variables)
        rarer = tiers.POWERS if reading.is_current and not (excuse or may_project) else tiers.COEFFICIENTS
        # A name that is defined again may well have other numbers: those of the next example, or of the next type.
        is_defined_again = not link.role.can_be_false and _own_definitions(link, base)
        # Rounding changes a digit, and so does a recurrence that is unrolled. Neither turns a sign.
        keeps_numbers = is_defined_again or is_rough or (reading.tentative and _calls_head_again(link))
        fixes = edits.find(base.recipe, base, (tiers.SIGNS,) if keeps_numbers else (tiers.KEYSTROKES, rarer))
        if fixes and (not excuse or changes_coefficient(link, fixes[0])):
            if not is_sibling(with_slip(link, fixes[0]), base):
                return hedged_alarm(link, reading, fixes, Evidence.NEAR)
            is_restated = _restates(link, fixes[0]) and not _contrasts(link)
            return hedged_alarm(link, reading, fixes, Evidence.RESTATED) if is_restated else None
    return None


def _only_voids(link: Link, excuse: Reading) -> bool:
    """So do the values that earlier lines give the names of a step."""
    return excuse.excuses <= _VOIDING and (bool(excuse.excuses) or not (excuse.choices or link.opens))


def _is_tentative_step(link: Link, reading: Reading) -> bool:
    """What its reading may lack, such as that two kets are orthogonal, makes terms vanish and turns no sign.

    A change of variable or a cross product may turn one, and a constant may swallow any term.
    """
    may_turn = reading.has(Integral) or reading.is_up_to_constant or not ALTERNATING.isdisjoint(link.left)
    return not (link.opens or may_turn) and is_sound(replace(reading, tentative=False))


def _calls_head_again(link: Link) -> bool:
    return isinstance(link.head, f.Call) and link.head.function.name in names_in(link.sides()[1])


def _own_definitions(link: Link, reading: Reading) -> list[Definition]:
    return [found for found in reading.definitions if bind(found, link.sides()[0]) is not None]


def _restates(link: Link, fix: Slip) -> bool:
    """An earlier formula over again, with nothing to say that it is another case, such as the other root."""
    following = (link.left, link.right)[fix.side][fix.splices[0].end :][:1]
    is_other_case = link.role is Role.CONDITION or Cue.AFRESH in link.cues or following in ((r"\sqrt",), ("i",), ("j",))
    return len(link.right) >= _LONG_RESTATEMENT and not is_other_case


def _contrasts(link: Link) -> bool:
    """Nobody repeats a formula straight away without saying so: they give its counterpart, as bosons to fermions."""
    above = (fact.subject for fact in link.scope.of_kind(facts.Premise))
    is_next = any(isinstance(found, f.Relation) and found.left == link.sides()[0] for found in above)
    return is_next and {Cue.RESTATING, Cue.WORKING, Cue.CONCLUDING}.isdisjoint(link.cues)


def _distance(reading: Reading) -> int:
    """How many names an edit must bring in or take out."""
    lonely = len(reading.lonely_names)
    return {Mode.BACKWARD: 0, Mode.GIVEN: min(lonely, 1 + (lonely > 2))}.get(reading.recipe.mode, lonely)


def _is_open(link: Link, reading: Reading) -> bool:
    """Its left side is a function of which nothing else is known, so that it may be anything."""
    left, right = link.sides(reading.recipe.choices)
    if not isinstance(left, f.Call) or reading.definitions or reading.premise:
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
    usable.sort(key=lambda entry: (entry[0], entry[1].recipe.mode is Mode.BACKWARD, *_oddness(entry[1])))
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


def _oddness(reading: Reading) -> tuple[int, ...]:
    """A reading that takes the text at its word comes first, and one that reads the notation otherwise last."""
    compound = sum(not isinstance(found.subject, f.Symbol) for found in reading.definitions)
    return (
        len(reading.recipe.choices - EVIDENCED - {Choice.FINITE_SUMS, *_USUAL}),
        not reading.is_current,
        compound,
        -len(reading.choices & (EVIDENCED | _USUAL)),
    )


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
