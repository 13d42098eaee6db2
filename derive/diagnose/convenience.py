"""Readings under which a relation holds, but a wrong line would hold for the same reason."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.context import facts
from derive.context.facts import Bearing, FactSource, Force
from derive.context.links import Link
from derive.context.matching import Definition
from derive.diagnose import near
from derive.diagnose.grounds import is_expansion
from derive.diagnose.trials import Convenience, Trials
from derive.elaborate.numbers import figure_of
from derive.elaborate.readings import EVIDENCED
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.evaluate import Effort, Status, search
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import all_names, find, free_names, has, is_plain, operands, signed_terms, spell, variables_of
from derive.judgement import seems_to_hold
from derive.syntax.vocabulary import ORDERS
from derive.terms import ONE, ZERO, Cases, Claim, Density, Derivative, Integral, Relation, Term, mul, zeros
from derive.terms.polynomials import degree

# Each of these makes many a common mistake true: with f a factor, f(x + y) = f(x) + f(y).
_CONVENIENT = frozenset({Choice.OTHER_CALLS, Choice.D_IS_A_NUMBER, Choice.RAISED_INDICES, Choice.SHORT_DENOMINATOR})


def convenience_of(trials: Trials, reading: Reading, is_proved: bool) -> Convenience | None:
    link = trials.link
    if reading.excuses or reading.choices & _CONVENIENT:
        return Convenience.CHOICE
    if _vanishes_by_harmonics(link, reading) or _swallows_factor(reading):
        return Convenience.CHOICE
    if reading.recipe.mode is Mode.BACKWARD and reading.recipe.premise and not reading.recipe.premise.property.settles:
        return Convenience.UNSETTLED
    if reading.recipe.mode is Mode.BACKWARD and (_has_rival_optimum(reading) or _curves_wrongly(reading)):
        return Convenience.STATIONARY
    if _loses_derivative(link, reading) or _fixes_what_varies(link, reading) or _ignores_formula(link, reading):
        return Convenience.HELD_FIXED
    if _blurs_distinction(link, reading) or _idles_prime(link, reading):
        return Convenience.IDLE_MARK
    if _commutes_capitals(link, reading) or _takes_matrix_for_number(link, reading):
        return Convenience.NUMBERS
    if _takes_vector_for_number(link, reading):
        return Convenience.NUMBERS
    if _takes_matrix_for_row(link, reading):
        return Convenience.ROW
    is_other_case = _needs_example(link, reading) or _needs_old_case(link, reading) or _joins_cases(link, reading)
    if is_other_case or _hides_slip(trials, reading):
        return Convenience.EARLIER_LINES
    if not is_proved and _misses_case(reading):
        return Convenience.UNTRIED
    return Convenience.VACUOUS if _is_vacuous(link, reading, is_proved) else None


def _swallows_factor(reading: Reading) -> bool:
    """If the logarithm of `∇ log p(x) f(x)` takes the f(x) too, the derivative kills whatever stands there."""
    return Choice.WIDE_FUNCTIONS in reading.choices and reading.has(Derivative) and bool(reading.lonely_names)


def _is_vacuous(link: Link, reading: Reading, is_proved: bool) -> bool:
    """Both sides are 0, and the author wrote no 0: by a value from another passage, or at each point that we tried."""
    mode, by_text = reading.recipe.mode, (fact for fact in reading.definitions if fact.source is FactSource.TEXT)
    is_lucky = mode is Mode.GIVEN or any(fact.force < Force.CURRENT for fact in by_text)
    is_lucky |= not is_proved and reading.has(Cases, Density)
    is_plain_equation = mode in (Mode.IDENTITY, Mode.GIVEN) and link.sign == "=" and not reading.is_up_to_constant
    if not is_lucky or not is_plain_equation or is_expansion(link, reading):
        return False
    sides = link.sides(reading.recipe.choices)
    terms = (term for side in sides for _, term in signed_terms(side))
    factors = (factor for term in terms for factor in (term.factors if isinstance(term, f.Mul) else (term,)))
    shows_zero = any(map(_is_zero, factors)) or not all(map(variables_of, sides))
    return not shows_zero and _vanishes(reading.claim.relation.left, reading)


def _misses_case(reading: Reading) -> bool:
    """No point that we tried had x = s and y = t at once, so it would hold without its `1(x = s, y = t)` too."""

    def without(term: Term) -> Term:
        match term:
            case Cases((tests, ()), (_, otherwise)) if any(test.op == "=" for test in tests):
                return otherwise
        return term.map(without)

    relation = reading.claim.relation
    if not reading.has(Cases) or relation.op != "=":
        return False
    others = (Relation("=", without(side), side) for side in relation.children)
    return any(one.left != one.right and seems_to_hold(replace(reading.claim, relation=one)) for one in others)


def _vanishes(term: Term, reading: Reading) -> bool:
    return seems_to_hold(Claim(Relation("=", term, zeros(term.shape)), reading.claim.assumptions))


def _needs_old_case(link: Link, reading: Reading) -> bool:
    """What another passage said was a case: "suppose v = 0", "about x = a", "given X = x", or another formula for f."""
    sides = [{*find(f.Symbol, side)} for side in link.sides(reading.recipe.choices)]
    by_text = [found for found in reading.definitions if found.source is FactSource.TEXT]
    for found in (found for found in by_text if found.force < Force.CURRENT):
        name, value = found.subject, found.property.value
        is_replaced = any(other.subject == name and other.force >= Force.CURRENT for other in by_text)
        if is_replaced and not isinstance(value, f.Symbol):
            return True
        if isinstance(name, f.Symbol) and _is_zero(value) and not found.property.special and name != link.sides()[0]:
            return True
        if isinstance(name, f.Symbol) and isinstance(value, f.Symbol):
            is_outcome = name.name.is_capital and name.name.letter.lower() == value.name.letter
            if is_outcome or any({name, value} <= side for side in sides):
                return True
    return False


def _joins_cases(link: Link, reading: Reading) -> bool:
    """`x = a + d` and `x = a - d` are two cases. Taken together they make d zero, and so much else true."""
    if reading.recipe.mode is not Mode.GIVEN or any(map(_is_zero, link.sides())):
        return False
    equations = [given for given in reading.claim.assumptions if given.op == "="]
    shared = (name for name in reading.claim.variables if sum(name in given.free for given in equations) > 1)
    numbers = [name for name in shared if not (name.dims or name.over or name.law or name.domain.integer)]
    sides = [side for given in equations for side in given.children if side.free]
    return bool(numbers) and len({*sides}) < len(sides) and _vanishes(mul(*numbers), reading)


def _vanishes_by_harmonics(link: Link, reading: Reading) -> bool:
    """Over whole turns many an integral is 0, whatever factor stands in it. An author who knew would write the 0."""
    if Choice.HARMONICS not in reading.choices or f.ZERO in link.sides() or not reading.has(Integral):
        return False
    return _vanishes(reading.claim.relation.left, reading)


def _needs_example(link: Link, reading: Reading) -> bool:
    left, right = (find(f.Symbol, side) for side in link.sides(reading.recipe.choices))
    in_laws = find(
        f.Symbol,
        *(law for fact in reading.facts if isinstance(fact.property, facts.Random) for law in fact.property.forms),
    )
    if any(name in right and (name in left or name in in_laws) for name in map(_pinned, reading.facts)):
        return True  # an example's value, in a line that is about any value
    if link.names_value and reading.lonely_names and link.sides()[0] in map(_pinned, reading.facts):
        return True  # a formula for a name that was 0 in one case, where its other names drop out
    # A new definition comes to the old one, and a bound is met, only with the values of another passage.
    old = sum(found.force < Force.CURRENT for found in reading.definitions)
    return not link.role.can_be_false and old > (link.sign not in ORDERS)


def _hides_slip(trials: Trials, reading: Reading) -> bool:
    leans = any(fact.source is FactSource.TEXT for fact in reading.definitions) or reading.recipe.mode is Mode.GIVEN
    rereads = bool(reading.choices - EVIDENCED - {Choice.FINITE_SUMS, Choice.IMAGINARY, Choice.HARMONICS})
    governed = all(
        fact.force is Force.GOVERNS for fact in reading.facts if isinstance(fact.property, facts.Equals | facts.Holds)
    )
    follows = reading.recipe.mode is Mode.FORWARD and not trials.link.scope.has_premise(Bearing.ROW_ABOVE)
    return ((leans and not governed) or rereads or follows) and near.is_one_keystroke_away(trials, reading)


def _has_rival_optimum(reading: Reading) -> bool:
    """The slope of a cubic is also zero at its maximum, where the text may claim its minimum."""
    slope = reading.premise and reading.premise.left
    return isinstance(slope, Derivative) and 1 < degree(slope, slope.children[1].free) < math.inf


def _curves_wrongly(reading: Reading) -> bool:
    """The text seeks a maximum of what is convex, or a minimum of what is concave."""
    slope, premise = reading.premise and reading.premise.left, reading.recipe.premise
    if not isinstance(slope, Derivative) or slope.shape or not premise or premise.property.is_maximum is None:
        return False
    curvature = Derivative(slope, slope.children[1])
    wrong = Relation(">" if premise.property.is_maximum else "<", curvature, ZERO)
    return search(Claim(wrong, reading.claim.assumptions), Effort.QUICK).status is Status.HOLDS


def _loses_derivative(link: Link, reading: Reading) -> bool:
    """By an earlier line, what is differentiated lacks the variable. Then any sign or factor before it would pass."""
    if f.ZERO in link.sides() or all(fact.source is not FactSource.TEXT for fact in reading.definitions):
        return False
    derivatives = (part for part in reading.claim.relation.walk() if isinstance(part, Derivative))
    return any(value_names(part.children[0]).isdisjoint(value_names(part.children[1])) for part in derivatives)


def _blurs_distinction(link: Link, reading: Reading) -> bool:
    """Its very point is lost on our reading: d against ∂, or a limit that passes under an integral."""
    left, right = link.sides(reading.recipe.choices)
    if isinstance(left, f.Derivative) and right == replace(left, partial=not left.partial):
        return not reading.definitions
    is_moved = Choice.FINITE_SUMS in reading.choices and _limits_outside(left) != _limits_outside(right)
    return is_moved and any(has(total, f.Limit) for kind in (f.Integral, f.Sum) for total in find(kind, left, right))


def _idles_prime(link: Link, reading: Reading) -> bool:
    """Nobody transposes a plain number, so the prime of `(3x + 1)'` is there for another reason."""
    if "'" not in (*link.left, *link.right) or any(part.shape for part in reading.claim.relation.walk()):
        return False
    return any(has(side, f.Transpose) for side in link.sides(reading.recipe.choices))


def _commutes_capitals(link: Link, reading: Reading) -> bool:
    """Nobody turns round a product of numbers for nothing, so the capitals of `BKx = KBx` may well be matrices."""
    sides = link.sides(reading.recipe.choices)
    parts = operands(*sides)
    if not all(isinstance(part, f.Add | f.Neg | f.Mul | f.Symbol) for part in parts):
        return False
    is_described = any(link.scope.of_kind(kind) for kind in (facts.Shaped, facts.Bounded, facts.Numbered))
    if is_described or reading.facts or any(name.dims for name in reading.claim.variables):
        return False
    left, right = ({pair for product in find(f.Mul, side) for pair in _in_order(product)} for side in sides)
    return any((second, first) in right - left for first, second in left)


def _takes_matrix_for_number(link: Link, reading: Reading) -> bool:
    """The text's shapes do not fit, and may be meant for other letters. But among numbers no lost transpose shows."""
    shapes = link.scope.of_kind(facts.Shaped) if Choice.OTHER_SHAPES in reading.choices else ()
    stated = (fact.subject for fact in shapes if fact.force >= Force.CURRENT and fact.property.dims)
    matrices = {symbol.name.latex for symbol in stated if is_plain(symbol) and symbol.name.is_capital}
    return any(name.name in matrices and not name.dims for name in reading.claim.variables)


