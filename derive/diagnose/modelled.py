"""Evidence that a stated result is not the one that the document's own model, or its system of equations, gives."""

from __future__ import annotations

from derive.context.clauses import Cue
from derive.context.facts import Bearing, Force
from derive.context.links import Link
from derive.diagnose.grounds import failure, is_sound, with_positive_names
from derive.diagnose.trials import Diagnosis, Result, Trials, written_forms
from derive.elaborate.claims import WORKED_OUT
from derive.elaborate.recipes import Reading
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.queries import all_names, find, has, variables_of
from derive.terms import Call
from derive.verdicts import Evidence


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    for reading in () if trials.first(Result.SELDOM_FAILS) or Cue.ROUGHLY in link.cues else trials.failed:
        premise = reading.recipe.premise
        if not premise or (bearing := premise.property.bearing) not in WORKED_OUT or premise.force < Force.CURRENT:
            continue
        is_plain = is_sound(reading) and reading.is_current and reading.choices <= {Choice.FINITE_SUMS, Choice.LAWS}
        is_complete = _IS_COMPLETE.get(bearing)
        if (
            is_plain
            and is_complete
            and is_complete(link, reading)
            and (found := failure(link, reading, Evidence.DERIVED))
        ):
            return Diagnosis(found, with_positive_names(link, reading))
    return None


def _is_about_system(link: Link, reading: Reading) -> bool:
    return Cue.SOLUTION in link.cues and not reading.lonely_names


def _is_about_evolution(link: Link, reading: Reading) -> bool:
    """It has every parameter of the equation, so none is hidden in a name that words have defined."""
    assert reading.recipe.premise and (conditions := reading.recipe.premise.subject)
    own = {name.undifferentiated for name in all_names(written_forms(link, reading).children)}
    equation = f.Row(tuple(side.children[0] for side in conditions.children))
    return not reading.has(Call) and {name.undifferentiated for name in variables_of(equation)} <= own


def _is_about_model(link: Link, reading: Reading) -> bool:
    """It has no name that the model lacks, and one of the prior's: words that we missed may have changed the prior."""
    assert reading.recipe.premise and isinstance(model := reading.recipe.premise.subject, f.Relation)
    is_row = isinstance(model.left, f.Density)
    if reading.has(Call) or (isinstance(model.left, f.Density) and model.left.law.name != "Normal"):
        return False  # with several parameters unfolded, it is not clear which row to blame
    unknown = variables_of(model.left.children[-1] if is_row else model.left)
    prior, (_, *stated) = model.right.children[0], written_forms(link, reading).children
    defined = {found.subject.name for found in reading.definitions if isinstance(found.subject, f.Symbol)}
    written = {symbol.name for symbol in find(f.Symbol, *stated)}  # without the N of S_N
    own = (variables_of(f.Row(tuple(stated))) & written) - defined - unknown
    is_unfolded_whole = not is_row and any(found.force is Force.GOVERNS for found in reading.definitions)
    return not is_unfolded_whole and own <= variables_of(model.right) and not own.isdisjoint(variables_of(prior))


def _is_about_likelihood(link: Link, reading: Reading) -> bool:
    """It sums over the sample, and has no name that the law of the data lacks."""
    assert reading.recipe.premise and (model := reading.recipe.premise.subject)
    stated = f.Row(written_forms(link, reading).children[1:])
    defined = all_names(found.subject for found in reading.definitions if found.subject)
    return has(stated, f.Sum, f.Product) and variables_of(stated) - defined <= variables_of(model)


# Of a joint solution it is not clear which value to blame, unless an edit shows it.
_IS_COMPLETE = {
    Bearing.MODEL: _is_about_model,
    Bearing.LIKELIHOOD: _is_about_likelihood,
    Bearing.LOG_LIKELIHOOD: _is_about_likelihood,
    Bearing.SYSTEM: _is_about_system,
    Bearing.EVOLUTION: _is_about_evolution,
}
