"""What the words around a relation rule out, or suggest, for the names that they do not describe one by one."""

from __future__ import annotations

from derive.context import facts
from derive.context.facts import Force, Topic
from derive.context.links import Link
from derive.elaborate import clues
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.shapes import shape_key
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Accent, name, names
from derive.forms.queries import all_names, find, has, head_symbol, rewrite, spell

Sides = tuple[Form, Form]
_LETTER_OF = {Choice.C_IS_BINOMIAL: name("C"), Choice.SIGMA_IS_SPREAD: name(r"\sigma")}
_DAGGER, _TIME = r"\dagger", f.symbol("t")
_POSITION_AND_MOMENTUM = names("x p")


def heed(elaborate: Elaborator, link: Link, sides: Sides) -> None:
    """Raises `ReadingError` where the text gives the notation a meaning that we do not model."""
    _require_ordinary_algebra(elaborate, sides)
    _require_usual_notation(link, sides)
    _require_unused_letters(elaborate)
    if not elaborate.infers:
        return
    is_unread = any(fact.property.gap is facts.Gap.LANGUAGE for fact in link.scope.of_kind(facts.Unmodelled))
    if (is_unread or link.scope.speaks_of(Topic.MATRICES)) and _multiplies_capitals(sides):
        elaborate.inference.note(clues.MATRICES)
    for matrix in (*_operators(link, sides), *_moving_matrices(link, sides)):
        elaborate.record.tentative = True  # they may commute, be unitary, or be numbers after all
        elaborate.inference.learn(clues.RANK, shape_key(matrix), clues.Rank.MATRIX)
    elaborate.record.tentative |= link.stands_alone and link.scope.speaks_of(Topic.OPERATORS)


def _require_ordinary_algebra(elaborate: Elaborator, sides: Sides) -> None:
    gaps = [fact for fact in elaborate.scope.of_kind(facts.Unmodelled) if fact.property.gap is facts.Gap.ALGEBRA]
    if not gaps:
        return
    # The argument of a function may be anything: an event, a set, a word. So may a subscript.
    bare = [rewrite(side, lambda part: f.ZERO if isinstance(part, f.Call) else None) for side in sides]
    symbols = find(f.Symbol, *bare)
    present = {symbol.name for symbol in symbols}
    for fact in gaps:
        subject = head_symbol(fact.subject) if fact.subject else None
        applies = (
            subject.name in present - elaborate.scope.declared
            if subject
            else not present or present - elaborate.scope.declared
        )
        if subject and not subject.scripts and subject not in symbols and not subject.name.is_capital:
            continue  # the members y_i of a set y are numbers
        if fact.force >= Force.CURRENT and applies:
            about = f" of {spell(subject)}" if subject else ""
            raise ReadingError(f"the text says “{fact.property.words}”{about}", Reason.UNMODELLED)


def _require_usual_notation(link: Link, sides: Sides) -> None:
    """A letter that the text calls something else is no built-in notation, as the E of `E(x)` would be."""
    for fact in link.scope.of_kind(facts.Described):
        symbol = fact.subject
        is_other = not fact.property.as_usual and fact.force >= Force.CURRENT
        if (
            is_other
            and isinstance(symbol, f.Symbol)
            and symbol.name not in all_names(sides)
            and symbol.name.latex in (*link.left, *link.right)
        ):
            raise ReadingError(f"the text gives {symbol.name.latex} a meaning of its own", Reason.UNMODELLED)
    if link.scope.speaks_of(Topic.CONVOLUTION) and _has_star_as_times(link, sides):
        raise ReadingError("its * may be a convolution", Reason.UNMODELLED)


def _require_unused_letters(elaborate: Elaborator) -> None:
    """C is no binomial coefficient, and σ no deviation, where the text gives the letter a value or a meaning."""
    taken = {_LETTER_OF[choice] for choice in elaborate.choices & _LETTER_OF.keys()}
    for fact in elaborate.scope.known if taken else ():
        symbol = head_symbol(fact.subject) if fact.subject else None
        if (
            symbol
            and symbol.name in taken
            and isinstance(fact.property, facts.Equals | facts.Unmodelled | facts.Described)
        ):
            raise ReadingError(f"the text gives {symbol.name.latex} a meaning of its own", Reason.UNMODELLED)


def _has_star_as_times(link: Link, sides: Sides) -> bool:
    stars = (*link.left, *link.right).count("*") - sum("*" in name.labels for name in all_names(sides))
    return stars > 0 and bool(all_names(sides)) and not any(has(side, f.Opaque, f.Conjugate) for side in sides)


def _multiplies_capitals(sides: Sides) -> bool:
    capitals = {symbol for symbol in find(f.Symbol, *sides) if symbol.name.is_capital}
    return len(capitals) > 1 and not any(has(side, f.Expect, f.Covariance, f.Div) for side in sides)


def _operators(link: Link, sides: Sides) -> list[f.Symbol | f.Call]:
    """A letter with a dagger is one wherever it stands. Among operators, so are a capital, a hatted letter, x and p."""
    daggered = {name.bare for name in all_names(sides) if _DAGGER in name.labels and not name.is_bold}
    if not link.scope.speaks_of(Topic.OPERATORS):
        return [symbol for symbol in find(f.Symbol, *sides) if symbol.name.bare in daggered] if daggered else []
    heads: list[f.Symbol | f.Call] = [*find(f.Symbol, *sides), *find(f.Call, *sides)]
    letters = {head: symbol.name for head in heads if (symbol := head_symbol(head))}
    is_wave = any(has(side, f.Derivative, f.Integral, f.Call) for side in sides)  # there they are numbers
    conjugate = _POSITION_AND_MOMENTUM if {*letters.values()} >= _POSITION_AND_MOMENTUM and not is_wave else frozenset()
    found = [
        head
        for head, name in letters.items()
        if (name.is_capital or Accent.HAT in name.accents or name.bare in daggered or name in conjugate)
        and name not in (conventions.SCALARS | conventions.PROBABILITIES | conventions.CONSTANTS) - conjugate
        and not (name.is_bold and not name.is_capital)
    ]
    return found if found[1:] and not any(has(side, f.Expect, f.Covariance) for side in sides) else []


def _moving_matrices(link: Link, sides: Sides) -> list[f.Symbol | f.Call]:
    """The A of d/dt A², where the text speaks of matrices: it need not commute with its derivative."""
    rates = find(f.Derivative, *sides) if link.scope.speaks_of(Topic.MATRICES) else ()
    bodies = [rate.body for rate in rates if rate.by == (_TIME,) and has(rate.body, f.Pow, f.Apply)]
    heads: list[f.Symbol | f.Call] = [*find(f.Symbol, *bodies), *find(f.Call, *bodies)]
    return [head for head in heads if (symbol := head_symbol(head)) and symbol.name.bare in conventions.LINEAR_MAPS]