def _takes_vector_for_number(link: Link, reading: Reading) -> bool:
    """A name is transposed, or bold and said to be a vector, and yet the shapes fit only if it is a number."""
    sides = link.sides(reading.recipe.choices)
    turned = (part.operand for part in find(f.Transpose, *sides))
    symbols = [operand for operand in turned if isinstance(operand, f.Symbol)]
    if Choice.OTHER_SHAPES in reading.choices:
        symbols += [symbol for symbol in find(f.Symbol, *sides) if symbol.name.is_bold]
    numbers = {name.name for name in reading.claim.variables if not name.dims and name.name in reading.guessed}
    unsaid = (symbol for symbol in symbols if not _is_said_scalar(link, symbol))
    return any({spell(symbol), spell(symbol, range(len(symbol.scripts)))} & numbers for symbol in unsaid)


def _is_said_scalar(link: Link, symbol: f.Symbol) -> bool:
    return any(not fact.property.dims for fact in link.scope.about(symbol, facts.Shaped))


def _takes_matrix_for_row(link: Link, reading: Reading) -> bool:
    """`x A x` has lost a transpose, though its shapes fit if A is a row."""
    rows = {name.name for name in reading.claim.variables if name.dims and name.dims[0] == ONE != name.dims[1]}
    columns = {name.name for name in reading.claim.variables if name.dims and name.dims[1] == ONE}
    known_rows = {fact.subject for fact in link.scope.of_kind(facts.Shaped) if fact.property.dims[:1] == (f.ONE,)}
    products = find(f.Mul, *link.sides(reading.recipe.choices)) if rows else ()
    return any(
        spell(first) in columns and spell(second) in rows and second.name.is_capital and second not in known_rows
        for product in products
        for first, second, _ in zip(product.factors, product.factors[1:], product.factors[2:], strict=False)
        if is_plain(first) and is_plain(second) and not first.name.is_capital
    )


