"""Evidence that a long relation was meant to hold: one small edit makes it so, which can hardly be chance.

That goes whatever its role seems to be, and however far back the statements that it needs.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import Force
from derive.context.links import Link, Role
from derive.context.matching import Definition, bind
from derive.diagnose.grounds import is_outdated, is_sound, may_be_recurrence, oddness, with_positive_names
from derive.diagnose.hypotheses import by_a_fact, changes_coefficient, hedged_alarm, is_long
from derive.diagnose.rows import ALTERNATING
from derive.diagnose.trials import Diagnosis, Result, Trial, Trials
from derive.edits import factors, tiers
from derive.edits.credibility import is_sibling
from derive.edits.mixups import mixups
from derive.edits.search import WORK_IN_DOUBT, FixSearch, with_slip
from derive.edits.slips import LEFT, Slip
from derive.elaborate.recipes import Mode, Reading
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.queries import find, key_of, names_in
from derive.terms import Integral, Sum
from derive.verdicts import Evidence

_LONG_RESTATEMENT = 20  # words
# These excuse a slip only by making the term that holds it vanish, and then the author would not have written that.
_VOIDING = frozenset({Choice.LAPSED, Choice.UNSTATED_INDEPENDENCE})
# With a function for a factor, or with means that vanish, some name can nearly always be put in or left out.
_TOO_LOOSE = frozenset({Choice.OTHER_CALLS, Choice.D_IS_A_NUMBER, Choice.LAWS})


def evidence(trials: Trials, failed: Sequence[Reading]) -> Diagnosis | None:
    """`failed` are the readings under which no keystroke has been tried yet."""
    link, excuse = trials.link, trials.first(Result.EXCUSES)
    if not link.display or Cue.ROUGHLY in link.cues:
        return None
    is_rough = excuse is not None and excuse.reading.excuses == {Choice.ROUGHLY_ROUNDED}
    if excuse and not is_rough and not _only_voids(link, excuse.reading):
        return None
    found = _by_keystroke(link, failed, excuse, is_rough)
    return found or (None if excuse or link.sign != "=" else _by_name(link, trials.failed))


def _by_keystroke(link: Link, failed: Sequence[Reading], excuse: Trial | None, is_rough: bool) -> Diagnosis | None:
    usable = (reading for reading in failed if is_sound(reading) or _is_tentative_step(link, reading))
    long = [found for found in usable if _distance(found) <= 1 and _is_telling(link, found)]
    edits = FixSearch(link, WORK_IN_DOUBT, known_false=False, siblings=True)
    for reading in _nearest(long):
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
            return _alarm(link, reading, base, fixes)
    return None


def _by_name(link: Link, failed: Sequence[Reading]) -> Diagnosis | None:
    """One name or index is miswritten, a factor is lost, or a fraction is upside down."""
    plain = (found for found in failed if found.recipe.mode in (Mode.IDENTITY, Mode.FORWARD))
    sound = (found for found in plain if is_sound(replace(found, tentative=False)))
    usable = [found for found in sound if found.choices.isdisjoint(_TOO_LOOSE) and _is_telling(link, found)]
    usable = [found for found in usable if not may_be_recurrence(link, found)]
    edits = FixSearch(link, WORK_IN_DOUBT * 3, known_false=False)
    for reading in _nearest(usable):
        base = with_positive_names(link, reading)
        of_form = [factors.inverted, factors.order, *[factors.missing] * (reading.has(Sum) and not link.opens)]
        kinds = [*mixups(base), *of_form * (not reading.lonely_names)]
        if fixes := edits.find(base.recipe, base, [(kind,) for kind in kinds]):
            found = _alarm(link, reading, base, fixes)
            return by_a_fact(found) if found and any(_drops_name(link, fix) for fix in fixes) else found
    return None


def _drops_name(link: Link, fix: Slip) -> bool:
    """As written, the step may be rid of it on purpose: of ħ in natural units, or of k where the cells are square."""
    written, mended = ({*map(key_of, find(f.Symbol, one.sides()[fix.side]))} for one in (link, with_slip(link, fix)))
    return not mended <= written or (fix.side == LEFT and mended != written)


def _nearest(readings: Sequence[Reading]) -> list[Reading]:
    return sorted(readings, key=lambda found: (_distance(found), len(found.lonely_names), *oddness(found)))[:3]


def _is_telling(link: Link, reading: Reading) -> bool:
    """Each section of a catalogue gives its own density the same name, and two may differ by a sign."""
    is_entry = Cue.RESTATING not in link.cues and link.stands_alone
    is_other_entry = is_entry and any(found.force < Force.CURRENT for found in _own_definitions(link, reading))
    return is_long(reading) and not is_outdated(link, reading) and not is_other_entry


def _alarm(link: Link, reading: Reading, base: Reading, fixes: tuple[Slip, ...]) -> Diagnosis | None:
    if not is_sibling(with_slip(link, fixes[0]), base):
        return hedged_alarm(link, reading, fixes, Evidence.NEAR)
    is_restated = _restates(link, fixes[0]) and not _contrasts(link)
    return hedged_alarm(link, reading, fixes, Evidence.RESTATED) if is_restated else None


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
