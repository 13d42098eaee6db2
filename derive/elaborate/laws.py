"""Named laws, with their rival parametrisations, and their densities."""

from __future__ import annotations

from derive.elaborate import clues
from derive.elaborate.clues import Rank
from derive.elaborate.domains import learn_positive
from derive.elaborate.elaborator import Again, Elaborator, elaborates
from derive.elaborate.shapes import fit, promote
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, has, key_of, names_in
from derive.terms import ONE, TWO, ZERO, Density, Filled, Law, Shape, Term, div, matrix_shape, power
from derive.terms.shapes import require_same


def law_of(elaborate: Elaborator, law: f.Law, declared: bool = False) -> Law:
    """A directive's law has the parameters that the manual gives it. In prose it may have their rivals."""
    if law.name == "Normal":
        mean, spread = law.parameters
        centre, variance = _normal_parameters(elaborate, mean, spread)
        rival = not declared and not variance.shape and spread != f.ONE and not has(spread, f.Pow)
        deviation = rival and elaborate.chooses(Choice.DEVIATION_FOR_VARIANCE)
        return Law(law.name, (centre, power(variance, TWO) if deviation else variance))
    for parameter in law.parameters if law.name != "Uniform" else ():
        learn_positive(elaborate, parameter)
    *others, last = map(elaborate, law.parameters)
    rival = not declared and law.name in ("Exponential", "Gamma")
    if rival and _takes_scale(elaborate, law.parameters[-1]):
        last = div(ONE, last)
    return Law(law.name, (*others, last))


def _takes_scale(elaborate: Elaborator, parameter: Form) -> bool:
    is_named_as_rate = names_in(parameter) == {conventions.RATE} and isinstance(parameter, f.Symbol)
    if is_named_as_rate and not elaborate.scope.settles(Choice.SCALES_FOR_RATES):
        return False
    return elaborate.chooses(Choice.SCALES_FOR_RATES)


def _normal_parameters(elaborate: Elaborator, mean: Form, spread: Form) -> tuple[Term, Term]:
    learn_positive(elaborate, spread)
    capitals = {symbol for symbol in find(f.Symbol, spread) if symbol.name.is_capital}
    if len(capitals) == 1:
        elaborate.inference.note(clues.COVARIANCE, key_of(*capitals))
    centre, variance = elaborate(mean), elaborate(spread)
    if variance.shape and centre == ZERO:
        return Filled(ZERO, (variance.shape[0], ONE)), variance
    if variance.shape and not centre.shape and promote(elaborate, mean):
        raise Again
    if centre.shape and capitals and not variance.shape and promote(elaborate, spread, Rank.MATRIX):
        raise Again
    if isinstance(centre, Filled) and centre.shape[1] != ONE:  # a bold 0 may be a matrix elsewhere
        centre = Filled(ZERO, (centre.shape[0], ONE))
    return centre, variance


def normal_shape(law: Law) -> Shape:
    mean, spread = law.parameters
    rows = mean.shape[0] if mean.shape else ONE
    require_same(spread.shape, matrix_shape(rows, rows), "match the covariances")
    return mean.shape


@elaborates(f.Density)
def density(elaborate: Elaborator, form: f.Density) -> Term:
    law = law_of(elaborate, form.law)
    if law.name != "Normal":
        return Density(law, elaborate(form.point))
    mean, variance = law.parameters
    at, centre = fit(elaborate, (form.point, form.law.parameters[0]))
    if mean.shape and not at.shape and promote(elaborate, form.point):
        raise Again
    at = Filled(ZERO, mean.shape) if at == ZERO and mean.shape else at
    return Density(Law("Normal", (mean if mean.shape or not centre.shape else centre, variance)), at)
