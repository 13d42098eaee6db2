"""A link's readings, the most plausible first, and the excuses that a failing one may have."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from derive.context import facts
from derive.context.facts import Bearing, FactSource, Force
from derive.context.links import Link
from derive.context.matching import Definition
from derive.context.premises import as_unknowns, unknown_of
from derive.elaborate import arithmetic, binders, calls, derivatives, expectations, matrices, products, symbols  # noqa: F401 (their rules)
from derive.elaborate.claims import BY_RATIOS, WORKED_OUT, is_usable, make_claim
from derive.elaborate.customs import customary_definitions
from derive.elaborate.elaborator import Again, Elaborator, Memo, settle
from derive.elaborate.inference import Inference
from derive.elaborate.optimisers import are_comparable
from derive.elaborate.recipes import Mode, Reading, Recipe, Unread
from derive.elaborate.unfolding import Unfolder
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import EXCUSES, GUESSES, Choice
from derive.forms.errors import Flaw, ReadingError, Reason
from derive.forms.notation import resolve
from derive.forms.queries import all_names, find, has, head_symbol, names_in
from derive.forms.transforms import transform_in
from derive.terms import Claim, Density, Det, Integral, ShapeError, Trace

# These rest on something that the notes say, and are worth trying together.
EVIDENCED = frozenset({Choice.LAWS, Choice.INDEPENDENCE, Choice.ROUNDED, Choice.WHOLE_SPACE, Choice.CONVERGENT})
_KEEP_SHAPES = frozenset(
    {Choice.POSITIVE, Choice.SYMMETRIC, Choice.INDEPENDENCE, Choice.ROUNDED, Choice.CONSTANT_BODIES}
)
_FOR_MISFITS = (
    *(Choice.LISTS_ARE_COLUMNS, Choice.OTHER_SHAPES, Choice.PRIMES_TRANSPOSE, Choice.OTHER_CALLS),
    *(Choice.ENTRYWISE, Choice.ONE_FONT, Choice.ROW_GRADIENTS, Choice.TRANSPOSED_JACOBIANS),
    *(Choice.UNKNOWN_PHI, Choice.UNKNOWN_PSI, Choice.COMMUTATOR),
)
_BESIDE_IMAGINARY = frozenset({Choice.HARMONICS, Choice.WIDE_FUNCTIONS, Choice.LONG_DENOMINATOR})
_VARIANCE = f.Pow(f.symbol(r"\sigma"), f.TWO)
_FAR_APART = 2  # with more names than this on one side only, no other reading of the notation will help


def read(link: Link, recipe: Recipe, like: Reading | None = None, right_side: Form | None = None) -> Reading:
    """One reading. With `like`, it starts from the shapes that were found for that one. With `right_side`, that
    takes the place of the link's own. Raises `ReadingError`."""
    return _read(link, recipe, like.inference.copy() if like else Inference(), right_side)


def _read(link: Link, recipe: Recipe, inference: Inference, right_side: Form | None = None) -> Reading:
    notation = link.notation(recipe.choices)
    try:
        left, right = resolve(link.left, notation), resolve(link.right, notation)
        stated, elaborate = settle(
            lambda elaborate: make_claim(elaborate, link, (left.form, right_side or right.form), recipe),
            lambda: Elaborator(link.scope, recipe.unfolded, recipe.choices, inference),
        )
    except RecursionError:
        raise ReadingError("it is nested too deep") from None
    record = elaborate.record
    asked = frozenset(record.asked | left.open_choices | right.open_choices)
    return Reading(
        stated.claim,
        recipe,
        tuple(record.facts),
        recipe.choices | record.presumed,
        asked - recipe.choices - (frozenset() if elaborate.infers else GUESSES),
        frozenset(record.guessed),
        tuple(record.notes),
        record.tentative,
        record.is_up_to_constant,
        stated.premise,
        record.steps,
        inference,
        record.spellings,
    )


def variant_reader(link: Link, like: Reading) -> Callable[[Link], Claim]:
    """Reads many small edits of a link quickly, as far as their claims. The reader raises `ReadingError`."""
    recipe, notation, memo = like.recipe, link.notation(like.recipe.choices), Memo()

    def claim_of(edited: Link) -> Claim:
        sides = resolve(edited.left, notation).form, resolve(edited.right, notation).form
        elaborate = Elaborator(link.scope, recipe.unfolded, recipe.choices, like.inference.copy())
        elaborate.memo = memo
        try:
            claim = make_claim(elaborate, edited, sides, recipe).claim
        except Again:
            return read(edited, recipe, like).claim
        except ShapeError as error:
            raise ReadingError(str(error), Reason.UNKNOWN_SHAPES) from None
        if not elaborate.inference.settled:
            return read(edited, recipe, like).claim
        elaborate.share_terms()
        return claim

    return claim_of


