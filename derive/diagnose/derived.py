"""Evidence that needs no fix: a side that can be worked out comes to something else."""

from __future__ import annotations

from dataclasses import replace

from derive import prove
from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import Bearing
from derive.context.links import Link
from derive.context.matching import defining
from derive.diagnose.answers import Answer
from derive.diagnose.grounds import failure, self_contained_failures, with_positive_names
from derive.diagnose.trials import Diagnosis, Result, Trials, alarm, answer_from
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import name
from derive.forms.queries import all_names, find, has, is_plain, subject_of, variables_of
from derive.judgement import judge_claim
from derive.terms import LAWS, Apply, Call, Claim, Covariance, Derivative, Expect, Relation, Term, Var, substitute
from derive.terms.polynomials import degree
from derive.verdicts import Evidence, Verdict

_OPPOSITES = {"<": ">=", ">": "<=", "<=": ">", ">=": "<"}


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if link.sign != "=":
        found = _impossible(link, trials.failed[0]) if trials.failed and not trials.first(Result.SELDOM_FAILS) else None
        return Diagnosis(found) if found else None
    for reading in self_contained_failures(trials):
        if reading.recipe.mode is Mode.IDENTITY:
            is_claimed = link.claimed and not reading.lonely_names and not reading.has(Call)
            is_derived = is_claimed or _works_out(link, reading)
            if _restates(link, reading) and (found := failure(link, reading, Evidence.RESTATED)):
                return Diagnosis(found, reading)
        else:
            is_derived = _misses_solution(link, reading)
        if is_derived and (found := failure(link, reading, Evidence.DERIVED)):
            return Diagnosis(found, with_positive_names(link, reading))
    return None


def _works_out(link: Link, reading: Reading) -> bool:
    """The left side asks for an operation, and the right claims to be its result."""
    left, right = link.sides()
    relation = reading.claim.relation
    if reading.has(Call) or Choice.FINITE_SUMS in reading.choices:
        return False
    if any(found.subject == left for found in reading.definitions) and not isinstance(right, f.Law) and relation.free:
        return False  # it is another model's equation for the same rate or mean
    if reading.has(Expect, Covariance):
        is_modelled = all(name.law.name in LAWS for name in reading.claim.variables if name.law)
        is_result = not has(right, f.Expect, f.Covariance) and not any(name.law for name in relation.right.free)
        return (
            is_modelled
            and is_result
            and Choice.LAWS in reading.choices
            and _names(relation.right) <= _names(relation.left)
        )
    if isinstance(left, f.Integral) and not left.low and isinstance(right, f.Add) and is_plain(last := right.terms[-1]):
        return reading.lonely_names <= {last.name.latex} and not has(right, f.Integral)  # the constant of integration
    if not value_names(relation.right) <= value_names(relation.left):
        return False
    if has(right, f.Remainder):  # an expansion
        is_on_grid = any(all_names(symbol.scripts) for symbol in find(f.Symbol, left))  # u_{j+1} moves with the step
        is_clear = has(left, f.Call) or Choice.OTHER_CALLS not in reading.open_choices  # A(h/2) beside A may be one
        return not has(left, f.Remainder) and not is_on_grid and is_clear
    if not relation.free:  # the text has given every name its value
        if isinstance(left, f.Symbol):  # it is worked out only if its own sentence gives the values
            is_given = any(found.force is facts.Force.GOVERNS for found in reading.definitions)
            has_angle = any(
                isinstance(part, Apply) and part.function in ("sin", "cos", "tan") for part in relation.walk()
            )
            return is_given and Cue.BARE in link.cues and not has_angle and not variables_of(right)
        is_named = [isinstance(found.subject, f.Symbol | f.Call) for found in reading.definitions]
        is_operation = bool(is_named) and all(is_named)
        return is_operation and not (link.opens and variables_of(right))
    if has(left, f.Density):
        return not has(right, f.Density) and bool(relation.right.free)
    if has(left, f.Derivative, f.Slope):
        is_equation = any(map(_may_be_unknown_function, reading.lonely_names))  # d/dx (x y) = x is solved for y
        return not has(right, f.Derivative, f.Slope) and bool(relation.right.free) and not is_equation
    match left:
        case f.Call(_, arguments):  # a function that the text defines, at a special point
            return not all(map(subject_of, arguments)) and not has(right, f.Call) and not reading.lonely_names
        case f.Det() if any(isinstance(found.property.value, f.Table) for found in reading.definitions):
            return not has(right, f.Det) and not reading.lonely_names and bool(relation.right.free)
        case f.Det(f.Table()) | f.Mul((f.Table(), f.Table())) | f.Integral() | f.Limit() | f.Evaluated():
            return not has(right, type(left)) and not reading.lonely_names
        case f.Pow(f.Add(), f.Number()) | f.Mul((f.Add(), f.Add())) if isinstance(right, f.Add):
            return not reading.lonely_names and _is_expansion(link, left, right)
    return False