def _in_order(product: f.Mul) -> Iterator[tuple[f.Symbol, f.Symbol]]:
    for first, second in pairwise(product.factors):
        pairs = ((one, other) for one in find(f.Symbol, first) for other in find(f.Symbol, second))
        yield from (pair for pair in pairs if all(letter.name.is_capital for letter in pair))


def _fixes_what_varies(link: Link, reading: Reading) -> bool:
    """After "each point has its own weight w", a w that one side sums and the other does not is no common factor."""
    if not (hints := [fact for fact in link.scope.of_kind(facts.Varies) if fact.force > Force.LAPSED]):
        return False
    left, right = sides = link.sides(reading.recipe.choices)
    variables = {by for rate in find(f.Derivative, *sides) for by in rate.by}
    variables |= {point for slope in find(f.Slope, *sides) for point in slope.call.arguments}
    constants = {found.name for found in reading.claim.variables if not found.over and not found.law}
    fixed = (fact for fact in hints if is_plain(fact.subject) and fact.subject.name.latex in constants)
    return any(
        fact.subject not in variables and _is_acted_on(fact, left) != _is_acted_on(fact, right) for fact in fixed
    )


def _ignores_formula(link: Link, reading: Reading) -> bool:
    """After `w = 1/x_i`, w does not pass through a sum over i. Nor is x̄ constant in x_1 after `x̄ = Σ x_j / n`."""
    sides = link.sides(reading.recipe.choices)
    if not any(has(side, f.Binder, f.Derivative) for side in sides):
        return False
    unfolded = {found.subject for found in reading.definitions}
    for formula in link.scope.of_kind(facts.Equals):
        if is_plain(name := formula.subject) and name not in unfolded and name.name.bare not in conventions.RESPONSES:
            left, right = (name in find(f.Symbol, *_bodies_along(formula, side)) for side in sides)
            if left != right:
                return True
    return False