def readings(link: Link, lapsed: bool = False) -> Iterator[Reading | Unread]:
    """With `lapsed`, those that need something which an earlier sentence supposed."""
    try:
        sides = link.sides()
    except ReadingError as error:
        yield Unread(error, Recipe())
        return
    seen: set[Claim] = set()
    for found in _in_turn(link, _lapsed_recipes(link, *sides) if lapsed else _recipes(link, *sides), sides):
        if isinstance(found, Unread):
            yield found
        elif found.claim not in seen:
            seen.add(found.claim)
            yield found


def _in_turn(link: Link, recipes: Iterable[tuple[Recipe, int]], sides: tuple[Form, Form]) -> Iterator[Reading | Unread]:
    """While a name stands on one side only, its definition is likelier to help than another way with the notation."""
    waiting: list[Iterator[Reading | Unread]] = []
    for recipe, distance in recipes:
        variations = _variations(link, recipe, distance, sides)
        if recipe.mode is not Mode.IDENTITY:
            yield from chain(*waiting)
            waiting.clear()
        if distance and recipe.mode is Mode.IDENTITY:
            yield from islice(variations, 1)
            waiting.append(variations)
        else:
            yield from variations
    yield from chain(*waiting)


def _recipes(link: Link, left: Form, right: Form) -> Iterator[tuple[Recipe, int]]:
    scope, definitions = link.scope, link.scope.definitions
    if not scope.admits(FactSource.USE):
        yield Recipe(definitions), 0
        return
    models = [premise for premise in scope.of_kind(facts.Premise) if premise.property.bearing in WORKED_OUT]
    premises = scope.of_kind(facts.Premise)
    beside = (
        *(found.property.value for found in definitions[:6]),
        *(found.subject for found in premises if found.subject),
    )
    usual = customary_definitions(scope, (left, right, *beside))
    # A convention is no evidence for the formula that introduces its name.
    introduced = find(f.Symbol, left) if link.names_value and not isinstance(left, f.Call) else []
    introduced = [symbol for symbol in introduced if not symbol.name.order]
    definitions += tuple(found for found in usual if found.subject not in introduced or _is_partial(found))
    unfolder = Unfolder(definitions)
    unfoldings = unfolder.unfoldings(left, right, count=3 if link.display else 1)
    nearest = min(unfoldings, key=lambda unfolding: unfolding.distance)
    has_law = any(fact.property.law for fact in scope.of_kind(facts.Random)) or bool(scope.of_kind(facts.HasMoment))
    may_lose_names = has_law or _may_lose_names(left, right)
    for distance, chosen in unfoldings:
        if chosen == unfolder.given:
            if not link.names_value or link.claimed or chosen or _may_hold_undefined(left, right, may_lose_names):
                yield Recipe(chosen), 0 if may_lose_names or link.sign != "=" else distance
        elif _differentiates_definition(left, chosen):
            yield Recipe(chosen), min(distance, _FAR_APART + 1)
        elif distance <= min(nearest.distance + 1, _FAR_APART + 2):
            yield Recipe(chosen), 0 if may_lose_names else distance if distance == nearest.distance else _FAR_APART + 1
    for premise in (premise for premise in scope.of_kind(facts.Premise) if premise not in models):
        assert isinstance(above := premise.subject, f.Relation)
        own = {above.left, above.right, left, *find(f.Symbol, left)}
        others = Unfolder([found for found in definitions if found.subject not in own])
        stated: Form = f.Row((left, right))
        stated = as_unknowns(stated, above) if premise.property.bearing is Bearing.STATIONARY else stated
        backward = [Mode.BACKWARD] * link.names_value
        for distance, chosen in others.unfoldings(above, stated, count=1)[:2]:
            for mode in backward + [Mode.FORWARD] * (premise.property.bearing is not Bearing.TO_SOLVE):
                if distance <= _FAR_APART:
                    yield Recipe(chosen, mode=mode, premise=premise), distance + 2
    yield from ((recipe, _FAR_APART) for premise in models for recipe in _by_model(premise, definitions, left, right))
    given = filter(is_usable, scope.of_kind(facts.Holds))
    if any(fact.source is FactSource.TEXT and fact.force > Force.LAPSED for fact in given):
        for chosen in dict.fromkeys((unfolder.given, nearest.definitions)):
            yield Recipe(chosen, mode=Mode.GIVEN), _FAR_APART + 1


def _is_partial(custom: Definition) -> bool:
    """f_x after `f(x, y) = …`, which needs no introduction."""
    return isinstance(value := custom.property.value, f.Derivative) and isinstance(value.body, f.Call)


