"""A link's readings, most plausible first. Each is a closed claim, with what it had to assume."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from derive.meaning.assumed import assumed
from derive.meaning.building import Builder, Guesses, Memo, build, rebuild
from derive.meaning.claims import make_claim, sides_of
from derive.meaning.conventions import conventions
from derive.meaning.errors import UNKNOWN_SHAPES, ReadingError
from derive.meaning.forms import letters_in, operands
from derive.meaning.links import Link
from derive.meaning.notation import resolve
from derive.meaning.scope import Definition
from derive.meaning.unfolding import Unfolder
from derive.syntax import Node
from derive.terms import Claim, Density, Det, Integral, Trace

# Options that narrow a claim with no evidence. If it then holds, it is neither confirmed nor an alarm.
NARROWING = ("positive", "symmetric")
# Options that rest on something the notes say, and that are worth trying together.
_EVIDENCED = frozenset({"laws", "independence", "rounded", "whole space"})
_KEEP_SHAPES = frozenset({*NARROWING, "independence", "rounded", "constant bodies"})
_OTHER_SHAPES = ("lists are columns", "no prose", "primes", "other calls")
_SIZE_LETTERS = ("n", "d", "D", "p", "k", "m", "N", "M", "K")
_FAR_APART = 2  # with more names than this on one side only, no other reading of the notation will help


@dataclass(frozen=True)
class Recipe:
    """How to read a link, or one that differs from it by a small edit."""

    unfolded: tuple[Definition, ...]
    options: frozenset[str] = frozenset()
    mode: str = "direct"  # or as a step from the premise, "forward" or "backward"; or under the link's "facts"


@dataclass(frozen=True)
class Reading:
    claim: Claim
    recipe: Recipe
    builder: Builder

    @property
    def narrowed(self) -> bool:
        return not self.recipe.options.isdisjoint(NARROWING)

    @property
    def firm(self) -> bool:
        """Nothing was guessed."""
        return self.builder.firm and self.recipe.mode == "direct"

    @property
    def assumes(self) -> tuple[str, ...]:
        return assumed(self.claim, self.builder, self.recipe.mode)


class Unread(NamedTuple):
    """A recipe that gave no reading."""

    error: ReadingError
    recipe: Recipe


def read(link: Link, recipe: Recipe, like: Reading | None = None) -> Reading:
    """One reading. With `like`, it starts from the shapes that were found for that one. Raises `ReadingError`."""
    guesses = like.builder.guesses.copy() if like else Guesses()
    notation = link.notation(recipe.options)
    try:
        claim, builder = build(
            lambda builder: make_claim(builder, link, notation, recipe.mode),
            link.scope,
            recipe.unfolded,
            recipe.options,
            guesses,
        )
    except RecursionError:
        raise ReadingError("it is nested too deep") from None
    for side in (link.left, link.right):
        builder.consulted |= resolve(side, notation)[1]
    return Reading(claim, recipe, builder)


def variant_reader(link: Link, like: Reading) -> Callable[[Link], Claim]:
    """Reads many small edits of a link quickly, as far as their claims. The reader raises `ReadingError`."""
    notation, memo = link.notation(like.recipe.options), Memo()

    def claim_of(edited: Link) -> Claim:
        quick = rebuild(lambda builder: make_claim(builder, edited, notation, like.recipe.mode), like.builder, memo)
        return quick or read(edited, like.recipe, like).claim

    return claim_of


def readings(link: Link) -> Iterator[Reading | Unread]:
    try:
        left, right = sides_of(link, link.notation())
    except ReadingError as error:
        yield Unread(error, Recipe(()))
        return
    seen: set[Claim] = set()
    for recipe, distance in _recipes(link, left, right):
        for found in _variations(link, recipe, distance, left, right):
            if isinstance(found, Unread):
                yield found
            elif found.claim not in seen:
                seen.add(found.claim)
                yield found


def _recipes(link: Link, left: Node, right: Node) -> Iterator[tuple[Recipe, int]]:
    definitions = link.scope.definitions
    if link.scope.strict:
        yield Recipe(definitions), 0
        return
    usual = conventions((left, right, *(found.value for found in definitions[:6])))
    # A convention is no evidence for the formula that introduces its name.
    introduced = set(operands(left)) if link.defines and left.kind != "call" else set()
    unfolder = Unfolder((*definitions, *(found for found in usual if found.head not in introduced)))
    choices = unfolder.choices(left, right, count=3 if link.display else 1)
    nearest = min(distance for distance, _ in choices)
    has_law = any(found.law.children for found in link.scope.declarations)
    for distance, choice in choices:
        if choice == unfolder.firm:
            if not link.defines or choice or _may_hold_undefined(left, right, has_law):
                yield Recipe(choice), 0 if has_law or link.sign != "=" else distance
        elif distance <= min(nearest + 1, _FAR_APART + 2):
            yield Recipe(choice), distance if distance == nearest else _FAR_APART + 1
    if link.premise and link.sign == "=":
        yield from _steps(link, unfolder, left, right)
    if link.facts:
        yield Recipe(min(choices, key=lambda entry: entry[0])[1], mode="facts"), _FAR_APART + 1


def _may_hold_undefined(name: Node, value: Node, has_law: bool) -> bool:
    """`p(a, b) = p(a | b) p(b)` looks like a definition, but can be confirmed without one."""
    function = next((part.children[0] for part in operands(name) if part.kind == "call"), None)
    return bool(function and has_law) or not letters_in(function or name).isdisjoint(letters_in(value))


def _steps(link: Link, unfolder: Unfolder, left: Node, right: Node) -> Iterator[tuple[Recipe, int]]:
    assert link.premise
    try:
        above = Node("row", "", tuple(resolve(side, link.notation())[0] for side in link.premise))
    except ReadingError:
        return
    here = Node("row", "", (left, right))
    sides = {*above.children, left}
    own = {*sides, *(part for part in operands(left) if part.kind == "symbol")}
    others = Unfolder([found for group in unfolder.by_key.values() for found in group if found.head not in own])
    for distance, choice in others.choices(above, here, count=1)[:2]:
        if distance <= _FAR_APART:
            for mode in ("backward", "forward") if link.defines else ("forward",):
                yield Recipe(choice, mode=mode), distance + 2


def _variations(link: Link, recipe: Recipe, distance: int, left: Node, right: Node) -> Iterator[Reading | Unread]:
    """The recipe as it is, then with each option that could change the outcome."""
    integrals = [any(_is_infinite(part) for part in operands(side)) for side in (left, right)]
    if all(integrals) and not link.scope.strict:  # comparing the insides is quicker than integrating
        yield _attempt(link, recipe, "formal")
    base = _attempt(link, recipe)
    yield base
    if isinstance(base, Unread):
        if distance > _FAR_APART:
            return
        rescues = _OTHER_SHAPES if base.error.reason == UNKNOWN_SHAPES else ("expectations as integrals",)
        attempts = (_attempt(link, recipe, option) for option in (_OTHER_SHAPES[:1] if link.scope.strict else rescues))
        if (rescued := next((found for found in attempts if isinstance(found, Reading)), None)) is None:
            return
        base, recipe = rescued, rescued.recipe
        yield base
    consulted = base.builder.consulted - recipe.options
    if distance > _FAR_APART or (link.defines and recipe.mode != "direct"):
        return
    evidenced = sorted(consulted & _EVIDENCED)
    for option in sorted(consulted - {*NARROWING, "formal", "no prose"}):
        yield _attempt(link, recipe, option, like=base)
    if "formal" in consulted and not all(integrals) and recipe.unfolded:
        yield _attempt(link, recipe, "formal")
    if len(evidenced) > 1:
        yield _attempt(link, recipe, *evidenced)
    yield from _named_sizes(link, base, letters_in(left) | letters_in(right))
    may_alarm = not link.defines or all(found.fresh for found in recipe.unfolded)
    if may_alarm and (narrowing := consulted.intersection(NARROWING)):
        if all(integrals):
            yield _attempt(link, recipe, *narrowing, "formal")
        yield _attempt(link, recipe, *narrowing, *consulted & {"laws"}, like=base)


def _is_infinite(part: Node) -> bool:
    return part.kind == "integral" or (part.kind == "sum" and part.children[2].text == r"\infty")


def _attempt(link: Link, recipe: Recipe, *options: str, like: Reading | None = None) -> Reading | Unread:
    try:
        keeps_shapes = _KEEP_SHAPES.issuperset(options)
        return read(link, replace(recipe, options=recipe.options.union(options)), like if keeps_shapes else None)
    except ReadingError as error:
        return Unread(error, recipe)


def _named_sizes(link: Link, base: Reading, letters: frozenset[str]) -> Iterator[Reading | Unread]:
    """A size that nobody named is tried as each letter that usually names one."""
    variables = base.claim.variables
    unnamed = sum(size in variables for size in base.builder.guesses.unnamed.values())
    shows_size = any(isinstance(part, Density | Det | Integral | Trace) for part in base.claim.relation.walk())
    if link.scope.strict or not shows_size or unnamed != 1:
        return
    # A letter that is another size already would make a matrix square, with no evidence.
    sizes = {name for variable in variables for size in variable.dims for name in size.free}
    scalars = {variable.name for variable in variables if not variable.dims and variable not in sizes}
    for letter in _SIZE_LETTERS:
        if letter in letters and letter in scalars:
            yield _attempt(link, base.recipe, f"size {letter}")
