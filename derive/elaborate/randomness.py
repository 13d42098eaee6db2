"""Which undeclared names are random, and what the text says of their laws, moments and independence."""

from __future__ import annotations

import re
from collections.abc import Set

from derive.context import facts
from derive.context.facts import Fact, FactSource, Force
from derive.elaborate import clues
from derive.elaborate.elaborator import Elaborator, Surroundings
from derive.elaborate.inference import Clue
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Accent
from derive.forms.queries import all_names, find, has, head_symbol, is_matrix_like, key_of
from derive.terms import (
    Add,
    Covariance,
    Div,
    Expect,
    Law,
    Member,
    Mul,
    Named,
    Relation,
    Sum,
    Term,
    Transpose,
    Var,
    add,
    apply,
    div,
    mul,
    sub,
    variables,
)
from derive.terms.polynomials import degree

AVERAGED = Clue[frozenset[f.Symbol]]("the undeclared symbols that stand inside the relation's expectations")


def measure_of(elaborate: Elaborator, symbol: f.Symbol) -> str:
    """Notes where the symbol stands. If it is random there under another law than its own, that law's label."""
    averaging, key, inference = elaborate.here.averaging, key_of(symbol), elaborate.inference
    if averaging is None or key in averaging.fixed:
        if averaging or not elaborate.here.in_call:
            inference.note(clues.OUTSIDE, key)
        return ""
    inference.note(clues.INSIDE, key)
    inference.collect(AVERAGED, None, symbol)
    if inference.shows(clues.CONDITIONED, key):
        return averaging.subscript + averaging.condition or r"\cdot"
    is_own = not averaging.condition and inference.get(clues.USUAL_MEASURE) == averaging.subscript
    return "" if is_own or not is_random(elaborate, symbol) else averaging.subscript + averaging.condition or r"\cdot"


def is_random(elaborate: Elaborator, symbol: f.Symbol, anywhere: bool = False) -> bool:
    """Random names are those that the text calls so, and those that stand only inside expectations."""
    key, name, inference = key_of(symbol), symbol.name, elaborate.inference
    if not inference.shows(clues.INSIDE, key) or (anywhere and inference.shows(clues.CONDITIONED, key)):
        return False
    if elaborate.believes(symbol, facts.Random):
        inference.note(clues.SAID_RANDOM)
        return True
    if not inference.shows(clues.OUTSIDE, key) and (
        is_averaged_alone(elaborate, symbol) or _is_past(elaborate, symbol)
    ):
        return True
    matrices = inference.shows(clues.MATRICES)
    is_estimator = Accent.HAT in name.accents and any(
        found.body == symbol for found in find(f.Expect, *elaborate.sides)
    )
    usual = (name in conventions.RANDOM and not matrices) or is_estimator or _keeps_variance(elaborate, symbol)
    is_coefficient = name.is_capital and name.bare not in conventions.RANDOM and matrices
    if usual or name in conventions.SCALES or is_coefficient or inference.shows(clues.OUTSIDE, key):
        return usual
    is_beside_capital = not all_names(elaborate.sides).isdisjoint(conventions.RANDOM)
    kin = (other for other in find(f.Symbol, *elaborate.sides) if other.name in conventions.SELDOM_RANDOM)  # aθ + b
    may_be_fixed = is_beside_capital or any(inference.shows(clues.OUTSIDE, key_of(other)) for other in kin)
    if name in conventions.SELDOM_RANDOM and may_be_fixed and elaborate.chooses(Choice.FIXED_COEFFICIENTS):
        return False
    is_only_one_said = inference.shows(clues.SAID_RANDOM) and not _is_statistic(elaborate, symbol)
    return not (is_only_one_said and elaborate.chooses(Choice.LAWS))