def _differentiates_definition(side: Form, definitions: Sequence[Definition]) -> bool:
    """A derivative loses the names of every term that lacks its variable, however many they are."""
    body = head_symbol(side.body) if isinstance(side, f.Derivative) else None
    current = (found.subject for found in definitions if found.force >= Force.CURRENT)
    return body is not None and any(subject and head_symbol(subject) == body for subject in current)


def _by_model(
    premise: facts.Fact[facts.Premise], definitions: Sequence[Definition], left: Form, right: Form
) -> Iterator[Recipe]:
    """No definition replaces what is to be worked out."""
    assert isinstance(model := premise.subject, f.Relation)
    if premise.property.bearing is Bearing.MOTION:
        yield Recipe(mode=Mode.BACKWARD, premise=premise)
        return
    if premise.property.bearing is Bearing.ANSATZ:
        # By the equation itself, nothing would be left of it.
        others = (found for found in definitions if found.origin != premise.origin)
        of_names = (found for found in others if found.subject and head_symbol(found.subject))
        yield Recipe(tuple(of_names), mode=Mode.BACKWARD, premise=premise)
        return
    own = {left, *find(f.Symbol, left), *find(f.Call, left)}
    known: Form
    if premise.property.bearing not in BY_RATIOS:
        own |= {*model.left.children, *(unknown_of(name) for name in find(f.Symbol, left))}
        known, stated = model, right
    else:
        own |= {part.point for part in find(f.Density, model)} | {model.left}
        is_whole_law = isinstance(model.left, f.Density) and model.left.law.name != "Normal"
        known, stated = model.right, f.Row((model.left, right)) if is_whole_law else right
    unfoldings = Unfolder([found for found in definitions if found.subject not in own]).unfoldings(
        known, stated, count=1
    )
    for _, chosen in sorted(unfoldings, key=lambda unfolding: unfolding.distance)[:2]:
        yield Recipe(chosen, mode=Mode.BACKWARD, premise=premise)


def _may_lose_names(left: Form, right: Form) -> bool:
    """Its notation drops or renames them, so that their number says nothing of how near the sides are."""
    both = f.Row((left, right))
    is_weighted = has(both, f.Expect, f.Covariance) and not names_in(both).isdisjoint(
        conventions.PROBABILITIES | conventions.DENSITIES
    )
    is_weighted |= any(average.given or r"\sim" in average.measure for average in find(f.Expect, both))
    is_event = isinstance(left, f.Call) and any(found.sign != "=" for found in find(f.Relation, left))
    is_shifted = _is_infinite(left) and _is_infinite(right)
    is_law = isinstance(right, f.Law) or has(left, f.Law)
    is_rewritten = are_comparable(left, right) or transform_in(left, right) is not None
    return is_law or is_weighted or is_shifted or is_event or is_rewritten


def _lapsed_recipes(link: Link, left: Form, right: Form) -> Iterator[tuple[Recipe, int]]:
    revived = [replace(found, force=Force.CURRENT) for found in link.scope.of_kind(facts.Equals)]
    choices = frozenset({Choice.LAPSED})
    if any(found.force < Force.CURRENT for found in link.scope.of_kind(facts.Equals)):
        for _, chosen in Unfolder(revived).unfoldings(left, right)[1:]:
            yield Recipe(chosen, choices), _FAR_APART + 1
    if any(fact.force is Force.LAPSED for fact in link.scope.of_kind(facts.Holds)):
        yield Recipe(choices=choices, mode=Mode.GIVEN), _FAR_APART + 1


def _may_hold_undefined(name: Form, value: Form, has_law: bool) -> bool:
    """`p(a, b) = p(a | b) p(b)` looks like a definition, but can be confirmed without one."""
    function = next((call.function for call in find(f.Call, name)), None)
    return has_law or not names_in(function or name).isdisjoint(names_in(value))


