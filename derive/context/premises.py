"""The earlier equations from which a link may follow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from derive.context.chains import JoinedChain, Order
from derive.context.clauses import Cue, phrase, sentences_before
from derive.context.facts import Bearing, Fact, Premise
from derive.context.matching import defining
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent
from derive.forms.queries import all_names, find, is_plain, key_of, names_in, rewrite, variables_of
from derive.syntax import vocabulary as v

_ROOT_MARKS = ("1", "2", "3", "+", "-", r"\pm")
_MOST = 3  # problems that one relation may solve
_CONSTRAINS = phrase(r"subject to|s\.\s?t|constrain\w+|interval|(?:over|on|within)(?= @)")
_CHOOSES = phrase(
    r"positive(?! (?:semi|def))|negative|admissible|physical\w*"
    r"|(?:(?:larg|small|great|low)e(?:r|st)|dominant) (?:root|solution|eigenvalue|one)"
)
_MAXIMUM, _MINIMUM = phrase(r"maxim(?!um(?: a |[ -]likel|[ -]entropy))\w+|peak"), phrase(r"minim\w+")


def unknown_of(solution: f.Symbol) -> f.Symbol:
    """The name that an estimate or an optimum answers for: w, for ŵ, w^* and w_ML."""
    labels = (label for label in solution.name.labels if not _marks_solution(label))
    scripts = tuple(script for script in solution.scripts if not _marks_solution(script.text))
    if "".join(script.text for script in scripts) in conventions.SOLUTION_LABELS:
        scripts = ()
    return f.Symbol(solution.name.without(Accent.HAT).with_labels(*labels), scripts)


def is_starred(name: Form | None) -> bool:
    return isinstance(name, f.Symbol) and name.name.labels in (("*",), (r"\star",))


def unknowns_of(solution: f.Symbol) -> list[f.Symbol]:
    """The likeliest first: r_2 may also be the second root for r."""
    unknown = unknown_of(solution)
    is_numbered = bool(unknown.scripts) and all(script.text in _ROOT_MARKS for script in unknown.scripts)
    return [unknown, *[f.Symbol(unknown.name)] * is_numbered]


def as_unknowns(side: Form, problem: Form) -> Form:
    """With w for ŵ, where the problem has only w."""
    present = set(find(f.Symbol, problem))
    estimates = (symbol for symbol in find(f.Symbol, side) if symbol not in present)
    plain: dict[Form, Form] = {symbol: unknown_of(symbol) for symbol in estimates if unknown_of(symbol) in present}
    return rewrite(side, plain.get)


def _marks_solution(label: str) -> bool:
    return label in conventions.SOLUTION_LABELS or label.startswith((r"\operatorname", r"\text"))


def premises_of(
    chain: JoinedChain, named: Form | None, cues: Sequence[Cue], earlier: Sequence[JoinedChain]
) -> list[Fact]:
    """`earlier` are the chains before this one, the latest last."""
    is_order = chain.signs[0].text in v.ORDERS
    found = [fact for fact in _equation_above(chain) if _is_order(fact.subject) == is_order]
    if isinstance(named, f.Symbol) and Cue.SOLUTION in cues:
        known = {fact.subject for fact in found}
        found += islice((fact for fact in _problems(chain, named, cues, earlier) if fact.subject not in known), _MOST)
    elif isinstance(named, f.Symbol) and chain.statement.is_displayed:
        found += _constraint_in_passing(chain, named, earlier[-1:])
    elif not named and not is_order and Cue.OPTIMUM in cues:
        found += islice(_stationary(chain, earlier), _MOST)
    if isinstance(named, f.Symbol) and _chooses_root(chain):
        return [_unsettled(fact) if _has_several_roots(fact, named) else fact for fact in found]
    return found


def _chooses_root(chain: JoinedChain) -> bool:
    """By "the positive root", or by "since t > 0"."""
    statement = chain.statement
    bounds = (other for other in statement.sentence.statements if not set(v.ORDERS).isdisjoint(other.signs))
    is_bounded = any(side.texts == statement.sides[0].texts for other in bounds for side in other.sides)
    return is_bounded or bool(_CHOOSES.search(statement.lead))


def _has_several_roots(premise: Fact[Premise], solution: f.Symbol) -> bool:
    powers = find(f.Pow, premise.subject) if premise.subject else ()
    return any(power.base in (solution, *unknowns_of(solution)) for power in powers)


def _unsettled(premise: Fact[Premise]) -> Fact[Premise]:
    return replace(premise, property=Premise(premise.property.bearing, settles=False))


def _stationary(chain: JoinedChain, earlier: Sequence[JoinedChain]) -> Iterator[Fact]:
    """The derivatives that an equation such as XᵀXw = Xᵀy may set to zero: those written, or else an objective's."""
    own = {unknown_of(symbol).name for symbol in find(f.Symbol, *filter(None, chain.forms))}
    for other in reversed(earlier):
        match ends_of(other) if other.statement.formula is not chain.statement.formula else None:
            case f.Relation("=", f.Derivative() | f.Slope(order=1), slope) if slope != f.ZERO:
                slopes = [slope]
            case f.Relation("=", f.Call(_, unknowns), value) if all(map(is_plain, unknowns)):
                slopes = [f.Derivative(value, (unknown,)) for unknown in unknowns if unknown in find(f.Symbol, value)]
            case _:
                continue
        for slope in (slope for slope in slopes if 2 * len(own & names_in(slope)) > len(own)):
            yield Fact(f.Relation("=", slope, f.ZERO), Premise(Bearing.STATIONARY), origin=other.statement.number)


