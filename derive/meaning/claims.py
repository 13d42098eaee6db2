"""The claim that a link makes: directly, up to a constant, or as a step from the equation above."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from derive.meaning.building import Builder
from derive.meaning.building.arithmetic import comparison
from derive.meaning.building.builder import Again
from derive.meaning.building.shapes import fit
from derive.meaning.building.variables import whole_number
from derive.meaning.directives import defining
from derive.meaning.errors import NEEDS_CONTEXT, NOT_EXACT, ReadingError
from derive.meaning.forms import form, free_letters, is_capital, letters_in, operands, root_symbol, symbol
from derive.meaning.links import Link
from derive.meaning.notation import Notation, resolve
from derive.meaning.scope import Definition
from derive.syntax import Node
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import (
    ONE,
    TWO,
    Claim,
    Mul,
    Num,
    Pow,
    Relation,
    Rounded,
    Term,
    Var,
    add,
    apply,
    mul,
    substitute,
    to_latex,
    variables,
)

_CONSTANTS = (r"\operatorname{const}", r"\operatorname{constant}", r"\operatorname{Const}", r"\operatorname{cst}")


def sides_of(link: Link, notation: Notation) -> tuple[Node, Node]:
    return resolve(link.left, notation)[0], resolve(link.right, notation)[0]


def repeats_statement(link: Link, options: frozenset[str], used: Iterable[Definition], as_step: bool) -> bool:
    """Whether the link says just what an earlier statement did. Saying a thing twice is no evidence for it."""
    if as_step and link.premise in ((link.left, link.right), (link.right, link.left)):
        return True
    left, right = sides_of(link, link.notation(options))
    said = [(left, right), (right, left), *((made.head, made.value) for made in (defining(left, right),) if made)]
    return any((found.head, found.value) in said for found in used if not found.firm and not found.convention)


def make_claim(build: Builder, link: Link, notation: Notation, mode: str) -> Claim:
    build.sides = left, right = sides_of(link, notation)
    if "matrices" in link.scope.topics and _multiplies_capitals(form("row", left, right)):
        build.guesses.learn("matrices")
    relation = _relation(build, link, left, right)
    assumptions = [comparison(build, found) for found in link.scope.assumptions]
    if mode == "facts":
        assumptions += [comparison(build, fact) for fact in link.facts]
    elif mode != "direct":
        assert link.premise
        above = Relation("=", *fit(build, [resolve(side, notation)[0] for side in link.premise]))
        build.premise = above
        relation, given = _solution(relation, above) if mode == "backward" else (relation, above)
        assumptions += [given] if given else []
    _name_size(build, relation)
    return Claim(relation, _relevant(assumptions, relation))


def _multiplies_capitals(both: Node) -> bool:
    parts = list(operands(both))
    capitals = {part for part in parts if part.kind == "symbol" and is_capital(part.text)}
    return len(capitals) > 1 and all(part.kind not in ("expect", "covariance", "div") for part in parts)


def _relation(build: Builder, link: Link, left: Node, right: Node) -> Relation:
    if link.sign == r"\propto":
        return _up_to_constant(build, link, left, right, ratio=True)
    if not build.strict and not (letters_in(left) | letters_in(right)).isdisjoint(_CONSTANTS):
        return _up_to_constant(build, link, _without_constant(left), _without_constant(right), ratio=False)
    if left.kind == "integral" and not left.children[1] and left.children[0].text in free_letters(right):
        build.notes["an integral without limits is an antiderivative"] = None
        left, right = left.children[3], form("derivative", right, left.children[0])
    relation = Relation(COMPARISONS.get(link.sign, "="), *fit(build, (left, right)))
    if not build.strict and not relation.free and (figure := _round_figure(relation.right)) and build.option("rounded"):
        relation = replace(relation, right=figure)
    if link.sign == r"\approx" and (relation.free or build.guessed):
        raise ReadingError("it is an approximation", NOT_EXACT)
    return relation


def _round_figure(term: Term) -> Rounded | None:
    """`3 \\cdot 10^{12}` or `3000` may claim only its leading digits."""
    factors = term.factors if isinstance(term, Mul) else (term,)
    value = Fraction(1)
    for factor in factors:
        match factor:
            case Num(number):
                value *= number
            case Pow(Num(base), Num(exponent)) if base == 10 and exponent.denominator == 1 and 0 < exponent < 100:
                value *= base ** int(exponent)
            case _:
                return None
    zeros = len(str(value)) - len(str(value).rstrip("0"))
    return Rounded(value, Fraction(10**zeros, 2), to_latex(term)) if value.denominator == 1 and zeros > 2 else None


def _without_constant(side: Node) -> Node:
    terms = (
        [term for term in side.children if letters_in(term).isdisjoint(_CONSTANTS)] if side.kind == "add" else [side]
    )
    return form("add", *terms) if len(terms) > 1 else terms[0] if terms else Node("number", "0")


def _up_to_constant(build: Builder, link: Link, left: Node, right: Node, ratio: bool) -> Relation:
    """The ratio or the difference of the sides is the same at two values of the variables that the chain is about."""
    ours, theirs = fit(build, (left, right))
    call = next((part for part in operands(link.head or left) if part.kind == "call"), None)
    if call is None:
        varying = [name for name in variables(ours) if name in theirs.free and not name.domain.integer]
    else:
        cut = next((place + 1 for place, mark in enumerate(call.text.split()) if mark in "|;"), len(call.children))
        names = {name.text for argument in call.children[1 : cut + 1] if (name := root_symbol(argument))}
        varying = [
            name
            for name in variables(ours, theirs)
            if name.name.split("_{#")[0] in names
            or name.name.split("_")[0] in names
            and len(call.children[1].children) > 0
        ]
    if not varying or ours.shape or any(name.domain.integer and name.domain.low == ONE for name in varying):
        raise ReadingError("it is not clear what the constant may depend on", NEEDS_CONTEXT)
    build.notes[f"the constant does not depend on {', '.join(name.name.replace('#', 'i') for name in varying)}"] = None
    other: dict[Var, Term] = {name: replace(name, name=rf"\check{{{name.name}}}") for name in varying}
    build.up_to_constant = True
    join = mul if ratio else add
    return Relation("=", join(ours, substitute(theirs, other)), join(substitute(ours, other), theirs))


def _solution(solution: Relation, condition: Relation) -> tuple[Relation, Relation | None]:
    """Put a solution into its condition. An estimate with a hat answers for the name without one."""
    name, value = solution.left, solution.right
    if isinstance(name, Pow) and name.exponent == TWO and not name.shape:
        name, value = name.base, apply("sqrt", value)
    if not isinstance(name, Var):
        return condition, solution
    plain = (
        name.name.replace(r"\hat{", "", 1).replace("}", "", 1).removesuffix("^{*}")
        if "hat" in name.name
        else name.name.removesuffix("^{*}")
    )
    target = name if name in condition.free else next((v for v in variables(condition) if v.name == plain), None)
    if target is None or target in value.free:
        raise ReadingError("the equation above does not have this name", NEEDS_CONTEXT)
    Relation("=", target, value)  # their shapes must fit
    substituted = substitute(condition, {target: value})
    assert isinstance(substituted, Relation)
    return substituted, None


def _name_size(build: Builder, relation: Relation) -> None:
    """Give a size that nobody named the letter that the reading asks for. An `I` that nothing fits takes the only
    size that is declared."""
    letters = [option.removeprefix("size ") for option in build.options if option.startswith("size ")]
    if build.strict and len(build.scope.firm_sizes) == 1:
        letters = list(build.scope.firm_sizes)
    for letter in letters:
        named = whole_number(build, symbol(letter))
        unnamed = [size for size in variables(relation) if size in build.guesses.unnamed.values()]
        if build.guesses.settled and unnamed and build.guesses.unify(unnamed[0], named):
            raise Again


def _relevant(assumptions: list[Relation], relation: Relation) -> tuple[Relation, ...]:
    """Those that share a variable with the relation, or with one that does."""
    names, kept = set(variables(relation)), dict[Relation, None]()
    while more := [found for found in assumptions if found not in kept and not names.isdisjoint(variables(found))]:
        kept |= dict.fromkeys(more)
        names.update(variables(*more))
    return tuple(kept)
