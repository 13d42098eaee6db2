"""The conditions that a stated solution can be put back into: a differential equation, a recurrence, a constraint."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context.announcements import only_announces
from derive.context.chains import JoinedChain
from derive.context.clauses import Cue, Mood, phrase, words_between
from derive.context.facts import Bearing, Equals, Fact, FactSource, Premise
from derive.context.premises import ends_of, is_starred, repeats_root, unknown_of
from derive.context.statements import Sentence
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import names
from derive.forms.notation.positions import linear
from derive.forms.queries import (
    all_names,
    find,
    has_exponential,
    head_symbol,
    is_plain,
    label_of,
    names_in,
    operands,
    rewrite,
    spell,
    variables_of,
)
from derive.syntax.vocabulary import ORDERS

# These solve only a part of the problem, or another one.
_PARTIAL = phrase(r"homogeneous|complementary|particular|trial|ansatz|try|guess|steady|equilibrium|transient|form")
MULTIPLIERS = names(r"\lambda \mu \nu")
_UNROLLS = phrase(r"induction|iterat\w+|unroll\w*|recursively|repeated\w*|closed[- ]form|explicit\w*")
_SO = re.compile(r"\bso(?: that)?\W*$")
_EIGENVALUES = re.compile(
    r"\b(?:its|the|has|with)(?: two| three)? eigenvalues(?: of @\d+)?(?: are)?(?:\W|@\d+|and)*$", re.IGNORECASE
)


def conditions_of(
    chain: JoinedChain,
    named: Form | None,
    cues: Sequence[Cue],
    earlier: Sequence[JoinedChain],
    later: Sequence[JoinedChain],
) -> list[Fact]:
    statement = chain.statement
    if not named:
        return list(_of_ansatz(chain, earlier))
    if chain.mood not in (Mood.ASSERTED, Mood.REASON):
        return []
    near = earlier[::-1]
    is_solution = Cue.SOLUTION in cues or bool(_UNROLLS.search(statement.lead))
    concludes = Cue.CONCLUDING in cues or (bool(_SO.search(statement.lead)) and not _has_range(statement.sentence))
    is_solution |= concludes and any(other.statement.sentence is statement.sentence for other in near)
    found = list(_of_evolution(named, chain, near)) if is_solution and not _PARTIAL.search(statement.lead) else []
    if isinstance(named, f.Symbol) and not {Cue.SOLUTION, Cue.CONCLUDING}.isdisjoint(cues):
        found += (
            *_of_joint_solution(named, chain, near, later),
            *(_of_eigenvalue(named, chain, near) if Cue.BARE in cues else ()),
        )
    if isinstance(named, f.Symbol) and is_starred(named) and Cue.BARE in cues:
        found += _optimal_value(named, near)
    return found


def _has_range(sentence: Sentence) -> bool:
    return any(sign in ORDERS for statement in sentence.statements for sign in statement.signs)


def _premise(equations: Sequence[f.Relation], premise: Premise, origin: JoinedChain) -> Fact:
    left, right = (f.Row(tuple(found.children[side] for found in equations)) for side in (0, 1))
    return Fact(f.Relation("=", left, right), premise, origin=origin.statement.number)


def _of_evolution(named: Form, chain: JoinedChain, near: Sequence[JoinedChain]) -> Iterator[Fact]:
    """The latest equation that differentiates the name or steps its index, and the values that it starts from."""
    head, value = head_symbol(named), chain.forms[1]
    equations = [(other, found) for other in near if (found := ends_of(other)) and found.sign == "="]
    if not head or not value or _evolves(head, f.Relation("=", named, value)):
        return
    if not (law := next((pair for pair in equations if _evolves(head, pair[1])), None)):
        return
    values = (
        (side, other.forms[-1])
        for other, _ in equations
        if set(other.statement.signs) == {"="}
        for side in other.forms[:-1]
    )
    starts = [f.Relation("=", side, start) for side, start in values if side and start and _is_start(named, side)]
    starts = list({found.left: found for found in reversed(starts)}.values())
    free = (variables_of(value) - names_in(law[1]) - {*conventions.VARIABLES, *names_in(named)}) | {head.name}
    constants = {symbol for symbol in find(f.Symbol, value) if symbol.name in free}
    shown = {part for part in operands(value) if isinstance(part, f.Call | f.Slope) and _is_start(named, part)}
    settles = len(starts) + len(constants) + len(shown) >= _order(head, law[1]) and not _repeats_mode(value, constants)
    yield _premise([law[1], *starts], Premise(Bearing.EVOLUTION, settles), law[0])


def _of_ansatz(chain: JoinedChain, earlier: Sequence[JoinedChain]) -> Iterator[Fact]:
    """ "Putting y = e^{rx} gives r² + r = 0" says when that solves the differential equation above."""
    match earlier[-2:], ends_of(chain):
        case [above, guess], f.Relation("=") as own if guess.mood in (Mood.GIVEN, Mood.REASON, Mood.ASSERTED):
            tried, equation = ends_of(guess), ends_of(above)
            if not tried or not equation or not (head := head_symbol(tried.left)) or head.name in names_in(own):
                return
            is_its_rate = has_exponential(tried.right) and not variables_of(tried.right).isdisjoint(variables_of(own))
            if not is_its_rate or chain.signs[1:] or isinstance(tried.left, f.Slope) or not _evolves(head, equation):
                return
            if any(_evolves(head, rival) for rival in filter(None, map(ends_of, earlier[-3:-2]))):
                return  # the words may point to either
            if only_announces(words_between(above.statement, chain.statement)):
                residue = f.Relation("=", f.Div(f.less(*equation.children), tried.left), f.ZERO)
                yield Fact(residue, Premise(Bearing.ANSATZ), origin=above.statement.number)


def _order(head: f.Symbol, equation: f.Relation) -> int:
    """How many constants its general solution has, at least."""
    own = [found for found in find(f.Symbol, equation) if found.name.undifferentiated == head.name]
    places = (script.value for found in own for script in found.scripts if script.value and names_in(script.value))
    offsets = [linear(place).get(f.ONE, 0) for place in places] or [0]
    return max(
        1,
        max(offsets) - min(offsets),
        len({found.scripts for found in own if all_names(found.scripts)}) - 1,
        len(_points(head, equation)) - 1,
        *(found.name.order for found in own),
        *(found.order for found in find(f.Slope, equation) if head_symbol(found) == head),
        *(len(found.by) for found in find(f.Derivative, equation) if head_symbol(found.body) == head),
    )


def _points(head: f.Symbol, equation: f.Relation) -> set[tuple[Form, ...]]:
    """Where the function is taken, other than at a number: n and n - 1, in `T(n) = T(n - 1) + T(0)`."""
    return {call.arguments for call in find(f.Call, equation) if call.function == head and all_names(call.arguments)}


def _repeats_mode(value: Form, constants: set[f.Symbol]) -> bool:
    """`A e^t + B e^t` has only one constant in effect."""
    alike = rewrite(value, lambda part: f.ONE if part in constants else None)
    return any(len(set(total.children)) < len(total.children) for total in find(f.Add, alike))


def _evolves(head: f.Symbol, equation: f.Relation) -> bool:
    symbols = [part for part in equation.walk() if isinstance(part, f.Symbol)]
    if head.scripts and head.scripts[0].letter in conventions.INDICES:
        members = {found.scripts for found in symbols if found.name == head.name and all_names(found.scripts)}
        return len(members) > 1
    points = _points(head, equation)
    if len(points) > 1 and len(set(map(all_names, points))) == 1:
        return True
    rates = [*(found.body for found in find(f.Derivative, equation)), *find(f.Slope, equation)]
    is_marked = any(found.name.order and found.name.undifferentiated == head.name for found in symbols)
    return is_marked or head in map(head_symbol, rates)


def _is_start(named: Form, side: Form) -> bool:
    """`x(0)`, `ẋ(0)`, `a_0` or `a_N`."""
    head, symbol = head_symbol(named), head_symbol(side)
    assert head
    points = (side.call if isinstance(side, f.Slope) else side).children[1:] if symbol != side else side.children
    is_own = symbol is not None and symbol.name.undifferentiated == head.name
    return is_own and bool(points) and all(name.is_capital for name in all_names(points))


def _of_joint_solution(
    named: f.Symbol, chain: JoinedChain, near: Sequence[JoinedChain], later: Sequence[JoinedChain]
) -> Iterator[Fact]:
    """With its siblings in `A = 1, B = 2`, it may solve the equations above, or make their Lagrangian stationary."""
    beside = [other for other in (*near, *later) if other.statement.formula is chain.statement.formula]
    siblings = [found for other in beside if (found := ends_of(other)) and isinstance(found.left, f.Symbol)]
    unknowns = [unknown_of(symbol) for symbol in find(f.Symbol, named, *(found.left for found in siblings))]
    above = [other for other in near if other not in beside and other.statement.formula.display]
    if not siblings or not above or len(set(unknowns)) < len(unknowns):
        return
    rows = (ends_of(other) for other in above if other.statement.formula is above[0].statement.formula)
    equations = [found for found in rows if found and found.sign == "="]
    match equations:
        case [f.Relation(_, f.Symbol() | f.Call() as name, value)] if name not in unknowns:
            multipliers = [found for found in find(f.Symbol, value) if found.name in MULTIPLIERS]
            varied = dict.fromkeys((*unknowns, *multipliers[:1]))
            equations = [f.Relation("=", f.Derivative(value, (unknown,)), f.ZERO) for unknown in varied]
        case _:
            equations = [
                f.Relation("=", found.right, f.ZERO) if isinstance(found.left, f.Derivative) else found
                for found in equations
            ]
    bodies = [found.body for found in find(f.Derivative, *equations)] or equations
    if set(unknowns) <= set(find(f.Symbol, *bodies)):
        yield _premise([*equations, *siblings], Premise(Bearing.JOINT), above[0])


def _of_eigenvalue(named: f.Symbol, chain: JoinedChain, near: Sequence[JoinedChain]) -> Iterator[Fact]:
    lead, sentence = chain.statement.lead, chain.statement.sentence
    above = next((other for other in near if other.statement.sentence is not sentence or _has_table(other)), None)
    if not above or not _has_table(above) or not _EIGENVALUES.search(lead):
        return
    mentions = [found for found in sentence.statements if not found.signs]
    matrix, root = above.forms[-1], f.Symbol(named.name)
    if matrix and all(found.sides[0].texts == above.sides[0].texts for found in mentions) and is_plain(root):
        characteristic = f.Det(f.less(matrix, f.Mul((root, f.symbol(r"\mathbf{I}")))))
        premise = Premise(Bearing.TO_SOLVE, settles=not repeats_root(chain))
        yield Fact(f.Relation("=", characteristic, f.ZERO), premise, origin=above.statement.number)


def _optimal_value(named: f.Symbol, near: Sequence[JoinedChain]) -> Iterator[Fact]:
    """f* is f(x*)."""
    for other in near:
        match other.forms[0]:
            case f.Call(function, (f.Symbol(name, ()),)) as head if function == unknown_of(named):
                value = replace(head, arguments=(f.Symbol(name.with_labels(*named.name.labels)),))
                meaning = f"{spell(named)} is {label_of(value)}"
                yield Fact(named, Equals(value, in_words=meaning), FactSource.CONVENTION, origin=other.statement.number)
                return


def _has_table(chain: JoinedChain) -> bool:
    matrix = chain.forms[-1]
    return isinstance(matrix, f.Table) and len(matrix.rows) == len(matrix.rows[0].children) > 1
