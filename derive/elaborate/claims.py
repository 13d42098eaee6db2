"""The claim that a link makes: as an identity, up to a constant, or as a step from an earlier equation."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from derive.context import facts
from derive.context.facts import Bearing, Fact, FactSource, Force
from derive.context.links import Link
from derive.context.premises import as_unknowns, unknowns_of
from derive.elaborate import (
    antiderivatives,
    complex_numbers,
    convergence,
    dependence,
    expansions,
    exponentials,
    models,
    optimisers,
    posteriors,
    randomness,
    residues,
    sampling,
    solutions,
    systems,
    topics,
    transforms,
    unknowns,
)
from derive.elaborate.arithmetic import comparison
from derive.elaborate.domains import whole_number
from derive.elaborate.elaborator import Again, Elaborator
from derive.elaborate.numbers import figure_of, is_closed, is_exact_arithmetic, significant_digits
from derive.elaborate.recipes import Mode, Recipe
from derive.elaborate.shapes import fit
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import (
    all_names,
    end_in_one_constant,
    find,
    has,
    is_plain,
    label_of,
    names_in,
    rewrite,
    spell,
    subject_of,
)
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import (
    ONE,
    TWO,
    Claim,
    Optimum,
    Pow,
    Relation,
    Rounded,
    Var,
    add,
    apply,
    mul,
    substitute,
    variables,
)

WORKED_OUT = {
    Bearing.MODEL: posteriors.relation,
    Bearing.LIKELIHOOD: posteriors.likelihood,
    Bearing.LOG_LIKELIHOOD: posteriors.log_likelihood,
    Bearing.SYSTEM: systems.relation,
    Bearing.EVOLUTION: solutions.evolution,
    Bearing.JOINT: solutions.joint,
    Bearing.ANSATZ: residues.characteristic,
    Bearing.MOTION: residues.of_motion,
}
BY_RESIDUES = (Bearing.ANSATZ, Bearing.MOTION)
BY_RATIOS = (Bearing.MODEL, Bearing.LIKELIHOOD, Bearing.LOG_LIKELIHOOD)
_TEN, _ROUND = f.number(10), 20  # a smaller whole result is meant exactly
_NEARLY_ONE = Fraction(99, 100)  # a count is rounded up
_LEAST_SHARE = 5  # per cent; a smaller one would be given with a decimal
_SURE_DIGITS, _ROUGHLY = 3, Fraction(1, 20)  # with so many digits, `≈` claims to be this near
_NEARLY = Fraction(1, 100)  # and with more, where nothing before it was rounded


class Stated(NamedTuple):
    claim: Claim
    premise: Relation | None


def make_claim(elaborate: Elaborator, link: Link, sides: tuple[Form, Form], recipe: Recipe) -> Stated:
    if recipe.mode is Mode.FORWARD and recipe.premise and recipe.premise.property.bearing is Bearing.STATIONARY:
        assert recipe.premise.subject
        sides = as_unknowns(sides[0], recipe.premise.subject), as_unknowns(sides[1], recipe.premise.subject)
    elaborate.sides, elaborate.rows_above = sides, tuple(filter(None, (link.head, link.before)))
    topics.heed(elaborate, link, sides)
    if isinstance(link.head, f.Call):  # a row of a recurrence may use the first row again
        elaborate.record.tentative |= _unrolls_recurrence(link.head, sides)
    result = _stated_result(elaborate, recipe, sides)
    # A convolution's * may have been read as a product, and a premise has its transforms as they are written.
    if link.sign == "=" and recipe.mode is Mode.IDENTITY and "*" not in (*link.left, *link.right):
        result = transforms.relation(elaborate, *sides)
    relation, premise = result or _relation(elaborate, link, *sides), None
    randomness.presume_independence(elaborate, relation)
    randomness.require_two_moments_suffice(elaborate, relation)
    assumptions = _assumed(elaborate, recipe)
    step: list[Relation] = []
    if not result and recipe.premise and isinstance(above := recipe.premise.subject, f.Relation):
        elaborate.use(recipe.premise)
        premise = comparison(elaborate, above)
        # From one line to the next, it may absorb a factor.
        elaborate.record.tentative |= end_in_one_constant(above.right, sides[1])
        relation, step = (
            _solution(elaborate, relation, premise) if recipe.mode is Mode.BACKWARD else (relation, [premise])
        )
    _name_size(elaborate, relation, recipe)
    needed = _without_loose_ends(assumptions, relation)
    unsaid = (*models.implied(relation), *convergence.conditions(elaborate), *elaborate.record.conditions)
    relevant = _relevant([*needed, *step, *unsaid], relation)
    for assumption in filter(assumptions.__contains__, relevant):
        elaborate.use(assumptions[assumption])
    is_solved = recipe.mode in (Mode.FORWARD, Mode.GIVEN) and elaborate.infers
    if is_solved and any(found.op == "=" and unknowns.has_unknowns(found) for found in relevant):
        relation, relevant = unknowns.as_variables(relation), tuple(map(unknowns.as_variables, relevant))
        premise = premise and unknowns.as_variables(premise)
    if any(map(complex_numbers.is_complex, relevant)):
        raise ReadingError("an equation among complex numbers is not used as a premise", Reason.UNMODELLED)
    relation = relation if relevant else exponentials.diagonalised(relation)
    real = complex_numbers.as_real(relation)
    return Stated(Claim(real, relevant, is_complex=real.left.shape != relation.left.shape), premise)


def _stated_result(elaborate: Elaborator, recipe: Recipe, sides: tuple[Form, Form]) -> Relation | None:
    """The link set against what its model or its system of equations gives, if the recipe has one."""
    if not recipe.premise or recipe.mode is not Mode.BACKWARD:
        return None
    if not (worked_out := WORKED_OUT.get(recipe.premise.property.bearing)):
        return _both_roots(elaborate, recipe.premise, *sides) if has(sides[1], f.EitherSign) else None
    elaborate.use(recipe.premise)
    assert isinstance(recipe.premise.subject, f.Relation)
    return worked_out(elaborate, recipe.premise.subject, *sides)


def _both_roots(elaborate: Elaborator, premise: Fact[facts.Premise], name: Form, roots: Form) -> Relation:
    assert premise.subject
    elaborate.use(premise)
    condition, solved = comparison(elaborate, premise.subject), []
    for sign in (f.ONE, f.MINUS_ONE):
        root = rewrite(roots, dict[Form, Form]({f.EitherSign(): sign}).get)
        relation, assumed = _solution(elaborate, Relation("=", *fit(elaborate, (name, root))), condition)
        if assumed or relation.op != "=":
            raise ReadingError("± gives it two values", Reason.NOT_EXACT)
        solved.append(relation.children)
    return solutions.all_of(solved)


def _assumed(elaborate: Elaborator, recipe: Recipe) -> dict[Relation, Fact[facts.Holds]]:
    """What the text states is left out if it has no reading."""
    least = Force.LAPSED if Choice.LAPSED in recipe.choices else Force.STALE
    found = {}
    for fact in elaborate.scope.of_kind(facts.Holds):
        assert isinstance(stated := fact.subject, f.Relation)
        if fact.source is FactSource.DIRECTIVE:
            found[comparison(elaborate, stated)] = fact
        elif recipe.mode is Mode.GIVEN and fact.force >= least and is_usable(fact):
            with suppress(ReadingError):
                found[comparison(elaborate, stated)] = fact
    return found


def is_usable(given: Fact[facts.Holds]) -> bool:
    """An equation with an unknown function in it is worth solving only if it stands just above."""
    unknown = (f.Call, f.Slope, f.Opaque, f.Optimum, f.Derivative, f.Integral, f.Expect, f.Covariance, f.Remainder)
    return given.subject is not None and not has(given.subject, *unknown)


def _unrolls_recurrence(head: f.Call, sides: tuple[Form, Form]) -> bool:
    counts = len(head.arguments) == 1 and is_plain(head.arguments[0]) and head.arguments[0].name in conventions.COUNTS
    return counts and all(head.function.name in names_in(side) for side in sides)


def _relation(elaborate: Elaborator, link: Link, left: Form, right: Form) -> Relation:
    if link.sign == r"\propto":
        return _up_to_constant(elaborate, link, left, right, ratio=True)
    if elaborate.infers and not all_names((left, right)).isdisjoint(conventions.ARBITRARY_CONSTANTS):
        return _up_to_constant(elaborate, link, _without_constant(left), _without_constant(right), ratio=False)
    if elaborate.infers and _antiderivative_variables(link, left, right):
        return _up_to_constant(elaborate, link, left, right, ratio=False)
    if found := _in_own_sense(elaborate, link.sign, left, right):
        return found
    left, right = dependence.along_path(elaborate, left, right)
    relation = Relation(COMPARISONS.get(link.sign, "="), *fit(elaborate, (left, right)))
    approximates = link.sign == r"\approx"
    if approximates and not is_closed(elaborate, relation):
        raise ReadingError("it is an approximation", Reason.NOT_EXACT)
    if isinstance(right, f.Pow) and right.base == _TEN:
        right = f.Mul((f.ONE, f.Times(), right))
    figure = figure_of(right)
    if (
        relation.op == "="
        and (not relation.free or is_closed(elaborate, relation))
        and (approximates or not is_exact_arithmetic(left))
    ):
        elaborate.record.tentative |= approximates and (not figure or significant_digits(figure) < _SURE_DIGITS)
        if figure and (rounded := _rounded_figure(elaborate, figure, approximates, right)):
            relation = replace(relation, right=elaborate.with_value(figure, rounded, right))
    return relation


def _in_own_sense(elaborate: Elaborator, sign: str, left: Form, right: Form) -> Relation | None:
    """Where the sign says something other than that two values are equal."""
    if sign == "=" and isinstance(right, f.Law) and not isinstance(left, f.Law | f.Call) and elaborate.infers:
        return sampling.relation(elaborate, left, right)
    if sign == "=" and (
        found := antiderivatives.relation(elaborate, left, right) or optimisers.relation(elaborate, left, right)
    ):
        return found
    return expansions.relation(elaborate, sign, left, right)


def _rounded_figure(elaborate: Elaborator, figure: f.Number, approximates: bool, side: Form) -> Rounded | None:
    """A result such as 314, or a round one such as 3000, may claim only its leading digits."""
    value = Fraction(figure.digits)
    if not value or figure.continues:
        return None
    unit = Fraction(10) ** (len(figure.digits) - len(figure.digits.rstrip("0")))
    if (
        (figure.is_whole or approximates)
        and (approximates or isinstance(side, f.Mul) or value >= _ROUND)
        and elaborate.chooses(Choice.ROUGHLY_ROUNDED)
    ):
        has_rounded_inputs = (
            any(not found.is_whole for found in find(f.Number, elaborate.sides[0])) or elaborate.unfolded
        )
        roughly = _ROUGHLY if has_rounded_inputs or significant_digits(figure) <= _SURE_DIGITS else _NEARLY
        slack = max(max(unit / 2, _NEARLY_ONE) * figure.is_whole, value * roughly * approximates)
        return Rounded(value, slack, figure.digits)
    if figure.is_whole and approximates and elaborate.chooses(Choice.ROUNDED):
        return Rounded(value, (unit if significant_digits(figure) > 1 else Fraction(1)) / 2, figure.digits)
    is_share = isinstance(side, f.InUnit) and side.unit == f.PER_CENT and figure.is_whole and value >= _LEAST_SHARE
    return Rounded(value, Fraction(1, 2), figure.digits) if is_share and elaborate.chooses(Choice.ROUNDED) else None


def _antiderivative_variables(link: Link, left: Form, right: Form) -> set[str]:
    """For two sides that end in `+ C`, those of the integrals without limits that their chain opens with."""
    integrals = find(f.Integral, link.head) if link.head and end_in_one_constant(left, right) else []
    return {label_of(found.variable) for found in integrals if not (found.low or found.high or found.region)}


def _without_constant(side: Form) -> Form:
    terms = side.terms if isinstance(side, f.Add) else (side,)
    return f.added([term for term in terms if names_in(term).isdisjoint(conventions.ARBITRARY_CONSTANTS)])


def _up_to_constant(elaborate: Elaborator, link: Link, left: Form, right: Form, ratio: bool) -> Relation:
    """The ratio or the difference of the sides is the same at two values of the variables that the chain is about."""
    ours, theirs = fit(elaborate, (left, right))
    subject = link.head or left
    outcomes = [call.outcomes for call in find(f.Call, subject)] + [
        (found.point,) for found in find(f.Density, subject, right)
    ]
    if integrated := _antiderivative_variables(link, left, right):
        varying = [name for name in variables(ours, theirs) if name.name in integrated]
    elif outcomes:
        letters = {symbol.name.latex for outcome in outcomes[0] if (symbol := subject_of(outcome))}
        mark = "_{#" if is_plain(outcomes[0][0]) else "_"
        varying = [name for name in variables(ours, theirs) if name.name.split(mark)[0] in letters]
    else:
        varying = [name for name in variables(ours) if name in theirs.free and not name.domain.integer]
        elaborate.record.tentative |= len(varying) > 1  # the constant may well depend on some of them
    if not varying or ours.shape or any(name.domain.integer and name.domain.low == ONE for name in varying):
        raise ReadingError("it is not clear what the constant may depend on", Reason.NEEDS_CONTEXT)
    shown = ", ".join(name.name.replace("#", "i") for name in varying)
    elaborate.record.notes[f"the constant does not depend on {shown}"] = None
    elaborate.record.is_up_to_constant = True
    return residues.at_two_points(mul if ratio else add, ours, theirs, varying)


def _solution(elaborate: Elaborator, solution: Relation, condition: Relation) -> tuple[Relation, list[Relation]]:
    """Put a solution into its condition. An estimate with a hat answers for the name without one."""
    name, value, written = solution.left, solution.right, subject_of(elaborate.sides[0])
    if isinstance(name, Pow) and name.exponent == TWO and not name.shape:
        name, value = name.base, apply("sqrt", value)
    if (parts := complex_numbers.assigned(name, value)) and not condition.free.isdisjoint(parts):
        return Relation(condition.op, *(substitute(side, parts) for side in condition.children)), []
    if not isinstance(name, Var) or not written:
        return condition, [solution]
    present = {variable.name: variable for variable in variables(condition)}
    target = (
        name if name in condition.free else next(filter(None, map(present.get, map(spell, unknowns_of(written)))), None)
    )
    if target is None or target in value.free:
        raise ReadingError("the equation above does not have this name", Reason.NEEDS_CONTEXT)
    Relation("=", target, value)  # their shapes must fit
    substituted = substitute(condition, {target: value})
    assert isinstance(substituted, Relation)
    return substituted, []


def _name_size(elaborate: Elaborator, relation: Relation, recipe: Recipe) -> None:
    """An unnamed size takes the recipe's letter. Where nothing is guessed, it takes the only size that is declared."""
    sizes, inference = elaborate.scope.sizes, elaborate.inference
    if letter := min(sizes) if not elaborate.infers and len(sizes) == 1 else recipe.size:
        named = whole_number(elaborate, f.Symbol(letter))
        unnamed = list(filter(inference.is_unnamed, variables(relation)))
        if inference.settled and unnamed and inference.unify(unnamed[0], named):
            raise Again


def _without_loose_ends(assumptions: dict[Relation, Fact[facts.Holds]], relation: Relation) -> list[Relation]:
    """An equation of the text with a name that nothing else has only gives that name its value."""
    kept = list(assumptions)
    for found in reversed(kept.copy()):
        others = variables(relation, *(other for other in kept if other is not found))
        is_loose = any(not name.domain.integer and name not in others for name in found.free)
        if is_loose and found.op == "=" and assumptions[found].source is FactSource.TEXT:
            kept.remove(found)
    return kept


def _relevant(assumptions: list[Relation], relation: Relation) -> tuple[Relation, ...]:
    """Those that share a variable with the relation, or with one that does."""
    if not assumptions:
        return ()
    varied = [variable for part in relation.walk() if isinstance(part, Optimum) for variable in part.variables]
    names, kept = set(variables(relation, *varied)), dict[Relation, None]()
    while more := [found for found in assumptions if found not in kept and not names.isdisjoint(variables(found))]:
        kept |= dict.fromkeys(more)
        names.update(variables(*more))
    return tuple(kept)
