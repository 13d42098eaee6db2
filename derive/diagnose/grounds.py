"""Which failed readings an alarm may rest on, whatever its evidence."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import Bearing
from derive.context.links import Link
from derive.context.matching import Definition, members_in
from derive.context.premises import solves_for_name
from derive.diagnose.answers import Answer
from derive.diagnose.loose_equals import looseness_of
from derive.diagnose.trials import Result, Trials, alarm, answer_from, unread_words, written_forms
from derive.elaborate.claims import BY_RATIOS, BY_RESIDUES, WORKED_OUT
from derive.elaborate.readings import EVIDENCED, read
from derive.elaborate.recipes import Mode, Reading, Recipe
from derive.evaluate import Effort, Obstacle, Status, screen, search
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import Name
from derive.forms.queries import find, has, head_symbol, operands, variables_of
from derive.judgement import Judgement, sides_at
from derive.syntax.vocabulary import is_name
from derive.terms import Apply, Cases, Claim, Integral, Law, Limit, Num, Pow, Term
from derive.verdicts import Evidence, Verdict

NEARLY_EVERYWHERE = 0.7  # a slip fails at this share of the points or more; an unstated condition at fewer
_REASONS: dict[Bearing | None, str] = {
    Bearing.ANSATZ: "it does not follow from putting the trial function into the equation above",
    Bearing.MOTION: "it does not follow from the Lagrangian above",
    Bearing.MODEL: "it does not follow from the prior and the likelihood",
    **dict.fromkeys((Bearing.LIKELIHOOD, Bearing.LOG_LIKELIHOOD), "it does not follow from the law of the data"),
    **dict.fromkeys((Bearing.SYSTEM, Bearing.JOINT), "it does not solve the equations above"),
}
_LONG_RESULT = 14  # words
_WITH_FIX = (Evidence.NEAR, Evidence.RESTATED)
_STATED_TOO = frozenset({Choice.LAWS, Choice.INDEPENDENCE})
_STATED = _STATED_TOO | {Choice.FINITE_SUMS, Choice.IMAGINARY}
_USUAL = frozenset({Choice.IMAGINARY, Choice.USUAL_FUNCTIONS, Choice.FIXED_COEFFICIENTS, Choice.HARMONICS})
_QUANTITIES = ((f.Expect, f.Covariance), (f.Binder,), (f.Limit,), (f.Remainder,))
_MAKE_MEMBERS = (Choice.OTHER_CALLS, Choice.RAISED_INDICES)
_SOLVES = frozenset({Cue.RESULT, Cue.WORKING, Cue.SOLUTION})
_TIES = frozenset({Cue.RESULT, Cue.WORKING, Cue.RESTATING})  # without these, two equations may be a system


def is_sound(reading: Reading) -> bool:
    """It needs no excuse, and has no cases, of which the prose would say which is meant."""
    may_be_complex = reading.recipe.mode is Mode.BACKWARD and Choice.IMAGINARY in reading.open_choices
    if reading.excuses or reading.tentative or may_be_complex:
        return False
    return not any(map(_is_piecewise, reading.claim.relation.walk()))


def may_alarm(link: Link, reading: Reading) -> bool:
    if not is_sound(reading) or not (_is_current(link, reading) or _recalls_formulas(link, reading)):
        return False
    if (premise := reading.recipe.premise) is None:
        is_plain = reading.recipe.mode is Mode.IDENTITY and not _may_define_anew(link, reading)
        return is_plain and not may_be_recurrence(link, reading)
    if premise.property.bearing in BY_RESIDUES:
        return Cue.AFRESH not in link.cues and Cue.ROUGHLY not in link.cues
    if (bearing := premise.property.bearing) in WORKED_OUT:
        assert premise.subject
        # A name that the model lacks shows that we took another model than the author's, or only a part of it.
        is_same_model = bearing not in BY_RATIOS or _has_names_of(premise.subject, link, reading)
        is_posed = bearing is not Bearing.SYSTEM or Cue.SOLUTION in link.cues
        # The solution of a problem that words have changed is often a keystroke from this one's, if it is short.
        is_posed &= Cue.BARE in link.cues or (bool(reading.claim.relation.free) and len(link.right) >= _LONG_RESULT)
        return premise.force >= facts.Force.CURRENT and is_same_model and is_posed
    if reading.recipe.mode is Mode.BACKWARD and Cue.BARE in link.cues and not _SOLVES.isdisjoint(link.cues):
        return bearing is Bearing.ROW_ABOVE or solves_for_name(link.sides()[0], link.sides()[1], premise)
    keeps_names = reading.recipe.mode is Mode.FORWARD and not link.names_value and not reading.lonely_names
    is_tied = Cue.BARE in link.cues if bearing is Bearing.STATIONARY else not _TIES.isdisjoint(link.cues)
    return bearing is Bearing.ROW_ABOVE or (keeps_names and is_tied)


def _may_define_anew(link: Link, reading: Reading) -> bool:
    """ "For the other scheme, A - 1 = c (A + 1)" is an equation for another A."""
    if not link.stands_alone or Cue.AFRESH not in link.cues or Cue.BARE in link.cues:
        return False
    on_both_sides = set.intersection(*({*find(f.Symbol, side)} for side in link.sides()))
    return any(found.subject in on_both_sides and not found.property.stipulated for found in reading.definitions)


def oddness(reading: Reading) -> tuple[int, ...]:
    """A reading that takes the text at its word comes first, and one that reads the notation otherwise last."""
    compound = sum(not isinstance(found.subject, f.Symbol) for found in reading.definitions)
    return (
        len(reading.recipe.choices - EVIDENCED - {Choice.FINITE_SUMS, *_USUAL}),
        not reading.is_current,
        compound,
        -len(reading.choices & (EVIDENCED | _USUAL)),
    )


def stated_names(link: Link, reading: Reading) -> frozenset[Name]:
    """Those that the right side comes to, once its definitions are unfolded. The N of S_N is none."""
    stated = f.Row(written_forms(link, reading).children[1:])
    defined = {head.name for found in reading.definitions if found.subject and (head := head_symbol(found.subject))}
    written = {symbol.name for symbol in find(f.Symbol, stated)} - conventions.ARBITRARY_CONSTANTS
    return (variables_of(stated) & written) - defined


def _has_names_of(model: Form, link: Link, reading: Reading) -> bool:
    """A model that has only μ_1 lacks the prior of a formula with μ_0."""
    names = stated_names(link, reading)
    of_prior = {
        symbol
        for symbol in find(f.Symbol, link.sides()[1])
        if symbol.name in names and symbol.scripts and all(script.text == "0" for script in symbol.scripts)
    }
    defined = {found.subject for found in reading.definitions}
    return names <= variables_of(model) and of_prior <= {*find(f.Symbol, model), *defined}


def _is_current(link: Link, reading: Reading) -> bool:
    """Values that were given in passing count where the paragraph goes on to put them all into a formula."""
    is_worked_example = not reading.claim.relation.free and reading.recipe.mode is Mode.IDENTITY
    in_passing = [found for found in reading.definitions if found.force < facts.Force.CURRENT]
    is_put_in = (
        is_worked_example and len(reading.definitions) > 1 and all(found.property.special for found in in_passing)
    )
    return reading.is_current or (is_put_in and Cue.BARE in link.cues)


def may_be_recurrence(link: Link, reading: Reading) -> bool:
    """`u(t + h) = u(t - h) + 2hg` is no wrong product, nor `u^{n+1} = g u^n` a wrong power: each is a step in time."""
    for choice in _MAKE_MEMBERS if link.opens and reading.lonely_names else ():
        with suppress(ReadingError):
            left, right = link.sides(frozenset({choice}))
            heads = operands(left) if isinstance(left, f.Table) else [left]
            members = (head for head in heads if isinstance(head, f.Call | f.Symbol))
            if left != link.sides()[0] and any(members_in(right, member) for member in members):
                return True
    return False


def _recalls_formulas(link: Link, reading: Reading) -> bool:
    """A step of a chain may use a formula from an earlier section, though hardly a value."""
    is_step = not link.opens and link.display and reading.recipe.mode is Mode.IDENTITY
    old = [found.property.value for found in reading.definitions if found.force < facts.Force.CURRENT]
    return is_step and all(map(variables_of, old)) and not is_outdated(link, reading)


def is_outdated(link: Link, reading: Reading) -> bool:
    """It opens with an old formula for a name that has had a newer one, or is a step that may define the name anew."""
    old = (found for found in reading.definitions if found.force < facts.Force.CURRENT)
    named = (found for found in old if isinstance(found.subject, f.Symbol | f.Call))
    if link.opens:
        return any(_latest(link, found).origin != found.origin for found in named)
    return any(found.subject == link.sides()[0] for found in named)


def _latest(link: Link, definition: Definition) -> Definition:
    """Of its subject. A value for one case, as in "if the bias is 0", leaves the formula as it was."""
    rivals = (found for found in link.scope.definitions if found.subject == definition.subject)
    return next((found for found in rivals if not found.property.confined or found == definition), definition)


def _is_binomial(term: Term) -> bool:
    return isinstance(term, Apply) and term.function == "binomial"


def _is_piecewise(term: Term) -> bool:
    return isinstance(term, Cases) or (isinstance(term, Law) and term.name == "Uniform")


def failure(link: Link, reading: Reading, kind: Evidence, may_be_undefined: bool = False) -> Answer | None:
    """The alarm, if a closer look finds that the reading fails nearly everywhere. Its counterexample obeys the text."""
    if _may_change_law(link, reading) or _is_worked_out_anew(link) or looseness_of(link, reading):
        return None
    outcome = search(under_stated_bounds(link, reading), Effort.LIGHT)
    if outcome.status is Status.FAILS:
        # Counts make many terms vanish, as d > m does in a binomial, so that a slip shows at fewer points.
        is_counted = all(name.domain.integer for name in reading.claim.variables) or any(
            map(_is_binomial, reading.claim.relation.walk())
        )
        if outcome.failed_share < NEARLY_EVERYWHERE / (1 + (is_counted and kind is Evidence.NEAR)):
            return None
    elif (
        outcome.status is Status.HOLDS
        or kind not in _WITH_FIX
        or (outcome.obstacle is Obstacle.UNDEFINED and not may_be_undefined)
    ):
        return None
    bearing = reading.recipe.premise.property.bearing if reading.recipe.premise else None
    reason = "it does not solve the equation above" if reading.recipe.mode is Mode.BACKWARD else "the two sides differ"
    # The two sides of the test of a density are ratios that the author never wrote.
    detail = None if bearing in (*BY_RATIOS, *BY_RESIDUES) else sides_at(outcome) or outcome.detail
    if is_expansion(link, reading):
        detail = "they differ in a term of the order that is shown"
    judgement = Judgement(Verdict.REFUTED, _REASONS.get(bearing, reason), detail, outcome.counterexample)
    return alarm(answer_from(link, reading, judgement), kind)


def is_expansion(link: Link, reading: Reading) -> bool:
    """Its claim is then a limit that the author never wrote, and whose values would tell them nothing."""
    return reading.has(Limit) and not has(written_forms(link, reading), f.Limit, f.Evaluated)


def _is_worked_out_anew(link: Link) -> bool:
    """Nobody works out one quantity twice, and to another number, unless the words between have changed its data."""
    left, right = link.sides()
    is_asserted = link.claimed or not {Cue.BARE, Cue.RESTATING}.isdisjoint(link.cues)
    if is_asserted or variables_of(right) or not link.opens:
        return False
    earlier = (fact for fact in link.scope.of_kind(facts.Equals) if fact.subject == left)
    return any(not variables_of(fact.property.value) and not fact.property.stipulated for fact in earlier)


def _may_change_law(link: Link, reading: Reading) -> bool:
    """As "for a coin with p = 0.3" does, which names nothing of the relation."""
    is_other_case = Choice.LAWS in reading.choices and Cue.AFRESH in link.cues and bool(link.spoken)
    return is_other_case and not any(map(is_name, {*link.spoken} & {*link.left, *link.right}))


def under_stated_bounds(link: Link, reading: Reading) -> Claim:
    stated = (fact.subject for fact in link.scope.of_kind(facts.Holds) if fact.force >= facts.Force.CURRENT)
    if reading.recipe.mode is Mode.IDENTITY and any(isinstance(s, f.Relation) and s.sign != "=" for s in stated):
        with suppress(ReadingError):
            claim = read(link, replace(reading.recipe, mode=Mode.GIVEN), reading).claim
            bounds = tuple(found for found in claim.assumptions if found.op != "=")
            return replace(claim, assumptions=tuple(dict.fromkeys((*reading.claim.assumptions, *bounds))))
    return reading.claim


def with_positive_names(link: Link, reading: Reading) -> Reading:
    """Authors who take roots or integrate mean positive numbers, and a fix may hold only for those."""
    if any(map(_minds_signs, reading.claim.relation.walk())):
        with suppress(ReadingError):
            return read(link, reading.recipe.choosing(Choice.POSITIVE), reading)
    return reading


def _minds_signs(term: Term) -> bool:
    if isinstance(term, Pow):
        return not isinstance(term.exponent, Num) or term.exponent.value.denominator > 1
    return isinstance(term, Integral | Limit) or (isinstance(term, Apply) and term.function == "sqrt")


def self_contained_failures(trials: Trials) -> list[Reading]:
    """The failed readings on which an alarm may rest with no fix to show for it."""
    link = trials.link
    undecided = (trial.reading for trial in trials.made if trial.result is Result.UNDECIDED)
    may_hold = trials.first(Result.SELDOM_FAILS) or any(
        found.recipe.mode is Mode.IDENTITY and found.choices <= _STATED for found in undecided
    )
    if may_hold or not trials.failed or (Cue.ROUGHLY in link.cues and not has(link.sides()[1], f.Remainder)):
        return []
    found = (reading for reading in trials.failed if _is_self_contained(link, reading))
    return [reading for reading in found if not _may_lean(trials, reading)]


def _may_lean(trials: Trials, reading: Reading) -> bool:
    """An earlier equation relates its names, and no reading has shown that it fails by that one too."""
    link, tried = trials.link, {fact.origin for failed in trials.failed for fact in failed.facts}
    own = variables_of(written_forms(link, reading))
    for fact in link.scope.known:
        relates = isinstance(fact.property, facts.Equals | facts.Holds | facts.Premise) and fact.origin not in tried
        is_bound = isinstance(fact.subject, f.Relation) and fact.subject.sign != "="
        is_model = isinstance(fact.property, facts.Premise) and fact.property.bearing in WORKED_OUT
        bears = relates and not (is_bound or is_model) and fact.force > facts.Force.LAPSED
        if (
            bears
            and fact.subject
            and variables_of(f.Row((fact.subject, *fact.property.forms))) <= own
            and _constrains(link, reading, fact)
        ):
            return True
    return False


def _constrains(link: Link, reading: Reading, fact: facts.Fact) -> bool:
    """An identity such as Euler's says nothing of its names' values, and neither does the formula of a derivative."""
    assert fact.subject
    sides = fact.subject.children if isinstance(fact.subject, f.Relation) else (fact.subject, *fact.property.forms)
    if isinstance(sides[0], f.Derivative | f.Slope) and variables_of(sides[1]):
        return False
    own = written_forms(link, reading)
    if any(has(f.Row(sides), *kinds) and not has(own, *kinds) for kinds in _QUANTITIES):
        return False  # it gives the value of something that the link does not speak of
    recipe = Recipe(tuple(found for found in reading.recipe.unfolded if found.origin != fact.origin))
    with suppress(ReadingError):
        return screen(read(replace(link, left=("0",), sign="="), recipe, right_side=f.less(*sides)).claim) is False
    return not has(f.Row(sides), f.Remainder)


def _is_self_contained(link: Link, reading: Reading) -> bool:
    """Read in the plainest way, it needs nothing that the text may have said and we missed."""
    plain = _is_current(link, reading) and reading.choices <= _STATED and reading.open_choices.isdisjoint(_STATED_TOO)
    return plain and is_sound(reading) and not link.annotated and not unread_words(link, reading)