def _is_past(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """The x_{t-1} of a random `x_t = φ x_{t-1} + w_t` is as random as x_t is."""
    heads = (found.subject for found in elaborate.unfolded if found.property.recurs)
    return any(isinstance(head, f.Symbol) and head.name == symbol.name for head in heads)


def _keeps_variance(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """Nobody carries the variance of a constant from one side to the other. Any sign before it would pass."""
    variances = (find(f.Covariance, side) for side in elaborate.sides)
    return len(elaborate.sides) > 1 and all(any(one.left == one.right == symbol for one in side) for side in variances)


def is_averaged_alone(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """As the N of `E[N² | X]` is. Were it a constant, E[NY] = E[N] E[Y] would pass. But Var(c) = 0 is meant for one."""
    moments: list[f.Expect | f.Covariance] = [*find(f.Expect, *elaborate.sides), *find(f.Covariance, *elaborate.sides)]
    return any(
        {*find(f.Symbol, argument)} == {symbol} and not has(argument, f.Call, f.Density)
        for moment in moments
        if moment.given or symbol.name not in conventions.SELDOM_RANDOM
        for argument in ((moment.body,) if isinstance(moment, f.Expect) else (moment.left, moment.right))
    )


def _is_statistic(elaborate: Elaborator, symbol: f.Symbol) -> bool:
    """Such as the X̄ of random X_i."""
    kin = (other for other in find(f.Symbol, *elaborate.sides) if other.name == symbol.name.without(Accent.BAR))
    return any(elaborate.believes(other, facts.Random) for other in kin)


def stated_law(elaborate: Elaborator, symbol: f.Symbol) -> Fact[facts.Random] | None:
    """The latest that the text gives the symbol, if this reading takes the text's laws."""
    laws = [fact for fact in elaborate.said(symbol, facts.Random) if fact.property.law]
    latest = min(
        laws, key=lambda fact: bool(fact.property.given), default=None
    )  # a posterior leaves the prior as it is
    latest = latest or _by_two_moments(elaborate, symbol)
    if latest is None or _averages_under_q(elaborate) or not elaborate.chooses(Choice.LAWS):
        return None
    if latest.property.given and _names_random_parameter(elaborate, latest):
        return None
    elaborate.use(latest)
    elaborate.record.tentative |= latest.force < Force.CURRENT or latest not in laws[:1] and bool(laws)
    # A parameter with a law of its own is averaged over too, unless the relation holds it fixed by naming it.
    for parameter in set(find(f.Symbol, *latest.property.forms)) - set(find(f.Symbol, *elaborate.sides)):
        if elaborate.believes(parameter, facts.Random):
            elaborate.inference.note(clues.INSIDE, key_of(parameter))
    return latest


def _averages_under_q(elaborate: Elaborator) -> bool:
    """The law that the text gives z is its p(z). Under E_q it has another."""
    return any(re.search(r"\bq(?![a-z])", found.measure) for found in find(f.Expect, *elaborate.sides))


def _by_two_moments(elaborate: Elaborator, symbol: f.Symbol) -> Fact[facts.Random] | None:
    """A normal vector stands in for any with the stated mean and covariance. See `require_two_moments_suffice`."""
    said = {fact.property.is_mean: fact for fact in reversed(elaborate.said(symbol, facts.HasMoment, Force.CURRENT))}
    if len(said) < 2 or not is_matrix_like(spread := said[False].property.value):
        return None
    elaborate.use(said[True])
    law = f.Law("Normal", (said[True].property.value, spread))
    return Fact(said[False].subject, facts.Random(law), FactSource.CONVENTION, origin=said[False].origin)


def has_stand_in(elaborate: Elaborator) -> bool:
    guessed = (fact for fact in elaborate.record.facts if fact.source is FactSource.CONVENTION)
    return any(isinstance(fact.property, facts.Random) for fact in guessed)


def require_two_moments_suffice(elaborate: Elaborator, relation: Relation) -> None:
    if not has_stand_in(elaborate):
        return
    random = frozenset(name for name in variables(relation) if name.law)
    moments = (part for part in relation.walk() if isinstance(part, Expect | Covariance))
    if any(sum(degree(child, random) for child in part.children) > 2 for part in moments):
        raise ReadingError("it needs more than a mean and a covariance", Reason.NEEDS_CONTEXT)
    elaborate.record.notes["a law enters only by its mean and covariance"] = None


def _names_random_parameter(elaborate: Elaborator, law: Fact[facts.Random]) -> bool:
    """With a prior on θ, `Var(k) = nθ(1 - θ)` is true only given θ, which it does not say."""
    moments = find(f.Expect, *elaborate.sides) + find(f.Covariance, *elaborate.sides)
    outside = set(find(f.Symbol, *elaborate.sides)) - set(find(f.Symbol, *moments))
    parameters = outside.intersection(find(f.Symbol, *law.property.forms)) if moments else ()
    return any(fact.property.law for parameter in parameters for fact in elaborate.said(parameter, facts.Random))


def independence(elaborate: Elaborator, symbol: f.Symbol) -> Fact[facts.Independent] | None:
    """The fact that makes it independent of every other random name of the relation."""
    averaged = sorted(elaborate.inference.get(AVERAGED) or (), key=repr)
    others = [other for other in averaged if other.name != symbol.name and is_random(elaborate, other)]
    said = elaborate.said(symbol, facts.Independent, Force.CURRENT)
    theirs = elaborate.said(others[0], facts.Independent, Force.CURRENT) if len(others) == 1 else []
    own = (fact for fact in said if {other.name for other in others} <= set(fact.property.group))
    is_built = any(found.subject in (symbol, *others) for found in elaborate.scope.definitions)  # perhaps of the noise
    return next(own, None) or next((fact for fact in (*said, *theirs) if fact.property.of_all and not is_built), None)


def are_all_independent(elaborate: Elaborator, names: Set[str]) -> bool:
    """Whether this reading takes the text's word that the events or variables with these small letters are."""
    for fact in elaborate.scope.of_kind(facts.Independent):
        group = {name.latex.lower() for name in fact.property.group}
        if len(names) > 1 and names <= group and fact.force >= Force.CURRENT and fact.source is FactSource.TEXT:
            return elaborate.chooses(Choice.INDEPENDENCE) and bool(elaborate.use(fact))
    return False


def unnamed_law(elaborate: Elaborator, symbol: f.Symbol) -> Law:
    if (said := independence(elaborate, symbol)) and elaborate.chooses(Choice.INDEPENDENCE):
        return Law("iid" if elaborate.use(said).identically and symbol.scripts else "independent")
    if said or elaborate.scope.speaks_of(facts.Topic.DEPENDENCE) or _keeps_covariance(elaborate):
        return Law("any")
    return Law(
        ("iid" if symbol.scripts else "independent") if elaborate.chooses(Choice.UNSTATED_INDEPENDENCE) else "any"
    )


def _keeps_covariance(elaborate: Elaborator) -> bool:
    """An author who adds Cov(X, Y) to the result does not take the two for independent."""
    left, right = ([one for one in find(f.Covariance, side) if one.left != one.right] for side in elaborate.sides)
    return not left and len(right) == 1 and isinstance(elaborate.sides[1], f.Add)


def with_stated_moments(elaborate: Elaborator, symbol: f.Symbol, random: Term) -> Term:
    """A variable of any law, shifted and scaled to the stated mean and variance: m + s (X - E X) / sd(X)."""
    said = {fact.property.is_mean: fact for fact in reversed(elaborate.said(symbol, facts.HasMoment, Force.CURRENT))}
    if not said or not elaborate.chooses(Choice.LAWS):
        return random
    with elaborate.within(Surroundings(elaborate.here.bound)):
        moments = {is_mean: elaborate(fact.property.value) for is_mean, fact in said.items()}
    mean, variance, deviation = moments.get(True), moments.get(False), sub(random, Expect(random))
    if variance and not variance.shape and not random.shape:
        elaborate.use(said[False])
        deviation = mul(apply("sqrt", div(variance, Covariance(random, random))), deviation)
    if mean and (mean.shape == random.shape or not mean.free):
        elaborate.use(said[True])
        return add(mean, deviation) if mean.shape == random.shape else deviation
    return add(Expect(random), deviation)


def presume_independence(elaborate: Elaborator, relation: Relation) -> None:
    """To the judges a named law makes its variable independent of all others. The text may not have said so."""
    averaged = [symbol for symbol in elaborate.inference.get(AVERAGED) or () if is_random(elaborate, symbol)]
    named = [fact for fact in elaborate.record.facts if isinstance(fact.property, facts.Random) and fact.property.law]
    subjects = {head.name for fact in named if fact.subject and (head := head_symbol(fact.subject))}
    lawful = [symbol for symbol in sorted(averaged, key=repr) if symbol.name in subjects]
    if lawful and any(map(_mixes_random, relation.walk())):
        for said in (independence(elaborate, symbol) for symbol in lawful):
            if said:
                elaborate.use(said)
            else:
                elaborate.record.presumed.add(Choice.UNSTATED_INDEPENDENCE)


def _mixes_random(term: Term) -> bool:
    """Its value may depend on how its random variables depend on each other."""
    if isinstance(term, Add | Sum | Expect | Relation | Named | Member):
        return False
    parts = [random for child in term.children if (random := _random_parts(child))]
    if isinstance(term, Mul | Div | Transpose) and len(parts) < 2:
        return False
    sums = any(isinstance(part, Sum) and _random_parts(part) for part in term.walk())
    return bool(parts) and (sums or len(frozenset().union(*parts)) > 1)


def _random_parts(term: Term) -> frozenset[Term]:
    if isinstance(term, Var | Member):
        return frozenset({term} if (term.family if isinstance(term, Member) else term).law else ())
    return (
        frozenset() if isinstance(term, Expect | Covariance) else frozenset().union(*map(_random_parts, term.children))
    )
