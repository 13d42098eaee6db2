"""Evidence that a stated result is not the one that the document's own model, or its system of equations, gives."""

from __future__ import annotations

from derive.context.clauses import Cue
from derive.context.facts import Bearing, Force
from derive.context.links import Link
from derive.diagnose.grounds import failure, may_alarm, stated_names, with_positive_names
from derive.diagnose.trials import Diagnosis, Result, Trials, written_forms
from derive.elaborate.recipes import Reading
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.queries import all_names, has, variables_of
from derive.terms import Call
from derive.verdicts import Evidence


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    for reading in trials.failed if Cue.BARE in link.cues and not trials.first(Result.SELDOM_FAILS) else ():
        premise = reading.recipe.premise
        is_complete = _IS_COMPLETE.get(premise.property.bearing) if premise else None
        is_plain = reading.choices <= {Choice.FINITE_SUMS, Choice.LAWS} and not reading.has(Call)
        is_plain &= Choice.DEVIATION_FOR_VARIANCE not in reading.open_choices  # N(μ, τ) may even be by precision
        is_wrong = is_complete and is_plain and may_alarm(link, reading) and is_complete(link, reading)
        if is_wrong and (found := failure(link, reading, Evidence.DERIVED)):
            return Diagnosis(found, with_positive_names(link, reading))
    return None


def _is_about_system(_: Link, reading: Reading) -> bool:
    return not reading.lonely_names


def _is_about_evolution(link: Link, reading: Reading) -> bool:
    """It has every parameter of the equation, so none is hidden in a name that words have defined."""
    assert reading.recipe.premise and (conditions := reading.recipe.premise.subject)
    own = {name.undifferentiated for name in all_names(written_forms(link, reading).children)}
    equation = f.Row(tuple(side.children[0] for side in conditions.children))
    return {name.undifferentiated for name in variables_of(equation)} <= own


def _is_about_model(link: Link, reading: Reading) -> bool:
    """It has a name of the prior's: words that we missed may have changed the prior."""
    assert reading.recipe.premise and isinstance(model := reading.recipe.premise.subject, f.Relation)
    if isinstance(model.left, f.Density):
        unknown, has_siblings = model.left.point, model.left.law.name != "Normal"
    else:
        unknown, has_siblings = model.left, any(found.force is Force.GOVERNS for found in reading.definitions)
    of_prior = variables_of(model.right.children[0]) - variables_of(unknown)
    # With several parameters unfolded, it is not clear which row to blame.
    return not has_siblings and not stated_names(link, reading).isdisjoint(of_prior)


def _is_about_likelihood(link: Link, reading: Reading) -> bool:
    """It sums over the sample, so it is not that of one observation."""
    return has(f.Row(written_forms(link, reading).children[1:]), f.Sum, f.Product)


# Of a joint solution it is not clear which value to blame, unless an edit shows it.
_IS_COMPLETE = {
    Bearing.MODEL: _is_about_model,
    Bearing.LIKELIHOOD: _is_about_likelihood,
    Bearing.LOG_LIKELIHOOD: _is_about_likelihood,
    Bearing.SYSTEM: _is_about_system,
    Bearing.EVOLUTION: _is_about_evolution,
}