def _constraint_in_passing(chain: JoinedChain, named: f.Symbol, earlier: Sequence[JoinedChain]) -> Iterator[Fact]:
    """After "so that p + q = 1" in the same paragraph, a formula for q should meet that."""
    for other in earlier:
        is_near = other.statement.sentence.paragraph is chain.statement.sentence.paragraph
        equation = ends_of(other) if is_near and not other.statement.is_displayed and not other.order else None
        if equation and isinstance(equation.left, f.Add) and named in find(f.Symbol, equation.left):
            yield Fact(equation, Premise(Bearing.EQUATION_ABOVE), origin=other.statement.number)


def _is_order(relation: Form | None) -> bool:
    return isinstance(relation, f.Relation) and relation.sign in v.ORDERS


def _equation_above(chain: JoinedChain) -> Iterator[Fact]:
    above, statement = chain.previous, chain.statement
    implied = statement.chain.lead in v.IMPLICATIONS
    if not above or above.order is Order.SKIP or statement.chain.aside or statement.after_boundary:
        return
    if above.statement.sentence.section is not statement.sentence.section and Cue.RESTATING not in chain.cues:
        return
    if not implied and not above.statement.is_displayed and _gives_value(above):
        return  # a value that is given in passing reaches only as far as its clause
    ours, theirs = (all_names(filter(None, found.forms)) for found in (chain, above))
    if (
        (statement.formula.display or implied)
        and len(ours & theirs) * 2 >= len(theirs)
        and (equation := ends_of(above))
    ):
        bearing = (
            Bearing.ROW_ABOVE if implied or above.statement.formula is statement.formula else Bearing.EQUATION_ABOVE
        )
        yield Fact(equation, Premise(bearing), origin=above.statement.number)


def _gives_value(chain: JoinedChain) -> bool:
    """Unlike `y = a + by`, which is there to be solved."""
    first, last = chain.forms[0], chain.forms[-1]
    return bool(first and defining(first, f.ZERO)) and not (last and first in find(f.Symbol, last))


def ends_of(chain: JoinedChain) -> f.Relation | None:
    """What a chain of equalities comes to. After `∂L/∂μ = ... = 0` that is the condition itself."""
    match chain.forms:
        case [Form() as left, Form() as right] if chain.signs[0].text in v.ORDERS:
            return f.Relation(chain.signs[0].text, left, right)
    if not chain.signs or chain.signs[-1].text != "=" or not (last := chain.forms[-1]):
        return None
    whole = all(sign.text == "=" for sign in chain.signs) and last != f.ZERO
    first = (chain.forms[0] if whole else None) or chain.forms[-2]
    return f.Relation("=", first, last) if first else None


def solves_for_name(name: Form, value: Form, premise: Fact[Premise]) -> bool:
    """The value has the equation's other names, but for any that may cancel. An objective may have more."""
    if not isinstance(name, f.Symbol) or not isinstance(equation := premise.subject, f.Relation):
        return False
    own, others = variables_of(value), variables_of(equation) - {unknown_of(name).name, name.name}
    is_objective = isinstance(equation.left, f.Derivative) and equation.right == f.ZERO
    cancelling = (others - own) & variables_of(equation.left) & variables_of(equation.right)
    # A second formula for the same name solves nothing.
    is_anew = equation.left in unknowns_of(name) and equation.left not in find(f.Symbol, equation.right)
    return bool(own) and not is_anew and own <= others and (is_objective or others - own == cancelling)


def repeats_root(chain: JoinedChain) -> bool:
    """In `r_1 = 3, r_2 = 3`, that 3 is a root does not make it a double one."""
    statement = chain.statement
    earlier = (other for other in statement.sentence.statements if other.number < statement.number and other.signs)
    own = statement.sides[0].texts[:1], statement.sides[-1].texts
    return any((other.sides[0].texts[:1], other.sides[-1].texts) == own for other in earlier)


def _problems(
    chain: JoinedChain, solution: f.Symbol, cues: Sequence[Cue], earlier: Sequence[JoinedChain]
) -> Iterator[Fact]:
    """The equations that a stated solution may solve: one that was posed, or a gradient set to zero."""
    keys = {key_of(solution), *map(key_of, unknowns_of(solution))}
    for other in reversed(earlier):
        equation = ends_of(other)
        unknowns = [s for s in find(f.Symbol, equation) if key_of(s) in keys] if equation else []
        if not equation or equation.sign != "=" or not unknowns or equation.left in unknowns:
            continue
        match equation.left:
            case f.Derivative(by=(None,)) | f.Slope(order=1) if equation.right != f.ZERO:
                equation = f.Relation("=", equation.right, f.ZERO)
            case f.Derivative(by=(by,)) if by in unknowns and equation.right != f.ZERO:
                equation = f.Relation("=", equation.right, f.ZERO)
            case f.Call() | f.Symbol() if equation.right != f.ZERO:
                if Cue.OPTIMUM not in cues and unknown_of(solution) == solution:
                    continue
                equation = f.Relation("=", f.Derivative(equation.right, (unknowns[0],)), f.ZERO)
        yield Fact(equation, _to_solve(equation, chain, other), origin=other.statement.number)


def _to_solve(equation: f.Relation, solution: JoinedChain, problem: JoinedChain) -> Premise:
    """A stationary point is not the optimum if the words between the two add a constraint."""
    settles = not repeats_root(solution)
    if not isinstance(equation.left, f.Derivative):
        return Premise(Bearing.TO_SOLVE, settles)
    own = solution.statement.sentence
    between = takewhile(lambda earlier: earlier.last >= problem.statement.number, sentences_before(own))
    words = " ".join(sentence.text for sentence in (own, *between))
    is_maximum, is_minimum = bool(_MAXIMUM.search(words)), bool(_MINIMUM.search(words))
    settles &= not _CONSTRAINS.search(words)
    return Premise(Bearing.TO_SOLVE, settles, is_maximum if is_maximum != is_minimum else None)