def _variations(link: Link, recipe: Recipe, distance: int, sides: tuple[Form, Form]) -> Iterator[Reading | Unread]:
    """The recipe as it is, then with each choice that could change the outcome."""
    infers, both_infinite = link.scope.admits(FactSource.USE), all(map(_is_infinite, sides))
    recipe = recipe.choosing(Choice.LAWS) if infers and isinstance(sides[1], f.Law) else recipe
    if both_infinite and infers and not link.claimed:  # comparing the insides is quicker than integrating
        yield _attempt(link, recipe.choosing(Choice.FINITE_SUMS))
    yield (base := _attempt(link, recipe))
    if isinstance(base, Unread):
        attempts = (_attempt(link, recipe.choosing(choice)) for choice in _rescues(link, base))
        rescued = (
            next((found for found in attempts if isinstance(found, Reading)), None) if distance <= _FAR_APART else None
        )
        if rescued is None:
            return
        yield (base := rescued)
    recipe, open_choices = base.recipe, base.open_choices.difference(EXCUSES)
    if distance > _FAR_APART or (link.names_value and recipe.mode is not Mode.IDENTITY):
        return
    evidenced = set(open_choices & EVIDENCED)
    for choice in sorted(open_choices - {Choice.FINITE_SUMS, Choice.OTHER_SHAPES}):
        yield (varied := _attempt(link, recipe.choosing(choice), base))
        opened = varied.open_choices - open_choices if isinstance(varied, Reading) else frozenset()
        evidenced |= opened & EVIDENCED if choice in EVIDENCED else set()
        for second in sorted(open_choices & _BESIDE_IMAGINARY) if choice is Choice.IMAGINARY else ():
            yield _attempt(link, recipe.choosing(choice, second))
        if choice is Choice.OTHER_CALLS and Choice.USUAL_FUNCTIONS in opened and _VARIANCE not in find(f.Pow, *sides):
            yield _attempt(link, recipe.choosing(choice, Choice.USUAL_FUNCTIONS))  # the sigmoid in σ(a - b)
    if Choice.FINITE_SUMS in open_choices and not both_infinite and recipe.unfolded:
        yield _attempt(link, recipe.choosing(Choice.FINITE_SUMS))
    if len(evidenced) > 1:
        yield _attempt(link, recipe.choosing(*evidenced))
    if infers:
        yield from _named_sizes(link, base, sides)


def _rescues(link: Link, unread: Unread) -> list[Choice]:
    """A choice that no rule asked for would only meet the same error again."""
    error, notation = unread.error, link.notation(unread.recipe.choices)
    if not link.scope.admits(FactSource.USE):
        return [Choice.LISTS_ARE_COLUMNS]
    useful = set(unread.open_choices)
    with suppress(ReadingError):
        useful.update(*(resolve(side, notation).open_choices for side in (link.left, link.right)))
    useful.discard(Choice.OTHER_SHAPES)
    if link.scope.of_kind(facts.Shaped) and error.flaw is not Flaw.STATED_SHAPES:
        useful.add(Choice.OTHER_SHAPES)
    choices = _FOR_MISFITS if error.reason is Reason.UNKNOWN_SHAPES else (Choice.EXPECTATIONS_AS_INTEGRALS,)
    return [choice for choice in choices if choice in useful]


def _is_infinite(side: Form) -> bool:
    return bool(find(f.Integral, side)) or any(total.high == f.INFINITY for total in find(f.Sum, side))


def _attempt(link: Link, recipe: Recipe, like: Reading | None = None) -> Reading | Unread:
    keeps_shapes = like and recipe.choices - like.recipe.choices <= _KEEP_SHAPES
    inference = like.inference.copy() if like and keeps_shapes else Inference()
    try:
        return _read(link, recipe, inference)
    except ReadingError as error:
        error.__traceback__ = error.__context__ = None  # they would keep every frame of the reading
        return Unread(error, recipe, frozenset(inference.asked))


def _named_sizes(link: Link, base: Reading, sides: tuple[Form, Form]) -> Iterator[Reading | Unread]:
    """A size that nobody named is tried as each letter that usually names one."""
    if len(base.unnamed_sizes) != 1 or not base.has(Density, Det, Integral, Trace):
        return
    # A letter that is another size already would make a matrix square, with no evidence.
    variables = base.claim.variables
    sizes = {name for variable in variables for size in variable.dims for name in size.free}
    scalars = {variable.name for variable in variables if not variable.dims and variable not in sizes}
    for letter in conventions.SIZES:
        if letter in all_names(sides) and letter.latex in scalars:
            yield _attempt(link, replace(base.recipe, size=letter))


def excused(link: Link, failed: Reading) -> Iterator[Reading]:
    """The failed reading with each excuse that could change its outcome, and then with those that only narrow it."""
    excuses = [choice for choice in EXCUSES if choice in failed.open_choices]
    narrowing = failed.open_choices & {Choice.POSITIVE, Choice.SYMMETRIC, Choice.UNSTATED_INDEPENDENCE}
    together = [narrowing | failed.open_choices & {Choice.LAWS}] if narrowing else []
    seen = {failed.claim}
    for choices in (*({choice} for choice in excuses), *together):
        found = _attempt(link, failed.recipe.choosing(*choices), failed)
        if isinstance(found, Reading) and found.claim not in seen:
            seen.add(found.claim)
            yield found
