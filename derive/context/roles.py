"""What a link is for, which is decided before asking whether it holds."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.context import facts
from derive.context.chains import JoinedChain, Order
from derive.context.clauses import Cue, Mood
from derive.context.equations import tells_of_constant
from derive.context.facts import FactSource, Force
from derive.context.links import Role
from derive.context.matching import Definition, bind, defining
from derive.context.premises import solves_for_name
from derive.context.quotations import is_quoted
from derive.context.scope import Scope
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import find, has, head_symbol, is_plain, subject_of, variables_of
from derive.forms.transforms import is_table_entry
from derive.syntax import vocabulary as v

COMPARED = frozenset(v.COMPARISONS) | {":=", "=:", r"\approx", r"\propto", r"\leftarrow"}
_LONG_FORMULA = 12  # words
_GOING_ON = frozenset({Cue.BARE, Cue.RESULT, Cue.RESTATING, Cue.WORKING})
_CASE_FOLLOWS = re.compile(r"@\d+,? +(?:(?:for|in|on) (?:the|an?)|otherwise)\b")
_SUPPOSED = (Mood.GIVEN, Mood.CASE, Mood.POSED, Mood.DENIED)


def opens_chain(chain: JoinedChain, place: int) -> bool:
    return place == 0 or chain.signs[place - 1].text not in COMPARED


def named_by(chain: JoinedChain, place: int) -> Form | None:
    """The name to which the link gives a value, if it opens its chain with one."""
    left, right = chain.forms[place : place + 2]
    found = defining(left, right or f.ZERO) if left and opens_chain(chain, place) else None
    is_equation = chain.signs[place].text in ("=", ":=", r"\equiv")
    constant = is_plain(left) and left.name in conventions.CONSTANTS and chain.mood not in _SUPPOSED
    if is_plain(left) and right and left.name in conventions.EULER | {conventions.PI}:
        constant &= tells_of_constant(left, right)
    return found[0] if found and is_equation and not constant else None


def role_of(chain: JoinedChain, place: int, scope: Scope, cues: Sequence[Cue]) -> Role:
    sign, named = chain.signs[place], named_by(chain, place)
    if chain.order is Order.CHECK or not scope.admits(FactSource.TEXT):
        return Role.ASSERTION
    if is_quoted(chain.statement.sentence) and not (named and chain.mood in _SUPPOSED):
        return Role.QUOTATION
    if sign.text in (":=", "=:"):
        return Role.DEFINITION
    if _sets_condition(chain, place) and not _gives_derivative(chain, place, scope):
        return Role.DEFINITION if named and chain.mood is Mood.GIVEN else Role.CONDITION
    if named:
        return Role.ASSERTION if _is_result(chain, named, scope, cues) else Role.DEFINITION
    if opens_chain(chain, place):
        return Role.ASSERTION
    return Role.DEFINITION if _names_result(chain, place, scope) else Role.STEP


def _sets_condition(chain: JoinedChain, place: int) -> bool:
    statement, sign, (left, right) = chain.statement, chain.signs[place], chain.forms[place : place + 2]
    last = place == len(chain.signs) - 1
    if sign.text == "=" and ("!" in sign.note or _lists_range(chain.sides[place + 1].texts)):
        return True
    if sign.text == "=" and right == f.ZERO and any(isinstance(side, f.Derivative | f.Slope) for side in chain.forms):
        return True
    if sign.text not in ("=", r"\equiv", r"\approx", r"\propto") and not statement.is_displayed:
        short = min(len(side.words) for side in chain.sides[place : place + 2]) == 1
        return short or chain.mood in _SUPPOSED  # `x > 0` in the running text says where x lies
    if chain.mood in _SUPPOSED:
        is_row = statement.chain.opens_row[place - chain.inherited] and bool(right and variables_of(right))
        has_names = any(side and variables_of(side) for side in (left, right))
        if chain.mood is Mood.CASE and statement.is_displayed and not has_names and left and right:
            return False  # numbers alone make no case
        if isinstance(left, f.Symbol) and isinstance(right, f.Number) and not statement.is_displayed:
            return last and isinstance(chain.forms[0], f.Symbol)  # "when a = b = 1"
        return last and (len(chain.signs) == 1 or (chain.mood is Mood.POSED and has_names and not is_row))
    return (
        len(chain.signs) == 1
        and bool(left)
        and any(test(chain) for test in (_is_solved_next, _is_one_of_cases, _is_other_case))
    )


def _lists_range(words: Sequence[str]) -> bool:
    """As in `i = 1, …, n`."""
    return bool(words) and words[0].isdigit() and r"\dots" in words and words[words.index(r"\dots") - 1] == ","


def _is_one_of_cases(chain: JoinedChain) -> bool:
    """Its row is `A ⇔ B`, like the row above, and nothing leads from that one to it."""
    above, below = chain.previous, chain.following
    if not above or not below or not above.statement.formula is chain.statement.formula is below.statement.formula:
        return False
    leads = [other.statement.chain.lead for other in (above, chain, below)]
    return leads[0] == leads[2] and leads[0] in v.IMPLICATIONS and not leads[1]


def _is_other_case(chain: JoinedChain) -> bool:
    """As the second is in "w ∝ a for the treated, and w ∝ b for the rest"."""
    statement = chain.statement
    earlier = (other for other in statement.sentence.statements if other.number < statement.number and other.signs)
    is_again = any(other.sides[0].texts == statement.sides[0].texts for other in earlier)
    return is_again and bool(_CASE_FOLLOWS.match(statement.sentence.text, statement.place))


def _gives_derivative(chain: JoinedChain, place: int, scope: Scope) -> bool:
    """ "We need ∂k/∂l = …" states that of a function defined above, in that function's own names."""
    left, right = chain.forms[place : place + 2]
    if not isinstance(left, f.Derivative) or not right or len(chain.sides[place + 1].words) < _LONG_FORMULA:
        return False
    own = (
        found for found in scope.definitions if found.subject and head_symbol(found.subject) == head_symbol(left.body)
    )
    is_last = place + 1 == len(chain.signs)
    return is_last and any(variables_of(right) == variables_of(found.property.value) for found in own)


