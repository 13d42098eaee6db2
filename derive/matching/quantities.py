"""Whether the left side of a relation is the quantity that a result is about."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import islice, permutations

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.names import Accent
from derive.forms.queries import find, head_symbol, is_whole, operands, spell, subject_of
from derive.matching.heads import DENSITY, DIVERGENCE, SOLUTION, Head, Kind, Operation, head_of, is_estimate
from derive.matching.letters import base_of
from derive.matching.patterns import Pattern
from derive.matching.renaming import Expression, Renaming, agree_under
from derive.matching.sketches import Glance, glance_at, may_be_same
from derive.matching.writings import expressions_of

_MOST_TRIED = 120
_MANY_LETTERS = 4
_VAGUE = frozenset("CPSV")  # these tell nothing where a result has names of its own
_CHANCES = frozenset({"p", "P", "q", "f", "s", "y", r"\pi", r"\gamma", r"\sigma"})  # what may be written p(y | x)
_DATA = frozenset("xy")


class Likeness(IntEnum):
    POSSIBLE = 0  # a name that says nothing
    TELLING = 1  # the usual name, such as K for a gain
    SPELT_OUT = 2  # the quantity itself, such as Var(X)


_OBJECTIVES = frozenset({"L", "J", "E", "C", "R"})
_LOSSES = frozenset({"L", "J"})
_PARAMETERS = frozenset({r"\beta", r"\theta", r"\phi", "w", "b", "x"})
_DEVIATIONS, _VARIANCES = ("s", r"\sigma"), ("s^2", "S^2", r"\sigma^2")
_OTHER_POWER = dict.fromkeys(_DEVIATIONS, _VARIANCES) | dict.fromkeys(_VARIANCES, _DEVIATIONS)
_USUAL: dict[tuple[Kind, tuple[Operation, ...]], str] = {
    (Kind.MEAN, ()): r"\mu m",
    (Kind.VARIANCE, ()): r"\Sigma \sigma^2 \tau^2 s^2 V C P S v",
    (Kind.VARIANCE, (Operation.INVERSE,)): r"\Lambda \Omega \lambda \beta J",
    (Kind.VARIANCE, (Operation.ROOT,)): r"\sigma s SD SE sd se",
}


@lru_cache(maxsize=4096)
def _usual_heads(pattern: Pattern) -> tuple[Head, ...]:
    """The names that notes give its quantity."""
    own = head_of(pattern.quantity)
    found = [head for form in pattern.written if (head := head_of(form)) and head.is_named]
    if _is_solution(pattern.quantity):
        found.append(Head((), Kind.NAME, SOLUTION))
    elif own and own.is_named:
        found += [own] * (pattern.is_convention or not found or own.kind is Kind.FUNCTION)
    elif own:
        letters = _USUAL.get((own.kind, own.operations), "").split()
        found += [Head((), Kind.NAME, letter) for letter in letters if not (pattern.written and letter in _VAGUE)]
        if own.operations:
            found += [Head(own.operations, Kind.NAME, letter) for letter in _USUAL.get((own.kind, ()), "").split()]
    return tuple(found)


@lru_cache(maxsize=4096)
def is_rule(pattern: Pattern) -> bool:
    """Its left side is no name for its right, as in H(X, Y) = H(X) + H(Y | X): only the two together say anything."""
    own = head_of(pattern.quantity)
    if pattern.written or _is_solution(pattern.quantity) or (own and not own.is_named):
        return False
    if own is None or not isinstance(own.core, f.Call):
        return own is None
    return any(call.function.name == own.core.function.name for call in find(f.Call, pattern.value))


def _is_solution(quantity: Form) -> bool:
    return isinstance(quantity, f.Optimum) and "arg" in quantity.operator


def is_usual_name(left: Form, pattern: Pattern) -> bool:
    head = head_of(left)
    if not head or not head.is_named:
        return False
    if not head.operations and head.letter.lower() in pattern.abbreviations:
        return True
    usual = _usual_heads(pattern)
    is_loss = any(
        {head.letter, own.letter} == _LOSSES and own.core and own.operations == head.operations for own in usual
    )
    return is_loss or any(_tells(head, own) for own in usual)


def _tells(head: Head, usual: Head) -> bool:
    if head.operations != usual.operations or (usual.letter == DENSITY and head.kind is not usual.kind):
        return False
    if usual.letter == SOLUTION:
        return (
            head.kind is Kind.NAME and isinstance(head.core, f.Symbol) and is_estimate(head.core) and head.letter != "y"
        )
    if usual.core is None and head.letter == r"\mu" and _has_accent(head, Accent.HAT):  # an estimate is no expectation
        return False
    if _has_accent(usual, Accent.BAR) > _has_accent(head, Accent.BAR):
        return False
    if head.operations and {head.letter, usual.letter} <= _OBJECTIVES:  # ∇L is ∇J
        return True
    if _has_accent(head, Accent.HAT) and _has_accent(usual, Accent.HAT):
        return head.letter == usual.letter or {head.letter, usual.letter} <= _PARAMETERS
    is_word = len(head.letter) > 1 and head.letter.isalpha()
    return head.letter == usual.letter or (is_word and head.letter.lower() == usual.letter.lower())


def _has_accent(head: Head, accent: Accent) -> bool:
    return isinstance(head.core, f.Symbol) and accent in head.core.name.accents


@lru_cache(maxsize=16384)
def likeness_at_most(left: Form, pattern: Pattern) -> Likeness | None:
    """Before any renaming is known."""
    head, spelt = head_of(left), (pattern.quantity, *pattern.written)
    if any(_is_spelt_alike(left, form, is_rule(pattern)) for form in spelt):
        return Likeness.SPELT_OUT
    return _by_name(left, pattern) if head and head.is_named else None


def likeness_beside(left: Form, right: Glance, pattern: Pattern) -> Likeness | None:
    """At most. A name that is on the right too may prove to be what the result updates."""
    found, head = likeness_at_most(left, pattern), head_of(left)
    return Likeness.TELLING if found is Likeness.POSSIBLE and head and head.letter in right.letters else found


def _is_spelt_alike(left: Form, form: Form, is_rule: bool) -> bool:
    ours, theirs = head_of(form), head_of(left)
    if ours and theirs and is_rule and ours.is_named:
        return may_be_alike(form, left)
    if ours and theirs:
        return (ours.operations, ours.kind) == (theirs.operations, theirs.kind) and (
            not ours.is_named or _has_law(ours) and _has_law(theirs)
        )
    return not ours and not theirs and may_be_alike(form, left)


def may_be_alike(ours: Form, theirs: Form) -> bool:
    """By what no renaming changes."""
    if isinstance(ours, f.Symbol | f.Call) and isinstance(theirs, f.Symbol | f.Call):  # each may be one letter
        return True
    return may_be_same(glance_at(ours), glance_at(theirs)) and not _invariants(ours).isdisjoint(_invariants(theirs))


@lru_cache(maxsize=4096)
def _invariants(form: Form) -> frozenset[tuple[int, str]]:
    return frozenset(expression.invariant for expression in expressions_of(form))


def _has_law(head: Head) -> bool:
    return bool(head.core and find(f.Law, head.core))


def _by_name(left: Form, pattern: Pattern) -> Likeness | None:
    head = head_of(left)
    if head is None or is_rule(pattern):
        return None
    letters = {usual.letter for usual in _usual_heads(pattern)}
    if head.letter not in letters and not letters.isdisjoint(_OTHER_POWER.get(head.letter, ())):
        return None
    if is_usual_name(left, pattern):
        return Likeness.TELLING
    if isinstance(head.core, f.Call) and any(isinstance(part, f.Add) for part in head.core.arguments):
        return None  # f(x + h) is a value, and no name for one
    is_density = head.letter == DENSITY and isinstance(head.core, f.Call) and base_of(head.core) != "f"
    possible = (usual for usual in _usual_heads(pattern) if usual.operations == head.operations)
    if any(
        not is_density or (pattern.is_convention and usual.letter in _CHANCES)
        for usual in possible
        if usual.kind is head.kind or pattern.is_convention or head.operations
    ):
        return None if _has_law(head) else Likeness.POSSIBLE
    return None


def likeness(
    left: Form, pattern: Pattern, entry: Expression, written: Expression, renaming: Renaming
) -> tuple[Likeness, Renaming] | None:
    """With the renaming of the letters that only the left has."""
    head = head_of(left)
    for form in (pattern.quantity, *pattern.written):
        if not _is_spelt_alike(left, form, is_rule(pattern)):
            continue
        if head and not head.is_named:
            found = _same_moment(form, left, pattern, entry, written, renaming)
        else:
            found = next(_extensions(form, left, entry, written, renaming), None)
        if found is not None:
            return Likeness.SPELT_OUT, found
    by_name = _by_name(left, pattern) if head and head.is_named else None
    if by_name is None or head is None or _is_other_outcome(head, pattern):
        return None
    usual = [found for found in _usual_heads(pattern) if (found.operations, found.kind) == (head.operations, head.kind)]
    if usual and not any(_same_arguments(found, head, renaming) for found in usual):
        return None
    olds = {base_of(letter) for letter in entry.letters if base_of(renaming[letter]) == head.letter}
    is_update = any(found.letter in olds and not _has_accent(found, Accent.BAR) for found in usual)
    return (Likeness.TELLING if is_update else by_name), renaming


def _is_other_outcome(head: Head, pattern: Pattern) -> bool:
    """The chance p of a result is that of Y = 1, unless the statement is one for the other class."""
    is_of_zero = _outcome(head) == [f.ZERO] and isinstance(pattern.quantity, f.Symbol)
    return is_of_zero and not pattern.statement.only


def _outcome(head: Head) -> list[Form]:
    return [part.right for part in find(f.Relation, head.core or f.ZERO)[:1] if is_whole(part.right)]


def _extensions(
    ours: Form, theirs: Form, entry: Expression, written: Expression, renaming: Renaming
) -> Iterator[Renaming]:
    quantity, left = Expression(ours, entry.lettering), Expression(theirs, written.lettering)
    own = [letter for letter in quantity.letters if letter not in renaming]
    others = [letter for letter in left.letters if letter not in renaming.values()]
    for images in islice(permutations(others), _MOST_TRIED) if len(own) == len(others) else ():
        if agree_under(quantity, left, wider := renaming | dict(zip(own, images, strict=True))):
            yield wider


def _same_moment(
    ours: Form, theirs: Form, pattern: Pattern, entry: Expression, written: Expression, renaming: Renaming
) -> Renaming | None:
    """Notes differ on how they write what is given, but Var(X) is not the variance of X̄, nor that of X given Y."""
    own, other = (
        next(part for part in operands(form) if isinstance(part, f.Expect | f.Covariance)) for form in (ours, theirs)
    )
    variable, subject = subject_of(own.children[0]), subject_of(other.children[0])
    assert variable and subject
    if bool(own.given) != bool(other.given) and (other.given or len(renaming) < _MANY_LETTERS):
        return None
    is_square = isinstance(other.children[0], f.Pow)
    if variable in pattern.model.definitions or Accent.HAT in variable.name.accents:  # any statistic, but no datum
        is_alike = is_square or is_estimate(subject) or base_of(subject).lower() not in _DATA
    else:
        is_alike = (
            is_estimate(variable) == (is_estimate(subject) and "*" not in spell(subject))
            and isinstance(own.children[0], f.Pow) == is_square
        )
    letter, image = entry.lettering.key_of(variable) or variable, written.lettering.key_of(subject) or subject
    is_free = renaming[letter] == image if letter in renaming else image not in renaming.values()
    return renaming | {letter: image} if is_alike and is_free else None


def _same_arguments(ours: Head, theirs: Head, renaming: Renaming) -> bool:
    """The variable of p(x) or M(t) is the one that the result has there, and a divergence has its order."""
    if _outcome(theirs) not in ([], _outcome(ours) or [f.ONE]):  # P(Y = 0) is not P(Y = 1), nor P(Y = k)
        return False
    used = {_tag(image) for image in renaming.values()}
    own = [{_tag(image) for letter, image in renaming.items() if _tag(letter) in tags} for tags in _arguments(ours)]
    other = [tags & used for tags in _arguments(theirs)]
    if ours.letter == DIVERGENCE:
        return all(not a or not b or a & b for a, b in zip(own, other, strict=False))
    images, written = set().union(*own), set().union(*other)
    if images and not written:  # L(θ) may hide θ in the p_i, but a density has its variable
        return not (
            isinstance(theirs.core, f.Call) and theirs.letter in (DENSITY, "M", "G") and _is_general(theirs.core)
        )
    return not images or not images.isdisjoint(written)


def _tag(letter: Form) -> Form:
    """What p, p_k and p(x) share."""
    symbol = head_symbol(letter)
    is_member = symbol is not letter or any(script.text == "#" for script in getattr(letter, "scripts", ()))
    return f.Symbol(symbol.name) if symbol and is_member else letter


def _is_general(call: f.Call) -> bool:
    return isinstance(argument := call.arguments[0], f.Symbol) and not argument.name.is_capital and not argument.scripts


def _arguments(head: Head) -> list[set[Form]]:
    core = head.core
    outcomes = core.outcomes if isinstance(core, f.Call) else (core.point,) if isinstance(core, f.Density) else ()
    if isinstance(core, f.Call) and head.letter == DIVERGENCE:
        return [
            {_tag(part)} if isinstance(part, f.Call) and not part.function.name.is_word else set(find(f.Symbol, part))
            for part in core.arguments
        ]
    parts = (part.right if isinstance(part, f.Relation) else part for part in outcomes)
    return [{tag for symbol in find(f.Symbol, part) for tag in (symbol, f.Symbol(symbol.name))} for part in parts]