def _bodies_along(formula: Definition, side: Form) -> Iterator[Form]:
    """What is summed, integrated or differentiated by a name of the formula's own."""
    own = free_names(formula.property.value) - all_names(filter(None, [formula.subject]))
    is_general = formula.force >= Force.CURRENT
    for total in find(f.Binder, side):
        is_own = is_plain(total.variable) and total.variable.span and total.variable.name in own
        if is_own and (is_general or isinstance(total, f.Integral)):
            yield total.body
    for rate in find(f.Derivative, side) if is_general and has(formula.property.value, f.Sum) else ():
        if rate.body != formula.subject and any(
            isinstance(by, f.Symbol) and by.scripts and by.name in own for by in rate.by
        ):
            yield rate.body


def _is_acted_on(fact: facts.Fact[facts.Varies], side: Form) -> bool:
    """The name stands under a sum, a derivative or the like that it may not pass through."""
    along = {symbol.name for symbol in fact.property.along}
    bodies = [rate.body for rate in find(f.Derivative, side) if not along or along & all_names(filter(None, rate.by))]
    if not along:
        bodies += [total.body for total in find(f.Binder, side) if total.variable != fact.subject]
        bodies += [limit.body for limit in find(f.Limit, side) if limit.variable != fact.subject]
        bodies += [mean.body for mean in find(f.Expect, side)]
    return fact.subject in find(f.Symbol, *bodies)


def _limits_outside(side: Form) -> int:
    return sum(has(limit, f.Integral, f.Sum) for limit in find(f.Limit, side))


def _pinned(fact: facts.Fact) -> Form | None:
    """The name to which a fact gives a special value."""
    match fact.property, fact.subject:
        case facts.Equals(value), _ if fact.force is Force.GOVERNS and variables_of(value):
            return None  # "for a gas with V = nRT/P"
        case facts.Equals(value, special), name if special or (_is_figure(value) and fact.source is FactSource.TEXT):
            return name
        case facts.Premise() | facts.Holds(), f.Relation("=", name, value) if not variables_of(value):
            return name
    return None


def _is_figure(value: Form) -> bool:
    return bool(figure_of(value)) or _is_zero(value)


def _is_zero(form: Form) -> bool:
    return form == f.ZERO or (is_plain(form) and form.name in conventions.ZEROS)