def _is_solved_next(chain: JoinedChain) -> bool:
    """The next statement gives one of its names a number, as after an equation that was solved."""
    match chain.following.forms if chain.following else None:
        case [f.Symbol(name), *_, value] if value and not variables_of(value) and chain.following:
            near = chain.following.statement.sentence in (chain.statement.sentence, chain.statement.sentence.following)
            both = all(side and name in variables_of(side) for side in chain.forms)
            return near and both and chain.following.mood is Mood.ASSERTED
    return False


def _is_result(chain: JoinedChain, named: Form, scope: Scope, cues: Sequence[Cue]) -> bool:
    """A second equation for a name is a new definition, unless the text or the layout ties it to the first."""
    value = chain.forms[1]
    if value and is_table_entry(named, value):
        return True
    if isinstance(named, f.Slope) or (value and has(value, f.Remainder) and isinstance(named, f.Call)):
        return True
    if isinstance(named, f.Call) and named.function.name.order:
        whole = f.Symbol(named.function.name.undifferentiated, named.function.scripts)
        return any(isinstance(found.subject, f.Call) and found.subject.function == whole for found in scope.definitions)
    if isinstance(named, f.Symbol) and named.name.undifferentiated != named.name:
        function = f.Symbol(named.name.undifferentiated, named.scripts)
        if Cue.CONCLUDING in cues and any(bind(fact, function) is not None for fact in scope.definitions):
            return True
    earlier = [fact for fact in scope.definitions if bind(fact, named) is not None and fact.force >= Force.CURRENT]
    if isinstance(named, f.Call):
        general = all(subject_of(argument) for argument in named.arguments)
        if not general or any(fact.subject != named for fact in earlier):
            return bool(earlier) or named.function.name in conventions.PROBABILITIES or has(named, f.Law)
        if (
            value
            and named.function.name in conventions.PROBABILITIES & variables_of(value)
            and (Cue.RESULT in cues or not has(value, f.Binder))
        ):
            return True
    if value and not variables_of(value) and any(_is_evaluated(fact, scope) for fact in earlier[:1]):
        return True
    if isinstance(value, f.Table) and isinstance(chain.forms[0], f.Pow) and earlier:
        return True  # a power of a matrix that is known
    if (
        value
        and {Cue.RESULT, Cue.BARE} <= {*cues}
        and any(solves_for_name(named, value, found) for found in scope.of_kind(facts.Premise))
    ):
        return True
    declared = isinstance(named, f.Symbol) and scope.about(named, facts.Equals)[:1]
    if declared and declared[0].source is FactSource.DIRECTIVE:
        return True
    is_new_objective = Cue.AFRESH in cues and bool(earlier)  # "equivalently, we minimise L = …"
    if (Cue.SOLUTION in cues and not is_new_objective) or chain.statement.chain.lead in v.IMPLICATIONS:
        return True
    tied = Cue.RESTATING in cues or Cue.WORKING in cues or (Cue.RESULT in cues and not chain.statement.after_boundary)
    return tied and Cue.AFRESH not in cues and (bool(earlier) or Cue.WORKING in cues)


def _is_evaluated(formula: Definition, scope: Scope) -> bool:
    """This very sentence gives each of its names a number."""
    given = (found for found in scope.definitions if found.force is Force.GOVERNS)
    known = {found.subject for found in given if not variables_of(found.property.value) and found.subject}
    own = {symbol for symbol in find(f.Symbol, formula.property.value) if variables_of(symbol)}
    return bool(own) and own <= known


def redefines(chain: JoinedChain, named: Form | None, scope: Scope, cues: Sequence[Cue]) -> bool:
    statement = chain.statement
    if not named or chain.mood is not Mood.ASSERTED or Cue.AFRESH in cues or statement.after_boundary:
        return False
    if chain.previous and chain.previous.forms[0] == chain.forms[0] and _GOING_ON.isdisjoint(cues):
        return False  # "the left sum is S = …, the right one S = …"
    return statement.is_displayed and any(
        fact.subject == named and fact.force >= Force.CURRENT for fact in scope.definitions
    )


def _names_result(chain: JoinedChain, place: int, scope: Scope) -> bool:
    """`... = L(q)` at the end of a chain introduces L, if nothing has yet."""
    right = chain.forms[place + 1]
    if place + 1 < len(chain.signs) or chain.signs[place].text != r"\equiv" or not isinstance(right, f.Symbol | f.Call):
        return False
    return all(bind(fact, right) is None for fact in scope.definitions)