def _may_be_unknown_function(letter: str) -> bool:
    return name(letter) in {*conventions.VARIABLES, *conventions.FIELDS}


def _names(side: Term) -> frozenset[str]:
    """With those in the laws of its random names."""
    return value_names(side).union(*(value_names(name.law) for name in side.free if name.law))


def _restates(link: Link, reading: Reading) -> bool:
    """The text offers another form of what it has just defined, or puts values into it, and the names are the same."""
    name, _ = defining(*link.sides()) or link.sides()
    recalled = [found for found in reading.definitions if found.subject == name]
    is_instance = len(reading.definitions) > 2 and Cue.RESULT in link.cues
    is_other_form = (Cue.RESTATING in link.cues or is_instance) and Cue.AFRESH not in link.cues and link.display
    # The rows of one display share their cue, and may be alternatives.
    is_other_form &= not link.scope.has_premise(Bearing.ROW_ABOVE)
    is_plain = not reading.lonely_names and not reading.has(Call, Expect, Covariance)
    return is_other_form and bool(recalled) and is_plain and len(value_names(reading.claim.relation)) > 1


def _misses_solution(link: Link, reading: Reading) -> bool:
    """The text says that it solves the one problem before it, whose names it has; and it does not."""
    premises = [fact for fact in link.scope.of_kind(facts.Premise) if fact.property.bearing is Bearing.TO_SOLVE]
    if reading.recipe.mode is not Mode.BACKWARD or not {Cue.SOLUTION, Cue.BARE} <= {*link.cues}:
        return False
    if len(premises) > 2 and reading.recipe.premise != premises[0]:
        return False
    match reading.recipe.premise:
        case facts.Fact(f.Relation(_, f.Derivative() | f.Slope(), f.ZERO)) | facts.Fact(
            _, facts.Premise(Bearing.TO_SOLVE)
        ):
            is_posed = True
        case facts.Fact(f.Relation("=", left, right), facts.Premise(Bearing.EQUATION_ABOVE)):
            is_posed = not defining(left, right) and not has(left, f.Derivative)
        case _:
            is_posed = False
    unfolded = (form for found in reading.definitions for form in (found.subject, found.property.value))
    assert reading.recipe.premise and (problem := reading.recipe.premise.subject)
    posed = (problem, *unfolded)
    unknown = subject_of(link.sides()[0])
    if unknown and len({found for found in find(f.Symbol, problem) if found.name == unknown.name}) > 1:
        return False  # with π_2 beside π_1, it is one equation of several
    stated = variables_of(f.Row(tuple(filter(None, posed))))
    if reading.premise and isinstance(slope := reading.premise.left, Derivative):
        is_posed &= degree(slope, slope.children[1].free) > 0  # what is linear is no objective
    own = variables_of(link.sides()[1]) - conventions.IMAGINARY_UNITS
    return (
        is_posed
        and not _is_at_bound(link)
        and not reading.has(Call, Expect, Covariance)
        and own <= stated
        and (bool(own) or len(stated) == 1)
    )


def _is_at_bound(link: Link) -> bool:
    """An optimum may lie at an end of the range that the text allows."""
    limits = (limit for fact in link.scope.of_kind(facts.Bounded) for limit in fact.property.forms)
    bounds = (fact.subject for fact in link.scope.of_kind(facts.Holds))
    ends = (side for found in bounds if isinstance(found, f.Relation) and found.sign != "=" for side in found.children)
    return link.sides()[1] in (*limits, *ends) or {"[", *link.right} <= {*link.spoken}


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
