"""Evidence that needs no fix: a side that can be worked out comes to something else, or its chain leaves it out."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive import prove
from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import FactSource
from derive.context.links import Link
from derive.diagnose import near, unchecked
from derive.diagnose.answers import Answer, Support
from derive.diagnose.trials import Diagnosis, Result, Trials, alarm, answer_from, unread_words
from derive.elaborate.readings import read
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import find, has, variables_of
from derive.judgement import judge_claim, seems_to_hold
from derive.terms import Call, Claim, Covariance, Expect, Relation, Var, substitute
from derive.verdicts import Evidence, Verdict

_OPPOSITES = {"<": ">=", ">": "<=", "<=": ">", ">=": "<"}


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if trials.first(Result.SELDOM_FAILS) or trials.first(Result.UNDECIDED) or not trials.failed:
        return None
    if Cue.ROUGHLY in link.cues:
        return None
    if link.sign != "=":
        found = _impossible(link, trials.failed[0])
        return Diagnosis(found) if found else None
    for reading in (reading for reading in trials.failed if _is_self_contained(link, reading)):
        is_bypassed, works_out = _is_bypassed(link, reading), _works_out(link, reading)
        works_out |= link.claimed and not reading.lonely_names and not reading.has(Call)
        if not (is_bypassed or works_out or _is_plain_step(link, reading)):
            continue
        if found := near.failure(link, reading, Evidence.DERIVED if works_out and not is_bypassed else Evidence.CHAIN):
            support = None if is_bypassed or works_out else Support.NEIGHBOUR_HOLDS
            return Diagnosis(
                replace(found, needs=support, instead=unchecked.answer(trials) if support else None),
                near.with_positive_names(link, reading),
            )
    return None


def _is_self_contained(link: Link, reading: Reading) -> bool:
    """Read in the plainest way, it needs nothing that the text may have said and we missed."""
    plain = reading.is_current and reading.choices <= {Choice.FINITE_SUMS} and reading.recipe.mode is Mode.IDENTITY
    return plain and near.may_alarm(link, reading) and not link.annotated and not unread_words(link, reading)


def _is_bypassed(link: Link, reading: Reading) -> bool:
    """The side after its right side equals its left, so the one between is wrong, if it has no names of its own."""
    if link.after is None or reading.lonely_names or link.after == link.sides()[0]:
        return False
    with suppress(ReadingError):
        return seems_to_hold(read(link, reading.recipe, reading, link.after).claim)
    return False


def _is_plain_step(link: Link, reading: Reading) -> bool:
    """A link of a chain between the same numbers, of which the text has said nothing that it could lean on."""
    if link.stands_alone or not link.display or reading.lonely_names:
        return False
    names = reading.claim.variables
    if reading.has(Call, Expect, Covariance) or reading.choices or any(name.dims or name.over for name in names):
        return False
    own = frozenset().union(*map(variables_of, link.sides()))
    for fact in link.scope.known:
        relates = isinstance(fact.property, facts.Equals | facts.Holds | facts.Premise) and fact not in reading.facts
        if relates and fact.subject and variables_of(f.Row((fact.subject, *fact.property.forms))) <= own:
            return False
    return all(map(variables_of, link.sides()))


def _works_out(link: Link, reading: Reading) -> bool:
    """The left side asks for an operation, and the right claims to be its result."""
    left, right = link.sides()
    relation = reading.claim.relation
    if (
        reading.has(Call, Expect, Covariance)
        or Choice.FINITE_SUMS in reading.choices
        or not value_names(relation.right) <= value_names(relation.left)
    ):
        return False
    if any(fact.source is FactSource.TEXT for fact in reading.definitions) or link.scope.of_kind(facts.Holds):
        return False
    if has(left, f.Density):
        return not has(right, f.Density) and bool(relation.right.free)
    match left:
        case f.Det(f.Table()) | f.Mul((f.Table(), f.Table())):
            return not reading.lonely_names and not has(right, type(left))
        case f.Derivative() | f.Integral() | f.Limit() | f.Evaluated():
            return not has(right, type(left)) and not reading.lonely_names
        case f.Pow(f.Add(), f.Number()) | f.Mul((f.Add(), f.Add())) if isinstance(right, f.Add):
            return not reading.lonely_names and _is_expansion(link, left, right)
    return False


def _is_expansion(link: Link, product: Form, terms: f.Add) -> bool:
    """With one name, `(x + 1)(x - 2) = x + 3` is as likely an equation to solve."""
    flat = not find(f.Add, *terms.terms) and bool(find(f.Pow, terms))
    return flat and (len(variables_of(product)) > 1 or not link.opens or Cue.WORKING in link.cues)


def _impossible(link: Link, plain: Reading) -> Answer | None:
    """An inequality that fails for all real values, such as `e^x < 0`, is false whatever the context says."""
    relation = plain.claim.relation
    scalar = relation.free and not any(found.dims or found.over or found.domain.integer for found in relation.free)
    if (
        not link.display
        or relation.op not in _OPPOSITES
        or plain.definitions
        or not scalar
        or plain.has(Call, Expect, Covariance)
    ):
        return None
    anywhere = {found: Var(found.name) for found in relation.free}
    opposite = Relation(_OPPOSITES[relation.op], *(substitute(side, anywhere) for side in relation.children))
    if judge_claim(Claim(opposite), prove.Effort.QUICK).verdict is not Verdict.PROVED:
        return None
    judgement = replace(judge_claim(plain.claim, None), reason="the inequality holds for no values")
    return (
        alarm(answer_from(link, plain, judgement), Evidence.DERIVED) if judgement.verdict is Verdict.REFUTED else None
    )
